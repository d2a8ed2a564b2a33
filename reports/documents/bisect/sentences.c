#include "reports/documents/bisect/bisect.h"
#include "reports/documents/wording.h"

#include <math.h>

#define WORTH_CALLING_SHARPER 1.5

static const char *in_singular(const char *name)
{
    return g_str_equal(name, QUANTITY_INSTRUCTIONS->name) ? "the instruction count" : name;
}

const char *signal_phrase(Arena *arena, const Bisection *bisection)
{
    const BisectSignal *signal = bisection->signal;
    if (!signal)
        return "the signal";
    if (signal->names->len == 0)
        return quantity_row(signal->kind) && quantity_row(signal->kind)->family != FAMILY_SPEED
                   ? in_singular(quantity_row(signal->kind)->label)
                   : signal->kind;
    const char *names = wording_names(arena, signal->names);
    if (g_str_equal(signal->kind, "functions"))
        return arena_printf(arena, "the %s cost of %s", signal->self_only ? "own" : "total", names);
    if (g_str_equal(signal->kind, "waits"))
        return arena_printf(arena, "the wait for %s", names);
    return g_str_equal(signal->kind, "counter") ? names : arena_printf(arena, "%s latency", names);
}

static bool is_per_transaction(const BisectSignal *signal)
{
    return g_str_equal(signal->unit, "us") || g_str_equal(signal->unit, "bytes");
}

const char *signal_unit(Arena *arena, const Bisection *bisection)
{
    const char *unit = bisection->signal->unit;
    return is_per_transaction(bisection->signal)
               ? wording_cost_unit(arena, bisection->ends, (DisplayUnit){unit, 1})
               : unit;
}

const char *signal_figure(Arena *arena, const Bisection *bisection, Estimate change)
{
    return g_str_equal(bisection->signal->unit, "%") ? figure_ratio(arena, change)
                                                     : figure_delta(arena, change);
}

static const char *signal_amount(Arena *arena, const Bisection *bisection, Estimate change)
{
    const char *figure = signal_figure(arena, bisection, change);
    return is_per_transaction(bisection->signal)
               ? arena_printf(arena, "%s %s", figure, signal_unit(arena, bisection))
               : figure;
}

const char *commit_phrase(Arena *arena, const ReportedCommit *commit, int most_characters)
{
    g_autofree char *subject =
        document_plain(wording_statement(arena, commit->subject, most_characters));
    return arena_printf(arena, "%s %s", document_code(arena, commit->label), subject);
}

const ReportedCommit *last_commit(const BisectCause *cause)
{
    return &g_array_index(cause->commits, ReportedCommit, cause->commits->len - 1);
}

static const char *ends_phrase(Arena *arena, const Bisection *bisection)
{
    return arena_printf(arena, "%s and %s", document_code(arena, bisection->good.label),
                        document_code(arena, bisection->bad.label));
}

static const char *cause_sentence(Arena *arena, const Bisection *bisection,
                                  const BisectCause *cause)
{
    const ReportedCommit *last = last_commit(cause);
    const char *where =
        cause->commits->len == 1
            ? arena_printf(arena, "At %s", document_code(arena, last->label))
            : arena_printf(arena, "Within the %u commits of %s..%s, which could not be told apart",
                           cause->commits->len, document_code(arena, cause->before.label),
                           document_code(arena, last->label));
    const char *caveat =
        cause->cost_moved
            ? ""
            : arena_printf(arena, " Neither %s nor total CPU time is shown to move there.",
                           cause->comparison->metric.quantity->name);
    return arena_printf(arena, "%s, %s changes by %s on fresh rounds: %s of the whole change.%s",
                        where, signal_phrase(arena, bisection),
                        signal_amount(arena, bisection, cause->change),
                        figure_estimate(arena, cause->share_pct, 0, "%"), caveat);
}

static bool is_a_finding(const Comparison *comparison, const char *function)
{
    foreach_ptr (const CostRow, row, comparison->profile.callers)
        if (row->significant && g_str_equal(row->name, function))
            return true;
    return false;
}

const char *changes_sentence(Arena *arena, const BisectCause *cause)
{
    GPtrArray *findings = arena_list(arena);
    GPtrArray *others = arena_list(arena);
    foreach_ptr (char, function, cause->changes->functions)
        g_ptr_array_add(is_a_finding(cause->comparison, function) ? findings : others, function);
    GPtrArray *files = arena_list(arena);
    foreach_ptr (const char, path, cause->changes->files)
        g_ptr_array_add(files, arena_keep(arena, g_path_get_basename(path), g_free));

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s changes %s.", document_code(arena, last_commit(cause)->label),
                    files->len > 0 ? wording_names(arena, files) : "no file that is built");
    if (findings->len > 0)
        g_string_append_printf(text, " Of the functions whose cost changed, it edits %s.",
                               wording_names(arena, findings));
    if (others->len > 0)
        g_string_append_printf(text, " It %sedits %s.", findings->len > 0 ? "also " : "",
                               wording_names(arena, others));
    return arena_string(arena, text->str);
}

const char *method_sentence(Arena *arena, const Bisection *bisection)
{
    const BisectSignal *signal = bisection->signal;
    QuantityResult metric = bisection->ends->metric;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Between %s, %s apart, %s changes by %s", ends_phrase(arena, bisection),
                    figure_count(arena, bisection->commit_count, "commit"),
                    in_singular(metric.quantity->name), figure_ratio(arena, metric.change.pct));
    bool is_other = signal && !g_str_equal(signal->kind, metric.quantity->name);
    if (is_other && !isnan(signal->change.value))
        g_string_append_printf(text, ", and %s by %s", signal_phrase(arena, bisection),
                               signal_amount(arena, bisection, signal->change));
    g_string_append_c(text, '.');
    if (is_other && bisection->ends_differ)
        g_string_append_printf(text, " The search followed the latter%s.",
                               signal->sharpness >= WORTH_CALLING_SHARPER ? ", which is sharper"
                                                                          : "");
    return arena_string(arena, text->str);
}

static double widest_pct(const Comparison *comparison)
{
    Estimate pct = comparison->metric.change.pct;
    return ceil(10 * fmax(-pct.low, pct.high)) / 10;
}

static const char *without_a_cause(Arena *arena, const Bisection *bisection)
{
    const char *ends = ends_phrase(arena, bisection);
    if (bisection->ends_identical)
        return arena_printf(arena, "%s install the very same files, so nothing was measured.",
                            ends);
    if (bisection->ends_work_differs)
        return arena_printf(arena,
                            "%s did different work, so their speeds cannot be compared and no "
                            "commit was searched for. %s",
                            ends, wording_sentences(arena, bisection->ends->different_work));
    if (bisection->status == BISECT_NO_CHANGE && bisection->signal)
        return arena_printf(arena, "%s do not differ in %s, so there is nothing to bisect.", ends,
                            signal_phrase(arena, bisection));
    if (bisection->status == BISECT_NO_CHANGE)
        return arena_printf(
            arena,
            "%s differ in %s by %.1f%% at most, and functions and waits show no net change, so "
            "there is nothing to bisect.",
            ends, bisection->ends->metric.quantity->name, widest_pct(bisection->ends));
    if (bisection->signal && bisection->signal->absent)
        return arena_printf(arena, "Nothing was measured for %s at %s. Choose another --metric.",
                            signal_phrase(arena, bisection), ends);
    if (bisection->status == BISECT_DRIFT)
        return arena_printf(arena,
                            "No one commit is to blame: %s changes little by little. The steepest "
                            "stretch between two measured commits holds %s of the change.",
                            signal_phrase(arena, bisection),
                            figure_estimate(arena, bisection->steepest_pct, 0, "%"));
    const char *advice = bisection->finished ? "Resume it with a larger --max-time."
                                             : "The search was stopped; resume it to go on.";
    if (!bisection->ends_differ)
        return arena_printf(arena, "%s are shown neither to differ nor to be the same. %s", ends,
                            advice);
    if (bisection->finished && bisection->candidates->len == 0)
        return "No commit was confirmed, and none remains a candidate.";
    return arena_printf(
        arena, "No commit was confirmed, and %s. %s",
        bisection->candidates->len == 1
            ? "one remains a candidate"
            : arena_printf(arena, "%u remain candidates", bisection->candidates->len),
        advice);
}

static const char *causes_sentence(Arena *arena, const Bisection *bisection)
{
    if (bisection->causes->len == 0 || bisection->status == BISECT_DRIFT)
        return without_a_cause(arena, bisection);
    g_autoptr(GString) text = g_string_new(NULL);
    foreach_item (BisectCause, cause, bisection->causes)
        wording_append(text, " ", cause_sentence(arena, bisection, cause));
    if (!isnan(bisection->unexplained_pct.value))
        g_string_append_printf(text, " The other %s %s.",
                               figure_estimate(arena, bisection->unexplained_pct, 0, "%"),
                               !bisection->finished ? "is still to be found; resume to go on"
                               : bisection->candidates->len > 0 ? "was not pinned to a commit"
                                                                : "is spread over many commits");
    return arena_string(arena, text->str);
}

const char *bisection_sentence(Arena *arena, const Bisection *bisection)
{
    const char *text = causes_sentence(arena, bisection);
    foreach_item (ReportedCommit, move, bisection->moves)
        text =
            arena_printf(arena, "%s At %s, %s changes only because work moves between functions.",
                         text, document_code(arena, move->label), signal_phrase(arena, bisection));
    foreach_ptr (const Comparison, across, bisection->different_work)
        text = arena_printf(
            arena,
            "%s %s and %s did different work, so any step between them is blamed on no commit. %s",
            text, document_code(arena, across->labels.base),
            document_code(arena, across->labels.new),
            wording_sentences(arena, across->different_work));
    return text;
}

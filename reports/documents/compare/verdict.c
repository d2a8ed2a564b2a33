/* The verdict of a comparison, and the table of verdicts that opens a list of them. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

/* The metric's change with its sign chosen so that more is slower. */
static Estimate slowdown(const QuantityResult *metric)
{
    Estimate pct = metric->change.pct;
    return metric->quantity->higher_is_better
               ? (Estimate){-pct.value, -pct.high, -pct.low, pct.half_width}
               : pct;
}

static const char *ruled_out(Arena *arena, const char *what, double limit, int decimals)
{
    if (limit <= 0)
        return arena_printf(arena, "any %s", what);
    if (limit < 0.5 * pow(10, -decimals))
        decimals = decimals_for_digits(limit, 1);
    return arena_printf(arena, "a %s of more than %s%%", what,
                        figure_number(arena, limit, decimals));
}

static const char *undecided_meaning(Arena *arena, const Comparison *comparison)
{
    Estimate slower = slowdown(&comparison->metric);
    if (comparison_is_withheld(comparison))
        return "the sides did different work, so their speeds cannot be compared";
    if (comparison->method.rounds == 0)
        return "no round was completed, so nothing is ruled out";
    if (comparison->method.unpaired && isnan(slower.value))
        return comparison->labels.per
                   ? "the files do not all give it, so nothing is ruled out"
                   : "without transaction counts, only shares of the profile are compared";
    if (comparison->method.unpaired && comparison->method.rounds == 1)
        return "one run on a side does not show how much runs vary, so nothing is ruled out";
    if (!isfinite(slower.low) || !isfinite(slower.high))
        return "there is no interval, so nothing is ruled out";
    int decimals = decimals_for_percent(slower);
    const Quantity *metric = comparison->metric.quantity;
    return arena_printf(arena, "rules out %s and %s%s",
                        ruled_out(arena, wording_worsening(metric, true), slower.high, decimals),
                        ruled_out(arena, wording_worsening(metric, false), -slower.low, decimals),
                        comparison->drift.status != DRIFT_NONE ? ", at this age" : "");
}

static const char *same_meaning(Arena *arena, const Comparison *comparison)
{
    Estimate slower = slowdown(&comparison->metric);
    const char *margin = arena_printf(arena, "within the margin of ±%g%%", comparison->margin_pct);
    if (!estimate_excludes_zero(slower))
        return arena_printf(arena, "any change is %s", margin);
    return arena_printf(
        arena, "%s by %s%%, %s",
        comparison->metric.quantity->is_metric ? (slower.value > 0 ? "worse" : "better")
        : slower.value > 0                     ? "slower"
                                               : "faster",
        figure_number(arena, fabs(slower.value), decimals_for_percent(slower)), margin);
}

/* The banner has just said "tps", so a rate's levels need no unit. */
static const char *metric_levels(Arena *arena, const QuantityResult *metric)
{
    return g_str_equal(metric->quantity->unit, "1/s")
               ? figure_change_levels(arena, metric->change, 1)
               : figure_result_levels(arena, metric);
}

static const char *count_repeats(Arena *arena, const Comparison *comparison)
{
    if (!comparison->method.unpaired)
        return figure_count(arena, comparison->method.rounds, "round");
    if (comparison->method.base_runs == comparison->method.new_runs)
        return arena_printf(arena, "%s a side",
                            figure_count(arena, comparison->method.rounds, "run"));
    return arena_printf(arena, "%d + %d runs", comparison->method.base_runs,
                        comparison->method.new_runs);
}

VerdictBanner verdict_banner(Arena *arena, const Comparison *comparison)
{
    const QuantityResult *metric = &comparison->metric;
    Estimate percent = metric->change.pct;
    VerdictBanner banner = {
        .word = arena_keep(arena, g_ascii_strup(verdict_names[comparison->verdict], -1), g_free),
        .change = arena_printf(arena, "%s unknown", metric->quantity->name),
        .bounds = "",
        .levels = "",
        .effort = count_repeats(arena, comparison),
        .emphasis = emphasis_of_verdict(comparison->verdict),
        .percent = percent,
        .margin_pct = comparison->margin_pct,
        .higher_is_better = metric->quantity->higher_is_better,
    };
    if (isfinite(percent.value)) {
        banner.change =
            arena_printf(arena, "%s %s", figure_percent(arena, percent), metric->quantity->label);
        banner.bounds = figure_bounds(arena, percent);
    }
    if (isfinite(metric->change.base) || isfinite(metric->change.new))
        banner.levels = metric_levels(arena, metric);
    if (comparison->method.load_seconds > 0)
        banner.effort = arena_printf(arena, "%s, %s", banner.effort,
                                     figure_duration(arena, comparison->method.load_seconds));
    if (comparison->verdict == VERDICT_SAME)
        banner.meaning = same_meaning(arena, comparison);
    else if (comparison->verdict == VERDICT_UNDECIDED)
        banner.meaning = undecided_meaning(arena, comparison);
    else if (comparison->drift.decides)
        banner.meaning = arena_printf(arena, "once a server has run %s",
                                      wording_age(arena, comparison, comparison->drift.late_age));
    return banner;
}

const char *verdict_counts(Arena *arena, const guint counts[])
{
    static const Verdict order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_SAME,
                                    VERDICT_UNDECIDED};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (counts[order[i]] > 0)
            wording_printf(text, ", ", "%u %s", counts[order[i]], verdict_names[order[i]]);
    return arena_string(arena, text->str);
}

static bool sides_vary(const GPtrArray *comparisons)
{
    foreach_ptr (const Comparison, comparison, comparisons)
        if (!have_same_sides(comparison, comparisons->pdata[0]))
            return true;
    return false;
}

void verdict_add_summary(Document *document, const GPtrArray *comparisons)
{
    Arena *arena = document->arena;
    static const TableColumn columns[] = {{"workload", COLUMN_TEXT},
                                          {"verdict", COLUMN_TEXT},
                                          {"change", COLUMN_FIGURE},
                                          {"95% interval", COLUMN_FIGURE},
                                          {0}};
    Block *block = document_add_table(document, IN_BOTH, NULL, columns);
    Table *table = block->table;
    table->plot = PLOT_INTERVALS;
    bool name_sides = sides_vary(comparisons);
    block->text = name_sides ? NULL : wording_sides(arena, comparisons->pdata[0]);
    block->caption = "The band is the margin, within which a change counts as the same.";
    foreach_ptr (const Comparison, comparison, comparisons) {
        VerdictBanner banner = verdict_banner(arena, comparison);
        TableRow *row = table_add_row(table, IN_BOTH, wording_workload(arena, comparison));
        row->fields[1] = verdict_names[comparison->verdict];
        row->fields[2] = banner.change;
        row->fields[3] = banner.bounds;
        row->marks = comparison->leak                          ? "leaks memory"
                     : comparison->drift.status == DRIFT_SHOWN ? "drifts with age"
                                                               : NULL;
        row->detail = name_sides ? wording_sides(arena, comparison) : NULL;
        row->anchor = comparison_anchor(arena, foreach_index(comparison));
        row->emphasis = banner.emphasis;
        row->plotted = banner.percent;
        table->margin = comparison->margin_pct;
    }
}

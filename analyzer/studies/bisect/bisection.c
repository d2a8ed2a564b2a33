/* Puts what a search has established into a Bisection. */
#include "analyzer/comparison.h"
#include "analyzer/studies/bisect/confirmation.h"
#include "analyzer/studies/bisect/search.h"
#include "model/history.h"

#include <math.h>

#define LEAST_PARTS_OF_A_DRIFT 3
#define STEEPEST_IN_A_DRIFT 0.5 /* of the whole rise */

typedef struct {
    const CommitSearch *search;
    LineJumps *jumps; /* NULL unless the ends differ */
    Bisection *bisection;
    Findings *findings;
    Remarks *remarks;
} BisectionBuilder;

static ReportedCommit describe(const BisectionBuilder *builder, const Cell *cell)
{
    return reported_commit(builder->findings->arena, builder->search->index->spec, cell);
}

static void add_commit(const BisectionBuilder *builder, GArray *commits, const Cell *cell)
{
    ReportedCommit commit = describe(builder, cell);
    g_array_append_val(commits, commit);
}

/* The findings list only the causes' comparisons, so this one is left out of them. */
static Comparison *compare_aside(const BisectionBuilder *builder, const Pairing *pairing,
                                 const char *label)
{
    Comparison *comparison = comparison_find(pairing, label, builder->findings, builder->remarks);
    g_ptr_array_remove(builder->findings->comparisons, comparison);
    return comparison;
}

/* The error is the delta method's, since the whole rise is known to within a fraction of itself. */
static Estimate share_of_whole(const LineJumps *jumps, Mean rise)
{
    Mean whole = line_jumps_whole_rise(jumps);
    double share = rise.value / whole.value;
    rise.standard_error =
        100 * hypot(rise.standard_error, share * whole.standard_error) / whole.value;
    rise.value = 100 * share;
    return mean_interval(rise, INTERVAL_SEQUENTIAL);
}

/* Causes of one commit come first, and within each kind the largest. */
static int culprits_first(const void *first, const void *second, void *line)
{
    const ConfirmedJump *a = first;
    const ConfirmedJump *b = second;
    if ((a->commits->len == 1) != (b->commits->len == 1))
        return a->commits->len == 1 ? -1 : 1;
    return line_pair_rise(line, a->pair).value > line_pair_rise(line, b->pair).value ? -1 : 1;
}

/* Not a merge's, which are mostly those of its branch. */
static const CommitChanges *copy_changes(Arena *arena, const HistoryEntry *entry)
{
    const CommitChanges *changes = entry->changes;
    if (!changes || entry->parents->len > 1)
        return NULL;
    CommitChanges *copy = arena_make(arena, CommitChanges);
    *copy = (CommitChanges){arena_list(arena), arena_list(arena)};
    foreach_ptr (const char, path, changes->files)
        g_ptr_array_add(copy->files, (char *)arena_string(arena, path));
    foreach_ptr (const char, name, changes->functions)
        g_ptr_array_add(copy->functions, (char *)arena_string(arena, name));
    return copy;
}

static void add_cause(const BisectionBuilder *builder, const ConfirmedJump *jump)
{
    const CommitLine *line = builder->jumps->line;
    g_autoptr(Pairing) pairing = pair_sequential_pairing(jump->pair);
    BisectCause cause = {
        .before = describe(builder, pairing->cells[BASE]),
        .commits = arena_array(builder->findings->arena, sizeof(ReportedCommit)),
        .change = signal_estimate(line->signal, signal_mean(line->signal, pairing)),
        .share_pct = share_of_whole(builder->jumps, line_pair_rise(line, jump->pair)),
        .cost_moved = confirmation_cost_moved(line->signal, line->direction, pairing),
        .comparison = comparison_find(pairing, pairing->cells[NEW]->label, builder->findings,
                                      builder->remarks)};
    if (jump->commits->len == 1)
        cause.changes = copy_changes(builder->findings->arena,
                                     history_entry(line->index->spec, jump->commits->pdata[0]));
    foreach_ptr (const Cell, commit, jump->commits) {
        add_commit(builder, cause.commits, commit);
        if (jump->commits->len > 1)
            add_commit(builder, builder->bisection->candidates, commit);
    }
    g_array_append_val(builder->bisection->causes, cause);
}

static void add_candidates(const BisectionBuilder *builder)
{
    const CommitLine *line = builder->jumps->line;
    foreach_item (const Bracket, bracket, builder->jumps->brackets) {
        if (line_rise(line, bracket->range.from, bracket->range.to).value <
            builder->jumps->least_rise)
            continue;
        for (int at = bracket->credible.from + 1; at <= bracket->credible.to; at++)
            if (!line->commits[at].has_no_effect)
                add_commit(builder, builder->bisection->candidates, line->commits[at].cell);
    }
}

/* Whether the change was shown to come in several parts, with none of them most of it. */
static bool find_drift(const LineJumps *jumps, Estimate *steepest_pct)
{
    g_autoptr(GArray) rises = g_array_new(FALSE, FALSE, sizeof(Mean));
    foreach_item (const Bracket, bracket, jumps->brackets) {
        Mean rise = line_rise(jumps->line, bracket->range.from, bracket->range.to);
        g_array_append_val(rises, rise);
    }
    foreach_item (const ConfirmedJump, cause, jumps->causes) {
        Mean rise = line_pair_rise(jumps->line, cause->pair);
        g_array_append_val(rises, rise);
    }
    Mean steepest = {0};
    int parts = 0;
    foreach_item (const Mean, rise, rises) {
        parts += mean_interval(*rise, INTERVAL_SEQUENTIAL).low > 0;
        if (!(rise->value <= steepest.value))
            steepest = *rise;
    }
    *steepest_pct = share_of_whole(jumps, steepest);
    return parts >= LEAST_PARTS_OF_A_DRIFT &&
           steepest.value < STEEPEST_IN_A_DRIFT * line_jumps_whole_rise(jumps).value;
}

static BisectStatus find_status(const LineJumps *jumps, Bisection *bisection)
{
    const GArray *causes = bisection->causes;
    const BisectCause *first = causes->len > 0 ? &g_array_index(causes, BisectCause, 0) : NULL;
    if (first && first->commits->len == 1)
        return first->cost_moved ? BISECT_FOUND : BISECT_FUNCTION_ONLY;
    if (bisection->finished && bisection->different_work->len == 0 &&
        find_drift(jumps, &bisection->steepest_pct))
        return BISECT_DRIFT;
    return first ? BISECT_RANGE : BISECT_UNDECIDED;
}

static Estimate as_logarithm(Estimate pct)
{
    double low = log1p(pct.low / 100);
    double high = log1p(pct.high / 100);
    return (Estimate){log1p(pct.value / 100), low, high, (high - low) / 2};
}

/* The causes explain the signal, but the signal may have been only part of the metric's change. */
static void check_against_metric(const Bisection *bisection, Findings *findings)
{
    const Comparison *ends = bisection->ends;
    Estimate rest = as_logarithm(ends->metric.change.pct);
    foreach_item (const BisectCause, cause, bisection->causes)
        rest = estimate_sum(rest, -1, as_logarithm(cause->comparison->metric.change.pct));
    if (bisection->causes->len == 0 ||
        !(fabs(rest.value) > rest.half_width + ends->margin_pct / 100))
        return;
    rest = estimate_as_pct(rest);
    findings_warn(
        findings,
        "Other commits in the range change %s by a further %+.1f%% [%+.1f, %+.1f]. To look "
        "for them, bisect what lies before and after this.",
        ends->metric.quantity->name, rest.value, rest.low, rest.high);
}

/* Not share_of_whole, which would count the error of the whole rise a second time. */
static Estimate unexplained_pct(const LineJumps *jumps)
{
    Mean rest = line_jumps_unexplained_rise(jumps);
    double scale = 100 / line_jumps_whole_rise(jumps).value;
    rest.standard_error *= scale;
    rest.value *= scale;
    return mean_interval(rest, INTERVAL_SEQUENTIAL);
}

static void add_jumps(const BisectionBuilder *builder)
{
    LineJumps *jumps = builder->jumps;
    Bisection *bisection = builder->bisection;
    search_list_visited(builder->search, builder->findings->arena, bisection);
    g_array_sort_with_data(jumps->causes, culprits_first, jumps->line);
    foreach_item (const ConfirmedJump, cause, jumps->causes)
        add_cause(builder, cause);
    foreach_ptr (const PairRounds, move, jumps->moves)
        add_commit(builder, bisection->moves, move->cells[NEW]);
    foreach_ptr (const PairRounds, pair, jumps->different_work) {
        g_autoptr(Pairing) pairing = pair_sequential_pairing(pair);
        g_ptr_array_add(bisection->different_work,
                        compare_aside(builder, pairing, pair->cells[NEW]->label));
    }
    bisection->status = find_status(jumps, bisection);
    if (!line_jumps_leave_much(jumps)) {
        check_against_metric(bisection, builder->findings);
        return;
    }
    if (jumps->causes->len > 0)
        bisection->unexplained_pct = unexplained_pct(jumps);
    if (bisection->status != BISECT_DRIFT)
        add_candidates(builder);
}

static void add_signal(const BisectionBuilder *builder, const Pairing *ends)
{
    const EndsVerdict *verdict = &builder->search->verdict;
    BisectSignal *shown = signal_describe(builder->findings->arena, verdict->signal);
    shown->absent = verdict->signal_absent;
    shown->sharpness = verdict->sharpness;
    shown->change = signal_estimate(verdict->signal, signal_mean(verdict->signal, ends));
    builder->bisection->signal = shown;
    if (verdict->signal_absent)
        remarks_warn(builder->remarks,
                     "Nothing was measured for --metric %s at either end. The comparison of the "
                     "ends lists the functions, waits and counters that there are.",
                     builder->search->metric);
}

static void add_ends(const BisectionBuilder *builder)
{
    Bisection *bisection = builder->bisection;
    g_autoptr(Pairing) pairing = pair_sequential_pairing(builder->search->ends);
    if (pairing->count == 0)
        return;
    bisection->ends = compare_aside(builder, pairing, "the ends");
    bisection->ends_work_differs = comparison_is_withheld(bisection->ends) && !builder->jumps;
    if (builder->search->verdict.signal)
        add_signal(builder, pairing);
}

/* A cell with no parent is where a branch parted before the range, and is not of the range. */
static int count_commits(const Spec *spec, const PairRounds *ends)
{
    int count = 0;
    for (guint i = ends->cells[BASE]->index + 1; i <= ends->cells[NEW]->index; i++)
        count += history_entry(spec, spec->cells->pdata[i])->parents->len > 0;
    return count;
}

static int count_builds(const RoundIndex *index)
{
    int builds = 0;
    for (guint i = 0; i < index->spec->cells->len; i++) {
        const CellRounds *cell = &index->cells[i];
        builds += cell->install || cell->last_failure || (cell->rounds && cell->rounds->len > 0);
    }
    return builds;
}

const Bisection *bisection_conclude(CommitSearch *search, Findings *findings, Remarks *remarks)
{
    Arena *arena = findings->arena;
    bool finished = search_is_done(search);
    bool same = search->verdict.status == ENDS_SAME;
    Bisection *bisection = arena_make(arena, Bisection);
    BisectionBuilder builder = {search, search->finder ? search->finder->jumps : NULL, bisection,
                                findings, remarks};
    *bisection = (Bisection){.status = same ? BISECT_NO_CHANGE : BISECT_UNDECIDED,
                             .finished = finished,
                             .good = describe(&builder, search->ends->cells[BASE]),
                             .bad = describe(&builder, search->ends->cells[NEW]),
                             .commit_count = count_commits(search->index->spec, search->ends),
                             .builds = count_builds(search->index),
                             .ends_differ = builder.jumps != NULL,
                             .ends_identical = same && search->ends->sound == 0,
                             .visited = arena_array(arena, sizeof(VisitedCommit)),
                             .causes = arena_array(arena, sizeof(BisectCause)),
                             .moves = arena_array(arena, sizeof(ReportedCommit)),
                             .different_work = arena_list(arena),
                             .candidates = arena_array(arena, sizeof(ReportedCommit)),
                             .unexplained_pct = estimate_unknown(),
                             .steepest_pct = estimate_unknown()};
    add_ends(&builder);
    if (builder.jumps && bisection->ends)
        add_jumps(&builder);
    foreach_ptr (const PairRounds, pair, search->index->pairs) {
        g_autoptr(Pairing) pairing = pair_rounds_pairing(pair);
        bisection->rounds += (int)pairing->count;
        pair_rounds_add_losses(pair, &bisection->quality);
    }
    return bisection;
}

void bisection_find(const Spec *spec, const Observations *observations, Findings *findings,
                    Remarks *remarks)
{
    g_autoptr(CommitSearch) search = search_of_spec(spec, observations);
    findings->bisection = bisection_conclude(search, findings, remarks);
    if (findings->comparisons->len == 0 && findings->bisection->ends)
        g_ptr_array_add(findings->comparisons, (void *)findings->bisection->ends);
}

/* Joins the segments of a tracked branch into one Trend. */
#include "analyzer/studies/track/track.h"
#include "analyzer/studies/track/trend_builder.h"

#include <math.h>

/* Whether a segment began by measuring again the last commit of the one before. */
static bool overlap(const HistorySegment *earlier, const HistorySegment *segment)
{
    const Cell *last = earlier->commits->pdata[earlier->commits->len - 1];
    const Cell *first = segment->commits->pdata[0];
    return g_str_equal(last->build.source.commit, first->build.source.commit);
}

static void list_changes(Arena *arena, const HistorySegment *earlier, const HistorySegment *segment,
                         GArray *changes)
{
    g_autoptr(GPtrArray) names = conditions_differing(earlier->conditions, segment->conditions);
    foreach_ptr (const char, name, names) {
        ConditionChange change = {arena_string(arena, name),
                                  arena_string(arena, dict_get(earlier->conditions, name)),
                                  arena_string(arena, dict_get(segment->conditions, name))};
        g_array_append_val(changes, change);
    }
}

static TrendSegment *add_segment(Arena *arena, Trend *trend, const SegmentFit *fit)
{
    const Spec *spec = fit->index->spec;
    const HistorySegment *segment = fit->segment;
    guint number = trend->segments->len;
    const HistorySegment *earlier = number > 0 ? spec->tracking->segments->pdata[number - 1] : NULL;
    TrendSegment *shown = arena_make(arena, TrendSegment);
    *shown = (TrendSegment){.index = number,
                            .first = reported_commit(arena, spec, segment->commits->pdata[0]),
                            .reference = reported_commit(arena, spec, segment->reference),
                            .workload = arena_string(arena, segment->reference->workload.label),
                            .metric = fit->quantity,
                            .changes = arena_array(arena, sizeof(ConditionChange))};
    shown->reference.position = -1;
    shown->first.position = trend->commit_count - (earlier && overlap(earlier, segment));
    trend->commit_count = shown->first.position + (int)segment->commits->len;
    if (earlier)
        list_changes(arena, earlier, segment, shown->changes);
    g_ptr_array_add(trend->segments, shown);
    return shown;
}

/* Where only the reference moved, the commit that both segments measured ties their scales. */
static bool can_rescale(const TrendBuilder *own, const TrendBuilder *next)
{
    const GArray *changes = next->segment->changes;
    const GArray *points = own->fit->points;
    return changes->len == 1 &&
           g_str_equal(g_array_index(changes, ConditionChange, 0).name, CONDITION_REFERENCE) &&
           points->len > 0 && next->fit->points->len > 0 &&
           trend_commit_at_point(own, points->len - 1).position ==
               trend_commit_at_point(next, 0).position;
}

static bool steps_before(const TrendBuilder *builder, guint point)
{
    int first = builder->segment->first.position;
    int before = first + (int)segment_fit_point(builder->fit, point - 1)->place;
    int own = first + (int)segment_fit_point(builder->fit, point)->place;
    foreach_item (const ChangePoint, step, builder->trend->change_points)
        if (step->segment == builder->segment && step->in_metric &&
            step->commit.position > before && step->commit.position <= own)
            return true;
    return false;
}

/* An Estimate for each point. None reaches across a step, even one that the curve did not show. */
static const GArray *fit_levels(const TrendBuilder *builder)
{
    const Curve *curve = builder->fit->metric.curve;
    guint count = builder->fit->points->len;
    GArray *levels = arena_array(builder->scratch, sizeof(Estimate));
    for (guint from = 0, to = 1; to <= count; to++) {
        if (to < count && !steps_before(builder, to))
            continue;
        for (guint at = from; at < to; at++) {
            Estimate level = curve_interval(curve, curve_level_within(curve, from, at, to));
            g_array_append_val(levels, level);
        }
        from = to;
    }
    return levels;
}

/*
 * Gives each segment the latest reference that its scale can be tied to. Returns what must be added
 * to each segment's slowdowns for them to be against that one.
 */
static const Estimate *rescale(Arena *arena, const TrendBuilder *builders, guint count)
{
    Estimate *offsets = arena_make_n(arena, Estimate, count);
    for (guint i = count - 1; i-- > 0;) {
        const TrendBuilder *own = &builders[i];
        const TrendBuilder *next = &builders[i + 1];
        if (!can_rescale(own, next))
            continue;
        Estimate link =
            estimate_sum(g_array_index(fit_levels(next), Estimate, 0), -1,
                         g_array_index(fit_levels(own), Estimate, own->fit->points->len - 1));
        offsets[i] = estimate_sum(offsets[i + 1], 1, link);
        own->segment->rescaled = true;
        own->segment->reference = next->segment->reference;
    }
    return offsets;
}

static void add_points(const TrendBuilder *builder, Estimate offset)
{
    const GArray *levels = fit_levels(builder);
    foreach_item (const MeasuredCommit, commit, builder->fit->points) {
        Estimate measured = mean_interval(commit->slowdown, INTERVAL_FIXED);
        Estimate fitted = g_array_index(levels, Estimate, foreach_index(commit));
        /* With no known error no step can be found, so a flat line would be only an assumption. */
        if (isnan(fitted.half_width))
            fitted = estimate_unknown();
        TrendPoint point = {
            .commit = trend_commit(builder, commit->place),
            .segment = builder->segment,
            .rounds = commit->rounds,
            .change_pct = trend_as_pct(builder, estimate_sum(measured, 1, offset)),
            .level_pct = trend_as_pct(builder, estimate_sum(fitted, 1, offset)).value,
        };
        g_array_append_val(builder->trend->points, point);
        builder->trend->rounds += point.rounds;
    }
}

/* Accounts for the chosen commits that have no point, and for those that the branch has lost. */
static void add_unmeasured(const TrendBuilder *builder)
{
    RoundIndex *index = builder->fit->index;
    const HistorySegment *segment = builder->fit->segment;
    Trend *trend = builder->trend;
    g_autoptr(GHashTable) missing = segment_chosen_set(segment);
    foreach_item (const MeasuredCommit, commit, builder->fit->points)
        g_hash_table_remove(missing, commit->pair->cells[NEW]);
    foreach_ptr (const Cell, cell, segment->commits) {
        if (!g_hash_table_contains(missing, cell))
            continue;
        const char *reason = round_index_ruled_out(index, cell);
        if (!reason && segment_pair(index, segment, cell)->sound > 0)
            reason = "no transaction succeeded";
        SkippedCommit skipped = {trend_commit(builder, foreach_index(cell)),
                                 arena_string(builder->findings->arena, reason)};
        if (reason)
            g_array_append_val(trend->skipped, skipped);
        else
            trend->waiting += segment == tracking_current_segment(index->spec->tracking);
    }
    foreach_ptr (const Cell, cell, segment->retired)
        trend->rewritten += segment_pair(index, segment, cell)->sound > 0;
}

static void add_quality(DataQuality *all, const DataQuality *part)
{
    all->samples += part->samples;
    all->lost_samples += part->lost_samples;
    all->failed_transactions += part->failed_transactions;
    all->discarded_rounds += part->discarded_rounds;
}

/* Counts the discards of checks and searches. Each SegmentFit has counted its commits' own. */
static void count_other_discards(const RoundIndex *index, DataQuality *quality)
{
    foreach_ptr (const PairRounds, pair, index->pairs)
        if (!pair_rounds_are_for(pair, PURPOSE_HISTORY))
            quality->discarded_rounds += (int)pair->rounds->len - pair->sound;
}

static const char *cpu_of(const MeasuredCommit *commit)
{
    return dict_get(list_at(const Round, commit->pair->rounds, 0)->machine->facts, "CPU");
}

static void add_warnings(const SegmentFit *fit, Findings *findings)
{
    if (fit->points->len == 0)
        return;
    bool has_spread = false;
    foreach_item (const MeasuredCommit, commit, fit->points) {
        has_spread |= commit->slowdown.count > 1;
        /* A cluster's nodes, or a resume elsewhere, can differ without ending the segment. */
        if (g_strcmp0(cpu_of(commit), cpu_of(segment_fit_point(fit, 0))) != 0)
            findings_warn(findings,
                          "Commits were measured on different kinds of CPU, which can look "
                          "like a change. Trust only confirmed steps.");
    }
    if (!has_spread)
        findings_warn(findings, "With 1 round for each commit, little can be told.");
    if (!fit->has_profiles)
        findings_warn(findings, "There is no profile, so no function is followed. tpsdiff compare "
                                "says why sampling is refused.");
}

static int by_commit(const void *a, const void *b)
{
    return ((const ChangePoint *)a)->commit.position - ((const ChangePoint *)b)->commit.position;
}

static int by_start(const void *a, const void *b)
{
    return ((const Drift *)a)->from.position - ((const Drift *)b)->from.position;
}

static Trend *trend_new(Arena *arena, const Spec *spec)
{
    Trend *trend = arena_make(arena, Trend);
    *trend = (Trend){.branch = arena_string(arena, spec->tracking->branch),
                     .margin_pct = spec->margin_pct,
                     .segments = arena_list(arena),
                     .points = arena_array(arena, sizeof(TrendPoint)),
                     .skipped = arena_array(arena, sizeof(SkippedCommit)),
                     .change_points = arena_array(arena, sizeof(ChangePoint)),
                     .drifts = arena_array(arena, sizeof(Drift)),
                     .costs = arena_array(arena, sizeof(CostHistory)),
                     .creep = arena_array(arena, sizeof(FunctionCreep)),
                     .is_counted = spec->counting == COUNT_ONLY,
                     .quality.sampling_overhead_pct = estimate_unknown()};
    return trend;
}

void trend_find(const Spec *spec, const Observations *observations, Findings *findings,
                Remarks *remarks)
{
    g_autoptr(Arena) scratch = arena_new();
    Trend *trend = trend_new(findings->arena, spec);
    RoundIndex *index = tracking_index_new(scratch, spec, observations);
    round_index_update(index);
    const GPtrArray *segments = spec->tracking->segments;
    TrendBuilder *builders = arena_make_n(scratch, TrendBuilder, segments->len);
    foreach_ptr (const HistorySegment, segment, segments) {
        const SegmentFit *fit = segment_fit_new(scratch, index, segment);
        builders[foreach_index(segment)] = (TrendBuilder){
            scratch, fit, add_segment(findings->arena, trend, fit), trend, findings, remarks};
    }
    for (guint i = 0; i < segments->len; i++) {
        add_unmeasured(&builders[i]);
        add_quality(&trend->quality, &builders[i].fit->quality);
        add_warnings(builders[i].fit, findings);
        trend_add_changes(&builders[i]);
    }
    const Estimate *offsets = rescale(scratch, builders, segments->len);
    for (guint i = 0; i < segments->len; i++)
        add_points(&builders[i], offsets[i]);
    count_other_discards(index, &trend->quality);
    g_array_sort(trend->change_points, by_commit);
    g_array_sort(trend->drifts, by_start);
    findings->trend = trend;
}

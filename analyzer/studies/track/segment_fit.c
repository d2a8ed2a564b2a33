#include "analyzer/studies/track/segment_fit.h"

#include "analyzer/evidence/verdict.h"

#include <math.h>

/* Together they leave 1% of the promised 5% for slopes that no window shows. */
#define METRIC_FALSE_ALARMS 0.025
#define COST_FALSE_ALARMS 0.015
#define LEAST_VARIANCE 1e-10

RoundIndex *tracking_index_new(Arena *arena, const Spec *spec, const Observations *observations)
{
    RoundIndex *index = round_index_new(arena, spec, observations);
    index->failures_from = spec->tracking->retry_from;
    return index;
}

const PairRounds *segment_pair(RoundIndex *index, const HistorySegment *segment, const Cell *commit)
{
    return round_index_pair(index, segment->reference, commit, PURPOSE_HISTORY);
}

const MeasuredCommit *segment_fit_point(const SegmentFit *fit, guint point)
{
    return &g_array_index(fit->points, MeasuredCommit, point);
}

/* Appends to `profiled` the points that have a profile. */
static void add_points(SegmentFit *fit, CostCurves *costs, GArray *profiled)
{
    foreach_ptr (const Cell, commit, fit->segment->commits) {
        /* Most commits of a long branch are never measured, and need no pair. */
        if (!fit->index->cells[commit->index].rounds)
            continue;
        const PairRounds *pair = segment_pair(fit->index, fit->segment, commit);
        pair_rounds_add_losses(pair, &fit->quality);
        g_autoptr(Pairing) pairing = pair_rounds_pairing(pair);
        if (pairing->count == 0 || verdict_metric_is_unseen(pairing))
            continue;
        fit->quantity = verdict_quantity(pairing);
        g_autoptr(Arena) scratch = arena_new();
        const SearchSignal *metric = signal_of_quantity(scratch, fit->quantity);
        MeasuredCommit point = {pair, foreach_index(commit),
                                signal_mean_for_pooling(metric, pairing), (int)pairing->count};
        if (!isfinite(point.slowdown.value))
            continue;
        if (cost_curves_add(costs, pairing, &fit->quality.samples))
            g_array_append_val(profiled, fit->points->len);
        g_array_append_val(fit->points, point);
    }
}

static bool is_counted(const SegmentFit *fit)
{
    return fit->points->len > 0 && fit->index->spec->counting == COUNT_ONLY;
}

/*
 * One counted round a commit has no spread of its own. The reference runs the same transactions in
 * each, so its spread gives every commit an error.
 */
static void borrow_errors_from_reference(const SegmentFit *fit)
{
    g_autoptr(GArray) logs = g_array_new(FALSE, FALSE, sizeof(double));
    foreach_item (const MeasuredCommit, point, fit->points) {
        g_autoptr(Pairing) pairing = pair_rounds_pairing(point->pair);
        g_array_append_vals(logs, &(double){log(pairing_value(pairing, fit->quantity, 0, BASE))},
                            1);
    }
    Mean mean = mean_of((const double *)logs->data, logs->len);
    double error = fmax(mean.standard_error * sqrt(SIDES * mean.count), COUNT_RESOLUTION);
    foreach_item (MeasuredCommit, point, fit->points)
        if (point->rounds == 1)
            point->slowdown = (Mean){mean.count, point->slowdown.value, error};
}

/* A few rounds can agree by chance, so no commit counts as quieter than they are on average. */
static Curve *fit_slowdowns(GArray *points, CurveOptions options)
{
    double squares = 0;
    foreach_item (const MeasuredCommit, point, points) {
        if (point->rounds > 1)
            squares += mean_squares(point->slowdown);
        options.degrees += point->rounds - 1;
    }
    double of_a_round = fmax(squares / options.degrees, LEAST_VARIANCE);
    if (options.degrees == 0)
        options.degrees = g_array_index(points, MeasuredCommit, 0).slowdown.count - 1;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(CurveValue));
    foreach_item (MeasuredCommit, point, points) {
        Mean mean = point->slowdown = mean_with_floor(point->slowdown, of_a_round);
        CurveValue value = {mean.value, fmax(pow(mean.standard_error, 2), of_a_round / mean.count)};
        g_array_append_val(values, value);
    }
    return curve_fit((const CurveValue *)values->data, values->len, options);
}

/* Functions are sharper. Without their jumps, a few of the metric's could pass for a slope. */
static const bool *find_suspects(Arena *arena, const SegmentFit *fit)
{
    bool *suspect = arena_make_n(arena, bool, fit->points->len);
    foreach_item (const SignalCurve, cost, fit->costs)
        foreach_item (const CurveJump, jump, cost->curve->jumps)
            if (fabs(jump->size.value) >= cost->least_change)
                suspect[g_array_index(cost->points, guint, jump->at)] = true;
    return suspect;
}

static SignalCurve fit_metric(Arena *arena, const SegmentFit *fit, guint all_points)
{
    GArray *points = arena_array(arena, sizeof(guint));
    for (guint point = 0; point < fit->points->len; point++)
        g_array_append_val(points, point);
    CurveOptions options = {METRIC_FALSE_ALARMS, all_points, 0, find_suspects(arena, fit)};
    Curve *curve = fit_slowdowns(fit->points, options);
    return (SignalCurve){.signal = signal_of_quantity(arena, fit->quantity),
                         .curve = arena_keep(arena, curve, (GDestroyNotify)curve_free),
                         .points = points,
                         .unit = 1,
                         .least_change = fmax(fit->index->spec->margin_pct / 100 / 2,
                                              is_counted(fit) ? LEAST_COUNTED_STEP : 0)};
}

static guint count_chosen(const TrackingSpec *tracking)
{
    guint count = 0;
    foreach_ptr (const HistorySegment, segment, tracking->segments)
        count += segment->chosen->len;
    return count;
}

const SegmentFit *segment_fit_new(Arena *arena, RoundIndex *index, const HistorySegment *segment)
{
    SegmentFit *fit = arena_make(arena, SegmentFit);
    *fit = (SegmentFit){.index = index,
                        .segment = segment,
                        .points = arena_array(arena, sizeof(MeasuredCommit)),
                        .quantity = QUANTITY_TPS};
    g_autoptr(Arena) scratch = arena_new();
    CostCurves *costs =
        cost_curves_new(scratch, index->observations->symbols, index->spec->counting == COUNT_ONLY);
    GArray *profiled = arena_array(arena, sizeof(guint));
    add_points(fit, costs, profiled);
    fit->has_profiles = profiled->len > 0;
    if (is_counted(fit)) {
        borrow_errors_from_reference(fit);
        fit->creep = cost_curves_find_creep(costs, arena);
    }

    /* All segments share one chance of a false alarm. */
    guint all_points = MAX(count_chosen(index->spec->tracking), fit->points->len);
    CurveOptions options = {COST_FALSE_ALARMS, all_points, INFINITY, NULL};
    fit->costs = cost_curves_fit(costs, arena, options, profiled);
    if (fit->points->len > 0)
        fit->metric = fit_metric(arena, fit, all_points);
    return fit;
}

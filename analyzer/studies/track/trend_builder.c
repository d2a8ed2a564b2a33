#include "analyzer/studies/track/trend_builder.h"

#include "analyzer/comparison.h"
#include "analyzer/evidence/work.h"
#include "analyzer/studies/track/change_points.h"

#include <math.h>

enum { MOST_COST_HISTORIES = 4 };

ReportedCommit trend_commit(const TrendBuilder *builder, guint place)
{
    const SegmentFit *fit = builder->fit;
    ReportedCommit commit = reported_commit(builder->findings->arena, fit->index->spec,
                                            fit->segment->commits->pdata[place]);
    commit.position = builder->segment->first.position + (int)place;
    return commit;
}

ReportedCommit trend_commit_at_point(const TrendBuilder *builder, guint point)
{
    return trend_commit(builder, segment_fit_point(builder->fit, point)->place);
}

Estimate trend_as_pct(const TrendBuilder *builder, Estimate slowdown)
{
    Estimate speedup = {-slowdown.value, -slowdown.high, -slowdown.low, slowdown.half_width};
    return estimate_as_pct(builder->fit->quantity->higher_is_better ? speedup : slowdown);
}

static Estimate as_microseconds(const SignalCurve *cost, CurveValue change)
{
    double us = cost->unit;
    return curve_interval(cost->curve, (CurveValue){change.value * us, change.variance * us * us});
}

static FunctionChange describe_cost(Arena *arena, const SignalCurve *cost, CurveValue change)
{
    return (FunctionChange){arena_string(arena, cost->function->name),
                            arena_string(arena, cost->function->object),
                            as_microseconds(cost, change)};
}

static int largest_first(const void *first, const void *second)
{
    double a = fabs(((const FunctionChange *)first)->delta_us.value);
    double b = fabs(((const FunctionChange *)second)->delta_us.value);
    return (a < b) - (a > b);
}

static ChangePoint describe(const TrendBuilder *builder, const CandidateChangePoint *fitted)
{
    Arena *arena = builder->findings->arena;
    const SegmentFit *fit = builder->fit;
    ChangePoint point = {
        .segment = builder->segment,
        .commit = trend_commit_at_point(builder, fitted->at),
        .before = trend_commit_at_point(builder, fitted->before),
        .candidates = arena_array(arena, sizeof(ReportedCommit)),
        .change_pct =
            trend_as_pct(builder, curve_interval(fit->metric.curve, fitted->metric_change)),
        .in_metric = fitted->in_metric,
        .functions = arena_array(arena, sizeof(FunctionChange)),
    };
    guint last = segment_fit_point(fit, fitted->after)->place;
    for (guint place = segment_fit_point(fit, fitted->before)->place + 1; place <= last; place++) {
        ReportedCommit commit = trend_commit(builder, place);
        g_array_append_val(point.candidates, commit);
    }
    foreach_item (const SignalJump, own, fitted->jumps) {
        if (!own->of->function)
            continue;
        FunctionChange change = describe_cost(arena, own->of, own->jump.size);
        g_array_append_val(point.functions, change);
    }
    g_array_sort(point.functions, largest_first);
    return point;
}

/* The same commit with its position along the branch, which a search does not know. */
static ReportedCommit find_commit(const ChangePoint *point, const ReportedCommit *wanted)
{
    foreach_item (const ReportedCommit, candidate, point->candidates)
        if (g_str_equal(candidate->hash, wanted->hash))
            return *candidate;
    return point->before;
}

static ChangePoint narrow_to_cause(Arena *arena, const ChangePoint *wide, const BisectCause *cause)
{
    ChangePoint point = *wide;
    point.before = find_commit(wide, &cause->before);
    point.candidates = arena_array(arena, sizeof(ReportedCommit));
    foreach_item (const ReportedCommit, commit, cause->commits) {
        point.commit = find_commit(wide, commit);
        g_array_append_val(point.candidates, point.commit);
    }
    point.confirmed = true;
    point.comparison = cause->comparison;
    /* The curves know only the sum of several causes, so each is sized by its own rounds. */
    if (wide->bisection->causes->len > 1) {
        point.change_pct = cause->comparison->metric.change.pct;
        point.in_metric = estimate_excludes_zero(point.change_pct);
        point.functions = arena_array(arena, sizeof(FunctionChange));
        foreach_ptr (const CostRow, row, cause->comparison->profile.functions) {
            FunctionChange change = {row->name, row->object, row->delta_us};
            if (row->significant)
                g_array_append_val(point.functions, change);
        }
    }
    return point;
}

/* A short or noisy history can hide a step of the metric that the fresh rounds then show. */
static void append_change_point(GArray *all, ChangePoint point)
{
    const Comparison *fresh = point.comparison;
    if (!point.in_metric && fresh &&
        (fresh->verdict == VERDICT_SLOWER || fresh->verdict == VERDICT_FASTER)) {
        point.in_metric = true;
        point.change_pct = fresh->metric.change.pct;
    }
    g_array_append_val(all, point);
}

/* Adds one change point, or one for each cause if a search has found several. */
static void add_change_point(const TrendBuilder *builder, const CandidateChangePoint *fitted,
                             bool confirmed)
{
    GArray *all = builder->trend->change_points;
    ChangePoint point = describe(builder, fitted);
    point.confirmed = confirmed;
    /* A search that was once finished stays in the report, with or without --bisect. */
    CommitSearch *search = change_point_search(builder->scratch, fitted);
    if (search && search_is_done(search))
        point.bisection = bisection_conclude(search, builder->findings, builder->remarks);
    if (point.bisection && point.bisection->causes->len > 0) {
        foreach_item (const BisectCause, cause, point.bisection->causes)
            append_change_point(all, narrow_to_cause(builder->findings->arena, &point, cause));
        return;
    }
    if (fitted->check && fitted->check->rounds->len > 0) {
        g_autoptr(Pairing) pairing = change_point_pairing(fitted);
        point.comparison =
            comparison_find(pairing, point.commit.label, builder->findings, builder->remarks);
    }
    append_change_point(all, point);
}

static void warn_of_different_work(Findings *findings, const CandidateChangePoint *fitted)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Pairing) pairing = change_point_pairing(fitted);
    GPtrArray *differences = work_compare(scratch, pairing).differences;
    g_autofree char *sentences = g_strjoinv(" ", (char **)list_terminate(differences));
    findings_warn(
        findings,
        "%s and %s do different work, so the jump between them is not counted as a step. %s",
        pairing->cells[BASE]->label, pairing->cells[NEW]->label, sentences);
}

static void note_moved_work(Findings *findings, const CandidateChangePoint *fitted)
{
    g_autoptr(GString) names = g_string_new(NULL);
    foreach_item (const SignalJump, own, fitted->jumps)
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", own->of->function->name);
    findings_note(
        findings,
        "From %s to %s, work only moved between functions (%s), which is not counted as a step.",
        fitted->check->cells[BASE]->label, fitted->check->cells[NEW]->label, names->str);
}

/* Appends the curve to `notable` for each drift of a function. */
static void add_drifts(const TrendBuilder *builder, const SignalCurve *of, GPtrArray *notable)
{
    const guint *points = (const guint *)of->points->data;
    foreach_item (const CurvePiece, piece, of->curve->pieces) {
        CurveValue rise = curve_rise(of->curve, *piece);
        if (!piece->slopes || fabs(rise.value) < of->least_change)
            continue;
        Drift drift = {.segment = builder->segment,
                       .from = trend_commit_at_point(builder, points[piece->from]),
                       .to = trend_commit_at_point(builder, points[piece->to - 1]),
                       .change_pct = estimate_unknown(),
                       .function.delta_us = estimate_unknown()};
        if (of->function) {
            drift.function = describe_cost(builder->findings->arena, of, rise);
            g_ptr_array_add(notable, (void *)of);
        } else {
            drift.change_pct = trend_as_pct(builder, curve_interval(of->curve, rise));
        }
        g_array_append_val(builder->trend->drifts, drift);
    }
}

static void add_cost_history(const TrendBuilder *builder, const SignalCurve *cost)
{
    Arena *arena = builder->findings->arena;
    CostHistory history = {arena_string(arena, cost->function->name),
                           arena_array(arena, sizeof(CostPoint))};
    foreach_item (const guint, point, cost->points) {
        CostPoint own = {trend_commit_at_point(builder, *point).position,
                         as_microseconds(cost, cost->curve->values[foreach_index(point)])};
        g_array_append_val(history.points, own);
    }
    g_array_append_val(builder->trend->costs, history);
}

/* Only a few are charted, and later ones push out earlier ones, those of earlier segments too. */
static void add_cost_histories(const TrendBuilder *builder, const GPtrArray *notable)
{
    g_autoptr(GPtrArray) latest = g_ptr_array_new();
    for (guint i = notable->len; i-- > 0 && latest->len < MOST_COST_HISTORIES;)
        if (!g_ptr_array_find(latest, notable->pdata[i], NULL))
            g_ptr_array_insert(latest, 0, notable->pdata[i]);
    foreach_ptr (const SignalCurve, cost, latest)
        add_cost_history(builder, cost);
    GArray *costs = builder->trend->costs;
    if (costs->len > MOST_COST_HISTORIES)
        g_array_remove_range(costs, 0, costs->len - MOST_COST_HISTORIES);
}

static void add_clearest_cost(const CandidateChangePoint *fitted, GPtrArray *notable)
{
    foreach_item (const SignalJump, own, fitted->jumps)
        if (own->of->function) {
            g_ptr_array_add(notable, (void *)own->of);
            return;
        }
}

/* Creep is against a reference, so only the latest segment's is kept. */
static void add_creep(const TrendBuilder *builder)
{
    Arena *arena = builder->findings->arena;
    g_array_set_size(builder->trend->creep, 0);
    foreach_item (const CostCreep, own, builder->fit->creep) {
        FunctionCreep creep = {{arena_string(arena, own->function->name),
                                arena_string(arena, own->function->object), own->change},
                               own->commits};
        g_array_append_val(builder->trend->creep, creep);
    }
}

void trend_add_changes(const TrendBuilder *builder)
{
    const SegmentFit *fit = builder->fit;
    if (!fit->metric.curve)
        return;
    if (fit->creep)
        add_creep(builder);
    g_autoptr(GPtrArray) notable = g_ptr_array_new();
    add_drifts(builder, &fit->metric, notable);
    foreach_item (const SignalCurve, cost, fit->costs)
        add_drifts(builder, cost, notable);

    const GArray *change_points = change_points_find(builder->scratch, fit);
    foreach_item (const CandidateChangePoint, fitted, change_points) {
        JumpStatus status = change_point_status(fitted);
        if (status == JUMP_REFUTED) {
            builder->trend->refuted++;
        } else if (status == JUMP_DIFFERENT_WORK) {
            warn_of_different_work(builder->findings, fitted);
        } else if (status == JUMP_ONLY_MOVED_WORK) {
            note_moved_work(builder->findings, fitted);
        } else {
            add_change_point(builder, fitted, status == JUMP_CONFIRMED);
            add_clearest_cost(fitted, notable);
        }
    }
    add_cost_histories(builder, notable);
}

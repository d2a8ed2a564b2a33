#include "analyzer/studies/track/change_points.h"

#include <math.h>

/* A check gets this many times a commit's rounds, and each pair of a search up to that many. */
enum { CHECK_FACTOR = 2, LEAST_CHECK_ROUNDS = 6, SEARCH_FACTOR = 4, LEAST_SEARCH_ROUNDS = 24 };

static void add_jumps(GArray *jumps, const SignalCurve *of)
{
    const guint *points = (const guint *)of->points->data;
    foreach_item (const CurveJump, jump, of->curve->jumps) {
        /* A curve may skip points, as those without a profile, and the jump may be at one. */
        guint earliest = points[jump->earliest - 1] + 1;
        SignalJump own = {of, {points[jump->at], earliest, points[jump->latest], jump->size}};
        if (fabs(jump->size.value) >= of->least_change)
            g_array_append_val(jumps, own);
    }
}

static double squared_z(const SignalJump *own)
{
    return pow(own->jump.size.value, 2) / own->jump.size.variance;
}

static int clearest_first(const void *a, const void *b)
{
    return (squared_z(a) < squared_z(b)) - (squared_z(a) > squared_z(b));
}

static int oldest_first(const void *a, const void *b)
{
    return (int)((const CandidateChangePoint *)a)->at - (int)((const CandidateChangePoint *)b)->at;
}

static const SignalJump *find_jump(const CandidateChangePoint *point, const SignalCurve *of)
{
    foreach_item (const SignalJump, own, point->jumps)
        if (own->of == of)
            return own;
    return NULL;
}

/* The nearest change point that the jump may be part of; or NULL. */
static CandidateChangePoint *nearest_to(GArray *points, const SignalJump *own)
{
    CandidateChangePoint *nearest = NULL;
    int at = (int)own->jump.at;
    foreach_item (CandidateChangePoint, point, points) {
        bool overlaps = own->jump.earliest <= point->after && own->jump.latest > point->before;
        if (overlaps && (own->jump.at == point->at || !find_jump(point, own->of)) &&
            (!nearest || abs((int)point->at - at) < abs((int)nearest->at - at)))
            nearest = point;
    }
    return nearest;
}

/* The clearest jumps come first, and give the change points their places. */
static GArray *group_jumps(Arena *arena, const SegmentFit *fit, const GArray *jumps)
{
    GArray *points = arena_array(arena, sizeof(CandidateChangePoint));
    foreach_item (const SignalJump, own, jumps) {
        CandidateChangePoint *point = nearest_to(points, own);
        if (!point) {
            CandidateChangePoint new = {.fit = fit,
                                        .at = own->jump.at,
                                        .before = own->jump.earliest - 1,
                                        .after = own->jump.latest,
                                        .jumps = arena_array(arena, sizeof(SignalJump))};
            g_array_append_val(points, new);
            point = &g_array_index(points, CandidateChangePoint, points->len - 1);
        }
        g_array_append_val(point->jumps, *own);
        if (own->of == &fit->metric) {
            point->in_metric = true;
            point->metric_change = own->jump.size;
        }
    }
    g_array_sort(points, oldest_first);
    return points;
}

static const Cell *cell_at(const SegmentFit *fit, guint point)
{
    return segment_fit_point(fit, point)->pair->cells[NEW];
}

/* The point in [from, to) that is of this cell; or `to`. */
static guint find_point(const SegmentFit *fit, guint from, guint to, const Cell *cell)
{
    while (from < to && cell_at(fit, from) != cell)
        from++;
    return from;
}

/* New commits move a faint jump's ends a little. A check that still fits need not be made again. */
static void adopt_earlier_check(CandidateChangePoint *point, guint from, guint to)
{
    const SegmentFit *fit = point->fit;
    guint width = point->after - point->before;
    from = MAX(from + width / 2, point->before) - width / 2;
    to = MIN(to, point->after + width / 2 + 1);
    foreach_ptr (const PairRounds, check, fit->index->pairs) {
        if (check->rounds->len == 0 || !pair_rounds_are_for(check, PURPOSE_CHECK))
            continue;
        guint before = find_point(fit, from, point->at, check->cells[BASE]);
        guint after = find_point(fit, point->at, to, check->cells[NEW]);
        if (before < point->at && after < to) {
            point->before = before;
            point->after = after;
            return;
        }
    }
}

static int rounds_of_a_commit(const CandidateChangePoint *point)
{
    return segment_fit_point(point->fit, point->after)->rounds;
}

const GArray *change_points_find(Arena *arena, const SegmentFit *fit)
{
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(SignalJump));
    if (fit->metric.curve)
        add_jumps(jumps, &fit->metric);
    foreach_item (const SignalCurve, cost, fit->costs)
        add_jumps(jumps, cost);
    g_array_sort(jumps, clearest_first);
    GArray *points = group_jumps(arena, fit, jumps);

    foreach_item (CandidateChangePoint, point, points) {
        guint later = points->len - 1 - foreach_index(point);
        /* Its ends must not take in a neighbour's change. */
        guint from = foreach_index(point) > 0 ? point[-1].at : 0;
        guint to = later > 0 ? point[1].at : fit->points->len;
        point->before = MAX(point->before, from);
        point->after = MIN(point->after, to - 1);
        if (!point->in_metric)
            point->metric_change = curve_jump_at(fit->metric.curve, from, point->at, to);
        if (later >= MOST_EXAMINED)
            continue;
        adopt_earlier_check(point, from, to);
        point->check = round_index_pair(fit->index, cell_at(fit, point->before),
                                        cell_at(fit, point->after), PURPOSE_CHECK);
        point->check_rounds = MAX(CHECK_FACTOR * rounds_of_a_commit(point), LEAST_CHECK_ROUNDS);
    }
    return points;
}

Pairing *change_point_pairing(const CandidateChangePoint *point)
{
    Pairing *pairing = pair_rounds_pairing(point->check);
    if (pairing->count < (guint)point->check_rounds)
        pairing_mark_unfinished(pairing);
    return pairing;
}

static JumpStatus judge_jump(const SignalJump *own, const Pairing *fresh)
{
    double size = own->jump.size.value * own->of->unit;
    SuspectedJump suspect = {own->of->signal, copysign(1, size), fabs(size),
                             own->of->least_change * own->of->unit};
    return confirmation_judge(suspect, fresh, !fresh->unfinished);
}

/* A function that only moved work says nothing of the others, so each other jump is judged. */
static JumpStatus judge_beside_a_move(const CandidateChangePoint *point, const Pairing *fresh)
{
    JumpStatus status = JUMP_ONLY_MOVED_WORK;
    for (guint i = 1; i < point->jumps->len && status != JUMP_CONFIRMED; i++) {
        JumpStatus other = judge_jump(&g_array_index(point->jumps, SignalJump, i), fresh);
        if (other == JUMP_CONFIRMED || other == JUMP_UNDECIDED)
            status = other;
    }
    return status;
}

/* The clearest jump decides, since testing them all would multiply the false positives. */
JumpStatus change_point_status(const CandidateChangePoint *point)
{
    if (!point->check)
        return JUMP_UNDECIDED;
    g_autoptr(Pairing) fresh = change_point_pairing(point);
    JumpStatus status = judge_jump(&g_array_index(point->jumps, SignalJump, 0), fresh);
    if (status == JUMP_ONLY_MOVED_WORK)
        status = judge_beside_a_move(point, fresh);
    if (status == JUMP_CONFIRMED || !point->in_metric)
        return status;

    /* The metric's jump can confirm it too, and then no function can dismiss it alone. */
    JumpStatus of_metric = judge_jump(find_jump(point, &point->fit->metric), fresh);
    return of_metric == JUMP_CONFIRMED || of_metric == status ? of_metric : JUMP_UNDECIDED;
}

CommitSearch *change_point_search(Arena *arena, const CandidateChangePoint *point)
{
    if (!point->check)
        return NULL;
    const RoundIndex *index = point->fit->index;
    const Cell *const *ends = point->check->cells;
    g_autoptr(GPtrArray) line = history_line(index->spec, ends[BASE], ends[NEW]);
    if (!line || line->len <= SIDES)
        return NULL;
    JumpStatus status = change_point_status(point);
    if (status == JUMP_REFUTED || status == JUMP_ONLY_MOVED_WORK || status == JUMP_DIFFERENT_WORK)
        return NULL;
    Spec *spec = arena_keep(arena, g_memdup2(index->spec, sizeof(Spec)), g_free);
    spec->limits =
        (Limits){.rounds = MAX(SEARCH_FACTOR * rounds_of_a_commit(point), LEAST_SEARCH_ROUNDS)};
    return arena_keep(arena, search_between(spec, index->observations, ends[BASE], ends[NEW]),
                      (GDestroyNotify)search_free);
}

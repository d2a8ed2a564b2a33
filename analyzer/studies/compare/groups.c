#include "analyzer/studies/compare/groups.h"

#include "analyzer/evidence/gate.h"
#include "analyzer/evidence/verdict.h"
#include "analyzer/studies/compare/counted_rounds.h"
#include "analyzer/studies/compare/timing.h"
#include "model/experiment.h"
#include "model/step.h"
#include "model/study.h"

#include <math.h>

/* Sooner than this, an interval is too often narrow by chance. */
#define ROUNDS_BEFORE_PRECISION 8
/* A --metric that so many rounds have not met is misspelt, or too rare to be of use. */
#define ROUNDS_TO_MEET_METRIC 3

/* Whether `base` has the first level of a compared factor, and is like `new` in all others. */
static bool is_baseline(const Experiment *experiment, const Cell *base, const Cell *new)
{
    guint differences = 0;
    foreach_ptr (const Factor, factor, experiment->factors) {
        int level = factor_level_of(factor, base);
        if (level == factor_level_of(factor, new))
            continue;
        if (level != 0 || factor->role != FACTOR_COMPARED || ++differences > 1)
            return false;
    }
    return differences == 1;
}

/* The PairRounds of the comparisons that are reported. */
static GPtrArray *compared_pairs(Arena *arena, RoundIndex *index, const GPtrArray *cells,
                                 const char *purpose)
{
    const Spec *spec = index->spec;
    GPtrArray *pairs = arena_list(arena);
    foreach_ptr (const Cell, new, cells) {
        for (guint i = 0; i < foreach_index(new); i++) {
            const Cell *base = cells->pdata[i];
            if (spec->experiment ? is_baseline(spec->experiment, base, new) : i == 0)
                g_ptr_array_add(pairs, (void *)round_index_pair(index, base, new, purpose));
        }
    }
    return pairs;
}

typedef struct {
    QuantityResult at_limit;   /* the metric as it is reported if a limit stops the study now */
    QuantityResult if_stopped; /* the metric if the user stops it, with a wider interval */
} WidestInterval;

/* Having no interval counts as wider than any. It leaves the pairing marked as unfinished. */
static void keep_wider(WidestInterval *found, Pairing *pairing)
{
    QuantityResult metric = verdict_metric(pairing);
    if (!found->at_limit.quantity || isnan(metric.change.pct.half_width) ||
        metric.change.pct.half_width > found->at_limit.change.pct.half_width) {
        pairing_mark_unfinished(pairing);
        *found = (WidestInterval){metric, verdict_metric(pairing)};
    }
}

/* Among the pairs, in each timed step, and among the steps that are compared within a cell. */
static WidestInterval widest_interval(RoundIndex *index, const GPtrArray *cells,
                                      const GPtrArray *pairs)
{
    QuantityResult none = {.change.pct.half_width = NAN};
    WidestInterval found = {none, none};
    foreach_ptr (const PairRounds, pair, pairs) {
        g_autoptr(GPtrArray) pairings = pair_rounds_pairings(pair);
        foreach_ptr (Pairing, pairing, pairings)
            keep_wider(&found, pairing);
    }
    foreach_ptr (const Cell, cell, cells) {
        for (int j = 0; step_at(&cell->workload, j); j++) {
            const char *against = step_at(&cell->workload, j)->against;
            if (!against)
                continue;
            g_autoptr(Pairing) pairing =
                round_index_pairing(index, cell, step_position(&cell->workload, against), cell, j);
            keep_wider(&found, pairing);
        }
    }
    return found;
}

static bool holds_for_all(const GPtrArray *pairs, bool (*test)(const Pairing *))
{
    foreach_ptr (const PairRounds, pair, pairs) {
        g_autoptr(GPtrArray) pairings = pair_rounds_pairings(pair);
        foreach_ptr (const Pairing, pairing, pairings)
            if (!test(pairing))
                return false;
    }
    return pairs->len > 0;
}

/*
 * Until the first limit is reached. Stopping on where the interval lies would bias the verdict, so
 * only its width counts, which is expected to shrink with the square root of the rounds.
 */
static double rounds_left(const Limits *limits, int done, const TimePlan *plan, double half_width)
{
    double left = limits->rounds > 0 ? limits->rounds - done : INFINITY;
    left = MIN(left, MAX(plan->rounds_in_time, MAX(limits->min_rounds, 1) - done));
    if (limits->precision_pct > 0 && isfinite(half_width)) {
        int least = limits->rounds_before_precision > 0 ? limits->rounds_before_precision
                                                        : ROUNDS_BEFORE_PRECISION;
        double needed = ceil(done * pow(half_width / limits->precision_pct, 2));
        left = MIN(left, MAX(needed, least) - done);
    }
    return MAX(left, plan->is_owed);
}

/* The cells of a group, less any that the study has dropped after a failure. */
static const GPtrArray *working_cells(Arena *arena, const RoundIndex *index, guint group)
{
    const GPtrArray *all = index->spec->groups->pdata[group];
    GPtrArray *cells = arena_list(arena);
    bool drops = index->spec->study->on_failure == FAILURE_DROPS_CELL;
    foreach_ptr (Cell, cell, all)
        if (!drops || !index->cells[cell->index].last_failure)
            g_ptr_array_add(cells, cell);
    return cells;
}

/* Its rounds_left is 0 if the cells are finished. `done` has the rounds that they have had. */
static RoundRequest request_for_cells(Arena *arena, const GPtrArray *cells, const PairRounds *done,
                                      const Limits *limits)
{
    RoundIndex *index = done->index;
    const Spec *spec = index->spec;
    RoundRequest request = {.cells = cells,
                            .number = (int)index->observations->rounds->len,
                            .sound_so_far = done->sound,
                            .previous = done->last_sound,
                            .purpose = done->purpose};
    const GPtrArray *pairs = compared_pairs(arena, index, cells, done->purpose);
    TimePlan plan = time_plan(done, cells, pairs, limits);
    WidestInterval widest = widest_interval(index, cells, pairs);
    request.length = plan.length;
    request.seconds_spent = plan.seconds_spent;
    request.so_far = widest.if_stopped;
    request.rounds_left =
        rounds_left(limits, done->sound, &plan, widest.at_limit.change.pct.half_width);
    if ((spec->gate_pct > 0 && holds_for_all(pairs, gate_is_settled)) ||
        (spec->metric && !spec->tracking && done->sound >= ROUNDS_TO_MEET_METRIC &&
         holds_for_all(pairs, verdict_metric_is_unseen)))
        request.rounds_left = 0;
    request.seconds_left = request.rounds_left * (plan.load_seconds + plan.overhead_seconds) +
                           cells->len * plan.length.old_age;
    request.rounds_wanted = request.rounds_left;
    if (spec->experiment)
        request.heading = spec->title ? spec->title
                                      : arena_printf(arena, "%u %s", spec->cells->len,
                                                     spec->cells->len == 1 ? "cell" : "cells");
    return request;
}

RoundRequest group_next(Arena *arena, RoundIndex *index, guint group)
{
    const GPtrArray *cells = working_cells(arena, index, group);
    /* Only a matrix has a use for the figures of a cell whose partner has failed. */
    bool is_whole = cells->len == list_at(const GPtrArray, index->spec->groups, group)->len;
    if (cells->len == 0 || (!is_whole && !index->spec->experiment))
        return (RoundRequest){0};
    const PairRounds *done = round_index_pair(index, cells->pdata[0], cells->pdata[0], NULL);
    RoundRequest request = request_for_cells(arena, cells, done, &index->spec->limits);
    request.group = group;
    return request;
}

bool pair_next(Arena *arena, const PairRounds *pair, const Limits *limits, RoundRequest *request)
{
    GPtrArray *cells = arena_list(arena);
    for (Side side = BASE; side < SIDES; side++)
        g_ptr_array_add(cells, (void *)pair->cells[side]);
    *request = request_for_cells(arena, cells, pair, limits);
    request->group = pair->cells[NEW]->index;
    return request->rounds_left > 0;
}

bool group_is_unfinished(RoundIndex *index, guint group)
{
    g_autoptr(Arena) scratch = arena_new();
    const Limits *limits = &index->spec->limits;
    bool has_an_end = limits->rounds > 0 || limits->max_seconds > 0;
    return has_an_end && group_next(scratch, index, group).rounds_left > 0;
}

bool groups_are_unfinished(RoundIndex *index)
{
    for (guint group = 0; group < index->spec->groups->len; group++)
        if (group_is_unfinished(index, group))
            return true;
    return false;
}

bool groups_next(Arena *arena, RoundIndex *index, RoundRequest *request)
{
    round_index_update(index);
    GArray *unfinished = arena_array(arena, sizeof(RoundRequest));
    double left = 0;
    for (guint group = 0; group < index->spec->groups->len; group++) {
        RoundRequest next = group_next(arena, index, group);
        if (next.cells)
            counted_rounds_plan(index, compared_pairs(arena, index, next.cells, NULL), &next);
        left += next.rounds_left;
        if (next.rounds_left > 0)
            g_array_append_val(unfinished, next);
    }
    if (unfinished->len == 0)
        return false;
    *request = g_array_index(unfinished, RoundRequest, 0);
    request->others = g_array_remove_index(unfinished, 0);
    request->rounds_left = left;
    /* The groups to come are taken to be like this one. */
    request->seconds_left += unfinished->len * (request->seconds_left + request->seconds_spent);
    return true;
}

static void *begin_groups(const Spec *spec, const Observations *observations)
{
    return round_index_new(arena_new(), spec, observations);
}

static void free_index(void *index)
{
    arena_free(((RoundIndex *)index)->arena);
}

static bool next_round(const Strategy *strategy, RoundRequest *request)
{
    return groups_next(strategy->request_arena, strategy->state, request);
}

const StrategyMethods groups_strategy = {
    .begin = begin_groups, .free_state = free_index, .next = next_round};

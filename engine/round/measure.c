/* A round on our own servers: makes the sides of each batch, and hands them to the runner. */
#include "engine/round/runner.h"

#include "collector/probes/noise_monitor.h"
#include "model/observed/names.h"

#include <math.h>

/* Runs the cells at `count` positions in the testbed together. They are forked in that order. */
static bool run_together(const RoundPlan *round, BatchPlan plan, const guint *positions,
                         guint count, bool only_backlog, GError **error)
{
    g_autoptr(GPtrArray) sides = g_ptr_array_new_with_free_func((GDestroyNotify)side_free);
    g_ptr_array_set_size(sides, (int)count);
    g_autoptr(Arena) scratch = arena_new();
    guint *order = arena_make_n(scratch, guint, count);
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < count; j++)
            order[i] += positions[j] < positions[i];
        RoundSide *side =
            side_new(plan.testbed, round->round, round->round->runs->pdata[positions[i]]);
        side->wants_plans = round->wants_plans && !only_backlog;
        if (only_backlog)
            side_keep_only_backlog(side);
        sides->pdata[order[i]] = side;
        if (!side_hold(side, plan.testbed->cells->pdata[positions[i]], round->seed, error))
            return side_blame(side, error);
    }
    plan.sides = sides;
    plan.order = order;
    return runner_run(&plan, error);
}

static const Cell *cell_at(const Testbed *testbed, guint position)
{
    return list_at(const PreparedCell, testbed->cells, position)->cell;
}

/* With `round`, only those count whose primaries wrote in it. */
static bool has_replicas(const Testbed *testbed, const Batch *batch, const Round *round)
{
    for (guint i = 0; i < batch->count; i++)
        if (cell_has_part(cell_at(testbed, batch->order[i]), PART_BACKLOG) &&
            (!round || run_wrote(round->runs->pdata[batch->order[i]])))
            return true;
    return false;
}

static bool suits_backlog(const Testbed *testbed, const Batch *batch)
{
    for (guint i = 0; i < batch->count; i++) {
        const Cell *cell = cell_at(testbed, batch->order[i]);
        if (!cell_settles(testbed->spec, cell) || cell->workload.background->len > 0)
            return false;
    }
    return batch->pacer != NULL;
}

/*
 * A backlog needs all sides at once, no background script, and more load than a cold start or a
 * step may have. Unless the servers suit it, it gets fresh ones in a second pass.
 */
static bool run_batch(Testbed *testbed, const RoundPlan *round, const Batch *batch, GError **error)
{
    FirstSideWork first_side[2] = {0};
    BatchPlan plan = {.testbed = testbed,
                      .batch = batch,
                      .length = round->length,
                      .first_side = &first_side[0],
                      .first_side_around = &first_side[1],
                      .has_backlog =
                          has_replicas(testbed, batch, NULL) && suits_backlog(testbed, batch),
                      .on_trial = round->on_trial};
    guint at_once = batch->pacer ? batch->count : 1;
    for (guint i = 0; i < batch->count; i += at_once)
        if (!run_together(round, plan, &batch->order[i], at_once, false, error))
            return false;
    if (plan.has_backlog || round_is_counted(round->round) ||
        !has_replicas(testbed, batch, round->round))
        return true;
    plan.has_backlog = true;
    return run_together(round, plan, batch->order, batch->count, true, error);
}

static bool run_batches(Testbed *testbed, const RoundPlan *round, GError **error)
{
    foreach_ptr (const Batch, batch, round->batches)
        if (!run_batch(testbed, round, batch, error))
            return false;
    foreach_ptr (CellRun, run, round->round->runs) {
        const Cell *cell = cell_at(testbed, foreach_index(run));
        live_replica_split_spans(cell, round->round, run);
        if (cell->replica.is_followed && !run_find_span(run, PART_BACKLOG)) {
            fail_usage(error, "the %s had nothing to apply", cell_server_name(cell, PART_BACKLOG));
            return with_hint(error, "Give a workload that writes, or --follow primary.");
        }
    }
    return true;
}

static void record_noise(Round *round, MachineNoise noise)
{
    foreach_ptr (CellRun, run, round->runs)
        foreach_ptr (Span, span, run->spans) {
            span_add(span, TOTAL_OTHER_LOAD, noise.other_load);
            span_add(span, TOTAL_STOLEN, noise.stolen);
        }
}

bool runner_measure(Testbed *testbed, const RoundPlan *plan, double *suspended_seconds,
                    GError **error)
{
    testbed->failed = NULL;
    NoiseMonitor *monitor = noise_monitor_start(testbed->cache->guardian);
    bool done = run_batches(testbed, plan, error);
    MachineNoise noise = noise_monitor_stop(monitor);
    testbed_even_out_data(testbed);
    *suspended_seconds = noise.suspended_seconds;
    if (done && noise.suspended_seconds == 0)
        testbed_review_sampling(testbed, plan->round);
    if (done && noise.suspended_seconds == 0 && isfinite(noise.other_load))
        record_noise(plan->round, noise);
    return done;
}

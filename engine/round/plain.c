/* A workload without steps is warmed up, left to settle unless it starts cold, and measured. */
#include "engine/round/running.h"

#include "model/observed/names.h"

static bool take_turn(void *context, Turn turn, SliceOutcome *outcome, GError **error)
{
    Runner *runner = context;
    return runner_take_turn(runner, runner->plan->sides->pdata[turn.side], turn, outcome, error);
}

static bool all_only_read(const GPtrArray *sides)
{
    foreach_ptr (const RoundSide, side, sides)
        if (!side->target.program || !program_only_reads(side->target.program))
            return false;
    return true;
}

static Schedule schedule_of(Runner *runner)
{
    const BatchPlan *plan = runner->plan;
    const Workload *workload = runner->first->target.workload;
    bool is_alone = plan->sides->len == 1;
    return (Schedule){.sides = plan->sides->len,
                      .order = plan->order,
                      .seed = (guint32)runner->first->target.seed,
                      .pacer = is_alone ? NULL : plan->batch->pacer,
                      .first_side = is_alone && workload->rate == 0 ? plan->first_side : NULL,
                      .sampling = plan->testbed->sampling,
                      .seconds = plan->length.measured,
                      .transactions = workload->transactions * workload->clients,
                      .age_seconds = workload->age_seconds,
                      .clients = workload->clients,
                      .only_reads = all_only_read(plan->sides),
                      .take_turn = take_turn,
                      .context = runner};
}

/* A session first touches its memory in its first transactions, so that is when to see who asks. */
static bool settle(Runner *runner, bool samples_faults, GError **error)
{
    if (!settle_sides(runner, error))
        return false;
    if (samples_faults) {
        recording_set_faults(runner->recording, false);
        recording_pause(runner->recording);
        profiles_collect_allocations(runner->recording, runner->plan->sides);
        recording_resume(runner->recording);
    }
    return settle_through_backlog(runner, error);
}

bool plain_measure(Runner *runner, GError **error)
{
    const BatchPlan *plan = runner->plan;
    const RoundSide *first = runner->first;
    Schedule schedule = schedule_of(runner);
    bool samples_faults =
        first->settles && runner->recording && recording_set_faults(runner->recording, true);
    bool *unsteady = arena_make_n(first->step_arena, bool, plan->sides->len);
    if (!runner_each_side(runner, side_link_ahead, error) ||
        !(first->settles ? schedule_find_slices(&schedule, error)
                         : schedule_warm_up(&schedule, unsteady, error)))
        return false;
    runner->trial_failed = plan->on_trial && pacer_edges(plan->batch->pacer) == EDGES_MATTER;
    if (runner->trial_failed)
        return true;
    if ((first->settles && !settle(runner, samples_faults, error)) ||
        !runner_each_side(runner, side_await_link_ahead, error))
        return false;
    if (first->target.workload->rate == 0)
        schedule.expected_tps = (double)first->age / first->busy_seconds;
    if (first->settles)
        return phases_measure(runner, &schedule, error);
    foreach_ptr (RoundSide, side, plan->sides)
        span_add(side->span, TOTAL_UNSTEADY, unsteady[foreach_index(side)]);
    return schedule_measure(&schedule, error);
}

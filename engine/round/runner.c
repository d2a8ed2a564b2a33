/* Takes all sides through one step before any begins the next. The README has the invariants. */
#include "engine/round/runner.h"

#include "engine/round/running.h"
#include "model/observed/names.h"

/* Under -C, a slice's last backends exit after it ends, so each slice has many connections. */
#define CONNECTIONS_PER_SLICE 20
/* A step of many transactions has no set length. Any that is far above a slice's will do. */
#define NOMINAL_SECONDS 1.0

static void runner_clear(Runner *runner)
{
    recording_free(runner->recording);
    sched_setaffinity(0, sizeof runner->own_cpus, &runner->own_cpus);
    g_ptr_array_unref(runner->in_turn);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_clear)

static bool measure_attached(Runner *runner, GError **error)
{
    Slice all = {
        .seconds = runner->plan->testbed->spec->round_seconds, .timed = true, .sampled = true};
    SliceOutcome outcome;
    return runner_take_turn(runner, runner->in_turn->pdata[0], (Turn){.slice = all}, &outcome,
                            error);
}

/* Several clients would finish each slice one by one, which hides their contention. */
static bool is_worth_slicing(const Runner *runner)
{
    const Step *first = runner->first->step;
    foreach_ptr (const RoundSide, side, runner->in_turn)
        if (side->target.workload->clients != 1 || side->step->kind != first->kind ||
            side->step->times != first->times || side->step->seconds != first->seconds)
            return false;
    return (first->times > 1 || first->seconds > 0) && runner_step_is_timed(runner) &&
           runner->in_turn->len > 1;
}

static bool take_step_turn(void *context, Turn turn, SliceOutcome *outcome, GError **error)
{
    const Runner *runner = context;
    RoundSide *side = runner->in_turn->pdata[turn.side];
    return side_take_turn(side, side_step_turn(side, turn.slice), outcome, error) ||
           side_blame(side, error);
}

static bool run_in_slices(Runner *runner, GError **error)
{
    const Step *step = runner->first->step;
    guint sides = runner->in_turn->len;
    g_autofree guint *order = g_new(guint, sides);
    for (guint i = 0; i < sides; i++)
        order[i] = i;
    double seconds = step->seconds > 0 ? step->seconds : NOMINAL_SECONDS;
    g_autoptr(Pacer) pacer =
        pacer_new(sides, 1, step->kind == STEP_CONNECT ? CONNECTIONS_PER_SLICE : 1, seconds,
                  runner->plan->testbed->spec->slice_ms);
    Schedule schedule = {.sides = sides,
                         .order = order,
                         .seed = (guint32)runner->first->target.seed,
                         .pacer = pacer,
                         .seconds = seconds,
                         .transactions = step->seconds > 0 ? 0 : step->times,
                         .take_turn = take_step_turn,
                         .context = runner};
    return schedule_measure(&schedule, error);
}

/* A step of a sequence runs exactly as often as it says, and is sampled throughout. */
static bool measure_step(Runner *runner, GError **error)
{
    runner_set_sampling(runner, runner_step_is_timed(runner));
    return (is_worth_slicing(runner) ? run_in_slices(runner, error)
                                     : runner_each_side(runner, side_run_whole_step, error)) &&
           runner_each_side(runner, side_conclude_step, error);
}

static bool measure(Runner *runner, GError **error)
{
    bool done = runner->first->attached                   ? measure_attached(runner, error)
                : runner->first->is_counted               ? counted_measure(runner, error)
                : side_is_only_for_backlog(runner->first) ? backlog_measure_alone(runner, error)
                : runner->first->step                     ? measure_step(runner, error)
                                                          : plain_measure(runner, error);
    runner_set_sampling(runner, false);
    if (runner->watcher)
        watcher_stop(runner->watcher);
    return done;
}

static bool run_entered_step(Runner *runner, GError **error)
{
    /* Under valgrind, each new backend takes long to start. */
    bool at_once = runner->first->is_counted && !runner->first->step;
    if (!(at_once ? runner_all_sides_at_once : runner_each_side)(runner, side_begin_step, error) ||
        !measure(runner, error))
        return false;
    if (runner->trial_failed)
        return true;
    /* Once nothing more will be timed, inspecting and unwinding may use all our CPUs. */
    if (!runner->first->step)
        sched_setaffinity(0, sizeof runner->own_cpus, &runner->own_cpus);
    if (!runner_each_side(runner, side_finish_step, error))
        return false;
    if (runner_step_is_timed(runner) && !runner->first->settles &&
        !side_is_only_for_backlog(runner->first))
        runner_collect_profiles(runner);
    return true;
}

static bool run_step(Runner *runner, int position, GError **error)
{
    if (!runner->first->attached && !runner->first->is_counted) {
        const Placement *placement = &runner->plan->testbed->placement;
        runner->watcher =
            watcher_start(&placement->spare, CPU_EQUAL(&placement->spare, &placement->server));
        sched_setaffinity(0, sizeof placement->client, &placement->client);
    }
    foreach_ptr (RoundSide, side, runner->in_turn)
        side_enter_step(side, position, runner->watcher, runner->recording);
    bool done = run_entered_step(runner, error);
    g_clear_pointer(&runner->watcher, watcher_free);
    foreach_ptr (RoundSide, side, runner->in_turn) {
        if (side->step && !side->step->timed)
            runner->untimed_seconds += span_value_or_zero(side->span, TOTAL_LOAD_SECONDS);
        side_leave_step(side);
    }
    return done;
}

/* Odd steps go in reverse order, so that no side is always first while the machine drifts. */
static void order_sides(Runner *runner, int position)
{
    const BatchPlan *plan = runner->plan;
    guint count = plan->sides->len;
    g_ptr_array_set_size(runner->in_turn, 0);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(runner->in_turn,
                        plan->sides->pdata[plan->order[position % 2 ? count - 1 - i : i]]);
}

static bool start(Runner *runner, GError **error)
{
    Sampler *sampler = runner->plan->testbed->sampler;
    if (sampler && !runner->first->is_counted &&
        !(runner->recording = profiles_start_recording(sampler, runner->plan->sides, error)))
        return false;
    return runner->first->attached || (runner_each_side(runner, side_release, error) &&
                                       runner_each_side(runner, side_await, error));
}

static bool stop(Runner *runner, GError **error)
{
    const RoundSide *first = runner->first;
    if (first->attached || runner->trial_failed)
        return true;
    if (runner->recording)
        recording_stop(runner->recording);
    foreach_ptr (const RoundSide, side, runner->in_turn) {
        client_figures_apply(side);
        if (side->is_counted)
            counted_drop_times(side);
    }
    if (!runner_all_sides_at_once(runner, side_check_replica, error))
        return false;
    if (!first->step)
        return runner_each_side(runner, side_return_data, error);
    /* Untimed steps have no span, but their load counts against the time like a warm-up. */
    span_add(first->kept_run->spans->pdata[0], TOTAL_LOAD_SECONDS, runner->untimed_seconds);
    return true;
}

bool runner_run(const BatchPlan *plan, GError **error)
{
    const RoundSide *first = plan->sides->pdata[0];
    g_auto(Runner) runner = {.plan = plan, .first = first, .in_turn = g_ptr_array_new()};
    sched_getaffinity(0, sizeof runner.own_cpus, &runner.own_cpus);
    order_sides(&runner, 0);
    if (!start(&runner, error))
        return false;
    int steps = first->attached ? 1 : MAX((int)first->prepared->cell->workload.steps->len, 1);
    for (int position = 0; position < steps; position++) {
        order_sides(&runner, position);
        if (!run_step(&runner, position, error))
            return false;
    }
    return stop(&runner, error);
}

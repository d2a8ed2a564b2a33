#include "engine/round/running.h"

bool runner_each_side(const Runner *runner, SideAction *act, GError **error)
{
    foreach_ptr (RoundSide, side, runner->in_turn)
        if (!act(side, error))
            return side_blame(side, error);
    return true;
}

typedef struct {
    RoundSide *side;
    SideAction *act;
    GThread *thread;
    GError *error;
} SideTask;

static void *run_task(void *context)
{
    SideTask *task = context;
    task->act(task->side, &task->error);
    return NULL;
}

bool runner_all_sides_at_once(const Runner *runner, SideAction *act, GError **error)
{
    guint count = runner->in_turn->len;
    g_autofree SideTask *tasks = g_new(SideTask, count);
    for (guint i = 0; i < count; i++) {
        tasks[i] = (SideTask){.side = runner->in_turn->pdata[i], .act = act};
        tasks[i].thread = g_thread_new("side", run_task, &tasks[i]);
    }
    const RoundSide *failed = NULL;
    for (guint i = 0; i < count; i++) {
        g_thread_join(tasks[i].thread);
        if (tasks[i].error && !failed) {
            failed = tasks[i].side;
            g_propagate_error(error, g_steal_pointer(&tasks[i].error));
        }
        g_clear_error(&tasks[i].error);
    }
    return !failed || side_blame(failed, error);
}

bool runner_step_is_timed(const Runner *runner)
{
    foreach_ptr (const RoundSide, side, runner->in_turn)
        if (!side->step || side->step->timed)
            return true;
    return false;
}

void runner_set_sampling(Runner *runner, bool on)
{
    if (runner->recording && runner->sampling != on)
        recording_set_sampling(runner->recording, on);
    runner->sampling = on;
}

bool runner_take_turn(Runner *runner, RoundSide *side, Turn turn, SliceOutcome *outcome,
                      GError **error)
{
    runner_set_sampling(runner, turn.slice.sampled);
    return side_take_turn(side, turn, outcome, error) || side_blame(side, error);
}

void runner_collect_profiles(Runner *runner)
{
    if (!runner->recording)
        return;
    runner_set_sampling(runner, false);
    bool is_last = !runner->first->step && !runner->first->settles;
    if (is_last)
        recording_stop(runner->recording);
    else
        recording_pause(runner->recording);
    profiles_collect(runner->recording, runner->plan->sides);
    if (!is_last)
        recording_resume(runner->recording);
    foreach_ptr (RoundSide, side, runner->in_turn)
        if (side->load->after_profile)
            side->load->after_profile(side);
}

#include "engine/round/running.h"

bool runner_each_side(const Runner *runner, bool (*act)(RoundSide *, GError **), GError **error)
{
    foreach_ptr (RoundSide, side, runner->in_turn)
        if (!act(side, error))
            return side_blame(side, error);
    return true;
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

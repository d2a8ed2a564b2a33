/* A batch of sides while the runner has them. This header is private to the runner's folder. */
#pragma once

#include "engine/round/batch_plan.h"

typedef struct {
    const BatchPlan *plan;
    const RoundSide *first; /* stands for all sides in what they have in common */
    GPtrArray *in_turn;     /* the sides, in the order of their first turns in this step */
    Recording *recording;   /* NULL if we may not sample */
    bool sampling;
    WaitWatcher *watcher; /* lasts for one step; NULL for an attached side */
    cpu_set_t own_cpus;
    bool trial_failed;
    double untimed_seconds;
} Runner;

typedef bool SideAction(RoundSide *side, GError **error);

/* running.c. These blame the side that fails. */

/* Always in the balanced order: whatever is done for one side first makes the others wait. */
bool runner_each_side(const Runner *runner, SideAction *act, GError **error);

/* Each in a thread, where nothing is timed. The action may add to its own span, and must leave the
 * rest of the round alone. */
bool runner_all_sides_at_once(const Runner *runner, SideAction *act, GError **error);

/* Whether any side times this step. */
bool runner_step_is_timed(const Runner *runner);

void runner_set_sampling(Runner *runner, bool on);

/* One turn, which is sampled if it says so. */
bool runner_take_turn(Runner *runner, RoundSide *side, Turn turn, SliceOutcome *outcome,
                      GError **error);

/* Gives the sides' present spans the samples that were taken since the last time. */
void runner_collect_profiles(Runner *runner);

/* plain.c: measures a workload that has no steps. */
bool plain_measure(Runner *runner, GError **error);

/* counted.c: counts a plain workload or a step. */
bool counted_measure(Runner *runner, GError **error);

/* Drops from its spans the times and the kernel's counters, which are mostly valgrind's. */
void counted_drop_times(const RoundSide *side);

/* settle.c: follows the warm-up, and leaves the sides between two spans. */
bool settle_sides(Runner *runner, GError **error);

/* Where the plan has a backlog, that is the last part of settling. */
bool settle_through_backlog(Runner *runner, GError **error);

/* Fails if the span that has just ended did next to nothing, as on a queue that is now empty. */
bool settle_check_data_lasted(RoundSide *side, GError **error);

/* phases.c: measures settled sides into their main spans. `schedule` is that of the steady load. */
bool phases_measure(Runner *runner, const Schedule *schedule, GError **error);

/* backlog.c: builds up a backlog of at least so many transactions, and times the replicas on it. */
bool backlog_measure_plain(Runner *runner, gint64 least, GError **error);

/* The same for a plain workload or a step, on sides that are there for nothing else. */
bool backlog_measure_alone(Runner *runner, GError **error);

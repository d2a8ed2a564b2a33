/* The one round runner, and the two ways into it: measuring our own servers, and recording. */
#pragma once

#include "engine/round/batch_plan.h"

/* Takes the sides through all their steps, and fills in their runs. */
bool runner_run(const BatchPlan *plan, GError **error);

typedef struct {
    Round *round;             /* with a run for each cell, and an empty span unless it has steps */
    const GPtrArray *batches; /* Batch, as they come in this round */
    RoundLength length;
    guint64 seed;
    bool wants_plans; /* even of slow transactions; if it is counted, also its counters */
    bool on_trial;
} RoundPlan;

/*
 * Measures each batch on fresh servers, and notes what else the machine did meanwhile. Whether or
 * not it fails, `suspended_seconds` gets the time that we stood still, which spoils the round.
 */
bool runner_measure(Testbed *testbed, const RoundPlan *plan, double *suspended_seconds,
                    GError **error);

/*
 * Records into a round that has one run, with one empty span. If it fails after it has seen
 * something worth keeping, the round is marked as discarded.
 */
bool runner_record(Testbed *testbed, AttachedRecording *attached, Round *round, GError **error);

/* What the runner is asked to measure. */
#pragma once

#include "analyzer/round_request.h"
#include "engine/round/side.h"

/* Cells that are measured together. Their servers are up at once, or in serial mode one by one. */
typedef struct {
    guint count;
    guint *order; /* their positions in the testbed, as they come in this round */
    Pacer *pacer; /* whose sides are in the testbed's order; NULL in serial mode */
} Batch;

/* Sides that are up at the same time. They all have the same number of steps. */
typedef struct {
    Testbed *testbed;
    GPtrArray *sides;   /* RoundSide, in the group's order; the caller frees them */
    const guint *order; /* positions among those, which each pair of rounds balances */
    const Batch *batch; /* that they are of; NULL for a recording */
    RoundLength length;
    /* The sides of a serial batch share these: for the steady load, and for that around it. */
    FirstSideWork *first_side;
    FirstSideWork *first_side_around;
    bool has_backlog; /* the replicas' backlog is measured on these very servers */
    bool on_trial;    /* end after the warm-up if the edges of slices turn out to matter */
} BatchPlan;

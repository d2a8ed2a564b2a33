/* Whose turn it is, for how long, and whether it is timed and sampled. It touches no server. */
#pragma once

#include "collector/workload/pacer.h"
#include "model/util/error.h"

typedef enum {
    SAMPLE_NEVER,
    SAMPLE_MOSTLY, /* sampling is cheap: all turns are timed, and a few go unsampled */
    SAMPLE_APART,  /* sampling is costly: a turn is either timed or sampled */
} SliceSampling;

typedef struct {
    guint side;
    Slice slice;
    bool warming; /* neither timed nor sampled, nor part of the sampling's cost */
} Turn;

typedef bool TurnTaker(void *context, Turn turn, SliceOutcome *outcome, GError **error);

/*
 * In serial mode, what the round's first side did. The others do as many transactions, so that
 * their data ages alike, unless that takes over ten times as long. It starts as all zeros.
 */
typedef struct {
    SliceOutcome warm_up;
    SliceOutcome timed;
} FirstSideWork;

typedef struct {
    guint sides;
    const guint *order; /* of the first pass, which matters when it is the only one */
    guint32 seed;
    Pacer *pacer;              /* NULL in serial mode, which has one side */
    FirstSideWork *first_side; /* for serial mode, unless the rate is fixed; else NULL */
    SliceSampling sampling;

    double seconds;      /* for each side */
    gint64 transactions; /* if not 0, this many timed ones for each side, however long they take */
    double age_seconds;
    int clients;         /* of the one side, in serial mode */
    double expected_tps; /* likewise; 0 at a fixed rate, whose turn must not pause */
    bool only_reads;     /* the load only reads, so more transactions do not age a side's data */

    TurnTaker *take_turn;
    void *context;
} Schedule;

/* Ends once the rates are steady and the pacer knows its edges. `unsteady` has one flag a side. */
bool schedule_warm_up(const Schedule *schedule, bool *unsteady, GError **error);

/* For servers that will settle afterwards: as short a warm-up as the pacer and --age allow. */
bool schedule_find_slices(const Schedule *schedule, GError **error);

bool schedule_measure(const Schedule *schedule, GError **error);

/* Random, but every even round's order is reversed in the next. */
void schedule_order(guint sides, guint64 seed, int round, guint *order);

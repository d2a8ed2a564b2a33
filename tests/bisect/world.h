/* A made-up history with a known truth, for searches to be run on. */
#pragma once

#include "engine/simulated/simulated.h"
#include "model/findings/bisection.h"

#define WORLD_FILE "src/backend/simulated.c" /* holds all its functions */

enum { LOCK, SCAN, ALLOC, ALLOC_HELPER, LOCK_ALIAS, LOCK_RENAMED, WORLD_FUNCTIONS };

typedef struct {
    Spec *spec; /* commit 0 is good, and the last is bad */
    double *us[WORLD_FUNCTIONS];
    double *unsampled_us; /* a cost that is in no function's profile but main's */
    bool *broken;
    SimulatedTruth simulation; /* its noise is as measured on select-only */
    Observations *observations;
    Executor *executor;
} BisectWorld;

/* A straight line of harmless commits after the good one. */
BisectWorld *bisect_world_new(int commits, guint32 seed);
void bisect_world_free(BisectWorld *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BisectWorld, bisect_world_free)

/* Adds to a cost in that commit and all that descend from it. */
void world_plant(BisectWorld *world, int commit, double *costs, double us);
void world_set_parents(BisectWorld *world, int commit, int first, int second); /* -1 for none */

/* Says what a commit changes: a file, unless it is NULL, and a function in it likewise. */
void world_set_changes(BisectWorld *world, int commit, const char *file, const char *function);

/* Has every commit change a file of the server that never runs, which hints at none of them. */
void world_set_unrelated_changes(BisectWorld *world);

/* Call it once the truth is complete. */
Executor *world_executor(BisectWorld *world);

/* Runs the search to its end, from wherever it is. */
Findings *world_bisect(BisectWorld *world);

/* The position of a cause's commit; -1 if it has several, or there is no such cause. */
int culprit_of(const Bisection *bisection, guint cause);

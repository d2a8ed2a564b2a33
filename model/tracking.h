/* The part of a Spec that tracks a branch. Its cells are those of a History. The Spec owns it. */
#pragma once

#include "model/history.h"

/* Purposes of rounds. */
#define PURPOSE_HISTORY "history" /* a commit against its segment's reference */
#define PURPOSE_CHECK "step"      /* the two ends of a change point against each other */

/* A commit's last round holds the self costs of all its rounds, in nanoseconds or instructions. */
#define ROLE_COMMIT_PROFILE "sketch"
#define TOTAL_PROFILED_TRANSACTIONS "sketch_transactions"
#define TOTAL_PROFILED_CPU "sketch_cpu_seconds"
#define TOTAL_PROFILED_INSTRUCTIONS "sketch_instructions" /* in its place, if they are counted */

#define CONDITION_REFERENCE "reference"

/*
 * A stretch of the branch that is measured in one way. It begins with the last commit of the
 * segment before. In results and in JSON it is called an era.
 */
typedef struct {
    Cell *reference;
    Dict *conditions;   /* all that the figures depend on, for people: a change ends the segment */
    GPtrArray *commits; /* Cell: oldest first, each the first parent of the next */
    GPtrArray *retired; /* Cell: commits that the branch has lost, as by a rebase */
    GPtrArray *chosen;  /* Cell: those of either list that are to be measured */
} HistorySegment;

typedef struct TrackingSpec {
    const char *branch;  /* in the user's words */
    GPtrArray *segments; /* HistorySegment, oldest first. Only the last is still measured */
    bool bisect;         /* narrow each change point to a commit */
    int retry_from;      /* failures in rounds before this one are forgotten */
} TrackingSpec;

const HistorySegment *tracking_current_segment(const TrackingSpec *tracking);

/* Its `chosen` cells as a set, which the caller frees. */
GHashTable *segment_chosen_set(const HistorySegment *segment);

/* The names of the conditions that differ. The caller frees the list, but not the names. */
GPtrArray *conditions_differing(const Dict *one, const Dict *other);

/* One round that a strategy asks an executor to run. */
#pragma once

#include "model/findings/findings.h"
#include "model/observed/observations.h"
#include "model/spec.h"

/* In seconds of load for each cell. */
typedef struct {
    double measured; /* 0 for the Spec's round_seconds */
    double old_age;  /* how much longer its servers live, to show drift; 0 in an ordinary round */
} RoundLength;

typedef struct {
    const GPtrArray *cells; /* Cell: to be measured side by side */
    guint group;            /* the index of a Spec's group; bisect and track make up their own */
    int number;             /* of this round in the study */
    int sound_so_far;       /* undiscarded rounds of this group, by which its orders are balanced */
    const Round *previous;  /* the last such round, or NULL */
    const char *purpose;    /* to be kept with the round as FACT_PURPOSE; or NULL */
    RoundLength length;

    /* Digests of installs that need no measuring. NULL means that no digest is to be taken. */
    const GPtrArray *known_installs;

    /* For an executor that runs several rounds at once. */
    double rounds_wanted; /* of these cells, this one included, at an estimate; 0 if unknown */
    const GArray *others; /* RoundRequest: more that are worth measuring meanwhile; or NULL */

    /* For showing progress. */
    const char *heading;   /* what these rounds are about, if it is more than their workload */
    QuantityResult so_far; /* of the group's least certain comparison, if the study stopped here */
    double rounds_left;    /* in the study, this one included, at an estimate */
    double seconds_left;   /* likewise, by the clock; 0 or NAN if it is not known */
    double seconds_spent;  /* by the clock, on this group's rounds so far */
} RoundRequest;

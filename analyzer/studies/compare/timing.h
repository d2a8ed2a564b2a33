/*
 * How long a group's rounds are, and how many fit. --max-time bounds the measured load. Starting
 * and settling come on top, so where they are slow, the same load is measured in fewer, longer
 * rounds.
 */
#pragma once

#include "analyzer/round_request.h"
#include "analyzer/stats/round_index.h"

typedef struct {
    RoundLength length;      /* of the next round */
    bool is_owed;            /* that round is to be measured even if the time is up */
    double rounds_in_time;   /* the next included; INFINITY if there is no limit on time */
    double load_seconds;     /* of an ordinary round, with all its cells */
    double overhead_seconds; /* what such a round takes beyond that, by the clock; or NAN */
    double seconds_spent;    /* by the clock, so far */
} TimePlan;

/* `done` has the rounds that the cells have had, and `pairs` those of their comparisons. */
TimePlan time_plan(const PairRounds *done, const GPtrArray *cells, const GPtrArray *pairs,
                   const Limits *limits);

/* The seconds by the clock that a group's timed rounds should take, before any is measured. */
double expected_timed_seconds(const Spec *spec, const RoundRequest *first, bool writes);

/* Of those, the seconds of measured load. */
double expected_load_seconds(const Spec *spec, const RoundRequest *first);

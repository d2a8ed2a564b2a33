/* How many counted rounds a group has beside its timed ones. */
#pragma once

#include "analyzer/round_request.h"
#include "analyzer/stats/round_index.h"

/*
 * Replaces the request for a timed round by one for a counted round, if such a one comes next.
 * `pairs` are the PairRounds of the group's comparisons.
 */
void counted_rounds_plan(RoundIndex *index, const GPtrArray *pairs, RoundRequest *request);

/* The seconds by the clock that all of a group's rounds should take, before any is measured. */
double expected_clock_seconds(const Spec *spec, const RoundRequest *first, bool writes);

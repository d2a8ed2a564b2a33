/*
 * Whether the change in speed moves as the servers grow older. A long round compares each pair of
 * servers with its own younger self, so the random effects of their start cancel.
 */
#pragma once

#include "analyzer/stats/estimator.h"

DriftStatus drift_status(const Pairing *pairing);

/* Its lists live in `arena`. */
AgeDrift drift_find(Arena *arena, const Pairing *pairing);

/* The part of a review that comes before its rounds: builds, replays, and trials of grown SQL. */
#pragma once

#include "collector/process/cache.h"
#include "model/spec.h"

/* Fills in the Spec's Review, and adds a group for each workload that it finds. */
bool review_find_workloads(const Cache *cache, Spec *spec, GError **error);

/* A workload as a suite of tests: what loads its data, and one transaction of each of its scripts.
 */
#pragma once

#include "model/spec.h"
#include "model/util/error.h"

/*
 * Appends a SqlStatement, in `arena`, for each. The first begins a database.
 */
bool workload_suite_read(Arena *arena, const Workload *workload, GPtrArray *statements,
                         GError **error);

/*
 * The steps that attribution.c takes besides summing costs, each in the file that its prefix names.
 * `functions` is always the breakdown of CPU time by the function that ran, which includes every
 * function on the stacks. What a step adds to the findings lives in the arena of that breakdown.
 */
#pragma once

#include "analyzer/profile/breakdown.h"
#include "analyzer/remarks.h"

/*
 * Corrects unpaired runs for the machine's speed. If the sides' speeds differ by no more than those
 * of one side's runs do, it rescales the costs and returns true. Otherwise it only sets their
 * `speed_correction`, which the tests use.
 */
bool machine_speed_normalize(CostProfile *profile, Remarks *remarks);

/* Sets each function's subsystem and role, and whether it ran on one side only. */
void labels_find(const Breakdown *functions, const CostProfile *blocked);

/* Copies all that is known of a function, other than its own cost, to another breakdown's row. */
void labels_copy(const Breakdown *functions, const Breakdown *other);

/* Sets how often each function was called. Only counted rounds tell. */
void calls_find(const Breakdown *functions);

/* Makes the zeros of functions that a listing left out unknown, and widens their intervals. */
void cutoff_apply(const Breakdown *functions);

/*
 * Sums the server's kernel time by what entered the kernel, into `rows`. Returns an array, in the
 * profile's arena, with each context's row by its index. That is NULL outside the kernel.
 */
CostRow *const *kernel_find(const Breakdown *functions, GPtrArray *rows);

/* Lists the patch's hunks with their samples, and marks the functions that they touch. */
void source_find_patch(const Breakdown *functions, const CostProfile *blocked, Evidence *evidence);

/* Gives each function whose source was saved a listing, with the cost of each line. */
void source_find_listings(const Breakdown *functions);

/* Gives each finding the line that holds most of its change. Only counts are sharp enough. */
void source_find_changed_lines(const Breakdown *functions);

/*
 * Returns a list of Move. It sets `move` in the rows of `breakdown` that are concerned, and
 * withdraws their findings unless the net change is one. `functions` must have its totals.
 */
GPtrArray *moves_find(const Breakdown *breakdown, const Breakdown *functions);

/* Tells of each finding who called it, by which paths, and in what its change was spent. */
void paths_find(const Breakdown *breakdown);

/* Like paths_find, for the result of kernel_find. The callers are PostgreSQL's functions. */
void paths_find_into_kernel(const Breakdown *functions, CostRow *const *kernel_rows);

/* Chooses the few rows that a short report lists, and sums the rest. */
void summary_find_leading(const Breakdown *functions, CostRow *const *kernel_rows,
                          ProfileFindings *found);

/*
 * Where many small changes add up, though no finding of either breakdown names them, returns the
 * row of the deepest function that holds them. Otherwise NULL.
 */
const CostRow *summary_find_diffuse(const Breakdown *functions, const Breakdown *callers);

/* Both trees of a profile, with an estimate at each node. `functions` must include the profile. */
CallTrees trees_build(const CostProfile *profile, const Breakdown *functions);

/* The few rows of CPU time that a short report lists, and the sum of all else. */
#pragma once

#include "analyzer/charges.h"
#include "analyzer/ledger.h"
#include "model/findings.h"

/*
 * Sets `leading`, `other_functions` and `other_count`. `kernel_rows` has, for each site, the row of
 * `comparison->kernel` that stands for it, or NULL.
 */
void leading_find(Arena *arena, const Charges *charges, const Ledger *functions,
                  const GPtrArray *kernel_rows, Comparison *comparison);

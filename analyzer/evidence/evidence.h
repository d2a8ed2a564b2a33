/*
 * The parts of a comparison that stand beside its verdict, one file each. They fill in the
 * Comparison, and what they add to it lives in `arena`, which is the findings'.
 */
#pragma once

#include "analyzer/remarks.h"
#include "analyzer/stats/estimator.h"

/* A family's rows that are costs, or the members of it that the rounds have met. */
GPtrArray *quantities_of_family(Arena *arena, const Pairing *pairing, QuantityFamily family);

/* Appends a QuantityResult for each that was measured. They are tested as one family. */
void quantities_test(const Pairing *pairing, const GPtrArray *quantities, GArray *results);

/* The counters that are costs. work.h has the others. */
void counters_find(Arena *arena, const Pairing *pairing, Comparison *comparison);

/* The peak and the growth of memory, where they lie, and whether the new side leaks. */
void memory_find(Arena *arena, const Pairing *pairing, Comparison *comparison);

/* Only the growth of all memory. Returns the result among `growth` that shows a leak, or NULL. */
const QuantityResult *memory_find_leak(Arena *arena, const Pairing *pairing, GArray *growth);

/* How the servers settled, and the phases of a workload that writes. */
void life_find(const Pairing *pairing, ServerLife *life);

/* Latency by percentile, script and statement, its distribution, and its course over time. */
void latency_find(Arena *arena, const Pairing *pairing, Comparison *comparison);

/* Each statement's plan on both sides, and whether it changed. */
void plans_find(Arena *arena, const Pairing *pairing, Comparison *comparison, Remarks *remarks);

/* What was compared, and what differs between the sides that the user did not ask for. */
void setup_find(Arena *arena, const Pairing *pairing, Comparison *comparison, Remarks *remarks);

/* Adds an alert for a side that is unoptimized or checks assertions. */
void setup_alert_to_debug_builds(const Pairing *pairing, Findings *findings);

/*
 * What was lost or failed, and warnings of all else that may undermine the answer. It looks at the
 * rest of the comparison, so call it last.
 */
void quality_find(const Pairing *pairing, Comparison *comparison, Remarks *remarks);

/*
 * Whether both sides did the same work, without which their speeds cannot be compared. Work is rows
 * delivered, rows changed and errors. Rows scanned, WAL and buffers are what it costs.
 */
#pragma once

#include "analyzer/stats/estimator.h"

typedef struct {
    WorkStatus status;
    GPtrArray *differences; /* sentences, even if the user has allowed the work to differ */
    GArray *results;        /* QuantityResult, for each counter of work that was measured */
} WorkFindings;

/* The result's lists live in `arena`. */
WorkFindings work_compare(Arena *arena, const Pairing *pairing);

/* The status that work_compare finds, and whether it is WORK_DIFFERENT. */
WorkStatus work_status(const Pairing *pairing);
bool work_differs(const Pairing *pairing);

/* Adds `work` to a comparison that has its verdict and counters, and may withhold the verdict. */
void work_report(const WorkFindings *work, Comparison *comparison);

/* Whether a shell command does the work, so that a transaction is one run of the command. */
bool work_is_a_command(const Pairing *pairing);
bool work_counts_runs(const Pairing *pairing); /* of it, and not its client's transactions */

/*
 * Recognizes a command, such as pgbench -T, that would take the same time on any build: its work
 * varies far more between rounds than its time does. Returns a sentence in `arena`, or NULL.
 */
const char *fixed_time_describe(Arena *arena, const Pairing *pairing);

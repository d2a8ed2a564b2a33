/* One thread's latencies over the timed slices, in space that does not grow with their number. */
#pragma once

#include "collector/workload/script/program.h"
#include "model/observed/observations.h"

typedef enum { ENDING_SUCCEEDED, ENDING_FAILED, ENDING_SKIPPED } TransactionEnding;

typedef struct {
    TransactionEnding ending;
    guint script;
    int tries;
    bool late;
    gint64 began_ns; /* or when it should have, under a fixed rate */
    gint64 ended_ns;
    gint64 think_ns;
    gint64 rows; /* delivered in its last try */
} Transaction;

typedef struct Latencies Latencies;

/* `program` is NULL for a command. Latencies over time are kept in ticks. */
Latencies *latencies_new(Arena *arena, const Program *program, double tick_seconds);

/* Slices are laid end to end: one that starts at `start_ns` continues from `timed_seconds`. */
void latencies_continue(Latencies *latencies, gint64 start_ns, double timed_seconds, bool sampled);

void latencies_add_transaction(Latencies *latencies, const Transaction *transaction);
void latencies_add_statement(Latencies *latencies, const Statement *statement, gint64 ns);

/* Adds to the span, which may hold other threads' tallies already, and starts anew. */
void latencies_report(Latencies *latencies, double timed_seconds, Span *span);

/* FILE:LINE and the statement's first words. The caller frees it. */
char *statement_label(const Program *program, const Statement *statement);

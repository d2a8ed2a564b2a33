/* Clients on a replica. They run in a thread of their own, while the primary's have their turn. */
#pragma once

#include "collector/workload/slice.h"
#include "collector/workload/target.h"

typedef struct Readers Readers;

/* The target needs no program. The caller frees the readers, and keeps `cpus`. */
Readers *readers_connect(const WorkloadTarget *target, const cpu_set_t *cpus, double tick_seconds,
                         GError **error);
void readers_free(Readers *readers);

/* Only the slice's `timed` and `sampled` count. It lasts until readers_end. */
void readers_begin(Readers *readers, Slice slice);
bool readers_end(Readers *readers, SliceOutcome *outcome, GError **error);

/* Adds the latencies of the slices that were timed since the last report. */
void readers_report(Readers *readers, Span *span);

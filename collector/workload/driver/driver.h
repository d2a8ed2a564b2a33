/* All the clients of one server, connected for a whole round and put to work a slice at a time. */
#pragma once

#include "collector/workload/slice.h"
#include "collector/workload/target.h"

typedef struct Driver Driver;

/* The caller, who frees it, is the first of the threads. The others inherit its CPUs. */
Driver *driver_new(const WorkloadTarget *target, int threads, double tick_seconds, GError **error);
void driver_free(Driver *driver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Driver, driver_free)

/* After a failure, the driver is good only for freeing. */
bool driver_run(Driver *driver, Slice slice, SliceOutcome *outcome, GError **error);

/*
 * Has each client in turn run this SQL, which counts as no transaction. If it leaves one open, the
 * scripts run inside that. Not under -C.
 */
bool driver_execute(Driver *driver, const char *sql, SliceOutcome *outcome, GError **error);

/* From any thread: makes driver_run return soon, and for good. */
void driver_abandon(Driver *driver);

/* Adds the latencies of the slices that were timed since the last report. */
void driver_report(Driver *driver, Span *span);

typedef struct {
    SliceOutcome load;
    gint64 transactions; /* in which errors were counted; 0 where that would take too long */
    gint64 caught_errors;
    /* The scripts only read, depend on their tickets alone, and gave the same rows twice. */
    bool rows_repeat;
    guint64 rows_digest;
} InspectionOutcome;

/*
 * Runs each script twice more, to add the plans of its statements and digest its rows, and then
 * more transactions up to the limit, to count caught errors. Every server gets the same tickets.
 */
bool driver_inspect(Driver *driver, Slice limit, Dict *plans, InspectionOutcome *outcome,
                    GError **error);

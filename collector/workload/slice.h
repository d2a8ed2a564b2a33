/* A stretch of load on one server: what is asked for, and what came of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* No transaction is begun past a limit, and all that were begun are finished. */
typedef struct {
    gint64 quota;   /* transactions, which the clients draw one by one; 0 for no limit */
    double seconds; /* 0 for no limit */
    bool timed;     /* its latencies are kept */
    bool sampled;   /* the profiler runs, which lengthens some of them */
    bool unpaced;   /* it ignores the workload's fixed rate */
    gint64 least;   /* this many are begun even past `seconds` */
} Slice;

typedef struct {
    double seconds;
    double idle_seconds;   /* summed over clients, before their first and after their last */
    double driver_seconds; /* of CPU */
    gint64 begun;
    gint64 succeeded;
    gint64 failed;

    /* What a command's client said of its own runs; zeros if it said nothing. */
    struct {
        double transactions;
        double seconds;
        double latency_seconds; /* of all its transactions together */
        bool has_fixed_rate;
    } client;
} SliceOutcome;

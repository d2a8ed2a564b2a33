/* The clients of one driver thread, and the event loop that serves them. */
#pragma once

#include "collector/workload/driver/client.h"
#include "collector/workload/slice.h"

#include <stdatomic.h>

/* One slice, as all the loops of a driver share it. */
typedef struct {
    atomic_uint_fast64_t next_ticket;
    guint64 end_ticket;
    guint64 first_optional_ticket; /* those before it are drawn even after the deadline */
    gint64 start_ns;
    gint64 deadline_ns;
    atomic_bool *abandoned;     /* once set, not even the transactions under way are finished */
    const atomic_bool *is_over; /* once set, it is as if the deadline had passed; may be NULL */

    bool paced;
    bool timed;
    bool sampled;
    double timed_seconds;   /* the length of the timed slices before this one */
    Inspection *inspection; /* NULL unless plans and rows are being taken */
    CaughtErrors *caught;   /* NULL except in an inspection, which takes one client */
} SharedSlice;

/* One loop's part of a slice. */
typedef struct {
    gint64 busy_ns; /* summed over clients, from their first begin to their last finish */
    gint64 finished_ns;
    gint64 cpu_ns;
    gint64 begun;
    gint64 succeeded;
    gint64 failed;
} ClientLoopOutcome;

typedef struct ClientLoop ClientLoop;

/* Connects the clients that are numbered from `first_client`. They last as long as the arena. */
ClientLoop *client_loop_new(Arena *arena, const WorkloadTarget *target, int first_client,
                            int clients, double tick_seconds, GError **error);

/* Runs transactions until the slice has none left. */
bool client_loop_run(ClientLoop *loop, SharedSlice *shared, ClientLoopOutcome *outcome,
                     GError **error);

/* Has each client in turn run this SQL. */
bool client_loop_execute(ClientLoop *loop, const char *sql, GError **error);

Latencies *client_loop_latencies(const ClientLoop *loop);

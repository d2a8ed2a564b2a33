/*
 * The threads that empty the rings. One of them hands the records on, in order of time. With many
 * CPUs the rings are small, and would fill while it is busy, so others then do the emptying.
 */
#pragma once

#include "collector/sampler/events/backlog.h"

#include <sched.h>

/* The kernel's rings, or a replay of them. */
typedef struct {
    int cpu_count;
    gint64 drain_interval_us;
    void (*drain)(void *rings, int cpu_position, Backlog *backlog);
    void *rings;
} RingSource;

typedef struct {
    RingSource source;
    Backlog *backlog;
    cpu_set_t cpus;
    int drainers;  /* how many threads only empty the rings */
    bool postpone; /* hand records on only at the end, or when they take too much memory */
    void (*handle)(void *context, const PerfRecord *record);
    void *context;

    /* reader_start sets the rest. */
    GArray *threads;   /* NULL unless they run */
    GAsyncQueue *stop; /* each item in it ends a thread */
} RingReader;

/* The number of `drainers` that the rings of so many CPUs need. */
int reader_drainers_for(int cpu_count);

/* The reader must not move until it has finished. */
void reader_start(RingReader *reader);

/* Ends the threads, if they run, and hands on all that is left. They can be started again. */
void reader_finish(RingReader *reader);

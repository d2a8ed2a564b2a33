/* The perf events of a recording, and the rings that the kernel writes their records to. */
#pragma once

#include "collector/sampler/events/backlog.h"
#include "collector/sampler/events/event.h"
#include "model/util/error.h"

typedef struct {
    cpu_set_t cpus;
    guint64 period; /* cycles, or nanoseconds */
    int frequency;  /* what that comes to, on a busy CPU */
    bool cpu_wide;
    bool kernel;
    bool cycles;
    bool faults; /* page faults are wanted too */
} SamplingConfig;

/* Whether the kernel accepts such an event; if not, errno says why. */
bool sampling_is_permitted(const SamplingConfig *config);

typedef struct {
    /* Each event has its own rings, so a flood of samples cannot crowd out a fork or a map. */
    PerfEvent *sampling;
    PerfEvent *tracking; /* forks, execs, exits and maps */
    PerfEvent *faults;   /* NULL unless they are wanted, and there was room for their rings */
    pid_t ourselves;
    gint64 drain_interval_us; /* how long the rings may be left alone with no risk of filling */
} RingBuffers;

/* Opens the events for these roots and their later descendants. Sampling starts switched off. */
RingBuffers *rings_new(const SamplingConfig *config, const pid_t *roots, guint root_count,
                       GError **error);
void rings_free(RingBuffers *rings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RingBuffers, rings_free)

/* A RingSource's `drain`, for RingBuffers. */
void rings_drain(void *buffers, int cpu_position, Backlog *backlog);

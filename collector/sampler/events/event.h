/* One perf event, open on some CPUs for some tasks: a thin layer over libperf. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    const cpu_set_t *cpus;
    const pid_t *tasks; /* with none, whatever runs on the CPUs */
    guint task_count;
} EventScope;

typedef struct PerfEvent PerfEvent;

/* NULL, with errno set, if the kernel refuses. */
PerfEvent *event_open(struct perf_event_attr attributes, EventScope scope);
void event_free(PerfEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfEvent, event_free)

void event_set_enabled(PerfEvent *event, bool enabled);

typedef struct {
    guint64 count;
    guint64 enabled_ns;
    guint64 running_ns; /* less, if it had to share a hardware counter */
} EventReading;

/* The total so far for the first task, on the CPU at that position among the event's. */
bool event_read(PerfEvent *event, int cpu_position, EventReading *reading);

/* Gives each CPU a ring of this size, a power of two. Sets errno if it fails. */
bool event_map(PerfEvent *event, size_t ring_bytes);

/* The bytes last only as long as the call. */
typedef void EventVisitor(void *context, const void *bytes, size_t size);

/* Empties one CPU's ring. Several threads may do so at once, each for other CPUs. */
void event_drain(PerfEvent *event, int cpu_position, EventVisitor *visit, void *context);

/* The same for any memory that is laid out as the kernel's rings are. */
void ring_drain(struct perf_event_mmap_page *ring, EventVisitor *visit, void *context);

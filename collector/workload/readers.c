#include "collector/workload/readers.h"

#include "collector/workload/driver/driver.h"

/* A slice with no limit at all is never taken to hang. */
#define NO_LIMIT (G_GINT64_CONSTANT(1) << 60)

struct Readers {
    Program *program;
    Driver *driver;
    const cpu_set_t *cpus;
    atomic_bool slice_is_over;

    /* These last for one slice. */
    GThread *thread;
    Slice slice;
    SliceOutcome outcome;
    GError *error;
};

Readers *readers_connect(const WorkloadTarget *target, const cpu_set_t *cpus, double tick_seconds,
                         GError **error)
{
    Readers *readers = g_new0(Readers, 1);
    readers->cpus = cpus;
    WorkloadTarget own = *target;
    own.program = readers->program = program_new(target->workload, error);
    own.slice_is_over = &readers->slice_is_over;
    readers->driver = own.program ? driver_new(&own, 1, tick_seconds, error) : NULL;
    if (!readers->driver)
        g_clear_pointer(&readers, readers_free);
    return readers;
}

void readers_free(Readers *readers)
{
    if (!readers)
        return;
    driver_free(readers->driver);
    program_free(readers->program);
    g_free(readers);
}

static void *run_slice(void *context)
{
    Readers *readers = context;
    sched_setaffinity(0, sizeof *readers->cpus, readers->cpus);
    driver_run(readers->driver, readers->slice, &readers->outcome, &readers->error);
    return NULL;
}

void readers_begin(Readers *readers, Slice slice)
{
    readers->slice = (Slice){.quota = NO_LIMIT, .timed = slice.timed, .sampled = slice.sampled};
    readers->slice_is_over = false;
    readers->thread = g_thread_new("readers", run_slice, readers);
}

bool readers_end(Readers *readers, SliceOutcome *outcome, GError **error)
{
    readers->slice_is_over = true;
    g_clear_pointer(&readers->thread, g_thread_join);
    *outcome = readers->outcome;
    if (!readers->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&readers->error));
    return false;
}

void readers_report(Readers *readers, Span *span)
{
    driver_report(readers->driver, span);
}

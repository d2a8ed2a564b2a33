/*
 * This uses libperf's single events, and not its lists: from Linux 6.17 on, a list opens its events
 * on every CPU, whichever it is given. So the rings, which only a list would share among tasks, are
 * mapped and read here.
 */
#include "collector/sampler/events/event.h"

#include "model/util/cpu_list.h"

#include <errno.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

struct PerfEvent {
    struct perf_evsel *selector;
    int cpu_count;
    int task_count;
    size_t mapped_bytes;                  /* of each ring, with its first page */
    struct perf_event_mmap_page *rings[]; /* one for each CPU; NULL until it is mapped */
};

static int print_nothing(enum libperf_print_level level G_GNUC_UNUSED,
                         const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED)
{
    return 0;
}

static int open_in(struct perf_evsel *selector, EventScope scope)
{
    g_autofree char *numbers = cpu_list_text(scope.cpus);
    struct perf_cpu_map *cpus = perf_cpu_map__new(numbers);
    struct perf_thread_map *tasks =
        scope.task_count ? perf_thread_map__new_array((int)scope.task_count, (pid_t *)scope.tasks)
                         : perf_thread_map__new_dummy();
    int status = perf_evsel__open(selector, cpus, tasks);
    perf_cpu_map__put(cpus);
    perf_thread_map__put(tasks);
    return status;
}

PerfEvent *event_open(struct perf_event_attr attributes, EventScope scope)
{
    int cpu_count = CPU_COUNT(scope.cpus);
    if (cpu_count == 0) {
        errno = EINVAL;
        return NULL;
    }
    libperf_init(print_nothing);

    /* libperf copies as many bytes as the structure had in its own kernel's headers. */
    struct {
        struct perf_event_attr attributes;
        char newer_fields[256];
    } padded = {.attributes = attributes};
    padded.attributes.size = sizeof attributes;
    padded.attributes.read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID;

    PerfEvent *event = g_malloc0(sizeof(PerfEvent) + cpu_count * sizeof(void *));
    event->selector = perf_evsel__new(&padded.attributes);
    event->cpu_count = cpu_count;
    event->task_count = (int)MAX(scope.task_count, 1);
    int status = open_in(event->selector, scope);
    if (status == 0)
        return event;
    event_free(event);
    errno = -status;
    return NULL;
}

void event_free(PerfEvent *event)
{
    if (!event)
        return;
    for (int cpu = 0; cpu < event->cpu_count && event->rings[cpu]; cpu++)
        munmap(event->rings[cpu], event->mapped_bytes);
    perf_evsel__close(event->selector);
    perf_evsel__delete(event->selector);
    g_free(event);
}

void event_set_enabled(PerfEvent *event, bool enabled)
{
    if (enabled)
        perf_evsel__enable(event->selector);
    else
        perf_evsel__disable(event->selector);
}

bool event_read(PerfEvent *event, int cpu_position, EventReading *reading)
{
    struct perf_counts_values values = {0};
    if (perf_evsel__read(event->selector, cpu_position, 0, &values) != 0)
        return false;
    *reading = (EventReading){values.val, values.ena, values.run};
    return true;
}

/* libperf tells an event's id, but not its descriptor. This table leads from one to the other. */
static GHashTable *descriptors_by_id(void)
{
    GHashTable *descriptors = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GDir) directory = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        int fd = (int)strtol(name, NULL, 10);
        guint64 id = 0;
        if (ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
            g_hash_table_insert(descriptors, g_memdup2(&id, sizeof id), GINT_TO_POINTER(fd));
    }
    return descriptors;
}

static int descriptor_of(const PerfEvent *event, GHashTable *descriptors, int cpu, int task)
{
    struct perf_counts_values values = {0};
    void *fd = NULL;
    bool found = perf_evsel__read(event->selector, cpu, task, &values) == 0 &&
                 g_hash_table_lookup_extended(descriptors, &values.id, NULL, &fd);
    return found ? GPOINTER_TO_INT(fd) : -1;
}

bool event_map(PerfEvent *event, size_t ring_bytes)
{
    g_autoptr(GHashTable) descriptors = descriptors_by_id();
    event->mapped_bytes = sysconf(_SC_PAGESIZE) + ring_bytes;
    for (int cpu = 0; cpu < event->cpu_count; cpu++) {
        int first = descriptor_of(event, descriptors, cpu, 0);
        void *ring = mmap(NULL, event->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, first, 0);
        if (ring == MAP_FAILED)
            return false;
        event->rings[cpu] = ring;
        for (int task = 1; task < event->task_count; task++)
            if (ioctl(descriptor_of(event, descriptors, cpu, task), PERF_EVENT_IOC_SET_OUTPUT,
                      first) != 0)
                return false;
    }
    return true;
}

void event_drain(PerfEvent *event, int cpu_position, EventVisitor *visit, void *context)
{
    ring_drain(event->rings[cpu_position], visit, context);
}

/* Records are aligned to eight bytes, so a header never wraps around the ring's end. */
void ring_drain(struct perf_event_mmap_page *ring, EventVisitor *visit, void *context)
{
    const guint8 *data = (const guint8 *)ring + ring->data_offset;
    guint64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    for (guint64 tail = ring->data_tail; tail < head;) {
        size_t at = tail % ring->data_size;
        size_t size = ((const struct perf_event_header *)(data + at))->size;
        size_t before_end = ring->data_size - at;
        if (size <= before_end) {
            visit(context, data + at, size);
        } else {
            g_autofree guint8 *joined = g_malloc(size);
            memcpy(joined, data + at, before_end);
            memcpy(joined + before_end, data, size - before_end);
            visit(context, joined, size);
        }
        tail += size;
        __atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
    }
}

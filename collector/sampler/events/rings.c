#include "collector/sampler/events/rings.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    /*
     * The kernel stops copying at the top of the stack, so a generous size costs room in the ring
     * but no time. It is halved where locked memory is scarce.
     */
    STACK_BYTES = 32 * KIB,
    SCARCE_RING = 1 * MIB,
    SMALLEST_RING = 128 * KIB,
    LARGEST_RING = 16 * MIB,
    ALL_RINGS = 64 * MIB,
    /* Only the few frames nearest to the allocator matter. */
    FAULT_STACK_BYTES = 4 * KIB,
    LARGEST_FAULT_RING = 4 * MIB,
    LONGEST_DRAIN_INTERVAL_US = 50000,
};

static struct perf_event_attr common_attributes(const SamplingConfig *config)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .inherit = !config->cpu_wide,
        .exclude_kernel = !config->kernel,
        .exclude_hv = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        /* The reader polls on a timer, which spares the measured CPUs the work of waking it. */
        .watermark = true,
        .wakeup_watermark = G_MAXINT32,
    };
}

static struct perf_event_attr sampling_attributes(const SamplingConfig *config, guint32 stack_bytes)
{
    struct perf_event_attr attributes = common_attributes(config);
    attributes.type = config->cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
    attributes.config = config->cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_CPU_CLOCK;
    attributes.disabled = true;
    attributes.exclude_idle = !config->cycles; /* some PMUs refuse it */
    attributes.sample_period = config->period;
    attributes.sample_type = SAMPLE_FIELDS;
    attributes.exclude_callchain_user = true;
    attributes.exclude_callchain_kernel = !config->kernel;
    attributes.sample_regs_user = arch_sampled_registers();
    attributes.sample_stack_user = stack_bytes;
    return attributes;
}

static PerfEvent *open_tracking(const SamplingConfig *config, EventScope scope)
{
    struct perf_event_attr attributes = common_attributes(config);
    attributes.config = PERF_COUNT_SW_DUMMY;
    attributes.sample_type = TRACKING_FIELDS;
    attributes.task = attributes.comm = attributes.comm_exec = true;
    attributes.mmap = attributes.mmap2 = attributes.build_id = true;
    PerfEvent *event = event_open(attributes, scope);
    attributes.build_id = false; /* new in Linux 5.12 */
    return event ? event : event_open(attributes, scope);
}

/* They get what locked memory the other rings have left. */
static PerfEvent *open_faults(const SamplingConfig *config, EventScope scope, size_t ring_bytes)
{
    struct perf_event_attr attributes = sampling_attributes(config, FAULT_STACK_BYTES);
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
    attributes.sample_period = FAULTS_PER_SAMPLE;
    attributes.sample_type = FAULT_FIELDS;
    attributes.exclude_callchain_kernel = true;
    for (size_t size = MIN(ring_bytes, LARGEST_FAULT_RING); size >= SMALLEST_RING / 2; size /= 2) {
        g_autoptr(PerfEvent) event = event_open(attributes, scope);
        if (!event || event_map(event, size))
            return g_steal_pointer(&event);
    }
    return NULL;
}

bool sampling_is_permitted(const SamplingConfig *config)
{
    pid_t ourselves = 0;
    EventScope scope = {&config->cpus, &ourselves, config->cpu_wide ? 0 : 1};
    PerfEvent *event = event_open(sampling_attributes(config, STACK_BYTES), scope);
    bool permitted = event != NULL;
    event_free(event);
    return permitted;
}

static void close_events(RingBuffers *rings)
{
    g_clear_pointer(&rings->sampling, event_free);
    g_clear_pointer(&rings->tracking, event_free);
    g_clear_pointer(&rings->faults, event_free);
}

static bool open_events(RingBuffers *rings, const SamplingConfig *config, EventScope scope,
                        size_t ring_bytes)
{
    guint32 stack_bytes = ring_bytes < SCARCE_RING ? STACK_BYTES / 2 : STACK_BYTES;
    gint64 filling_us = (gint64)(ring_bytes / stack_bytes) * G_USEC_PER_SEC / config->frequency;
    rings->drain_interval_us = MIN(filling_us / 4, LONGEST_DRAIN_INTERVAL_US);
    rings->sampling = event_open(sampling_attributes(config, stack_bytes), scope);
    rings->tracking = rings->sampling ? open_tracking(config, scope) : NULL;
    return rings->tracking != NULL;
}

RingBuffers *rings_new(const SamplingConfig *config, const pid_t *roots, guint root_count,
                       GError **error)
{
    EventScope scope = {&config->cpus, roots, config->cpu_wide ? 0 : root_count};
    size_t size = LARGEST_RING;
    while (size > SCARCE_RING && size * CPU_COUNT(&config->cpus) > ALL_RINGS)
        size /= 2;

    /* The user's other processes draw on the same allowance, so only trying tells what is left. */
    RingBuffers rings = {.ourselves = getpid()};
    for (; size >= SMALLEST_RING; size /= 2) {
        if (!open_events(&rings, config, scope, size)) {
            bool out_of_descriptors = errno == EMFILE;
            fail_errno(error, "could not open perf events");
            if (out_of_descriptors)
                with_hint(error, "Raise the limit on open files with ulimit -n.");
            close_events(&rings);
            return NULL;
        }
        if (event_map(rings.sampling, size) &&
            event_map(rings.tracking, CLAMP(size / 16, SMALLEST_RING / 2, SCARCE_RING / 2))) {
            rings.faults = config->faults ? open_faults(config, scope, size) : NULL;
            return g_memdup2(&rings, sizeof rings);
        }
        close_events(&rings);
    }
    fail(error, "could not lock enough memory for samples");
    with_hint(error, "Stop other profilers, raise ulimit -l, or run: "
                     "sudo sysctl kernel.perf_event_mlock_kb=8192");
    return NULL;
}

void rings_free(RingBuffers *rings)
{
    if (!rings)
        return;
    close_events(rings);
    g_free(rings);
}

typedef struct {
    Backlog *backlog;
    pid_t ourselves;
} RecordSink;

static void keep_record(void *context, const void *bytes, size_t size)
{
    const RecordSink *sink = context;
    PerfRecord record;
    if (!record_parse(bytes, size, &record))
        return;
    /* The driver often shares the measured CPUs, and its stacks are not worth a copy. */
    if (record.kind != RECORD_SAMPLE || record.pid != sink->ourselves)
        backlog_add(sink->backlog, &record);
}

static void keep_fault(void *context, const void *bytes, size_t size)
{
    const RecordSink *sink = context;
    PerfRecord record;
    if (!record_parse(bytes, size, &record) || record.kind != RECORD_SAMPLE ||
        record.pid == sink->ourselves)
        return;
    record.kind = RECORD_FAULT;
    record.address = record.amount;
    record.amount = FAULTS_PER_SAMPLE;
    backlog_add(sink->backlog, &record);
}

void rings_drain(void *buffers, int cpu_position, Backlog *backlog)
{
    const RingBuffers *rings = buffers;
    RecordSink sink = {backlog, rings->ourselves};
    event_drain(rings->tracking, cpu_position, keep_record, &sink);
    event_drain(rings->sampling, cpu_position, keep_record, &sink);
    if (rings->faults)
        event_drain(rings->faults, cpu_position, keep_fault, &sink);
}

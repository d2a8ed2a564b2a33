#include "collector/sampler/sampler.h"

#include "collector/sampler/events/reader.h"
#include "collector/sampler/events/rings.h"
#include "collector/sampler/sample_rate.h"
#include "collector/sampler/shared_ranges.h"
#include "collector/sampler/stack_counts.h"
#include "model/observed/names.h"

#include <unistd.h>

struct Sampler {
    SamplingConfig config;
    SamplerTraits traits;
    cpu_set_t spare;
    Symbols *symbols;
    Binaries *binaries;
    bool recording; /* between recording_new and recording_stop */
};

Sampler *sampler_new(const SamplerOptions *options, Symbols *symbols, GError **error)
{
    SamplingConfig config;
    if (!sampling_choose(&options->measured, options->per_task, &config, error))
        return NULL;
    if (options->most_frequency > 0 && config.frequency > options->most_frequency) {
        config.period = config.period * config.frequency / options->most_frequency;
        config.frequency = options->most_frequency;
    }
    config.faults = options->faults;
    Sampler *sampler = g_new(Sampler, 1);
    *sampler = (Sampler){
        .config = config,
        .traits = {config.cpu_wide, config.kernel, config.cycles ? "cycles" : "cpu-clock",
                   config.frequency},
        .spare = options->spare,
        .symbols = symbols,
        .binaries = binaries_new(),
    };
    sampler->binaries->debuginfod = options->debuginfod;
    return sampler;
}

void sampler_free(Sampler *sampler)
{
    if (!sampler)
        return;
    binaries_free(sampler->binaries);
    g_free(sampler);
}

const SamplerTraits *sampler_traits(const Sampler *sampler)
{
    return &sampler->traits;
}

void sampler_limit_cost(Sampler *sampler, double share)
{
    SamplingConfig *config = &sampler->config;
    int frequency =
        sample_rate_for_cost(1e9 * share / config->frequency, G_MAXINT, CPU_COUNT(&config->cpus));
    if (frequency >= config->frequency)
        return;
    config->period = config->period * config->frequency / frequency;
    sampler->traits.frequency = config->frequency = frequency;
}

void sampler_describe(const Sampler *sampler, Dict *facts)
{
    const SamplerTraits *traits = &sampler->traits;
    dict_set(facts, FACT_SAMPLING,
             traits->cpu_wide ? SAMPLING_CPU_WIDE
             : traits->kernel ? SAMPLING_PER_TASK
                              : SAMPLING_USER_ONLY);
    dict_set(facts, FACT_EVENT, traits->event);
    dict_printf(facts, FACT_FREQUENCY, "%d Hz", traits->frequency);
}

struct Recording {
    Arena *arena;
    Sampler *sampler;
    RingBuffers *rings; /* NULL once stopped */
    RingReader reader;
    const char *unreadable;
    GArray *roots;     /* pid_t */
    GPtrArray *shared; /* each root's shared_ranges_of; set atomically, before any fault's sample */

    /* Only the thread that hands records on touches the members below, until it finishes. */
    Processes *processes;
    StackCounts running;
    StackCounts blocked;
    StackCounts faults;
    RecordingLosses losses;
};

static void add_sample(Recording *recording, const PerfRecord *record)
{
    const SampledProcess *process = processes_find(recording->processes, record->pid, record->time);
    if (!process)
        return;
    RawStack raw;
    unwind_sample(recording->sampler->binaries, process, record, &raw);
    bool running = record->kind == RECORD_SAMPLE;
    if (running && !raw.complete)
        recording->losses.truncated++;
    stack_counts_add(running ? &recording->running : &recording->blocked, process->root,
                     record->pid, &raw, (gint64)record->amount);
}

static void add_fault(Recording *recording, const PerfRecord *record)
{
    const SampledProcess *process = processes_find(recording->processes, record->pid, record->time);
    const GPtrArray *shared = g_atomic_pointer_get(&recording->shared);
    const GArray *ranges = process && shared ? shared->pdata[process->root] : NULL;
    if (!ranges || shared_ranges_contain(ranges, record->address))
        return;
    RawStack raw;
    unwind_sample(recording->sampler->binaries, process, record, &raw);
    stack_counts_add(&recording->faults, process->root, record->pid, &raw,
                     (gint64)record->amount * sysconf(_SC_PAGESIZE));
}

static void handle_record(void *context, const PerfRecord *record)
{
    Recording *recording = context;
    switch (record->kind) {
    case RECORD_SAMPLE:
    case RECORD_BLOCKED:
        add_sample(recording, record);
        break;
    case RECORD_FAULT:
        add_fault(recording, record);
        break;
    case RECORD_LOST:
        recording->losses.lost += (gint64)record->amount;
        break;
    case RECORD_THROTTLE:
        recording->losses.throttled++;
        break;
    default:
        processes_apply(recording->processes, record);
    }
}

/* Takes over the rings. The reader gets the spare CPUs that are not measured, if there are any. */
static Recording *prepare(Sampler *sampler, RingBuffers *rings, const pid_t *roots,
                          guint root_count)
{
    g_assert(root_count > 0 && !sampler->recording);
    cpu_set_t shared;
    cpu_set_t apart;
    CPU_AND(&shared, &sampler->spare, &sampler->config.cpus);
    CPU_XOR(&apart, &sampler->spare, &shared);
    bool none_apart = CPU_COUNT(&apart) == 0;
    int cpu_count = CPU_COUNT(&sampler->config.cpus);

    Arena *arena = arena_new();
    Recording *recording = arena_make(arena, Recording);
    *recording = (Recording){
        .arena = arena,
        .sampler = sampler,
        .rings = rings,
        .reader = {.source = {cpu_count, rings->drain_interval_us, rings_drain, rings},
                   .backlog = backlog_new(arena),
                   .cpus = none_apart ? sampler->spare : apart,
                   .drainers = reader_drainers_for(cpu_count),
                   .postpone = none_apart,
                   .handle = handle_record,
                   .context = recording},
        .processes = processes_new(arena, sampler->binaries, roots, root_count),
        .roots = g_array_append_vals(arena_array(arena, sizeof(pid_t)), roots, root_count),
        .faults = stack_counts_new(arena),
        .running = stack_counts_new(arena),
        .blocked = stack_counts_new(arena)};
    sampler->recording = true;
    return recording;
}

Recording *recording_new(Sampler *sampler, const pid_t *roots, guint root_count, GError **error)
{
    RingBuffers *rings = rings_new(&sampler->config, roots, root_count, error);
    if (!rings)
        return NULL;
    Recording *recording = prepare(sampler, rings, roots, root_count);
    reader_start(&recording->reader);
    return recording;
}

Recording *recording_attach(Sampler *sampler, pid_t root, GError **error)
{
    RingBuffers *rings = attach_rings(&sampler->config, root, error);
    if (!rings)
        return NULL;
    /* After the rings are open, so that whatever /proc does not show yet is in them. */
    Recording *recording = prepare(sampler, rings, &root, 1);
    g_autofree char *unreadable = attach_processes(recording->processes, sampler->binaries, root);
    recording->unreadable = arena_string(recording->arena, unreadable);
    reader_start(&recording->reader);
    return recording;
}

const char *recording_unreadable(const Recording *recording)
{
    return recording->unreadable;
}

void recording_set_sampling(Recording *recording, bool on)
{
    if (recording->rings)
        event_set_enabled(recording->rings->sampling, on);
}

bool recording_set_faults(Recording *recording, bool on)
{
    PerfEvent *faults = recording->rings->faults;
    if (faults && !recording->shared) {
        GPtrArray *shared = arena_list(recording->arena);
        foreach_item (const pid_t, root, recording->roots)
            g_ptr_array_add(shared, (void *)shared_ranges_of(recording->arena, *root));
        g_atomic_pointer_set(&recording->shared, shared);
    }
    if (faults)
        event_set_enabled(faults, on);
    return faults != NULL;
}

void recording_sample_blocked(Recording *recording, pid_t pid, gint64 weight_ns)
{
    blocked_sample(pid, weight_ns, recording->reader.backlog);
}

void recording_pause(Recording *recording)
{
    recording_set_sampling(recording, false);
    reader_finish(&recording->reader);
    stack_counts_name(&recording->running, recording->sampler->symbols);
    stack_counts_name(&recording->blocked, recording->sampler->symbols);
    stack_counts_name(&recording->faults, recording->sampler->symbols);
}

static void close_rings(Recording *recording)
{
    if (!recording->rings)
        return;
    recording_set_sampling(recording, false);
    reader_finish(&recording->reader);
    g_clear_pointer(&recording->rings, rings_free);
    binaries_end_recording(recording->sampler->binaries);
    recording->sampler->recording = false;
}

void recording_stop(Recording *recording)
{
    close_rings(recording);
    recording_pause(recording);
}

void recording_resume(Recording *recording)
{
    g_hash_table_remove_all(recording->running.by_stack);
    g_hash_table_remove_all(recording->blocked.by_stack);
    g_hash_table_remove_all(recording->faults.by_stack);
    recording->losses = (RecordingLosses){0};
    reader_start(&recording->reader);
}

void recording_free(Recording *recording)
{
    if (!recording)
        return;
    close_rings(recording);
    arena_free(recording->arena);
}

void recording_visit(const Recording *recording, SampleVisitor *visit, void *context)
{
    stack_counts_visit(&recording->running, visit, context);
}

void recording_visit_blocked(const Recording *recording, SampleVisitor *visit, void *context)
{
    stack_counts_visit(&recording->blocked, visit, context);
}

void recording_visit_faults(const Recording *recording, SampleVisitor *visit, void *context)
{
    stack_counts_visit(&recording->faults, visit, context);
}

RecordingLosses recording_losses(const Recording *recording)
{
    return recording->losses;
}

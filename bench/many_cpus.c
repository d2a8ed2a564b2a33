/* Replays a running server's samples as if many CPUs made them, and counts how many are lost. */
#include "collector/sampler/events/reader.h"
#include "collector/sampler/sample_rate.h"
#include "collector/sampler/stack_counts.h"

#include <signal.h>
#include <stdio.h>

/* A ring of 1 MiB, which is what each of 64 CPUs gets, holds 32 samples with their stacks. */
enum { RING_SAMPLES = 32, MOST_CPUS = 256, REPLAY_SECONDS = 3, FULL_RATE = 7993 };

typedef struct {
    const GPtrArray *samples; /* PerfRecord */
    int frequency;
    guint64 began;
    gint64 made[MOST_CPUS];

    Processes *processes;
    Binaries *binaries;
    StackCounts counts;
    gint64 unwound;
} Replay;

/* Adds the samples that a busy CPU would have made since the last call, as far as they fit. */
static void drain_replay(void *rings, int cpu, Backlog *backlog)
{
    Replay *replay = rings;
    guint64 period = 1000000000 / replay->frequency;
    gint64 due = (gint64)((record_time_now() - replay->began) / period);
    for (gint64 i = replay->made[cpu]; i < MIN(due, replay->made[cpu] + RING_SAMPLES); i++) {
        PerfRecord record =
            *list_at(PerfRecord, replay->samples, (i * MOST_CPUS + cpu) % replay->samples->len);
        record.time = replay->began + i * period;
        backlog_add(backlog, &record);
    }
    replay->made[cpu] = due;
}

static void unwind(void *context, const PerfRecord *record)
{
    Replay *replay = context;
    RawStack raw;
    unwind_sample(replay->binaries, processes_find(replay->processes, record->pid, record->time),
                  record, &raw);
    stack_counts_add(&replay->counts, 0, record->pid, &raw, 1);
    replay->unwound++;
}

static void run(Replay replay, int cpus, int frequency, int drainers)
{
    g_autoptr(Arena) arena = arena_new();
    replay.frequency = frequency;
    replay.counts = stack_counts_new(arena);
    RingReader reader = {
        .source = {cpus, RING_SAMPLES * G_USEC_PER_SEC / frequency / 4, drain_replay, &replay},
        .backlog = backlog_new(arena),
        .drainers = drainers,
        .handle = unwind,
        .context = &replay};
    CPU_SET(0, &reader.cpus);
    replay.began = record_time_now();
    reader_start(&reader);
    g_usleep((gulong)REPLAY_SECONDS * G_USEC_PER_SEC);
    reader_finish(&reader);
    gint64 made = 0;
    for (int cpu = 0; cpu < cpus; cpu++)
        made += replay.made[cpu];
    printf("%3d CPUs at %4d Hz, %2d threads: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " lost\n",
           cpus, frequency, drainers + 1, made - replay.unwound, made);
}

static GPtrArray *capture(RingBuffers *rings, Arena *arena, const Processes *processes)
{
    Backlog *backlog = backlog_new(arena);
    event_set_enabled(rings->sampling, true);
    for (gint64 waited = 0; waited < G_USEC_PER_SEC; waited += rings->drain_interval_us) {
        g_usleep(rings->drain_interval_us);
        rings_drain(rings, 0, backlog);
    }
    event_set_enabled(rings->sampling, false);
    backlog_sort(backlog);
    GPtrArray *samples = arena_list(arena);
    for (PerfRecord *record; (record = backlog_take(backlog, G_MAXUINT64));) {
        arena_keep(arena, record, g_free);
        if (record->kind == RECORD_SAMPLE && processes_find(processes, record->pid, record->time))
            g_ptr_array_add(samples, record);
    }
    return samples;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        g_error("usage: bench_many_cpus POSTMASTER CPU PGBENCH");
    pid_t postmaster = (pid_t)g_ascii_strtoll(argv[1], NULL, 10);
    cpu_set_t measured = {0};
    CPU_SET(g_ascii_strtoull(argv[2], NULL, 10), &measured);
    g_autoptr(GError) error = NULL;
    SamplingConfig config;
    g_autoptr(RingBuffers) rings = sampling_choose(&measured, false, &config, &error)
                                       ? attach_rings(&config, postmaster, &error)
                                       : NULL;
    if (!rings)
        g_error("%s", error->message);
    g_autoptr(Binaries) binaries = binaries_new();
    g_autoptr(Arena) arena = arena_new();
    Replay replay = {.processes = processes_new(arena, binaries, &postmaster, 1),
                     .binaries = binaries};
    g_free(attach_processes(replay.processes, binaries, postmaster));
    replay.samples = capture(rings, arena, replay.processes);
    kill((pid_t)g_ascii_strtoll(argv[3], NULL, 10), SIGTERM);

    for (int cpus = 64; cpus <= MOST_CPUS; cpus *= 4) {
        int scaled = sample_rate_for_cost(0, G_MAXINT, cpus);
        run(replay, cpus, scaled, reader_drainers_for(cpus));
        run(replay, cpus, scaled, 0);
        run(replay, cpus, FULL_RATE, 0);
    }
    return 0;
}

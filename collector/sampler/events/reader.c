#include "collector/sampler/events/reader.h"

#include <signal.h>
#include <stdatomic.h>

enum {
    BACKLOG_LIMIT = 64 * 1024 * 1024,
    HARD_LIMIT = 4 * BACKLOG_LIMIT,
    CPUS_PER_DRAINER = 16,
};

typedef struct {
    RingReader *reader;
    GThread *thread;
    int first_cpu; /* it empties the rings from this position up to `end_cpu` */
    int end_cpu;
    _Atomic guint64 drained_until; /* their records from before this time are in the backlog */
} ReaderThread;

int reader_drainers_for(int cpu_count)
{
    return cpu_count / CPUS_PER_DRAINER;
}

static void drain(ReaderThread *own)
{
    const RingReader *reader = own->reader;
    guint64 began = record_time_now();
    for (int cpu = own->first_cpu; cpu < own->end_cpu; cpu++)
        reader->source.drain(reader->source.rings, cpu, reader->backlog);
    own->drained_until = began;
}

/* Any fork or map that a record from before this time depends on is in the backlog. */
static guint64 all_drained_until(const RingReader *reader)
{
    guint64 until = G_MAXUINT64;
    foreach_item (const ReaderThread, each, reader->threads) {
        guint64 its_own = each->drained_until;
        if (each->first_cpu < each->end_cpu)
            until = MIN(until, its_own);
    }
    return until;
}

static bool hand_on_one(const RingReader *reader, guint64 before)
{
    g_autofree PerfRecord *record = backlog_take(reader->backlog, before);
    if (record)
        reader->handle(reader->context, record);
    return record != NULL;
}

/* Returns whether it stopped for lack of time. */
static bool hand_on_some(const RingReader *reader)
{
    guint64 before = all_drained_until(reader);
    guint64 deadline =
        reader->postpone ? 0 : record_time_now() + reader->source.drain_interval_us * 1000;
    backlog_sort(reader->backlog);
    while (backlog_bytes(reader->backlog) > BACKLOG_LIMIT || record_time_now() < deadline) {
        if (hand_on_one(reader, before))
            continue;
        /* A drainer that has paused cannot catch up until there is room. */
        if (backlog_bytes(reader->backlog) < HARD_LIMIT || !hand_on_one(reader, G_MAXUINT64))
            return false;
    }
    return !reader->postpone;
}

static void enter_thread(const RingReader *reader)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sched_setaffinity(0, sizeof reader->cpus, &reader->cpus);
}

static void *hand_on_until_stopped(void *argument)
{
    ReaderThread *own = argument;
    const RingReader *reader = own->reader;
    enter_thread(reader);
    gint64 pause_us = reader->source.drain_interval_us;
    while (!g_async_queue_timeout_pop(reader->stop, pause_us)) {
        drain(own);
        pause_us = hand_on_some(reader) ? 0 : reader->source.drain_interval_us;
    }
    return NULL;
}

/* Far over the limit, records stay in the rings, and the kernel counts those that do not fit. */
static void *drain_until_stopped(void *argument)
{
    ReaderThread *own = argument;
    const RingReader *reader = own->reader;
    enter_thread(reader);
    while (!g_async_queue_timeout_pop(reader->stop, reader->source.drain_interval_us))
        if (backlog_bytes(reader->backlog) < HARD_LIMIT)
            drain(own);
    return NULL;
}

void reader_start(RingReader *reader)
{
    int cpus = reader->source.cpu_count;
    int drainers = reader->drainers;
    reader->stop = g_async_queue_new();
    reader->threads = g_array_new(FALSE, FALSE, sizeof(ReaderThread));
    g_array_append_vals(reader->threads, &(ReaderThread){reader, .end_cpu = drainers ? 0 : cpus},
                        1);
    for (int i = 0; i < drainers; i++) {
        ReaderThread drainer = {reader, .first_cpu = i * cpus / drainers,
                                .end_cpu = (i + 1) * cpus / drainers};
        g_array_append_val(reader->threads, drainer);
    }
    foreach_item (ReaderThread, each, reader->threads)
        each->thread = g_thread_new(
            "sampler", foreach_index(each) == 0 ? hand_on_until_stopped : drain_until_stopped,
            each);
}

void reader_finish(RingReader *reader)
{
    if (!reader->threads)
        return;
    for (guint i = 0; i < reader->threads->len; i++)
        g_async_queue_push(reader->stop, reader);
    foreach_item (ReaderThread, each, reader->threads)
        g_thread_join(each->thread);
    foreach_item (ReaderThread, each, reader->threads)
        drain(each);
    backlog_sort(reader->backlog);
    while (hand_on_one(reader, G_MAXUINT64))
        continue;
    g_array_unref(g_steal_pointer(&reader->threads));
    g_async_queue_unref(reader->stop);
}

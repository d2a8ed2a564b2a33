#include "collector/sampler/events/reader.h"

#include <signal.h>
#include <unistd.h>

enum { BACKLOG_LIMIT = 64 * 1024 * 1024 };

static void keep_record(void *context, const void *bytes, size_t size)
{
    const RingReader *reader = context;
    PerfRecord record;
    if (!record_parse(bytes, size, &record))
        return;
    /* The driver often shares the measured CPUs, and its stacks are not worth a copy. */
    if (record.kind != RECORD_SAMPLE || record.pid != reader->ourselves)
        backlog_add(reader->backlog, &record);
}

static void keep_fault(void *context, const void *bytes, size_t size)
{
    const RingReader *reader = context;
    PerfRecord record;
    if (!record_parse(bytes, size, &record) || record.kind != RECORD_SAMPLE ||
        record.pid == reader->ourselves)
        return;
    record.kind = RECORD_FAULT;
    record.address = record.amount;
    record.amount = FAULTS_PER_SAMPLE;
    backlog_add(reader->backlog, &record);
}

static void collect(RingReader *reader)
{
    event_drain(reader->rings->tracking, keep_record, reader);
    event_drain(reader->rings->sampling, keep_record, reader);
    if (reader->rings->faults)
        event_drain(reader->rings->faults, keep_fault, reader);
    backlog_sort(reader->backlog);
}

static bool hand_on_one(const RingReader *reader, guint64 before)
{
    g_autofree PerfRecord *record = backlog_take(reader->backlog, before);
    if (record)
        reader->handle(reader->context, record);
    return record != NULL;
}

static void *read_until_stopped(void *argument)
{
    RingReader *reader = argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sched_setaffinity(0, sizeof reader->cpus, &reader->cpus);

    gint64 drain_interval_us = reader->rings->drain_interval_us;
    while (!g_async_queue_timeout_pop(reader->stop, drain_interval_us)) {
        /* Any fork or map that a record from before now depends on is in some ring already. */
        guint64 began = record_time_now();
        collect(reader);
        guint64 deadline = reader->postpone ? began : began + drain_interval_us * 1000;
        while (backlog_bytes(reader->backlog) > BACKLOG_LIMIT || record_time_now() < deadline)
            if (!hand_on_one(reader, began))
                break;
    }
    return NULL;
}

void reader_start(RingReader *reader)
{
    reader->ourselves = getpid();
    reader->stop = g_async_queue_new();
    reader->thread = g_thread_new("sampler", read_until_stopped, reader);
}

void reader_finish(RingReader *reader)
{
    if (!reader->thread)
        return;
    g_async_queue_push(reader->stop, reader);
    g_thread_join(g_steal_pointer(&reader->thread));
    collect(reader);
    while (hand_on_one(reader, G_MAXUINT64))
        continue;
    g_async_queue_unref(reader->stop);
}

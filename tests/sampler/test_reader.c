/* Reading rings that the test fills, as the kernel would. */
#include "tests/support/support.h"

#include "collector/sampler/events/event.h"
#include "collector/sampler/events/reader.h"

enum { RING_BYTES = 256, CPUS = 64, RECORDS_EACH = 30 };

typedef struct {
    struct perf_event_mmap_page page;
    guint8 data[RING_BYTES];
} SmallRing;

static void append_bytes(void *array, const void *bytes, size_t size)
{
    g_byte_array_append(array, bytes, (guint)size);
}

static void write_record(SmallRing *ring, GRand *random, GByteArray *written)
{
    guint8 record[RING_BYTES / 2];
    struct perf_event_header header = {.size = 8 * g_rand_int_range(random, 1, sizeof record / 8)};
    for (size_t i = 0; i < sizeof record; i++)
        record[i] = (guint8)g_rand_int(random);
    memcpy(record, &header, sizeof header);
    for (size_t i = 0; i < header.size; i++)
        ring->data[ring->page.data_head++ % RING_BYTES] = record[i];
    append_bytes(written, record, header.size);
}

TEST(records_come_whole_wherever_they_wrap)
{
    SmallRing ring = {.page = {.data_offset = offsetof(SmallRing, data), .data_size = RING_BYTES}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) written = g_byte_array_new();
    g_autoptr(GByteArray) read = g_byte_array_new();
    for (int i = 0; i < 1000; i++) {
        for (int count = g_rand_int_range(random, 0, 3); count > 0; count--)
            write_record(&ring, random, written);
        ring_drain(&ring.page, append_bytes, read);
        assert_int_equal(ring.page.data_tail, ring.page.data_head);
    }
    assert_int_equal(read->len, written->len);
    assert_memory_equal(read->data, written->data, written->len);
}

typedef struct {
    int left[CPUS];
    int handled; /* atomic */
    int out_of_order;
    guint64 latest;
} Replay;

/* The first CPU's thread is slow, so the others' later records reach the backlog before its own. */
static void drain_one(void *rings, int cpu, Backlog *backlog)
{
    Replay *replay = rings;
    PerfRecord record = {.time = record_time_now()};
    if (cpu == 0)
        g_usleep(3000);
    if (replay->left[cpu] > 0) {
        replay->left[cpu]--;
        backlog_add(backlog, &record);
    }
}

static void check_order(void *context, const PerfRecord *record)
{
    Replay *replay = context;
    replay->out_of_order += record->time < replay->latest;
    replay->latest = record->time;
    g_atomic_int_inc(&replay->handled);
}

TEST(the_rings_of_many_cpus_are_handed_on_in_order_of_time)
{
    g_autoptr(Arena) arena = arena_new();
    Replay replay = {0};
    for (int cpu = 0; cpu < CPUS; cpu++)
        replay.left[cpu] = RECORDS_EACH;
    RingReader reader = {.source = {CPUS, 500, drain_one, &replay},
                         .backlog = backlog_new(arena),
                         .drainers = reader_drainers_for(CPUS),
                         .handle = check_order,
                         .context = &replay};
    assert_int_equal(reader.drainers, 4);
    sched_getaffinity(0, sizeof reader.cpus, &reader.cpus);
    reader_start(&reader);
    while (g_atomic_int_get(&replay.handled) < CPUS * RECORDS_EACH)
        g_usleep(1000);
    reader_finish(&reader);
    assert_int_equal(replay.handled, CPUS * RECORDS_EACH);
    assert_int_equal(replay.out_of_order, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_whole_wherever_they_wrap),
        cmocka_unit_test(the_rings_of_many_cpus_are_handed_on_in_order_of_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

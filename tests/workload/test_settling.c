/* When a server has settled, and the weights of a writer's phases, from made-up counters. */
#include "tests/support/support.h"

#include "collector/workload/settling.h"
#include "model/observed/names.h"

enum { TPS = 10000, WAL_BYTES = 500, IMAGE_BYTES = 8000 };

static const CycleSettings settings = {.buffers = 16384,
                                       .checkpoint_wal_bytes = 540e6,
                                       .checkpoint_seconds = 300,
                                       .autovacuum_seconds = 60};

typedef struct {
    double transactions;
    double reads;
    double faults;
    double images;
    double moved_rows;
    double slowness; /* how much longer than usual a transaction takes, as a share */
} Load;

static Span *span_of(Arena *arena, Load load)
{
    Span *span = span_new(arena, 0);
    double seconds = load.transactions / TPS * (1 + load.slowness);
    span_add(span, TOTAL_TRANSACTIONS, load.transactions);
    span_add(span, TOTAL_LOAD_TRANSACTIONS, load.transactions);
    span_add(span, TOTAL_SECONDS, seconds);
    span_add(span, TOTAL_LOAD_SECONDS, seconds);
    span_add(span, PREFIX_COUNTER "buffer_reads", load.reads);
    span_add(span, PREFIX_COUNTER "page_faults", load.faults);
    span_add(span, PREFIX_COUNTER "wal_fpi", load.images);
    span_add(span, PREFIX_COUNTER "wal_bytes",
             WAL_BYTES * load.transactions + IMAGE_BYTES * load.images);
    span_add(span, PREFIX_COUNTER "updates", load.moved_rows);
    return span;
}

static Settling judge(Load whole, Load previous, Load latest)
{
    g_autoptr(Arena) arena = arena_new();
    return settling_judge(&(SettlingLoad){.settings = settings,
                                          .whole = span_of(arena, whole),
                                          .previous = span_of(arena, previous),
                                          .latest = span_of(arena, latest),
                                          .updated_pages = 8000});
}

TEST(reads_settle_once_they_stop_or_the_buffers_are_full)
{
    Load reading = {1000, .reads = 900};
    assert_int_equal(judge((Load){4000, .reads = 3600}, reading, reading), LOADING_BUFFERS);
    assert_int_equal(judge((Load){40000, .reads = 36000}, reading, reading), SETTLED);
    assert_int_equal(judge((Load){4000, .reads = 3000}, reading, (Load){1000, .reads = 2}),
                     SETTLED);
}

TEST(faults_settle_once_they_stop_falling)
{
    Load whole = {4000, .faults = 9000};
    assert_int_equal(judge(whole, (Load){1000, .faults = 2000}, (Load){1000, .faults = 1000}),
                     TOUCHING_MEMORY);
    assert_int_equal(judge(whole, (Load){1000, .faults = 1000}, (Load){1000, .faults = 1000}),
                     SETTLED);
}

TEST(images_settle_at_their_mean_over_a_cycle)
{
    Load whole = {40000, .images = 9000};
    Load many = {10000, .images = 1000};
    assert_int_equal(judge(whole, many, many), LOGGING_IMAGES);
    assert_int_equal(judge(whole, many, (Load){10000, .images = 100}), SETTLED);
}

TEST(tables_age_until_each_page_has_been_updated)
{
    Load moving = {1000, .moved_rows = 1000};
    assert_int_equal(judge((Load){4000, .moved_rows = 4000}, moving, moving), AGEING_TABLES);
    assert_int_equal(judge((Load){9000, .moved_rows = 9000}, moving, moving), SETTLED);
}

TEST(a_cycle_ends_with_its_wal_or_its_time)
{
    g_autoptr(Arena) arena = arena_new();
    const Span *life = span_of(arena, (Load){40000, .images = 10000});
    const Span *steady = span_of(arena, (Load){.transactions = 10000});
    assert_near(cycle_transactions(&settings, life, steady), (540e6 - 80e6) / WAL_BYTES, 1);
    CycleSettings roomy = settings;
    roomy.checkpoint_wal_bytes = 1e12;
    assert_near(cycle_transactions(&roomy, life, steady), 300.0 * TPS, 1);
}

/* Each of 10,000 images in a cycle of 920,000 transactions takes as long as one of those. */
TEST(weighted_phases_give_a_long_runs_rate_and_wal)
{
    g_autoptr(Arena) arena = arena_new();
    Cycle cycle = {settings, span_of(arena, (Load){50000, .images = 10000}), 1.0 / 60, 1};
    Span *spans[PHASES] = {
        [PHASE_STEADY] = span_of(arena, (Load){.transactions = 10000}),
        [PHASE_CHECKPOINT] = span_of(arena, (Load){500, .images = 500, .slowness = 1}),
        [PHASE_AFTER_CHECKPOINT] = span_of(arena, (Load){2000, .images = 1000, .slowness = 0.5}),
        [PHASE_VACUUM] = span_of(arena, (Load){6000, .slowness = 1})};
    double weights[PHASES];
    cycle_weights(&cycle, spans, weights);
    assert_near(weights[PHASE_VACUUM], 0.01, 1e-9);
    assert_near(weights[PHASE_AFTER_CHECKPOINT], 19000 / 920000.0, 1e-9);

    phases_combine(spans, weights);
    const Span *sum = spans[PHASE_STEADY];
    double transactions = span_value(sum, TOTAL_TRANSACTIONS);
    assert_near(span_value(sum, PREFIX_COUNTER "wal_bytes") / transactions, 540e6 / 920000, 1e-6);
    assert_near(span_value(sum, TOTAL_SECONDS) / transactions * TPS, 1 + 0.01 + 10000 / 920000.0,
                1e-9);
    assert_near(span_value(sum, TOTAL_LOAD_SECONDS), 1 + 0.1 + 0.3 + 1.2, 1e-9);
}

TEST(a_round_with_real_checkpoints_gets_no_others)
{
    g_autoptr(Arena) arena = arena_new();
    Span *steady = span_of(arena, (Load){3e6, .images = 30000});
    Cycle cycle = {settings, steady, 0, 300};
    assert_true(cycle_has_real_checkpoints(&cycle, steady));
    assert_true(cycle_has_real_vacuums(&cycle));
    double weights[PHASES];
    cycle_weights(&cycle, (Span *[PHASES]){steady}, weights);
    assert_near(weights[PHASE_STEADY], 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_settle_once_they_stop_or_the_buffers_are_full),
        cmocka_unit_test(faults_settle_once_they_stop_falling),
        cmocka_unit_test(images_settle_at_their_mean_over_a_cycle),
        cmocka_unit_test(tables_age_until_each_page_has_been_updated),
        cmocka_unit_test(a_cycle_ends_with_its_wal_or_its_time),
        cmocka_unit_test(weighted_phases_give_a_long_runs_rate_and_wal),
        cmocka_unit_test(a_round_with_real_checkpoints_gets_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What sysbench and psql print, tables of results, and the figures of a client that we ran. */
#include "tests/import/fixture.h"

#include <math.h>

#define SYSBENCH_RUN                                                                               \
    "Number of threads: 8\nSQL statistics:\n    transactions:   6000  (200.00 per sec.)\n"         \
    "Throughput:\n    events/s (eps):   200.0000\n    time elapsed:   30.0000s\n"
#define PGBENCH_RUN                                                                                \
    "number of clients: 2\nnumber of transactions actually processed: 900\n"                       \
    "latency average = 6.667 ms\ntps = 300.000000 (without initial connection time)\n"

TEST(sysbench_is_read_in_old_and_new_words)
{
    const Imported *imported = read_sample("sysbench/versions.txt");
    assert_int_equal(imported->runs->len, 2);
    const ImportedRun *run = run_at(imported, 0);
    assert_true(run->tps == 500 && run->clients == 4 && run->seconds == 20 && run->retried == 3);
    assert_near(run->latency_ms, 7.9912, 1e-9);
    assert_string_equal(run->heading, "oltp_read_write");
    assert_string_equal(run->script, "reads and writes");
    assert_false(run->rate_limited);

    run = run_at(imported, 1);
    assert_near(run->tps, 2.0 / 3, 1e-9);
    assert_near(run->latency_ms, 2.5, 1e-9);
    assert_string_equal(run->version, "0.5");
    assert_string_equal(run->script, "1 read a transaction");
    assert_true(run->rate_limited && run->clients == 2);
}

TEST(a_failed_or_damaged_sysbench_run_gives_no_figure)
{
    const Imported *imported =
        read_text("Number of threads: 8\nFATAL: `thread_run' function failed: x\n" SYSBENCH_RUN);
    assert_non_null(run_at(imported, 0)->aborted);
    assert_null(run_at(imported, 1)->aborted);
    assert_contains(refusal("SQL statistics:\n  read:  14\n"), "cut short");
    assert_contains(refusal("transactions:  6,000 (1,200.00 per sec.)\n"), "f:1: expected");
}

TEST(a_client_has_figures_only_if_it_made_one_whole_run)
{
    ClientFigures figures;
    assert_true(client_figures_read("warming up\n" SYSBENCH_RUN "done", &figures));
    assert_true(figures.transactions == 6000 && figures.seconds == 30 && figures.tps == 200);
    assert_true(client_figures_read("VACUUM\n" PGBENCH_RUN "done\n", &figures));
    assert_true(figures.transactions == 900 && figures.seconds == 3 && figures.tps == 300);
    assert_true(figures.latency_ms == 6.667 && !figures.rate_limited);

    static const char *const others[] = {"",
                                         "tps = 5.0\n",
                                         PGBENCH_RUN PGBENCH_RUN,
                                         SYSBENCH_RUN SYSBENCH_RUN,
                                         PGBENCH_RUN SYSBENCH_RUN,
                                         "client 1 aborted in command 2\n" PGBENCH_RUN,
                                         "total time: 10.0001s\ntotal number of events: 9\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (client_figures_read(others[i], &figures))
            fail_msg("it has figures: %s", others[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sysbench_is_read_in_old_and_new_words),
        cmocka_unit_test(a_failed_or_damaged_sysbench_run_gives_no_figure),
        cmocka_unit_test(a_client_has_figures_only_if_it_made_one_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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

TEST(each_time_of_psql_is_a_run_of_its_statement)
{
    const Imported *imported = read_sample("psql_timing/session.txt");
    assert_int_equal(imported->runs->len, 4);
    for (guint i = 0; i < 2; i++) {
        assert_string_equal(run_at(imported, i)->script, "select count(*) from orders");
        assert_string_equal(run_at(imported, i)->heading, "On master");
    }
    assert_true(run_at(imported, 0)->latency_ms == 1234.567);
    assert_true(run_at(imported, 2)->latency_ms == 0.412);
    assert_string_equal(run_at(imported, 2)->heading, "On master: set jit = off");
    assert_non_null(run_at(imported, 3)->aborted);
    assert_string_equal(warnings_of(imported), "");

    imported = read_text("db=> select 1; select 2;\nZeit: 1,500 ms\nZeit: 900,000 ms\n");
    assert_string_equal(run_at(imported, 1)->script, "part 2 of select 1; select 2");
    imported = read_text("(9:00) db=# select 1 \\watch\nTime: 1.000 ms\nTime: 1.100 ms\n"
                         "do $$ begin\n delete from t;\nend $$;\nDO\nTime: 5.000 ms\n"
                         "my prompt: select 2;\nTime: 6.000 ms\n");
    assert_string_equal(run_at(imported, 1)->script, "select 1");
    assert_string_equal(run_at(imported, 2)->script, "do $$ begin delete from t end $$");
    assert_null(run_at(imported, 3)->script);
}

TEST(times_without_statements_are_repeats_only_if_they_could_be)
{
    const Imported *imported = read_text("Select one of these\nTime: 10.0 ms\nTime: 12.5 ms\n");
    assert_null(run_at(imported, 1)->script);
    assert_contains(warnings_of(imported), "taken for repeats");
    imported = read_text("INSERT 0 5\nTime: 1.000 ms\nCREATE INDEX\nTime: 800.000 ms\n");
    assert_contains(run_at(imported, 1)->script, "CREATE INDEX");
    assert_contains(refusal("Time: 1.000 ms\nTime: 800.000 ms\n"), "one statement or of two");
    assert_contains(refusal("Time: 1.000 ms\nTime: 1,800.000 ms\n"), "f:2: expected");
    assert_contains(refusal("Time: 1.000 ms\nTime: 1"), "cut short");
}

static void check_run(const Imported *imported, guint index, const char *label, double tps)
{
    const ImportedRun *run = run_at(imported, index);
    assert_true(run->labelled);
    assert_string_equal(run->heading, label);
    assert_near(run->tps, tps, 0);
}

TEST(a_run_in_a_table_is_named_by_its_row_and_column)
{
    const Imported *imported = read_sample("result_table/tables.md");
    assert_int_equal(imported->runs->len, 5);
    check_run(imported, 0, "base", 41250.5);
    check_run(imported, 1, "base", 41100.25);
    check_run(imported, 2, "v3", 43010);
    check_run(imported, 4, "tps after", 955.5);
    assert_true(run_at(imported, 2)->clients == 8 && run_at(imported, 4)->scale == 100);

    imported = read_text("| Branch | Output |\n|-|-|\n| old | tps = 70.5 (without x) |\n"
                         "| new, run 2 | tps = 1.5 (including connections) tps = 80.5 |\n");
    check_run(imported, 0, "old", 70.5);
    check_run(imported, 1, "new", 80.5);
    imported = read_text("| | old | new |\n|-|-|-|\n| tps | 70 | 80 |\n| latency | 3 | 2 |\n");
    assert_int_equal(imported->runs->len, 2);
    check_run(imported, 1, "new", 80);
    imported = read_text("| b | tps |\n|-|-|\n| old | 300 |\n\n| b | tps |\n" PGBENCH_RUN);
    assert_string_equal(imported->format, "pgbench output");
    imported = read_text("| old | new |\n|-|-|\n| tps = 70.5 | tps = 80.5 |\n");
    check_run(imported, 1, "new", 80.5);
    imported = read_text(" build | tps\n-------+-----\n old   | 70.5\n(1 row)\n");
    check_run(imported, 0, "old", 70.5);
    imported = read_text("-- old\nTime: 8.000 ms\nv2 patch\nTime: 5.000 ms\nnew: Time: 4.000 ms\n");
    check_run(imported, 0, "old", 125);
    check_run(imported, 1, "v2 patch", 200);
    check_run(imported, 2, "new", 250);
    imported = read_text("old: tps = 70.5\nnew | tps = 80.5\nrun 3: tps = 9.5\n");
    check_run(imported, 0, "old", 70.5);
    check_run(imported, 1, "new", 80.5);
    assert_false(run_at(imported, 2)->labelled);
}

TEST(figures_that_do_not_say_what_they_are_are_refused)
{
    assert_contains(refusal("| c | old | new |\n|-|-|-|\n| 8 | 70 | 80 |\n"), "which figures");
    assert_contains(refusal("| b | tps |\n|-|-|\n| old | 12,345 |\n"), "f:3: the comma in 12,345");
    assert_contains(refusal("| b | tps |\n|-|-|\n| old | 12.3k |\n"), "f:3: expected");
    static const char *const labelled[] = {"first 7010\nsecond 6990\n", "old: 70.5\nnew: 80.5\n",
                                           "Two runs; scale 10\na 7010\nb 6990\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(labelled); i++)
        assert_contains(refusal(labelled[i]), "may be the tps of runs, or stacks of one frame");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sysbench_is_read_in_old_and_new_words),
        cmocka_unit_test(a_failed_or_damaged_sysbench_run_gives_no_figure),
        cmocka_unit_test(a_client_has_figures_only_if_it_made_one_whole_run),
        cmocka_unit_test(each_time_of_psql_is_a_run_of_its_statement),
        cmocka_unit_test(times_without_statements_are_repeats_only_if_they_could_be),
        cmocka_unit_test(a_run_in_a_table_is_named_by_its_row_and_column),
        cmocka_unit_test(figures_that_do_not_say_what_they_are_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

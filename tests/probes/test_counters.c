#include "tests/support/postgres.h"

#include "collector/probes/connection.h"
#include "collector/probes/probe.h"
#include "collector/server/sql.h"
#include "model/observed/names.h"

#include <math.h>

typedef struct {
    TestServer *running;
    Probe probe;
    Round *round;
    CellRun *run;
    Span *span;
} CounterTrial;

static CounterTrial begin(Cell *cell)
{
    test_cell_add_init(cell, "t.sql",
                       "CREATE TABLE t (id int PRIMARY KEY, n int);"
                       "INSERT INTO t VALUES (0, 0)");
    dict_set(cell->settings, "autovacuum", "off");
    CounterTrial trial = {.running = test_server_start(test_install(), cell),
                          .round = round_new(0, NULL)};
    trial.run = round_add_run(trial.round, 0, NULL);
    trial.span = round_add_span(trial.round, trial.run, 0);
    g_autoptr(GError) error = NULL;
    ProbeTarget *target = arena_make(trial.round->arena, ProbeTarget);
    *target = (ProbeTarget){.server = trial.running->server,
                            .probe_backends = arena_array(trial.round->arena, sizeof(pid_t)),
                            .run = trial.run,
                            .span = trial.span};
    trial.probe = (Probe){.target = target, .arena = arena_new()};
    counters_probe.begin(&trial.probe, &error);
    assert_ok(error);
    return trial;
}

static void repeat(PGconn *connection, int times, const char *sql)
{
    g_autoptr(GError) error = NULL;
    while (times-- > 0 && sql_run(connection, sql, &error))
        continue;
    assert_ok(error);
}

static void end(CounterTrial *trial, PGconn *connection)
{
    assert_true(counters_probe.before_disconnect(&trial->probe, NULL));
    PQfinish(connection);
    g_autoptr(GError) error = NULL;
    counters_probe.finish(&trial->probe, &error);
    assert_ok(error);
}

static void trial_clear(CounterTrial *trial)
{
    arena_free(trial->probe.arena);
    test_server_free(trial->running);
    round_free(trial->round);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CounterTrial, trial_clear)

static double counter(const CounterTrial *trial, const char *name)
{
    g_autofree char *metric = g_strconcat(PREFIX_COUNTER, name, NULL);
    return span_value(trial->span, metric);
}

TEST(writes_are_counted)
{
    Cell *cell = test_cell();
    dict_set(cell->settings, "fsync", "on");
    g_auto(CounterTrial) trial = begin(cell);
    PGconn *connection = server_connect(trial.running->server, NULL);
    repeat(connection, 20, "UPDATE t SET n = n + 1");
    repeat(connection, 5, "UPDATE t SET id = id - 1");
    repeat(connection, 1, "CHECKPOINT");
    repeat(connection, 1, "INSERT INTO t SELECT generate_series(1, 22600), 0"); /* 100 pages */
    end(&trial, connection);

    assert_string_equal(dict_get(trial.run->facts, FACT_WRITES), "yes");
    assert_near(counter(&trial, "updates"), 25, 0);
    assert_near(counter(&trial, "hot_updates"), 20, 0);
    assert_near(counter(&trial, "checkpoints"), 1, 0);
    assert_near(counter(&trial, "table_growth_bytes"), 100 * 8192, 8192);
    assert_between(counter(&trial, "index_growth_bytes"), 400e3, 600e3);
    assert_between(counter(&trial, "buffer_writes"), 150, 250);
    assert_between(counter(&trial, "wal_bytes"), 2e6, 4e6);
    if (test_install()->major >= 14) {
        assert_between(counter(&trial, "wal_records"), 45200, 46000);
        assert_between(counter(&trial, "wal_fpi"), 2, 50);
        assert_between(counter(&trial, "fsyncs"), 26, 200);
    } else {
        assert_true(isnan(counter(&trial, "wal_records")) && isnan(counter(&trial, "fsyncs")));
    }
}

TEST(a_reader_is_counted_after_it_has_gone)
{
    g_auto(CounterTrial) trial = begin(test_cell());
    PGconn *connection = server_connect(trial.running->server, NULL);
    repeat(connection, 3000, "TABLE t");
    repeat(connection, 100, "SELECT pg_sleep(0.001)");
    repeat(connection, 1, "SELECT count(*) FROM generate_series(1, 400000)");
    repeat(connection, 1, "SELECT length(repeat('x', n + 50000000)) FROM t");
    end(&trial, connection);

    assert_string_equal(dict_get(trial.run->facts, FACT_WRITES), "no");
    assert_between(counter(&trial, "buffer_hits"), 3000, 4000);
    assert_near(counter(&trial, "temp_files"), 1, 0);
    assert_between(counter(&trial, "temp_bytes"), 4e6, 8e6);
    assert_true(counter(&trial, "context_switches") >= 100);
    assert_true(counter(&trial, "page_faults") >= 500);
}

TEST(our_probes_are_not_counted)
{
    g_auto(CounterTrial) trial = begin(test_cell());
    PGconn *probe = probe_connect(trial.running->server, DATABASE_NAME, NULL);
    g_array_append_vals(trial.probe.target->probe_backends, &(pid_t){PQbackendPID(probe)}, 1);
    repeat(probe, 2000, "SELECT * FROM public.t, pg_stat_activity");
    end(&trial, probe);
    assert_string_equal(dict_get(trial.run->facts, FACT_WRITES), "no");
    assert_between(counter(&trial, "buffer_hits"), 0, 50);
    assert_between(counter(&trial, "context_switches"), 0, 500);
}

TEST(an_abandoned_statement_is_ended)
{
    Cell *cell = test_cell();
    cell->workload.reconnect = true;
    g_auto(CounterTrial) trial = begin(cell);
    PGconn *connection = server_connect(trial.running->server, NULL);
    PQsendQuery(connection, "UPDATE t SET n = 1; SELECT pg_sleep(600)");
    end(&trial, connection);
    assert_string_equal(dict_get(trial.run->facts, FACT_WRITES), "yes");
    assert_true(isnan(counter(&trial, "context_switches")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_are_counted),
        cmocka_unit_test(a_reader_is_counted_after_it_has_gone),
        cmocka_unit_test(our_probes_are_not_counted),
        cmocka_unit_test(an_abandoned_statement_is_ended),
    };
    return run_with_each_install(tests);
}

/*
 * How much a server's own statistics, and the kernel's about it, grow under all of a span's load,
 * timed or not. The counters are rows of model/quantity.c. It also sets the run's FACT_WRITES.
 */
#include "collector/probes/connection.h"
#include "collector/probes/pg_stat.h"
#include "collector/probes/probe.h"
#include "collector/probes/usage.h"
#include "collector/server/server_log.h"
#include "collector/server/sql.h"
#include "model/observed/names.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define EARLIER_BACKENDS_MS 250
#define BACKEND_EXIT_MS 2000
#define TERMINATED_EXIT_MS 30000

typedef struct {
    Server *server;
    PGconn *connection;
    PGresult *statistics;
    GHashTable *first;  /* pid -> Usage, at the beginning */
    GHashTable *latest; /* pid -> Usage, when last seen */
    gint64 log_bytes;   /* at the beginning */
} Counters;

static bool begin(Probe *probe, GError **error)
{
    Server *server = probe->target->server;
    if (!server)
        return true;
    Arena *arena = probe->arena;
    PGconn *connection = probe_connect(server, DATABASE_NAME, error);
    if (!arena_keep(arena, connection, (GDestroyNotify)PQfinish))
        return false;
    guint staying = probe->target->probe_backends->len;
    PGresult *statistics = sql_await_fewer(connection, staying, EARLIER_BACKENDS_MS, NULL, error)
                               ? statistics_read(connection, error)
                               : NULL;
    if (!statistics)
        return server_explain(server, error);
    Counters *counters = probe->state = arena_make(arena, Counters);
    *counters = (Counters){.server = server,
                           .connection = connection,
                           .statistics = arena_keep(arena, statistics, (GDestroyNotify)PQclear),
                           .latest = arena_table(arena, NULL, NULL, g_free),
                           .log_bytes = server_log_size(server_log_descriptor(server))};
    g_array_append_vals(probe->target->probe_backends, &(pid_t){PQbackendPID(connection)}, 1);
    counters->first = usage_of_family(arena, server_pid(server));
    return true;
}

static GHashTable *look_at_family(const Probe *probe)
{
    const Counters *counters = probe->state;
    GHashTable *family = usage_of_family(probe->arena, server_pid(counters->server));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, family);
    for (void *pid, *usage; g_hash_table_iter_next(&iterator, &pid, &usage);)
        g_hash_table_insert(counters->latest, pid, g_memdup2(usage, sizeof(Usage)));
    return family;
}

/* Reads the processes now: some of their counts are lost when they exit. */
static bool note_processes(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (probe->target->purpose == LOAD_WHOLE_STEP)
        look_at_family(probe);
    return true;
}

/* Backends that come and go report as they exit, which is just after their clients have left. */
static bool await_passing_backends(const ProbeTarget *target, PGconn *connection, GError **error)
{
    guint staying =
        target->backends->len + target->background_backends->len + target->probe_backends->len - 1;
    return sql_await_fewer(connection, staying, BACKEND_EXIT_MS, NULL, error);
}

/* A backend does not notice in the middle of a statement that its client has gone. */
static bool await_backends(PGconn *connection, GError **error)
{
    bool alone = false;
    if (!sql_await_alone(connection, BACKEND_EXIT_MS, &alone, error))
        return false;
    if (alone)
        return true;
    return sql_run(connection, "SELECT pg_terminate_backend(pid) FROM " SQL_OTHER_BACKENDS,
                   error) &&
           sql_await_alone(connection, TERMINATED_EXIT_MS, &alone, error) &&
           (alone || fail(error, "the workload's backends do not exit"));
}

static void add_usage(const Counters *counters, const ProbeTarget *target, GHashTable *living)
{
    g_autoptr(GHashTable) ours = g_hash_table_new(NULL, NULL);
    foreach_item (const pid_t, pid, target->probe_backends)
        g_hash_table_add(ours, GINT_TO_POINTER(*pid));
    foreach_quantity (counter) {
        if (!counter->proc)
            continue;
        /* Where a parent does not show its reaped children's counts, we know only those we saw. */
        GHashTable *seen = counter->proc->omits_children ? counters->latest : NULL;
        if (seen && server_has_passing_backends(counters->server))
            continue;
        double growth = usage_sum(seen ? seen : living, counter, NULL) -
                        usage_sum(counters->first, counter, seen);
        double of_probes =
            usage_sum(counters->latest, counter, ours) - usage_sum(counters->first, counter, ours);
        counter_add_growth(counter, target->span, growth - of_probes);
    }
}

static void add_statistics(const PGresult *before, const PGresult *after, CellRun *run, Span *span)
{
    bool wrote = run_wrote(run); /* in an earlier step */
    for (int column = 0; column < PQnfields(after); column++) {
        const char *name = PQfname(after, column);
        double growth = (double)(g_ascii_strtoll(PQgetvalue(after, 0, column), NULL, 10) -
                                 g_ascii_strtoll(PQgetvalue(before, 0, column), NULL, 10));
        if (g_str_equal(name, STATISTIC_TRANSACTION_IDS) ||
            g_str_equal(name, STATISTIC_ROWS_WRITTEN))
            wrote = wrote || growth > 0;
        else
            counter_add_growth(quantity_row(name), span, growth);
    }
    dict_set(run->facts, FACT_WRITES, wrote ? "yes" : "no");
}

static void add_log(const Counters *counters, CellRun *run, Span *span)
{
    LogCounts counts =
        server_log_count(server_log_descriptor(counters->server), counters->log_bytes);
    span_add(span, TOTAL_LOGGED_ERRORS, (double)counts.errors);
    span_add(span, TOTAL_LOGGED_WARNINGS, (double)counts.warnings);
    if (counts.first_warning && !dict_get(run->facts, FACT_FIRST_WARNING))
        dict_set(run->facts, FACT_FIRST_WARNING, counts.first_warning);
    g_free(counts.first_warning);
}

static bool finish(const Probe *probe, GError **error)
{
    Counters *counters = probe->state;
    const ProbeTarget *target = probe->target;
    if (!(target->purpose == LOAD_WHOLE_STEP
              ? await_backends(counters->connection, error)
              : await_passing_backends(target, counters->connection, error)))
        return server_explain(counters->server, error);
    /* First, since asking for statistics makes other processes work. */
    GHashTable *living = look_at_family(probe);
    PGresult *statistics = statistics_read(counters->connection, error);
    if (!arena_keep(probe->arena, statistics, (GDestroyNotify)PQclear))
        return server_explain(counters->server, error);
    add_statistics(counters->statistics, statistics, target->run, target->span);
    add_usage(counters, target, living);
    add_log(counters, target->run, target->span);

    counters->statistics = statistics;
    counters->first = living;
    counters->log_bytes = server_log_size(server_log_descriptor(counters->server));
    g_hash_table_remove_all(counters->latest);
    return true;
}

const ProbeKind counters_probe = {
    .precedes_clients = true,
    .begin = begin,
    .before_disconnect = note_processes,
    .finish = finish,
};

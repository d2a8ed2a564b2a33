#include "collector/probes/statistics.h"

#include "collector/process/interrupt.h"
#include "collector/process/proc.h"
#include "collector/server/sql.h"

#include <stdlib.h>

#define LATEST G_MAXINT
#define CHECKPOINTER_WAIT_MS 100
#define COLLECTOR_POLL_MS 10
#define COLLECTOR_WAIT_SECONDS 15

#define USERS_OWN "oid >= 16384"
#define OVER_TABLES(expression)                                                                    \
    "SELECT sum(" expression ") FROM pg_class WHERE relkind IN ('r', 'm', 't')"
#define OF_DATABASE(expression) "SELECT sum(" expression ") FROM our_database"
/* Unlike pg_relation_size, this opens and locks no relation, which matters with thousands. */
#define SIZE_OF(kinds)                                                                             \
    "SELECT sum(size) FROM files WHERE node IN"                                                    \
    " (SELECT relfilenode::text FROM pg_class WHERE relkind IN (" kinds ") AND " USERS_OWN ")"

/*
 * As of a connection's first reading. A table that the workload makes and drops takes its counts
 * with it, so what is left of such tables at the end would not grow with the transactions.
 */
#define NEWEST_TABLE                                                                               \
    "coalesce(current_setting('tpsdiff.newest_table', true),"                                      \
    " set_config('tpsdiff.newest_table', (SELECT max(oid) FROM pg_class)::text, false))"

#define SOURCES                                                                                    \
    "WITH our_database AS (SELECT * FROM pg_stat_database WHERE datname = current_database()),"    \
    " newest AS (SELECT " NEWEST_TABLE "::oid AS oid),"                                            \
    " files AS MATERIALIZED (SELECT split_part(name, '.', 1) AS node,"                             \
    "  (pg_stat_file(format('base/%s/%s', datid, name), true)).size"                               \
    "  FROM our_database, pg_ls_dir('base/' || datid) name WHERE name ~ '^[0-9]{5}[0-9.]*$')"

static const struct {
    const char *name;
    int first_major;
    int last_major;
    const char *query;
} statistics[] = {
    {"wal_bytes", 0, LATEST, "SELECT pg_current_wal_insert_lsn() - '0/0'"},
    {"wal_records", 14, LATEST, "SELECT wal_records FROM pg_stat_wal"},
    {"wal_fpi", 14, LATEST, "SELECT wal_fpi FROM pg_stat_wal"},
    {"checkpoints", 0, 16, "SELECT checkpoints_timed + checkpoints_req FROM pg_stat_bgwriter"},
    {"checkpoints", 17, LATEST, "SELECT num_timed + num_requested FROM pg_stat_checkpointer"},
    {"autovacuums", 0, LATEST, OVER_TABLES("pg_stat_get_autovacuum_count(oid)")},
    {"autoanalyzes", 0, LATEST, OVER_TABLES("pg_stat_get_autoanalyze_count(oid)")},
    {"updates", 0, LATEST, OVER_TABLES("pg_stat_get_tuples_updated(oid)") " AND " USERS_OWN},
    {"hot_updates", 0, LATEST,
     OVER_TABLES("pg_stat_get_tuples_hot_updated(oid)") " AND " USERS_OWN},
    {"rows_changed", 0, LATEST,
     "SELECT sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)"
     " + pg_stat_get_tuples_deleted(oid)) FROM pg_class WHERE relkind IN ('r', 'm')"
     " AND " USERS_OWN " AND oid <= (SELECT oid FROM newest)"},
    {"server_transactions", 0, LATEST, OF_DATABASE("xact_commit + xact_rollback")},
    {"buffer_hits", 0, LATEST, OF_DATABASE("blks_hit")},
    {"buffer_reads", 0, LATEST, OF_DATABASE("blks_read")},
    /* buffers_backend includes the blocks that extend a relation, so the later versions do too. */
    {"buffer_writes", 0, 15,
     "SELECT buffers_checkpoint + buffers_clean + buffers_backend FROM pg_stat_bgwriter"},
    {"buffer_writes", 16, 17,
     "SELECT sum(writes) + sum(extends) FROM pg_stat_io WHERE object = 'relation'"},
    {"buffer_writes", 18, LATEST,
     "SELECT sum(writes) + sum(extend_bytes) / current_setting('block_size')::int"
     " FROM pg_stat_io WHERE object = 'relation'"},
    {"fsyncs", 14, 15, "SELECT wal_sync FROM pg_stat_wal"},
    /* pg_stat_io counts the calls that fsync=off skips. */
    {"fsyncs", 16, 17,
     "SELECT (sum(fsyncs) + (SELECT wal_sync FROM pg_stat_wal))"
     " * current_setting('fsync')::bool::int FROM pg_stat_io"},
    {"fsyncs", 18, LATEST,
     "SELECT sum(fsyncs) * current_setting('fsync')::bool::int FROM pg_stat_io"},
    {"temp_files", 0, LATEST, OF_DATABASE("temp_files")},
    {"temp_bytes", 0, LATEST, OF_DATABASE("temp_bytes")},
    {"table_growth_bytes", 0, LATEST, SIZE_OF("'r', 'm', 't'")},
    {"index_growth_bytes", 0, LATEST, SIZE_OF("'i'")},
    {STATISTIC_TRANSACTION_IDS, 0, LATEST, "SELECT txid_snapshot_xmax(txid_current_snapshot())"},
    {STATISTIC_ROWS_WRITTEN, 0, LATEST, OF_DATABASE("tup_inserted + tup_updated + tup_deleted")},
};

static double times_slept(const char *pid)
{
    g_autofree char *status = proc_read("/proc/%d/status", atoi(pid));
    return proc_number(status, "voluntary_ctxt_switches");
}

/* Before 16 the checkpointer reports the backends' writes, and only when something wakes it. */
static bool wake_checkpointer(PGconn *connection, GError **error)
{
    g_autofree char *pid = sql_value(
        connection,
        "SELECT pid FROM pg_stat_get_activity(NULL) WHERE backend_type = 'checkpointer'", error);
    if (!pid)
        return false;
    double before = times_slept(pid);
    if (!sql_run(connection, "SELECT pg_reload_conf()", error))
        return false;
    for (int waited = 0; waited < CHECKPOINTER_WAIT_MS && times_slept(pid) == before; waited++)
        if (interruptible_wait(-1, 0, 1, error) == WAIT_INTERRUPTED)
            return false;
    return true;
}

/* Before 15 a backend makes do with statistics that are up to half a second old. */
static bool await_collector(PGconn *connection, GError **error)
{
    g_autofree char *now = sql_value(connection, "SELECT extract(epoch FROM now())", error);
    if (!now)
        return false;
    gint64 deadline = g_get_monotonic_time() + COLLECTOR_WAIT_SECONDS * G_TIME_SPAN_SECOND;
    while (g_get_monotonic_time() < deadline) {
        g_autofree char *written =
            sql_value(connection,
                      "SELECT extract(epoch FROM pg_stat_get_snapshot_timestamp())"
                      " WHERE pg_stat_get_db_xact_commit(0) IS NOT NULL",
                      error);
        if (!written)
            return false;
        if (g_ascii_strtod(written, NULL) >= g_ascii_strtod(now, NULL))
            return true;
        if (interruptible_wait(-1, 0, COLLECTOR_POLL_MS, error) == WAIT_INTERRUPTED)
            return false;
    }
    fail(error, "the server's statistics collector does not answer");
    return with_hint(error, "Before PostgreSQL 15 it needs UDP on a working loopback interface.");
}

static void append_column(GString *query, size_t statistic, int major)
{
    if (major >= statistics[statistic].first_major && major <= statistics[statistic].last_major)
        g_string_append_printf(query, " coalesce((%s), 0) AS %s,", statistics[statistic].query,
                               statistics[statistic].name);
}

char *statistics_passive_query(int major)
{
    static const char *const passive[] = {"wal_records", "wal_fpi",      "checkpoints",
                                          "buffer_hits", "buffer_reads", "fsyncs",
                                          "temp_files",  "temp_bytes",   NULL};
    GString *query = g_string_new("WITH our_database AS (SELECT * FROM pg_stat_database) SELECT");
    for (size_t i = 0; i < G_N_ELEMENTS(statistics); i++)
        if (g_strv_contains(passive, statistics[i].name) ||
            (major >= 16 && g_str_equal(statistics[i].name, "buffer_writes")))
            append_column(query, i, major);
    g_string_append(query, " CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()"
                           " ELSE pg_current_wal_insert_lsn() END - '0/0' AS wal_bytes");
    return g_string_free(query, FALSE);
}

PGresult *statistics_read(PGconn *connection, GError **error)
{
    int major = PQserverVersion(connection) / 10000;
    if ((major < 16 && !wake_checkpointer(connection, error)) ||
        (major < 15 && !await_collector(connection, error)))
        return NULL;
    g_autoptr(GString) query = g_string_new(SOURCES " SELECT");
    for (size_t i = 0; i < G_N_ELEMENTS(statistics); i++)
        append_column(query, i, major);
    g_string_truncate(query, query->len - 1);
    return sql_query(connection, query->str, error);
}

#include "collector/server/maintenance.h"

#include "collector/process/child.h"
#include "collector/server/prewarm.h"
#include "collector/server/sql.h"
#include "collector/server/timeout.h"

#include <math.h>

/* A table that comes due in fewer of autovacuum's visits than this costs next to nothing. */
#define RAREST_VISIT 0.05
/* What a table costs to visit, however small it is. */
#define PAGES_PER_TABLE 100

#define OPTIONS                                                                                    \
    "-c application_name=tpsdiff-maintenance -c search_path=pg_catalog -c jit=off"                 \
    " -c max_parallel_workers_per_gather=0 -c max_parallel_maintenance_workers=0"                  \
    " -c statement_timeout=0 -c lock_timeout=0 -c default_transaction_read_only=off"               \
    " -c client_min_messages=error -c log_min_messages=error"

#define SETTING(name) "(SELECT setting::float8 FROM pg_settings WHERE name = '" name "')"

static const char read_settings[] = "SELECT " SETTING("shared_buffers") ", " SETTING(
    "max_wal_size") " * 1048576"
                    " / (1 + " SETTING("checkpoint_completion_target") "), " SETTING(
                        "checkpoint_timeout") ", " SETTING("autovacuum_naptime") " * "
                                                                                 "(current_setting("
                                                                                 "'autovacuum')::"
                                                                                 "bool"
                                                                                 " AND "
                                                                                 "current_setting('"
                                                                                 "track_counts')::"
                                                                                 "bool)::int";

#define USERS_TABLES                                                                               \
    "pg_class WHERE relkind IN ('r', 'm', 't') AND relpersistence <> 't' AND oid >= 16384"

/*
 * For each table, how far it has come towards a vacuum for dead rows, a vacuum for inserted rows
 * (from 13), and an analyze. At 1 it is due. The table's own options go before the settings.
 */
#define OPTION(name)                                                                               \
    "coalesce((SELECT option_value FROM pg_options_to_table(reloptions)"                           \
    " WHERE option_name = 'autovacuum_" name "'), current_setting('autovacuum_" name "', true))"
#define THRESHOLD(kind)                                                                            \
    "(1 + nullif(" OPTION(kind "_threshold") "::float8, -1) + " OPTION(                            \
        kind "_scale_factor") "::float8 * greatest(reltuples, 0))"
static const char read_tables[] =
    "SELECT oid, oid::regclass, relpages,"
    " pg_stat_get_dead_tuples(oid) / " THRESHOLD(
        "vacuum") ","
                  " %s / " THRESHOLD(
                      "vacuum_insert") ","
                                       " (relkind <> 't')::int * "
                                       "pg_stat_get_mod_since_analyze(oid) / " THRESHOLD(
                                           "analyze") " FROM " USERS_TABLES
                                                      " AND coalesce(" OPTION(
                                                          "enabled") "::bool, true)"
                                                                     " AND "
                                                                     "pg_stat_get_tuples_inserted("
                                                                     "oid) + "
                                                                     "pg_stat_get_tuples_updated("
                                                                     "oid)"
                                                                     " + "
                                                                     "pg_stat_get_tuples_deleted("
                                                                     "oid) > 0 ORDER BY 1";
enum { COLUMN_OID, COLUMN_NAME, COLUMN_PAGES, COLUMN_DEAD, COLUMN_INSERTED, COLUMN_CHANGED };

/* The WAL segments that so many more bytes would need and that are not there, with their size. */
static const char missing_segments[] =
    "SELECT current_setting('data_directory') || '/pg_wal/' || name, size"
    " FROM CAST(" SETTING(
        "wal_segment_size") " AS int8) size,"
                            " generate_series(1, ceil(least(%.0f, " SETTING(
                                "max_wal_size") " * 1048576) / size)::int) n,"
                                                " CAST(pg_current_wal_insert_lsn() - '0/0' + n * "
                                                "size AS int8) place,"
                                                " pg_walfile_name((to_hex(place >> 32) || '/' || "
                                                "to_hex(place & 4294967295))::pg_lsn) name"
                                                " WHERE current_setting('wal_recycle')::bool AND "
                                                "name NOT IN (SELECT name FROM pg_ls_waldir())";

struct Maintenance {
    Arena *arena;
    PGconn *connection;
    CycleSettings settings;
    const PGresult *marked;
    GHashTable *marked_rows; /* a table's OID -> its row there, plus 1 */
};

static double number_at(const PGresult *result, int row, int column)
{
    return g_ascii_strtod(PQgetvalue(result, row, column), NULL);
}

Maintenance *maintenance_connect(Arena *arena, Server *server, GError **error)
{
    PGconn *connection = server_connect_with(server, DATABASE_NAME, OPTIONS, error);
    if (!arena_keep(arena, connection, (GDestroyNotify)PQfinish) ||
        !sql_never_time_out(connection, error))
        return NULL;
    sql_set_timeout(connection, timeout_seconds(TIMEOUT_FOR_UNKNOWN));
    g_autoptr(PGresult) row = sql_query(connection, read_settings, error);
    if (!row)
        return NULL;
    Maintenance *maintenance = arena_make(arena, Maintenance);
    *maintenance = (Maintenance){.arena = arena,
                                 .connection = connection,
                                 .settings = {number_at(row, 0, 0), number_at(row, 0, 1),
                                              number_at(row, 0, 2), number_at(row, 0, 3)}};
    return maintenance;
}

pid_t maintenance_backend(const Maintenance *maintenance)
{
    return PQbackendPID(maintenance->connection);
}

int maintenance_major(const Maintenance *maintenance)
{
    return PQserverVersion(maintenance->connection) / 10000;
}

const CycleSettings *maintenance_settings(const Maintenance *maintenance)
{
    return &maintenance->settings;
}

bool maintenance_prewarm(Maintenance *maintenance, GError **error)
{
    return prewarm_buffers(maintenance->connection, error);
}

bool maintenance_updated_pages(Maintenance *maintenance, double *pages, GError **error)
{
    g_autoptr(PGresult) sum = sql_query(maintenance->connection,
                                        "SELECT sum(relpages) FROM " USERS_TABLES
                                        " AND pg_stat_get_tuples_updated(oid) > 0",
                                        error);
    *pages = sum ? number_at(sum, 0, 0) : 0;
    return sum != NULL;
}

static const PGresult *tables_now(Maintenance *maintenance, GError **error)
{
    bool counts_inserts = maintenance_major(maintenance) >= 13;
    g_autofree char *query =
        g_strdup_printf(read_tables, counts_inserts ? "pg_stat_get_ins_since_vacuum(oid)" : "0");
    return arena_keep(maintenance->arena, sql_query(maintenance->connection, query, error),
                      (GDestroyNotify)PQclear);
}

bool maintenance_mark(Maintenance *maintenance, GError **error)
{
    const PGresult *tables = maintenance->marked = tables_now(maintenance, error);
    maintenance->marked_rows = arena_table(maintenance->arena, g_str_hash, g_str_equal, NULL);
    for (int row = 0; row < PQntuples(tables); row++)
        g_hash_table_insert(maintenance->marked_rows, PQgetvalue(tables, row, COLUMN_OID),
                            GINT_TO_POINTER(row + 1));
    return tables != NULL;
}

/* In what share of its visits autovacuum would find the table due, for the reason in a column. */
static double share_of_visits(const Maintenance *maintenance, const PGresult *now, int row,
                              int column, double seconds)
{
    const char *oid = PQgetvalue(now, row, COLUMN_OID);
    int marked = GPOINTER_TO_INT(g_hash_table_lookup(maintenance->marked_rows, oid)) - 1;
    /* The load has just made this table, and will most likely drop it before any visit. */
    if (marked < 0)
        return 0;
    double level = number_at(now, row, column);
    double growth = level - number_at(maintenance->marked, marked, column);
    return level >= 1 ? 1 : fmin(1, growth / seconds * maintenance->settings.autovacuum_seconds);
}

const GPtrArray *maintenance_due(Maintenance *maintenance, double seconds, double *per_second,
                                 GError **error)
{
    static const struct {
        const char *command;
        int reasons[2];
    } jobs[] = {{"VACUUM", {COLUMN_DEAD, COLUMN_INSERTED}},
                {"ANALYZE", {COLUMN_CHANGED, COLUMN_CHANGED}}};
    const PGresult *now = tables_now(maintenance, error);
    double naptime = maintenance->settings.autovacuum_seconds;
    GPtrArray *statements = arena_list(maintenance->arena);
    double pages = 0;
    double pages_per_visit = 0;
    for (size_t job = 0; job < G_N_ELEMENTS(jobs) && naptime > 0; job++) {
        g_autoptr(GString) tables = g_string_new(NULL);
        for (int row = 0; row < PQntuples(now); row++) {
            double share =
                fmax(share_of_visits(maintenance, now, row, jobs[job].reasons[0], seconds),
                     share_of_visits(maintenance, now, row, jobs[job].reasons[1], seconds));
            if (!(share >= RAREST_VISIT))
                continue;
            g_string_append_printf(tables, ",%s", PQgetvalue(now, row, COLUMN_NAME));
            pages += PAGES_PER_TABLE + number_at(now, row, COLUMN_PAGES);
            pages_per_visit += share * (PAGES_PER_TABLE + number_at(now, row, COLUMN_PAGES));
        }
        if (tables->len > 0)
            g_ptr_array_add(statements,
                            (char *)arena_printf(maintenance->arena, "%s (SKIP_LOCKED) %s",
                                                 jobs[job].command, tables->str + 1));
    }
    *per_second = pages > 0 ? pages_per_visit / pages / naptime : 0;
    return now ? statements : NULL;
}

bool maintenance_provide_wal(Maintenance *maintenance, Guardian *guardian, double bytes,
                             GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autofree char *query = g_strdup_printf(missing_segments, bytes);
    g_autoptr(PGresult) segments = sql_query(maintenance->connection, query, error);
    for (int row = 0; row < PQntuples(segments); row++) {
        const char *path = PQgetvalue(segments, row, 0);
        const char *draft = arena_printf(scratch, "%s.draft", path);
        const char *const *fill = ARGV(
            "dd", "if=/dev/zero", arena_printf(scratch, "of=%s", draft), "bs=256k", "conv=fsync",
            "iflag=count_bytes", arena_printf(scratch, "count=%s", PQgetvalue(segments, row, 1)));
        if (!child_run(guardian, &(Launch){.argv = fill}, error))
            return false;
        /* This fails only if a background script has just had the server make the same one. */
        child_run(guardian, &(Launch){.argv = ARGV("mv", "--no-clobber", draft, path)}, NULL);
    }
    return segments != NULL;
}

/* The load may drop a table after we have chosen it. */
static bool take_result(const Maintenance *maintenance, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(PGresult) result = sql_result(maintenance->connection, &failure);
    if (result || error_is(failure, ERROR_NO_TABLE))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool maintenance_run(Maintenance *maintenance, const char *sql, GError **error)
{
    return maintenance_send(maintenance, sql, error) && take_result(maintenance, error);
}

bool maintenance_send(Maintenance *maintenance, const char *sql, GError **error)
{
    return sql_send(maintenance->connection, sql, error);
}

bool maintenance_poll(Maintenance *maintenance, bool *done, GError **error)
{
    PGconn *connection = maintenance->connection;
    *done = !PQconsumeInput(connection) || !PQisBusy(connection);
    return !*done || take_result(maintenance, error);
}

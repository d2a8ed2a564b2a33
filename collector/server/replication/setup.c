/* Makes one server follow another. */
#include "collector/process/child.h"
#include "collector/process/interrupt.h"
#include "collector/server/lifecycle.h"
#include "collector/server/replication/replication.h"
#include "collector/server/sql.h"
#include "collector/server/timeout.h"
#include "model/replica.h"
#include "model/step.h"

/* Of the slot, the publication and the subscription, and the one for synchronous_standby_names. */
#define NAME "replica"
#define SYNCHRONOUS "synchronous_standby_names"
#define STREAMING_SECONDS 60
#define RELOAD_SECONDS 10
#define OUR_SENDER                                                                                 \
    "pg_stat_replication WHERE pid = (SELECT active_pid FROM pg_replication_slots"                 \
    " WHERE slot_name = '" NAME "')"

static bool is_standby(const Cell *cell)
{
    return cell->replica.kind == REPLICA_STANDBY;
}

/* The timeouts would end replication while a backlog builds up. */
static Cell *with_our_settings(Arena *arena, const Cell *cell)
{
    Cell *copy = arena_make(arena, Cell);
    *copy = *cell;
    copy->settings = dict_new(arena);
    dict_set(copy->settings, "wal_sender_timeout", "0");
    dict_set(copy->settings, "wal_receiver_timeout", "0");
    for (guint i = 0; i < cell->settings->count; i++) {
        DictEntry setting = cell->settings->items[i];
        if (!g_str_equal(setting.name, SYNCHRONOUS))
            dict_set(copy->settings, setting.name, setting.value);
    }
    return copy;
}

static void set_unless_given(Dict *settings, const char *name, const char *value)
{
    if (!dict_get(settings, name))
        dict_set(settings, name, value);
}

const Cell *replication_primary_cell(Arena *arena, const Cell *cell)
{
    Cell *primary = with_our_settings(arena, cell);
    if (!is_standby(cell))
        set_unless_given(primary->settings, "wal_level", "logical");
    return primary;
}

static const char *source_conninfo(Arena *arena, const Server *primary)
{
    return arena_printf(arena, "%s application_name=" NAME, server_conninfo(primary));
}

const Cell *replication_replica_cell(Arena *arena, const Cell *cell, const Server *primary)
{
    Cell *replica = with_our_settings(arena, cell_of_replica(arena, cell));
    if (workload_restarts(&cell->workload))
        set_unless_given(replica->settings, "wal_retrieve_retry_interval", "100ms");
    if (is_standby(cell)) {
        dict_set(replica->settings, "primary_conninfo", source_conninfo(arena, primary));
        dict_set(replica->settings, "primary_slot_name", NAME);
    }
    return replica;
}

bool replication_prepare_primary(const Cache *cache, const Install *install, const Cell *cell,
                                 const char *data_path, GError **error)
{
    if (!is_standby(cell))
        return true;
    g_autoptr(Arena) arena = arena_new();
    Cell *plain = with_our_settings(arena, cell);
    plain->transport = TRANSPORT_UNIX;
    plain->authentication = AUTH_TRUST;
    g_autoptr(Server) server = server_new(cache, install, data_path, plain, NULL, error);
    return server && server_release(server, error) && server_await_ready(server, error) &&
           server_shut_down(server, error);
}

static bool publish(const Replication *replication, GError **error)
{
    g_autoptr(PGconn) primary = replication_connect(replication->primary, DATABASE_NAME, error);
    if (!primary)
        return false;
    if (is_standby(replication->cell))
        return sql_run(primary, "SELECT pg_create_physical_replication_slot('" NAME "', true)",
                       error);
    return sql_run(primary, "CREATE PUBLICATION " NAME " FOR ALL TABLES", error) &&
           sql_run(primary, "SELECT pg_create_logical_replication_slot('" NAME "', 'pgoutput')",
                   error);
}

typedef char *Quoter(PGconn *connection, const char *text, size_t length);

static void append_quoted(GString *sql, PGconn *connection, Quoter *quote, const char *text)
{
    char *quoted = quote(connection, text, strlen(text));
    g_string_append(sql, quoted ? quoted : "");
    PQfreemem(quoted);
}

/* The subscriber has the data already, and nothing has changed since the slot was made. */
static bool subscribe(const Replication *replication, GError **error)
{
    g_autoptr(PGconn) replica = replication_connect(replication->replica, DATABASE_NAME, error);
    if (!replica)
        return false;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) sql = g_string_new("CREATE SUBSCRIPTION " NAME " CONNECTION ");
    append_quoted(sql, replica, PQescapeLiteral, source_conninfo(arena, replication->primary));
    g_string_append(sql, " PUBLICATION " NAME " WITH (copy_data = false, create_slot = false");
    const Dict *options = replication->cell->replica.subscription;
    for (guint i = 0; i < options->count; i++) {
        append_quoted(g_string_append(sql, ", "), replica, PQescapeIdentifier,
                      options->items[i].name);
        append_quoted(g_string_append(sql, " = "), replica, PQescapeLiteral,
                      options->items[i].value);
    }
    return sql_run(replica, g_string_append(sql, ")")->str, error);
}

bool replication_start(Replication *replication, Guardian *guardian, GError **error)
{
    Server *replica = replication->replica;
    bool standby = is_standby(replication->cell);
    Launch mark = {.argv = ARGV("touch", "standby.signal"), .directory = server_data_path(replica)};
    if (!publish(replication, error))
        return false;
    bool started = (!standby || child_run(guardian, &mark, error)) &&
                   server_release(replica, error) && server_await_ready(replica, error) &&
                   (standby || subscribe(replication, error));
    if (!started && standby && replica_has_own_build(&replication->cell->replica))
        with_hint(error,
                  "A standby needs the catalog version of its primary. A subscriber does not.");
    return started ? replication_await_streaming(replication, error)
                   : replication_explain(replication, error);
}

/* Runs the query until it has a value, and returns that as a number; or 0 on failure. */
static int await_number(const Replication *replication, Server *server, const char *query,
                        int seconds, const char *complaint, GError **error)
{
    g_autoptr(PGconn) connection = replication_connect(server, "postgres", error);
    gint64 deadline = g_get_monotonic_time() + timeout_seconds(seconds) * G_TIME_SPAN_SECOND;
    while (connection) {
        g_autofree char *value = sql_value(connection, query, error);
        if (!value || *value)
            return value ? (int)g_ascii_strtoll(value, NULL, 10) : 0;
        if (!replication_check(replication, error))
            break;
        if (g_get_monotonic_time() > deadline)
            return fail_timed_out(error, complaint, timeout_seconds(seconds));
        if (interruptible_wait(-1, 0, 1, error) == WAIT_INTERRUPTED)
            break;
    }
    return 0;
}

bool replication_await_streaming(Replication *replication, GError **error)
{
    static const char complaint[] = "it had not begun to stream";
    bool standby = is_standby(replication->cell);
    replication->applier = 0;
    replication->sender =
        await_number(replication, replication->primary,
                     "SELECT pid FROM " OUR_SENDER " AND state IN ('catchup', 'streaming')",
                     STREAMING_SECONDS, complaint, error);
    pid_t receiver =
        replication->sender
            ? await_number(replication, replication->replica,
                           standby ? "SELECT pid FROM pg_stat_wal_receiver"
                                   : "SELECT pid FROM pg_stat_subscription WHERE subname = '" NAME
                                     "' AND received_lsn IS NOT NULL",
                           STREAMING_SECONDS, complaint, error)
            : 0;
    if (!receiver)
        return replication_explain(replication, error);
    replication->receiver = standby ? receiver : 0;
    replication->applier = standby ? await_number(replication, replication->replica,
                                                  "SELECT pid FROM pg_stat_activity"
                                                  " WHERE backend_type = 'startup'",
                                                  STREAMING_SECONDS, complaint, error)
                                   : receiver;
    return replication->applier || replication_explain(replication, error);
}

bool replication_set_synchronous(const Replication *replication, bool on, GError **error)
{
    const char *names = dict_get(replication->cell->settings, SYNCHRONOUS);
    if (!names || !*names)
        return true;
    g_autoptr(PGconn) primary = replication_connect(replication->primary, "postgres", error);
    if (!primary)
        return false;
    g_autoptr(GString) sql = g_string_new("ALTER SYSTEM SET " SYNCHRONOUS " = ");
    append_quoted(sql, primary, PQescapeLiteral, on ? names : "");
    if (!sql_run(primary, sql->str, error) || !sql_run(primary, "SELECT pg_reload_conf()", error))
        return false;
    if (!replication->replica ||
        await_number(replication, replication->primary,
                     on ? "SELECT pid FROM " OUR_SENDER " AND sync_priority > 0"
                        : "SELECT pid FROM " OUR_SENDER " AND sync_priority = 0",
                     RELOAD_SECONDS, SYNCHRONOUS " had not taken effect", error))
        return true;
    return with_hint(error, "Set it to * or to " NAME ".");
}

bool replication_undo(const Replication *replication, GError **error)
{
    g_autoptr(PGconn) primary = replication_connect(replication->primary, DATABASE_NAME, error);
    return primary && replication_set_synchronous(replication, false, error) &&
           await_number(replication, replication->primary,
                        "SELECT 1 FROM pg_replication_slots WHERE slot_name = '" NAME
                        "' AND NOT active",
                        STREAMING_SECONDS, "the WAL sender had not ended", error) &&
           sql_run(primary, "SELECT pg_drop_replication_slot('" NAME "')", error) &&
           sql_run(primary, "DROP PUBLICATION IF EXISTS " NAME, error);
}

/* How far a replica has come; waiting for it, and holding it back. */
#include "collector/process/interrupt.h"
#include "collector/process/proc.h"
#include "collector/server/replication/replication.h"
#include "collector/server/server_log.h"
#include "collector/server/sql.h"
#include "collector/server/timeout.h"
#include "model/replica.h"

#include <signal.h>

#define OPTIONS                                                                                    \
    "-c application_name=tpsdiff-replication -c search_path=pg_catalog -c jit=off"                 \
    " -c synchronous_commit=local -c statement_timeout=0 -c lock_timeout=0 -c track_counts=off"    \
    " -c default_transaction_read_only=off -c default_transaction_isolation=read\\ committed"      \
    " -c log_statement=none -c log_min_duration_statement=-1 -c client_min_messages=error"

/* The wait can be timed, so its end is seen within half a percent of its length. */
#define LOOKS_PER_ELAPSED 200
#define LONGEST_PAUSE_US 2000
#define SHORTEST_PAUSE_US 20
#define STILL_SECONDS                                                                              \
    600 /* one record can take long, as the commit of a large transaction does                     \
         */
#define LEAST_WAL_BYTES (64 << 10)
#define LAST_LINES 8
#define CRASH_REPORT_MS 250
#define PARENT_FIELD 4

PGconn *replication_connect(Server *server, const char *database, GError **error)
{
    g_autoptr(PGconn) connection = server_connect_with(server, database, OPTIONS, error);
    if (!connection)
        return NULL;
    sql_set_timeout(connection, timeout_seconds(TIMEOUT_FOR_ANSWER));
    return sql_never_time_out(connection, error) ? g_steal_pointer(&connection) : NULL;
}

/* An apply worker notes a message's position as it takes it up, when all before it is applied. */
char *replication_position_sql(const Replication *replication)
{
    if (replication->receiver)
        return g_strdup("pg_last_wal_replay_lsn()");
    return g_strdup_printf(
        "(SELECT received_lsn FROM pg_stat_get_subscription(NULL) WHERE pid = %d)",
        replication->applier);
}

static bool read_lsn(PGconn *connection, const char *expression, Lsn *lsn, GError **error)
{
    g_autofree char *query = g_strdup_printf("SELECT %s - '0/0'", expression);
    g_autofree char *value = sql_value(connection, query, error);
    *lsn = value ? g_ascii_strtoull(value, NULL, 10) : 0;
    return value != NULL;
}

/* The message is in another database, so a subscriber hears of it only by a keepalive. */
bool replication_mark(const Replication *replication, WalMark *mark, GError **error)
{
    static const char query[] =
        "SELECT pg_logical_emit_message(true, 'tpsdiff', '') - '0/0', txid_current()";
    g_autoptr(PGconn) primary = replication_connect(replication->primary, "postgres", error);
    g_autoptr(PGresult) row = primary ? sql_query(primary, query, error) : NULL;
    if (row)
        *mark = (WalMark){g_ascii_strtoull(PQgetvalue(row, 0, 0), NULL, 10),
                          g_ascii_strtoull(PQgetvalue(row, 0, 1), NULL, 10)};
    return row != NULL;
}

/* A vacuum takes no transaction id, and only a standby replays it. */
bool replication_has_work(const Replication *replication, WalMark from, WalMark to)
{
    return to.transaction_id > from.transaction_id + 1 ||
           (replication->receiver && to.lsn - from.lsn >= LEAST_WAL_BYTES);
}

static bool await_lsn(const Replication *replication, PGconn *replica, const char *expression,
                      Lsn goal, double seconds, Lsn *position, GError **error)
{
    gint64 began_us = g_get_monotonic_time();
    gint64 moved_us = began_us;
    for (Lsn last = 0;; last = *position) {
        if (!read_lsn(replica, expression, position, error))
            return replication_explain(replication, error);
        gint64 now_us = g_get_monotonic_time();
        if (*position >= goal || (seconds > 0 && (now_us - began_us) / 1e6 >= seconds))
            return true;
        if (!interrupt_check(error))
            return false;
        if (*position != last)
            moved_us = now_us;
        else if (!replication_check(replication, error))
            return false;
        if (now_us - moved_us > timeout_seconds(STILL_SECONDS) * G_TIME_SPAN_SECOND) {
            fail_timed_out(error, "it had applied nothing more", timeout_seconds(STILL_SECONDS));
            return replication_explain(replication, error);
        }
        g_usleep(
            CLAMP((now_us - began_us) / LOOKS_PER_ELAPSED, SHORTEST_PAUSE_US, LONGEST_PAUSE_US));
    }
}

bool replication_await(const Replication *replication, PGconn *replica, Lsn goal, double seconds,
                       Lsn *position, GError **error)
{
    g_autofree char *expression = replication_position_sql(replication);
    return await_lsn(replication, replica, expression, goal, seconds, position, error);
}

bool replication_await_receipt(const Replication *replication, PGconn *replica, Lsn end,
                               GError **error)
{
    return !replication->receiver ||
           await_lsn(replication, replica, "pg_last_wal_receive_lsn()", end, 0, &(Lsn){0}, error);
}

bool replication_catch_up(const Replication *replication, WalMark *mark, GError **error)
{
    WalMark end = {0};
    if (!replication_mark(replication, &end, error))
        return false;
    if (mark)
        *mark = end;
    g_autoptr(PGconn) replica = replication_connect(replication->replica, "postgres", error);
    return replica ? replication_await(replication, replica, end.lsn, 0, &(Lsn){0}, error)
                   : replication_explain(replication, error);
}

/* A pid that has been reused is not the postmaster's child. */
static bool is_replicas(const Replication *replication, pid_t pid)
{
    g_autofree char *stat = proc_read("/proc/%d/stat", pid);
    return stat && proc_stat_field(stat, PARENT_FIELD) == server_pid(replication->replica);
}

static void signal_appliers(const Replication *replication, int number)
{
    if (!replication->applier || !is_replicas(replication, replication->applier))
        return;
    kill(replication->applier, number);
    if (replication->receiver)
        return;
    g_autoptr(GArray) children = proc_children(server_pid(replication->replica));
    foreach_item (const pid_t, pid, children) {
        g_autofree char *title = proc_read("/proc/%d/cmdline", *pid);
        if (title && strstr(title, "parallel apply worker"))
            kill(*pid, number);
    }
}

void replication_pause(const Replication *replication)
{
    signal_appliers(replication, SIGSTOP);
}

void replication_resume(const Replication *replication)
{
    signal_appliers(replication, SIGCONT);
}

bool replication_is_broken(const Replication *replication)
{
    return replication->replica &&
           (server_has_ended(replication->replica, 0) ||
            (replication->applier && !is_replicas(replication, replication->applier)));
}

bool replication_check(const Replication *replication, GError **error)
{
    bool is_broken = replication_is_broken(replication);
    /* An apply worker ends with its WAL sender, before the postmaster of that does. */
    if (server_has_ended(replication->primary, is_broken ? CRASH_REPORT_MS : 0)) {
        fail(error, "the primary stopped");
        return server_explain(replication->primary, error);
    }
    if (!is_broken)
        return true;
    fail(error, "it stopped applying the primary's changes");
    if (replication->cell->replica.kind == REPLICA_SUBSCRIBER &&
        !server_has_ended(replication->replica, 0))
        with_hint(error, "A subscriber follows no DDL, so make all tables in --init.");
    return replication_explain(replication, error);
}

bool replication_explain(const Replication *replication, GError **error)
{
    g_autofree char *prefix =
        g_strdup_printf("the %s: ", cell_server_name(replication->cell, PART_BACKLOG));
    if (!error || error_is(*error, ERROR_INTERRUPTED) ||
        g_str_has_prefix((*error)->message, prefix))
        return false;
    g_prefix_error(error, "%s", prefix);
    server_explain(replication->replica, error);
    if (error_detail(*error))
        return false;
    /* To the server, an applier's error is no trouble: it starts another. */
    g_autofree char *lines =
        server_log_last_lines(server_log_descriptor(replication->replica), LAST_LINES);
    return with_detail(error, "The server's log says:\n%s", lines);
}

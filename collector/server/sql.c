#include "collector/server/sql.h"

#include "collector/process/interrupt.h"
#include "collector/server/timeout.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define UNDEFINED_TABLE "42P01"
#define FATAL "FATAL:  "
#define TIMED_OUT "canceling statement due to statement timeout"

enum { LONGEST_QUOTE = 200, TRIES_TO_LIFT_A_TIMEOUT = 50 };

static void hint_at_farewell(const char *reason, GError **error)
{
    if (strstr(reason, "idle"))
        with_hint(error, "A side's connections are idle while the other side has its turn. Raise "
                         "that timeout, or leave it out.");
    else if (strstr(reason, "timeout"))
        with_hint(error, "Raise that timeout, or leave it out.");
    else if (strstr(reason, "administrator command"))
        with_hint(error, "Something called pg_terminate_backend(), sent the backend SIGTERM, or "
                         "shut the server down.");
}

bool sql_fail_lost(const PGconn *connection, const char *whose, GError **error)
{
    const char *said = PQerrorMessage(connection);
    const char *farewell = strstr(said, FATAL);
    if (!farewell) {
        fail(error, "the server dropped %s connection", whose);
        return with_detail(error, "%.*s", (int)strcspn(said, "\n"), said);
    }
    /* libpq goes on to guess at a crash, which this was not. */
    farewell += strlen(FATAL);
    g_autofree char *reason = g_strndup(farewell, strcspn(farewell, "\n"));
    fail(error, "the server closed %s connection: %s", whose, reason);
    hint_at_farewell(reason, error);
    return false;
}

static bool fail_connection(PGconn *connection, GError **error)
{
    return sql_fail_lost(connection, "tpsdiff's", error);
}

static bool fail_statement(PGconn *connection, const PGresult *result, GError **error)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    if (!message)
        return fail_connection(connection, error);
    fail(error, "%s", message);
    if (error && g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), UNDEFINED_TABLE) == 0)
        (*error)->code = ERROR_NO_TABLE;
    if (detail)
        with_detail(error, "%s", detail);
    return hint && with_hint(error, "%s", hint);
}

/* The timeout is kept as a socket option. That does nothing else: libpq never blocks in a read. */
void sql_set_timeout(PGconn *connection, int seconds)
{
    setsockopt(PQsocket(connection), SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = seconds},
               sizeof(struct timeval));
}

/* A broken connection ends the wait too: the next result then says what happened. */
/* A connection that was lost is no failure here, since its next result says so. */
static bool await_more(PGconn *connection, GError **error)
{
    struct timeval timeout = {0};
    getsockopt(PQsocket(connection), SOL_SOCKET, SO_RCVTIMEO, &timeout,
               &(socklen_t){sizeof timeout});
    int timeout_ms = timeout.tv_sec > 0 ? (int)timeout.tv_sec * 1000 : -1;
    WaitResult wait = interruptible_wait(PQsocket(connection), POLLIN, timeout_ms, error);
    if (wait == WAIT_TIMEOUT)
        return fail_timed_out(error, "the server had not answered", (double)timeout.tv_sec);
    return wait != WAIT_INTERRUPTED;
}

static bool await_input(PGconn *connection, GError **error)
{
    while (PQisBusy(connection)) {
        if (!await_more(connection, error))
            return false;
        if (!PQconsumeInput(connection))
            break;
    }
    return true;
}

bool sql_discard_copy(PGconn *connection, GError **error)
{
    char *row = NULL;
    for (int length; (length = PQgetCopyData(connection, &row, true)) >= 0;) {
        PQfreemem(row);
        if (length == 0 && !await_more(connection, error))
            return false;
        if (length == 0 && !PQconsumeInput(connection))
            break;
    }
    return true;
}

PGresult *sql_result(PGconn *connection, GError **error)
{
    g_autoptr(PGresult) kept = NULL;
    bool failed = false;
    while (PQresultStatus(kept) != PGRES_COPY_IN && PQresultStatus(kept) != PGRES_COPY_OUT) {
        if (!await_input(connection, error))
            return NULL;
        g_autoptr(PGresult) next = PQgetResult(connection);
        if (!next)
            break;
        if (failed)
            continue;
        PQclear(kept);
        kept = g_steal_pointer(&next);
        failed = PQresultStatus(kept) == PGRES_FATAL_ERROR;
    }
    if (kept && !failed)
        return g_steal_pointer(&kept);
    fail_statement(connection, kept, error);
    return NULL;
}

bool sql_send(PGconn *connection, const char *text, GError **error)
{
    return PQsendQuery(connection, text) || fail_connection(connection, error);
}

static bool hit_statement_timeout(const GError *error)
{
    return error && strstr(error->message, TIMED_OUT);
}

/* The user would look for a slow statement in the workload, where this one is not. */
static void explain_timeout(const char *text, GError **error)
{
    if (hit_statement_timeout(*error)) {
        g_prefix_error(error, "outside the measured load: ");
        with_hint(error, "Raise statement_timeout, or SET it in the script and not on the server.");
    } else if (!error_is(*error, ERROR_HUNG)) {
        return;
    }
    with_detail(error, "The statement was: %.*s%s", LONGEST_QUOTE, text,
                strlen(text) > LONGEST_QUOTE ? "..." : "");
}

PGresult *sql_query(PGconn *connection, const char *text, GError **error)
{
    PGresult *result = sql_send(connection, text, error) ? sql_result(connection, error) : NULL;
    if (!result && error)
        explain_timeout(text, error);
    return result;
}

bool sql_run(PGconn *connection, const char *text, GError **error)
{
    g_autoptr(PGresult) result = sql_query(connection, text, error);
    return result != NULL;
}

char *sql_value(PGconn *connection, const char *text, GError **error)
{
    g_autoptr(PGresult) result = sql_query(connection, text, error);
    if (!result)
        return NULL;
    return g_strdup(PQntuples(result) > 0 && PQnfields(result) > 0 ? PQgetvalue(result, 0, 0) : "");
}

/* Until it is lifted, a timeout of a millisecond or so can strike these statements too. */
char *sql_lift_statement_timeout(PGconn *connection, GError **error)
{
    for (int tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        g_autofree char *timeout = sql_value(connection, "SHOW statement_timeout", &failure);
        if (timeout && sql_run(connection, "SET statement_timeout = 0", &failure))
            return g_steal_pointer(&timeout);
        if (!hit_statement_timeout(failure) || tries == TRIES_TO_LIFT_A_TIMEOUT) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
}

bool sql_never_time_out(PGconn *connection, GError **error)
{
    return PQserverVersion(connection) < 140000 ||
           sql_run(connection, "SET idle_session_timeout = 0", error);
}

bool sql_await_fewer(PGconn *connection, guint staying, int timeout_ms, bool *left, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    for (;;) {
        g_autofree char *count =
            sql_value(connection, "SELECT count(*) FROM " SQL_OTHER_BACKENDS, error);
        if (!count)
            return false;
        bool are_few = g_ascii_strtoull(count, NULL, 10) <= staying;
        if (left)
            *left = are_few;
        if (are_few || g_get_monotonic_time() > deadline)
            return true;
        if (interruptible_wait(-1, 0, 1, error) == WAIT_INTERRUPTED)
            return false;
    }
}

bool sql_await_alone(PGconn *connection, int timeout_ms, bool *alone, GError **error)
{
    return sql_await_fewer(connection, 0, timeout_ms, alone, error);
}

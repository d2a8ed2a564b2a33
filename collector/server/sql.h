/* Runs our own SQL on an idle connection. A signal ends the wait. The caller frees what it gets. */
#pragma once

#include "collector/server/server.h"

/* The last statement's result, or NULL with the server's message. */
PGresult *sql_query(PGconn *connection, const char *text, GError **error);
bool sql_run(PGconn *connection, const char *text, GError **error);

/* Starts a statement, whose result sql_result gives. */
bool sql_send(PGconn *connection, const char *text, GError **error);

/* As sql_query, for a statement that is under way, such as a COPY whose data was sent. */
PGresult *sql_result(PGconn *connection, GError **error);

/* Reads the rows of a COPY TO STDOUT, after which sql_result gives its outcome. */
bool sql_discard_copy(PGconn *connection, GError **error);

/* The first value of the result; empty if there is none. */
char *sql_value(PGconn *connection, const char *text, GError **error);

/* What follows FROM to select the backends of every other client. */
#define SQL_OTHER_BACKENDS                                                                         \
    "pg_catalog.pg_stat_get_activity(NULL) WHERE pid <> pg_catalog.pg_backend_pid() "              \
    "AND backend_type IN ('client backend', 'parallel worker')"

/*
 * Waits until other clients' backends have exited, and so have reported their statistics, or the
 * time is up. `alone` may be NULL.
 */
bool sql_await_alone(PGconn *connection, int timeout_ms, bool *alone, GError **error);

/* The same, until no more than `staying` of them are left. */
bool sql_await_fewer(PGconn *connection, guint staying, int timeout_ms, bool *left, GError **error);

/* Fails with the reason that the server gave, if any. `whose` is such as "a client's". */
bool sql_fail_lost(const PGconn *connection, const char *whose, GError **error);

/* Turns the setting off for the session, and returns the value that it had. */
char *sql_lift_statement_timeout(PGconn *connection, GError **error);

/* Keeps the server from closing the connection when it is idle, whatever the user has set. */
bool sql_never_time_out(PGconn *connection, GError **error);

/* From now on, the sql_ functions fail if the server is silent for that long. */
void sql_set_timeout(PGconn *connection, int seconds);

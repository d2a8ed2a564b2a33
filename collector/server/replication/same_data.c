/* A replica that skips changes would be fast, so its rows are compared with the primary's. */
#include "collector/server/replication/replication.h"
#include "collector/server/sql.h"
#include "collector/server/timeout.h"

/* The two servers may be of different versions or settings, and must write a row alike. */
static const char session[] =
    "SET extra_float_digits = 3; SET datestyle = iso; SET intervalstyle = postgres;"
    "SET TIME ZONE 0; SET bytea_output = hex; SET max_parallel_workers_per_gather = 0";

/* Materialized views reach a standby, and not a subscriber. */
#define TABLES(kinds)                                                                              \
    "SELECT oid::regclass FROM pg_class WHERE oid >= 16384 AND relpersistence = 'p'"               \
    " AND relkind IN (" kinds ") AND relispopulated ORDER BY oid"

/* It does not depend on their order. */
static const char digest_rows[] =
    "SELECT count(*), sum(hashtextextended((r.*)::text COLLATE \"C\", 0)) FROM ONLY %s r";

static PGconn *connect_to(Server *server, GError **error)
{
    g_autoptr(PGconn) connection = replication_connect(server, DATABASE_NAME, error);
    if (!connection || !sql_run(connection, session, error))
        return NULL;
    sql_set_timeout(connection, timeout_seconds(TIMEOUT_FOR_UNKNOWN));
    return g_steal_pointer(&connection);
}

/* The two servers read the table at the same time. */
static bool compare_table(const Replication *replication, PGconn *primary, PGconn *replica,
                          const char *table, GError **error)
{
    g_autofree char *query = g_strdup_printf(digest_rows, table);
    if (!sql_send(replica, query, error))
        return replication_explain(replication, error);
    g_autoptr(PGresult) original = sql_query(primary, query, error);
    if (!original)
        return false;
    g_autoptr(PGresult) copy = sql_result(replica, error);
    if (!copy)
        return replication_explain(replication, error);
    if (g_str_equal(PQgetvalue(original, 0, 1), PQgetvalue(copy, 0, 1)))
        return true;
    fail(error, "its rows in %s are not those of the primary (%s rows against %s)", table,
         PQgetvalue(copy, 0, 0), PQgetvalue(original, 0, 0));
    return replication_explain(replication, error);
}

bool replication_check_data(const Replication *replication, GError **error)
{
    g_autoptr(PGconn) primary = replication_catch_up(replication, NULL, error)
                                    ? connect_to(replication->primary, error)
                                    : NULL;
    if (!primary)
        return false;
    g_autoptr(PGconn) replica = connect_to(replication->replica, error);
    if (!replica)
        return replication_explain(replication, error);
    g_autoptr(PGresult) tables = replication->receiver
                                     ? sql_query(primary, TABLES("'r', 'm'"), error)
                                     : sql_query(replica, TABLES("'r'"), error);
    for (int row = 0; row < PQntuples(tables); row++)
        if (!compare_table(replication, primary, replica, PQgetvalue(tables, row, 0), error))
            return false;
    return tables != NULL;
}

#include "collector/probes/connection.h"

#include "collector/server/sql.h"
#include "collector/server/timeout.h"

#define OPTIONS                                                                                    \
    "-c application_name=" PROBE_APPLICATION " -c track_counts=off -c search_path=pg_catalog"      \
    " -c jit=off -c max_parallel_workers_per_gather=0 -c work_mem=64MB -c statement_timeout=0"     \
    " -c log_statement=none -c log_min_duration_statement=-1"

PGconn *probe_connect(Server *server, const char *database, GError **error)
{
    g_autoptr(PGconn) connection = server_connect_with(server, database, OPTIONS, error);
    if (!connection)
        return NULL;
    sql_set_timeout(connection, timeout_seconds(TIMEOUT_FOR_ANSWER));
    return sql_never_time_out(connection, error) ? g_steal_pointer(&connection) : NULL;
}

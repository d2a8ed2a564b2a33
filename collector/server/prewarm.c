/* Loads into the buffers the tables and indexes that a load has been reading, as far as they fit.
 */
#include "collector/server/prewarm.h"

#include "collector/server/sql.h"

/* The rows are the statements that do it. */
static const char write_statements[] =
    "WITH sizes AS ("
    " SELECT oid, relkind, relam,"
    "  pg_relation_size(oid) / current_setting('block_size')::int AS pages"
    " FROM pg_class WHERE relkind IN ('r', 'm', 't', 'i') AND relpersistence <> 't'"
    "  AND oid >= 16384 AND pg_stat_get_blocks_fetched(oid) > pg_stat_get_blocks_hit(oid)),"
    " placed AS ("
    " SELECT *, (SELECT setting::int8 FROM pg_settings WHERE name = 'shared_buffers') + pages"
    "  - sum(pages) OVER (ORDER BY relkind <> 'i', pages, oid) AS room FROM sizes)"
    /* A sequential scan of a large table would leave it out of the buffers. One by TID does not. */
    " SELECT format('SELECT sum((SELECT count(*) FROM ONLY %s WHERE ctid = ANY (ARRAY("
    "  SELECT (''('' || page || '',1)'')::tid"
    "  FROM generate_series(first, least(first + 999, %2$s)) page))))"
    "  FROM generate_series(0, %2$s, 1000) first', oid::regclass, least(pages, room) - 1)"
    " FROM placed WHERE relam = (SELECT oid FROM pg_am WHERE amname = 'heap')"
    "  AND least(pages, room) > 0"
    /* A bitmap scan reads a B-tree's leaves far faster than a scan that returns each row. */
    " UNION ALL SELECT format('SELECT FROM ONLY %s WHERE %I IS NOT NULL LIMIT 1',"
    "  indrelid::regclass, attname)"
    " FROM placed JOIN pg_index ON indexrelid = placed.oid"
    "  JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]"
    " WHERE relam = (SELECT oid FROM pg_am WHERE amname = 'btree') AND pages <= room"
    "  AND indpred IS NULL";

static const char settings[] =
    "SET LOCAL track_counts = off; SET LOCAL jit = off;"
    " SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL enable_seqscan = off;"
    " SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = on;"
    " SET LOCAL enable_tidscan = on";

bool prewarm_buffers(PGconn *connection, GError **error)
{
    g_autoptr(PGresult) statements = sql_query(connection, write_statements, error);
    if (!statements)
        return false;
    g_autoptr(GString) all = g_string_new(settings);
    for (int row = 0; row < PQntuples(statements); row++)
        g_string_append_printf(all, "; %s", PQgetvalue(statements, row, 0));
    return sql_run(connection, all->str, error);
}

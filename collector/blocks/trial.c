#include "collector/blocks/trial.h"

#include "collector/server/sql.h"

#include <math.h>

#define USER_TABLES "pg_class c WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'm')"

static const char vacuum_query[] = "SELECT 'VACUUM (FREEZE, ANALYZE) ' || "
                                   "string_agg(c.oid::regclass::text, ', ') FROM " USER_TABLES;

static const char columns_query[] =
    "SELECT c.oid::regclass, relname, greatest(reltuples, 0)::bigint, quote_ident(attname),"
    " CASE WHEN atttypid IN (20, 23, 1700) THEN 1"
    "      WHEN atttypid IN (25, 1043) AND atttypmod < 0 THEN 2 ELSE 0 END,"
    " EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND attnum = ANY "
    "(indkey))"
    " FROM pg_attribute, " USER_TABLES " AND relkind <> 'm' AND NOT relispartition"
    " AND attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''"
    " AND attidentity <> 'a' ORDER BY c.oid, attnum";

static void read_tables(Arena *arena, PGconn *session, GArray *tables)
{
    g_autoptr(PGresult) rows = sql_query(session, columns_query, NULL);
    TableShape table = {0};
    for (int row = 0; row < PQntuples(rows); row++) {
        if (g_strcmp0(table.name, PQgetvalue(rows, row, 0)) != 0) {
            table = (TableShape){arena_string(arena, PQgetvalue(rows, row, 0)),
                                 arena_string(arena, PQgetvalue(rows, row, 1)),
                                 g_ascii_strtoll(PQgetvalue(rows, row, 2), NULL, 10),
                                 arena_array(arena, sizeof(ColumnShape))};
            g_array_append_val(tables, table);
        }
        ColumnShape column = {arena_string(arena, PQgetvalue(rows, row, 3)),
                              (ValueKind)(*PQgetvalue(rows, row, 4) - '0'),
                              *PQgetvalue(rows, row, 5) == 't'};
        g_array_append_val(table.columns, column);
    }
}

/* Its outcome is the worst of the statements'. */
static bool run_statement(Arena *arena, CountedServer *server, const SqlStatement *statement,
                          StatementCount *sum, TrialOutcome *outcome, GError **error)
{
    StatementCount count;
    if (!counted_server_run(server, statement, &count, error))
        return false;
    *sum = (StatementCount){MAX(sum->outcome, count.outcome),
                            key_add_number(sum->result, count.result), sum->blocks + count.blocks,
                            sum->changed_blocks + count.changed_blocks,
                            fmax(sum->peak_bytes, count.peak_bytes)};
    if (counted_server_incident(server))
        outcome->incident = arena_string(arena, counted_server_incident(server));
    return true;
}

static Key key_add_statement(Key key, const SqlStatement *statement)
{
    return key_add_text(key_add_text(key, statement->text), statement->copy_data);
}

/* `loaded` becomes the key of the statements that succeeded. */
static bool load(Arena *arena, CountedServer *server, Key *loaded, const TrialScript *script,
                 TrialOutcome *outcome, GError **error)
{
    if (!counted_server_begin(server, IN_NEW_DATABASE, error))
        return false;
    *loaded = 1;
    foreach_ptr (const SqlStatement, statement, script->init) {
        StatementCount count = {0};
        if (!run_statement(arena, server, statement, &count, outcome, error))
            return false;
        if (count.outcome > STATEMENT_FAILED) {
            outcome->count = count;
            return true;
        }
        if (count.outcome == STATEMENT_FAILED)
            g_array_append_vals(outcome->failed_init, &foreach_index(statement), 1);
        else
            *loaded = key_add_statement(*loaded, statement);
    }
    if (!counted_server_begin(server, IN_NEW_SESSION, error))
        return false;
    g_autofree char *vacuum = sql_value(counted_server_session(server), vacuum_query, NULL);
    return !vacuum || !*vacuum ||
           run_statement(arena, server, statement_of_text(arena, vacuum), &outcome->count, outcome,
                         error);
}

static bool count_transaction(Arena *arena, CountedServer *server, const TrialScript *script,
                              TrialOutcome *outcome, GError **error)
{
    if (script->prepared &&
        !run_statement(arena, server,
                       statement_of_text(arena, arena_printf(arena, "PREPARE query AS %s",
                                                             script->prepared->text)),
                       &outcome->count, outcome, error))
        return false;
    const SqlStatement *execute = statement_of_text(arena, "EXECUTE query");
    /* Now and then a statement does some chore besides, so the lesser of two counts is taken. */
    for (int run = 0;
         run < script->repetitions + 2 && outcome->count.outcome == STATEMENT_SUCCEEDED; run++) {
        StatementCount sum = {0};
        foreach_ptr (const SqlStatement, statement, script->transaction)
            if (!run_statement(arena, server, statement == script->prepared ? execute : statement,
                               &sum, outcome, error))
                return false;
        if (run <= script->repetitions || sum.outcome != STATEMENT_SUCCEEDED ||
            sum.blocks < outcome->count.blocks)
            outcome->count = sum;
        /* The first run of a session has more to do. */
        if (sum.blocks > 2 * MOST_TRIAL_BLOCKS ||
            (run == 1 && sum.blocks * script->repetitions > MOST_TRIAL_BLOCKS)) {
            outcome->count = sum;
            break;
        }
    }
    return true;
}

bool trial_run(Arena *arena, CountedServer *server, Key *loaded, const TrialScript *script,
               TrialOutcome *outcome, GError **error)
{
    *outcome = (TrialOutcome){.failed_init = arena_array(arena, sizeof(guint)),
                              .tables = arena_array(arena, sizeof(TableShape))};
    Key wanted = 1;
    foreach_ptr (const SqlStatement, statement, script->init)
        wanted = key_add_statement(wanted, statement);
    counted_server_set_counting(server, false);
    if (!(wanted == *loaded ? counted_server_begin(server, IN_NEW_SESSION, error)
                            : load(arena, server, loaded, script, outcome, error)))
        return false;
    bool is_whole = outcome->count.outcome == STATEMENT_SUCCEEDED;
    if (is_whole)
        read_tables(arena, counted_server_session(server), outcome->tables);
    counted_server_set_counting(server, true);
    if (is_whole && !count_transaction(arena, server, script, outcome, error))
        return false;
    if (!is_whole || script->writes)
        *loaded = 0;
    return true;
}

static const char settings_query[] =
    "SELECT lower(name), format('SET %s = %s', name, value) FROM pg_settings,"
    " unnest(CASE vartype WHEN 'bool' THEN ARRAY[CASE setting WHEN 'on' THEN 'off' ELSE 'on' END]"
    "  WHEN 'integer' THEN ARRAY[min_val, least(16 * setting::bigint, max_val::bigint)::text] END)"
    "  AS value"
    " WHERE context = 'user' AND category ~ '^(Query|Resource)' AND value <> setting ORDER BY 1, 2";

GPtrArray *trial_find_settings(Arena *arena, CountedServer *server, GHashTable *names,
                               GError **error)
{
    g_autoptr(PGresult) rows =
        counted_server_begin(server, IN_NEW_DATABASE, error)
            ? sql_query(counted_server_session(server), settings_query, error)
            : NULL;
    GPtrArray *statements = rows ? arena_list(arena) : NULL;
    for (int row = 0; row < PQntuples(rows); row++)
        if (g_hash_table_contains(names, PQgetvalue(rows, row, 0)))
            g_ptr_array_add(statements, (char *)arena_string(arena, PQgetvalue(rows, row, 1)));
    return statements;
}

#include "collector/blocks/counted_server.h"

#include "collector/blocks/preloaded/shared.h"
#include "collector/process/files.h"
#include "collector/server/sql.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Some tests expect this name. */
#define TEST_DATABASE "regression"
#define SECONDS_TO_CANCEL 10

struct CountedServer {
    Arena *arena;
    const CountedBuild *build;
    int seconds;
    Cell cell;
    DataDirectory *data;
    SharedCounts *shared;
    Server *server;
    PGconn *session;
    const char *incident;
    bool *was_reached; /* for each changed function */
};

/* The first give way to the user's. Without the others, counts would not repeat or be bounded. */
static const DictEntry preferred_settings[] = {{"max_prepared_transactions", "2"},
                                               {"temp_file_limit", "1GB"}};
static const DictEntry fixed_settings[] = {
    {"autovacuum", "off"}, {"fsync", "off"}, {"jit", "off"}, {"log_min_messages", "fatal"}};

static void unmap_counts(void *shared)
{
    munmap(shared, sizeof(SharedCounts));
}

/* The file lies in the private directory that holds the data. */
static bool share_counts(CountedServer *server, GError **error)
{
    const char *path = arena_printf(server->arena, "%s.counts", data_path(server->data));
    g_auto(Descriptor) fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *mapped =
        fd >= 0 && fchmod(fd, 0666) == 0 && posix_fallocate(fd, 0, sizeof(SharedCounts)) == 0
            ? mmap(NULL, sizeof(SharedCounts), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
            : MAP_FAILED;
    if (mapped == MAP_FAILED)
        return fail_errno(error, "could not create %s", path);
    SharedCounts *shared = server->shared = arena_keep(server->arena, mapped, unmap_counts);
    const GArray *ranges = server->build->ranges;
    foreach_item (const WatchedRange, range, ranges)
        shared->ranges[shared->range_count++] = *range;
    shared->statement = 1;
    dict_set(server->cell.environment, COUNTS_VARIABLE, path);
    return true;
}

static void describe_cell(CountedServer *server)
{
    const Cell *model = server->build->cell;
    Cell *cell = &server->cell;
    *cell = cell_empty(server->arena);
    cell->data_dir = model->data_dir;
    for (size_t i = 0; i < G_N_ELEMENTS(preferred_settings); i++)
        dict_set(cell->settings, preferred_settings[i].name, preferred_settings[i].value);
    dict_set_all(cell->settings, model->settings);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++)
        dict_set(cell->settings, fixed_settings[i].name, fixed_settings[i].value);
    if (server->build->without_workers)
        dict_set(cell->settings, "max_worker_processes", "0");
    dict_set_all(cell->environment, model->environment);
    /* Tests of subscriptions connect to a server, which must not be one of the user's. */
    dict_set(cell->environment, "PGHOST", "/nonexistent");
    dict_set(cell->environment, "LD_PRELOAD", server->build->counter);
}

static void stop(CountedServer *server)
{
    g_clear_pointer(&server->session, PQfinish);
    g_clear_pointer(&server->server, server_free);
}

static bool start(CountedServer *server, GError **error)
{
    const CountedBuild *build = server->build;
    server->shared->counts_children = false;
    server->server = server_new(build->cache, build->install, data_path(server->data),
                                &server->cell, NULL, error);
    if (!server->server || !server_release(server->server, error) ||
        !server_await_ready(server->server, error))
        return false;
    /* Once it takes a connection, its background processes have all been forked. */
    g_autoptr(PGconn) first = server_connect(server->server, error);
    server->shared->counts_children = true;
    return first != NULL;
}

CountedServer *counted_server_new(const CountedBuild *build, int seconds, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(CountedServer) server = arena_make(arena, CountedServer);
    *server = (CountedServer){.arena = arena,
                              .build = build,
                              .seconds = seconds,
                              .was_reached = arena_make_n(arena, bool, build->changed)};
    describe_cell(server);
    server->data = data_copy(build->cache, build->template, &server->cell, NULL, error);
    return server->data && share_counts(server, error) && start(server, error)
               ? g_steal_pointer(&server)
               : NULL;
}

void counted_server_free(CountedServer *server)
{
    if (!server)
        return;
    stop(server);
    data_free(server->data);
    arena_free(server->arena);
}

/* Else a COPY could read what an earlier one wrote. The directory is our own copy of the template.
 */
static void remove_written_files(const CountedServer *server)
{
    g_autoptr(GDir) entries = g_dir_open(data_path(server->data), 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *original = g_build_filename(server->build->template->path, name, NULL);
        g_autofree char *path = g_build_filename(data_path(server->data), name, NULL);
        if (!g_str_has_prefix(name, "post") && !g_file_test(original, G_FILE_TEST_EXISTS) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            unlink(path);
    }
}

/* What a test leaves that would keep its database or its roles from being made again. */
static bool empty_cluster(CountedServer *server, GError **error)
{
    remove_written_files(server);
    g_autoptr(PGconn) connection = server_connect(server->server, error);
    if (!connection || !sql_await_alone(connection, 1000 * SECONDS_TO_CANCEL, NULL, error) ||
        !sql_run(connection, "DROP DATABASE IF EXISTS " TEST_DATABASE, error))
        return false;
    /* One that owns something elsewhere stays. */
    return sql_run(connection,
                   "DO $$ DECLARE name name; BEGIN"
                   " FOR name IN SELECT rolname FROM pg_roles WHERE oid >= 16384 LOOP"
                   "  BEGIN EXECUTE format('DROP ROLE %I', name); EXCEPTION WHEN OTHERS THEN END;"
                   " END LOOP; END $$",
                   error) &&
           sql_run(connection, "CREATE DATABASE " TEST_DATABASE, error);
}

bool counted_server_begin(CountedServer *server, StatementStart start, GError **error)
{
    if (start == IN_SAME_SESSION)
        return true;
    g_clear_pointer(&server->session, PQfinish);
    if (start == IN_NEW_DATABASE && !empty_cluster(server, error))
        return server_explain(server->server, error);
    g_autofree char *options =
        g_strdup_printf("-c client_min_messages=error -c statement_timeout=%ds", server->seconds);
    server->session = server_connect_with(server->server, TEST_DATABASE, options, error);
    if (!server->session)
        return false;
    sql_set_timeout(server->session, server->seconds + SECONDS_TO_CANCEL);
    return sql_run(server->session, "SELECT setseed(0)", error);
}

static Key key_of_rows(const PGresult *result)
{
    guint64 sum = (guint64)key_add_text(0, PQcmdStatus((PGresult *)result));
    for (int row = 0; row < PQntuples(result); row++) {
        Key key = 0;
        for (int field = 0; field < PQnfields(result); field++)
            key = key_add_text(
                key, PQgetisnull(result, row, field) ? NULL : PQgetvalue(result, row, field));
        sum += (guint64)key;
    }
    return (Key)sum;
}

static PGresult *execute(PGconn *session, const SqlStatement *statement, GError **error)
{
    PGresult *result = sql_query(session, statement->text, error);
    for (const char *data = statement->copy_data;; data = NULL) {
        ExecStatusType status = PQresultStatus(result);
        if (status != PGRES_COPY_IN && status != PGRES_COPY_OUT)
            return result;
        if (status == PGRES_COPY_IN && data)
            PQputCopyData(session, data, (int)strlen(data));
        if (status == PGRES_COPY_IN)
            PQputCopyEnd(session, NULL);
        PQclear(result);
        if (status == PGRES_COPY_OUT && !sql_discard_copy(session, error))
            return NULL;
        result = sql_result(session, error);
    }
}

/* A session that ended is no crash if the server takes another. */
static bool recover(CountedServer *server, GError **failure, StatementCount *count, GError **error)
{
    bool hangs = error_is(*failure, ERROR_HUNG);
    if (hangs || strstr((*failure)->message, "statement timeout"))
        count->outcome = STATEMENT_TIMED_OUT;
    if (!hangs && PQstatus(server->session) == CONNECTION_OK)
        return true;
    server_explain(server->server, failure);
    if (!hangs && counted_server_begin(server, IN_NEW_SESSION, NULL))
        return true;
    count->outcome = hangs ? STATEMENT_TIMED_OUT : STATEMENT_CRASHED;
    server->incident = arena_string(server->arena, error_detail(*failure));
    stop(server);
    return start(server, error) && counted_server_begin(server, IN_NEW_SESSION, error);
}

bool counted_server_run(CountedServer *server, const SqlStatement *statement, StatementCount *count,
                        GError **error)
{
    SharedCounts *shared = server->shared;
    guint functions = MIN(server->build->functions, MOST_WATCHED_RANGES);
    memset(shared->blocks_by_function, 0, functions * sizeof *shared->blocks_by_function);
    shared->blocks = 0;
    shared->peak_bytes = 0;
    shared->statement++;
    server->incident = NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(PGresult) result = execute(server->session, statement, &failure);
    *count = (StatementCount){.outcome = result ? STATEMENT_SUCCEEDED : STATEMENT_FAILED,
                              .result = result ? key_of_rows(result) : 0,
                              .blocks = (double)shared->blocks,
                              .peak_bytes = (double)MAX(shared->peak_bytes, 0)};
    for (guint i = 0; i < MIN(functions, server->build->changed); i++) {
        count->changed_blocks += (double)shared->blocks_by_function[i];
        server->was_reached[i] |= shared->blocks_by_function[i] > 0;
    }
    if (error_is(failure, ERROR_INTERRUPTED))
        return fail_interrupted(error);
    return result || recover(server, &failure, count, error);
}

void counted_server_set_counting(CountedServer *server, bool counts)
{
    server->shared->is_paused = !counts;
}

const guint64 *counted_server_blocks_by_function(const CountedServer *server)
{
    return server->shared->blocks_by_function;
}

const char *counted_server_incident(const CountedServer *server)
{
    return server->incident;
}

bool counted_server_has_reached(const CountedServer *server, guint function)
{
    return server->was_reached[function];
}

PGconn *counted_server_session(const CountedServer *server)
{
    return server->session;
}

#include "collector/workload/driver/exchange.h"

#include "collector/server/sql.h"

#include "collector/process/proc.h"

#include <sys/epoll.h>

#define LOCKSTEP_PAUSE_US 20
#define MOST_LOCKSTEP_WAIT_US G_USEC_PER_SEC

/* A driver process must load with a libpq from before version 14, where these are NULL. */
#pragma weak PQenterPipelineMode
#pragma weak PQexitPipelineMode
#pragma weak PQpipelineStatus
#pragma weak PQpipelineSync

typedef enum {
    AWAIT_NOTHING,
    AWAIT_PREPARE,
    AWAIT_QUERY,
    AWAIT_COPY_OUT,
    AWAIT_PIPELINE
} AwaitedResult;

struct QueryExchange {
    const WorkloadTarget *target;
    int epoll;
    void *tag;
    RowsHandler *handler;
    void *context;

    PGconn *connection;
    bool writing;    /* output is queued, so epoll watches for room too */
    char **prepared; /* names, by statement */

    AwaitedResult awaited;
    Action action;
    PGresult *rows;    /* held back until we know whether it is the last */
    PGresult *refusal; /* the first error */
    gint64 rows_received;

    int syncs;     /* sent and not yet answered */
    GQueue queued; /* for each request in the pipeline: the Statement that it prepares, or NULL */
};

static void exchange_free(void *object)
{
    QueryExchange *exchange = object;
    exchange_disconnect(exchange);
    PQclear(exchange->rows);
    PQclear(exchange->refusal);
    g_queue_clear(&exchange->queued);
    g_free(exchange->prepared);
    g_free(exchange);
}

QueryExchange *exchange_new(Arena *arena, const WorkloadTarget *target, int epoll, void *tag,
                            RowsHandler *handler, void *context)
{
    QueryExchange *exchange = g_new(QueryExchange, 1);
    *exchange = (QueryExchange){
        .target = target, .epoll = epoll, .tag = tag, .handler = handler, .context = context};
    exchange->prepared = g_new0(char *, program_statements(target->program)->len);
    return arena_keep(arena, exchange, exchange_free);
}

static bool watch(QueryExchange *exchange, int operation, GError **error)
{
    struct epoll_event event = {.events = EPOLLIN | (exchange->writing ? EPOLLOUT : 0),
                                .data.ptr = exchange->tag};
    return epoll_ctl(exchange->epoll, operation, PQsocket(exchange->connection), &event) == 0 ||
           fail_errno(error, "could not watch a connection");
}

bool exchange_connect(QueryExchange *exchange, GError **error)
{
    exchange->connection = target_connect(exchange->target, error);
    exchange->writing = false;
    return exchange->connection && PQsetnonblocking(exchange->connection, 1) == 0 &&
           watch(exchange, EPOLL_CTL_ADD, error);
}

void exchange_disconnect(QueryExchange *exchange)
{
    g_clear_pointer(&exchange->connection, PQfinish);
    for (guint i = 0; i < program_statements(exchange->target->program)->len; i++)
        g_clear_pointer(&exchange->prepared[i], g_free);
}

PGconn *exchange_connection(const QueryExchange *exchange)
{
    return exchange->connection;
}

const char *exchange_prepared_name(const QueryExchange *exchange, const Statement *statement)
{
    return exchange->prepared[statement->index];
}

gint64 exchange_take_row_count(QueryExchange *exchange)
{
    gint64 rows = exchange->rows_received;
    exchange->rows_received = 0;
    return rows;
}

static ExchangeStatus lost(const QueryExchange *exchange, GError **error)
{
    sql_fail_lost(exchange->connection, "a client's", error);
    return EXCHANGE_BROKEN;
}

static ExchangeStatus flush(QueryExchange *exchange, GError **error)
{
    int unsent = PQflush(exchange->connection);
    if (unsent < 0)
        return lost(exchange, error);
    if (exchange->writing == (unsent > 0))
        return EXCHANGE_PENDING;
    exchange->writing = unsent > 0;
    return watch(exchange, EPOLL_CTL_MOD, error) ? EXCHANGE_PENDING : EXCHANGE_BROKEN;
}

static ExchangeStatus await(QueryExchange *exchange, AwaitedResult awaited, bool sent,
                            GError **error)
{
    exchange->awaited = awaited;
    return sent ? flush(exchange, error) : lost(exchange, error);
}

/* A backend that finds its next statement waiting does less than one that is woken for it. */
static void await_sleeping_backend(const QueryExchange *exchange)
{
    if (!exchange->target->lockstep)
        return;
    gint64 deadline_us = g_get_monotonic_time() + MOST_LOCKSTEP_WAIT_US;
    while (proc_state(PQbackendPID(exchange->connection)) == 'R' &&
           g_get_monotonic_time() < deadline_us)
        g_usleep(LOCKSTEP_PAUSE_US);
}

static bool send_prepare(QueryExchange *exchange, const Statement *statement)
{
    await_sleeping_backend(exchange);
    char **name = &exchange->prepared[statement->index];
    *name = g_strdup_printf("tpsdiff_%u", statement->index);
    return PQsendPrepare(exchange->connection, *name, statement->parametric,
                         statement->parameter_count, NULL);
}

static bool send_query(QueryExchange *exchange)
{
    await_sleeping_backend(exchange);
    const Action *action = &exchange->action;
    const Statement *statement = action->statement;
    if (!statement->parametric)
        return PQsendQuery(exchange->connection, action->text);
    const char *name = exchange->prepared[statement->index];
    return name ? PQsendQueryPrepared(exchange->connection, name, statement->parameter_count,
                                      action->parameters, NULL, NULL, 0)
                : PQsendQueryParams(exchange->connection, statement->parametric,
                                    statement->parameter_count, NULL, action->parameters, NULL,
                                    NULL, 0);
}

static ExchangeStatus send_statement(QueryExchange *exchange, const Statement *statement,
                                     GError **error)
{
    bool unprepared = exchange->target->workload->protocol == PROTOCOL_PREPARED &&
                      statement->parametric && !exchange->prepared[statement->index];
    if (!PQpipelineStatus || PQpipelineStatus(exchange->connection) == PQ_PIPELINE_OFF)
        return unprepared ? await(exchange, AWAIT_PREPARE, send_prepare(exchange, statement), error)
                          : await(exchange, AWAIT_QUERY, send_query(exchange), error);
    if (unprepared)
        g_queue_push_tail(&exchange->queued, (void *)statement);
    g_queue_push_tail(&exchange->queued, NULL);
    bool sent = (!unprepared || send_prepare(exchange, statement)) && send_query(exchange);
    return sent ? EXCHANGE_DONE : lost(exchange, error);
}

static ExchangeStatus start_pipeline(QueryExchange *exchange, GError **error)
{
    if (PQenterPipelineMode)
        return PQenterPipelineMode(exchange->connection) ? EXCHANGE_DONE : lost(exchange, error);
    fail(error, "libpq %d has no pipelines", PQlibVersion() / 10000);
    with_detail(error, "The sides' client libraries differ, so each side's clients run its own.");
    with_hint(error, "Leave out \\startpipeline, or compare versions from 14 on.");
    return EXCHANGE_BROKEN;
}

ExchangeStatus exchange_send(QueryExchange *exchange, const Action *action, GError **error)
{
    exchange->action = *action;
    if (action->kind == ACTION_QUERY)
        return send_statement(exchange, action->statement, error);
    if (action->kind == ACTION_START_PIPELINE)
        return start_pipeline(exchange, error);
    exchange->syncs++;
    bool sent = PQpipelineSync(exchange->connection);
    if (action->kind == ACTION_END_PIPELINE)
        return await(exchange, AWAIT_PIPELINE, sent, error);
    return sent ? EXCHANGE_DONE : lost(exchange, error);
}

ExchangeStatus exchange_roll_back(QueryExchange *exchange, GError **error)
{
    if (PQtransactionStatus(exchange->connection) == PQTRANS_IDLE)
        return EXCHANGE_DONE;
    return await(exchange, AWAIT_QUERY, PQsendQuery(exchange->connection, "ROLLBACK"), error);
}

static ExchangeStatus copy_in(QueryExchange *exchange, GError **error)
{
    const char *data = exchange->action.statement ? exchange->action.statement->copy_data : NULL;
    bool sent = (!data || PQputCopyData(exchange->connection, data, (int)strlen(data)) > 0) &&
                PQputCopyEnd(exchange->connection, data ? NULL : "the script has no data") > 0;
    return sent ? flush(exchange, error) : lost(exchange, error);
}

/* Reads COPY data, and returns whether all of it has come. An error shows in the next result. */
static bool copy_out(QueryExchange *exchange)
{
    char *row = NULL;
    int size = 0;
    while ((size = PQgetCopyData(exchange->connection, &row, 1)) > 0) {
        exchange->rows_received++;
        PQfreemem(row);
    }
    exchange->awaited = size == 0 ? AWAIT_COPY_OUT : AWAIT_QUERY;
    return size != 0;
}

static bool hand_over_rows(QueryExchange *exchange, bool is_last, GError **error)
{
    g_autoptr(PGresult) rows = g_steal_pointer(&exchange->rows);
    return !rows || exchange->handler(exchange->context, rows, is_last, error);
}

static ExchangeStatus take_result(QueryExchange *exchange, PGresult *taken, GError **error)
{
    g_autoptr(PGresult) result = taken;
    if (!hand_over_rows(exchange, false, error))
        return EXCHANGE_BROKEN;
    switch (PQresultStatus(result)) {
    case PGRES_TUPLES_OK:
        exchange->rows_received += PQntuples(result);
        exchange->rows = g_steal_pointer(&result);
        break;
    case PGRES_COPY_IN:
        return copy_in(exchange, error);
    case PGRES_COPY_OUT:
        exchange->awaited = AWAIT_COPY_OUT;
        break;
    case PGRES_PIPELINE_SYNC:
        exchange->syncs--;
        break;
    case PGRES_COMMAND_OK:
    case PGRES_EMPTY_QUERY:
        break;
    default: {
        const Statement *unprepared = exchange->awaited == AWAIT_PREPARE
                                          ? exchange->action.statement
                                          : g_queue_peek_head(&exchange->queued);
        if (unprepared)
            g_clear_pointer(&exchange->prepared[unprepared->index], g_free);
        if (!exchange->refusal)
            exchange->refusal = g_steal_pointer(&result);
    }
    }
    return EXCHANGE_PENDING;
}

static ExchangeStatus refused(QueryExchange *exchange, GError **error)
{
    g_autoptr(PGresult) refusal = g_steal_pointer(&exchange->refusal);
    const char *state = PQresultErrorField(refusal, PG_DIAG_SQLSTATE);
    if (g_strcmp0(state, "40001") == 0 || g_strcmp0(state, "40P01") == 0)
        return EXCHANGE_CONFLICT;
    g_autofree char *message = g_strdup(PQresultErrorMessage(refusal));
    fail(error, "the server refused the statement");
    with_detail(error, "%s", g_strchomp(message));
    return EXCHANGE_BROKEN;
}

static ExchangeStatus conclude(QueryExchange *exchange, GError **error)
{
    AwaitedResult awaited = exchange->awaited;
    exchange->awaited = AWAIT_NOTHING;
    if (awaited == AWAIT_PIPELINE && !PQexitPipelineMode(exchange->connection))
        return lost(exchange, error);
    if (exchange->refusal)
        return refused(exchange, error);
    if (awaited == AWAIT_PREPARE)
        return await(exchange, AWAIT_QUERY, send_query(exchange), error);
    for (PGnotify *unread; (unread = PQnotifies(exchange->connection));)
        PQfreemem(unread);
    return hand_over_rows(exchange, true, error) ? EXCHANGE_DONE : EXCHANGE_BROKEN;
}

ExchangeStatus exchange_continue(QueryExchange *exchange, GError **error)
{
    if (!PQconsumeInput(exchange->connection))
        return lost(exchange, error);
    if (exchange->writing && flush(exchange, error) == EXCHANGE_BROKEN)
        return EXCHANGE_BROKEN;
    while (exchange->awaited != AWAIT_NOTHING &&
           (exchange->awaited != AWAIT_COPY_OUT || copy_out(exchange)) &&
           !PQisBusy(exchange->connection)) {
        PGresult *result = PQgetResult(exchange->connection);
        if (PQstatus(exchange->connection) != CONNECTION_OK) {
            PQclear(result);
            return lost(exchange, error);
        }
        if (!result)
            g_queue_pop_head(&exchange->queued);
        else if (take_result(exchange, result, error) == EXCHANGE_BROKEN)
            return EXCHANGE_BROKEN;
        if (exchange->awaited == AWAIT_PIPELINE ? exchange->syncs == 0 : !result)
            return conclude(exchange, error);
    }
    return EXCHANGE_PENDING;
}

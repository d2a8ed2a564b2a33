#include "collector/workload/driver/client.h"

#include "collector/server/sql.h"
#include "collector/server/timeout.h"
#include "collector/workload/clock.h"

struct Client {
    const WorkloadTarget *target;
    Interpreter *interpreter;
    QueryExchange *exchange;

    TransactionRequest request;
    Transaction transaction;
    Action action;
    bool captured;
    bool rolling_back;
    bool enclosed; /* in a transaction that client_execute began */
    gint64 now_ns; /* the clock, as read after its last wait */
    gint64 wake_ns;
};

static bool capture_row(Client *client, const PGresult *rows, GError **error)
{
    int last = PQntuples(rows) - 1;
    for (int column = 0; last >= 0 && column < PQnfields(rows); column++)
        if (!interpreter_capture(client->interpreter, PQfname(rows, column),
                                 PQgetvalue(rows, last, column), error))
            return false;
    client->captured = true;
    return true;
}

static bool take_rows(void *context, const PGresult *rows, bool is_last, GError **error)
{
    Client *client = context;
    if (client->request.inspection)
        inspection_digest(client->request.inspection, rows);
    bool wanted = client->action.capture == CAPTURE_ALL ||
                  (client->action.capture == CAPTURE_LAST && is_last);
    if (wanted && client->action.capture == CAPTURE_LAST && PQntuples(rows) != 1)
        return fail(error, "\\gset needs one row, and got %d", PQntuples(rows));
    return !wanted || capture_row(client, rows, error);
}

static bool seed_session(Client *client, int id, GError **error)
{
    guint32 seed = (guint32)key_add_number((Key)client->target->seed, id);
    g_autofree char *sql = g_strdup_printf("SELECT pg_catalog.setseed(%u / 4294967296.0)", seed);
    return client_execute(client, sql, error);
}

Client *client_new(Arena *arena, const WorkloadTarget *target, int id, int epoll, void *tag,
                   GError **error)
{
    Client *client = arena_make(arena, Client);
    client->target = target;
    client->interpreter = arena_keep(arena, interpreter_new(target->program, id, target->seed),
                                     (GDestroyNotify)interpreter_free);
    client->exchange = exchange_new(arena, target, epoll, tag, take_rows, client);
    if (target->workload->reconnect)
        return client;
    if (!exchange_connect(client->exchange, error) ||
        (target->lockstep && !seed_session(client, id, error)))
        return NULL;
    pid_t backend = PQbackendPID(exchange_connection(client->exchange));
    if (target->backends)
        g_array_append_val(target->backends, backend);
    return client;
}

static ClientStatus broken(const Client *client, GError **error)
{
    const char *script = program_script_name(client->target->program, client->transaction.script);
    if (client->action.statement)
        g_prefix_error(error, "%s:%d: ", script, client->action.statement->line);
    else
        g_prefix_error(error, "%s: ", script);
    return CLIENT_BROKEN;
}

static bool is_overdue(const Client *client)
{
    double limit_ms = client->target->workload->latency_limit_ms;
    return limit_ms > 0 && client->now_ns - client->transaction.began_ns > limit_ms * 1e6;
}

static ClientStatus finish(Client *client, TransactionEnding ending)
{
    client->transaction.ending = ending;
    client->transaction.ended_ns = client->now_ns;
    client->transaction.late = is_overdue(client);
    client->transaction.rows = exchange_take_row_count(client->exchange);
    if (client->request.inspection)
        client->request.inspection->read_earlier_value =
            interpreter_read_earlier_value(client->interpreter);
    if (client->request.caught)
        caught_errors_end(client->request.caught, ending == ENDING_SUCCEEDED);
    if (client->target->workload->reconnect)
        exchange_disconnect(client->exchange);
    if (client->request.latencies)
        latencies_add_transaction(client->request.latencies, &client->transaction);
    return CLIENT_FINISHED;
}

static ClientStatus end_of_script(Client *client, GError **error)
{
    bool inside = PQtransactionStatus(exchange_connection(client->exchange)) != PQTRANS_IDLE;
    if (inside == client->enclosed)
        return finish(client, ENDING_SUCCEEDED);
    fail(error, "the script ends %s",
         inside ? "inside a transaction" : "the one transaction that it is to run in");
    with_hint(error,
              inside ? "End it with COMMIT or ROLLBACK." : "Leave out its COMMIT or ROLLBACK.");
    return broken(client, error);
}

static void end_thinking(Client *client)
{
    gint64 since_ns = client->now_ns;
    client->now_ns = clock_now();
    client->transaction.think_ns += client->now_ns - since_ns;
}

static ExchangeStatus run_shell(Client *client, GError **error)
{
    g_autoptr(GString) output = target_run_shell(client->target, client->action.text, error);
    end_thinking(client);
    bool done = output && (client->action.capture == CAPTURE_NOTHING ||
                           interpreter_capture(client->interpreter, NULL, output->str, error));
    return done ? EXCHANGE_DONE : EXCHANGE_BROKEN;
}

static ExchangeStatus act(Client *client, GError **error)
{
    if (client->action.kind == ACTION_SHELL)
        return run_shell(client, error);
    /* EXPLAIN cannot run inside a pipeline, so an inspection skips the pipeline commands. */
    Inspection *inspection = client->request.inspection;
    if (inspection && client->action.kind != ACTION_QUERY)
        return EXCHANGE_DONE;
    if (inspection)
        inspection_explain(inspection, client->exchange, &client->action);
    client->captured = false;
    return exchange_send(client->exchange, &client->action, error);
}

static ClientStatus advance(Client *client, GError **error)
{
    ExchangeStatus status = EXCHANGE_DONE;
    while (status == EXCHANGE_DONE) {
        client->action = (Action){0};
        if (!interpreter_next(client->interpreter, &client->action, error))
            return CLIENT_BROKEN;
        if (client->action.kind == ACTION_DONE) {
            /* A script that only computes has waited for nothing, and has not seen the clock. */
            if (client->now_ns == client->transaction.began_ns)
                client->now_ns = MAX(clock_now(), client->now_ns + 1);
            return end_of_script(client, error);
        }
        if (client->action.kind == ACTION_SLEEP) {
            client->wake_ns = clock_now() + client->action.sleep_us * 1000;
            return CLIENT_SLEEPING;
        }
        status = act(client, error);
    }
    return status == EXCHANGE_PENDING ? CLIENT_WAITING : broken(client, error);
}

static ClientStatus try_transaction(Client *client, GError **error)
{
    client->transaction.tries++;
    if (client->request.inspection)
        interpreter_mark_earlier_values(client->interpreter);
    client->transaction.script = interpreter_begin(client->interpreter, client->request.ticket);
    if (!exchange_connection(client->exchange)) {
        if (!exchange_connect(client->exchange, error))
            return CLIENT_BROKEN;
        client->now_ns = clock_now();
    }
    exchange_take_row_count(client->exchange);
    CaughtErrors *caught = client->request.caught;
    if (caught && !caught_errors_begin(caught, exchange_connection(client->exchange), error))
        return broken(client, error);
    return advance(client, error);
}

static ClientStatus retry_or_fail(Client *client, GError **error)
{
    int max_tries = client->target->workload->max_tries;
    bool may_retry = max_tries > 0 ? client->transaction.tries < max_tries
                                   : client->now_ns < client->request.deadline_ns;
    return may_retry && !is_overdue(client) ? try_transaction(client, error)
                                            : finish(client, ENDING_FAILED);
}

ClientStatus client_begin(Client *client, const TransactionRequest *request, GError **error)
{
    client->request = *request;
    client->transaction = (Transaction){.began_ns = request->scheduled_ns};
    client->now_ns = client->wake_ns = request->scheduled_ns;
    if (client->target->workload->rate == 0)
        return try_transaction(client, error);
    return client->wake_ns > clock_now() ? CLIENT_SLEEPING : client_wake(client, error);
}

ClientStatus client_wake(Client *client, GError **error)
{
    if (client->transaction.tries > 0) {
        end_thinking(client);
        return advance(client, error);
    }
    client->now_ns = clock_now();
    return is_overdue(client) ? finish(client, ENDING_SKIPPED) : try_transaction(client, error);
}

static ClientStatus answered(Client *client, gint64 sent_ns, GError **error)
{
    if (client->action.capture == CAPTURE_LAST && !client->captured) {
        fail(error, "\\gset needs one row, and the statement returns none");
        return broken(client, error);
    }
    if (client->request.latencies && client->action.kind == ACTION_QUERY)
        latencies_add_statement(client->request.latencies, client->action.statement,
                                client->now_ns - sent_ns);
    return advance(client, error);
}

ClientStatus client_receive(Client *client, GError **error)
{
    ExchangeStatus status = exchange_continue(client->exchange, error);
    if (status == EXCHANGE_PENDING)
        return CLIENT_WAITING;
    gint64 sent_ns = client->now_ns;
    client->now_ns = clock_now();
    if (status == EXCHANGE_DONE && !client->rolling_back)
        return answered(client, sent_ns, error);

    if (status == EXCHANGE_CONFLICT)
        status = exchange_roll_back(client->exchange, error);
    client->rolling_back = status == EXCHANGE_PENDING;
    if (status == EXCHANGE_BROKEN)
        return broken(client, error);
    return client->rolling_back ? CLIENT_WAITING : retry_or_fail(client, error);
}

bool client_execute(Client *client, const char *sql, GError **error)
{
    PGconn *connection = exchange_connection(client->exchange);
    PQsetnonblocking(connection, 0);
    sql_set_timeout(connection, timeout_seconds(TIMEOUT_FOR_UNKNOWN));
    bool done = sql_run(connection, sql, error);
    PQsetnonblocking(connection, 1);
    client->enclosed = PQtransactionStatus(connection) != PQTRANS_IDLE;
    return done;
}

gint64 client_wake_time(const Client *client)
{
    return client->wake_ns;
}

const Transaction *client_transaction(const Client *client)
{
    return &client->transaction;
}

#include "collector/workload/driver/client_loop.h"

#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "collector/server/timeout.h"
#include "collector/workload/clock.h"

#include <errno.h>
#include <math.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

#define EVENTS_AT_ONCE 64
#define HEARTBEAT_NS (NS_PER_SECOND / 10)
/* Unlimited retries end with their slice, or after this long if the slice has no deadline. */
#define RETRY_NS (10 * NS_PER_SECOND)
#define FIRST_TRANSACTION_SECONDS 3600

struct ClientLoop {
    const WorkloadTarget *target;
    Client **clients; /* epoll's tags point into this array; the timer's is NULL */
    int size;
    int epoll;
    int timer;
    Latencies *latencies;
    GRand *arrivals;
    gint64 longest_ns;

    SharedSlice *shared;
    ClientLoopOutcome outcome;
    int working;         /* clients that have a transaction */
    GSequence *sleepers; /* Client, by the time to wake it */
    gint64 alarm_ns;
    gint64 next_arrival_ns;
    gint64 progress_ns;
};

ClientLoop *client_loop_new(Arena *arena, const WorkloadTarget *target, int first_client,
                            int clients, double tick_seconds, GError **error)
{
    guint32 seed = (guint32)key_add_number((Key)target->seed, first_client);
    ClientLoop *loop = arena_make(arena, ClientLoop);
    loop->target = target;
    loop->clients = arena_make_n(arena, Client *, clients);
    loop->size = clients;
    loop->latencies = latencies_new(arena, target->program, tick_seconds);
    loop->arrivals = arena_keep(arena, g_rand_new_with_seed(seed), (GDestroyNotify)g_rand_free);
    loop->sleepers = arena_keep(arena, g_sequence_new(NULL), (GDestroyNotify)g_sequence_free);
    loop->epoll = descriptor_keep(arena, epoll_create1(EPOLL_CLOEXEC));
    loop->timer =
        descriptor_keep(arena, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    struct epoll_event event = {.events = EPOLLIN};
    if (epoll_ctl(loop->epoll, EPOLL_CTL_ADD, loop->timer, &event) != 0) {
        fail_errno(error, "could not set up the driver");
        return NULL;
    }
    for (int i = 0; i < clients; i++) {
        Client **place = &loop->clients[i];
        *place = client_new(arena, target, first_client + i, loop->epoll, place, error);
        if (!*place || !interrupt_check(error))
            return NULL;
    }
    return loop;
}

/* Setting the timer also clears its readiness, so it is never read. */
static void set_alarm(ClientLoop *loop, gint64 ns)
{
    loop->alarm_ns = ns;
    struct itimerspec when = {.it_value = {ns / NS_PER_SECOND, ns % NS_PER_SECOND}};
    timerfd_settime(loop->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

static int by_wake_time(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return (client_wake_time(a) > client_wake_time(b)) -
           (client_wake_time(a) < client_wake_time(b));
}

/* A Poisson process, at this loop's share of the rate. */
static gint64 next_arrival(ClientLoop *loop)
{
    const Workload *workload = loop->target->workload;
    double rate = workload->rate * loop->size / workload->clients;
    return loop->next_arrival_ns += llround(-log1p(-g_rand_double(loop->arrivals)) / rate * 1e9);
}

static bool draw(ClientLoop *loop, gint64 now_ns, TransactionRequest *request)
{
    SharedSlice *shared = loop->shared;
    *request = (TransactionRequest){
        .scheduled_ns = shared->paced ? next_arrival(loop) : now_ns,
        .deadline_ns = shared->deadline_ns == NEVER ? now_ns + RETRY_NS : shared->deadline_ns,
        .latencies = shared->timed ? loop->latencies : NULL,
        .inspection = shared->inspection,
        .caught = shared->caught,
    };
    bool is_late = MAX(now_ns, request->scheduled_ns) >= shared->deadline_ns ||
                   (shared->is_over && *shared->is_over);
    if (*shared->abandoned || (is_late && shared->next_ticket >= shared->first_optional_ticket))
        return false;
    request->ticket = atomic_fetch_add_explicit(&shared->next_ticket, 1, memory_order_relaxed);
    return request->ticket < shared->end_ticket;
}

/* Gives the client its next transaction. CLIENT_WAITING also stands for having none left. */
static ClientStatus assign(ClientLoop *loop, Client *client, gint64 now_ns, GError **error)
{
    TransactionRequest request;
    if (draw(loop, now_ns, &request)) {
        loop->outcome.begun++;
        return client_begin(client, &request, error);
    }
    loop->working--;
    loop->outcome.busy_ns += now_ns;
    loop->outcome.finished_ns = MAX(loop->outcome.finished_ns, now_ns);
    return CLIENT_WAITING;
}

/* In lockstep the ticket decides the client too, so a backend has the same work on every server. */
static Client *next_client(const ClientLoop *loop, Client *otherwise)
{
    return loop->target->lockstep && !loop->shared->caught
               ? loop->clients[loop->shared->next_ticket % (guint64)loop->size]
               : otherwise;
}

static bool follow_up(ClientLoop *loop, Client *client, ClientStatus status, GError **error)
{
    while (status == CLIENT_FINISHED) {
        const Transaction *done = client_transaction(client);
        loop->outcome.succeeded += done->ending == ENDING_SUCCEEDED;
        loop->outcome.failed += done->ending == ENDING_FAILED;
        loop->longest_ns = MAX(loop->longest_ns, done->ended_ns - done->began_ns);
        loop->progress_ns = done->ended_ns;
        if (!interrupt_check(error))
            return false;
        client = next_client(loop, client);
        status = assign(loop, client, done->ended_ns, error);
    }
    if (status == CLIENT_SLEEPING) {
        g_sequence_insert_sorted(loop->sleepers, client, by_wake_time, NULL);
        if (client_wake_time(client) < loop->alarm_ns)
            set_alarm(loop, client_wake_time(client));
    }
    return status != CLIENT_BROKEN;
}

static bool check_for_hang(ClientLoop *loop, gint64 now_ns, GError **error)
{
    /* An endless slice is a background script's, which may wait for the measured work's locks. */
    bool endless = loop->shared->end_ticket == G_MAXUINT64 && loop->shared->deadline_ns == NEVER;
    if (endless || !g_sequence_is_empty(loop->sleepers))
        loop->progress_ns = now_ns;
    /* One script's transactions say nothing of another's. */
    bool mixed = loop->target->workload->scripts->len > 1;
    double timeout = timeout_for_work(loop->longest_ns / 1e9, FIRST_TRANSACTION_SECONDS);
    if (mixed)
        timeout = MAX(timeout, timeout_seconds(FIRST_TRANSACTION_SECONDS));
    return (now_ns - loop->progress_ns) / 1e9 < timeout ||
           fail_timed_out(error, "no transaction had finished", timeout);
}

static bool on_timer(ClientLoop *loop, GError **error)
{
    gint64 now_ns = clock_now();
    gint64 alarm_ns = now_ns + HEARTBEAT_NS;
    loop->alarm_ns = 0; /* so that clients that sleep again do not set the timer */
    while (!g_sequence_is_empty(loop->sleepers)) {
        GSequenceIter *first = g_sequence_get_begin_iter(loop->sleepers);
        Client *client = g_sequence_get(first);
        if (client_wake_time(client) > now_ns) {
            alarm_ns = MIN(alarm_ns, client_wake_time(client));
            break;
        }
        g_sequence_remove(first);
        if (!follow_up(loop, client, client_wake(client, error), error))
            return false;
    }
    set_alarm(loop, alarm_ns);
    return interrupt_check(error) && check_for_hang(loop, now_ns, error);
}

static bool serve(ClientLoop *loop, GError **error)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(loop->epoll, events, EVENTS_AT_ONCE, -1);
    if (count < 0 && errno != EINTR)
        return fail_errno(error, "could not wait for the server");
    /* The timer comes last: a client that it wakes may reconnect, and outdate its own event. */
    bool timer_fired = false;
    for (int i = 0; i < count; i++) {
        Client **client = events[i].data.ptr;
        timer_fired |= !client;
        if (client && !follow_up(loop, *client, client_receive(*client, error), error))
            return false;
    }
    return !timer_fired || on_timer(loop, error);
}

bool client_loop_run(ClientLoop *loop, SharedSlice *shared, ClientLoopOutcome *outcome,
                     GError **error)
{
    loop->shared = shared;
    loop->outcome = (ClientLoopOutcome){.cpu_ns = -clock_read(CLOCK_THREAD_CPUTIME_ID)};
    loop->next_arrival_ns = loop->progress_ns = shared->start_ns;
    latencies_continue(loop->latencies, shared->start_ns, shared->timed_seconds, shared->sampled);
    set_alarm(loop, shared->start_ns + HEARTBEAT_NS);

    bool sound = true;
    int at_once = shared->caught || loop->target->lockstep ? 1 : loop->size;
    for (int i = 0; sound && i < at_once; i++) {
        Client *client = next_client(loop, loop->clients[i]);
        gint64 now_ns = clock_now();
        loop->working++;
        loop->outcome.busy_ns -= now_ns;
        sound = follow_up(loop, client, assign(loop, client, now_ns, error), error);
    }
    while (sound && loop->working > 0 && !*shared->abandoned)
        sound = serve(loop, error);
    if (!sound)
        *shared->abandoned = true;
    loop->outcome.cpu_ns += clock_read(CLOCK_THREAD_CPUTIME_ID);
    *outcome = loop->outcome;
    return sound;
}

bool client_loop_execute(ClientLoop *loop, const char *sql, GError **error)
{
    for (int i = 0; i < loop->size; i++)
        if (!client_execute(loop->clients[i], sql, error))
            return false;
    return true;
}

Latencies *client_loop_latencies(const ClientLoop *loop)
{
    return loop->latencies;
}

#include "collector/probes/watcher.h"

#include "collector/server/server.h"

#include <poll.h>
#include <stdatomic.h>

#define LAST_ANSWER_MS 1000
#define PAUSE_US 1000
#define SHARED_PAUSE_US 20000
#define PAUSE_PER_LOOK 4 /* times what the look took, so that its CPU is mostly idle */

struct WaitWatcher {
    cpu_set_t cpus;
    gint64 pause_us;
    GThread *thread;
    atomic_bool stop;
    GMutex mutex;
    WatchedSlice slices[WATCH_SUBJECTS];
};

static WatchedSlice slice_of(WaitWatcher *watcher, WatchSubject subject)
{
    g_mutex_lock(&watcher->mutex);
    WatchedSlice slice = watcher->slices[subject];
    g_mutex_unlock(&watcher->mutex);
    return slice;
}

bool watcher_is_in(WaitWatcher *watcher, WatchSubject subject, const WatchedSlice *slice)
{
    WatchedSlice now = slice_of(watcher, subject);
    return now.sampler == slice->sampler && now.since_us == slice->since_us;
}

/* That of the next subject after `last` that has one. */
static WatchedSlice next_slice(WaitWatcher *watcher, WatchSubject *last)
{
    WatchedSlice slice = {0};
    for (int i = 0; i < WATCH_SUBJECTS && !slice.sampler; i++) {
        *last = (*last + 1) % WATCH_SUBJECTS;
        slice = slice_of(watcher, *last);
    }
    return slice;
}

static void *watcher_main(void *context)
{
    WaitWatcher *watcher = context;
    sched_setaffinity(0, sizeof watcher->cpus, &watcher->cpus);
    g_autoptr(GRand) random = g_rand_new();
    double look_us = 0;
    WatchSubject subject = WATCH_PRIMARY;
    while (!watcher->stop) {
        /* Uneven pauses keep us out of step with the slices and the transactions. */
        double pause_us = CLAMP(PAUSE_PER_LOOK * look_us, watcher->pause_us, 5 * SHARED_PAUSE_US);
        g_usleep((gulong)(pause_us * g_rand_double_range(random, 0.5, 1.5)));
        WatchedSlice slice = next_slice(watcher, &subject);
        if (!slice.sampler)
            continue;
        gint64 start_us = g_get_monotonic_time();
        slice.look(&slice);
        look_us += ((double)(g_get_monotonic_time() - start_us) - look_us) / 32;
    }
    return NULL;
}

WaitWatcher *watcher_start(const cpu_set_t *cpus, bool shared)
{
    WaitWatcher *watcher = g_new0(WaitWatcher, 1);
    watcher->cpus = *cpus;
    watcher->pause_us = shared ? SHARED_PAUSE_US : PAUSE_US;
    watcher_resume(watcher);
    return watcher;
}

void watcher_resume(WaitWatcher *watcher)
{
    watcher->stop = false;
    watcher->thread = g_thread_new("watcher", watcher_main, watcher);
}

void watcher_stop(WaitWatcher *watcher)
{
    watcher->stop = true;
    g_clear_pointer(&watcher->thread, g_thread_join);
}

void watcher_free(WaitWatcher *watcher)
{
    if (watcher)
        watcher_stop(watcher);
    g_free(watcher);
}

PGresult *watcher_ask(const WaitWatcher *watcher, PGconn *connection, const char *statement,
                      const char *parameter)
{
    if (!PQsendQueryPrepared(connection, statement, parameter != NULL, &parameter, NULL, NULL, 0))
        return NULL;
    g_autoptr(PGresult) answer = NULL;
    for (;;) {
        struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
        while (PQisBusy(connection))
            if (poll(&socket, 1, LAST_ANSWER_MS) > 0 ? !PQconsumeInput(connection) : watcher->stop)
                return NULL;
        PGresult *result = PQgetResult(connection);
        if (!result)
            return PQresultStatus(answer) == PGRES_TUPLES_OK ? g_steal_pointer(&answer) : NULL;
        PQclear(answer);
        answer = result;
    }
}

void watcher_set_slice(WaitWatcher *watcher, WatchSubject subject, WatchedSlice slice)
{
    g_mutex_lock(&watcher->mutex);
    watcher->slices[subject] = slice;
    g_mutex_unlock(&watcher->mutex);
}

/* A thread on the spare CPUs that looks at the server under load: at its waits, or its memory. */
#pragma once

#include <glib.h>
#include <libpq-fe.h>
#include <sched.h>
#include <stdbool.h>

typedef struct WaitWatcher WaitWatcher;

/* The slice under way. All zeros stands for none. */
typedef struct WatchedSlice {
    void (*look)(const struct WatchedSlice *slice); /* is called on the thread, again and again */
    void *sampler;
    gint64 since_us;
    double timed_seconds; /* the length of the server's earlier timed slices */
} WatchedSlice;

/* What can be watched during one slice. The looks go to each in turn. */
typedef enum { WATCH_PRIMARY, WATCH_REPLICA, WATCH_LAG, WATCH_SUBJECTS } WatchSubject;

/* If the CPUs are `shared` with what is measured, it looks far less often. The caller frees it. */
WaitWatcher *watcher_start(const cpu_set_t *cpus, bool shared);
void watcher_free(WaitWatcher *watcher);

/* Once it returns, the samplers that it was given are the caller's again. */
void watcher_stop(WaitWatcher *watcher);
void watcher_resume(WaitWatcher *watcher);

/*
 * For a look: runs a prepared statement, which has one parameter or none. Returns its rows, for the
 * caller to free; or NULL if it fails, or keeps a watcher that is stopping waiting.
 */
PGresult *watcher_ask(const WaitWatcher *watcher, PGconn *connection, const char *statement,
                      const char *parameter);

void watcher_set_slice(WaitWatcher *watcher, WatchSubject subject, WatchedSlice slice);

/* Whether the slice that a look was given is still under way. */
bool watcher_is_in(WaitWatcher *watcher, WatchSubject subject, const WatchedSlice *slice);

/*
 * A probe observes one server during one step, and adds what it saw to the step's span. Each kind
 * of probe is a row of the table in probe.c. The round runner calls them all through Probes.
 */
#pragma once

#include "collector/probes/attached/session.h"
#include "collector/probes/watcher.h"
#include "collector/sampler/cpu_counters.h"
#include "collector/sampler/sampler.h"
#include "collector/server/replication/replication.h"

/* What a span's load is to a server whose clients stay connected from one span to the next. */
typedef enum {
    LOAD_WHOLE_STEP, /* there is only one span, after which the clients disconnect */
    LOAD_SETTLING,
    LOAD_STEADY,
    LOAD_DISTURBED, /* by a vacuum or a checkpoint, so the growth of memory says nothing */
} LoadPurpose;

typedef enum {
    PROBES_ALL,
    PROBES_COUNTERS, /* under valgrind only these mean anything, and they are slow to read */
    PROBES_CPU_TIME, /* for a replica under live load */
    PROBES_CPU_TIME_AND_WAITS,
    PROBES_NONE,
} ProbeChoice;

/* What a server's probes observe, with what, and where they write. They borrow all of it. */
typedef struct {
    pid_t postmaster;           /* 0 if the step stops the server */
    Server *server;             /* NULL if the step stops it, or if it is not ours */
    const Postmaster *attached; /* a server that is not ours; else NULL */
    Session *session;           /* our connection to `attached`, or NULL if we have none */
    bool load_follows;          /* most load on `attached` is known to begin with the slice */

    const GArray *backends;            /* pid_t of the measured clients, once they have connected */
    const GArray *background_backends; /* pid_t of the idle and background connections */
    guint idle_connections;            /* how many of those, from the first, are idle */
    const pid_t *maintenance_backend;  /* is among them too, unless it is 0 */
    pid_t probe_backend;               /* through which waits are sampled; no probe counts it */
    PGconn *watch_connection;          /* its connection: the watcher's, unless that is stopped */
    GArray *probe_backends;            /* pid_t of all probes' connections; set by probes_new */
    const GArray *bystanders;          /* pid_t of more connections to leave out; or NULL */

    const Replication *replication; /* of which `server` is either end; or NULL */
    bool applies_backlog;           /* `backends` has the replica's applier, and no client's */

    const cpu_set_t *spare_cpus;
    WaitWatcher *watcher;
    WatchSubject subject;
    CpuCounters *hardware; /* NULL without a PMU */
    Recording *recording;  /* NULL if we may not sample */

    Round *round;
    CellRun *run;
    Span *span;
    LoadPurpose purpose;
    ProbeChoice choice;
} ProbeTarget;

typedef struct {
    ProbeTarget *target;
    Arena *arena; /* for the state and all that it holds; freed once the probe has finished */
    void *state;  /* the kind's own */
} Probe;

/* The functions are in the order of their use. All but `begin` may be left out. */
typedef struct {
    /* It begins before the clients connect, and not after. */
    bool precedes_clients;
    /* Sets the probe's state. If it sets none, the probe does not apply, and gets no more calls. */
    bool (*begin)(Probe *probe, GError **error);

    /* The target has a new span and purpose. */
    void (*begin_span)(const Probe *probe);

    /* These run between slices, so they must be quick. `timed` is NULL for an untimed slice. */
    void (*before_slice)(const Probe *probe, Span *timed);
    void (*after_slice)(const Probe *probe, Span *timed);
    /* Called many times a second during a recording. Returns a cost in ms, to slow the polling. */
    double (*poll)(const Probe *probe);
    /* Follows the last slice of a step in a sequence, which may have been very short. */
    void (*after_last_slice)(const Probe *probe);

    /*
     * These two end a span. After a LOAD_WHOLE_STEP the clients disconnect between them, and the
     * probes in earlier rows are freed. Otherwise another span may follow.
     */
    bool (*before_disconnect)(const Probe *probe, GError **error);
    bool (*finish)(const Probe *probe, GError **error);
} ProbeKind;

extern const ProbeKind waits_probe, lag_probe, hardware_probe, cpu_time_probe, counters_probe,
    memory_probe;
extern const ProbeKind activity_probe, live_counters_probe, attached_cpu_time_probe,
    attached_usage_probe;

/* The probes on one server. Each function calls its namesake in every probe that applies. */
typedef struct Probes Probes;

/* Copies the target. Free the result with probes_free, whatever has failed. */
Probes *probes_new(const ProbeTarget *target);
void probes_free(Probes *probes);

/* Call it twice: before the clients connect, and after. */
bool probes_begin(Probes *probes, bool before_clients, GError **error);
void probes_before_slice(const Probes *probes, bool timed);
void probes_after_slice(const Probes *probes, bool timed);
double probes_poll(const Probes *probes);
void probes_after_last_slice(const Probes *probes);
bool probes_before_disconnect(const Probes *probes, GError **error);
bool probes_finish(Probes *probes, GError **error);

/* For clients that stay connected. They must have reported their statistics before a span ends. */
void probes_begin_span(Probes *probes, Span *span, LoadPurpose purpose);
bool probes_end_span(const Probes *probes, GError **error);

/* The pid_t of the probes' own backends, which are no part of what is measured. */
const GArray *probes_backends(const Probes *probes);

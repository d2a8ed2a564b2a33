/*
 * A side is one cell while it runs in a round: its servers, the load on them, and the probes on
 * each. This header is private to the runner's folder. Functions are in the order of their use.
 */
#pragma once

#include "collector/counting/callgrind.h"
#include "collector/probes/probe.h"
#include "collector/process/child.h"
#include "collector/workload/background.h"
#include "collector/workload/command_runner.h"
#include "collector/workload/cycle.h"
#include "collector/workload/driver/driver_handle.h"
#include "collector/workload/readers.h"
#include "engine/round/testbed.h"
#include "model/replica.h"
#include "model/step.h"

/* A process that the sampler follows, with all its descendants. */
typedef struct {
    pid_t pid;
    const char *role; /* for it and its descendants; NULL for a postmaster */
} ProfileRoot;

typedef struct {
    Server *server; /* NULL if we did not start it */
    DataDirectory *data;
    RoundLayout *layout;    /* its own link of the server; or NULL */
    Callgrind *callgrind;   /* NULL unless the round is counted */
    const GPtrArray *dumps; /* the paths of its latest count */
    GArray *roots;          /* ProfileRoot: its postmasters, and the processes that send it load */

    /* These last for one step. */
    GArray *backends;            /* pid_t of the measured clients */
    GArray *background_backends; /* pid_t of the idle and background connections */
    Maintenance *maintenance;    /* NULL unless it settles */
    pid_t maintenance_backend;
    Probes *probes;
    Span *span; /* a replica's; the primary's is the side's */
} SideServer;

/* A recording of a server that we did not start. */
typedef struct {
    const Postmaster *postmaster;
    Session *session; /* NULL if we could not connect */

    Guardian *guardian;
    const char *const *command; /* to run meanwhile, or NULL */
    GStrv environment;          /* of the command */

    /* These are the runner's, and last for one round. */
    Child *child;
    GError *late_failure; /* an error that came after something worth keeping was seen */
} AttachedRecording;

typedef struct RoundSide RoundSide;

/* What keeps a side busy during a step. Only `run` is required. */
typedef struct {
    bool (*connect)(RoundSide *side, GError **error); /* all that comes before the timing */
    bool (*run)(RoundSide *side, Slice slice, SliceOutcome *outcome, GError **error);
    bool (*report)(RoundSide *side, GError **error);  /* adds to the span, while still connected */
    bool (*inspect)(RoundSide *side, GError **error); /* follows the last report */
    bool (*disconnect)(RoundSide *side, GError **error);
    void (*after_profile)(RoundSide *side); /* once the span has its profiles */
} SideLoad;

extern const SideLoad scripts_load, command_load;         /* loads.c */
extern const SideLoad restart_load, offline_command_load; /* restart.c */
extern const SideLoad outside_load;                       /* attached_side.c */

struct RoundSide {
    Arena *arena;
    Testbed *testbed;
    const PreparedCell *prepared; /* exactly one of prepared and attached is set */
    AttachedRecording *attached;
    Round *round;
    CellRun *run;
    guint64 seed;
    bool wants_plans; /* even of slow transactions; if it is counted, also its counters */
    bool is_counted;
    /* The round's run of this cell. `run` is a copy of it in a pass that is only for the backlog.
     */
    CellRun *kept_run;

    GPtrArray *servers;            /* SideServer: the primary, and then any replica */
    Replication *replication;      /* NULL without a replica */
    DriverProcess *driver_process; /* NULL if its drivers run in this process */
    GQueue held_commands;          /* CommandRunner, one for each command that is yet to run */

    /* These last for one step. */
    Arena *step_arena;
    const Step *step; /* NULL if the workload is a plain one, and so its own only step */
    Span *span;
    Recording *recording; /* NULL if we may not sample */
    WorkloadTarget target;
    const SideLoad *load;
    DriverHandle *driver;
    CommandRunner *command;
    BackgroundClients *background;
    Readers *readers;        /* on the replica */
    struct Backlog *backlog; /* while one builds up or is applied; else NULL */
    InspectionOutcome inspected;
    Turn next_turn; /* for a thread to take */
    WaitWatcher *watcher;

    /* These are for a side that settles. */
    bool settles;
    CellState *state;
    bool has_aged_data;
    gint64 age;             /* the transactions that it has begun */
    double busy_seconds;    /* and how long they took */
    gint64 last_turn_us;    /* when the last of them ended */
    Span *since_checkpoint; /* the totals of its spans since its start or our last checkpoint */
};

/* side.c: a side's life. */

/* A side with one server, which is not yet there. Free it with side_free. */
RoundSide *side_new(Testbed *testbed, Round *round, CellRun *run);
void side_free(RoundSide *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RoundSide, side_free)

/* The round will keep nothing of this side but its replica's backlog. */
void side_keep_only_backlog(RoundSide *side);
bool side_is_only_for_backlog(const RoundSide *side);

SideServer *side_primary(const RoundSide *side);
SideServer *side_replica(const RoundSide *side); /* or NULL */
Span *side_span_of(const RoundSide *side, const SideServer *server);
double side_tick_seconds(const RoundSide *side); /* how often its load notes its progress */

/* Forks the cell's processes, and holds them before their exec so that the sampler can attach. */
bool side_hold(RoundSide *side, const PreparedCell *prepared, guint64 seed, GError **error);
bool side_release(RoundSide *side, GError **error);
bool side_await(RoundSide *side, GError **error);

/* A link for the cell's next round can run on the spare CPUs until the first timed slice. */
bool side_link_ahead(RoundSide *side, GError **error);
bool side_await_link_ahead(RoundSide *side, GError **error);

/* Fails if its replica does not come to hold what its primary does. */
bool side_check_replica(RoundSide *side, GError **error);

/* If the data is costly to make anew, stops the servers and hands it back to the testbed. */
bool side_return_data(RoundSide *side, GError **error);

/* Adds the side, the step and what the server's log says to the error. Returns false. */
bool side_blame(const RoundSide *side, GError **error);

/* side_step.c: a side's way through one step. Only what happens in a turn is timed. */

/* What the probes of any of its servers have in common. */
ProbeTarget side_probe_target(const RoundSide *side, const SideServer *server);

void side_enter_step(RoundSide *side, int position, WaitWatcher *watcher, Recording *recording);
bool side_begin_step(RoundSide *side, GError **error);
bool side_take_turn(RoundSide *side, Turn turn, SliceOutcome *outcome, GError **error);
bool side_run_whole_step(RoundSide *side, GError **error); /* these two only in a sequence */
bool side_conclude_step(RoundSide *side, GError **error);
bool side_finish_step(RoundSide *side, GError **error);
void side_leave_step(RoundSide *side); /* also after a failure */

/* Adds a turn to the totals of a span. */
void span_add_turn(Span *span, Turn turn, const SliceOutcome *outcome);

/* side_spans.c: a side that settles goes through several spans on the same connections. */

/* With NULL, the span is one that the round does not keep. */
void side_begin_span(RoundSide *side, Span *span, LoadPurpose purpose);
bool side_end_span(RoundSide *side, GError **error);

/* Has each client run this SQL, unless its clients do not stay connected. Nothing is timed. */
bool side_tell_clients(RoundSide *side, const char *sql, GError **error);

/* Has its clients' backends, and that of `maintenance`, report their statistics. */
bool side_have_backends_report(RoundSide *side, Maintenance *maintenance, GError **error);

/* Where the round keeps what the side measured. */
Span *side_main_span(const RoundSide *side);

/* A slice of a step in a sequence as a turn: it is timed and sampled if the step is timed. */
Turn side_step_turn(const RoundSide *side, Slice slice);

/* client_figures.c: what a command's client says of its own runs. */

void client_figures_add(Span *span, Turn turn, const SliceOutcome *outcome);
double client_figures_load(const Span *span); /* all its transactions so far, or else the span's */
void client_figures_apply(const RoundSide *side); /* to each span in which every run gave them */

/* live_replica.c: a replica while its primary's clients run. Without one, these do nothing. */

/* Gives it a span beside the side's present one, which the round keeps if `is_kept`. */
void live_replica_begin_span(RoundSide *side, bool is_kept);

/* Waits until it has caught up with the steps before. */
bool live_replica_await(RoundSide *side, GError **error);
bool live_replica_connect(RoundSide *side, GError **error); /* its clients */
void live_replica_begin_turn(RoundSide *side, Turn turn);
bool live_replica_end_turn(RoundSide *side, Turn turn, GError **error);
void live_replica_report(RoundSide *side);
bool live_replica_catch_up(RoundSide *side,
                           GError **error); /* after the primary's probes, before its own */

/* After all passes: gives each part of it its own span. */
void live_replica_split_spans(const Cell *cell, Round *round, CellRun *run);

/* backlog.c: one side's part in a backlog. Where there can be none, these do nothing. */

bool backlog_begin(RoundSide *side,
                   GError **error); /* has the replica catch up, and its probes begin */
bool backlog_hold(RoundSide *side, GError **error);
bool backlog_close(RoundSide *side, GError **error); /* after the load */
bool backlog_apply_untimed(RoundSide *side, GError **error);
bool backlog_finish(RoundSide *side, GError **error); /* the round keeps its span, if it had work */
void backlog_drop(RoundSide *side);                   /* also after a failure */

/* profiles.c: the samples of a list of sides. */

/* Follows the roots of all their servers. The caller frees the recording. */
Recording *profiles_start_recording(Sampler *sampler, const GPtrArray *sides, GError **error);

/* Sorts the samples into the profiles of the sides' spans, by the role of each process. */
void profiles_collect(const Recording *recording, const GPtrArray *sides);

/* The role of a process of that server, whose stacks are the keys. NULL if it is a probe's. */
const char *profiles_role(const RoundSide *side, const SideServer *server, pid_t pid,
                          GHashTable *stacks);

/* Adds the sampled page faults to the sides' main spans, by the function that asked for memory. */
void profiles_collect_allocations(const Recording *recording, const GPtrArray *sides);

/*
 * Times how fast replicas apply changes that are already there, so that no primary sets the pace.
 * Each applier is stopped while its primary runs the workload. Then the appliers take short turns
 * on the servers' CPUs, each through the same share of its backlog. docs/replication.md has more.
 */
#include "engine/round/running.h"

#include "collector/process/interrupt.h"
#include "collector/process/proc.h"
#include "collector/server/sql.h"
#include "collector/workload/clock.h"
#include "model/observed/names.h"

#include <math.h>

#define WARM_UP_SECONDS 0.05
#define USUAL_SLICE_MS 1 /* replay is so quick that longer turns would be too few */
#define PATIENCE 10      /* times as long as the first side took, for the same transactions */
#define TICKS 10
#define QUIET_MS 2
#define LONGEST_NAP_MS 1100 /* of an idle apply worker */

typedef struct Backlog {
    const Replication *replication;
    SideServer live;    /* the replica as it was, and will be again */
    PGconn *connection; /* to the replica */
    WalMark start;
    WalMark end;
    double transactions; /* the side's span had that many before; then, those in the backlog */
    double load_seconds; /* likewise */
    double share_applied;
} Backlog;

static bool may_have_backlog(const RoundSide *side)
{
    bool has_background =
        side->target.workload->background->len > 0 && !side_is_only_for_backlog(side);
    return side->replication && !has_background &&
           (!side->step || (side->step->timed && !step_restarts(side->step)));
}

static double times_slept(pid_t pid)
{
    g_autofree char *status = proc_read("/proc/%d/status", pid);
    return proc_number(status, "voluntary_ctxt_switches");
}

/* A startup process keeps its statistics to itself, as does an idle apply worker before 15. */
static bool reports_statistics(const Backlog *backlog)
{
    return !backlog->replication->receiver && PQserverVersion(backlog->connection) >= 150000;
}

/* Waits until the applier is idle. If it reports statistics, it does so when it next wakes. */
static bool await_idle(const Backlog *backlog, GError **error)
{
    pid_t applier = backlog->replication->applier;
    int naps = reports_statistics(backlog) ? 2 : 1;
    gint64 deadline = g_get_monotonic_time() + LONGEST_NAP_MS * G_TIME_SPAN_MILLISECOND;
    for (double last = NAN, counted = NAN; naps > 0 && g_get_monotonic_time() < deadline;) {
        if (interruptible_wait(-1, 0, QUIET_MS, error) == WAIT_INTERRUPTED)
            return false;
        double slept = times_slept(applier);
        if (slept == last && slept != counted && proc_state(applier) == 'S') {
            counted = slept;
            naps--;
        }
        last = slept;
    }
    return true;
}

static bool begin_probes(RoundSide *side, GError **error)
{
    SideServer *replica = side_replica(side);
    g_autoptr(PGresult) others =
        sql_query(side->backlog->connection,
                  "SELECT pid FROM " SQL_OTHER_BACKENDS " UNION SELECT pg_backend_pid()", error);
    if (!others)
        return false;
    GArray *bystanders = arena_array(side->step_arena, sizeof(pid_t));
    for (int row = 0; row < PQntuples(others); row++)
        g_array_append_vals(bystanders, &(pid_t){atoi(PQgetvalue(others, row, 0))}, 1);
    ProbeTarget target = side_probe_target(side, replica);
    target.bystanders = bystanders;
    target.applies_backlog = true;
    target.choice = side->is_counted ? PROBES_NONE : PROBES_ALL;
    target.purpose = LOAD_STEADY;
    target.run = arena_make(side->step_arena, CellRun); /* the facts are the primary's */
    target.run->facts = dict_new(side->step_arena);
    replica->probes = probes_new(&target);
    if (!probes_begin(replica->probes, true, error) || !probes_begin(replica->probes, false, error))
        return false;
    probes_begin_span(replica->probes, replica->span, LOAD_STEADY);
    return true;
}

void backlog_drop(RoundSide *side)
{
    const Backlog *backlog = g_steal_pointer(&side->backlog);
    if (!backlog)
        return;
    replication_resume(backlog->replication);
    SideServer *replica = side_replica(side);
    probes_free(replica->probes);
    PQfinish(backlog->connection);
    replica->probes = backlog->live.probes;
    replica->backends = backlog->live.backends;
    replica->span = backlog->live.span;
}

bool backlog_begin(RoundSide *side, GError **error)
{
    if (!may_have_backlog(side))
        return true;
    const Replication *replication = side->replication;
    SideServer *replica = side_replica(side);
    Backlog *backlog = side->backlog = arena_make(side->step_arena, Backlog);
    *backlog = (Backlog){.replication = replication,
                         .live = *replica,
                         .transactions = client_figures_load(side->span),
                         .load_seconds = span_value_or_zero(side->span, TOTAL_LOAD_SECONDS)};
    replica->probes = NULL;
    replica->backends = arena_array(side->step_arena, sizeof(pid_t));
    g_array_append_val(replica->backends, replication->applier);
    replica->span = span_new(side->round->arena, PART_BACKLOG + side->span->step);
    if (!replication_set_synchronous(replication, false, error) ||
        !replication_catch_up(replication, &backlog->start, error))
        return false;
    backlog->connection = replication_connect(replication->replica, "postgres", error);
    if (!backlog->connection || !await_idle(backlog, error) || !begin_probes(side, error))
        return replication_explain(replication, error);
    return true;
}

/* An idle applier holds no lock, so the replica can be asked while it is stopped. */
bool backlog_hold(RoundSide *side, GError **error)
{
    if (!side->backlog)
        return true;
    while (proc_state(side->replication->applier) == 'R')
        if (interruptible_wait(-1, 0, 1, error) == WAIT_INTERRUPTED)
            return false;
    replication_pause(side->replication);
    return true;
}

bool backlog_close(RoundSide *side, GError **error)
{
    Backlog *backlog = side->backlog;
    if (!backlog)
        return true;
    backlog->transactions = client_figures_load(side->span) - backlog->transactions;
    backlog->load_seconds =
        span_value_or_zero(side->span, TOTAL_LOAD_SECONDS) - backlog->load_seconds;
    return replication_mark(side->replication, &backlog->end, error) &&
           replication_await_receipt(side->replication, backlog->connection, backlog->end.lsn,
                                     error);
}

/* Both ends of a tick are where a turn began, so its latency is the time of its transactions. */
static void add_to_tick(Span *span, double share_before, double transactions, double seconds)
{
    static const char *const names[] = {SERIES_TICK_TRANSACTIONS, SERIES_TICK_SECONDS,
                                        SERIES_TICK_LATENCY};
    guint tick = (guint)(share_before * TICKS);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        GArray *series = span_series(span, names[i]);
        g_array_set_size(series, MAX(series->len, tick + 1));
        g_array_index(series, double, tick) += i == 0 ? transactions : seconds;
    }
}

/* Lets the applier run until it has applied that share, or unless 0 for that long. */
static bool take_turn(RoundSide *side, double share, double seconds, GError **error)
{
    Backlog *backlog = side->backlog;
    const SideServer *replica = side_replica(side);
    double bytes = (double)(backlog->end.lsn - backlog->start.lsn);
    Lsn position = 0;
    probes_before_slice(replica->probes, true);
    gint64 began_ns = clock_now();
    replication_resume(side->replication);
    bool sound =
        replication_await(side->replication, backlog->connection,
                          backlog->start.lsn + (Lsn)(share * bytes), seconds, &position, error);
    double took = (clock_now() - began_ns) / 1e9;
    replication_pause(side->replication);
    probes_after_slice(replica->probes, sound);

    double before = backlog->share_applied;
    backlog->share_applied =
        fmin(fmax(((double)position - (double)backlog->start.lsn) / bytes, before), 1);
    span_add(replica->span, TOTAL_SECONDS, took);
    add_to_tick(replica->span, before, (backlog->share_applied - before) * backlog->transactions,
                took);
    return sound;
}

bool backlog_apply_untimed(RoundSide *side, GError **error)
{
    if (!side->backlog)
        return true;
    bool done = take_turn(side, 1, 0, error);
    replication_resume(side->replication);
    return done;
}

/* The first side of a pass runs for a slice, and the others as far. Each pass reverses the last. */
static bool take_turns(const Runner *runner, const GPtrArray *sides, GError **error)
{
    double slice_ms = runner->plan->testbed->spec->slice_ms;
    double seconds = sides->len == 1 ? 0 : (slice_ms > 0 ? slice_ms : USUAL_SLICE_MS) / 1e3;
    for (guint pass = 0, finished = 0; finished < sides->len; pass++) {
        double share = NAN;
        finished = 0;
        for (guint i = 0; i < sides->len; i++) {
            RoundSide *side = sides->pdata[pass % 2 ? sides->len - 1 - i : i];
            const Backlog *backlog = side->backlog;
            double goal = i == 0 ? 1 : share;
            if (backlog->share_applied < goal &&
                !take_turn(side, goal, i == 0 ? seconds : 0, error))
                return side_blame(side, error);
            share = i == 0 ? backlog->share_applied : share;
            finished += backlog->share_applied == 1;
        }
    }
    return true;
}

static void pin(pid_t pid, const cpu_set_t *cpus)
{
    sched_setaffinity(pid, sizeof *cpus, cpus);
}

/* An apply worker's parallel workers get the CPUs of its postmaster. */
static void place(const RoundSide *side, const cpu_set_t *applier, const cpu_set_t *primary)
{
    pin(side->replication->applier, applier);
    pin(server_pid(side->replication->replica), applier);
    pin(side->replication->sender, primary);
}

static bool time_appliers(Runner *runner, const GPtrArray *sides, GError **error)
{
    const Placement *placement = &runner->plan->testbed->placement;
    foreach_ptr (const RoundSide, side, sides) {
        place(side, &placement->server, &placement->replica);
        pin(PQbackendPID(side->backlog->connection), &placement->spare);
        /* This drops what the replica has used so far. */
        probes_before_slice(side_replica(side)->probes, false);
        probes_after_slice(side_replica(side)->probes, false);
    }
    pin(0, &placement->spare);
    runner_set_sampling(runner, true);
    bool done = take_turns(runner, sides, error);
    runner_set_sampling(runner, false);
    pin(0, &placement->client);
    foreach_ptr (const RoundSide, side, sides) {
        place(side, &placement->replica, &placement->server);
        replication_resume(side->replication);
    }
    return done;
}

static void add_totals(const RoundSide *side, Span *span)
{
    const Backlog *backlog = side->backlog;
    double seconds = span_value(span, TOTAL_SECONDS);
    span_remove(span, TOTAL_SECONDS);
    span_add_turn(span, (Turn){.slice = {.timed = true, .sampled = side->recording != NULL}},
                  &(SliceOutcome){.seconds = seconds, .succeeded = llround(backlog->transactions)});
    span_add(span, TOTAL_LATENCY, seconds);
    span_add(span, TOTAL_LOAD_SECONDS, backlog->load_seconds);
}

static void drop_statistics(Span *span)
{
    static const char *const current[] = {"wal_bytes", "index_growth_bytes", "table_growth_bytes",
                                          NULL};
    foreach_quantity (counter)
        if (counter->queries[0].text && !g_strv_contains(current, counter->name))
            span_remove(span, counter->total);
}

bool backlog_finish(RoundSide *side, GError **error)
{
    const Backlog *backlog = side->backlog;
    if (!backlog)
        return true;
    const SideServer *replica = side_replica(side);
    replication_resume(side->replication);
    if (backlog->share_applied == 1 &&
        replication_has_work(side->replication, backlog->start, backlog->end)) {
        add_totals(side, replica->span);
        if (!await_idle(backlog, error) || !probes_end_span(replica->probes, error))
            return replication_explain(side->replication, error);
        if (!reports_statistics(backlog))
            drop_statistics(replica->span);
        g_ptr_array_add(side->kept_run->spans, replica->span);
    }
    backlog_drop(side);
    return side->is_counted || side_is_only_for_backlog(side) ||
           replication_set_synchronous(side->replication, true, error);
}

static bool apply(Runner *runner, GError **error)
{
    if (!runner_each_side(runner, backlog_close, error))
        return false;
    g_autoptr(GPtrArray) sides = g_ptr_array_new();
    foreach_ptr (RoundSide, side, runner->in_turn)
        if (side->backlog &&
            replication_has_work(side->replication, side->backlog->start, side->backlog->end))
            g_ptr_array_add(sides, side);
    if (!time_appliers(runner, sides, error))
        return false;
    runner_collect_profiles(runner);
    watcher_stop(runner->watcher);
    bool done = runner_each_side(runner, backlog_finish, error);
    watcher_resume(runner->watcher);
    return done;
}

static bool hold_all(const Runner *runner, GError **error)
{
    return runner_all_sides_at_once(runner, backlog_begin, error) &&
           runner_each_side(runner, backlog_hold, error);
}

static bool measure_step(Runner *runner, GError **error)
{
    return hold_all(runner, error) && runner_each_side(runner, side_run_whole_step, error) &&
           runner_each_side(runner, side_conclude_step, error) && apply(runner, error);
}

/* Waiting for the disk at each commit changes nothing that a replica gets. */
static bool run_workload(Runner *runner, gint64 least, GError **error)
{
    const Workload *workload = runner->first->target.workload;
    Slice slice = {.least = least, .unpaced = true};
    foreach_ptr (const RoundSide, side, runner->in_turn)
        slice.seconds = fmax(slice.seconds, backlog_load_seconds(side->prepared->cell,
                                                                 runner->plan->length.measured));
    if (workload->transactions > 0)
        slice = (Slice){.quota = MAX(workload->transactions * workload->clients, least),
                        .unpaced = true};
    foreach_ptr (RoundSide, side, runner->in_turn) {
        SliceOutcome outcome;
        if (!side_tell_clients(side, "SET synchronous_commit = off", error) ||
            !side_take_turn(side, (Turn){.slice = slice, .warming = true}, &outcome, error) ||
            !side_tell_clients(side, "RESET synchronous_commit", error))
            return side_blame(side, error);
        if (slice.quota == 0)
            slice = (Slice){
                .quota = outcome.begun, .seconds = PATIENCE * outcome.seconds, .unpaced = true};
    }
    return true;
}

bool backlog_measure_plain(Runner *runner, gint64 least, GError **error)
{
    runner_set_sampling(runner, false);
    return hold_all(runner, error) && run_workload(runner, least, error) && apply(runner, error);
}

static bool warm_up(RoundSide *side, GError **error)
{
    Slice slice = {.seconds = WARM_UP_SECONDS + side->target.workload->age_seconds,
                   .least = side->target.workload->clients,
                   .unpaced = true};
    SliceOutcome outcome;
    return side_take_turn(side, (Turn){.slice = slice, .warming = true}, &outcome, error);
}

bool backlog_measure_alone(Runner *runner, GError **error)
{
    if (runner->first->step)
        return measure_step(runner, error);
    return runner_each_side(runner, warm_up, error) &&
           (runner->first->settles
                ? settle_sides(runner, error) && settle_through_backlog(runner, error)
                : backlog_measure_plain(runner, 0, error));
}

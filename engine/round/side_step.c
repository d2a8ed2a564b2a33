/* One side in one step: when its load and the probes on its servers are called. */
#include "engine/round/side.h"

#include "model/observed/names.h"

/* The round keeps nothing of an untimed step, or of a warm-up that is part of settling. */
static Span *first_span(const RoundSide *side, int position)
{
    if (side->settles || (side->step && !side->step->timed))
        return span_new(side->arena, position);
    return side->step ? round_add_span(side->round, side->run, position) : side_main_span(side);
}

static bool stops_server(const RoundSide *side)
{
    return side->step && step_restarts(side->step);
}

static const SideLoad *choose_load(const RoundSide *side)
{
    if (side->attached)
        return &outside_load;
    if (side->target.workload->command)
        return stops_server(side) ? &offline_command_load : &command_load;
    return stops_server(side) ? &restart_load : &scripts_load;
}

static ProbeChoice choose_probes(const RoundSide *side, const SideServer *server)
{
    if (server == side_primary(side))
        return !side->is_counted ? PROBES_ALL : side->wants_plans ? PROBES_COUNTERS : PROBES_NONE;
    if (side->is_counted || stops_server(side))
        return PROBES_NONE;
    return cell_has_part(side->prepared->cell, PART_READS) ? PROBES_CPU_TIME_AND_WAITS
                                                           : PROBES_CPU_TIME;
}

ProbeTarget side_probe_target(const RoundSide *side, const SideServer *server)
{
    bool is_primary = server == side_primary(side);
    ProbeTarget target = {.server = stops_server(side) ? NULL : server->server,
                          .backends = server->backends,
                          .background_backends = server->background_backends,
                          .replication = side->replication,
                          .spare_cpus = &side->testbed->placement.spare,
                          .watcher = side->watcher,
                          .subject = is_primary ? WATCH_PRIMARY : WATCH_REPLICA,
                          .hardware = side->load == &restart_load ? NULL : side->testbed->hardware,
                          .recording = side->recording,
                          .round = side->round,
                          .run = side->run,
                          .span = side_span_of(side, server),
                          .choice = choose_probes(side, server),
                          .purpose = side->settles ? LOAD_SETTLING : LOAD_WHOLE_STEP};
    if (target.server) {
        target.postmaster = server_pid(target.server);
        target.idle_connections = is_primary ? side->target.workload->idle_connections : 0;
        target.maintenance_backend = &server->maintenance_backend;
    }
    if (side->attached) {
        target.postmaster = side->attached->postmaster->pid;
        target.attached = side->attached->postmaster;
        target.session = side->attached->session;
        target.load_follows = side->attached->command != NULL;
        target.probe_backend = target.session ? session_backend(target.session) : 0;
    }
    return target;
}

void side_enter_step(RoundSide *side, int position, WaitWatcher *watcher, Recording *recording)
{
    const Workload *whole = side->prepared ? &side->prepared->cell->workload : NULL;
    side->step = whole ? step_at(whole, position) : NULL;
    if (side->step) {
        Workload *workload = arena_make(side->arena, Workload);
        *workload = step_workload(side->arena, whole, side->step);
        side->target.workload = workload;
        side->target.seed = key_add_number((Key)side->seed, position);
    }
    side->step_arena = arena_new();
    side->span = first_span(side, position);
    side->watcher = watcher;
    side->recording = recording;
    side->load = choose_load(side);
    if (whole && side->target.workload->command)
        side->command = g_queue_pop_head(&side->held_commands);
    live_replica_begin_span(side, !side->settles &&
                                      (!side->step || (side->step->timed && !stops_server(side))));
    foreach_ptr (SideServer, server, side->servers) {
        ProbeTarget target = side_probe_target(side, server);
        server->probes = probes_new(&target);
    }
}

static bool begin_probes(const RoundSide *side, bool before_clients, GError **error)
{
    foreach_ptr (SideServer, server, side->servers)
        if (!probes_begin(server->probes, before_clients, error))
            return false;
    return true;
}

/* The probes of a backlog have slices of their own. */
static bool sees_slices(const RoundSide *side, const SideServer *server)
{
    return !side->backlog || server == side_primary(side);
}

static void before_slice(const RoundSide *side, bool timed)
{
    foreach_ptr (SideServer, server, side->servers)
        if (sees_slices(side, server))
            probes_before_slice(server->probes, timed);
}

static void after_slice(const RoundSide *side, bool timed)
{
    foreach_ptr (SideServer, server, side->servers)
        if (sees_slices(side, server))
            probes_after_slice(server->probes, timed);
}

/* Has each client run this SQL, which the probes see as a slice. */
static bool execute(RoundSide *side, const char *sql, bool timed, SliceOutcome *outcome,
                    GError **error)
{
    before_slice(side, timed);
    bool done = driver_handle_execute(side->driver, sql, outcome, error);
    after_slice(side, timed && done);
    return done;
}

static bool set_up_sessions(RoundSide *side, GError **error)
{
    SliceOutcome untimed;
    if (side->step->setup && !execute(side, side->step->setup, false, &untimed, error)) {
        g_prefix_error(error, "setup: ");
        return false;
    }
    return !side->step->one_transaction || execute(side, "BEGIN", false, &untimed, error);
}

static bool connect_maintenance(RoundSide *side, GError **error)
{
    SideServer *server = side_primary(side);
    if (!(server->maintenance = maintenance_connect(side->step_arena, server->server, error)))
        return false;
    server->maintenance_backend = maintenance_backend(server->maintenance);
    g_array_append_val(server->background_backends, server->maintenance_backend);
    return true;
}

bool side_begin_step(RoundSide *side, GError **error)
{
    if (side->step && !stops_server(side))
        server_set_passing_backends(side->target.server,
                                    side->target.workload->reconnect || side->command);
    return live_replica_await(side, error) && begin_probes(side, true, error) &&
           (!side->load->connect || side->load->connect(side, error)) &&
           (stops_server(side) || live_replica_connect(side, error)) &&
           (!side->settles || connect_maintenance(side, error)) &&
           begin_probes(side, false, error) && (!side->step || set_up_sessions(side, error));
}

static void record_seconds(Span *span, Turn turn, const SliceOutcome *outcome)
{
    span_add(span, TOTAL_LOAD_SECONDS, outcome->seconds);
    if (!turn.warming)
        span_add(span, turn.slice.sampled ? TOTAL_SAMPLED_SECONDS : TOTAL_UNSAMPLED_SECONDS,
                 outcome->seconds);
    if (turn.slice.timed)
        span_add(span, TOTAL_SECONDS, outcome->seconds);
}

static void record_work(Span *span, Turn turn, const SliceOutcome *outcome)
{
    span_add(span, TOTAL_LOAD_TRANSACTIONS, outcome->succeeded);
    span_add(span, TOTAL_LOAD_FAILED, outcome->failed);
    if (!turn.warming)
        span_add(span,
                 turn.slice.sampled ? TOTAL_SAMPLED_TRANSACTIONS : TOTAL_UNSAMPLED_TRANSACTIONS,
                 outcome->succeeded);
    if (turn.slice.timed) {
        span_add(span, TOTAL_TRANSACTIONS, outcome->succeeded);
        span_add(span, TOTAL_FAILED, outcome->failed);
        span_add(span, TOTAL_IDLE, outcome->idle_seconds);
        span_add(span, TOTAL_DRIVER_CPU, outcome->driver_seconds);
    }
}

void span_add_turn(Span *span, Turn turn, const SliceOutcome *outcome)
{
    record_seconds(span, turn, outcome);
    record_work(span, turn, outcome);
    client_figures_add(span, turn, outcome);
}

static void record_turn(RoundSide *side, Turn turn, const SliceOutcome *outcome)
{
    side->age += outcome->begun;
    side->busy_seconds += outcome->seconds;
    side->last_turn_us = g_get_monotonic_time();
    /* Only a probe can count the work of clients that are not ours. */
    (side->attached ? record_seconds : span_add_turn)(side->span, turn, outcome);
}

bool side_take_turn(RoundSide *side, Turn turn, SliceOutcome *outcome, GError **error)
{
    before_slice(side, turn.slice.timed);
    live_replica_begin_turn(side, turn);
    bool done = side->load->run(side, turn.slice, outcome, error);
    done &= live_replica_end_turn(side, turn, done ? error : NULL);
    after_slice(side, turn.slice.timed && done);
    if (!done)
        return false;
    record_turn(side, turn, outcome);
    return !side->replication || stops_server(side) || replication_check(side->replication, error);
}

Turn side_step_turn(const RoundSide *side, Slice slice)
{
    slice.timed = side->step->timed;
    slice.sampled = slice.timed && side->recording;
    return (Turn){.slice = slice};
}

bool side_run_whole_step(RoundSide *side, GError **error)
{
    const Step *step = side->step;
    Slice all = {.quota = step->seconds > 0 ? 0 : step->times * side->target.workload->clients,
                 .seconds = step->seconds};
    SliceOutcome outcome;
    return side_take_turn(side, side_step_turn(side, all), &outcome, error);
}

bool side_conclude_step(RoundSide *side, GError **error)
{
    if (side->step->one_transaction) {
        SliceOutcome outcome;
        if (!execute(side, "COMMIT", side->step->timed, &outcome, error))
            return false;
        record_turn(side, side_step_turn(side, (Slice){0}), &outcome);
    }
    foreach_ptr (SideServer, server, side->servers)
        if (sees_slices(side, server))
            probes_after_last_slice(server->probes);
    return true;
}

static bool inspect(RoundSide *side, GError **error)
{
    return !side->load->inspect || side->load->inspect(side, error);
}

static bool disconnect(RoundSide *side, GError **error)
{
    g_clear_pointer(&side->readers, readers_free);
    return !side->load->disconnect || side->load->disconnect(side, error);
}

static bool end_only_span(RoundSide *side, GError **error)
{
    live_replica_report(side);
    if ((side->load->report && !side->load->report(side, error)) || !inspect(side, error))
        return false;
    foreach_ptr (SideServer, server, side->servers)
        if (!probes_before_disconnect(server->probes, error))
            return false;
    if (!disconnect(side, error))
        return false;
    foreach_ptr (SideServer, server, side->servers)
        if ((server == side_replica(side) && !live_replica_catch_up(side, error)) ||
            !probes_finish(server->probes, error))
            return false;
    return true;
}

bool side_finish_step(RoundSide *side, GError **error)
{
    if (!(side->settles ? inspect(side, error) && disconnect(side, error)
                        : end_only_span(side, error)))
        return false;
    /* If a SELECT's function wrote, the rows depend on how much load each side has had. */
    if (side->inspected.rows_repeat &&
        g_strcmp0(dict_get(side->run->facts, FACT_WRITES), "no") == 0)
        dict_printf(side->run->facts, FACT_ROWS_DIGEST, "%016" G_GINT64_MODIFIER "x",
                    side->inspected.rows_digest);
    return true;
}

void side_leave_step(RoundSide *side)
{
    backlog_drop(side);
    foreach_ptr (SideServer, server, side->servers) {
        g_clear_pointer(&server->probes, probes_free);
        g_array_set_size(server->backends, 0);
        g_array_set_size(server->background_backends, 0);
    }
    g_clear_pointer(&side->readers, readers_free);
    g_clear_pointer(&side->driver, driver_handle_free);
    g_clear_pointer(&side->command, command_runner_free);
    g_clear_pointer(&side->background, background_free);
    g_clear_pointer(&side->step_arena, arena_free);
}

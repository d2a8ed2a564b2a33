/* The loads on a running server of ours: scripts, which the driver runs, or a shell command. */
#include "engine/round/side.h"

#include "collector/server/lifecycle.h"
#include "model/observed/names.h"

#define MANY_CONNECTIONS 500
#define QUICK_TRANSACTION_SECONDS 0.005
#define INSPECTED_TRANSACTIONS 200
#define INSPECTION_SECONDS 0.05
#define LONGEST_INSPECTION_SECONDS 1.0

static bool start_background(RoundSide *side, GError **error)
{
    if (side->target.workload->idle_connections >= MANY_CONNECTIONS && side->round->number == 0)
        g_message("Opening %d idle connections", side->target.workload->idle_connections);
    const Install *libpq_of = side->testbed->own_libpq ? side->prepared->install : NULL;
    WorkloadTarget target = side->target;
    /* What they write goes by the clock, so it would give the sides unequal backlogs. */
    Workload without_scripts = *target.workload;
    without_scripts.background = arena_list(side->step_arena);
    if (side_is_only_for_backlog(side))
        target.workload = &without_scripts;
    target.backends = side_primary(side)->background_backends;
    side->background = background_start(&target, libpq_of, error);
    return side->background != NULL;
}

static bool stop_background(RoundSide *side, GError **error)
{
    g_autoptr(BackgroundClients) background = g_steal_pointer(&side->background);
    return background_stop(background, error);
}

static bool run_command(RoundSide *side, Slice slice, SliceOutcome *outcome, GError **error)
{
    return command_runner_run(side->command, slice, outcome, error);
}

static bool report_command(RoundSide *side, GError **error G_GNUC_UNUSED)
{
    command_runner_report(side->command, side->span);
    return true;
}

const SideLoad command_load = {
    .connect = start_background,
    .run = run_command,
    .report = report_command,
    .disconnect = stop_background,
};

/* A plain workload's scripts were parsed when its cell was prepared. */
static bool parse_step(RoundSide *side, GError **error)
{
    Program *program = program_new(side->target.workload, error);
    if (program)
        side->target.program = arena_keep(side->arena, program, (GDestroyNotify)program_free);
    return program != NULL;
}

/* The checkpointer does the work of a checkpoint, so watch it in place of the backend that asks. */
static void watch_checkpointer(SideServer *server)
{
    pid_t checkpointer = server_find_process(server->server, "checkpointer");
    if (checkpointer == 0)
        return;
    g_array_append_vals(server->background_backends, server->backends->data, 1);
    g_array_index(server->backends, pid_t, 0) = checkpointer;
}

static bool connect_clients(RoundSide *side, GError **error)
{
    if ((side->step && !parse_step(side, error)) || !start_background(side, error))
        return false;
    side->driver =
        driver_handle_new(side->driver_process, &side->target, side->prepared->placement.threads,
                          side_tick_seconds(side), error);
    if (!side->driver)
        return false;
    if (side->step && side->step->kind == STEP_CHECKPOINT)
        watch_checkpointer(side_primary(side));
    return true;
}

static bool run_clients(RoundSide *side, Slice slice, SliceOutcome *outcome, GError **error)
{
    return driver_handle_run(side->driver, slice, outcome, error);
}

/* The first side of a round to be inspected settles how many transactions the others run. */
static Slice inspection_limit(const Round *round)
{
    foreach_ptr (const CellRun, run, round->runs) {
        const GPtrArray *spans = run->spans;
        double count = spans->len > 0 ? span_value_or_zero(spans->pdata[0], TOTAL_INSPECTED) : 0;
        if (count > 0)
            return (Slice){.quota = (gint64)count, .seconds = LONGEST_INSPECTION_SECONDS};
    }
    return (Slice){.quota = INSPECTED_TRANSACTIONS, .seconds = INSPECTION_SECONDS};
}

/*
 * Runs a few more transactions for their plans, rows and caught errors. This comes after the
 * measuring, when plans have settled. Slow transactions are inspected only if plans are wanted,
 * and a step in a sequence never: one more run would change what the next one finds.
 */
static bool inspect(RoundSide *side, GError **error)
{
    if (side->step)
        return true;
    Span *span = side_main_span(side);
    double each = span_value(span, TOTAL_LATENCY) / span_value(span, TOTAL_TRANSACTIONS);
    if (!side->wants_plans && (side->is_counted || !(each < QUICK_TRANSACTION_SECONDS)))
        return true;
    InspectionOutcome *outcome = &side->inspected;
    if (!driver_handle_inspect(side->driver, inspection_limit(side->round), side->run->plans,
                               outcome, error))
        return false;
    /* Unless the span has ended, the server's counters will include these. */
    if (!side->settles) {
        span_add(span, TOTAL_LOAD_TRANSACTIONS, outcome->load.succeeded);
        span_add(span, TOTAL_LOAD_FAILED, outcome->load.failed);
    }
    if (outcome->transactions > 0) {
        span_add(span, TOTAL_INSPECTED, outcome->transactions);
        span_add(span, TOTAL_CAUGHT_ERRORS, outcome->caught_errors);
    }
    return true;
}

static bool report_clients(RoundSide *side, GError **error)
{
    return driver_handle_report(side->driver, side->span, error);
}

static bool disconnect_clients(RoundSide *side, GError **error)
{
    g_clear_pointer(&side->driver, driver_handle_free);
    return stop_background(side, error);
}

const SideLoad scripts_load = {
    .connect = connect_clients,
    .run = run_clients,
    .report = report_clients,
    .inspect = inspect,
    .disconnect = disconnect_clients,
};

#include "engine/round/side.h"

#include "collector/probes/setup.h"
#include "collector/server/lifecycle.h"
#include "collector/workload/driver/libpq.h"
#include "model/observed/names.h"

#define MOST_LINKED_AHEAD 8 /* cells, each of which keeps one more server on disk */
#define TICKS_PER_ROUND 10
#define SHORTEST_TICK_SECONDS 0.1
#define LONGEST_TICK_SECONDS 5.0

static void add_server(RoundSide *side)
{
    SideServer *server = arena_make(side->arena, SideServer);
    server->roots = arena_array(side->arena, sizeof(ProfileRoot));
    server->backends = arena_array(side->arena, sizeof(pid_t));
    server->background_backends = arena_array(side->arena, sizeof(pid_t));
    g_ptr_array_add(side->servers, server);
}

RoundSide *side_new(Testbed *testbed, Round *round, CellRun *run)
{
    Arena *arena = arena_new();
    RoundSide *side = arena_make(arena, RoundSide);
    *side = (RoundSide){.arena = arena,
                        .testbed = testbed,
                        .round = round,
                        .run = run,
                        .servers = arena_list(arena)};
    add_server(side);
    return side;
}

void side_free(RoundSide *side)
{
    if (!side)
        return;
    g_queue_clear_full(&side->held_commands, (GDestroyNotify)command_runner_free);
    driver_process_free(side->driver_process);
    foreach_ptr (SideServer, server, side->servers) {
        server_free(server->server);
        data_free(server->data);
        callgrind_free(server->callgrind);
    }
    round_layout_free(side->layout);
    arena_free(side->arena);
}

SideServer *side_primary(const RoundSide *side)
{
    return side->servers->pdata[0];
}

double side_tick_seconds(const RoundSide *side)
{
    return CLAMP(side->testbed->spec->round_seconds / TICKS_PER_ROUND, SHORTEST_TICK_SECONDS,
                 LONGEST_TICK_SECONDS);
}

/* All sides of a round get the same. Each is still a fair draw, and what they share cancels. */
static guint32 layout_seed(const RoundSide *side, int rounds_ahead)
{
    return (guint32)key_add_number((Key)side->seed, rounds_ahead);
}

/* Returns the round's server program. If layouts vary, it is linked while the data is copied. */
static const char *link_program(RoundSide *side, GError **error)
{
    const Install *install = side->prepared->install;
    if (side->is_counted)
        return install->server;
    bool varied = side->testbed->spec->layouts == LAYOUTS_VARIED && install->link_kit;
    dict_set(side->run->facts, FACT_LAYOUT,
             layouts_names[varied && install->links_server ? LAYOUTS_VARIED : LAYOUTS_FIXED]);
    if (!varied)
        return install->server;
    side->layout = g_steal_pointer(&side->state->next_layout);
    if (!side->layout)
        side->layout =
            round_layout_begin(side->testbed->cache, install, layout_seed(side, 0), NULL, error);
    return side->layout ? layout_server(side->layout->install) : NULL;
}

bool side_link_ahead(RoundSide *side, GError **error)
{
    const Testbed *testbed = side->testbed;
    const Placement *placement = &testbed->placement;
    if (!side->layout || testbed->cells->len > MOST_LINKED_AHEAD ||
        CPU_EQUAL(&placement->spare, &placement->server))
        return true;
    side->state->next_layout = round_layout_begin(testbed->cache, side->prepared->install,
                                                  layout_seed(side, 1), &placement->spare, error);
    return side->state->next_layout != NULL;
}

bool side_await_link_ahead(RoundSide *side, GError **error)
{
    const RoundLayout *next = side->state->next_layout;
    return !next || layout_await(next->install, error);
}

/* Returns false for a pid of 0, which stands for a process that could not be forked. */
static bool add_root(SideServer *server, pid_t pid, const char *role)
{
    g_array_append_vals(server->roots, &(ProfileRoot){pid, role}, 1);
    return pid > 0;
}

static bool restarts(const Workload *workload)
{
    foreach_ptr (const Step, step, workload->steps)
        if (step_restarts(step))
            return true;
    return false;
}

static bool hold_server(RoundSide *side, SideServer *server, Install install, GError **error)
{
    Testbed *testbed = side->testbed;
    const cpu_set_t *cpus = &testbed->placement.server;
    if (!(server->data = testbed_take_data(testbed, side->prepared, error)))
        return false;
    if (side->is_counted) {
        server->callgrind =
            callgrind_new(testbed->cache->guardian, restarts(side->target.workload), error);
        if (!server->callgrind)
            return false;
        install.run_under = callgrind_command(server->callgrind);
        cpus = &testbed->all_cpus;
    }
    server->server = server_new(testbed->cache, &install, data_path(server->data),
                                side->prepared->cell, cpus, error);
    return server->server && add_root(server, server_pid(server->server), NULL);
}

static bool hold_command(RoundSide *side, const Workload *workload, const cpu_set_t *cpus,
                         GError **error)
{
    WorkloadTarget target = side->target;
    target.workload = workload;
    CommandRunner *command = command_runner_new(&target, cpus, side_tick_seconds(side), error);
    if (!command)
        return false;
    g_queue_push_tail(&side->held_commands, command);
    return add_root(side_primary(side), command_runner_pid(command), ROLE_COMMAND);
}

/* The sampler follows only what it is given at first, so what steps will start is forked now. */
static bool hold_for_steps(RoundSide *side, GError **error)
{
    SideServer *primary = side_primary(side);
    const Step *step;
    for (int i = 0; (step = step_at(side->target.workload, i)); i++) {
        if (step_restarts(step) &&
            !add_root(primary, server_hold_successor(primary->server, error), NULL))
            return false;
        if (!step->command)
            continue;
        Workload plain = step_workload(side->arena, side->target.workload, step);
        if (!hold_command(side, &plain, &side->testbed->placement.server, error))
            return false;
    }
    return true;
}

static bool hold_driver_process(RoundSide *side, GError **error)
{
    const Testbed *testbed = side->testbed;
    const Install *install = side->prepared->install;
    g_autofree char *library = libpq_describe(testbed->own_libpq ? install : NULL);
    dict_set(side->run->facts, FACT_CLIENT_LIBRARY, library);
    if (!testbed->own_libpq)
        return true;
    side->driver_process =
        driver_process_new(testbed->cache->guardian, install, &testbed->placement.client, error);
    return side->driver_process &&
           add_root(side_primary(side), driver_process_pid(side->driver_process), ROLE_CLIENT);
}

bool side_hold(RoundSide *side, const PreparedCell *prepared, guint64 seed, GError **error)
{
    const Workload *workload = &prepared->cell->workload;
    side->prepared = prepared;
    side->seed = seed;
    side->is_counted = round_is_counted(side->round);
    side->settles = !side->is_counted && cell_settles(side->testbed->spec, prepared->cell);
    side->state = testbed_state(side->testbed, prepared);
    side->has_aged_data = side->state->data != NULL;
    side->since_checkpoint = span_new(side->arena, 0);
    side->target = (WorkloadTarget){.workload = workload,
                                    .program = prepared->program,
                                    .guardian = side->testbed->cache->guardian,
                                    .seed = seed,
                                    .lockstep = side->is_counted,
                                    .backends = side_primary(side)->backends};
    const char *program = link_program(side, error);
    if (!program)
        return false;
    Install install = *prepared->install;
    install.server = program;
    /* Only a server that is linked anew can do without the kernel's moving it. */
    if (side->layout && install.links_server)
        install.address_seed = (guint32)(side->seed >> 32);
    foreach_ptr (SideServer, server, side->servers)
        if (!hold_server(side, server, install, error))
            return false;
    side->target.server = side_primary(side)->server;
    if (workload->command)
        return hold_command(side, workload, &side->testbed->placement.client, error);
    return hold_driver_process(side, error) && hold_for_steps(side, error);
}

bool side_release(RoundSide *side, GError **error)
{
    if (side->layout && !layout_await(side->layout->install, error))
        return false;
    for (const GList *link = side->held_commands.head; link; link = link->next)
        if (!command_runner_release(link->data, error))
            return false;
    foreach_ptr (SideServer, server, side->servers)
        if (!server_release(server->server, error))
            return false;
    return !side->driver_process || driver_process_release(side->driver_process, error);
}

bool side_await(RoundSide *side, GError **error)
{
    foreach_ptr (SideServer, server, side->servers)
        if (!server_await_ready(server->server, error))
            return false;
    return (side->is_counted && !side->wants_plans) ||
           setup_describe(side->target.server, side->run->facts, error);
}

bool side_return_data(RoundSide *side, GError **error)
{
    bool is_clean = g_strcmp0(dict_get(side->run->facts, FACT_WRITES), "no") == 0;
    if (!side->state->keeps_data &&
        !(is_clean && testbed_reuses_data(side->testbed, side->prepared)))
        return true;
    foreach_ptr (SideServer, server, side->servers) {
        if (!server_shut_down(server->server, error))
            return false;
        if (side->state->keeps_data)
            side->state->data = g_steal_pointer(&server->data);
        else
            testbed_return_data(side->testbed, side->prepared, g_steal_pointer(&server->data));
    }
    return true;
}

bool side_blame(const RoundSide *side, GError **error)
{
    if (side->attached || error_is(*error, ERROR_INTERRUPTED))
        return false;
    side->testbed->failed = side->prepared->cell;
    if (side->step && side->step->timed)
        g_prefix_error(error, "step \"%s\": ", side->step->name);
    else if (side->step)
        g_prefix_error(error, "step %d: ", side->span->step + 1);
    g_prefix_error(error, "%s: ", side->prepared->cell->label);
    return side->target.server && server_explain(side->target.server, error);
}

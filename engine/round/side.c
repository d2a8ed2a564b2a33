#include "engine/round/side.h"

#include "collector/probes/setup.h"
#include "collector/server/lifecycle.h"
#include "collector/workload/driver/libpq.h"
#include "model/observed/names.h"

#define MOST_LINKED_AHEAD 8 /* cells, each of which keeps one more server on disk */
#define TICKS_PER_ROUND 10
#define SHORTEST_TICK_SECONDS 0.1
#define LONGEST_TICK_SECONDS 5.0

static SideServer *add_server(RoundSide *side)
{
    SideServer *server = arena_make(side->arena, SideServer);
    server->roots = arena_array(side->arena, sizeof(ProfileRoot));
    server->backends = arena_array(side->arena, sizeof(pid_t));
    server->background_backends = arena_array(side->arena, sizeof(pid_t));
    g_ptr_array_add(side->servers, server);
    return server;
}

RoundSide *side_new(Testbed *testbed, Round *round, CellRun *run)
{
    Arena *arena = arena_new();
    RoundSide *side = arena_make(arena, RoundSide);
    *side = (RoundSide){.arena = arena,
                        .testbed = testbed,
                        .round = round,
                        .run = run,
                        .kept_run = run,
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
    /* The replica may run the primary's program. */
    for (guint i = side->servers->len; i-- > 0;) {
        SideServer *server = side->servers->pdata[i];
        server_free(server->server);
        data_free(server->data);
        callgrind_free(server->callgrind);
        round_layout_free(server->layout);
    }
    arena_free(side->arena);
}

void side_keep_only_backlog(RoundSide *side)
{
    Arena *arena = side->arena;
    side->run = arena_make(arena, CellRun);
    *side->run = (CellRun){side->kept_run->cell, side->kept_run->build, dict_new(arena),
                           dict_new(arena), arena_list(arena)};
    g_ptr_array_add(side->run->spans, span_new(arena, 0));
}

bool side_is_only_for_backlog(const RoundSide *side)
{
    return side->run != side->kept_run;
}

SideServer *side_replica(const RoundSide *side)
{
    return side->servers->len > 1 ? side->servers->pdata[1] : NULL;
}

Span *side_span_of(const RoundSide *side, const SideServer *server)
{
    return server == side_primary(side) ? side->span : server->span;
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

static bool varies_layout(const RoundSide *side, const Install *install)
{
    return side->testbed->spec->layouts == LAYOUTS_VARIED && install->link_kit && !side->is_counted;
}

/* Gives `install` the round's own program. It is linked while the data is copied. */
static bool link_program(RoundSide *side, SideServer *server, Install *install, GError **error)
{
    if (!varies_layout(side, install))
        return true;
    if (server == side_primary(side))
        server->layout = g_steal_pointer(&side->state->next_layout);
    if (!server->layout)
        server->layout =
            round_layout_begin(side->testbed->cache, install, layout_seed(side, 0), NULL, error);
    if (!server->layout)
        return false;
    install->server = layout_server(server->layout->install);
    /* Only a server that is linked anew can do without the kernel's moving it. */
    if (install->links_server)
        install->address_seed = (guint32)(side->seed >> 32);
    return true;
}

bool side_link_ahead(RoundSide *side, GError **error)
{
    const Testbed *testbed = side->testbed;
    const Placement *placement = &testbed->placement;
    if (!side_primary(side)->layout || testbed->cells->len > MOST_LINKED_AHEAD ||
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

static bool hold_server(RoundSide *side, SideServer *server, Install install, const Cell *cell,
                        const cpu_set_t *cpus, GError **error)
{
    Testbed *testbed = side->testbed;
    if (side->is_counted) {
        server->callgrind =
            callgrind_new(testbed->cache->guardian, workload_restarts(&cell->workload), error);
        if (!server->callgrind)
            return false;
        install.run_under = callgrind_command(server->callgrind);
        cpus = &testbed->all_cpus;
    }
    server->server =
        server_new(testbed->cache, &install, data_path(server->data), cell, cpus, error);
    return server->server && add_root(server, server_pid(server->server), NULL);
}

/* `install` is the primary's. The replica's data is copied before the primary runs. */
static bool hold_replica(RoundSide *side, Install install, GError **error)
{
    const Testbed *testbed = side->testbed;
    const Cell *cell = side->prepared->cell;
    const PreparedCell *own = side->prepared->replica;
    const SideServer *primary = side_primary(side);
    SideServer *replica = add_server(side);
    if (own) {
        install = *own->install;
        if (!link_program(side, replica, &install, error))
            return false;
    }
    const char *original = own && own->template ? own->template->path : data_path(primary->data);
    replica->data =
        data_copy_path(testbed->cache, original, cell, &testbed->placement.server, error);
    if (!replica->data || !hold_server(side, replica, install,
                                       replication_replica_cell(side->arena, cell, primary->server),
                                       &testbed->placement.replica, error))
        return false;
    side->replication = arena_make(side->arena, Replication);
    *side->replication =
        (Replication){.cell = cell, .primary = primary->server, .replica = replica->server};
    return true;
}

static bool hold_servers(RoundSide *side, GError **error)
{
    Testbed *testbed = side->testbed;
    const PreparedCell *prepared = side->prepared;
    const Cell *cell = prepared->cell;
    SideServer *primary = side_primary(side);
    Install install = *prepared->install;
    bool is_varied = varies_layout(side, &install) && install.links_server;
    if (!side->is_counted)
        dict_set(side->run->facts, FACT_LAYOUT,
                 layouts_names[is_varied ? LAYOUTS_VARIED : LAYOUTS_FIXED]);
    if (!link_program(side, primary, &install, error) ||
        !(primary->data = testbed_take_data(testbed, prepared, error)))
        return false;
    const cpu_set_t *cpus = &testbed->placement.server;
    if (!cell_has_part(cell, PART_BACKLOG))
        return hold_server(side, primary, install, cell, cpus, error);
    return replication_prepare_primary(testbed->cache, prepared->install, cell,
                                       data_path(primary->data), error) &&
           hold_server(side, primary, install, replication_primary_cell(side->arena, cell), cpus,
                       error) &&
           hold_replica(side, install, error);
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
                                    .reads_figures = workload->command != NULL,
                                    .backends = side_primary(side)->backends};
    if (!hold_servers(side, error))
        return false;
    side->target.server = side_primary(side)->server;
    if (workload->command)
        return hold_command(side, workload, &side->testbed->placement.client, error);
    return hold_driver_process(side, error) && hold_for_steps(side, error);
}

bool side_release(RoundSide *side, GError **error)
{
    foreach_ptr (const SideServer, server, side->servers)
        if (server->layout && !layout_await(server->layout->install, error))
            return false;
    for (const GList *link = side->held_commands.head; link; link = link->next)
        if (!command_runner_release(link->data, error))
            return false;
    return server_release(side->target.server, error) &&
           (!side->driver_process || driver_process_release(side->driver_process, error));
}

/* A backlog cannot build up while commits wait for the replica. */
static bool start_replica(const RoundSide *side, GError **error)
{
    return replication_start(side->replication, side->target.guardian, error) &&
           (side->is_counted || side_is_only_for_backlog(side) ||
            replication_set_synchronous(side->replication, true, error));
}

static void describe_replica(const RoundSide *side)
{
    Dict *facts = side->run->facts;
    const Replica *replica = &side->prepared->cell->replica;
    dict_set(facts, FACT_REPLICA, replica_kind_names[replica->kind]);
    if (side->prepared->replica)
        dict_set(facts, FACT_REPLICA_BUILD, side->prepared->replica->install->record.id);
    for (guint i = 0; i < replica->settings->count; i++) {
        DictEntry setting = replica->settings->items[i];
        dict_set(facts, arena_printf(side->arena, PREFIX_REPLICA_SETTING "%s", setting.name),
                 setting.value);
    }
}

bool side_await(RoundSide *side, GError **error)
{
    if (!server_await_ready(side->target.server, error) ||
        (side->replication && !start_replica(side, error)))
        return false;
    const Cell *cell = side->prepared->cell;
    if (side->replication)
        describe_replica(side);
    if (cell->authentication != AUTH_TRUST)
        dict_printf(side->run->facts, FACT_CONNECTION, "%s, %s", transport_names[cell->transport],
                    authentication_names[cell->authentication]);
    return (side->is_counted && !side->wants_plans) ||
           setup_describe(side->target.server, side->run->facts, error);
}

/* Under valgrind it would take minutes. */
bool side_check_replica(RoundSide *side, GError **error)
{
    if (!side->replication || side->is_counted)
        return true;
    bool was_restarted = side->step && step_restarts(side->step);
    return (!was_restarted || replication_await_streaming(side->replication, error)) &&
           replication_check_data(side->replication, error);
}

static bool remove_replica(RoundSide *side, GError **error)
{
    g_clear_pointer(&side_replica(side)->server, server_free);
    side->replication->replica = NULL;
    return replication_undo(side->replication, error);
}

bool side_return_data(RoundSide *side, GError **error)
{
    bool is_clean = g_strcmp0(dict_get(side->run->facts, FACT_WRITES), "no") == 0;
    if (!side->state->keeps_data &&
        !(is_clean && testbed_reuses_data(side->testbed, side->prepared)))
        return true;
    SideServer *primary = side_primary(side);
    if ((side->replication && !remove_replica(side, error)) ||
        !server_shut_down(primary->server, error))
        return false;
    if (side->state->keeps_data)
        side->state->data = g_steal_pointer(&primary->data);
    else
        testbed_return_data(side->testbed, side->prepared, g_steal_pointer(&primary->data));
    return true;
}

bool side_blame(const RoundSide *side, GError **error)
{
    if (side->attached || error_is(*error, ERROR_INTERRUPTED))
        return false;
    side->testbed->failed = side->prepared->cell;
    /* Clients that wait for a replica which has gone can only say that they hang. */
    if (error_is(*error, ERROR_HUNG) && side->replication &&
        replication_is_broken(side->replication))
        replication_explain(side->replication, error);
    if (side->step && side->step->timed)
        g_prefix_error(error, "step \"%s\": ", side->step->name);
    else if (side->step)
        g_prefix_error(error, "step %d: ", side->span->step + 1);
    g_prefix_error(error, "%s: ", side->prepared->cell->label);
    return side->target.server && server_explain(side->target.server, error);
}

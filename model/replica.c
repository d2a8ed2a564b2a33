#include "model/replica.h"

#include "model/step.h"

/* A standby replays that much load in about a tenth of a second, and is then timed to a percent or
 * two. */
#define AMPLE_BACKLOG_SECONDS 4

G_STATIC_ASSERT((int)MAX_STEPS <= (int)PART_BACKLOG);

const char *part_name(Part part)
{
    return part == PART_PRIMARY ? "workload" : part == PART_BACKLOG ? "backlog" : "reads";
}

Part step_part(int step)
{
    return MIN(step - step % PART_BACKLOG, PART_LIVE);
}

int step_within_part(int step)
{
    return step - (int)step_part(step);
}

bool cell_has_part(const Cell *cell, Part part)
{
    return part == PART_PRIMARY || (cell->replica.kind != REPLICA_NONE &&
                                    (part != PART_READS || cell->replica.reads->len > 0));
}

bool cells_share_part(const Cell *one, const Cell *other, Part part)
{
    return part == PART_PRIMARY || (cell_has_part(one, part) && cell_has_part(other, part) &&
                                    one->replica.kind == other->replica.kind);
}

Part cell_followed_part(const Cell *cell)
{
    return cell->replica.is_followed ? PART_BACKLOG : PART_PRIMARY;
}

GArray *cell_measured_steps(Arena *arena, const Cell *cell)
{
    GArray *steps = arena_array(arena, sizeof(int));
    for (int position = 0; position == 0 || step_at(&cell->workload, position); position++) {
        const Step *step = step_at(&cell->workload, position);
        foreach_part (part)
            if (cell_has_part(cell, part) &&
                (!step || (step->timed && (part == PART_PRIMARY || !step_restarts(step)))))
                g_array_append_vals(steps, &(int){(int)part + position}, 1);
    }
    return steps;
}

const char *cell_server_name(const Cell *cell, Part part)
{
    return part == PART_PRIMARY ? "primary" : replica_kind_names[cell->replica.kind];
}

const char *cell_part_label(Arena *arena, const Cell *cell, Part part)
{
    const char *server = cell_server_name(cell, part);
    const char *applying = cell->replica.kind == REPLICA_STANDBY ? "replay" : "apply";
    return part == PART_PRIMARY ? server
                                : arena_printf(arena, "%s on the %s",
                                               part == PART_READS ? "reads" : applying, server);
}

Cell cell_in_part(const Cell *cell, Part part)
{
    Cell view = *cell;
    if (part == PART_PRIMARY)
        return view;
    Workload *workload = &view.workload;
    workload->scripts = part == PART_READS ? cell->replica.reads : workload->scripts;
    workload->clients = part == PART_READS ? cell->replica.clients : 1;
    workload->command = NULL;
    workload->reconnect = false;
    workload->rate = workload->latency_limit_ms = 0;
    workload->idle_connections = 0;
    return view;
}

bool replica_has_own_build(const Replica *replica)
{
    return replica->kind != REPLICA_NONE && (replica->source || replica->patches->len > 0);
}

static BuildSpec build_of_replica(Arena *arena, const Cell *cell)
{
    const Replica *replica = &cell->replica;
    bool is_installed = replica->source && replica->source->kind == SOURCE_INSTALLED;
    BuildSpec build = is_installed ? build_spec_empty(arena) : cell->build;
    build.patches = arena_list(arena);
    if (replica->source)
        build.source = *replica->source;
    else
        g_ptr_array_extend(build.patches, cell->build.patches, NULL, NULL);
    g_ptr_array_extend(build.patches, replica->patches, NULL, NULL);
    return build;
}

Cell *cell_of_replica(Arena *arena, const Cell *cell)
{
    Cell *own = arena_make(arena, Cell);
    *own = *cell;
    own->label =
        arena_printf(arena, "the %s of %s", cell_server_name(cell, PART_BACKLOG), cell->label);
    own->build = build_of_replica(arena, cell);
    own->settings = dict_new(arena);
    dict_set_all(own->settings, cell->settings);
    dict_set_all(own->settings, cell->replica.settings);
    own->transport = TRANSPORT_UNIX;
    own->authentication = AUTH_TRUST;
    return own;
}

GPtrArray *cells_and_replicas(Arena *arena, const GPtrArray *cells)
{
    GPtrArray *all = arena_list(arena);
    g_ptr_array_extend(all, (GPtrArray *)cells, NULL, NULL);
    foreach_ptr (const Cell, cell, cells)
        if (replica_has_own_build(&cell->replica))
            g_ptr_array_add(all, cell_of_replica(arena, cell));
    return all;
}

double backlog_load_seconds(const Cell *cell, double measured)
{
    static const double factors[] = {[REPLICA_STANDBY] = 16, [REPLICA_SUBSCRIBER] = 4};
    return MIN(factors[cell->replica.kind] * measured, MAX(measured, AMPLE_BACKLOG_SECONDS));
}

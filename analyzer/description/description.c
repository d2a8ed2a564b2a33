#include "analyzer/description/description.h"

#include "model/observed/names.h"
#include "model/replica.h"
#include "model/review.h"
#include "model/secrets/concealment.h"
#include "model/study.h"

#include <string.h>

/* A cell, with the last sound round that measured it. */
typedef struct {
    const Cell *cell;
    const Round *round;
    const CellRun *run;
} MeasuredCell;

static void add_part(GString *text, const char *opening, const char *part)
{
    if (part && *part)
        g_string_append_printf(text, "%s%s%s", text->len > 0 ? ", " : "", opening, part);
}

static void add_option(GString *text, const char *option, double value)
{
    if (value > 0)
        g_string_append_printf(text, "%s%s %.10g", text->len > 0 ? " " : "", option, value);
}

static void describe_build(GString *text, const MeasuredCell *measured)
{
    const BuildSpec *spec = &measured->cell->build;
    const BuildRecord *build = measured->run->build;
    add_part(text, "PostgreSQL ", dict_get(build->facts, "version"));
    g_autofree char *commit = build->commit ? g_strndup(build->commit->hash, 12) : NULL;
    add_part(text, "commit ", commit);
    if (spec->source.kind == SOURCE_INSTALLED)
        g_string_append_printf(text, "%sprebuilt (%s)", text->len > 0 ? ", " : "",
                               spec->source.label);
    else if (!commit)
        add_part(text, "from ", spec->source.label);
    foreach_ptr (const Blob, patch, spec->patches)
        g_string_append_printf(text, " + %s", patch->name);
    if (g_strcmp0(dict_get(build->facts, FACT_ASSERTIONS), "on") == 0)
        add_part(text, "", "with assertions");
}

static void describe_compiler(GString *text, const MeasuredCell *measured)
{
    const Dict *facts = measured->run->build->facts;
    add_part(text, "", dict_get(facts, "compiler"));
    /* A package's flags fill a screen, and its name stands for them. */
    bool is_installed = measured->cell->build.source.kind == SOURCE_INSTALLED;
    add_part(text, "", dict_get(facts, is_installed ? FACT_OPTIMIZATION : "cflags"));
    if (!is_installed)
        add_part(text, "configured with ", dict_get(facts, "configure"));
}

static void describe_machine(GString *text, const MeasuredCell *measured)
{
    const Dict *facts = measured->round->machine->facts;
    add_part(text, "", dict_get(facts, "CPU"));
    const char *count = dict_get(facts, "CPUs");
    if (count && text->len > 0)
        g_string_append_printf(text, " x %s", count);
    add_part(text, "", dict_get(facts, "memory"));
    add_part(text, "", dict_get(facts, "kernel"));
    const char *hypervisor = dict_get(facts, "hypervisor");
    add_part(text, "under ", g_strcmp0(hypervisor, "none") == 0 ? NULL : hypervisor);
}

static void describe_cluster(GString *text, const MeasuredCell *measured)
{
    const Dict *facts = measured->run->facts;
    add_part(text, "", dict_get(facts, "encoding"));
    add_part(text, "locale ", dict_get(facts, "locale"));
    add_part(text, "checksums ", dict_get(facts, "data checksums"));
    add_part(text, "on ", dict_get(facts, "data filesystem"));
    foreach_ptr (const char, word, measured->cell->initdb)
        g_string_append_printf(text, "%s %s", foreach_index(word) == 0 ? "; initdb" : "", word);
}

static void describe_data(GString *text, const MeasuredCell *measured)
{
    const Dataset *data = &measured->cell->workload.data;
    if (data->pgbench_tables) {
        g_string_append(text, "pgbench -i");
        add_option(text, "-s", data->scale);
        add_option(text, "-F", data->fillfactor == 100 ? 0 : data->fillfactor);
        add_option(text, "--partitions", data->partitions);
        if (data->partitions > 0)
            g_string_append_printf(text, " --partition-method %s",
                                   partition_method_names[data->partition_method]);
    }
    foreach_ptr (const InitFile, file, data->init) {
        g_autofree char *name = g_path_get_basename(file->path);
        add_part(text, text->len > 0 ? "then " : "", name);
    }
    add_part(text, text->len > 0 ? "then " : "", data->command);
}

static void add_scripts(GString *text, const GPtrArray *scripts)
{
    foreach_ptr (const ScriptSpec, script, scripts) {
        g_string_append_printf(text, " %s %s", script->builtin ? "-b" : "-f",
                               script->builtin ? script->builtin : script->file->name);
        if (script->weight != 1)
            g_string_append_printf(text, "@%d", script->weight);
    }
}

static void describe_load(GString *text, const MeasuredCell *measured)
{
    const Workload *workload = &measured->cell->workload;
    if (workload->command) {
        g_string_append(text, workload->command);
        return;
    }
    g_string_append(text, workload->steps->len > 0 ? "the steps below, with" : "like pgbench");
    add_scripts(text, workload->scripts);
    g_string_append_printf(text, " -M %s -c %d%s", protocol_names[workload->protocol],
                           workload->clients, workload->reconnect ? " -C" : "");
    add_option(text, "-j", workload->threads);
    add_option(text, "-R", workload->rate);
    add_option(text, "-L", workload->latency_limit_ms);
    add_option(text, "-t", (double)workload->transactions);
    if (workload->max_tries != 1)
        g_string_append_printf(text, " --max-tries %d", workload->max_tries);
}

static void describe_beside(GString *text, const MeasuredCell *measured)
{
    const Workload *workload = &measured->cell->workload;
    add_option(text, "idle connections:", workload->idle_connections);
    foreach_ptr (const ScriptSpec, script, workload->background)
        add_part(text,
                 "in the background: ", script->builtin ? script->builtin : script->file->name);
}

static void describe_connection(GString *text, const MeasuredCell *measured)
{
    add_part(text, "", dict_get(measured->run->facts, FACT_CONNECTION));
}

static void add_pairs(GString *text, const Dict *pairs)
{
    for (guint i = 0; i < pairs->count; i++)
        g_string_append_printf(text, ", %s=%s", pairs->items[i].name, pairs->items[i].value);
}

static void describe_replica(GString *text, const MeasuredCell *measured)
{
    const Replica *replica = &measured->cell->replica;
    if (replica->kind == REPLICA_NONE)
        return;
    g_string_append(text, replica_kind_names[replica->kind]);
    add_part(text, "from ", replica->source ? replica->source->label : NULL);
    foreach_ptr (const Blob, patch, replica->patches)
        g_string_append_printf(text, " + %s", patch->name);
    add_pairs(text, replica->settings);
    add_pairs(text, replica->subscription);
    if (replica->reads->len > 0) {
        add_part(text, "", "read by pgbench");
        add_scripts(text, replica->reads);
        add_option(text, "-c", replica->clients);
    }
}

/* Other settings are at their defaults, but initdb chooses this one by the machine. */
static void list_settings(Dict *pairs, const MeasuredCell *measured)
{
    const char *buffers = dict_get(measured->run->facts, PREFIX_SETTING "shared_buffers");
    if (buffers)
        dict_set(pairs, "shared_buffers", buffers);
    dict_set_all(pairs, measured->cell->settings);
}

static void list_environment(Dict *pairs, const MeasuredCell *measured)
{
    dict_set_all(pairs, measured->cell->environment);
}

static void list_variables(Dict *pairs, const MeasuredCell *measured)
{
    dict_set_all(pairs, measured->cell->workload.variables);
}

/* An aspect says one cell's value as a text, or as names with values. An empty one is left out. */
typedef struct {
    const char *name;
    void (*describe)(GString *text, const MeasuredCell *measured);
    void (*list)(Dict *pairs, const MeasuredCell *measured);
    bool is_of_workload;
} Aspect;

static const Aspect aspects[] = {
    {"build", .describe = describe_build},
    {"compiler", .describe = describe_compiler},
    {"machine", .describe = describe_machine},
    {"cluster", .describe = describe_cluster},
    {"settings", .list = list_settings},
    {"replica", .describe = describe_replica},
    {"connection", .describe = describe_connection},
    {"environment", .list = list_environment},
    {"data", .describe = describe_data, .is_of_workload = true},
    {"load", .describe = describe_load, .is_of_workload = true},
    {"beside it", .describe = describe_beside, .is_of_workload = true},
    {"variables", .list = list_variables, .is_of_workload = true},
};

static void add_distinct(Arena *arena, GPtrArray *values, const char *value)
{
    if (!g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
        g_ptr_array_add(values, (char *)arena_string(arena, value));
}

/* "fsync=off, work_mem=default|64kB" */
static void merge_pairs(GString *text, const Aspect *aspect, const GArray *cells)
{
    g_autoptr(Arena) scratch = arena_new();
    GPtrArray *lists = arena_list(scratch);
    Dict *all = dict_new(scratch);
    foreach_item (const MeasuredCell, measured, cells) {
        Dict *pairs = dict_new(scratch);
        aspect->list(pairs, measured);
        dict_set_all(all, pairs);
        g_ptr_array_add(lists, pairs);
    }
    for (guint i = 0; i < all->count; i++) {
        GPtrArray *values = arena_list(scratch);
        foreach_ptr (const Dict, pairs, lists) {
            const char *value = dict_get(pairs, all->items[i].name);
            add_distinct(scratch, values, value ? value : "default");
        }
        add_part(text, "", all->items[i].name);
        foreach_ptr (const char, value, values)
            g_string_append_printf(text, "%c%s", foreach_index(value) > 0 ? '|' : '=', value);
    }
}

static void add_row(Arena *arena, GPtrArray *rows, const Aspect *aspect, const GArray *cells)
{
    DescriptionRow *row = arena_make(arena, DescriptionRow);
    *row = (DescriptionRow){aspect->name, arena_list(arena)};
    for (guint i = 0; i < (aspect->list ? 1 : cells->len); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (aspect->list)
            merge_pairs(text, aspect, cells);
        else
            aspect->describe(text, &g_array_index(cells, MeasuredCell, i));
        if (text->len > 0)
            add_distinct(arena, row->values, text->str);
    }
    if (row->values->len > 0)
        g_ptr_array_add(rows, row);
}

/* In the Spec's order. The commits of a history are all run alike, so its ends stand for them. */
static GArray *measured_cells(Arena *arena, const Spec *spec, const Observations *observations)
{
    MeasuredCell *by_index = arena_keep(arena, g_new0(MeasuredCell, spec->cells->len + 1), g_free);
    foreach_ptr (const Round, round, observations->rounds)
        foreach_ptr (const CellRun, run, round->runs)
            if (!round->discarded && run->build && run->cell < spec->cells->len &&
                !(by_index[run->cell].run && round_is_counted(round)))
                by_index[run->cell] = (MeasuredCell){spec->cells->pdata[run->cell], round, run};
    GArray *cells = arena_array(arena, sizeof(MeasuredCell));
    for (guint i = 0; i < spec->cells->len; i++)
        if (by_index[i].run)
            g_array_append_val(cells, by_index[i]);
    if (spec->history && cells->len > 2)
        g_array_remove_range(cells, 1, cells->len - 2);
    return cells;
}

/* A recording has no workload, and a review quotes beside each answer the one that it made. */
static const GArray *cells_with_given_workloads(Arena *arena, const Spec *spec, const GArray *cells)
{
    if (!spec->review && !spec->study->attached)
        return cells;
    GArray *given = arena_array(arena, sizeof(MeasuredCell));
    if (spec->review && spec->review->has_own_workload) {
        Cell *cell = arena_make(arena, Cell);
        *cell = conceal_cell(spec, spec->review->base);
        g_array_append_vals(given, &(MeasuredCell){.cell = cell}, 1);
    }
    return given;
}

const Description *description_find(Arena *arena, const Spec *spec,
                                    const Observations *observations)
{
    g_autoptr(Arena) scratch = arena_new();
    const GArray *cells = measured_cells(scratch, spec, observations);
    const GArray *loaded = cells_with_given_workloads(scratch, spec, cells);
    Description *description = arena_make(arena, Description);
    *description = (Description){arena_list(arena), arena_list(arena)};
    /* The Spec of a recording does not hold its server's settings. */
    for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++)
        if (!spec->study->attached || !aspects[i].list)
            add_row(arena, description->rows, &aspects[i],
                    aspects[i].is_of_workload ? loaded : cells);
    foreach_item (const MeasuredCell, measured, loaded) {
        description_quote_files(arena, description->files, &measured->cell->workload);
        Cell reading = cell_in_part(measured->cell, PART_READS);
        if (cell_has_part(measured->cell, PART_READS))
            description_quote_files(arena, description->files, &reading.workload);
    }
    return description;
}

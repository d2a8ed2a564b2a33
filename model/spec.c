#include "model/spec.h"

#include <string.h>

const char *const source_kind_names[] = {"installed", "directory", "tarball", "revision", NULL};
const char *const protocol_names[] = {"simple", "extended", "prepared", NULL};
const char *const partition_method_names[] = {"range", "hash", NULL};
const char *const layouts_names[] = {"varied", "fixed", NULL};
const char *const mode_names[] = {"auto", "sliced", "serial", NULL};
const char *const counting_names[] = {"never", "to explain", "too", "only", NULL};
const char *const start_names[] = {"cold", "settled", NULL};
const char *const replica_kind_names[] = {"none", "standby", "subscriber", NULL};
const char *const transport_names[] = {"unix", "tcp", "tls", NULL};
const char *const authentication_names[] = {"trust", "scram", NULL};

bool cell_settles(const Spec *spec, const Cell *cell)
{
    return spec->start == START_SETTLED && spec->counting != COUNT_ONLY &&
           cell->workload.steps->len == 0;
}

int name_index(const char *const names[], const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

char *setting_usual_name(const char *name)
{
    return g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
}

Spec *spec_new(void)
{
    Arena *arena = arena_new();
    Spec *spec = arena_make(arena, Spec);
    spec->arena = arena;
    spec->cells = arena_list(arena);
    spec->groups = arena_list(arena);
    spec->notes = arena_list(arena);
    spec->secrets = arena_list(arena);
    return spec;
}

void spec_free(Spec *spec)
{
    if (spec)
        arena_free(spec->arena);
}

BuildSpec build_spec_empty(Arena *arena)
{
    return (BuildSpec){
        .patches = arena_list(arena),
        .cflags = arena_list(arena),
        .configure = arena_list(arena),
        .extensions = arena_list(arena),
    };
}

Workload workload_default(Arena *arena)
{
    return (Workload){
        .data = {.scale = 1, .fillfactor = 100, .init = arena_list(arena)},
        .scripts = arena_list(arena),
        .steps = arena_list(arena),
        .variables = dict_new(arena),
        .clients = 1,
        .max_tries = 1,
        .background = arena_list(arena),
    };
}

Cell *spec_add_cell_like(Spec *spec, const Cell *model)
{
    Cell *cell = arena_make(spec->arena, Cell);
    *cell = *model;
    cell->index = spec->cells->len;
    g_ptr_array_add(spec->cells, cell);
    return cell;
}

Cell cell_empty(Arena *arena)
{
    return (Cell){
        .build = build_spec_empty(arena),
        .initdb = arena_list(arena),
        .settings = dict_new(arena),
        .environment = dict_new(arena),
        .workload = workload_default(arena),
        .levels = dict_new(arena),
        .replica = {.settings = dict_new(arena),
                    .patches = arena_list(arena),
                    .subscription = dict_new(arena),
                    .reads = arena_list(arena),
                    .clients = 1},
    };
}

Cell *spec_add_cell(Spec *spec)
{
    Cell empty = cell_empty(spec->arena);
    return spec_add_cell_like(spec, &empty);
}

Blob *blob_new(Arena *arena, const char *name, const char *data, size_t size)
{
    char *copy = arena_keep(arena, g_malloc0(size + 1), g_free);
    if (size > 0)
        memcpy(copy, data, size);
    Blob *blob = arena_make(arena, Blob);
    *blob = (Blob){arena_string(arena, name), copy, size};
    return blob;
}

const char *blob_digest(Arena *arena, const Blob *blob)
{
    return arena_keep(
        arena,
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)blob->data, blob->size),
        g_free);
}

ScriptSpec *script_of_text(Arena *arena, const char *name, const char *text)
{
    ScriptSpec *script = arena_make(arena, ScriptSpec);
    *script = (ScriptSpec){.file = blob_new(arena, name, text, strlen(text)), .weight = 1};
    return script;
}

#include "store/spec_difference.h"

#include "store/fields/field.h"

static const char *const incidental_to_specs[] = {
    "command_line", "title",    "notes",   "limits",      "rounds_stretch", "margin_pct",
    "gate_pct",     "extended", "cluster", "server_cpus", "client_cpus",    "allow_different_work",
    "secrets",      "counting", NULL};
static const char *const incidental_to_cells[] = {"label",   "path",  "directory", "data_dir",
                                                  "wal_dir", "piped", "content",   NULL};

/* The innermost key under which they differ, or NULL. `name` is the key that both stand under. */
static const char *first_difference(json_t *one, json_t *other, const char *name,
                                    const char *const *incidental)
{
    const char *found = NULL;
    if (json_is_object(one) && json_is_object(other) &&
        json_object_size(one) == json_object_size(other)) {
        for (void *at = json_object_iter(one); at && !found; at = json_object_iter_next(one, at)) {
            const char *key = json_object_iter_key(at);
            if (!g_strv_contains(incidental, key))
                found = first_difference(json_object_iter_value(at), json_object_get(other, key),
                                         g_str_equal(key, "sha256") ? name : key, incidental);
        }
        return found;
    }
    if (!json_is_array(one) || json_array_size(one) != json_array_size(other))
        return json_equal(one, other) ? NULL : name;
    for (size_t i = 0; i < json_array_size(one) && !found; i++)
        found =
            first_difference(json_array_get(one, i), json_array_get(other, i), name, incidental);
    return found;
}

static char *differing_member(const StoredStruct *stored, const void *one, const void *other,
                              const char *const *incidental)
{
    g_autofree char *one_text = field_encode(NULL, stored, one);
    g_autofree char *other_text = field_encode(NULL, stored, other);
    json_auto_t *one_json = json_loads(one_text, 0, NULL);
    json_auto_t *other_json = json_loads(other_text, 0, NULL);
    char *name = g_strdup(first_difference(one_json, other_json, "form", incidental));
    return name ? g_strdelimit(name, "_", ' ') : NULL;
}

char *spec_difference(const Spec *one, const Spec *other)
{
    if (one->cells->len != other->cells->len)
        return g_strdup("the number of builds and workloads");
    foreach_ptr (const Cell, cell, one->cells) {
        const Cell *twin = other->cells->pdata[foreach_index(cell)];
        const Source *source = &cell->build.source;
        g_autofree char *member = differing_member(&stored_cell, cell, twin, incidental_to_cells);
        /* Paths differ between machines, so a source without a commit is known by its label. */
        if (!member && !source->commit && !g_str_equal(source->label, twin->build.source.label))
            member = g_strdup("source");
        if (member)
            return g_strdup_printf("the %s of %s", member, cell->label);
    }
    g_autofree char *member = differing_member(&stored_spec, one, other, incidental_to_specs);
    return member ? g_strconcat("the ", member, NULL) : NULL;
}

bool cells_differ_only_in_commit(const Cell *one, const Cell *other)
{
    static const char *const incidental[] = {"label", "commit", NULL};
    g_autofree char *member = differing_member(&stored_cell, one, other, incidental);
    return !member;
}

/* Another machine's compiler gives the same source another id, so there the version must do. */
static bool same_build(const Round *round, const CellRun *run, const Round *earlier)
{
    const CellRun *twin = round_find_run(earlier, run->cell);
    if (!twin)
        return true;
    if (round->machine->key == earlier->machine->key)
        return g_str_equal(run->build->id, twin->build->id);
    return g_strcmp0(dict_get(run->build->facts, "version"),
                     dict_get(twin->build->facts, "version")) == 0;
}

char *builds_difference(const Spec *spec, const GPtrArray *one, const GPtrArray *other)
{
    foreach_ptr (const Round, round, other)
        foreach_ptr (const CellRun, run, round->runs)
            foreach_ptr (const Round, earlier, one)
                if (!same_build(round, run, earlier))
                    return g_strconcat("the binaries of ",
                                       list_at(const Cell, spec->cells, run->cell)->label, NULL);
    return NULL;
}

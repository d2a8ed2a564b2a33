/* Mistakes that would otherwise show only after a build, or never. */
#include "spec/builder/parts.h"

#include "collector/build/setting_names.h"
#include "collector/process/child.h"
#include "model/equality.h"
#include "model/replica.h"
#include "model/step.h"
#include "model/study.h"
#include "model/util/nearest.h"
#include "spec/experiment/keys.h"

#include <stdlib.h>
#include <string.h>

/* The last option that decides the subject, or NULL. */
static const GivenOption *option_about(const Arguments *options, const char *subject)
{
    const GivenOption *last = NULL;
    foreach_ptr (const GivenOption, given, options->options)
        if (subject && g_strcmp0(option_subject(options->arena, given), subject) == 0)
            last = given;
    return last;
}

static guint levels_that_decide(const FactorDraft *factor, const char *subject)
{
    guint count = 0;
    foreach_ptr (const LevelDraft, level, factor->levels)
        count += option_about(level->options, subject) != NULL;
    return count;
}

/* A cell would not be what its label says if one factor overrode another. */
static bool check_apart(Arena *arena, const FactorDraft *one, const FactorDraft *other,
                        GError **error)
{
    foreach_ptr (const LevelDraft, level, one->levels) {
        foreach_ptr (const GivenOption, given, level->options->options) {
            const char *subject = option_subject(arena, given);
            if (levels_that_decide(other, subject) == 0)
                continue;
            fail_usage(error, "the factors %s and %s would both decide \"%s\"", one->name,
                       other->name, subject);
            return other->origin && node_blame(other->origin, error);
        }
        if (level->build && levels_that_decide(other, "build") > 0)
            return node_fail(other->origin, error,
                             "the factor %s names builds, and so does the command line",
                             other->name);
    }
    return true;
}

/* Typed together, -D says that the name is a variable, and --vary gives it its values. */
static bool declares_varied_variable(const SpecBuilder *builder, const GivenOption *given)
{
    if (!g_str_equal(given->option->name, "define"))
        return false;
    const GPtrArray *varied = option_list(builder->typed, "vary");
    foreach_ptr (const char, text, varied)
        if (strncmp(text, given->value, strcspn(given->value, "=") + 1) == 0)
            return true;
    return false;
}

static bool check_typed(const SpecBuilder *builder, const FactorDraft *factor, GError **error)
{
    Arena *arena = builder->spec->arena;
    foreach_ptr (const GivenOption, given, builder->typed->options) {
        const char *subject = option_subject(arena, given);
        if (levels_that_decide(factor, subject) == factor->levels->len &&
            !declares_varied_variable(builder, given)) {
            fail_usage(error, "the factor %s decides \"%s\", so --%s would have no effect",
                       factor->name, subject, given->spelling);
            return with_hint(error, "Leave it out. --vary NAME=V1,V2 replaces a factor's levels.");
        }
    }
    return true;
}

bool check_factors(const SpecBuilder *builder, GError **error)
{
    if (builder->factors->len > MOST_FACTORS)
        return fail_usage(error, "there are %u factors, and %d is the limit", builder->factors->len,
                          MOST_FACTORS);
    double cells = 1;
    foreach_ptr (const FactorDraft, factor, builder->factors)
        cells *= factor->levels->len;
    if (cells > MOST_MATRIX_CELLS)
        return fail_usage(error, "the factors make %.0f cells, and %d is the limit", cells,
                          MOST_MATRIX_CELLS);
    foreach_ptr (const FactorDraft, factor, builder->factors) {
        for (guint j = 0; j < foreach_index(factor); j++)
            if (!check_apart(builder->spec->arena, builder->factors->pdata[j], factor, error))
                return false;
        if (!check_typed(builder, factor, error))
            return false;
    }
    return true;
}

static bool refuse_setting(const SpecBuilder *builder, const char *name, SettingNames *known,
                           GError **error)
{
    Arena *arena = builder->spec->arena;
    const char *const *settings = setting_names_list(known);
    foreach_ptr (const FactorDraft, factor, builder->factors) {
        if (!factor->origin || g_ascii_strcasecmp(factor->name, name) != 0)
            continue;
        node_fail(factor->origin, error, "the factor \"%s\" is no setting, option or variable",
                  factor->name);
        const char *const *others = keys_names(arena, KEYS_OF_CELL, defined_variables(builder));
        return with_nearest(error, name,
                            ARGV(nearest_name(name, others), nearest_name(name, settings)));
    }
    const GivenOption *given =
        option_about(spec_builder_all_options(builder), arena_printf(arena, "set %s", name));
    fail_usage(error, "there is no setting \"%s\"", name);
    option_blame(given, error);
    return with_nearest(error, name, settings);
}

static const Cell *first_with_setting(const GPtrArray *cells, const char *name)
{
    foreach_ptr (Cell, cell, cells)
        if (dict_get(cell->settings, name))
            return cell;
    return NULL;
}

/*
 * A patch may add a setting, so a matrix goes on without the cells of builds that lack it. `builds`
 * has the cells of each build, and `known` has its SettingNames.
 */
static bool check_setting(const SpecBuilder *builder, const char *name, const GPtrArray *builds,
                          const GPtrArray *known, GError **error)
{
    SettingNames *lacking = NULL;
    const Cell *failing = NULL;
    bool exists = false;
    foreach_ptr (const GPtrArray, build, builds) {
        const Cell *cell = first_with_setting(build, name);
        if (cell && setting_names_have(known->pdata[foreach_index(build)], name)) {
            exists = true;
        } else if (cell) {
            lacking = known->pdata[foreach_index(build)];
            failing = cell;
        }
    }
    if (!failing)
        return true;
    if (!exists)
        return refuse_setting(builder, name, lacking, error);
    if (builder->spec->study->on_failure != FAILURE_DROPS_CELL) {
        fail_usage(error, "%s has no setting \"%s\"", failing->label, name);
        return with_hint(error, "Give it to the other side alone, with --base-set or --new-set.");
    }
    g_warning("the build of %s has no setting \"%s\", so its cells will fail", failing->label,
              name);
    return true;
}

static bool check_settings(const SpecBuilder *builder, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *cells = arena_list(arena);
    foreach_ptr (Cell, cell, builder->spec->cells) {
        g_ptr_array_add(cells, cell);
        if (cell_has_part(cell, PART_BACKLOG))
            g_ptr_array_add(cells, cell_of_replica(arena, cell));
    }
    Dict *all = dict_new(arena);
    foreach_ptr (const Cell, cell, cells)
        dict_set_all(all, cell->settings);
    const GPtrArray *builds = cells_by_build(arena, cells);
    GPtrArray *known = arena_list(arena);
    for (guint i = 0; i < builds->len && all->count > 0; i++) {
        const Cell *cell = list_at(const GPtrArray, builds, i)->pdata[0];
        SettingNames *names = setting_names_read(builder->cache, arena, &cell->build, error);
        if (!names)
            return false;
        g_ptr_array_add(known, names);
    }
    for (guint i = 0; i < all->count; i++)
        if (!check_setting(builder, all->items[i].name, builds, known, error))
            return false;
    return true;
}

/* The loader only warns of a library that it cannot open, and the cells would then be alike. */
static bool check_preload(const SpecBuilder *builder, const char *libraries, GError **error)
{
    Guardian *guardian = builder->cache->guardian;
    g_auto(GStrv) paths = g_strsplit_set(libraries, " :", -1);
    for (char **path = paths; *path; path++) {
        if (!**path || (g_path_is_absolute(*path) && worker_can(guardian, "-r", *path)))
            continue;
        fail_usage(error, "the servers could not preload %s", *path);
        return with_hint(error,
                         "Give LD_PRELOAD the full path of a file that the user %s can read.",
                         guardian_worker(guardian)->name);
    }
    return true;
}

/* A step that has its own number of clients ignores that of the workload. */
static bool uses_clients(const Workload *workload)
{
    foreach_ptr (const Step, step, workload->steps)
        if (step->clients == 0)
            return true;
    return workload->steps->len == 0;
}

/* Cells that are secretly alike would be reported as proof that the factor does not matter. */
static bool check_clients_used(const SpecBuilder *builder, const FactorDraft *factor,
                               GError **error)
{
    bool used = false;
    foreach_ptr (const Cell, cell, builder->spec->cells)
        used |= uses_clients(&cell->workload);
    if (used || !factor->origin || factor->levels->len < 2 || factor->role == FACTOR_SEPARATE ||
        levels_that_decide(factor, "client") == 0)
        return true;
    node_fail(factor->origin, error, "the factor %s sets clients, which no step would use",
              factor->name);
    return with_hint(error, "Define a variable n, give the step \"clients: :n\", and vary n.");
}

static const char *real_path(Arena *arena, const char *path)
{
    char *real = path ? realpath(path, NULL) : NULL;
    return real ? arena_keep(arena, real, free) : path;
}

/* A copy in which it does not matter how the source, patches and directories were named. */
static Cell *canonical_cell(Arena *arena, const Cell *cell)
{
    Cell *copy = arena_make(arena, Cell);
    *copy = *cell;
    Source *source = &copy->build.source;
    source->path = source->commit ? NULL : real_path(arena, source->path);
    copy->data_dir = real_path(arena, cell->data_dir);
    copy->wal_dir = real_path(arena, cell->wal_dir);
    copy->build.patches = arena_list(arena);
    foreach_ptr (const Blob, patch, cell->build.patches)
        g_ptr_array_add(copy->build.patches, blob_new(arena, "", patch->data, patch->size));
    return copy;
}

/* A gate between two cells that are the same could never fail. */
static bool check_gated_group(const GPtrArray *cells, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *checked = arena_list(arena);
    foreach_ptr (const Cell, named, cells) {
        Cell *cell = canonical_cell(arena, named);
        foreach_ptr (const Cell, earlier, checked) {
            if (!builds_are_equal(&earlier->build, &cell->build) ||
                !cells_are_run_alike(earlier, cell))
                continue;
            fail_usage(error, "the gate would compare a build with itself");
            with_detail(error, "\"%s\" and \"%s\" are the same source, run in the same way.",
                        earlier->label, cell->label);
            return with_hint(error, "Name two builds, as in HEAD^ HEAD, or give --patch or "
                                    "--new-set. To see the noise, leave out --fail-if-slower.");
        }
        g_ptr_array_add(checked, cell);
    }
    return true;
}

bool check_cells(const SpecBuilder *builder, GError **error)
{
    const GPtrArray *variables = option_uses(spec_builder_all_options(builder), "env");
    foreach_ptr (const GivenOption, given, variables)
        if (g_str_has_prefix(given->value, "LD_PRELOAD=") &&
            !check_preload(builder, strchr(given->value, '=') + 1, error))
            return option_blame(given, error);
    foreach_ptr (const FactorDraft, factor, builder->factors)
        if (!check_clients_used(builder, factor, error))
            return false;
    foreach_ptr (const GPtrArray, group, builder->spec->groups)
        if (builder->spec->gate_pct > 0 && !check_gated_group(group, error))
            return false;
    return check_settings(builder, error);
}

/* How all sources are built, unless the user has chosen: with which system, and how much of them.
 */
#include "spec/builder/parts.h"

#include "collector/build/build.h"
#include "collector/build/compile/build_system.h"
#include "collector/build/user_build.h"
#include "collector/server/data/data.h"
#include "model/equality.h"
#include "model/util/regex.h"

const GPtrArray *preview_builds(const SpecBuilder *builder, Arena *arena, const GPtrArray *cells)
{
    GPtrArray *previews = arena_list(arena);
    const GPtrArray *builds = cells_by_build(arena, cells);
    const GPtrArray *commits = builder->commits;
    foreach_ptr (const GPtrArray, sharing, builds) {
        BuildSpec build = list_at(const Cell, sharing, 0)->build;
        for (guint i = 0; i < (commits ? commits->len : 1); i++) {
            if (commits)
                build.source.commit = commits->pdata[i];
            const BuildPreview *preview = build_preview(builder->cache, arena, &build, NULL);
            if (!preview)
                return NULL;
            g_ptr_array_add(previews, (void *)preview);
        }
    }
    return previews;
}

/* The sources of the cells, and the trees that they stand for. */
typedef struct {
    const SpecBuilder *builder;
    const GPtrArray *cells;
    GitStore *trees;
    const GPtrArray *previews;
} Sources;

G_GNUC_PRINTF(2, 3) static void add_note(const Sources *sources, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Spec *spec = sources->builder->spec;
    g_ptr_array_add(spec->notes,
                    arena_keep(spec->arena, g_strdup_vprintf(format, arguments), g_free));
    va_end(arguments);
}

/* The system that an option or a build directory of any cell calls for; or NULL. */
static const BuildSystem *implied_system(const SpecBuilder *builder, const GPtrArray *cells)
{
    foreach_ptr (const Cell, cell, cells)
        foreach_ptr (const char, option, cell->build.configure)
            if (build_system_of_option(option))
                return build_system_of_option(option);
    const GPtrArray *theirs = builder->user_builds;
    return theirs->len > 0 ? build_system_named(list_at(const UserBuild, theirs, 0)->system, NULL)
                           : NULL;
}

/* Whether the change is to the files of another build system, and to none of this one's. */
static bool misses_change(const Sources *sources, const BuildSystem *system, const char *from,
                          const char *to)
{
    const GPtrArray *changes =
        g_str_equal(from, to) ? NULL : git_store_compare(sources->trees, from, to, NULL);
    bool own = false;
    bool others = false;
    for (const BuildSystem *const *reader = build_systems; changes && *reader; reader++) {
        const GRegex *files = regex_new(sources->trees->arena, (*reader)->own_files);
        foreach_ptr (const TreeChange, change, changes)
            *(*reader == system ? &own : &others) |= regex_matches(files, change->path);
    }
    return others && !own;
}

/* A patch to the makefiles alone would do nothing under meson, and seem to cost nothing. */
static bool misses_a_change(const Sources *sources, const BuildSystem *system)
{
    const char *first = list_at(const BuildPreview, sources->previews, 0)->tree;
    /* A history must not change its build system with the commits that it happens to end in. */
    bool is_history = sources->builder->commits != NULL;
    foreach_ptr (const BuildPreview, build, sources->previews)
        if (misses_change(sources, system, build->unpatched_tree, build->tree) ||
            (!is_history && misses_change(sources, system, first, build->tree)))
            return true;
    return false;
}

static bool meson_suits(const Sources *sources)
{
    bool has_custom_makefile = false;
    foreach_ptr (const BuildPreview, build, sources->previews) {
        if (!build_system_meson.can_build(sources->trees, build->tree))
            return false;
        has_custom_makefile |= git_store_has(sources->trees, build->tree, "src/Makefile.custom");
    }
    if (!meson_is_usable(sources->builder->cache->guardian))
        return false;
    if (!has_custom_makefile && !misses_a_change(sources, &build_system_meson))
        return true;
    add_note(sources, "The builds use make, since meson would miss a change to the makefiles.");
    return false;
}

static void note_missed_changes(const Sources *sources)
{
    for (const BuildSystem *const *system = build_systems; *system; system++) {
        bool is_used = false;
        foreach_ptr (const Cell, cell, sources->cells)
            is_used |= g_str_equal(cell->build.system, (*system)->name);
        if (is_used && misses_a_change(sources, *system))
            add_note(sources,
                     "The sources differ in build files that %s does not read, so that change was "
                     "not measured. --build-system chooses another.",
                     (*system)->name);
    }
}

static bool all_have_option(const Sources *sources, const char *name)
{
    foreach_ptr (const BuildPreview, build, sources->previews)
        if (!meson_has_option(sources->trees, build->tree, name))
            return false;
    return true;
}

/* meson refuses an option that a commit lacks. No side gets it then, so that all stay alike. */
static void drop_unknown_options(const Sources *sources, const UserBuild *theirs)
{
    foreach_ptr (const char, option, theirs->options) {
        g_auto(GStrv) parts = g_strsplit(option, "=", 2);
        const char *name = g_str_has_prefix(option, "-D") ? parts[0] + strlen("-D") : "";
        if (!g_ptr_array_find_with_equal_func(theirs->declared, name, g_str_equal, NULL) ||
            all_have_option(sources, name))
            continue;
        bool dropped = false;
        foreach_ptr (Cell, cell, sources->cells)
            for (guint i = 0;
                 g_ptr_array_find_with_equal_func(cell->build.configure, option, g_str_equal, &i);
                 dropped = true)
                g_ptr_array_remove_index(cell->build.configure, i);
        if (dropped)
            add_note(sources, "No build has %s, since not every source knows that option.", option);
    }
}

/* It is built as its primary is, and only make can build any source. */
static bool names_replica_source(const GPtrArray *cells)
{
    foreach_ptr (const Cell, cell, cells)
        if (cell->replica.source && cell->replica.source->kind != SOURCE_INSTALLED)
            return true;
    return false;
}

static void choose_build_system(const SpecBuilder *builder, const GPtrArray *cells)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *compiled = arena_list(arena);
    GPtrArray *open = arena_list(arena);
    const BuildSystem *implied = implied_system(builder, cells);
    foreach_ptr (Cell, cell, cells) {
        if (cell->build.source.kind == SOURCE_INSTALLED)
            continue;
        g_ptr_array_add(compiled, cell);
        if (!cell->build.system) {
            g_ptr_array_add(open, cell);
            cell->build.system = (implied ? implied : &build_system_make)->name;
        }
    }
    const GPtrArray *previews = compiled->len > 0 ? preview_builds(builder, arena, compiled) : NULL;
    g_autoptr(GitStore) trees = previews ? git_store_open(builder->cache, NULL) : NULL;
    if (!trees)
        return;
    Sources sources = {builder, compiled, trees, previews};
    if (!implied && open->len > 0 && !names_replica_source(cells) && meson_suits(&sources))
        foreach_ptr (Cell, cell, open)
            cell->build.system = build_system_meson.name;
    note_missed_changes(&sources);
    foreach_ptr (const UserBuild, theirs, builder->user_builds)
        drop_unknown_options(&sources, theirs);
}

static bool scripts_may_run_programs(const GPtrArray *scripts)
{
    foreach_ptr (const ScriptSpec, script, scripts)
        if (script->file && text_matches(script->file->data, "(?i)\\\\(set)?shell|\\bPROGRAM\\b"))
            return true;
    return false;
}

static bool may_run_programs(const Cell *cell)
{
    const Workload *workload = &cell->workload;
    for (guint i = 0; i < cell->settings->count; i++)
        if (g_str_has_suffix(cell->settings->items[i].name, "_command"))
            return true;
    return workload->command || workload->steps->len > 0 || dataset_is_users(&workload->data) ||
           scripts_may_run_programs(workload->scripts) ||
           scripts_may_run_programs(workload->background) ||
           scripts_may_run_programs(cell->replica.reads);
}

static void choose_programs(const GPtrArray *cells)
{
    bool needs_clients = false;
    foreach_ptr (const Cell, cell, cells)
        needs_clients |= may_run_programs(cell);
    foreach_ptr (Cell, cell, cells)
        cell->build.server_only = !needs_clients;
}

/* If any side uses TLS, all get OpenSSL, so that the builds differ no more than they must. */
static void choose_openssl(const GPtrArray *cells)
{
    bool is_needed = false;
    foreach_ptr (const Cell, cell, cells)
        is_needed |= cell->transport == TRANSPORT_TLS;
    foreach_ptr (Cell, cell, cells) {
        const BuildSystem *system =
            cell->build.system ? build_system_named(cell->build.system, NULL) : NULL;
        if (is_needed && system && cell->build.source.kind != SOURCE_INSTALLED &&
            !g_ptr_array_find_with_equal_func(cell->build.configure, system->with_openssl,
                                              g_str_equal, NULL))
            g_ptr_array_add(cell->build.configure, (char *)system->with_openssl);
    }
}

void default_builds_apply(const SpecBuilder *builder, const GPtrArray *cells)
{
    choose_build_system(builder, cells);
    choose_openssl(cells);
    choose_programs(cells);
}

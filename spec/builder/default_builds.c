/* What we choose for all builds alike, unless the user has: how they are built, and the locale. */
#include "spec/builder/parts.h"

#include "collector/build/build.h"
#include "collector/build/child_io.h"
#include "collector/build/compile/build_system.h"
#include "collector/server/data/data.h"
#include "model/equality.h"
#include "model/util/regex.h"

#define USUAL_LOCALE "en_US.UTF-8"

/* A BuildPreview of each build that the cells stand for. NULL if one fails, as it will again. */
static const GPtrArray *preview_all(const SpecBuilder *builder, Arena *arena,
                                    const GPtrArray *cells)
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

static const BuildSystem *system_of_options(const GPtrArray *cells)
{
    foreach_ptr (const Cell, cell, cells)
        foreach_ptr (const char, option, cell->build.configure)
            for (const BuildSystem *const *system = build_systems; *system; system++)
                if (text_matches(option, (*system)->own_options))
                    return *system;
    return NULL;
}

static bool changes_files_of(const BuildSystem *system, const GPtrArray *changes)
{
    for (guint i = 0; changes && i < changes->len; i++)
        if (text_matches(list_at(const TreeChange, changes, i)->path, system->own_files))
            return true;
    return false;
}

/* A patch to the makefiles alone would do nothing under meson, and seem to cost nothing. */
static bool only_make_would_notice(GitStore *trees, const char *from, const char *to)
{
    const GPtrArray *changes = git_store_compare(trees, from, to, NULL);
    return changes_files_of(&build_system_make, changes) &&
           !changes_files_of(&build_system_meson, changes);
}

static bool meson_suits(const SpecBuilder *builder, const GPtrArray *previews)
{
    g_autoptr(GitStore) trees = previews ? git_store_open(builder->cache, NULL) : NULL;
    if (!trees)
        return false;
    const char *first = list_at(const BuildPreview, previews, 0)->tree;
    foreach_ptr (const BuildPreview, build, previews)
        if (!build_system_meson.can_build(trees, build->tree))
            return false;
    foreach_ptr (const BuildPreview, build, previews) {
        /* A history must not change its build system with the commits that it happens to have. */
        if (git_store_has(trees, build->tree, "src/Makefile.custom") ||
            only_make_would_notice(trees, build->unpatched_tree, build->tree) ||
            (!builder->commits && only_make_would_notice(trees, first, build->tree))) {
            g_ptr_array_add(
                builder->spec->notes,
                "The builds use make, since meson would miss a change to the makefiles.");
            return false;
        }
    }
    return true;
}

static void choose_build_system(const SpecBuilder *builder, const GPtrArray *cells)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *open = arena_list(arena);
    foreach_ptr (Cell, cell, cells)
        if (!cell->build.system && cell->build.source.kind != SOURCE_INSTALLED)
            g_ptr_array_add(open, cell);
    const BuildSystem *system = system_of_options(cells);
    if (!system && open->len > 0 && build_system_check_tools(&build_system_meson, NULL) &&
        meson_suits(builder, preview_all(builder, arena, open)))
        system = &build_system_meson;
    foreach_ptr (Cell, cell, open)
        cell->build.system = (system ? system : &build_system_make)->name;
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
           scripts_may_run_programs(workload->background);
}

static void choose_programs(const GPtrArray *cells)
{
    bool needs_clients = false;
    foreach_ptr (const Cell, cell, cells)
        needs_clients |= may_run_programs(cell);
    foreach_ptr (Cell, cell, cells)
        cell->build.server_only = !needs_clients;
}

static bool initdb_is_given(const Cell *cell, const char *pattern)
{
    foreach_ptr (const char, argument, cell->initdb)
        if (text_matches(argument, pattern))
            return true;
    return false;
}

/* The arguments of initdb under which collation code runs in all of the builds; or NULL. */
static const char *const *find_locale(const SpecBuilder *builder, const GPtrArray *cells)
{
    static const char *const of_libc[] = {"--locale=" USUAL_LOCALE, NULL};
    static const char *const of_icu[] = {"--locale-provider=icu", "--icu-locale=en-US", NULL};
    Launch ask = {.argv = ARGV("locale", "charmap"), .environment = ARGV("LC_ALL=" USUAL_LOCALE)};
    g_autofree char *encoding = child_first_line(builder->cache->guardian, &ask, NULL);
    if (g_strcmp0(encoding, "UTF-8") == 0)
        return of_libc;
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *previews = preview_all(builder, arena, cells);
    for (guint i = 0; previews && i < previews->len; i++)
        if (!list_at(const BuildPreview, previews, i)->has_icu)
            return NULL;
    return previews ? of_icu : NULL;
}

static void choose_locale(const SpecBuilder *builder, const GPtrArray *cells)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    foreach_ptr (Cell, cell, cells) {
        if (initdb_is_given(cell, "^--(lo|no-l|lc-c|icu|builtin)"))
            continue;
        /* Only the C locale goes with every encoding, and the sides must not differ unasked. */
        if (initdb_is_given(cell, "^(-[dgknNsS]*E|--en)"))
            return;
        g_ptr_array_add(open, cell);
    }
    const char *const *arguments = open->len > 0 ? find_locale(builder, open) : NULL;
    foreach_ptr (Cell, cell, open)
        for (int i = 0; arguments && arguments[i]; i++)
            g_ptr_array_insert(cell->initdb, i, (char *)arguments[i]);
}

void default_builds_apply(const SpecBuilder *builder, const GPtrArray *cells)
{
    choose_build_system(builder, cells);
    choose_programs(cells);
    choose_locale(builder, cells);
}

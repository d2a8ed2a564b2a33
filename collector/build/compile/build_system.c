#include "collector/build/compile/build_system.h"

#include "collector/build/paths.h"
#include "model/util/regex.h"

#include <stdlib.h>

const BuildSystem *const build_systems[] = {&build_system_meson, &build_system_make, NULL};

const BuildSystem *build_system_named(const char *name, GError **error)
{
    if (!name)
        return &build_system_make;
    for (const BuildSystem *const *system = build_systems; *system; system++)
        if (g_ascii_strcasecmp((*system)->name, name) == 0)
            return *system;
    fail_usage(error, "there is no build system \"%s\"", name);
    with_hint(error, "Choose make or meson.");
    return NULL;
}

const BuildSystem *build_system_of_option(const char *option)
{
    for (const BuildSystem *const *system = build_systems; *system; system++)
        if (text_matches(option, (*system)->own_options))
            return *system;
    return NULL;
}

bool build_system_check_tools(const BuildSystem *system, GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (const char *const *tool = system->tools; *tool; tool++)
        if (!program_is_on_path(*tool))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", *tool);
    if (missing->len == 0)
        return true;
    fail(error, "building PostgreSQL needs tools that are not on PATH: %s", missing->str);
    return with_hint(error, "Install them. scripts/setup installs all that is needed.");
}

bool build_system_check_option(const BuildSystem *system, const char *option, GError **error)
{
    if (text_matches(option, system->fixed_options)) {
        fail_usage(error, "a build cannot be given %s", option);
        return with_hint(error, "Leave it out: builds are installed in the cache, and compiler "
                                "flags go after --cflags.");
    }
    const BuildSystem *owner = build_system_of_option(option);
    if (!owner || owner == system)
        return true;
    fail_usage(error, "a build with %s cannot be given %s", system->name, option);
    return with_hint(error, "Its options look like %s. --build-system chooses make or meson.",
                     system->example);
}

/* The server's makefiles put most paths in quotes, and PGXS puts none. */
static bool suits(const char *path, bool for_extension)
{
    g_autofree char *spaceless = g_strdelimit(g_strdup(path), " ", '_');
    return path_is_plain(for_extension ? path : spaceless);
}

/* Both spellings of the cache count, since make learns where it works with the links resolved. */
bool build_check_cache(const Cache *cache, bool for_extension, GError **error)
{
    g_autofree char *real = realpath(cache->root, NULL);
    const char *path = real && suits(cache->root, for_extension) ? real : cache->root;
    if (suits(path, for_extension))
        return true;
    fail(error, "%s cannot be built in the cache \"%s\"",
         for_extension ? "an extension" : "PostgreSQL", path);
    with_detail(error, "Its makefiles take only letters, digits%s and + - . @ _ in a path.",
                for_extension ? "" : ", spaces");
    return with_hint(error, "Set TPSDIFF_CACHE to a path without spaces or punctuation.");
}

GPtrArray *build_directory_environment(const BuildDirectory *build, GError **error)
{
    Arena *arena = build->arena;
    const char *ccache = arena_printf(arena, "%s/ccache", build->cache->root);
    if (!os_user_make_directory(guardian_worker(build->cache->guardian), ccache, error))
        return NULL;
    GPtrArray *environment = arena_list(arena);
    /*
     * Compressing would slow a first build by some percent. ccache distrusts fresh headers, but
     * nothing edits ours while they are compiled.
     */
    list_add_all(environment,
                 ARGV("CCACHE_NOCOMPRESS=1", arena_printf(arena, "CCACHE_DIR=%s", ccache),
                      arena_printf(arena, "CCACHE_TEMPDIR=%s/tmp", ccache),
                      "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime"));
    return environment;
}

int build_jobs(void)
{
    cpu_set_t cpus;
    bool known = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
    return known ? CPU_COUNT(&cpus) : (int)g_get_num_processors();
}

/* The one directory in which servers are compiled, and when it can be trusted to be reused. */
#include "collector/build/compile/compile.h"

#include "collector/build/child_io.h"
#include "collector/build/digest.h"
#include "collector/build/link/link_kit.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * The libraries that the server loads: languages, stemmers, JIT and replication. Those that convert
 * encodings are two dozen, which would double the time of each round's linking.
 */
#define SERVER_LIBRARIES "^src/(pl|backend)/(?!utils/mb/)"

typedef struct {
    GitStore *trees;
    const Toolchain *toolchain;
    BuildDirectory directory;
    /*
     * A file that says what the directory holds: a digest of its configuration, a space, and the id
     * of its source tree. The file is absent whenever either is in doubt.
     */
    const char *state_path;
} BuildTree;

static char *configuration_digest(const BuildTree *build)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, build->directory.source);
    digest_add(digest, build->toolchain->version);
    digest_add_all(digest, build->toolchain->arguments);
    return digest_name(digest);
}

/* The changes that bring the directory to `tree`, or NULL if it must be made anew. */
static const GPtrArray *incremental_changes(const BuildTree *build, const char *configuration,
                                            const char *tree)
{
    g_autofree char *state = NULL;
    if (!g_file_get_contents(build->state_path, &state, NULL, NULL) ||
        !g_file_test(build->directory.path, G_FILE_TEST_IS_DIR))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(state, " ", 2);
    if (g_strv_length(parts) != 2 || !g_str_equal(parts[0], configuration))
        return NULL;
    const GPtrArray *changes = git_store_compare(build->trees, parts[1], tree, NULL);
    if (!changes)
        return NULL;
    foreach_ptr (const TreeChange, change, changes)
        if (!build->toolchain->system->can_follow(change))
            return NULL;
    return changes;
}

static bool start_afresh(const BuildTree *build, const char *tree, GError **error)
{
    const BuildDirectory *directory = &build->directory;
    unlink(directory->stamp);
    return remove_tree(directory->source, error) &&
           os_user_make_directory(guardian_worker(directory->cache->guardian), directory->source,
                                  error) &&
           git_store_export(build->trees, tree, directory->source, error) &&
           directory->system->configure(directory, build->toolchain->arguments, error);
}

static bool remove_deleted(const BuildDirectory *directory, const GPtrArray *changes,
                           GError **error)
{
    g_autoptr(GString) paths = g_string_new(NULL);
    foreach_ptr (const TreeChange, change, changes)
        if (change->status == 'D')
            g_string_append_c(g_string_append(paths, change->path), '\0');
    Launch remove = {.argv = ARGV("xargs", "-0r", "rm", "-f", "--"),
                     .directory = directory->source};
    g_autoptr(GString) said =
        child_filter(directory->cache->guardian, remove, paths->str, paths->len, error);
    return said != NULL;
}

static bool update(const BuildTree *build, const GPtrArray *changes, GError **error)
{
    const char *changed = git_store_of_changes(build->trees, changes, error);
    return changed && remove_deleted(&build->directory, changes, error) &&
           git_store_export(build->trees, changed, build->directory.source, error);
}

static bool compile(const BuildDirectory *directory, const char *entry, GError **error)
{
    LinkKit kit = {.build = directory,
                   .name = "server",
                   .entry = entry,
                   .pkglibdir = arena_printf(directory->arena, "%s" INSTALL_PREFIX "/lib", entry)};
    return directory->system->install(directory, entry, error) &&
           link_kit_add_server(&kit, error) &&
           link_kit_add_libraries(&kit, SERVER_LIBRARIES, error) &&
           g_file_set_contents(directory->stamp, "linked\n", -1, error);
}

static bool update_and_compile(const BuildTree *build, const char *tree, const char *entry,
                               GError **error)
{
    g_autofree char *configuration = configuration_digest(build);
    const GPtrArray *changes = incremental_changes(build, configuration, tree);
    if (unlink(build->state_path) != 0 && errno != ENOENT)
        return fail_errno(error, "could not remove %s", build->state_path);
    if (!(changes ? update(build, changes, error) : start_afresh(build, tree, error)))
        return false;

    g_autoptr(GError) cause = NULL;
    bool built = compile(&build->directory, entry, &cause);
    /* A build that fails by itself leaves no object half written, so a typo costs no rebuild. */
    bool sound = built || (!error_is(cause, ERROR_INTERRUPTED) &&
                           g_file_test(build->directory.stamp, G_FILE_TEST_EXISTS));
    g_autofree char *state = g_strjoin(" ", configuration, tree, NULL);
    if (sound)
        g_file_set_contents(build->state_path, state, -1, NULL);
    if (!built)
        g_propagate_error(error, g_steal_pointer(&cause));
    return built;
}

bool build_tree_install(GitStore *trees, const char *tree, const Toolchain *toolchain,
                        const char *entry, BuildLog *log, GError **error)
{
    g_autoptr(LockedCacheEntry) lock =
        cache_lock(trees->cache, BUILD_DIRECTORIES, "postgresql", error);
    if (!lock)
        return false;
    /* The compiler records the directory with its links resolved. */
    g_autofree char *parent = g_path_get_dirname(lock->path);
    g_autofree char *real = realpath(parent, NULL);
    if (!real)
        return fail_errno(error, "could not read %s", parent);

    Arena *arena = trees->arena;
    const char *path = arena_printf(arena, "%s/postgresql", real);
    const char *objects = toolchain->system->subdirectory;
    BuildTree build = {
        .trees = trees,
        .toolchain = toolchain,
        .directory = {.system = toolchain->system,
                      .cache = trees->cache,
                      .arena = arena,
                      .log = log,
                      .source = path,
                      .path = objects ? arena_printf(arena, "%s/%s", path, objects) : path,
                      .server_only = toolchain->server_only,
                      .extra_cflags =
                          arena_printf(arena, "-fdebug-prefix-map='%s'=" DEBUG_SOURCE_TOP, path),
                      .stamp = arena_printf(arena, "%s/linked", real)},
        .state_path = arena_printf(arena, "%s/state", real),
    };
    return update_and_compile(&build, tree, entry, error);
}

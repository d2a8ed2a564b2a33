/* Finds the extensions that a build needs, with those that they require, and builds them. */
#include "collector/build/compile/compile.h"

#include "collector/build/link/link_kit.h"
#include "collector/build/paths.h"
#include "collector/build/sources/snapshot.h"
#include "model/util/regex.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    GitStore *trees;
    const char *tree;
    const InstallInfo *prebuilt;
    GHashTable *directories; /* name -> the source directory that provides it */
    GHashTable *provided;    /* names and directories that are installed or planned already */
    GPtrArray *planned;      /* Extension */
} ExtensionResolver;

static bool plan_name(ExtensionResolver *resolver, const char *name, GError **error);

static const GPtrArray *files_of(GitStore *trees, const char *tree, GError **error)
{
    return git_records(&trees->git, trees->arena, ARGV("ls-tree", "-r", "-z", "--name-only", tree),
                       '\0', error);
}

/* The extension that a control file describes; NULL for any other file. */
static char *name_of_control(Arena *arena, const char *path)
{
    if (!g_str_has_suffix(path, ".control") || strchr(path, '\n'))
        return NULL;
    char *name = arena_keep(arena, g_path_get_basename(path), g_free);
    name[strlen(name) - strlen(".control")] = '\0';
    return name;
}

static bool index_source(ExtensionResolver *resolver, GError **error)
{
    Arena *arena = resolver->trees->arena;
    const GPtrArray *files = files_of(resolver->trees, resolver->tree, error);
    if (!files)
        return false;
    foreach_ptr (const char, path, files) {
        char *name = name_of_control(arena, path);
        if (!name && !g_str_has_suffix(path, "/Makefile"))
            continue;
        char *source_path = arena_keep(arena, g_path_get_dirname(path), g_free);
        if (name && g_str_has_prefix(path, "src/pl/")) /* installed with the server */
            g_hash_table_add(resolver->provided, name);
        else if (name)
            g_hash_table_insert(resolver->directories, name, source_path);
        else if (g_str_has_prefix(source_path, "contrib/"))
            g_hash_table_insert(resolver->directories, source_path + strlen("contrib/"),
                                source_path);
    }
    return true;
}

static bool plan_requirements(ExtensionResolver *resolver, const GString *control, GError **error)
{
    const GRegex *setting =
        regex_new(resolver->trees->arena, "(?m)^[ \\t]*requires[ \\t=]+([^#\\n]*)");
    g_auto(GStrv) groups = control ? regex_groups(setting, control->str) : NULL;
    if (!groups)
        return true;
    g_auto(GStrv) names = g_strsplit_set(groups[1], "'\", \t\r", -1);
    for (char **name = names; *name; name++)
        if (**name && !plan_name(resolver, *name, error))
            return false;
    return true;
}

static bool plan_tree(ExtensionResolver *resolver, const char *source_path, const char *tree,
                      GError **error)
{
    if (!build_check_cache(resolver->trees->cache, true, error))
        return false;
    Arena *arena = resolver->trees->arena;
    const GPtrArray *files = files_of(resolver->trees, tree, error);
    if (!files)
        return false;
    GPtrArray *controls = arena_list(arena);
    foreach_ptr (const char, path, files) {
        char *name = name_of_control(arena, path);
        if (name && !strchr(path, '/')) {
            g_hash_table_add(resolver->provided, name);
            g_ptr_array_add(controls, (char *)arena_printf(arena, "%s:%s", tree, path));
        }
    }
    g_autoptr(GPtrArray) contents = git_store_read(resolver->trees, controls, error);
    if (!contents)
        return false;
    foreach_ptr (const GString, content, contents)
        if (!plan_requirements(resolver, content, error))
            return false;
    Extension *extension = arena_make(arena, Extension);
    *extension = (Extension){source_path, tree};
    g_ptr_array_add(resolver->planned, extension);
    return true;
}

static bool plan_name(ExtensionResolver *resolver, const char *name, GError **error)
{
    if (g_hash_table_contains(resolver->provided, name))
        return true;
    if (resolver->prebuilt) {
        if (install_info_has_module(resolver->prebuilt, name))
            return true;
        fail(error, "the install in %s has no extension %s", resolver->prebuilt->bindir, name);
        return with_hint(error, "Install it there, or give the path of its source directory.");
    }
    char *source_path = g_hash_table_lookup(resolver->directories, name);
    if (!source_path) {
        fail(error, "this PostgreSQL source has no extension %s", name);
        return with_hint(error, "For one from elsewhere, give the path of its source directory.");
    }
    if (!g_hash_table_add(resolver->provided, source_path))
        return true;
    GitStore *trees = resolver->trees;
    const char *object = arena_printf(trees->arena, "%s:%s", resolver->tree, source_path);
    g_autofree char *tree = git_line(&trees->git, ARGV("rev-parse", "--verify", object), error);
    return tree && plan_tree(resolver, source_path, arena_string(trees->arena, tree), error);
}

/* The user's directories may provide for each other, and they take the place of contrib's. */
static void note_provided_by(ExtensionResolver *resolver, const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *file; directory && (file = g_dir_read_name(directory));) {
        char *name = name_of_control(resolver->trees->arena, file);
        if (name)
            g_hash_table_add(resolver->provided, name);
    }
}

static bool plan_directory(ExtensionResolver *resolver, const char *path, GError **error)
{
    GitStore *trees = resolver->trees;
    const char *tree = snapshot_directory(trees, path, NULL, error);
    if (!tree)
        return false;
    if (!git_store_has(trees, tree, "Makefile") && !git_store_has(trees, tree, "GNUmakefile")) {
        fail_usage(error, "the extension in %s has no Makefile", path);
        return with_hint(error, "Name a directory that builds with PGXS.");
    }
    const InstallInfo *prebuilt = resolver->prebuilt;
    if (prebuilt &&
        !(prebuilt->includedir && g_file_test(prebuilt->includedir, G_FILE_TEST_IS_DIR))) {
        fail(error, "the install in %s lacks the headers to build %s", prebuilt->bindir, path);
        return with_hint(error,
                         "Install its development package, on Debian "
                         "postgresql-server-dev-%d.",
                         prebuilt->major);
    }
    g_autofree char *name = g_path_get_basename(path);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
    return plan_tree(resolver, arena_printf(trees->arena, "contrib/%s", name), tree, error);
}

const GPtrArray *extensions_plan(GitStore *trees, const GPtrArray *wanted, const char *tree,
                                 const InstallInfo *prebuilt, GError **error)
{
    g_autoptr(GHashTable) directories = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) provided = g_hash_table_new(g_str_hash, g_str_equal);
    ExtensionResolver resolver = {trees,       tree,     prebuilt,
                                  directories, provided, arena_list(trees->arena)};
    if (tree && wanted->len > 0 && !index_source(&resolver, error))
        return NULL;
    foreach_ptr (const char, word, wanted)
        if (g_path_is_absolute(word))
            note_provided_by(&resolver, word);
    foreach_ptr (const char, word, wanted)
        if (!(g_path_is_absolute(word) ? plan_directory(&resolver, word, error)
                                       : plan_name(&resolver, word, error)))
            return NULL;
    return resolver.planned;
}

/* A package names the compiler of the machine that made it, which may not be here. */
static const char *compiler_override(const InstallInfo *installation)
{
    const char *compiler = dict_get(installation->facts, "compiler");
    g_autofree char *program = compiler ? g_strndup(compiler, strcspn(compiler, " ")) : NULL;
    return program && program_is_on_path(program) ? NULL : "cc";
}

bool extension_install(GitStore *trees, const Extension *extension, const InstallInfo *installation,
                       const char *entry, BuildLog *log, GError **error)
{
    g_autoptr(LockedCacheEntry) scratch =
        cache_lock(trees->cache, BUILD_DIRECTORIES, "extension", error);
    if (!scratch || !cache_entry_begin(scratch, error) ||
        !git_store_export(trees, extension->tree, scratch->draft, error))
        return false;
    Arena *arena = trees->arena;
    g_autofree char *directory = realpath(scratch->draft, NULL);
    const char *maps = arena_printf(arena,
                                    "-fdebug-prefix-map=%s=" DEBUG_SOURCE_TOP "/%s "
                                    "-fdebug-prefix-map=%s=" DEBUG_SOURCE_TOP "/src/include",
                                    directory, extension->source_path, installation->includedir);
    BuildDirectory build = {.system = &build_system_make,
                            .cache = trees->cache,
                            .arena = arena,
                            .log = log,
                            .source = directory,
                            .path = directory,
                            .extra_cflags = maps,
                            .pgxs_bindir = installation->bindir,
                            .pgxs_compiler = compiler_override(installation)};
    LinkKit kit = {.build = &build,
                   .name = extension->tree,
                   .entry = entry,
                   .pkglibdir = installation->pkglibdir};
    return build.system->install(&build, NULL, error) && link_kit_add_libraries(&kit, ".", error);
}

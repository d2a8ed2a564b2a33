#include "collector/build/build.h"

#include "collector/build/compile/compile.h"
#include "collector/build/digest.h"
#include "collector/build/icu.h"
#include "collector/build/link/link_kit.h"
#include "collector/build/patches/patches.h"
#include "collector/build/paths.h"
#include "collector/build/prebuilt.h"
#include "collector/build/sources/repository.h"
#include "collector/build/sources/snapshot.h"
#include "model/observed/names.h"
#include "model/util/text.h"

#include <stdlib.h>

/* Raise it when a cache entry must hold more. Build ids do not change, so results still resume. */
enum { ENTRY_VERSION = 2 };

/* All that can be known of a build without compiling. It lives in the arena of `trees`. */
typedef struct {
    GitStore *trees;
    const Commit *commit;
    const char *tree; /* a build has either a source tree and a toolchain, or `prebuilt` */
    const char *unpatched_tree;
    const Toolchain *toolchain;
    const InstallInfo *prebuilt;
    const GPtrArray *extensions; /* Extension */
    const char *server_id;       /* the id that it would have without extensions */
    const char *id;
    const char *entry; /* its path in the cache; NULL for an install that is used in place */
} BuildPlan;

static const char *entry_name(const BuildPlan *plan, const char *id)
{
    return arena_printf(plan->trees->arena, "%s-%d", id, ENTRY_VERSION);
}

static const char *source_tree(BuildPlan *plan, const Source *source, GError **error)
{
    GitStore *trees = plan->trees;
    if (source->kind == SOURCE_DIRECTORY)
        return snapshot_directory(trees, source->path, NULL, error);
    if (source->kind == SOURCE_TARBALL)
        return snapshot_tarball(trees, source->path, error);
    Git repository;
    if (!repository_find(trees->git.guardian, trees->arena, source->path, &repository, error))
        return NULL;
    g_autofree char *hash = repository_resolve(&repository, source->commit, error);
    plan->commit = hash ? repository_commit(&repository, trees->arena, hash, error) : NULL;
    return plan->commit ? git_store_import(trees, &repository, hash, error) : NULL;
}

static bool plan_from_source(BuildPlan *plan, const BuildSpec *spec, GError **error)
{
    GitStore *trees = plan->trees;
    plan->toolchain = toolchain_find(trees->cache, trees->arena, spec, error);
    const char *tree = plan->toolchain ? source_tree(plan, &spec->source, error) : NULL;
    if (!tree)
        return false;
    if (!git_store_has(trees, tree, "configure") || !git_store_has(trees, tree, "src/backend")) {
        fail_usage(error, "%s is not PostgreSQL's source", spec->source.label);
        with_detail(error, "It lacks configure or src/backend. It comes from %s.",
                    spec->source.path);
        return plan->commit && with_hint(error, "Name PostgreSQL's repository with --repo.");
    }
    plan->tree = patches_apply(trees, tree, spec->patches, error);
    if (!plan->tree)
        return false;
    plan->unpatched_tree = tree;
    const BuildSystem *system = plan->toolchain->system;
    if (!system->can_build(trees, plan->tree)) {
        fail_usage(error, "%s is too old to be built with %s", spec->source.label, system->name);
        return with_hint(error, "Give --build-system make, and options as configure takes them.");
    }
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, plan->tree);
    digest_add(digest, plan->toolchain->version);
    digest_add_all(digest, plan->toolchain->arguments);
    if (plan->toolchain->server_only)
        digest_add(digest, "server only");
    plan->server_id = arena_keep(trees->arena, digest_name(digest), g_free);
    return true;
}

static bool plan_prebuilt(BuildPlan *plan, const BuildSpec *spec, GError **error)
{
    if (spec->patches->len > 0 || spec->cflags->len > 0 || spec->configure->len > 0 ||
        spec->system) {
        fail_usage(error, "%s is built already, so it cannot take %s", spec->source.label,
                   spec->patches->len > 0 ? "patches" : "compiler flags or build options");
        return with_hint(error, "Name a source directory, a tarball or a git revision instead.");
    }
    Guardian *guardian = plan->trees->git.guardian;
    g_autofree char *bindir = install_info_bindir(guardian, spec->source.path, error);
    plan->prebuilt = bindir ? install_info_read(guardian, plan->trees->arena, bindir, error) : NULL;
    if (!plan->prebuilt)
        return false;
    plan->server_id = arena_keep(plan->trees->arena, prebuilt_id(plan->prebuilt), g_free);
    return true;
}

static bool make_plan(BuildPlan *plan, const BuildSpec *spec, GError **error)
{
    if (!(spec->source.kind == SOURCE_INSTALLED ? plan_prebuilt(plan, spec, error)
                                                : plan_from_source(plan, spec, error)))
        return false;
    plan->extensions =
        extensions_plan(plan->trees, spec->extensions, plan->tree, plan->prebuilt, error);
    if (!plan->extensions)
        return false;
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, plan->server_id);
    foreach_ptr (const Extension, extension, plan->extensions) {
        digest_add(digest, extension->source_path);
        digest_add(digest, extension->tree);
    }
    plan->id = plan->extensions->len > 0
                   ? arena_keep(plan->trees->arena, digest_name(digest), g_free)
                   : plan->server_id;
    return true;
}

bool build_check(const Cache *cache, const BuildSpec *spec, GError **error)
{
    g_autoptr(GitStore) trees = git_store_open(cache, error);
    return trees && make_plan(&(BuildPlan){.trees = trees}, spec, error);
}

const BuildPreview *build_preview(const Cache *cache, Arena *arena, const BuildSpec *spec,
                                  GError **error)
{
    g_autoptr(GitStore) trees = git_store_open(cache, error);
    BuildPlan plan = {.trees = trees};
    if (!trees || !make_plan(&plan, spec, error))
        return NULL;
    g_autofree char *entry =
        g_build_filename(cache->root, "builds", entry_name(&plan, plan.server_id), NULL);
    BuildPreview *preview = arena_make(arena, BuildPreview);
    *preview = (BuildPreview){
        .tree = arena_string(arena, plan.tree),
        .unpatched_tree = arena_string(arena, plan.unpatched_tree),
        .has_icu = plan.prebuilt ? icu_is_in_install(plan.prebuilt->bindir)
                                 : icu_will_be_built(trees, plan.tree, plan.toolchain->arguments),
        .server = plan.prebuilt ? arena_printf(arena, "%s/postgres", plan.prebuilt->bindir) : NULL,
        .needs_compiling = !plan.prebuilt && !g_file_test(entry, G_FILE_TEST_IS_DIR)};
    return preview;
}

/* `top` is a cache entry or a draft of one. */
static const InstallInfo *installed_under(const BuildPlan *plan, const char *top, GError **error)
{
    g_autofree char *bindir = plan->prebuilt ? prebuilt_bindir_in(plan->prebuilt, top)
                                             : g_build_filename(top, INSTALL_PREFIX "/bin", NULL);
    return install_info_read(plan->trees->git.guardian, plan->trees->arena, bindir, error);
}

static bool copy_server(const BuildPlan *plan, const char *label, const char *draft, GError **error)
{
    g_message("Copying %s", label);
    const InstallInfo *copy = prebuilt_copy(plan->trees->git.guardian, plan->prebuilt, draft, error)
                                  ? installed_under(plan, draft, error)
                                  : NULL;
    if (!copy)
        return false;
    if (!g_str_equal(copy->pkglibdir, plan->prebuilt->pkglibdir) &&
        !g_str_equal(copy->sharedir, plan->prebuilt->sharedir))
        return true;
    fail(error, "it is not relocatable");
    with_detail(error, "A copy still uses %s, as happens with conda's packages.", copy->sharedir);
    return with_hint(error,
                     "Install it where the user %s can read it, with the extensions that it needs.",
                     guardian_worker(plan->trees->git.guardian)->name);
}

static bool build_server(const BuildPlan *plan, const char *label, const char *draft,
                         GError **error)
{
    g_message("Building %s", label);
    g_autoptr(BuildLog) log = build_log_open(plan->trees->cache, plan->server_id, error);
    return log && build_tree_install(plan->trees, plan->tree, plan->toolchain, draft, log, error) &&
           installed_under(plan, draft, error);
}

/* Copies the cache entry that has only the server, and installs the extensions in the copy. */
static bool add_extensions(const BuildPlan *plan, const char *label, const char *draft,
                           GError **error)
{
    g_autoptr(BuildLog) log = build_log_open(plan->trees->cache, plan->id, error);
    Launch copy = {.argv = ARGV("cp", "--archive", "--reflink=auto", "-T", plan->entry, draft)};
    const InstallInfo *installation =
        log && build_log_run(log, copy, error) ? installed_under(plan, draft, error) : NULL;
    if (!installation)
        return false;
    foreach_ptr (const Extension, extension, plan->extensions) {
        g_autofree char *name = g_path_get_basename(extension->source_path);
        g_message("Building %s for %s", name, label);
        if (!extension_install(plan->trees, extension, installation, draft, log, error)) {
            g_prefix_error(error, "could not build %s for %s: ", name, label);
            return false;
        }
    }
    return true;
}

/* Sets `plan->entry` to the cache's entry for `id`. If there is none, `fill` makes its draft. */
static bool provide_entry(BuildPlan *plan, const char *id, const char *label,
                          bool (*fill)(const BuildPlan *, const char *label, const char *draft,
                                       GError **),
                          GError **error)
{
    g_autoptr(LockedCacheEntry) entry =
        cache_lock(plan->trees->cache, "builds", entry_name(plan, id), error);
    if (!entry)
        return false;
    if (cache_entry_exists(entry) ||
        (cache_entry_begin(entry, error) && fill(plan, label, entry->draft, error) &&
         cache_entry_publish(entry, error))) {
        plan->entry = arena_string(plan->trees->arena, entry->path);
        return true;
    }
    if (!plan->entry) /* the server failed; an extension's error has its name already */
        g_prefix_error(error, "could not %s %s: ", plan->prebuilt ? "copy" : "build", label);
    return false;
}

static const InstallInfo *provide(BuildPlan *plan, const char *label, GError **error)
{
    bool extended = plan->extensions->len > 0;
    if (plan->prebuilt && !extended &&
        prebuilt_is_open_to_worker(plan->trees->git.guardian, plan->prebuilt))
        return plan->prebuilt;
    if (!provide_entry(plan, plan->server_id, label, plan->prebuilt ? copy_server : build_server,
                       error) ||
        (extended && !provide_entry(plan, plan->id, label, add_extensions, error)))
        return NULL;
    return installed_under(plan, plan->entry, error);
}

/* pg_config resolves some links in the cache's path, and a layout needs one spelling of it. */
static void find_link_kit(Arena *arena, const char *entry, Install *install)
{
    g_autofree char *real = realpath(entry, NULL);
    g_autofree char *libraries = realpath(install->pkglibdir, NULL);
    if (!real || !libraries || !path_is_within(libraries, real) ||
        !path_holds(entry, LINK_KIT_COMMANDS, G_FILE_TEST_IS_DIR))
        return;
    install->pkglibdir = arena_printf(arena, "%s%s", entry, libraries + strlen(real));
    install->link_kit = arena_printf(arena, "%s/" LINK_KIT, entry);
    install->links_server =
        path_holds(entry, LINK_KIT_COMMANDS "/" LINK_KIT_SERVER, G_FILE_TEST_EXISTS);
}

static void record_facts(const BuildPlan *plan, const BuildSpec *spec, Dict *facts)
{
    g_autoptr(GString) source = g_string_new(plan->commit ? plan->commit->hash : spec->source.path);
    foreach_ptr (const Blob, patch, spec->patches)
        g_string_append_printf(source, " + %s", patch->name);
    dict_set(facts, "source", source->str);
    if (!plan->toolchain)
        return;
    g_autoptr(GString) options = g_string_new(NULL);
    foreach_ptr (const char, option, plan->toolchain->options) {
        g_autofree char *word = text_shell_word(option);
        g_string_append_printf(options, "%s%s", foreach_index(option) > 0 ? " " : "", word);
    }
    dict_set(facts, "compiler", plan->toolchain->version);
    dict_set(facts, "cflags", plan->toolchain->cflags);
    dict_set(facts, FACT_BUILD_SYSTEM, plan->toolchain->system->name);
    dict_set(facts, "configure", options->str);
}

static const Commit *copy_commit(Arena *arena, const Commit *commit)
{
    Commit *copy = arena_make(arena, Commit);
    *copy = (Commit){.hash = arena_string(arena, commit->hash),
                     .subject = arena_string(arena, commit->subject),
                     .date = arena_string(arena, commit->date)};
    return copy;
}

const Install *build_install(const Cache *cache, Arena *arena, const BuildSpec *spec,
                             const char *label, GError **error)
{
    g_autoptr(GitStore) trees = git_store_open(cache, error);
    BuildPlan plan = {.trees = trees};
    const InstallInfo *installation =
        trees && make_plan(&plan, spec, error) ? provide(&plan, label, error) : NULL;
    if (!installation)
        return NULL;
    Install *install = arena_make(arena, Install);
    *install = (Install){
        .record = {.id = arena_string(arena, plan.id),
                   .commit = plan.commit ? copy_commit(arena, plan.commit) : NULL,
                   .facts = dict_new(arena)},
        .bindir = arena_string(arena, installation->bindir),
        .libdir = arena_string(arena, installation->libdir),
        .pkglibdir = arena_string(arena, installation->pkglibdir),
        .sharedir = arena_string(arena, installation->sharedir),
        .major = installation->major,
        .tree = arena_string(arena, plan.tree),
    };
    install->server = arena_printf(arena, "%s/postgres", install->bindir);
    if (plan.entry)
        find_link_kit(arena, plan.entry, install);
    dict_set_all(install->record.facts, installation->facts);
    record_facts(&plan, spec, install->record.facts);
    return install;
}

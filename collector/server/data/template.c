#include "collector/server/data/template.h"

#include "collector/process/files.h"
#include "collector/server/data/init.h"
#include "collector/server/data/load.h"
#include "collector/server/data/space.h"
#include "collector/server/settings.h"

#define EMPTY_CLUSTER_BYTES (64 * MEGABYTE)

gint64 template_expected_bytes(const Dataset *dataset)
{
    gint64 bytes = EMPTY_CLUSTER_BYTES;
    if (dataset->pgbench_tables)
        bytes += pgbench_tables_bytes(dataset) * 100 / MAX(dataset->fillfactor, 1);
    /* Once for our copy of the text, and once for the rows in it. */
    foreach_ptr (const InitFile, file, dataset->init)
        bytes += 2 * init_file_bytes(file);
    return bytes;
}

static bool check_room(const Cache *cache, const Dataset *dataset, GError **error)
{
    return space_check(cache->root, template_expected_bytes(dataset), "the database", error) ||
           with_hint(error, "Free some space, use less data, or set TPSDIFF_CACHE to a directory "
                            "on a larger filesystem.");
}

static Template *describe(Arena *arena, const char *directory, bool is_cached, guint32 seed,
                          GError **error)
{
    Template *template = arena_make(arena, Template);
    *template = (Template){
        .path = arena_printf(arena, "%s/data", directory), .is_cached = is_cached, .seed = seed};
    template->bytes = tree_bytes(template->path);
    return fingerprint_read(&template->fingerprint, directory, error) ? template : NULL;
}

const Template *template_prepare(const Cache *cache, Arena *arena, const Install *install,
                                 const Cell *cell, GError **error)
{
    if (!settings_check(cell->settings, error))
        return NULL;
    if (cell->workload.data.command)
        return template_load_anew(cache, arena, install, cell, 0, error);
    g_autofree char *key = template_key(install, cell);
    g_autoptr(LockedCacheEntry) entry = cache_lock(cache, "templates", key, error);
    if (!entry)
        return NULL;
    if (cache_entry_exists(entry))
        return describe(arena, entry->path, true, 0, error);

    bool external = false;
    if (!check_room(cache, &cell->workload.data, error) || !cache_entry_begin(entry, error) ||
        !load_cluster(cache, install, cell, 0, entry->draft, &external, error) ||
        !space_sync(entry->draft, error))
        return NULL;
    if (external)
        return describe(arena, arena_keep(arena, g_steal_pointer(&entry->draft), g_free), false, 0,
                        error);
    return cache_entry_publish(entry, error) ? describe(arena, entry->path, true, 0, error) : NULL;
}

const Template *template_load_anew(const Cache *cache, Arena *arena, const Install *install,
                                   const Cell *cell, guint32 seed, GError **error)
{
    if (!check_room(cache, &cell->workload.data, error))
        return NULL;
    g_autofree char *parent = cache_directory(cache, "data", error);
    g_autofree char *directory =
        parent ? guardian_make_directory(cache->guardian, parent, error) : NULL;
    if (!directory)
        return NULL;
    bool external = false;
    if (load_cluster(cache, install, cell, seed, directory, &external, error) &&
        space_sync(directory, error))
        return describe(arena, directory, false, seed, error);
    guardian_remove_directory(cache->guardian, directory);
    return NULL;
}

void template_release(const Cache *cache, const Template *template)
{
    if (!template || template->is_cached)
        return;
    g_autofree char *directory = g_path_get_dirname(template->path);
    guardian_remove_directory(cache->guardian, directory);
}

#include "collector/process/eviction.h"

#include "collector/process/files.h"
#include "model/util/arena.h"
#include "model/util/list.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const bulky_kinds[] = {"builds", "replays", "templates"};

typedef struct {
    const char *path;
    gint64 bytes;
    gint64 used_ns;
} EntryUse;

int entry_open_beside(const char *entry, const char *suffix)
{
    g_autofree char *path = g_strconcat(entry, suffix, NULL);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
}

/* The pin file's mtime is the entry's last use. Its content caches the entry's size. */
static EntryUse read_entry_use(const char *path)
{
    g_auto(Descriptor) pin = entry_open_beside(path, PIN_SUFFIX);
    struct stat status = {0};
    fstat(pin, &status);
    EntryUse entry = {path, 0, status.st_mtim.tv_sec * (gint64)1e9 + status.st_mtim.tv_nsec};
    if (pread(pin, &entry.bytes, sizeof entry.bytes, 0) == sizeof entry.bytes)
        return entry;
    entry.bytes = tree_bytes(path);
    if (descriptor_write(pin, &entry.bytes, sizeof entry.bytes))
        futimens(pin, (struct timespec[]){status.st_atim, status.st_mtim});
    return entry;
}

static GArray *list_entries(Arena *arena, const char *root)
{
    GArray *all = arena_array(arena, sizeof(EntryUse));
    for (size_t i = 0; i < G_N_ELEMENTS(bulky_kinds); i++) {
        const char *directory = arena_printf(arena, "%s/%s", root, bulky_kinds[i]);
        g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            const char *path = arena_printf(arena, "%s/%s", directory, name);
            /* Only published entries have a lock file. The rest are drafts. */
            if (!g_file_test(arena_printf(arena, "%s" LOCK_SUFFIX, path), G_FILE_TEST_EXISTS))
                continue;
            EntryUse entry = read_entry_use(path);
            g_array_append_val(all, entry);
        }
    }
    return all;
}

/* It is renamed first, so that a kill leaves no half of an entry under the entry's name. */
static bool evict(Guardian *guardian, const char *path)
{
    g_auto(Descriptor) lock = entry_open_beside(path, LOCK_SUFFIX);
    g_auto(Descriptor) pin = entry_open_beside(path, PIN_SUFFIX);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 || flock(pin, LOCK_EX | LOCK_NB) != 0)
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *bin = guardian_make_directory(guardian, parent, NULL);
    bool moved = bin && ftruncate(pin, 0) == 0 && rename(path, bin) == 0;
    if (bin)
        guardian_remove_directory(guardian, bin);
    return moved;
}

static int longest_unused_first(const void *first, const void *second)
{
    const EntryUse *a = first;
    const EntryUse *b = second;
    return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

void evict_to_fit(Guardian *guardian, const char *root, gint64 limit_bytes, GHashTable *pins)
{
    g_autoptr(Arena) arena = arena_new();
    GArray *all = list_entries(arena, root);
    g_array_sort(all, longest_unused_first);
    gint64 bytes = 0;
    foreach_item (const EntryUse, entry, all)
        bytes += entry->bytes;
    foreach_item (const EntryUse, entry, all)
        if (bytes > limit_bytes && !g_hash_table_contains(pins, entry->path) &&
            evict(guardian, entry->path))
            bytes -= entry->bytes;
}

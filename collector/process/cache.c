#include "collector/process/cache.h"

#include "collector/process/child.h"
#include "collector/process/eviction.h"
#include "collector/process/files.h"
#include "collector/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOT_FALLBACK "/var/cache/tpsdiff"
#define DEFAULT_LIMIT_GB 20
#define MOST_GB 1e6

#define MARK "tpsdiff.cache"
/* This file tells backup programs to leave the directory out. */
#define BACKUP_TAG "CACHEDIR.TAG"
#define BACKUP_SIGNATURE "Signature: 8a477f597d28d172789f06886806bc55\n"

static const char *const all_kinds[] = {"builds",  "calibration", "ccache", "data",
                                        "formats", "layouts",     "logs",   "preloaded",
                                        "replays", "templates",   "trees",  "workshop"};

/* Whatever the umask, since the worker must pass through. */
static bool make_open_directory(const char *path, GError **error)
{
    mode_t mask = umask(022);
    bool made = g_mkdir_with_parents(path, 0755) == 0;
    umask(mask);
    if (made)
        return true;
    fail_errno(error, "could not create %s", path);
    return with_hint(error, "Set TPSDIFF_CACHE to a directory that you can write to.");
}

static char *default_top(Guardian *guardian)
{
    bool usable = os_user_is_ours(guardian_worker(guardian)) ||
                  (g_getenv("XDG_CACHE_HOME") && !g_getenv("SUDO_USER") &&
                   worker_can(guardian, "-x", g_get_user_cache_dir()));
    return usable ? g_build_filename(g_get_user_cache_dir(), "tpsdiff", NULL)
                  : g_strdup(ROOT_FALLBACK);
}

char *cache_location(Guardian *guardian)
{
    const OsUser *worker = guardian_worker(guardian);
    const char *chosen = g_getenv("TPSDIFF_CACHE");
    g_autofree char *top = chosen && *chosen ? g_strdup(chosen) : default_top(guardian);
    g_autofree char *whole = g_canonicalize_filename(top, NULL);
    return g_build_filename(whole, os_user_is_ours(worker) ? NULL : worker->name, NULL);
}

/* We run what is in it, so nobody else may be able to put things there. */
static bool check_private(const char *root, GError **error)
{
    struct stat status;
    if (stat(root, &status) != 0)
        return fail_errno(error, "could not read %s", root);
    mode_t strangers = S_IWOTH | (status.st_gid == getegid() ? 0 : S_IWGRP);
    if (status.st_uid == geteuid() && !(status.st_mode & strangers))
        return true;
    fail(error, "the cache %s is another user's, or anyone may write to it", root);
    return with_hint(error, "Set TPSDIFF_CACHE to a directory of your own.");
}

static bool check_reachable(Guardian *guardian, const char *root, GError **error)
{
    const OsUser *worker = guardian_worker(guardian);
    if (os_user_is_ours(worker) || worker_can(guardian, "-x", root))
        return true;
    if (!interrupt_check(error))
        return false;
    fail(error, "the user %s, who runs the builds and servers, cannot enter %s", worker->name,
         root);
    return with_hint(error,
                     "Set TPSDIFF_CACHE to a directory whose parents are open to all users.");
}

static bool read_limit(gint64 *bytes, GError **error)
{
    const char *text = g_getenv("TPSDIFF_CACHE_GB");
    char *end = NULL;
    double gigabytes = text && *text ? g_ascii_strtod(text, &end) : DEFAULT_LIMIT_GB;
    if ((end && *end) || !(gigabytes >= 0 && gigabytes <= MOST_GB))
        return fail_usage(error, "TPSDIFF_CACHE_GB takes a number of gigabytes, not \"%s\"", text);
    *bytes = (gint64)(gigabytes * 1e9);
    return true;
}

static bool wait_for_lock(int fd, int kind, const char *what, GError **error)
{
    for (bool told = false; flock(fd, kind | LOCK_NB) != 0; told = true) {
        if (errno != EWOULDBLOCK)
            return fail_errno(error, "could not lock %s", what);
        if (!told)
            g_message("waiting for another tpsdiff, which is using %s", what);
        if (interruptible_wait(-1, 0, 100, error) == WAIT_INTERRUPTED)
            return false;
    }
    return true;
}

/*
 * Opens the file that marks the directory as a cache of ours, or returns -1. Only an empty one is
 * given that mark, so that all which is ever removed from it was made by us.
 */
static int open_mark(const char *root, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(root, 0, NULL);
    bool is_empty = entries && !g_dir_read_name(entries);
    g_autofree char *mark = g_build_filename(root, MARK, NULL);
    int fd = open(mark, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (is_empty ? O_CREAT : 0), 0600);
    if (fd >= 0 && is_empty) {
        g_autofree char *tag = g_build_filename(root, BACKUP_TAG, NULL);
        g_file_set_contents(tag, BACKUP_SIGNATURE, -1, NULL);
    } else if (fd < 0 && errno == ENOENT) {
        fail(error, "%s holds other files, so it cannot be the cache", root);
        with_hint(error, "Set TPSDIFF_CACHE to a new or empty directory.");
    } else if (fd < 0) {
        fail_errno(error, "could not open %s", mark);
    }
    return fd;
}

static void unpin(void *fd)
{
    close(GPOINTER_TO_INT(fd));
}

Cache *cache_open(Guardian *guardian, GError **error)
{
    umask(umask(0) | S_IWOTH);
    g_autoptr(Cache) cache =
        g_memdup2(&(Cache){.guardian = guardian,
                           .root = cache_location(guardian),
                           .presence = -1,
                           .pins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unpin)},
                  sizeof(Cache));
    bool ready = read_limit(&cache->limit_bytes, error) &&
                 make_open_directory(cache->root, error) && check_private(cache->root, error) &&
                 check_reachable(guardian, cache->root, error) &&
                 (cache->presence = open_mark(cache->root, error)) >= 0 &&
                 wait_for_lock(cache->presence, LOCK_SH, cache->root, error);
    return ready ? g_steal_pointer(&cache) : NULL;
}

void cache_free(Cache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->pins);
    descriptor_close(&cache->presence);
    g_free(cache->root);
    g_free(cache);
}

static bool is_deleted(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_nlink == 0;
}

static gboolean pin_is_deleted(void *path G_GNUC_UNUSED, void *fd, void *unused G_GNUC_UNUSED)
{
    return is_deleted(GPOINTER_TO_INT(fd));
}

void cache_explain(const Cache *cache, GError **error)
{
    if (!cache || !*error || error_is(*error, ERROR_INTERRUPTED) ||
        !(is_deleted(cache->presence) || g_hash_table_find(cache->pins, pin_is_deleted, NULL)))
        return;
    g_autoptr(GError) consequence = g_steal_pointer(error);
    fail(error, "the cache %s was deleted while it was in use", cache->root);
    with_detail(error, "%s", consequence->message);
    with_hint(error, "Try again, and it is filled anew. tpsdiff clean empties it safely.");
}

char *cache_directory(const Cache *cache, const char *kind, GError **error)
{
    g_autofree char *path = g_build_filename(cache->root, kind, NULL);
    return make_open_directory(path, error) ? g_steal_pointer(&path) : NULL;
}

char *cache_provide_file(const Cache *cache, const char *name, const char *bytes, size_t size,
                         GError **error)
{
    g_autofree char *directory = cache_directory(cache, "preloaded", error);
    if (!directory)
        return NULL;
    g_autofree char *path = g_build_filename(directory, name, NULL);
    if (strpbrk(path, " :")) {
        fail(error, "a library cannot be preloaded from %s", directory);
        with_hint(error, "Set TPSDIFF_CACHE to a path without spaces or colons.");
        return NULL;
    }
    /* A server that has it loaded must keep the very file that it mapped. */
    g_autofree char *old = NULL;
    gsize old_size = 0;
    bool current = g_file_get_contents(path, &old, &old_size, NULL) && old_size == size &&
                   memcmp(old, bytes, size) == 0;
    if (!current && !g_file_set_contents(path, bytes, (gssize)size, error))
        return NULL;
    chmod(path, 0644);
    return g_steal_pointer(&path);
}

static bool take_lock(LockedCacheEntry *entry, GError **error)
{
    entry->lock = entry_open_beside(entry->path, LOCK_SUFFIX);
    if (entry->lock < 0)
        return fail_errno(error, "could not open %s" LOCK_SUFFIX, entry->path);
    return wait_for_lock(entry->lock, LOCK_EX, entry->path, error);
}

/* Eviction takes the entry's lock first, so this never waits. */
static bool pin(const LockedCacheEntry *entry, GError **error)
{
    int fd = entry_open_beside(entry->path, PIN_SUFFIX);
    if (fd < 0)
        return fail_errno(error, "could not open %s" PIN_SUFFIX, entry->path);
    flock(fd, LOCK_SH | LOCK_NB);
    futimens(fd, NULL);
    g_hash_table_insert(entry->cache->pins, g_strdup(entry->path), GINT_TO_POINTER(fd));
    return true;
}

void cache_unpin_all(const Cache *cache)
{
    g_hash_table_remove_all(cache->pins);
}

LockedCacheEntry *cache_lock(const Cache *cache, const char *kind, const char *key, GError **error)
{
    g_autofree char *directory = cache_directory(cache, kind, error);
    if (!directory)
        return NULL;
    g_autoptr(LockedCacheEntry) entry =
        g_memdup2(&(LockedCacheEntry){cache, g_build_filename(directory, key, NULL), NULL, -1},
                  sizeof *entry);
    return take_lock(entry, error) && pin(entry, error) ? g_steal_pointer(&entry) : NULL;
}

void cache_unlock(LockedCacheEntry *entry)
{
    if (!entry)
        return;
    if (entry->draft)
        guardian_remove_directory(entry->cache->guardian, entry->draft);
    descriptor_close(&entry->lock);
    g_free(entry->draft);
    g_free(entry->path);
    g_free(entry);
}

bool cache_entry_exists(const LockedCacheEntry *entry)
{
    return g_file_test(entry->path, G_FILE_TEST_IS_DIR);
}

bool cache_entry_begin(LockedCacheEntry *entry, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(entry->path);
    entry->draft = guardian_make_directory(entry->cache->guardian, directory, error);
    return entry->draft != NULL;
}

bool cache_entry_publish(LockedCacheEntry *entry, GError **error)
{
    if (rename(entry->draft, entry->path) != 0)
        return fail_errno(error, "could not create %s", entry->path);
    const Cache *cache = entry->cache;
    evict_to_fit(cache->guardian, cache->root, cache->limit_bytes, cache->pins);
    return true;
}

GPtrArray *cache_begin_emptying(const Cache *cache, GError **error)
{
    if (flock(cache->presence, LOCK_EX | LOCK_NB) != 0) {
        fail(error, "another tpsdiff is using %s", cache->root);
        with_hint(error, "Try again when it has finished.");
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(all_kinds); i++) {
        g_autofree char *path = g_build_filename(cache->root, all_kinds[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

/*
 * Builds and loaded databases, kept between runs and shared safely by runs at the same time. The
 * caller frees every path and list that is returned.
 */
#pragma once

#include "collector/process/guardian.h"

typedef struct {
    Guardian *guardian;
    char *root;         /* ours, and open to the worker, who owns only the entries */
    gint64 limit_bytes; /* of its builds and databases */
    int presence;       /* a shared lock, which tells `tpsdiff clean` that the cache is in use */
    GHashTable *pins;   /* path of an entry in use -> a descriptor that holds its shared lock */
} Cache;

/*
 * $TPSDIFF_CACHE, or else ~/.cache/tpsdiff. The worker cannot usually enter root's home, so root's
 * cache is then in /var/cache/tpsdiff.
 */
Cache *cache_open(Guardian *guardian, GError **error);
char *cache_location(Guardian *guardian); /* where cache_open would put it */
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

/* If the cache was deleted while it was open, makes that the error, and its message the detail. */
void cache_explain(const Cache *cache, GError **error);

/* The directory for one kind of thing, made if need be. It belongs to us, not to the worker. */
char *cache_directory(const Cache *cache, const char *kind, GError **error);

/* Puts a file that is embedded in tpsdiff where a compiler or a server can load it. */
char *cache_provide_file(const Cache *cache, const char *name, const char *bytes, size_t size,
                         GError **error);

/* A lock on one entry, for making it. Locking also pins the entry, which saves it from eviction. */
typedef struct {
    const Cache *cache;
    char *path;
    char *draft;
    int lock;
} LockedCacheEntry;

LockedCacheEntry *cache_lock(const Cache *cache, const char *kind, const char *key, GError **error);
void cache_unlock(LockedCacheEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockedCacheEntry, cache_unlock)

void cache_unpin_all(const Cache *cache);

bool cache_entry_exists(const LockedCacheEntry *entry);

/* The worker fills `draft`; publishing renames it to `path`, so no entry is ever half made. */
bool cache_entry_begin(LockedCacheEntry *entry, GError **error);
bool cache_entry_publish(LockedCacheEntry *entry, GError **error);

/* Lists the directories that emptying would remove. Fails if another run is using the cache. */
GPtrArray *cache_begin_emptying(const Cache *cache, GError **error);

/* A copy of a template for one server to run on. The guardian removes it, however we exit. */
#pragma once

#include "collector/build/build.h"
#include "collector/server/data/fingerprint.h"

#include <sched.h>

/* A loaded, frozen and cleanly stopped cluster. template.h makes one. */
typedef struct {
    const char *path;
    gint64 bytes;
    bool is_cached; /* otherwise it lasts until template_release, or until we exit */
    guint32 seed;   /* the seed of random() in its init files */
    Fingerprint fingerprint;
} Template;

/* Whether the user's SQL or command takes part in loading the dataset. */
bool dataset_is_users(const Dataset *dataset);

typedef struct DataDirectory DataDirectory;

/*
 * Fails if the filesystems lack room for each server's copy of its template, and for its growth.
 * `templates` has one entry for each of `cells`.
 */
bool data_check_space(const Cache *cache, const GPtrArray *cells, const GPtrArray *templates,
                      GError **error);

/* The room that one copy takes, with its growth and its WAL. */
gint64 data_expected_bytes(gint64 template_bytes);

/*
 * Copies the template, and leaves no writeback pending that would disturb a server which uses
 * fsync. It is made on `cpus`, unless that is NULL, so that its cached pages are on their NUMA
 * node. data_free removes the copy.
 */
DataDirectory *data_copy(const Cache *cache, const Template *template, const Cell *cell,
                         const cpu_set_t *cpus, GError **error);

/* The same for any stopped server's directory, whose WAL is copied too, wherever that is. */
DataDirectory *data_copy_path(const Cache *cache, const char *original, const Cell *cell,
                              const cpu_set_t *cpus, GError **error);

/* Each adds to the error that the disk under `directory` is full, and returns false. */
bool data_blame_disk(const char *directory, GError **error);
bool data_blame_wal_disk(const char *directory, GError **error);

/* Again leaves no writeback pending, after more has been written to the copy. */
bool data_sync(const DataDirectory *data, const Cell *cell, GError **error);

void data_free(DataDirectory *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataDirectory, data_free)

const char *data_path(const DataDirectory *data);

/*
 * Takes the files of a stopped server, and no others, out of the kernel's page cache. Fails if the
 * filesystem keeps them in memory, as tmpfs does.
 */
bool page_cache_evict(const char *data_directory, GError **error);

/* Reads into it those that are not there, as a fresh reflink copy's are not. */
bool page_cache_load(const char *data_directory, GError **error);

#include "collector/server/data/data.h"

#include "collector/process/child.h"
#include "collector/process/interrupt.h"
#include "collector/server/data/space.h"
#include "collector/server/settings.h"

#include <sys/stat.h>

/* The least that a round of writing needs. How much more it takes cannot be known beforehand. */
#define GROWTH_BYTES (32 * MEGABYTE)
#define GROWTH_DIVISOR 10
#define WAL_BYTES (128 * MEGABYTE)

#define FULL_DISK_HINT "No space is left under %s. Free some, or use another disk with %s."

struct DataDirectory {
    Guardian *guardian;
    char *holder;     /* the guardian's directory that holds `path` */
    char *wal_holder; /* another for pg_wal, under --wal-dir; otherwise NULL */
    char *path;
};

typedef struct {
    dev_t device;
    const char *directory;
    gint64 bytes;
} SpaceNeeded;

static bool add_need(GArray *needs, const char *directory, gint64 bytes, GError **error)
{
    struct stat status;
    if (stat(directory, &status) != 0) {
        fail_errno(error, "could not use %s", directory);
        return with_hint(error, "--data-dir and --wal-dir take a directory that exists.");
    }
    foreach_item (SpaceNeeded, need, needs) {
        if (need->device == status.st_dev) {
            need->bytes += bytes;
            return true;
        }
    }
    SpaceNeeded need = {status.st_dev, directory, bytes};
    g_array_append_val(needs, need);
    return true;
}

bool dataset_is_users(const Dataset *dataset)
{
    return dataset->init->len > 0 || dataset->command;
}

static gint64 growth_of(gint64 template_bytes)
{
    return GROWTH_BYTES + template_bytes / GROWTH_DIVISOR;
}

gint64 data_expected_bytes(gint64 template_bytes)
{
    return template_bytes + growth_of(template_bytes) + WAL_BYTES;
}

bool data_check_space(const Cache *cache, const GPtrArray *cells, const GPtrArray *templates,
                      GError **error)
{
    g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(SpaceNeeded));
    foreach_ptr (const Cell, cell, cells) {
        const Template *template = templates->pdata[foreach_index(cell)];
        const char *parent = cell->data_dir ? cell->data_dir : cache->root;
        g_autofree char *sample = g_build_filename(template->path, "global", "pg_control", NULL);
        gint64 copy = space_is_shared(sample, parent) ? 0 : template->bytes;
        int servers = cell->replica.kind == REPLICA_NONE ? 1 : 2;
        if (!add_need(needs, parent, servers * (copy + growth_of(template->bytes)), error) ||
            !add_need(needs, cell->wal_dir ? cell->wal_dir : parent, servers * WAL_BYTES, error))
            return false;
    }
    foreach_item (const SpaceNeeded, need, needs)
        if (!space_check(need->directory, need->bytes, "the servers' data", error))
            return with_hint(error, "Free some space, use less data, or choose another "
                                    "filesystem with --data-dir and --wal-dir.");
    return true;
}

static char *make_holder_in(Guardian *guardian, const char *parent, const char *option,
                            GError **error)
{
    g_autofree char *holder = guardian_make_directory(guardian, parent, error);
    if (!holder) {
        with_hint(error, "Give %s a directory that exists and that you can write to.", option);
        return NULL;
    }
    if (worker_can(guardian, "-x", holder))
        return g_steal_pointer(&holder);
    guardian_remove_directory(guardian, holder);
    if (interrupt_check(error)) {
        fail(error, "the user %s, who runs the servers, cannot enter %s",
             guardian_worker(guardian)->name, parent);
        with_hint(error,
                  "Give %s a directory that is open to that user, as its parents must be, "
                  "or set TPSDIFF_USER.",
                  option);
    }
    return NULL;
}

static char *make_holder(const Cache *cache, const Cell *cell, GError **error)
{
    if (cell->data_dir)
        return make_holder_in(cache->guardian, cell->data_dir, "--data-dir", error);
    g_autofree char *parent = cache_directory(cache, "data", error);
    return parent ? guardian_make_directory(cache->guardian, parent, error) : NULL;
}

bool data_blame_disk(const char *directory, GError **error)
{
    with_cause(error, "the data's disk is full");
    return with_hint(error, FULL_DISK_HINT, directory, "--data-dir");
}

bool data_blame_wal_disk(const char *directory, GError **error)
{
    with_cause(error, "the WAL's disk is full");
    return with_hint(error, FULL_DISK_HINT, directory, "--wal-dir");
}

static bool move_wal(const DataDirectory *data, GError **error)
{
    g_autofree char *from = g_build_filename(data->path, "pg_wal", NULL);
    g_autofree char *to = g_build_filename(data->wal_holder, "pg_wal", NULL);
    return child_run(data->guardian, &(Launch){.argv = ARGV("mv", from, to)}, error) &&
           child_run(data->guardian, &(Launch){.argv = ARGV("ln", "-s", to, from)}, error);
}

bool data_sync(const DataDirectory *data, const Cell *cell, GError **error)
{
    if (settings_turn_off(cell->settings, "fsync"))
        return true;
    return space_sync(data->holder, error) &&
           (!data->wal_holder || space_sync(data->wal_holder, error));
}

DataDirectory *data_copy(const Cache *cache, const Template *template, const Cell *cell,
                         const cpu_set_t *cpus, GError **error)
{
    return data_copy_path(cache, template->path, cell, cpus, error);
}

DataDirectory *data_copy_path(const Cache *cache, const char *original, const Cell *cell,
                              const cpu_set_t *cpus, GError **error)
{
    g_autoptr(DataDirectory) data =
        g_memdup2(&(DataDirectory){.guardian = cache->guardian}, sizeof(DataDirectory));
    data->holder = make_holder(cache, cell, error);
    if (!data->holder)
        return NULL;
    if (cell->wal_dir) {
        data->wal_holder = make_holder_in(cache->guardian, cell->wal_dir, "--wal-dir", error);
        if (!data->wal_holder)
            return NULL;
    }
    data->path = g_build_filename(data->holder, "data", NULL);
    Launch copy = {.argv = ARGV("cp", "-aL", "--reflink=auto", original, data->path), .cpus = cpus};
    bool copied = child_run(cache->guardian, &copy, error) &&
                  (!cell->wal_dir || move_wal(data, error)) && data_sync(data, cell, error);
    if (copied)
        return g_steal_pointer(&data);
    if (space_has_run_out(data->holder))
        data_blame_disk(cell->data_dir ? cell->data_dir : cache->root, error);
    else if (cell->wal_dir && space_has_run_out(cell->wal_dir))
        data_blame_wal_disk(cell->wal_dir, error);
    return NULL;
}

void data_free(DataDirectory *data)
{
    if (!data)
        return;
    if (data->holder)
        guardian_remove_directory(data->guardian, data->holder);
    if (data->wal_holder)
        guardian_remove_directory(data->guardian, data->wal_holder);
    g_free(data->holder);
    g_free(data->wal_holder);
    g_free(data->path);
    g_free(data);
}

const char *data_path(const DataDirectory *data)
{
    return data->path;
}

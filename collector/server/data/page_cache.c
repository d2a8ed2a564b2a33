/* Takes one cluster's files out of the kernel's page cache, or reads them into it. */
#include "collector/server/data/data.h"

#include "collector/process/files.h"
#include "collector/process/interrupt.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOLERATED_SHARE_KEPT 0.1

typedef struct {
    gint64 all;
    gint64 kept;
} PageCounts;

static void count_pages(int file, size_t size, PageCounts *pages)
{
    void *mapped = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        return;
    size_t count = (size - 1) / (size_t)getpagesize() + 1;
    unsigned char *resident = g_malloc0(count);
    mincore(mapped, size, resident);
    for (size_t i = 0; i < count; i++)
        pages->kept += resident[i] & 1;
    pages->all += (gint64)count;
    g_free(resident);
    munmap(mapped, size);
}

typedef void FileAction(int file, size_t size, PageCounts *pages);

/* Done for all files before any is evicted, so that the disk is not waited for a thousand times. */
static void begin_writing(int file, size_t size G_GNUC_UNUSED, PageCounts *pages G_GNUC_UNUSED)
{
    sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
}

/* Only clean pages can be dropped. Writing them needs no flush of the device, as fsync would do. */
static void evict_file(int file, size_t size, PageCounts *pages)
{
    sync_file_range(file, 0, 0,
                    SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                        SYNC_FILE_RANGE_WAIT_AFTER);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    PageCounts left = {0};
    count_pages(file, size, &left);
    /* Under overlayfs and the like, only a real sync reaches the pages. */
    if (left.kept > 0 && fdatasync(file) == 0)
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    count_pages(file, size, pages);
}

static void load_file(int file, size_t size, PageCounts *pages G_GNUC_UNUSED)
{
    PageCounts own = {0};
    count_pages(file, size, &own);
    void *mapped = own.kept < own.all
                       ? mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0)
                       : MAP_FAILED;
    if (mapped != MAP_FAILED)
        munmap(mapped, size);
}

static bool walk_directory(int directory, FileAction *act, PageCounts *pages, GError **error);

/* The one link that we made is pg_wal. Any other may lead to files that are not ours. */
static bool walk_entry(int directory, const char *name, FileAction *act, PageCounts *pages,
                       GError **error)
{
    int links = g_str_equal(name, "pg_wal") ? O_DIRECTORY : O_NOFOLLOW;
    g_auto(Descriptor) entry = openat(directory, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC | links);
    struct stat status;
    if (entry < 0 || fstat(entry, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode))
        return walk_directory(entry, act, pages, error);
    if (S_ISREG(status.st_mode) && status.st_size > 0)
        act(entry, (size_t)status.st_size, pages);
    return interrupt_check(error);
}

static bool walk_directory(int directory, FileAction *act, PageCounts *pages, GError **error)
{
    DIR *entries = fdopendir(openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!entries)
        return fail_errno(error, "could not list the server's files");
    bool sound = true;
    for (const struct dirent *entry; sound && (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            sound = walk_entry(directory, entry->d_name, act, pages, error);
    closedir(entries);
    return sound;
}

bool page_cache_load(const char *data_directory, GError **error)
{
    g_auto(Descriptor) directory = open(data_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return fail_errno(error, "could not open %s", data_directory);
    return walk_directory(directory, load_file, NULL, error);
}

bool page_cache_evict(const char *data_directory, GError **error)
{
    g_auto(Descriptor) directory = open(data_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return fail_errno(error, "could not open %s", data_directory);
    PageCounts pages = {0};
    if (!walk_directory(directory, begin_writing, NULL, error) ||
        !walk_directory(directory, evict_file, &pages, error))
        return false;
    if ((double)pages.kept <= TOLERATED_SHARE_KEPT * (double)pages.all)
        return true;
    fail(error, "the cache cannot be made cold");
    with_detail(error, "%.0f%% of the server's files stayed in memory, as they do on tmpfs.",
                100.0 * (double)pages.kept / (double)pages.all);
    return with_hint(error, "Put the data and the WAL on a disk, with data-dir and wal-dir.");
}

#include "collector/process/files.h"

#include "model/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

void descriptor_close(Descriptor *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

int descriptor_keep(Arena *arena, int fd)
{
    Descriptor *kept = arena_keep(arena, g_memdup2(&fd, sizeof fd), g_free);
    arena_keep(arena, kept, (GDestroyNotify)descriptor_close);
    return fd;
}

void descriptors_raise_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool socket_pair(int type, int ends[2], GError **error)
{
    return socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) == 0 ||
           fail_errno(error, "could not create a socket");
}

bool descriptor_write(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

static GString *contents_from(int fd, off_t start)
{
    GString *contents = g_string_new(NULL);
    char buffer[65536];
    ssize_t count = 0;
    while ((count = pread(fd, buffer, sizeof buffer, start + (off_t)contents->len)) > 0)
        g_string_append_len(contents, buffer, count);
    return contents;
}

GString *descriptor_contents(int fd)
{
    return contents_from(fd, 0);
}

char *descriptor_last_lines(int fd, guint count)
{
    struct stat status = {0};
    fstat(fd, &status);
    g_autoptr(GString) tail = contents_from(fd, MAX(0, status.st_size - 65536));
    return text_last_lines(tail->str, count);
}

char *file_last_lines(const char *path, guint count)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    return descriptor_last_lines(fd, count);
}

gint64 tree_bytes(const char *directory)
{
    gint64 bytes = 0;
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0)
            bytes += S_ISDIR(status.st_mode) ? tree_bytes(path) : status.st_size;
    }
    return bytes;
}

/* Freeing a file can wait for the disk, as under the discard option, and a database has hundreds.
 */
enum { FILES_FOR_A_THREAD = 20, MOST_UNLINKING_THREADS = 16 };

typedef struct {
    int directory;
    GPtrArray *names;
    atomic_uint next;
} Unlinking;

static void *unlink_files(void *context)
{
    Unlinking *work = context;
    for (guint i; (i = atomic_fetch_add(&work->next, 1)) < work->names->len;)
        unlinkat(work->directory, work->names->pdata[i], 0);
    return NULL;
}

/* Leaves directories, and all of a small one's files. */
static void unlink_together(int directory, GPtrArray *names)
{
    Unlinking work = {directory, names, 0};
    pthread_t threads[MOST_UNLINKING_THREADS];
    guint count = 0;
    while (count < MIN(names->len / FILES_FOR_A_THREAD, MOST_UNLINKING_THREADS) &&
           pthread_create(&threads[count], NULL, unlink_files, &work) == 0)
        count++;
    while (count > 0)
        pthread_join(threads[--count], NULL);
}

static bool remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = fd >= 0 ? fdopendir(fd) : NULL;
    if (!directory)
        return false;
    fchmod(fd, 0700);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    unlink_together(fd, names);
    foreach_ptr (const char, inner, names)
        remove_at(fd, inner);
    closedir(directory);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool remove_tree(const char *path, GError **error)
{
    return remove_at(AT_FDCWD, path) || fail_errno(error, "could not remove %s", path);
}

/* The last resort, for what did not stop or tidy up when it was asked to. */
#include "collector/process/files.h"
#include "collector/process/proc.h"
#include "collector/process/protocol.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEGMENT_PATH "/dev/shm/PostgreSQL.%u"
#define CONTROL_HANDLE_AT 24
#define CONTROL_MAGIC 0x9a503d32

typedef struct {
    guint32 magic;
    guint32 used;
    guint32 capacity;
    guint32 padding;
} DsmControlHeader;

/* The first members of an entry in the control segment. The rest depend on the version. */
typedef struct {
    guint32 handle;
    guint32 references;
} DsmControlEntry;

static bool is_file_of(const char *path, const OsUser *worker, struct stat *status)
{
    return lstat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_uid == worker->uid;
}

static void remove_segment(guint32 handle, const OsUser *worker)
{
    g_autofree char *path = g_strdup_printf(SEGMENT_PATH, handle);
    struct stat status;
    if (is_file_of(path, worker, &status))
        unlink(path);
}

static void remove_listed_segments(guint32 control_handle, const OsUser *worker)
{
    g_autofree char *path = g_strdup_printf(SEGMENT_PATH, control_handle);
    struct stat status;
    if (!is_file_of(path, worker, &status))
        return;
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    DsmControlHeader header;
    if (read(fd, &header, sizeof header) != sizeof header || header.magic != CONTROL_MAGIC ||
        header.capacity == 0)
        return;

    off_t stride = (status.st_size - (off_t)sizeof header) / header.capacity;
    for (guint32 i = 0; stride > 0 && i < MIN(header.used, header.capacity); i++) {
        DsmControlEntry entry;
        if (pread(fd, &entry, sizeof entry, (off_t)sizeof header + i * stride) == sizeof entry &&
            entry.references > 0)
            remove_segment(entry.handle, worker);
    }
    unlink(path);
}

static guint32 control_handle_in(int id, size_t size)
{
    guint32 handle = 0;
    const char *start = shmat(id, NULL, SHM_RDONLY);
    if ((intptr_t)start == -1)
        return 0;
    if (size >= CONTROL_HANDLE_AT + sizeof handle)
        memcpy(&handle, start + CONTROL_HANDLE_AT, sizeof handle);
    shmdt(start);
    return handle;
}

/*
 * A server that was killed leaves a trail to its shared memory. The pid file names a System V
 * segment, that names the control segment in /dev/shm, and that lists the other segments there.
 * The offsets are the same from PostgreSQL 12 to 19, and where one does not fit, nothing is
 * removed.
 */
static void sweep_shared_memory(const char *data_directory, const OsUser *worker)
{
    g_autofree char *path = g_build_filename(data_directory, "postmaster.pid", NULL);
    g_autofree char *contents = file_last_lines(path, 16);
    g_auto(GStrv) lines = g_strsplit(contents, "\n", -1);
    int id = 0;
    struct shmid_ds segment;
    if (g_strv_length(lines) < 7 || sscanf(lines[6], "%*u %d", &id) != 1 ||
        shmctl(id, IPC_STAT, &segment) != 0 || segment.shm_cpid != abs(atoi(lines[0])) ||
        segment.shm_perm.cuid != worker->uid)
        return;
    remove_listed_segments(control_handle_in(id, segment.shm_segsz), worker);
    shmctl(id, IPC_RMID, NULL);
}

/*
 * Only direct children are signalled, since their pids cannot be reused until we reap them. We are
 * a subreaper, so each generation becomes our children as its parents die.
 */
void sweep_processes(void)
{
    while (access("/proc/self", F_OK) == 0 && waitpid(-1, NULL, WNOHANG) >= 0) {
        g_autoptr(GArray) children = proc_children(getpid());
        foreach_item (const pid_t, child, children)
            kill(*child, SIGKILL);
        g_usleep(2000);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
}

void sweep_directory(const char *path, const OsUser *worker)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *inside = g_build_filename(path, name, NULL);
        sweep_shared_memory(inside, worker);
    }
    remove_tree(path, NULL);
}

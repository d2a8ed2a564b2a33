/* What a child does between the guardian's fork and its own exec. */
#include "collector/process/files.h"
#include "collector/process/proc.h"
#include "collector/process/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRIVATE_MEMORY_AND_HEADERS "0x11"
/* The kernel leaves the stack this much room at least. */
#define LEAST_STACK_ROOM (128 << 20)
#define MOST_PAGES_MOVED (1 << 16)
#define MOST_STACK_MOVED 2048
enum { GATE = STDERR_FILENO + 1 };

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool take_descriptors(const int fds[SPAWN_FDS])
{
    bool taken =
        dup2(fds[SPAWN_INPUT], STDIN_FILENO) >= 0 && dup2(fds[SPAWN_OUTPUT], STDOUT_FILENO) >= 0 &&
        dup2(fds[SPAWN_ERRORS], STDERR_FILENO) >= 0 && dup3(fds[SPAWN_GATE], GATE, O_CLOEXEC) >= 0;
    closefrom(GATE + 1);
    return taken;
}

static bool pin(GVariant *cpus)
{
    gsize size = 0;
    const void *mask = g_variant_get_fixed_array(cpus, &size, 1);
    return size == 0 || sched_setaffinity(0, size, mask) == 0;
}

/* The child does this itself, since root in a container may not change another user's limits. */
static void allow_cores(void)
{
    g_autofree char *pattern = proc_read("/proc/sys/kernel/core_pattern");
    if (!pattern || strpbrk(pattern, "|/@"))
        return;
    g_auto(Descriptor) filter = open("/proc/self/coredump_filter", O_WRONLY | O_CLOEXEC);
    struct rlimit limit;
    if (descriptor_write(filter, PRIVATE_MEMORY_AND_HEADERS, strlen(PRIVATE_MEMORY_AND_HEADERS)) &&
        getrlimit(RLIMIT_CORE, &limit) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/*
 * Without the kernel's randomization, libraries and shared memory lie just below the room for the
 * stack, and the stack just below the environment. Where that is refused, the kernel draws as
 * usual.
 */
static void choose_addresses(guint32 seed)
{
    struct rlimit stack;
    rlim_t room = LEAST_STACK_ROOM + (rlim_t)(seed % MOST_PAGES_MOVED) * getpagesize();
    if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur > room || stack.rlim_max < room ||
        personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE) < 0)
        return;
    setrlimit(RLIMIT_STACK, &(struct rlimit){room, stack.rlim_max});
    g_autofree char *padding = g_strnfill(seed / MOST_PAGES_MOVED % MOST_STACK_MOVED, '-');
    g_setenv("TPSDIFF_PADDING", padding, TRUE);
}

static bool become(const OsUser *worker)
{
    return os_user_is_ours(worker) || (initgroups(worker->name, worker->gid) == 0 &&
                                       setgid(worker->gid) == 0 && setuid(worker->uid) == 0);
}

/* Searching a PATH with a closed directory in it ends in EACCES even for a missing program. */
static int exec_failure(const char *program)
{
    bool searched = !strchr(program, '/');
    return searched && errno == EACCES ? ENOENT : errno;
}

void guardian_exec(const Message *spawn, const OsUser *worker, pid_t guardian)
{
    char **argv = NULL;
    const char *directory = NULL;
    GVariant *cpus = NULL;
    gboolean as_worker = FALSE;
    int stop_signal = 0;
    gboolean dumps_core = FALSE;
    guint32 address_seed = 0;
    g_variant_get(spawn->arguments, SPAWN_TO_READ, &argv, &environ, &directory, &cpus, &as_worker,
                  &stop_signal, &dumps_core, &address_seed);

    setpgid(0, 0);
    umask(022);
    reset_signals();
    if (dumps_core)
        allow_cores();
    if (address_seed != 0)
        choose_addresses(address_seed);
    if (!take_descriptors(spawn->fds))
        _exit(127);

    int cause = 0;
    if (!pin(cpus) || (as_worker && !become(worker)) || chdir(directory) != 0)
        cause = errno;

    /* In case the guardian is killed. A change of user clears the signal, so set it afterwards. */
    prctl(PR_SET_PDEATHSIG, stop_signal);
    char go = 0;
    if (getppid() != guardian || read(GATE, &go, 1) != 1)
        _exit(127);

    if (cause == 0) {
        execvp(argv[0], argv);
        cause = exec_failure(argv[0]);
    }
    descriptor_write(GATE, &cause, sizeof cause);
    _exit(127);
}

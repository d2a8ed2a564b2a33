/* The guardian's loop: it serves requests until the main process is gone, then cleans up. */
#include "collector/process/files.h"
#include "collector/process/proc.h"
#include "collector/process/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A postmaster gives its own children five seconds to obey SIGQUIT. */
#define GRACE_US (7 * G_USEC_PER_SEC)

/* A child that has not been reaped. */
typedef struct {
    int status_fd;
    int stop_signal;
} LiveChild;

typedef struct {
    const OsUser *worker;
    int child_signals;
    GHashTable *children; /* pid -> LiveChild, until reaped, so no pid here is someone else's */
    GHashTable *directories;
} GuardianState;

static void live_child_free(void *object)
{
    LiveChild *child = object;
    close(child->status_fd);
    g_free(child);
}

static void reap(GuardianState *state)
{
    struct signalfd_siginfo ignored;
    while (read(state->child_signals, &ignored, sizeof ignored) > 0)
        continue;
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        const LiveChild *child = g_hash_table_lookup(state->children, GINT_TO_POINTER(pid));
        if (child)
            descriptor_write(child->status_fd, &status, sizeof status);
        g_hash_table_remove(state->children, GINT_TO_POINTER(pid));
    }
}

static int spawn(GuardianState *state, Message *message)
{
    if (message->fd_count != SPAWN_FDS)
        return -EMFILE;
    pid_t self = getpid();
    pid_t pid = fork();
    if (pid < 0)
        return -errno;
    if (pid == 0)
        guardian_exec(message, state->worker, self);
    setpgid(pid, pid);

    LiveChild *child = g_new(LiveChild, 1);
    child->status_fd = message->fds[--message->fd_count];
    g_variant_get(message->arguments, SPAWN_TYPE, NULL, NULL, NULL, NULL, NULL, &child->stop_signal,
                  NULL, NULL);
    g_hash_table_insert(state->children, GINT_TO_POINTER(pid), child);
    return pid;
}

/*
 * Signals the child's whole process group, so that make's compilers stop with it. A postmaster's
 * children have groups of their own, and one that we have paused must be able to obey it.
 */
static void signal_group(pid_t pid, int number)
{
    g_autoptr(GArray) children = proc_children(pid);
    foreach_item (const pid_t, child, children)
        if (proc_state(*child) == 'T')
            kill(*child, SIGCONT);
    kill(-pid, number);
    kill(-pid, SIGCONT);
}

static int signal_on_request(GuardianState *state, GVariant *arguments)
{
    int pid = 0;
    int number = 0;
    g_variant_get(arguments, "(ii)", &pid, &number);
    if (!g_hash_table_contains(state->children, GINT_TO_POINTER(pid)))
        return -ESRCH;
    signal_group(pid, number);
    return 0;
}

static int make_directory(GuardianState *state, const char *path)
{
    if (mkdir(path, 0700) != 0)
        return -errno;
    g_hash_table_add(state->directories, g_strdup(path));
    return lchown(path, state->worker->uid, state->worker->gid) == 0 ? 0 : -errno;
}

static int remove_directory(GuardianState *state, const char *path)
{
    if (!g_hash_table_remove(state->directories, path))
        return -ENOENT;
    sweep_directory(path, state->worker);
    return 0;
}

static int answer(GuardianState *state, Message *message)
{
    switch ((GuardianRequest)message->request) {
    case REQUEST_SPAWN:
        return spawn(state, message);
    case REQUEST_SIGNAL:
        return signal_on_request(state, message->arguments);
    case REQUEST_MAKE_DIRECTORY:
        return make_directory(state, g_variant_get_bytestring(message->arguments));
    case REQUEST_REMOVE_DIRECTORY:
        return remove_directory(state, g_variant_get_bytestring(message->arguments));
    }
    return -EINVAL;
}

static void serve_requests(GuardianState *state, int socket)
{
    for (;;) {
        struct pollfd watched[] = {{.fd = socket, .events = POLLIN},
                                   {.fd = state->child_signals, .events = POLLIN}};
        poll(watched, G_N_ELEMENTS(watched), -1);
        reap(state);
        if (!watched[0].revents)
            continue;
        Message message;
        if (!channel_receive(socket, &message))
            return;
        int result = answer(state, &message);
        message_clear(&message);
        send(socket, &result, sizeof result, MSG_NOSIGNAL);
    }
}

static void clean_up(GuardianState *state)
{
    GHashTableIter iterator;
    void *key = NULL;
    void *child = NULL;
    g_hash_table_iter_init(&iterator, state->children);
    while (g_hash_table_iter_next(&iterator, &key, &child))
        signal_group(GPOINTER_TO_INT(key), ((LiveChild *)child)->stop_signal);

    gint64 deadline = g_get_monotonic_time() + GRACE_US;
    while (g_hash_table_size(state->children) > 0 && g_get_monotonic_time() < deadline) {
        poll(&(struct pollfd){.fd = state->child_signals, .events = POLLIN}, 1, 100);
        reap(state);
    }
    sweep_processes();

    g_hash_table_iter_init(&iterator, state->directories);
    while (g_hash_table_iter_next(&iterator, &key, NULL))
        sweep_directory(key, state->worker);
}

/* Whatever ends the main process (a terminal's signals, a kill by name) should not reach us. */
static void stand_apart(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid();
    prctl(PR_SET_NAME, "tps-guardian");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void guardian_serve(int socket, const OsUser *worker)
{
    /* Standard output and error stay open: whoever reads them to the end has waited for us. */
    socket = dup2(socket, 3);
    closefrom(socket + 1);
    stand_apart();

    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    GuardianState state = {
        .worker = worker,
        .child_signals = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK),
        .children = g_hash_table_new_full(NULL, NULL, NULL, live_child_free),
        .directories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    serve_requests(&state, socket);
    clean_up(&state);
    _exit(0);
}

#include "collector/process/child.h"

#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "collector/process/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STOP_TIMEOUT_MS 7000
#define DETAIL_LINES 12

struct Child {
    Guardian *guardian;
    char *program;
    pid_t pid;
    int stop_signal;
    bool uninterruptible;
    int gate;
    int status_fd; /* -1 once `status` is known */
    int status;
};

static GStrv worker_environment(const OsUser *worker)
{
    static const char *const inherited[] = {"PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH"};
    GStrv environment = g_environ_setenv(NULL, "HOME", worker->home, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        if (g_getenv(inherited[i]))
            environment = g_environ_setenv(environment, inherited[i], g_getenv(inherited[i]), TRUE);
    return environment;
}

static GStrv environment_for(const Launch *launch, const OsUser *worker)
{
    GStrv environment = launch->as_invoker ? g_get_environ() : worker_environment(worker);
    environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
    for (const char *const *entry = launch->environment; entry && *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], TRUE)
                               : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

static GVariant *spawn_arguments(const Child *child, const Launch *launch)
{
    g_auto(GStrv) environment = environment_for(launch, guardian_worker(child->guardian));
    GVariant *cpus = g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, launch->cpus,
                                               launch->cpus ? sizeof *launch->cpus : 0, 1);
    return g_variant_new(SPAWN_TO_BUILD, launch->argv, environment,
                         launch->directory ? launch->directory : "/", cpus, !launch->as_invoker,
                         child->stop_signal, launch->dumps_core, launch->address_seed);
}

/* Returns the pid, or -errno. */
static int request_spawn(Child *child, const Launch *launch)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -errno;
    child->gate = ends[0];
    g_auto(Descriptor) gate = ends[1];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -errno;
    child->status_fd = ends[0];
    g_auto(Descriptor) status = ends[1];
    g_auto(Descriptor) nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    int fds[SPAWN_FDS] = {
        [SPAWN_INPUT] = launch->input ? launch->input : nothing,
        [SPAWN_OUTPUT] = launch->output ? launch->output : nothing,
        [SPAWN_ERRORS] = launch->errors ? launch->errors : nothing,
        [SPAWN_GATE] = gate,
        [SPAWN_STATUS] = status,
    };
    return guardian_call(child->guardian, REQUEST_SPAWN, spawn_arguments(child, launch), fds,
                         SPAWN_FDS);
}

Child *child_start_held(Guardian *guardian, const Launch *launch, GError **error)
{
    if (!launch->uninterruptible && !interrupt_check(error))
        return NULL;
    Child held = {.guardian = guardian,
                  .program = g_strdup(launch->argv[0]),
                  .stop_signal = launch->stop_signal ? launch->stop_signal : SIGTERM,
                  .uninterruptible = launch->uninterruptible,
                  .gate = -1,
                  .status_fd = -1};
    g_autoptr(Child) child = g_memdup2(&held, sizeof held);
    child->pid = request_spawn(child, launch);
    if (child->pid > 0)
        return g_steal_pointer(&child);
    fail(error, "could not start %s: %s", child->program, g_strerror(-child->pid));
    return NULL;
}

bool child_release(Child *child, GError **error)
{
    int cause = 0;
    if (send(child->gate, "", 1, MSG_NOSIGNAL) != 1 ||
        TEMP_FAILURE_RETRY(read(child->gate, &cause, sizeof cause)) < 0)
        cause = errno;
    descriptor_close(&child->gate);
    if (cause == 0)
        return true;
    fail(error, "could not run %s: %s", child->program, g_strerror(cause));
    if (cause == ENOENT && !strchr(child->program, '/'))
        with_hint(error,
                  "Install %s, or put it on PATH. scripts/setup installs all that is needed.",
                  child->program);
    return false;
}

Child *child_start(Guardian *guardian, const Launch *launch, GError **error)
{
    g_autoptr(Child) child = child_start_held(guardian, launch, error);
    return child && child_release(child, error) ? g_steal_pointer(&child) : NULL;
}

pid_t child_pid(const Child *child)
{
    return child->pid;
}

bool child_has_ended(Child *child, int timeout_ms)
{
    if (child->status_fd < 0)
        return true;
    struct pollfd watched = {.fd = child->status_fd, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, timeout_ms)) <= 0)
        return false;
    if (read(child->status_fd, &child->status, sizeof child->status) != sizeof child->status)
        child->status = W_EXITCODE(0, child->stop_signal); /* it died with the guardian */
    descriptor_close(&child->status_fd);
    return true;
}

bool child_wait(Child *child, GError **error)
{
    while (!child_has_ended(child, child->uninterruptible ? -1 : 0))
        if (interruptible_wait(child->status_fd, POLLIN, -1, error) == WAIT_INTERRUPTED)
            return false;
    g_autofree char *name = g_path_get_basename(child->program);
    if (WIFSIGNALED(child->status))
        return fail(error, "%s was ended by a signal: %s", name,
                    strsignal(WTERMSIG(child->status)));
    return WEXITSTATUS(child->status) == 0 ||
           fail(error, "%s exited with status %d", name, WEXITSTATUS(child->status));
}

void child_signal(Child *child, int number)
{
    if (!child_has_ended(child, 0))
        guardian_call(child->guardian, REQUEST_SIGNAL, g_variant_new("(ii)", child->pid, number),
                      NULL, 0);
}

void child_free(Child *child)
{
    if (!child)
        return;
    descriptor_close(&child->gate);
    if (child->pid > 0) {
        child_signal(child, child->stop_signal);
        if (!child_has_ended(child, STOP_TIMEOUT_MS)) {
            child_signal(child, SIGKILL);
            child_has_ended(child, STOP_TIMEOUT_MS);
        }
    }
    descriptor_close(&child->status_fd);
    g_free(child->program);
    g_free(child);
}

bool child_run(Guardian *guardian, const Launch *launch, GError **error)
{
    g_auto(Descriptor) errors = memfd_create("errors", MFD_CLOEXEC);
    Launch redirected = *launch;
    if (!launch->errors)
        redirected.errors = errors;
    g_autoptr(Child) child = child_start(guardian, &redirected, error);
    if (child && child_wait(child, error))
        return true;
    g_autofree char *detail = descriptor_last_lines(errors, DETAIL_LINES);
    if (strstr(detail, "No space left on device"))
        with_cause(error, "the disk is full");
    return *detail && with_detail(error, "%s", detail);
}

GString *child_capture(Guardian *guardian, const Launch *launch, GError **error)
{
    g_auto(Descriptor) output = memfd_create("output", MFD_CLOEXEC);
    Launch redirected = *launch;
    redirected.output = output;
    return child_run(guardian, &redirected, error) ? descriptor_contents(output) : NULL;
}

bool worker_can(Guardian *guardian, const char *test, const char *path)
{
    return child_run(guardian, &(Launch){.argv = ARGV("test", test, path)}, NULL);
}

#include "collector/server/lifecycle.h"

#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "collector/process/proc.h"
#include "collector/server/server_private.h"
#include "collector/server/timeout.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define START_SECONDS 300
#define SHUTDOWN_SECONDS 1800
#define RECOVERY_SECONDS 7200

/* A start can be timed, so its end is seen within half a percent of its length. */
#define LOOKS_PER_ELAPSED 200
#define SHORTEST_PAUSE_US 100
#define LONGEST_PAUSE_US 2000

bool server_release(Server *server, GError **error)
{
    return child_release(server->postmaster, error);
}

/* The file may be left from an earlier start, so its first line must name this postmaster. */
static bool is_ready(const Server *server)
{
    g_autofree char *contents = file_last_lines(server->pid_file, 16);
    g_auto(GStrv) lines = g_strsplit(contents, "\n", -1);
    return g_strv_length(lines) >= 8 && atoi(lines[0]) == server_pid(server) &&
           g_str_has_prefix(lines[7], "ready");
}

static bool await_ready(Server *server, int seconds, const PollCallback *on_poll, GError **error)
{
    gint64 began = g_get_monotonic_time();
    while (!is_ready(server)) {
        if (!interrupt_check(error))
            return false;
        if (child_has_ended(server->postmaster, 0)) {
            fail(error, "the server did not start");
            with_hint(error, "Check the settings against this version of PostgreSQL.");
            return server_explain(server, error);
        }
        gint64 elapsed = g_get_monotonic_time() - began;
        if (elapsed > seconds * G_TIME_SPAN_SECOND) {
            fail_timed_out(error, "the server was not ready", seconds);
            return server_explain(server, error);
        }
        if (on_poll)
            on_poll->call(on_poll->context);
        g_usleep(on_poll ? CLAMP(elapsed / LOOKS_PER_ELAPSED, SHORTEST_PAUSE_US, LONGEST_PAUSE_US)
                         : LONGEST_PAUSE_US);
    }
    return true;
}

bool server_await_ready(Server *server, GError **error)
{
    return await_ready(server, timeout_seconds(START_SECONDS), NULL, error) &&
           access_admit_clients(server, error);
}

static bool signal_and_await(Server *server, int signal, const PollCallback *on_poll,
                             GError **error)
{
    child_signal(server->postmaster, signal);
    int seconds = timeout_seconds(SHUTDOWN_SECONDS);
    gint64 deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    while (!child_has_ended(server->postmaster, on_poll ? 1 : 20)) {
        if (!interrupt_check(error))
            return false;
        if (g_get_monotonic_time() > deadline)
            return fail_timed_out(error, "the server had not stopped", seconds);
        if (on_poll)
            on_poll->call(on_poll->context);
    }
    return true;
}

bool server_stop(Server *server, const PollCallback *on_poll, GError **error)
{
    if (!signal_and_await(server, SIGINT, on_poll, error))
        return false;
    if (child_wait(server->postmaster, NULL))
        return true;
    fail(error, "the server did not stop cleanly");
    return server_explain(server, error);
}

bool server_shut_down(Server *server, GError **error)
{
    return server_stop(server, NULL, error);
}

bool server_crash(Server *server, GError **error)
{
    return signal_and_await(server, SIGQUIT, NULL, error);
}

pid_t server_hold_successor(Server *server, GError **error)
{
    Child *successor = child_start_held(server->guardian, &server->launch, error);
    if (!successor)
        return 0;
    g_queue_push_tail(&server->successors, successor);
    return child_pid(successor);
}

bool server_start_again(Server *server, const PollCallback *on_poll, GError **error)
{
    g_assert(!g_queue_is_empty(&server->successors));
    /* The traces of a crash that was asked for would be taken for the cause of a later one. */
    if (ftruncate(server->log, 0) != 0)
        return fail_errno(error, "could not empty the server's log");
    child_free(server->postmaster);
    server->postmaster = g_queue_pop_head(&server->successors);
    return server_release(server, error) &&
           await_ready(server, timeout_seconds(RECOVERY_SECONDS), on_poll, error);
}

pid_t server_find_process(const Server *server, const char *title)
{
    g_autofree char *wanted = g_strconcat(": ", title, NULL);
    g_autoptr(GArray) children = proc_children(server_pid(server));
    foreach_item (const pid_t, pid, children) {
        g_autofree char *shown = proc_read("/proc/%d/cmdline", *pid);
        if (shown && strstr(shown, wanted))
            return *pid;
    }
    return 0;
}

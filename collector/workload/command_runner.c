#include "collector/workload/command_runner.h"

#include "collector/import/import.h"
#include "collector/process/child.h"
#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "collector/process/proc.h"
#include "collector/server/timeout.h"
#include "collector/workload/clock.h"
#include "collector/workload/driver/latencies.h"
#include "model/util/regex.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define DETAIL_LINES 12

/*
 * For each line that it reads, it runs the command, which is an argument, and writes the status.
 * The line is empty, or names a file for the end of the command's output.
 */
static const char runner_script[] = "exec 3>&1; while read -r file; do if [ -z \"$file\" ]; then"
                                    " sh -c \"$1\" </dev/null >/dev/null 3>&-; echo $?; else"
                                    " status=$({ { sh -c \"$1\" </dev/null 3>&-; echo $? >&3; } | "
                                    "tail -c 65536 >\"$file\"; } 3>&1);"
                                    " echo \"$status\"; fi; done";

/* A client that is given a number of transactions is timed as any command is. */
#define FIXED_COUNT_IN_COMMAND "--(events|max-requests)[= ][1-9]"
#define FIXED_COUNT_IN_OUTPUT "number of transactions per client"

struct CommandRunner {
    Arena *arena;
    Child *shell;
    int socket;
    int errors;
    int output; /* -1 once it is known to hold no figures */
    Latencies *latencies;
    double timed_seconds;
    double longest_seconds;
};

CommandRunner *command_runner_new(const WorkloadTarget *target, const cpu_set_t *cpus,
                                  double tick_seconds, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail_errno(error, "could not start the command");
        return NULL;
    }
    g_auto(Descriptor) theirs = ends[1];
    g_autoptr(CommandRunner) runner =
        g_memdup2(&(CommandRunner){.arena = arena_new(), .socket = ends[0]}, sizeof(CommandRunner));
    runner->errors = memfd_create("errors", MFD_CLOEXEC);
    fcntl(runner->errors, F_SETFL, O_APPEND);
    bool may_have_figures =
        target->reads_figures && !text_matches(target->workload->command, FIXED_COUNT_IN_COMMAND);
    runner->output = may_have_figures ? memfd_create("output", MFD_CLOEXEC) : -1;
    runner->latencies = latencies_new(runner->arena, NULL, tick_seconds);
    Launch launch = {.argv = ARGV("sh", "-c", runner_script, "sh", target->workload->command),
                     .as_invoker = true,
                     .environment = server_environment(target->server),
                     .directory = target->workload->directory,
                     .input = theirs,
                     .output = theirs,
                     .errors = runner->errors,
                     .cpus = cpus};
    runner->shell = child_start_held(target->guardian, &launch, error);
    return runner->shell ? g_steal_pointer(&runner) : NULL;
}

bool command_runner_release(CommandRunner *runner, GError **error)
{
    return child_release(runner->shell, error);
}

void command_runner_free(CommandRunner *runner)
{
    if (!runner)
        return;
    descriptor_close(&runner->socket);
    child_free(runner->shell);
    descriptor_close(&runner->errors);
    descriptor_close(&runner->output);
    arena_free(runner->arena);
    g_free(runner);
}

pid_t command_runner_pid(const CommandRunner *runner)
{
    return child_pid(runner->shell);
}

/* psql and pipelines exit with 0 after an error, and a build that fails early would look fast. */
static bool check_said_no_error(const CommandRunner *runner, GError **error)
{
    g_autoptr(GString) said = descriptor_contents(runner->errors);
    static const char *const marks[] = {"ERROR:  ", "FATAL:  ", "PANIC:  ", ": error: "};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const char *mark = memmem(said->str, said->len, marks[i], strlen(marks[i]));
        if (!mark)
            continue;
        const char *line = mark;
        while (line > said->str && line[-1] != '\n' && line[-1] != '\0')
            line--;
        fail(error, "the command reported an error, though it exited with status 0");
        with_detail(error, "%.*s", (int)strcspn(line, "\n"), line);
        return with_hint(error, "If errors belong to the workload, add 2>/dev/null.");
    }
    return true;
}

static bool run_once(CommandRunner *runner, GError **error)
{
    g_autofree char *line = runner->output < 0
                                ? g_strdup("\n")
                                : g_strdup_printf("/proc/%d/fd/%d\n", getpid(), runner->output);
    if (ftruncate(runner->errors, 0) != 0 || !descriptor_write(runner->socket, line, strlen(line)))
        return fail_errno(error, "could not start the command");
    double timeout = timeout_for_work(runner->longest_seconds, TIMEOUT_FOR_UNKNOWN);
    WaitResult wait =
        interruptible_wait(runner->socket, POLLIN, (int)MIN(1000 * timeout, G_MAXINT), error);
    if (wait != WAIT_READY)
        return wait == WAIT_TIMEOUT && fail_timed_out(error, "the command had not ended", timeout);
    char status[16] = "";
    if (read(runner->socket, status, sizeof status - 1) <= 0)
        return fail(error, "the command ended the shell that ran it");
    if (g_str_equal(g_strchomp(status), "0"))
        return check_said_no_error(runner, error);
    fail(error, "the command exited with status %s", status);
    g_autofree char *detail = descriptor_last_lines(runner->errors, DETAIL_LINES);
    if (*detail)
        with_detail(error, "%s", detail);
    return with_hint(error, "It finds each side through PGHOST, PGPORT, PGUSER and PGDATABASE.");
}

static void add_figures(CommandRunner *runner, SliceOutcome *outcome)
{
    if (runner->output < 0)
        return;
    g_autoptr(GString) output = descriptor_contents(runner->output);
    ClientFigures figures;
    if (strstr(output->str, FIXED_COUNT_IN_OUTPUT) || !client_figures_read(output->str, &figures)) {
        descriptor_close(&runner->output);
        return;
    }
    outcome->client.transactions += figures.transactions;
    outcome->client.seconds += figures.seconds;
    outcome->client.latency_seconds += figures.transactions * figures.latency_ms / 1e3;
    outcome->client.has_fixed_rate = figures.rate_limited;
}

bool command_runner_run(CommandRunner *runner, Slice slice, SliceOutcome *outcome, GError **error)
{
    *outcome = (SliceOutcome){.driver_seconds = -proc_reaped_seconds(command_runner_pid(runner))};
    Transaction run = {.tries = 1, .ended_ns = clock_now()};
    gint64 start_ns = run.ended_ns;
    latencies_continue(runner->latencies, start_ns, runner->timed_seconds, slice.sampled);
    do {
        run.began_ns = run.ended_ns;
        if (!run_once(runner, error))
            return false;
        run.ended_ns = clock_now();
        runner->longest_seconds = MAX(runner->longest_seconds, (run.ended_ns - run.began_ns) / 1e9);
        if (slice.timed)
            latencies_add_transaction(runner->latencies, &run);
        add_figures(runner, outcome);
        outcome->succeeded = ++outcome->begun;
        outcome->seconds = (run.ended_ns - start_ns) / 1e9;
    } while (outcome->begun != slice.quota &&
             (slice.seconds == 0 || outcome->seconds < slice.seconds));
    outcome->driver_seconds += proc_reaped_seconds(command_runner_pid(runner));
    runner->timed_seconds += slice.timed ? outcome->seconds : 0;
    return true;
}

void command_runner_report(CommandRunner *runner, Span *span)
{
    latencies_report(runner->latencies, runner->timed_seconds, span);
    runner->timed_seconds = 0;
}

#include "tests/support/support.h"

#include "collector/probes/probe.h"
#include "model/observed/names.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPINNERS = 2 };

static pid_t start_spinning(const cpu_set_t *cpu)
{
    pid_t pid = fork();
    if (pid == 0) {
        sched_setaffinity(0, sizeof *cpu, cpu);
        alarm(10);
        for (;;)
            getppid();
    }
    return pid;
}

static void signal_all(const GArray *pids, int signal)
{
    for (guint i = 0; i < pids->len; i++) {
        kill(g_array_index(pids, pid_t, i), signal);
        waitpid(g_array_index(pids, pid_t, i), NULL, WUNTRACED);
    }
}

TEST(queueing_between_slices_is_nobodys_latency)
{
    cpu_set_t cpu;
    CPU_ZERO(&cpu);
    CPU_SET(sched_getcpu(), &cpu);
    g_autoptr(GArray) backends = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GArray) nobody = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (int i = 0; i < SPINNERS; i++)
        g_array_append_vals(backends, &(pid_t){start_spinning(&cpu)}, 1);
    ProbeTarget target = {.postmaster = getpid(),
                          .backends = backends,
                          .background_backends = nobody,
                          .probe_backends = nobody,
                          .probe_backend = getppid()};
    Probe probe = {.target = &target, .arena = arena_new()};
    assert_true(cpu_time_probe.begin(&probe, NULL));
    g_usleep(200 * G_TIME_SPAN_MILLISECOND);
    signal_all(backends, SIGSTOP);

    g_autoptr(Round) round = round_new(0, NULL);
    Span *span = round_add_span(round, round_add_run(round, 0, NULL), 0);
    cpu_time_probe.before_slice(&probe, span);
    cpu_time_probe.after_slice(&probe, span);
    arena_free(probe.arena);
    signal_all(backends, SIGKILL);
    assert_true(span_value(span, TOTAL_BACKEND_CPU) > 0);
    assert_near(span_value(span, TOTAL_BACKEND_QUEUE), 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queueing_between_slices_is_nobodys_latency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

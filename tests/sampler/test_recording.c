#include "tests/sampler/harness.h"

#include "collector/process/files.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPINNING "main;repeat;hidden_work;count_down"
#define MOST 0.7 /* the rest is the program's start and end, and interrupts */

static GArray *run(void **state, const char *program, const char *way)
{
    g_autoptr(Recording) recording = harness_record(harness_of(state), program, way);
    return seen_running(recording);
}

static void assert_line_says(const Frame *frame, const char *file, const char *words)
{
    g_autofree char *in_tree = g_strconcat("src/backend/test/", file, NULL);
    assert_string_equal(frame->function->file, in_tree);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(file, &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_in_range(frame->line, 1, g_strv_length(lines));
    assert_contains(lines[frame->line - 1], words);
}

TEST(stacks_begin_at_main_and_have_inlines_and_lines)
{
    const char *programs[] = {"plain", "fixed", "framed", "split"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autoptr(GArray) seen = run(state, programs[i], "spin");
        assert_share(seen, SPINNING, MOST);
        const Stack *stack = seen_find(seen, SPINNING)->stack;
        assert_string_equal(stack->frame->function->object, programs[i]);
        assert_true(stack->frame->inlined);
        assert_ptr_equal(stack_physical(stack), stack->caller);
        assert_line_says(stack->frame, "work.h", "in count_down");
        assert_line_says(stack->caller->frame, "subject.c", "in hidden_work");
        assert_line_says(stack->caller->caller->frame, "subject.c", "work();");
    }
}

TEST(stripped_code_is_one_unnamed_function_and_no_neighbour)
{
    g_autoptr(GArray) seen = run(state, "stripped", "spin");
    const Seen *top = seen_find(seen, "main;repeat;[unnamed 0x*]");
    assert_share(seen, top->text, MOST);
    assert_non_null(top->stack->frame->function->image);
    assert_null(top->stack->caller->frame->function->image);

    Launch nm = {.argv = ARGV("nm", "plain"), .directory = harness_of(state)->directory};
    g_autoptr(GString) symbols = child_capture(harness_of(state)->guardian, &nm, NULL);
    const char *name = top->stack->frame->function->name;
    g_autofree char *line =
        g_strdup_printf("%016lx t hidden_work\n", strtoul(strchr(name, ' '), NULL, 16));
    assert_contains(symbols->str, line);
}

TEST(library_time_has_its_caller_and_no_lines)
{
    g_autoptr(GArray) seen = run(state, "plain", "library");
    assert_share(seen, "main;repeat;library_work;*", MOST);
    const Frame *frame = seen_find(seen, "*;library_work;*")->stack->frame;
    assert_string_equal(frame->function->object, "libc.so.6");
    assert_int_equal(frame->line, 0);

    g_autoptr(GArray) clocks = run(state, "plain", "clock");
    assert_share(clocks, "main;repeat;clock_work*", MOST);
    assert_share(clocks, "*;clock_gettime;[vdso]*", 0);
}

TEST(kernel_time_has_its_caller_where_it_may_be_sampled)
{
    g_autoptr(GArray) seen = run(state, "plain", "kernel");
    if (sampler_traits(harness_of(state)->sampler)->kernel) {
        /* From glibc 2.41 on, helpers of read make the system call. */
        assert_share(seen, "main;repeat;kernel_work;read*", MOST);
        const Function *function = seen_find(seen, "*;read*")->stack->frame->function;
        assert_string_equal(function->object, OBJECT_KERNEL);
        return;
    }
    for (guint i = 0; i < seen->len; i++)
        assert_string_not_equal(g_array_index(seen, Seen, i).stack->frame->function->object,
                                OBJECT_KERNEL);
}

TEST(unwinding_passes_signals_threads_and_large_frames)
{
    g_autoptr(GArray) signalled = run(state, "plain", "signal");
    assert_share(signalled, "main;*;on_signal;repeat;hidden_work;count_down", MOST);
    g_autoptr(GArray) threaded = run(state, "plain", "thread");
    assert_share(threaded, "*;in_thread;repeat;hidden_work;count_down", MOST);
    assert_lacks(seen_find(threaded, "*;in_thread;*")->text, "[truncated]");
    g_autoptr(GArray) deep = run(state, "plain", "deep");
    assert_share(deep, "main;under_frames;*;repeat;hidden_work;count_down", MOST);
}

TEST(what_cannot_be_unwound_says_so)
{
    g_autoptr(Recording) recording = harness_record(harness_of(state), "plain", "too-deep");
    g_autoptr(GArray) seen = seen_running(recording);
    assert_share(seen, "[truncated];under_frames;*;hidden_work;count_down", MOST);
    double samples = (double)seen_total(seen).samples;
    assert_between((double)recording_losses(recording).truncated, MOST * samples, samples);

    g_autoptr(GArray) generated = run(state, "plain", "generated");
    assert_share(generated, "[truncated];[jit]", MOST);
}

TEST(a_fork_and_a_dlopen_are_followed_while_sampling_is_off_and_after_the_root_exits)
{
    Harness *harness = harness_of(state);
    int gate[2];
    assert_int_equal(pipe2(gate, O_CLOEXEC), 0);
    g_autoptr(Child) child = harness_hold(harness, "plain", "orphan", gate[0]);
    close(gate[0]);
    g_autoptr(Recording) recording = harness_follow(harness, child, false);
    assert_true(child_wait(child, NULL));

    /* The orphan holds the other end of the pipe until it exits. */
    recording_set_sampling(recording, true);
    assert_true(descriptor_write(gate[1], "", 1));
    assert_int_equal(poll(&(struct pollfd){.fd = gate[1]}, 1, -1), 1);
    close(gate[1]);
    recording_stop(recording);

    g_autoptr(GArray) seen = seen_running(recording);
    assert_share(seen, "main;leave_an_orphan;repeat;module_work;count_down", MOST);
    const Seen *top = seen_find(seen, "*;module_work;*");
    assert_int_not_equal(top->pid, child_pid(child));
    assert_string_equal(top->stack->frame->function->object, "module.so");
}

TEST(short_programs_belong_to_their_root_and_strangers_to_none)
{
    Harness *harness = harness_of(state);
    g_autoptr(Child) first = harness_hold(harness, "plain", "library", 0);
    g_autoptr(Child) second = harness_hold(harness, "plain", "programs", 0);
    g_autoptr(Child) stranger = harness_hold(harness, "plain", "spin", 0);
    pid_t roots[] = {child_pid(first), child_pid(second)};
    g_autoptr(Recording) recording = recording_new(harness->sampler, roots, 2, NULL);
    recording_set_sampling(recording, true);
    assert_true(child_release(first, NULL) && child_release(second, NULL) &&
                child_release(stranger, NULL));
    assert_true(child_wait(first, NULL) && child_wait(second, NULL) && child_wait(stranger, NULL));
    recording_stop(recording);

    g_autoptr(GArray) seen = seen_running(recording);
    g_autoptr(GHashTable) spinners = g_hash_table_new(g_int_hash, g_int_equal);
    foreach_item (Seen, one, seen) {
        assert_int_not_equal(one->pid, child_pid(stranger));
        assert_int_equal(one->root, one->pid != roots[0]);
        if (strcmp(one->text, SPINNING) == 0)
            g_hash_table_add(spinners, &one->pid);
    }
    assert_in_range(g_hash_table_size(spinners), 10, 20);
    assert_string_equal(seen_find(seen, SPINNING)->stack->frame->function->object, "fixed");
}

static double cpu_ns(clockid_t clock)
{
    struct timespec used = {0};
    assert_int_equal(clock_gettime(clock, &used), 0);
    return 1e9 * (double)used.tv_sec + (double)used.tv_nsec;
}

TEST(weights_add_up_to_the_cpu_time_while_sampling_was_on)
{
    Harness *harness = harness_of(state);
    if (strcmp(sampler_traits(harness->sampler)->event, "cpu-clock") != 0)
        skip("the sampler counts cycles here, not time");
    g_autoptr(Child) child = harness_hold(harness, "plain", "long", 0);
    g_autoptr(Recording) recording = harness_follow(harness, child, false);
    clockid_t clock = 0;
    assert_int_equal(clock_getcpuclockid(child_pid(child), &clock), 0);
    double sampled_ns = 0;
    while (cpu_ns(clock) < 500e6) {
        recording_set_sampling(recording, true);
        double before = cpu_ns(clock);
        g_usleep(10000);
        sampled_ns += cpu_ns(clock) - before;
        recording_set_sampling(recording, false);
        g_usleep(10000);
    }
    recording_stop(recording);
    g_autoptr(GArray) seen = seen_running(recording);
    if (recording_losses(recording).lost)
        skip("the kernel lost samples");
    assert_between((double)seen_total(seen).weight / sampled_ns, 0.7, 1.4);
}

enum { SAMPLES_IN_LARGEST_RING = 512 };

TEST(samples_that_overflow_the_rings_are_counted_as_lost)
{
    Harness *harness = harness_of(state);
    g_autoptr(Child) child = harness_hold(harness, "plain", "long", 0);
    g_autoptr(Recording) recording = harness_follow(harness, child, false);
    clockid_t clock = 0;
    assert_int_equal(clock_getcpuclockid(child_pid(child), &clock), 0);
    recording_pause(recording);
    recording_set_sampling(recording, true);
    double ring_ns = SAMPLES_IN_LARGEST_RING * 1e9 / sampler_traits(harness->sampler)->frequency;
    while (cpu_ns(clock) < 2 * ring_ns)
        g_usleep(10000);
    /* The kernel tells of a loss with the first sample that it has room for. */
    recording_resume(recording);
    while (cpu_ns(clock) < 2 * ring_ns + 300e6)
        g_usleep(10000);
    recording_stop(recording);
    assert_true(recording_losses(recording).lost > 0);
}

TEST(a_sleep_has_its_stack_with_or_without_frame_pointers)
{
    Harness *harness = harness_of(state);
    const char *programs[] = {"plain", "framed"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autoptr(Child) child = harness_hold(harness, programs[i], "sleep", 0);
        g_autoptr(Recording) recording = harness_follow(harness, child, false);
        while (!child_has_ended(child, 1))
            recording_sample_blocked(recording, child_pid(child), 7);
        recording_sample_blocked(recording, child_pid(child), 7);
        recording_stop(recording);

        g_autoptr(GArray) blocked = seen_blocked(recording);
        assert_share(blocked, "main;nap_often;nap;usleep;*", MOST);
        assert_int_equal(seen_total(blocked).weight, 7 * seen_total(blocked).samples);
        g_autoptr(GArray) running = seen_running(recording);
        assert_int_equal(running->len, 0);
    }
}

static int start_preferring_cpu_wide(void **state)
{
    *state = harness_new(false, true);
    return 0;
}

static int start_per_task_without_a_spare_cpu(void **state)
{
    Harness *harness = harness_new(true, false);
    *state = harness;
    return harness->sampler && sampler_traits(harness->sampler)->cpu_wide;
}

static int finish(void **state)
{
    harness_free(*state);
    return 0;
}

/* With no memory to lock beyond perf's own allowance. */
static bool become_nobody(void)
{
    enum { NOBODY = 65534 };
    return setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}) == 0 && setgroups(0, NULL) == 0 &&
           setgid(NOBODY) == 0 && setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_begin_at_main_and_have_inlines_and_lines),
        cmocka_unit_test(stripped_code_is_one_unnamed_function_and_no_neighbour),
        cmocka_unit_test(library_time_has_its_caller_and_no_lines),
        cmocka_unit_test(kernel_time_has_its_caller_where_it_may_be_sampled),
        cmocka_unit_test(unwinding_passes_signals_threads_and_large_frames),
        cmocka_unit_test(what_cannot_be_unwound_says_so),
        cmocka_unit_test(
            a_fork_and_a_dlopen_are_followed_while_sampling_is_off_and_after_the_root_exits),
        cmocka_unit_test(short_programs_belong_to_their_root_and_strangers_to_none),
        cmocka_unit_test(weights_add_up_to_the_cpu_time_while_sampling_was_on),
        cmocka_unit_test(samples_that_overflow_the_rings_are_counted_as_lost),
        cmocka_unit_test(a_sleep_has_its_stack_with_or_without_frame_pointers),
    };
    if (chdir(SUBJECTS_DIR) != 0) /* now, since its parents may be closed to other users */
        return 1;
    int failed = cmocka_run_group_tests_name("best", tests, start_preferring_cpu_wide, finish);
    failed +=
        cmocka_run_group_tests_name("per task", tests, start_per_task_without_a_spare_cpu, finish);
    if (geteuid() == 0 && become_nobody())
        failed +=
            cmocka_run_group_tests_name("unprivileged", tests, start_preferring_cpu_wide, finish);
    return failed;
}

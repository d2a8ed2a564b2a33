#include "tests/support/support.h"

#include "collector/process/cache.h"
#include "collector/process/child.h"
#include "collector/process/proc.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_child_gets_its_words_and_none_of_our_settings)
{
    g_setenv("PGHOST", "elsewhere", TRUE);
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    g_autoptr(GError) error = NULL;
    Launch launch = {.argv = ARGV("sh", "-c", "echo \"$1|$PGHOST|$X\"; id -u", "-", "a $(b) c"),
                     .environment = ARGV("X=1=2")};
    g_autoptr(GString) output = child_capture(guardian, &launch, &error);
    assert_ok(error);
    g_autofree char *expected =
        g_strdup_printf("a $(b) c||1=2\n%u\n", guardian_worker(guardian)->uid);
    assert_string_equal(output->str, expected);
    assert_int_not_equal(guardian_worker(guardian)->uid, 0);
}

TEST(a_child_may_dump_core_whoever_it_becomes)
{
    g_autofree char *pattern = proc_read("/proc/sys/kernel/core_pattern");
    if (!pattern || strpbrk(pattern, "|/@"))
        skip("cores do not go to the working directory here");
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    const char *script = "[ $(ulimit -c) = $(ulimit -Hc) ] && cat /proc/self/coredump_filter";
    Launch launch = {.argv = ARGV("sh", "-c", script), .dumps_core = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) output = child_capture(guardian, &launch, &error);
    assert_ok(error);
    assert_string_equal(output->str, "00000011\n");
}

TEST(a_failure_carries_what_the_child_said)
{
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    g_autoptr(GError) error = NULL;
    assert_false(
        child_run(guardian, &(Launch){.argv = ARGV("sh", "-c", "echo no >&2; exit 3")}, &error));
    assert_string_equal(error->message, "sh exited with status 3");
    assert_string_equal(error_detail(error), "no");
}

TEST(a_full_disk_is_named_in_the_message)
{
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    g_autoptr(GError) error = NULL;
    Launch copy = {.argv = ARGV("cp", "/etc/passwd", "/dev/full")};
    assert_false(child_run(guardian, &copy, &error));
    assert_string_equal(error->message, "cp exited with status 1, because the disk is full");
}

TEST(a_missing_tool_says_what_to_do)
{
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    g_autoptr(GError) error = NULL;
    assert_false(child_run(guardian, &(Launch){.argv = ARGV("no-such-tool")}, &error));
    assert_contains(error_hint(error), "Install no-such-tool");
}

/* Leaves a grandchild in a session of its own, tells `report` its pid and directory, and dies. */
G_NORETURN static void start_something_and_be_killed(int report)
{
    Guardian *guardian = guardian_start(NULL);
    char *directory = guardian_make_directory(guardian, "/tmp", NULL);
    Launch launch = {.argv = ARGV("sh", "-c", "touch file; setsid sleep 600 & echo $! $PWD"),
                     .directory = directory,
                     .output = report};
    child_run(guardian, &launch, NULL);
    raise(SIGKILL);
    abort();
}

TEST(nothing_outlives_a_kill)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t victim = fork();
    if (victim == 0)
        start_something_and_be_killed(ends[1]);
    close(ends[1]);
    FILE *report = fdopen(ends[0], "r");
    g_assert(report);
    int orphan = 0;
    char directory[256];
    assert_int_equal(fscanf(report, "%d %255s", &orphan, directory), 2);
    fclose(report);
    waitpid(victim, NULL, 0);

    for (int tries = 0; tries < 2000 && access(directory, F_OK) == 0; tries++)
        g_usleep(10000);
    assert_int_equal(access(directory, F_OK), -1);
    assert_int_equal(kill(orphan, 0), -1);
}

TEST(removing_a_directory_follows_no_link)
{
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    g_autofree char *kept = guardian_make_directory(guardian, "/tmp", NULL);
    g_autofree char *doomed = guardian_make_directory(guardian, "/tmp", NULL);
    g_autofree char *file = g_build_filename(kept, "file", NULL);
    g_autofree char *link = g_build_filename(doomed, "link", NULL);
    assert_true(g_file_set_contents(file, "", 0, NULL));
    assert_int_equal(symlink(kept, link), 0);
    guardian_remove_directory(guardian, doomed);
    assert_int_equal(access(doomed, F_OK), -1);
    assert_int_equal(access(file, F_OK), 0);
}

TEST(only_a_published_entry_is_in_the_cache)
{
    g_autoptr(Guardian) guardian = guardian_start(NULL);
    g_autofree char *top = guardian_make_directory(guardian, "/tmp", NULL);
    g_setenv("TPSDIFF_CACHE", top, TRUE);
    g_autoptr(Cache) cache = cache_open(guardian, NULL);
    for (int attempt = 0; attempt < 2; attempt++) {
        g_autoptr(LockedCacheEntry) entry = cache_lock(cache, "things", "key", NULL);
        assert_false(cache_entry_exists(entry));
        assert_true(cache_entry_begin(entry, NULL));
        if (attempt == 1)
            assert_true(cache_entry_publish(entry, NULL));
    }
    g_autoptr(LockedCacheEntry) entry = cache_lock(cache, "things", "key", NULL);
    assert_true(cache_entry_exists(entry));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_gets_its_words_and_none_of_our_settings),
        cmocka_unit_test(a_child_may_dump_core_whoever_it_becomes),
        cmocka_unit_test(a_failure_carries_what_the_child_said),
        cmocka_unit_test(a_full_disk_is_named_in_the_message),
        cmocka_unit_test(a_missing_tool_says_what_to_do),
        cmocka_unit_test(nothing_outlives_a_kill),
        cmocka_unit_test(removing_a_directory_follows_no_link),
        cmocka_unit_test(only_a_published_entry_is_in_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/build/fixture.h"

#include "collector/build/build.h"
#include "collector/build/compile/build_log.h"
#include "collector/process/interrupt.h"

#include <sys/wait.h>
#include <unistd.h>

#define EVERYTHING "common.c configure initdb.c main.c "

static BuildSpec *patched(Fixture *fixture, const char *script)
{
    BuildSpec *spec = fixture_spec(fixture, ".");
    fixture_add_patch(fixture, spec, fixture_diff(fixture, script));
    return spec;
}

static const char *server_says(Fixture *fixture, const BuildSpec *spec)
{
    return fixture_output(fixture, fixture_install(fixture, spec), "postgres");
}

TEST(a_build_is_described_and_made_once)
{
    g_autoptr(Fixture) f = fixture_new();
    const Install *install = fixture_install(f, fixture_spec(f, "."));
    assert_string_equal(fixture_output(f, install, "postgres"), "1 2 8 10");
    assert_string_equal(fixture_compiled(f), EVERYTHING);
    assert_int_equal(install->major, 17);
    assert_string_equal(dict_get(install->record.facts, "version"), "17.2");
    assert_string_equal(dict_get(install->record.facts, "cflags"), "-O2 -g");
    assert_string_equal(dict_get(install->record.facts, "assertions"), "off");
    assert_true(g_str_has_prefix(install->libdir, f->cache->root));
    assert_string_equal(
        fixture_shell(f, "grep -c %s %s/postgres || true", f->shared, install->bindir), "0\n");

    assert_string_equal(fixture_install(f, fixture_spec(f, "."))->bindir, install->bindir);
    assert_string_equal(fixture_compiled(f), "");
}

TEST(only_what_changed_is_compiled_and_nothing_stale_is_kept)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_install(f, fixture_spec(f, "."));
    fixture_compiled(f);
    assert_string_equal(server_says(f, patched(f, "sed -i 's/return 1;/return 5;/' " MAIN_C)),
                        "5 2 8 10");
    assert_string_equal(fixture_compiled(f), "main.c ");
    assert_string_equal(server_says(f, patched(f, "sed -i s/4/3/ src/include/common.h")),
                        "1 2 6 10");
    assert_string_equal(fixture_compiled(f), "common.c main.c ");

    const Install *install = fixture_install(f, patched(f, "sed -i s/10/11/ src/common/common.c"));
    assert_string_equal(fixture_output(f, install, "initdb"), "11");
    assert_lacks(fixture_compiled(f), "initdb.c");

    assert_string_equal(server_says(f, patched(f, "echo 'CFLAGS += -DX' >>Makefile")), "1 2 8 10");
    assert_string_equal(fixture_compiled(f), EVERYTHING);
}

TEST(flags_follow_ours_and_make_another_build)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec *spec = fixture_spec(f, ".");
    const Install *plain = fixture_install(f, spec);
    fixture_compiled(f);
    g_ptr_array_add(spec->cflags, "-O1");
    g_ptr_array_add(spec->configure, "--enable-cassert");
    const Install *flagged = fixture_install(f, spec);
    assert_string_not_equal(plain->record.id, flagged->record.id);
    assert_string_equal(fixture_compiled(f), EVERYTHING);
    assert_string_equal(dict_get(flagged->record.facts, "cflags"), "-O2 -g -O1");
    assert_string_equal(dict_get(flagged->record.facts, "assertions"), "on");
    assert_string_equal(dict_get(flagged->record.facts, "optimization"), "-O1");

    g_ptr_array_add(spec->configure, "--prefix=/opt");
    assert_true(error_is(fixture_check_error(f, spec), ERROR_USAGE));
}

TEST(a_wrong_option_is_reported_before_missing_tools)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec *spec = fixture_spec(f, ".");
    assert_true(build_check(f->cache, spec, NULL)); /* so that git has made its store */
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", "/nonexistent", TRUE);
    const GError *without_tools = fixture_check_error(f, spec);
    g_ptr_array_add(spec->configure, "--prefix=/opt");
    const GError *with_both = fixture_check_error(f, spec);
    g_setenv("PATH", path, TRUE);
    assert_contains(without_tools->message, "not on PATH: make, bison, flex, perl");
    assert_true(error_is(with_both, ERROR_USAGE));
}

TEST(a_comment_or_a_document_leaves_the_code_the_same)
{
    g_autoptr(Fixture) f = fixture_new();
    g_autofree char *plain = install_contents(fixture_install(f, fixture_spec(f, ".")));
    g_autofree char *commented = install_contents(
        fixture_install(f, patched(f, "sed -i '1i /* A line more. */' " MAIN_C " && echo >NEWS")));
    g_autofree char *changed =
        install_contents(fixture_install(f, patched(f, "sed -i 's/return 1;/return 5;/' " MAIN_C)));
    assert_string_equal(plain, commented);
    assert_string_not_equal(plain, changed);
}

TEST(a_failure_shows_its_cause_and_its_log)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec *spec = fixture_spec(f, ".");
    g_ptr_array_add(spec->configure, "--with-nonsense");
    assert_contains(error_detail(fixture_install_error(f, spec)), "nonsense was not found");

    fixture_install(f, fixture_spec(f, "."));
    const GError *error =
        fixture_install_error(f, patched(f, "sed -i 's/return 1;/return typo;/' " MAIN_C));
    assert_contains(error->message, "could not build it");
    assert_contains(error_detail(error), "main.c:7:");
    assert_contains(error_hint(error), f->cache->root);
    assert_true(build_log_blames_source(error));
    fixture_compiled(f);
    assert_string_equal(server_says(f, patched(f, "sed -i 's/return 2;/return 3;/' " MAIN_C)),
                        "1 3 8 10");
    assert_string_equal(fixture_compiled(f), "main.c ");

    error = fixture_install_error(
        f, patched(f, "sed -i '1a cp configure /dev/full || exit' configure"));
    assert_contains(error_detail(error), "No space left");
    assert_false(build_log_blames_source(error));
}

TEST(missing_tools_are_found_before_compiling)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec *spec = fixture_spec(f, ".");
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    assert_true(build_check(f->cache, spec, NULL));
    g_setenv("PATH", f->home, TRUE);
    const GError *error = fixture_check_error(f, spec);
    g_setenv("PATH", path, TRUE);
    assert_contains(error->message, "make, bison, flex");

    g_ptr_array_add(spec->configure, "CC=no-such-compiler");
    assert_contains(fixture_check_error(f, spec)->message, "no working C compiler");
    assert_string_equal(fixture_compiled(f), "");
}

/* Another run of tpsdiff on the same cache. It exits with 0 if the build succeeds. */
static pid_t start_other_run(Fixture *fixture, const BuildSpec *spec)
{
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    Cache cache = *fixture->cache;
    cache.guardian = guardian_start(NULL);
    interrupt_catch();
    bool built = build_install(&cache, fixture->arena, spec, "other", NULL) != NULL;
    guardian_stop(cache.guardian);
    _exit(!built);
}

static int status_of(pid_t pid)
{
    int status = -1;
    waitpid(pid, &status, 0);
    return status;
}

TEST(runs_at_once_each_get_their_own_build)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec *one = patched(f, "sed -i 's/return 1;/return 7;/' " MAIN_C);
    BuildSpec *two = patched(f, "sed -i 's/return 2;/return 7;/' " MAIN_C);
    const pid_t runs[] = {start_other_run(f, one), start_other_run(f, two),
                          start_other_run(f, one)};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        assert_int_equal(status_of(runs[i]), 0);
    assert_string_equal(server_says(f, one), "7 2 8 10");
    assert_string_equal(server_says(f, two), "1 7 8 10");
    assert_string_equal(fixture_compiled(f), EVERYTHING "main.c ");
}

TEST(after_an_interruption_no_object_is_trusted)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f,
                  "printf 'all: wait\\nwait:\\n\\t! grep -q hang %s || "
                  "{ touch $(NOTES).hung; sleep 60; }\\n' >>Makefile",
                  MAIN_C);
    fixture_install(f, fixture_spec(f, "."));
    pid_t run = start_other_run(f, patched(f, "echo '/* hang */' >>" MAIN_C));
    fixture_shell(f, "until [ -e %s/compiled.hung ]; do sleep 0.05; done", f->shared);
    kill(run, SIGINT);
    assert_int_not_equal(status_of(run), 0);
    fixture_compiled(f);
    fixture_install(f, patched(f, "echo '/* fine */' >>" MAIN_C));
    assert_string_equal(fixture_compiled(f), EVERYTHING);
}

TEST(a_compiler_that_defaults_to_c23_is_told_otherwise)
{
    g_autoptr(Fixture) f = fixture_new();
    const char *compiler = arena_printf(f->arena, "%s/cc", f->shared);
    fixture_shell(f, "printf '#!/bin/sh\\nexec gcc -std=gnu2x \"$@\"\\n' >%s; chmod 755 %s",
                  compiler, compiler);
    fixture_shell(f, "echo 'typedef char check[__STDC_VERSION__ == 201710L ? 1 : -1];' >>" MAIN_C);
    BuildSpec *spec = fixture_spec(f, ".");
    g_ptr_array_add(spec->configure, (char *)arena_printf(f->arena, "CC=%s", compiler));
    assert_contains(dict_get(fixture_install(f, spec)->record.facts, "cflags"), "-std=gnu17 -O2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_is_described_and_made_once),
        cmocka_unit_test(only_what_changed_is_compiled_and_nothing_stale_is_kept),
        cmocka_unit_test(flags_follow_ours_and_make_another_build),
        cmocka_unit_test(a_wrong_option_is_reported_before_missing_tools),
        cmocka_unit_test(a_comment_or_a_document_leaves_the_code_the_same),
        cmocka_unit_test(a_failure_shows_its_cause_and_its_log),
        cmocka_unit_test(missing_tools_are_found_before_compiling),
        cmocka_unit_test(runs_at_once_each_get_their_own_build),
        cmocka_unit_test(after_an_interruption_no_object_is_trusted),
        cmocka_unit_test(a_compiler_that_defaults_to_c23_is_told_otherwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

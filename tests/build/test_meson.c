#include "tests/build/fixture.h"

#include "collector/build/compile/build_log.h"
#include "collector/build/user_build.h"

static Fixture *meson_fixture(void)
{
    Fixture *fixture = fixture_new();
    fixture_shell(fixture, "cp -R '%s/build/fake_meson/.' .; rm .gitignore", TESTS_DIR);
    return fixture;
}

/* `script` edits the source, and may be NULL. */
static BuildSpec *meson_spec(Fixture *fixture, const char *script)
{
    BuildSpec *spec = fixture_spec(fixture, ".");
    spec->system = "meson";
    if (script)
        fixture_add_patch(fixture, spec, fixture_diff(fixture, script));
    return spec;
}

/* "setup" if it started from nothing, and then the files that it compiled. */
static const char *work_for(Fixture *fixture, const Install *install)
{
    return fixture_shell(fixture,
                         "sed -nE 's/^. meson (setup).*/\\1/p; s/.*Compiling.*[/_](.*)\\.o$/\\1/p'"
                         " %s/logs/%s.log | sort -ru | tr '\\n' ' '",
                         fixture->cache->root, install->record.id);
}

static const char *installed(Fixture *fixture, const Install *install)
{
    return fixture_shell(fixture, "cd %s/..; find . -type f -printf '%%f\\n' | sort | tr '\\n' ' '",
                         install->bindir);
}

static const char *header_of(Fixture *fixture, const Install *install)
{
    return fixture_shell(fixture, "cat %s/../include/pg_config.h", install->bindir);
}

TEST(only_what_is_needed_is_built_and_no_stale_program_is_installed)
{
    g_autoptr(Fixture) f = meson_fixture();
    BuildSpec *spec = meson_spec(f, NULL);
    spec->server_only = true;
    const char *server = "initdb pg_config pg_config.h pgxs.mk plpgsql.so postgres postgres.bki ";
    const Install *install = fixture_install(f, spec);
    assert_string_equal(installed(f, install), server);
    assert_string_equal(fixture_output(f, install, "postgres"), "1 2 8 10");
    assert_string_equal(dict_get(install->record.facts, "build system"), "meson");

    spec->server_only = false;
    assert_string_equal(fixture_output(f, fixture_install(f, spec), "pg_dump"), "10");

    spec = meson_spec(f, "sed -i s/10/11/ src/common/common.c");
    spec->server_only = true;
    assert_string_equal(installed(f, fixture_install(f, spec)), server);
    spec->server_only = false;
    assert_string_equal(fixture_output(f, fixture_install(f, spec), "pg_dump"), "11");
}

TEST(only_what_changed_is_compiled)
{
    g_autoptr(Fixture) f = meson_fixture();
    assert_string_equal(work_for(f, fixture_install(f, meson_spec(f, NULL))),
                        "setup main.c initdb.c common.c ");
    const Install *install =
        fixture_install(f, meson_spec(f, "sed -i s/4/3/ src/include/common.h"));
    assert_string_equal(fixture_output(f, install, "postgres"), "1 2 6 10");
    assert_string_equal(work_for(f, install), "main.c common.c ");

    /* A new default reaches only a new build directory. */
    install = fixture_install(f, meson_spec(f, "sed -i /cassert/s/false/true/ meson_options.txt"));
    assert_string_equal(dict_get(install->record.facts, "assertions"), "on");
}

TEST(a_deleted_file_is_gone_and_the_error_shows_it)
{
    g_autoptr(Fixture) f = meson_fixture();
    fixture_install(f, meson_spec(f, NULL));
    const GError *error = fixture_install_error(f, meson_spec(f, "rm src/include/common.h"));
    assert_contains(error_detail(error), "common.h: No such file");
    assert_lacks(error_detail(error), "Compiling");
    assert_true(build_log_blames_source(error));
}

TEST(a_feature_is_on_only_if_it_is_asked_for)
{
    g_autoptr(Fixture) f = meson_fixture();
    BuildSpec *spec = meson_spec(f, NULL);
    assert_lacks(header_of(f, fixture_install(f, spec)), "#define USE_LZ4");
    g_ptr_array_add(spec->configure, "-Dlz4=enabled");
    g_ptr_array_add(spec->cflags, "-O1");
    const Install *install = fixture_install(f, spec);
    assert_contains(header_of(f, install), "#define USE_LZ4");
    assert_string_equal(dict_get(install->record.facts, "optimization"), "-O1");
}

TEST(options_and_sources_of_the_wrong_kind_are_refused)
{
    g_autoptr(Fixture) f = meson_fixture();
    BuildSpec *spec = meson_spec(f, NULL);
    g_ptr_array_add(spec->configure, "--enable-cassert");
    assert_contains(error_hint(fixture_check_error(f, spec)), "-Dcassert=true");
    spec->configure->pdata[0] = "-Doptimization=3";
    assert_contains(error_hint(fixture_check_error(f, spec)), "--cflags");
    spec->configure->pdata[0] = "-Dcassert=true";
    spec->system = NULL;
    assert_contains(error_hint(fixture_check_error(f, spec)), "--enable-cassert");
    assert_contains(fixture_check_error(f, meson_spec(f, "rm meson_options.txt"))->message,
                    "too old");
}

/* The next build replaces the members of the thin archive in the build directory. */
TEST(a_build_is_linked_anew_from_its_own_objects)
{
    g_autoptr(Fixture) f = meson_fixture();
    const Install *install = fixture_install(f, meson_spec(f, NULL));
    fixture_install(f, meson_spec(f, "sed -i s/10/11/ src/common/common.c"));
    assert_true(install->links_server);
    assert_string_equal(fixture_shell(f, "ls %s/commands", install->link_kit),
                        "plpgsql.so\npostgres\n");
    g_autoptr(GError) error = NULL;
    g_autofree char *directory = guardian_make_directory(f->guardian, f->shared, &error);
    g_autoptr(PaddedInstall) layout = layout_begin(f->cache, install, 1, directory, NULL, &error);
    const char *server = layout && layout_await(layout, &error) ? layout_server(layout) : NULL;
    assert_ok(error);
    assert_string_equal(fixture_shell(f, "%s", server), "1 2 8 10");
}

static const char *options_in(Fixture *fixture, const char *directory, const char *system)
{
    g_autoptr(GError) error = NULL;
    assert_true(user_build_is_at(directory));
    const UserBuild *build = user_build_read(fixture->arena, directory, &error);
    assert_ok(error);
    assert_string_equal(build->system, system);
    assert_string_equal(build->source, fixture->source);
    return arena_keep(fixture->arena, g_strjoinv("|", (char **)list_terminate(build->options)),
                      g_free);
}

TEST(a_meson_directory_gives_its_options_and_the_features_that_it_found)
{
    g_autoptr(Fixture) f = meson_fixture();
    fixture_shell(f, "CFLAGS=-fno-plt LDFLAGS= meson setup ../out --prefix=/opt -Dzstd=auto;"
                     "meson configure ../out -Dcassert=true -Dbuildtype=release;"
                     "ninja -C ../out build.ninja");
    assert_string_equal(options_in(f, "../out", "meson"),
                        "CC=cc|-Dcassert=true|-Dlz4=enabled|CFLAGS=-O3 -fno-plt|LDFLAGS=-fno-plt");
}

TEST(a_vpath_directory_gives_the_arguments_of_its_configure)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f,
                  "mkdir -p ../out/src; cat >../out/src/Makefile.global <<E\n"
                  "configure_args =  '--prefix' '/opt' '--with-ssl' 'openssl' '-C' '--with-lz4'"
                  " 'CC=clang' 'CFLAGS=-g3 -DFOO'\nabs_top_srcdir = %s\nCC = clang\nE",
                  f->source);
    assert_string_equal(options_in(f, "../out", "make"),
                        "CC=clang|--with-ssl=openssl|--with-lz4|CFLAGS=-g3 -DFOO -O0");
    assert_false(user_build_is_at("."));
    assert_null(user_build_read(f->arena, ".", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_needed_is_built_and_no_stale_program_is_installed),
        cmocka_unit_test(only_what_changed_is_compiled),
        cmocka_unit_test(a_deleted_file_is_gone_and_the_error_shows_it),
        cmocka_unit_test(a_feature_is_on_only_if_it_is_asked_for),
        cmocka_unit_test(options_and_sources_of_the_wrong_kind_are_refused),
        cmocka_unit_test(a_build_is_linked_anew_from_its_own_objects),
        cmocka_unit_test(a_meson_directory_gives_its_options_and_the_features_that_it_found),
        cmocka_unit_test(a_vpath_directory_gives_the_arguments_of_its_configure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

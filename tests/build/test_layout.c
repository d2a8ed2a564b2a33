#include "tests/build/fixture.h"

#include "collector/build/build.h"

enum { LAYOUTS = 4 };

/* Its library is linked from a subdirectory, a library of its own, and a script. */
static BuildSpec *with_extension(Fixture *fixture, const char *source, const char *after_linking)
{
    fixture_shell(fixture,
                  "mkdir -p ../mine/src ../mine/vendor; cd ../mine; touch mine.control;"
                  "echo 'int help(void); int mine(void) { return help(); }' >src/mine.c;"
                  "echo 'int help(void) { return 1; }' >vendor/help.c;"
                  "echo '{ global: mine; local: *; };' >exports;"
                  "printf '%%s\\n' 'CFLAGS = -fPIC' 'all: src/mine.so'"
                  "  'vendor/libhelp.a: vendor/help.o; ar rcs $@ $^'"
                  "  'src/mine.so: src/mine.o vendor/libhelp.a'"
                  "  '\tcc -shared -o $@ $< -L$(CURDIR)/vendor -lhelp -Wl,--version-script=exports'"
                  "  '\t%s'"
                  "  'install:; cp src/mine.so $(shell $(PG_CONFIG) --sharedir)/../lib' >Makefile",
                  after_linking);
    BuildSpec *spec = fixture_spec(fixture, source);
    g_ptr_array_add(spec->extensions,
                    (char *)arena_printf(fixture->arena, "%s/mine", fixture->home));
    return spec;
}

/* The directory from which each server finds its libraries and shared files. */
static GPtrArray *lay_out(Fixture *fixture, const Install *install)
{
    assert_non_null(install->link_kit);
    GPtrArray *prefixes = arena_list(fixture->arena);
    for (guint32 seed = 0; seed < LAYOUTS; seed++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *directory =
            guardian_make_directory(fixture->guardian, fixture->shared, &error);
        g_autoptr(PaddedInstall) layout =
            layout_begin(fixture->cache, install, seed, directory, NULL, &error);
        const char *server = layout && layout_await(layout, &error) ? layout_server(layout) : NULL;
        assert_ok(error);
        assert_string_equal(fixture_shell(fixture, "%s", server), "1 2 8 10");
        const char *prefix = fixture_shell(
            fixture, "cd $(dirname $(realpath %s))/..; test -e share/postgres.bki; printf $PWD",
            server);
        g_ptr_array_add(prefixes, (char *)prefix);
    }
    return prefixes;
}

static guint count_addresses(Fixture *fixture, const GPtrArray *prefixes, const char *file,
                             const char *function)
{
    g_autoptr(GHashTable) addresses = g_hash_table_new(g_str_hash, g_str_equal);
    foreach_ptr (const char, prefix, prefixes)
        g_hash_table_add(addresses, (char *)fixture_shell(fixture, "nm %s/%s | grep -i ' t %s$'",
                                                          prefix, file, function));
    return g_hash_table_size(addresses);
}

TEST(the_server_its_languages_and_extensions_all_move)
{
    g_autoptr(Fixture) f = fixture_new();
    const Install *install = fixture_install(f, with_extension(f, ".", "true"));
    assert_true(install->links_server);
    const GPtrArray *prefixes = lay_out(f, install);
    assert_true(count_addresses(f, prefixes, "bin/postgres", "main") > 1);
    assert_true(count_addresses(f, prefixes, "lib/plpgsql.so", "common") > 1);
    assert_true(count_addresses(f, prefixes, "lib/mine.so", "mine") > 1);
    assert_true(count_addresses(f, prefixes, "lib/mine.so", "help") > 1);

    /* In an install that came prebuilt, only what we added can move. */
    install = fixture_install(f, with_extension(f, install->bindir, "true"));
    assert_false(install->links_server);
    prefixes = lay_out(f, install);
    assert_int_equal(count_addresses(f, prefixes, "bin/postgres", "main"), 1);
    assert_int_equal(count_addresses(f, prefixes, "lib/plpgsql.so", "common"), 1);
    assert_true(count_addresses(f, prefixes, "lib/mine.so", "mine") > 1);
}

TEST(a_library_that_is_edited_after_linking_stays_as_it_was_built)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec *spec = with_extension(f, ".", "objcopy --redefine-sym help=edited $@");
    const GPtrArray *prefixes = lay_out(f, fixture_install(f, spec));
    assert_int_equal(count_addresses(f, prefixes, "lib/mine.so", "edited"), 1);
}

TEST(a_build_that_was_cached_without_its_libraries_objects_is_not_used)
{
    g_autoptr(Fixture) f = fixture_new();
    const Install *install = fixture_install(f, fixture_spec(f, "."));
    fixture_shell(f, "cd %s/..; rm link/commands/*.so; mv -T $PWD ../%s", install->link_kit,
                  install->record.id);
    const GPtrArray *prefixes = lay_out(f, fixture_install(f, fixture_spec(f, ".")));
    assert_true(count_addresses(f, prefixes, "lib/plpgsql.so", "common") > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_server_its_languages_and_extensions_all_move),
        cmocka_unit_test(a_library_that_is_edited_after_linking_stays_as_it_was_built),
        cmocka_unit_test(a_build_that_was_cached_without_its_libraries_objects_is_not_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

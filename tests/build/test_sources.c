#include "tests/build/fixture.h"

#include "collector/build/sources/commits.h"
#include "collector/build/sources/snapshot.h"
#include "collector/build/sources/source.h"
#include "model/formats/markers.h"

#include <unistd.h>

#define FINGERPRINT "find . -printf '%%p %%s %%T@\\n' | sort"

static GError *resolve_error(Fixture *fixture, const char *word)
{
    GError *error = NULL;
    Source source;
    assert_false(source_resolve(fixture->cache, fixture->arena, word, ".", &source, &error));
    assert_true(error_is(error, ERROR_USAGE));
    return arena_keep(fixture->arena, error, (GDestroyNotify)g_error_free);
}

static const char *id_of(Fixture *fixture, const char *word)
{
    return fixture_install(fixture, fixture_spec(fixture, word))->record.id;
}

TEST(the_same_source_in_every_form_is_one_build)
{
    g_autoptr(Fixture) f = fixture_new();
    const char *id = id_of(f, ".");
    fixture_shell(f, "tar -czf ../pg-17.2.tar.gz -C .. pg; tar -cf ../flat.tar .");
    assert_string_equal(fixture_spec(f, "../pg-17.2.tar.gz")->source.label, "pg-17.2");
    assert_string_equal(id_of(f, "../pg-17.2.tar.gz"), id);
    assert_string_equal(id_of(f, "../pg-17.2.tar.gz"), id);
    assert_string_equal(id_of(f, "../flat.tar"), id);

    fixture_commit(f, "Begin");
    assert_string_equal(id_of(f, "."), id);
    const Install *install = fixture_install(f, fixture_spec(f, "main"));
    assert_string_equal(install->record.id, id);
    assert_string_equal(install->record.commit->subject, "Begin");
    assert_contains(fixture_shell(f, "git log --format='%%H %%cI'"),
                    arena_printf(f->arena, "%s %s", install->record.commit->hash,
                                 install->record.commit->date));
}

TEST(a_repository_with_sha256_gives_the_same_build)
{
    g_autoptr(Fixture) f = fixture_new();
    const char *id = id_of(f, ".");
    fixture_shell(f, "git init -q -b main --object-format=sha256");
    fixture_commit(f, "Begin");
    const Install *install = fixture_install(f, fixture_spec(f, "main"));
    assert_int_equal(strlen(install->record.commit->hash), 64);
    assert_string_equal(install->record.id, id);
    assert_string_equal(id_of(f, "HEAD"), id);
    assert_string_equal(id_of(f, "."), id);
}

TEST(a_branch_that_only_a_remote_has_is_found)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_commit(f, "Begin");
    fixture_shell(f, "echo more >>" MAIN_C);
    fixture_commit(f, "Go on");
    fixture_shell(f,
                  "git remote add origin ../a; git update-ref refs/remotes/origin/stable HEAD~1");
    const char *first = fixture_spec(f, "HEAD~1")->source.commit;
    assert_string_equal(fixture_spec(f, "stable")->source.commit, first);
    assert_string_equal(fixture_spec(f, "stable~0")->source.commit, first);
    fixture_shell(f, "git update-ref refs/remotes/origin/short HEAD; git branch short HEAD~1");
    assert_contains(error_detail(resolve_error(f, "short~1")), "not a revision");
    fixture_shell(f, "git remote add fork ../b; git update-ref refs/remotes/fork/stable HEAD");
    assert_contains(error_detail(resolve_error(f, "stable")), "fork/stable or origin/stable");
    fixture_shell(f, "git branch stable HEAD~1");
    assert_string_equal(fixture_spec(f, "stable")->source.commit, first);
}

static const char *joined(Fixture *fixture, const GPtrArray *names)
{
    const char *text = "";
    foreach_ptr (const char, name, names)
        text = arena_printf(fixture->arena, "%s%s ", text, name);
    return text;
}

TEST(the_files_and_functions_that_commits_change_are_read)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(
        f, "printf 'int\\nf(void)\\n{\\nretry:\\n\\t1;\\n}\\nint\\ng(void)\\n{\\n}\\n' >src/f.c");
    fixture_commit(f, "Begin");
    fixture_shell(f, "sed -i s/1/2/ src/f.c; echo 'A_MACRO(x);' >>src/f.c;"
                     " printf 'int\\nh(void)\\n{\\n}\\n' >src/h.c");
    fixture_commit(f, "Edit one function and add another");
    fixture_shell(f, "mkdir -p doc src/test/modules/m; touch doc/a.sgml src/backend/README");
    fixture_commit(f, "Write documents");
    fixture_shell(f, "mkdir fork; touch fork/x.c src/test/modules/m/m.c");
    fixture_commit(f, "Add a module");

    Git git;
    CommitList list;
    assert_true(repository_find(f->guardian, f->arena, f->source, &git, NULL));
    assert_true(commits_list(&git, f->arena, &(CommitRange){"HEAD~3", .to = "HEAD"}, &list, NULL));
    assert_true(commits_read_changes(&git, f->arena, &list, NULL));
    assert_null(list.from->changes);
    const CommitChanges *edits = list_at(ListedCommit, list.commits, 1)->changes;
    assert_string_equal(joined(f, edits->files), "src/f.c src/h.c ");
    assert_string_equal(joined(f, edits->functions), "f h ");
    assert_int_equal(list_at(ListedCommit, list.commits, 2)->changes->files->len, 0);
    assert_string_equal(joined(f, list.to->changes->files), "fork/x.c src/test/modules/m/m.c ");

    /* As in a partial clone, a file is missing. */
    fixture_shell(f, "rm -f .git/objects/$(git rev-parse HEAD~3:src/f.c | sed 's|..|&/|')");
    assert_true(commits_read_changes(&git, f->arena, &list, NULL));
    assert_int_equal(list_at(ListedCommit, list.commits, 1)->changes->files->len, 2);
}

TEST(tarballs_whose_files_have_equal_sizes_and_times_are_told_apart)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f, "for n in 2 3 4 5; do echo $n >note; tar --mtime=@1 -cf ../$n.tar .; done");
    const char *last = "";
    for (int n = 2; n <= 5; n++) {
        const BuildSpec *spec = fixture_spec(f, arena_printf(f->arena, "../%d.tar", n));
        const BuildPreview *preview = build_preview(f->cache, f->arena, spec, NULL);
        assert_string_not_equal(preview->tree, last);
        last = preview->tree;
    }
}

TEST(the_users_build_products_stay_out)
{
    g_autoptr(Fixture) f = fixture_new();
    const char *id = id_of(f, ".");
    fixture_shell(f, "touch config.mk config.status src/backend/main.o src/backend/postgres;"
                     "mkdir -p vpath/src inst/bin; touch vpath/config.status vpath/src/x;"
                     "touch inst/bin/postgres");
    assert_string_equal(id_of(f, "."), id);
    fixture_shell(f, "rm contrib/spi/Makefile");
    assert_string_not_equal(id_of(f, "."), id);
    fixture_shell(f, "rm .gitignore");
    assert_contains(error_hint(fixture_check_error(f, fixture_spec(f, "."))), "distclean");
}

TEST(words_that_name_no_one_build_are_explained)
{
    g_autoptr(Fixture) f = fixture_new();
    assert_contains(error_detail(resolve_error(f, "HEAD")), "not in a git repository");
    fixture_commit(f, "Begin");
    fixture_shell(f, "git branch contrib");
    assert_contains(resolve_error(f, "contrib")->message, "both a path and a revision");
    assert_int_equal(fixture_spec(f, "contrib~0")->source.kind, SOURCE_REVISION);
    assert_contains(resolve_error(f, "./contrib")->message, "neither an installed");
    assert_contains(error_hint(resolve_error(f, "Makefile")), "--patch");
    for (const char *const *word = (const char *const[]){"nope", "--all", "^main", "", NULL}; *word;
         word++)
        assert_contains(resolve_error(f, *word)->message, "there is no build");
}

TEST(a_prebuilt_install_is_found_and_brought_within_reach)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f, "cp -R %s/.. ../inst", fixture_install(f, fixture_spec(f, "."))->bindir);
    BuildSpec *spec = fixture_spec(f, "../inst");
    assert_string_equal(fixture_spec(f, "../inst/bin")->source.path, spec->source.path);
    assert_string_equal(fixture_spec(f, "../inst/bin/pg_config")->source.label, "inst");
    const Install *install = fixture_install(f, spec);
    assert_null(install->tree);
    assert_string_equal(fixture_output(f, install, "postgres"), "1 2 8 10");

    fixture_shell(f, "cp ../inst/bin/initdb ../inst/bin/postgres");
    assert_string_equal(fixture_output(f, fixture_install(f, spec), "postgres"), "10");

    g_ptr_array_add(spec->cflags, "-O3");
    assert_true(error_is(fixture_check_error(f, spec), ERROR_USAGE));
}

TEST(the_system_has_a_server)
{
    g_autoptr(Fixture) f = fixture_new();
    const Install *install = fixture_install(f, fixture_spec(f, "system"));
    assert_contains(fixture_shell(f, "%s/postgres --version", install->bindir),
                    arena_printf(f->arena, ") %d", install->major));
    assert_false(g_str_has_prefix(install->bindir, f->cache->root));
}

static bool resolve_checkout(Fixture *fixture, BuildSpec *base, BuildSpec *new, GError **error)
{
    GPtrArray *ignored = arena_list(fixture->arena);
    g_ptr_array_add(ignored, (char *)arena_printf(fixture->arena, "%s/out.json", fixture->source));
    *base = build_spec_empty(fixture->arena);
    *new = build_spec_empty(fixture->arena);
    return source_resolve_checkout(fixture->cache, fixture->arena, "src", ignored, base, new,
                                   error);
}

TEST(the_working_tree_is_head_and_a_patch)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_commit(f, "Begin");
    fixture_shell(f,
                  "sed -i 's/return 1;/return 9;/' " MAIN_C "; rm contrib/spi/Makefile;"
                  "echo mine >'my notes.html'; printf '\\0\\1' >blob; touch src/backend/main.o;"
                  "touch a.tpsdiff a.tpsdiff-journal out.json; echo '" PAGE_SIGNATURE "' >a.html");
    if (geteuid() == 0)
        fixture_shell(f, "chown -R 12345 .");
    const char *before = fixture_shell(f, FINGERPRINT);
    BuildSpec base;
    BuildSpec new;
    g_autoptr(GError) error = NULL;
    resolve_checkout(f, &base, &new, &error);
    assert_ok(error);
    assert_string_equal(fixture_output(f, fixture_install(f, &base), "postgres"), "1 2 8 10");
    assert_string_equal(fixture_output(f, fixture_install(f, &new), "postgres"), "9 2 8 10");
    assert_string_equal(fixture_shell(f, FINGERPRINT), before);

    const Blob *patch = new.patches->pdata[0];
    assert_string_equal(patch->name, "working tree");
    assert_lacks(patch->data, "my notes.html");
    assert_lacks(patch->data, "tpsdiff");
    assert_lacks(patch->data, "out.json");
    assert_string_equal(fixture_install(f, &new)->record.id, id_of(f, "."));
}

TEST(an_untracked_file_is_part_of_the_patch_if_a_source_names_it)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_commit(f, "Begin");
    fixture_shell(
        f, "echo 'SUBDIRS += src/backend/fresh' >>Makefile; cd src/backend; mkdir fresh stale;"
           "echo 'OBJS = added.o' | tee fresh/Makefile >stale/Makefile;"
           "echo '#include \"utils/added.h\"' | tee fresh/added.c stale/added.c >try.c;"
           "mkdir ../include/utils; echo // | tee ../include/utils/added.h >unused.h;"
           "mkdir fresh/old fresh/lib; cp fresh/added.c fresh/Makefile fresh/old;"
           "cp ../include/utils/added.h ..; echo // | tee fresh/lib/far.c >../include/a.dat;"
           "printf '%%s\\n' '# old' 'VPATH += $(srcdir)/lib' 'OBJS += far.o' "
           "'DATA = $(addprefix $(top_srcdir)/src/include/, a.dat)' >>fresh/Makefile");
    BuildSpec base;
    BuildSpec new;
    assert_true(resolve_checkout(f, &base, &new, NULL));
    const char *patch = list_at(const Blob, new.patches, 0)->data;
    assert_contains(patch, "+++ b/src/backend/fresh/Makefile");
    assert_contains(patch, "+++ b/src/backend/fresh/added.c");
    assert_contains(patch, "+++ b/src/include/utils/added.h");
    assert_contains(patch, "+++ b/src/backend/fresh/lib/far.c");
    assert_contains(patch, "+++ b/src/include/a.dat");
    assert_lacks(patch, "fresh/old");
    assert_lacks(patch, "src/added.h");
    assert_lacks(patch, "stale");
    assert_lacks(patch, "try.c");
    assert_lacks(patch, "unused.h");
}

static const char *extension_code_after(Fixture *f, const char *command)
{
    fixture_shell(f, "mkdir -p ../mine; cd ../mine; %s", command);
    g_autofree char *directory = g_strchomp(g_strdup(fixture_shell(f, "cd ../mine; pwd")));
    g_autoptr(GitStore) trees = git_store_open(f->cache, NULL);
    return arena_string(f->arena, snapshot_directory(trees, directory, NULL, NULL));
}

TEST(a_log_is_no_part_of_an_extensions_code)
{
    g_autoptr(Fixture) f = fixture_new();
    const char *first = extension_code_after(f, "echo 'DATA = a.txt' >Makefile; echo // >a.c");
    assert_string_equal(extension_code_after(f, "echo 1 | tee cron.log >out.json"), first);
    assert_string_equal(extension_code_after(f, "git init -q; echo 2 >cron.log"), first);
    const char *second = extension_code_after(f, "echo // >>a.c");
    assert_string_not_equal(second, first);
    assert_string_not_equal(extension_code_after(f, "echo a >a.txt"), second);
}

TEST(a_tree_that_builds_the_same_as_head_is_compared_with_its_merge_base)
{
    g_autoptr(Fixture) f = fixture_new();
    BuildSpec base;
    BuildSpec new;
    g_autoptr(GError) error = NULL;
    fixture_commit(f, "Begin");
    assert_false(resolve_checkout(f, &base, &new, &error));
    assert_contains(error->message, "no upstream");
    g_clear_error(&error);

    fixture_shell(f, "git checkout -q --track -b topic main");
    assert_false(resolve_checkout(f, &base, &new, &error));
    assert_contains(error->message, "no commit that main lacks");

    fixture_shell(f, "echo >>Makefile");
    fixture_commit(f, "Work");
    fixture_shell(f,
                  "mkdir contrib/mine; echo '# more' | tee -a .gitignore .envrc notes.txt v1.patch "
                  "src/Makefile.custom contrib/mine/Makefile src/backend/.main.c.swp "
                  "src/backend/main.c.orig src/backend/main.patch src/backend/try.c src/TODO");
    assert_true(resolve_checkout(f, &base, &new, NULL));
    assert_contains(fixture_shell(f, "git rev-parse main"), base.source.commit);
    assert_contains(fixture_shell(f, "git rev-parse topic"), new.source.commit);
    assert_int_equal(new.patches->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_source_in_every_form_is_one_build),
        cmocka_unit_test(a_repository_with_sha256_gives_the_same_build),
        cmocka_unit_test(a_branch_that_only_a_remote_has_is_found),
        cmocka_unit_test(the_files_and_functions_that_commits_change_are_read),
        cmocka_unit_test(tarballs_whose_files_have_equal_sizes_and_times_are_told_apart),
        cmocka_unit_test(the_users_build_products_stay_out),
        cmocka_unit_test(words_that_name_no_one_build_are_explained),
        cmocka_unit_test(a_prebuilt_install_is_found_and_brought_within_reach),
        cmocka_unit_test(the_system_has_a_server),
        cmocka_unit_test(the_working_tree_is_head_and_a_patch),
        cmocka_unit_test(an_untracked_file_is_part_of_the_patch_if_a_source_names_it),
        cmocka_unit_test(a_log_is_no_part_of_an_extensions_code),
        cmocka_unit_test(a_tree_that_builds_the_same_as_head_is_compared_with_its_merge_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

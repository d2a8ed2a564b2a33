#include "tests/build/fixture.h"

#include "collector/build/patches/patches.h"
#include "collector/build/sources/snapshot.h"

/* A shell command that prints a mail with these attachments, whose text quotes another diff. */
#define MAIL_OF(files)                                                                             \
    "{ printf 'From: one@example.org\\nContent-Type: multipart/mixed; boundary=b\\n\\n--b\\n\\n';" \
    "printf -- '--- a/x\\n+++ b/x\\n@@ -1 +1 @@\\n-a\\n+b\\n'; for f in " files "; do "            \
    "printf -- '--b\\nContent-Type: text/x-diff; name=%s\\n' $f;"                                  \
    "printf 'Content-Transfer-Encoding: base64\\n\\n'; base64 $f; done; echo --b--; }"

/* The tree of a directory in the user's home, with the patch file there applied, if any. */
static const char *tree_of(Fixture *fixture, const char *directory, const char *patch)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GitStore) trees = git_store_open(fixture->cache, &error);
    assert_ok(error);
    const char *tree = snapshot_directory(trees, directory, NULL, &error);
    assert_ok(error);
    GPtrArray *patches = arena_list(fixture->arena);
    g_autofree char *data = NULL;
    gsize size = 0;
    if (patch && g_file_get_contents(patch, &data, &size, &error))
        g_ptr_array_add(patches, blob_new(fixture->arena, patch, data, size));
    assert_ok(error);
    tree = patches_apply(trees, tree, patches, &error);
    assert_ok(error);
    return arena_string(fixture->arena, tree);
}

TEST(every_form_of_a_patch_gives_the_same_tree)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f, "cp -R . ../old");
    fixture_commit(f, "Begin");
    fixture_shell(f, "sed -i 's/return 1;/return 5;/' " MAIN_C "; echo new >src/backend/a.c");
    fixture_commit(f, "One");
    fixture_shell(f, "sed -i 's/return 5;/return 6;/; /return 0/d' " MAIN_C ";"
                     "rm src/bin/initdb.c; printf end >>src/include/common.h");
    fixture_commit(f, "Two");
    static const char thread[] =
        "for n in 2 1; do echo 'From one@example.org Mon Mar  2 09:00:00 2026';"
        "echo \"Subject: [PATCH $n/2] x\"; printf 'Content-Transfer-Encoding: base64\\n\\n';"
        "git show HEAD~$((2 - n)) | base64; echo; done";
    static const char *const makers[] = {
        "git format-patch --stdout --cover-letter -2",
        "git format-patch --stdout --cover-letter --interdiff=HEAD~1 -2",
        "git format-patch --stdout --cover-letter --attach -2",
        "git format-patch -q -v2 -o ../v2 --cover-letter -2; cd ../v2; gzip *0001*;" MAIL_OF(
            "$(ls -r)"),
        "git diff HEAD~2 >../fix.txt; cd ..; echo 'SELECT 1' >q.sql;" MAIL_OF(
            "q.sql fix.txt") "| sed 's/$/\\r/'",
        thread,
        "git diff HEAD~2",
        "git diff --no-prefix HEAD~2",
        "git format-patch --stdout -2 | sed 's/$/\\r/'",
        "git diff HEAD~2 | gzip",
        "printf '\\357\\273\\277%s' \"$(git diff HEAD~2)\"",
        "git diff HEAD~2 | iconv -t UTF-16",
        "cd ..; diff -ruN -x .git old pg",
        "cd ..; diff -rcN -x .git old pg",
        "cd ..; diff -rcN -x .git old pg | sed 's/^  $//; s/$/\\r/'",
    };
    const char *expected = tree_of(f, ".", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        fixture_shell(f, "(%s) >../patch || true", makers[i]);
        if (!g_str_equal(tree_of(f, "../old", "../patch"), expected))
            fail_msg("wrong tree from: %s", makers[i]);
    }
}

TEST(a_new_file_without_prefixes_keeps_its_directory)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f, "cp -R . ../old; echo x >src/a.c; diff -u /dev/null src/a.c >../patch || :");
    assert_string_equal(tree_of(f, "../old", "../patch"), tree_of(f, ".", NULL));
}

static const GError *refusal(Fixture *fixture, const char *patch)
{
    BuildSpec *spec = fixture_spec(fixture, ".");
    fixture_add_patch(fixture, spec, patch);
    return fixture_check_error(fixture, spec);
}

TEST(nothing_is_reversed_skipped_or_fuzzed)
{
    g_autoptr(Fixture) f = fixture_new();
    const char *patch = fixture_diff(f, "sed -i 's/return 2;/return 3;/' " MAIN_C);
    fixture_shell(f, "sed -i 's/return 2;/return 3;/' " MAIN_C);
    assert_contains(error_hint(refusal(f, patch)), "reversed");

    fixture_shell(f, "sed -i 's/return 3;/return 2;/; s/^int main/long main/' " MAIN_C);
    const GError *error = refusal(f, patch);
    assert_contains(error->message, "v1.patch does not apply");
    assert_contains(error_detail(error), MAIN_C ":9");
    assert_contains(error_hint(error), ".log");
    assert_lacks(error_hint(error), "reversed");

    assert_contains(refusal(f, "")->message, "holds no diff");
    assert_contains(refusal(f, "--- a/" MAIN_C "\n+++ b/" MAIN_C "\n@@ -6,0 +7 @@\n+x\n")->message,
                    "no context");
    assert_contains(refusal(f, "*** a/x\n--- b/x\n***************\n*** 1,3 ****\n! a\n")->message,
                    "damaged");
    assert_contains(refusal(f, "--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n")->message,
                    "does not apply");
    assert_string_equal(fixture_compiled(f), "");
}

static void write_random_lines(const char *path, guint32 shared_seed, GRand *edits)
{
    static const char *const lines[] = {"", "a", "b", "- c", "! d", "--- 1,2 ----", "\te", "}"};
    g_autoptr(GRand) shared = g_rand_new_with_seed(shared_seed);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(shared, 1, 40); count > 0; count--) {
        const char *line = lines[g_rand_int_range(shared, 0, G_N_ELEMENTS(lines))];
        if (text->len == 0 || g_rand_int_range(edits, 0, 12) > 0)
            g_string_append_printf(text, "%s\n", line);
    }
    if (g_rand_int_range(edits, 0, 5) == 0)
        g_string_append(text, "unended");
    assert_true(g_file_set_contents_full(path, text->str, -1, 0, 0644, NULL));
}

TEST(random_context_diffs_apply_exactly)
{
    g_autoptr(Fixture) f = fixture_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    fixture_shell(f, "mkdir ../a ../b");
    for (guint32 i = 0; i < 200; i++) {
        write_random_lines(arena_printf(f->arena, "../a/%u", i), i, random);
        write_random_lines(arena_printf(f->arena, "../b/%u", i), i, random);
    }
    fixture_shell(f, "cd ..; diff -rc a b >patch || true");
    assert_string_equal(tree_of(f, "../a", "../patch"), tree_of(f, "../b", NULL));
}

TEST(a_mangled_patch_is_read_or_refused)
{
    static const char whole[] = "diff --git a/x b/x\n*** a/x\n--- b/x\n***************\n"
                                "*** 1,3 ****\n  a\n! b\n- c\n\\ No newline\n--- 1,2 ----\n"
                                "  a\n! d\n\\ No newline\n";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GString) text = g_string_new(whole);
        int at = g_rand_int_range(random, 0, sizeof whole - 1);
        g_string_erase(text, at, g_rand_int_range(random, 0, (int)sizeof whole - at));
        g_string_insert_c(text, at, "\n\\ 9!\377"[g_rand_int_range(random, 0, 6)]);
        g_autoptr(GError) error = NULL;
        const GPtrArray *diffs = patch_text_read(arena, text->str, text->len, &(bool){0}, &error);
        assert_true(diffs ? diffs->len <= 1 && !error : error != NULL);
    }
}

TEST(a_cover_letter_is_skipped_but_is_no_patch)
{
    static const char letter[] = "From: one@example.org\nSubject: [PATCH v4 00/12] Faster\n\nHi\n";
    g_autoptr(Fixture) f = fixture_new();
    assert_contains(refusal(f, letter)->message, "it is a cover letter");

    g_autoptr(GError) error = NULL;
    g_autoptr(GitStore) trees = git_store_open(f->cache, &error);
    const char *patch = fixture_diff(f, "sed -i 's/return 2;/return 3;/' " MAIN_C);
    const char *before = tree_of(f, ".", NULL);
    BuildSpec *spec = fixture_spec(f, ".");
    fixture_add_patch(f, spec, letter);
    fixture_add_patch(f, spec, patch);
    const char *after = patches_apply(trees, before, spec->patches, &error);
    assert_ok(error);
    fixture_shell(f, "sed -i 's/return 2;/return 3;/' " MAIN_C);
    assert_string_equal(after, tree_of(f, ".", NULL));
    assert_false(patch_is_cover_letter("[PATCH 10/12] x") ||
                 patch_is_cover_letter("Re: [PATCH 0/2]"));
}

TEST(what_mail_and_the_web_did_to_a_patch_is_named)
{
    g_autoptr(Fixture) f = fixture_new();
    fixture_shell(f, "printf '{\\n\\tint\\ta;\\n\\n\\ta = 1;\\n}\\n' >src/backend/tabs.c");
    g_autoptr(GString) patch =
        g_string_new(fixture_diff(f, "sed -i 's/a = 1/a = 2/' src/backend/tabs.c"));
    g_autoptr(GString) padded = g_string_new(patch->str), colored = g_string_new(patch->str);
    g_string_replace(padded, "\n", "  \n", 0);
    assert_contains(refusal(f, padded->str)->message, "padded with spaces");
    g_string_replace(colored, "\n", "\033[m\n\033[1m", 0);
    assert_contains(refusal(f, colored->str)->message, "color codes");
    g_string_replace(patch, "\t", "    ", 0);
    assert_contains(refusal(f, patch->str)->message, "its tabs became spaces");
    g_string_replace(patch, "    ", "\xc2\xa0\xc2\xa0\xc2\xa0 ", 0);
    assert_contains(refusal(f, patch->str)->message, "its tabs became spaces");
    g_string_replace(patch, "a = 1", "a = 0", 0);
    assert_lacks(refusal(f, patch->str)->message, "tabs");

    const char *mail =
        fixture_shell(f, "%s",
                      "cd ..; diff -u /dev/null pg/" MAIN_C
                      " | tee v1-0001-a.patch >v2-0002-a.patch;" MAIL_OF("v?-*.patch"));
    const GError *error = refusal(f, mail);
    assert_contains(error->message, "not numbered as one series");
    assert_string_equal(error_detail(error), "v1-0001-a.patch, v2-0002-a.patch");
    mail = fixture_shell(f, "%s", "cd ..; echo text >b.diff;" MAIL_OF("v1-*.patch b.diff"));
    assert_contains(refusal(f, mail)->message, "b.diff: it holds no diff");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_a_patch_gives_the_same_tree),
        cmocka_unit_test(a_new_file_without_prefixes_keeps_its_directory),
        cmocka_unit_test(nothing_is_reversed_skipped_or_fuzzed),
        cmocka_unit_test(random_context_diffs_apply_exactly),
        cmocka_unit_test(a_mangled_patch_is_read_or_refused),
        cmocka_unit_test(a_cover_letter_is_skipped_but_is_no_patch),
        cmocka_unit_test(what_mail_and_the_web_did_to_a_patch_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

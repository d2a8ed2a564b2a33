#include "tests/support/support.h"

#include "collector/blocks/changed_code.h"
#include "collector/process/child.h"
#include "collector/process/files.h"

static const char source[] =
    "void report(const char *text, int line);\n"
    "void other(const char *text, int line);\n"
    "#define LIMIT 90\n"
    "static const int table[] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
    "static inline int twice(int n) { return 2 * n; }\n"
    "/* here */\n"
    "__attribute__((noinline)) static int helper(int n) { static int sum; return sum += n; }\n"
    "int limited(int n) { return n > LIMIT; }\n"
    "int looks_up(int n) { return table[n] + helper(n); }\n"
    "int doubles(int n) { return twice(n); }\n"
    "double scales(double x) { return x * 1.5; }\n"
    "void complains(void) { report(\"bad\", __LINE__); }\n";

static GHashTable *compile(Arena *arena, const char *text)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    assert_true(g_file_set_contents(arena_printf(arena, "%s/file.c", directory), text, -1, NULL));
    int status = -1;
    g_spawn_sync(directory,
                 (char **)ARGV(COMPILER, "-O2", "-c", "-ffunction-sections", "-fdata-sections",
                               "-D__LINE__=0", "-w", "file.c"),
                 NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    assert_int_equal(status, 0);
    GHashTable *functions = compiled_functions_read(arena, directory);
    remove_tree(directory, NULL);
    return functions;
}

static void assert_edit_changes(const char *old, const char *new, const char *expected)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(source);
    assert_int_equal(g_string_replace(text, old, new, 0), 1);
    const GPtrArray *changed =
        compiled_functions_changed(arena, compile(arena, source), compile(arena, text->str));
    g_string_truncate(text, 0);
    foreach_ptr (const CompiledFunction, function, changed)
        g_string_append_printf(text, "%s:%s ", function->file, function->name);
    assert_string_equal(g_strchomp(text->str), expected);
}

TEST(a_macro_an_inline_function_or_a_constant_changes_its_users)
{
    assert_edit_changes("LIMIT 90", "LIMIT 10", "file.c:limited");
    assert_edit_changes("2 * n", "3 * n", "file.c:doubles");
    assert_edit_changes("9, 2", "9, 7", "file.c:looks_up");
    assert_edit_changes("1.5", "2.5", "file.c:scales");
    assert_edit_changes("report(\"bad\"", "other(\"bad\"", "file.c:complains");
}

TEST(what_only_moves_is_no_change)
{
    assert_edit_changes("/* here */", "\n\n\n", "");
    assert_edit_changes(
        "/* here */",
        "double added(double x) { static int sum; report(\"new\", sum++); return x * 7.5; }",
        "file.c:added");
}

TEST(the_callers_of_a_static_function_are_found)
{
    g_autoptr(Arena) arena = arena_new();
    GHashTable *all = compile(arena, source);
    GPtrArray *watched = arena_list(arena);
    g_ptr_array_add(watched, g_hash_table_lookup(all, "file.c:helper"));
    const GArray *calls = compiled_functions_add_callers(arena, all, watched);
    assert_int_equal(calls->len, 1);
    assert_string_equal(
        list_at(CompiledFunction, watched, g_array_index(calls, Call, 0).caller)->name, "looks_up");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_macro_an_inline_function_or_a_constant_changes_its_users),
        cmocka_unit_test(the_callers_of_a_static_function_are_found),
        cmocka_unit_test(what_only_moves_is_no_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/support/support.h"

#include "collector/suites/psql_script.h"

static GPtrArray *statements_of(Arena *arena, const char *text)
{
    GHashTable *data = arena_table(arena, g_str_hash, g_str_equal, NULL);
    g_hash_table_insert(data, "data/rows.data", "1\n2\n");
    GPtrArray *statements = arena_list(arena);
    psql_script_read(arena, &(PsqlScript){"t.sql", text, data, NULL}, statements);
    return statements;
}

/* Each as LINE:TEXT, with * for a new session and <DATA>, and | between them. */
static void assert_reads_as(const char *text, const char *expected)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) all = g_string_new(NULL);
    const GPtrArray *statements = statements_of(arena, text);
    foreach_ptr (const SqlStatement, statement, statements) {
        g_string_append_printf(all, "%s%s%d:%s", all->len > 0 ? "|" : "",
                               statement->start == IN_NEW_SESSION ? "*" : "", statement->line,
                               statement->text);
        if (statement->copy_data)
            g_string_append_printf(all, "<%s>", statement->copy_data);
    }
    assert_string_equal(all->str, expected);
}

TEST(only_a_semicolon_outside_of_everything_ends_a_statement)
{
    assert_reads_as(
        "-- a;\nSELECT ';', \"a;\", $x$;$$;$x$, E'\\';' /* ; /* ; */ ; */ + 1; SELECT\n2",
        "*2:SELECT ';', \"a;\", $x$;$$;$x$, E'\\';' /* ; /* ; */ ; */ + 1|2:SELECT\n2");
    assert_reads_as("CREATE RULE r AS ON x DO (a; b);\nSELECT 1\\; SELECT 2;",
                    "*1:CREATE RULE r AS ON x DO (a; b)|2:SELECT 1; SELECT 2");
    assert_reads_as("CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE 1 END; END; END;",
                    "*1:CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE 1 END; END|1:END");
}

TEST(variables_are_put_in_and_other_commands_passed_over)
{
    assert_reads_as("\\set v 'it' s\n\\d x\nSELECT :v, :'v', :\"v\", 1::v, :w \\gset\n\\c -\nEND;",
                    "*3:SELECT its, 'its', \"its\", 1::v, :w|*5:END");
}

TEST(copy_gets_its_data_from_the_script_or_from_the_suite)
{
    assert_reads_as("COPY t FROM stdin;\nit's\n\\.\nEND;", "*1:COPY t FROM stdin<it's\n>|4:END");
    assert_reads_as(
        "\\getenv here PG_ABS_SRCDIR\n\\set f :here '/data/rows.data'\nCOPY t FROM :'f' CSV;",
        "*3:COPY t FROM STDIN CSV<1\n2\n>");
    assert_reads_as("\\copy t from 'data/rows.data'\nCOPY t FROM '/etc/other';",
                    "*1:COPY t from STDIN<1\n2\n>|2:COPY t FROM '/etc/other'");
}

TEST(any_text_gives_statements_in_the_order_of_their_lines)
{
    static const char *const pieces[] = {
        "'", "\"", "$$", "$a$", "/*", "*/", "--",    "\n",       "\\",           ";",     ":",
        "(", ")",  "E'", " ",   "v",  "1.", "\\.\n", "\\set v ", "copy t from ", "stdin", "\xff"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 20); left > 0; left--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        const GPtrArray *statements = statements_of(arena, arena_string(arena, text->str));
        int line = 1;
        foreach_ptr (const SqlStatement, statement, statements) {
            assert_true(*statement->text && statement->line >= line);
            line = statement->line;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_semicolon_outside_of_everything_ends_a_statement),
        cmocka_unit_test(variables_are_put_in_and_other_commands_passed_over),
        cmocka_unit_test(copy_gets_its_data_from_the_script_or_from_the_suite),
        cmocka_unit_test(any_text_gives_statements_in_the_order_of_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

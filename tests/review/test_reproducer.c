#include "tests/support/support.h"

#include "analyzer/studies/review/cutting.h"
#include "analyzer/studies/review/prerequisites.h"
#include "analyzer/studies/review/reproducer.h"

/* The setup of the last of these statements, which | separates. One that begins with * is a new
 * session's. */
static void assert_setup(const char *suite, const char *expected)
{
    g_autoptr(Arena) arena = arena_new();
    g_auto(GStrv) texts = g_strsplit(suite, "|", -1);
    GPtrArray *statements = arena_list(arena);
    for (char **text = texts; *text; text++) {
        SqlStatement *statement = statement_of_text(arena, *text + (**text == '*'));
        statement->start = **text == '*' ? IN_NEW_SESSION : IN_SAME_SESSION;
        g_ptr_array_add(statements, statement);
    }
    GArray *counts = g_array_set_size(arena_array(arena, sizeof(StatementCount)), statements->len);
    const GPtrArray *setup =
        prerequisites_find(arena, suite_index_new(arena, statements, counts), statements->len - 1)
            .setup;
    g_autoptr(GString) all = g_string_new(NULL);
    foreach_ptr (const SqlStatement, statement, setup)
        g_string_append_printf(all, "%s%s", all->len > 0 ? "|" : "", statement->text);
    assert_string_equal(all->str, expected);
}

TEST(a_statement_needs_its_objects_and_theirs_as_they_are_by_then)
{
    assert_setup(
        "CREATE TABLE t (old int)|DROP TABLE t|CREATE TYPE k AS (x int)|CREATE TABLE u (x int)|"
        "CREATE TEMP TABLE t (x k)|CREATE INDEX gone ON t (x)|CREATE INDEX ON t (x)|"
        "INSERT INTO u VALUES (1)|DROP INDEX gone|BEGIN|DELETE FROM t|ROLLBACK|SELECT * FROM t",
        "CREATE TYPE k AS (x int)|CREATE TABLE t (x k)|CREATE INDEX ON t (x)");
    assert_setup(
        "CREATE TABLE p (x int)|CREATE TABLE c PARTITION OF p|INSERT INTO c VALUES (1)|TABLE p",
        "CREATE TABLE p (x int)|CREATE TABLE c PARTITION OF p|INSERT INTO c VALUES (1)");
}

TEST(a_type_needs_its_casts_and_operators)
{
    assert_setup(
        "CREATE TYPE k (input = i)|CREATE CAST (int4 AS k)|CREATE OPERATOR = (leftarg = k)|"
        "CREATE OPERATOR CLASS c FOR TYPE k|CREATE OPERATOR + (leftarg = z)|SELECT 1::k",
        "CREATE TYPE k (input = i)|CREATE CAST (int4 AS k)|CREATE OPERATOR = (leftarg = k)|"
        "CREATE OPERATOR CLASS c FOR TYPE k");
}

TEST(a_block_is_needed_if_it_may_fill_a_needed_table)
{
    assert_setup("CREATE TABLE t (x int)|CREATE TABLE u (x int)|DO 'INSERT INTO t'|DO 'INSERT INTO "
                 "u'|DO 'PERFORM t'|TABLE t",
                 "CREATE TABLE t (x int)|DO 'INSERT INTO t'");
    assert_setup("CREATE TABLE t (x int)|PREPARE p AS TABLE t|EXECUTE p", "CREATE TABLE t (x int)");
}

TEST(only_the_settings_that_are_in_force_are_needed)
{
    assert_setup(
        "SET early = 1|*SET a = 1|SET a = 2|SET b = 1|RESET b|BEGIN|SET LOCAL c = 1|COMMIT|"
        "BEGIN|SET LOCAL d = 1|SELECT 1",
        "SET a = 2|SET d = 1");
}

/* The files after that growth, with a table t (id, note) of 10 rows; or NULL if it does not apply.
 */
static const char *grown(Arena *arena, const char *query, const char *words, int size)
{
    TableShape table = {"t", "t", 10, arena_array(arena, sizeof(ColumnShape))};
    g_array_append_vals(
        table.columns,
        (ColumnShape[]){{"id", VALUES_WHOLE_NUMBERS, true}, {"note", VALUES_TEXT, false}}, 2);
    GPtrArray *setup = arena_list(arena);
    g_ptr_array_add(setup, statement_of_text(arena, "CREATE TABLE t (id int, note text)"));
    g_ptr_array_add(setup, statement_of_text(arena, "CREATE INDEX i ON t (id, lower(note))"));
    Reproducer reproducer = {statement_of_text(arena, query), setup, arena_list(arena),
                             .tables =
                                 g_array_append_val(arena_array(arena, sizeof(TableShape)), table)};
    for (int i = 0; i < GROWTHS; i++)
        reproducer.sizes[i] = strstr(growths[i].format, words) ? size : 0;
    TrialScript script;
    return reproducer_script(arena, &reproducer, &script)
               ? arena_printf(arena, "%s%s", script_init_text(arena, &script),
                              script_query_text(arena, &script))
               : NULL;
}

TEST(each_growth_enlarges_what_it_names)
{
    g_autoptr(Arena) arena = arena_new();
    assert_contains(grown(arena, "SELECT x IN (1, 2), '{a}', x IN (SELECT 1)", "lists", 2),
                    "SELECT x IN (101, 102, 1, 2), '{a,a}', x IN (SELECT 1);");
    assert_contains(grown(arena, "SELECT generate_series(f(1, 2), 10)", "series", 8),
                    "(f(1, 2), 80);");
    assert_contains(grown(arena, "SELECT '1'::numeric(5, 2), date '2000-01-01'", "evaluations", 9),
                    "SELECT (CASE WHEN g > 0 THEN '1' END)::numeric(5, 2), (CASE WHEN g > 0 THEN "
                    "'2000-01-01' END)::date\nFROM generate_series(1, 9) AS g OFFSET 8;");
    assert_contains(grown(arena, "TABLE t", "times the rows", 5),
                    "SELECT t.id + g.g * 100, t.note || g.g\nFROM t AS t, generate_series(1, 4)");
    assert_contains(grown(arena, "TABLE t", "each row %d", 5), "SELECT t.id + g.g * 100, t.note\n");
    assert_contains(grown(arena, "TABLE t", "partitions", 4),
                    "note text) PARTITION BY HASH (id);\nDO");
    assert_contains(grown(arena, "TABLE t", "numeric", 1), "(id numeric, note text);");
    assert_null(grown(arena, "TABLE t", "lists", 2));
}

TEST(conditions_constants_and_objects_are_multiplied)
{
    g_autoptr(Arena) arena = arena_new();
    assert_contains(grown(arena, "DELETE FROM t WHERE id = 1 RETURNING id", "alternatives", 2),
                    "WHERE id = 101 OR id = 1 RETURNING");
    assert_contains(grown(arena, "SELECT f('a''b', 'c')", "a constant", 2), "f('a''ba''b', 'c')");
    assert_contains(grown(arena, "SELECT '-1.25'", "a constant", 3), "'-1.252525'");
    assert_contains(grown(arena, "SELECT f('a', 'b')", "different values", 9),
                    "f(('a' || g), 'b')\nFROM");
    assert_contains(grown(arena, "SELECT 'a'", "evaluations", 9),
                    "SELECT (CASE WHEN g > 0 THEN 'a' END)\n");
    assert_contains(grown(arena, "CREATE TABLE s.u (x int)", "such statements", 5),
                    "1..5 LOOP\n  EXECUTE $sql$CREATE TABLE s.u_$sql$ || i || $sql$ (x int)$sql$;");
    assert_contains(grown(arena, "TABLE t", "other objects", 5),
                    "1..4 LOOP\n  EXECUTE $sql$CREATE INDEX i_$sql$ || i");
    assert_contains(grown(arena, "TABLE t", "more keys", 1), "(id, lower(note), lower(note));");
    assert_non_null(grown(arena, "SELECT 1::int", "prepared", 1));
    assert_null(grown(arena, "SELECT 'a:b'", "prepared", 1));
}

TEST(no_growth_reads_outside_any_text)
{
    static const char *const words[] = {
        "SELECT", "CREATE", "TABLE",  "INDEX", "COPY",  "FROM", "STDIN", "WHERE", "IN", "VALUES",
        "NOTIFY", "IF",     "repeat", "t",     "(",     ")",    "[",     "]",     ",",  ".",
        "::",     "1",      "'",      "''",    "'{1}'", "'2'",  "$$",    "\"",    "int"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int applied = 0;
    for (int trial = 0; trial < 3000; trial++) {
        g_autoptr(Arena) arena = arena_new();
        const char *text = words[g_rand_int_range(random, 0, 5)];
        for (int count = g_rand_int_range(random, 0, 8); count > 0; count--)
            text = arena_printf(arena, "%s %s", text,
                                words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
        GPtrArray *setup = arena_list(arena);
        g_ptr_array_add(setup, statement_of_text(arena, text));
        for (int i = 0; i < GROWTHS; i++) {
            Reproducer reproducer = {.query = setup->pdata[0],
                                     .setup = setup,
                                     .session = arena_list(arena),
                                     .tables = arena_array(arena, sizeof(TableShape))};
            reproducer.sizes[i] = 3;
            cut_columns(arena, &reproducer);
            TrialScript script;
            applied += reproducer_script(arena, &reproducer, &script);
        }
    }
    assert_true(applied > 3000);
}

TEST(a_copy_reads_a_file_that_the_init_writes)
{
    g_autoptr(Arena) arena = arena_new();
    const char *files = grown(arena, "COPY t (id) FROM stdin CSV", "repetitions", 2);
    assert_contains(files, "COPY (SELECT id FROM t) TO ");
    assert_contains(files, "BEGIN;\nCOPY t (id) FROM 'reproducer.data' CSV;\nROLLBACK;");
    assert_contains(grown(arena, "COPY t TO STDOUT", "repetitions", 2), "TO '/dev/null';");
}

TEST(copied_data_is_cut_to_the_columns_that_are_named_and_can_be_mailed)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *setup = arena_list(arena);
    g_ptr_array_add(setup,
                    statement_of_text(arena, "CREATE TABLE t (a int, b numeric(5, 2), c text)"));
    g_ptr_array_add(setup, statement_of_text(arena, "COPY t FROM STDIN"));
    list_at(SqlStatement, setup, 1)->copy_data = "1\t2\tx\n3\t4\t\n5\t6\tz\n7\t8\tw\n";
    Reproducer reproducer = {.query = statement_of_text(arena, "SELECT b, C FROM t"),
                             .setup = setup,
                             .session = arena_list(arena)};
    assert_true(cut_columns(arena, &reproducer));
    assert_int_equal(cut_rows(arena, &reproducer, 2), 2);
    TrialScript script;
    assert_true(reproducer_script(arena, &reproducer, &script));
    assert_string_equal(script_init_text(arena, &script),
                        "CREATE TABLE t (b numeric(5, 2), c text);\nCOPY t FROM STDIN (DELIMITER "
                        "'|');\n2|x\n4|\n\\.\nVACUUM (FREEZE, ANALYZE);\n");
}

TEST(a_query_that_writes_is_rolled_back)
{
    g_autoptr(Arena) arena = arena_new();
    assert_contains(grown(arena, "WITH d AS (DELETE FROM t) SELECT 1", "repetitions", 2),
                    "BEGIN;\nWITH");
    assert_contains(grown(arena, "TABLE t", "dead", 2), "TABLE t;\nROLLBACK;\n");
    assert_lacks(grown(arena, "TABLE t", "repetitions", 2), "BEGIN");
    assert_lacks(grown(arena, "VACUUM t", "repetitions", 2), "BEGIN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_statement_needs_its_objects_and_theirs_as_they_are_by_then),
        cmocka_unit_test(a_type_needs_its_casts_and_operators),
        cmocka_unit_test(only_the_settings_that_are_in_force_are_needed),
        cmocka_unit_test(each_growth_enlarges_what_it_names),
        cmocka_unit_test(a_block_is_needed_if_it_may_fill_a_needed_table),
        cmocka_unit_test(conditions_constants_and_objects_are_multiplied),
        cmocka_unit_test(no_growth_reads_outside_any_text),
        cmocka_unit_test(a_copy_reads_a_file_that_the_init_writes),
        cmocka_unit_test(copied_data_is_cut_to_the_columns_that_are_named_and_can_be_mailed),
        cmocka_unit_test(a_query_that_writes_is_rolled_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A search against made-up builds, in which a list costs its length on base and its square on new.
 */
#include "tests/support/support.h"

#include "analyzer/studies/review/search.h"

static const char *const suite[] = {"CREATE TABLE t (x int)", "INSERT INTO t VALUES (1)",
                                    "SELECT 'flaky'", "SELECT x IN (1, 2, 3) FROM t",
                                    "SELECT 'fragile', ARRAY[1]"};
enum { FLAKY = 2, SLOWED = 3, FRAGILE = 4 };

typedef struct {
    Trier trier;
    Arena *arena;
    int trials; /* each takes a tenth of a second */
} World;

static TrialOutcome outcome_of(Arena *arena, const TrialScript *script, bool is_new)
{
    const char *query = script_query_text(arena, script);
    double length = 0;
    for (const char *at = query; *at; at++)
        length += *at == ',';
    bool is_slowed = strstr(query, " IN ");
    TrialOutcome outcome = {arena_array(arena, sizeof(guint)),
                            {.blocks = 5000 + 50 * length, .changed_blocks = is_new ? 10 : 0},
                            .tables = arena_array(arena, sizeof(TableShape))};
    outcome.count.blocks += is_new && is_slowed ? 20 * length * length : 0;
    if (is_slowed && !strstr(script_init_text(arena, script), "CREATE TABLE"))
        outcome.count.outcome = STATEMENT_FAILED;
    if (is_new && strstr(query, "fragile") && length > 10)
        outcome.count.outcome = STATEMENT_CRASHED;
    return outcome;
}

static bool run(Trier *trier, const TrialScript *script, TrialOutcome *base, TrialOutcome *new,
                GError **error G_GNUC_UNUSED)
{
    World *world = (World *)trier;
    world->trials++;
    *base = outcome_of(world->arena, script, false);
    *new = outcome_of(world->arena, script, true);
    return true;
}

static double seconds(Trier *trier)
{
    return ((World *)trier)->trials / 10.0;
}

static void search(Spec *spec, double max_seconds)
{
    Arena *arena = spec->arena;
    if (!spec->review) {
        Cell *base = spec_add_cell(spec);
        spec->review = review_new(arena, base, spec_add_cell(spec));
    }
    spec->review->max_seconds = max_seconds;
    GPtrArray *statements = arena_list(arena);
    Replay base = {arena_array(arena, sizeof(StatementCount)), arena_array(arena, sizeof(Reach))};
    Replay new = {arena_array(arena, sizeof(StatementCount)), base.reach};
    for (guint i = 0; i < G_N_ELEMENTS(suite); i++) {
        SqlStatement *statement = statement_of_text(arena, suite[i]);
        statement->file = "sql/test.sql";
        statement->line = (int)i;
        g_ptr_array_add(statements, statement);
        StatementCount count = {.blocks = 5000};
        g_array_append_val(base.counts, count);
        count.blocks += i == FLAKY ? 2000 : i == SLOWED ? 80 : 0;
        count.changed_blocks = i >= FLAKY ? 10 : 0;
        g_array_append_val(new.counts, count);
    }
    World world = {{run, seconds}, arena, 0};
    assert_true(
        review_search(spec,
                      &(SearchInput){{statements, &base, &new, 0, arena_array(arena, sizeof(Call))},
                                     arena_list(arena)},
                      &world.trier, NULL));
}

TEST(the_growth_that_widens_the_gap_is_followed_and_the_rest_is_shrunk)
{
    g_autoptr(Spec) spec = spec_new();
    search(spec, 1000);
    assert_true(spec->review->is_exhausted);
    assert_int_equal(spec->groups->len, 1);
    const ReviewWorkload *found = spec->review->workloads->pdata[0];
    assert_string_equal(found->origin, "sql/test.sql:3");
    assert_string_equal(found->grown, "lists 1024 times as long");
    assert_string_equal(review_workload_init(found)->data,
                        "CREATE TABLE t (x int);\nVACUUM (FREEZE, ANALYZE);\n");
    assert_int_equal(found->curve->len, 4);
    assert_near(list_at(GrowthPoint, found->curve, 3)->new /
                    list_at(GrowthPoint, found->curve, 2)->new,
                4, 0.1);
}

TEST(a_crash_is_reported_once_and_the_search_goes_on)
{
    g_autoptr(Spec) spec = spec_new();
    search(spec, 1000);
    assert_int_equal(spec->review->incidents->len, 1);
    const ReviewIncident *incident = spec->review->incidents->pdata[0];
    assert_true(incident->crashed);
    assert_contains(incident->sql, "'fragile', ARRAY[101, ");
    assert_int_equal(spec->review->tried->len, FRAGILE - FLAKY + 1);
}

TEST(more_time_goes_to_the_statements_that_are_left)
{
    g_autoptr(Spec) spec = spec_new();
    search(spec, 0.1);
    assert_int_equal(spec->review->tried->len, 1);
    assert_false(spec->review->is_exhausted || review_has_more_to_search(spec->review));
    search(spec, 1000);
    assert_int_equal(spec->review->tried->len, FRAGILE - FLAKY + 1);
    assert_int_equal(spec->review->workloads->len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_growth_that_widens_the_gap_is_followed_and_the_rest_is_shrunk),
        cmocka_unit_test(a_crash_is_reported_once_and_the_search_goes_on),
        cmocka_unit_test(more_time_goes_to_the_statements_that_are_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

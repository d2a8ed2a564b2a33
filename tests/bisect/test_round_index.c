/* How rounds are filed by cell and by pair, on a made-up history of four cells. */
#include "tests/support/support.h"

#include "analyzer/stats/round_index.h"
#include "model/observed/names.h"
#include "tests/bisect/world.h"

static const Cell *cell(const BisectWorld *world, guint index)
{
    return world->spec->cells->pdata[index];
}

/* `cells` has a digit for each cell that runs. */
static Round *add_round(BisectWorld *world, const char *cells, const char *purpose)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (; *cells; cells++)
        g_ptr_array_add(list, (void *)cell(world, (guint)g_ascii_digit_value(*cells)));
    RoundRequest request = {.cells = list, .number = (int)world->observations->rounds->len};
    Executor *executor = world_executor(world);
    Round *round = executor->run_round(executor, &request, NULL);
    if (purpose)
        dict_set(round->facts, FACT_PURPOSE, purpose);
    g_ptr_array_add(world->observations->rounds, round);
    return round;
}

static void blame(Round *round, const char *failed_cell, bool transient)
{
    round->discarded = transient ? "it crashed" : "it does not build";
    dict_set(round->facts, FACT_FAILED_CELL, failed_cell);
    if (transient)
        dict_set(round->facts, FACT_TRANSIENT, "yes");
}

static RoundIndex *empty_index(const BisectWorld *world)
{
    return round_index_new(world->spec->arena, world->spec, world->observations);
}

TEST(a_pair_has_the_same_rounds_whether_it_is_looked_up_before_or_after_them)
{
    g_autoptr(BisectWorld) world = bisect_world_new(3, 1);
    add_round(world, "01", "search");
    const Round *last_sound = add_round(world, "01", "search");
    add_round(world, "01", "check");
    add_round(world, "02", "search");
    add_round(world, "0123", NULL);
    add_round(world, "01", "search")->discarded = "the machine was suspended";
    blame(add_round(world, "01", "search"), "1", true);
    for (int early = false; early <= true; early++) {
        RoundIndex *index = empty_index(world);
        if (!early)
            round_index_update(index);
        const PairRounds *search =
            round_index_pair(index, cell(world, 0), cell(world, 1), "search");
        const PairRounds *any = round_index_pair(index, cell(world, 0), cell(world, 1), NULL);
        const PairRounds *alone = round_index_pair(index, cell(world, 2), cell(world, 2), NULL);
        round_index_update(index);
        assert_int_equal(search->rounds->len, 4);
        assert_int_equal(search->sound, 2);
        assert_int_equal(search->failed, 1);
        assert_ptr_equal(search->last_sound, last_sound);
        assert_near(search->load_seconds, 4, 1e-9);
        assert_int_equal(any->rounds->len, 6);
        assert_int_equal(alone->rounds->len, 2);
        assert_ptr_equal(round_index_pair_of(index, last_sound), search);
        /* Those three, and the two others that were measured on purpose. */
        assert_int_equal(index->pairs->len, 5);

        g_autoptr(Pairing) pairing = pair_rounds_pairing(search);
        assert_int_equal(pairing->count, 2);
        assert_int_equal(pairing->discards->len, 2);
    }
}

static bool is_a_search(const Round *round, void *context G_GNUC_UNUSED)
{
    return round_is_for(round, "search");
}

TEST(wanted_rounds_are_read_one_at_a_time)
{
    g_autoptr(BisectWorld) world = bisect_world_new(3, 1);
    blame(add_round(world, "01", "check"), "1", false);
    const Round *first = add_round(world, "02", "search");
    const Round *second = add_round(world, "02", "search");
    RoundIndex *index = empty_index(world);
    index->wanted = is_a_search;
    assert_ptr_equal(round_index_read(index), first);
    assert_int_equal(round_index_pair_of(index, first)->sound, 1);
    assert_ptr_equal(round_index_read(index), second);
    assert_null(round_index_read(index));
    assert_null(round_index_ruled_out(index, cell(world, 1)));
    const Round *third = add_round(world, "02", "search");
    assert_ptr_equal(round_index_read(index), third);
}

TEST(a_cell_is_ruled_out_by_a_lasting_failure_or_by_several_in_a_row)
{
    g_autoptr(BisectWorld) world = bisect_world_new(3, 1);
    RoundIndex *index = empty_index(world);
    blame(add_round(world, "02", NULL), "2", false);
    blame(add_round(world, "01", NULL), "1", true);
    add_round(world, "01", NULL);
    for (int failures = 0; failures < MOST_FAILURES; failures++) {
        round_index_update(index);
        assert_null(round_index_ruled_out(index, cell(world, 1)));
        assert_non_null(index->cells[1].last_failure);
        blame(add_round(world, "01", NULL), "1", true);
    }
    round_index_update(index);
    assert_null(round_index_ruled_out(index, cell(world, 0)));
    assert_string_equal(round_index_ruled_out(index, cell(world, 1)), "it crashed");
    assert_string_equal(round_index_ruled_out(index, cell(world, 2)), "it does not build");

    RoundIndex *retrying = empty_index(world);
    retrying->failures_from = 1;
    round_index_update(retrying);
    assert_null(round_index_ruled_out(retrying, cell(world, 2)));
}

TEST(facts_about_cells_that_do_not_exist_are_ignored)
{
    g_autoptr(BisectWorld) world = bisect_world_new(3, 1);
    Round *round = add_round(world, "01", "search");
    blame(round, "4000000", false);
    dict_set(round->facts, PREFIX_INSTALL "4000000", "made up");
    dict_set(round->facts, PREFIX_INSTALL "x", "made up");
    dict_set(round->facts, PREFIX_INSTALL "1", "digest");
    const RoundIndex *index = round_index_of(world->spec->arena, world->spec, world->observations);
    assert_null(index->cells[0].install);
    assert_string_equal(index->cells[1].install, "digest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pair_has_the_same_rounds_whether_it_is_looked_up_before_or_after_them),
        cmocka_unit_test(wanted_rounds_are_read_one_at_a_time),
        cmocka_unit_test(a_cell_is_ruled_out_by_a_lasting_failure_or_by_several_in_a_row),
        cmocka_unit_test(facts_about_cells_that_do_not_exist_are_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

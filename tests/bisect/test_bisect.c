/* What a search answers, for each kind of history. */
#include "tests/support/support.h"

#include "model/history.h"
#include "tests/bisect/world.h"

enum { SEEDS = 40, MOST = 37 };

typedef void PlantTruth(BisectWorld *world);
typedef bool AnswerCheck(const Bisection *bisection);

static int count_right(PlantTruth *make, AnswerCheck *is_right)
{
    int right = 0;
    int rounds = 0;
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(BisectWorld) world = bisect_world_new(64, seed);
        make(world);
        g_autoptr(Findings) findings = world_bisect(world);
        assert_true(findings->bisection->finished);
        right += is_right(findings->bisection);
        rounds += findings->bisection->rounds;
    }
    print_message("%d of %d right, in %d rounds each\n", right, SEEDS, rounds / SEEDS);
    return right;
}

static void nothing(BisectWorld *world G_GNUC_UNUSED)
{
}

static bool is_no_change(const Bisection *bisection)
{
    return bisection->status == BISECT_NO_CHANGE && bisection->visited->len == 0;
}

static void nothing_but_noise(BisectWorld *world)
{
    world->simulation.noise = 0.02;
}

static bool is_undecided(const Bisection *bisection)
{
    return bisection->status == BISECT_UNDECIDED && bisection->visited->len == 0;
}

TEST(ends_that_do_not_differ_are_not_searched)
{
    assert_between(count_right(nothing, is_no_change), MOST, SEEDS);
    /* The interval then reaches about two margins. */
    assert_between(count_right(nothing_but_noise, is_undecided), 0.85 * SEEDS, SEEDS);
}

static void large_jump(BisectWorld *world)
{
    world_plant(world, 41, world->us[LOCK], 1.5);
    world->broken[32] = world->broken[47] = true;
}

static bool is_41(const Bisection *bisection)
{
    return culprit_of(bisection, 0) == 41 && bisection->causes->len == 1;
}

static bool is_41_by_lock(const Bisection *bisection)
{
    return is_41(bisection) && bisection->status == BISECT_FOUND &&
           g_ptr_array_find(bisection->signal->names, g_intern_string("Lock"), NULL) &&
           g_array_index(bisection->causes, BisectCause, 0).share_pct.value > 75;
}

TEST(a_large_jump_is_found_past_broken_commits)
{
    assert_between(count_right(large_jump, is_41_by_lock), MOST, SEEDS);
}

static void jump_from_next_to_nothing(BisectWorld *world)
{
    world_plant(world, 0, world->us[LOCK], -0.293);
    world_plant(world, 41, world->us[LOCK], 1.5);
}

TEST(a_round_without_a_sample_of_the_function_counts_as_zero)
{
    assert_between(count_right(jump_from_next_to_nothing, is_41_by_lock), MOST, SEEDS);
}

static void speed_up(BisectWorld *world)
{
    world_plant(world, 41, world->us[SCAN], -0.8);
}

static void small_jump(BisectWorld *world)
{
    world_plant(world, 41, world->us[LOCK], 0.3);
}

static void unprofiled(BisectWorld *world)
{
    world_plant(world, 41, world->unsampled_us, 0.7);
    world->simulation.functions = NULL;
    world->simulation.shape = NOISE_T3;
}

TEST(so_are_a_speed_up_a_small_jump_and_one_without_profiles)
{
    assert_between(count_right(speed_up, is_41), MOST, SEEDS);
    assert_between(count_right(small_jump, is_41), MOST, SEEDS);
    assert_between(count_right(unprofiled, is_41), MOST, SEEDS);
}

static void offset_jump(BisectWorld *world)
{
    world_plant(world, 41, world->us[LOCK], 0.5);
    world_plant(world, 41, world->unsampled_us, -0.5);
    ((History *)world->spec->history)->metric = "Lock";
}

static bool is_function_only(const Bisection *bisection)
{
    return is_41(bisection) && bisection->status == BISECT_FUNCTION_ONLY;
}

TEST(a_jump_that_tps_and_cpu_do_not_show_is_function_only)
{
    assert_between(count_right(offset_jump, is_function_only), MOST, SEEDS);
}

static void two_jumps(BisectWorld *world)
{
    world_plant(world, 12, world->us[LOCK], 1.5);
    world_plant(world, 41, world->us[SCAN], 1.5);
}

static void unequal_jumps(BisectWorld *world)
{
    world_plant(world, 12, world->us[LOCK], 0.8);
    world_plant(world, 41, world->us[LOCK], 2);
}

static bool is_both(const Bisection *bisection)
{
    return bisection->causes->len == 2 &&
           culprit_of(bisection, 0) + culprit_of(bisection, 1) == 53 &&
           (culprit_of(bisection, 0) == 12 || culprit_of(bisection, 0) == 41);
}

static bool is_both_larger_first(const Bisection *bisection)
{
    return is_both(bisection) && culprit_of(bisection, 0) == 41;
}

TEST(two_jumps_are_both_found)
{
    assert_between(count_right(two_jumps, is_both), MOST, SEEDS);
    assert_between(count_right(unequal_jumps, is_both_larger_first), 0.75 * SEEDS, SEEDS);
}

static void drift(BisectWorld *world)
{
    for (int commit = 1; commit <= 64; commit++)
        world_plant(world, commit, world->us[LOCK], 2.0 / 64);
}

static bool is_drift(const Bisection *bisection)
{
    return bisection->status == BISECT_DRIFT;
}

TEST(a_drift_has_no_culprit)
{
    assert_between(count_right(drift, is_drift), 0.85 * SEEDS, SEEDS);
}

static void move(BisectWorld *world, int commit, int from, int to, double us)
{
    world_plant(world, commit, world->us[from], -us);
    world_plant(world, commit, world->us[to], us);
}

static void moved_work_first(BisectWorld *world)
{
    move(world, 20, ALLOC, ALLOC_HELPER, 0.6);
    world_plant(world, 41, world->us[LOCK], 1.5);
}

static void renamed_and_back(BisectWorld *world)
{
    move(world, 25, LOCK, LOCK_ALIAS, 0.3);
    world_plant(world, 41, world->us[LOCK_ALIAS], 1.5);
    move(world, 55, LOCK_ALIAS, LOCK, 1.8);
}

TEST(work_that_only_moved_is_not_blamed)
{
    assert_between(count_right(renamed_and_back, is_41), MOST, SEEDS);
    assert_between(count_right(moved_work_first, is_41), MOST, SEEDS);
}

static void renamed(BisectWorld *world)
{
    move(world, 20, LOCK, LOCK_ALIAS, 0.3);
    world_plant(world, 41, world->us[LOCK_ALIAS], 0.6);
    ((History *)world->spec->history)->metric = "LockAlias";
}

TEST(a_jump_that_is_confirmed_as_moved_work_has_no_culprit)
{
    assert_between(count_right(renamed, is_41), 0.85 * SEEDS, SEEDS);
}

static void jump_in_broken_run(BisectWorld *world)
{
    world_plant(world, 41, world->us[LOCK], 1.5);
    world->broken[40] = world->broken[41] = true;
}

static bool is_40_to_42(const Bisection *bisection)
{
    const GArray *candidates = bisection->candidates;
    return bisection->status == BISECT_RANGE && candidates->len == 3 &&
           g_array_index(candidates, ReportedCommit, 0).position == 40;
}

static void jump_in_long_broken_run(BisectWorld *world)
{
    world_plant(world, 41, world->us[LOCK], 1.5);
    for (int commit = 15; commit < 55; commit++)
        world->broken[commit] = true;
}

static bool is_15_to_55_soon(const Bisection *bisection)
{
    return bisection->status == BISECT_RANGE && bisection->visited->len < 25 &&
           bisection->candidates->len >= 41 && bisection->candidates->len < 50;
}

TEST(commits_that_do_not_build_give_a_range)
{
    assert_between(count_right(jump_in_broken_run, is_40_to_42), MOST, SEEDS);
    assert_between(count_right(jump_in_long_broken_run, is_15_to_55_soon), MOST, SEEDS);
}

/* 31 to 49 part from 10, and 50 merges them into 30. */
static void add_branch(BisectWorld *world)
{
    world_set_parents(world, 31, 10, -1);
    world_set_parents(world, 50, 30, 49);
}

static void jump_on_a_branch(BisectWorld *world)
{
    add_branch(world);
    world_plant(world, 41, world->us[LOCK], 1.5);
}

static void jump_in_a_merge(BisectWorld *world)
{
    add_branch(world);
    world_plant(world, 50, world->us[LOCK], 1.5);
}

/* As git lists it: nothing links the good end to where the branch parted. */
static void jump_on_an_older_branch(BisectWorld *world)
{
    jump_on_a_branch(world);
    Cell *good = world->spec->cells->pdata[11];
    g_ptr_array_set_size(history_entry(world->spec, good)->parents, 0);
    list_at(GPtrArray, world->spec->groups, 0)->pdata[0] = good;
    g_ptr_array_set_size(history_entry(world->spec, world->spec->cells->pdata[10])->parents, 0);
}

static bool is_the_merge(const Bisection *bisection)
{
    return culprit_of(bisection, 0) == 50;
}

TEST(a_merge_is_blamed_only_if_its_branch_is_not)
{
    assert_between(count_right(jump_on_a_branch, is_41_by_lock), MOST, SEEDS);
    assert_between(count_right(jump_on_an_older_branch, is_41_by_lock), MOST, SEEDS);
    assert_between(count_right(jump_in_a_merge, is_the_merge), MOST, SEEDS);
}

static void suspect_only(BisectWorld *world, int first, int last)
{
    world_plant(world, 41, world->us[LOCK], 1.5);
    for (int commit = 0; commit <= 64; commit++)
        list_at(HistoryEntry, world->spec->history->entries, commit)->unlikely =
            commit < first || commit > last;
}

static void right_paths(BisectWorld *world)
{
    suspect_only(world, 40, 43);
}

static void wrong_paths(BisectWorld *world)
{
    suspect_only(world, 7, 7);
}

static bool is_41_after_few_commits(const Bisection *bisection)
{
    return is_41(bisection) && bisection->visited->len <= 4;
}

TEST(suspected_paths_shorten_the_search_and_cannot_mislead_it)
{
    assert_between(count_right(right_paths, is_41_after_few_commits), MOST, SEEDS);
    assert_between(count_right(wrong_paths, is_41), MOST, SEEDS);
}

static void one_counted_instruction(BisectWorld *world)
{
    world->spec->counting = COUNT_ONLY;
    world->spec->margin_pct = COUNTED_MARGIN_PCT;
    ((History *)world->spec->history)->metric = "instructions";
    world_plant(world, 41, world->us[LOCK], 0.001);
}

static bool is_commit_41(const Bisection *bisection)
{
    return bisection->status == BISECT_FOUND && culprit_of(bisection, 0) == 41;
}

TEST(counting_finds_one_instruction)
{
    assert_int_equal(count_right(one_counted_instruction, is_commit_41), SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ends_that_do_not_differ_are_not_searched),
        cmocka_unit_test(a_large_jump_is_found_past_broken_commits),
        cmocka_unit_test(a_round_without_a_sample_of_the_function_counts_as_zero),
        cmocka_unit_test(so_are_a_speed_up_a_small_jump_and_one_without_profiles),
        cmocka_unit_test(a_jump_that_tps_and_cpu_do_not_show_is_function_only),
        cmocka_unit_test(two_jumps_are_both_found),
        cmocka_unit_test(a_drift_has_no_culprit),
        cmocka_unit_test(work_that_only_moved_is_not_blamed),
        cmocka_unit_test(commits_that_do_not_build_give_a_range),
        cmocka_unit_test(a_merge_is_blamed_only_if_its_branch_is_not),
        cmocka_unit_test(suspected_paths_shorten_the_search_and_cannot_mislead_it),
        cmocka_unit_test(a_jump_that_is_confirmed_as_moved_work_has_no_culprit),
        cmocka_unit_test(counting_finds_one_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

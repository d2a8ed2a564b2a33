/* How a search uses what each commit is known to change. */
#include "tests/support/support.h"

#include "reports/document.h"
#include "reports/documents/bisect/bisect.h"
#include "tests/bisect/world.h"

enum { COMMITS = 200, SEEDS = 12 };

static BisectWorld *world_with_culprit(int culprit, guint32 seed)
{
    BisectWorld *world = bisect_world_new(COMMITS, seed);
    world_set_unrelated_changes(world);
    world_plant(world, culprit, world->us[LOCK], 1.5);
    return world;
}

/* Returns how many builds it took. */
static int assert_finds(BisectWorld *world, int culprit)
{
    g_autoptr(Findings) findings = world_bisect(world);
    assert_int_equal(findings->bisection->status, BISECT_FOUND);
    assert_int_equal(findings->bisection->causes->len, 1);
    assert_int_equal(culprit_of(findings->bisection, 0), culprit);
    return findings->bisection->builds;
}

TEST(a_commit_that_edits_the_blamed_function_is_tried_at_once)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        int culprit = 7 + 16 * (int)seed;
        g_autoptr(BisectWorld) world = world_with_culprit(culprit, seed);
        world_set_changes(world, culprit, WORLD_FILE, "Lock");
        assert_int_equal(assert_finds(world, culprit), 4);
    }
}

TEST(a_commit_that_edits_its_caller_or_its_file_is_suspected_too)
{
    g_autoptr(BisectWorld) by_caller = world_with_culprit(77, 1);
    world_set_changes(by_caller, 77, "src/backend/elsewhere.c", "loop");
    assert_between(assert_finds(by_caller, 77), 4, 5);
    g_autoptr(BisectWorld) by_file = world_with_culprit(77, 1);
    world_set_changes(by_file, 77, WORLD_FILE, NULL);
    assert_between(assert_finds(by_file, 77), 4, 5);
}

/* Halving the others' chances first would take several builds. */
TEST(a_suspect_among_several_is_followed_by_its_parent)
{
    g_autoptr(BisectWorld) world = world_with_culprit(120, 1);
    world_set_changes(world, 120, WORLD_FILE, NULL);
    world_set_changes(world, 40, WORLD_FILE, NULL);
    world_set_changes(world, 180, WORLD_FILE, NULL);
    assert_int_equal(assert_finds(world, 120), 4);
}

TEST(wrong_hints_cost_builds_and_not_the_answer)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        int culprit = 7 + 16 * (int)seed;
        g_autoptr(BisectWorld) world = world_with_culprit(culprit, seed);
        for (int innocent = culprit - 4; innocent <= culprit + 4; innocent++)
            world_set_changes(world, innocent, WORLD_FILE, "Lock");
        world_set_changes(world, culprit, "src/bin/psql/common.c", NULL);
        assert_finds(world, culprit);
    }
}

/* One level cannot outweigh such a prior, and the answer was a range of the two commits. */
TEST(a_wrong_hint_or_path_next_to_the_culprit_does_not_blur_the_answer)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        int innocent = seed % 2 ? 99 : 101;
        g_autoptr(BisectWorld) hinted = world_with_culprit(100, seed);
        world_set_changes(hinted, innocent, WORLD_FILE, "Lock");
        assert_finds(hinted, 100);

        g_autoptr(BisectWorld) with_paths = world_with_culprit(100, seed);
        foreach_ptr (HistoryEntry, entry, with_paths->spec->history->entries)
            entry->unlikely = (int)foreach_index(entry) % 10 != innocent % 10;
        assert_finds(with_paths, 100);
    }
}

TEST(the_users_paths_are_tried_before_any_hint)
{
    g_autoptr(BisectWorld) world = world_with_culprit(150, 1);
    world_set_changes(world, 20, WORLD_FILE, "Lock");
    foreach_ptr (HistoryEntry, entry, world->spec->history->entries)
        entry->unlikely = foreach_index(entry) != 150;
    assert_int_equal(assert_finds(world, 150), 4);
}

TEST(commits_that_change_nothing_are_never_built)
{
    g_autoptr(BisectWorld) world = world_with_culprit(120, 1);
    for (int commit = 1; commit <= COMMITS; commit++)
        if (commit != 60 && commit != 120)
            world_set_changes(world, commit, NULL, NULL);
    assert_int_equal(assert_finds(world, 120), 4);
    g_autoptr(Findings) findings = world_bisect(world);
    assert_int_equal(g_array_index(findings->bisection->causes, BisectCause, 0).before.position,
                     60);
}

TEST(a_merge_is_entered_across_commits_that_change_nothing)
{
    g_autoptr(BisectWorld) world = bisect_world_new(8, 1);
    world_set_unrelated_changes(world);
    world_set_parents(world, 5, 1, -1); /* 2 to 4 are a branch from 1, which 7 merges */
    world_set_parents(world, 7, 6, 4);
    world_set_changes(world, 6, NULL, NULL);
    world_plant(world, 3, world->us[LOCK], 1.5);
    assert_finds(world, 3);
}

TEST(a_step_that_compiles_little_is_preferred)
{
    g_autoptr(BisectWorld) world = world_with_culprit(50, 1);
    for (int commit = 96; commit <= COMMITS; commit++)
        world_set_changes(world, commit, "src/include/postgres.h", NULL);
    g_autoptr(Findings) findings = world_bisect(world);
    const VisitedCommit *first = &g_array_index(findings->bisection->visited, VisitedCommit, 1);
    assert_between(first->commit.position, 80, 95);
}

TEST(the_answer_lists_what_the_culprit_changes)
{
    g_autoptr(BisectWorld) world = world_with_culprit(9, 1);
    world_set_changes(world, 9, WORLD_FILE, "Scan");
    g_ptr_array_add(history_entry(world->spec, world->spec->cells->pdata[9])->changes->functions,
                    "Lock");
    g_autoptr(Findings) findings = world_bisect(world);
    g_autofree char *sentence = document_plain(changes_sentence(
        findings->arena, &g_array_index(findings->bisection->causes, BisectCause, 0)));
    assert_string_equal(sentence, "c9 changes simulated.c. Of the functions whose cost changed, it "
                                  "edits Lock. It also edits Scan.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_that_edits_the_blamed_function_is_tried_at_once),
        cmocka_unit_test(a_commit_that_edits_its_caller_or_its_file_is_suspected_too),
        cmocka_unit_test(a_suspect_among_several_is_followed_by_its_parent),
        cmocka_unit_test(wrong_hints_cost_builds_and_not_the_answer),
        cmocka_unit_test(a_wrong_hint_or_path_next_to_the_culprit_does_not_blur_the_answer),
        cmocka_unit_test(the_users_paths_are_tried_before_any_hint),
        cmocka_unit_test(commits_that_change_nothing_are_never_built),
        cmocka_unit_test(a_merge_is_entered_across_commits_that_change_nothing),
        cmocka_unit_test(a_step_that_compiles_little_is_preferred),
        cmocka_unit_test(the_answer_lists_what_the_culprit_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

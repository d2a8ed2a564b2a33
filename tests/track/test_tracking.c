#include "tests/support/support.h"

#include "analyzer/analyzer.h"
#include "analyzer/stats/round_index.h"
#include "analyzer/strategy.h"
#include "model/findings/trend.h"
#include "model/observed/names.h"
#include "model/slurm_options.h"
#include "tests/track/world.h"

#include <math.h>

static Findings *track(TrackWorld *world)
{
    assert_true(world_run(world, &(LoopHooks){0}, NULL));
    return analyze(world->spec, world->observations);
}

static const ChangePoint *change_point(const Findings *findings, guint i)
{
    assert_true(i < findings->trend->change_points->len);
    return &g_array_index(findings->trend->change_points, ChangePoint, i);
}

static const TrendPoint *point(const Findings *findings, guint i)
{
    return &g_array_index(findings->trend->points, TrendPoint, i);
}

static bool is_jump_of(const ChangePoint *found, int commit, const char *function, double us)
{
    const FunctionChange *change = (const FunctionChange *)found->functions->data;
    return world_number(found->commit.hash) == commit && found->candidates->len == 1 &&
           found->confirmed && found->functions->len == 1 && g_str_equal(change->name, function) &&
           fabs(change->delta_us.value / us - 1) < 0.25 &&
           g_str_equal(list_at(const CostRow, found->comparison->profile.functions, 0)->name,
                       function);
}

TEST(a_regression_and_a_speedup_are_found_with_their_functions_and_nothing_else)
{
    enum { HISTORIES = 20 };
    int right = 0;
    for (guint32 seed = 0; seed < HISTORIES; seed++) {
        g_autoptr(TrackWorld) world = track_world_new(26, 60);
        world->simulation.seed = seed;
        world_add_segment(world, 0, 0, 24, 1);
        world_plant(world, 9, 40, 1.25);
        world_plant(world, 17, 0, -0.75);
        g_autoptr(Findings) findings = track(world);
        right += findings->trend->change_points->len == 2 && findings->trend->drifts->len == 0 &&
                 is_jump_of(change_point(findings, 0), 9, "f40", 1.25) &&
                 is_jump_of(change_point(findings, 1), 17, "f0", -0.75) &&
                 fabs(change_point(findings, 0)->change_pct.value + 4.8) < 1 &&
                 fabs(change_point(findings, 1)->change_pct.value - 2.9) < 1;
    }
    print_message("%d of %d right\n", right, HISTORIES);
    assert_between(right, 0.9 * HISTORIES, HISTORIES);
}

/* Even a jump that fresh rounds refute counts. */
TEST(flat_histories_seldom_raise_an_alarm)
{
    enum { HISTORIES = 40, COMMITS = 500 };
    int alarms = 0;
    for (guint32 seed = 0; seed < HISTORIES; seed++) {
        g_autoptr(TrackWorld) world = track_world_new(COMMITS + 1, 4);
        world->spec->limits.rounds = 4;
        world->spec->margin_pct = 0;
        world->simulation.seed = seed;
        world->simulation.shape = seed % (NOISE_T3 + 1);
        world_add_segment(world, 1, 1, COMMITS, 1);
        g_autoptr(Findings) findings = track(world);
        const Trend *trend = findings->trend;
        assert_int_equal(trend->points->len, COMMITS);
        alarms += trend->change_points->len + trend->drifts->len + trend->refuted > 0;
    }
    print_message("%d of %d raised an alarm\n", alarms, HISTORIES);
    assert_between(alarms, 0, 0.05 * HISTORIES);
}

TEST(a_function_shows_a_jump_that_tps_does_not)
{
    g_autoptr(TrackWorld) world = track_world_new(42, 60);
    world_add_segment(world, 0, 0, 40, 1);
    world_plant(world, 20, 50, 0.1);
    g_autoptr(Findings) findings = track(world);
    assert_int_equal(findings->trend->change_points->len, 1);
    assert_true(is_jump_of(change_point(findings, 0), 20, "f50", 0.1));
    assert_false(change_point(findings, 0)->in_metric);
}

TEST(a_step_that_only_fresh_rounds_show_is_still_a_slowdown)
{
    g_autoptr(TrackWorld) world = track_world_new(6, 10);
    world->spec->limits.rounds = 1;
    world_add_segment(world, 0, 0, 3, 1);
    world_plant(world, 2, 5, 99 * WORLD_US);
    g_autoptr(Findings) findings = track(world);
    assert_int_equal(findings->trend->change_points->len, 1);
    assert_true(change_point(findings, 0)->in_metric);
    assert_near(change_point(findings, 0)->change_pct.value, -99, 0.1);
    assert_true(estimate_excludes_zero(change_point(findings, 0)->change_pct));
    for (guint i = 0; i < findings->trend->points->len; i++)
        assert_true(isnan(point(findings, i)->level_pct));
}

TEST(the_fitted_level_breaks_at_every_step_of_the_metric)
{
    int steps = 0;
    for (guint32 seed = 0; seed < 20; seed++) {
        g_autoptr(TrackWorld) world = track_world_new(6, 10);
        world->spec->limits.rounds = 2;
        world->simulation.seed = seed;
        world_add_segment(world, 0, 0, 3, 1);
        world_plant(world, 2, 5, 0.6);
        g_autoptr(Findings) findings = track(world);
        if (findings->trend->change_points->len != 1 || !change_point(findings, 0)->in_metric)
            continue;
        steps++;
        assert_true(point(findings, 1)->level_pct != point(findings, 2)->level_pct);
    }
    assert_between(steps, 10, 20);
}

TEST(many_small_changes_are_a_drift)
{
    g_autoptr(TrackWorld) world = track_world_new(102, 10);
    world_add_segment(world, 0, 0, 100, 1);
    for (int commit = 1; commit <= 100; commit++)
        world_plant(world, commit, 3, 0.0075);
    g_autoptr(Findings) findings = track(world);
    assert_int_equal(findings->trend->change_points->len, 0);
    assert_int_equal(findings->trend->drifts->len, 2);
    const Drift *drifts = (const Drift *)findings->trend->drifts->data;
    assert_near(drifts[0].change_pct.value, -2.9, 0.5);
    assert_string_equal(drifts[1].function.name, "f3");
    assert_near(drifts[1].function.delta_us.value, 0.75, 0.1);
}

TEST(jumps_in_quick_succession_are_no_drift)
{
    g_autoptr(TrackWorld) world = track_world_new(68, 10);
    world_add_segment(world, 0, 0, 66, 1);
    for (int i = 1; i <= 10; i++)
        world_plant(world, 6 * i, (i + 1) / 2, i % 2 ? 0.75 : -0.5);
    g_autoptr(Findings) findings = track(world);
    assert_int_equal(findings->trend->drifts->len, 0);
    assert_int_equal(findings->trend->change_points->len, 10);
    for (guint i = 0; i < 10; i++)
        assert_true(change_point(findings, i)->in_metric);
}

TEST(two_jumps_are_bisected_each_on_its_own_rounds)
{
    g_autoptr(TrackWorld) world = track_world_new(102, 10);
    world_add_segment(world, 0, 0, 100, 10);
    world_plant(world, 43, 5, 1.25);
    world_plant(world, 56, 0, -0.75);
    world->tracking->bisect = true;
    g_autoptr(Findings) findings = track(world);
    assert_true(is_jump_of(change_point(findings, 0), 43, "f5", 1.25));
    assert_true(is_jump_of(change_point(findings, 1), 56, "f0", -0.75));
    const GArray *tried = change_point(findings, 1)->bisection->visited;
    assert_true(tried->len > 0);
    foreach_item (VisitedCommit, visited, tried)
        assert_between(world_number(visited->commit.hash), 50, 60);
}

TEST(a_jump_between_measured_commits_is_a_range_until_it_is_bisected)
{
    g_autoptr(TrackWorld) world = track_world_new(102, 10);
    world_add_segment(world, 0, 0, 100, 10);
    world_plant(world, 43, 5, 1.25);
    g_autoptr(Findings) wide = track(world);
    assert_int_equal(change_point(wide, 0)->candidates->len, 10);
    assert_string_equal(change_point(wide, 0)->before.hash, "c40");

    world->tracking->bisect = true;
    g_autoptr(Findings) narrow = track(world);
    assert_int_equal(narrow->trend->change_points->len, 1);
    assert_true(is_jump_of(change_point(narrow, 0), 43, "f5", 1.25));
    assert_int_equal(change_point(narrow, 0)->commit.position, 43);
    assert_int_equal(narrow->trend->points->len, 11);
}

TEST(a_second_run_adds_only_what_is_new)
{
    g_autoptr(TrackWorld) world = track_world_new(20, 10);
    HistorySegment *segment = world_add_segment(world, 0, 0, 9, 1);
    findings_free(track(world));
    findings_free(track(world));
    assert_int_equal(world->observations->rounds->len, 10 * 6);
    world_extend(world, segment, 11, 1);
    g_autoptr(Findings) before = analyze(world->spec, world->observations);
    assert_int_equal(before->trend->waiting, 2);
    findings_free(track(world));
    assert_int_equal(world->observations->rounds->len, 12 * 6);
}

TEST(a_commit_that_does_not_build_is_skipped_until_it_is_retried)
{
    g_autoptr(TrackWorld) world = track_world_new(20, 10);
    const HistorySegment *segment = world_add_segment(world, 0, 0, 15, 1);
    guint cell = list_at(const Cell, segment->commits, 8)->index;
    world->broken[cell] = true;
    world_plant(world, 8, 5, 1.25);
    g_autoptr(Findings) gapped = track(world);
    assert_int_equal(gapped->trend->skipped->len, 1);
    assert_int_equal(change_point(gapped, 0)->candidates->len, 2);

    world->broken[cell] = false;
    assert_true(strategy_is_done(world->spec, world->observations));
    world->tracking->retry_from = (int)world->observations->rounds->len;
    g_autoptr(Findings) whole = track(world);
    assert_int_equal(whole->trend->skipped->len, 0);
    assert_true(is_jump_of(change_point(whole, 0), 8, "f5", 1.25));
}

TEST(a_commit_that_crashes_is_skipped_only_if_it_keeps_doing_so)
{
    for (int times = MOST_FAILURES - 1; times <= MOST_FAILURES; times++) {
        g_autoptr(TrackWorld) world = track_world_new(8, 0);
        const HistorySegment *segment = world_add_segment(world, 0, 0, 4, 1);
        int crashes[8] = {0};
        crashes[list_at(const Cell, segment->commits, 2)->index] = times;
        world->simulation.crashes = crashes;
        g_autoptr(Findings) findings = track(world);
        assert_int_equal(findings->trend->skipped->len, times == MOST_FAILURES);
        assert_int_equal(findings->trend->points->len, times == MOST_FAILURES ? 4 : 5);
    }
}

static bool deliver_more_from_8(void *spec, const Round *round, GError **error G_GNUC_UNUSED)
{
    foreach_ptr (const CellRun, run, round->runs) {
        const Cell *cell = ((const Spec *)spec)->cells->pdata[run->cell];
        Span *span = run->spans->pdata[0];
        span_add(span, TOTAL_ROWS_DELIVERED,
                 (world_number(cell->build.source.commit) >= 8 ? 10 : 1) *
                     span_value(span, TOTAL_TRANSACTIONS));
    }
    return true;
}

TEST(a_jump_at_which_the_work_changes_is_no_jump)
{
    g_autoptr(TrackWorld) world = track_world_new(20, 10);
    world_add_segment(world, 0, 0, 15, 1);
    world_plant(world, 8, 5, 1.25);
    world_plant(world, 12, 3, 1.25);
    assert_true(
        world_run(world, &(LoopHooks){.keep = deliver_more_from_8, .context = world->spec}, NULL));
    g_autoptr(Findings) findings = analyze(world->spec, world->observations);
    assert_int_equal(findings->trend->change_points->len, 1);
    assert_true(is_jump_of(change_point(findings, 0), 12, "f3", 1.25));
    assert_contains(findings->warnings->pdata[0], "c7 and c8 do different work");
    assert_contains(findings->warnings->pdata[0], "1 on base and 10 on new");
}

/* At commit 8, f0 hands all of its microsecond to f9, which also grows by `growth_us`. */
static void plant_a_rename(TrackWorld *world, double growth_us)
{
    world_plant(world, 0, 9, -((const double *)world->costs->pdata[9])[0]);
    world_plant(world, 8, 0, -1);
    world_plant(world, 8, 9, 1 + growth_us);
}

static Findings *track_a_rename(TrackWorld *world, guint32 seed, double growth_us)
{
    world->simulation.seed = seed;
    world_add_segment(world, 0, 0, 15, 1);
    plant_a_rename(world, growth_us);
    return track(world);
}

static bool notes_moved_work(const Findings *findings)
{
    foreach_ptr (const char, note, findings->notes)
        if (g_str_has_prefix(note, "From c7 to c8, work only moved"))
            return strstr(note, "f0") && strstr(note, "f9");
    return false;
}

TEST(a_renamed_function_is_no_jump_unless_it_also_grew)
{
    enum { HISTORIES = 10 };
    int noted = 0;
    for (guint32 seed = 0; seed < HISTORIES; seed++) {
        g_autoptr(TrackWorld) renamed = track_world_new(20, 10);
        g_autoptr(Findings) moved = track_a_rename(renamed, seed, 0);
        noted += moved->trend->change_points->len == 0 && notes_moved_work(moved);

        g_autoptr(TrackWorld) grown = track_world_new(20, 10);
        g_autoptr(Findings) slower = track_a_rename(grown, seed, 0.4);
        assert_string_equal(change_point(slower, 0)->commit.hash, "c8");
        assert_true(change_point(slower, 0)->confirmed);
        assert_false(notes_moved_work(slower));
    }
    print_message("%d of %d were only noted\n", noted, HISTORIES);
    assert_between(noted, 0.8 * HISTORIES, HISTORIES);
}

/* f8 grows beside a rename. By the time of the check it has grown too little to say either way. */
TEST(work_has_not_only_moved_while_another_function_is_in_doubt)
{
    enum { HISTORIES = 10 };
    int unconfirmed = 0;
    for (guint32 seed = 0; seed < HISTORIES; seed++) {
        g_autoptr(TrackWorld) world = track_world_new(20, 10);
        world->simulation.seed = seed;
        const HistorySegment *segment = world_add_segment(world, 0, 0, 15, 1);
        plant_a_rename(world, 0);
        world_plant(world, 8, 8, 0.1);
        findings_free(track(world));
        g_ptr_array_set_size(world->observations->rounds, (int)segment->commits->len * 6);
        world_plant(world, 8, 8, -0.06);
        g_autoptr(Findings) findings = track(world);
        unconfirmed += findings->trend->change_points->len == 1 &&
                       !change_point(findings, 0)->confirmed && !notes_moved_work(findings);
    }
    print_message("%d of %d were left unconfirmed\n", unconfirmed, HISTORIES);
    assert_between(unconfirmed, 0.6 * HISTORIES, HISTORIES);
}

TEST(a_reference_that_fails_ends_the_run)
{
    g_autoptr(TrackWorld) world = track_world_new(20, 0);
    world->broken[world_add_segment(world, 0, 0, 15, 1)->reference->index] = true;
    assert_false(world_run(world, &(LoopHooks){0}, NULL));
    assert_int_equal(world->observations->rounds->len, 1);
}

TEST(fresh_rounds_refute_a_commit_that_was_slow_only_for_a_while)
{
    g_autoptr(TrackWorld) world = track_world_new(20, 0);
    HistorySegment *segment = world_add_segment(world, 0, 0, 15, 1);
    world_plant(world, 15, -1, 2);
    findings_free(track(world));
    /* Its check is forgotten, and made again once the commit is as fast as the others. */
    g_ptr_array_set_size(world->observations->rounds, (int)segment->commits->len * 6);
    world_plant(world, 15, -1, -2);
    g_autoptr(Findings) findings = track(world);
    assert_int_equal(findings->trend->change_points->len, 0);
    assert_int_equal(findings->trend->refuted, 1);
}

/* Commit 5 is 9% slower, and so is the second segment's reference. */
static Findings *track_two_segments(TrackWorld *world, const char *kernel)
{
    world_add_segment(world, 0, 0, 10, 1);
    world_plant(world, 5, -1, 2.5);
    findings_free(track(world));
    HistorySegment *second = world_add_segment(world, 10, 10, 20, 1);
    if (kernel)
        dict_set(second->conditions, "kernel", kernel);
    for (guint cell = second->reference->index; cell < world->spec->cells->len; cell++)
        world->tps[cell] = 1e6 / (WORLD_US + 2.5);
    return track(world);
}

TEST(a_moved_reference_is_no_jump_and_keeps_one_scale)
{
    g_autoptr(TrackWorld) world = track_world_new(30, 0);
    g_autoptr(Findings) findings = track_two_segments(world, NULL);
    assert_int_equal(findings->trend->change_points->len, 1);
    assert_int_equal(findings->trend->commit_count, 21);
    assert_string_equal(point(findings, 0)->segment->reference.hash, "c10");
    assert_near(point(findings, 0)->change_pct.value, 10, 1.5);
    assert_near(point(findings, 8)->change_pct.value, 0, 1.5);
}

TEST(a_changed_machine_parts_the_scales)
{
    g_autoptr(TrackWorld) world = track_world_new(30, 0);
    g_autoptr(Findings) findings = track_two_segments(world, "newer");
    assert_int_equal(findings->trend->change_points->len, 1);
    assert_string_equal(point(findings, 0)->segment->reference.hash, "c0");
    assert_near(point(findings, 8)->change_pct.value, -9.1, 1.5);
    assert_int_equal(point(findings, 15)->segment->changes->len, 2);
}

TEST(a_cluster_is_offered_several_commits_and_may_take_any)
{
    g_autoptr(TrackWorld) world = track_world_new(20, 10);
    world_add_segment(world, 0, 0, 15, 1);
    world_plant(world, 8, 5, 1.25);
    world->spec->slurm = &(SlurmOptions){.max_jobs = 4};
    g_autoptr(Executor) executor = simulated_executor_new(world->spec, &world->simulation);
    g_autoptr(Strategy) strategy = strategy_new(world->spec, world->observations);
    RoundRequest request;
    for (int number = 0; strategy_next(strategy, &request); number++) {
        guint others = request.others->len;
        assert_true(number > 0 || others == 3);
        if (others > 0)
            request = g_array_index(request.others, RoundRequest, number % others);
        request.number = number;
        Round *round = executor->run_round(executor, &request, NULL);
        dict_set(round->facts, FACT_PURPOSE, request.purpose);
        g_ptr_array_add(world->observations->rounds, round);
        strategy_thin(strategy, round);
    }
    g_autoptr(Findings) findings = analyze(world->spec, world->observations);
    assert_int_equal(findings->trend->rounds, 16 * 6);
    assert_true(is_jump_of(change_point(findings, 0), 8, "f5", 1.25));
}

TEST(rounds_lost_through_no_commits_fault_are_measured_again)
{
    g_autoptr(TrackWorld) world = track_world_new(42, 10);
    world_add_segment(world, 0, 0, 40, 4);
    world_plant(world, 18, 5, 1.25);
    world->tracking->bisect = true;
    g_autoptr(Executor) executor = simulated_executor_new(world->spec, &world->simulation);
    g_autoptr(Strategy) strategy = strategy_new(world->spec, world->observations);
    for (RoundRequest request; strategy_next(strategy, &request);) {
        Round *round = executor->run_round(executor, &request, NULL);
        dict_set(round->facts, FACT_PURPOSE, request.purpose);
        round->discarded = round->number % 5 < 4 ? "the machine was suspended" : NULL;
        g_ptr_array_add(world->observations->rounds, round);
        strategy_thin(strategy, round);
    }
    g_autoptr(Findings) findings = analyze(world->spec, world->observations);
    const Trend *trend = findings->trend;
    assert_int_equal(trend->skipped->len, 0);
    assert_int_equal(trend->rounds, 11 * 6);
    assert_int_equal(trend->quality.discarded_rounds, world->observations->rounds->len / 5 * 4);
    assert_true(is_jump_of(change_point(findings, 0), 18, "f5", 1.25));
}

TEST(the_discarded_rounds_of_a_dropped_segment_are_not_counted)
{
    g_autoptr(TrackWorld) world = track_world_new(8, 0);
    world_add_segment(world, 0, 0, 0, 1);
    findings_free(track(world));
    list_at(Round, world->observations->rounds, 0)->discarded = "the machine was suspended";
    world_add_segment(world, 0, 0, 3, 1);
    g_autoptr(Findings) both = track(world);
    assert_int_equal(both->trend->quality.discarded_rounds, 1);

    g_ptr_array_remove_index(world->tracking->segments, 0);
    g_autoptr(Findings) last = analyze(world->spec, world->observations);
    assert_int_equal(last->trend->rounds, 4 * 6);
    assert_int_equal(last->trend->quality.discarded_rounds, 0);
}

static TrackWorld *counted_world(guint32 seed)
{
    TrackWorld *world = track_world_new(32, 300);
    world->simulation.seed = seed;
    world->spec->counting = COUNT_ONLY;
    world->spec->metric = "instructions";
    world->spec->margin_pct = COUNTED_MARGIN_PCT;
    world->spec->limits.rounds = 1;
    world_add_segment(world, 0, 0, 30, 1);
    return world;
}

TEST(counted_creep_is_found_by_function_in_one_round_a_commit)
{
    for (guint32 seed = 0; seed < 5; seed++) {
        g_autoptr(TrackWorld) world = counted_world(seed);
        for (int commit = 1; commit <= 30; commit++)
            world_plant(world, commit, 295 + commit % 3, 0.002);
        g_autoptr(Findings) findings = track(world);
        assert_int_equal(world->observations->rounds->len, 31);
        assert_int_equal(findings->trend->creep->len, 3);
        foreach_item (const FunctionCreep, creep, findings->trend->creep) {
            assert_near(creep->function.delta_us.value, 20, 0.5);
            assert_between(creep->function.delta_us.half_width, 0.05, 0.5);
            assert_int_equal(creep->commits, 10);
        }
        assert_true(estimate_excludes_zero(point(findings, 30)->change_pct));

        g_autoptr(TrackWorld) flat = counted_world(seed);
        g_autoptr(Findings) none = track(flat);
        assert_int_equal(none->trend->creep->len + none->trend->change_points->len, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_regression_and_a_speedup_are_found_with_their_functions_and_nothing_else),
        cmocka_unit_test(flat_histories_seldom_raise_an_alarm),
        cmocka_unit_test(a_function_shows_a_jump_that_tps_does_not),
        cmocka_unit_test(a_step_that_only_fresh_rounds_show_is_still_a_slowdown),
        cmocka_unit_test(the_fitted_level_breaks_at_every_step_of_the_metric),
        cmocka_unit_test(many_small_changes_are_a_drift),
        cmocka_unit_test(jumps_in_quick_succession_are_no_drift),
        cmocka_unit_test(two_jumps_are_bisected_each_on_its_own_rounds),
        cmocka_unit_test(a_jump_between_measured_commits_is_a_range_until_it_is_bisected),
        cmocka_unit_test(a_second_run_adds_only_what_is_new),
        cmocka_unit_test(a_commit_that_does_not_build_is_skipped_until_it_is_retried),
        cmocka_unit_test(a_commit_that_crashes_is_skipped_only_if_it_keeps_doing_so),
        cmocka_unit_test(a_jump_at_which_the_work_changes_is_no_jump),
        cmocka_unit_test(a_renamed_function_is_no_jump_unless_it_also_grew),
        cmocka_unit_test(work_has_not_only_moved_while_another_function_is_in_doubt),
        cmocka_unit_test(a_reference_that_fails_ends_the_run),
        cmocka_unit_test(fresh_rounds_refute_a_commit_that_was_slow_only_for_a_while),
        cmocka_unit_test(a_moved_reference_is_no_jump_and_keeps_one_scale),
        cmocka_unit_test(a_changed_machine_parts_the_scales),
        cmocka_unit_test(a_cluster_is_offered_several_commits_and_may_take_any),
        cmocka_unit_test(rounds_lost_through_no_commits_fault_are_measured_again),
        cmocka_unit_test(the_discarded_rounds_of_a_dropped_segment_are_not_counted),
        cmocka_unit_test(counted_creep_is_found_by_function_in_one_round_a_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

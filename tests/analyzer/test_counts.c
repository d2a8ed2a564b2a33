/* Counted rounds, by themselves and beside timed ones. */
#include "tests/analyzer/synthetic.h"

#include "analyzer/strategy.h"

static const Truth unchanged[] = {{"main;lock", {1, 1}}, {0}};
static const Truth slower[] = {{"main;lock", {1, 3}}, {0}};

static const CountedTruth same_counts[] = {
    {"main;lock", {600, 600}, {8, 8}}, {"main;rest", {40000, 40000}, {1, 1}}, {0}};
static const CountedTruth one_more[] = {
    {"main;lock", {600, 601}, {8, 8}}, {"main;rest", {40000, 40000}, {1, 1}}, {0}};
static const CountedTruth more_calls[] = {
    {"main;lock", {600, 6000}, {8, 80}}, {"main;rest", {40000, 40000}, {1, 1}}, {0}};

static const Comparison *beside_time(Synthetic *study, const Truth *times,
                                     const CountedTruth *counts)
{
    study->spec->counting = COUNT_TOO;
    study->bystanders = 20;
    synthetic_add_counted_rounds(study, 3, counts);
    synthetic_add_rounds(study, 30, times);
    return synthetic_compare(study);
}

TEST(one_instruction_is_a_finding_with_an_interval_and_leaves_the_verdict_to_time)
{
    g_autoptr(Synthetic) study = synthetic_new(1);
    const Comparison *timed = beside_time(study, unchanged, one_more);
    assert_int_equal(timed->verdict, VERDICT_SAME);
    assert_int_equal(timed->method.rounds, 30);
    assert_int_equal(timed->disagreement, AGREEMENT);
    const CostRow *row = row_named(timed->counts->profile.functions, "lock");
    assert_int_equal(count_findings(timed->counts->profile.functions), 1);
    assert_near(row->delta_us.value, 1, 1e-9);
    assert_between(row->delta_us.half_width, 0.01, 0.5);
    assert_false(row->calls_changed);
    assert_between(timed->counts->metric.change.pct.half_width, 1e-4, 0.01);
}

TEST(a_timed_function_is_told_its_calls)
{
    g_autoptr(Synthetic) study = synthetic_new(2);
    const Comparison *timed = beside_time(study, slower, more_calls);
    const CostRow *counted = row_named(timed->profile.functions, "lock")->counted;
    assert_true(counted->calls_changed);
    assert_near(counted->base_calls, 8, 1e-9);
    assert_near(counted->new_calls, 80, 1e-9);
    assert_int_equal(timed->disagreement, AGREEMENT);
}

TEST(time_and_counts_disagree_when_only_one_moves)
{
    g_autoptr(Synthetic) dearer = synthetic_new(3);
    const Comparison *timed = beside_time(dearer, slower, same_counts);
    assert_int_equal(timed->verdict, VERDICT_SLOWER);
    assert_int_equal(timed->disagreement, TIME_MOVED_MORE);
    g_autoptr(Synthetic) cheap = synthetic_new(4);
    timed = beside_time(cheap, unchanged, more_calls);
    assert_int_equal(timed->verdict, VERDICT_SAME);
    assert_int_equal(timed->disagreement, COUNTS_MOVED_MORE);
}

static bool counts_next(Synthetic *study)
{
    g_autoptr(Strategy) strategy = strategy_new(study->spec, study->observations);
    RoundRequest request;
    return strategy_next(strategy, &request) && g_strcmp0(request.purpose, PURPOSE_COUNT) == 0;
}

static bool explains(const Truth *truths, const char *clock_seconds)
{
    g_autoptr(Synthetic) study = synthetic_new(5);
    study->spec->counting = COUNT_TO_EXPLAIN;
    study->spec->limits.rounds = 10;
    synthetic_add_rounds(study, 10, truths);
    for (guint i = 0; i < 10; i++)
        dict_set(synthetic_round(study, i)->facts, FACT_CLOCK_SECONDS, clock_seconds);
    if (!counts_next(study))
        return false;
    synthetic_add_counted_rounds(study, 2, same_counts);
    assert_false(counts_next(study));
    return true;
}

TEST(unasked_counting_follows_only_a_finding_and_a_run_that_is_long_beside_it)
{
    assert_true(explains(slower, "5"));
    assert_false(explains(unchanged, "5"));
    assert_false(explains(slower, "0.5"));
    assert_false(explains(slower, "1.7")); /* enough for the starts, but not for the load too */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            one_instruction_is_a_finding_with_an_interval_and_leaves_the_verdict_to_time),
        cmocka_unit_test(a_timed_function_is_told_its_calls),
        cmocka_unit_test(time_and_counts_disagree_when_only_one_moves),
        cmocka_unit_test(unasked_counting_follows_only_a_finding_and_a_run_that_is_long_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

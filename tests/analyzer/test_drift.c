#include "tests/analyzer/synthetic.h"

#include "analyzer/stats/statistics.h"
#include "model/findings/gate.h"

#include <math.h>

static Synthetic *settled_study(guint32 seed, const Truth *truths)
{
    Synthetic *study = synthetic_new(seed);
    study->spec->start = START_SETTLED;
    study->bystanders = 20;
    study->random_effect = 0.01;
    synthetic_add_rounds(study, 10, truths);
    return study;
}

TEST(a_line_is_not_moved_by_a_stall)
{
    double values[24];
    for (int i = 0; i < 24; i++)
        values[i] = 3 + 0.5 * i + (i == 20 ? 1000 : 0);
    TrendLine line = trend_line_of(values, 24);
    assert_near(line.first, 3, 1e-9);
    assert_near(line.last, 14.5, 1e-9);
    assert_true(line.p_value < 1e-6);
    assert_true(isnan(trend_line_of(values, 2).last));
}

TEST(a_cost_that_grows_with_age_decides_the_verdict)
{
    g_autoptr(Synthetic) study = settled_study(1, (Truth[]){{"main;grows", {0.1, 0.1}}, {0}});
    study->spec->gate_pct = 3;
    for (guint round = 1; round <= 2; round++)
        synthetic_add_old_age(study, round, (Truth[]){{"main;grows", {0.1, 0.9}}, {0}}, -0.12,
                              0.01);
    const Findings *findings = synthetic_findings(study);
    const Comparison *comparison = findings->comparisons->pdata[0];
    assert_int_equal(comparison->drift.status, DRIFT_SHOWN);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_near(comparison->metric.change.pct.value, -11.3, 1.5);
    assert_near(comparison_tps(comparison).pct.value, 0, 0.5);
    assert_string_equal(comparison->drift.function, "grows");
    assert_int_equal(findings->gate->status, GATE_FAILED);
}

TEST(the_late_interval_covers_its_truth)
{
    int covered = 0;
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(Synthetic) study = settled_study(seed, NULL);
        synthetic_add_old_age(study, 1, NULL, -0.05, 0.015);
        Estimate late = synthetic_compare(study)->drift.late.change.pct;
        covered += late.low <= 100 * expm1(-0.05) && 100 * expm1(-0.05) <= late.high;
    }
    assert_between(covered, 91, 100);
}

TEST(a_function_shows_a_drift_that_the_rate_does_not)
{
    g_autoptr(Synthetic) study = settled_study(2, (Truth[]){{"main;grows", {0.01, 0.02}}, {0}});
    study->spec->gate_pct = 3;
    assert_int_equal(synthetic_compare(study)->verdict, VERDICT_SAME);
    synthetic_add_old_age(study, 1, (Truth[]){{"main;grows", {0.01, 0.3}}, {0}}, -0.005, 0.015);
    const Findings *findings = synthetic_findings(study);
    const Comparison *comparison = findings->comparisons->pdata[0];
    assert_int_equal(comparison->drift.status, DRIFT_SUSPECTED);
    assert_int_equal(comparison->verdict, VERDICT_UNDECIDED);
    assert_int_equal(findings->gate->status, GATE_UNDECIDED);
}

TEST(a_second_long_round_can_refute_the_first)
{
    g_autoptr(Synthetic) study = settled_study(3, NULL);
    synthetic_add_old_age(study, 1, NULL, -0.1, 0.01);
    synthetic_add_old_age(study, 2, NULL, 0, 0.01);
    assert_int_equal(synthetic_compare(study)->drift.status, DRIFT_NONE);
    assert_int_equal(synthetic_compare(study)->verdict, VERDICT_SAME);
}

TEST(a_drift_that_only_the_longer_round_shows_is_suspected_whatever_the_metric)
{
    g_autoptr(Synthetic) study = settled_study(3, NULL);
    study->spec->metric = "cpu";
    synthetic_add_old_age(study, 1, NULL, 0, 0.01);
    assert_int_equal(synthetic_compare(study)->verdict, VERDICT_SAME);
    synthetic_add_old_age(study, 2, NULL, -0.1, 0.01);
    assert_int_equal(synthetic_compare(study)->drift.status, DRIFT_SUSPECTED);
    assert_int_equal(synthetic_compare(study)->verdict, VERDICT_UNDECIDED);
}

TEST(equal_builds_are_seldom_suspected)
{
    int suspected = 0;
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(Synthetic) study = settled_study(seed, NULL);
        synthetic_add_old_age(study, 1, NULL, 0, 0.02);
        suspected += synthetic_compare(study)->drift.status != DRIFT_NONE;
    }
    assert_between(suspected, 0, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_not_moved_by_a_stall),
        cmocka_unit_test(a_cost_that_grows_with_age_decides_the_verdict),
        cmocka_unit_test(the_late_interval_covers_its_truth),
        cmocka_unit_test(a_function_shows_a_drift_that_the_rate_does_not),
        cmocka_unit_test(a_second_long_round_can_refute_the_first),
        cmocka_unit_test(a_drift_that_only_the_longer_round_shows_is_suspected_whatever_the_metric),
        cmocka_unit_test(equal_builds_are_seldom_suspected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

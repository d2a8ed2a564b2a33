/* Time that went to neither the servers nor the driver, on the one CPU that they keep busy. */
#include "tests/analyzer/synthetic.h"

#include <math.h>

enum { ROUNDS = 20, STUDIES = 200 };

/* Each side stalls now and then for 5% of a round, and the new one loses `lost` of every round. */
static const Comparison *compare(Synthetic *study, double lost)
{
    static const Truth truths[] = {{"main;work", {20, 20.2}}, {0}};
    study->bystanders = 0;
    study->random_effect = 0.003;
    study->client_us[0] = study->client_us[1] = 0;
    synthetic_add_rounds(study, ROUNDS, truths);
    for (guint i = 0; i < 2 * ROUNDS; i++) {
        dict_set(synthetic_round(study, i / 2)->facts, FACT_ONE_CPU, "yes");
        dict_set(synthetic_round(study, i / 2)->facts, FACT_MODE, "sliced");
        Span *span = synthetic_span(study, i / 2, i % 2);
        double stalled = (g_rand_double(study->random) < 0.3 ? 0.05 : 0) + i % 2 * lost;
        span_add(span, TOTAL_DRIVER_CPU, 0);
        span_add(span, TOTAL_SECONDS, stalled * span_value(span, TOTAL_SECONDS));
    }
    return synthetic_compare(study);
}

TEST(stalls_are_left_out_of_the_interval_and_it_still_covers_the_truth)
{
    int covered = 0;
    int narrow = 0;
    for (guint32 seed = 0; seed < STUDIES; seed++) {
        g_autoptr(Synthetic) study = synthetic_new(seed);
        const Comparison *comparison = compare(study, 0);
        Estimate pct = comparison->metric.change.pct;
        covered += pct.low < -0.99 && pct.high > -0.99;
        narrow += pct.half_width < 0.3; /* with the stalls it would be 1.5 */
        double parts = 0;
        for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
            parts += comparison->budget.parts[part].value;
        assert_near(parts, pct.value, 1e-6);
    }
    assert_between(covered, 0.9 * STUDIES, STUDIES);
    assert_between(narrow, 0.9 * STUDIES, STUDIES);
}

TEST(time_that_one_side_loses_in_every_round_is_no_stall)
{
    g_autoptr(Synthetic) study = synthetic_new(1);
    assert_near(compare(study, 0.1)->metric.change.pct.value, -10, 2);
}

TEST(a_side_that_sleeps_gets_no_discount)
{
    g_autoptr(Synthetic) study = synthetic_new(2);
    study->wait_us[1] = 0.05;
    assert_between(compare(study, 0)->metric.change.pct.half_width, 0.8, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stalls_are_left_out_of_the_interval_and_it_still_covers_the_truth),
        cmocka_unit_test(time_that_one_side_loses_in_every_round_is_no_stall),
        cmocka_unit_test(a_side_that_sleeps_gets_no_discount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

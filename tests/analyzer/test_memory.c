/* Memory as a quantity, and verdicts about a --metric. */
#include "tests/analyzer/synthetic.h"

#include "model/findings/gate.h"

enum { ROUNDS = 8, TRANSACTIONS = 50000, MB = 1 << 20 };

static Synthetic *gated_study(const char *metric)
{
    Synthetic *study = synthetic_new(5);
    study->spec->start = START_SETTLED;
    study->spec->gate_pct = 5;
    study->spec->metric = metric;
    study->bystanders = 5;
    synthetic_add_rounds(study, ROUNDS, (Truth[]){{"main;outer;inner", {1, 1.2}}, {0}});
    return study;
}

static void add_to_all(Synthetic *study, const char *total, double base, double new)
{
    for (guint i = 0; i < 2 * ROUNDS; i++)
        span_add(synthetic_span(study, i / 2, i % 2), total,
                 (i % 2 ? new : base) * g_rand_double_range(study->random, 0.99, 1.01));
}

static void grow(Synthetic *study, double base_bytes, double new_bytes)
{
    add_to_all(study, TOTAL_GROWTH_TRANSACTIONS, TRANSACTIONS, TRANSACTIONS);
    add_to_all(study, TOTAL_CONTEXT_TRANSACTIONS, TRANSACTIONS, TRANSACTIONS);
    add_to_all(study, TOTAL_MEMORY_GROWTH, base_bytes * TRANSACTIONS, new_bytes * TRANSACTIONS);
    add_to_all(study, PREFIX_CONTEXT_GROWTH "Leaky", base_bytes * TRANSACTIONS,
               new_bytes * TRANSACTIONS);
}

static void grow_in_old_age(Synthetic *study, double new_bytes)
{
    synthetic_add_old_age(study, 1, NULL, 0, 0.01);
    for (guint side = 0; side < 2; side++) {
        Span *old = synthetic_run(study, 1, side)->spans->pdata[1];
        span_add(old, TOTAL_GROWTH_TRANSACTIONS, TRANSACTIONS);
        span_add(old, TOTAL_MEMORY_GROWTH, side * new_bytes * TRANSACTIONS);
    }
}

TEST(a_leak_has_its_size_and_context_and_fails_the_gate)
{
    g_autoptr(Synthetic) study = gated_study(NULL);
    assert_int_equal(synthetic_findings(study)->gate->status, GATE_PASSED);
    grow(study, 0, 200);
    grow_in_old_age(study, 200);
    const Comparison *comparison = synthetic_compare(study);
    assert_non_null(comparison->leak);
    assert_near(comparison->leak->delta.value, 200, 4);
    assert_string_equal(comparison_finding(comparison, FAMILY_CONTEXT_GROWTH)->quantity->name,
                        "Leaky");
    assert_int_equal(synthetic_findings(study)->gate->status, GATE_FAILED);
}

TEST(a_gate_on_a_chosen_metric_is_about_that_alone)
{
    g_autoptr(Synthetic) study = gated_study("tps");
    grow(study, 0, 200);
    assert_non_null(synthetic_compare(study)->leak);
    assert_int_equal(synthetic_findings(study)->gate->status, GATE_PASSED);
}

TEST(a_cache_that_fills_up_is_no_leak)
{
    g_autoptr(Synthetic) study = gated_study(NULL);
    grow(study, 0, 200);
    grow_in_old_age(study, 10);
    assert_null(synthetic_compare(study)->leak);
}

TEST(neither_a_fix_nor_a_leak_on_both_sides_is_blamed)
{
    for (int new_bytes = 0; new_bytes <= 200; new_bytes += 200) {
        g_autoptr(Synthetic) study = gated_study(NULL);
        grow(study, 200, new_bytes);
        assert_null(synthetic_compare(study)->leak);
    }
}

TEST(the_verdict_can_be_about_memory)
{
    g_autoptr(Synthetic) study = gated_study("memory");
    add_to_all(study, TOTAL_LARGEST_PEAK, 10 * MB, 15 * MB);
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_near(comparison->metric.change.pct.value, 50, 2);
    assert_int_equal(synthetic_findings(study)->gate->status, GATE_FAILED);
}

TEST(a_metric_may_be_zero_on_one_side)
{
    g_autoptr(Synthetic) study = gated_study("temp_bytes");
    add_to_all(study, PREFIX_COUNTER "temp_bytes", 0, 8192.0 * TRANSACTIONS);
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_near(comparison->metric.change.base, 0, 1e-6);
    assert_near(comparison->metric.change.new, 8192, 100);
}

TEST(a_function_is_a_metric_with_all_that_it_calls)
{
    g_autoptr(Synthetic) study = gated_study("outer");
    assert_int_equal(synthetic_compare(study)->verdict, VERDICT_SLOWER);
    assert_near(synthetic_compare(study)->metric.change.pct.value, 19, 10);
}

TEST(a_misspelt_metric_is_not_the_same_and_passes_no_gate)
{
    g_autoptr(Synthetic) study = gated_study("outre");
    const Findings *findings = synthetic_findings(study);
    assert_int_equal(list_at(const Comparison, findings->comparisons, 0)->verdict,
                     VERDICT_UNDECIDED);
    assert_int_equal(findings->gate->status, GATE_UNDECIDED);
    assert_contains(findings->warnings->pdata[0], "outre");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leak_has_its_size_and_context_and_fails_the_gate),
        cmocka_unit_test(a_gate_on_a_chosen_metric_is_about_that_alone),
        cmocka_unit_test(a_cache_that_fills_up_is_no_leak),
        cmocka_unit_test(neither_a_fix_nor_a_leak_on_both_sides_is_blamed),
        cmocka_unit_test(the_verdict_can_be_about_memory),
        cmocka_unit_test(a_metric_may_be_zero_on_one_side),
        cmocka_unit_test(a_function_is_a_metric_with_all_that_it_calls),
        cmocka_unit_test(a_misspelt_metric_is_not_the_same_and_passes_no_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

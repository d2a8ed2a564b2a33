#include "tests/analyzer/synthetic.h"

#include "analyzer/remarks.h"
#include "model/observed/histogram.h"

#include <math.h>

enum { ROUNDS = 8 };

static Synthetic *quiet_study(void)
{
    Synthetic *study = synthetic_new(3);
    study->bystanders = 5;
    synthetic_add_rounds(study, ROUNDS, NULL);
    return study;
}

static void add_to_all(Synthetic *study, const char *metric, double base, double new)
{
    for (guint i = 0; i < 2 * ROUNDS; i++)
        span_add(synthetic_span(study, i / 2, i % 2), metric,
                 (i % 2 ? new : base) * g_rand_double_range(study->random, 0.999, 1.001));
}

static const char *warnings_of(Synthetic *study)
{
    GPtrArray *warnings = synthetic_findings(study)->warnings;
    g_ptr_array_add(warnings, NULL);
    return arena_keep(study->spec->arena, g_strjoinv("\n", (char **)warnings->pdata), g_free);
}

TEST(a_sound_study_has_no_warning)
{
    g_autoptr(Synthetic) study = quiet_study();
    assert_string_equal(warnings_of(study), "");
}

TEST(broken_rounds_are_counted_and_not_used)
{
    g_autoptr(Synthetic) study = quiet_study();
    synthetic_round(study, 0)->discarded = "it crashed";
    Span *span = synthetic_span(study, 1, 1);
    span_add(span, TOTAL_TRANSACTIONS, -span_value(span, TOTAL_TRANSACTIONS));
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(comparison->method.rounds, ROUNDS - 2);
    assert_int_equal(comparison->quality.discarded_rounds, 2);
    assert_contains(warnings_of(study), "2 rounds were discarded");
}

TEST(no_round_or_one_is_undecided)
{
    g_autoptr(Synthetic) study = synthetic_new(1);
    for (int rounds = 0; rounds < 2; rounds++) {
        const Comparison *comparison = synthetic_compare(study);
        assert_int_equal(comparison->verdict, VERDICT_UNDECIDED);
        assert_int_equal(count_findings(comparison->profile.functions), 0);
        synthetic_add_rounds(study, 1, (Truth[]){{"main;lock", {1, 50}}, {0}});
    }
}

TEST(a_counter_that_is_only_spread_over_fewer_transactions_is_no_finding)
{
    g_autoptr(Synthetic) study = quiet_study();
    add_to_all(study, TOTAL_LOAD_TRANSACTIONS, 50000, 0);
    add_to_all(study, PREFIX_COUNTER "page_faults", 30000, 30000);
    add_to_all(study, PREFIX_COUNTER "buffer_hits", 4e5, 4e5);
    add_to_all(study, PREFIX_COUNTER "wal_bytes", 1e7, 1e7);
    const GArray *counters = synthetic_compare(study)->results[FAMILY_COUNTER];
    assert_int_equal(counters->len, 4); /* with the CPU time outside the backends */
    assert_string_equal(g_array_index(counters, QuantityResult, 0).quantity->name, "wal_bytes");
    assert_near(g_array_index(counters, QuantityResult, 0).delta.value, 100, 1);
    assert_true(g_array_index(counters, QuantityResult, 0).significant);
    assert_false(g_array_index(counters, QuantityResult, 1).significant);
}

TEST(percentiles_come_from_the_histogram)
{
    g_autoptr(Synthetic) study = quiet_study();
    for (guint i = 0; i < 2 * ROUNDS; i++) {
        Span *span = synthetic_span(study, i / 2, i % 2);
        GArray *counts = g_array_set_size(span_series(span, SERIES_LATENCY), HISTOGRAM_BUCKETS);
        double all = span_value(span, TOTAL_TRANSACTIONS);
        g_array_index(counts, double, histogram_bucket(100000)) = 0.98 * all;
        g_array_index(counts, double, histogram_bucket(i % 2 ? 6000000 : 3000000)) = 0.02 * all;
    }
    const GArray *rows = synthetic_compare(study)->results[FAMILY_PERCENTILE];
    assert_near(g_array_index(rows, QuantityResult, 0).change.new, 0.1, 0.003);
    assert_near(g_array_index(rows, QuantityResult, 0).change.pct.value, 0, 1e-9);
    assert_string_equal(g_array_index(rows, QuantityResult, 2).quantity->name, "p99");
    assert_near(g_array_index(rows, QuantityResult, 2).change.pct.value, 100, 1e-6);
}

static bool plan_changes(const char *base, const char *new)
{
    g_autoptr(Synthetic) study = quiet_study();
    dict_set(synthetic_run(study, 0, 0)->plans, "q", base);
    dict_set(synthetic_run(study, 0, 1)->plans, "q", new);
    return g_array_index(synthetic_compare(study)->evidence.plans, PlanPair, 0).changed;
}

TEST(a_plan_changes_with_its_nodes_and_not_its_notes)
{
    assert_true(plan_changes("Limit\n  ->  Index Scan using i on t", "Limit\n  ->  Seq Scan on t"));
    assert_true(
        plan_changes("Seq Scan on t\n  Filter: (a = 1)", "Seq Scan on t\n  Filter: (a = $1)"));
    assert_false(plan_changes("Seq Scan on t", "Seq Scan on t\n  Disabled: true"));
}

/* Each side draws the first of two plans with its own chance. */
static int studies_with_a_changed_plan(int studies, int rounds, double base, double new)
{
    int changed = 0;
    for (int seed = 0; seed < studies; seed++) {
        g_autoptr(Synthetic) study = synthetic_new(seed);
        study->bystanders = 0;
        synthetic_add_rounds(study, rounds, (Truth[]){{"main", {10, 10}}, {0}});
        for (int round = 0; round < rounds; round++) {
            dict_set(synthetic_round(study, round)->facts, FACT_REDRAWN, "statistics");
            for (int side = 0; side < 2; side++)
                dict_set(synthetic_run(study, round, side)->plans, "q",
                         g_rand_double(study->random) < (side ? new : base) ? "Seq Scan on t"
                                                                            : "Index Scan on t");
        }
        changed += g_array_index(synthetic_compare(study)->evidence.plans, PlanPair, 0).changed;
    }
    return changed;
}

TEST(a_plan_has_changed_only_beyond_the_luck_of_analyze)
{
    assert_int_equal(studies_with_a_changed_plan(1, 1, 1, 0), 0);
    assert_int_equal(studies_with_a_changed_plan(1, 3, 1, 0), 1);
    assert_between(studies_with_a_changed_plan(100, 3, 0.5, 0.5), 0, 8);
    assert_between(studies_with_a_changed_plan(100, 9, 0.5, 0.5), 0, 9);
    assert_between(studies_with_a_changed_plan(20, 24, 1, 0.6), 18, 20);
}

TEST(only_differences_that_were_not_asked_for_are_warned_of)
{
    g_autoptr(Synthetic) study = quiet_study();
    dict_set(list_at(Cell, study->spec->cells, 1)->settings, "timezone", "UTC");
    dict_set(synthetic_run(study, 0, 1)->facts, PREFIX_SETTING "TimeZone", "UTC");
    assert_string_equal(warnings_of(study), "");
    dict_set(synthetic_run(study, 5, 1)->facts, "huge pages", "on");
    assert_contains(warnings_of(study), "did not ask for: huge pages.");
}

TEST(what_undermines_an_answer_is_warned_of)
{
    g_autoptr(Synthetic) study = quiet_study();
    add_to_all(study, TOTAL_FAILED, 0, 10);
    add_to_all(study, TOTAL_DRIVER_CPU, 1, 1);
    add_to_all(study, TOTAL_RESTING_CPU, 0, 0.1);
    add_to_all(study, TOTAL_LOST_SAMPLES, 100, 100);
    add_to_all(study, TOTAL_THROTTLED, 1, 1);
    add_to_all(study, TOTAL_OTHER_LOAD, 0.5, 0.5);
    add_to_all(study, TOTAL_STOLEN, 0.2, 0.2);
    dict_set(synthetic_round(study, 0)->facts, FACT_DRIVER_THREADS, "1");
    dict_set(synthetic_round(study, 0)->facts, FACT_MODE, "sliced");
    dict_set(synthetic_run(study, 0, 0)->facts, FACT_WRITES, "yes");
    dict_set(synthetic_run(study, 0, 0)->facts, FACT_ROWS_DIGEST, "1");
    dict_set(synthetic_run(study, 0, 1)->facts, FACT_ROWS_DIGEST, "2");
    const char *warnings = warnings_of(study);
    assert_contains(warnings, "0 transactions failed on the base side and 80 on the new");
    assert_contains(warnings, "The driver is the bottleneck");
    assert_contains(warnings, "while it rested");
    assert_contains(warnings, "samples were lost");
    assert_contains(warnings, "throttled");
    assert_contains(warnings, "other programs used about 50%");
    assert_contains(warnings, "withheld about 20%");
    assert_contains(warnings, "0 checkpoints");
    assert_contains(warnings, "different rows");
}

TEST(a_fixed_rate_is_judged_by_latency)
{
    g_autoptr(Synthetic) study = quiet_study();
    for (guint i = 0; i < 2; i++)
        list_at(Cell, study->spec->cells, i)->workload.rate = 100;
    add_to_all(study, TOTAL_LATENCY, 0, 1);
    const Comparison *comparison = synthetic_compare(study);
    assert_string_equal(comparison->metric.quantity->name, "latency");
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_false(comparison->budget.known);
}

TEST(a_counter_that_doubled_over_far_fewer_transactions_is_a_finding)
{
    g_autoptr(Synthetic) study = quiet_study();
    add_to_all(study, TOTAL_LOAD_TRANSACTIONS, 5e7, 0);
    add_to_all(study, PREFIX_COUNTER "page_faults", 30000, 60000);
    assert_true(g_array_index(synthetic_compare(study)->results[FAMILY_COUNTER], QuantityResult, 0)
                    .significant);
}

TEST(an_absurd_count_does_not_overflow)
{
    g_autoptr(Synthetic) study = quiet_study();
    add_to_all(study, TOTAL_LOST_SAMPLES, 1e300, 1e300);
    assert_contains(warnings_of(study), "samples were lost");
}

static const char *first_warning(Remarks *remarks, Findings *findings)
{
    const char *labels[] = {"a", "b", "c"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        remarks_begin(remarks, labels[i]);
        remarks_warn(remarks, "Lost %d.", i < 2 ? 1 : 2);
    }
    remarks_deliver(remarks, findings);
    return findings->warnings->pdata[0];
}

TEST(shared_remarks_list_their_comparisons_or_count_them)
{
    g_autoptr(Findings) listed = findings_new();
    g_autoptr(Remarks) whole = remarks_new();
    assert_string_equal(first_warning(whole, listed), "a; b: Lost 1.");
    assert_int_equal(listed->warnings->len, 2);

    g_autoptr(Findings) counted = findings_new();
    g_autoptr(Remarks) abridged = remarks_new_abridged();
    assert_string_equal(first_warning(abridged, counted), "a (and 2 more): Lost 1.");
    assert_int_equal(counted->warnings->len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_study_has_no_warning),
        cmocka_unit_test(broken_rounds_are_counted_and_not_used),
        cmocka_unit_test(no_round_or_one_is_undecided),
        cmocka_unit_test(a_counter_that_is_only_spread_over_fewer_transactions_is_no_finding),
        cmocka_unit_test(percentiles_come_from_the_histogram),
        cmocka_unit_test(a_plan_changes_with_its_nodes_and_not_its_notes),
        cmocka_unit_test(a_plan_has_changed_only_beyond_the_luck_of_analyze),
        cmocka_unit_test(only_differences_that_were_not_asked_for_are_warned_of),
        cmocka_unit_test(what_undermines_an_answer_is_warned_of),
        cmocka_unit_test(a_fixed_rate_is_judged_by_latency),
        cmocka_unit_test(a_counter_that_doubled_over_far_fewer_transactions_is_a_finding),
        cmocka_unit_test(an_absurd_count_does_not_overflow),
        cmocka_unit_test(shared_remarks_list_their_comparisons_or_count_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/analyzer/synthetic.h"

#include "model/gate.h"

enum { ROUNDS = 8 };

/* The new side is much the faster. */
static Synthetic *gated_study(void)
{
    Synthetic *study = synthetic_new(5);
    study->bystanders = 5;
    study->spec->gate_pct = 3;
    synthetic_add_rounds(study, ROUNDS, (Truth[]){{"main;work", {20, 2}}, {0}});
    return study;
}

static Cell *cell_of(const Synthetic *study, guint side)
{
    return study->spec->cells->pdata[side];
}

/* That much for each transaction, give or take a share of it. */
static void add_work(Synthetic *study, const char *metric, double base, double new, double noise)
{
    for (guint i = 0; i < 2 * ROUNDS; i++) {
        Span *span = synthetic_span(study, i / 2, i % 2);
        span_add(span, metric,
                 (i % 2 ? new : base) * span_value(span, METRIC_TRANSACTIONS) *
                     (1 + noise * g_rand_double_range(study->random, -1, 1)));
    }
}

static void assert_answer(Synthetic *study, Verdict verdict, GateStatus status)
{
    assert_int_equal(synthetic_compare(study)->verdict, verdict);
    assert_int_equal(synthetic_findings(study)->gate->status, status);
}

static const char *first_difference(Synthetic *study)
{
    const GPtrArray *sentences = synthetic_compare(study)->different_work;
    assert_true(sentences->len > 0);
    return sentences->pdata[0];
}

TEST(each_kind_of_work_withholds_the_verdict_and_the_pass)
{
    static const struct {
        const char *metric;
        double base;
        double new;
        const char *said;
    } cases[] = {
        {METRIC_ROWS_DELIVERED, 100, 1, "Rows delivered per transaction: 100 on base and 1 on new"},
        {PREFIX_COUNTER "rows_changed", 1, 0, "Rows changed per transaction: 1 on base and 0"},
        {METRIC_FAILED, 0, 0.3, "Failures"},
        {METRIC_SKIPPED, 0, 0.3, "Skipped"},
        {METRIC_CAUGHT_ERRORS, 0, 1, "Errors caught"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Synthetic) study = gated_study();
        add_work(study, METRIC_INSPECTED, 1, 1, 0);
        assert_answer(study, VERDICT_FASTER, GATE_PASSED);
        add_work(study, cases[i].metric, cases[i].base, cases[i].new, 0);
        assert_answer(study, VERDICT_UNDECIDED, GATE_UNDECIDED);
        assert_contains(first_difference(study), cases[i].said);

        study->spec->allow_different_work = true;
        assert_answer(study, VERDICT_FASTER, GATE_PASSED);
        assert_contains(first_difference(study), cases[i].said);
    }
}

TEST(noise_costs_and_trifles_are_not_different_work)
{
    g_autoptr(Synthetic) study = gated_study();
    add_work(study, METRIC_ROWS_DELIVERED, 50, 50, 0.3);
    add_work(study, PREFIX_COUNTER "rows_changed", 4, 4.01, 0);
    add_work(study, METRIC_FAILED, 0.001, 0.002, 0);
    add_work(study, PREFIX_COUNTER "wal_bytes", 900, 100, 0);
    add_work(study, PREFIX_COUNTER "buffer_hits", 90, 10, 0);
    assert_answer(study, VERDICT_FASTER, GATE_PASSED);
}

TEST(work_that_the_user_made_different_is_shown_and_has_a_verdict)
{
    g_autoptr(Synthetic) study = gated_study();
    add_work(study, METRIC_ROWS_DELIVERED, 100, 1, 0);
    pairs_set(cell_of(study, 1)->workload.variables, "rows", "1");
    assert_answer(study, VERDICT_FASTER, GATE_PASSED);
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(comparison->different_work->len, 0);
    assert_string_equal(g_array_index(comparison->counters, CounterRow, 0).name, "rows_delivered");
}

TEST(rows_that_retries_and_background_scripts_change_are_not_the_clients_work)
{
    g_autoptr(Synthetic) retrying = gated_study();
    add_work(retrying, PREFIX_COUNTER "rows_changed", 1.3, 1.1, 0);
    add_work(retrying, METRIC_RETRIED, 0.3, 0.1, 0);
    assert_answer(retrying, VERDICT_FASTER, GATE_PASSED);

    g_autoptr(Synthetic) beside = gated_study();
    add_work(beside, PREFIX_COUNTER "rows_changed", 3, 1.1, 0);
    for (guint side = 0; side < 2; side++)
        g_ptr_array_add(cell_of(beside, side)->workload.background,
                        script_of_text(beside->spec->arena, "writer", "UPDATE t SET n = n + 1;"));
    assert_answer(beside, VERDICT_FASTER, GATE_PASSED);
}

/* Each run takes one second, to a thousandth. */
static Synthetic *study_of_a_command(double cpu_share, double transactions_noise)
{
    Synthetic *study = gated_study();
    for (guint i = 0; i < 2 * ROUNDS; i++) {
        cell_of(study, i % 2)->workload.command = "client";
        Span *span = synthetic_span(study, i / 2, i % 2);
        g_hash_table_remove(span->values, METRIC_SECONDS);
        g_hash_table_remove(span->values, METRIC_SERVER_CPU);
    }
    add_work(study, METRIC_SECONDS, 1, 1, 0.001);
    add_work(study, METRIC_SERVER_CPU, cpu_share, cpu_share, 0);
    add_work(study, PREFIX_COUNTER "server_transactions", 9000, 9000, transactions_noise);
    return study;
}

TEST(a_command_passes_only_if_its_time_could_have_moved)
{
    g_autoptr(Synthetic) fixed_work = study_of_a_command(0.8, 0);
    assert_answer(fixed_work, VERDICT_SAME, GATE_PASSED);

    g_autoptr(Synthetic) fixed_time = study_of_a_command(0.8, 0.05);
    assert_answer(fixed_time, VERDICT_UNDECIDED, GATE_UNDECIDED);
    assert_contains(first_difference(fixed_time), "runs for a fixed time");

    g_autoptr(Synthetic) shirking = study_of_a_command(0.8, 0);
    add_work(shirking, PREFIX_COUNTER "server_transactions", 200, 0, 0);
    assert_answer(shirking, VERDICT_UNDECIDED, GATE_UNDECIDED);

    g_autoptr(Synthetic) sleeping = study_of_a_command(0.005, 0);
    assert_answer(sleeping, VERDICT_SAME, GATE_UNDECIDED);
    assert_contains(synthetic_compare(sleeping)->gate_obstacle, "sleeps");
}

TEST(a_fixed_rate_does_not_pass_on_the_few_that_succeed)
{
    g_autoptr(Synthetic) study = gated_study();
    cell_of(study, 0)->workload.rate = cell_of(study, 1)->workload.rate = 100;
    assert_answer(study, VERDICT_FASTER, GATE_PASSED);
    add_work(study, METRIC_FAILED, 9, 9, 0);
    assert_answer(study, VERDICT_FASTER, GATE_UNDECIDED);
}

TEST(two_sources_of_the_same_code_pass_at_once)
{
    g_autoptr(Synthetic) study = synthetic_new(5);
    study->spec->gate_pct = 3;
    synthetic_add_rounds(study, 1, NULL);
    cell_of(study, 1)->build.source.path = "/other";
    Pairs *facts = synthetic_round(study, 0)->facts;
    pairs_set(facts, PREFIX_INSTALL "0", "digest");
    pairs_set(facts, PREFIX_INSTALL "1", "another");
    assert_answer(study, VERDICT_UNDECIDED, GATE_UNDECIDED);
    pairs_set(facts, PREFIX_INSTALL "1", "digest");
    assert_answer(study, VERDICT_UNDECIDED, GATE_PASSED);
    assert_true(synthetic_compare(study)->same_code);
    pairs_set(cell_of(study, 1)->settings, "jit", "off");
    assert_answer(study, VERDICT_UNDECIDED, GATE_UNDECIDED);
}

TEST(a_debug_build_is_called_out_with_its_flags)
{
    g_autoptr(Synthetic) study = gated_study();
    assert_int_equal(synthetic_findings(study)->alerts->len, 0);
    Pairs *facts = pairs_new(study->spec->arena);
    pairs_set(facts, FACT_OPTIMIZATION, "-O0");
    pairs_set(facts, FACT_ASSERTIONS, "on");
    pairs_set(facts, "configure", "'--enable-cassert'");
    synthetic_run(study, 0, 0)->build = &(BuildRecord){.id = "base", .facts = facts};
    assert_contains(synthetic_findings(study)->alerts->pdata[0],
                    "The base side was built without optimization (-O0) and with assertions "
                    "(--enable-cassert).");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_work_withholds_the_verdict_and_the_pass),
        cmocka_unit_test(noise_costs_and_trifles_are_not_different_work),
        cmocka_unit_test(work_that_the_user_made_different_is_shown_and_has_a_verdict),
        cmocka_unit_test(rows_that_retries_and_background_scripts_change_are_not_the_clients_work),
        cmocka_unit_test(a_command_passes_only_if_its_time_could_have_moved),
        cmocka_unit_test(a_fixed_rate_does_not_pass_on_the_few_that_succeed),
        cmocka_unit_test(two_sources_of_the_same_code_pass_at_once),
        cmocka_unit_test(a_debug_build_is_called_out_with_its_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

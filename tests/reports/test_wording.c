#include "tests/reports/rendering.h"

#include "analyzer/description/description.h"
#include "reports/document.h"
#include "reports/documents/compare/compare.h"
#include "reports/figure.h"

#include <math.h>

static Estimate around(double value, double half_width)
{
    return (Estimate){value, value - half_width, value + half_width, half_width};
}

static const char *sentences(Arena *arena, const Findings *findings)
{
    return arena_keep(arena, document_plain(sentences_explain(arena, first_comparison(findings))),
                      g_free);
}

static void assert_opens_with(const char *text, const char *opening)
{
    if (!g_str_has_prefix(text, opening))
        fail_msg("expected \"%s\" at the start of:\n%s", opening, text);
}

TEST(precision_follows_the_interval)
{
    g_autoptr(Arena) arena = arena_new();
    assert_string_equal(figure_delta(arena, around(1.4234, 0.0612)), "+1.42 ±0.06");
    assert_string_equal(figure_delta(arena, around(0.0712, 0.191)), "+0.07 ±0.19");
    assert_string_equal(figure_delta(arena, around(-123456, 4321)), "-123,000 ±4,000");
    assert_string_equal(figure_delta(arena, around(-0.001, 0.5)), "0.0 ±0.5");
    assert_string_equal(figure_delta(arena, around(1.4234, NAN)), "+1.42 ±?");
    assert_string_equal(figure_delta(arena, around(3, 1e-16)), "+3.00 ±0.00");
    assert_string_equal(figure_delta(arena, around(INFINITY, 1)), "?");
    assert_string_equal(figure_points(arena, around(0.0001, 0.0001)), "0.000% ±0.001");
    assert_string_equal(figure_change_levels(arena, (Change){49123, 45711, around(-6.9, .95)}, 1),
                        "49,100 -> 45,700");
}

TEST(a_bound_keeps_its_side_of_zero)
{
    g_autoptr(Arena) arena = arena_new();
    assert_string_equal(figure_bounds(arena, around(-0.804, 0.8)), "[-1.6, -0.004]");
    assert_string_equal(figure_bounds(arena, (Estimate){5, -100, 4e30, 2e30}), "[very wide]");
}

static const char *verdict_text(Arena *arena, const char *fixture, Verdict verdict, Estimate pct)
{
    Findings *findings = load(arena, fixture, FIXTURE_TINY);
    first_comparison(findings)->verdict = verdict;
    first_comparison(findings)->metric.change.pct = pct;
    return render_unwrapped(arena, findings);
}

TEST(the_verdict_minds_which_way_is_better)
{
    g_autoptr(Arena) arena = arena_new();
    assert_contains(verdict_text(arena, "function", VERDICT_SAME, around(-0.4, 0.3)),
                    "slower by 0.4%, within the margin");
    assert_contains(verdict_text(arena, "latency", VERDICT_SAME, around(-0.4, 0.3)),
                    "faster by 0.4%, within the margin");
    assert_contains(verdict_text(arena, "function", VERDICT_UNDECIDED, around(-0.9, 1.3)),
                    "rules out a slowdown of more than 2.2% and a speedup of more than 0.4%");
    assert_contains(verdict_text(arena, "latency", VERDICT_UNDECIDED, around(-0.9, 1.3)),
                    "rules out a slowdown of more than 0.4% and a speedup of more than 2.2%");
}

TEST(the_cause_comes_first)
{
    static const char *const openings[][2] = {
        {"plan", "The plan changed from Index Scan"},
        {"function", "CPU time in LWLockAcquire (patched) rose"},
        {"library", "CPU time in standard_ExecutorStart (patched) rose"},
        {"wait", "Waiting on IO:WALSync rose"},
        {"moved", "Work moved from AllocSetSizeClass to AllocSetFreeIndex"},
        {"no-profile", "There is no profile"},
        {"command", "CPU time in CopyOneRowTo fell from 2.40 to 1.10 s per run"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        assert_opens_with(sentences(arena, load(arena, openings[i][0], FIXTURE_TINY)),
                          openings[i][1]);
}

TEST(a_figure_has_its_interval_only_where_no_table_does)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    assert_string_equal(sentences(arena, findings),
                        "CPU time in LWLockAcquire (patched) rose from 0.10 to 1.52 us per "
                        "transaction, mostly on calls from LockBuffer.");
    assert_contains(sentences_lead(arena, first_comparison(findings), INTERVALS_IN_SENTENCES),
                    "(+1.42 ±0.04)");

    findings = load(arena, "wait", FIXTURE_TINY);
    assert_lacks(sentences(arena, findings), "±");
    PlanPair plan = {"SELECT 1", "Result", "Limit", true};
    g_array_append_val(first_comparison(findings)->evidence.plans, plan);
    assert_contains(sentences(arena, findings), "(+51.6 ±0.7)");
}

TEST(less_memory_is_no_part_of_a_slowdown)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    QuantityResult unknown = quantity_result_unknown(QUANTITY_MEMORY);
    g_array_append_val(first_comparison(findings)->results[QUANTITY_MEMORY->family], unknown);
    QuantityResult *peak = comparison_result(first_comparison(findings), QUANTITY_MEMORY);
    peak->significant = true;
    peak->change = (Change){8000, 4000, around(-50, 1)};
    assert_lacks(sentences(arena, findings), "memory");
    peak->change = (Change){4000, 8000, around(100, 1)};
    assert_contains(sentences(arena, findings), "memory rose");
}

TEST(several_comparisons_open_with_the_worst)
{
    g_autoptr(Arena) arena = arena_new();
    const char *text = render_unwrapped(arena, load(arena, "several", FIXTURE_TINY));
    assert_opens_with(text, "3 comparisons: 2 slower, 1 ");
    assert_contains(text, "The worst is on tpcb-like. Waiting on IO:WALSync rose");
}

TEST(without_a_verdict_several_comparisons_open_with_a_finding)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "several", FIXTURE_TINY);
    g_ptr_array_set_size(findings->comparisons, 2);
    first_comparison(findings)->verdict = VERDICT_UNDECIDED;
    assert_contains(render_unwrapped(arena, findings),
                    "There is a finding on select-only. CPU time in LWLockAcquire");
}

TEST(a_large_part_of_the_client_is_mentioned)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    Estimate *parts = first_comparison(findings)->budget.parts;
    parts[BUDGET_CLIENT] = around(parts[BUDGET_FUNCTIONS].value / 10, 0.01);
    assert_lacks(sentences(arena, findings), "client");
    parts[BUDGET_CLIENT] = around(parts[BUDGET_FUNCTIONS].value / 2, 0.01);
    assert_contains(sentences(arena, findings), "Time in the client rose too.");
}

TEST(code_without_a_symbol_is_marked_with_its_binary)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    CostRow *row = first_comparison(findings)->profile.leading->pdata[0];
    row->name = "[unnamed]";
    row->object = "libssl";
    assert_contains(render_unwrapped(arena, findings), "[unnamed] (libssl, patched)");
}

TEST(a_long_file_is_quoted_by_its_definitions)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) sql = g_string_new("SET a = 1; -- CREATE TABLE no;\n"
                                          "CREATE TABLE t (\n  a int, b text DEFAULT ';'\n) "
                                          "PARTITION BY LIST (a);\n"
                                          "COPY t FROM stdin;\n1\tit's private\n\\.\n"
                                          "INSERT INTO t VALUES (2, 'private');\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(sql, "CREATE TABLE p%d PARTITION OF t FOR VALUES IN (%d);\n", i, i);
    g_string_append(sql, "\\set n 1\nCREATE UNIQUE INDEX ON t (a)");
    Workload workload = workload_default(arena);
    g_ptr_array_add(workload.scripts, script_of_text(arena, "long.sql", sql->str));
    g_ptr_array_add(workload.scripts, script_of_text(arena, "short.sql", "SELECT 1 -- one\n"));
    GPtrArray *files = arena_list(arena);
    description_quote_files(arena, files, &workload);
    description_quote_files(arena, files, &workload);
    assert_int_equal(files->len, 2);
    assert_string_equal(list_at(QuotedFile, files, 0)->text,
                        "CREATE TABLE t ( a int, b text DEFAULT ';' ) PARTITION BY LIST (a);\n"
                        "CREATE TABLE p0 PARTITION OF t FOR VALUES IN (0);\n"
                        "CREATE TABLE p1 PARTITION OF t FOR VALUES IN (1);\n"
                        "CREATE TABLE p2 PARTITION OF t FOR VALUES IN (2);\n"
                        "CREATE TABLE p3 PARTITION OF t FOR VALUES IN (3);\n"
                        "\\set n 1\n"
                        "CREATE UNIQUE INDEX ON t (a)\n"
                        "-- In all: 1 CREATE TABLE, 100 PARTITION, 1 INDEX or key, 4 other\n");

    Findings *findings = load(arena, "function", FIXTURE_TINY);
    findings->description = &(Description){arena_list(arena), files};
    findings->command_line = "tpsdiff compare HEAD --patch v3-0001.patch --init-command "
                             "'psql -c '\\''SELECT 1'\\''' -c 2";
    const char *text = render(arena, findings, FORMAT_TEXT);
    assert_contains(text, "\ntpsdiff compare HEAD --patch v3-0001.patch \\\n"
                          "  --init-command 'psql -c '\\''SELECT 1'\\''' -c 2\n");
    assert_contains(text, "\nlong.sql, cut from 110 lines:\n");
    assert_contains(text, "\nshort.sql:\nSELECT 1 -- one\n");
}

TEST(the_command_to_repeat_leaves_out_where_the_output_went)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    findings->description = &(Description){arena_list(arena), arena_list(arena)};
    findings->command_line = "tpsdiff compare --force HEAD -o 'my run' --html=r.html "
                             "--command 'sort -o x' --format json";
    assert_contains(render(arena, findings, FORMAT_TEXT),
                    "\ntpsdiff compare HEAD --command 'sort -o x'\n");

    findings->command_line = "tpsdiff record --output r -- psql -o log";
    assert_contains(render(arena, findings, FORMAT_TEXT), "\ntpsdiff record -- psql -o log\n");
}

TEST(a_larger_part_of_the_budget_comes_before_a_function)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    first_comparison(findings)->budget.parts[BUDGET_QUEUEING] = around(-12, 1);
    assert_opens_with(sentences(arena, findings),
                      "The largest part of the change is queueing for a CPU. "
                      "CPU time in LWLockAcquire");

    first_comparison(findings)->budget.parts[BUDGET_QUEUEING] = around(-12, 15);
    assert_lacks(sentences(arena, findings), "queueing");
}

TEST(a_function_that_went_against_the_verdict_does_not_lead)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    first_comparison(findings)->verdict = VERDICT_FASTER;
    assert_lacks(sentences(arena, findings), "LWLockAcquire");
}

TEST(a_holder_comes_before_a_much_smaller_function)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "command", FIXTURE_TINY);
    CostRow *diffuse = first_comparison(findings)->profile.diffuse_changes->pdata[0];
    diffuse->total_delta_us = around(-5e6, 1e5);
    assert_opens_with(sentences(arena, findings), "CPU time in CopyOneRowTo fell");
    diffuse->total_delta_us = around(-6e6, 1e5);
    assert_opens_with(sentences(arena, findings), "CPU time under DoCopy fell");
}

TEST(an_unsampled_patch_is_never_crowded_out)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "wait", FIXTURE_TINY);
    ((CostRow *)first_comparison(findings)->profile.waits->pdata[0])->delta_us = around(10, 1);
    assert_contains(sentences(arena, findings), "pg_usleep");
    first_comparison(findings)->evidence.patch_unsampled = true;
    assert_contains(sentences(arena, findings), "No sample fell in the functions that the patch");
    assert_lacks(sentences(arena, findings), "pg_usleep");
}

TEST(callers_are_listed_only_where_they_add_something)
{
    g_autoptr(Arena) arena = arena_new();
    assert_contains(render_unwrapped(arena, load(arena, "library", FIXTURE_TINY)),
                    "with libraries");
    assert_lacks(render_unwrapped(arena, load(arena, "function", FIXTURE_TINY)), "with libraries");
}

TEST(trivia_do_not_follow_the_cause)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "wait", FIXTURE_TINY);
    Comparison *comparison = first_comparison(findings);
    QuantityResult hits = {
        quantity_row("buffer_hits"), {20, 40, estimate_unknown()}, around(20, 0.01), true};
    g_array_prepend_val(comparison->results[FAMILY_COUNTER], hits);
    assert_contains(sentences(arena, findings), "Buffer hits");
    assert_lacks(sentences(arena, findings), "pg_usleep");
    assert_lacks(render_unwrapped(arena, findings), "subsystem");

    g_array_index(comparison->results[FAMILY_COUNTER], QuantityResult, 0).delta = around(0.3, 0.01);
    list_at(CostRow, comparison->profile.waits, 0)->delta_us = around(20, 1);
    assert_lacks(sentences(arena, findings), "uffer hits");
    assert_contains(render_unwrapped(arena, findings), "subsystem");
}

TEST(a_counter_does_not_lead_where_nothing_changed)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "unsampled", FIXTURE_TINY);
    QuantityResult hits = {
        quantity_row("buffer_hits"), {20, 40, estimate_unknown()}, around(20, 0.01), true};
    g_array_prepend_val(first_comparison(findings)->results[FAMILY_COUNTER], hits);
    assert_opens_with(sentences(arena, findings), "Among ");
    assert_contains(sentences(arena, findings), "Buffer hits");
}

TEST(a_setting_that_changed_unasked_follows_the_cause)
{
    g_autoptr(Arena) arena = arena_new();
    SetupRow setting = {"setting jit", "default", "off", .differs = true, .unasked = true};
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    g_array_append_val(first_comparison(findings)->evidence.setup, setting);
    assert_opens_with(sentences(arena, findings), "CPU time in LWLockAcquire");
    assert_contains(sentences(arena, findings),
                    "The setting jit changed too, from default to off.");
}

TEST(a_change_is_not_said_to_lie_in_a_small_part_of_it)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "library", FIXTURE_TINY);
    assert_contains(sentences(arena, findings), "mostly in memset");
    const CostRow *caller = first_comparison(findings)->profile.callers->pdata[0];
    g_array_index(caller->spent_in, Share, 0).pct = 17;
    assert_lacks(sentences(arena, findings), "mostly in memset");
}

TEST(a_speck_of_background_time_is_not_in_the_text)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    first_comparison(findings)->budget.background_us = around(0.0021, 0.0013);
    assert_lacks(render_unwrapped(arena, findings), "cost the clients nothing");
    first_comparison(findings)->budget.background_us = around(2.1, 1.3);
    assert_contains(render_unwrapped(arena, findings), "cost the clients nothing");
}

TEST(a_changed_plan_leaves_its_consequences_to_the_page)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "wait", FIXTURE_TINY);
    assert_contains(render_unwrapped(arena, findings), "asleep in ");
    PlanPair plan = {"SELECT 1", "Result", "Limit", true};
    g_array_append_val(first_comparison(findings)->evidence.plans, plan);
    assert_lacks(render_unwrapped(arena, findings), "wait event");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(precision_follows_the_interval),
        cmocka_unit_test(a_bound_keeps_its_side_of_zero),
        cmocka_unit_test(the_verdict_minds_which_way_is_better),
        cmocka_unit_test(the_cause_comes_first),
        cmocka_unit_test(a_figure_has_its_interval_only_where_no_table_does),
        cmocka_unit_test(less_memory_is_no_part_of_a_slowdown),
        cmocka_unit_test(several_comparisons_open_with_the_worst),
        cmocka_unit_test(without_a_verdict_several_comparisons_open_with_a_finding),
        cmocka_unit_test(a_large_part_of_the_client_is_mentioned),
        cmocka_unit_test(code_without_a_symbol_is_marked_with_its_binary),
        cmocka_unit_test(a_long_file_is_quoted_by_its_definitions),
        cmocka_unit_test(the_command_to_repeat_leaves_out_where_the_output_went),
        cmocka_unit_test(a_larger_part_of_the_budget_comes_before_a_function),
        cmocka_unit_test(a_function_that_went_against_the_verdict_does_not_lead),
        cmocka_unit_test(a_holder_comes_before_a_much_smaller_function),
        cmocka_unit_test(an_unsampled_patch_is_never_crowded_out),
        cmocka_unit_test(callers_are_listed_only_where_they_add_something),
        cmocka_unit_test(trivia_do_not_follow_the_cause),
        cmocka_unit_test(a_counter_does_not_lead_where_nothing_changed),
        cmocka_unit_test(a_setting_that_changed_unasked_follows_the_cause),
        cmocka_unit_test(a_change_is_not_said_to_lie_in_a_small_part_of_it),
        cmocka_unit_test(a_speck_of_background_time_is_not_in_the_text),
        cmocka_unit_test(a_changed_plan_leaves_its_consequences_to_the_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

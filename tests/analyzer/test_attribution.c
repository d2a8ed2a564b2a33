#include "tests/analyzer/synthetic.h"

#include "analyzer/stats/estimator.h"

#define STUDY(...) study_of((Truth[]){__VA_ARGS__, {0}})

static Synthetic *study_of(const Truth *truths)
{
    Synthetic *synthetic = synthetic_new(7);
    synthetic_add_rounds(synthetic, 16, truths);
    return synthetic;
}

static const CostRow *first(const GPtrArray *rows)
{
    assert_true(rows->len > 0 && list_at(const CostRow, rows, 0)->significant);
    return rows->pdata[0];
}

TEST(the_function_that_grew_is_the_only_finding)
{
    g_autoptr(Synthetic) study = STUDY({"main;a;lock", {0.1, 1.6}}, {"main;b;lock", {0.1, 0.6}});
    const Comparison *comparison = synthetic_compare(study);
    const CostRow *row = first(comparison->profile.functions);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_int_equal(count_findings(comparison->profile.functions), 1);
    assert_string_equal(row->name, "lock");
    assert_near(row->delta_us.value, 2, 0.2);
    assert_near(row->tps_pct.value / comparison_tps(comparison).pct.value, 1, 0.1);
    assert_string_equal(g_array_index(row->called_from, Share, 0).name, "a");
    assert_near(g_array_index(row->called_from, Share, 0).pct, 75, 5);
    assert_string_equal(first(comparison->profile.subsystems)->name, "executor");
    assert_int_equal(comparison->profile.diffuse_changes->len, 0);
}

TEST(every_part_of_the_budget_is_its_own_and_they_add_up)
{
    g_autoptr(Synthetic) study = synthetic_new(1);
    study->wait_us[0] = 1;
    study->wait_us[1] = 7;
    study->client_us[1] += 2;
    study->stolen_us[1] = 1;
    synthetic_add_rounds(study, 16, (Truth[]){{"main;lock", {1, 4}}, {0}});
    const Comparison *comparison = synthetic_compare(study);
    const double shares[BUDGET_PARTS] = {
        [BUDGET_FUNCTIONS] = 3, [BUDGET_WAITS] = 6, [BUDGET_CLIENT] = 2, [BUDGET_UNEXPLAINED] = 1};
    double sum = 0;
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++) {
        assert_near(comparison->budget.parts[part].value / comparison_tps(comparison).pct.value,
                    shares[part] / 12, 0.02);
        sum += comparison->budget.parts[part].value;
    }
    assert_near(sum, comparison_tps(comparison).pct.value, 1e-9);

    double by_function = 0;
    foreach_ptr (const CostRow, function, comparison->profile.functions)
        by_function += function->tps_pct.value;
    assert_near(by_function, comparison->budget.parts[BUDGET_FUNCTIONS].value, 1e-9);
    assert_int_equal(comparison->profile.waits->len, 1);
    assert_near(first(comparison->profile.waits)->delta_us.value, 6, 1e-9);
}

TEST(a_library_is_charged_to_its_caller)
{
    g_autoptr(Synthetic) study = STUDY({"main;start;[plt];memset@libc.so.6", {0, 2}},
                                       {"main;other;memset@libc.so.6", {1, 1}});
    const Comparison *comparison = synthetic_compare(study);
    assert_string_equal(first(comparison->profile.functions)->name, "memset");
    assert_string_equal(first(comparison->profile.callers)->name, "start");
    assert_string_equal(g_array_index(first(comparison->profile.callers)->spent_in, Share, 0).name,
                        "memset");
}

TEST(work_that_only_moved_is_no_finding)
{
    static const Truth moves[][4] = {
        {{"main;host;~small", {1, 0}}, {"main;host;small", {0, 1}}, {"main;host", {1, 1}}},
        {{"main;host;~small", {0, 1}}, {"main;host;small", {1, 0}}, {"main;host", {1, 1}}},
        {{"main;host;old_name", {1, 0}}, {"main;host;small", {0, 1}}},
        {{"main;host", {2, 1}}, {"main;host;small", {0, 1}}},
        /* Too small to be a finding. */
        {{"main;host;~small", {0.008, 0}}, {"main;host;small", {0, 0.008}}, {"main;host", {1, 1}}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        g_autoptr(Synthetic) study = study_of(moves[i]);
        const Comparison *comparison = synthetic_compare(study);
        assert_int_equal(comparison->profile.moves->len, 1);
        const Move *move = row_named(comparison->profile.functions, "small")->move;
        assert_string_equal((i == 1 ? move->from : move->to)->pdata[0], "small");
        assert_near(move->net_us.value, 0, 0.15);
        assert_int_equal(count_findings(comparison->profile.functions) +
                             count_findings(comparison->profile.callers),
                         0);
    }
}

/* As in prebuilt servers, whose stacks do not show what was inlined. */
TEST(a_move_is_known_by_its_balance_alone)
{
    g_autoptr(Synthetic) tail_call =
        STUDY({"main;flush;write;send@libc.so.6", {21, 0}}, {"main;flush;write", {0.06, 0.06}},
              {"main;flush;write;raw_write;send@libc.so.6", {0, 21}},
              {"main;flush;write;raw_write", {0.05, 0.05}});
    assert_int_equal(count_findings(synthetic_compare(tail_call)->profile.callers), 0);

    g_autoptr(Synthetic) rerouted =
        STUDY({"main;a;file_read;pread@libc.so.6", {3, 0}}, {"main;a;other", {9, 9}},
              {"main;b;async_read;pread@libc.so.6", {0, 3}}, {"main;b;other", {9, 9}});
    assert_int_equal(count_findings(synthetic_compare(rerouted)->profile.callers), 0);

    g_autoptr(Synthetic) inlined =
        STUDY({"main;extend;common;shared", {4, 0}}, {"main;extend;common", {6, 0}},
              {"main;extend", {0.5, 10.5}}, {"main;extend;checksum", {0, 2}});
    const Comparison *comparison = synthetic_compare(inlined);
    assert_int_equal(count_findings(comparison->profile.functions), 1);
    assert_string_equal(first(comparison->profile.callers)->name, "checksum");
}

TEST(a_move_that_also_costs_is_listed_by_its_net_change)
{
    g_autoptr(Synthetic) study =
        STUDY({"main;host;shared", {20, 0}}, {"main;host", {1, 24}}, {"main;lock", {1, 7}});
    const GPtrArray *leading = synthetic_compare(study)->profile.leading;
    assert_int_equal(leading->len, 2);
    assert_string_equal(first(leading)->name, "lock");
    assert_near(list_at(const CostRow, leading, 1)->delta_us.value, 3, 0.7);
}

#define KERNEL(name) ";" name "@[kernel]"

TEST(kernel_time_is_told_by_system_call_or_fault)
{
#define BRK "main;alloc;sbrk@libc.so.6" KERNEL("entry_SYSCALL_64") KERNEL("do_syscall_64")
    g_autoptr(Synthetic) study =
        STUDY({BRK KERNEL("__x64_sys_brk") KERNEL("unmap"), {0, 5}},
              {BRK KERNEL("__x64_sys_brk") KERNEL("lock"), {0, 3}}, {BRK KERNEL("leave"), {0, 1}},
              {"main;fill" KERNEL("asm_exc_page_fault") KERNEL("lock"), {1, 5}});
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(comparison->profile.leading->len, 2);
    const CostRow *brk = first(comparison->profile.leading);
    assert_string_equal(brk->name, "brk");
    assert_near(brk->delta_us.value, 9, 0.8);
    assert_string_equal(g_array_index(brk->called_from, Share, 0).name, "alloc");
    assert_near(row_named(comparison->profile.leading, "page faults")->delta_us.value, 4, 0.4);
    assert_near(comparison->profile.other_functions->delta_us.value, 0, 0.2);
}

TEST(new_work_is_not_excused_as_moved)
{
    g_autoptr(Synthetic) added = STUDY({"main;host;scan", {0, 2}}, {"main;host", {1, 1}});
    const CostRow *row = first(synthetic_compare(added)->profile.functions);
    assert_int_equal(row->presence, PRESENT_IN_NEW);
    assert_null(row->move);

    g_autoptr(Synthetic) both =
        STUDY({"main;host;~small", {1, 0}}, {"main;host;small", {0, 3}}, {"main;host", {1, 1}});
    row = first(synthetic_compare(both)->profile.functions);
    assert_string_equal(row->name, "small");
    assert_int_equal(row->presence, PRESENT_IN_BOTH);
    assert_near(row->move->net_us.value, 2, 0.25);
}

TEST(many_small_changes_are_named_by_the_function_that_holds_them)
{
    enum { LEAVES = 150 };
    g_autoptr(Arena) arena = arena_new();
    Truth truths[LEAVES + 4] = {{"main;outer", {1, 1}}};
    for (int i = 1; i <= LEAVES; i++)
        truths[i] = (Truth){arena_printf(arena, "main;outer;planner;leaf%d", i), {0.01, 0.018}};
    /* As large as the change, and deeper, but the base side only leaves it by a tail call. */
    truths[LEAVES + 1] = (Truth){"main;outer;read;common", {1.2, 0}};
    truths[LEAVES + 2] = (Truth){"main;outer;read;wrapper;common", {0, 1.2}};
    g_autoptr(Synthetic) study = study_of(truths);
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(comparison->profile.diffuse_changes->len, 1);
    assert_string_equal(list_at(const CostRow, comparison->profile.diffuse_changes, 0)->name,
                        "planner");
}

TEST(a_new_wrapper_holds_nothing)
{
    g_autoptr(Synthetic) study =
        STUDY({"main;loop;work", {5, 0}}, {"main;wrapper;loop;work", {0, 5}});
    assert_int_equal(synthetic_compare(study)->profile.diffuse_changes->len, 0);
}

static double sum_of_leaves(const CallNode *node)
{
    double below = 0;
    for (guint i = 0; node->children && i < node->children->len; i++)
        below += sum_of_leaves(node->children->pdata[i]);
    return node->children ? below : node->new_us;
}

TEST(trees_hold_all_the_time_and_recursion_counts_once)
{
    g_autoptr(Synthetic) study = STUDY({"main;walk;walk;walk;leaf", {1, 2}});
    const Comparison *comparison = synthetic_compare(study);
    assert_near(row_named(comparison->profile.functions, "walk")->new_total_us,
                row_named(comparison->profile.functions, "leaf")->new_us, 1e-9);
    assert_near(
        g_array_index(row_named(comparison->profile.functions, "walk")->new_total_rounds, double,
                      3),
        g_array_index(row_named(comparison->profile.functions, "leaf")->new_rounds, double, 3),
        1e-9);
    double total = row_named(comparison->profile.functions, "main")->new_total_us;
    assert_near(sum_of_leaves(comparison->profile.on_cpu.top_down), total, 1e-9);
    assert_near(sum_of_leaves(comparison->profile.on_cpu.bottom_up), total, 1e-9);
}

TEST(what_holds_all_the_time_is_as_sure_as_the_total)
{
    enum { ROUNDS = 6 };
    g_autoptr(Synthetic) study = synthetic_new(7);
    study->spec->limits.rounds = ROUNDS;
    study->transactions[0] = study->transactions[1] = 3000;
    synthetic_add_rounds(study, ROUNDS, (Truth[]){{"main;lock", {1, 3}}, {0}});
    const Comparison *comparison = synthetic_compare(study);
    const CostRow *backends = first(comparison->profile.roles);
    double changes[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        changes[i] = g_array_index(backends->new_rounds, double, i) -
                     g_array_index(backends->base_rounds, double, i);
    double of_rounds = mean_interval(mean_of(changes, ROUNDS), INTERVAL_FIXED).half_width;
    assert_near(backends->delta_us.half_width, of_rounds, 1e-6);
    assert_near(comparison->profile.on_cpu.top_down->delta_us.half_width, of_rounds, 1e-6);
}

TEST(a_part_of_the_tps_is_as_sure_as_its_cost)
{
    g_autoptr(Synthetic) study = synthetic_new(7);
    study->transactions[0] = study->transactions[1] = 3000;
    synthetic_add_rounds(study, 3, (Truth[]){{"main;lock", {0, 3}}, {0}});
    const GPtrArray *rows = synthetic_compare(study)->profile.functions;
    const CostRow *lock = row_named(rows, "lock");
    double worth = -lock->tps_pct.value / lock->delta_us.value;
    foreach_ptr (const CostRow, row, rows)
        if (row->base_us + row->new_us > 0)
            assert_near(row->tps_pct.half_width / row->delta_us.half_width / worth, 1, 0.2);
}

TEST(a_patch_marks_what_it_touches_and_says_when_it_was_not_sampled)
{
    g_autoptr(Synthetic) study = STUDY({"main;host;~small", {1, 2}});
    Hunk hunk = {"base", "new", "src/backend/executor/file.c", "never_called", "@@"};
    Excerpt excerpt = {"new", hunk.file, "host", 10, "host()\n{ small();\n}\n"};
    g_ptr_array_add(synthetic_round(study, 0)->hunks, &hunk);
    g_ptr_array_add(synthetic_round(study, 3)->excerpts, &excerpt);
    assert_true(synthetic_compare(study)->evidence.patch_unsampled);

    hunk.function = "small";
    const Comparison *comparison = synthetic_compare(study);
    const CostRow *row = first(comparison->profile.functions);
    assert_false(comparison->evidence.patch_unsampled);
    assert_true(row->patched);
    assert_near(g_array_index(row->new_source->line_us, double, 1), row->new_us, 1e-9);
}

TEST(a_patched_function_is_a_finding_at_half_the_least_size)
{
    g_autoptr(Synthetic) study = synthetic_new(7);
    study->bystanders = 0;
    study->random_effect = 0;
    study->transactions[0] = study->transactions[1] = 1e6;
    synthetic_add_rounds(study, 16,
                         (Truth[]){{"main;large", {100, 100}}, {"main;small", {0.01, 0.08}}, {0}});
    assert_false(row_named(synthetic_compare(study)->profile.functions, "small")->significant);
    Hunk hunk = {"base", "new", "src/backend/executor/file.c", "small", "@@"};
    g_ptr_array_add(synthetic_round(study, 0)->hunks, &hunk);
    assert_string_equal(first(synthetic_compare(study)->profile.functions)->name, "small");
}

TEST(a_side_without_symbols_makes_no_findings)
{
    enum { STATICS = 20 };
    g_autoptr(Arena) arena = arena_new();
    Truth truths[2 * STATICS + 1] = {0};
    for (int i = 0; i < STATICS; i++) {
        truths[i] = (Truth){arena_printf(arena, "main;static%d", i), {0.5, 0}};
        truths[STATICS + i] = (Truth){arena_printf(arena, "main;[unnamed 0x%d]", i), {0, 0.5}};
    }
    g_autoptr(Synthetic) study = study_of(truths);
    const Findings *findings = synthetic_findings(study);
    assert_int_equal(
        count_findings(list_at(const Comparison, findings->comparisons, 0)->profile.functions), 0);
    assert_contains(findings->warnings->pdata[0], "symbols on one side only");

    g_autoptr(Synthetic) run_by_one = study_of(truths + STATICS);
    assert_int_equal(synthetic_findings(run_by_one)->warnings->len, 0);
}

TEST(unsampled_kernel_time_is_one_row)
{
    g_autoptr(Synthetic) study = STUDY({"main;work", {1, 1}});
    for (guint i = 0; i < 16; i++) {
        dict_set(synthetic_round(study, i)->facts, FACT_SAMPLING, SAMPLING_USER_ONLY);
        for (guint side = 0; side < 2; side++) {
            Span *span = synthetic_span(study, i, side);
            span_add(span, TOTAL_BACKEND_CPU,
                     (side ? 8e-6 : 5e-6) * span_value(span, TOTAL_TRANSACTIONS));
        }
    }
    const Comparison *comparison = synthetic_compare(study);
    assert_string_equal(first(comparison->profile.functions)->name, OBJECT_KERNEL);
    assert_near(first(comparison->profile.functions)->delta_us.value, 3, 0.3);
    assert_int_equal(count_findings(comparison->profile.functions), 1);
}

TEST(a_side_with_few_transactions_does_not_lose_its_small_functions)
{
    g_autoptr(Synthetic) study = synthetic_new(7);
    study->transactions[1] = 20;
    synthetic_add_rounds(study, 16, (Truth[]){{"main;scan", {0, 25000}}, {0}});
    const Comparison *comparison = synthetic_compare(study);
    assert_string_equal(first(comparison->profile.functions)->name, "scan");
    assert_int_equal(first(comparison->profile.functions)->presence, PRESENT_IN_NEW);
    assert_int_equal(count_findings(comparison->profile.functions), 1);
    for (guint i = 1; i < comparison->profile.functions->len; i++)
        assert_int_equal(list_at(const CostRow, comparison->profile.functions, i)->presence,
                         PRESENT_IN_BOTH);
}

TEST(a_small_loss_has_not_moved_into_a_large_gain)
{
    g_autoptr(Synthetic) study = STUDY({"main;host;small", {0.3, 0}}, {"main;host", {1, 9}});
    assert_int_equal(synthetic_compare(study)->profile.moves->len, 0);
}

TEST(a_side_without_samples_is_not_compared)
{
    g_autoptr(Synthetic) study = STUDY({"main;work", {1, 1}});
    g_ptr_array_set_size(synthetic_span(study, 3, 1)->profiles, 0);
    assert_contains(synthetic_findings(study)->warnings->pdata[0],
                    "new side has no samples in 1 of 16 rounds");
    for (guint i = 0; i < 16; i++)
        g_ptr_array_set_size(synthetic_span(study, i, 1)->profiles, 0);
    assert_int_equal(synthetic_compare(study)->profile.functions->len, 0);
}

TEST(no_caller_carries_more_than_the_whole_change)
{
    g_autoptr(Synthetic) study = STUDY({"main;a;lock", {1, 4}}, {"main;b;lock", {2, 1}});
    const CostRow *row = first(synthetic_compare(study)->profile.functions);
    assert_near(g_array_index(row->called_from, Share, 0).pct, 100, 1e-9);
}

TEST(a_function_that_a_wait_dwarfs_is_a_finding_but_does_not_lead)
{
    g_autoptr(Synthetic) study = synthetic_new(1);
    study->wait_us[1] = 100;
    synthetic_add_rounds(study, 16, (Truth[]){{"main;small", {1, 2}}, {"main;big", {1, 9}}, {0}});
    const Comparison *comparison = synthetic_compare(study);
    assert_int_equal(count_findings(comparison->profile.functions), 2);
    assert_int_equal(comparison->profile.leading->len, 1);
}

TEST(cycles_without_cpu_time_are_not_taken_for_nanoseconds)
{
    g_autoptr(Synthetic) study = STUDY({"main;work", {1, 1}});
    for (guint i = 0; i < 32; i++) {
        g_hash_table_remove(synthetic_span(study, i / 2, i % 2)->values, TOTAL_BACKEND_CPU);
        g_hash_table_remove(synthetic_span(study, i / 2, i % 2)->values, TOTAL_SERVER_CPU);
    }
    assert_near(row_named(synthetic_compare(study)->profile.functions, "work")->base_us, 1, 0.15);
    for (guint i = 0; i < 16; i++)
        dict_set(synthetic_round(study, i)->facts, FACT_EVENT, "cycles");
    assert_int_equal(synthetic_compare(study)->profile.functions->len, 0);
}

TEST(no_finding_has_an_interval_that_includes_zero)
{
    guint findings = 0;
    for (int rounds = 2; rounds <= 8; rounds++) {
        g_autoptr(Synthetic) study = synthetic_new((guint32)rounds);
        study->spec->extended = true;
        synthetic_add_rounds(study, rounds,
                             (Truth[]){{"main;large", {1, 4}}, {"main;small", {1, 1.4}}, {0}});
        const GPtrArray *rows = synthetic_compare(study)->profile.functions;
        for (guint i = 0; i < count_findings(rows); i++)
            assert_true(estimate_excludes_zero(list_at(const CostRow, rows, i)->delta_us));
        findings += count_findings(rows);
    }
    assert_true(findings >= 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_function_that_grew_is_the_only_finding),
        cmocka_unit_test(every_part_of_the_budget_is_its_own_and_they_add_up),
        cmocka_unit_test(a_library_is_charged_to_its_caller),
        cmocka_unit_test(work_that_only_moved_is_no_finding),
        cmocka_unit_test(a_move_is_known_by_its_balance_alone),
        cmocka_unit_test(a_move_that_also_costs_is_listed_by_its_net_change),
        cmocka_unit_test(kernel_time_is_told_by_system_call_or_fault),
        cmocka_unit_test(new_work_is_not_excused_as_moved),
        cmocka_unit_test(many_small_changes_are_named_by_the_function_that_holds_them),
        cmocka_unit_test(a_new_wrapper_holds_nothing),
        cmocka_unit_test(trees_hold_all_the_time_and_recursion_counts_once),
        cmocka_unit_test(what_holds_all_the_time_is_as_sure_as_the_total),
        cmocka_unit_test(a_part_of_the_tps_is_as_sure_as_its_cost),
        cmocka_unit_test(a_patch_marks_what_it_touches_and_says_when_it_was_not_sampled),
        cmocka_unit_test(a_patched_function_is_a_finding_at_half_the_least_size),
        cmocka_unit_test(a_side_without_symbols_makes_no_findings),
        cmocka_unit_test(unsampled_kernel_time_is_one_row),
        cmocka_unit_test(a_side_with_few_transactions_does_not_lose_its_small_functions),
        cmocka_unit_test(a_small_loss_has_not_moved_into_a_large_gain),
        cmocka_unit_test(a_side_without_samples_is_not_compared),
        cmocka_unit_test(no_caller_carries_more_than_the_whole_change),
        cmocka_unit_test(a_function_that_a_wait_dwarfs_is_a_finding_but_does_not_lead),
        cmocka_unit_test(cycles_without_cpu_time_are_not_taken_for_nanoseconds),
        cmocka_unit_test(no_finding_has_an_interval_that_includes_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

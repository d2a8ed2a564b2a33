#include "analyzer/analyzer.h"
#include "analyzer/strategy.h"
#include "reports/report.h"
#include "studies/table.h"
#include "tests/store/fixtures.h"

static Spec *spec_of(const Study *study)
{
    Spec *spec = spec_new();
    spec->study = study;
    spec->command_line = "tpsdiff";
    Cell *cell = spec_add_cell(spec);
    cell->label = cell->workload.label = "label";
    cell->build.source = (Source){SOURCE_DIRECTORY, "source", "/source", NULL};
    g_ptr_array_add(spec->groups, spec->cells);
    return spec;
}

TEST(every_row_is_complete_and_keeps_its_stored_name)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Study *const *row = all_studies; *row; row++) {
        const Study *study = *row;
        assert_true(study->strategy->next && study->find && study->document && study->write_csv);
        assert_int_equal(!study->strategy->begin, !study->strategy->free_state);
        g_string_append_printf(names, "%s ", study->name);
    }
    assert_string_equal(names->str, "compare calibrate bisect matrix record track review ");
}

TEST(a_spec_is_stored_only_with_the_parts_that_its_study_needs)
{
    for (const Study *const *row = all_studies; *row; row++) {
        g_autoptr(Spec) spec = spec_of(*row);
        g_autoptr(GError) error = NULL;
        assert_int_equal(store_write("r", spec, NULL, true, &error), (*row)->parts == 0);
        if (error)
            continue;
        g_autoptr(Spec) stored = NULL;
        g_autoptr(Observations) observations = NULL;
        assert_true(store_read("r", all_studies, &stored, &observations, NULL));
        assert_ptr_equal(stored->study, *row);
    }
}

static bool ask_for_ever(const Strategy *strategy, RoundRequest *request)
{
    *request = (RoundRequest){.cells = strategy->spec->cells};
    return true;
}

static void find_an_alert(const Spec *spec G_GNUC_UNUSED,
                          const Observations *observations G_GNUC_UNUSED, Findings *findings,
                          struct Remarks *remarks G_GNUC_UNUSED)
{
    g_ptr_array_add(findings->alerts, "An invented answer.");
}

static void write_own_csv(GString *out, const Findings *findings G_GNUC_UNUSED)
{
    g_string_append(out, "invented\n");
}

TEST(a_new_row_is_stored_analyzed_and_reported_with_no_other_edit)
{
    Study invented = {.name = "invented",
                      .strategy = &(StrategyMethods){.next = ask_for_ever},
                      .find = find_an_alert,
                      .document = study_compare.document,
                      .write_csv = write_own_csv};
    g_autoptr(Spec) spec = spec_of(&invented);
    assert_true(store_write("r", spec, NULL, false, NULL));

    g_autoptr(Spec) stored = NULL;
    g_autoptr(Observations) observations = NULL;
    g_autoptr(GError) error = NULL;
    assert_false(store_read("r", all_studies, &stored, &observations, &error));
    assert_contains(error_detail(error), "\"invented\" is unknown");
    const Study *const newer[] = {&study_compare, &invented, NULL};
    assert_true(store_read("r", newer, &stored, &observations, NULL));

    assert_false(strategy_is_done(stored, observations));
    g_autoptr(Findings) findings = analyze(stored, observations);
    g_autoptr(GString) text = report_render(findings, FORMAT_TEXT, false);
    g_autoptr(GString) csv = report_render(findings, FORMAT_CSV, false);
    assert_contains(text->str, "An invented answer.");
    assert_string_equal(csv->str, "invented\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_complete_and_keeps_its_stored_name),
        SCRATCH_TEST(a_spec_is_stored_only_with_the_parts_that_its_study_needs),
        SCRATCH_TEST(a_new_row_is_stored_analyzed_and_reported_with_no_other_edit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

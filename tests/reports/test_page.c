#include "tests/reports/rendering.h"

#include "model/findings/bisection.h"
#include "reports/chart.h"
#include "reports/figure.h"
#include "reports/writers/html/axis.h"
#include "reports/writers/writers.h"
#include "studies/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DATA_OPENING "<script type=\"application/json\">"

enum { NODE_FUNCTION, NODE_BASE, NODE_NEW, NODE_SIGNIFICANT = 4, NODE_CHILDREN, NODE_FIELDS };

static json_t *first_profile(Arena *arena, const char *page)
{
    assert_contains(page, DATA_OPENING);
    return parse_json(arena, strstr(page, DATA_OPENING) + strlen(DATA_OPENING));
}

static double number_in(const char *figure)
{
    g_autoptr(GString) digits = g_string_new(figure);
    g_string_replace(digits, ",", "", 0);
    return strtod(digits->str, NULL);
}

/* The figure must be the value, rounded at the figure's last digit. */
static void assert_rounds_to(json_t *value, const char *figure)
{
    const char *point = strchr(figure, '.');
    double step = point ? pow(10, -(double)strlen(point + 1)) : 1;
    assert_near(number_in(figure), json_real_value(value), 0.5001 * step);
}

TEST(page_text_and_json_give_the_same_figures)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_USUAL);
    const char *text = render_unwrapped(arena, findings);
    json_t *json =
        json_at(parse_json(arena, render(arena, findings, FORMAT_JSON)), "comparisons.0");
    g_autoptr(GString) page = g_string_new(render(arena, findings, FORMAT_HTML));
    g_string_replace(page, "−", "-", 0);
    g_string_replace(page, "→", "->", 0);

    g_auto(GStrv) verdict =
        g_regex_split_simple("^SLOWER ((\\S+)% tps) (\\[(\\S+), (\\S+)\\])", text, 0, 0);
    assert_int_equal(g_strv_length(verdict), 7);
    assert_contains(page->str, verdict[1]);
    assert_contains(page->str, verdict[3]);
    assert_rounds_to(json_at(json, "metric.change_pct"), verdict[2]);
    assert_rounds_to(json_at(json, "metric.ci_pct.0"), verdict[4]);
    assert_rounds_to(json_at(json, "metric.ci_pct.1"), verdict[5]);

    g_auto(GStrv) row = g_regex_split_simple(
        "LWLockAcquire \\(patched\\) (\\S+) -> (\\S+) (\\S+) ±(\\S+)", text, 0, 0);
    assert_int_equal(g_strv_length(row), 6);
    const char *keys[] = {"functions.0.base_us", "functions.0.new_us", "functions.0.delta_us"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_rounds_to(json_at(json, keys[i]), row[i + 1]);
    json_t *packed = json_at(first_profile(arena, page->str), "rows.0.0");
    assert_string_equal(json_string_value(json_array_get(packed, 0)),
                        arena_printf(arena, "%s -> %s", row[1], row[2]));
    assert_contains(page->str, arena_printf(arena, ">%s ±%s<", row[3], row[4]));
    assert_contains(text, json_string_value(json_at(json, "summary")));
}

static const char *difference(Arena *arena, double base, double new, double half_width)
{
    double delta = new - base;
    DifferenceText text = figure_difference(
        arena, base, new, (Estimate){delta, delta - half_width, delta + half_width, half_width});
    return arena_printf(arena, "%s, %s", text.levels, text.change);
}

TEST(levels_and_their_change_add_up)
{
    g_autoptr(Arena) arena = arena_new();
    assert_string_equal(difference(arena, 14.2, 8.1, 63), "14 -> 8, -6 ±63");
    assert_string_equal(difference(arena, 9.6, 8.4, 30), "9.6 -> 8.4, -1.2 ±30.0");
    assert_string_equal(difference(arena, 0.52, 4.22, 2), "0.5 -> 4.2, +3.7 ±2.0");
    assert_string_equal(difference(arena, 20.045, 24.36, 1.5), "20.1 -> 24.4, +4.3 ±1.5");
    assert_string_equal(difference(arena, 20.04, 24.36, 0.5), "20.04 -> 24.36, +4.32 ±0.50");
    assert_string_equal(difference(arena, 0.2447, 0.2454, 0.1), "0.25 -> 0.25, 0.00 ±0.10");
    assert_string_equal(difference(arena, 0, 3.52, 1.8), "0 -> 3.5, +3.5 ±1.8");
    assert_string_equal(difference(arena, 132, 16200, 6000), "130 -> 16,000, +16,000 ±6,000");
    assert_string_equal(difference(arena, 1234567, 1234570, 2), "1,234,567 -> 1,234,570, +3 ±2");
    assert_string_equal(difference(arena, NAN, 2, NAN), "? -> 2.00, ?");
}

TEST(waits_without_a_stack_have_a_row)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "wait", FIXTURE_TINY);
    ProfileFindings *profile = &first_comparison(findings)->profile;
    g_ptr_array_set_size(profile->waits, 1);
    g_ptr_array_set_size(profile->blocked, 1);
    CostRow *wait = profile->waits->pdata[0];
    CostRow *blocked = profile->blocked->pdata[0];
    wait->base_us = blocked->base_us = 5;
    wait->new_us = blocked->new_us = 36;
    assert_null(strstr(render(arena, findings, FORMAT_HTML), "no stack was caught"));
    blocked->new_us = 17;
    assert_contains(render(arena, findings, FORMAT_HTML),
                    "no stack was caught </th><td class=\"figure minor\">0 → 19.0</td>");
}

typedef struct {
    json_int_t frames;
    json_int_t significant;
} FrameCounts;

static json_int_t field(json_t *nodes, size_t node, int which)
{
    return json_integer_value(json_array_get(nodes, node * NODE_FIELDS + which));
}

static void count_frames(const CallNode *node, FrameCounts *counts)
{
    counts->frames++;
    counts->significant += node->significant;
    for (guint i = 0; node->children && i < node->children->len; i++)
        count_frames(node->children->pdata[i], counts);
}

/* Returns the position after the subtree. */
static size_t count_packed(json_t *nodes, size_t node, FrameCounts *counts)
{
    counts->frames += MAX(1, -field(nodes, node, NODE_FUNCTION));
    counts->significant += field(nodes, node, NODE_SIGNIFICANT);
    json_int_t below = 0;
    size_t next = node + 1;
    for (json_int_t i = 0; i < field(nodes, node, NODE_CHILDREN); i++) {
        below += field(nodes, next, NODE_BASE);
        next = count_packed(nodes, next, counts);
    }
    assert_true(below <= field(nodes, node, NODE_BASE) + field(nodes, node, NODE_CHILDREN));
    return next;
}

static void assert_tree_adds_up(json_t *tree, const CallNode *root)
{
    json_t *nodes = json_at(tree, "nodes");
    FrameCounts whole = {0};
    FrameCounts packed = {0};
    count_frames(root, &whole);
    assert_true(whole.frames > 20000);
    assert_true(json_integer_value(json_at(tree, "pruned")) > 0);

    json_int_t below_root = 0;
    for (size_t node = 1; node * NODE_FIELDS < json_array_size(nodes);) {
        below_root += field(nodes, node, NODE_NEW);
        node = count_packed(nodes, node, &packed);
    }
    assert_int_equal(packed.frames + 1, whole.frames);
    assert_int_equal(packed.significant + root->significant, whole.significant);
    assert_near((double)below_root * json_real_value(json_at(tree, "quantum")), root->new_us,
                0.005);
}

static void assert_rows_add_up(json_t *profile, const Comparison *comparison)
{
    json_int_t count = json_integer_value(json_at(profile, "rest.self.0"));
    assert_true(count > 0);
    double base_us = number_in(json_string_value(json_at(profile, "rest.self.1")));
    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach (json_at(profile, "rows"), i, row) {
        count++;
        base_us += number_in(json_string_value(json_at(row, "0.0")));
    }
    assert_int_equal(count, comparison->profile.functions->len);
    assert_near(base_us, comparison_cpu(comparison).base, 0.05);
}

TEST(the_largest_page_is_small_and_still_adds_up)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "several", FIXTURE_LARGEST);
    const char *page = render(arena, findings, FORMAT_HTML);
    assert_true(g_str_has_prefix(page, PAGE_SIGNATURE));
    assert_in_range(strlen(page), 1000000, 2000000);

    const Comparison *comparison = first_comparison(findings);
    json_t *profile = first_profile(arena, page);
    assert_tree_adds_up(json_at(profile, "onCpu.0"), comparison->profile.on_cpu.top_down);
    assert_tree_adds_up(json_at(profile, "onCpu.1"), comparison->profile.on_cpu.bottom_up);
    assert_rows_add_up(profile, comparison);
}

static CallNode *add_call(Arena *arena, CallNode *caller, const CostRow *function, double us)
{
    CallNode *node = arena_make(arena, CallNode);
    *node = (CallNode){function, us, us, estimate_unknown(), false, arena_list(arena)};
    if (caller)
        g_ptr_array_add(caller->children, node);
    return node;
}

TEST(a_recursive_call_counts_once)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    Comparison *comparison = first_comparison(findings);
    CallNode *node = add_call(arena, NULL, NULL, 8);
    comparison->profile.on_cpu = (CallTrees){node, node};
    for (int us = 8; us > 1; us /= 2)
        node = add_call(arena, node, comparison->profile.functions->pdata[0], us);

    json_t *profile = first_profile(arena, render(arena, findings, FORMAT_HTML));
    assert_near(json_real_value(json_at(profile, "rows.0.3.callees.0.1")), 4, 1e-9);
}

TEST(the_same_findings_give_the_same_page)
{
    g_autoptr(Arena) arena = arena_new();
    const char *page = render(arena, load(arena, "wait", FIXTURE_USUAL), FORMAT_HTML);
    const char *again = render(arena, load(arena, "wait", FIXTURE_USUAL), FORMAT_HTML);
    assert_true(g_str_equal(page, again));
}

TEST(a_culprit_with_a_twin_is_drawn_and_stands_out)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "no-profile", FIXTURE_TINY);
    const Comparison *comparison = first_comparison(findings);
    Estimate change = comparison_tps(comparison).pct;
    ReportedCommit good = {.label = "good", .subject = "One", .position = 0};
    ReportedCommit culprit = {.label = "culprit", .subject = "Two", .position = 1};
    ReportedCommit bad = {.label = "bad", .subject = "Three", .position = 2};
    BisectSignal signal = {.kind = "tps", .names = arena_list(arena), .unit = "%"};
    Bisection bisection = {.status = BISECT_FOUND,
                           .good = good,
                           .bad = bad,
                           .ends = comparison,
                           .ends_differ = true,
                           .signal = &signal,
                           .visited = arena_array(arena, sizeof(VisitedCommit)),
                           .causes = arena_array(arena, sizeof(BisectCause)),
                           .moves = arena_array(arena, sizeof(ReportedCommit)),
                           .different_work = arena_list(arena),
                           .candidates = arena_array(arena, sizeof(ReportedCommit))};
    VisitedCommit visited[] = {{bad, good, 6, change, NULL, NULL},
                               {culprit, good, 0, estimate_unknown(), NULL, "bad"}};
    g_array_append_vals(bisection.visited, visited, G_N_ELEMENTS(visited));
    BisectCause cause = {.commits = arena_array(arena, sizeof(ReportedCommit)),
                         .comparison = comparison};
    g_array_append_val(cause.commits, culprit);
    g_array_append_val(bisection.causes, cause);
    findings->study = &study_bisect;
    findings->bisection = &bisection;

    const char *page = render(arena, findings, FORMAT_HTML);
    assert_contains(page, "<div class=\"title\" id=\"ends\"><h2>The whole range");
    assert_contains(page, "<title>culprit Two: installs the same files as bad</title>");
    assert_contains(page, "<tr class=\"strong\"><th scope=\"row\"><a href=\"#c1\">");
    assert_contains(page, "installs the same files as bad, so -");
}

TEST(long_labels_get_room_on_an_axis)
{
    g_autoptr(Arena) arena = arena_new();
    assert_int_equal(axis_ticks(arena, &(PlotAxis){0, 230, false}, 5, 0, true)->len, 5);
    assert_int_equal(axis_ticks(arena, &(PlotAxis){0, 230000, false}, 5, 0, true)->len, 3);
}

static const char *page_of(Arena *arena, const Document *document)
{
    GString *page = g_string_new(NULL);
    page_write(page, document);
    return arena_keep(arena, g_string_free(page, FALSE), g_free);
}

TEST(a_thinned_curve_keeps_its_spike)
{
    g_autoptr(Document) document = document_new();
    Series *series =
        chart_add_series(document_add_chart(document, "", "", "")->chart, NULL, SERIES_CURVE);
    for (int i = 0; i <= 10000; i++)
        series_add_value(series, i, i == 5001 ? 0 : 1);
    const char *line = strstr(page_of(document->arena, document), "<path class=\"line\"");
    assert_in_range(strcspn(line, ">"), 0, 6000);
    assert_contains(line, "L50.0 100.0");
}

TEST(only_points_with_a_partner_are_linked)
{
    g_autoptr(Document) document = document_new();
    Chart *chart = document_add_chart(document, "", "", "")->chart;
    Series *base = chart_add_series(chart, "base", SERIES_PAIRED);
    Series *new = chart_add_series(chart, "new", SERIES_PAIRED);
    for (int round = 1; round <= 3; round++) {
        series_add_value(base, round, round == 1 ? NAN : 0);
        series_add_value(new, round, round == 3 ? NAN : 1);
    }
    assert_contains(page_of(document->arena, document), "\"link\" d=\"M50.00 100.0V7.4\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(page_text_and_json_give_the_same_figures),
        cmocka_unit_test(levels_and_their_change_add_up),
        cmocka_unit_test(waits_without_a_stack_have_a_row),
        cmocka_unit_test(the_largest_page_is_small_and_still_adds_up),
        cmocka_unit_test(a_recursive_call_counts_once),
        cmocka_unit_test(the_same_findings_give_the_same_page),
        cmocka_unit_test(a_culprit_with_a_twin_is_drawn_and_stands_out),
        cmocka_unit_test(long_labels_get_room_on_an_axis),
        cmocka_unit_test(a_thinned_curve_keeps_its_spike),
        cmocka_unit_test(only_points_with_a_partner_are_linked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "reports/chart.h"
#include "reports/report.h"
#include "reports/writers/writers.h"
#include "tests/matrix/invented.h"
#include "tests/support/support.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static const char *render(Invented *invented, Format format)
{
    GString *report = report_render(invented_findings(invented), format, false);
    return arena_keep(invented->spec->arena, g_string_free(report, FALSE), g_free);
}

static guint count_of(const char *text, const char *part)
{
    guint count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* As with the other golden files, TPSDIFF_UPDATE_GOLDEN rewrites them. */
static void check_golden(Invented *invented, const char *name)
{
    g_autofree char *path = g_build_filename(TESTS_DIR, "matrix", "golden", name, NULL);
    const char *text =
        render(invented, g_str_has_suffix(name, ".md") ? FORMAT_MARKDOWN : FORMAT_TEXT);
    if (g_getenv("TPSDIFF_UPDATE_GOLDEN"))
        assert_true(g_file_set_contents(path, text, -1, NULL));
    g_autofree char *expected = NULL;
    assert_true(g_file_get_contents(path, &expected, NULL, NULL));
    assert_string_equal(text, expected);
}

static Invented *profiled(const char *factors)
{
    Invented *invented = invented_new(1, factors);
    invented->profiled = true;
    invented->drift = 0.03;
    invented->random_effect = 0.005;
    return invented;
}

TEST(two_by_two)
{
    g_autoptr(Invented) invented = profiled(FLUSH_AFTER);
    invented->spec->title = "A patch by a setting";
    invented_add_rounds(invented, 8, flush_after);
    check_golden(invented, "two-by-two.txt");
    check_golden(invented, "two-by-two.md");
    assert_int_equal(count_of(render(invented, FORMAT_CSV), ",cell,tps,"), 4);
    assert_int_equal(count_of(render(invented, FORMAT_CSV), ",effect,tps,"), 2);

    json_auto_t *report = json_loads(render(invented, FORMAT_JSON), 0, NULL);
    const char *factor;
    int clear;
    json_t *pairs;
    assert_int_equal(json_unpack(report, "{s{s{ss sb} so}}", "matrix", "matters_most", "factor",
                                 &factor, "clear", &clear, "pairs", &pairs),
                     0);
    assert_string_equal(factor, "flush_after");
    assert_true(clear);
    assert_int_equal(json_array_size(pairs), 4);
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        json_t *pair = json_array_get(pairs, i);
        json_t *comparison =
            json_array_get(json_object_get(report, "comparisons"),
                           json_integer_value(json_object_get(pair, "comparison")));
        for (const char *const *key = (const char *[]){"cell", "base_cell", "new_cell", NULL}; *key;
             key++)
            assert_true(json_equal(json_object_get(pair, *key), json_object_get(comparison, *key)));
    }
}

TEST(a_failed_cell)
{
    g_autoptr(Invented) invented = profiled(FLUSH_AFTER);
    invented_fail(invented, 3);
    invented_add_rounds(invented, 8, flush_after);
    check_golden(invented, "hole.txt");
    assert_contains(render(invented, FORMAT_HTML), "out of shared memory");
}

static double suite(const Cell *cell, int step)
{
    double us = 20 + 10 * step + (step == 3 ? 60 : 0);
    us *= has_level(cell, "assertions", "on") && step == 2 ? 1.9 : 1;
    us += has_level(cell, "fsync", "on") && step == 1 ? 400 : 0;
    us += has_level(cell, "build", "patched") && step == 1 ? 5 : 0;
    return 1e6 / us;
}

static Invented *with_steps(const char *factors, const char *against)
{
    Invented *invented = profiled(factors);
    invented_add_step(invented, "scan", NULL);
    invented_add_step(invented, "small inserts", NULL);
    invented_add_step(invented, "create index", NULL);
    invented_add_step(invented, "scan again", against);
    invented_add_rounds(invented, 8, suite);
    return invented;
}

TEST(steps)
{
    g_autoptr(Invented) crossed = with_steps("assertions=off,on fsync=on,off", "scan");
    check_golden(crossed, "steps.txt");
    assert_contains(render(crossed, FORMAT_HTML), "class=\"origin\">1×</text>");
    g_autoptr(Invented) survey = with_steps("build=HEAD,patched", NULL);
    invented_patch(survey, "culprit");
    invented_patch(survey, "redo");
    check_golden(survey, "survey.txt");
}

/* Without the line breaks. */
static const char *prose(Invented *invented)
{
    char *text = g_strdelimit(g_strdup(render(invented, FORMAT_TEXT)), "\n", ' ');
    return arena_keep(invented->spec->arena, text, g_free);
}

/* The patch scans the buffers at each commit, which is little beside fsync. */
static double commit_scan(const Cell *cell, int step)
{
    bool commits = step == 1 || step == 3;
    double us = (step == 1 ? 40 : 25) * (has_level(cell, "assertions", "on") ? 1.8 : 1);
    us += has_level(cell, "fsync", "on") && step == 1 ? 900 : 0;
    if (has_level(cell, "build", "patched") && commits)
        us += has_level(cell, "buffers", "512MB") ? 24 : 3;
    return 1e6 / us;
}

TEST(a_patch_is_not_hidden_by_larger_factors)
{
    g_autoptr(Invented) invented =
        profiled("build=HEAD,patched assertions=off,on fsync=off,on buffers=64MB,512MB");
    invented->random_effect = 0.015;
    invented_add_step(invented, "one transaction", NULL);
    invented_add_step(invented, "a transaction each", "one transaction");
    invented_add_step(invented, "with the index", "one transaction");
    invented_add_step(invented, "index scans", NULL);
    invented_add_rounds(invented, 8, commit_scan);
    check_golden(invented, "classic.txt");
    const char *text = prose(invented);
    assert_true(g_str_has_prefix(text, "patched against HEAD, in 32 comparisons"));
    assert_contains(text, "The change depends on buffers.");
    assert_contains(text, "It depends on buffers: +");
    assert_contains(text, "patched against HEAD, for a transaction each");
    assert_contains(text, "assertions=on against off, for ");
}

static double ageing(const Cell *cell G_GNUC_UNUSED, int step)
{
    static const double us[] = {20, 90, 30, 21};
    return 1e6 / us[step];
}

TEST(each_pair_of_steps_that_differs_has_its_cause)
{
    g_autoptr(Invented) invented = profiled("");
    invented_add_step(invented, "fresh", NULL);
    invented_add_step(invented, "updated", "fresh");
    invented_add_step(invented, "again", "fresh");
    invented_add_step(invented, "vacuumed", "fresh");
    invented_add_rounds(invented, 8, ageing);
    assert_contains(prose(invented), "updated against fresh: 4.5x slower");
    assert_int_equal(count_of(prose(invented), "CPU time in culprit rose"), 3);
}

static double scaling(const Cell *cell, int step G_GNUC_UNUSED)
{
    double clients = g_ascii_strtod(dict_get(cell->levels, "clients"), NULL);
    return 9000 * clients / (1 + clients * (has_level(cell, "build", "patched") ? 0.2 : 0.15));
}

TEST(curves)
{
    g_autoptr(Invented) invented = profiled("build=HEAD,patched ~clients=1,4,64,16");
    invented_add_rounds(invented, 8, scaling);
    check_golden(invented, "vary.txt");
    const char *page = render(invented, FORMAT_HTML);
    assert_int_equal(count_of(page, ">clients</text>"), 2);
    assert_int_equal(count_of(page, "<g class=\"series joined "), 3);
}

TEST(a_large_matrix_makes_a_small_page)
{
    g_autoptr(Invented) invented =
        with_steps("assertions=off,on fsync=on,off a=1,2,3,4 b=1,2,3,4", "scan");
    const char *page = render(invented, FORMAT_HTML);
    assert_between(strlen(page), 0, 2e6);
    assert_int_equal(count_of(page, "<script type=\"application/json\">"), 16);
    for (const char *link = page; (link = strstr(link, "<a href=\"#")); link++) {
        const char *anchor = strchr(link, '#') + 1;
        g_autofree char *id = g_strdup_printf("id=\"%.*s\"", (int)strcspn(anchor, "\""), anchor);
        assert_non_null(strstr(page, id));
    }
}

TEST(any_text_and_any_number_of_rounds_is_safe)
{
    const char *designs[] = {"", "a=1", "/workload=x,y", "/workload=x,y a=1,\xf0",
                             "<b>\x1b[31m=<i>\xff,\"><u> n=0,0.0,1e308"};
    for (size_t i = 0; i < G_N_ELEMENTS(designs) * 3; i++) {
        g_autoptr(Invented) invented = profiled(designs[i / 3]);
        invented_add_rounds(invented, (int)(i % 3), suite);
        for (Format format = FORMAT_TEXT; format <= FORMAT_CSV; format++)
            assert_lacks(render(invented, format), "\x1b");
        const char *page = render(invented, FORMAT_HTML);
        for (const char *const *part = (const char *[]){"<b>", "<i>", "<u>", "nan%", NULL}; *part;
             part++)
            assert_lacks(page, *part);
        json_auto_t *report = json_loads(render(invented, FORMAT_JSON), 0, NULL);
        assert_non_null(json_object_get(report, "matrix"));
    }
}

static gsize page_size(int points, guint *links)
{
    g_autoptr(Document) document = document_new();
    Chart *chart = document_add_chart(document, "history", "commit", "%")->chart;
    Series *series = chart_add_series(chart, "measured", SERIES_POINTS);
    for (int i = 0; i < points; i++) {
        chart_add_tick(chart, i, "0123abcd");
        series_add_point(series, (ChartPoint){i,
                                              {sin(i), sin(i) - 1, sin(i) + 1, 1},
                                              i == 7 ? EMPHASIS_WORSE : EMPHASIS_NONE,
                                              "a commit",
                                              "c1"});
    }
    g_autoptr(GString) page = g_string_new(NULL);
    page_write(page, document);
    *links = count_of(page->str, "<a href=\"#c1\">");
    return page->len;
}

TEST(a_crowded_chart_keeps_only_its_marked_points_in_full)
{
    guint links;
    gsize small = page_size(10, &links);
    assert_int_equal(links, 10);
    assert_between(page_size(5000, &links) - small, 0, 80000);
    assert_int_equal(links, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_by_two),
        cmocka_unit_test(a_failed_cell),
        cmocka_unit_test(steps),
        cmocka_unit_test(a_patch_is_not_hidden_by_larger_factors),
        cmocka_unit_test(each_pair_of_steps_that_differs_has_its_cause),
        cmocka_unit_test(curves),
        cmocka_unit_test(a_large_matrix_makes_a_small_page),
        cmocka_unit_test(any_text_and_any_number_of_rounds_is_safe),
        cmocka_unit_test(a_crowded_chart_keeps_only_its_marked_points_in_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

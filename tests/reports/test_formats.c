#include "tests/reports/rendering.h"

#include "pprof.pb-c.h"
#include "reports/writers/csv/csv.h"
#include "reports/writers/terminal.h"
#include "reports/writers/writers.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

TEST(text_fits_a_mail_and_admits_losses)
{
    for (const char *const *name = fixture_names; strcmp(*name, "empty") != 0; name++) {
        g_autoptr(Arena) arena = arena_new();
        Findings *findings = load(arena, *name, FIXTURE_USUAL);
        for (GStrv line = render_lines(arena, findings, FORMAT_TEXT); *line; line++) {
            assert_in_range(terminal_width(*line), 0, 72);
            assert_true(g_str_equal(*name, "hostile") || matches("^[ -~±]*$", *line));
        }
        Format formats[] = {FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_HTML, FORMAT_CSV};
        for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
            const char *report = render(arena, findings, formats[i]);
            assert_false(matches("\\b(nan|inf)\\b|\\(null\\)(?!;)", report));
            assert_true(matches("lost[\\s_]sample", report));
            assert_true(matches("failed[\\s_]transaction", report));
            assert_true(matches("discarded[\\s_]round", report));
        }
    }
}

TEST(colour_adds_nothing_but_colour)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "hostile", FIXTURE_TINY);
    g_autoptr(GString) coloured = report_render(findings, FORMAT_TEXT, true);
    assert_contains(coloured->str, "\033[1;31mSLOWER\033[0m");
    g_auto(GStrv) pieces = g_regex_split_simple("\033\\[[0-9;]+m", coloured->str, 0, 0);
    g_autofree char *stripped = g_strjoinv("", pieces);
    assert_string_equal(stripped, render(arena, findings, FORMAT_TEXT));
}

TEST(no_format_passes_control_characters_or_bad_bytes)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "hostile", FIXTURE_TINY);
    for (Format format = 0; format < FORMAT_PPROF; format++) {
        const char *report = render(arena, findings, format);
        assert_contains(report, "onerror");
        assert_true(g_utf8_validate(report, -1, NULL));
        assert_false(matches("[^\\P{C}\\n]", report));
    }
}

TEST(hostile_text_is_no_markup)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "hostile", FIXTURE_TINY);
    const char *page = render(arena, findings, FORMAT_HTML);
    assert_lacks(page, "<img");
    assert_lacks(page + strlen(PAGE_SIGNATURE), "<!--");

    /* What is left of Markdown without its code and its escaped characters. */
    g_auto(GStrv) pieces =
        g_regex_split_simple("^### To repeat it$|^    .*$|\\\\.|`[^`\\n]*`|<br>|@&#8288;",
                             render(arena, findings, FORMAT_MARKDOWN), G_REGEX_MULTILINE, 0);
    g_autofree char *live = g_strjoinv("_", pieces);
    assert_false(matches("[<`\\[@]|://|^#", live));
}

/* A profile's marks name libraries, as some other tool's file spelled them. */
TEST(marks_are_escaped_as_cells_are)
{
    g_autoptr(Document) document = document_new();
    const TableColumn columns[] = {{"function", COLUMN_TEXT}, {0}};
    Table *table = document_add_table(document, IN_BOTH, NULL, columns)->table;
    table_add_row(table, IN_BOTH, "f")->marks = "<img>|\033[31m\xe2";
    g_autoptr(GString) text = g_string_new(NULL);
    text_write(text, document, false);
    assert_contains(text->str, "f (<img>|?[31m\uFFFD)");
    g_autoptr(GString) markdown = g_string_new(NULL);
    markdown_write(markdown, document);
    assert_contains(markdown->str, "f (\\<img>\\|?\\[31m\uFFFD)");
}

TEST(csv_is_rectangular_and_has_no_formulas)
{
    g_autoptr(Arena) arena = arena_new();
    GStrv lines = render_lines(arena, load(arena, "hostile", FIXTURE_TINY), FORMAT_CSV);
    const char *field = "(-?[0-9.e+-]+|[^\",=+@-][^\",]*|\"[^=+@-]([^\"]|\"\")*\"|)";
    const char *record = arena_printf(arena, "^(%s,){15}%s$", field, field);
    assert_true(g_strv_length(lines) > 20);
    for (; *lines; lines++)
        if (!matches(record, *lines))
            fail_msg("bad record: %s", *lines);
}

TEST(csv_does_not_round_a_count)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "function", FIXTURE_TINY);
    list_at(Comparison, findings->comparisons, 0)->quality.failed_transactions = 123456789;
    assert_true(matches("failed_transactions,.*,123456789,", render(arena, findings, FORMAT_CSV)));
}

TEST(folded_stacks_add_up)
{
    g_autoptr(Arena) arena = arena_new();
    Findings *findings = load(arena, "hostile", FIXTURE_USUAL);
    double sums[2] = {0};
    for (GStrv line = render_lines(arena, findings, FORMAT_FOLDED); *line; line++) {
        for (int side = 1; side >= 0; side--) {
            char *space = strrchr(*line, ' ');
            sums[side] += strtod(space, NULL) / 1e6;
            *space = '\0';
        }
    }
    assert_near(sums[0], comparison_cpu(first_comparison(findings)).base, 0.001);
    assert_near(sums[1], comparison_cpu(first_comparison(findings)).new, 0.001);
}

static Pprof__Profile *unpack_pprof(const Findings *findings)
{
    enum { ROOM = 1 << 20, GZIP_ONLY = 15 + 16 };
    g_autoptr(GString) file = report_render(findings, FORMAT_PPROF, false);
    g_autofree uint8_t *bytes = g_malloc(ROOM);
    z_stream stream = {
        .next_in = (Bytef *)file->str, .avail_in = file->len, .next_out = bytes, .avail_out = ROOM};
    assert_int_equal(inflateInit2(&stream, GZIP_ONLY), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    inflateEnd(&stream);
    return pprof__profile__unpack(NULL, stream.total_out, bytes);
}

TEST(pprof_holds_the_change_at_its_leaf)
{
    g_autoptr(Arena) arena = arena_new();
    Pprof__Profile *profile = unpack_pprof(load(arena, "hostile", FIXTURE_USUAL));
    assert_string_equal(profile->strings[0], "");
    assert_string_equal(profile->strings[profile->default_quantity], "change");
    double change_us = 0;
    for (size_t i = 0; i < profile->n_samples; i++) {
        const Pprof__Location *leaf = profile->locations[profile->samples[i]->locations[0] - 1];
        const char *name = profile->strings[profile->functions[leaf->lines[0]->function - 1]->name];
        assert_lacks(name, "\033");
        if (strstr(name, "onerror"))
            change_us += (double)profile->samples[i]->values[2] / 1e6;
    }
    assert_near(change_us, 2.5, 1e-6);
    pprof__profile__free_unpacked(profile, NULL);
}

TEST(a_csv_row_keeps_only_the_labels_of_the_row_before)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    CsvTable *table = csv_table_new(arena, out, "part,kind,name,value", 1);
    csv_set_number(table, "value", -1234567890123456);
    csv_set_text(table, "part", "-a");
    csv_put_row(table, "count", "b,c");
    csv_put_row(table, "blank", NULL);
    assert_string_equal(out->str, "part,kind,name,value\n"
                                  "'-a,count,\"b,c\",-1234567890123456\n"
                                  "'-a,blank,,\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_fits_a_mail_and_admits_losses),
        cmocka_unit_test(colour_adds_nothing_but_colour),
        cmocka_unit_test(no_format_passes_control_characters_or_bad_bytes),
        cmocka_unit_test(hostile_text_is_no_markup),
        cmocka_unit_test(marks_are_escaped_as_cells_are),
        cmocka_unit_test(csv_is_rectangular_and_has_no_formulas),
        cmocka_unit_test(csv_does_not_round_a_count),
        cmocka_unit_test(folded_stacks_add_up),
        cmocka_unit_test(pprof_holds_the_change_at_its_leaf),
        cmocka_unit_test(a_csv_row_keeps_only_the_labels_of_the_row_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

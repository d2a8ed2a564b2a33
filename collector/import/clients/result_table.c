/* Markdown tables of tps. A cell with a tps is a run, named by its row and perhaps its column. */
#include "collector/import/clients/run_list.h"
#include "collector/import/pasted.h"

#include <math.h>
#include <string.h>

#define TPS "(?<![a-z])tps(?![a-z])"
#define STATED "(?i)" TPS " ?= ?(\\d[^\\s(<]*+)(?!\\s*+\\(including conn)|^(\\d[\\d., ]*?) ?tps$"
#define DERIVED                                                                                    \
    "(?i)%|±|\\b(?:diff\\w*|change|delta|ratio|gain|speed-?up|improvement|regression|std ?dev|"   \
    "sd|error|lat\\w*|ms)\\b"
#define CLIENTS "(?i)^(?:# ?|(?:number|no\\.?) of )?(?:clients?|connections?|conns?|-c)$"
#define SCALE "(?i)^(?:scale|scal(?:e|ing) factor|-s)$"
#define REPEATS "(?i)^(?:#|no\\.?|" REPEAT_WORD "s?(?: ?#| no\\.?)?)$"

enum { MOST_COLUMNS = 200 };

typedef struct {
    ImportInput *input;
    RunList runs;
    const GRegex *rule, *tps, *stated, *derived, *clients, *scale, *repeats, *number;
    GStrv header; /* NULL outside a table, or in one that has none */
    GStrv above;  /* the last row, with its empty settings filled in */
} ResultTable;

/* NULL unless the line is a row. */
static GStrv cells_of(char *line)
{
    pasted_remove_stars(line);
    char *text = g_strstrip(g_strdelimit(line, "`", ' '));
    if (!strchr(text, '|'))
        return NULL;
    if (g_str_has_suffix(text, "|"))
        text[strlen(text) - 1] = '\0';
    GStrv cells = g_strsplit(text + (*text == '|'), "|", MOST_COLUMNS);
    for (char **cell = cells; *cell; cell++)
        g_strstrip(*cell);
    return cells;
}

static const char *cell_at(char **cells, guint column)
{
    return cells && column < g_strv_length(cells) ? cells[column] : "";
}

static bool names_tps(const ResultTable *table, const char *text)
{
    return regex_matches(table->tps, text) && !regex_matches(table->derived, text) &&
           !regex_matches(table->stated, text);
}

/* The text of the cell's tps, if it says that it is one, or its column or row does. Else NULL. */
static char *figure_at(const ResultTable *table, char **cells, guint column)
{
    g_auto(GStrv) stated = regex_groups(table->stated, cells[column]);
    if (stated)
        return g_strdup(*stated[1] ? stated[1] : stated[2]);
    const char *name = cell_at(table->header, column);
    bool by_row = column > 0 && names_tps(table, cells[0]) && !regex_matches(table->derived, name);
    bool is_number = g_ascii_isdigit(*cells[column]) && !g_str_has_suffix(cells[column], "%");
    return is_number && (by_row || names_tps(table, name)) ? g_strdup(cells[column]) : NULL;
}

/* Commas group digits where a point or another comma shows it. 12,345 alone may be two numbers. */
static double read_figure(const ResultTable *table, const char *text)
{
    Stream *stream = table->input->stream;
    g_auto(GStrv) number = regex_groups(table->number, text);
    if (!number || text_matches(number[1], "^[1-9]\\d{0,2},\\d{3}$")) {
        if (number)
            stream_fail(stream, "the comma in %s may be a decimal one, or group digits", number[1]);
        else
            stream_reject(stream, text, "a plain number as the tps");
        stream_hint(stream, "Write it without grouping, and with a decimal point.");
        return NAN;
    }
    g_autoptr(GString) digits = g_string_new(number[1]);
    if (*number[2])
        g_string_replace(digits, ",", "", 0);
    return pasted_decimal(digits->str, NULL);
}

static void append_to_label(GString *label, const char *name, const char *value)
{
    if (!*value)
        return;
    g_string_append(label, label->len > 0 ? ", " : "");
    if (*name && g_ascii_isdigit(*value))
        g_string_append_printf(label, "%s ", name);
    g_string_append(label, value);
}

/* Of the other columns, figures after the first tps are results. All else says what was run. */
static void read_setting(const ResultTable *table, const char *name, const char *value,
                         bool follows_tps, ImportedRun *run, GString *label)
{
    bool is_count = *value && !value[strspn(value, G_CSET_DIGITS)];
    if (is_count && regex_matches(table->clients, name))
        run->clients = pasted_decimal(value, NULL);
    else if (is_count && regex_matches(table->scale, name))
        run->scale = pasted_decimal(value, NULL);
    else if (is_count && regex_matches(table->repeats, name))
        return;
    else if (!regex_matches(table->derived, name) && !names_tps(table, value) &&
             !regex_matches(table->tps, name) &&
             (!follows_tps || g_unichar_isalpha(g_utf8_get_char_validated(value, -1))))
        append_to_label(label, name, value);
}

/* A cell that is left empty before the figures repeats the one above it. */
static void fill_from_above(const ResultTable *table, char **cells)
{
    for (guint i = 0; cells[i] && !*cells[i] && !names_tps(table, cell_at(table->header, i)); i++) {
        const char *above = cell_at(table->above, i);
        if (regex_matches(table->stated, above))
            return;
        g_free(cells[i]);
        cells[i] = g_strdup(above);
    }
}

/* A header that only says what the figures are, as "Result" or "tps" does, names no run. */
static void append_column(const ResultTable *table, guint column, guint figures, GString *label)
{
    const char *name = cell_at(table->header, column);
    if (!text_matches(name, "(?i)^(?:tps|results?|output|throughput|value)?$")) {
        if (figures > 1 || g_strv_length(table->header) > 2)
            append_to_label(label, "", name);
    } else if (figures > 1) {
        g_string_append_printf(label, ", column %u", column + 1);
    }
}

static void read_row(ResultTable *table, char **cells)
{
    Stream *stream = table->input->stream;
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) row_label = g_string_new(NULL);
    ImportedRun row = imported_unknown_run();
    row.line = stream->line;
    guint count = 0;
    for (guint i = 0; cells[i]; i++) {
        g_ptr_array_add(figures, figure_at(table, cells, i));
        if (figures->pdata[i])
            count++;
        else
            read_setting(table, cell_at(table->header, i), cells[i], count > 0, &row, row_label);
    }
    if (count > 0 && table->header && figures->len != g_strv_length(table->header)) {
        stream_fail(stream, "the row has %u cells, and the table's header has %u", figures->len,
                    g_strv_length(table->header));
        return;
    }
    foreach_ptr (const char, figure, figures) {
        if (!figure)
            continue;
        ImportedRun run = row;
        g_autoptr(GString) label = g_string_new(row_label->str);
        append_column(table, foreach_index(figure), count, label);
        run_list_label(&table->runs, &run, label->str);
        run.tps = read_figure(table, figure);
        run.aborted = run.tps > 0 ? NULL : "no transaction succeeded";
        run_list_add(&table->runs, &run, stream->quote_depth);
    }
}

static void read_result_table(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    ResultTable table = {
        .input = input,
        .runs = run_list_begin(arena, input),
        .rule = regex_new(arena, TABLE_RULE),
        .tps = regex_new(arena, "(?i)" TPS),
        .stated = regex_new(arena, STATED),
        .derived = regex_new(arena, DERIVED),
        .clients = regex_new(arena, CLIENTS),
        .scale = regex_new(arena, SCALE),
        .repeats = regex_new(arena, REPEATS),
        .number = regex_new(arena, "^((\\d{1,3}(?:,\\d{3})++\\.\\d++|\\d{1,3}(?:,\\d{3}){2,}+)|"
                                   "\\d{1,12}(?:[.,]\\d++)?)(?: ?(?:\\(|±|\\+/-).*+)?$"),
    };
    for (char *line; (line = pasted_line(input->stream));) {
        if (regex_matches(table.rule, line)) {
            if (!table.header)
                table.header = g_steal_pointer(&table.above);
            continue;
        }
        GStrv cells = cells_of(line);
        if (cells) {
            fill_from_above(&table, cells);
            read_row(&table, cells);
        } else {
            g_clear_pointer(&table.header, g_strfreev);
        }
        g_strfreev(table.above);
        table.above = cells;
    }
    g_strfreev(table.header);
    g_strfreev(table.above);
    run_list_end(&table.runs);
}

const ImportFormat import_result_table = {
    .name = "table of results",
    .kind = FORMAT_PASTED,
    .signature =
        "(?i)^\\s*+\\|(?=[^|]*+\\|.*\\|$).*(?:" TPS
        "|transaction type:|number of clients:)|^\\s*+tps\\s*+\\||\\|\\s*+tps\\s*+(?:\\||$)",
    .read = read_result_table,
};

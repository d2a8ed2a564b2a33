#include "collector/import/perf/perf_report_rows.h"

#include "collector/import/pasted.h"
#include "model/observed/symbols.h"

#include <math.h>
#include <string.h>

#define LEVEL_SIZE strlen("[.]")

/* Ends the cell at *at with a NUL, and moves past it. NULL if there are no more. */
static char *take_cell(char **at)
{
    char *cell = *at + strspn(*at, " \t"), *end = cell;
    while (*end && *end != '\t' && !(end[0] == ' ' && (end[1] == ' ' || !end[1])))
        end++;
    *at = end + (*end != '\0');
    *end = '\0';
    return end > cell ? cell : NULL;
}

GStrv perf_report_cells(const char *line)
{
    g_autofree char *copy = g_strdup(line);
    g_autoptr(GStrvBuilder) cells = g_strv_builder_new();
    for (char *at = copy, *cell; (cell = take_cell(&at));)
        g_strv_builder_add(cells, cell);
    return g_strv_builder_end(cells);
}

const char *perf_report_find_level(const char *line)
{
    for (const char *at = strchr(line, '['); at; at = strchr(at + 1, '['))
        if (at[1] && strchr(".kguH", at[1]) && at[2] == ']' && (!at[3] || g_ascii_isspace(at[3])))
            return at;
    return NULL;
}

static int column_named(const ReportColumns *columns, const char *name)
{
    for (int i = 0; columns->names && columns->names[i]; i++)
        if (g_str_equal(columns->names[i], name))
            return i;
    return -1;
}

/* Returns how many columns of shares there are, or 0 if the self share is not among them. */
static int take_shares(char **at, const ReportColumns *columns, ReportRow *row)
{
    double shares[REPORT_MAX_SHARES];
    int count = 0;
    for (const char *end; count < REPORT_MAX_SHARES; count++) {
        shares[count] = pasted_decimal(*at + strspn(*at, " \t+-"), &end);
        if (isnan(shares[count]) || *end != '%')
            break;
        *at += end + 1 - *at;
    }
    int groups = count / columns->events;
    int self = MAX(column_named(columns, "Self"), column_named(columns, "Overhead"));
    if (self < 0 && groups <= 2 && column_named(columns, "Children") < 0) {
        self = groups - 1;
        row->self_is_assumed = groups == 2;
    }
    if (self < 0 || self >= groups || count % columns->events != 0)
        return 0;
    row->sorted_pct = shares[0];
    memcpy(row->self_pct, shares + self * columns->events, columns->events * sizeof *shares);
    return groups;
}

static bool is_count(const char *cell)
{
    return !cell[strspn(cell, "0123456789")];
}

/* False if the cells do not fit the names. */
static bool take_named(const GPtrArray *cells, char **names, int events, ReportRow *row)
{
    guint at = 0;
    for (; *names; names++) {
        bool is_samples = g_str_equal(*names, "Samples");
        int width = is_samples || g_str_equal(*names, "Period") ? events : 1;
        for (int i = 0; i < width; i++, at++) {
            if (at == cells->len)
                return false;
            if (is_samples && is_count(cells->pdata[at]))
                row->samples[i] = pasted_decimal(cells->pdata[at], NULL);
            else if (g_str_has_prefix(*names, "Comm"))
                row->command = cells->pdata[at];
            else if (g_str_has_prefix(*names, "Shared O"))
                row->object = cells->pdata[at];
        }
    }
    return true;
}

/* In perf's usual order: counts, the command, the binary. Spaces may have been squeezed to one. */
static void take_unnamed(const GPtrArray *cells, guint before_symbol, ReportRow *row)
{
    if (before_symbol == 0)
        return;
    char *last = cells->pdata[before_symbol - 1];
    char *space = strpbrk(last, "([") == last || strchr(last, '(') ? NULL : strrchr(last, ' ');
    if (before_symbol == 1 && space) {
        *space = '\0';
        row->command = last + strspn(last, "0123456789 ");
        last = space + 1;
    } else if (before_symbol > 1 && !is_count(cells->pdata[before_symbol - 2])) {
        row->command = cells->pdata[before_symbol - 2];
    }
    row->object = is_count(last) ? "" : last;
}

const char *perf_report_row(char *line, const ReportColumns *columns, ReportRow *row)
{
    *row = (ReportRow){.command = "", .object = ""};
    for (int i = 0; i < REPORT_MAX_EVENTS; i++)
        row->samples[i] = NAN;
    char *at = line;
    int shares = take_shares(&at, columns, row);
    char *level = (char *)perf_report_find_level(at);
    if (shares == 0)
        return "a row that begins with a function's own share, its Self or Overhead";
    if (!level || memchr(at, '%', level - at))
        return "a row with [.] or [k] and a symbol";
    char *after = level + LEVEL_SIZE;
    if (perf_report_find_level(after))
        return "one symbol in a row, and not two listings side by side";
    bool in_kernel = level[1] == 'k';
    *level = '\0';
    char *address = strstr(at, "  0x"); /* which -v puts before the level */
    if (address)
        *address = '\0';

    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (char *cell; (cell = take_cell(&at));)
        g_ptr_array_add(cells, cell);
    guint before_symbol = cells->len;
    for (char *cell; (cell = take_cell(&after));)
        g_ptr_array_add(cells, cell);
    if (cells->len == before_symbol)
        return "a symbol at the end of the row";
    row->symbol = cells->pdata[before_symbol];

    bool is_named = column_named(columns, "Symbol") >= shares;
    if (!is_named || !take_named(cells, columns->names + shares, columns->events, row)) {
        row->command = row->object = "";
        take_unnamed(cells, before_symbol, row);
    }
    if (in_kernel)
        row->object = OBJECT_KERNEL;
    return NULL;
}

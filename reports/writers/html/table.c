/* Draws a Table. Each row's plot is an SVG of its own, so that rows can wrap, on a shared axis. */
#include "reports/figure.h"
#include "reports/writers/html/axis.h"
#include "reports/writers/html/html.h"

#include <math.h>
#include <string.h>

/* Where a row's plot begins and ends. Only in a waterfall does it begin anywhere but at zero. */
typedef struct {
    double from;
    Estimate to;
} PlottedRow;

typedef struct {
    const Table *table;
    GPtrArray *rows; /* those that the page shows */
    GArray *plotted; /* PlottedRow, one for each of `rows` */
    PlotAxis axis;
} TableDrawing;

/* Beside a tenfold change, a linear axis would leave the others no room. */
static bool needs_logarithms(const Table *table)
{
    for (guint i = 0; table->plots_ratios && i < table->rows->len; i++) {
        double pct = list_at(const TableRow, table->rows, i)->plotted.value;
        if (pct > 300 || pct < -75)
            return true;
    }
    return false;
}

static double as_ratio_if_logarithmic(const PlotAxis *axis, double value)
{
    return axis->logarithmic ? 1 + value / 100 : value;
}

static void include(PlotAxis *axis, double value)
{
    axis_include(axis, as_ratio_if_logarithmic(axis, value));
}

static double place(const PlotAxis *axis, double value)
{
    return axis_pct(axis, as_ratio_if_logarithmic(axis, value));
}

static void lay_out(TableDrawing *drawing)
{
    const Table *table = drawing->table;
    include(&drawing->axis, -table->margin);
    include(&drawing->axis, table->margin);
    double level = 0;
    foreach_ptr (TableRow, row, table->rows) {
        if (!(row->shown_in & IN_PAGE))
            continue;
        double from = table->plot == PLOT_WATERFALL && !row->is_total ? level : 0;
        Estimate own = row->plotted;
        PlottedRow plotted = {from,
                              {from + own.value, from + own.low, from + own.high, own.half_width}};
        if (isfinite(plotted.to.value))
            level = plotted.to.value;
        include(&drawing->axis, plotted.to.value);
        /* Such an interval runs from edge to edge, and leaves the axis to the points. */
        if (!(table->plots_ratios && ratio_is_very_wide(own))) {
            include(&drawing->axis, plotted.to.low);
            include(&drawing->axis, plotted.to.high);
        }
        g_ptr_array_add(drawing->rows, row);
        g_array_append_val(drawing->plotted, plotted);
    }
    axis_pad(&drawing->axis, 0.06);
}

static void draw_upright(GString *out, const char *class, double x, const char *y1, const char *y2)
{
    g_string_append_printf(out,
                           "<line class=\"%s\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"%s\" y2=\"%s\"/>",
                           class, x, x, y1, y2);
}

static void draw_bar(GString *out, const TableDrawing *drawing, guint position)
{
    const TableRow *row = drawing->rows->pdata[position];
    const PlottedRow *plotted = &g_array_index(drawing->plotted, PlottedRow, position);
    double from = place(&drawing->axis, plotted->from);
    double to = place(&drawing->axis, plotted->to.value);
    if (position > 0)
        draw_upright(out, "link", row->is_total ? to : from, "0", "14");
    if (position + 1 < drawing->rows->len)
        draw_upright(out, "link", to, "14", "100%");
    if (!row->is_total)
        g_string_append_printf(
            out, "<rect class=\"bar\" x=\"%.1f%%\" width=\"%.1f%%\" y=\"7\" height=\"14\"/>",
            fmin(from, to), fmax(fabs(to - from), 0.3));
}

static void draw_plot(GString *out, const TableDrawing *drawing, guint position)
{
    const Table *table = drawing->table;
    const TableRow *row = drawing->rows->pdata[position];
    const PlotAxis *axis = &drawing->axis;
    Estimate to = g_array_index(drawing->plotted, PlottedRow, position).to;

    g_string_append(out, "<td class=\"plot\"><svg aria-hidden=\"true\">");
    if (table->margin > 0)
        g_string_append_printf(
            out, "<rect class=\"band\" x=\"%.1f%%\" width=\"%.1f%%\" height=\"100%%\"/>",
            place(axis, -table->margin), place(axis, table->margin) - place(axis, -table->margin));
    draw_upright(out, "zero", place(axis, 0), "0", "100%");
    if (isfinite(to.value) && table->plot == PLOT_WATERFALL)
        draw_bar(out, drawing, position);
    if (isfinite(to.low) && isfinite(to.high))
        g_string_append_printf(
            out, "<line class=\"interval\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"14\" y2=\"14\"/>",
            place(axis, to.low), place(axis, to.high));
    if (isfinite(to.value) && (table->plot == PLOT_INTERVALS || row->is_total))
        g_string_append_printf(out, "<circle class=\"point\" cx=\"%.1f%%\" cy=\"14\" r=\"3.5\"/>",
                               place(axis, to.value));
    g_string_append(out, "</svg></td>");
}

static const char *column_class(const TableColumn *column)
{
    static const char *const classes[] = {"text", "figure", "figure minor"};
    return classes[column->kind];
}

static void draw_header(GString *out, Arena *arena, const TableDrawing *drawing)
{
    const Table *table = drawing->table;
    g_string_append(out, "<thead><tr>");
    for (guint i = 0; i < table->column_count; i++)
        markup_element(out, *table->columns[i].title ? "th" : "td",
                       column_class(&table->columns[i]), table->columns[i].title);
    if (table->plot != PLOT_NONE) {
        g_string_append(out, "<td class=\"plot\"><svg aria-hidden=\"true\">");
        const GArray *ticks = axis_ticks(arena, &drawing->axis, 5, 0, true);
        foreach_item (const AxisTick, tick, ticks) {
            bool is_ratio = drawing->axis.logarithmic;
            bool is_origin =
                is_ratio ? g_str_equal(tick->label, "1") : !tick->label[strspn(tick->label, "0.")];
            g_string_append_printf(out, "<text x=\"%.1f%%\" y=\"100%%\" dy=\"-12\"%s>", tick->pct,
                                   is_origin ? " class=\"origin\"" : "");
            markup_figure(out, tick->label);
            g_string_append(out, is_ratio ? "×</text>" : "</text>");
        }
        g_string_append(out, "</svg></td>");
    }
    g_string_append(out, "</tr></thead>");
}

/* A narrow screen shows this below the name, in place of the minor columns and their titles. */
static void put_minor_figures(GString *out, const Table *table, const TableRow *row)
{
    guint count = 0;
    for (guint i = 1; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (column->kind != COLUMN_MINOR_FIGURE || !row->fields[i])
            continue;
        g_string_append(out, count++ ? "&#10;" : " data-minor=\"");
        markup_plain(out, column->title);
        g_string_append(out, *column->title ? ": " : "");
        markup_figure(out, row->fields[i]);
    }
    g_string_append(out, count ? "\"" : "");
}

static void draw_name(GString *out, const Table *table, const TableRow *row)
{
    static const char *const measures[] = {"self", "charged", "total"};
    g_string_append(out, "<th scope=\"row\"");
    put_minor_figures(out, table, row);
    g_string_append(out, ">");
    if (row->anchor) {
        g_string_append_printf(out, "<a href=\"#%s\">", row->anchor);
    } else if (row->function) {
        g_string_append_printf(out, "<span data-measure=\"%s\" data-function=\"",
                               measures[row->measure]);
        markup_plain(out, row->function->name);
        g_string_append(out, "\" data-file=\"");
        markup_plain(out, row->function->file);
        g_string_append(out, "\">");
    }
    markup_prose(out, row->fields[0]);
    g_string_append(out, row->anchor ? "</a> " : row->function ? "</span> " : " ");
    markup_element(out, "span", "marks", row->marks);
    markup_element(out, "span", "detail", row->detail);
    g_string_append(out, "</th>");
}

static void draw_row(GString *out, const TableDrawing *drawing, guint position)
{
    const Table *table = drawing->table;
    const TableRow *row = drawing->rows->pdata[position];
    g_string_append_printf(out, "<tr class=\"%s%s%s\">", markup_emphasis(row->emphasis),
                           row->is_total ? " total" : "", row->is_nested ? " nested" : "");
    draw_name(out, table, row);
    for (guint i = 1; i < table->column_count; i++) {
        g_string_append_printf(out, "<td class=\"%s\">", column_class(&table->columns[i]));
        (table->columns[i].kind == COLUMN_TEXT ? markup_prose : markup_figure)(out, row->fields[i]);
        g_string_append(out, "</td>");
    }
    if (table->plot != PLOT_NONE)
        draw_plot(out, drawing, position);
    g_string_append(out, "</tr>\n");
}

void table_draw(GString *out, const Table *table)
{
    static const char *const classes[] = {"listing", "intervals", "waterfall"};
    g_autoptr(Arena) arena = arena_new();
    TableDrawing drawing = {table, arena_list(arena), arena_array(arena, sizeof(PlottedRow)),
                            axis_empty(needs_logarithms(table))};
    lay_out(&drawing);

    g_string_append_printf(out, "<table class=\"%s\">",
                           table->is_grid ? "cells" : classes[table->plot]);
    draw_header(out, arena, &drawing);
    g_string_append(out, "<tbody>\n");
    for (guint i = 0; i < drawing.rows->len; i++)
        draw_row(out, &drawing, i);
    g_string_append(out, "</tbody></table>");
}

/* Draws a Chart as SVG: its legend, axes, markers and series, in that order. */
#include "reports/chart.h"
#include "reports/writers/html/axis.h"
#include "reports/writers/html/html.h"

#include <math.h>

enum {
    MOST_FULL_POINTS = 250,
    STRETCHES = 250, /* into which a long series is cut, to keep the page small */
    COLOURS = 6,
    NOTE_ROWS = 3,
};

/* A label that has room on a desktop alone is a minor one, which a phone hides. */
typedef enum { ON_DESKTOP, ON_PHONE, SCREENS } Screen;

/* How many characters fit along a chart. One at half of a desktop's width is like a phone's. */
static const double characters_across[SCREENS] = {85, 38};

/* Circle, square, triangle, diamond, inverted triangle. With the colours, 30 series differ. */
static const char *const shapes[] = {"M-3.5 0a3.5 3.5 0 107 0a3.5 3.5 0 10-7 0", "M-3-3h6v6h-6z",
                                     "M0-4.5l4 7.5h-8z", "M0-4.5L4.5 0 0 4.5-4.5 0z",
                                     "M0 4.5l4-7.5h-8z"};

static const char *const series_classes[] = {[SERIES_POINTS] = "points",
                                             [SERIES_PAIRED] = "paired",
                                             [SERIES_JOINED] = "joined",
                                             [SERIES_CURVE] = "curve",
                                             [SERIES_STEPS] = "steps"};

static const char *const marker_glyphs[MARKER_STYLES] = {
    [MARKER_BOUNDARY] = "┊", [MARKER_TRIANGLE] = "▼", [MARKER_DIAMOND] = "◆"};

typedef struct {
    GString *out;
    const Chart *chart;
    PlotAxis x;
    PlotAxis y;
} ChartArea;

static bool shows_points(const Series *series)
{
    return series->style != SERIES_CURVE && series->style != SERIES_STEPS;
}

static bool shows_line(const Series *series)
{
    return series->style != SERIES_POINTS && series->style != SERIES_PAIRED;
}

/* Paired series are all circles, so that base's hollow one shows around new's filled one. */
static const char *shape_of(const Series *series, guint position)
{
    if (!shows_points(series))
        return "M-6-1h12v2h-12z";
    return shapes[series->style == SERIES_PAIRED ? 0 : position % G_N_ELEMENTS(shapes)];
}

static ChartArea area_for(GString *out, const Chart *chart)
{
    ChartArea area = {out, chart, axis_empty(chart->logarithmic_x), axis_empty(false)};
    bool has_points = false;
    foreach_ptr (const Series, series, chart->series) {
        has_points |= shows_points(series);
        foreach_item (const ChartPoint, point, series->points) {
            axis_include(&area.x, point->x);
            axis_include(&area.y, point->y.value);
            axis_include(&area.y, point->y.low);
            axis_include(&area.y, point->y.high);
        }
    }
    foreach_item (const ChartTick, tick, chart->ticks)
        axis_include(&area.x, tick->x);
    if (chart->shows_zero) {
        axis_include(&area.y, -chart->margin);
        axis_include(&area.y, chart->margin);
    }
    bool is_never_negative = area.y.low >= 0;
    axis_pad(&area.x, has_points ? 0.04 : 0);
    axis_pad(&area.y, 0.08);
    if (is_never_negative)
        area.y.low = fmax(area.y.low, 0);
    return area;
}

/* across() and down() give a place in percent of the area, from its left and from its top. */
static double across(const ChartArea *area, double x)
{
    return axis_pct(&area->x, x);
}

static double down(const ChartArea *area, double y)
{
    return 100 - axis_pct(&area->y, y);
}

static double label_width(const ChartArea *area, const char *text, Screen screen)
{
    g_autofree char *plain = document_plain(text);
    return 100.0 * (double)(g_utf8_strlen(plain, -1) + 1) /
           characters_across[area->chart->is_narrow ? ON_PHONE : screen];
}

/* Takes the room for a label in a row that is filled up to `taken`, if the room is free. */
static bool take_room(double *taken, double from, double width)
{
    if (from < *taken)
        return false;
    *taken = from + width;
    return true;
}

static void draw_x_label(const ChartArea *area, double x, int below, const char *text,
                         bool is_minor)
{
    g_string_append_printf(area->out,
                           "<text%s x=\"%.1f%%\" y=\"100%%\" dy=\"%d\" text-anchor=\"middle\">",
                           is_minor ? " class=\"minor\"" : "", x, below);
    markup_plain(area->out, text);
    g_string_append(area->out, "</text>");
}

/* A tick whose label would run into the one before it is left out. */
static void draw_x_axis(const ChartArea *area)
{
    g_autoptr(Arena) arena = arena_new();
    const Chart *chart = area->chart;
    GArray *ticks = chart->ticks->len > 0
                        ? arena_array(arena, sizeof(AxisTick))
                        : axis_ticks(arena, &area->x, 7, chart->whole_x ? 1 : 0, false);
    foreach_item (const ChartTick, tick, chart->ticks)
        g_array_append_vals(ticks, &(AxisTick){across(area, tick->x), tick->text}, 1);
    double taken[SCREENS] = {-INFINITY, -INFINITY};
    foreach_item (const AxisTick, tick, ticks) {
        double width = label_width(area, tick->label, ON_DESKTOP);
        if (!take_room(&taken[ON_DESKTOP], tick->pct - width / 2, width))
            continue;
        width = label_width(area, tick->label, ON_PHONE);
        bool is_minor = !take_room(&taken[ON_PHONE], tick->pct - width / 2, width);
        g_string_append_printf(
            area->out, "<svg x=\"%.1f%%\" y=\"100%%\"><line class=\"rule\" y2=\"4\"/></svg>",
            tick->pct);
        draw_x_label(area, tick->pct, 16, tick->label, is_minor);
    }
    g_string_append(area->out, "<line class=\"rule\" x2=\"100%\" y1=\"100%\" y2=\"100%\"/>");
    draw_x_label(area, 50, 33, chart->x_title, false);
}

static void draw_level(const ChartArea *area, const char *class, double y)
{
    g_string_append_printf(
        area->out, "<line class=\"%s\" x2=\"100%%\" y1=\"%.1f%%\" y2=\"%.1f%%\"/>", class, y, y);
}

static void draw_y_axis(const ChartArea *area)
{
    g_autoptr(Arena) arena = arena_new();
    double margin = area->chart->margin;
    if (margin > 0)
        g_string_append_printf(
            area->out, "<rect class=\"band\" y=\"%.1f%%\" width=\"100%%\" height=\"%.1f%%\"/>",
            down(area, margin), down(area, -margin) - down(area, margin));
    const GArray *ticks = axis_ticks(arena, &area->y, 6, 0, area->y.low < 0);
    foreach_item (const AxisTick, tick, ticks) {
        draw_level(area, "grid", 100 - tick->pct);
        g_string_append_printf(area->out,
                               "<text x=\"-7\" y=\"%.1f%%\" dy=\"4\" text-anchor=\"end\">",
                               100 - tick->pct);
        markup_figure(area->out, tick->label);
        g_string_append(area->out, "</text>");
    }
    if (area->chart->shows_zero)
        draw_level(area, "zero", down(area, 0));
    g_string_append(area->out, "<text y=\"-9\">");
    markup_plain(area->out, area->chart->y_title);
    g_string_append(area->out, "</text>");
}

/*
 * The text takes the first row with room for it; `taken` says how far each row is filled. If none
 * has room, the text remains as the line's tooltip.
 */
static void draw_note(const ChartArea *area, double x, const char *text,
                      double taken[NOTE_ROWS][SCREENS])
{
    g_string_append_printf(
        area->out, "<line class=\"event\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"><title>", x, x);
    markup_plain(area->out, text);
    g_string_append(area->out, "</title></line>");

    double width = label_width(area, text, ON_DESKTOP);
    double on_phone = label_width(area, text, ON_PHONE);
    bool leftward = x + on_phone > 100 && x > 50;
    int row = 0;
    while (row < NOTE_ROWS && !take_room(&taken[row][ON_DESKTOP], leftward ? x - width : x, width))
        row++;
    if (row == NOTE_ROWS)
        return;
    bool is_minor = !take_room(&taken[row][ON_PHONE], leftward ? x - on_phone : x, on_phone);
    g_string_append_printf(
        area->out, "<text class=\"note%s\" x=\"%.1f%%\" dx=\"%d\" y=\"%d\" text-anchor=\"%s\">",
        is_minor ? " minor" : "", x, leftward ? -4 : 4, 10 + 13 * row, leftward ? "end" : "start");
    markup_plain(area->out, text);
    g_string_append(area->out, "</text>");
}

static bool would_overlap(const ChartArea *area, const ChartMarker *a, const ChartMarker *b)
{
    return a->style == b->style && a->series == b->series &&
           fabs(across(area, a->x) - across(area, b->x)) < 1;
}

static void draw_markers(const ChartArea *area)
{
    double taken[NOTE_ROWS][SCREENS] = {0};
    const ChartMarker *last = NULL;
    foreach_item (const ChartMarker, marker, area->chart->markers) {
        double x = across(area, marker->x);
        if (marker->style == MARKER_NOTE)
            draw_note(area, x, marker->text, taken);
        else if (last && would_overlap(area, last, marker))
            continue;
        else if (marker->style == MARKER_BOUNDARY)
            g_string_append_printf(
                area->out, "<line class=\"boundary\" x1=\"%.1f%%\" x2=\"%.1f%%\" y2=\"100%%\"/>", x,
                x);
        else
            g_string_append_printf(
                area->out,
                "<text class=\"marker colour%u\" x=\"%.1f%%\" y=\"100%%\" dy=\"%d\">%s</text>",
                marker->series % COLOURS, x, marker->series % 2 ? -3 : -15,
                marker_glyphs[marker->style]);
        last = marker;
    }
}

/* A path cannot take percentages, so it gets an element of its own that is 100 by 100. */
static void open_path(GString *out, const char *class)
{
    g_string_append_printf(
        out, "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><path class=\"%s\" d=\"",
        class);
}

static void close_path(GString *out)
{
    g_string_append(out, "\"/></svg>");
}

/* Each stretch of a long series keeps its lowest and highest point, so that no spike is lost. */
static void trace_curve(const ChartArea *area, const ChartPoint *points, guint count)
{
    guint stride = count / STRETCHES + 1;
    for (guint start = 0; start < count; start += stride) {
        guint end = MIN(start + stride, count);
        guint lowest = start;
        guint highest = start;
        for (guint i = start; i < end; i++) {
            lowest = points[i].y.value < points[lowest].y.value ? i : lowest;
            highest = points[i].y.value >= points[highest].y.value ? i : highest;
        }
        for (guint i = MAX(start, 1); i < end; i++)
            if (i == lowest || i == highest)
                g_string_append_printf(area->out, "L%.1f %.1f", across(area, points[i].x),
                                       down(area, points[i].y.value));
    }
}

static void trace_steps(const ChartArea *area, const ChartPoint *points, guint count)
{
    for (guint i = 1; i < count; i++)
        if (i + 1 == count || points[i].y.value != points[i - 1].y.value)
            g_string_append_printf(area->out, "H%.2fV%.1f", across(area, points[i].x),
                                   down(area, points[i].y.value));
}

static void draw_line(const ChartArea *area, const Series *series)
{
    const ChartPoint *points = (const ChartPoint *)series->points->data;
    open_path(area->out, "line");
    g_string_append_printf(area->out, "M%.2f %.1f", across(area, points->x),
                           down(area, points->y.value));
    (series->style == SERIES_STEPS ? trace_steps : trace_curve)(area, points, series->points->len);
    close_path(area->out);
}

/* Small dots, on a band that runs between the means of the bounds in each stretch of the x axis. */
static void draw_crowd(const ChartArea *area, const GArray *points)
{
    struct {
        double low, high;
        int count;
    } stretches[STRETCHES + 1] = {0};
    open_path(area->out, "specks");
    foreach_item (const ChartPoint, point, points) {
        double x = across(area, point->x);
        g_string_append_printf(area->out, "M%.1f %.1fh0", x, down(area, point->y.value));
        if (!isfinite(point->y.low) || !isfinite(point->y.high))
            continue;
        long stretch = lround(x * STRETCHES / 100);
        stretches[stretch].low += down(area, point->y.low);
        stretches[stretch].high += down(area, point->y.high);
        stretches[stretch].count++;
    }
    close_path(area->out);
    open_path(area->out, "spread");
    for (int i = 0; i <= STRETCHES; i++)
        if (stretches[i].count > 0)
            g_string_append_printf(area->out, "M%.1f %.1fV%.1f", 100.0 * i / STRETCHES,
                                   stretches[i].low / stretches[i].count,
                                   stretches[i].high / stretches[i].count);
    close_path(area->out);
}

static void draw_point(const ChartArea *area, const ChartPoint *point, const char *shape)
{
    GString *out = area->out;
    if (point->anchor)
        g_string_append_printf(out, "<a href=\"#%s\">", point->anchor);
    g_string_append_printf(out, "<svg class=\"%s\" x=\"%.2f%%\">", markup_emphasis(point->emphasis),
                           across(area, point->x));
    if (point->tooltip) {
        g_string_append(out, "<title>");
        markup_plain(out, point->tooltip);
        g_string_append(out, "</title>");
    }
    if (isfinite(point->y.low) && isfinite(point->y.high))
        g_string_append_printf(out, "<line y1=\"%.1f%%\" y2=\"%.1f%%\"/>", down(area, point->y.low),
                               down(area, point->y.high));
    g_string_append_printf(out, "<svg y=\"%.1f%%\"><path d=\"%s\"/></svg></svg>%s",
                           down(area, point->y.value), shape, point->anchor ? "</a>" : "");
}

static void draw_points(const ChartArea *area, const GArray *points, const char *shape)
{
    bool is_crowded = points->len > MOST_FULL_POINTS;
    if (is_crowded)
        draw_crowd(area, points);
    guint drawn = 0;
    foreach_item (const ChartPoint, point, points)
        if ((!is_crowded || point->emphasis > EMPHASIS_MUTED) && drawn++ < MOST_FULL_POINTS)
            draw_point(area, point, shape);
}

static void draw_links(const ChartArea *area, const Series *first, const Series *second)
{
    open_path(area->out, "link");
    for (guint i = 0, j = 0; i < first->points->len && j < second->points->len;) {
        const ChartPoint *a = &g_array_index(first->points, ChartPoint, i);
        const ChartPoint *b = &g_array_index(second->points, ChartPoint, j);
        if (a->x == b->x)
            g_string_append_printf(area->out, "M%.2f %.1fV%.1f", across(area, a->x),
                                   down(area, a->y.value), down(area, b->y.value));
        i += a->x <= b->x;
        j += b->x <= a->x;
    }
    close_path(area->out);
}

static void draw_series(const ChartArea *area)
{
    const GPtrArray *all = area->chart->series;
    for (guint i = 1; i < all->len; i++)
        if (list_at(const Series, all, i)->style == SERIES_PAIRED)
            draw_links(area, list_at(const Series, all, i - 1), list_at(const Series, all, i));
    foreach_ptr (const Series, series, all) {
        g_string_append_printf(area->out, "<g class=\"series %s colour%u\">",
                               series_classes[series->style], foreach_index(series) % COLOURS);
        if (shows_line(series) && series->points->len > 0)
            draw_line(area, series);
        if (shows_points(series))
            draw_points(area, series->points, shape_of(series, foreach_index(series)));
        g_string_append(area->out, "</g>");
    }
}

static void draw_legend(GString *out, const Chart *chart)
{
    g_string_append(out, "<p class=\"legend\">");
    foreach_ptr (const Series, series, chart->series) {
        if (!series->label)
            continue;
        g_string_append_printf(out,
                               "<span><svg class=\"series %s colour%u\" viewBox=\"-6 -6 12 "
                               "12\"><path d=\"%s\"/></svg>",
                               series_classes[series->style], foreach_index(series) % COLOURS,
                               shape_of(series, foreach_index(series)));
        markup_prose(out, series->label);
        g_string_append(out, "</span>");
    }
    bool explained[MARKER_STYLES] = {[MARKER_NOTE] = true};
    foreach_item (const ChartMarker, marker, chart->markers) {
        if (explained[marker->style])
            continue;
        explained[marker->style] = true;
        g_string_append_printf(out, "<span>%s ", marker_glyphs[marker->style]);
        markup_plain(out, marker->text);
        g_string_append(out, "</span>");
    }
    g_string_append(out, "</p>");
}

void chart_draw(GString *out, const Chart *chart, const char *title)
{
    ChartArea area = area_for(out, chart);
    draw_legend(out, chart);
    g_string_append(out, "<div class=\"frame\"><svg role=\"group\" aria-label=\"");
    markup_plain(out, title);
    g_string_append(out, "\">");
    draw_y_axis(&area);
    draw_x_axis(&area);
    draw_markers(&area);
    draw_series(&area);
    g_string_append(out, "</svg></div>");
}

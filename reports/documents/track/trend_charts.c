/* The charts of a tracked branch: its metric, and the functions whose cost changed. */
#include "reports/chart.h"
#include "reports/documents/track/track.h"
#include "reports/documents/wording.h"

enum { MOST_TICKS = 40 };

const char *trend_anchor(Arena *arena, guint change_point)
{
    return arena_printf(arena, "step%u", change_point + 1);
}

Emphasis emphasis_of_change(const TrendSegment *segment, Estimate change_pct)
{
    bool is_worse = (change_pct.value > 0) != segment->metric->higher_is_better;
    return is_worse ? EMPHASIS_WORSE : EMPHASIS_BETTER;
}

Emphasis emphasis_of_change_point(const ChangePoint *point)
{
    return point->in_metric ? emphasis_of_change(point->segment, point->change_pct)
                            : EMPHASIS_STRONG;
}

static const TrendPoint *point_at(const Trend *trend, guint i)
{
    return &g_array_index(trend->points, TrendPoint, i);
}

static void add_ticks(Chart *chart, const Trend *trend, int from, int to)
{
    for (guint i = 0; i < trend->points->len; i += 1 + trend->points->len / MOST_TICKS) {
        const ReportedCommit *commit = &point_at(trend, i)->commit;
        if (commit->position >= from && commit->position <= to)
            chart_add_tick(chart, commit->position, commit->label);
    }
}

/* A change point that was narrowed to an unmeasured commit is marked at the next point. */
static void mark_change_points(Arena *arena, const Trend *trend, guint i, guint *next,
                               ChartPoint *drawn)
{
    const TrendPoint *point = point_at(trend, i);
    for (; *next < trend->change_points->len; ++*next) {
        const ChangePoint *change = &g_array_index(trend->change_points, ChangePoint, *next);
        if (change->segment != point->segment || change->commit.position > point->commit.position)
            return;
        drawn->emphasis = emphasis_of_change_point(change);
        drawn->anchor = trend_anchor(arena, *next);
    }
}

/* A chart of the points [from, to), which share a scale. `next` is the next change point. */
static void add_history(Document *document, const Trend *trend, guint from, guint to, guint *next)
{
    Arena *arena = document->arena;
    const TrendSegment *last = point_at(trend, to - 1)->segment;
    Block *block = document_add_chart(
        document, arena_printf(arena, "%s, against %s", last->workload, last->reference.label),
        "commit", arena_printf(arena, "%s, %%", last->metric->label));
    block->caption = "Each bar is a commit's 95% interval, and the band is the margin. A coloured "
                     "point is a step, and leads to its profile.";
    Chart *chart = block->chart;
    chart->shows_zero = true;
    chart->margin = trend->margin_pct;
    Series *commits = chart_add_series(chart, "commits", SERIES_POINTS);
    Series *level = chart_add_series(chart, NULL, SERIES_STEPS);
    for (guint i = from; i < to; i++) {
        const TrendPoint *point = point_at(trend, i);
        const ReportedCommit *commit = &point->commit;
        ChartPoint drawn = {.x = commit->position, .y = point->change_pct};
        drawn.tooltip = arena_printf(arena, "%s, %.10s: %s. %s", commit->label, commit->date,
                                     figure_ratio(arena, point->change_pct), commit->subject);
        mark_change_points(arena, trend, i, next, &drawn);
        series_add_point(commits, drawn);
        series_add_value(level, drawn.x, point->level_pct);
        if (i > from && point->segment != point[-1].segment)
            chart_add_marker(chart, (ChartMarker){.x = drawn.x, .text = "new reference"});
    }
    level->label = level->points->len > 0 ? "fitted level" : NULL;
    add_ticks(chart, trend, point_at(trend, from)->commit.position,
              point_at(trend, to - 1)->commit.position);
}

static void add_cost(Document *document, const Trend *trend, const CostHistory *cost)
{
    Chart *chart =
        document_add_chart(
            document, document_code(document->arena, cost->name), "commit",
            arena_printf(document->arena, "%s/tx more than the reference", trend_cost_unit(trend)))
            ->chart;
    chart->shows_zero = chart->is_narrow = true;
    Series *series = chart_add_series(chart, NULL, SERIES_POINTS);
    const CostPoint *points = (const CostPoint *)cost->points->data;
    for (guint i = 0; i < cost->points->len; i++)
        series_add_point(series, (ChartPoint){.x = points[i].position, .y = points[i].delta_us});
    add_ticks(chart, trend, points[0].position, points[cost->points->len - 1].position);
}

void trend_add_charts(Document *document, const Trend *trend)
{
    guint next_change = 0;
    for (guint from = 0, to = 1; to <= trend->points->len; to++) {
        const TrendSegment *segment = point_at(trend, to - 1)->segment;
        if (to < trend->points->len &&
            (point_at(trend, to)->segment == segment || segment->rescaled))
            continue;
        add_history(document, trend, from, to, &next_change);
        from = to;
    }
    foreach_item (CostHistory, cost, trend->costs)
        add_cost(document, trend, cost);
}

/* A comparison's charts: its rounds, its latencies, and both sides over time. */
#include "reports/chart.h"
#include "reports/documents/compare/compare.h"
#include "reports/figure.h"

static void add_rounds(Document *document, const Comparison *comparison)
{
    const Quantity *metric = comparison->metric.quantity;
    Block *block = document_add_chart(
        document, comparison->method.unpaired ? "Each run" : "Each round's pair",
        comparison->method.unpaired ? "run" : "round",
        g_str_equal(metric->unit, "1/s") || !*metric->unit ? metric->name : metric->unit);
    block->chart->is_narrow = block->chart->whole_x = true;
    block->caption =
        comparison->method.unpaired
            ? "Nothing pairs these runs, so the interval comes from their spread on each side."
            : "Each round is a fresh start of both servers. The interval comes from the "
              "ratios within rounds, so drift between rounds cancels.";
    Series *base = chart_add_series(block->chart, "base", SERIES_PAIRED);
    Series *new = chart_add_series(block->chart, "new", SERIES_PAIRED);
    foreach_item (const MetricInRound, pair, comparison->round_pairs) {
        series_add_value(base, pair->number, pair->base);
        series_add_value(new, pair->number, pair->new);
    }
}

static void add_distribution(Document *document, const GArray *bins)
{
    DisplayUnit unit = time_unit_for(g_array_index(bins, LatencyBin, bins->len / 2).to_ms * 1e3);
    Chart *chart =
        document_add_chart(document, "Latency distribution",
                           arena_printf(document->arena, "latency, %s", unit.name), "% in each bin")
            ->chart;
    chart->logarithmic_x = chart->shows_zero = chart->is_narrow = true;
    Series *base = chart_add_series(chart, "base", SERIES_CURVE);
    Series *new = chart_add_series(chart, "new", SERIES_CURVE);
    foreach_item (const LatencyBin, bin, bins) {
        double edges[] = {bin->from_ms * 1e3 / unit.size, bin->to_ms * 1e3 / unit.size};
        for (size_t edge = 0; edge < G_N_ELEMENTS(edges); edge++) {
            if (edges[edge] > 0) {
                series_add_value(base, edges[edge], bin->base_pct);
                series_add_value(new, edges[edge], bin->new_pct);
            }
        }
    }
}

static void add_markers(Chart *chart, const GArray *times, const char *text, MarkerStyle style)
{
    foreach_item (const double, seconds, times)
        chart_add_marker(chart, (ChartMarker){*seconds, text, style, chart->series->len - 1});
}

/* Adds a side's series, still without points, and marks what its server did meanwhile. */
static Series *add_side(Chart *chart, const char *label, const LoadTimeline *timeline)
{
    Series *series = chart_add_series(chart, label, SERIES_CURVE);
    add_markers(chart, timeline->checkpoints, "checkpoint", MARKER_TRIANGLE);
    add_markers(chart, timeline->autovacuums, "autovacuum", MARKER_DIAMOND);
    /* The sides' rounds start at nearly the same times, so one set of lines is enough. */
    if (chart->series->len == 1)
        add_markers(chart, timeline->round_starts, "start of a round", MARKER_BOUNDARY);
    return series;
}

static void add_timelines(Document *document, const Comparison *comparison)
{
    const LoadTimeline *sides[] = {&comparison->evidence.base_timeline,
                                   &comparison->evidence.new_timeline};
    const char *labels[] = {"base", "new"};
    DisplayUnit unit = time_unit_for(g_array_index(sides[0]->ticks, Tick, 0).latency_ms * 1e3);
    const char *x_title = "seconds of each side's load";
    Chart *tps = document_add_chart(document, "tps over time", x_title, "tps")->chart;
    Chart *latency = document_add_chart(document, "Latency over time", x_title, unit.name)->chart;
    tps->shows_zero = tps->is_narrow = latency->shows_zero = latency->is_narrow = true;
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        Series *rates = add_side(tps, labels[side], sides[side]);
        Series *latencies = add_side(latency, labels[side], sides[side]);
        foreach_item (const Tick, tick, sides[side]->ticks) {
            series_add_value(rates, tick->seconds, tick->tps);
            series_add_value(latencies, tick->seconds, tick->latency_ms * 1e3 / unit.size);
        }
    }
}

void charts_add(Document *document, const Comparison *comparison)
{
    if (comparison->round_pairs->len > 0)
        add_rounds(document, comparison);
    if (comparison->evidence.latency_bins->len > 0)
        add_distribution(document, comparison->evidence.latency_bins);
    if (comparison->evidence.base_timeline.ticks->len > 1)
        add_timelines(document, comparison);
}

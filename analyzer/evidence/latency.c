#include "analyzer/evidence/evidence.h"

#include "model/observed/histogram.h"
#include "model/observed/names.h"

#include <math.h>

#define MOST_BINS 80
#define MOST_TICKS 400

static double entry(const GArray *series, guint index)
{
    return index < series->len ? g_array_index(series, double, index) : 0;
}

static void add_members(Arena *arena, const Pairing *pairing, QuantityFamily family,
                        Comparison *comparison)
{
    const GPtrArray *members = quantities_of_family(arena, pairing, family);
    foreach_ptr (const Quantity, member, members) {
        QuantityResult result = estimate_quantity(pairing, member);
        if (!isnan(result.change.base))
            g_array_append_val(comparison->results[family], result);
    }
}

/* Both sides' histograms over all rounds, merged into bins that are few enough to draw. */
static void find_bins(const Pairing *pairing, GArray *bins)
{
    double pct[HISTOGRAM_BUCKETS][SIDES] = {0};
    guint first = HISTOGRAM_BUCKETS;
    guint end = 0;
    for (Side side = BASE; side < SIDES; side++) {
        double total = pairing_sum(pairing, side, TOTAL_TRANSACTIONS);
        for (guint round = 0; round < pairing->count; round++) {
            const GArray *histogram =
                span_series_or_empty(pairing->rounds[round].spans[side], SERIES_LATENCY);
            for (guint i = 0; i < HISTOGRAM_BUCKETS; i++) {
                pct[i][side] += 100 * entry(histogram, i) / total;
                first = pct[i][side] > 0 ? MIN(first, i) : first;
                end = pct[i][side] > 0 ? MAX(end, i + 1) : end;
            }
        }
    }
    guint width = first < end ? 1 + (end - first - 1) / MOST_BINS : 1;
    for (guint from = first; from < end; from += width) {
        LatencyBin bin = {.from_ms = 1e3 * histogram_lower_seconds(from),
                          .to_ms = 1e3 * histogram_lower_seconds(from + width)};
        for (guint i = from; i < MIN(from + width, end); i++) {
            bin.base_pct += pct[i][BASE];
            bin.new_pct += pct[i][NEW];
        }
        g_array_append_val(bins, bin);
    }
}

/* Appends the span's ticks, merged until each lasts `least_seconds`. */
static void add_ticks(const Span *span, double start, double least_seconds, GArray *ticks)
{
    const GArray *lengths = span_series_or_empty(span, SERIES_TICK_SECONDS);
    double seconds = 0;
    double transactions = 0;
    double latency = 0;
    for (guint i = 0; i < lengths->len; i++) {
        seconds += entry(lengths, i);
        transactions += entry(span_series_or_empty(span, SERIES_TICK_TRANSACTIONS), i);
        latency += entry(span_series_or_empty(span, SERIES_TICK_LATENCY), i);
        if (seconds < least_seconds && i + 1 < lengths->len)
            continue;
        Tick tick = {start + seconds / 2, transactions / seconds,
                     transactions > 0 ? 1e3 * latency / transactions : NAN};
        g_array_append_val(ticks, tick);
        start += seconds;
        seconds = transactions = latency = 0;
    }
}

/* A helper that was caught awake may have had nothing to do, so its counter must agree. */
static void add_marks(const Span *span, const char *series, bool counted, double start,
                      GArray *marks)
{
    const GArray *times = span_series_or_empty(span, series);
    for (guint i = 0; counted && i < times->len; i++)
        g_array_append_vals(marks, &(double){start + entry(times, i)}, 1);
}

static void find_timeline(const Pairing *pairing, Side side, LoadTimeline *timeline)
{
    /* A slow transaction ends in one tick and leaves the others empty, so ticks hold several. */
    double seconds = pairing_sum(pairing, side, TOTAL_SECONDS);
    double least_seconds =
        MAX(seconds / MOST_TICKS, 10 * seconds / pairing_sum(pairing, side, TOTAL_TRANSACTIONS));
    double start = 0;
    for (guint i = 0; i < pairing_count(pairing, side); i++) {
        const Span *span = pairing->rounds[i].spans[side];
        g_array_append_val(timeline->round_starts, start);
        add_ticks(span, start, least_seconds, timeline->ticks);
        add_marks(span, SERIES_CHECKPOINTS, span_value(span, PREFIX_COUNTER "checkpoints") > 0,
                  start, timeline->checkpoints);
        add_marks(span, SERIES_AUTOVACUUMS,
                  span_value(span, PREFIX_COUNTER "autovacuums") > 0 ||
                      span_value(span, PREFIX_COUNTER "autoanalyzes") > 0,
                  start, timeline->autovacuums);
        /* Both sides advance by the longer one's time, so that their rounds line up. */
        start += fmax(span_value(pairing->rounds[i].spans[BASE], TOTAL_SECONDS),
                      span_value(pairing->rounds[i].spans[NEW], TOTAL_SECONDS));
    }
}

static bool all_have(const Pairing *pairing, const char *series)
{
    for (Side side = BASE; side < SIDES && pairing->unpaired; side++)
        for (guint i = 0; i < pairing_count(pairing, side); i++)
            if (span_series_or_empty(pairing->rounds[i].spans[side], series)->len == 0)
                return false;
    return true;
}

void latency_find(Arena *arena, const Pairing *pairing, Comparison *comparison)
{
    quantities_test(pairing, quantities_of_family(arena, pairing, FAMILY_PERCENTILE),
                    comparison->results[FAMILY_PERCENTILE]);
    add_members(arena, pairing, FAMILY_SCRIPT, comparison);
    add_members(arena, pairing, FAMILY_STATEMENT, comparison);
    /* Unpaired runs may come from different tools, so that only some have these series. */
    if (all_have(pairing, SERIES_LATENCY))
        find_bins(pairing, comparison->evidence.latency_bins);
    if (!all_have(pairing, SERIES_TICK_SECONDS))
        return;
    find_timeline(pairing, BASE, &comparison->evidence.base_timeline);
    find_timeline(pairing, NEW, &comparison->evidence.new_timeline);
}

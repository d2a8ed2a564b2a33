#include "analyzer/evidence/counts.h"

#include "analyzer/evidence/evidence.h"
#include "model/observed/names.h"

#include <math.h>

/* Instructions differ in cost, so time may change by between so many times as much as they do. */
#define LEAST_TIME_FOR_COUNTS 0.05
#define MOST_TIME_FOR_COUNTS 4

void counts_find(Arena *arena, const Pairing *counted, Comparison *comparison)
{
    comparison->method.counted_transactions = pairing_sum_both(counted, TOTAL_TRANSACTIONS) / SIDES;
    quantities_test(counted, quantities_of_family(arena, counted, FAMILY_COUNTED),
                    comparison->results[FAMILY_COUNTED]);
}

static guint hash_row(const void *row)
{
    return g_str_hash(((const CostRow *)row)->name);
}

static gboolean name_the_same(const void *a, const void *b)
{
    return cost_row_compare_names(a, b) == 0;
}

static Disagreement find_disagreement(const Comparison *counts, const Comparison *timed)
{
    const Quantity *metric = timed->metric.quantity;
    Estimate time = timed->metric.change.pct;
    Estimate count = counts->metric.change.pct;
    if (metric->family != FAMILY_SPEED || comparison_is_withheld(timed))
        return AGREEMENT;
    if (metric->higher_is_better)
        time = (Estimate){-time.value, -time.high, -time.low, time.half_width};
    double least = fmin(LEAST_TIME_FOR_COUNTS * count.low, MOST_TIME_FOR_COUNTS * count.low);
    double most = fmax(LEAST_TIME_FOR_COUNTS * count.high, MOST_TIME_FOR_COUNTS * count.high);
    /* A slowdown in percent of tps cannot pass 100. */
    if (!(time.high < fmin(least, 50) || time.low > most))
        return AGREEMENT;
    if (timed->verdict == VERDICT_SLOWER || timed->verdict == VERDICT_FASTER)
        return time.value * count.value < 0 || fabs(time.value) > fabs(count.value)
                   ? TIME_MOVED_MORE
                   : COUNTS_MOVED_MORE;
    return fabs(count.value) > timed->margin_pct ? COUNTS_MOVED_MORE : AGREEMENT;
}

void counts_attach(const Comparison *counts, Comparison *timed)
{
    timed->counts = counts;
    timed->disagreement = find_disagreement(counts, timed);
    g_autoptr(GHashTable) counted = g_hash_table_new(hash_row, name_the_same);
    foreach_ptr (CostRow, row, counts->profile.functions)
        g_hash_table_add(counted, row);
    foreach_ptr (CostRow, row, timed->profile.functions)
        row->counted = g_hash_table_lookup(counted, row);
    foreach_ptr (CostRow, row, timed->profile.callers)
        row->counted = g_hash_table_lookup(counted, row);
}

void counts_explain_absence(const Pairing *counted, Remarks *remarks)
{
    if (counted->discards->len > 0)
        remarks_note(remarks, "Instructions and calls were not counted: %s.",
                     list_at(const char, counted->discards, counted->discards->len - 1));
}

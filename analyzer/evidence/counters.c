#include "analyzer/evidence/evidence.h"

#include <math.h>

#define USUAL_LEAST_SHARE 0.01
/* The most that a fixed amount may differ between the sides, as a logarithm. */
#define FIXED_SLACK 0.2

/* The log ratio of the sides' totals per run. */
static double log_growth(const Pairing *pairing, const char *total)
{
    double repeats = (double)pairing_count(pairing, NEW) / pairing_count(pairing, BASE);
    return log(pairing_sum(pairing, NEW, total) / pairing_sum(pairing, BASE, total) / repeats);
}

/* Whether the change per transaction is only the same amount, spread over fewer or more of them. */
static bool only_the_divisor_changed(const Pairing *pairing, const Quantity *counter)
{
    double amount = log_growth(pairing, counter->total);
    double divisor = log_growth(pairing, counter->divisor);
    return fabs(amount - divisor) <= fabs(divisor) + fmin(0.25 * fabs(divisor), FIXED_SLACK) &&
           (amount - divisor) * divisor <= 0;
}

/* A change that passes its test may still be too small to matter. */
static bool is_large(const Pairing *pairing, const QuantityResult *result)
{
    const Quantity *quantity = result->quantity;
    double size = fabs(result->change.new - result->change.base);
    double least_share = quantity->least_share > 0 ? quantity->least_share : USUAL_LEAST_SHARE;
    return size >= quantity->least_change && size >= least_share * fabs(result->change.base) &&
           (quantity->least_total == 0 ||
            size * pairing_mean_total(pairing, NEW, quantity->divisor) >= quantity->least_total) &&
           !(quantity->partly_fixed && only_the_divisor_changed(pairing, quantity));
}

void quantities_test(const Pairing *pairing, const GPtrArray *quantities, GArray *results)
{
    guint first = results->len;
    g_autoptr(GArray) p_values = g_array_new(FALSE, FALSE, sizeof(double));
    foreach_ptr (const Quantity, quantity, quantities) {
        g_autofree RoundValues *figures = round_values_of(pairing, quantity);
        if (pairing->basis == BASIS_COUNTS)
            round_values_keep_known(figures); /* only the first rounds read the counters */
        QuantityResult result = round_values_result(figures);
        if (isnan(result.change.base))
            continue;
        double p_value = mean_p_value(round_values_difference(figures));
        g_array_append_val(results, result);
        g_array_append_val(p_values, p_value);
    }
    double threshold = discovery_threshold(p_values);
    foreach_item (const double, p_value, p_values) {
        QuantityResult *result =
            &g_array_index(results, QuantityResult, first + foreach_index(p_value));
        Estimate change = result->quantity->by_ratio ? result->change.pct : result->delta;
        result->significant =
            *p_value <= threshold && estimate_excludes_zero(change) && is_large(pairing, result);
    }
}

GPtrArray *quantities_of_family(Arena *arena, const Pairing *pairing, QuantityFamily family)
{
    GPtrArray *quantities = arena_list(arena);
    foreach_quantity (row)
        if (row->family == family && row->work == NOT_WORK &&
            !(row->perf && pairing->basis == BASIS_COUNTS))
            g_ptr_array_add(quantities, (void *)row);
    if (family < FAMILY_SCRIPT)
        return quantities;
    g_autoptr(GPtrArray) names = pairing_names(pairing, quantity_member_prefix(family));
    foreach_ptr (const char, name, names)
        g_ptr_array_add(quantities, (void *)quantity_member(arena, family, name));
    return quantities;
}

static int findings_first(const void *a, const void *b)
{
    return ((const QuantityResult *)b)->significant - ((const QuantityResult *)a)->significant;
}

void counters_find(Arena *arena, const Pairing *pairing, Comparison *comparison)
{
    if (pairing->basis == BASIS_SHARES)
        return;
    GArray *results = comparison->results[FAMILY_COUNTER];
    GPtrArray *counters = quantities_of_family(arena, pairing, FAMILY_COUNTER);
    const GPtrArray *waits = quantities_of_family(arena, pairing, FAMILY_ROLE_WAIT);
    foreach_ptr (Quantity, wait, waits) {
        wait->family = FAMILY_COUNTER;
        wait->label = arena_printf(arena, "microseconds of waiting (%s)", wait->name);
        g_ptr_array_add(counters, wait);
    }
    quantities_test(pairing, counters, results);
    g_array_sort(results, findings_first);
}

#include "analyzer/evidence/evidence.h"

#include <math.h>

/* Growth over fewer transactions than this may be a cache that is still filling. */
#define LEAST_TRANSACTIONS 100
/* In old age, a leak still grows by this share of its early rate. */
#define LEAST_SHARE_LATER 0.5

static int findings_then_largest(const void *first, const void *second)
{
    const QuantityResult *a = first;
    const QuantityResult *b = second;
    if (a->significant != b->significant)
        return b->significant - a->significant;
    return (fabs(a->delta.value) < fabs(b->delta.value)) -
           (fabs(a->delta.value) > fabs(b->delta.value));
}

static bool growth_persists(const Pairing *pairing, const QuantityResult *growth)
{
    g_autoptr(Pairing) old = pairing_in_old_age(pairing);
    double later = estimate_quantity(old, growth->quantity).delta.value;
    if (!isnan(later))
        return later >= LEAST_SHARE_LATER * growth->delta.value;
    return pairing_mean_total(pairing, NEW, growth->quantity->divisor) >= LEAST_TRANSACTIONS;
}

const QuantityResult *memory_find_leak(Arena *arena, const Pairing *pairing, GArray *growth)
{
    quantities_test(pairing, quantities_of_family(arena, pairing, FAMILY_GROWTH), growth);
    foreach_item (const QuantityResult, result, growth)
        if (quantity_result_rose(result) && result->change.new >= result->quantity->least_change &&
            growth_persists(pairing, result))
            return result;
    return NULL;
}

void memory_find(Arena *arena, const Pairing *pairing, Comparison *comparison)
{
    if (pairing->basis == BASIS_SHARES)
        return;
    GPtrArray *peak = arena_list(arena);
    g_ptr_array_add(peak, (void *)QUANTITY_MEMORY);
    quantities_test(pairing, peak, comparison->results[FAMILY_RESOURCE]);
    comparison->leak = memory_find_leak(arena, pairing, comparison->results[FAMILY_GROWTH]);
    for (QuantityFamily family = FAMILY_ROLE_PEAK; family <= FAMILY_ALLOCATION; family++) {
        quantities_test(pairing, quantities_of_family(arena, pairing, family),
                        comparison->results[family]);
        g_array_sort(comparison->results[family], findings_then_largest);
    }
}

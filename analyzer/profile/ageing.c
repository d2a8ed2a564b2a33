#include "analyzer/profile/ageing.h"

#include "analyzer/profile/cost_profile.h"

#include <math.h>

/* Hundreds of functions are tried, so it takes this many standard errors. */
#define LEAST_ERRORS 4.5
#define LEAST_SHARE 0.002
/* How much of a function's cost a server's layout and addresses may move, as a deviation. */
#define SPREAD_OF_STARTS 0.05

/* A function's microseconds per transaction. */
typedef struct {
    double us[SIDES];
    double variance; /* of their difference, from the counting of samples */
} FunctionCost;

static GHashTable *costs_by_name(Arena *arena, const Pairing *pairing)
{
    const CostProfile *profile =
        cost_profile_on_cpu(arena, pairing, identity_in_pairing(arena, pairing),
                            arena_make_n(arena, TpsSensitivity, pairing->count));
    GHashTable *costs = arena_table(arena, g_str_hash, g_str_equal, NULL);
    foreach_item (const StackCost, cost, profile->costs) {
        const char *name = charge_to_postgres(cost->context)->function->name;
        FunctionCost *sum = g_hash_table_lookup(costs, name);
        if (!sum)
            g_hash_table_insert(costs, (char *)name, sum = arena_make(arena, FunctionCost));
        double us = stack_cost_mean(profile, cost);
        sum->us[cost->side] += us;
        sum->variance += us * us / (double)MAX(cost->samples, 1);
    }
    return costs;
}

static FunctionCost cost_of(GHashTable *costs, const char *name)
{
    const FunctionCost *cost = g_hash_table_lookup(costs, name);
    return cost ? *cost : (FunctionCost){0};
}

static double variance_of(FunctionCost cost)
{
    return cost.variance + pow(SPREAD_OF_STARTS * hypot(cost.us[BASE], cost.us[NEW]), 2);
}

/* As shares of the base's CPU time at each age, so that the machine's speed cancels. */
AgeingFunction ageing_function(const Pairing *young, const Pairing *old)
{
    g_autoptr(Arena) scratch = arena_new();
    GHashTable *young_costs = costs_by_name(scratch, young);
    GHashTable *old_costs = costs_by_name(scratch, old);
    double young_us = pairing_mean(young, BASE, QUANTITY_CPU);
    double old_us = pairing_mean(old, BASE, QUANTITY_CPU);
    AgeingFunction largest = {0};
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(old_costs), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        FunctionCost before = cost_of(young_costs, name->data);
        FunctionCost after = cost_of(old_costs, name->data);
        double share = (after.us[NEW] - after.us[BASE]) / old_us -
                       (before.us[NEW] - before.us[BASE]) / young_us;
        double error =
            hypot(sqrt(variance_of(after)) / old_us, sqrt(variance_of(before)) / young_us);
        if (fabs(share) > fmax(fmax(LEAST_SHARE, LEAST_ERRORS * error), fabs(largest.share)))
            largest = (AgeingFunction){g_intern_string(name->data), share};
    }
    return largest;
}

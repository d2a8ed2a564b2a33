#include "analyzer/profile/breakdown.h"

#include <math.h>

Breakdown *breakdown_new(Arena *arena, const CostProfile *profile)
{
    Breakdown *breakdown = arena_make(profile->arena, Breakdown);
    *breakdown = (Breakdown){.arena = arena,
                             .profile = profile,
                             .family = cost_family_new(profile->arena, profile, 0),
                             .members = arena_list(profile->arena),
                             .by_key = arena_table(profile->arena, NULL, NULL, NULL)};
    return breakdown;
}

/* Finds or adds the row for `key`, and returns its number in the family. */
static guint member_for(Breakdown *breakdown, const void *key, const Function *described)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(breakdown->by_key, key));
    if (known > 0)
        return known - 1;
    CostRow *row = cost_row_new(breakdown->arena, described->name);
    row->object = arena_string(breakdown->arena, described->object);
    row->file = arena_string(breakdown->arena, described->file);
    const Pairing *pairing = breakdown->profile->pairing;
    if (pairing) {
        g_array_set_size(row->base_rounds, pairing_count(pairing, BASE));
        g_array_set_size(row->new_rounds, pairing_count(pairing, NEW));
    } else if (row->object && !*row->object) {
        row->object = NULL; /* a single run's JSON has null where a comparison's has "" */
    }
    g_ptr_array_add(breakdown->members, row);
    g_hash_table_insert(breakdown->by_key, (void *)key, GUINT_TO_POINTER(breakdown->members->len));
    return cost_family_grow(breakdown->family);
}

GArray *cost_row_rounds(const CostRow *row, Side side)
{
    return side == BASE ? row->base_rounds : row->new_rounds;
}

void sums_add(GHashTable *sums, const void *key, double amount)
{
    double *sum = g_hash_table_lookup(sums, key);
    if (!sum)
        g_hash_table_insert(sums, (void *)key, sum = g_new0(double, 1));
    *sum += amount;
}

static void add_cost(Breakdown *breakdown, guint member, const StackCost *cost)
{
    cost_family_add(breakdown->family, member, cost);
    breakdown->total[cost->side] += cost->value;
    const CostRow *row = breakdown->members->pdata[member];
    if (breakdown->profile->pairing)
        g_array_index(cost_row_rounds(row, cost->side), double, cost->round) += cost->value;
}

void breakdown_add(Breakdown *breakdown, const char *name, const StackCost *cost)
{
    add_cost(breakdown, member_for(breakdown, name, &(Function){.name = name}), cost);
}

Breakdown *breakdown_by_function(Arena *arena, const CostProfile *profile, ChargeRule *rule)
{
    Breakdown *breakdown = breakdown_new(arena, profile);
    breakdown->rule = rule;
    foreach_item (const StackCost, cost, profile->costs) {
        const Function *function = rule(cost->context)->function;
        add_cost(breakdown, member_for(breakdown, function, function), cost);
    }
    return breakdown;
}

void breakdown_include(Breakdown *breakdown, const CostProfile *profile)
{
    foreach_ptr (const Function, function, profile->tree->functions)
        member_for(breakdown, function, function);
}

/* A single run's costs are percentages already, of a whole that may be more than is listed. */
static double pct_of_side(const Breakdown *breakdown, double cost, Side side)
{
    const Pairing *pairing = breakdown->profile->pairing;
    if (!pairing)
        return cost;
    double total = breakdown->total[side];
    return total > 0 ? 100 * cost * pairing_count(pairing, side) / total : 0;
}

void breakdown_finish(Breakdown *breakdown, GPtrArray *rows)
{
    foreach_ptr (const CostRow, row, breakdown->members)
        if (row->patched)
            cost_family_suspect(breakdown->family, foreach_index(row));
    cost_family_test(breakdown->family);
    foreach_ptr (CostRow, row, breakdown->members) {
        cost_family_describe(breakdown->family, foreach_index(row), row);
        row->base_pct = pct_of_side(breakdown, row->base_us, BASE);
        row->new_pct = pct_of_side(breakdown, row->new_us, NEW);
        g_ptr_array_add(rows, row);
    }
    cost_rows_sort(rows, breakdown->profile);
    breakdown->rows = rows;
}

CostRow *breakdown_row(const Breakdown *breakdown, const void *function_or_name)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(breakdown->by_key, function_or_name));
    return known > 0 ? breakdown->members->pdata[known - 1] : NULL;
}

/* `rows` is NULL, or has each function's row, which then gets its total in each round. */
static const CostFamily *sum_inclusive(Arena *arena, const CostProfile *profile,
                                       const bool *left_out, CostRow *const *rows)
{
    guint count = profile->tree->functions->len;
    CostFamily *family = cost_family_new(arena, profile, count);
    /* The last cost that each function was given, so that a recursive one gets it only once. */
    const StackCost **last = arena_make_n(arena, const StackCost *, count);
    foreach_item (const StackCost, cost, profile->costs) {
        if (left_out && left_out[cost->context->index])
            continue;
        for (const CallContext *context = cost->context; context; context = context->caller) {
            guint function = context->function_index;
            if (last[function] == cost)
                continue;
            last[function] = cost;
            cost_family_add(family, function, cost);
            if (!rows)
                continue;
            GArray *rounds = cost->side == BASE ? rows[function]->base_total_rounds
                                                : rows[function]->new_total_rounds;
            g_array_index(rounds, double, cost->round) += cost->value;
        }
    }
    cost_family_test(family);
    return family;
}

const CostFamily *inclusive_costs(Arena *arena, const CostProfile *profile, const bool *left_out)
{
    return sum_inclusive(arena, profile, left_out, NULL);
}

/* Each function's row, by its number, with room for its total in each round. */
static CostRow **rows_for_totals(Arena *arena, const Breakdown *functions)
{
    const GPtrArray *all = functions->profile->tree->functions;
    CostRow **rows = arena_make_n(arena, CostRow *, all->len);
    foreach_ptr (const Function, function, all) {
        CostRow *row = rows[foreach_index(function)] = breakdown_row(functions, function);
        g_assert(row);
        g_array_set_size(row->base_total_rounds, row->base_rounds->len);
        g_array_set_size(row->new_total_rounds, row->new_rounds->len);
    }
    return rows;
}

void breakdown_set_totals(const Breakdown *functions)
{
    g_autoptr(Arena) scratch = arena_new();
    CostRow **rows = functions->profile->pairing ? rows_for_totals(scratch, functions) : NULL;
    const CostFamily *totals = sum_inclusive(scratch, functions->profile, NULL, rows);
    foreach_ptr (const Function, function, functions->profile->tree->functions) {
        CostEstimate total = cost_family_estimate(totals, foreach_index(function));
        CostRow *row = breakdown_row(functions, function);
        row->base_total_us = total.base;
        row->new_total_us = total.new;
        row->total_delta_us = total.change;
        row->total_significant = total.significant;
    }
}

/* A few unpaired runs leave wide intervals, so an unproven change is shrunk by its uncertainty. */
static double importance(const CostRow *row, const Pairing *pairing)
{
    double size = fabs(row->delta_us.value);
    if (row->move && row->significant)
        return fmin(size, fabs(row->move->net_us.value));
    if (!pairing || !pairing->unpaired || row->significant)
        return size;
    double doubt = pow(row->delta_us.half_width / size, 2);
    return isfinite(doubt) ? size / (1 + doubt) : size;
}

static int by_importance(const void *first, const void *second, void *pairing)
{
    const CostRow *a = *(const CostRow *const *)first;
    const CostRow *b = *(const CostRow *const *)second;
    if (a->significant != b->significant)
        return a->significant ? -1 : 1;
    if (importance(a, pairing) != importance(b, pairing))
        return importance(a, pairing) > importance(b, pairing) ? -1 : 1;
    return cost_row_compare_names(a, b);
}

void cost_rows_sort(GPtrArray *rows, const CostProfile *profile)
{
    g_ptr_array_sort_with_data(rows, by_importance, (void *)profile->pairing);
}

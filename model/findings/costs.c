#include "model/findings/costs.h"

#include <math.h>

CostRow *cost_row_new(Arena *arena, const char *name)
{
    CostRow *row = arena_make(arena, CostRow);
    row->name = arena_string(arena, name);
    row->base_us = row->new_us = row->base_pct = row->new_pct = NAN;
    row->base_total_us = row->new_total_us = row->base_calls = row->new_calls = NAN;
    row->delta_us = row->tps_pct = row->total_delta_us = row->delta_calls = estimate_unknown();
    row->base_rounds = arena_array(arena, sizeof(double));
    row->new_rounds = arena_array(arena, sizeof(double));
    row->base_total_rounds = arena_array(arena, sizeof(double));
    row->new_total_rounds = arena_array(arena, sizeof(double));
    row->called_from = arena_array(arena, sizeof(Share));
    row->spent_in = arena_array(arena, sizeof(Share));
    row->paths = arena_list(arena);
    return row;
}

CostRow cost_row_total(const CostRow *function)
{
    CostRow total = *function;
    total.base_us = function->base_total_us;
    total.new_us = function->new_total_us;
    total.delta_us = function->total_delta_us;
    total.significant = function->total_significant;
    total.base_rounds = function->base_total_rounds;
    total.new_rounds = function->new_total_rounds;
    return total;
}

int cost_row_compare_names(const CostRow *a, const CostRow *b)
{
    int order = g_strcmp0(a->name, b->name);
    order = order ? order : g_strcmp0(a->object, b->object);
    return order ? order : g_strcmp0(a->file, b->file);
}

#include "analyzer/stats/estimator.h"

#include "analyzer/stats/stalls.h"

#include <math.h>

static RoundValues *values_with_room(guint count)
{
    RoundValues *figures = g_malloc0(sizeof *figures + count * sizeof figures->rounds[0]);
    figures->family = 1;
    return figures;
}

static double on_scale(const Quantity *quantity, double value)
{
    if (quantity->offset > 0 && value < 0)
        value = 0;
    return quantity->by_ratio ? log(value + quantity->offset) : value;
}

RoundValues *round_values_new(const Pairing *pairing)
{
    RoundValues *figures = values_with_room(pairing->count);
    figures->count = pairing->count;
    figures->interval_kind = pairing->interval_kind;
    figures->unpaired = pairing->unpaired;
    figures->runs[BASE] = pairing->runs[BASE];
    figures->runs[NEW] = pairing->runs[NEW];
    return figures;
}

static double floor_of_pairing(const Pairing *pairing)
{
    g_autoptr(GPtrArray) rounds = g_ptr_array_sized_new(pairing->count);
    for (guint i = 0; i < pairing->count; i++)
        g_ptr_array_add(rounds, (void *)pairing->rounds[i].round);
    const WeightedCell terms[] = {{pairing->cells[BASE], pairing->steps[BASE], -1},
                                  {pairing->cells[NEW], pairing->steps[NEW], 1}};
    return variance_floor(rounds, terms, SIDES);
}

/* Each side gets the mean of the two sides' stalls, so the levels stay what they were. */
static void even_out_stalls(const Pairing *pairing, RoundValues *figures)
{
    g_autofree double *stalls = stalls_by_round(pairing);
    for (guint i = 0; i < pairing->count; i++) {
        double half = (figures->quantity->higher_is_better ? stalls[i] : -stalls[i]) / 2;
        figures->rounds[i][NEW] += half;
        figures->rounds[i][BASE] -= half;
    }
}

RoundValues *round_values_of(const Pairing *pairing, const Quantity *quantity)
{
    RoundValues *figures = round_values_new(pairing);
    figures->quantity = quantity;
    for (guint i = 0; i < pairing->count; i++)
        for (Side side = BASE; side < SIDES; side++)
            figures->rounds[i][side] =
                on_scale(quantity, pairing_value(pairing, quantity, i, side));
    /* Every measure of speed gets the same interval, whichever of them the verdict is about. */
    if (quantity->family == FAMILY_SPEED) {
        figures->family = pairing->family;
        figures->least_variance = pairing->unpaired ? 0 : floor_of_pairing(pairing);
        even_out_stalls(pairing, figures);
    }
    if (quantity->is_metric)
        figures->family = pairing->family;
    if (quantity == QUANTITY_INSTRUCTIONS && pairing->basis == BASIS_COUNTS)
        figures->least_variance = pow(COUNT_RESOLUTION, 2);
    if (quantity->family == FAMILY_COUNTED)
        figures->least_variance = pow(LEAST_INSTRUCTIONS / LEAST_RESOLUTIONS, 2);
    return figures;
}

RoundValues *round_values_of_terms(const GPtrArray *rounds, const Quantity *quantity,
                                   const GArray *terms)
{
    RoundValues *figures = values_with_room(rounds->len);
    figures->quantity = quantity;
    foreach_ptr (const Round, round, rounds) {
        double *sides = figures->rounds[figures->count++];
        foreach_item (const WeightedCell, term, terms) {
            const Span *span = round_sound_span(round, term->cell, term->step);
            double value = span ? quantity_value(quantity, span, &term->cell->workload) : NAN;
            sides[term->weight > 0 ? NEW : BASE] += fabs(term->weight) * on_scale(quantity, value);
        }
    }
    round_values_keep_known(figures);
    if (quantity->family == FAMILY_SPEED)
        figures->least_variance =
            variance_floor(rounds, (const WeightedCell *)terms->data, terms->len);
    if (quantity == QUANTITY_INSTRUCTIONS)
        figures->least_variance = pow(COUNT_RESOLUTION, 2);
    return figures;
}

void round_values_keep_known(RoundValues *figures)
{
    if (figures->unpaired)
        return;
    guint kept = 0;
    for (guint i = 0; i < figures->count; i++)
        if (isfinite(figures->rounds[i][BASE] + figures->rounds[i][NEW]))
            memmove(figures->rounds[kept++], figures->rounds[i], sizeof figures->rounds[i]);
    figures->count = kept;
}

Mean round_values_side(const RoundValues *figures, Side side)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < (figures->unpaired ? figures->runs[side] : figures->count); i++)
        g_array_append_vals(values, &figures->rounds[i][side], 1);
    return mean_of((double *)values->data, values->len);
}

Mean round_values_difference(const RoundValues *figures)
{
    if (figures->unpaired)
        return mean_difference(round_values_side(figures, BASE), round_values_side(figures, NEW));
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < figures->count; i++) {
        double change = figures->rounds[i][NEW] - figures->rounds[i][BASE];
        g_array_append_val(changes, change);
    }
    return mean_with_floor(mean_of((double *)changes->data, changes->len), figures->least_variance);
}

Estimate round_values_level(const RoundValues *figures, Side side)
{
    Estimate mean = mean_interval(round_values_side(figures, side), figures->interval_kind);
    if (!figures->quantity->by_ratio)
        return mean;
    double offset = figures->quantity->offset;
    return (Estimate){exp(mean.value) - offset, exp(mean.low) - offset, exp(mean.high) - offset,
                      (exp(mean.high) - exp(mean.low)) / 2};
}

QuantityResult round_values_result(const RoundValues *figures)
{
    QuantityResult result = quantity_result_unknown(figures->quantity);
    Estimate change = mean_interval_among(round_values_difference(figures), figures->interval_kind,
                                          figures->family);
    if (!isfinite(change.value))
        return result;
    result.change.base = round_values_level(figures, BASE).value;
    result.change.new = round_values_level(figures, NEW).value;
    if (figures->quantity->by_ratio)
        result.change.pct = estimate_as_pct(change);
    else
        result.delta = change;
    return result;
}

QuantityResult estimate_quantity(const Pairing *pairing, const Quantity *quantity)
{
    RoundValues *figures = round_values_of(pairing, quantity);
    QuantityResult result = round_values_result(figures);
    g_free(figures);
    return result;
}

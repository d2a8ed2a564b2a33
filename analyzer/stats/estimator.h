/*
 * The one estimator. Any quantity is read into RoundValues, from a pairing or from a weighted sum
 * of cells, and its change is the mean difference between the sides: of logarithms if the quantity
 * is compared by ratio. Paired rounds give a paired t interval, and unpaired runs Welch's.
 */
#pragma once

#include "analyzer/stats/pairing.h"
#include "analyzer/stats/variance_floor.h"
#include "model/findings/findings.h"

/*
 * Counts often repeat exactly, which must not give an interval of no width. One round's is taken
 * to be uncertain by at least this share of itself.
 */
#define COUNT_RESOLUTION 1e-5
/* A function's count is also uncertain by one part in so many of the least change that counts. */
#define LEAST_RESOLUTIONS 20
#define LEAST_INSTRUCTIONS 0.9 /* that change, in a transaction */

/* One figure for each round and side. The caller frees it with g_free. */
typedef struct {
    const Quantity *quantity; /* NULL if the caller filled it in */
    IntervalKind interval_kind;
    guint family; /* how many intervals hold together: 1 unless a verdict rests on it */
    double
        least_variance; /* of one round's difference: see variance_floor.h. 0 except for a speed */
    bool unpaired;
    guint runs[SIDES]; /* if unpaired, how many of `rounds` each side fills */
    guint count;
    double rounds[][SIDES]; /* logarithms if it is compared by ratio; not finite if unknown */
} RoundValues;

/* Zeros in the shape of the pairing, for what is no quantity, such as a function's cost. */
RoundValues *round_values_new(const Pairing *pairing);

RoundValues *round_values_of(const Pairing *pairing, const Quantity *quantity);

/*
 * From those of `rounds` that are sound and measured every term. The terms with weights above zero
 * add up to the new side, and the others to the base, so a pair has the weights -1 and 1.
 */
RoundValues *round_values_of_terms(const GPtrArray *rounds, const Quantity *quantity,
                                   const GArray *terms);

/* Drops the paired rounds that lack a value, any of which would make the change unknown. */
void round_values_keep_known(RoundValues *figures);

/* One side's mean, and the mean of new less base, on the scale of the figures. */
Mean round_values_side(const RoundValues *figures, Side side);
Mean round_values_difference(const RoundValues *figures);

/* A side's mean and the change, in the quantity's unit. A ratio's levels are geometric means. */
Estimate round_values_level(const RoundValues *figures, Side side);
QuantityResult round_values_result(const RoundValues *figures);

QuantityResult estimate_quantity(const Pairing *pairing, const Quantity *quantity);

/* Gathers each function's cost, commit after commit, and fits a curve to each. */
#pragma once

#include "analyzer/studies/bisect/signal.h"
#include "analyzer/studies/track/curve.h"

/*
 * One signal along a segment: a function's cost, or the metric. Each value is a commit's figure
 * less the reference's. A cost's is a share of the reference's CPU time, and the metric's is the
 * logarithm of how many times worse the commit is.
 */
typedef struct {
    const SearchSignal *signal; /* the same figure, as a check reads it from fresh rounds */
    const Function *function;   /* NULL for the metric */
    const Curve *curve;
    const GArray *points; /* guint: for each value, which of the measured commits it is of */
    double unit;          /* a value of 1, in the signal's own unit */
    double least_change;  /* a smaller jump or drift is not reported */
} SignalCurve;

typedef struct CostCurves CostCurves;

/* Counts show far less, but each step is checked by more rounds. Less than this share is creep. */
#define LEAST_COUNTED_STEP 0.0003

CostCurves *cost_curves_new(Arena *arena, Symbols *symbols, bool is_counted);

/* Adds a value to each curve, and counts the samples. Without a profile it only returns false. */
bool cost_curves_add(CostCurves *curves, const Pairing *pairing, gint64 *sample_count);

/*
 * Returns a SignalCurve for each function that is not one flat piece, in `arena`. They all have
 * these `points`, and share the options' chance of a false alarm.
 */
const GArray *cost_curves_fit(CostCurves *curves, Arena *arena, CurveOptions options,
                              const GArray *points);

/* How far one counted function has come from the reference, in instructions per transaction. */
typedef struct {
    const Function *function;
    Estimate change; /* at the last commit */
    int commits;     /* at which it moved */
} CostCreep;

/* Returns a CostCreep for each function that has, largest first, in `arena`. */
const GArray *cost_curves_find_creep(const CostCurves *curves, Arena *arena);

/*
 * Change-point detection: cuts a series of values into flat and sloping pieces. Candidate borders
 * come from seeded binary segmentation (Kovács et al., 2023), and penalized optimal partitioning
 * (Jackson et al., 2005) chooses among them. The README has the details.
 */
#pragma once

#include "analyzer/studies/track/least_squares.h"
#include "model/findings/estimate.h"
#include "model/util/list.h"

typedef struct {
    double false_alarms; /* the chance of any border or slope, in `points` values with no change */
    guint points;        /* of this curve, and of all that share that chance with it */
    double degrees;      /* of freedom behind the values' variances */
    const bool *suspect; /* by place: other evidence has a jump just before it; or NULL */
} CurveOptions;

/* Each place is that of the first value after the jump. */
typedef struct {
    guint at;       /* the likeliest */
    guint earliest; /* earliest and latest bound the places that fit nearly as well */
    guint latest;
    CurveValue size;
} CurveJump;

typedef struct {
    guint count;
    CurveValue *values; /* with their variances widened to the scatter between neighbours */
    GArray *pieces;     /* CurvePiece, in order */
    GArray *jumps;      /* CurveJump, in order: the borders at which the pieces do not meet */
    double quantile;    /* for 95% intervals; NAN if nothing could be tested */
    PrefixSums *sums;
} Curve;

/* Needs one or more finite values, with variances above zero. The caller frees the curve. */
Curve *curve_fit(const CurveValue *values, guint count, CurveOptions options);
void curve_free(Curve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curve, curve_free)

/* The fitted line's height at one place, and its rise from a piece's first place to its last. */
CurveValue curve_level(const Curve *curve, guint at);
CurveValue curve_rise(const Curve *curve, CurvePiece piece);

/* The height at `at`, and the size of a jump supposed there, from the values in [from, to) alone.
 */
CurveValue curve_level_within(const Curve *curve, guint from, guint at, guint to);
CurveValue curve_jump_at(const Curve *curve, guint from, guint at, guint to);

Estimate curve_interval(const Curve *curve, CurveValue value);

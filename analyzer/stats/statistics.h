/*
 * Means, intervals and tests, on plain numbers. The unit is always the round: slices and samples
 * are never repeats. statistics.c names the source of each method.
 */
#pragma once

#include "model/findings/estimate.h"

#include <glib.h>

typedef enum {
    INTERVAL_FIXED,     /* the number of rounds did not depend on the answer's sign */
    INTERVAL_SEQUENTIAL /* it may have: the interval is wider, and holds at every round at once */
} IntervalKind;

/* The mean of some rounds' values. */
typedef struct {
    double count; /* one more than its degrees of freedom, which need not be whole */
    double value;
    double standard_error; /* NAN for fewer than two */
} Mean;

Mean mean_of(const double *values, guint count);
Mean mean_from_sums(double sum, double sum_of_squares, guint count);

/* The sum of the values' squared deviations from it, for pooling a variance over several means. */
double mean_squares(Mean mean);

/* Returns `mean` with an error no smaller than rounds with that variance would give. */
Mean mean_with_floor(Mean mean, double variance);

/* The difference of two independent means, with Welch's degrees of freedom. */
Mean mean_difference(Mean base, Mean new);

/* A 95% interval: Student's t for one look, and a confidence sequence for repeated ones. */
Estimate mean_interval(Mean mean, IntervalKind interval_kind);

/* One of `family` intervals that all hold together with 95% confidence, by Bonferroni's bound. */
Estimate mean_interval_among(Mean mean, IntervalKind interval_kind, guint family);

/* Two-sided p-values against a mean of zero; 1 if nothing can be said. */
double mean_p_value(Mean mean);
double t_p_value(double t, double degrees_of_freedom);

/* A straight line through values that are evenly spaced. A few wild ones do not move it. */
typedef struct {
    double first; /* its height at the first value, and at the last */
    double last;
    double scatter; /* the standard deviation of the values about it */
    double p_value; /* against their having no trend */
} TrendLine;

TrendLine trend_line_of(const double *values, guint count);

/* From the logarithm of a ratio to a change in percent. */
Estimate estimate_as_pct(Estimate log_ratio);

/* A damaged result may hold any number. This clamps one to a count that is safe to add up. */
gint64 as_count(double figure);

/* The largest p-value that the Benjamini-Hochberg procedure accepts at 1%, or -1. */
double discovery_threshold(GArray *p_values);

#include "analyzer/stats/statistics.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

#define ALPHA 0.05
#define FALSE_DISCOVERY_RATE 0.01
#define MOST_COUNTED 1e12
/* The precision of the normal mixture over effects: the interval is tightest near 15 rounds. */
#define MIXTURE_PRECISION 1.0

Mean mean_of(const double *values, guint count)
{
    double sum = 0;
    for (guint i = 0; i < count; i++)
        sum += values[i];
    double squares = 0;
    for (guint i = 0; i < count; i++)
        squares += pow(values[i] - sum / count, 2);
    Mean mean = mean_from_sums(0, squares, count);
    mean.value += sum / count;
    return mean;
}

Mean mean_from_sums(double sum, double sum_of_squares, guint count)
{
    if (count < 2)
        return (Mean){count, count == 1 ? sum : NAN, NAN};
    double variance = fmax(0, sum_of_squares - sum * sum / count) / (count - 1);
    return (Mean){count, sum / count, sqrt(variance / count)};
}

double mean_squares(Mean mean)
{
    return mean.count < 2 ? 0 : pow(mean.standard_error, 2) * mean.count * (mean.count - 1);
}

Mean mean_with_floor(Mean mean, double variance)
{
    if (mean.standard_error < sqrt(variance / mean.count))
        mean.standard_error = sqrt(variance / mean.count);
    return mean;
}

/* Welch's t test (1947), with the degrees of freedom of Satterthwaite (1946). */
Mean mean_difference(Mean base, Mean new)
{
    double base_variance = pow(base.standard_error, 2);
    double new_variance = pow(new.standard_error, 2);
    double variance = base_variance + new_variance;
    if (isnan(variance))
        return (Mean){1, new.value - base.value, NAN};
    double base_part = variance > 0 ? base_variance / variance : 0.5;
    double freedom =
        1 / (pow(base_part, 2) / (base.count - 1) + pow(1 - base_part, 2) / (new.count - 1));
    return (Mean){1 + fmax(freedom, 1), new.value - base.value, sqrt(variance)};
}

/*
 * The multiple of the standard error that makes a confidence sequence: the scale-invariant t-test
 * martingale with a normal mixture over effects (Wang and Ramdas, 2025, "Anytime-valid t-tests and
 * confidence sequences for Gaussian means with unknown variance"). The interval holds the means at
 * which it is below 1 / alpha. By Ville's inequality, the chance that it ever gets there at the
 * true mean is at most alpha. Infinite while the rounds are too few to reject any mean.
 */
static double sequential_quantile(double count, double alpha)
{
    double shrinkage = MIXTURE_PRECISION / (count + MIXTURE_PRECISION);
    double bound = pow(alpha * alpha * shrinkage, -1 / count);
    if (bound * shrinkage >= 1)
        return INFINITY;
    return sqrt((count - 1) * (bound - 1) / (1 - bound * shrinkage));
}

Estimate mean_interval(Mean mean, IntervalKind interval_kind)
{
    return mean_interval_among(mean, interval_kind, 1);
}

/* Each interval gets an equal share of alpha: Bonferroni's bound, as used by Dunn (1961). */
Estimate mean_interval_among(Mean mean, IntervalKind interval_kind, guint family)
{
    double alpha = ALPHA / family;
    double quantile = NAN;
    if (mean.count >= 2)
        quantile = interval_kind == INTERVAL_FIXED ? qt(1 - alpha / 2, mean.count - 1, true, false)
                                                   : sequential_quantile(mean.count, alpha);
    double half_width = isfinite(quantile) ? quantile * mean.standard_error : NAN;
    return (Estimate){mean.value, mean.value - half_width, mean.value + half_width, half_width};
}

double mean_p_value(Mean mean)
{
    return t_p_value(mean.value / mean.standard_error, mean.count - 1);
}

double t_p_value(double t, double degrees_of_freedom)
{
    return isnan(t) ? 1 : 2 * pt(fabs(t), degrees_of_freedom, false, false);
}

Estimate estimate_as_pct(Estimate log_ratio)
{
    double low = 100 * expm1(log_ratio.low);
    double high = 100 * expm1(log_ratio.high);
    return (Estimate){100 * expm1(log_ratio.value), low, high, (high - low) / 2};
}

gint64 as_count(double figure)
{
    return llround(fmin(fmax(figure, 0), MOST_COUNTED));
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The step-up procedure for the false discovery rate (Benjamini and Hochberg, 1995). */
double discovery_threshold(GArray *p_values)
{
    g_autoptr(GArray) sorted = g_array_copy(p_values);
    g_array_sort(sorted, ascending);
    for (guint rank = sorted->len; rank > 0; rank--) {
        double p = g_array_index(sorted, double, rank - 1);
        if (p <= FALSE_DISCOVERY_RATE * rank / sorted->len)
            return p;
    }
    return -1;
}

static double median_of(GArray *values)
{
    g_array_sort(values, ascending);
    const double *sorted = (const double *)values->data;
    return (sorted[(values->len - 1) / 2] + sorted[values->len / 2]) / 2;
}

/* The median slope of all pairs (Theil, 1950; Sen, 1968), tested by their signs (Mann, 1945). */
TrendLine trend_line_of(const double *values, guint count)
{
    if (count < 3)
        return (TrendLine){NAN, NAN, NAN, 1};
    g_autoptr(GArray) slopes = g_array_new(FALSE, FALSE, sizeof(double));
    double signs = 0;
    for (guint later = 1; later < count; later++)
        for (guint earlier = 0; earlier < later; earlier++) {
            double slope = (values[later] - values[earlier]) / (later - earlier);
            g_array_append_val(slopes, slope);
            signs += (slope > 0) - (slope < 0);
        }
    double slope = median_of(slopes);
    g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < count; i++)
        g_array_append_vals(rest, &(double){values[i] - slope * i}, 1);
    double first = median_of(rest);
    for (guint i = 0; i < count; i++)
        g_array_index(rest, double, i) = fabs(g_array_index(rest, double, i) - first);
    double spread_of_signs = sqrt(count * (count - 1.0) * (2 * count + 5) / 18);
    return (TrendLine){first, first + slope * (count - 1),
                       median_of(rest) / qnorm(0.75, 0, 1, true, false),
                       t_p_value(signs / spread_of_signs, INFINITY)};
}

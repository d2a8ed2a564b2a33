#include "model/observed/histogram.h"

#include <math.h>

/* Each doubling is cut into 32 equal parts, so a bucket is the top bits of the number. */
enum { PART_BITS = 5, PARTS = 1 << PART_BITS, FIRST_POWER = 10 };

guint histogram_bucket(gint64 nanoseconds)
{
    if (nanoseconds < 1 << FIRST_POWER)
        return 0;
    int power = 63 - __builtin_clzll(nanoseconds);
    guint part = (nanoseconds >> (power - PART_BITS)) % PARTS;
    return MIN((power - FIRST_POWER) * PARTS + part, HISTOGRAM_BUCKETS - 1);
}

double histogram_lower_seconds(guint bucket)
{
    int doublings = (int)(bucket / PARTS);
    return ldexp(1 + (double)(bucket % PARTS) / PARTS, FIRST_POWER + doublings) / 1e9;
}

double histogram_count(const GArray *histogram)
{
    double count = 0;
    for (guint i = 0; i < histogram->len; i++)
        count += g_array_index(histogram, double, i);
    return count;
}

double histogram_quantile(const GArray *histogram, double count, double fraction)
{
    double rank = fraction * count;
    for (guint i = 0; count * (1 - fraction) >= 1 && i < histogram->len; i++) {
        double here = g_array_index(histogram, double, i);
        if (rank <= here) {
            double from = histogram_lower_seconds(i);
            return from + rank / here * (histogram_lower_seconds(i + 1) - from);
        }
        rank -= here;
    }
    return NAN;
}

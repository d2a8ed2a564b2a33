/* Buckets for latencies, each about 2% wide. Results store counts by them: they must not change. */
#pragma once

#include <glib.h>

enum { HISTOGRAM_BUCKETS = 32 * 36 }; /* from a microsecond to 19 hours */

/* The bucket of a latency, and the least latency in a bucket. */
guint histogram_bucket(gint64 nanoseconds);
double histogram_lower_seconds(guint bucket);

/*
 * The seconds within which that fraction of `count` transactions ended, interpolated within its
 * bucket. NAN if `histogram` is empty, or if there are too few for any to lie beyond it.
 */
double histogram_quantile(const GArray *histogram, double count, double fraction);

double histogram_count(const GArray *histogram); /* of all its buckets */

/* The verdict: its quantity, and whether the new side is slower by it. work.h may withhold it. */
#pragma once

#include "analyzer/stats/estimator.h"

/* tps, unless the rate is fixed or a transaction is too slow to be counted by the second. */
const Quantity *verdict_speed(const Pairing *pairing);

/* What the verdict is about: the user's --metric, or else that speed. */
const Quantity *verdict_quantity(const Pairing *pairing);

/* Whether there are rounds, and none of them has met the user's --metric. */
bool verdict_metric_is_unseen(const Pairing *pairing);

/* The estimate of verdict_quantity. */
QuantityResult verdict_metric(const Pairing *pairing);

/* "Same" needs the whole interval within the margin, and "slower" or "faster" one without zero. */
Verdict verdict_on(QuantityResult metric, double margin_pct);

/* Replaces `metric` if the drift decides. Sides that may be moving apart are never the same. */
Verdict verdict_with_drift(const AgeDrift *drift, QuantityResult *metric, double margin_pct);

/* Given the drift, fills in the metric, its rounds, the verdict and the results that all have. */
void verdict_find(const Pairing *pairing, Comparison *comparison);

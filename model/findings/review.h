/* What a review concluded. It lives in the arena of its Findings, and borrows from the Spec. */
#pragma once

#include "model/findings/findings.h"
#include "model/review.h"

typedef struct ReviewAnswer {
    const Review *review;
    Verdict verdict;
    /* For each of the Findings' comparisons, its ReviewWorkload. */
    GPtrArray *workloads;
} ReviewAnswer;

/* Whether the new side is slower there, or needs more memory. */
static inline bool comparison_got_worse(const Comparison *comparison)
{
    const QuantityResult *peak = comparison_result(comparison, QUANTITY_MEMORY);
    return comparison->verdict == VERDICT_SLOWER || comparison->leak ||
           (peak && quantity_result_rose(peak));
}

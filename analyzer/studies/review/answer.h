/* What a review concluded, from its search and from the rounds of the workloads that it found. */
#pragma once

#include "analyzer/remarks.h"
#include "model/observed/observations.h"
#include "model/spec.h"

/* The comparisons have the worst first. */
void review_find(const Spec *spec, const Observations *observations, Findings *findings,
                 Remarks *remarks);

/* Takes out of a lead whatever its score does not need, and finds how that grows with its size. */
#pragma once

#include "analyzer/studies/review/trials.h"

/* What is left of the time goes to the setup. Sets the workload's `grown`, `curve_of` and `curve`.
 */
void lead_shrink(Trials *trials, Lead *lead, ReviewWorkload *workload);

/*
 * Where clients and servers keep one CPU busy, any time that none of them had was taken by another
 * program or by the hypervisor. Such a stall hits either side by chance, and is measured, so it is
 * a covariate whose mean difference is zero and whose coefficient is one (Deng et al., 2013).
 */
#pragma once

#include "analyzer/stats/pairing.h"

/*
 * For each round, how much of log(new's time / base's time) is due to stalls. All are zero unless
 * it is safe to take the time that went missing for stalls. The caller frees the array.
 */
double *stalls_by_round(const Pairing *pairing);

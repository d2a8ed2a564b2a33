/* The function whose change in cost is not the same on old servers as on young ones. */
#pragma once

#include "analyzer/stats/pairing.h"

typedef struct {
    const char *name; /* interned; NULL if none is beyond chance */
    double share;     /* by which its change grew with age, of the CPU time of a transaction */
} AgeingFunction;

/* Time in libraries and the kernel counts for the PostgreSQL function that called them. */
AgeingFunction ageing_function(const Pairing *young, const Pairing *old);

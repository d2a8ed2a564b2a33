/*
 * A server that writes goes through phases that take minutes to recur. They are measured apart, and
 * summed into one span with the weights that a long run would give them.
 */
#pragma once

#include "model/observed/observations.h"

typedef enum {
    PHASE_STEADY,
    PHASE_AFTER_CHECKPOINT, /* the first write to each page logs an image of it */
    PHASE_CHECKPOINT,
    PHASE_VACUUM,
    PHASES
} Phase;
extern const char *const phase_names[]; /* as stored */

/*
 * Adds the other phases to the steady one, so that each has its weight among the transactions.
 * The weights sum to 1. A phase that was not measured has no span. Counts of samples, the time
 * that the load took and the timeline are left as they were measured.
 */
void phases_combine(Span *const spans[PHASES], const double weights[PHASES]);

/* Adds all totals of `part`, and nothing else. */
void span_add_totals(Span *sum, const Span *part);

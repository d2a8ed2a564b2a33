/*
 * A long run's cycle of checkpoints and vacuums, worked out from the counters of a short one. It
 * touches no server. docs/method.md has the reasons.
 */
#pragma once

#include "collector/server/maintenance.h"
#include "model/observed/weighting.h"

/* How many full-page images the span's load logged. */
double span_page_images(const Span *span);

/*
 * The transactions from one checkpoint to the next. `since_checkpoint` has the totals of all load
 * so far, and the rest of the cycle is taken to go like `latest`.
 */
double cycle_transactions(const CycleSettings *settings, const Span *since_checkpoint,
                          const Span *latest);

typedef struct {
    CycleSettings settings;
    const Span *since_checkpoint; /* all load up to the end of the steady phase */
    double vacuums_per_second;    /* how often a long run does the work of our vacuum phase */
    double round_seconds;
} Cycle;

/* Whether a steady phase is long enough to have real checkpoints, or real vacuums, in it. */
bool cycle_has_real_checkpoints(const Cycle *cycle, const Span *steady);
bool cycle_has_real_vacuums(const Cycle *cycle);

/* Each phase's share of a long run's transactions. A phase that has no span gets none. */
void cycle_weights(const Cycle *cycle, Span *const spans[PHASES], double weights[PHASES]);

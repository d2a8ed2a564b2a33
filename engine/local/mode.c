/* Whether a group is measured in slices, or one server at a time. */
#include "engine/local/method.h"

#include "engine/local/batches.h"
#include "model/observed/names.h"
#include "model/replica.h"

#include <math.h>

#define CHECKPOINT_ROUND_SECONDS 30
#define TOLERATED_RESTING_CPU 0.05
#define TOLERATED_RESTING_CPU_DIFFERENCE 0.015
/* Less than this is a wake-up or two that fell in one side's rest. */
#define LEAST_RESTING_DIFFERENCE_SECONDS 0.01
#define TOLERATED_RESTING_REPLICA 0.15
#define TOLERATED_RESTING_BYTES_PER_SECOND 5e6

static const char *reason_against_slices(const Spec *spec, const PreparedCell *prepared)
{
    const Workload *workload = &prepared->cell->workload;
    if (workload->rate > 0)
        return "a fixed rate cannot pause";
    if (spec->mode != MODE_AUTO)
        return NULL;
    if (workload->background->len > 0)
        return "a resting server's background script would go on running";
    if (prepared->program && !program_only_reads(prepared->program) &&
        spec->round_seconds >= CHECKPOINT_ROUND_SECONDS)
        return "in long rounds that write, a resting server would checkpoint and vacuum for free";
    return NULL;
}

ModeChoice mode_choose(const Spec *spec, const PreparedCell *all, const RoundRequest *request)
{
    if (request->previous) {
        const Dict *facts = request->previous->facts;
        bool serial = name_index(mode_names, dict_get(facts, FACT_MODE)) == MODE_SERIAL;
        return (ModeChoice){serial ? MODE_SERIAL : MODE_SLICED, dict_get(facts, FACT_MODE_REASON),
                            false};
    }
    /* All cells get one mode, or the mode would be part of what tells them apart. */
    foreach_ptr (const Cell, cell, request->cells) {
        const char *reason = reason_against_slices(spec, &all[cell->index]);
        if (reason)
            return (ModeChoice){MODE_SERIAL, reason, false};
    }
    if (spec->mode != MODE_AUTO)
        return (ModeChoice){spec->mode, "you asked for it", false};
    if (batches_strand_a_cell(spec, request->cells))
        return (ModeChoice){MODE_SERIAL, "a cell has no other to take turns with", false};
    return (ModeChoice){MODE_SLICED, "short turns cancel the machine's drift", true};
}

/* The one span of the cell at this position, or NULL if the cell has steps. */
static const Span *plain_span(const Testbed *testbed, const Round *trial, guint position)
{
    if (list_at(const PreparedCell, testbed->cells, position)->cell->workload.steps->len > 0)
        return NULL;
    return list_at(const CellRun, trial->runs, position)->spans->pdata[0];
}

/* What only one server does at rest slows every side alike, so slices would hide it. */
static bool rest_unequally(const Testbed *testbed, const Batch *batch, const Round *trial)
{
    double least = INFINITY;
    double most = 0;
    double seconds = 0;
    for (guint i = 0; i < batch->count; i++) {
        const Span *span = plain_span(testbed, trial, batch->order[i]);
        if (!span)
            return false;
        least = fmin(least, span_value(span, TOTAL_RESTING_CPU));
        most = fmax(most, span_value(span, TOTAL_RESTING_CPU));
        seconds += span_value_or_zero(span, TOTAL_SECONDS);
    }
    double resting_seconds = seconds * (batch->count - 1) / batch->count;
    return most - least > fmax(LEAST_RESTING_DIFFERENCE_SECONDS,
                               TOLERATED_RESTING_CPU_DIFFERENCE * resting_seconds *
                                   CPU_COUNT(&testbed->placement.server));
}

const char *mode_objection(const Testbed *testbed, const GPtrArray *batches, const Round *trial)
{
    foreach_ptr (const Batch, batch, batches) {
        if (pacer_edges(batch->pacer) == EDGES_MATTER)
            return "even in long slices, clients were idle over 2% of the time";
        if (rest_unequally(testbed, batch, trial))
            return "one resting server used more CPU than another";
    }
    foreach_ptr (const CellRun, run, trial->runs) {
        const Span *span = plain_span(testbed, trial, foreach_index(run));
        if (!span)
            continue;
        if (span_value(span, TOTAL_RESTING_CPU) > TOLERATED_RESTING_CPU *
                                                      span_value(span, TOTAL_SECONDS) *
                                                      CPU_COUNT(&testbed->placement.server))
            return "a resting server kept using the CPU";
        /* In slices it would have twice the time that it has in life, and never fall behind. */
        const Span *live = run_find_span(run, PART_LIVE);
        if (live && span_value(live, TOTAL_RESTING_CPU) >
                        TOLERATED_RESTING_REPLICA * span_value(live, TOTAL_SECONDS))
            return "a replica was still catching up while its primary rested";
        if (g_strcmp0(dict_get(run->facts, PREFIX_SETTING "fsync"), "off") != 0 &&
            span_value(span, TOTAL_RESTING_IO) >
                TOLERATED_RESTING_BYTES_PER_SECOND * span_value(span, TOTAL_SECONDS))
            return "a resting server kept writing";
    }
    return NULL;
}

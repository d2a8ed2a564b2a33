#include "analyzer/evidence/gate.h"

#include "analyzer/evidence/drift.h"
#include "analyzer/evidence/evidence.h"
#include "analyzer/evidence/verdict.h"
#include "analyzer/evidence/work.h"
#include "model/equality.h"
#include "model/findings/gate.h"
#include "model/observed/names.h"
#include "model/observed/waits.h"

#include <math.h>

/* The interval holds at any round if noise is normal, but skewed noise can fool it early on. */
#define ROUNDS_BEFORE_STOPPING 8
/* Under a generous limit, a workload that works for more of its time than this can still fail. */
#define MOST_IDLE_WORKING_PCT 10

/* The gate passes or fails only if the whole interval lies on one side of the limit. */
static GateStatus status_of(const QuantityResult *metric, double limit_pct)
{
    Estimate pct = metric->change.pct;
    double least_slowdown = metric->quantity->higher_is_better ? -pct.high : pct.low;
    double most_slowdown = metric->quantity->higher_is_better ? -pct.low : pct.high;
    if (most_slowdown <= limit_pct)
        return GATE_PASSED;
    return least_slowdown > limit_pct ? GATE_FAILED : GATE_UNDECIDED;
}

/* The digest of a side's installed files, or NULL if no round has it. */
static const char *install_of(const Pairing *pairing, Side side)
{
    g_autofree char *fact = g_strdup_printf(PREFIX_INSTALL "%u", pairing->cells[side]->index);
    for (guint i = 0; i < pairing->count; i++)
        if (dict_get(pairing->rounds[i].round->facts, fact))
            return dict_get(pairing->rounds[i].round->facts, fact);
    return NULL;
}

/* One source named twice does not count, since that is how users measure the noise. */
static bool runs_the_same_code(const Pairing *pairing)
{
    const Cell *const *cells = pairing->cells;
    if (pairing->unpaired || !cells_are_run_alike(cells[BASE], cells[NEW]) ||
        builds_are_equal(&cells[BASE]->build, &cells[NEW]->build))
        return false;
    const char *base = install_of(pairing, BASE);
    return base && g_strcmp0(base, install_of(pairing, NEW)) == 0;
}

/* Of the time that the metric measures, how much was not spent asleep on purpose. */
static double working_share(const Pairing *pairing, Side side)
{
    double asleep = pairing_sum(pairing, side, PREFIX_WAIT "Timeout:PgSleep");
    if (!work_is_a_command(pairing))
        return 1 - (asleep + pairing_sum(pairing, side, TOTAL_THINK)) /
                       pairing_sum(pairing, side, TOTAL_LATENCY);
    double working = pairing_sum(pairing, side, TOTAL_DRIVER_CPU) - asleep;
    for (guint i = 0; i < pairing->count; i++) {
        const Span *span = pairing->rounds[i].spans[side];
        working += span_value(span, TOTAL_SERVER_CPU) + span_wait_seconds(span);
    }
    return working / pairing_sum(pairing, side, TOTAL_SECONDS);
}

/* Why the metric would stay within the limit however slow the new side were; or NULL. */
static const char *why_metric_is_stuck(Arena *arena, const Pairing *pairing)
{
    if (verdict_quantity(pairing)->family != FAMILY_SPEED &&
        verdict_quantity(pairing)->family != FAMILY_PERCENTILE)
        return NULL;
    double working_pct = 100 * fmax(working_share(pairing, BASE), working_share(pairing, NEW));
    if (working_pct < fmin(pairing->spec->gate_pct, MOST_IDLE_WORKING_PCT))
        return arena_printf(arena, "the workload sleeps for about %.0f%% of its time",
                            100 - fmax(working_pct, 0));
    double lost =
        pairing_sum(pairing, NEW, TOTAL_FAILED) + pairing_sum(pairing, NEW, TOTAL_SKIPPED);
    if (pairing->cells[NEW]->workload.rate > 0 &&
        lost > pairing_sum(pairing, NEW, TOTAL_TRANSACTIONS))
        return "most transactions fail or are skipped, and the latency is that of the others";
    return NULL;
}

/* No interval bounds what a cost that is still growing will come to. */
static bool is_getting_worse(const Pairing *pairing, const AgeDrift *drift)
{
    return drift->worsens && quantity_follows_speed(verdict_quantity(pairing));
}

void gate_examine(Arena *arena, const Pairing *pairing, Comparison *comparison)
{
    comparison->same_code = runs_the_same_code(pairing);
    if (pairing->spec->gate_pct == 0)
        return;
    if (comparison_is_withheld(comparison))
        comparison->gate_obstacle = "the sides did different work";
    else if (comparison->work == WORK_DOUBTFUL)
        comparison->gate_obstacle = "the sides seem to differ in their rows, failures or skips";
    else if (is_getting_worse(pairing, &comparison->drift))
        comparison->gate_obstacle = "the new side was still slowing with age";
    else
        comparison->gate_obstacle = why_metric_is_stuck(arena, pairing);
}

static GateStatus status_of_comparison(const Gate *gate, const Comparison *comparison)
{
    if (comparison->same_code)
        return GATE_PASSED;
    if (comparison_is_withheld(comparison))
        return GATE_UNDECIDED;
    if (gate->fails_on_leak && comparison->leak)
        return GATE_FAILED;
    GateStatus status = status_of(&comparison->metric, gate->limit_pct);
    return status == GATE_PASSED && comparison->gate_obstacle ? GATE_UNDECIDED : status;
}

bool gate_is_settled(const Pairing *pairing)
{
    if (runs_the_same_code(pairing))
        return true;
    if (pairing->count < ROUNDS_BEFORE_STOPPING)
        return false;
    g_autoptr(Arena) scratch = arena_new();
    if (!pairing->spec->metric &&
        memory_find_leak(scratch, pairing, arena_array(scratch, sizeof(QuantityResult))))
        return true;
    AgeDrift drift = drift_find(scratch, pairing);
    QuantityResult metric = drift.decides ? drift.late : verdict_metric(pairing);
    GateStatus status = status_of(&metric, pairing->spec->gate_pct);
    WorkStatus work = work_status(pairing);
    return work == WORK_DIFFERENT || status == GATE_FAILED ||
           (status == GATE_PASSED && work == WORK_SAME && !is_getting_worse(pairing, &drift));
}

const Gate *gate_find(const Spec *spec, const Findings *findings)
{
    if (spec->gate_pct == 0)
        return NULL;
    Gate *gate = arena_make(findings->arena, Gate);
    /* Nothing is ruled out for a cell that the study went on without. */
    bool is_whole = (findings->comparisons->len > 0 || findings->same_code) &&
                    findings->failed_cells == 0 && !findings->gate_obstacle;
    *gate = (Gate){.limit_pct = spec->gate_pct,
                   .fails_on_leak = !spec->metric,
                   .failed_cells = findings->failed_cells,
                   .status = is_whole ? GATE_PASSED : GATE_UNDECIDED,
                   .statuses = arena_array(findings->arena, sizeof(GateStatus))};
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        GateStatus status = status_of_comparison(gate, comparison);
        g_array_append_val(gate->statuses, status);
        gate->status = MAX(gate->status, status);
    }
    return gate;
}

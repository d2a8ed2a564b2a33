#include "analyzer/evidence/verdict.h"

#include "model/observed/names.h"
#include "model/step.h"

#include <math.h>

#define SLOW_TRANSACTION_SECONDS 0.25

const Quantity *verdict_speed(const Pairing *pairing)
{
    const Workload *workload = &pairing->cells[BASE]->workload;
    if (pairing->part == PART_BACKLOG)
        return QUANTITY_TPS;
    if (workload->rate > 0)
        return QUANTITY_LATENCY;
    if (pairing->has_client_figures)
        return pairing_sum_both(pairing, TOTAL_CLIENT_FIXED_RATE) > 0 ? QUANTITY_LATENCY
                                                                      : QUANTITY_TPS;
    if (workload->command)
        return QUANTITY_SECONDS;
    /* More clients take longer each, even where they get more done. */
    if (pairing_clients(pairing, BASE) != pairing_clients(pairing, NEW))
        return QUANTITY_TPS;
    bool by_time = step_at(workload, pairing->steps[BASE]) ||
                   pairing_mean(pairing, BASE, QUANTITY_SECONDS) >= SLOW_TRANSACTION_SECONDS;
    return by_time ? QUANTITY_SECONDS : QUANTITY_TPS;
}

const Quantity *verdict_quantity(const Pairing *pairing)
{
    if (pairing->basis == BASIS_COUNTS)
        return QUANTITY_INSTRUCTIONS;
    const char *named = pairing->spec->metric;
    /* At a fixed rate, tps would be the same however slow the server was. */
    if (!named ||
        (quantity_as_metric(named) == QUANTITY_TPS && pairing->cells[BASE]->workload.rate > 0))
        return verdict_speed(pairing);
    return quantity_as_metric(named);
}

/* A misspelt function costs nothing on either side, which must not pass for no change. */
bool verdict_metric_is_unseen(const Pairing *pairing)
{
    return pairing->spec->metric && pairing->count > 0 &&
           !pairing_sees(pairing, verdict_quantity(pairing));
}

QuantityResult verdict_metric(const Pairing *pairing)
{
    const Quantity *metric = verdict_quantity(pairing);
    return verdict_metric_is_unseen(pairing) ? quantity_result_unknown(metric)
                                             : estimate_quantity(pairing, metric);
}

Verdict verdict_on(QuantityResult metric, double margin_pct)
{
    Estimate pct = metric.change.pct;
    if (pct.low >= -margin_pct && pct.high <= margin_pct)
        return VERDICT_SAME;
    if (!estimate_excludes_zero(pct))
        return VERDICT_UNDECIDED;
    return (pct.value > 0) == metric.quantity->higher_is_better ? VERDICT_FASTER : VERDICT_SLOWER;
}

static void list_rounds(const Pairing *pairing, const Quantity *metric, GArray *pairs)
{
    for (guint i = 0; i < pairing->count; i++) {
        double base = pairing_value(pairing, metric, i, BASE);
        double new = pairing_value(pairing, metric, i, NEW);
        MetricInRound pair = {(int)i + 1, base, new, 100 * (new - base) / (base + metric->offset)};
        g_array_append_val(pairs, pair);
    }
}

/* Each unpaired run gets an entry to itself, so that none looks like another's partner. */
static void list_runs(const Pairing *pairing, const Quantity *metric, GArray *pairs)
{
    for (Side side = BASE; side < SIDES; side++)
        for (guint i = 0; i < pairing_count(pairing, side); i++) {
            MetricInRound pair = {(int)pairs->len + 1, NAN, NAN, NAN};
            *(side == BASE ? &pair.base : &pair.new) = pairing_value(pairing, metric, i, side);
            g_array_append_val(pairs, pair);
        }
}

void verdict_find(const Pairing *pairing, Comparison *comparison)
{
    QuantityResult metric = comparison->metric = verdict_metric(pairing);
    bool is_beside_time = pairing->basis == BASIS_COUNTS && pairing->spec->counting != COUNT_ONLY;
    comparison->margin_pct = is_beside_time ? COUNTED_MARGIN_PCT : pairing->spec->margin_pct;
    comparison->verdict =
        verdict_with_drift(&comparison->drift, &comparison->metric, comparison->margin_pct);
    if (!pairing->unpaired)
        list_rounds(pairing, metric.quantity, comparison->round_pairs);
    else if (isfinite(metric.change.base))
        list_runs(pairing, metric.quantity, comparison->round_pairs);

    foreach_quantity (quantity)
        if (quantity->key)
            *comparison_result(comparison, quantity) = estimate_quantity(pairing, quantity);
}

Verdict verdict_with_drift(const AgeDrift *drift, QuantityResult *metric, double margin_pct)
{
    if (drift->decides)
        *metric = drift->late;
    Verdict verdict = verdict_on(*metric, margin_pct);
    bool moves = drift->status != DRIFT_NONE && quantity_follows_speed(metric->quantity);
    return verdict == VERDICT_SAME && moves ? VERDICT_UNDECIDED : verdict;
}

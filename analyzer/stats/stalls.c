#include "analyzer/stats/stalls.h"

#include "model/observed/names.h"
#include "model/observed/waits.h"

#include <math.h>

/* Fewer rounds have too few looks at the backends to rule out a rare sleep. */
#define LEAST_ROUNDS 5
#define MOST_ASLEEP 0.0005 /* of the time */
/* If one side misses more time than chance would give it, the change is to blame. */
#define BEYOND_CHANCE_P 0.02

/* A side that sleeps leaves the CPU idle, and the CPU time of workers is known only roughly. */
static bool keeps_cpu_busy(const Pairing *pairing, Side side)
{
    const Workload *workload = &pairing->cells[side]->workload;
    double asleep = pairing_sum(pairing, side, TOTAL_THINK);
    for (guint i = 0; i < pairing->count; i++)
        asleep += span_wait_seconds(pairing->rounds[i].spans[side]);
    return !workload->command && !workload->reconnect && workload->steps->len == 0 &&
           pairing_sum(pairing, side, TOTAL_WORKER_CPU) == 0 &&
           asleep <= MOST_ASLEEP * pairing_sum(pairing, side, TOTAL_SECONDS);
}

static double log_stalled(const Span *span)
{
    return log(span_value(span, TOTAL_SECONDS) /
               (span_value(span, TOTAL_SERVER_CPU) + span_value(span, TOTAL_DRIVER_CPU)));
}

static bool may_apply(const Pairing *pairing)
{
    /* A matrix's contrasts are sums of many cells, and its pairs must agree with them. */
    if (pairing->unpaired || pairing->count < LEAST_ROUNDS || pairing->spec->experiment ||
        pairing->part != PART_PRIMARY)
        return false;
    for (guint i = 0; i < pairing->count; i++) {
        const Dict *facts = pairing->rounds[i].round->facts;
        if (!dict_get(facts, FACT_ONE_CPU) ||
            g_strcmp0(dict_get(facts, FACT_MODE), mode_names[MODE_SLICED]) != 0)
            return false;
    }
    return keeps_cpu_busy(pairing, BASE) && keeps_cpu_busy(pairing, NEW);
}

double *stalls_by_round(const Pairing *pairing)
{
    double *stalls = g_new0(double, pairing->count + 1);
    if (!may_apply(pairing))
        return stalls;
    for (guint i = 0; i < pairing->count; i++)
        stalls[i] = log_stalled(pairing->rounds[i].spans[NEW]) -
                    log_stalled(pairing->rounds[i].spans[BASE]);
    Mean mean = mean_of(stalls, pairing->count);
    if (!isfinite(mean.value) || mean_p_value(mean) < BEYOND_CHANCE_P)
        memset(stalls, 0, pairing->count * sizeof *stalls);
    return stalls;
}

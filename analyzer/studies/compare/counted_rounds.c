#include "analyzer/studies/compare/counted_rounds.h"

#include "analyzer/comparison.h"
#include "analyzer/evidence/counts.h"
#include "analyzer/evidence/verdict.h"
#include "analyzer/studies/compare/timing.h"
#include "model/observed/names.h"
#include "model/step.h"

#include <math.h>

enum { ROUNDS_TO_EXPLAIN = 2, MOST_ROUNDS = 6 };

/* For each cell of a counted round. */
#define USUAL_START_SECONDS 1.8
#define USUAL_CLIENT_SECONDS 0.2 /* each backend translates the code for itself */
#define SLOWDOWN 40              /* of a transaction's CPU time */
#define USUAL_TRANSACTIONS 1100  /* in the warm-up and the count, unless their time runs out */
/* For all cells, where the warm-up and the count end by their time limits. */
#define USUAL_SLOW_LOAD_SECONDS 13
/* Counting that nobody asked for may add this share to the time. */
#define SHARE_TO_EXPLAIN 0.5

static double round_seconds(const GPtrArray *cells)
{
    double seconds = 0;
    foreach_ptr (const Cell, cell, cells)
        seconds +=
            USUAL_START_SECONDS + USUAL_CLIENT_SECONDS * workload_most_clients(&cell->workload);
    return seconds;
}

double expected_clock_seconds(const Spec *spec, const RoundRequest *first, bool writes)
{
    bool is_slow = writes || list_at(const Cell, first->cells, 0)->workload.reconnect;
    double round = round_seconds(first->cells) + (is_slow ? USUAL_SLOW_LOAD_SECONDS : 0);
    if (spec->counting == COUNT_ONLY)
        return fmin(first->rounds_left, MOST_ROUNDS) * round;
    return expected_timed_seconds(spec, first, writes) +
           (spec->counting == COUNT_TOO ? LEAST_COUNTED_ROUNDS * round : 0);
}

static bool is_imprecise(const GPtrArray *pairs)
{
    foreach_ptr (const PairRounds, pair, pairs) {
        g_autoptr(Pairing) timed = pair_rounds_pairing(pair);
        g_autoptr(Pairing) counted = pairing_counted(timed);
        if (verdict_metric(counted).change.pct.half_width > COUNTED_PRECISION_PCT)
            return true;
    }
    return false;
}

/* However long a transaction is, one is counted. */
static double load_seconds(double cpu_seconds_each)
{
    double one = SLOWDOWN * cpu_seconds_each;
    return fmax(one, fmin(USUAL_TRANSACTIONS * one, USUAL_SLOW_LOAD_SECONDS));
}

static bool is_worth_explaining(const GPtrArray *pairs, const RoundRequest *timed)
{
    foreach_ptr (const PairRounds, pair, pairs) {
        g_autoptr(Pairing) pairing = pair_rounds_pairing(pair);
        double cpu_seconds =
            (pairing_mean(pairing, BASE, QUANTITY_CPU) + pairing_mean(pairing, NEW, QUANTITY_CPU)) /
            1e6;
        double seconds =
            ROUNDS_TO_EXPLAIN * (round_seconds(timed->cells) + load_seconds(cpu_seconds));
        if (isnan(cpu_seconds) || seconds > SHARE_TO_EXPLAIN * timed->seconds_spent)
            continue;
        g_autoptr(Findings) findings = findings_new();
        g_autoptr(Remarks) remarks = remarks_new();
        const GPtrArray *callers = comparison_find(pairing, "", findings, remarks)->profile.callers;
        if (callers->len > 0 && list_at(const CostRow, callers, 0)->significant)
            return true;
    }
    return false;
}

void counted_rounds_plan(RoundIndex *index, const GPtrArray *pairs, RoundRequest *request)
{
    Counting counting = index->spec->counting;
    int sound = 0;
    int failed = 0;
    const Round *last = NULL;
    foreach_ptr (const Round, round, index->observations->rounds) {
        if (!round_is_for(round, PURPOSE_COUNT) ||
            !round_find_run(round, list_at(const Cell, request->cells, 0)->index))
            continue;
        sound += !round->discarded;
        failed += round->discarded != NULL;
        last = round->discarded ? last : round;
    }
    if (counting == COUNT_TOO && !request->previous)
        request->seconds_left = expected_timed_seconds(index->spec, request, false);
    int left = 0;
    if (counting == COUNT_TOO && failed < MOST_FAILURES)
        left = MAX(LEAST_COUNTED_ROUNDS - sound,
                   !request->previous && sound < MOST_ROUNDS && is_imprecise(pairs));
    else if (counting == COUNT_TO_EXPLAIN && failed == 0 && request->rounds_left == 0 &&
             sound < ROUNDS_TO_EXPLAIN && (sound > 0 || is_worth_explaining(pairs, request)))
        left = ROUNDS_TO_EXPLAIN - sound;
    if (left == 0)
        return;
    *request =
        (RoundRequest){.cells = request->cells,
                       .group = request->group,
                       .number = request->number,
                       .sound_so_far = sound,
                       .previous = last,
                       .purpose = PURPOSE_COUNT,
                       .heading = "Counting instructions",
                       .so_far = {.change = change_unknown()},
                       .rounds_wanted = left,
                       .rounds_left = request->rounds_left + left,
                       .seconds_left = left * round_seconds(request->cells) +
                                       (request->rounds_left > 0 ? request->seconds_left : 0)};
}

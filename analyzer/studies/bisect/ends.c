#include "analyzer/studies/bisect/ends.h"

#include "analyzer/comparison.h"
#include "analyzer/evidence/verdict.h"

#include <math.h>

#define ROUNDS_BEFORE_DIFFERENT 8
#define ROUNDS_BEFORE_SAME 12
#define ROUNDS_BETWEEN_LOOKS 4
/* A half-width, as a share of the change. It must be narrow, since every jump is judged by it. */
#define WIDEST_INTERVAL 0.6
/* A signal must account for this much of the least that the metric can have changed. */
#define LEAST_CARRIED 0.6
#define SELF_MUST_BE_SHARPER 2
/* Many commits nudge tps a little. Few touch a given function or wait, so those count more. */
#define PREFERENCE_FOR_NAMES 3
/* A leak costs some time too, in page faults, which are the blunter signal. */
#define LEAK_OUTWEIGHS_PCT 7

typedef struct {
    Arena *arena;
    const Pairing *pairing;
    const Comparison *comparison;
    const SearchSignal *metric;
    double direction; /* 1 if the new end costs more, -1 if less, 0 if nothing says so */
} EndsComparison;

/* A signal that the search might follow, with its change between the ends. */
typedef struct {
    const SearchSignal *signal; /* NULL for none */
    Mean change;
} SignalCandidate;

static SignalCandidate candidate_of(const EndsComparison *ends, const SearchSignal *signal)
{
    return signal ? (SignalCandidate){signal, signal_mean(signal, ends->pairing)}
                  : (SignalCandidate){0};
}

static double sharpness_of(SignalCandidate candidate)
{
    double sharpness = fabs(candidate.change.value) / candidate.change.standard_error;
    return isnan(sharpness) ? 0 : sharpness;
}

static double direction_of_metric(QuantityResult metric)
{
    if (!estimate_excludes_zero(metric.change.pct))
        return 0;
    return (metric.change.pct.value > 0) == metric.quantity->higher_is_better ? -1 : 1;
}

static bool passes_margin(const Comparison *comparison, QuantityResult metric)
{
    Verdict verdict = verdict_on(metric, comparison->margin_pct);
    return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
}

static double leading_us(const GPtrArray *rows)
{
    const CostRow *row = rows->len > 0 ? rows->pdata[0] : NULL;
    return row && row->significant ? row->delta_us.value : 0;
}

static double find_direction(const Comparison *comparison)
{
    QuantityResult cpu = *comparison_result(comparison, QUANTITY_CPU);
    double function_us = leading_us(comparison->profile.callers);
    double wait_us = leading_us(comparison->profile.waits);
    if (passes_margin(comparison, comparison->metric))
        return direction_of_metric(comparison->metric);
    if (function_us != 0 || wait_us != 0)
        return copysign(1, fabs(function_us) > fabs(wait_us) ? function_us : wait_us);
    return passes_margin(comparison, cpu) ? direction_of_metric(cpu) : 0;
}

/*
 * Whether a change of `us` in a transaction, which is worth `tps_points` (NAN if unknown), is much
 * of what happened. Following something sharp that is beside the point would find the wrong commit.
 */
static bool carries_the_change(const EndsComparison *ends, double us, double tps_points)
{
    const Comparison *comparison = ends->comparison;
    Estimate pct = comparison->metric.change.pct;
    if (!passes_margin(comparison, comparison->metric))
        return us * ends->direction > 0;
    if (!isfinite(tps_points))
        tps_points = 100 * us / comparison_cpu(comparison).base;
    return us * ends->direction > 0 &&
           fabs(tps_points) >= LEAST_CARRIED * fmin(fabs(pct.low), fabs(pct.high));
}

/*
 * Sums the findings in both directions, and all that they traded work with, so that moves cancel.
 * If that falls short, it adds functions whose change is spread over their callees. NULL if the sum
 * does not carry the change even then.
 */
static SearchSignal *signal_of_findings(const EndsComparison *ends, QuantityFamily family,
                                        const GPtrArray *rows, const GPtrArray *diffuse)
{
    SearchSignal *signal = signal_new(ends->arena, family);
    double us = 0;
    double tps_points = 0;
    foreach_ptr (const CostRow, row, rows) {
        if (!row->significant)
            continue;
        double net_us = row->move ? row->move->net_us.value : row->delta_us.value;
        us += net_us;
        tps_points += row->tps_pct.value * net_us / row->delta_us.value;
        signal_add_name(signal, row->name);
        if (!row->move)
            continue;
        foreach_ptr (const char, name, row->move->from)
            signal_add_name(signal, name);
        foreach_ptr (const char, name, row->move->to)
            signal_add_name(signal, name);
    }
    for (guint i = 0; diffuse && i < diffuse->len && !carries_the_change(ends, us, tps_points);
         i++) {
        const CostRow *row = diffuse->pdata[i];
        us += row->total_delta_us.value;
        tps_points = NAN;
        signal_add_name(signal, row->name);
    }
    return carries_the_change(ends, us, tps_points) ? signal : NULL;
}

/* Work that moves among a function's callees leaves its total alone, so totals are preferred. */
static SignalCandidate changed_functions(const EndsComparison *ends)
{
    const Comparison *comparison = ends->comparison;
    SearchSignal *signal = signal_of_findings(ends, FAMILY_FUNCTION, comparison->profile.callers,
                                              comparison->profile.diffuse_changes);
    if (!signal)
        return (SignalCandidate){0};
    signal_learn_names(signal, ends->pairing);
    SignalCandidate total = candidate_of(ends, signal);
    if (comparison->profile.diffuse_changes->len > 0)
        return total;
    SignalCandidate self = candidate_of(ends, signal_self_only(signal));
    return sharpness_of(self) > SELF_MUST_BE_SHARPER * sharpness_of(total) ? self : total;
}

static SignalCandidate sharpest_candidate(const EndsComparison *ends)
{
    const Comparison *comparison = ends->comparison;
    double cpu_us = comparison_cpu(comparison).new - comparison_cpu(comparison).base;
    double cpu_tps_points =
        comparison->budget.known ? comparison->budget.parts[BUDGET_FUNCTIONS].value : NAN;
    bool in_cpu = carries_the_change(ends, cpu_us, cpu_tps_points);
    SignalCandidate candidates[] = {
        candidate_of(ends, ends->metric),
        candidate_of(ends, in_cpu ? signal_of_quantity(ends->arena, QUANTITY_CPU) : NULL),
        changed_functions(ends),
        candidate_of(ends, signal_of_findings(ends, FAMILY_WAIT, comparison->profile.waits, NULL)),
    };
    SignalCandidate best = candidates[0];
    double best_score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (!candidates[i].signal)
            continue;
        double score = sharpness_of(candidates[i]) *
                       (signal_is_ratio(candidates[i].signal) ? 1 : PREFERENCE_FOR_NAMES);
        if (score > best_score) {
            best = candidates[i];
            best_score = score;
        }
    }
    return best;
}

/* A function or wait that never occurs reads as zero in every round, and not as unknown. */
static bool was_seen(const SearchSignal *signal, Mean mean)
{
    bool counts_zero = signal->family == FAMILY_FUNCTION || signal->family == FAMILY_WAIT;
    return mean.count > 0 && !(counts_zero && mean.value == 0 && !(mean.standard_error > 0));
}

/* The margin is a share of a transaction, which a counter has no part in. */
static bool is_within_margin(const EndsComparison *ends, const SearchSignal *signal,
                             Estimate change)
{
    const Comparison *comparison = ends->comparison;
    double whole = signal_is_ratio(signal)        ? 1
                   : signal->family < FAMILY_WAIT ? 0
                                                  : comparison_cpu(comparison).base;
    return fmax(-change.low, change.high) <= whole * comparison->margin_pct / 100;
}

/* A leak is followed unless the speed changed greatly, and a peak if nothing else changed. */
static const SearchSignal *signal_of_memory(const EndsComparison *ends)
{
    const Comparison *comparison = ends->comparison;
    Estimate pct = comparison->metric.change.pct;
    bool changed_greatly = estimate_excludes_zero(pct) && fabs(pct.value) > LEAK_OUTWEIGHS_PCT;
    const QuantityResult *peak = comparison_result(comparison, QUANTITY_MEMORY);
    if (comparison->leak && !changed_greatly)
        return signal_of_quantity(ends->arena, comparison->leak->quantity);
    return ends->direction == 0 && peak && peak->significant
               ? signal_of_quantity(ends->arena, QUANTITY_MEMORY)
               : NULL;
}

static EndsVerdict decide(const EndsComparison *ends, const SearchSignal *chosen, bool exhausted)
{
    const SearchSignal *given = chosen ? chosen : signal_of_memory(ends);
    SignalCandidate candidate =
        given || ends->direction == 0 ? candidate_of(ends, given) : sharpest_candidate(ends);
    const SearchSignal *signal = candidate.signal;
    EndsVerdict verdict = {exhausted ? ENDS_UNDECIDED : ENDS_OPEN, chosen, .sharpness = NAN};
    bool same = !signal && ends->comparison->verdict == VERDICT_SAME;
    if (signal) {
        Estimate change = mean_interval(candidate.change, INTERVAL_SEQUENTIAL);
        if (!was_seen(signal, candidate.change))
            return (EndsVerdict){ENDS_UNDECIDED, chosen, NAN, .signal_absent = true};
        if (estimate_excludes_zero(change) &&
            (exhausted || change.half_width <= WIDEST_INTERVAL * fabs(change.value))) {
            double sharpness =
                sharpness_of(candidate) / sharpness_of(candidate_of(ends, ends->metric));
            return (EndsVerdict){ENDS_DIFFER, signal, sharpness,
                                 .hints = hints_find(signal, ends->comparison, ends->pairing)};
        }
        same = !estimate_excludes_zero(change) &&
               (chosen ? is_within_margin(ends, signal, change)
                       : exhausted && ends->comparison->verdict == VERDICT_SAME);
    }
    if (same && (exhausted || ends->pairing->count >= ROUNDS_BEFORE_SAME))
        verdict.status = ENDS_SAME;
    return verdict;
}

EndsVerdict ends_judge(const PairRounds *pair, const char *metric)
{
    const RoundIndex *index = pair->index;
    const char *install = index->cells[pair->cells[BASE]->index].install;
    if (install && g_strcmp0(install, index->cells[pair->cells[NEW]->index].install) == 0)
        return (EndsVerdict){.status = ENDS_SAME};
    bool exhausted = pair_is_exhausted(pair);
    if (!exhausted && (pair->sound < ROUNDS_BEFORE_DIFFERENT || pair->sound % ROUNDS_BETWEEN_LOOKS))
        return (EndsVerdict){.status = ENDS_OPEN};
    if (pair->sound == 0)
        return (EndsVerdict){.status = ENDS_UNDECIDED};

    g_autoptr(Findings) scratch = findings_new();
    g_autoptr(Remarks) remarks = remarks_new();
    g_autoptr(Pairing) pairing = pair_sequential_pairing(pair);
    const Comparison *comparison = comparison_find(pairing, "", scratch, remarks);
    if (comparison_is_withheld(comparison))
        return (EndsVerdict){.status = ENDS_UNDECIDED};
    EndsComparison ends = {index->arena, pairing, comparison,
                           signal_of_quantity(index->arena, comparison->metric.quantity),
                           find_direction(comparison)};
    return decide(&ends, metric ? signal_named(index->arena, metric, pairing) : NULL, exhausted);
}

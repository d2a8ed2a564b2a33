#include "analyzer/evidence/work.h"

#include "analyzer/evidence/verdict.h"
#include "model/equality.h"
#include "model/observed/names.h"
#include "model/step.h"

#include <math.h>

#define LEAST_RELATIVE_CHANGE 0.01
#define LEAST_ROWS_PER_TRANSACTION 0.001
#define LEAST_ERRORS_PER_TRANSACTION 0.01
/* This many counters share, by Bonferroni's bound, the chance of withholding a sound verdict. */
#define COUNTERS_TESTED 5
/* Counts are lopsided if one side should have had this many, and has under a fifth of them. */
#define LEAST_EXPECTED 10
#define LOPSIDED 0.2

bool work_is_a_command(const Pairing *pairing)
{
    const Workload *workload = &pairing->cells[BASE]->workload;
    const Step *step = step_at(workload, pairing->steps[BASE]);
    return step ? step->command != NULL : workload->command != NULL;
}

bool work_counts_runs(const Pairing *pairing)
{
    return work_is_a_command(pairing) && !pairing->has_client_figures;
}

static bool applies(const Pairing *pairing, const Quantity *counter)
{
    return counter->applies == FOR_ANY_LOAD ||
           (counter->applies == FOR_COMMANDS) == work_is_a_command(pairing);
}

static bool is_rare_event(const Quantity *counter)
{
    return counter->work == WORK_ERRORS || counter->work == WORK_SKIPS;
}

static bool should_be_the_same(const Pairing *pairing)
{
    return pairing->steps[BASE] == pairing->steps[NEW] &&
           workloads_ask_for_the_same_work(&pairing->cells[BASE]->workload,
                                           &pairing->cells[NEW]->workload);
}

/* A background script runs by the clock, so its share of the server's counts follows the speed. */
static bool has_background(const Pairing *pairing)
{
    return pairing->cells[BASE]->workload.background->len > 0;
}

/*
 * Tries that were rolled back, per transaction, on the side with more. They are a cost and not
 * work, but the server counts their rows too.
 */
static double wasted_tries(const Pairing *pairing)
{
    double most = 0;
    for (Side side = BASE; side < SIDES; side++) {
        double retried = pairing_sum(pairing, side, TOTAL_RETRIED) /
                         pairing_sum(pairing, side, TOTAL_TRANSACTIONS);
        double logged = pairing_sum(pairing, side, TOTAL_LOGGED_ERRORS) /
                        pairing_sum(pairing, side, TOTAL_LOAD_TRANSACTIONS);
        most = retried > 0 ? fmax(most, fmax(retried, logged)) : most;
    }
    return most;
}

/* Rare events need no spread between rounds to show that one side has nearly all of them. */
static bool are_lopsided(const double counts[SIDES], const double exposures[SIDES])
{
    for (Side side = BASE; side < SIDES; side++) {
        double expected = counts[side] * exposures[!side] / exposures[side];
        if (fmin(expected, counts[side]) >= LEAST_EXPECTED && counts[!side] < LOPSIDED * expected)
            return true;
    }
    return false;
}

static bool is_large(const Pairing *pairing, const Quantity *counter, const QuantityResult *result)
{
    double slack = LEAST_RELATIVE_CHANGE +
                   (counter->work == WORK_ROWS_OF_EVERY_TRY ? wasted_tries(pairing) : 0);
    return fabs(result->delta.value) >=
               fmax(is_rare_event(counter) ? LEAST_ERRORS_PER_TRANSACTION
                                           : LEAST_ROWS_PER_TRANSACTION,
                    slack * fmin(result->change.base, result->change.new)) &&
           !(has_background(pairing) && g_str_has_prefix(counter->total, PREFIX_COUNTER));
}

static bool is_beyond_noise(const Pairing *pairing, const Quantity *counter, Mean delta)
{
    double counts[SIDES];
    double exposures[SIDES];
    for (Side side = BASE; side < SIDES; side++) {
        counts[side] = pairing_sum(pairing, side, counter->total);
        exposures[side] = pairing_sum(pairing, side, counter->divisor);
    }
    return estimate_excludes_zero(mean_interval_among(delta, INTERVAL_FIXED, COUNTERS_TESTED)) ||
           (is_rare_event(counter) && are_lopsided(counts, exposures));
}

/* A side skips transactions because it is late. If it is the slower even so, the verdict stands. */
static bool follows_from_slowness(const Pairing *pairing, const Quantity *counter,
                                  const QuantityResult *result)
{
    if (counter->work != WORK_SKIPS)
        return false;
    Estimate latency = estimate_quantity(pairing, verdict_speed(pairing)).change.pct;
    return estimate_excludes_zero(latency) && latency.value * result->delta.value > 0;
}

static const char *describe(Arena *arena, const Pairing *pairing, const QuantityResult *result)
{
    const char *interval =
        isfinite(result->delta.half_width)
            ? arena_printf(arena, " (%+.3g ±%.2g)", result->delta.value, result->delta.half_width)
            : "";
    return arena_printf(arena, "%c%s per %s: %.6g on base and %.6g on new%s.",
                        g_ascii_toupper(result->quantity->label[0]), result->quantity->label + 1,
                        work_counts_runs(pairing) ? "run" : "transaction",
                        round(1e3 * result->change.base) / 1e3,
                        round(1e3 * result->change.new) / 1e3, interval);
}

static void compare_counter(Arena *arena, const Pairing *pairing, const Quantity *counter,
                            WorkFindings *work)
{
    g_autofree RoundValues *figures = round_values_of(pairing, counter);
    round_values_keep_known(figures); /* slow transactions are inspected in only a few rounds */
    figures->interval_kind = INTERVAL_FIXED;
    QuantityResult result = round_values_result(figures);
    if (isnan(result.delta.value))
        return;
    bool large = is_large(pairing, counter, &result);
    result.significant =
        large && is_beyond_noise(pairing, counter, round_values_difference(figures));
    g_array_append_val(work->results, result);
    if (!large || !should_be_the_same(pairing))
        return;
    if (result.significant && !follows_from_slowness(pairing, counter, &result))
        g_ptr_array_add(work->differences, (char *)describe(arena, pairing, &result));
    else if (is_rare_event(counter) || estimate_excludes_zero(result.delta))
        work->status = WORK_DOUBTFUL;
}

static bool is_catching_an_error(const Stack *stack)
{
    static const char *const catchers[] = {"CopyErrorData", "FlushErrorState",
                                           "RollbackAndReleaseCurrentSubTransaction", NULL};
    for (; stack; stack = stack->caller)
        if (g_strv_contains(catchers, stack->frame->function->name))
            return true;
    return false;
}

static double samples_of_catching(const Span *span)
{
    gint64 samples = 0;
    foreach_ptr (const Profile, profile, span->profiles) {
        GHashTableIter stacks;
        g_hash_table_iter_init(&stacks, profile->stacks);
        for (void *stack, *cost; g_hash_table_iter_next(&stacks, &stack, &cost);)
            samples += is_catching_an_error(stack) ? ((const SampledCost *)cost)->samples : 0;
    }
    return (double)samples;
}

/* Commands and steps cannot be rerun to count their caught errors, so this uses the profile. */
static const char *describe_catching(Arena *arena, const Pairing *pairing)
{
    double samples[SIDES] = {0};
    double exposures[SIDES];
    for (Side side = BASE; side < SIDES; side++) {
        exposures[side] = pairing_sum(pairing, side,
                                      pairing->basis == BASIS_COUNTS ? TOTAL_TRANSACTIONS
                                                                     : TOTAL_SAMPLED_TRANSACTIONS);
        for (guint i = 0; i < pairing->count; i++)
            samples[side] += samples_of_catching(pairing->rounds[i].spans[side]);
    }
    if (!are_lopsided(samples, exposures))
        return NULL;
    return arena_printf(
        arena, "Samples in which the server was catching an error: %.0f on base and %.0f on new.",
        samples[BASE], samples[NEW]);
}

/* A sentence on a difference that no counter shows, or NULL. */
static const char *describe_uncounted(Arena *arena, const Pairing *pairing)
{
    if (!should_be_the_same(pairing) || has_background(pairing))
        return NULL;
    const char *sentence = work_counts_runs(pairing) ? fixed_time_describe(arena, pairing) : NULL;
    if (!sentence && !pairing->unpaired && pairing_sum_both(pairing, TOTAL_INSPECTED) == 0)
        sentence = describe_catching(arena, pairing);
    return sentence;
}

WorkFindings work_compare(Arena *arena, const Pairing *pairing)
{
    WorkFindings work = {WORK_SAME, arena_list(arena), arena_array(arena, sizeof(QuantityResult))};
    if (pairing->count == 0 || pairing->basis == BASIS_SHARES)
        return work;
    /* A replica was seen to hold its primary's rows, so its work was that of the primary. */
    if (pairing->part == PART_BACKLOG) {
        g_autoptr(Pairing) primaries = pairing_in_part(pairing, PART_PRIMARY);
        work = work_compare(arena, primaries);
        g_array_set_size(work.results, 0);
        return work;
    }
    const char *uncounted = describe_uncounted(arena, pairing);
    if (uncounted)
        g_ptr_array_add(work.differences, (char *)uncounted);
    foreach_quantity (counter)
        if (counter->work != NOT_WORK && applies(pairing, counter))
            compare_counter(arena, pairing, counter, &work);
    if (pairing->spec->allow_different_work)
        work.status = WORK_SAME;
    else if (work.differences->len > 0)
        work.status = WORK_DIFFERENT;
    return work;
}

WorkStatus work_status(const Pairing *pairing)
{
    g_autoptr(Arena) scratch = arena_new();
    return work_compare(scratch, pairing).status;
}

bool work_differs(const Pairing *pairing)
{
    return work_status(pairing) == WORK_DIFFERENT;
}

void work_report(const WorkFindings *work, Comparison *comparison)
{
    /* A finding about the work goes before all other counters, and the rest after them. */
    GArray *counters = comparison->results[FAMILY_COUNTER];
    guint findings = 0;
    foreach_item (const QuantityResult, result, work->results)
        g_array_insert_vals(counters, result->significant ? findings++ : counters->len, result, 1);
    comparison->work = work->status;
    comparison->different_work = work->differences;
    if (comparison_is_withheld(comparison))
        comparison->verdict = VERDICT_UNDECIDED;
}

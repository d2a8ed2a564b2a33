#include "analyzer/profile/attribution.h"

#include "analyzer/profile/stages.h"
#include "analyzer/stats/estimator.h"
#include "model/observed/names.h"
#include "model/observed/waits.h"

#include <math.h>

#define LEAST_SHARE 0.001 /* of a transaction, for a finding */

/* A breakdown by another ChargeRule, whose rows take their labels from `functions`. */
static const Breakdown *charge_functions(const Breakdown *functions, const CostProfile *profile,
                                         ChargeRule *rule, GPtrArray *rows)
{
    Breakdown *breakdown = breakdown_by_function(functions->arena, profile, rule);
    labels_copy(functions, breakdown);
    breakdown_finish(breakdown, rows);
    return breakdown;
}

static void roll_up(const Breakdown *functions, ProfileFindings *found)
{
    Breakdown *subsystems = breakdown_new(functions->arena, functions->profile);
    Breakdown *roles = breakdown_new(functions->arena, functions->profile);
    foreach_item (const StackCost, cost, functions->profile->costs) {
        breakdown_add(subsystems, breakdown_row(functions, cost->context->function)->subsystem,
                      cost);
        breakdown_add(roles, cost->role, cost);
    }
    breakdown_finish(subsystems, found->subsystems);
    breakdown_finish(roles, found->roles);
}

const Comparison *attribution_of_run(Findings *findings, const CostProfile *on_cpu,
                                     const CostProfile *blocked)
{
    Comparison *comparison = findings_add_comparison(findings);
    g_ptr_array_remove(findings->comparisons, comparison);
    comparison->labels.per = NULL;
    comparison->labels.cost_unit = "%";
    if (!(on_cpu->whole > 0))
        return comparison;

    ProfileFindings *found = &comparison->profile;
    Breakdown *functions = breakdown_by_function(findings->arena, on_cpu, charge_to_self);
    breakdown_include(functions, on_cpu);
    breakdown_finish(functions, found->functions);
    /* A function that only slept is not listed, but its tree needs a row for it. */
    breakdown_include(functions, blocked);
    labels_find(functions, blocked);
    breakdown_set_totals(functions);
    charge_functions(functions, on_cpu, charge_to_postgres, found->callers);
    roll_up(functions, found);
    found->on_cpu = trees_build(on_cpu, functions);
    if (blocked->whole > 0)
        found->off_cpu = trees_build(blocked, functions);
    return comparison;
}

static void find_in_stacks(Arena *arena, const CostProfile *on_cpu, const CostProfile *blocked,
                           Comparison *comparison)
{
    ProfileFindings *found = &comparison->profile;
    Breakdown *functions = breakdown_by_function(arena, on_cpu, charge_to_self);
    breakdown_include(functions, on_cpu);
    breakdown_include(functions, blocked);
    if (!on_cpu->pairing->self_only)
        source_find_patch(functions, blocked, &comparison->evidence);
    breakdown_finish(functions, found->functions);
    labels_find(functions, blocked);
    CostRow *const *kernel_rows = kernel_find(functions, found->kernel);
    paths_find_into_kernel(functions, kernel_rows);
    if (on_cpu->pairing->self_only) {
        cutoff_apply(functions);
        summary_find_leading(functions, kernel_rows, found);
        return;
    }
    breakdown_set_totals(functions);
    source_find_listings(functions);
    if (on_cpu->pairing->basis == BASIS_COUNTS) {
        calls_find(functions);
        source_find_changed_lines(functions);
    }

    const Breakdown *callers =
        charge_functions(functions, on_cpu, charge_to_postgres, found->callers);
    const Breakdown *waiters =
        charge_functions(functions, blocked, charge_to_waiter, found->blocked);
    found->moves = moves_find(functions, functions);
    moves_find(callers, functions);
    paths_find(functions);
    paths_find(callers);
    paths_find(waiters);

    const CostRow *diffuse = summary_find_diffuse(functions, callers);
    if (diffuse)
        g_ptr_array_add(found->diffuse_changes, (void *)diffuse);
    summary_find_leading(functions, kernel_rows, found);
    roll_up(functions, found);
    found->on_cpu = trees_build(on_cpu, functions);
    found->off_cpu = trees_build(blocked, functions);
}

static StackCost wait_cost(const Pairing *pairing, guint round, Side side, const char *name,
                           const TpsSensitivity *sensitivity)
{
    const Span *span = pairing->rounds[round].spans[side];
    g_autofree char *seconds = g_strconcat(PREFIX_WAIT, name, NULL);
    g_autofree char *samples = g_strconcat(PREFIX_WAIT_SAMPLES, name, NULL);
    double us = 1e6 * span_value_or_zero(span, seconds) / span_value(span, TOTAL_TRANSACTIONS);
    double points =
        wait_is_for_workers(name) ? sensitivity->wait_for_workers[side] : sensitivity->wait;
    return (StackCost){.round = round,
                       .side = side,
                       .value = us,
                       .tps_points = us * points,
                       .samples = as_count(span_value_or_zero(span, samples))};
}

/* One release respelled the wait events, as in WALSync and WalSync. The last spelling is used. */
static const char *respell(const GPtrArray *names, const char *name)
{
    foreach_ptr (const char, other, names)
        if (g_ascii_strcasecmp(other, name) == 0)
            name = other;
    return name;
}

/* The same time as the blocked profile's, by wait event and not by stack. */
static void find_waits(Arena *arena, const CostProfile *blocked,
                       const TpsSensitivity *sensitivities, GPtrArray *rows)
{
    const Pairing *pairing = blocked->pairing;
    Breakdown *waits = breakdown_new(arena, blocked);
    g_autoptr(GPtrArray) names = pairing_names(pairing, PREFIX_WAIT);
    for (guint round = 0; round < pairing->count; round++)
        for (Side side = BASE; side < SIDES; side++) {
            if (round >= pairing_count(pairing, side))
                continue;
            foreach_ptr (const char, name, names) {
                StackCost cost = wait_cost(pairing, round, side, name, &sensitivities[round]);
                breakdown_add(waits, respell(names, name), &cost);
            }
        }
    breakdown_finish(waits, rows);
}

/* A side without samples would seem to cost nothing. */
static bool has_both_sides(const CostProfile *profile, Remarks *remarks)
{
    guint rounds[SIDES] = {0};
    const StackCost *before = NULL;
    foreach_item (const StackCost, cost, profile->costs) {
        rounds[cost->side] += !before || before->round != cost->round || before->side != cost->side;
        before = cost;
    }
    guint all[] = {pairing_count(profile->pairing, BASE), pairing_count(profile->pairing, NEW)};
    Side poorer = rounds[NEW] * all[BASE] < rounds[BASE] * all[NEW] ? NEW : BASE;
    if (profile->costs->len > 0 && rounds[poorer] < all[poorer])
        remarks_warn(remarks, "The %s side has no samples in %u of %u rounds, so %s.",
                     poorer == BASE ? "base" : "new", all[poorer] - rounds[poorer], all[poorer],
                     rounds[poorer] > 0 ? "its functions' costs are too low"
                                        : "functions are not compared");
    return rounds[poorer] > 0;
}

/* The scheduler's figure, or else what the profiles of unpaired runs add up to. */
static double base_cpu_cost(const CostProfile *on_cpu, const Comparison *comparison)
{
    if (!on_cpu->pairing->unpaired)
        return comparison_cpu(comparison).base;
    double sum = 0;
    foreach_item (const StackCost, cost, on_cpu->costs)
        if (cost->side == BASE)
            sum += stack_cost_mean(on_cpu, cost);
    return sum;
}

void attribution_find(Arena *arena, const Pairing *pairing, const TpsSensitivity *sensitivities,
                      Comparison *comparison, Remarks *remarks)
{
    g_autoptr(Arena) scratch = arena_new();
    Identity *identity = identity_in_pairing(scratch, pairing);
    CostProfile *on_cpu = cost_profile_on_cpu(scratch, pairing, identity, sensitivities);
    CostProfile *blocked = cost_profile_blocked(scratch, pairing, identity, sensitivities);
    comparison->method.speed_normalized =
        pairing->unpaired && machine_speed_normalize(on_cpu, remarks);

    double latency_us = 1e3 * pairing_mean(pairing, BASE, QUANTITY_LATENCY);
    on_cpu->least_change =
        pairing->basis == BASIS_COUNTS
            ? fmax(COUNT_RESOLUTION * comparison->metric.change.base, LEAST_INSTRUCTIONS)
            : LEAST_SHARE * base_cpu_cost(on_cpu, comparison);
    /* A recording does not know the latency. */
    blocked->least_change =
        pairing->unpaired && isnan(latency_us) ? on_cpu->least_change : LEAST_SHARE * latency_us;

    if (!pairing->no_waits)
        find_waits(arena, blocked, sensitivities, comparison->profile.waits);
    if (has_both_sides(on_cpu, remarks))
        find_in_stacks(arena, on_cpu, blocked, comparison);
    if (identity_half_stripped(identity))
        remarks_warn(remarks,
                     "%s has symbols on one side only, so the functions that cannot be matched are "
                     "pooled as [unnamed]. Install its debug symbols.",
                     identity_half_stripped(identity));
}

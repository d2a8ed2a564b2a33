#include "model/findings/findings.h"

#include "model/findings/gate.h"
#include "model/replica.h"

#include <math.h>

const char *const gate_status_names[] = {"passed", "undecided", "failed", NULL};
const char *const verdict_names[] = {"undecided", "same", "slower", "faster", NULL};
const char *const budget_part_names[] = {"functions",   "waits",      "client",      "queueing",
                                         "parallelism", "slice_ends", "unexplained", NULL};

Findings *findings_new(void)
{
    Arena *arena = arena_new();
    Findings *findings = arena_make(arena, Findings);
    findings->arena = arena;
    findings->notes = arena_list(arena);
    findings->alerts = arena_list(arena);
    findings->warnings = arena_list(arena);
    findings->comparisons = arena_list(arena);
    return findings;
}

void findings_free(Findings *findings)
{
    if (findings)
        arena_free(findings->arena);
}

static LoadTimeline timeline_empty(Arena *arena)
{
    return (LoadTimeline){
        .ticks = arena_array(arena, sizeof(Tick)),
        .round_starts = arena_array(arena, sizeof(double)),
        .checkpoints = arena_array(arena, sizeof(double)),
        .autovacuums = arena_array(arena, sizeof(double)),
    };
}

static ProfileFindings profile_findings_empty(Arena *arena)
{
    return (ProfileFindings){
        .functions = arena_list(arena),
        .callers = arena_list(arena),
        .kernel = arena_list(arena),
        .waits = arena_list(arena),
        .blocked = arena_list(arena),
        .subsystems = arena_list(arena),
        .roles = arena_list(arena),
        .diffuse_changes = arena_list(arena),
        .moves = arena_list(arena),
        .leading = arena_list(arena),
        .other_functions = cost_row_new(arena, "other functions"),
    };
}

QuantityResult quantity_result_unknown(const Quantity *quantity)
{
    return (QuantityResult){quantity, change_unknown(), estimate_unknown(), false};
}

bool quantity_result_rose(const QuantityResult *result)
{
    return result && result->significant && result->change.new > result->change.base;
}

Comparison *findings_add_comparison(Findings *findings)
{
    Arena *arena = findings->arena;
    Comparison *comparison = arena_make(arena, Comparison);
    *comparison = (Comparison){
        .labels = {.per = "transaction",
                   .server = "primary",
                   .part = part_name(PART_PRIMARY),
                   .cell = dict_new(arena),
                   .base_cell = dict_new(arena),
                   .new_cell = dict_new(arena)},
        .metric = quantity_result_unknown(QUANTITY_TPS),
        .round_pairs = arena_array(arena, sizeof(MetricInRound)),
        .different_work = arena_list(arena),
        .life = {.phases = arena_array(arena, sizeof(PhaseRow)),
                 .base_cycle = NAN,
                 .new_cycle = NAN},
        .drift = {.long_rounds = arena_list(arena),
                  .early_age = NAN,
                  .late_age = NAN,
                  .early = quantity_result_unknown(QUANTITY_TPS),
                  .late = quantity_result_unknown(QUANTITY_TPS)},
        .budget.background_us = estimate_unknown(),
        .profile = profile_findings_empty(arena),
        .evidence = {.latency_bins = arena_array(arena, sizeof(LatencyBin)),
                     .base_timeline = timeline_empty(arena),
                     .new_timeline = timeline_empty(arena),
                     .plans = arena_array(arena, sizeof(PlanPair)),
                     .patch = arena_array(arena, sizeof(PatchHunk)),
                     .setup = arena_array(arena, sizeof(SetupRow))},
        .quality.sampling_overhead_pct = estimate_unknown(),
    };
    for (QuantityFamily family = 0; family < QUANTITY_FAMILIES; family++)
        comparison->results[family] = arena_array(arena, sizeof(QuantityResult));
    foreach_quantity (quantity) {
        QuantityResult unknown = quantity_result_unknown(quantity);
        if (quantity->key)
            g_array_append_val(comparison->results[quantity->family], unknown);
    }
    g_ptr_array_add(findings->comparisons, comparison);
    return comparison;
}

QuantityResult *comparison_result(const Comparison *comparison, const Quantity *quantity)
{
    foreach_item (QuantityResult, result, comparison->results[quantity->family])
        if (g_str_equal(result->quantity->name, quantity->name))
            return result;
    return NULL;
}

Change comparison_tps(const Comparison *comparison)
{
    return comparison_result(comparison, QUANTITY_TPS)->change;
}

Change comparison_cpu(const Comparison *comparison)
{
    return comparison_result(comparison, QUANTITY_CPU)->change;
}

const QuantityResult *comparison_finding(const Comparison *comparison, QuantityFamily family)
{
    const GArray *results = comparison->results[family];
    const QuantityResult *first = (const QuantityResult *)results->data;
    return results->len > 0 && first->significant ? first : NULL;
}

const Comparison *comparison_of_stacks(const Comparison *comparison)
{
    return comparison->counts_were_asked_for ? comparison->counts : comparison;
}

bool comparison_is_counted(const Comparison *comparison)
{
    return comparison->counts == comparison;
}

bool comparison_is_withheld(const Comparison *comparison)
{
    return comparison->work == WORK_DIFFERENT;
}

/* The keys of a comparison that are about its servers' life: settling, phases, drift and memory. */
#include "reports/writers/json/json.h"

static json_t *phase_json(const PhaseRow *phase)
{
    return json_object_of({"name", json_text(phase->name)},
                          {"base_weight_pct", json_figure(phase->base_weight_pct)},
                          {"new_weight_pct", json_figure(phase->new_weight_pct)},
                          {"tps", json_with_change(json_object(), phase->tps)});
}

static json_t *settling_json(const ServerLife *life)
{
    if (!life->settled)
        return json_null();
    return json_object_of({"transactions", json_figure(life->settling_transactions)},
                          {"seconds", json_figure(life->settling_seconds)},
                          {"base_cycle", json_figure(life->base_cycle)},
                          {"new_cycle", json_figure(life->new_cycle)},
                          {"phases", json_map_items(PhaseRow, life->phases, phase_json)});
}

static json_t *point_json(const ChangeAtAge *point)
{
    return json_object_of({"age", json_figure(point->age)},
                          {"change_pct", json_figure(point->change_pct)});
}

static json_t *long_round_json(const GArray *points)
{
    return json_map_items(ChangeAtAge, points, point_json);
}

static json_t *drift_json(const AgeDrift *drift)
{
    return json_object_of(
        {"early_pct", json_figure(drift->early.change.pct.value)},
        {"late_pct", json_figure(drift->late.change.pct.value)},
        {"significant", json_boolean(drift->status == DRIFT_SHOWN)},
        {"early_ci_pct", json_interval(drift->early.change.pct)},
        {"late_ci_pct", json_interval(drift->late.change.pct)},
        {"early_age", json_figure(drift->early_age)}, {"late_age", json_figure(drift->late_age)},
        {"decides", json_boolean(drift->decides)}, {"function", json_text(drift->function)},
        {"long_rounds", json_map_ptrs(GArray, drift->long_rounds, long_round_json)});
}

static json_t *with_bytes(json_t *object, const QuantityResult *result)
{
    return json_extend(object, {"base", json_figure(result->change.base)},
                       {"new", json_figure(result->change.new)},
                       {"ci", json_interval(result->delta)},
                       {"significant", json_boolean(result->significant)});
}

static json_t *place_json(const QuantityResult *result)
{
    return with_bytes(json_object_of({"name", json_text(result->quantity->name)}), result);
}

static json_t *places_json(const Comparison *comparison, QuantityFamily family)
{
    return json_map_items(QuantityResult, comparison->results[family], place_json);
}

static QuantityResult result_or_unknown(const Comparison *comparison, const Quantity *quantity)
{
    const QuantityResult *result = comparison_result(comparison, quantity);
    return result ? *result : quantity_result_unknown(quantity);
}

static json_t *memory_json(const Comparison *comparison)
{
    QuantityResult peak = result_or_unknown(comparison, QUANTITY_MEMORY);
    QuantityResult growth =
        comparison->leak ? *comparison->leak : result_or_unknown(comparison, QUANTITY_GROWTH);
    return json_object_of({"peak_kb", json_extend(json_with_change(json_object(), peak.change),
                                                  {"significant", json_boolean(peak.significant)})},
                          {"growth_bytes", with_bytes(json_object(), &growth)},
                          {"leaks", json_boolean(comparison->leak != NULL)},
                          {"totals", places_json(comparison, FAMILY_GROWTH)},
                          {"contexts", places_json(comparison, FAMILY_CONTEXT_GROWTH)},
                          {"peak_contexts", places_json(comparison, FAMILY_CONTEXT_PEAK)},
                          {"allocated_in", places_json(comparison, FAMILY_ALLOCATION)},
                          {"roles", places_json(comparison, FAMILY_ROLE_GROWTH)},
                          {"peak_roles", places_json(comparison, FAMILY_ROLE_PEAK)});
}

void json_add_life(json_t *object, const Comparison *comparison)
{
    json_extend(object, {"settling", settling_json(&comparison->life)},
                {"drift", drift_json(&comparison->drift)}, {"memory", memory_json(comparison)});
}

/* The budget and the lists of costs of one comparison. */
#include "reports/writers/json/json.h"

#include <math.h>
#include <string.h>

static json_t *share_json(const Share *share)
{
    return json_object_of({"name", json_text(share->name)}, {"pct", json_figure(share->pct)});
}

static json_t *path_json(const CallPath *path)
{
    return json_object_of({"functions", json_texts(path->functions)},
                          {"pct", json_figure(path->pct)});
}

static json_t *total_json(const CostRow *row)
{
    if (!isfinite(row->total_delta_us.value))
        return json_null();
    return json_object_of({"base_us", json_figure(row->base_total_us)},
                          {"new_us", json_figure(row->new_total_us)},
                          {"delta_us", json_figure(row->total_delta_us.value)},
                          {"ci_us", json_interval(row->total_delta_us)},
                          {"significant", json_boolean(row->total_significant)});
}

static json_t *row_json(const CostRow *row)
{
    return json_object_of(
        {"name", json_text(row->name)}, {"object", json_text(row->object)},
        {"file", json_text(row->file)}, {"base_us", json_figure(row->base_us)},
        {"new_us", json_figure(row->new_us)}, {"delta_us", json_figure(row->delta_us.value)},
        {"ci_us", json_interval(row->delta_us)}, {"base_pct", json_figure(row->base_pct)},
        {"new_pct", json_figure(row->new_pct)}, {"tps_pct", json_figure(row->tps_pct.value)},
        {"significant", json_boolean(row->significant)},
        {"tps_ci_pct", json_interval(row->tps_pct)},
        {"base_rounds_us", json_figures(row->base_rounds)},
        {"new_rounds_us", json_figures(row->new_rounds)});
}

json_t *json_with_causes(json_t *object, const CostRow *row)
{
    static const char *const presence_names[] = {"both", "new", "base"};
    return json_extend(object, {"subsystem", json_text(row->subsystem)},
                       {"role", json_text(row->role)},
                       {"present_in", json_string(presence_names[row->presence])},
                       {"patched", json_boolean(row->patched)}, {"moved", json_boolean(row->move)},
                       {"called_from", json_map_items(Share, row->called_from, share_json)},
                       {"spent_in", json_map_items(Share, row->spent_in, share_json)},
                       {"paths", json_map_ptrs(CallPath, row->paths, path_json)});
}

static json_t *function_json(const CostRow *row)
{
    return json_extend(json_with_causes(row_json(row), row), {"total", total_json(row)},
                       {"counted", json_counted(row->counted)});
}

static json_t *rows_json(const GPtrArray *rows)
{
    return json_map_ptrs(CostRow, rows, row_json);
}

static json_t *functions_json(const GPtrArray *rows)
{
    return json_map_ptrs(CostRow, rows, function_json);
}

static json_t *move_json(const Move *move)
{
    return json_object_of({"from", json_texts(move->from)}, {"to", json_texts(move->to)},
                          {"net_us", json_figure(move->net_us.value)},
                          {"ci_us", json_interval(move->net_us)});
}

/* Rounding errors go to the unexplained part, so that the printed parts add up to the change. */
static json_t *budget_json(const Comparison *comparison)
{
    double change = comparison_tps(comparison).pct.value;
    double rounding = json_round(change) - change;
    json_t *budget = json_object();
    for (BudgetPart part = 0; part < BUDGET_UNEXPLAINED; part++) {
        double points = comparison->budget.parts[part].value;
        json_object_set_new(budget, budget_part_names[part], json_figure(points));
        if (isfinite(points))
            rounding += points - json_round(points);
    }
    double rest =
        round((comparison->budget.parts[BUDGET_UNEXPLAINED].value + rounding) * 1e7) / 1e7;
    json_object_set_new(budget, budget_part_names[BUDGET_UNEXPLAINED],
                        isfinite(rest) ? json_real(rest + 0.0) : json_null());
    return budget;
}

static json_t *budget_intervals_json(const Comparison *comparison)
{
    json_t *intervals = json_object();
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        json_object_set_new(intervals, budget_part_names[part],
                            json_interval(comparison->budget.parts[part]));
    return intervals;
}

/* A cost that is not a time moves from a key such as delta_us to one such as delta_cost. */
static void rekey_costs(json_t *row)
{
    json_t *moved = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (row, key, value) {
        if (!g_str_has_suffix(key, "_us"))
            continue;
        g_autofree char *name = g_strdup_printf("%.*scost", (int)strlen(key) - 2, key);
        json_object_set(moved, name, value);
        json_object_set_new(moved, key, json_null());
    }
    json_object_update_new(row, moved);
}

/* Adds the keys that only a diff of files has, to lists that are complete. See docs/diffing.md. */
static void amend_for_unpaired(json_t *object, const Comparison *comparison)
{
    json_extend(object, {"base_runs", json_integer(comparison->method.base_runs)},
                {"new_runs", json_integer(comparison->method.new_runs)},
                {"levelled", json_boolean(comparison->method.speed_normalized)});
    foreach_ptr (const CostRow, row, comparison->profile.functions)
        json_object_set_new(
            json_array_get(json_object_get(object, "functions"), foreach_index(row)),
            "below_cutoff", json_boolean(row->below_cutoff));
}

static void name_cost_unit(json_t *object, const Comparison *comparison)
{
    json_extend(object,
                {"cost_unit",
                 json_text(comparison->labels.cost_unit ? comparison->labels.cost_unit : "us")});
    static const char *const lists[] = {"functions", "callers", "kernel", "subsystems",
                                        "roles",     "holders", "moves"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists) && comparison->labels.cost_unit; i++) {
        const json_t *rows = json_object_get(object, lists[i]);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            json_t *total = json_object_get(json_array_get(rows, j), "total");
            rekey_costs(json_array_get(rows, j));
            if (json_is_object(total))
                rekey_costs(total);
        }
    }
}

void json_add_costs(json_t *object, const Comparison *comparison)
{
    bool has_budget = comparison->budget.known;
    json_extend(object, {"budget", has_budget ? budget_json(comparison) : json_null()},
                {"budget_ci", has_budget ? budget_intervals_json(comparison) : json_null()},
                {"functions", functions_json(comparison->profile.functions)},
                {"callers", functions_json(comparison->profile.callers)},
                {"kernel", functions_json(comparison->profile.kernel)},
                {"waits", rows_json(comparison->profile.waits)},
                {"blocked", functions_json(comparison->profile.blocked)},
                {"subsystems", rows_json(comparison->profile.subsystems)},
                {"roles", rows_json(comparison->profile.roles)},
                {"holders", functions_json(comparison->profile.diffuse_changes)},
                {"moves", json_map_ptrs(Move, comparison->profile.moves, move_json)});
    if (comparison->method.unpaired)
        amend_for_unpaired(object, comparison);
    if (comparison->method.unpaired || comparison->labels.cost_unit)
        name_cost_unit(object, comparison);
}

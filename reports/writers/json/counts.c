/* The instructions and calls of one comparison. */
#include "reports/writers/json/json.h"

static json_t *lines_json(const SourceListing *listing)
{
    json_t *lines = json_array();
    for (guint i = 0; listing && i < listing->line_us->len; i++) {
        double instructions = g_array_index(listing->line_us, double, i);
        if (instructions > 0)
            json_array_append_new(
                lines, json_object_of({"line", json_integer(listing->first_line + (int)i)},
                                      {"instructions", json_figure(instructions)}));
    }
    return lines;
}

static json_t *with_counts(json_t *object, double base, double new, Estimate delta,
                           bool significant)
{
    return json_extend(object, {"base", json_figure(base)}, {"new", json_figure(new)},
                       {"delta", json_figure(delta.value)}, {"ci", json_interval(delta)},
                       {"significant", json_boolean(significant)});
}

static json_t *with_calls(json_t *object, const CostRow *row)
{
    return json_extend(
        with_counts(object, row->base_us, row->new_us, row->delta_us, row->significant),
        {"base_calls", json_figure(row->base_calls)}, {"new_calls", json_figure(row->new_calls)},
        {"calls_ci", json_interval(row->delta_calls)},
        {"calls_changed", json_boolean(row->calls_changed)});
}

json_t *json_counted(const CostRow *row)
{
    return row ? with_calls(json_object(), row) : json_null();
}

static json_t *function_json(const CostRow *row)
{
    json_t *object =
        json_object_of({"name", json_text(row->name)}, {"object", json_text(row->object)},
                       {"file", json_text(row->file)});
    return json_extend(json_with_causes(with_calls(object, row), row),
                       {"base_lines", lines_json(row->significant ? row->base_source : NULL)},
                       {"new_lines", lines_json(row->significant ? row->new_source : NULL)});
}

json_t *json_counts(const Comparison *comparison)
{
    const Comparison *counts = comparison->counts;
    if (!counts)
        return json_null();
    json_t *object = json_object_of(
        {"instructions", json_with_change(json_object(), counts->metric.change)},
        {"rounds", json_integer(counts->method.rounds)},
        {"transactions", json_figure(counts->method.counted_transactions)},
        {"disagrees_with_time", json_boolean(comparison->disagreement != AGREEMENT)});
    foreach_item (const QuantityResult, result, counts->results[FAMILY_COUNTED])
        json_object_set_new(object, result->quantity->name,
                            with_counts(json_object(), result->change.base, result->change.new,
                                        result->delta, result->significant));
    return json_extend(
        object, {"functions", json_map_ptrs(CostRow, counts->profile.functions, function_json)});
}

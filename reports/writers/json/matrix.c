/* The "matrix" key. */
#include "model/findings/matrix.h"
#include "reports/writers/json/json.h"

static json_t *factor_json(const GridFactor *factor)
{
    return json_object_of({"name", json_text(factor->name)},
                          {"levels", json_texts(factor->levels)});
}

static json_t *cell_json(Arena *arena, const Matrix *matrix, const Panel *panel, guint position)
{
    const CellSummary *summary = &panel->summaries[position];
    Dict *levels = grid_levels(arena, matrix, position, NULL);
    dict_set_all(levels, panel->levels);
    return json_object_of(
        {"cell", json_dict(levels)}, {"workload", json_text(panel->workload)},
        {"step", json_text(panel->step)}, {"server", json_text(panel->server)},
        {"part", json_text(panel->part)}, {"rounds", json_integer(summary->rounds)},
        {"metric", json_text(panel->metric->name)}, {"unit", json_text(panel->metric->unit)},
        {"value", json_figure(summary->level.value)}, {"ci", json_interval(summary->level)},
        {"failure", json_text(summary->failure)},
        {"failure_detail", json_text(summary->failure_detail)});
}

static json_t *contrast_json(const Contrast *contrast)
{
    return json_object_of(
        {"workload", json_text(contrast->panel->workload)}, {"cell", json_dict(contrast->cell)},
        {"base_cell", json_dict(contrast->base_cell)}, {"new_cell", json_dict(contrast->new_cell)},
        {"base_step", json_text(contrast->base_panel->step)},
        {"new_step", json_text(contrast->panel->step)},
        {"server", json_text(contrast->panel->server)}, {"part", json_text(contrast->panel->part)},
        {"rounds", json_integer(contrast->rounds)},
        {"verdict", json_string(verdict_names[contrast->verdict])},
        {"significant", json_boolean(contrast_is_shown(contrast))},
        {"metric", json_metric(&contrast->metric)});
}

static json_t *effects_json(const Matrix *matrix, ContrastKind kind)
{
    json_t *effects = json_array();
    foreach_ptr (const Contrast, effect, matrix->effects) {
        if (effect->kind != kind)
            continue;
        json_t *object =
            json_extend(contrast_json(effect), {"averaged", json_integer(effect->averaged)},
                        {"possible", json_integer(effect->possible)});
        if (effect->factor)
            json_extend(object, {"factor", json_text(effect->factor->name)},
                        {"largest", json_boolean(effect == effect->panel->leader)});
        json_array_append_new(effects, object);
    }
    return effects;
}

/* The comparisons are in the order of their pairs, so counting gives each pair its index. */
static json_t *pairs_json(const Matrix *matrix)
{
    json_t *pairs = json_array();
    guint compared = 0;
    foreach_ptr (const Contrast, pair, matrix->pairs) {
        json_t *object = contrast_json(pair);
        json_object_set_new(object, "comparison",
                            pair->comparison ? json_integer(compared++) : json_null());
        json_array_append_new(pairs, object);
    }
    return pairs;
}

static json_t *unsampled_json(const GArray *patched)
{
    if (patched->len == 0)
        return json_null();
    json_t *functions = json_array();
    foreach_item (const PatchedFunction, function, patched)
        if (!function->sampled)
            json_array_append_new(functions, json_object_of({"name", json_text(function->name)},
                                                            {"file", json_text(function->file)}));
    return functions;
}

static json_t *leader_json(const Matrix *matrix)
{
    const Contrast *leader = matrix->leader;
    if (!leader)
        return json_null();
    return json_object_of({"factor", json_text(leader->factor->name)},
                          {"workload", json_text(leader->panel->workload)},
                          {"step", json_text(leader->panel->step)},
                          {"clear", json_boolean(matrix->leader_is_clear)});
}

void json_add_matrix(json_t *report, const Findings *findings)
{
    const Matrix *matrix = findings->matrix;
    g_autoptr(Arena) arena = arena_new();
    json_t *factors = json_map_ptrs(GridFactor, matrix->factors, factor_json);
    json_t *cells = json_array();
    foreach_ptr (const Panel, panel, matrix->panels)
        for (guint position = 0; position < matrix->positions; position++)
            if (panel->summaries[position].exists)
                json_array_append_new(cells, cell_json(arena, matrix, panel, position));

    json_t *object = json_object_of(
        {"title", json_text(matrix->title)}, {"factors", factors},
        {"matters_most", leader_json(matrix)}, {"corrected_for", json_integer(matrix->family)},
        {"cells", cells}, {"effects", effects_json(matrix, CONTRAST_EFFECT)},
        {"interactions", effects_json(matrix, CONTRAST_INTERACTION)}, {"pairs", pairs_json(matrix)},
        {"unsampled_functions", unsampled_json(matrix->patched)},
        {"quality", json_losses(&matrix->quality)});
    json_object_set_new(report, "matrix", object);
}

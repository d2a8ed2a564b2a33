/* One element of "comparisons". */
#include "reports/document.h"
#include "reports/documents/compare/compare.h"
#include "reports/writers/json/json.h"

static json_t *counters_json(const GArray *counters)
{
    json_t *object = json_object();
    foreach_item (const QuantityResult, row, counters) {
        json_t *item = json_object_of(
            {"base", json_figure(row->change.base)}, {"new", json_figure(row->change.new)},
            {"ci", json_interval(row->delta)}, {"significant", json_boolean(row->significant)},
            {"delta", json_figure(row->delta.value)}, {"label", json_text(row->quantity->label)},
            {"is_level", json_boolean(row->quantity->is_level)});
        json_set_untrusted_key(object, row->quantity->name, item);
    }
    return object;
}

static json_t *quality_json(const DataQuality *quality)
{
    return json_extend(json_losses(quality),
                       {"sampling_overhead_pct", json_figure(quality->sampling_overhead_pct.value)},
                       {"sampling_overhead_ci_pct", json_interval(quality->sampling_overhead_pct)},
                       {"samples", json_integer(quality->samples)},
                       {"retried_transactions", json_integer(quality->retried_transactions)},
                       {"skipped_transactions", json_integer(quality->skipped_transactions)},
                       {"late_transactions", json_integer(quality->late_transactions)});
}

static json_t *round_json(const MetricInRound *pair)
{
    return json_object_of({"round", json_integer(pair->number)}, {"base", json_figure(pair->base)},
                          {"new", json_figure(pair->new)},
                          {"change_pct", json_figure(pair->change_pct)});
}

static json_t *result_json(const QuantityResult *result)
{
    return json_with_change(json_object_of({"name", json_text(result->quantity->name)}),
                            result->change);
}

static json_t *percentile_json(const QuantityResult *result)
{
    return json_extend(result_json(result), {"significant", json_boolean(result->significant)});
}

static json_t *results_json(const Comparison *comparison, QuantityFamily family)
{
    return json_map_items(QuantityResult, comparison->results[family], result_json);
}

static json_t *bin_json(const LatencyBin *bin)
{
    return json_object_of({"from", json_figure(bin->from_ms)}, {"to", json_figure(bin->to_ms)},
                          {"base_pct", json_figure(bin->base_pct)},
                          {"new_pct", json_figure(bin->new_pct)});
}

static json_t *tick_json(const Tick *tick)
{
    return json_object_of({"seconds", json_figure(tick->seconds)}, {"tps", json_figure(tick->tps)},
                          {"latency_ms", json_figure(tick->latency_ms)});
}

static json_t *plan_json(const PlanPair *plan)
{
    return json_object_of({"statement", json_text(plan->statement)},
                          {"base", json_text(plan->base)}, {"new", json_text(plan->new)},
                          {"changed", json_boolean(plan->changed)});
}

static json_t *hunk_json(const PatchHunk *hunk)
{
    return json_object_of({"file", json_text(hunk->file)}, {"function", json_text(hunk->function)},
                          {"text", json_text(hunk->text)},
                          {"samples", json_integer(hunk->samples)});
}

static json_t *setup_json(const SetupRow *row)
{
    return json_object_of({"name", json_text(row->name)}, {"base", json_text(row->base)},
                          {"new", json_text(row->new)}, {"differs", json_boolean(row->differs)},
                          {"unasked", json_boolean(row->unasked)});
}

static json_t *latency_json(const Comparison *comparison)
{
    return json_object_of(
        {"percentiles",
         json_map_items(QuantityResult, comparison->results[FAMILY_PERCENTILE], percentile_json)},
        {"scripts", results_json(comparison, FAMILY_SCRIPT)},
        {"statements", results_json(comparison, FAMILY_STATEMENT)},
        {"bins", json_map_items(LatencyBin, comparison->evidence.latency_bins, bin_json)});
}

static json_t *timeline_json(const LoadTimeline *timeline)
{
    return json_object_of({"ticks", json_map_items(Tick, timeline->ticks, tick_json)},
                          {"round_starts", json_figures(timeline->round_starts)},
                          {"checkpoints", json_figures(timeline->checkpoints)},
                          {"autovacuums", json_figures(timeline->autovacuums)});
}

static void add_subject(json_t *object, const Comparison *comparison)
{
    json_extend(object, {"base", json_text(comparison->labels.base)},
                {"new", json_text(comparison->labels.new)},
                {"workload", json_text(comparison->labels.workload)},
                {"server", json_text(comparison->labels.server)},
                {"part", json_text(comparison->labels.part)},
                {"rounds", json_integer(comparison->method.rounds)},
                {"per", json_text(comparison->labels.per)},
                {"cell", json_dict(comparison->labels.cell)},
                {"base_cell", json_dict(comparison->labels.base_cell)},
                {"new_cell", json_dict(comparison->labels.new_cell)},
                {"base_step", json_text(comparison->labels.base_step)},
                {"new_step", json_text(comparison->labels.new_step)},
                {"load_seconds", json_figure(comparison->method.load_seconds)},
                {"mode", json_text(comparison->method.mode)},
                {"mode_reason", json_text(comparison->method.mode_reason)});
}

static void add_answer(json_t *object, const Comparison *comparison)
{
    g_autoptr(Arena) arena = arena_new();
    const char *sentences = sentences_explain(arena, comparison);
    g_autofree char *summary = sentences ? document_plain(sentences) : NULL;
    Estimate background = comparison->budget.background_us;
    json_extend(object, {"verdict", json_string(verdict_names[comparison->verdict])},
                {"different_work", json_texts(comparison->different_work)},
                {"same_code", json_boolean(comparison->same_code)},
                {"margin_pct", json_figure(comparison->margin_pct)},
                {"summary", json_text(summary)}, {"metric", json_metric(&comparison->metric)});
    foreach_quantity (quantity)
        if (quantity->key)
            json_object_set_new(
                object, quantity->key,
                json_with_change(json_object(), comparison_result(comparison, quantity)->change));
    json_extend(object,
                {"background_cpu", json_object_of({"delta_us", json_figure(background.value)},
                                                  {"ci_us", json_interval(background)})},
                {"quality", quality_json(&comparison->quality)});
}

static void add_evidence(json_t *object, const Comparison *comparison)
{
    json_extend(object, {"counters", counters_json(comparison->results[FAMILY_COUNTER])},
                {"round_pairs", json_map_items(MetricInRound, comparison->round_pairs, round_json)},
                {"latency_ms", latency_json(comparison)},
                {"base_timeline", timeline_json(&comparison->evidence.base_timeline)},
                {"new_timeline", timeline_json(&comparison->evidence.new_timeline)},
                {"plans", json_map_items(PlanPair, comparison->evidence.plans, plan_json)},
                {"patch", json_map_items(PatchHunk, comparison->evidence.patch, hunk_json)},
                {"patch_unsampled", json_boolean(comparison->evidence.patch_unsampled)},
                {"setup", json_map_items(SetupRow, comparison->evidence.setup, setup_json)});
}

static json_t *live_json(const Comparison *live)
{
    if (!live)
        return json_null();
    json_t *object =
        json_object_of({"cpu_us", json_with_change(json_object(), comparison_cpu(live))});
    json_add_costs(object, live);
    return object;
}

json_t *json_comparison(const Comparison *comparison)
{
    json_t *object = json_object();
    add_subject(object, comparison);
    add_answer(object, comparison);
    json_add_life(object, comparison);
    json_add_costs(object, comparison);
    json_extend(object, {"counts", json_counts(comparison)}, {"live", live_json(comparison->live)});
    add_evidence(object, comparison);
    return object;
}

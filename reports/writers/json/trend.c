/* The keys of a tracked branch. In them, a segment is called "era". */
#include "model/findings/trend.h"
#include "reports/writers/json/json.h"

static json_t *commit_json(const ReportedCommit *commit)
{
    return json_object_of({"commit", json_text(commit->hash)},
                          {"subject", json_text(commit->subject)},
                          {"date", json_text(commit->date)});
}

static json_t *with_change(json_t *object, const TrendSegment *segment, Estimate change_pct)
{
    return json_extend(object, {"change_pct", json_figure(change_pct.value)},
                       {"ci_pct", json_interval(change_pct)},
                       {"era", json_integer(segment->index)});
}

static json_t *point_json(const TrendPoint *point)
{
    json_t *object = with_change(commit_json(&point->commit), point->segment, point->change_pct);
    return json_extend(object, {"rounds", json_integer(point->rounds)});
}

static json_t *function_json(const Trend *trend, const FunctionChange *change)
{
    if (!change->name)
        return json_null();
    Estimate us = trend->is_counted ? estimate_unknown() : change->delta_us;
    json_t *object =
        json_object_of({"name", json_text(change->name)}, {"object", json_text(change->object)},
                       {"delta_us", json_figure(us.value)}, {"ci_us", json_interval(us)});
    if (!trend->is_counted)
        return object;
    return json_extend(object, {"delta_instructions", json_figure(change->delta_us.value)},
                       {"ci_instructions", json_interval(change->delta_us)});
}

static json_t *change_point_json(const Findings *findings, const ChangePoint *point)
{
    json_t *functions = json_array();
    foreach_item (const FunctionChange, change, point->functions)
        json_array_append_new(functions, function_json(findings->trend, change));
    guint comparison;
    bool compared = g_ptr_array_find(findings->comparisons, point->comparison, &comparison);
    json_t *object = with_change(commit_json(&point->commit), point->segment, point->change_pct);
    return json_extend(
        object, {"before", json_text(point->before.hash)},
        {"candidates", json_hashes(point->candidates)},
        {"function_only", json_boolean(!point->in_metric)},
        {"confirmed", json_boolean(point->confirmed)}, {"functions", functions},
        {"comparison", compared ? json_integer(comparison) : json_null()},
        {"bisect", point->bisection ? json_bisection(point->bisection) : json_null()});
}

static json_t *drift_json(const Trend *trend, const Drift *drift)
{
    json_t *object =
        json_object_of({"from", json_text(drift->from.hash)}, {"to", json_text(drift->to.hash)},
                       {"function", function_json(trend, &drift->function)});
    return with_change(object, drift->segment, drift->change_pct);
}

static json_t *segment_json(const TrendSegment *segment)
{
    json_t *changes = json_array();
    foreach_item (const ConditionChange, change, segment->changes)
        json_array_append_new(changes, json_object_of({"name", json_text(change->name)},
                                                      {"before", json_text(change->before)},
                                                      {"after", json_text(change->after)}));
    return json_object_of(
        {"first", json_text(segment->first.hash)},
        {"reference", json_text(segment->reference.hash)},
        {"workload", json_text(segment->workload)}, {"metric", json_text(segment->metric->name)},
        {"better", json_string(segment->metric->higher_is_better ? "higher" : "lower")},
        {"rescaled", json_boolean(segment->rescaled)}, {"changes", changes});
}

static json_t *track_json(const Trend *trend)
{
    json_t *segments = json_map_ptrs(TrendSegment, trend->segments, segment_json);
    json_t *skipped = json_array();
    foreach_item (const SkippedCommit, commit, trend->skipped)
        json_array_append_new(skipped, json_extend(commit_json(&commit->commit),
                                                   {"reason", json_text(commit->reason)}));
    return json_object_of(
        {"branch", json_text(trend->branch)}, {"commits", json_integer(trend->commit_count)},
        {"eras", segments}, {"skipped", skipped}, {"waiting", json_integer(trend->waiting)},
        {"rewritten", json_integer(trend->rewritten)}, {"refuted", json_integer(trend->refuted)},
        {"rounds", json_integer(trend->rounds)}, {"quality", json_losses(&trend->quality)});
}

void json_add_trend(json_t *report, const Findings *findings)
{
    const Trend *trend = findings->trend;
    json_t *change_points = json_array();
    foreach_item (ChangePoint, change_point, trend->change_points)
        json_array_append_new(change_points, change_point_json(findings, change_point));
    json_t *drifts = json_array();
    foreach_item (const Drift, drift, trend->drifts)
        json_array_append_new(drifts, drift_json(trend, drift));
    json_t *creep = json_array();
    foreach_item (const FunctionCreep, own, trend->creep)
        json_array_append_new(creep, json_extend(function_json(trend, &own->function),
                                                 {"commits", json_integer(own->commits)}));
    json_extend(report, {"change_points", change_points}, {"drifts", drifts}, {"creep", creep},
                {"track", track_json(trend)},
                {"history", json_map_items(TrendPoint, trend->points, point_json)});
}

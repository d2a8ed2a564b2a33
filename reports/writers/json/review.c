#include "model/findings/review.h"
#include "reports/writers/json/json.h"

static json_t *function_json(const ChangedFunction *function)
{
    return json_object_of({"name", json_text(function->name)}, {"file", json_text(function->file)},
                          {"statements", json_integer(function->statements)});
}

static json_t *point_json(const GrowthPoint *point)
{
    return json_object_of({"size", json_figure(point->size)}, {"base", json_figure(point->base)},
                          {"new", json_figure(point->new)});
}

static json_t *incident_json(const ReviewIncident *incident)
{
    return json_object_of(
        {"origin", json_text(incident->origin)}, {"crashed", json_boolean(incident->crashed)},
        {"sql", json_text(incident->sql)}, {"detail", json_text(incident->detail)});
}

static json_t *workload_json(const ReviewWorkload *workload, guint comparison)
{
    return json_object_of(
        {"origin", json_text(workload->origin)}, {"directory", json_text(workload->directory)},
        {"comparison", json_integer(comparison)},
        {"aim", json_text(review_aim_names[workload->aim])}, {"grown", json_text(workload->grown)},
        {"protocol", json_text(protocol_names[workload->cell->workload.protocol])},
        {"curve_of", json_text(workload->curve_of)},
        {"curve", json_map_ptrs(GrowthPoint, workload->curve, point_json)},
        {"init", json_text(review_workload_init(workload)->data)},
        {"query", json_text(review_workload_query(workload)->data)});
}

void json_add_review(json_t *report, const Findings *findings)
{
    const ReviewAnswer *answer = findings->review;
    const Review *review = answer->review;
    json_t *workloads = json_array();
    foreach_ptr (const ReviewWorkload, workload, answer->workloads)
        json_array_append_new(workloads, workload_json(workload, foreach_index(workload)));
    json_t *changed = json_map_ptrs(ChangedFunction, review->changed, function_json);
    json_t *incidents = json_map_ptrs(ReviewIncident, review->incidents, incident_json);
    json_t *object = json_object_of(
        {"verdict", json_string(verdict_names[answer->verdict])},
        {"same_code", json_boolean(review->same_code)}, {"changed", changed},
        {"workloads", workloads}, {"statements", json_integer(review->statements)},
        {"tried", json_texts(review->tried)}, {"differing", json_texts(review->differing)},
        {"failing", json_texts(review->failing)}, {"unbuilt", json_texts(review->unbuilt)},
        {"incidents", incidents});
    json_object_set_new(report, "review", object);
}

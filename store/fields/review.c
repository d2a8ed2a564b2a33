/* How a Review is stored, and what a stored one must satisfy. */
#include "model/review.h"
#include "store/fields/field.h"

#define MOST 1e18

static const StoredField function_fields[] = {
    {KEY("name", ChangedFunction, name), FIELD_TEXT},
    {KEY("file", ChangedFunction, file), FIELD_TEXT},
    {KEY("statements", ChangedFunction, statements), FIELD_INT64, .high = MOST},
    {0},
};
static const StoredStruct stored_function = {sizeof(ChangedFunction), function_fields, NULL};
static const StoredField function_item = {.type = FIELD_POINTER, .members = &stored_function};

static const StoredField point_fields[] = {
    {KEY("size", GrowthPoint, size), FIELD_DOUBLE, .low = 1, .high = MOST},
    {KEY("base", GrowthPoint, base), FIELD_DOUBLE, .high = MOST},
    {KEY("new", GrowthPoint, new), FIELD_DOUBLE, .high = MOST},
    {0},
};
static const StoredStruct stored_point = {sizeof(GrowthPoint), point_fields, NULL};
static const StoredField point_item = {.type = FIELD_POINTER, .members = &stored_point};

static const char *workload_problem(const void *object)
{
    const ReviewWorkload *found = object;
    const Workload *workload = &found->cell->workload;
    bool is_whole = workload->data.init->len == 1 && workload->scripts->len == 1 &&
                    review_workload_init(found) && review_workload_query(found);
    return is_whole ? NULL : "a workload of the review lacks its SQL";
}

static const StoredField workload_fields[] = {
    {KEY("origin", ReviewWorkload, origin), FIELD_TEXT},
    {KEY("aim", ReviewWorkload, aim), FIELD_ENUM, .names = review_aim_names},
    {KEY("cell", ReviewWorkload, cell), FIELD_CELL},
    {KEY("grown", ReviewWorkload, grown), FIELD_TEXT},
    {KEY("curve_of", ReviewWorkload, curve_of), FIELD_TEXT, .optional = true},
    {KEY("curve", ReviewWorkload, curve), FIELD_LIST, .item = &point_item},
    {KEY("directory", ReviewWorkload, directory), FIELD_TEXT, .optional = true},
    {0},
};
static const StoredStruct stored_workload = {sizeof(ReviewWorkload), workload_fields,
                                             workload_problem};
static const StoredField workload_item = {.type = FIELD_POINTER, .members = &stored_workload};

static const StoredField incident_fields[] = {
    {KEY("origin", ReviewIncident, origin), FIELD_TEXT},
    {KEY("crashed", ReviewIncident, crashed), FIELD_BOOL},
    {KEY("sql", ReviewIncident, sql), FIELD_TEXT},
    {KEY("detail", ReviewIncident, detail), FIELD_TEXT, .optional = true},
    {0},
};
static const StoredStruct stored_incident = {sizeof(ReviewIncident), incident_fields, NULL};
static const StoredField incident_item = {.type = FIELD_POINTER, .members = &stored_incident};

static const StoredField review_fields[] = {
    {KEY("base", Review, base), FIELD_CELL},
    {KEY("new", Review, new), FIELD_CELL},
    {KEY("own_workload", Review, has_own_workload), FIELD_BOOL},
    {KEY("max_seconds", Review, max_seconds), FIELD_DOUBLE, .high = MOST},
    {KEY("seconds_spent", Review, seconds_spent), FIELD_DOUBLE, .high = MOST},
    {KEY("replayed", Review, is_replayed), FIELD_BOOL},
    {KEY("exhausted", Review, is_exhausted), FIELD_BOOL},
    {KEY("same_code", Review, same_code), FIELD_BOOL},
    {KEY("statements", Review, statements), FIELD_INT64, .high = MOST},
    {KEY("changed", Review, changed), FIELD_LIST, .item = &function_item},
    {KEY("unbuilt", Review, unbuilt), FIELD_LIST, .item = &text_item},
    {KEY("differing", Review, differing), FIELD_LIST, .item = &text_item},
    {KEY("failing", Review, failing), FIELD_LIST, .item = &text_item},
    {KEY("tried", Review, tried), FIELD_LIST, .item = &text_item},
    {KEY("incidents", Review, incidents), FIELD_LIST, .item = &incident_item},
    {KEY("workloads", Review, workloads), FIELD_LIST, .item = &workload_item},
    {0},
};
const StoredStruct stored_review = {sizeof(Review), review_fields, NULL};

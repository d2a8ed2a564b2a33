/*
 * The JSON report. Its keys are a contract, set out in docs/json.md: add to them, and never rename
 * one. Every function that returns a value gives the caller a new reference, and every value that
 * is passed to be stored is taken over.
 */
#pragma once

#include "model/findings/findings.h"

#include <jansson.h>

/* For a study's row: each adds that study's keys to the report's top-level object. */
void json_add_calibration(json_t *report, const Findings *findings);
void json_add_bisection(json_t *report, const Findings *findings);
void json_add_matrix(json_t *report, const Findings *findings);
void json_add_review(json_t *report, const Findings *findings);
void json_add_single_run(json_t *report, const Findings *findings);
void json_add_trend(json_t *report, const Findings *findings);

json_t *json_comparison(const Comparison *comparison);
json_t *json_bisection(const struct Bisection *bisection);

/* Adds the budget and the lists of costs, from "functions" to "moves", to a comparison's object. */
void json_add_costs(json_t *object, const Comparison *comparison);

/* Adds "settling", "drift" and "memory". */
void json_add_life(json_t *object, const Comparison *comparison);

/* values.c: JSON from figures that may be unknown, and from text that may be anything. */
json_t *json_text(const char *text); /* null for NULL; bad bytes become U+FFFD */
json_t *json_texts(const GPtrArray *texts);
json_t *json_hashes(const GArray *commits); /* of ReportedCommit */
json_t *json_dict(const Dict *pairs);
void json_set_untrusted_key(json_t *object, const char *key, json_t *value);

double json_round(double value);   /* to six significant digits */
json_t *json_figure(double value); /* rounded; null if it is not finite */
json_t *json_figures(const GArray *values);
json_t *json_interval(Estimate estimate); /* [low, high], or null */

json_t *json_with_change(json_t *object, Change change); /* adds its keys, and returns the object */
json_t *json_metric(const QuantityResult *metric);

/* counts.c. Each is null where nothing was counted. */
json_t *json_counts(const Comparison *comparison);
json_t *json_counted(const CostRow *row);

/* Adds what a function's row says of why it changed, and returns the object. */
json_t *json_with_causes(json_t *object, const CostRow *row);

json_t *json_losses(const DataQuality *quality); /* the three counts that every report gives */

typedef struct {
    const char *key; /* NULL ends a list */
    json_t *value;
} JsonMember;

/* Adds the members in their order, and returns the object. */
json_t *json_set_members(json_t *object, const JsonMember *members);

/* Builds an object from member arguments: json_object_of({"name", json_text(name)}, ...) */
#define json_extend(object, ...) json_set_members(object, (JsonMember[]){__VA_ARGS__, {0}})
#define json_object_of(...) json_extend(json_object(), __VA_ARGS__)

/* A JSON array of `convert(element)` for each element of a GArray of Type, or of a GPtrArray. */
#define json_map_items(Type, array, convert) JSON_MAP(foreach_item, Type, array, convert)
#define json_map_ptrs(Type, list, convert) JSON_MAP(foreach_ptr, Type, list, convert)
#define JSON_MAP(loop, Type, elements, convert)                                                    \
    ({                                                                                             \
        json_t *mapped = json_array();                                                             \
        loop(const Type, element, elements) json_array_append_new(mapped, convert(element));       \
        mapped;                                                                                    \
    })

/* Appends the value as text, and releases it. */
void json_append_to(GString *out, json_t *value, size_t flags);

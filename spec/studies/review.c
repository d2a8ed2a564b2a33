/* A review starts from two sides, and has no group until its search has found one. */
#include "spec/studies/readers.h"

#include "model/review.h"
#include "recipes/recipes.h"
#include "spec/builder/builder.h"
#include "spec/experiment/experiment.h"
#include "spec/experiment/keys.h"
#include "spec/options/method.h"
#include "studies/table.h"

#include <string.h>

#define DEFAULT_SEARCH_SECONDS 120
#define MOST_SEARCH_SECONDS 1e7

/* For each workload that is found. They were grown to show a large change, if there is any. */
static const Limits usual_limits = {.min_rounds = 8, .precision_pct = 0.5, .max_seconds = 10};

bool spec_read_search_time(Spec *spec, const Arguments *arguments, GError **error)
{
    return option_number(arguments, "max-time", 1, MOST_SEARCH_SECONDS, &spec->review->max_seconds,
                         error);
}

static bool check_sources(const Spec *spec, GError **error)
{
    foreach_ptr (const Cell, cell, spec->cells)
        if (cell->build.source.kind == SOURCE_INSTALLED) {
            fail_usage(error, "%s is built already, and a review needs its source", cell->label);
            return with_hint(error, "Name a source directory, a tarball or a git revision.");
        }
    return true;
}

/* It has fewer rows than the recipe, since a search enlarges them where that helps. */
bool spec_read_survey(Spec *spec, const Cache *cache, GError **error)
{
    Spec *survey = arena_keep(spec->arena, spec_new(), (GDestroyNotify)spec_free);
    survey->study = &study_matrix;
    Arguments *options = arguments_new(survey->arena);
    keys_add(options, "define", "rows=5000", NULL);
    SpecBuilder *builder = spec_builder_new(survey, cache, options);
    const Recipe *recipe = recipe_named("survey");
    const YamlNode *file = node_parse(
        survey->arena, recipe->name,
        blob_new(survey->arena, recipe->name, recipe->text, strlen(recipe->text)), error);
    Cell *model = file && experiment_read_file(builder, file, NULL, error)
                      ? spec_builder_read_model(builder, spec->review->base->build.source, error)
                      : NULL;
    if (!model)
        return false;
    model->workload.label = recipe->name;
    spec->review->survey = &model->workload;
    return true;
}

bool spec_read_review(Spec *spec, const Cache *cache, const Arguments *arguments,
                      const GPtrArray *outputs, GError **error)
{
    if (arguments->words->len > 2)
        return fail_usage(error, "review takes at most two builds");
    spec->study = &study_review;
    SpecBuilder *builder = spec_builder_new(spec, cache, arguments);
    arguments_remove(builder->typed, "max-time");
    bool has_workload = option_given(arguments, "file") || option_given(arguments, "builtin");
    /* The sides cannot be read without one. */
    if (!has_workload)
        keys_add(builder->typed, "script", "SELECT 1", NULL);
    /* Whatever they write is rolled back, so there is no age for them to settle into. */
    keys_add(builder->typed, "start", "cold", NULL);
    dict_set(builder->default_settings, "fsync", "off");
    if (!spec_builder_read_sides(builder, arguments->words, outputs, error) ||
        !spec_builder_finish(builder, error) || !check_sources(spec, error))
        return false;
    foreach_ptr (Cell, cell, spec->cells)
        cell->build.server_only = false;
    g_ptr_array_set_size(spec->groups, 0);
    spec->review = review_new(spec->arena, spec->cells->pdata[0], spec->cells->pdata[1]);
    spec->review->max_seconds = DEFAULT_SEARCH_SECONDS;
    spec->review->has_own_workload = has_workload || option_given(arguments, "init");
    return method_options_read(builder->typed, spec,
                               (MethodDefaults){.group_size = 2, .limits = &usual_limits}, error) &&
           spec_read_search_time(spec, arguments, error);
}

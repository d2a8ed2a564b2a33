/* Opens any two cells or steps of an experiment as a comparison. */
#include "cli/commands/commands.h"

#include "analyzer/analyzer.h"
#include "analyzer/description/description.h"
#include "analyzer/studies/matrix/matrix.h"
#include "model/experiment.h"
#include "model/step.h"
#include "model/util/nearest.h"
#include "studies/table.h"

const Option pair_options[] = {
    {.help = "One pair of an experiment (a factor that is not named has its first level):"},
    {"cell", 0, "FACTOR=LEVEL", "For both sides; it repeats, as do the next two"},
    {"base-cell", 0, "FACTOR=LEVEL", "For the base side"},
    {"new-cell", 0, "FACTOR=LEVEL", "For the new side"},
    {"step", 0, "NAME", "For both sides; without any, each step is compared"},
    {"base-step", 0, "NAME", "For the base side"},
    {"new-step", 0, "NAME", "For the new side"},
    {0},
};

static const char *const cell_options[SIDES] = {"base-cell", "new-cell"};
static const char *const step_options[SIDES] = {"base-step", "new-step"};

bool pair_options_given(const Arguments *arguments)
{
    for (const Option *option = pair_options + 1; option->name; option++)
        if (option_given(arguments, option->name))
            return true;
    return false;
}

/* Adds the valid names to the error that was just set. It ends `names` with NULL. */
static bool with_choices(GError **error, const char *wanted, GPtrArray *names)
{
    if (names->len == 0)
        return with_detail(error, "It has none.");
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)names->pdata);
    with_detail(error, "It has: %s", list);
    return with_nearest(error, wanted, (const char *const *)names->pdata);
}

static bool check_level(Arena *arena, const Experiment *experiment, DictEntry level, GError **error)
{
    GPtrArray *names = arena_list(arena);
    foreach_ptr (const Factor, factor, experiment->factors) {
        g_ptr_array_add(names, (char *)factor->name);
        if (!g_str_equal(factor->name, level.name))
            continue;
        if (g_ptr_array_find_with_equal_func(factor->levels, level.value, g_str_equal, NULL))
            return true;
        GPtrArray *levels = arena_keep(arena, g_ptr_array_copy(factor->levels, NULL, NULL),
                                       (GDestroyNotify)g_ptr_array_unref);
        fail_usage(error, "the factor %s has no level \"%s\"", level.name, level.value);
        return with_choices(error, level.value, levels);
    }
    fail_usage(error, "the experiment has no factor \"%s\"", level.name);
    return with_choices(error, level.name, names);
}

static bool is_at(const Cell *cell, const Experiment *experiment, const Dict *levels)
{
    foreach_ptr (const Factor, factor, experiment->factors) {
        const char *level = dict_get(levels, factor->name);
        if (g_strcmp0(dict_get(cell->levels, factor->name),
                      level ? level : factor->levels->pdata[0]) != 0)
            return false;
    }
    return true;
}

static const Cell *choose_cell(const Arguments *arguments, const Spec *spec, Side side,
                               GError **error)
{
    Dict *levels = dict_new(arguments->arena);
    if (!option_dict(arguments, "cell", levels, error) ||
        !option_dict(arguments, cell_options[side], levels, error))
        return NULL;
    for (guint i = 0; i < levels->count; i++)
        if (!check_level(arguments->arena, spec->experiment, levels->items[i], error))
            return NULL;
    foreach_ptr (Cell, cell, spec->cells)
        if (is_at(cell, spec->experiment, levels))
            return cell;
    fail_usage(error, "the experiment has no cell with the levels of --%s", cell_options[side]);
    return NULL;
}

static GPtrArray *timed_steps(Arena *arena, const Cell *cell)
{
    GPtrArray *names = arena_list(arena);
    const Step *step;
    for (int i = 0; (step = step_at(&cell->workload, i)); i++)
        if (step->timed)
            g_ptr_array_add(names, (char *)step->name);
    return names;
}

static bool add_pair(Arena *arena, GArray *chosen, ChosenPair pair, GError **error)
{
    for (Side side = BASE; side < SIDES; side++) {
        const Workload *workload = &pair.cells[side]->workload;
        const char *step = pair.steps[side];
        if (step ? step_position(workload, step) >= 0 : !step_at(workload, 0))
            continue;
        if (!step)
            return fail_usage(error, "the workload has steps, so name one with --%s",
                              step_options[side]);
        fail_usage(error, "the workload has no timed step \"%s\"", step);
        return with_choices(error, step, timed_steps(arena, pair.cells[side]));
    }
    if (pair.cells[BASE] == pair.cells[NEW] && g_strcmp0(pair.steps[BASE], pair.steps[NEW]) == 0) {
        fail_usage(error, "the two sides are the same");
        return with_hint(error, "Tell them apart with --new-cell, or --base-step and --new-step.");
    }
    g_array_append_val(chosen, pair);
    return true;
}

static bool choose_pairs(const Arguments *arguments, const Spec *spec, GArray *chosen,
                         GError **error)
{
    ChosenPair pair = {0};
    for (Side side = BASE; side < SIDES; side++) {
        pair.cells[side] = choose_cell(arguments, spec, side, error);
        if (!pair.cells[side])
            return false;
        const char *step = option_text(arguments, step_options[side]);
        pair.steps[side] = step ? step : option_text(arguments, "step");
    }
    const GPtrArray *steps = timed_steps(arguments->arena, pair.cells[BASE]);
    if (pair.steps[BASE] || pair.steps[NEW] || steps->len == 0)
        return add_pair(arguments->arena, chosen, pair, error);
    foreach_ptr (const char, step, steps) {
        pair.steps[BASE] = pair.steps[NEW] = step;
        if (!add_pair(arguments->arena, chosen, pair, error))
            return false;
    }
    return true;
}

Findings *pair_options_analyze(const Arguments *arguments, const Spec *spec,
                               const Observations *observations, GError **error)
{
    if (!pair_options_given(arguments))
        return analyze(spec, observations);
    if (!spec->experiment) {
        fail_usage(error, "this result is not an experiment, so it has no pairs to choose from");
        return NULL;
    }
    GArray *chosen = arena_array(arguments->arena, sizeof(ChosenPair));
    if (!choose_pairs(arguments, spec, chosen, error))
        return NULL;
    Findings *findings = matrix_compare_chosen(&study_compare, spec, observations, chosen);
    findings->description = description_find(findings->arena, spec, observations);
    return findings;
}

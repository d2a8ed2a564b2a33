/* Reads a cell for each combination of levels, and puts the cells into groups. */
#include "spec/builder/parts.h"

#include "collector/build/sources/source.h"
#include "collector/build/user_build.h"
#include "model/study.h"
#include "spec/experiment/experiment.h"
#include "spec/experiment/keys.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"

#define DEFAULT_SCALE 5

/* Whether the factors go into the Spec. Otherwise they serve only to make its cells. */
static bool keeps_factors(const SpecBuilder *builder)
{
    return builder->spec->study->parts & SPEC_EXPERIMENT;
}

/* The level of each factor in the cell with this index. The first factor changes fastest. */
static GPtrArray *levels_of(const SpecBuilder *builder, guint index)
{
    GPtrArray *levels = arena_list(builder->spec->arena);
    foreach_ptr (const FactorDraft, factor, builder->factors) {
        g_ptr_array_add(levels, factor->levels->pdata[index % factor->levels->len]);
        index /= factor->levels->len;
    }
    return levels;
}

static Arguments *options_of(const SpecBuilder *builder, const GPtrArray *levels)
{
    Arguments *options = spec_builder_common_options(builder);
    foreach_ptr (const LevelDraft, level, levels)
        arguments_override(options, level->options);
    return options;
}

static bool read_workload(const SpecBuilder *builder, const Arguments *options, Workload *workload,
                          GPtrArray *extensions, GError **error)
{
    WorkloadReader reader = {builder->spec, builder->init_files, workload, extensions,
                             builder->default_scale};
    if (!workload_options_read(&reader, options, error))
        return false;
    if (builder->directory)
        workload->directory = builder->directory;
    const GivenOption *steps = option_last(options, "steps");
    return !steps || steps_read(&reader, steps->origin, error);
}

/* `named` is the option that names it, or NULL for HEAD. */
static bool find_source(const SpecBuilder *builder, const Arguments *options,
                        const GivenOption *named, Source *source, GError **error)
{
    Arena *arena = options->arena;
    const char *word = named ? named->value : "HEAD";
    const char *repository = repository_option(options, arena);
    const char *key = arena_printf(arena, "%s\n%s", repository, word);
    Source *known = g_hash_table_lookup(builder->sources, key);
    if (!known) {
        known = arena_make(arena, Source);
        if (!source_resolve(builder->cache, arena, word, repository, known, error))
            return named ? option_blame(named, error)
                         : with_hint(error, "Name a build with --base, such as --base system.");
        g_hash_table_insert(builder->sources, (void *)key, known);
    }
    *source = *known;
    return true;
}

/* Building would refuse this too, but could not name the line or say how to do without it. */
static bool check_buildable(const SpecBuilder *builder, const GPtrArray *levels,
                            const Source *source, GError **error)
{
    if (source->kind != SOURCE_INSTALLED)
        return true;
    foreach_ptr (const LevelDraft, level, levels) {
        const char *name = list_at(const FactorDraft, builder->factors, foreach_index(level))->name;
        foreach_ptr (const GivenOption, given, level->options->options) {
            if (!given->origin || !(given->option->flags & OPTION_COMPILES))
                continue;
            node_fail(given->origin, error,
                      "%s=%s needs a source to compile, and %s is built already", name,
                      level->label, source->label);
            return with_hint(error,
                             "Name a source directory, a tarball or a git revision, or choose "
                             "other levels with --vary %s=LEVEL.",
                             name);
        }
    }
    return true;
}

static void label_in_matrix(const SpecBuilder *builder, const GPtrArray *levels, Cell *cell)
{
    g_autoptr(GString) label = g_string_new(NULL);
    foreach_ptr (const FactorDraft, factor, builder->factors) {
        const char *level = list_at(const LevelDraft, levels, foreach_index(factor))->label;
        dict_set(cell->levels, factor->name, level);
        if (factor->role == FACTOR_SEPARATE)
            cell->workload.label = level;
        g_string_append(label, foreach_index(factor) > 0 ? ", " : "");
        if (factor->role != FACTOR_SEPARATE && !g_str_equal(factor->name, BUILD_FACTOR))
            g_string_append_printf(label, "%s=", factor->name);
        g_string_append(label, level);
    }
    cell->label =
        label->len > 0 ? arena_string(builder->spec->arena, label->str) : cell->build.source.label;
}

/* Outside a matrix a cell is named after its side, and its levels are the side's own settings. */
static void label_as_side(const LevelDraft *side, Cell *cell)
{
    cell->label = side->label;
    Dict *own = dict_new(side->options->arena);
    option_dict(side->options, "set", own, NULL);
    for (guint i = 0; i < own->count; i++) {
        g_autofree char *name = setting_usual_name(own->items[i].name);
        dict_set(cell->levels, name, own->items[i].value);
    }
}

static bool read_cell(const SpecBuilder *builder, guint index, Cell *cell, GError **error)
{
    Arena *arena = builder->spec->arena;
    const GPtrArray *levels = levels_of(builder, index);
    const LevelDraft *first = levels->len > 0 ? levels->pdata[0] : NULL;
    const BuildSpec *found = first ? first->build : NULL;
    const Arguments *options = options_of(builder, levels);
    GPtrArray *extensions = arena_list(arena);
    *cell = cell_empty(arena);
    if (found) {
        cell->build.source = found->source;
        g_ptr_array_extend(cell->build.patches, found->patches, NULL, NULL);
    }
    if (!read_workload(builder, options, &cell->workload, extensions, error) ||
        !cell_options_read(options, extensions, cell, error) ||
        (!found && !find_source(builder, options, option_last(options, "build"),
                                &cell->build.source, error)) ||
        (cell->replica.source &&
         !find_source(builder, options, option_last(options, "replica-build"),
                      (Source *)cell->replica.source, error)) ||
        !check_buildable(builder, levels, &cell->build.source, error))
        return false;
    const char *lender = option_text(options, "options-from");
    const UserBuild *lent = lender ? user_build_read(arena, lender, NULL) : NULL;
    if (lent)
        g_ptr_array_add(builder->user_builds, (void *)lent);
    if (first && !keeps_factors(builder))
        label_as_side(first, cell);
    else
        label_in_matrix(builder, levels, cell);
    const Workload *workload = &cell->workload;
    return workload->scripts->len > 0 || workload->steps->len > 0 || workload->command ||
           fail_usage(error, "the cell \"%s\" has nothing to run", cell->label);
}

static bool names_a_workload(const SpecBuilder *builder)
{
    const Arguments *all = spec_builder_all_options(builder);
    foreach_ptr (const GivenOption, given, all->options)
        if (g_strcmp0(given->option->choice, WORKLOAD_FACTOR) == 0)
            return true;
    return spec_builder_find_factor(builder, WORKLOAD_FACTOR) != NULL;
}

static void add_default_workloads(SpecBuilder *builder, bool has_protocol)
{
    static const struct {
        const char *script;
        const char *protocol;
    } defaults[] = {
        {"select-only", "prepared"}, {"select-only", "simple"}, {"tpcb-like", "prepared"}};
    Arena *arena = builder->spec->arena;
    FactorDraft *factor = spec_builder_add_factor(builder, WORKLOAD_FACTOR, NULL);
    /* A replica has nothing to apply unless the workload writes. */
    bool must_write = option_given(spec_builder_all_options(builder), "with");
    size_t end = builder->one_default_workload && !must_write ? 1 : G_N_ELEMENTS(defaults);
    for (size_t i = must_write ? end - 1 : 0; i < end; i++) {
        const char *script = defaults[i].script;
        const char *label =
            has_protocol ? script : arena_printf(arena, "%s, %s", script, defaults[i].protocol);
        if (factor_find_level(factor, label))
            continue;
        LevelDraft *level = factor_add_level(arena, factor, label);
        keys_add(level->options, "builtin", script, NULL);
        if (!has_protocol)
            keys_add(level->options, "protocol", defaults[i].protocol, NULL);
    }

    builder->default_scale = DEFAULT_SCALE;
    dict_set(builder->default_settings, "fsync", "off");
    const char *note = arena_printf(
        arena,
        "No workload was given, so %s run, with fsync off unless you set it or ask about something "
        "that depends on it. Choose your own with -b, -f or --command.",
        must_write                      ? "tpcb-like is"
        : builder->one_default_workload ? "select-only is"
                                        : "select-only and tpcb-like are");
    g_ptr_array_add(builder->spec->notes, (void *)note);
}

bool spec_builder_complete_factors(SpecBuilder *builder, GError **error)
{
    if (!factor_values_resolve_by_name(builder, error))
        return false;
    const Arguments *options = options_of(builder, levels_of(builder, 0));
    Workload first;
    if (!read_workload(builder, options, &first, arena_list(options->arena), error) ||
        !factor_values_resolve_by_sql(builder, &first, error))
        return false;
    if (!names_a_workload(builder))
        add_default_workloads(builder, option_given(options, "protocol"));
    return !keeps_factors(builder) || check_factors(builder, error);
}

/* Where only some cells have a replica, the others' commits would wait for ever for one. */
static void excuse_cells_without_replica(const GPtrArray *cells)
{
    static const char synchronous[] = "synchronous_standby_names";
    bool any_has_one = false;
    foreach_ptr (const Cell, cell, cells)
        any_has_one |= cell->replica.kind != REPLICA_NONE;
    foreach_ptr (const Cell, cell, cells)
        if (any_has_one && cell->replica.kind == REPLICA_NONE &&
            dict_get(cell->settings, synchronous))
            dict_set(cell->settings, synchronous, "");
}

/* Returns a list of Cell that are not in the Spec yet, or NULL. */
static GPtrArray *read_cells(SpecBuilder *builder, GError **error)
{
    Arena *arena = builder->spec->arena;
    if (!spec_builder_complete_factors(builder, error))
        return NULL;
    guint count = 1;
    foreach_ptr (const FactorDraft, factor, builder->factors)
        count *= factor->levels->len;
    GPtrArray *cells = arena_list(arena);
    for (guint i = 0; i < count; i++) {
        Cell *cell = arena_make(arena, Cell);
        if (!read_cell(builder, i, cell, error))
            return NULL;
        g_ptr_array_add(cells, cell);
    }
    excuse_cells_without_replica(cells);
    default_builds_apply(builder, cells);
    default_settings_apply(builder, cells);
    default_locale_apply(builder, cells);
    return cells;
}

/* A factor with one level is left out, since it compares nothing. Cells still name that level. */
static const Experiment *describe_experiment(const SpecBuilder *builder)
{
    Arena *arena = builder->spec->arena;
    Experiment *experiment = experiment_new(arena);
    experiment->description = builder->description;
    foreach_ptr (const FactorDraft, draft, builder->factors) {
        if (draft->levels->len == 1)
            continue;
        Factor *factor = experiment_add_factor(arena, experiment, draft->name, draft->role);
        foreach_ptr (const LevelDraft, level, draft->levels)
            g_ptr_array_add(factor->levels, (void *)level->label);
    }
    return experiment;
}

bool spec_builder_finish(SpecBuilder *builder, GError **error)
{
    Spec *spec = builder->spec;
    const GPtrArray *cells = read_cells(builder, error);
    if (!cells)
        return false;
    if (keeps_factors(builder))
        spec->experiment = describe_experiment(builder);

    /* A matrix is one group. Otherwise the sides of each workload are. */
    guint group_size = keeps_factors(builder)
                           ? cells->len
                           : spec_builder_find_factor(builder, BUILD_FACTOR)->levels->len;
    foreach_ptr (const Cell, cell, cells) {
        if (foreach_index(cell) % group_size == 0)
            g_ptr_array_add(spec->groups, arena_list(spec->arena));
        g_ptr_array_add(spec->groups->pdata[spec->groups->len - 1], spec_add_cell_like(spec, cell));
    }
    return method_options_read(spec_builder_common_options(builder), spec,
                               (MethodDefaults){.group_size = group_size}, error) &&
           check_cells(builder, error);
}

Cell *spec_builder_read_model(SpecBuilder *builder, Source source, GError **error)
{
    Arena *arena = builder->spec->arena;
    BuildSpec *build = arena_make(arena, BuildSpec);
    *build = build_spec_empty(arena);
    build->source = source;
    FactorDraft *factor = spec_builder_add_factor(builder, BUILD_FACTOR, NULL);
    factor_add_level(arena, factor, source.label ? source.label : "")->build = build;
    builder->one_default_workload = true;
    const GPtrArray *cells = read_cells(builder, error);
    return cells ? cells->pdata[0] : NULL;
}

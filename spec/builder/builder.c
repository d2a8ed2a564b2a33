#include "spec/builder/builder.h"

SpecBuilder *spec_builder_new(Spec *spec, const Cache *cache, const Arguments *typed)
{
    Arena *arena = spec->arena;
    SpecBuilder *builder = arena_make(arena, SpecBuilder);
    *builder = (SpecBuilder){.spec = spec,
                             .cache = cache,
                             .from_file = arguments_new(arena),
                             .typed = arguments_new(arena),
                             .default_settings = dict_new(arena),
                             .factors = arena_list(arena),
                             .user_builds = arena_list(arena),
                             .sources = arena_table(arena, g_str_hash, g_str_equal, NULL),
                             .init_files = arena_table(arena, NULL, NULL, NULL)};
    arguments_override(builder->typed, typed);
    return builder;
}

static const char *usual_name(const char *name)
{
    return g_str_equal(name, "client") ? "clients" : name;
}

FactorDraft *spec_builder_find_factor(const SpecBuilder *builder, const char *name)
{
    foreach_ptr (FactorDraft, factor, builder->factors)
        if (g_str_equal(factor->name, usual_name(name)))
            return factor;
    return NULL;
}

FactorDraft *spec_builder_add_factor(SpecBuilder *builder, const char *name, const YamlNode *origin)
{
    Arena *arena = builder->spec->arena;
    FactorDraft *factor = spec_builder_find_factor(builder, name);
    if (!factor) {
        factor = arena_make(arena, FactorDraft);
        g_ptr_array_insert(builder->factors, g_str_equal(name, BUILD_FACTOR) ? 0 : -1, factor);
    }
    *factor = (FactorDraft){usual_name(name), origin,
                            g_str_equal(name, WORKLOAD_FACTOR) ? FACTOR_SEPARATE : FACTOR_COMPARED,
                            arena_list(arena)};
    return factor;
}

const LevelDraft *factor_find_level(const FactorDraft *factor, const char *label)
{
    foreach_ptr (const LevelDraft, level, factor->levels)
        if (g_strcmp0(level->label, label) == 0)
            return level;
    return NULL;
}

/* The same level twice is a fair test of the method, so it is numbered and not refused. */
LevelDraft *factor_add_level(Arena *arena, FactorDraft *factor, const char *label)
{
    while (factor_find_level(factor, label))
        label = arena_printf(arena, "%s (%u)", label, factor->levels->len + 1);
    LevelDraft *level = arena_make(arena, LevelDraft);
    *level = (LevelDraft){.label = label, .options = arguments_new(arena)};
    g_ptr_array_add(factor->levels, level);
    return level;
}

bool factor_has_bare_values(const FactorDraft *factor)
{
    foreach_ptr (const LevelDraft, level, factor->levels)
        if (level->value)
            return true;
    return false;
}

Arguments *spec_builder_common_options(const SpecBuilder *builder)
{
    Arguments *common = arguments_new(builder->spec->arena);
    arguments_override(common, builder->from_file);
    arguments_override(common, builder->typed);
    return common;
}

Arguments *spec_builder_all_options(const SpecBuilder *builder)
{
    Arguments *all = spec_builder_common_options(builder);
    foreach_ptr (const FactorDraft, factor, builder->factors)
        foreach_ptr (const LevelDraft, level, factor->levels)
            g_ptr_array_extend(all->options, level->options->options, NULL, NULL);
    return all;
}

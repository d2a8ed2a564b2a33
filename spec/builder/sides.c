/* The factor "build", as the command line gives it. */
#include "spec/builder/builder.h"

#include "collector/build/sources/source.h"
#include "collector/build/user_build.h"
#include "spec/experiment/keys.h"
#include "spec/options/cell.h"
#include "spec/user_file.h"

#define MOST_BUILDS 32

bool spec_builder_has_sided_options(const SpecBuilder *builder)
{
    foreach_ptr (const GivenOption, given, builder->typed->options)
        if (given->scope != FOR_EVERY_SIDE)
            return true;
    return false;
}

/* A build directory stands for its source. Its options come later, as --options-from. */
static bool find_source(const SpecBuilder *builder, const char *word, const char *repository,
                        Source *source, GError **error)
{
    Arena *arena = builder->spec->arena;
    if (!user_build_is_at(word))
        return source_resolve(builder->cache, arena, word, repository, source, error);
    const UserBuild *theirs = user_build_read(arena, word, error);
    if (!theirs ||
        !source_resolve(builder->cache, arena, theirs->source, repository, source, error))
        return false;
    source->label = user_file_name(arena, user_file_absolute(arena, word));
    const char *note =
        arena_printf(arena, "%s was built anew, from its source as it is now and with its options.",
                     source->label);
    g_ptr_array_add(builder->spec->notes, (void *)note);
    return true;
}

/* Their programs may well differ, if the checkout moved on between their builds. Ours would not. */
static bool check_build_directories(Arena *arena, const GPtrArray *words, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    foreach_ptr (char, word, words) {
        const UserBuild *theirs =
            user_build_is_at(word) ? user_build_read(arena, word, NULL) : NULL;
        if (!theirs)
            continue;
        g_ptr_array_add(theirs->options, (char *)theirs->source);
        char *all = g_strjoinv("\n", (char **)list_terminate(theirs->options));
        const char *twin = g_hash_table_lookup(seen, all);
        g_hash_table_insert(seen, all, word);
        if (twin && !g_str_equal(twin, word)) {
            fail_usage(error, "%s and %s have the same source and options", twin, word);
            with_detail(error, "Each would be built anew from %s, as it is now.", theirs->source);
            return with_hint(error, "Name two revisions with --options-from %s, or two installs.",
                             word);
        }
    }
    return true;
}

/* The side's own word if that is a build directory, or else the first that is; or NULL. */
static const char *build_directory_for(const GPtrArray *words, guint side)
{
    if (side < words->len && user_build_is_at(words->pdata[side]))
        return words->pdata[side];
    foreach_ptr (const char, word, words)
        if (user_build_is_at(word))
            return word;
    return NULL;
}

/* `builds` has an empty BuildSpec for each word, and at least two. */
static bool find_sources(const SpecBuilder *builder, const GPtrArray *words,
                         const GPtrArray *outputs, BuildSpec *builds, GError **error)
{
    Arena *arena = builder->spec->arena;
    const char *repository = repository_option(spec_builder_common_options(builder), arena);
    if (words->len == 0 && !spec_builder_has_sided_options(builder))
        return source_resolve_checkout(builder->cache, arena, repository, outputs, &builds[0],
                                       &builds[1], error);
    if (words->len == 0)
        g_ptr_array_add(builder->spec->notes, "No build was named, so both sides start from HEAD, "
                                              "without any uncommitted changes.");
    for (guint i = 0; i < MAX(words->len, 1); i++)
        if (!find_source(builder, words->len > 0 ? words->pdata[i] : "HEAD", repository,
                         &builds[i].source, error))
            return false;
    if (words->len < 2)
        builds[1].source = builds[0].source;
    return true;
}

static Arguments *options_in_scope(const Arguments *typed, OptionScope scope)
{
    Arguments *chosen = arguments_new(typed->arena);
    foreach_ptr (GivenOption, given, typed->options)
        if (given->scope == scope)
            g_ptr_array_add(chosen->options, given);
    return chosen;
}

bool spec_builder_read_sides(SpecBuilder *builder, const GPtrArray *words, const GPtrArray *outputs,
                             GError **error)
{
    if (words->len > MOST_BUILDS)
        return fail_usage(error, "at most %d builds can be compared at once", MOST_BUILDS);
    Arena *arena = builder->spec->arena;
    guint count = MAX(words->len, 2);
    BuildSpec *builds = arena_make_n(arena, BuildSpec, count);
    for (guint i = 0; i < count; i++)
        builds[i] = build_spec_empty(arena);
    if (!find_sources(builder, words, outputs, builds, error) ||
        !check_build_directories(arena, words, error))
        return false;

    Arguments *common = options_in_scope(builder->typed, FOR_EVERY_SIDE);
    FactorDraft *factor = spec_builder_add_factor(builder, BUILD_FACTOR, NULL);
    for (guint i = 0; i < count; i++) {
        Arguments *own = options_in_scope(builder->typed, i == 0 ? FOR_BASE : FOR_NEW);
        LevelDraft *level =
            factor_add_level(arena, factor, cell_options_label(own, builds[i].source.label));
        const char *directory = build_directory_for(words, i);
        if (directory && builds[i].source.kind != SOURCE_INSTALLED &&
            !option_given(own, "options-from") && !option_given(common, "options-from"))
            keys_add(own, "options-from", directory, NULL);
        level->options = own;
        level->build = &builds[i];
    }
    builder->typed = common;
    return true;
}

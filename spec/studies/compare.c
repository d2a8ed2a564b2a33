/* compare and run, which differ in where their options and factors come from. */
#include "spec/studies/readers.h"

#include "model/util/nearest.h"
#include "recipes/recipes.h"
#include "spec/experiment/experiment.h"
#include "spec/experiment/keys.h"
#include "spec/user_file.h"
#include "studies/table.h"

#include <string.h>

bool spec_read_compare(Spec *spec, const Cache *cache, const Arguments *arguments,
                       const GPtrArray *outputs, GError **error)
{
    bool keeps_factors = arguments->words->len > 2 || option_given(arguments, "vary");
    spec->study = keeps_factors ? &study_matrix : &study_compare;
    SpecBuilder *builder = spec_builder_new(spec, cache, arguments);
    /* Finding builds can be slow, so a workload that no factor changes is checked first. */
    return (keeps_factors || spec_builder_complete_factors(builder, error)) &&
           spec_builder_read_sides(builder, arguments->words, outputs, error) &&
           experiment_read_vary(builder, error) && spec_builder_finish(builder, error);
}

const Blob *experiment_find_text(Arena *arena, const char *word, GError **error)
{
    const Recipe *named = recipe_named(word);
    if (named && g_file_test(word, G_FILE_TEST_IS_REGULAR)) {
        fail_usage(error, "%s is both a recipe and a file", word);
        with_hint(error, "Write ./%s for the file, or rename it.", word);
        return NULL;
    }
    if (named)
        return blob_new(arena, named->name, named->text, strlen(named->text));
    if (strpbrk(word, "./") || g_str_equal(word, "-") || g_file_test(word, G_FILE_TEST_EXISTS))
        return user_file_read(arena, word, error);
    GPtrArray *names = arena_list(arena);
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        g_ptr_array_add(names, (void *)recipe->name);
    fail_usage(error, "there is no recipe or file \"%s\"", word);
    with_nearest(error, word, list_terminate(names));
    return NULL;
}

/* --base replaces the file's builds. --new and options for one side make sides, as in compare. */
static bool read_base_and_new(SpecBuilder *builder, GError **error)
{
    const char *base = option_text(builder->typed, "base");
    GPtrArray *words = option_list(builder->typed, "new");
    FactorDraft *from_file = spec_builder_find_factor(builder, BUILD_FACTOR);
    bool has_sides = words->len > 0 || spec_builder_has_sided_options(builder);
    if (from_file && has_sides && !base) {
        node_fail(from_file->origin, error, "the file has its own builds");
        return with_hint(error, "Add --base, to put those of the command line in their place.");
    }
    if (base) {
        g_ptr_array_remove(builder->factors, from_file);
        keys_add(builder->typed, "build", base, NULL);
    }
    if (!has_sides)
        return true;
    const char *named = option_text(spec_builder_common_options(builder), "build");
    if (named || words->len > 0)
        g_ptr_array_insert(words, 0, (void *)(named ? named : "HEAD"));
    return spec_builder_read_sides(builder, words, arena_list(builder->spec->arena), error) ||
           (!named && with_hint(error, "Name the build to start from with --base."));
}

bool spec_read_experiment(Spec *spec, const Cache *cache, const Arguments *arguments,
                          const Blob *text, GError **error)
{
    spec->study = &study_matrix;
    SpecBuilder *builder = spec_builder_new(spec, cache, arguments);
    const char *word = arguments->words->pdata[0];
    const YamlNode *file =
        node_parse(spec->arena, g_str_equal(word, "-") ? text->name : word, text, error);
    if (!file || !experiment_read_file(builder, file, option_text(arguments, "size"), error))
        return false;
    /* A recipe's settings are our choice and not the user's, so they are only defaults. */
    if (recipe_named(word)) {
        option_dict(builder->from_file, "set", builder->default_settings, NULL);
        arguments_remove(builder->from_file, "set");
    }
    return read_base_and_new(builder, error) && experiment_read_vary(builder, error) &&
           spec_builder_finish(builder, error);
}

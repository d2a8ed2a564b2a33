#include "cli/commands/commands.h"
#include "cli/invocation.h"
#include "collector/process/files.h"
#include "recipes/recipes.h"
#include "spec/experiment/experiment.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/options/workload.h"
#include "spec/studies/readers.h"

#include <stdio.h>
#include <unistd.h>

static const Option run_options[] = {
    {.help = "The experiment:"},
    {"base", 0, "BUILD", "The build to measure, in place of any in the file (default: HEAD)"},
    {"new", 0, "BUILD", "Another build to compare with it. Repeat it for several"},
    {"size", 0, "NAME", "quick (the default) or full"},
    {"list", 0, NULL, "List the recipes"},
    {"print", 0, NULL, "Print the experiment's file, to read or to copy"},
    {0},
};

static const Option result_option[] = {
    {"output", 'o', "RESULT", "Keep the rounds here (default: a new file, named after EXPERIMENT)"},
    {0},
};

static bool list_recipes(Arena *arena, GError **error)
{
    for (const Recipe *recipe = recipes; recipe->name; recipe++) {
        Blob text = {recipe->name, recipe->text, strlen(recipe->text)};
        const YamlNode *file = node_parse(arena, recipe->name, &text, error);
        const char *title = "";
        if (!file || !node_text(node_get(file, "title"), &title, error))
            return false;
        printf("%-12s %s\n", recipe->name, title);
    }
    return true;
}

static const char *stem_of(Arena *arena, const char *name)
{
    name += strspn(name, ".-");
    int length = (int)strcspn(name, ".");
    return length > 0 ? arena_printf(arena, "%.*s", length, name) : "experiment";
}

static bool run(const Arguments *arguments, GError **error)
{
    if (option_given(arguments, "list"))
        return list_recipes(arguments->arena, error);
    if (arguments->words->len != 1) {
        fail_usage(error, "run takes one experiment: a file, or the name of a recipe");
        return with_hint(error, "--list shows the recipes. Builds follow --base and --new.");
    }
    const Blob *text = experiment_find_text(arguments->arena, arguments->words->pdata[0], error);
    if (!text)
        return false;
    if (option_given(arguments, "print"))
        return descriptor_write(STDOUT_FILENO, text->data, text->size) ||
               fail_errno(error, "could not print %s", text->name);

    g_auto(Invocation) invocation = {0};
    return invocation_begin(&invocation, arguments, error) &&
           spec_read_experiment(invocation.spec, invocation.cache, arguments, text, error) &&
           invocation_run_new(&invocation, arguments, stem_of(arguments->arena, text->name), error);
}

const Subcommand run_command = {
    .name = "run",
    .usage = "EXPERIMENT",
    .summary = "Run a matrix, from a file or a built-in recipe.",
    .examples = "An experiment is a YAML file whose keys are these long options, with its factors "
                "under `vary'. Options on the command line override the file's.\n\n"
                "Examples:\n"
                "  tpsdiff run --list\n"
                "  tpsdiff run survey --base HEAD --patch v3-0001.patch\n"
                "  tpsdiff run cflags --print >mine.yaml\n"
                "  tpsdiff run mine.yaml --base REL_17_STABLE --dry-run",
    .options = (const Option *const[]){run_options, matrix_options, side_options, cell_options,
                                       workload_options, limit_options, method_options,
                                       count_options, metric_options, verdict_options,
                                       output_options, result_option, NULL},
    .has_sides = true,
    .run = run,
};

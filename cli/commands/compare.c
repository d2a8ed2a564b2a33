#include "cli/commands/commands.h"
#include "cli/invocation.h"
#include "spec/experiment/experiment.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/options/workload.h"
#include "spec/studies/readers.h"
#include "spec/user_file.h"

#define LONGEST_STEM 60

static const Option result_option[] = {
    {"output", 'o', "RESULT", "Keep the rounds here (default: a new file, named after NEW)"},
    {0},
};

/* The last patch's name without its suffix, or else the build's label. */
static const char *default_stem(const Arguments *arguments, const Spec *spec)
{
    const GPtrArray *group = spec->groups->pdata[0];
    const char *patch = NULL;
    foreach_ptr (const GivenOption, given, arguments->options)
        if (g_str_equal(given->spelling, "patch"))
            patch = given->value;
    const Cell *last = group->pdata[group->len - 1];
    g_autofree char *stem = g_path_get_basename(patch ? patch : last->build.source.label);
    char *dot = patch ? strrchr(stem, '.') : NULL;
    if (dot)
        *dot = '\0';
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    const char *start = stem + strspn(stem, ".-");
    return arena_printf(arguments->arena, "%.*s", LONGEST_STEM, *start ? start : "comparison");
}

static GPtrArray *output_paths(Arena *arena, const Outputs *outputs)
{
    GPtrArray *paths = arena_list(arena);
    if (outputs->result)
        g_ptr_array_add(paths, (void *)user_file_absolute(arena, outputs->result));
    if (outputs->page)
        g_ptr_array_add(paths, (void *)user_file_absolute(arena, outputs->page));
    return paths;
}

static bool compare(const Arguments *arguments, GError **error)
{
    g_auto(Invocation) invocation = {0};
    return invocation_begin(&invocation, arguments, error) &&
           spec_read_compare(invocation.spec, invocation.cache, arguments,
                             output_paths(arguments->arena, &invocation.outputs), error) &&
           invocation_run_new(&invocation, arguments, default_stem(arguments, invocation.spec),
                              error);
}

const Subcommand compare_command = {
    .name = "compare",
    .usage = "[BASE [NEW...]]",
    .summary = "Measure builds or settings against BASE.",
    .examples =
        "A build is a git revision, a source directory or tarball, an install prefix, its bin "
        "or pg_config, or `system'. Without NEW, NEW is BASE with whatever --patch and "
        "--new-... say. Without either, the working tree is compared with HEAD.\n\n"
        "Examples:\n"
        "  tpsdiff compare HEAD --patch v3-0001.patch -b select-only -M prepared\n"
        "  tpsdiff compare REL_17_STABLE master --init schema.sql -f query.sql\n"
        "  tpsdiff compare system --new-set shared_buffers=1GB -b tpcb-like -c 8\n"
        "  tpsdiff compare HEAD~1 HEAD -b select-only --vary clients=1,8,64",
    .options =
        (const Option *const[]){side_options, cell_options, workload_options, matrix_options,
                                limit_options, method_options, count_options, metric_options,
                                verdict_options, gate_options, output_options, result_option, NULL},
    .has_sides = true,
    .run = compare,
};

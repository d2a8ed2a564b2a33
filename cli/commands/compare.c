#include "cli/commands/commands.h"
#include "cli/invocation.h"
#include "spec/experiment/experiment.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/options/workload.h"
#include "spec/studies/readers.h"

static const Option result_option[] = {
    {"output", 'o', "RESULT", "Keep the rounds here (default: a new file, named after NEW)"},
    {0},
};

static bool compare(const Arguments *arguments, GError **error)
{
    g_auto(Invocation) invocation = {0};
    if (!invocation_begin(&invocation, arguments, error) ||
        !spec_read_compare(invocation.spec, invocation.cache, arguments,
                           outputs_paths(arguments->arena, &invocation.outputs), error))
        return false;
    const GPtrArray *group = invocation.spec->groups->pdata[0];
    return invocation_run_new(&invocation, arguments,
                              outputs_default_stem(arguments, group->pdata[group->len - 1]), error);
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

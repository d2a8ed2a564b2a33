#include "cli/commands/commands.h"
#include "cli/invocation.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/studies/readers.h"

static const Option own_workload_options[] = {
    {.help = "What to replay, beside the source's tests:"},
    {"file", 'f', "FILE", "A pgbench script, or plain SQL", OPTION_REPEATS},
    {"builtin", 'b', "NAME", "tpcb-like, simple-update or select-only", OPTION_REPEATS},
    {"init", 0, "FILE", "SQL that makes its tables", OPTION_REPEATS},
    {"define", 'D', "NAME=VALUE", "A variable for those files", OPTION_REPEATS},
    {0},
};

static const Option search_options[] = {
    {.help = "When to stop:"},
    {"max-time", 0, "S", "Grow statements for this many seconds (default: 120)"},
    {"rounds", 0, "N", "Measure each workload that is found for this many rounds"},
    {"precision", 0, "PCT", "Or until its interval is this narrow on either side"},
    {"dry-run", 0, NULL, "Only tell the builds that it needs"},
    {0},
};

static const Option result_option[] = {
    {"output", 'o', "RESULT",
     "Keep the review here, and its reproducers beside it (default: named after NEW)"},
    {0},
};

static bool review(const Arguments *arguments, GError **error)
{
    g_auto(Invocation) invocation = {0};
    return invocation_begin(&invocation, arguments, error) &&
           spec_read_review(invocation.spec, invocation.cache, arguments,
                            outputs_paths(arguments->arena, &invocation.outputs), error) &&
           invocation_run_new(&invocation, arguments,
                              outputs_default_stem(arguments, invocation.spec->cells->pdata[1]),
                              error);
}

const Subcommand review_command = {
    .name = "review",
    .usage = "[BASE [NEW]]",
    .summary = "Find the workloads that a change slows, and measure them.",
    .examples =
        "It replays the source's own tests on both builds, enlarges the statements that "
        "reach the change, and compares the builds on the worst few. BASE and NEW are as for "
        "compare, and must be sources.\n\n"
        "Examples:\n"
        "  tpsdiff review HEAD --patch v3-0001.patch\n"
        "  tpsdiff review HEAD^ HEAD --fail-if-slower 10",
    .options =
        (const Option *const[]){side_options, cell_options, own_workload_options, search_options,
                                verdict_options, gate_options, output_options, result_option, NULL},
    .has_sides = true,
    .run = review,
};

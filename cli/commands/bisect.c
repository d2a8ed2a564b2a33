#include "cli/commands/commands.h"
#include "cli/invocation.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/options/workload.h"
#include "spec/studies/readers.h"

static const Option bisect_options[] = {
    {.help = "What to look for:"},
    {"metric", 0, "NAME", METRIC_NAMES " (default: the sharpest that carries the change)"},
    {"first-parent", 0, NULL, "Do not look inside merged branches"},
    {.help = "The most for any one comparison, which ends as soon as it is decided:"},
    {"rounds", 0, "N", "Rounds"},
    {"max-time", 0, "S", "Seconds of load (default: 90)"},
    {0},
};

static const Option result_option[] = {
    {"output", 'o', "RESULT", "Keep the rounds here (default: a new file)"},
    {0},
};

static bool bisect(const Arguments *arguments, GError **error)
{
    if (arguments->words->len < 2) {
        fail_usage(error, "bisect takes two revisions, the older first");
        return with_hint(error, "As in: tpsdiff bisect REL_17_BETA1 master -b select-only");
    }
    g_auto(Invocation) invocation = {0};
    return invocation_begin(&invocation, arguments, error) &&
           spec_read_bisect(invocation.spec, invocation.cache, arguments, error) &&
           invocation_run_new(&invocation, arguments, "bisect", error);
}

const Subcommand bisect_command = {
    .name = "bisect",
    .usage = "GOOD BAD [PATH...]",
    .summary = "Find the commit that changed performance.",
    .examples =
        "GOOD is an ancestor of BAD, and either may be the faster. Commits that touch a PATH "
        "are suspected first. Your checkout is only read.\n\n"
        "Examples:\n"
        "  tpsdiff bisect REL_17_BETA1 master -b select-only -M prepared\n"
        "  tpsdiff bisect HEAD~200 HEAD src/backend/optimizer -f plan.sql\n"
        "  tpsdiff bisect HEAD~50 HEAD -b tpcb-like --metric wal_bytes",
    .options = (const Option *const[]){bisect_options, cell_options, workload_options,
                                       method_options, follow_options, count_options,
                                       verdict_options, output_options, result_option, NULL},
    .run = bisect,
};

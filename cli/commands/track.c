#include "analyzer/strategy.h"
#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/invocation.h"
#include "model/formats/markers.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "spec/options/workload.h"
#include "spec/studies/readers.h"
#include "studies/table.h"

#include <stdio.h>

#define DEFAULT_RESULT "history.tpsdiff"

static const Option track_options[] = {
    {.help = "Which commits:"},
    {"every", 0, "N", "Measure one commit in N (default: 1)"},
    {"daily", 0, NULL, "Measure the last commit of each day"},
    {"reference", 0, "REVISION",
     "Measure them against this (default: as in the last run, or else the first commit)"},
    {"bisect", 0, NULL, "Narrow each step to one commit"},
    {"retry", 0, NULL, "Try again the commits that failed to build or to run"},
    {0},
};

static const Option commit_limit_options[] = {
    {.help = "When to stop, for each commit:"},
    {"rounds", 0, "N", "After this many rounds (default: 6, of 1 s for each side)"},
    {"precision", 0, "PCT", "When the interval is this narrow on either side"},
    {"max-time", 0, "S", "After this many seconds of load"},
    {0},
};

static const Option result_option[] = {
    {"output", 'o', "RESULT", "The history to begin or to add to (default: " DEFAULT_RESULT ")"},
    {0},
};

/* Unlike any other command's, the result is expected to exist. */
static bool read_outputs(const Arguments *arguments, Outputs *outputs, GError **error)
{
    Arguments *others = arguments_new(arguments->arena);
    arguments_override(others, arguments);
    arguments_remove(others, "output");
    if (!outputs_read(others, outputs, error))
        return false;
    const char *named = option_text(arguments, "output");
    outputs->result = named ? named : DEFAULT_RESULT;
    return outputs_are_apart(outputs, error);
}

static bool is_our_page(const char *path)
{
    char start[sizeof PAGE_SIGNATURE] = "";
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool ours = fread(start, 1, sizeof start - 1, file) > 0 && g_str_equal(start, PAGE_SIGNATURE);
    fclose(file);
    return ours;
}

/* A history has one page, which each run brings up to date. */
static void name_page(Arena *arena, Outputs *outputs, bool is_new)
{
    const char *page = outputs_page_beside(arena, outputs->result);
    if (!outputs->page && !is_new && is_our_page(page)) {
        outputs->page = page;
        outputs->force = true;
    }
    outputs_name(arena, outputs, NULL);
}

/* Opens the history if it exists, even under --force. Otherwise the invocation has no store yet. */
static bool open_history(const Arguments *arguments, Invocation *invocation, GError **error)
{
    const char *path = invocation->outputs.result;
    if (store_is_result(path)) {
        invocation->store =
            store_open(path, all_studies, &invocation->spec, &invocation->observations, error);
        if (!invocation->store || invocation->spec->tracking)
            return invocation->store != NULL;
        g_clear_pointer(&invocation->store, store_close);
        g_clear_pointer(&invocation->observations, observations_free);
        g_clear_pointer(&invocation->spec, spec_free);
    }
    invocation_new_spec(invocation, arguments);
    return outputs_check_result(&invocation->outputs, error);
}

/* A new history is made before anything is built, so that a second run meets its lock at once. */
static bool keep_spec(Invocation *invocation, GError **error)
{
    const char *path = invocation->outputs.result;
    if (invocation->store)
        return store_update_spec(invocation->store, invocation->spec, error);
    bool replaces = invocation->outputs.force && g_file_test(path, G_FILE_TEST_EXISTS);
    return (invocation->store = store_create(path, invocation->spec, replaces, error)) != NULL;
}

static bool track(const Arguments *arguments, GError **error)
{
    if (arguments->words->len != 1)
        return fail_usage(error, "track takes one range of commits, such as REL_17_0..master");
    g_auto(Invocation) invocation = {0};
    if (!read_outputs(arguments, &invocation.outputs, error) ||
        !invocation_init(&invocation, error) || !open_history(arguments, &invocation, error))
        return false;
    bool is_new = !invocation.store;
    if (!spec_read_track(invocation.spec, invocation.observations, invocation.cache, arguments,
                         error) ||
        !keep_spec(&invocation, error))
        return false;
    name_page(arguments->arena, &invocation.outputs, is_new);
    if (strategy_is_done(invocation.spec, invocation.observations))
        console_say("There is nothing new to measure.");
    return invocation_run(&invocation, error);
}

const Subcommand track_command = {
    .name = "track",
    .usage = "RANGE",
    .summary = "Keep a branch's history and find its steps.",
    .examples =
        "It follows first parents from the start of RANGE to its end, and measures commits against "
        "one reference build. Run the same command again to add the commits that are new.\n\n"
        "Examples:\n"
        "  tpsdiff track master~200..master --every 10 --bisect\n"
        "  tpsdiff track REL_17_BETA1..origin/master --daily -b tpcb-like -o nightly.tpsdiff",
    .options =
        (const Option *const[]){track_options, cell_options, workload_options, commit_limit_options,
                                method_options, follow_options, count_options, metric_options,
                                verdict_options, output_options, result_option, NULL},
    .run = track,
};

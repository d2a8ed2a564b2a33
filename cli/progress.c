#include "cli/progress.h"

#include "analyzer/studies/compare/counted_rounds.h"
#include "analyzer/studies/compare/groups.h"
#include "analyzer/studies/compare/timing.h"
#include "cli/console.h"
#include "collector/workload/script/program.h"
#include "model/study.h"
#include "model/util/text.h"

#define LEAST_FORETOLD_SECONDS 10

static bool goes_by_the_clock(const Workload *workload)
{
    return workload->steps->len == 0 && workload->transactions == 0 && !workload->command;
}

static bool may_write(const GPtrArray *cells)
{
    foreach_ptr (const Cell, cell, cells) {
        g_autoptr(Program) program = program_new(&cell->workload, NULL);
        if (!program || !program_only_reads(program))
            return true;
    }
    return false;
}

TimeForecast progress_forecast(const Spec *spec)
{
    TimeForecast forecast = {0};
    foreach_ptr (const Cell, cell, spec->cells)
        if (!goes_by_the_clock(&cell->workload))
            return forecast;
    g_autoptr(Observations) none = observations_new();
    RoundIndex *index = round_index_new(none->arena, spec, none);
    for (guint group = 0; group < spec->groups->len; group++) {
        RoundRequest first = group_next(none->arena, index, group);
        forecast.load_seconds += expected_load_seconds(spec, &first);
        forecast.clock_seconds += expected_clock_seconds(spec, &first, may_write(first.cells));
    }
    return forecast;
}

static void foretell(const Spec *spec)
{
    TimeForecast forecast = progress_forecast(spec);
    g_autofree char *clock = text_duration(forecast.clock_seconds);
    if (forecast.clock_seconds >= LEAST_FORETOLD_SECONDS)
        console_say("This should take about %s, apart from building and loading", clock);
}

/*
 * Among several pairs or steps the request has the least certain, which is another from round to
 * round. Only its width says the same thing each time.
 */
static void append_answer_so_far(GString *line, const Spec *spec, const RoundRequest *request)
{
    Estimate pct = request->so_far.change.pct;
    if (!(pct.half_width < 100))
        return;
    int decimals = pct.half_width < 0.05 ? 3 : 1;
    const Workload *workload = &list_at(const Cell, request->cells, 0)->workload;
    if (spec->experiment || request->cells->len > 2 || workload->steps->len > 0)
        g_string_append_printf(line, ", widest interval so far ±%.*f%%", decimals, pct.half_width);
    else
        g_string_append_printf(line, ", change in %s so far %+.*f%% ±%.*f",
                               request->so_far.quantity->label, decimals, pct.value, decimals,
                               pct.half_width);
}

void progress_announce(Progress *progress, const Spec *spec, const RoundRequest *request)
{
    if (request->number == 0 && !spec->study->adaptive && !spec->study->attached && !spec->slurm)
        foretell(spec);
    guint last_heading = progress->heading_hash;
    progress->heading_hash = request->heading ? g_str_hash(request->heading) : 0;
    if (request->heading) {
        if (progress->heading_hash != last_heading)
            console_say("%s", request->heading);
    } else if (progress->rounds == 0 || request->sound_so_far == 0) {
        const char *workload = list_at(const Cell, request->cells, 0)->workload.label;
        if (spec->groups->len > 1)
            console_say("Measuring %s (%u of %u)", workload, request->group + 1, spec->groups->len);
        else
            console_say("Measuring %s", workload);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "  round %d", request->sound_so_far + 1);
    append_answer_so_far(line, spec, request);
    gint64 now_us = g_get_monotonic_time();
    if (progress->rounds == 0) {
        progress->since_us = now_us;
    } else {
        double round_seconds = (now_us - progress->since_us) / 1e6 / progress->rounds;
        g_autofree char *left = text_duration(request->seconds_left > 0 && !spec->slurm
                                                  ? request->seconds_left
                                                  : round_seconds * request->rounds_left);
        g_string_append_printf(line, ", about %s left", left);
    }
    progress->rounds++;
    console_status("%s", line->str);
}

/* Makes a stored Spec ready for more rounds. */
#include "spec/studies/readers.h"

#include "analyzer/strategy.h"
#include "model/observed/edition.h"
#include "model/secrets/concealment.h"
#include "model/study.h"
#include "model/tracking.h"
#include "spec/options/method.h"
#include "spec/track/update.h"
#include "spec/user_file.h"

/* A history's earlier segments get no new rounds, so only the current one is checked. */
static bool check_edition(const Spec *spec, const Observations *observations, const char *path,
                          GError **error)
{
    const TrackingSpec *tracking = spec->tracking;
    if (strategy_is_done(spec, observations) || !edition_matters(spec) ||
        !edition_has_other_rounds(observations->rounds) ||
        (tracking &&
         conditions_have_current_edition(tracking_current_segment(tracking)->conditions)))
        return true;
    fail_usage(error, "%s has rounds of a release that measured in another way", path);
    with_detail(error,
                "What data and libpq each build gets, and how commands are run, have changed. "
                "Old and new rounds together would describe neither way.");
    if (tracking)
        return with_hint(error, "Run its tpsdiff track command again, which begins a new segment.");
    return with_hint(error, "Run its command again for a new result, or resume it with the release "
                            "that began it. tpsdiff report still shows it.");
}

/* New limits replace the old. The user has seen the answer, which intervals must allow for. */
static bool change_limits(Spec *spec, const Observations *observations, const Arguments *arguments,
                          GError **error)
{
    if (!limit_options_read(arguments, &spec->limits, error))
        return false;
    spec->extended |= observations->rounds->len > 0;
    if (!strategy_is_done(spec, observations))
        return true;
    fail_usage(error, "%s has reached those limits already",
               list_at(const char, arguments->words, 0));
    return with_hint(error, "They count what it holds, so ask for more than that.");
}

bool spec_read_resume(Spec *spec, const Observations *observations, const Arguments *arguments,
                      bool *changed, GError **error)
{
    const char *path = arguments->words->pdata[0];
    if (spec->study->attached) {
        fail_usage(error,
                   "%s is a recording, and the server that it watched cannot be taken up again",
                   path);
        return with_hint(error,
                         "Make another with tpsdiff record: tpsdiff diff takes several a side.");
    }
    Spec stored = *spec;
    bool searches_more = spec->review && option_given(arguments, "max-time");
    Arguments *limits = arguments_new(arguments->arena);
    limits->words = arguments->words;
    arguments_override(limits, arguments);
    if (searches_more)
        arguments_remove(limits, "max-time");
    bool new_limits = limit_options_given(limits);
    if ((searches_more && !spec_read_search_time(spec, arguments, error)) ||
        (new_limits && !change_limits(spec, observations, limits, error)) ||
        !check_edition(spec, observations, path, error) ||
        !slurm_options_read(arguments, spec, error))
        return false;
    verdict_options_read(arguments, spec);
    *changed = searches_more || new_limits || spec->slurm != stored.slurm ||
               spec->allow_different_work != stored.allow_different_work;
    return true;
}

/* A result knows piped SQL only by its digest. This gives it the content of a file that matches. */
static bool supply(InitFile *file, const GPtrArray *given)
{
    foreach_ptr (const InitFile, offered, given) {
        if (!g_str_equal(offered->digest, file->digest))
            continue;
        file->content = offered->content;
        file->path = offered->content ? file->path : offered->path;
        return true;
    }
    return false;
}

/* A history's earlier segments run no more. */
static bool is_needed(const Spec *spec, const Cell *cell)
{
    return !spec->tracking || cell == tracking_current_segment(spec->tracking)->reference;
}

bool spec_read_unstored(Spec *spec, const Arguments *arguments, GError **error)
{
    if (!conceal_read_secrets(spec, error))
        return false;
    const GPtrArray *paths = option_list(arguments, "init");
    GPtrArray *given = arena_list(arguments->arena);
    foreach_ptr (const char, path, paths) {
        InitFile *file = user_file_read_init(spec->arena, path, &(Blob){0}, error);
        if (!file)
            return false;
        g_ptr_array_add(given, file);
    }
    foreach_ptr (const Cell, cell, spec->cells) {
        foreach_ptr (InitFile, file, cell->workload.data.init) {
            if (!file->piped || supply(file, given) || !is_needed(spec, cell))
                continue;
            fail_usage(error, "more rounds need the SQL that was piped to --init");
            with_detail(error, "The result holds only its SHA-256, %s.", file->digest);
            return with_hint(error,
                             "Give the very same bytes again, with --init FILE or --init -.");
        }
    }
    return true;
}

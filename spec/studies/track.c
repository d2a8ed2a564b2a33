/* Each run of track brings its history's Spec up to date with the branch and the options. */
#include "spec/studies/readers.h"

#include "spec/track/update.h"
#include "studies/table.h"

#include <string.h>

#define DEFAULT_ROUNDS 6

/* The reference is the one that is named, or else the last run's, or else the first commit. */
static bool read_reference(const Arguments *arguments, const Git *repository, const Spec *spec,
                           TrackingUpdate *update, GError **error)
{
    const char *named = option_text(arguments, "reference");
    g_autofree char *hash = named ? repository_resolve(repository, named, error) : NULL;
    if (named && !hash)
        return false;
    if (!named && spec->tracking) {
        const Cell *last = tracking_current_segment(spec->tracking)->reference;
        hash = repository_resolve(repository, last->build.source.commit, NULL);
    }
    const ListedCommit *first = update->branch.commits->pdata[update->branch.range_start];
    const Commit *commit =
        hash ? repository_commit(repository, spec->arena, hash, error) : &first->commit;
    if (!commit)
        return false;
    update->reference =
        (ListedCommit){.commit = *commit,
                       .short_hash = arena_printf(spec->arena, "%.*s",
                                                  (int)strlen(first->short_hash), commit->hash),
                       .touches_paths = true};
    return true;
}

static bool read_model(Spec *spec, const Cache *cache, const Arguments *arguments,
                       const Git *repository, TrackingUpdate *update, GError **error)
{
    const GPtrArray *commits = update->branch.commits;
    const char *const *ends =
        ARGV(update->reference.commit.hash, list_at(const ListedCommit, commits, 0)->commit.hash,
             list_at(const ListedCommit, commits, commits->len - 1)->commit.hash);
    return history_read_options(spec, cache, arguments, repository, ends,
                                (Limits){.rounds = DEFAULT_ROUNDS}, &update->model, error);
}

/* A history keeps only its own metric's figures, so it cannot change to another. */
static bool keep_metric(Spec *spec, const char *stored, GError **error)
{
    if (!spec->tracking)
        return true;
    if (spec->metric && g_strcmp0(spec->metric, stored) != 0) {
        fail_usage(error, "this history is about %s, and not about %s", stored ? stored : "speed",
                   spec->metric);
        return with_hint(error, "Keep another history for that, with another --output.");
    }
    spec->metric = stored;
    return true;
}

bool spec_read_track(Spec *spec, const Observations *observations, const Cache *cache,
                     const Arguments *arguments, GError **error)
{
    spec->study = &study_track;
    TrackingUpdate update = {.every = !option_given(arguments, "daily"),
                             .force = option_given(arguments, "force")};
    /* These do not carry over from the last run. */
    spec->command_line = arena_string(spec->arena, arguments->command_line);
    g_ptr_array_set_size(spec->notes, 0);
    spec->slurm = NULL;
    spec->allow_different_work = false;
    const char *stored_metric = spec->metric;
    Git repository;
    if (!options_exclude(arguments, "every", "daily", error) ||
        !option_integer(arguments, "every", 1, G_MAXINT, &update.every, error) ||
        !history_find_repository(spec, cache, arguments, &repository, error) ||
        !branch_read(arguments, &repository, arguments->words->pdata[0], spec, &update.branch,
                     error) ||
        !read_reference(arguments, &repository, spec, &update, error) ||
        !read_model(spec, cache, arguments, &repository, &update, error) ||
        !keep_metric(spec, stored_metric, error) ||
        !(update.conditions = conditions_find(cache, spec, &update.model, error)))
        return false;
    dict_printf(update.conditions, CONDITION_REFERENCE, "%.12s", update.reference.commit.hash);
    TrackingSpec *tracking = segments_update(spec, observations, &update, error);
    if (!tracking)
        return false;
    tracking->bisect = option_given(arguments, "bisect");
    if (option_given(arguments, "retry"))
        tracking->retry_from = (int)observations->rounds->len;
    return true;
}

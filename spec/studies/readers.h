/*
 * From each measuring command's options to its checked Spec. Unless it says otherwise, a reader
 * fills in an empty Spec, which owns all that is added, and which is of no use after a failure.
 */
#pragma once

#include "collector/process/cache.h"
#include "model/observed/observations.h"
#include "spec/options/arguments.h"

/* `outputs` are the absolute paths of the files to be written, which are no part of a checkout. */
bool spec_read_compare(Spec *spec, const Cache *cache, const Arguments *arguments,
                       const GPtrArray *outputs, GError **error);

/* The same, for a review. */
bool spec_read_review(Spec *spec, const Cache *cache, const Arguments *arguments,
                      const GPtrArray *outputs, GError **error);
/* Gives a review the survey's workload, which results do not store. */
bool spec_read_survey(Spec *spec, const Cache *cache, GError **error);
/* In a review, --max-time is that of the search. */
bool spec_read_search_time(Spec *spec, const Arguments *arguments, GError **error);

/* The text of a recipe or a file. It lives in `arena`, or longer. */
const Blob *experiment_find_text(Arena *arena, const char *word, GError **error);
/* `text` is that of the first word. */
bool spec_read_experiment(Spec *spec, const Cache *cache, const Arguments *arguments,
                          const Blob *text, GError **error);

/* The words are GOOD BAD [PATH...]. */
bool spec_read_bisect(Spec *spec, const Cache *cache, const Arguments *arguments, GError **error);

/* The word is a build. */
bool spec_read_calibrate(Spec *spec, const Cache *cache, const Arguments *arguments,
                         GError **error);

/* The words, if any, are the command that makes the load. */
bool spec_read_record(Spec *spec, const Arguments *arguments, GError **error);

/* The word is a range. The Spec is empty, or is a stored history that has these observations. */
bool spec_read_track(Spec *spec, const Observations *observations, const Cache *cache,
                     const Arguments *arguments, GError **error);

/*
 * The word is the result that the Spec and the observations came from. Refuses one that can take no
 * more rounds, applies the options, and sets `changed` if the Spec must be stored again.
 */
bool spec_read_resume(Spec *spec, const Observations *observations, const Arguments *arguments,
                      bool *changed, GError **error);

/* Gives a stored Spec back what results leave out: its secrets, and SQL piped to --init. */
bool spec_read_unstored(Spec *spec, const Arguments *arguments, GError **error);

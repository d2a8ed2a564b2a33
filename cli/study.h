/* What compare and resume share: measure until done, keep each round, and give the answer. */
#pragma once

#include "cli/outputs.h"
#include "collector/process/cache.h"
#include "store/store.h"

typedef struct {
    Guardian *guardian;
    Cache *cache;
    Spec *spec;
    Observations *observations;
    Store *store; /* made when it is needed, if it is NULL */
    bool made_result;
    guint stored_rounds; /* the first so many of the observations */
    Outputs outputs;
} Study;

/* Starts the guardian and opens the cache. Call it before any thread or result exists. */
bool study_init(Study *study, GError **error);
void study_clear(Study *study);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)

/* Gives it an empty Spec to be filled in, and no rounds. */
Spec *study_begin(Study *study, const Arguments *arguments);

/* Creates the result before anything is measured, unless it would replace a file. */
bool study_reserve(Study *study, GError **error);
/* Removes a result that study_reserve created. */
void study_release(Study *study);

/* Stores the rounds that are not stored yet. */
bool study_store_rounds(Study *study, GError **error);

/* Takes the secrets out of the Spec first, so nothing can be measured afterwards. */
Findings *study_analyze(Study *study);

/* Reports the finished rounds even if it fails or is interrupted. */
bool study_run(Study *study, GError **error);

/* The same after study_begin. Files that the user did not name are named after `stem`. */
bool study_run_new(Study *study, const Arguments *arguments, const char *stem, GError **error);

/* Whether an earlier process left jobs on Slurm, which even a finished study must wind down. */
bool study_has_jobs(const Study *study);

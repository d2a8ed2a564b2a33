/*
 * What one job is to do, and the files of its directory, which are its only channel to the
 * submitting process. What is returned lives in the arena that was passed.
 */
#pragma once

#include "analyzer/round_request.h"
#include "model/util/error.h"

#define JOB_REQUEST_FILE "order"
#define JOB_SPEC_FILE "study.tpsdiff" /* the Spec, and the last round of these cells if any */
#define JOB_LOG_FILE "log"
#define JOB_BUILT_FILE "built" /* appears when a job without rounds has succeeded */

enum { JOB_MOST_ROUNDS = 64 };

typedef struct {
    Key spec_id;
    GArray *cells; /* guint: their indexes */
    guint group;
    const char *purpose;
    const GPtrArray *known_installs; /* as in a RoundRequest */
    RoundLength length;              /* only its first round has an old age */
    int first;  /* it numbers its rounds from here, which seeds them and balances their orders */
    int rounds; /* 0 to build the cells and no more */
} JobRequest;

JobRequest job_request_new(Arena *arena, const Spec *spec, const RoundRequest *request, int rounds);

bool job_request_write(const JobRequest *job, const char *directory, GError **error);
bool job_request_read(Arena *arena, const char *directory, JobRequest *job, GError **error);

/* The request's cells, or NULL if it is for another Spec. */
GPtrArray *job_request_cells(Arena *arena, const JobRequest *job, const Spec *spec);

/* A result leaves out SQL that came through a pipe, so the job's directory has a private copy. */
bool job_write_piped(const GPtrArray *cells, const char *directory, GError **error);
void job_find_piped(Arena *arena, const GPtrArray *cells, const char *directory);

/* The name of the file with a job's round at this position. It is published by a rename. */
const char *job_round_file(Arena *arena, int position);

/* Whether a job stops after this round: it broke, or there was nothing to measure. */
bool job_ends_with(const Round *round);

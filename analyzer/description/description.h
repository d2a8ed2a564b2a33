/* Gathers what it takes to repeat a study, from a Spec and rounds whose secrets are concealed. */
#pragma once

#include "model/findings/description.h"
#include "model/observed/observations.h"
#include "model/spec.h"

const Description *description_find(Arena *arena, const Spec *spec,
                                    const Observations *observations);

/* files.c: appends to a list of QuotedFile those of the workload that it lacks. */
void description_quote_files(Arena *arena, GPtrArray *files, const Workload *workload);

/* gist.c: the definitions in long SQL, or else its first statements, and a count of the others. */
const char *sql_gist(Arena *arena, const char *sql);

/* What a reader needs to repeat a study without its result. It lives in the arena of its Findings.
 */
#pragma once

#include "model/util/arena.h"

#include <stdbool.h>

/* One aspect of the study, such as its builds, with each value that its cells had. */
typedef struct {
    const char *name;
    GPtrArray *values; /* strings; never empty */
} DescriptionRow;

/* A script, an init file, or the steps of a workload. */
typedef struct {
    const char *name;
    const char *text; /* all of it, or its gist; NULL if the result does not hold it */
    bool is_cut;
    guint lines; /* of the whole */
} QuotedFile;

typedef struct Description {
    GPtrArray *rows;  /* DescriptionRow */
    GPtrArray *files; /* QuotedFile, no two of which are alike */
} Description;

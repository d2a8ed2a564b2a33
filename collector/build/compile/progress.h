/* Tells how far a build has come, and how long the rest may take. */
#pragma once

#include "collector/build/compile/build_system.h"

typedef struct {
    gint64 began_at; /* in seconds since 1970 */
    int done;        /* files that were compiled, linked or generated */
    int total;       /* 0 while it is not known */
} BuildProgress;

/* Brings `done` and `total` up to date, while the command runs. */
typedef void (*ProgressReader)(const BuildDirectory *build, BuildProgress *progress);

/* As build_log_run. */
bool build_with_progress(const BuildDirectory *build, Launch launch, ProgressReader read,
                         GError **error);

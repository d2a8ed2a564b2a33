/* A log in the cache, which takes all the output of a build's commands. */
#pragma once

#include "collector/process/cache.h"
#include "collector/process/child.h"

/* A regular expression for how ninja counts its steps: those done, and all. */
#define NINJA_STATUS "(?m)^\\[(\\d+)/(\\d+)\\] "

typedef struct BuildLog BuildLog;

/* Empties any earlier log of that name, so the caller must hold a lock that covers `name`. */
BuildLog *build_log_open(const Cache *cache, const char *name, GError **error);
void build_log_close(BuildLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildLog, build_log_close)

/* A failure has the lines that matter as its detail, and the log's path in its hint. */
bool build_log_run(BuildLog *log, Launch launch, GError **error);

/* The same in two steps. The caller frees the child. */
Child *build_log_start(BuildLog *log, Launch launch, GError **error);
bool build_log_wait(BuildLog *log, Child *child, GError **error);

/* What the last command has said so far. The caller frees it. */
char *build_log_output(const BuildLog *log);

/*
 * Whether a build_log_run error is the source's fault: it does not compile, or a patch does not
 * apply. A failure from a lack of memory or space, or from a signal, might not recur.
 */
bool build_log_blames_source(const GError *error);

/* Reads other tools' files, whose formats it tells by their content. */
#pragma once

#include "model/observed/imported.h"
#include "model/util/error.h"

/*
 * The path "-" is standard input. Functions and stacks are interned in `symbols`, which must
 * outlive the result. The caller frees the result. For perf.data it starts a guardian, so call it
 * before any thread exists.
 */
Imported *import_file(const char *path, Symbols *symbols, GError **error);

/* As import_file, from a descriptor that stays the caller's. */
Imported *import_descriptor(int fd, const char *name, Symbols *symbols, GError **error);

/* What pgbench or sysbench says of its own run. All but the latency are above zero. */
typedef struct {
    double transactions; /* that succeeded */
    double seconds;
    double tps;        /* transactions / seconds */
    double latency_ms; /* the mean; NAN if it is not given */
    bool rate_limited; /* tps is then the user's choice, and latency is the measure */
} ClientFigures;

/* Whether `output`, amid any other text, tells of exactly one run, and that one was not aborted. */
bool client_figures_read(const char *output, ClientFigures *figures);

/*
 * pgbench writes a log for each thread: NAME.PID, NAME.PID.1 and so on. This joins those of one run
 * into the first of them, and removes the others from `files`, an array of Imported that owns them.
 */
void import_join_thread_logs(GPtrArray *files);

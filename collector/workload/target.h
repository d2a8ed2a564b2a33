/* One workload aimed at one server: what all of its clients share. */
#pragma once

#include "collector/server/server.h"
#include "collector/workload/script/program.h"

typedef struct {
    const Workload *workload;
    const Program *program;
    Server *server;
    Guardian *guardian;
    guint64 seed; /* the same for every server of a round */

    /* A driver process has these in place of the server and the guardian. */
    const char *conninfo;
    int main_socket;
} Target;

PGconn *target_connect(const Target *target, GError **error);

/* Runs a script's shell command, and returns its standard output. Any thread may. */
GString *target_run_shell(const Target *target, const char *command, GError **error);

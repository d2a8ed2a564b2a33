/* One workload and the server that it runs on: what all of its clients share. */
#pragma once

#include "collector/server/server.h"
#include "collector/workload/script/program.h"

#include <stdatomic.h>

typedef struct {
    const Workload *workload;
    const Program *program;
    Server *server;
    Guardian *guardian;
    guint64 seed; /* the same for every server of a round */
    /*
     * Its work is to repeat exactly: one transaction at a time, on one thread, each statement sent
     * once its backend sleeps, and random() seeded.
     */
    bool lockstep;
    bool reads_figures; /* a command's output is searched for its client's summary */
    GArray
        *backends; /* unless NULL, gets the backend's pid_t of each client that stays connected */
    const atomic_bool *slice_is_over; /* unless NULL, another thread ends each slice by this */

    /* A driver process has these in place of the server and the guardian. */
    const char *conninfo;
    int main_socket;
} WorkloadTarget;

/* The caller closes it. */
PGconn *target_connect(const WorkloadTarget *target, GError **error);

/* Runs a script's shell command, from any thread. The caller frees the output that it returns. */
GString *target_run_shell(const WorkloadTarget *target, const char *command, GError **error);

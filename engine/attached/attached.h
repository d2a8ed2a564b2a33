/* The executor that only watches: a round is one recording of a server that is already running. */
#pragma once

#include "collector/probes/attached/session.h"
#include "engine/executor.h"

/* Which running server to record, how to log in, and what to run meanwhile. None of it is stored,
 * so no result can make us attach, connect or run anything. */
typedef struct {
    const char *data_dir; /* with neither this nor a pid, the login says which server */
    pid_t pid;
    Login login;
    const char *const *command; /* to run in each round, which ends with it; or NULL */
    bool debuginfod;
} AttachRequest;

/*
 * Finds the server, and names the Spec's one cell after it. A round lasts `round_seconds` unless
 * that is 0. A signal ends it early, and it is kept. Free it with executor_free.
 */
Executor *attached_executor_new(Guardian *guardian, const AttachRequest *request, Spec *spec,
                                Observations *observations, GError **error);

/* What server.c, access.c, lifecycle.c and explain.c share. */
#pragma once

#include "collector/process/child.h"
#include "model/spec.h"

struct Server {
    Arena *arena;
    Guardian *guardian;
    Launch launch;
    Child *postmaster;
    GQueue successors; /* Child: held postmasters, one for each later start */
    const char *data_path;
    const char *pid_file;
    const char *socket_directory;
    GPtrArray *environment;
    int log;
    bool passing_backends;

    /* These are access.c's. */
    Transport transport;
    const char *conninfo;        /* for our own connections, which always use the Unix socket */
    const char *client_conninfo; /* for the workload's */
    const char *password;        /* NULL unless clients need one */
    int rules;                   /* its pg_hba.conf, if they do */
};

/* access.c */

/* Decides how the server is reached, and adds to its settings and its clients' environment. */
bool access_prepare(struct Server *server, const Cell *cell, Dict *settings, GError **error);

/* Once it is ready: sets the password, and only then lets in those who know it. */
bool access_admit_clients(struct Server *server, GError **error);

/* One running PostgreSQL, which no other user can log in to: see access.c. */
#pragma once

#include "collector/build/build.h"

#include <libpq-fe.h>
#include <sched.h>

#define DATABASE_NAME "tpsdiff"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGconn, PQfinish)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

typedef struct Server Server;

/*
 * Forks the postmaster, with the cell's settings and room for its connections, and holds it before
 * its exec so that a sampler can attach. `cpus` may be NULL.
 */
Server *server_new(const Cache *cache, const Install *install, const char *data_path,
                   const Cell *cell, const cpu_set_t *cpus, GError **error);

bool server_release(Server *server, GError **error);
bool server_await_ready(Server *server, GError **error);

/* Stops it cleanly, so that its data can be used again. */
bool server_shut_down(Server *server, GError **error);

/* Stops it at once if it still runs. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

pid_t server_pid(const Server *server);
bool server_has_ended(const Server *server, int timeout_ms); /* or does within the time */
const char *server_data_path(const Server *server);
int server_log_descriptor(const Server *server); /* for server_log.h */

/* Whether its workload's backends come and go, as under -C or a command. */
bool server_has_passing_backends(const Server *server);
void server_set_passing_backends(Server *server, bool passing);

/* Removes libpq's PG* variables from our environment. Call it before any thread exists. */
void server_forget_environment(void);

/* NAME=VALUE for a child that should find this server and its build's programs; ends with NULL. */
const char *const *server_environment(const Server *server);

/*
 * Runs a shell command of the user's, as the user and with that environment. Returns its output,
 * which the caller frees.
 */
GString *shell_run(Guardian *guardian, const Server *server, const char *directory,
                   const char *command, GError **error);

/* A blocking connection to DATABASE_NAME, which drops notices. The caller closes it. */
PGconn *server_connect(Server *server, GError **error);

/* As server_connect, to any database and with libpq's `options`, such as "-c jit=off". */
PGconn *server_connect_with(Server *server, const char *database, const char *options,
                            GError **error);

/* As server_connect, but as the workload's clients do: by the cell's transport. */
PGconn *server_connect_client(Server *server, GError **error);

/* For connecting from a process that has no Server, and so cannot explain a failure. */
const char *server_conninfo(const Server *server);
const char *server_client_conninfo(const Server *server);
PGconn *conninfo_connect(const char *conninfo, const char *database, const char *options,
                         GError **error);

/* Adds to an error what the log says went wrong, and where it crashed or hangs. Returns false. */
bool server_explain(const Server *server, GError **error);

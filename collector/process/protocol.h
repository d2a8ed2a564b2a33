/* What passes between the main process and the guardian, and the guardian's own parts. */
#pragma once

#include "collector/process/channel.h"
#include "collector/process/os_user.h"

typedef enum {
    REQUEST_SPAWN,            /* SPAWN_TYPE with SPAWN_FDS descriptors; the answer is the pid */
    REQUEST_SIGNAL,           /* (ii): pid, signal */
    REQUEST_MAKE_DIRECTORY,   /* ay: path */
    REQUEST_REMOVE_DIRECTORY, /* ay: path */
} GuardianRequest;

/* argv, environment, directory, CPU mask, whether to become the worker, stop signal, dumps_core,
 * address_seed */
#define SPAWN_TYPE "(aayaayayaybibu)"
/* The same type, as g_variant_new and g_variant_get are told to convert it. */
#define SPAWN_TO_BUILD "(^aay^aay^ay@aybibu)"
#define SPAWN_TO_READ "(^aay^aay^&ay@aybibu)"

enum {
    SPAWN_INPUT,
    SPAWN_OUTPUT,
    SPAWN_ERRORS,
    SPAWN_GATE,   /* the child waits for a byte here, and sends back errno if it cannot start */
    SPAWN_STATUS, /* the guardian writes the wait status here */
    SPAWN_FDS
};
G_STATIC_ASSERT(SPAWN_FDS <= MESSAGE_FDS);

/* The guardian's main function. */
G_NORETURN void guardian_serve(int socket, const OsUser *worker);

/* In a child that the guardian has just forked. */
G_NORETURN void guardian_exec(const Message *spawn, const OsUser *worker, pid_t guardian);

/* Kills and reaps every descendant. */
void sweep_processes(void);

/* Removes one of our directories, and the shared memory of any server that died in it. */
void sweep_directory(const char *path, const OsUser *worker);

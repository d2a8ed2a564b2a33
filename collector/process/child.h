/* Child processes, all started by the guardian from an argument vector. */
#pragma once

#include "collector/process/guardian.h"

#include <sched.h>

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Every member but argv may be left out. */
typedef struct {
    const char *const *argv;
    /*
     * A child runs as the worker, with PATH and little else of our environment, so that neither
     * PGHOST nor CFLAGS changes what is measured. One that reads the user's files runs as the
     * invoker instead, with all of it. The locale is always C.
     */
    bool as_invoker;
    const char *const *environment; /* more NAME=VALUE; a bare NAME removes it */
    const char *directory;          /* by default, / */
    int input;                      /* descriptors; 0 stands for /dev/null */
    int output;
    int errors;
    const cpu_set_t *cpus;
    int stop_signal; /* by default, SIGTERM */
    bool dumps_core; /* if the system puts cores in the working directory, which must be ours */
    guint32 address_seed; /* unless 0, it decides the addresses that the kernel would draw */
    bool uninterruptible; /* it starts and is waited for even after Ctrl-C, as cleaning up must */
} Launch;

typedef struct Child Child;

/* The caller frees the child, which stops it. */
Child *child_start(Guardian *guardian, const Launch *launch, GError **error);

/* child_start in two steps, for callers that must attach to the pid before the program begins. */
Child *child_start_held(Guardian *guardian, const Launch *launch, GError **error);
bool child_release(Child *child, GError **error);

pid_t child_pid(const Child *child);

/* Whether it ends within the time. */
bool child_has_ended(Child *child, int timeout_ms);

/* Fails unless it exits with status 0, saying for example "make exited with status 2". */
bool child_wait(Child *child, GError **error);

void child_signal(Child *child, int number);

/* Stops it if it still runs: by its stop signal, then by force. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* Starts a child and waits. Unless `errors` is set, the end of its stderr is a failure's detail. */
bool child_run(Guardian *guardian, const Launch *launch, GError **error);

/* As child_run, and returns the standard output, which the caller frees. */
GString *child_capture(Guardian *guardian, const Launch *launch, GError **error);

/* Whether the worker passes a `test` such as -x on the path. It often cannot enter root's home. */
bool worker_can(Guardian *guardian, const char *test, const char *path);

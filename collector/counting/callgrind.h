/* One server under callgrind: how to start it, and how to begin and end a count. */
#pragma once

#include "collector/process/guardian.h"

#include <sys/types.h>

/* Fails, with the command that would mend it, unless valgrind is installed. */
bool callgrind_check(GError **error);

typedef struct Callgrind Callgrind;

/*
 * Makes the directory for a server's counts. If the server is to be started again during a count,
 * it must be instrumented `from_start`, which is slower. Free it after the server has stopped.
 */
Callgrind *callgrind_new(Guardian *guardian, bool from_start, GError **error);
void callgrind_free(Callgrind *callgrind);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Callgrind, callgrind_free)

/* The words that go before the server's program, and then NULL. */
const char *const *callgrind_command(const Callgrind *callgrind);

/* For the postmaster and all its children. A postmaster that has stopped is no error. */
bool callgrind_begin(Callgrind *callgrind, pid_t postmaster, GError **error);

/* Returns the paths of the files that hold the count, which last until the next begins. */
const GPtrArray *callgrind_end(Callgrind *callgrind, pid_t postmaster, GError **error);

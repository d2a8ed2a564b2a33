/* Errors of the user's shell commands while loading, after which psql still exits with status 0. */
#pragma once

#include "collector/server/server.h"

#define ALLOWING_ERRORS                                                                            \
    "To allow errors, begin the command with: exec 2>/dev/null; "                                  \
    "export PSQLRC=/dev/null PGOPTIONS='-c log_min_messages=fatal';"

/* How far the server's log has got. */
gint64 unreported_mark(const Server *server);

/* Fails if the server has logged an error since the mark, or a client has `said` one. */
bool unreported_check(const Server *server, gint64 mark, const char *said, GError **error);

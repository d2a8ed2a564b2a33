/*
 * Reads a test's psql script into the statements that it would send. Commands that need an answer
 * from the server, such as \if and \d, are passed over, and \gset sets no variable.
 */
#pragma once

#include "model/sql/statement.h"
#include "model/util/dict.h"

typedef struct {
    const char *file;
    const char *text;
    GHashTable *data; /* "data/NAME" -> its text, for COPY from the suite's own files; or NULL */
    const Dict *variables; /* that are set at its start; or NULL */
} PsqlScript;

/* Appends a SqlStatement, in `arena`, for each. The first begins a session. */
void psql_script_read(Arena *arena, const PsqlScript *script, GPtrArray *statements);

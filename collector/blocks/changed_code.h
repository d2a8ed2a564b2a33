/* The functions whose machine code differs between two instrumented builds. */
#pragma once

#include "collector/build/build.h"
#include "model/sql/statement.h"

typedef struct {
    const char *name; /* without the compiler's suffixes */
    const char *file; /* of its source, without the directory */
    bool is_static;
    Key code;         /* of its instructions, of what they refer to, and of the constants there */
    GPtrArray *names; /* of the variables and functions that it refers to; interned */
} CompiledFunction;

/* "FILE:NAME" -> CompiledFunction, for all object files below a directory. It lives in `arena`. */
GHashTable *compiled_functions_read(Arena *arena, const char *directory);

/* Those of `new` that `base` lacks or has in another form, sorted by file and name. */
GPtrArray *compiled_functions_changed(Arena *arena, GHashTable *base, GHashTable *new);

/* Appends some of the direct callers of these functions to them. Returns an array of Call. */
GArray *compiled_functions_add_callers(Arena *arena, GHashTable *all, GPtrArray *functions);

/* Whether any of them is from a source file with this path's name. */
bool compiled_functions_have_file(GHashTable *functions, const char *path);

/* An array of WatchedRange: where these functions lie in the server and in its libraries. */
GArray *compiled_functions_locate(Arena *arena, const GPtrArray *functions, const Install *install);

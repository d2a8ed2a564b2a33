/* How this machine compiles a BuildSpec: the build system, the compiler, and what they are told. */
#pragma once

#include "collector/build/compile/build_system.h"
#include "model/spec.h"

typedef struct {
    const BuildSystem *system;
    const char *version; /* the first line of the compiler's --version */
    const char *cflags;
    GPtrArray *options;   /* the user's, after those that leave out the libraries we lack */
    GPtrArray *arguments; /* all that the system's `configure` gets */
    bool server_only;     /* as in BuildSpec, if the system heeds it */
} Toolchain;

/* Fails if a tool that PostgreSQL needs is missing. The result lives in `arena`. */
const Toolchain *toolchain_find(const Cache *cache, Arena *arena, const BuildSpec *spec,
                                GError **error);

/* A developer's own build directory, of meson or of configure. It is only read. */
#pragma once

#include "model/util/arena.h"
#include "model/util/error.h"

typedef struct {
    const char *source; /* the directory that it was configured from */
    const char *system; /* as in BuildSpec */
    GPtrArray *options; /* for BuildSpec's `configure`: they give the same code and features */
    /* Of meson's, the names of those that PostgreSQL declares, and another commit may lack. */
    GPtrArray *declared;
} UserBuild;

/* Whether it is a build directory apart from its source. */
bool user_build_is_at(const char *directory);

/* It also takes a source that was configured in place. The result lives in `arena`. */
const UserBuild *user_build_read(Arena *arena, const char *directory, GError **error);

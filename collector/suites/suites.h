/* The SQL tests that a source tree has, and the modules that a change to it touches. */
#pragma once

#include "collector/process/cache.h"
#include "model/sql/statement.h"
#include "model/util/arena.h"

typedef struct {
    GPtrArray *paths;   /* of the files that were added or edited */
    GPtrArray *modules; /* those of contrib among them that both trees build unconditionally */
} SourceChange;

/* Trees are those of the cache's git store. All that is returned lives in `arena`. */
const SourceChange *source_change_find(const Cache *cache, Arena *arena, const char *base_tree,
                                       const char *new_tree, GError **error);

/*
 * A list of SqlStatement: the regression suite, PL/pgSQL's, and those of the `modules` that are in
 * contrib, each in its schedule's order and followed by any other tests that the change has.
 */
GPtrArray *suites_read(const Cache *cache, Arena *arena, const char *tree,
                       const SourceChange *change, const GPtrArray *modules, GError **error);

/* Runs a test suite on an instrumented server. */
#pragma once

#include "collector/blocks/counted_server.h"

/* What is returned lives in `arena`, which no other thread may use meanwhile. */

/* Runs all on a fresh server. `incidents` gets, by SqlStatement, what was said of each crash. */
Replay *replay_run(Arena *arena, const CountedBuild *build, const GPtrArray *statements,
                   GHashTable *incidents, GError **error);

/* The cache's name for such a replay, which the caller frees. */
char *replay_key(const CountedBuild *build, const GPtrArray *statements);
/* NULL unless the cache's entry holds a whole one. */
Replay *replay_load(Arena *arena, const LockedCacheEntry *entry, guint statements, guint functions);
bool replay_save(const Replay *replay, LockedCacheEntry *entry, GError **error);

/* Counts one grown statement on an instrumented server. */
#pragma once

#include "collector/blocks/counted_server.h"

/* What is returned lives in `arena`, which no other thread may use meanwhile. */

/*
 * Loads a new database, vacuums and analyzes it, and counts the transaction in another session.
 * `loaded` says what the server's database holds, so that the same is not loaded again. It is 0 at
 * first.
 */
bool trial_run(Arena *arena, CountedServer *server, Key *loaded, const TrialScript *script,
               TrialOutcome *outcome, GError **error);

/* SET statements with other values, for each of these names that is a setting of a session. */
GPtrArray *trial_find_settings(Arena *arena, CountedServer *server, GHashTable *names,
                               GError **error);

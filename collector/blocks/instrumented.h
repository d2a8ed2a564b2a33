/* Builds that count their basic blocks, and whose functions can be compared byte by byte. */
#pragma once

#include "collector/build/build.h"

/* As build_install, with the flags for that. */
const Install *instrumented_install(const Cache *cache, Arena *arena, const Cell *cell,
                                    GError **error);

/* The library that counts, for LD_PRELOAD. The caller frees the path. */
char *instrumented_counter(const Cache *cache, GError **error);

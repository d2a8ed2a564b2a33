/* The addresses at which a postmaster and its children have shared memory or files. */
#pragma once

#include "model/util/arena.h"

#include <stdbool.h>
#include <sys/types.h>

/* The array lives in `arena`. NULL if we may not look. */
const GArray *shared_ranges_of(Arena *arena, pid_t pid);

bool shared_ranges_contain(const GArray *ranges, guint64 address);

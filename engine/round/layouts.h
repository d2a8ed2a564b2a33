/* A cell's server, linked anew for one round, in a directory of its own. */
#pragma once

#include "collector/build/build.h"

typedef struct {
    Guardian *guardian;
    char *directory;
    PaddedInstall *install;
} RoundLayout;

/* The linkers run until layout_await, and on `cpus` unless that is NULL. The caller frees it. */
RoundLayout *round_layout_begin(const Cache *cache, const Install *install, guint32 seed,
                                const cpu_set_t *cpus, GError **error);
void round_layout_free(RoundLayout *layout);

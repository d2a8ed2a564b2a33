/*
 * What the kernel has counted for a postmaster and its children: the counters in model/quantity.c
 * that name a file in /proc.
 */
#pragma once

#include "model/observed/observations.h"
#include "model/quantity.h"

#include <sys/types.h>

/* One process at one moment. A figure is NAN where the kernel does not tell. */
typedef struct {
    double counts[MOST_QUANTITIES]; /* by row of the table */
} Usage;

/*
 * A table from pid to Usage, in the arena. Each child is either in it or, having been
 * reaped, in the postmaster's figures.
 */
GHashTable *usage_of_family(Arena *arena, pid_t postmaster);

/* One counter's sum over such a table: only over the pids in `chosen`, unless that is NULL. */
double usage_sum(GHashTable *family, const Quantity *counter, GHashTable *chosen);

/*
 * Adds to the span how much each counter grew from one table to another, or from the server's start
 * if `before` is NULL. It leaves out those that would miss the processes that ended in between.
 */
void usage_add_growth(Span *span, GHashTable *before, GHashTable *after);

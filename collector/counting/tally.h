/* Turns callgrind's files into stacks, named as the sampler names them. */
#pragma once

#include "collector/counting/dump.h"
#include "model/observed/observations.h"

/* It keeps what it has read of each binary, and makes its stacks in `symbols`. */
typedef struct Tallier Tallier;

Tallier *tallier_new(Symbols *symbols);
void tallier_free(Tallier *tallier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tallier, tallier_free)

/* What one process did. */
typedef struct {
    GHashTable *instructions; /* Stack -> SampledCost */
    GHashTable *calls;        /* a Stack of one function -> SampledCost */
    /* Instructions that are not among those, since they would not repeat. */
    double timer_driven;
    double by_alignment;
} Tally;

/* The tables live in `arena`. */
Tally tally_dump(Tallier *tallier, Arena *arena, const Dump *dump);

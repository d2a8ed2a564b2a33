/*
 * What the files behind profile_pack() share. The index belongs to its arena, and the caller owns
 * each JSON value that is returned.
 */
#pragma once

#include "reports/figure.h"

#include <jansson.h>

typedef struct {
    const CostRow *identity; /* the first row met that names it */
    const CostRow *self;     /* its row in the profile's `functions`, or NULL */
    const CostRow *charged;  /* its row in the profile's `callers`, or NULL */
    guint self_position;     /* where those rows stand in their lists */
    guint charged_position;
    GPtrArray *callers; /* CallEdge, largest first */
    GPtrArray *callees; /* likewise */
} IndexedFunction;

/* All calls from one function to another, summed over the whole tree. */
typedef struct {
    IndexedFunction *caller;
    IndexedFunction *callee;
    double base_us;
    double new_us;
    bool is_open; /* while the calls below it are being summed */
} CallEdge;

/* Each function of a comparison once, whichever lists and trees it appears in. */
typedef struct {
    Arena *arena;
    GHashTable *entries; /* CostRow -> IndexedFunction */
    GPtrArray *ranked;   /* those that have rows: findings first, then the costliest */
} FunctionIndex;

FunctionIndex *function_index_new(Arena *arena, const Comparison *comparison);

/* Adds the function if the index lacks it. */
IndexedFunction *function_index_get(FunctionIndex *index, const CostRow *function);

/* One attempt to fit a profile into its share of the page. */
typedef struct {
    Arena *arena;
    const Comparison *comparison;
    FunctionIndex *index;
    DisplayUnit unit;
    double whole_us;      /* as in a Block */
    GPtrArray *mentioned; /* IndexedFunction, by the number under which the script knows it */
    GHashTable *numbers;  /* IndexedFunction -> that number */
    gssize source_bytes;  /* what source listings and hunks may still take */
} ProfilePacker;

/* The function's number. The first call for it makes the page carry its name. */
int packer_number(ProfilePacker *packer, IndexedFunction *entry);

bool packer_is_single_run(const ProfilePacker *packer);
json_t *packer_text(const char *text); /* printable; "" for NULL */

/* What the page shows of a selected function. */
json_t *packer_detail(ProfilePacker *packer, const IndexedFunction *entry);

/* The top-down and bottom-up trees, each pruned to `most_nodes`; JSON null if there are none. */
json_t *packer_trees(ProfilePacker *packer, CallTrees trees, guint most_nodes);

/*
 * Findings about where time went. Costs are in microseconds per transaction, unless the comparison
 * names another unit. NAN and NULL mean unknown. All of it lives in the findings' arena.
 */
#pragma once

#include "model/findings/estimate.h"
#include "model/util/arena.h"

/* The part of a row's change that goes with one caller or callee. */
typedef struct {
    const char *name;
    double pct; /* of the row's change */
} Share;

/* The part of a row's change that came by one chain of callers. */
typedef struct {
    GPtrArray *functions; /* names, from the nearest caller outwards */
    double pct;           /* of the row's change */
} CallPath;

/* A function's source in one build. A line's cost includes its inlined and library calls. */
typedef struct {
    int first_line;
    const char *text;
    GArray *line_us; /* a double for each line */
} SourceListing;

typedef struct {
    int number;
    const char *text;
    bool is_of_base;
} SourceLine;

/* Functions between which work only moved, by inlining, renaming or splitting. */
typedef struct {
    GPtrArray *from; /* the names of those that lost it */
    GPtrArray *to;
    double base_us; /* base_us, new_us and net_us are of all members together */
    double new_us;
    Estimate net_us;
    bool significant;
} Move;

typedef enum { PRESENT_IN_BOTH, PRESENT_IN_NEW, PRESENT_IN_BASE } Presence;

#define KERNEL_INTERRUPTS "interrupts"

/* A short report lists the kernel's entries, and whole moves, among the functions. */
typedef enum { COST_OF_NAME, COST_OF_KERNEL_ENTRY, COST_OF_MOVE } CostKind;

/* One function, kind of wait, subsystem or role. */
typedef struct CostRow {
    CostKind kind;
    const char *name;
    const char *object;
    const char *file;
    double base_us;
    double new_us;
    Estimate delta_us;
    double base_pct; /* its share of the profile */
    double new_pct;
    Estimate tps_pct; /* its part of the change in tps, in points */
    bool significant;
    GArray *base_rounds; /* double: its cost in each round */
    GArray *new_rounds;

    /* The rest is for functions. */
    const char *subsystem;
    const char *role;     /* of the processes in which it mostly ran */
    double base_total_us; /* with all that it calls */
    double new_total_us;
    Estimate total_delta_us;
    bool total_significant;
    GArray *base_total_rounds; /* double */
    GArray *new_total_rounds;
    Presence presence; /* one side only, if chance cannot explain that the other had no sample */
    bool below_cutoff; /* some run's listing omits it, so that side's cost is unknown */
    bool patched;      /* its source differs between the builds */
    const Move *move;  /* if set, it is not significant unless the net change is */
    const SourceListing *base_source;
    const SourceListing *new_source;
    const SourceLine *changed_line; /* that holds most of a counted finding; or NULL */

    /* Calls per transaction, in a counted comparison. A timed row has that comparison's row. */
    double base_calls;
    double new_calls;
    Estimate delta_calls;
    bool calls_changed;
    const struct CostRow *counted;

    /* Largest first, and empty unless significant. */
    GArray *called_from; /* Share: direct callers */
    GArray *spent_in;    /* Share: the inlined, library or kernel functions that hold the change */
    GPtrArray *paths;    /* CallPath */
} CostRow;

/* A row in `arena`, whose lists are empty and whose figures are unknown. */
CostRow *cost_row_new(Arena *arena, const char *name);

/* A copy of a function's row whose own figures are those with all that it calls. */
CostRow cost_row_total(const CostRow *function);

/* Orders rows by name, object and file. It gives 0 for rows that a reader cannot tell apart. */
int cost_row_compare_names(const CostRow *a, const CostRow *b);

/* One function at one place in a tree of calls. Figures include the children's. */
typedef struct {
    const CostRow *function; /* NULL at the root; at least its name, object and file are set */
    double base_us;
    double new_us;
    Estimate delta_us;
    bool significant;
    GPtrArray *children; /* CallNode, by name; NULL if there are none */
} CallNode;

/* Whole trees, for flame graphs. Both are NULL if there were no samples. */
typedef struct {
    const CallNode *top_down;
    const CallNode *bottom_up; /* the root's children were running, and theirs are callers */
} CallTrees;

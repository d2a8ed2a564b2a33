/* What the analyzer concluded of an experiment. It lives in the arena of its Findings. */
#pragma once

#include "model/experiment.h"
#include "model/findings/findings.h"

/*
 * A factor whose levels can be compared. Together these make a grid, in which a position counts
 * through the combinations of levels, the first factor fastest.
 */
typedef struct {
    const char *name;
    FactorRole role;
    GPtrArray *levels;
    GArray *numbers; /* double, one for each level; NULL unless all of them are numbers */
    guint stride;    /* from one of its levels to the next, in positions */
} GridFactor;

/* One cell in one panel. */
typedef struct {
    bool exists; /* in the experiment */
    int rounds;
    Estimate level;      /* its own 95% interval, which includes the machine's drift */
    const char *failure; /* why it was given up, or NULL */
    const char *failure_detail;
} CellSummary;

/* The grid, as measured for one workload and step. */
typedef struct {
    const char *label;
    const char *workload;
    const char *step;   /* NULL unless the workload has steps */
    const char *server; /* as in ComparisonLabels, as is `part` */
    const char *part;
    Dict *levels; /* the separate factors' */
    const Quantity *metric;
    CellSummary *summaries;
    const struct Contrast *leader; /* as in Matrix, for this panel alone */
    bool leader_is_clear;
} Panel;

typedef enum {
    CONTRAST_EFFECT,      /* a level against its baseline, averaged over the other factors */
    CONTRAST_INTERACTION, /* what levels do together, beyond the product of what they do apart */
    CONTRAST_CELLS,       /* two cells that differ in one factor */
    CONTRAST_STEPS,       /* two steps of one cell */
} ContrastKind;

/* A ratio taken within each round. The intervals of a matrix's contrasts all hold together. */
typedef struct Contrast {
    ContrastKind kind;
    const Panel *panel;
    const Panel *base_panel;  /* differs from `panel` only between steps */
    const GridFactor *factor; /* the one that differs; NULL for an interaction, and between steps */
    guint position;           /* for a pair, its new cell's */
    Dict *cell;               /* as in a Comparison */
    Dict *base_cell;
    Dict *new_cell;
    const char *base; /* what tells the sides apart, for people */
    const char *new;
    const char *where; /* the grid's levels that they share; may be empty */

    int rounds;
    guint averaged;        /* how many combinations of the other factors went into it */
    guint possible;        /* how many would have, with no cell missing */
    QuantityResult metric; /* an interaction has no levels */
    Verdict verdict;
    bool verdict_withheld; /* two of its cells did different work */

    guint rank;                   /* among the pairs: 0 for the one that matters most */
    const Comparison *comparison; /* only a pair has one, unless too many matter more */

    /*
     * For a pair with a comparison, and for each factor: the same pair at the level where its
     * change differs most, or NULL if it is shown to differ at none.
     */
    const struct Contrast *unlike[MOST_FACTORS];
} Contrast;

typedef struct {
    const char *file;
    const char *name;
    bool sampled; /* anywhere on a stack, in any cell or step */
} PatchedFunction;

typedef struct Matrix {
    const char *title; /* may be NULL, as may the description */
    const char *description;
    GPtrArray *factors; /* GridFactor */
    guint positions;
    GPtrArray *panels;

    GPtrArray *effects; /* Contrast, by panel, main effects first */
    GPtrArray *pairs;   /* Contrast, by panel */
    guint family;       /* how many intervals the correction allows for */
    double margin_pct;

    const Contrast *leader; /* the largest main effect that is shown; or NULL */
    bool leader_is_clear;   /* it is also shown to be larger than any other factor's */

    guint cells;
    guint failed_cells;
    int rounds;
    double load_seconds;
    DataQuality
        quality;     /* over all cells: lost samples, failed transactions and discarded rounds */
    GArray *patched; /* PatchedFunction; empty if the profiles cannot tell */
} Matrix;

/* A factor's level at a position, and the position that differs only in having another. */
guint grid_level(const GridFactor *factor, guint position);
guint grid_move(const GridFactor *factor, guint position, guint level);

/* The levels at a position, without those of `except`, which may be NULL. */
Dict *grid_levels(Arena *arena, const Matrix *matrix, guint position, const GridFactor *except);

/* "HEAD, fsync=off": builds and workloads go by their levels alone. */
const char *levels_label(Arena *arena, const Dict *levels, const char *separator);

/* Whether it is slower or faster. */
bool contrast_is_shown(const Contrast *contrast);

const char *contrast_sides(Arena *arena, const Contrast *contrast); /* "fsync=off against on" */

/* "fsync=off against on, for create index, HEAD" */
const char *pair_label(Arena *arena, const Matrix *matrix, const Contrast *pair);

/* What a search through commits concluded. The findings own it. NAN and NULL mean unknown. */
#pragma once

#include "model/findings/findings.h"
#include "model/history.h"

typedef enum {
    BISECT_UNDECIDED,
    BISECT_NO_CHANGE,
    BISECT_DRIFT,
    BISECT_RANGE,
    BISECT_FUNCTION_ONLY,
    BISECT_FOUND,
} BisectStatus;
extern const char *const bisect_status_names[];

/* A commit, as reports name it. */
typedef struct {
    const char *hash;
    const char *label;
    const char *subject;
    const char *date;
    int position; /* in a bisection, among all commits, parents first; in a Trend, on its branch */
} ReportedCommit;

/* A cell of the Spec's History, with the cell's index as its position. Strings go into `arena`. */
ReportedCommit reported_commit(Arena *arena, const Spec *spec, const Cell *cell);

/* What the search followed. Every change in it, here and below, is in `unit`. */
typedef struct {
    const char *kind; /* the metric's name, cpu, percentile, functions, waits or counter */
    GPtrArray *names; /* of the functions, waits, counter or percentile */
    const char *unit; /* "%", "us" or "" */
    bool self_only;   /* of functions: without those that they call */
    bool absent;      /* the user chose it, and it was measured at neither end */
    double sharpness; /* its change over its standard error, as a multiple of the metric's */
    Estimate change;  /* from end to end */
} BisectSignal;

/* One commit, measured against a reference. */
typedef struct {
    ReportedCommit commit;
    ReportedCommit reference;
    int rounds;
    Estimate change;
    const char *skipped; /* why it could not be measured; or NULL */
    const char *same_as; /* the label of a commit with the very same install; or NULL */
} VisitedCommit;

/* A change that fresh rounds confirmed: at one commit, or at one of several. */
typedef struct {
    ReportedCommit before;
    GArray *commits; /* ReportedCommit */
    Estimate change;
    Estimate share_pct; /* of the change from end to end */
    bool cost_moved;    /* tps or total CPU changed, not just the signal */
    const Comparison *comparison;
    const CommitChanges *changes; /* if it is one commit, and they are known; else NULL */
} BisectCause;

typedef struct Bisection {
    BisectStatus status;
    bool finished;
    ReportedCommit good;
    ReportedCommit bad;
    int commit_count;
    const Comparison *ends; /* NULL if they were never measured */
    bool ends_differ;
    bool ends_work_differs;     /* the ends do different work, so nothing was searched for */
    bool ends_identical;        /* they install the very same files */
    const BisectSignal *signal; /* NULL unless they differ, or the user chose one */
    GArray *visited;            /* VisitedCommit, in the order in which they began */
    GArray *causes;             /* BisectCause: single commits first, and then largest first */
    GArray *moves; /* ReportedCommit: at which the signal jumps only because work moved */
    GPtrArray *different_work; /* Comparison: across each suspect that changes the work */
    GArray *candidates;        /* ReportedCommit: where the change not yet pinned down may be */
    Estimate unexplained_pct;  /* of the change from end to end */
    Estimate steepest_pct;     /* in a drift, the largest share between two measured commits */
    int rounds;
    int builds;          /* the commits that were built or tried, the ends included */
    DataQuality quality; /* over all the rounds */
} Bisection;

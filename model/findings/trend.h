/* What a tracked branch shows. The findings own it. NAN and NULL mean unknown. */
#pragma once

#include "model/findings/bisection.h"

/* One of the conditions of measuring, as it was in two segments. */
typedef struct {
    const char *name;
    const char *before;
    const char *after;
} ConditionChange;

/* A HistorySegment, as reports show it. */
typedef struct {
    guint index;
    ReportedCommit first;
    ReportedCommit reference; /* the commit that its figures are against; it has no position */
    const char *workload;
    const Quantity *metric; /* the quantity that its changes are in */
    GArray *changes;        /* ConditionChange: what ended the segment before it */
    bool rescaled; /* drawn on the next segment's scale, since only the reference differs */
} TrendSegment;

/* One commit against the reference. */
typedef struct {
    ReportedCommit commit;
    const TrendSegment *segment;
    int rounds;
    Estimate change_pct;
    double level_pct; /* fitted to the commits around it; unknown if no step could be sought */
} TrendPoint;

typedef struct {
    ReportedCommit commit;
    const char *reason;
} SkippedCommit;

typedef struct {
    const char *name;
    const char *object;
    Estimate delta_us; /* of its self time in a transaction, or of its instructions if counted */
} FunctionChange;

/* How far a counted function has come from the reference, at the latest commit. */
typedef struct {
    FunctionChange function;
    int commits; /* at which it moved */
} FunctionCreep;

/* A sudden change, at one commit or at one of several. */
typedef struct {
    const TrendSegment *segment;
    ReportedCommit commit;        /* the likeliest of the candidates */
    ReportedCommit before;        /* the last commit without the change */
    GArray *candidates;           /* ReportedCommit, oldest first */
    Estimate change_pct;          /* of the metric */
    bool in_metric;               /* the metric jumps here, and not only functions */
    bool confirmed;               /* by fresh rounds, of one end against the other */
    GArray *functions;            /* FunctionChange, largest first */
    const Comparison *comparison; /* of the fresh rounds; or NULL */
    const Bisection *bisection;   /* the search that narrowed it; or NULL */
} ChangePoint;

/* A gradual change. */
typedef struct {
    const TrendSegment *segment;
    ReportedCommit from;
    ReportedCommit to;
    Estimate change_pct;     /* of the metric; unknown if it is a function that drifts */
    FunctionChange function; /* with no name if it is the metric */
} Drift;

typedef struct {
    int position;
    Estimate delta_us; /* against the reference */
} CostPoint;

/* One function's cost from commit to commit. */
typedef struct {
    const char *name;
    GArray *points; /* CostPoint, within one segment */
} CostHistory;

/* Every list is in the order of the branch. */
typedef struct Trend {
    const char *branch;
    double margin_pct;
    GPtrArray *segments;   /* TrendSegment */
    GArray *points;        /* TrendPoint */
    GArray *skipped;       /* SkippedCommit */
    GArray *change_points; /* ChangePoint */
    GArray *drifts;        /* Drift */
    GArray *costs;         /* CostHistory: of the functions behind the latest changes */
    bool is_counted;
    GArray *creep; /* FunctionCreep, largest first; empty unless it is counted */

    int commit_count; /* on the branch, measured or not */
    int waiting;      /* commits that are still to be measured */
    int rewritten;    /* measured commits that the branch has lost */
    int refuted;      /* apparent jumps that fresh rounds ruled out */
    int rounds;
    DataQuality quality; /* of the rounds against references */
} Trend;

static inline const char *trend_cost_unit(const Trend *trend)
{
    return trend->is_counted ? "instructions" : "us";
}

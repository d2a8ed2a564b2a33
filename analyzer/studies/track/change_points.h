/*
 * The places in a segment at which any of its curves jumps. Each is checked by fresh rounds of its
 * two ends, and may be bisected. The findings' ChangePoint is one of these that survived its check.
 */
#pragma once

#include "analyzer/studies/bisect/confirmation.h"
#include "analyzer/studies/bisect/search.h"
#include "analyzer/studies/track/segment_fit.h"

/* Only this many of a segment's latest change points are checked, bisected and given a profile. */
enum { MOST_EXAMINED = 30 };

typedef struct {
    const SignalCurve *of;
    CurveJump jump; /* its places are points of the segment, not of that curve */
} SignalJump;

/* The jumps of several curves at one place. Places are points of the segment. */
typedef struct {
    const SegmentFit *fit;
    guint at;                 /* the likeliest first point with the change */
    guint before;             /* the last point that is surely without it */
    guint after;              /* the first that surely has it */
    GArray *jumps;            /* SignalJump, the clearest first */
    bool in_metric;           /* one of them is the metric's */
    CurveValue metric_change; /* known even without in_metric */
    const PairRounds *check;  /* of `after` against `before`; NULL if it is not examined */
    int check_rounds;         /* how many the check is to have */
} CandidateChangePoint;

/* A list of CandidateChangePoint, oldest first, that belongs to `arena`. */
const GArray *change_points_find(Arena *arena, const SegmentFit *fit);

/* The rounds of its check, which it must have. The caller frees them. */
Pairing *change_point_pairing(const CandidateChangePoint *point);

JumpStatus change_point_status(const CandidateChangePoint *point);

/*
 * The search between its ends, in `arena`. NULL if they are neighbours, or if it has no check, or
 * the check showed that it is no change point.
 */
CommitSearch *change_point_search(Arena *arena, const CandidateChangePoint *point);

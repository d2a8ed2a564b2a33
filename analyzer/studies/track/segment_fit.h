/* The measured commits of one segment, with a curve fitted to the metric and to each function. */
#pragma once

#include "analyzer/stats/round_index.h"
#include "analyzer/studies/track/cost_curves.h"
#include "model/tracking.h"

typedef struct {
    const PairRounds *pair; /* of the commit against the reference */
    guint place;            /* among the segment's commits */
    Mean slowdown;          /* the logarithm of how many times worse its metric is */
    int rounds;
} MeasuredCommit;

/* A "point" is a position in `points`. */
typedef struct {
    RoundIndex *index;
    const HistorySegment *segment;
    GArray *points;           /* MeasuredCommit, oldest first */
    const Quantity *quantity; /* the metric */
    SignalCurve metric;       /* has no curve if there are no points */
    const GArray *costs;      /* SignalCurve: of the functions that are not one flat piece */
    const GArray *creep;      /* CostCreep; NULL unless there are counted points */
    bool has_profiles;
    DataQuality quality;
} SegmentFit;

/* An index of a tracked branch that has read nothing yet, and forgets what --retry forgave. */
RoundIndex *tracking_index_new(Arena *arena, const Spec *spec, const Observations *observations);

/* The rounds of one of the segment's commits against its reference. There may be none. */
const PairRounds *segment_pair(RoundIndex *index, const HistorySegment *segment,
                               const Cell *commit);

/* It belongs to `arena`, and does not follow the index as that reads more rounds. */
const SegmentFit *segment_fit_new(Arena *arena, RoundIndex *index, const HistorySegment *segment);

const MeasuredCommit *segment_fit_point(const SegmentFit *fit, guint point);

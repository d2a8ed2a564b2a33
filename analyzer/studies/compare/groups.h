/* Measures each group of the Spec in turn, up to its limits, and compares its cells. */
#pragma once

#include "analyzer/remarks.h"
#include "analyzer/stats/round_index.h"
#include "analyzer/strategy.h"

extern const StrategyMethods groups_strategy;

/* The next round of that strategy, or false if it is done. The request lives in `arena`. */
bool groups_next(Arena *arena, RoundIndex *index, RoundRequest *request);

/* The same for one group, whose rounds_left is 0 if it is done. */
RoundRequest group_next(Arena *arena, RoundIndex *index, guint group);

/* Like groups_next for one pair, measured for its purpose under these limits. */
bool pair_next(Arena *arena, const PairRounds *pair, const Limits *limits, RoundRequest *request);

/* Adds a comparison of each cell with the first of its group. */
void groups_find(const Spec *spec, const Observations *observations, Findings *findings,
                 Remarks *remarks);

/* Like groups_find for one group. If `unfinished`, the intervals hold wherever it was stopped. */
void group_compare(RoundIndex *index, const GPtrArray *group, bool unfinished, Findings *findings,
                   Remarks *remarks);

/* Whether that group, or any, has fewer rounds than the limits ask for: it was stopped. */
bool group_is_unfinished(RoundIndex *index, guint group);
bool groups_are_unfinished(RoundIndex *index);

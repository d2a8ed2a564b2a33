/* From the counts of a replay to a few workloads that are worth measuring. */
#pragma once

#include "analyzer/studies/review/trials.h"

typedef struct {
    Replays replays;
    const GPtrArray *settings; /* as in Trials */
} SearchInput;

/*
 * Goes on from the statements that the Spec's Review has tried, for the time that it has left. Adds
 * a group to the Spec for each workload that it finds. If it fails, it adds none.
 */
bool review_search(Spec *spec, const SearchInput *input, Trier *trier, GError **error);

/*
 * What the ends' profiles say of which commits to suspect. Hints only weigh the order in which
 * commits are tried, so a wrong one costs builds, and cannot change the answer.
 */
#pragma once

#include "analyzer/studies/bisect/signal.h"
#include "model/history.h"

typedef struct SearchHints SearchHints;

/* From the comparison of the ends, and the signal that was chosen. They live in its arena. */
const SearchHints *hints_find(const SearchSignal *signal, const Comparison *comparison,
                              const Pairing *ends);

/*
 * Multiplies each commit's chance by how suspect its changes are, and keeps the chances' sum. A
 * commit whose changes are not known is given as NULL.
 */
void hints_weigh(const SearchHints *hints, const CommitChanges *const *changes, double *chances,
                 int count);

/* Whether the two ends of a search differ, and in which signal that shows most clearly. */
#pragma once

#include "analyzer/studies/bisect/hints.h"
#include "analyzer/studies/bisect/search_pairs.h"

typedef enum {
    ENDS_OPEN, /* more rounds are needed */
    ENDS_DIFFER,
    ENDS_SAME,
    ENDS_UNDECIDED, /* more rounds would not help, or are not allowed */
} EndsStatus;

typedef struct {
    EndsStatus status;
    const SearchSignal *signal; /* set if they differ, or if the user chose it */
    double sharpness;   /* its change over its standard error, as a multiple of the metric's */
    bool signal_absent; /* no round measured what the user chose */
    const SearchHints *hints; /* set if they differ */
} EndsVerdict;

/* `metric` is the user's choice, or NULL. The signal belongs to the arena of the pair's index. */
EndsVerdict ends_judge(const PairRounds *pair, const char *metric);

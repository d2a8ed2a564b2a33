/* Which of the replayed statements are worth growing, and by what a count is judged. */
#pragma once

#include "model/review.h"
#include "model/sql/statement.h"

/* Higher is nearer the aim, and 0 is nowhere: the logarithm of a ratio, or a share. */
double aim_score(ReviewAim aim, const StatementCount *base, const StatementCount *new);

/* Whether both builds ran it, and to the same result. */
bool counts_are_comparable(const StatementCount *base, const StatementCount *new);

typedef struct {
    guint position; /* of the statement */
    ReviewAim aim;  /* that it stood out for */
    double score;
} Candidate;

typedef struct {
    const GPtrArray *statements;
    const Replay *base;
    const Replay *new;
    guint changed;       /* how many of the functions that it watched */
    const GArray *calls; /* Call */
} Replays;

/* An array of Candidate, the most promising first. The aims take turns, and so do the test files.
 */
GArray *candidates_rank(Arena *arena, const Replays *replays);

const char *statement_origin(Arena *arena, const SqlStatement *statement); /* FILE:LINE */

/*
 * Probabilistic bisection (Horstein, 1963): each commit of a range has a probability of having made
 * its jump, and the next round goes to the median of that distribution. Here the evidence is a
 * commit's measured level, not a yes or no, and the choice also weighs what a build costs.
 */
#pragma once

#include "analyzer/studies/bisect/commit_line.h"

typedef struct {
    const CommitLine *line;
    LineRange range;
    double *cumulative; /* by position: the chance that the jump is there or before */
    double *measurable; /* by position: the chance that it builds; 0 if it changes nothing */
} Posterior;

/* Both ends of the range must have levels. The arrays belong to `arena`. */
Posterior posterior_find(Arena *arena, const CommitLine *line, LineRange range);

/* The shortest 95% credible range, widened until its ends can be measured. */
LineRange posterior_credible(const Posterior *posterior);

/* Whether a commit strictly inside `credible` could be measured. */
bool posterior_can_narrow(const Posterior *posterior, LineRange credible);

/* The position near that quantile where a round would tell most for its cost; or -1. */
int posterior_best_position(const Posterior *posterior, double quantile);

/* The untried commit before a measured one that has a large chance by itself; or -1. */
int posterior_parent_of_suspect(const Posterior *posterior);

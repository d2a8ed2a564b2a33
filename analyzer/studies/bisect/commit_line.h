/*
 * The signal along a line of commits, each the parent of the next, as far as they have been
 * measured against the first. A "rise" is a change in the signal multiplied by the line's
 * `direction`, so that the jump which is sought is positive whether it is a slowdown or a speedup.
 */
#pragma once

#include "analyzer/studies/bisect/hints.h"
#include "analyzer/studies/bisect/search_pairs.h"

typedef struct {
    const Cell *cell;
    double prior; /* the chance, before any measuring, that this commit made the jump */
    bool failed_as_suspect;
    bool broken;                  /* it cannot be measured */
    const CommitChanges *changes; /* from the commit before it in the line; NULL if not known */
    double recompiled; /* the share of the server that those make the compiler go over again */
    double build_cost; /* of building it and running one round, in rounds */

    const PairRounds *pair; /* against the first commit; NULL until it has been tried */
    int sound_seen;         /* the pair's sound rounds behind rounds, level and squares */
    int rounds;             /* how many of them measured the signal */
    double level;           /* their mean rise from the first commit */
    double squares;         /* the sum of their squared deviations from `level` */

    int same_install_as; /* the position of a measured commit that installs the same files; or -1 */
    bool has_no_effect;  /* it changes nothing that is built, or equal installs show as much */
} LineCommit;

typedef struct {
    RoundIndex *index;
    const SearchSignal *signal;
    const SearchHints *hints; /* NULL if no commit's changes are known, or a suspect has failed */
    bool can_flatten;         /* it began with hints, and its priors have not been flattened */
    double direction;         /* 1 or -1 */
    LineCommit *commits;
    int count;
    double noise; /* the standard deviation of one round, pooled over the commits */
    guint noise_freedom;
} CommitLine;

/* Building a commit costs at least as much as this many rounds of one that is built. */
#define BUILD_COST 3

/* The commits after position `from`, up to and including `to`, as in git's from..to. */
typedef struct {
    int from;
    int to;
} LineRange;

/* NULL if no line leads from one to the other. It belongs to the index's arena. */
CommitLine *line_new(RoundIndex *index, const SearchSignal *signal, const SearchHints *hints,
                     double direction, const Cell *from, const Cell *to);

/* Gives the commits the priors that they would have had without hints. */
void line_drop_hints(CommitLine *line);

/* Forgets the hints and the user's paths, but not which suspects have failed. */
void line_flatten_priors(CommitLine *line);

/* Whether it is known without a build that the commit is the same server as the one before. */
bool commit_changes_nothing(const LineCommit *commit);

/* Takes in the rounds that the index has read since the last call. */
void line_update(CommitLine *line);

LineRange line_whole(const CommitLine *line);

/* The pair whose rounds give that position its level. It may have none yet. */
const PairRounds *line_pair(const CommitLine *line, int position);

/* The standard error of a level; infinite if the commit has not been measured. */
double line_error(const CommitLine *line, int position);

/* From one level to another, with the pooled noise. NAN unless both are known. */
Mean line_rise(const CommitLine *line, int from, int to);

/* The rise that one pair's own rounds show, with their own noise. */
Mean line_pair_rise(const CommitLine *line, const PairRounds *pair);

/* Appends the Cell of each commit in the range that may have made its jump. */
void line_list_commits(const CommitLine *line, LineRange range, GPtrArray *cells);

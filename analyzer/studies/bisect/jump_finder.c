#include "analyzer/studies/bisect/jump_finder.h"

#include "analyzer/studies/bisect/confirmation.h"
#include "analyzer/studies/bisect/posterior.h"
#include "model/history.h"

#include <math.h>

#define LEAST_PART 0.15  /* of the whole change, for a jump that is worth finding */
#define LEAST_MIDDLE 0.2 /* of a bracket's rise, on each side of a commit that splits it */
#define ROUNDS_TO_SPLIT 3
/* A commit that is still in doubt after this many rounds has a level that the priors contradict. */
#define ROUNDS_TO_FLATTEN 6
#define MOST_FAILED_SUSPECTS 3 /* in one bracket */
#define FAILED_SUSPECT_PRIOR 1e-6
#define SPARE_HALVINGS 2 /* that a search has time for, beyond those of a noiseless bisection */

JumpFinder *jump_finder_new(CommitLine *line)
{
    JumpFinder *finder = arena_make(line->index->arena, JumpFinder);
    finder->jumps = line_jumps_new(line);
    return finder;
}

static Bracket *current(const JumpFinder *finder)
{
    return &g_array_index(finder->jumps->brackets, Bracket, finder->bracket);
}

static Mean rise_of(const JumpFinder *finder, const Bracket *bracket)
{
    return line_rise(finder->jumps->line, bracket->range.from, bracket->range.to);
}

static bool is_a_rise(Mean rise)
{
    return mean_interval(rise, INTERVAL_SEQUENTIAL).low > 0;
}

/* A bracket whose rise is not known yet comes first. Returns false if none is steep enough. */
static bool choose_steepest_bracket(JumpFinder *finder)
{
    double most = -INFINITY;
    foreach_item (const Bracket, bracket, finder->jumps->brackets) {
        double rise = rise_of(finder, bracket).value;
        if (bracket->given_up || rise <= most)
            continue;
        finder->bracket = foreach_index(bracket);
        most = isnan(rise) ? INFINITY : rise;
    }
    return most >= finder->jumps->least_rise;
}

/* A commit that is clearly at neither end's level shows that there are two jumps, or a drift. */
static bool split_in_the_middle(const JumpFinder *finder)
{
    const CommitLine *line = finder->jumps->line;
    LineRange range = current(finder)->range;
    double least = LEAST_MIDDLE * rise_of(finder, current(finder)).value;
    for (int i = range.from + 1; i < range.to; i++) {
        if (line->commits[i].rounds < ROUNDS_TO_SPLIT)
            continue;
        Mean before = line_rise(line, range.from, i);
        Mean after = line_rise(line, i, range.to);
        if (fmin(before.value, after.value) > least && is_a_rise(before) && is_a_rise(after)) {
            line_jumps_cut_out(finder->jumps, finder->bracket, (LineRange){i, i});
            return true;
        }
    }
    return false;
}

/* For each jump that it looks for, a search gets one comparison's rounds for each halving. */
static bool is_out_of_time(const LineJumps *jumps)
{
    const CommitLine *line = jumps->line;
    int rounds = 0;
    for (int i = 1; i < line->count - 1; i++)
        rounds += line->commits[i].pair ? pair_tries(line->commits[i].pair) : 0;
    int limit = pair_round_limit(line_pair(line, line->count - 1));
    return commit_keeps_failing(line->index, line->commits[0].cell) ||
           rounds >= limit * (log2(line->count) + SPARE_HALVINGS) * (1 + line_jumps_count(jumps));
}

/* The pair whose rounds would sharpen that position's level. NULL for the position -1. */
static const PairRounds *pair_at(const CommitLine *line, int position)
{
    if (position < 0)
        return NULL;
    const LineCommit *commit = &line->commits[position];
    bool stands_in = commit->same_install_as > 0 && commit->rounds == 0;
    return line_pair(line, stands_in ? commit->same_install_as : position);
}

/* The steps below return the pair to measure next, or NULL if they advanced without a round. */

static const PairRounds *measure_vaguer_end(const JumpFinder *finder)
{
    const CommitLine *line = finder->jumps->line;
    Bracket *bracket = current(finder);
    LineRange range = bracket->range;
    bool from_is_vaguer = line_error(line, range.from) > line_error(line, range.to);
    const PairRounds *pair = pair_at(line, from_is_vaguer ? range.from : range.to);
    bracket->given_up = pair_is_exhausted(pair);
    return bracket->given_up ? NULL : pair;
}

static const PairRounds *narrow(JumpFinder *finder, NextPair *next)
{
    const CommitLine *line = finder->jumps->line;
    Bracket *bracket = current(finder);
    bool is_whole = bracket->range.to - bracket->range.from == line->count - 1;
    next->left = bracket->range;
    if (!is_whole && !is_a_rise(rise_of(finder, bracket)))
        return measure_vaguer_end(finder);
    if (split_in_the_middle(finder))
        return NULL;

    g_autoptr(Arena) scratch = arena_new();
    Posterior posterior = posterior_find(scratch, line, bracket->range);
    LineRange credible = posterior_credible(&posterior);
    next->left = bracket->credible = credible;
    int position = line->hints ? posterior_parent_of_suspect(&posterior) : -1;
    if (position < 0)
        position = posterior_best_position(&posterior, 0.5);
    bool can_narrow = position >= 0 && posterior_can_narrow(&posterior, credible);
    if (can_narrow && line->can_flatten && line->commits[position].rounds >= ROUNDS_TO_FLATTEN) {
        line_flatten_priors(finder->jumps->line);
        return NULL;
    }
    if (can_narrow && !is_out_of_time(finder->jumps)) {
        next->others[0] = pair_at(line, posterior_best_position(&posterior, 0.25));
        next->others[1] = pair_at(line, posterior_best_position(&posterior, 0.75));
        return pair_at(line, position);
    }
    /* Out of time, a wide range is worth confirming only if it would be the whole answer. */
    bracket->given_up = can_narrow && !is_whole;
    if (!bracket->given_up)
        finder->confirming = round_index_pair(line->index, line->commits[credible.from].cell,
                                              line->commits[credible.to].cell, PURPOSE_CONFIRM);
    return NULL;
}

/* Whether only the last commit of the range changes anything. */
static bool is_one_suspect(const CommitLine *line, LineRange range)
{
    for (int i = range.from + 1; i < range.to; i++)
        if (!commit_changes_nothing(&line->commits[i]))
            return false;
    return true;
}

/* If the suspect is a merge of one branch, starts a finder along that, from where it parted. */
static bool enter_merge(JumpFinder *finder, int position)
{
    const CommitLine *line = finder->jumps->line;
    const Spec *spec = line->index->spec;
    const Cell *before = line->commits[position - 1].cell;
    const GPtrArray *parents = history_entry(spec, line->commits[position].cell)->parents;
    if (parents->len != 2)
        return false;
    const Cell *tip = parents->pdata[parents->pdata[0] == before];
    const Cell *fork = history_fork(spec, before, tip);
    CommitLine *branch = line_new(line->index, line->signal, line->hints, line->direction,
                                  fork ? fork : history_root(spec, tip), tip);
    if (!branch)
        return false;
    finder->branch = jump_finder_new(branch);
    finder->branch->jumps->least_rise = finder->jumps->least_rise;
    return true;
}

static void suspect_others(const JumpFinder *finder)
{
    CommitLine *line = finder->jumps->line;
    Bracket *bracket = current(finder);
    /* A suspect that the hints may have chosen uses up none of the search's tries. */
    if (line->hints)
        line_drop_hints(line);
    else
        bracket->given_up = ++bracket->failed_suspects == MOST_FAILED_SUSPECTS;
    for (int i = bracket->credible.from + 1; i <= bracket->credible.to; i++) {
        line->commits[i].prior *= FAILED_SUSPECT_PRIOR;
        line->commits[i].failed_as_suspect = true;
    }
    bracket->credible = bracket->range;
}

static const PairRounds *confirm(JumpFinder *finder)
{
    LineJumps *jumps = finder->jumps;
    const CommitLine *line = jumps->line;
    const PairRounds *pair = finder->confirming;
    Bracket *bracket = current(finder);
    LineRange range = bracket->credible;
    SuspectedJump suspect = {line->signal, line->direction, rise_of(finder, bracket).value,
                             jumps->least_rise};
    g_autoptr(Pairing) fresh = pair_sequential_pairing(pair);
    JumpStatus status = confirmation_judge(suspect, fresh, pair_is_exhausted(pair));

    /* If an end of the suspect range fails only now, narrowing again will give a wider one. */
    bool end_broke = (range.from > bracket->range.from && line->commits[range.from].broken) ||
                     (range.to < bracket->range.to && line->commits[range.to].broken);
    if (status == JUMP_OPEN && !end_broke)
        return pair;
    if (status == JUMP_CONFIRMED && is_one_suspect(line, range) && enter_merge(finder, range.to))
        return NULL;
    finder->confirming = NULL;

    /* Looking elsewhere asserts nothing, so it takes no refutation: a low estimate will do. */
    if (status == JUMP_REFUTED || (status == JUMP_UNDECIDED &&
                                   line_pair_rise(line, pair).value < suspect.expected_rise / 2)) {
        suspect_others(finder);
    } else if (status == JUMP_OPEN || status == JUMP_UNDECIDED) {
        bracket->given_up = !end_broke;
    } else {
        if (status == JUMP_CONFIRMED)
            line_list_commits(line, range, line_jumps_add_cause(jumps, pair));
        else
            g_ptr_array_add(status == JUMP_ONLY_MOVED_WORK ? jumps->moves : jumps->different_work,
                            (void *)pair);
        line_jumps_cut_out(jumps, finder->bracket, range);
    }
    return NULL;
}

static const PairRounds *follow_branch(JumpFinder *finder, NextPair *next)
{
    if (jump_finder_advance(finder->branch, next))
        return next->pair;
    line_jumps_add_merge(finder->jumps, finder->confirming, finder->branch->jumps);
    line_jumps_cut_out(finder->jumps, finder->bracket, current(finder)->credible);
    finder->branch = NULL;
    finder->confirming = NULL;
    return NULL;
}

/* The ends of a merged branch have not been compared when its finder starts. */
static const PairRounds *measure_whole(const LineJumps *jumps)
{
    const PairRounds *pair = line_pair(jumps->line, jumps->line->count - 1);
    Estimate whole = mean_interval(line_jumps_whole_rise(jumps), INTERVAL_SEQUENTIAL);
    bool known = whole.low > 0 || whole.high < 2 * jumps->least_rise;
    return known || pair_is_exhausted(pair) ? NULL : pair;
}

static const PairRounds *decide(JumpFinder *finder, NextPair *next)
{
    LineJumps *jumps = finder->jumps;
    if (finder->branch)
        return follow_branch(finder, next);
    if (finder->confirming)
        return confirm(finder);
    const PairRounds *whole = jumps->least_rise > 0 ? measure_whole(jumps) : NULL;
    if (whole)
        return whole;
    if (jumps->least_rise == 0)
        jumps->least_rise = LEAST_PART * line_jumps_whole_rise(jumps).value;
    finder->done = !(jumps->least_rise > 0) || !line_jumps_leave_much(jumps) ||
                   !choose_steepest_bracket(finder);
    return finder->done ? NULL : narrow(finder, next);
}

bool jump_finder_advance(JumpFinder *finder, NextPair *next)
{
    CommitLine *line = finder->jumps->line;
    line_update(line);
    while (!finder->done) {
        *next = (NextPair){.line = line, .left = line_whole(line)};
        if ((next->pair = decide(finder, next)))
            return true;
    }
    return false;
}

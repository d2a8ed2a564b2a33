#include "analyzer/studies/bisect/posterior.h"

#include <math.h>

#define CREDIBLE 0.95
#define STRONG_SUSPECT 0.3
/* As a share of the rise: what else differs between two commits, which no rounds average out. */
#define OTHER_DIFFERENCES 0.15
/* The degrees of freedom of Student's t. Heavy tails keep one wild round from deciding anything. */
#define TAIL_FREEDOM 4
/* A commit that seems halfway up the jump may split its bracket, once it has this many rounds. */
#define ROUNDS_TO_SEE_A_MIDDLE 3
/* After this many broken commits with no sound one between, those between are not tried. */
#define FAILURES_TO_GIVE_UP 6

static double log_density(double deviation)
{
    return -(TAIL_FREEDOM + 1) / 2.0 * log1p(deviation * deviation / TAIL_FREEDOM);
}

static double other_differences(const Posterior *posterior)
{
    return OTHER_DIFFERENCES *
           line_rise(posterior->line, posterior->range.from, posterior->range.to).value;
}

/* How likely the level measured at `position` is, if its true level is that at `level_of`. */
static double log_likelihood(const Posterior *posterior, int position, int level_of)
{
    Mean rise = line_rise(posterior->line, level_of, position);
    return log_density(rise.value / hypot(rise.standard_error, other_differences(posterior)));
}

/* Bayes' rule. A jump at some commit puts that one and all later ones at the upper level. */
static void find_cumulative(Posterior *posterior)
{
    const LineCommit *commits = posterior->line->commits;
    LineRange range = posterior->range;
    double *cumulative = posterior->cumulative;
    double evidence = 0;
    double most = 0;
    for (int i = range.to - 1; i > range.from; i--) {
        if (commits[i].rounds > 0)
            evidence +=
                log_likelihood(posterior, i, range.to) - log_likelihood(posterior, i, range.from);
        cumulative[i] = evidence;
        most = fmax(most, evidence);
    }
    double sum = 0;
    for (int i = range.from + 1; i <= range.to; i++) {
        sum += commits[i].has_no_effect ? 0 : commits[i].prior * exp(cumulative[i] - most);
        cumulative[i] = sum;
    }
    for (int i = range.from + 1; i <= range.to; i++)
        cumulative[i] = sum > 0 ? cumulative[i] / sum : i == range.to;
}

static bool is_untried(const LineCommit *commit)
{
    return !commit->broken && commit->rounds == 0 && commit->same_install_as < 0;
}

/* Builds tend to stay broken for a while, so the search moves out of such a run ever further. */
static void doubt_neighbours(Posterior *posterior, int position, int way, int width, bool hopeless)
{
    int end = position + way;
    while (end > posterior->range.from && end < posterior->range.to &&
           is_untried(&posterior->line->commits[end]))
        end += way;
    bool within_run = end > posterior->range.from && end < posterior->range.to &&
                      posterior->line->commits[end].broken;
    for (int i = position + way; i != end; i += way) {
        double distance = abs(i - position);
        posterior->measurable[i] *= within_run && hopeless ? 0 : distance / (distance + width);
    }
}

static void find_measurable(Posterior *posterior)
{
    const LineCommit *commits = posterior->line->commits;
    LineRange range = posterior->range;
    for (int i = range.from; i <= range.to; i++)
        posterior->measurable[i] = i == range.from || i == range.to ||
                                   !(commits[i].broken || commit_changes_nothing(&commits[i]));
    for (int first = range.from + 1; first < range.to; first++) {
        if (!commits[first].broken)
            continue;
        int last = first;
        int failures = 0;
        for (int i = first; i < range.to && (commits[i].broken || is_untried(&commits[i])); i++)
            if (commits[i].broken) {
                last = i;
                failures++;
            }
        doubt_neighbours(posterior, first, -1, last - first + 1, false);
        for (int i = first; i <= last; i++)
            if (commits[i].broken)
                doubt_neighbours(posterior, i, 1, last - first + 1,
                                 failures >= FAILURES_TO_GIVE_UP);
        first = last;
    }
}

Posterior posterior_find(Arena *arena, const CommitLine *line, LineRange range)
{
    Posterior posterior = {line, range, arena_make_n(arena, double, line->count),
                           arena_make_n(arena, double, line->count)};
    find_cumulative(&posterior);
    find_measurable(&posterior);
    return posterior;
}

LineRange posterior_credible(const Posterior *posterior)
{
    LineRange best = posterior->range;
    int from = best.from;
    for (int to = from + 1; to <= posterior->range.to; to++) {
        while (posterior->cumulative[to] - posterior->cumulative[from + 1] >= CREDIBLE)
            from++;
        if (posterior->cumulative[to] - posterior->cumulative[from] >= CREDIBLE &&
            to - from < best.to - best.from)
            best = (LineRange){from, to};
    }
    while (posterior->measurable[best.from] == 0)
        best.from--;
    while (posterior->measurable[best.to] == 0)
        best.to++;
    return best;
}

bool posterior_can_narrow(const Posterior *posterior, LineRange credible)
{
    for (int i = credible.from + 1; i < credible.to; i++)
        if (posterior->measurable[i] > 0)
            return true;
    return false;
}

/* The information from one more round of a commit, for its cost. A first round is worth up to 1. */
static double worth_of_a_round(const Posterior *posterior, int position)
{
    const CommitLine *line = posterior->line;
    const LineCommit *commit = &line->commits[position];
    if (commit->rounds == 0)
        return commit->same_install_as < 0 ? BUILD_COST / commit->build_cost : 0;
    double part = line_rise(line, posterior->range.from, position).value /
                  line_rise(line, posterior->range.from, posterior->range.to).value;
    if (fabs(part - 0.5) < 0.25 && commit->rounds < ROUNDS_TO_SEE_A_MIDDLE)
        return BUILD_COST;
    double variance = pow(line_error(line, position), 2);
    return BUILD_COST * variance / (variance + pow(other_differences(posterior), 2));
}

int posterior_best_position(const Posterior *posterior, double quantile)
{
    int best = -1;
    double best_score = 0;
    for (int i = posterior->range.from + 1; i < posterior->range.to; i++) {
        double chance = posterior->cumulative[i];
        double balance = chance < quantile ? chance / quantile : (1 - chance) / (1 - quantile);
        double score = balance * (2 - balance) * posterior->measurable[i];
        if (score * BUILD_COST <= best_score)
            continue; /* no round is worth more than that */
        score *= worth_of_a_round(posterior, i);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

int posterior_parent_of_suspect(const Posterior *posterior)
{
    const LineCommit *commits = posterior->line->commits;
    for (int i = posterior->range.from + 1; i <= posterior->range.to; i++) {
        double chance = posterior->cumulative[i] - posterior->cumulative[i - 1];
        if (chance < STRONG_SUSPECT || commits[i].rounds == 0)
            continue;
        int parent = i - 1;
        while (parent > posterior->range.from && commit_changes_nothing(&commits[parent]))
            parent--;
        if (parent > posterior->range.from && is_untried(&commits[parent]))
            return parent;
    }
    return -1;
}

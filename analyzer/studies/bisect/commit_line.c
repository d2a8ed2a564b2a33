#include "analyzer/studies/bisect/commit_line.h"

#include "model/history.h"

#include <math.h>

/* The prior of all commits outside the suspected paths. It is not zero, in case the user errs. */
#define CHANCE_OF_UNLIKELY 0.02
/* If this many sound rounds have not measured the signal, more will not. */
#define ROUNDS_TO_GIVE_A_LEVEL 2
/* The share of the server that is compiled again after a change to a header, or to another file. */
#define RECOMPILED_FOR_HEADER 0.1
#define RECOMPILED_FOR_FILE 0.001

static void set_plain_priors(CommitLine *line)
{
    const Spec *spec = line->index->spec;
    double unlikely = 0;
    for (int i = 1; i < line->count; i++)
        unlikely += history_entry(spec, line->commits[i].cell)->unlikely;
    for (int i = 1; i < line->count; i++)
        line->commits[i].prior = history_entry(spec, line->commits[i].cell)->unlikely
                                     ? CHANCE_OF_UNLIKELY / unlikely
                                     : 1 / (line->count - 1 - unlikely);
}

void line_drop_hints(CommitLine *line)
{
    line->hints = NULL;
    set_plain_priors(line);
}

void line_flatten_priors(CommitLine *line)
{
    line->hints = NULL;
    line->can_flatten = false;
    for (int i = 1; i < line->count; i++)
        if (!line->commits[i].failed_as_suspect)
            line->commits[i].prior = 1.0 / (line->count - 1);
}

bool commit_changes_nothing(const LineCommit *commit)
{
    return commit->changes && commit->changes->files->len == 0;
}

/* The user's paths outrank the hints, which weigh the likely and the unlikely commits apart. */
static void apply_hints(CommitLine *line, bool among_unlikely)
{
    g_autoptr(Arena) scratch = arena_new();
    const CommitChanges **changes = arena_make_n(scratch, const CommitChanges *, line->count);
    double *priors = arena_make_n(scratch, double, line->count);
    for (int i = 1; i < line->count; i++) {
        const LineCommit *commit = &line->commits[i];
        changes[i] = commit->changes;
        if (!commit->has_no_effect &&
            history_entry(line->index->spec, commit->cell)->unlikely == among_unlikely)
            priors[i] = commit->prior;
    }
    hints_weigh(line->hints, changes, priors, line->count);
    for (int i = 1; i < line->count; i++)
        if (priors[i] > 0)
            line->commits[i].prior = priors[i];
}

/* A line may reach a merge by its second parent, and a commit's changes are from its first. */
static void find_changes(CommitLine *line, const SearchHints *hints)
{
    for (int i = 1; i < line->count; i++) {
        LineCommit *commit = &line->commits[i];
        const HistoryEntry *entry = history_entry(line->index->spec, commit->cell);
        if (!entry->changes || entry->parents->pdata[0] != line->commits[i - 1].cell)
            continue;
        commit->changes = entry->changes;
        commit->has_no_effect = commit_changes_nothing(commit);
        foreach_ptr (const char, path, commit->changes->files)
            commit->recompiled += g_str_has_prefix(path, "src/include/") ? RECOMPILED_FOR_HEADER
                                                                         : RECOMPILED_FOR_FILE;
        line->hints = hints;
    }
}

CommitLine *line_new(RoundIndex *index, const SearchSignal *signal, const SearchHints *hints,
                     double direction, const Cell *from, const Cell *to)
{
    g_autoptr(GPtrArray) cells = history_line(index->spec, from, to);
    if (!cells || cells->len < 2)
        return NULL;
    CommitLine *line = arena_make(index->arena, CommitLine);
    *line = (CommitLine){.index = index,
                         .signal = signal,
                         .direction = direction,
                         .commits = arena_make_n(index->arena, LineCommit, cells->len),
                         .count = (int)cells->len};
    foreach_ptr (const Cell, cell, cells)
        line->commits[foreach_index(cell)] = (LineCommit){.cell = cell, .same_install_as = -1};
    set_plain_priors(line);
    find_changes(line, hints);
    if (line->hints) {
        line->can_flatten = true;
        apply_hints(line, false);
        apply_hints(line, true);
    }
    return line;
}

static int by_index(const void *cell, const void *commit)
{
    return (int)((const Cell *)cell)->index - (int)((const LineCommit *)commit)->cell->index;
}

/* The commit that a pair has tried to give a level; NULL if it is not one of this line's. */
static LineCommit *commit_of_pair(const CommitLine *line, const PairRounds *pair)
{
    if (pair_confirms(pair) || pair->cells[BASE] != line->commits[0].cell || pair_tries(pair) == 0)
        return NULL;
    return bsearch(pair->cells[NEW], line->commits, (size_t)line->count, sizeof(LineCommit),
                   by_index);
}

static void update_level(const CommitLine *line, LineCommit *commit)
{
    g_autoptr(Pairing) pairing = pair_rounds_pairing(commit->pair);
    Mean mean = signal_mean_for_pooling(line->signal, pairing);
    commit->sound_seen = commit->pair->sound;
    commit->rounds = (int)mean.count;
    commit->level = mean.count > 0 ? line->direction * mean.value : 0;
    commit->squares = mean_squares(mean);
}

static void update_levels(CommitLine *line)
{
    double squares = 0;
    line->noise_freedom = 0;
    foreach_ptr (const PairRounds, pair, line->index->pairs) {
        LineCommit *commit = commit_of_pair(line, pair);
        if (!commit)
            continue;
        commit->pair = pair;
        if (commit->sound_seen < pair->sound)
            update_level(line, commit);
        commit->broken = pair_keeps_failing(pair) ||
                         (commit->rounds == 0 && pair->sound >= ROUNDS_TO_GIVE_A_LEVEL);
        squares += commit->squares;
        line->noise_freedom += MAX(commit->rounds - 1, 0);
    }
    line->noise = sqrt(squares / line->noise_freedom);
    if (line->index->spec->counting == COUNT_ONLY && line->noise < COUNT_RESOLUTION)
        line->noise = COUNT_RESOLUTION;
}

static const char *install_at(const CommitLine *line, int position)
{
    return line->index->cells[line->commits[position].cell->index].install;
}

/* Between two commits with the same install, whatever changed was also undone. */
static void find_same_install(CommitLine *line, int position)
{
    LineCommit *commit = &line->commits[position];
    const char *install = install_at(line, position);
    for (int other = 0; install && other < line->count && commit->same_install_as < 0; other++) {
        if ((other > 0 && line->commits[other].rounds == 0) ||
            g_strcmp0(install, install_at(line, other)) != 0)
            continue;
        commit->same_install_as = other;
        for (int i = MIN(other, position) + 1; i <= MAX(other, position); i++)
            line->commits[i].has_no_effect = true;
    }
}

static bool is_built(const CommitLine *line, const LineCommit *commit)
{
    const GPtrArray *rounds = line->index->cells[commit->cell->index].rounds;
    return rounds && rounds->len > 0;
}

/*
 * Objects are reused from the nearest commit that is built, on either side. Compiling everything is
 * taken to double what a step costs.
 */
static void update_build_costs(CommitLine *line)
{
    double since_earlier = 0;
    for (int i = 0; i < line->count; i++) {
        LineCommit *commit = &line->commits[i];
        since_earlier = is_built(line, commit) ? 0 : since_earlier + commit->recompiled;
        commit->build_cost = BUILD_COST * (1 + fmin(since_earlier, 1));
    }
    double until_later = 0;
    for (int i = line->count - 1; i >= 0; i--) {
        LineCommit *commit = &line->commits[i];
        commit->build_cost = fmin(commit->build_cost, BUILD_COST * (1 + until_later));
        if (is_built(line, commit) && commit->changes)
            commit->build_cost = 1;
        until_later = (is_built(line, commit) ? 0 : until_later) + commit->recompiled;
    }
}

void line_update(CommitLine *line)
{
    update_levels(line);
    update_build_costs(line);
    for (int i = 1; i < line->count; i++) {
        LineCommit *commit = &line->commits[i];
        commit->broken |= round_index_ruled_out(line->index, commit->cell) != NULL;
        if (!commit->pair)
            find_same_install(line, i);
    }
}

LineRange line_whole(const CommitLine *line)
{
    return (LineRange){0, line->count - 1};
}

const PairRounds *line_pair(const CommitLine *line, int position)
{
    return round_index_pair(line->index, line->commits[0].cell, line->commits[position].cell,
                            PURPOSE_SEARCH);
}

/* The commit itself, or the one with the same install that was measured in its place. */
static const LineCommit *measured_commit(const CommitLine *line, int position)
{
    const LineCommit *commit = &line->commits[position];
    bool stands_in = commit->same_install_as >= 0 && commit->rounds == 0;
    return stands_in ? &line->commits[commit->same_install_as] : commit;
}

double line_error(const CommitLine *line, int position)
{
    const LineCommit *commit = measured_commit(line, position);
    if (commit == &line->commits[0])
        return 0;
    return commit->rounds > 0 ? line->noise / sqrt(commit->rounds) : INFINITY;
}

Mean line_rise(const CommitLine *line, int from, int to)
{
    double error = hypot(line_error(line, from), line_error(line, to));
    double rise = measured_commit(line, to)->level - measured_commit(line, from)->level;
    return (Mean){.count = line->noise_freedom + 1,
                  .value = isinf(error) ? NAN : rise,
                  .standard_error = error};
}

Mean line_pair_rise(const CommitLine *line, const PairRounds *pair)
{
    g_autoptr(Pairing) pairing = pair_rounds_pairing(pair);
    Mean mean = signal_mean(line->signal, pairing);
    mean.value *= line->direction;
    return mean;
}

void line_list_commits(const CommitLine *line, LineRange range, GPtrArray *cells)
{
    /* If none seems to have an effect, then fresh rounds have overruled the installs' digests. */
    bool any_has_effect = false;
    for (int i = range.from + 1; i <= range.to; i++)
        any_has_effect |= !line->commits[i].has_no_effect;
    for (int i = range.from + 1; i <= range.to; i++)
        if (!any_has_effect || !line->commits[i].has_no_effect)
            g_ptr_array_add(cells, (void *)line->commits[i].cell);
}

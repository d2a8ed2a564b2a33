#include "analyzer/studies/bisect/search.h"

#include "analyzer/evidence/verdict.h"
#include "model/history.h"

#include <math.h>

/* For guessing at the time left. */
#define USUAL_COMPARISON_ROUNDS 8
#define USUAL_LEVEL_ROUNDS 2

/* The search takes over the index's arena. */
static CommitSearch *search_new(RoundIndex *index, const Cell *good, const Cell *bad,
                                const char *metric)
{
    const PairRounds *ends = round_index_pair(index, good, bad, PURPOSE_SEARCH);
    CommitSearch *search = arena_make(index->arena, CommitSearch);
    *search = (CommitSearch){.index = index, .metric = metric, .ends = ends, .next.pair = ends};
    return search;
}

/* The search may go back before the good end, to where a merged branch parted. */
CommitSearch *search_of_spec(const Spec *spec, const Observations *observations)
{
    const GPtrArray *ends = spec->groups->pdata[0];
    return search_new(search_index_new(arena_new(), spec, observations, 0, G_MAXUINT),
                      ends->pdata[0], ends->pdata[ends->len - 1], spec->history->metric);
}

CommitSearch *search_between(const Spec *spec, const Observations *observations, const Cell *good,
                             const Cell *bad)
{
    RoundIndex *index = search_index_new(arena_new(), spec, observations, good->index, bad->index);
    return search_new(index, good, bad, NULL);
}

void search_free(CommitSearch *search)
{
    if (search)
        arena_free(search->index->arena);
}

static void judge_ends(CommitSearch *search)
{
    const PairRounds *ends = search->ends;
    /* After a resume with larger limits, the ends may stay open while other rounds are read. */
    if (ends->sound > 0 && ends->sound == search->ends_rounds_judged && !pair_is_exhausted(ends))
        return;
    search->ends_rounds_judged = ends->sound;
    search->verdict = ends_judge(ends, search->metric);
    if (search->verdict.status == ENDS_OPEN)
        return;
    search->next.pair = NULL;
    if (search->verdict.status != ENDS_DIFFER)
        return;
    const SearchSignal *signal = search->verdict.signal;
    g_autoptr(Pairing) pairing = pair_rounds_pairing(ends);
    double direction = copysign(1, signal_mean(signal, pairing).value);
    CommitLine *line = line_new(search->index, signal, search->verdict.hints, direction,
                                ends->cells[BASE], ends->cells[NEW]);
    search->finder = line ? jump_finder_new(line) : NULL;
}

/* Replays the rounds one at a time, so that resume and report repeat the original decisions. */
bool search_is_done(CommitSearch *search)
{
    while (round_index_read(search->index)) {
        if (search->verdict.status == ENDS_OPEN)
            judge_ends(search);
        if (search->finder && !jump_finder_advance(search->finder, &search->next))
            search->next.pair = NULL;
    }
    return !search->next.pair;
}

/* A commit that is yet to be built needs no rounds if it installs the same as a measured one. */
static const GPtrArray *known_installs(const CommitSearch *search, Arena *arena,
                                       const PairRounds *pair)
{
    const CellRounds *cells = search->index->cells;
    if (pair_confirms(pair) || pair_tries(pair) > 0 || cells[pair->cells[NEW]->index].install)
        return NULL;
    const CommitLine *line = search->next.line;
    GPtrArray *installs = arena_list(arena);
    for (int i = 1; line && i < line->count; i++) {
        const char *install = cells[line->commits[i].cell->index].install;
        if (install && line->commits[i].rounds > 0)
            g_ptr_array_add(installs, (void *)install);
    }
    return installs;
}

/* Whether the pair only gives a commit its level. The others end in a full comparison. */
static bool is_for_a_level(const CommitSearch *search, const PairRounds *pair)
{
    return !pair_confirms(pair) && pair != search->ends;
}

static RoundRequest request_for(const CommitSearch *search, Arena *arena, const PairRounds *pair)
{
    GPtrArray *cells = arena_list(arena);
    for (Side side = BASE; side < SIDES; side++)
        g_ptr_array_add(cells, (void *)pair->cells[side]);
    bool for_a_level = is_for_a_level(search, pair);
    return (RoundRequest){
        .cells = cells,
        .group = 2 * pair->cells[NEW]->index + pair_confirms(pair),
        .number = (int)search->index->observations->rounds->len,
        .sound_so_far = pair->sound,
        /* A level is measured in the ends' mode, and needs no plans or hunks of its own. */
        .previous = for_a_level && pair->sound == 0 ? search->ends->last_sound : pair->last_sound,
        .purpose = pair->purpose,
        .known_installs = known_installs(search, arena, pair),
        .so_far = {.change = change_unknown()},
        .rounds_wanted =
            for_a_level ? USUAL_LEVEL_ROUNDS : MAX(USUAL_COMPARISON_ROUNDS - pair->sound, 2),
    };
}

static const char *heading_for(const CommitSearch *search, Arena *arena, double halvings)
{
    const NextPair *next = &search->next;
    const Cell *base = next->pair->cells[BASE];
    const Cell *new = next->pair->cells[NEW];
    if (pair_confirms(next->pair))
        return arena_printf(arena, "Confirming %s against %s: %s", new->label, base->label,
                            history_entry(search->index->spec, new)->subject);
    if (next->pair == search->ends || !next->line)
        return arena_printf(arena, "Comparing the ends, %s and %s", base->label, new->label);
    const LineCommit *commits = next->line->commits;
    return arena_printf(arena, "Measuring %s: %d left in %s..%s, about %.0f more %s", new->label,
                        next->left.to - next->left.from, commits[next->left.from].cell->label,
                        commits[next->left.to].cell->label, halvings,
                        halvings == 1 ? "step" : "steps");
}

static void add_progress(const CommitSearch *search, Arena *arena, RoundRequest *request)
{
    const NextPair *next = &search->next;
    const PairRounds *pair = next->pair;
    int commits = next->line ? next->left.to - next->left.from
                             : (int)pair->cells[NEW]->index - (int)pair->cells[BASE]->index;
    double halvings = pair_confirms(pair) ? 0 : ceil(log2(MAX(commits, 2)));
    request->heading = heading_for(search, arena, halvings);
    request->rounds_left = request->rounds_wanted + USUAL_LEVEL_ROUNDS * halvings +
                           (pair_confirms(pair) ? 0 : USUAL_COMPARISON_ROUNDS);
    if (!is_for_a_level(search, pair)) {
        g_autoptr(Pairing) pairing = pair_sequential_pairing(pair);
        request->so_far = verdict_metric(pairing);
    }
}

static const GArray *other_requests(const CommitSearch *search, Arena *arena)
{
    const NextPair *next = &search->next;
    GArray *others = arena_array(arena, sizeof(RoundRequest));
    for (size_t i = 0; i < G_N_ELEMENTS(next->others); i++) {
        const PairRounds *other = next->others[i];
        if (other && other != next->pair && (i == 0 || other != next->others[0])) {
            RoundRequest also = request_for(search, arena, other);
            g_array_append_val(others, also);
        }
    }
    return others;
}

bool search_next(CommitSearch *search, Arena *arena, RoundRequest *request)
{
    if (search_is_done(search))
        return false;
    *request = request_for(search, arena, search->next.pair);
    request->others = other_requests(search, arena);
    add_progress(search, arena, request);
    return true;
}

static void *begin_search(const Spec *spec, const Observations *observations)
{
    return search_of_spec(spec, observations);
}

static bool next_round(const Strategy *strategy, RoundRequest *request)
{
    return search_next(strategy->state, strategy->request_arena, request);
}

const StrategyMethods search_strategy = {
    .begin = begin_search, .free_state = (GDestroyNotify)search_free, .next = next_round};

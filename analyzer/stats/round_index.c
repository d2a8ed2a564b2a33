#include "analyzer/stats/round_index.h"

#include "model/observed/names.h"
#include "model/study.h"

RoundIndex *round_index_new(Arena *arena, const Spec *spec, const Observations *observations)
{
    RoundIndex *index = arena_make(arena, RoundIndex);
    *index = (RoundIndex){.arena = arena,
                          .spec = spec,
                          .observations = observations,
                          .rounds = arena_list(arena),
                          .cells = arena_make_n(arena, CellRounds, spec->cells->len),
                          .pairs = arena_list(arena)};
    return index;
}

RoundIndex *round_index_of(Arena *arena, const Spec *spec, const Observations *observations)
{
    RoundIndex *index = round_index_new(arena, spec, observations);
    round_index_update(index);
    return index;
}

/* A history may have 50,000 cells, few of them measured, so lists are made on first use. */
static CellRounds *cell_rounds(RoundIndex *index, guint cell)
{
    CellRounds *own = &index->cells[cell];
    if (!own->rounds) {
        own->rounds = arena_list(index->arena);
        own->pairs = arena_list(index->arena);
    }
    return own;
}

/* Takes a round of the pair's new side, if it is also the base side's and has the right purpose. */
static void offer_round(PairRounds *pair, const Round *round)
{
    if (!round_find_run(round, pair->cells[BASE]->index) ||
        (pair->purpose && !round_is_for(round, pair->purpose)))
        return;
    g_ptr_array_add(pair->rounds, (void *)round);
    if (round->discarded) {
        pair->failed += round_failed_cell(round) >= 0;
        return;
    }
    pair->last_sound = round;
    pair->load_seconds += round_total(round, TOTAL_LOAD_SECONDS);
    pair->sound++;
}

const PairRounds *round_index_pair(RoundIndex *index, const Cell *base, const Cell *new,
                                   const char *purpose)
{
    const CellRounds *of_new = cell_rounds(index, new->index);
    foreach_ptr (const PairRounds, known, of_new->pairs)
        if (known->cells[BASE]->index == base->index && pair_rounds_are_for(known, purpose))
            return known;
    PairRounds *pair = arena_make(index->arena, PairRounds);
    *pair = (PairRounds){.index = index,
                         .cells = {base, new},
                         .purpose = purpose,
                         .rounds = arena_list(index->arena)};
    foreach_ptr (const Round, round, of_new->rounds)
        offer_round(pair, round);
    g_ptr_array_add(of_new->pairs, pair);
    g_ptr_array_add(index->pairs, pair);
    return pair;
}

const PairRounds *round_index_pair_of(RoundIndex *index, const Round *round)
{
    const char *purpose = dict_get(round->facts, FACT_PURPOSE);
    if (!purpose || round->runs->len != SIDES)
        return NULL;
    const GPtrArray *cells = index->spec->cells;
    return round_index_pair(index, cells->pdata[list_at(const CellRun, round->runs, BASE)->cell],
                            cells->pdata[list_at(const CellRun, round->runs, NEW)->cell], purpose);
}

/* Facts name cells by number, and a damaged result may have any number there. */
static void note_installs(RoundIndex *index, const Round *round)
{
    for (guint i = 0; i < round->facts->count; i++) {
        int cell = fact_installed_cell(round->facts->items[i]);
        if (cell >= 0 && (guint)cell < index->spec->cells->len)
            index->cells[cell].install = round->facts->items[i].value;
    }
}

static void note_failures(RoundIndex *index, const Round *round)
{
    int failed = round_failed_cell(round);
    if (failed >= 0 && (guint)failed < index->spec->cells->len) {
        index->cells[failed].failures++;
        index->cells[failed].last_failure = round;
    }
    if (!round->discarded)
        foreach_ptr (const CellRun, run, round->runs)
            index->cells[run->cell].failures = 0;
}

static void file_round(RoundIndex *index, const Round *round)
{
    g_ptr_array_add(index->rounds, (void *)round);
    note_installs(index, round);
    if (round->number >= index->failures_from)
        note_failures(index, round);
    /* A pair that was measured on purpose is listed even if nobody has looked it up. */
    round_index_pair_of(index, round);
    foreach_ptr (const CellRun, run, round->runs) {
        const CellRounds *own = cell_rounds(index, run->cell);
        g_ptr_array_add(own->rounds, (void *)round);
        foreach_ptr (PairRounds, pair, own->pairs)
            offer_round(pair, round);
    }
}

const Round *round_index_read(RoundIndex *index)
{
    while (index->position < index->observations->rounds->len) {
        const Round *round = index->observations->rounds->pdata[index->position++];
        if (!round_is_for(round, PURPOSE_COUNT) &&
            (!index->wanted || index->wanted(round, index->context))) {
            file_round(index, round);
            return round;
        }
    }
    return NULL;
}

void round_index_update(RoundIndex *index)
{
    while (round_index_read(index))
        continue;
}

const char *round_index_ruled_out(const RoundIndex *index, const Cell *cell)
{
    const CellRounds *own = &index->cells[cell->index];
    bool hopeless = own->failures >= MOST_FAILURES ||
                    (own->failures > 0 && !round_failure_is_transient(own->last_failure));
    return hopeless ? own->last_failure->discarded : NULL;
}

static Pairing *pairing_of_steps(const PairRounds *pair, int base_step, int new_step)
{
    return pairing_of_rounds(pair->index->spec, pair->index->observations, pair->rounds,
                             pair->cells, (int[SIDES]){base_step, new_step});
}

Pairing *round_index_pairing(RoundIndex *index, const Cell *base, int base_step, const Cell *new,
                             int new_step)
{
    return pairing_of_steps(round_index_pair(index, base, new, NULL), base_step, new_step);
}

Pairing *pair_rounds_pairing(const PairRounds *pair)
{
    int step = cell_followed_part(pair->cells[NEW]);
    return pairing_of_steps(pair, step, step);
}

GPtrArray *pair_rounds_pairings(const PairRounds *pair)
{
    g_autoptr(Arena) scratch = arena_new();
    GPtrArray *pairings = g_ptr_array_new_with_free_func((GDestroyNotify)pairing_free);
    if (pair->index->spec->study->adaptive) {
        g_ptr_array_add(pairings, pair_rounds_pairing(pair));
        return pairings;
    }
    const GArray *steps = cell_measured_steps(scratch, pair->cells[BASE]);
    foreach_item (const int, step, steps) {
        g_autoptr(Pairing) pairing = pairing_of_steps(pair, *step, *step);
        if (!pairing_has_no_subject(pairing))
            g_ptr_array_add(pairings, g_steal_pointer(&pairing));
    }
    return pairings;
}

void pair_rounds_add_losses(const PairRounds *pair, DataQuality *quality)
{
    g_autoptr(Pairing) pairing = pair_rounds_pairing(pair);
    quality->discarded_rounds += (int)pairing->discards->len;
    quality->lost_samples += as_count(pairing_sum_both(pairing, TOTAL_LOST_SAMPLES));
    quality->failed_transactions += as_count(pairing_sum_both(pairing, TOTAL_FAILED));
}

bool round_is_for(const Round *round, const char *purpose)
{
    return g_strcmp0(dict_get(round->facts, FACT_PURPOSE), purpose) == 0;
}

bool pair_rounds_are_for(const PairRounds *pair, const char *purpose)
{
    return g_strcmp0(pair->purpose, purpose) == 0;
}

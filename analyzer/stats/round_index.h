/*
 * A study's rounds, filed by cell and by pair of cells. Every study finds its rounds, their
 * Pairing and its failed cells here, so none has to go through all rounds for each cell or commit.
 *
 * Rounds that count beside a study's timed ones are not filed: see pairing_counted.
 *
 * An index and all that it returns belong to the arena that it was made in, except a Pairing, which
 * the caller frees. The rounds stay the observations', to which more may only be appended.
 */
#pragma once

#include "analyzer/stats/pairing.h"
#include "model/findings/findings.h"

/* A commit that fails this many times in a row is given up, even if a retry might succeed. */
enum { MOST_FAILURES = 3 };

typedef struct RoundIndex RoundIndex;

/* The rounds that measured two cells side by side for one purpose. It is kept up to date. */
typedef struct {
    RoundIndex *index;
    const Cell *cells[SIDES];
    const char *purpose; /* the rounds' FACT_PURPOSE; NULL takes rounds of any purpose, or none */
    GPtrArray *rounds;   /* Round, in order, the discarded ones too */
    int sound;           /* how many were not discarded */
    int failed;          /* how many were discarded through a cell's fault */
    const Round *last_sound;
    double load_seconds; /* of the sound rounds together */
} PairRounds;

/* What the rounds have shown of one cell. */
typedef struct {
    GPtrArray *rounds;         /* Round: those in which it has a run; NULL until it is needed */
    GPtrArray *pairs;          /* PairRounds: those whose new side it is; NULL likewise */
    const char *install;       /* the digest of its installed files; NULL until it is built */
    int failures;              /* how often it has failed since its last sound round */
    const Round *last_failure; /* stays set if it has run well since; NULL if it never failed */
} CellRounds;

struct RoundIndex {
    Arena *arena;
    const Spec *spec;
    const Observations *observations;
    guint position;    /* of the next round to read, among the observations' */
    GPtrArray *rounds; /* Round: all that were filed */
    CellRounds *cells; /* by the cell's index */
    GPtrArray *pairs;  /* PairRounds, in the order of their first round or first lookup */

    /* These may be set before any round is read. */
    bool (*wanted)(const Round *round, void *context); /* if set, other rounds are passed over */
    void *context;
    int failures_from; /* failures in rounds with a lower number are forgotten */
};

/* An index that has read no round yet. */
RoundIndex *round_index_new(Arena *arena, const Spec *spec, const Observations *observations);

/* An index that has read all the rounds that there are. */
RoundIndex *round_index_of(Arena *arena, const Spec *spec, const Observations *observations);

/* Files the next wanted round and returns it, or returns NULL if there is none. */
const Round *round_index_read(RoundIndex *index);

/* Files all the rounds that have not been read. */
void round_index_update(RoundIndex *index);

/* The pair may have no rounds yet. With the same cell twice, it has all of that cell's. */
const PairRounds *round_index_pair(RoundIndex *index, const Cell *base, const Cell *new,
                                   const char *purpose);

/* The pair that a round of two runs was measured for; NULL if it has no purpose, or more runs. */
const PairRounds *round_index_pair_of(RoundIndex *index, const Round *round);

/* Why a commit is not worth a retry, as its failure is permanent or recurs; otherwise NULL. */
const char *round_index_ruled_out(const RoundIndex *index, const Cell *cell);

/* Of two cells in all their common rounds. A workload without steps has only step 0. */
Pairing *round_index_pairing(RoundIndex *index, const Cell *base, int base_step, const Cell *new,
                             int new_step);

/* Of the pair's rounds alone, in their first step, on the server that the study follows. */
Pairing *pair_rounds_pairing(const PairRounds *pair);

/* One for each step and server that the study judges. The list owns them; the caller frees it. */
GPtrArray *pair_rounds_pairings(const PairRounds *pair);

/* Adds the pair's discarded rounds, lost samples and failed transactions to the counts. */
void pair_rounds_add_losses(const PairRounds *pair, DataQuality *quality);

/* Whether the round or pair was measured for `purpose`. */
bool round_is_for(const Round *round, const char *purpose);
bool pair_rounds_are_for(const PairRounds *pair, const char *purpose);

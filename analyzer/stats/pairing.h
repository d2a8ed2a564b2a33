/*
 * Two cells side by side, in each sound round that measured both; or two lists of runs that nothing
 * pairs. Here they become base and new. A Pairing borrows the rounds, and the caller frees it.
 */
#pragma once

#include "analyzer/stats/statistics.h"
#include "model/observed/observations.h"
#include "model/quantity.h"
#include "model/replica.h"
#include "model/spec.h"

typedef enum { BASE, NEW, SIDES } Side;

typedef struct {
    const Round *round;
    const CellRun *runs[SIDES];
    const Span *spans[SIDES];
    const Round *origins[SIDES]; /* the rounds that unpaired runs came from: see pairing_round */
} PairedRound;

/* What a function's cost is: time, sampled events or counted instructions per transaction, or its
 * percentage of the profile. */
typedef enum { BASIS_TIME, BASIS_EVENTS, BASIS_COUNTS, BASIS_SHARES } CostBasis;

typedef struct {
    const Spec *spec;
    const Observations *observations;
    const Cell *cells[SIDES];
    int steps[SIDES];
    Part part;         /* of those steps */
    Cell views[SIDES]; /* what `cells` point to in a replica's part: see cell_in_part */
    IntervalKind interval_kind;
    bool has_client_figures; /* a transaction is one of a command's client, and not a run */
    bool unfinished;         /* its study stopped early, so its intervals must be sequential */
    guint family;            /* the number of verdicts in the Bonferroni correction */
    PairedRound *rounds;
    guint count;
    GPtrArray *discards; /* a reason for each round that was left out */

    /*
     * Unpaired runs share a place in `rounds` by position alone. `count` is that of the longer
     * side, and the other is filled up with empty runs, which add nothing to any sum.
     */
    bool unpaired;
    guint runs[SIDES];
    Round *filler; /* owns the empty run */
    CostBasis basis;
    bool self_only; /* the stacks are incomplete, or not of one kind */
    bool no_waits;  /* some run did not sample waits */
} Pairing;

/* A run that has no partner. */
typedef struct {
    const Round *round;
    const CellRun *run;
    const Span *span;
} LoneRun;

/* A cell's span of one step. NULL if the round was discarded, or no transaction succeeded in it. */
const Span *round_sound_span(const Round *round, const Cell *cell, int step);

/* From rounds that each have a run of both cells. Studies get theirs from round_index.h. */
Pairing *pairing_of_rounds(const Spec *spec, const Observations *observations,
                           const GPtrArray *rounds, const Cell *const cells[SIDES],
                           const int steps[SIDES]);
/* From a list of LoneRun for each side, neither empty. The cells only describe them. */
Pairing *pairing_of_runs(const Spec *spec, const Observations *observations,
                         const Cell *const cells[SIDES], GPtrArray *const runs[SIDES]);
void pairing_free(Pairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairing, pairing_free)

/* The same cells in the old age of their long rounds. The caller frees it. */
Pairing *pairing_in_old_age(const Pairing *pairing);

/* Another part of the same cells, steps and rounds. The caller frees it. */
Pairing *pairing_in_part(const Pairing *pairing, Part part);

/* Whether any round has a value for it. A function or a wait that is always zero has none. */
bool pairing_sees(const Pairing *pairing, const Quantity *quantity);

/* Whether it is of a backlog, and the primaries ran without making one. */
bool pairing_has_nothing_to_apply(const Pairing *pairing);

/* That, or the sides' replicas are not of one kind, or --metric is something of the other server.
 */
bool pairing_has_no_subject(const Pairing *pairing);

/* The same cells in the rounds that counted them beside the timed ones. The caller frees it. */
Pairing *pairing_counted(const Pairing *timed);

/* Makes the intervals sequential, since the study may have been stopped for what it showed. */
void pairing_mark_unfinished(Pairing *pairing);

/* How many repeats a side has, and the round to which one belongs. */
guint pairing_count(const Pairing *pairing, Side side);
const Round *pairing_round(const Pairing *pairing, guint position, Side side);

/* Whether the runs are unpaired and a side has only one, so that only sampling error is known. */
bool pairing_lacks_repeats(const Pairing *pairing);

/* The number of clients in that side's step, or else in its workload. */
int pairing_clients(const Pairing *pairing, Side side);

/* A quantity in one round, and its arithmetic mean on one side, however it is compared. */
double pairing_value(const Pairing *pairing, const Quantity *quantity, guint round, Side side);
double pairing_mean(const Pairing *pairing, Side side, const Quantity *quantity);

/* One of the spans' totals, summed over all rounds. What was not measured counts as zero. */
double pairing_sum(const Pairing *pairing, Side side, const char *total);
double pairing_sum_both(const Pairing *pairing, const char *total);
double pairing_mean_total(const Pairing *pairing, Side side, const char *total); /* per round */

/* What follows `prefix` in the names of totals, in order. The caller frees the list alone. */
GPtrArray *pairing_names(const Pairing *pairing, const char *prefix);

/* Whether a round's fact has this value in any round. */
bool pairing_has_fact(const Pairing *pairing, const char *name, const char *value);

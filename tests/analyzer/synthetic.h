/* A study of two cells made up around a known truth: one client, with a CPU of its own. */
#pragma once

#include "tests/support/support.h"

#include "analyzer/analyzer.h"
#include "model/observed/names.h"

/*
 * `stack` goes from the root, with ; between frames. A frame is NAME, NAME@OBJECT, or ~NAME if it
 * was inlined. Lists end with {0}.
 */
typedef struct {
    const char *stack;
    double us[2]; /* per transaction, on base and new */
} Truth;

typedef struct {
    Spec *spec;
    Observations *observations;
    GRand *random;
    int bystanders;         /* unchanged functions of many sizes, besides the truths */
    double random_effect;   /* the spread of each function's cost from one start to the next */
    double transactions[2]; /* in a round */
    double wait_us[2];
    double client_us[2];
    double stolen_us[2]; /* that nothing measures */
} Synthetic;

Synthetic *synthetic_new(guint32 seed);
void synthetic_free(Synthetic *synthetic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Synthetic, synthetic_free)

void synthetic_add_rounds(Synthetic *synthetic, int rounds, const Truth *truths);

typedef struct {
    const char *stack;
    double instructions[2]; /* per transaction, on base and new, as are the calls */
    double calls[2];
} CountedTruth;

/* Rounds that count beside the timed ones, and repeat exactly. */
void synthetic_add_counted_rounds(Synthetic *synthetic, int rounds, const CountedTruth *truths);

/*
 * Makes a round a long one, with `truths` for its old age. Over that the logarithm of the new
 * side's rate rises by `rise` against the base's, with `scatter` in each stretch.
 */
void synthetic_add_old_age(Synthetic *synthetic, guint round, const Truth *truths, double rise,
                           double scatter);

/* Adds samples to a profile. Returns the microseconds per transaction that it truly took. */
double synthetic_spend(Synthetic *synthetic, Span *span, const char *role, const char *stack,
                       double us);

Round *synthetic_round(const Synthetic *synthetic, guint round);
CellRun *synthetic_run(const Synthetic *synthetic, guint round, guint side);
Span *synthetic_span(const Synthetic *synthetic, guint round, guint side);

/* The findings last as long as the study. */
const Findings *synthetic_findings(Synthetic *synthetic);
const Comparison *synthetic_compare(Synthetic *synthetic);

const CostRow *row_named(const GPtrArray *rows, const char *name); /* or the test fails */
guint count_findings(const GPtrArray *rows);

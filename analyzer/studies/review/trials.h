/* Counting a reproducer on both builds, and judging the outcome for an aim. */
#pragma once

#include "analyzer/studies/review/candidates.h"
#include "analyzer/studies/review/reproducer.h"

/* How a search has its SQL run. */
typedef struct Trier {
    /* The outcomes last as long as the Trier. It fails only if no more can be tried. */
    bool (*run)(struct Trier *trier, const TrialScript *script, TrialOutcome *base,
                TrialOutcome *new, GError **error);
    double (*seconds)(struct Trier *trier); /* since it began */
} Trier;

typedef struct {
    Arena *arena; /* lasts for the search */
    Arena *kept;  /* the Review's */
    Review *review;
    Trier *trier;
    const GPtrArray *settings; /* SET statements on what the changed code reads */
    double deadline;           /* of the present stage, in the Trier's seconds */
    GError *failure;           /* once it is set, nothing more is tried */
} Trials;

/* A reproducer that both builds ran, to the same result. */
typedef struct {
    Reproducer reproducer;
    ReviewAim aim;
    StatementCount base;
    StatementCount new;
    const GArray *failed_init; /* on both builds alike */
    bool is_climbed;           /* no move is known to improve it */
} Lead;

/* Its SQL, without the statements that failed. */
TrialScript lead_script(Arena *arena, const Lead *lead);

double lead_score(const Lead *lead);

/* On the quicker side. A larger one could not be timed well. */
double lead_most_blocks(const Lead *lead);
bool lead_is_too_large(const Lead *lead);

double trials_seconds(const Trials *trials);
bool trials_have_time(const Trials *trials);

/* Fills in the lead's counts. False if it cannot be run, or is too large to be measured. */
bool trials_count(Trials *trials, Lead *lead);

/* As trials_count, at first: drops the setup statements that fail, and finds the tables. */
bool trials_rebuild(Trials *trials, Lead *lead);

/*
 * A study is a kind of measuring command, such as compare or bisect. All that differs between them
 * is in this descriptor, and the descriptors are the rows of studies/table.c. Other code calls
 * through a row or reads its traits, and never asks which row it has.
 */
#pragma once

#include "model/findings/findings.h"
#include "model/observed/observations.h"
#include "model/spec.h"

/* The layers above define these. */
struct Document;
struct json_t;
struct Remarks;
struct SingleRunProfile;
struct StrategyMethods;

/* The optional parts of a Spec. */
typedef enum {
    SPEC_HISTORY = 1 << 0,
    SPEC_TRACKING = 1 << 1,
    SPEC_EXPERIMENT = 1 << 2,
    SPEC_REVIEW = 1 << 3,
} SpecParts;

/* What follows when a cell fails to build or to run. */
typedef enum {
    FAILURE_ENDS_STUDY,
    FAILURE_DROPS_CELL, /* the other cells go on without it */
    /*
     * The cell is tried again unless its source is to blame, and skipped if it keeps failing. The
     * cells of the first group cannot be skipped, since all others are measured against them.
     */
    FAILURE_RETRIES_CELL,
} FailurePolicy;

typedef struct Study {
    /* How a result holds it. */
    const char *name; /* the value of the stored key "strategy", so it never changes */
    SpecParts parts;  /* those that its Spec must have */

    /* What to measure next. */
    const struct StrategyMethods *strategy;

    /* What was found. `find` fills in findings that have no comparisons yet. */
    void (*find)(const Spec *spec, const Observations *observations, Findings *findings,
                 struct Remarks *remarks);
    /* How many comparisons share one 5% chance of a false verdict; NULL if each has its own. */
    guint (*family_size)(const Spec *spec);

    /* How it is reported. The caller frees the Document. */
    struct Document *(*document)(const Findings *findings);
    void (*write_csv)(GString *out, const Findings *findings);
    /* Adds the study's own keys to the JSON report; NULL if it has none. */
    void (*add_json)(struct json_t *report, const Findings *findings);
    /*
     * Set if the study compares nothing, so that exported stacks have one weight and no base. It
     * returns the profile to export, or NULL if none was taken.
     */
    const struct SingleRunProfile *(*sole_profile)(const Findings *findings);

    /* Traits. */
    FailurePolicy on_failure;
    bool adaptive;       /* the answer so far decides which cells are measured next */
    bool has_long_round; /* one round of each group goes on for longer, to show drift */
    bool explains;       /* its functions' changes are explained by counting, even if unasked */
    bool outgrows_cache; /* it has more builds than the cache holds, so earlier ones are released */
    bool one_machine;    /* it describes its machine, so it is neither merged nor sent to Slurm */
    bool attached; /* it watches a server and a load that it did not start, so it cannot resume */
} Study;

/*
 * What was measured, as totals. Nothing here is divided by transactions, or called base or new:
 * that is the analyzer's job. Observations own their rounds, and a round owns all that is in it but
 * its builds, machine and symbols.
 */
#pragma once

#include "model/observed/symbols.h"
#include "model/util/dict.h"

typedef struct {
    const char *hash;
    const char *subject;
    const char *date; /* of the commit, ISO 8601 */
} Commit;

typedef struct {
    const char *id;       /* a digest of all that went into it */
    const Commit *commit; /* NULL unless it came from a revision */
    Dict *facts;
} BuildRecord;

typedef struct {
    Key key;
    Dict *facts;
} Machine;

/* One function's source text, saved so that a result can be read without the source. */
typedef struct {
    const char *build; /* a BuildRecord's id */
    const char *file;
    const char *function;
    int first_line;
    const char *text;
} Excerpt;

/* One place where the sources of two builds differ. */
typedef struct {
    const char *from_build;
    const char *to_build;
    const char *file;
    const char *function; /* whose lines it changes, adds or removes; NULL if outside any */
    const char *text;     /* in unified form, from its @@ line on */
} Hunk;

typedef struct {
    gint64 samples;
    gint64 weight; /* the sum of their periods: nanoseconds, cycles or instructions */
} SampledCost;

/* An entry of a table of costs, as costs_in_order lists them. */
typedef struct {
    Key key;
    const void *what; /* a Function or a Stack */
    SampledCost cost;
} CostEntry;

/* Where the processes of one role spent their time. The roles are in names.h. */
typedef struct {
    const char *role;
    GHashTable *self;   /* Function -> SampledCost */
    GHashTable *stacks; /* Stack -> SampledCost */
} Profile;

/* One step of a run. The names of its values and series are in names.h. */
typedef struct Span {
    int step;
    GHashTable *values;  /* name -> double */
    GHashTable *series;  /* name -> GArray of double */
    GPtrArray *profiles; /* Profile */
} Span;

/* What one cell gave in one round. */
typedef struct {
    guint cell;
    const BuildRecord *build;
    Dict *facts;
    Dict *plans;      /* statement -> its plan, without costs */
    GPtrArray *spans; /* Span */
} CellRun;

/* A fresh start of each of a group's cells. It is the unit of statistics. */
typedef struct {
    Arena *arena;
    int number; /* from 0, through the whole study */
    const Machine *machine;
    const char *started;   /* ISO 8601 */
    const char *discarded; /* why nothing may be concluded from it; NULL for a sound round */
    Dict *facts;
    GPtrArray *runs; /* CellRun */
    /* Source that this round was the first to need. Those of all rounds apply to every round. */
    GPtrArray *excerpts; /* Excerpt */
    GPtrArray *hunks;    /* Hunk */
} Round;

typedef struct {
    Arena *arena; /* owns the builds and machines that rounds refer to */
    Symbols *symbols;
    GPtrArray *rounds; /* Round, in order; owned */
} Observations;

Observations *observations_new(void);
void observations_free(Observations *observations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observations, observations_free)

Round *round_new(int number, const Machine *machine);
void round_free(Round *round);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Round, round_free)

CellRun *round_add_run(Round *round, guint cell, const BuildRecord *build);
Span *round_add_span(Round *round, CellRun *run, int step);

Span *run_find_span(const CellRun *run, int step); /* or NULL */

/* Whether its workload changed the database. False if that is not known. */
bool run_wrote(const CellRun *run);

/* NULL if the round did not measure that cell. */
const CellRun *round_find_run(const Round *round, guint cell);

/* The cell whose failure made the round be discarded, or -1. */
int round_failed_cell(const Round *round);

/* Whether a retry might succeed: it may after a crash, but not after an error in compiling. */
bool round_failure_is_transient(const Round *round);

/* Whether it counted instructions, and timed nothing. */
bool round_is_counted(const Round *round);

/* A fact of the round that is a number; NAN if it lacks that fact. */
double round_number_fact(const Round *round, const char *name);

/* Whether the span is what a long round has beyond an ordinary one. */
bool span_is_old_age(const Round *round, const Span *span);

/* Appends a Slurm job's last state to FACT_JOBS_CUT_SHORT. */
void round_note_job_cut_short(Round *round, const char *state);

/* A total over all the round's runs and steps. What was not measured counts as zero. */
double round_total(const Round *round, const char *name);

/* The cell whose install a round's fact has the digest of; -1 for any other fact. */
int fact_installed_cell(DictEntry fact);

/* A span of no round, which lasts as long as the arena. */
Span *span_new(Arena *arena, int step);

void span_add(Span *span, const char *name, double amount);
void span_raise(Span *span, const char *name, double level); /* if it is lower, or not there */
void span_remove(Span *span, const char *name);
double span_value(const Span *span, const char *name); /* NAN if it was not measured */
double span_value_or_zero(const Span *span, const char *name);
double span_sampling_cost(const Span *span); /* the share of its tps; or NAN */
const GArray *span_series_or_empty(const Span *span, const char *name);
GArray *span_series(Span *span, const char *name);   /* made on first use */
Profile *span_profile(Span *span, const char *role); /* made on first use */

/* Adds to the stack's cost, and to the self cost of the function that was running. */
void profile_add(Profile *profile, const Stack *stack, SampledCost cost);

/* Adds to the entry for a Function or a Stack in a table of costs. */
void costs_add(GHashTable *costs, const void *what, SampledCost cost);

/*
 * A hash table's order follows addresses and insertion, and would show in sums and ties. These list
 * a table of costs (CostEntry, by key) and a span's names in an order that does not. The caller
 * frees the arrays.
 */
GArray *costs_in_order(GHashTable *costs);
GPtrArray *span_names(const Span *span, const char *prefix);

/* Adds to a set of Stack each stack that was sampled in the span, and each of their callers. */
void span_collect_stacks(const Span *span, GHashTable *stacks);

double profile_weight(const Profile *profile);

/* False for the samples of a client, for those of backends that were asleep, and for calls. */
bool profile_is_server_cpu(const Profile *profile);

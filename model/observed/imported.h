/* What another tool's file says: runs or profiles. An Imported owns all but its symbols. */
#pragma once

#include "model/observed/observations.h"

/* What only pgbench's logs tell. */
typedef struct {
    bool aggregate; /* a line for each interval, not for each transaction */
    gint64 lines;
    gint64 first_epoch; /* seconds */
    gint64 last_epoch;
    double min_latency_ms; /* NAN if no transaction succeeded */
    double max_latency_ms;
    GArray *histogram; /* double: counts by the buckets of histogram.h; empty if aggregate */
    double tick_seconds;
    GArray *tick_transactions; /* double: those that succeeded in each tick from first_epoch on */
} ImportedLog;

typedef enum { CLIENT_PGBENCH, CLIENT_SYSBENCH, CLIENT_PSQL } ClientProgram;

/* One run of a client; of psql, one statement. What the file does not say is NAN or NULL. */
typedef struct {
    ClientProgram program;
    bool labelled;       /* the heading names what was run: runs under another are no repeats */
    gint64 line;         /* where it begins */
    const char *heading; /* the last line of prose above it, such as "with the patch:" */
    const char *aborted; /* why its figures are incomplete; NULL for a sound run */
    const char *version;
    /* A built-in by the name that -b takes, whichever version printed it, or a file as named.
     * Several read "select-only@9 + a.sql@1". */
    const char *script;
    const char *query_mode;
    double clients;
    double threads;
    double scale;
    double latency_limit_ms;
    bool reconnects;   /* -C; tps then includes connecting, and otherwise never does */
    bool rate_limited; /* -R; tps is then the user's choice, and latency is the measure */
    double tps;
    double seconds;
    double transactions; /* that succeeded */
    double failed;
    double retried;
    double skipped;
    double late;
    double latency_ms;
    double latency_stddev_ms;
    ImportedLog *log; /* NULL for a summary */
} ImportedRun;

/*
 * When a listing that is cut off is compared, its span gets this value, the largest share that a
 * missing function may have, and a function of this name, which stands for all the missing ones.
 */
#define TOTAL_CUTOFF "cutoff_pct"
#define UNLISTED_FUNCTION "[below the cut-off]"

typedef enum {
    WEIGHT_SAMPLES,     /* the file has no periods: each sample weighs 1 */
    WEIGHT_NANOSECONDS, /* cpu-clock, task-clock, pprof's times */
    WEIGHT_EVENTS,      /* cycles, instructions, bytes: whatever `event` counts */
    WEIGHT_SHARES,      /* the file has only percentages: the weights are ours, not to be shown */
} WeightUnit;

/* The samples of one event. */
typedef struct {
    const char *event; /* as printed, such as "cycles:ppp"; NULL if the file does not say */
    WeightUnit unit;
    SampledCost total; /* as the file states it or sums to; either member is 0 if unknown */
    /* The weight that is 100%. A function's share is its weight / whole, never / total.weight. */
    double whole;
    double listed_pct; /* what the functions add up to */
    /* Rows are missing from the listing. A function that is absent may have up to cutoff_pct. */
    bool cut_off;
    double cutoff_pct;
    bool samples_estimated; /* the counts come from shares, or from a rounded "12K" */
    bool has_stacks;        /* if not, each stack is one frame */
    double seconds;         /* from its first sample to its last; 0 if unknown */
    gint64 lost_samples;
    /* Profile, one for each command (such as postgres, pgbench, swapper), which is its role, or
     * one whose role is "". A function's object is "" if the file does not say. */
    GPtrArray *commands;
} ImportedProfile;

/* At least one of the lists is not empty. All text is the file's own: see text_printable. */
typedef struct {
    Arena *arena;
    const char *name;    /* the path, or "standard input" */
    const char *format;  /* for people: "perf script", "pgbench output" */
    Dict *facts;         /* from its header: "host", "CPU", "kernel", "command" */
    GPtrArray *warnings; /* sentences for the user, without the file's name */
    GPtrArray *runs;     /* ImportedRun, in the file's order */
    GPtrArray *profiles; /* ImportedProfile, one for each event or pasted listing, in order */
} Imported;

Imported *imported_new(const char *name);
void imported_free(Imported *imported);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Imported, imported_free)

ImportedRun imported_unknown_run(void);
ImportedRun *imported_add_run(Imported *imported); /* of which nothing is known yet */
ImportedProfile *imported_add_profile(Imported *imported, const char *event);
Profile *imported_add_command(Imported *imported, ImportedProfile *profile, const char *command);

/* Function -> SampledCost, over all commands. The caller frees the table. */
GHashTable *imported_self_costs(const ImportedProfile *profile);

/*
 * A workload can be a sequence of steps, such as a load, a crash and a query. Each timed step gives
 * one Span in a round, which has the step's position as its `step`.
 */
#pragma once

#include "model/spec.h"

enum { MAX_STEPS = 200 };

typedef enum {
    STEP_SQL, /* scripts in pgbench's language */
    STEP_CONNECT,
    STEP_CHECKPOINT,
    STEP_RESTART, /* a fast shutdown and a start */
    STEP_CRASH,   /* an immediate shutdown; only the recovery is timed */
    STEP_COLD,    /* a restart that empties the caches; only the start is timed */
    STEP_COMMAND,
} StepKind;

extern const char *const step_kind_names[];

typedef struct {
    StepKind kind;
    const char *name;    /* no two timed steps of a workload have the same */
    bool timed;          /* else it only prepares for later steps, and has no Span */
    const char *against; /* an earlier timed step to compare this one with, or NULL */

    gint64 times;   /* how often each client runs it */
    double seconds; /* if not 0, it is repeated for this long instead, and scaled to `times` */
    int clients;    /* 0 for as many as the workload has */

    GPtrArray *scripts; /* ScriptSpec, of STEP_SQL */
    const char *setup;  /* SQL that each of its connections runs first, untimed; or NULL */
    bool one_transaction;
    bool has_protocol; /* else the workload's protocol is used */
    Protocol protocol;

    const char *command; /* the user's shell command, of STEP_COMMAND */
    bool stopped;        /* the server is stopped while `command` runs */
} Step;

/* A step in `arena` that is untimed, and is run once by one client. */
Step *step_new(Arena *arena, StepKind kind);

/* Returns NULL past the last step, and so at position 0 for a workload that is no sequence. */
const Step *step_at(const Workload *workload, int position);
int step_position(const Workload *workload, const char *name); /* of a timed step, or -1 */

int step_clients(const Workload *workload, const Step *step);
int workload_most_clients(const Workload *workload); /* in any step, if it has steps */

/*
 * In a Span, one run of a script, one connection, one restart and so on is one transaction. The
 * step's time is TOTAL_SECONDS / TOTAL_TRANSACTIONS times this many.
 */
double step_transactions(const Workload *workload, const Step *step);

/* The step as a plain workload in `arena`, with its scripts or command and its clients. */
Workload step_workload(Arena *arena, const Workload *workload, const Step *step);

/* Whether it starts the server anew. */
bool step_restarts(const Step *step);
bool workload_restarts(const Workload *workload); /* in any step */

/* What makes the steps impossible to run, or NULL. `blamed` gets the position of the step. */
const char *steps_problem(const Workload *workload, guint *blamed);

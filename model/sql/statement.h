/* A statement that a review runs, and what was counted while it ran. */
#pragma once

#include "model/util/arena.h"
#include "model/util/key.h"

#include <glib.h>
#include <stdbool.h>

/* What a statement of a test suite must begin with. */
typedef enum { IN_SAME_SESSION, IN_NEW_SESSION, IN_NEW_DATABASE } StatementStart;

typedef struct {
    const char *text;      /* without its semicolon */
    const char *copy_data; /* the lines for COPY FROM STDIN; otherwise NULL */
    const char *file;      /* from the top of the source; NULL if we wrote it */
    int line;
    StatementStart start;
} SqlStatement;

static inline SqlStatement *statement_of_text(Arena *arena, const char *text)
{
    SqlStatement *statement = arena_make(arena, SqlStatement);
    statement->text = text;
    return statement;
}

typedef enum {
    STATEMENT_SUCCEEDED,
    STATEMENT_FAILED,
    STATEMENT_TIMED_OUT,
    STATEMENT_CRASHED,
} StatementOutcome;

/* Blocks are basic blocks of PostgreSQL's own code, in the backend and its workers. */
typedef struct {
    StatementOutcome outcome;
    Key result; /* of its rows, in any order */
    double blocks;
    double changed_blocks; /* those in the changed functions; known on the new side alone */
    double peak_bytes;     /* from malloc, beyond what the backend held at its start */
} StatementCount;

/* Positions among the watched functions, which are the changed ones and then their callers. */
typedef struct {
    guint caller;
    guint callee;
} Call;

/* How far a replay reached one of them. */
typedef struct {
    gint64 statements;
    guint best;        /* the statement in which it had its largest share of the blocks */
    double best_share; /* from 0 to 1 */
} Reach;

/* A test suite's run on one build. */
typedef struct {
    GArray *counts; /* StatementCount, for each statement */
    GArray *reach;  /* Reach, for each function that was watched */
} Replay;

typedef enum { VALUES_OTHER, VALUES_WHOLE_NUMBERS, VALUES_TEXT } ValueKind;

/* The names are as SQL needs them, quoted and qualified. */
typedef struct {
    const char *name;
    ValueKind kind;
    bool is_unique; /* it is in a unique index */
} ColumnShape;

typedef struct {
    const char *name;
    const char *plain_name;
    gint64 rows;
    GArray *columns; /* ColumnShape, for those that an INSERT can fill */
} TableShape;

/* A transaction with more is of no use to a search. */
#define MOST_TRIAL_BLOCKS 3e8

/* SQL that is run in an empty database. */
typedef struct {
    GPtrArray *init;        /* SqlStatement */
    GPtrArray *transaction; /* SqlStatement */
    int repetitions;        /* of the transaction in its session, before the two that are counted */
    const SqlStatement
        *prepared; /* the one of the transaction that is planned only once; or NULL */
    bool writes;
} TrialScript;

/* What one build made of it. Its count is of one transaction. */
typedef struct {
    GArray *failed_init; /* guint: the positions of statements that failed */
    StatementCount count;
    const char *incident; /* what the server said of a crash; otherwise NULL */
    GArray *tables;       /* TableShape, after the init */
} TrialOutcome;

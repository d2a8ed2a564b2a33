/* SQL that is being grown, and the means to rewrite it. */
#pragma once

#include "model/sql/statement.h"
#include "model/sql/tokens.h"

/* Growths replace its statements, and never edit one in place. */
typedef struct {
    Arena *arena;
    TrialScript script;   /* whose transaction ends with the query */
    const GArray *tables; /* TableShape: those that the query is about */
} Draft;

void draft_add_to_init(Draft *draft, const char *text);
const SqlStatement *draft_query(const Draft *draft);

/* A copy of a statement's text, which is made from left to right. */
typedef struct {
    const Draft *draft;
    int size;
    GString *text;
    const char *copied; /* up to here */
    const char *sequel; /* a statement to follow it; or NULL */
} Edit;

/* Puts `text` in place of what lies between `start` and `end`. */
void edit_replace(Edit *edit, const char *start, const char *end, const char *text);

typedef void Editor(Edit *edit, const SqlToken *first);

/* These return whether the editor changed any statement. */
bool draft_edit_init(Draft *draft, int size, Editor *editor);
bool draft_edit_query(Draft *draft, int size, Editor *editor);

/* A DO block that runs the statement `times` times, with a number added to any name that it makes.
 */
const char *statement_in_loop(Arena *arena, const SqlToken *first, int times);

/* A statement's tokens as an array, and ways to search it. It knows no grammar. */
#pragma once

#include "model/sql/lexer.h"
#include "model/util/arena.h"

/* The words that say what CREATE, ALTER or DROP is about, within one database or as a role. */
#define SQL_ROUTINE_KINDS "function|procedure|aggregate"
#define SQL_OBJECT_KINDS                                                                           \
    SQL_ROUTINE_KINDS                                                                              \
    "|table|index|view|type|domain|sequence|schema|trigger|policy|rule|statistics|role|"           \
    "user|collation|extension|configuration|dictionary|server|wrapper|class|family|"               \
    "publication|method"

/* As sql_lexer_next, but passes over all comments, and keeps a number's digits together. */
SqlToken sql_next_code(SqlLexer *lexer);
SqlToken sql_first_code(const char *text);

/* All tokens of the text, followed by one of the kind SQL_END. They point into it. */
const SqlToken *sql_tokens(Arena *arena, const char *text);

/* Whether it is one of the words or symbols in `choices`, which | separates, in any letter case. */
bool sql_is(const SqlToken *token, const char *choices);

/* The first such token from `from` on that is in no parentheses opened since, or else the end. */
const SqlToken *sql_find(const SqlToken *from, const char *choices);

/* Whether there is such a token from `from` on, at any depth. */
bool sql_has(const SqlToken *from, const char *choices);

/* What closes the parenthesis or bracket at `open`, or else the end. */
const SqlToken *sql_closing(const SqlToken *open);

/* A word in lower case, or a quoted name without its quotes; NULL for any other token. */
const char *sql_token_name(Arena *arena, const SqlToken *token);

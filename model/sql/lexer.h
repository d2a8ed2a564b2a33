/* Just enough of SQL's tokens to tell code from quotes and comments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    SQL_END,
    SQL_WORD,
    SQL_VARIABLE, /* :name */
    SQL_QUOTED_NAME,
    SQL_STRING, /* with its quotes, and its E or dollar tag */
    SQL_BLOCK_COMMENT,
    SQL_SYMBOL, /* any other byte, or a run of colons */
    SQL_NUMBER, /* only tokens.h tells these from symbols */
} SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    const char *start;
    const char *end;
    bool unclosed;
} SqlToken;

/* The text need not end in a NUL. */
typedef struct {
    const char *at;
    const char *end;
} SqlLexer;

/* How many bytes at the start of [text, end) form a variable's name. */
size_t name_length(const char *text, const char *end);

/* Passes over white space and -- comments. Takes standard_conforming_strings to be on. */
SqlToken sql_lexer_next(SqlLexer *lexer);

/* Moves past the next \n, \r\n or \r. */
void sql_lexer_skip_line(SqlLexer *lexer);

/* From the start of a line, moves past the line \. and returns where that began; or NULL. */
const char *sql_lexer_skip_copy_data(SqlLexer *lexer);

bool sql_token_is(SqlToken token, const char *text); /* ignoring case */
bool sql_token_is_among(SqlToken token, const char *const texts[]);

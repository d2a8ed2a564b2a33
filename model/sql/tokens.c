#include "model/sql/tokens.h"

#include <string.h>

SqlToken sql_next_code(SqlLexer *lexer)
{
    SqlToken token;
    do
        token = sql_lexer_next(lexer);
    while (token.kind == SQL_BLOCK_COMMENT);
    if (token.kind != SQL_SYMBOL || !g_ascii_isdigit(*token.start))
        return token;
    while (lexer->at < lexer->end && (g_ascii_isalnum(*lexer->at) || *lexer->at == '.'))
        lexer->at++;
    return (SqlToken){.kind = SQL_NUMBER, .start = token.start, .end = lexer->at};
}

SqlToken sql_first_code(const char *text)
{
    return sql_next_code(&(SqlLexer){text, text + strlen(text)});
}

const SqlToken *sql_tokens(Arena *arena, const char *text)
{
    GArray *tokens = arena_array(arena, sizeof(SqlToken));
    SqlLexer lexer = {text, text + strlen(text)};
    for (SqlToken token = {.kind = SQL_SYMBOL}; token.kind != SQL_END;) {
        token = sql_next_code(&lexer);
        g_array_append_val(tokens, token);
    }
    return (const SqlToken *)tokens->data;
}

bool sql_is(const SqlToken *token, const char *choices)
{
    size_t length = token->end - token->start;
    while (*choices && (token->kind == SQL_WORD || token->kind == SQL_SYMBOL)) {
        size_t span = strcspn(choices, "|");
        if (span == length && g_ascii_strncasecmp(choices, token->start, length) == 0)
            return true;
        choices += span + (choices[span] == '|');
    }
    return false;
}

const SqlToken *sql_closing(const SqlToken *open)
{
    const SqlToken *token = open;
    for (int depth = 0; token->kind != SQL_END; token++)
        if ((depth += sql_is(token, "(|[") - sql_is(token, ")|]")) == 0)
            break;
    return token;
}

const SqlToken *sql_find(const SqlToken *from, const char *choices)
{
    while (from->kind != SQL_END && !sql_is(from, choices)) {
        from = sql_closing(from);
        from += from->kind != SQL_END;
    }
    return from;
}

bool sql_has(const SqlToken *from, const char *choices)
{
    while (from->kind != SQL_END && !sql_is(from, choices))
        from++;
    return from->kind != SQL_END;
}

const char *sql_token_name(Arena *arena, const SqlToken *token)
{
    gssize length = token->end - token->start;
    if (token->kind == SQL_WORD)
        return arena_keep(arena, g_ascii_strdown(token->start, length), g_free);
    return token->kind == SQL_QUOTED_NAME
               ? arena_printf(arena, "%.*s", (int)MAX(length - 2, 0), token->start + 1)
               : NULL;
}

#include "model/sql/lexer.h"

#include <glib.h>
#include <string.h>

size_t name_length(const char *text, const char *end)
{
    const char *at = text;
    while (at < end && (g_ascii_isalpha(*at) || *at == '_' || (guchar)*at >= 0x80 ||
                        (at > text && g_ascii_isdigit(*at))))
        at++;
    return at - text;
}

static bool looking_at(const SqlLexer *lexer, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= length && memcmp(lexer->at, text, length) == 0;
}

static bool accept(SqlLexer *lexer, const char *text)
{
    bool found = looking_at(lexer, text);
    if (found)
        lexer->at += strlen(text);
    return found;
}

void sql_lexer_skip_line(SqlLexer *lexer)
{
    while (lexer->at < lexer->end && *lexer->at != '\n' && *lexer->at != '\r')
        lexer->at++;
    accept(lexer, "\r");
    accept(lexer, "\n");
}

const char *sql_lexer_skip_copy_data(SqlLexer *lexer)
{
    while (lexer->at < lexer->end) {
        const char *line = lexer->at;
        bool last = accept(lexer, "\\.") &&
                    (lexer->at == lexer->end || *lexer->at == '\n' || *lexer->at == '\r');
        sql_lexer_skip_line(lexer);
        if (last)
            return line;
    }
    return NULL;
}

static void skip_space(SqlLexer *lexer)
{
    while (lexer->at < lexer->end) {
        if (g_ascii_isspace(*lexer->at))
            lexer->at++;
        else if (looking_at(lexer, "--"))
            sql_lexer_skip_line(lexer);
        else
            break;
    }
}

/* Comments and quotes are skipped from after the opening. Each returns whether it was closed. */

static bool skip_comment(SqlLexer *lexer)
{
    size_t depth = 1;
    while (depth > 0 && lexer->at < lexer->end) {
        if (accept(lexer, "/*"))
            depth++;
        else if (accept(lexer, "*/"))
            depth--;
        else
            lexer->at++;
    }
    return depth == 0;
}

static bool skip_quoted(SqlLexer *lexer, const char *quote, bool backslash_escapes)
{
    while (lexer->at < lexer->end) {
        char byte = *lexer->at++;
        if (byte == *quote && !accept(lexer, quote))
            return true;
        if (byte == '\\' && backslash_escapes && lexer->at < lexer->end)
            lexer->at++;
    }
    return false;
}

static bool skip_dollar_quoted(SqlLexer *lexer, const char *tag)
{
    size_t length = lexer->at - tag;
    const char *closing = memmem(lexer->at, lexer->end - lexer->at, tag, length);
    lexer->at = closing ? closing + length : lexer->end;
    return closing != NULL;
}

static bool accept_name(SqlLexer *lexer)
{
    size_t length = name_length(lexer->at, lexer->end);
    lexer->at += length;
    return length > 0;
}

static bool accept_dollar_tag(SqlLexer *lexer)
{
    SqlLexer ahead = *lexer;
    if (!accept(&ahead, "$"))
        return false;
    accept_name(&ahead);
    if (!accept(&ahead, "$"))
        return false;
    *lexer = ahead;
    return true;
}

/* Unlike a variable's name, a word may hold dollar signs. */
static bool accept_word(SqlLexer *lexer)
{
    if (!accept_name(lexer))
        return false;
    while (lexer->at < lexer->end && (*lexer->at == '$' || g_ascii_isdigit(*lexer->at))) {
        lexer->at++;
        accept_name(lexer);
    }
    return true;
}

SqlToken sql_lexer_next(SqlLexer *lexer)
{
    skip_space(lexer);
    SqlToken token = {.kind = SQL_SYMBOL, .start = lexer->at};
    if (lexer->at == lexer->end) {
        token.kind = SQL_END;
    } else if (accept(lexer, "/*")) {
        token.kind = SQL_BLOCK_COMMENT;
        token.unclosed = !skip_comment(lexer);
    } else if (accept(lexer, "'") || accept(lexer, "E'") || accept(lexer, "e'")) {
        token.kind = SQL_STRING;
        token.unclosed = !skip_quoted(lexer, "'", *token.start != '\'');
    } else if (accept(lexer, "\"")) {
        token.kind = SQL_QUOTED_NAME;
        token.unclosed = !skip_quoted(lexer, "\"", false);
    } else if (accept_dollar_tag(lexer)) {
        token.kind = SQL_STRING;
        token.unclosed = !skip_dollar_quoted(lexer, token.start);
    } else if (accept_word(lexer)) {
        token.kind = SQL_WORD;
    } else if (*lexer->at++ == ':') {
        if (accept_name(lexer))
            token.kind = SQL_VARIABLE;
        while (token.kind == SQL_SYMBOL && looking_at(lexer, ":"))
            lexer->at++;
    }
    token.end = lexer->at;
    return token;
}

bool sql_token_is(SqlToken token, const char *text)
{
    size_t length = token.end - token.start;
    return strlen(text) == length && g_ascii_strncasecmp(token.start, text, length) == 0;
}

bool sql_token_is_among(SqlToken token, const char *const texts[])
{
    for (; *texts; texts++) {
        if (sql_token_is(token, *texts))
            return true;
    }
    return false;
}

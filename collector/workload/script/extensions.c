/* Finds the CREATE EXTENSION and LOAD statements in a script, an init file or a dump. */
#include "collector/workload/script/program.h"

#include "collector/workload/script/sql_classifier.h"
#include "model/sql/tokens.h"
#include "model/util/encoding.h"

#include <string.h>

static bool accept(SqlLexer *lexer, const char *word)
{
    SqlLexer ahead = *lexer;
    if (!sql_token_is(sql_next_code(&ahead), word))
        return false;
    *lexer = ahead;
    return true;
}

/* The inside of a closed string or quoted name. */
static GString *unquote(SqlToken token)
{
    const char *start = token.start + 1;
    size_t closing_length = 1;
    if (*token.start == '$') {
        start = (const char *)memchr(start, '$', token.end - start) + 1;
        closing_length = start - token.start;
    } else if (g_ascii_isalpha(*token.start)) {
        start++;
    }
    GString *text = g_string_new_len(start, token.end - closing_length - start);
    if (token.kind == SQL_QUOTED_NAME)
        g_string_replace(text, "\"\"", "\"", 0);
    else if (*token.start != '$')
        g_string_replace(text, "''", "'", 0);
    return text;
}

static char *created_extension(SqlLexer lexer)
{
    if (!accept(&lexer, "extension"))
        return NULL;
    if (accept(&lexer, "if") && !(accept(&lexer, "not") && accept(&lexer, "exists")))
        return NULL;
    SqlToken name = sql_next_code(&lexer);
    if (name.kind == SQL_WORD)
        return g_ascii_strdown(name.start, name.end - name.start);
    if (name.kind != SQL_QUOTED_NAME || name.unclosed)
        return NULL;
    return g_string_free(unquote(name), FALSE);
}

static char *loaded_library(SqlLexer lexer)
{
    SqlToken path = sql_next_code(&lexer);
    if (path.kind != SQL_STRING || path.unclosed)
        return NULL;
    GString *name = unquote(path);
    if (g_str_has_prefix(name->str, "$libdir/"))
        g_string_erase(name, 0, strlen("$libdir/"));
    if (g_str_has_suffix(name->str, ".so"))
        g_string_truncate(name, name->len - strlen(".so"));
    return g_string_free(name, FALSE);
}

static void note_extension(GPtrArray *names, SqlToken verb, SqlLexer rest)
{
    g_autofree char *name = sql_token_is(verb, "create") ? created_extension(rest)
                            : sql_token_is(verb, "load") ? loaded_library(rest)
                                                         : NULL;
    if (name && *name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&name));
}

GPtrArray *sql_extensions_named(const char *sql, size_t size)
{
    g_autoptr(Arena) arena = arena_new();
    const char *text = text_decode(arena, sql, &size, NULL);
    SqlLexer lexer = {text, text ? text + size : NULL};
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    SqlClassifier classifier = {0};
    for (SqlToken token; (token = sql_next_code(&lexer)).kind != SQL_END;) {
        if (sql_token_is(token, "\\")) {
            if (lexer.at < lexer.end && *lexer.at != ';' && *lexer.at != ':') {
                sql_lexer_skip_line(&lexer); /* a meta command, such as a dump's \connect */
                classifier = (SqlClassifier){0};
            }
        } else if (sql_token_is(token, ";") && sql_classifier_is_complete(&classifier)) {
            if (classifier.copies_from_stdin)
                sql_lexer_skip_copy_data(&lexer);
            classifier = (SqlClassifier){0};
        } else {
            if (classifier.verb.kind == SQL_END)
                note_extension(names, token, lexer);
            sql_classifier_add(&classifier, token);
        }
    }
    return names;
}

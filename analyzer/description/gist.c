/* Shortens SQL to what shapes its performance: tables, partitions and indexes before all else. */
#include "analyzer/description/description.h"

#include "model/sql/tokens.h"

#include <string.h>

enum { MOST_OF_A_KIND = 4, LONGEST_STATEMENT = 300, OPENING_TOKENS = 12 };

typedef enum { TABLES, PARTITIONS, INDEXES, OTHERS, DATA, KINDS } StatementKind;

typedef struct {
    GString *text; /* on one line, without comments */
    SqlToken opening[OPENING_TOKENS + 1];
} GistStatement;

/* Reads up to a semicolon, or to the end of the line of a backslash command. */
static bool read_statement(SqlLexer *lexer, GistStatement *statement)
{
    g_string_truncate(statement->text, 0);
    memset(statement->opening, 0, sizeof statement->opening);
    const char *last_end = NULL;
    for (guint count = 0;; count++) {
        SqlToken token = sql_next_code(lexer);
        if (token.kind == SQL_END)
            return count > 0;
        bool is_command = sql_is(&token, "\\");
        if (is_command) {
            sql_lexer_skip_line(lexer);
            token.end = lexer->at;
        }
        if (count < OPENING_TOKENS)
            statement->opening[count] = token;
        if (statement->text->len <= LONGEST_STATEMENT)
            g_string_append_printf(
                statement->text, "%s%.*s", last_end && last_end != token.start ? " " : "",
                (int)MIN(token.end - token.start, LONGEST_STATEMENT + 1), token.start);
        last_end = token.end;
        if (is_command || sql_is(&token, ";"))
            return true;
    }
}

static StatementKind kind_of(const GistStatement *statement)
{
    const SqlToken *opening = statement->opening;
    bool creates = sql_is(opening, "create");
    if (creates && sql_has(opening, "index"))
        return INDEXES;
    if (sql_is(opening, "alter") && sql_has(opening, "primary|unique"))
        return INDEXES;
    if (sql_is(opening, "alter") && sql_has(opening, "table") && sql_has(opening, "attach"))
        return PARTITIONS;
    if (creates && sql_has(opening, "table"))
        return sql_has(opening, "partition") && sql_has(opening, "of") ? PARTITIONS : TABLES;
    /* A dump's rows may be private, and its settings and owners say nothing. */
    bool has_rows = sql_is(opening, "copy") ||
                    (sql_is(opening, "insert") && strcasestr(statement->text->str, "values"));
    return has_rows || sql_is(opening, "set|alter|grant|revoke|comment") ? DATA : OTHERS;
}

static void append_statement(GString *gist, GString *text)
{
    bool is_cut = text->len > LONGEST_STATEMENT;
    g_string_truncate(text, LONGEST_STATEMENT);
    g_autofree char *valid = g_utf8_make_valid(g_strdelimit(text->str, "\r\n\t", ' '), -1);
    g_string_append_printf(gist, "%s%s\n", g_strchomp(valid), is_cut ? " ..." : "");
}

const char *sql_gist(Arena *arena, const char *sql)
{
    g_autoptr(GString) gist = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    GistStatement statement = {.text = text};
    guint counts[KINDS] = {0};
    SqlLexer lexer = {sql, sql + strlen(sql)};
    while (read_statement(&lexer, &statement)) {
        StatementKind kind = kind_of(&statement);
        if (sql_is(statement.opening, "copy") &&
            (strcasestr(text->str, "from stdin") || text->len > LONGEST_STATEMENT)) {
            SqlLexer after = lexer;
            sql_lexer_skip_line(&after);
            if (sql_lexer_skip_copy_data(&after))
                lexer = after;
        }
        if (counts[kind]++ < MOST_OF_A_KIND && kind != DATA)
            append_statement(gist, text);
    }
    g_string_append_printf(
        gist, "-- In all: %u CREATE TABLE, %u PARTITION, %u INDEX or key, %u other\n",
        counts[TABLES], counts[PARTITIONS], counts[INDEXES], counts[OTHERS] + counts[DATA]);
    return arena_string(arena, gist->str);
}

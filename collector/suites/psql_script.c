#include "collector/suites/psql_script.h"

#include "model/sql/tokens.h"

#include <string.h>

/* Stands for the directory of the tests, which is nowhere on disk. */
#define SUITE_DIRECTORY "@abs_srcdir@"

typedef struct {
    Arena *arena;
    const PsqlScript *script;
    GPtrArray *statements;
    Dict *variables;
    SqlLexer lexer;
    const char *counted_to; /* `line` is that of this place */
    int line;
    StatementStart start;
    GString *pending; /* the statement so far */
    int depth;        /* of its parentheses, and of BEGIN and CASE in a routine's body */
    bool in_body;
} ScriptReader;

static void count_lines(ScriptReader *reader, const char *to)
{
    for (; reader->counted_to < to; reader->counted_to++)
        reader->line += *reader->counted_to == '\n';
}

static const char *take_copy_data(ScriptReader *reader)
{
    sql_lexer_skip_line(&reader->lexer);
    const char *first = reader->lexer.at;
    const char *end = sql_lexer_skip_copy_data(&reader->lexer);
    return arena_printf(reader->arena, "%.*s", (int)((end ? end : reader->lexer.end) - first),
                        first);
}

/* A COPY from one of the suite's files becomes one from STDIN. */
static void find_copy_data(ScriptReader *reader, SqlStatement *statement)
{
    g_autoptr(Arena) scratch = arena_new();
    const SqlToken *from = sql_find(sql_tokens(scratch, statement->text), "from");
    const SqlToken *source = from + (from->kind != SQL_END);
    if (sql_is(source, "stdin|stdout"))
        statement->copy_data = take_copy_data(reader);
    if (source->kind != SQL_STRING)
        return;
    const char *path = arena_printf(scratch, "%.*s", (int)MAX(source->end - source->start - 2, 0),
                                    source->start + 1);
    path += g_str_has_prefix(path, SUITE_DIRECTORY "/") ? strlen(SUITE_DIRECTORY "/") : 0;
    statement->copy_data =
        reader->script->data ? g_hash_table_lookup(reader->script->data, path) : NULL;
    if (statement->copy_data)
        statement->text =
            arena_printf(reader->arena, "%.*sSTDIN%s", (int)(source->start - statement->text),
                         statement->text, source->end);
}

static void send_pending(ScriptReader *reader)
{
    if (reader->pending->len > 0) {
        SqlStatement *statement = arena_make(reader->arena, SqlStatement);
        *statement = (SqlStatement){.text = arena_string(reader->arena, reader->pending->str),
                                    .file = reader->script->file,
                                    .line = reader->line,
                                    .start = reader->start};
        SqlToken first = sql_first_code(statement->text);
        if (sql_is(&first, "copy"))
            find_copy_data(reader, statement);
        g_ptr_array_add(reader->statements, statement);
        reader->start = IN_SAME_SESSION;
    }
    g_string_truncate(reader->pending, 0);
    reader->depth = 0;
    reader->in_body = false;
}

/* If the token begins a variable that is set, appends its value and moves past it. */
static bool interpolate(const ScriptReader *reader, const SqlToken *token, SqlLexer *lexer,
                        GString *out)
{
    SqlLexer ahead = *lexer;
    bool is_quoted = sql_is(token, ":") && (*token->end == '\'' || *token->end == '"');
    if (!is_quoted && token->kind != SQL_VARIABLE)
        return false;
    SqlToken name = is_quoted ? sql_next_code(&ahead) : *token;
    g_autofree char *key = g_strndup(name.start + 1, MAX(name.end - name.start - 1 - is_quoted, 0));
    const char *value = dict_get(reader->variables, key);
    if (!value)
        return false;
    g_string_append_len(out, name.start, is_quoted);
    for (; *value; value++)
        for (int times = is_quoted && *value == *name.start ? 2 : 1; times > 0; times--)
            g_string_append_c(out, *value);
    g_string_append_len(out, name.start, is_quoted);
    *lexer = ahead;
    return true;
}

/* The value is all the other arguments, joined. */
static void set_variable(ScriptReader *reader, const char *arguments)
{
    SqlLexer lexer = {arguments, arguments + strlen(arguments)};
    SqlToken name = sql_next_code(&lexer);
    g_autofree char *key = g_strndup(name.start, name.end - name.start);
    g_autoptr(GString) value = g_string_new(NULL);
    for (SqlToken token; (token = sql_next_code(&lexer)).kind != SQL_END;) {
        gssize quotes = *token.start == '\'';
        if (!interpolate(reader, &token, &lexer, value))
            g_string_append_len(value, token.start + quotes,
                                MAX(token.end - token.start - 2 * quotes, 0));
    }
    dict_set(reader->variables, key, value->str);
}

static void run_command(ScriptReader *reader)
{
    if (*reader->lexer.at == ';') {
        g_string_append_c(reader->pending, *reader->lexer.at++);
        return;
    }
    SqlLexer line = {reader->lexer.at, reader->lexer.at + strcspn(reader->lexer.at, "\n")};
    reader->lexer.at = line.end;
    SqlToken command = sql_next_code(&line);
    g_autofree char *arguments = g_strndup(line.at, line.end - line.at);
    SqlToken first = sql_next_code(&line);
    if (sql_is(&command, "set")) {
        set_variable(reader, arguments);
    } else if (sql_is(&command, "getenv") && strstr(arguments, "PG_ABS_SRCDIR")) {
        g_autofree char *name = g_strndup(first.start, first.end - first.start);
        dict_set(reader->variables, name, SUITE_DIRECTORY);
    } else if (sql_is(&command, "c|connect")) {
        reader->start = IN_NEW_SESSION;
    } else if (sql_is(&command, "copy")) {
        count_lines(reader, command.start);
        g_string_printf(reader->pending, "COPY%s", arguments);
        send_pending(reader);
    } else if (sql_is(&command, "g|gx|gset|gexec|gdesc|crosstabview")) {
        send_pending(reader);
    }
}

static void add_token(ScriptReader *reader, const SqlToken *token, const char *previous_end)
{
    if (reader->pending->len == 0)
        count_lines(reader, token->start);
    else
        g_string_append_len(reader->pending, previous_end, token->start - previous_end);
    if (!interpolate(reader, token, &reader->lexer, reader->pending))
        g_string_append_len(reader->pending, token->start, token->end - token->start);
    bool begins_body = !reader->in_body && sql_is(token, "atomic") &&
                       g_ascii_strncasecmp(reader->pending->str, "create", strlen("create")) == 0;
    reader->in_body |= begins_body;
    if (begins_body || sql_is(token, reader->in_body ? "(|case" : "("))
        reader->depth++;
    else if (reader->depth > 0 && sql_is(token, reader->in_body ? ")|end" : ")"))
        reader->depth--;
}

void psql_script_read(Arena *arena, const PsqlScript *script, GPtrArray *statements)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) pending = g_string_new(NULL);
    ScriptReader reader = {.arena = arena,
                           .script = script,
                           .statements = statements,
                           .variables = dict_new(scratch),
                           .lexer = {script->text, script->text + strlen(script->text)},
                           .counted_to = script->text,
                           .line = 1,
                           .start = IN_NEW_SESSION,
                           .pending = pending};
    if (script->variables)
        dict_set_all(reader.variables, script->variables);
    while (reader.lexer.at < reader.lexer.end) {
        const char *previous_end = reader.lexer.at;
        SqlToken token = sql_next_code(&reader.lexer);
        if (sql_is(&token, "\\"))
            run_command(&reader);
        else if (reader.depth == 0 && sql_is(&token, ";"))
            send_pending(&reader);
        else if (token.kind != SQL_END)
            add_token(&reader, &token, previous_end);
    }
    send_pending(&reader);
}

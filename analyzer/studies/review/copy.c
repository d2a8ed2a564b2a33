#include "analyzer/studies/review/copy.h"

#include <string.h>

#define ROWS_FILE "reproducer.data"

static const char *text_between(Arena *arena, const SqlToken *first, const SqlToken *end)
{
    return first < end
               ? arena_printf(arena, "%.*s", (int)(end[-1].end - first->start), first->start)
               : "";
}

static void save_rows(Draft *draft, const SqlToken *first, const SqlToken *from)
{
    Arena *arena = draft->arena;
    const SqlToken *open = sql_find(first, "(|from");
    const char *table = text_between(arena, first + 1, open);
    draft_add_to_init(
        draft,
        arena_printf(arena,
                     "DO $do$ BEGIN EXECUTE $sql$COPY (SELECT %s FROM %s) TO $sql$\n"
                     "  || quote_literal(current_setting('data_directory') || '/" ROWS_FILE "')\n"
                     "  || $sql$ %s$sql$; END $do$",
                     open < from ? text_between(arena, open + 1, from - 1) : "*", table,
                     text_between(arena, from + 2, sql_find(from, "where"))));
    draft_add_to_init(draft, arena_printf(arena, "TRUNCATE %s CASCADE", table));
}

static void use_files(Draft *draft)
{
    const char *text = draft_query(draft)->text;
    const SqlToken *first = sql_tokens(draft->arena, text);
    const SqlToken *direction = sql_find(first, "from|to");
    if (!sql_is(first, "copy") || direction->kind == SQL_END ||
        !sql_is(direction + 1, "stdin|stdout"))
        return;
    bool reads = sql_is(direction, "from");
    if (reads)
        save_rows(draft, first, direction);
    GPtrArray *transaction = draft->script.transaction;
    transaction->pdata[transaction->len - 1] = statement_of_text(
        draft->arena, arena_printf(draft->arena, "%.*s'%s'%s", (int)(direction[1].start - text),
                                   text, reads ? ROWS_FILE : "/dev/null", direction[1].end));
}

static SqlStatement *without_tabs(Arena *arena, SqlStatement *statement)
{
    if (!statement->copy_data || !strchr(statement->copy_data, '\t') ||
        strchr(statement->copy_data, '|') ||
        !sql_is(sql_find(sql_tokens(arena, statement->text), "") - 1, "stdin"))
        return statement;
    SqlStatement *copy =
        statement_of_text(arena, arena_printf(arena, "%s (DELIMITER '|')", statement->text));
    copy->copy_data =
        g_strdelimit((char *)arena_printf(arena, "%s", statement->copy_data), "\t", '|');
    return copy;
}

void copy_make_portable(Draft *draft)
{
    use_files(draft);
    foreach_ptr (SqlStatement, statement, draft->script.init)
        draft->script.init->pdata[foreach_index(statement)] = without_tabs(draft->arena, statement);
}

/* Growths of the schema and the rows. */
#include "analyzer/studies/review/growth/kinds.h"

#include <string.h>

#define MOST_UPDATES 10000

/* The parenthesis before the columns, if this creates one of the query's tables; otherwise NULL. */
static const SqlToken *columns_of(const Draft *draft, const SqlToken *first,
                                  const TableShape **table)
{
    if (!sql_is(first, "create") || !sql_is(first + 1, "table"))
        return NULL;
    const SqlToken *open = sql_find(first, "(|of|as");
    const char *name = sql_token_name(draft->arena, open - 1);
    foreach_item (const TableShape, shape, draft->tables)
        if (sql_is(open, "(") && g_strcmp0(name, shape->plain_name) == 0) {
            *table = shape;
            return open;
        }
    return NULL;
}

static void make_numeric(Edit *edit, const SqlToken *first)
{
    const TableShape *table;
    bool is_table = columns_of(edit->draft, first, &table);
    for (const SqlToken *token = first; token->kind != SQL_END; token++) {
        if (is_table && sql_is(token, "int|integer|int4|int8|bigint"))
            edit_replace(edit, token->start, token->end, "numeric");
        else if (sql_is(token, "int4_ops|int8_ops"))
            edit_replace(edit, token[-1].end, token->end, "");
    }
}

/* A value that is passed by reference takes other paths than an integer, and memory. */
bool grow_to_numeric(Draft *draft, int size)
{
    return draft_edit_init(draft, size, make_numeric);
}

static void partition(Edit *edit, const SqlToken *first)
{
    const TableShape *table;
    const SqlToken *open = columns_of(edit->draft, first, &table);
    const SqlToken *close = open ? sql_closing(open) : NULL;
    if (!close || close->kind == SQL_END || close[1].kind != SQL_END)
        return;
    Arena *arena = edit->draft->arena;
    edit_replace(edit, close->end, close->end,
                 arena_printf(arena, " PARTITION BY HASH (%s)",
                              g_array_index(table->columns, ColumnShape, 0).name));
    edit->sequel = arena_printf(
        arena,
        "DO $$ BEGIN FOR i IN 0..%d LOOP\n"
        "  EXECUTE format('CREATE TABLE %%I PARTITION OF %s FOR VALUES WITH (MODULUS %d, REMAINDER "
        "%%s)',\n                 '%s_part' || i, i);\nEND LOOP; END $$",
        edit->size - 1, table->name, edit->size, table->plain_name);
}

bool grow_partitions(Draft *draft, int size)
{
    return draft_edit_init(draft, size, partition);
}

static void repeat_last_key(Edit *edit, const SqlToken *first)
{
    const SqlToken *open = sql_find(first, "(");
    if (!sql_is(first, "create") || !sql_is(sql_find(first, SQL_OBJECT_KINDS), "index") ||
        open->kind == SQL_END)
        return;
    const SqlToken *close = sql_closing(open);
    const SqlToken *last = open + 1;
    while (sql_find(last, ",|)") < close)
        last = sql_find(last, ",|)") + 1;
    for (int copy = 0; copy < edit->size; copy++)
        edit_replace(edit, close->start, close->start,
                     arena_printf(edit->draft->arena, ", %.*s", (int)(close->start - last->start),
                                  last->start));
}

bool grow_index_keys(Draft *draft, int size)
{
    return draft_edit_init(draft, size, repeat_last_key);
}

static void make_many(Edit *edit, const SqlToken *first)
{
    if (!sql_is(first, "create") ||
        !sql_is(sql_find(first, SQL_OBJECT_KINDS),
                "index|trigger|policy|statistics|role|user|publication"))
        return;
    edit_replace(edit, first->end, first->end, "");
    edit->sequel = statement_in_loop(edit->draft->arena, first, edit->size - 1);
}

bool grow_objects(Draft *draft, int size)
{
    return draft_edit_init(draft, size, make_many);
}

bool grow_texts(Draft *draft, int size)
{
    guint before = draft->script.init->len;
    foreach_item (const TableShape, table, draft->tables) {
        g_autoptr(GString) changes = g_string_new(NULL);
        foreach_item (const ColumnShape, column, table->columns)
            if (column->kind == VALUES_TEXT)
                g_string_append_printf(changes, ", %s = repeat('-', %d) || %s", column->name, size,
                                       column->name);
        if (changes->len > 0 && table->rows > 0)
            draft_add_to_init(draft, arena_printf(draft->arena, "UPDATE %s SET%s", table->name,
                                                  changes->str + 1));
    }
    return draft->script.init->len > before;
}

static void add_value(GString *values, const TableShape *table, const ColumnShape *column,
                      bool differs)
{
    static const char *const made_up[] = {"NULL", "g", "g::text"};
    g_string_append(values, values->len > 0 ? ", " : "");
    if (table->rows == 0) {
        g_string_append(values, made_up[column->kind]);
        return;
    }
    g_string_append_printf(values, "t.%s", column->name);
    if (differs && column->kind == VALUES_WHOLE_NUMBERS)
        g_string_append_printf(values, " + g.g * %" G_GINT64_FORMAT, MAX(table->rows, 100));
    else if (differs && column->kind == VALUES_TEXT)
        g_string_append(values, " || g.g");
}

static bool copy_rows(Draft *draft, int size, bool all_differ)
{
    guint before = draft->script.init->len;
    foreach_item (const TableShape, table, draft->tables) {
        g_autoptr(GString) values = g_string_new(NULL);
        g_autoptr(GString) names = g_string_new(NULL);
        bool has_key = false;
        foreach_item (const ColumnShape, column, table->columns) {
            add_value(values, table, column, all_differ || column->is_unique);
            g_string_append_printf(names, ", %s", column->name);
            has_key |= column->is_unique;
        }
        if (table->rows > 0 || all_differ)
            draft_add_to_init(
                draft, arena_printf(
                           draft->arena,
                           "INSERT INTO %s (%s)\nSELECT %s\nFROM %s%sgenerate_series(1, %d) AS g%s",
                           table->name, names->str + strlen(", "), values->str,
                           table->rows > 0 ? table->name : "", table->rows > 0 ? " AS t, " : "",
                           size - 1, has_key ? " ON CONFLICT DO NOTHING" : ""));
    }
    return draft->script.init->len > before;
}

bool grow_rows(Draft *draft, int size)
{
    return copy_rows(draft, size, true);
}

bool grow_duplicates(Draft *draft, int size)
{
    return copy_rows(draft, size, false);
}

bool grow_columns(Draft *draft, int size)
{
    foreach_item (const TableShape, table, draft->tables)
        draft_add_to_init(
            draft, arena_printf(draft->arena,
                                "DO $$ BEGIN FOR i IN 1..%d LOOP\n  EXECUTE format('ALTER TABLE "
                                "%s ADD extra%%s int DEFAULT 0', i);\nEND LOOP; END $$",
                                size, table->name));
    return draft->tables->len > 0;
}

/* Within the transaction, since loading ends with a vacuum. */
bool grow_dead_rows(Draft *draft, int size)
{
    GPtrArray *transaction = draft->script.transaction;
    guint before = transaction->len;
    foreach_item (const TableShape, table, draft->tables) {
        const char *column = g_array_index(table->columns, ColumnShape, 0).name;
        const char *text = arena_printf(
            draft->arena, "DO $$ BEGIN FOR i IN 1..%d LOOP UPDATE %s SET %s = %s; END LOOP; END $$",
            size, table->name, column, column);
        if (table->rows > 0 && table->rows * size <= MOST_UPDATES)
            g_ptr_array_insert(transaction, (int)transaction->len - 1,
                               statement_of_text(draft->arena, text));
    }
    return transaction->len > before;
}

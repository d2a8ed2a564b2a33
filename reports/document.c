#include "reports/document.h"

#include "model/util/text.h"
#include "reports/figure.h"

/* Stands on both sides of code within a string. No printable text holds a control character. */
#define CODE_MARK "\x1f"

enum { TAB_WIDTH = 4 };

Document *document_new(void)
{
    Arena *arena = arena_new();
    Document *document = arena_make(arena, Document);
    *document = (Document){.arena = arena, .blocks = arena_list(arena)};
    return document;
}

void document_free(Document *document)
{
    if (document)
        arena_free(document->arena);
}

Block *document_add(Document *document, BlockKind kind, ShownIn shown_in, const char *text)
{
    Block *block = arena_make(document->arena, Block);
    *block = (Block){.kind = kind, .shown_in = shown_in, .text = text};
    g_ptr_array_add(document->blocks, block);
    return block;
}

void document_printf(Document *document, BlockKind kind, ShownIn shown_in, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    document_add(document, kind, shown_in, arena_keep(document->arena, text, g_free));
}

void document_add_each(Document *document, BlockKind kind, ShownIn shown_in, const GPtrArray *texts)
{
    foreach_ptr (const char, text, texts)
        document_add(document, kind, shown_in, text);
}

void document_add_heading(Document *document, ShownIn shown_in, int level, const char *anchor,
                          const char *text)
{
    Block *block = document_add(document, BLOCK_HEADING, shown_in, text);
    block->level = level;
    block->anchor = anchor;
}

Block *document_add_preformatted(Document *document, ShownIn shown_in, const char *title,
                                 const char *text)
{
    Block *block = document_add(document, BLOCK_PREFORMATTED, shown_in, title);
    block->panes[0].text = text;
    return block;
}

Block *document_add_table(Document *document, ShownIn shown_in, const char *title,
                          const TableColumn *columns)
{
    Table *table = arena_make(document->arena, Table);
    *table = (Table){.arena = document->arena, .rows = arena_list(document->arena)};
    for (; columns->title; columns++) {
        g_assert(table->column_count < MOST_COLUMNS);
        table->columns[table->column_count++] = *columns;
    }
    Block *block = document_add(document, BLOCK_TABLE, shown_in, title);
    block->table = table;
    return block;
}

void document_move_last(Document *document, guint position)
{
    Block *last = g_ptr_array_steal_index(document->blocks, document->blocks->len - 1);
    g_ptr_array_insert(document->blocks, (int)position, last);
}

void document_raise_last(Document *document)
{
    bool has_title = list_at(const Block, document->blocks, 0)->kind == BLOCK_HEADING;
    document_move_last(document, has_title ? 1 : 0);
}

guint document_begin_section(Document *document, int level, const char *parent, const char *anchor,
                             const char *heading)
{
    document_add_heading(document, IN_PAGE, level,
                         arena_printf(document->arena, "%s-%s", parent, anchor), heading);
    return document->blocks->len - 1;
}

void document_end_section(Document *document, guint position)
{
    for (guint i = position + 1; i < document->blocks->len; i++)
        if (block_is_shown(document->blocks->pdata[i], IN_PAGE))
            return;
    g_ptr_array_remove_index(document->blocks, position);
}

TableRow *table_add_row(Table *table, ShownIn shown_in, const char *name)
{
    TableRow *row = arena_make(table->arena, TableRow);
    *row = (TableRow){.shown_in = shown_in, .fields = {name}, .plotted = estimate_unknown()};
    g_ptr_array_add(table->rows, row);
    return row;
}

void table_row_set_difference(const Table *table, TableRow *row, guint field, double base,
                              double new, Estimate delta)
{
    DifferenceText text = figure_difference(table->arena, base, new, delta);
    row->fields[field] = text.levels;
    row->fields[field + 1] = text.change;
}

bool block_is_shown(const Block *block, ShownIn shown_in)
{
    if (!(block->shown_in & shown_in))
        return false;
    if (!block->table)
        return true;
    foreach_ptr (const TableRow, row, block->table->rows)
        if (row->shown_in & shown_in)
            return true;
    return false;
}

const char *document_code(Arena *arena, const char *text)
{
    g_autofree char *printable = text_printable(text ? text : "?");
    return arena_printf(arena, CODE_MARK "%s" CODE_MARK, printable);
}

GStrv document_split_code(const char *text)
{
    GStrv pieces = g_strsplit(text ? text : "", CODE_MARK, -1);
    for (GStrv span = pieces; *span; span++) {
        g_autofree char *raw = *span;
        *span = text_printable(raw);
    }
    return pieces;
}

char *document_plain(const char *text)
{
    g_auto(GStrv) pieces = document_split_code(text);
    return g_strjoinv("", pieces);
}

static char *expand_tabs(const char *line)
{
    GString *expanded = g_string_new(NULL);
    for (; *line; line++) {
        g_string_append_c(expanded, *line == '\t' ? ' ' : *line);
        while (*line == '\t' && expanded->len % TAB_WIDTH != 0)
            g_string_append_c(expanded, ' ');
    }
    return g_string_free(expanded, FALSE);
}

GStrv document_lines(const char *text)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(text ? text : ""));
    GStrv lines = g_strsplit(trimmed, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        g_autofree char *raw = *line;
        g_autofree char *expanded = expand_tabs(g_strchomp(raw));
        *line = text_printable(expanded);
    }
    return lines;
}

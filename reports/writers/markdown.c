/* The short answer in GitHub's dialect of Markdown, for a pull request. */
#include "reports/writers/writers.h"

#include <string.h>

static bool is_inside_word(const char *text, const char *at)
{
    return at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
}

/* Whether the character could start markup or a link where it stands. */
static bool needs_backslash(const char *text, const char *at)
{
    size_t before = at - text;
    switch (*at) {
    case '_':
        return !is_inside_word(text, at);
    case '>':
    case '-':
    case '+':
    case '=':
        return before == strspn(text, " ") && !g_ascii_isdigit(at[1]);
    case '.':
    case ')':
        return (before > 0 && before == strspn(text, " " G_CSET_DIGITS) && at[1] == ' ') ||
               (before >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0);
    case ':':
        return at[1] && at[1] != ' ';
    default:
        return strchr("\\`*[]<&|~$#!", *at) != NULL;
    }
}

static void put_escaped(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (needs_backslash(text, at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        /* A backslash does not stop a mention or a reference to an issue; a word joiner does. */
        if (*at == '@' || (*at == '#' && g_ascii_isdigit(at[1])))
            g_string_append(out, "&#8288;");
    }
}

static void put_prose(GString *out, const char *text)
{
    g_auto(GStrv) pieces = document_split_code(text);
    for (guint i = 0; pieces[i]; i++) {
        bool touches_code = out->len > 0 && out->str[out->len - 1] == '`';
        if (i % 2 && *pieces[i] && !touches_code && !strpbrk(pieces[i], "`|\\"))
            g_string_append_printf(out, "`%s`", pieces[i]);
        else
            put_escaped(out, pieces[i]);
    }
}

static void put_line(GString *out, const char *opening, const char *text)
{
    g_string_append(out, opening);
    put_prose(out, text);
    g_string_append(out, "\n");
}

static void put_banner(GString *out, const VerdictBanner *banner)
{
    const char *parts[] = {banner->bounds, banner->levels, banner->effort, banner->meaning};
    g_string_append_printf(out, "**%s ", banner->word);
    put_prose(out, banner->change);
    g_string_append(out, "**");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i] && *parts[i]) {
            g_string_append(out, i == 0 ? " " : " · ");
            put_prose(out, parts[i]);
        }
    }
    g_string_append(out, "\n");
}

static void put_row(GString *out, const Table *table, const TableRow *row)
{
    for (guint column = 0; column < table->column_count; column++) {
        bool is_bold = column > 0 && row->emphasis >= EMPHASIS_STRONG && row->fields[column] &&
                       *row->fields[column] && table->columns[column].kind == COLUMN_FIGURE;
        g_string_append(out, is_bold ? "| **" : "| ");
        put_prose(out, row->fields[column]);
        if (column == 0 && row->marks) {
            g_string_append(out, " (");
            put_prose(out, row->marks);
            g_string_append_c(out, ')');
        }
        if (column == 0 && row->detail) {
            g_string_append(out, "<br>");
            put_prose(out, row->detail);
        }
        g_string_append(out, is_bold ? "** " : " ");
    }
    g_string_append(out, "|\n");
}

static void put_table(GString *out, const Table *table)
{
    TableRow header = {0};
    for (guint column = 0; column < table->column_count; column++)
        header.fields[column] = table->columns[column].title;
    put_row(out, table, &header);
    for (guint column = 0; column < table->column_count; column++)
        g_string_append(out, table->columns[column].kind == COLUMN_TEXT ? "|:--" : "|--:");
    g_string_append(out, "|\n");
    foreach_ptr (const TableRow, row, table->rows)
        if (row->shown_in & IN_SHORT)
            put_row(out, table, row);
}

/* Indented code has no fence that its text could close. */
static void put_panes(GString *out, const Block *block)
{
    if (block->text)
        put_line(out, "", block->text);
    for (size_t i = 0; i < G_N_ELEMENTS(block->panes) && block->panes[i].text; i++) {
        if (block->panes[i].title)
            put_line(out, "\n", block->panes[i].title);
        if (block->text || block->panes[i].title)
            g_string_append(out, "\n");
        g_auto(GStrv) lines = document_lines(block->panes[i].text);
        for (GStrv line = lines; *line; line++)
            g_string_append_printf(out, "    %s\n", *line);
    }
}

static void put_block(GString *out, const Block *block)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        put_line(out, "### ", block->text);
        break;
    case BLOCK_BANNER:
        put_banner(out, &block->banner);
        break;
    case BLOCK_LEAD:
    case BLOCK_PARAGRAPH:
        put_line(out, "", block->text);
        break;
    case BLOCK_NOTE:
        put_line(out, "Note: ", block->text);
        break;
    case BLOCK_WARNING:
        put_line(out, "> **Warning:** ", block->text);
        break;
    case BLOCK_TABLE:
    case BLOCK_FUNCTIONS:
        put_table(out, block->table);
        break;
    case BLOCK_PREFORMATTED:
        put_panes(out, block);
        break;
    case BLOCK_CHART:
    case BLOCK_FLAME:
        break;
    }
}

void markdown_write(GString *out, const Document *document)
{
    foreach_ptr (const Block, block, document->blocks) {
        if (!block_is_shown(block, IN_SHORT))
            continue;
        if (out->len > 0)
            g_string_append_c(out, '\n');
        put_block(out, block);
    }
}

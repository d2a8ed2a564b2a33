/* A Table in columns of text, or as a list if its columns do not fit. */
#include "reports/writers/terminal.h"

enum { GAP = 2, NARROWEST_NAMES = 12 };

typedef struct {
    const char *fields[MOST_COLUMNS];
    const char *detail;
    Emphasis emphasis;
} TerminalRow;

typedef struct {
    const Table *table;
    GArray *lines; /* TerminalRow, the header first */
    int widths[MOST_COLUMNS];
} TerminalLayout;

static const char *plain(Arena *arena, const char *text)
{
    return arena_keep(arena, document_plain(text), g_free);
}

static GArray *table_lines(Arena *arena, const Table *table)
{
    GArray *lines = arena_array(arena, sizeof(TerminalRow));
    TerminalRow header = {.emphasis = EMPHASIS_MUTED};
    for (guint column = 0; column < MOST_COLUMNS; column++)
        header.fields[column] = plain(arena, table->columns[column].title);
    g_array_append_val(lines, header);

    foreach_ptr (const TableRow, row, table->rows) {
        if (!(row->shown_in & IN_SHORT))
            continue;
        TerminalRow line = {.detail = row->detail ? plain(arena, row->detail) : NULL,
                            .emphasis = row->emphasis};
        for (guint column = 0; column < MOST_COLUMNS; column++)
            line.fields[column] = plain(arena, row->fields[column]);
        if (row->marks)
            line.fields[0] =
                arena_printf(arena, "%s (%s)", line.fields[0], plain(arena, row->marks));
        if (row->is_nested)
            line.fields[0] = arena_printf(arena, "  %s", line.fields[0]);
        g_array_append_val(lines, line);
    }
    return lines;
}

/* The first column takes what the others leave. Returns false if that is too little. */
static bool fit_columns(TerminalLayout *layout)
{
    int room = TERMINAL_COLUMNS;
    for (guint column = 0; column < layout->table->column_count; column++) {
        foreach_item (TerminalRow, line, layout->lines) {
            int width = terminal_width(line->fields[column]);
            layout->widths[column] = MAX(layout->widths[column], width);
        }
        if (column > 0)
            room -= GAP + layout->widths[column];
    }
    bool fits = room >= MIN(layout->widths[0], NARROWEST_NAMES);
    /* Tables of figures all end at the right edge, so that they line up with each other. */
    bool has_figures = layout->table->columns[layout->table->column_count - 1].kind != COLUMN_TEXT;
    layout->widths[0] = has_figures ? room : MIN(layout->widths[0], room);
    return fits;
}

/* A name too long for its column gets a line of its own, above its figures. */
static void put_in_columns(const Terminal *terminal, const TerminalLayout *layout,
                           const TerminalRow *line)
{
    int padding = layout->widths[0];
    if (terminal_width(line->fields[0]) > padding) {
        terminal_wrap(terminal, line->emphasis, "", GAP, line->fields[0]);
    } else {
        terminal_put(terminal, line->emphasis, line->fields[0]);
        padding -= terminal_width(line->fields[0]);
    }
    for (guint column = 1; column < layout->table->column_count; column++) {
        int slack = layout->widths[column] - terminal_width(line->fields[column]);
        bool to_the_left = layout->table->columns[column].kind == COLUMN_TEXT;
        terminal_pad(terminal, padding + GAP + (to_the_left ? 0 : slack));
        terminal_put(terminal, line->emphasis, line->fields[column]);
        padding = to_the_left ? slack : 0;
    }
    terminal_end_line(terminal);
}

static void put_as_list(const Terminal *terminal, const TerminalLayout *layout,
                        const TerminalRow *line)
{
    const TerminalRow *header = &g_array_index(layout->lines, TerminalRow, 0);
    terminal_wrap(terminal, line->emphasis, "", GAP, line->fields[0]);
    for (guint column = 1; column < layout->table->column_count; column++) {
        g_autofree char *text =
            g_strdup_printf("%s: %s", header->fields[column], line->fields[column]);
        if (*line->fields[column])
            terminal_wrap(terminal, EMPHASIS_NONE, "  ", 2 * GAP, text);
    }
}

/* Two columns without titles are names and their values, which wrap in their own column. */
static bool is_of_definitions(const Table *table)
{
    return table->column_count == 2 && !*table->columns[0].title && !*table->columns[1].title;
}

static void put_definitions(const Terminal *terminal, const GArray *lines)
{
    int indent = 0;
    foreach_item (const TerminalRow, line, lines)
        indent = MAX(indent, terminal_width(line->fields[0]) + GAP);
    for (guint i = 1; i < lines->len; i++) {
        const TerminalRow *line = &g_array_index(lines, TerminalRow, i);
        g_autofree char *name = g_strdup_printf("%-*s", indent, line->fields[0]);
        terminal_wrap(terminal, EMPHASIS_NONE, name, indent + GAP, line->fields[1]);
    }
}

void terminal_table(const Terminal *terminal, const Table *table)
{
    g_autoptr(Arena) arena = arena_new();
    TerminalLayout layout = {.table = table, .lines = table_lines(arena, table)};
    if (is_of_definitions(table)) {
        put_definitions(terminal, layout.lines);
        return;
    }
    bool fits = fit_columns(&layout);
    for (guint i = fits ? 0 : 1; i < layout.lines->len; i++) {
        const TerminalRow *line = &g_array_index(layout.lines, TerminalRow, i);
        if (fits)
            put_in_columns(terminal, &layout, line);
        else
            put_as_list(terminal, &layout, line);
        if (line->detail)
            terminal_wrap(terminal, EMPHASIS_MUTED, "  ", 2 * GAP, line->detail);
    }
}

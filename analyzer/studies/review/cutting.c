#include "analyzer/studies/review/cutting.h"

#include <string.h>

int cut_rows(Arena *arena, Reproducer *reproducer, int most_lines)
{
    GPtrArray *setup = arena_list(arena);
    int ratio = 0;
    foreach_ptr (const SqlStatement, statement, reproducer->setup) {
        SqlStatement *cut = arena_make(arena, SqlStatement);
        *cut = *statement;
        int lines = 0;
        for (const char *at = statement->copy_data; at && (at = strchr(at, '\n')); at++)
            if (++lines == most_lines)
                cut->copy_data = arena_printf(arena, "%.*s", (int)(at + 1 - statement->copy_data),
                                              statement->copy_data);
        ratio = MAX(ratio, lines / most_lines);
        g_ptr_array_add(setup, cut);
    }
    reproducer->setup = setup;
    return ratio;
}

/* The definitions of the wanted columns, or of the first if none is. `kept` gets a bool for each
 * column. */
static const char *keep_columns(Arena *arena, const SqlToken *open, GHashTable *wanted,
                                GArray *kept)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const SqlToken *close = sql_closing(open);
    for (const SqlToken *name = open + 1, *end; name < close; name = end + 1) {
        end = sql_find(name, ",|)");
        bool is_wanted =
            g_hash_table_contains(wanted, g_intern_string(sql_token_name(arena, name)));
        g_array_append_val(kept, is_wanted);
        if (is_wanted)
            g_string_append_printf(text, ", %.*s", (int)(end[-1].end - name->start), name->start);
    }
    if (text->len > 0)
        return arena_string(arena, text->str + strlen(", "));
    g_array_index(kept, bool, 0) = true;
    return arena_printf(arena, "%.*s", (int)(sql_find(open + 1, ",|)")[-1].end - open[1].start),
                        open[1].start);
}

static const char *keep_fields(Arena *arena, const char *data, const GArray *kept)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *separator = "";
    for (guint field = 0; *data; data += *data != '\0') {
        int length = (int)strcspn(data, "\t\n");
        if (field < kept->len && g_array_index(kept, bool, field)) {
            g_string_append_printf(text, "%s%.*s", separator, length, data);
            separator = "\t";
        }
        data += length;
        field = *data == '\t' ? field + 1 : 0;
        if (field == 0) {
            g_string_append_c(text, '\n');
            separator = "";
        }
    }
    return arena_string(arena, text->str);
}

/* The table of a COPY TABLE FROM STDIN with nothing else to it; otherwise NULL. */
static const char *table_of_plain_copy(Arena *arena, const SqlStatement *statement)
{
    const SqlToken *first = statement->copy_data ? sql_tokens(arena, statement->text) : NULL;
    return first && sql_find(first, "") == first + 4 ? sql_token_name(arena, first + 1) : NULL;
}

static bool narrow_table(Arena *arena, GPtrArray *setup, guint position, GHashTable *wanted)
{
    const SqlToken *first = sql_tokens(arena, list_at(const SqlStatement, setup, position)->text);
    const SqlToken *open = sql_find(first, "(");
    if (open != first + 3 || !sql_is(first, "create") || !sql_is(first + 1, "table") ||
        !sql_is(open, "(") || sql_closing(open) + 1 != sql_find(first, "") || sql_is(open + 1, ")"))
        return false;
    const char *table = sql_token_name(arena, first + 2);
    GArray *kept = arena_array(arena, sizeof(bool));
    const char *columns = keep_columns(arena, open, wanted, kept);
    bool has_rows = false;
    foreach_ptr (const SqlStatement, statement, setup) {
        if (!memchr(kept->data, false, kept->len) ||
            g_strcmp0(table_of_plain_copy(arena, statement), table) != 0)
            continue;
        SqlStatement *copy = setup->pdata[foreach_index(statement)] =
            statement_of_text(arena, statement->text);
        copy->copy_data = keep_fields(arena, statement->copy_data, kept);
        has_rows = true;
    }
    if (has_rows)
        setup->pdata[position] =
            statement_of_text(arena, arena_printf(arena, "%.*s%s)", (int)(open->end - first->start),
                                                  first->start, columns));
    return has_rows;
}

bool cut_columns(Arena *arena, Reproducer *reproducer)
{
    if (reproducer->query->copy_data)
        return false;
    g_autoptr(GHashTable) wanted = reproducer_words(reproducer);
    GPtrArray *setup = arena_list(arena);
    g_ptr_array_extend(setup, (GPtrArray *)reproducer->setup, NULL, NULL);
    bool any = false;
    for (guint i = 0; i < setup->len; i++)
        any |= narrow_table(arena, setup, i, wanted);
    reproducer->setup = setup;
    return any;
}

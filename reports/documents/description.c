/* The section from which a reader can repeat the study, with nothing but the mail. */
#include "model/findings/description.h"
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"

#include <string.h>

/* What a mail has room for. */
enum { SHORT_VALUES = 4, SHORT_BYTES = 5000, COMMAND_COLUMNS = 70 };
enum { PAGE_VALUES = 64, PAGE_BYTES = 60000 };

static void add_rows(Document *document, const GPtrArray *rows)
{
    static const TableColumn columns[] = {{"", COLUMN_TEXT}, {"", COLUMN_TEXT}, {0}};
    Arena *arena = document->arena;
    Table *table = document_add_table(document, IN_BOTH, NULL, columns)->table;
    foreach_ptr (const DescriptionRow, row, rows) {
        guint count = row->values->len;
        for (guint i = 0; i < MIN(count, PAGE_VALUES); i++)
            table_add_row(table, i < SHORT_VALUES ? IN_BOTH : IN_PAGE, i == 0 ? row->name : "")
                ->fields[1] = row->values->pdata[i];
        if (count > SHORT_VALUES)
            table_add_row(table, IN_SHORT, "")->fields[1] =
                arena_printf(arena, "and %u more", count - SHORT_VALUES);
        if (count > PAGE_VALUES)
            table_add_row(table, IN_PAGE, "")->fields[1] =
                arena_printf(arena, "and %u more", count - PAGE_VALUES);
    }
}

static const char *title_of(Arena *arena, const QuotedFile *file)
{
    const char *name = document_code(arena, file->name);
    if (file->is_cut)
        return arena_printf(arena, "%s, cut from %s:", name,
                            figure_count(arena, file->lines, "line"));
    /* Elsewhere a tab is as good as a space. */
    bool needs_tabs = strchr(file->text, '\t') && strcasestr(file->text, "stdin");
    return arena_printf(arena, "%s%s:", name, needs_tabs ? ", with spaces for its tabs" : "");
}

static void add_names(Document *document, ShownIn shown_in, const char *why, const GPtrArray *names)
{
    if (names->len > 0)
        document_printf(document, BLOCK_PARAGRAPH, shown_in, "Left out, %s: %s.", why,
                        wording_names(document->arena, names));
}

static void add_files(Document *document, const GPtrArray *files)
{
    Arena *arena = document->arena;
    GPtrArray *unknown = arena_list(arena);
    GPtrArray *not_in_short = arena_list(arena);
    GPtrArray *not_in_page = arena_list(arena);
    size_t bytes = 0;
    foreach_ptr (const QuotedFile, file, files) {
        if (!file->text) {
            g_ptr_array_add(unknown, (char *)file->name);
            continue;
        }
        bytes += strlen(file->text);
        if (bytes > SHORT_BYTES)
            g_ptr_array_add(not_in_short, (char *)file->name);
        if (bytes > PAGE_BYTES)
            g_ptr_array_add(not_in_page, (char *)file->name);
        else
            document_add_preformatted(document, bytes > SHORT_BYTES ? IN_PAGE : IN_BOTH,
                                      title_of(arena, file), file->text)
                ->is_verbatim = !file->is_cut;
    }
    add_names(document, IN_SHORT, "for lack of room", not_in_short);
    add_names(document, IN_PAGE, "for lack of room", not_in_page);
    add_names(document, IN_BOTH, "as too large to keep or read from a pipe", unknown);
}

/* Up to the next space that is in no quotes. */
static const char *end_of_word(const char *at)
{
    for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
        if (*at == '\'')
            quoted = !quoted;
        else if (!quoted && *at == '\\' && at[1])
            at++;
    }
    return at;
}

/* An option stays together with its value. */
static const char *end_of_argument(const char *at)
{
    const char *end = end_of_word(at);
    return *at == '-' && *end && end[1] != '-' ? end_of_word(end + 1) : end;
}

/* The length of an option at `at` that only says where the sender wanted the output, or 0. */
static size_t output_option_length(const char *at)
{
    static const char *const with_value[] = {"-o", "--output", "--html", "--format"};
    size_t name = strcspn(at, " =");
    g_autofree char *option = g_strndup(at, name);
    if (g_str_equal(option, "--force"))
        return name;
    for (size_t i = 0; i < G_N_ELEMENTS(with_value); i++)
        if (at[name] && g_str_equal(option, with_value[i]))
            return (size_t)(end_of_word(at + name + 1) - at);
    return 0;
}

/* Whoever repeats the command should get the text, and lose no file of their own. */
static const char *without_output_options(Arena *arena, const char *command)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *at = command;
    while (*at && !g_str_has_prefix(at, "-- ")) {
        size_t skipped = output_option_length(at);
        const char *end = skipped > 0 ? at + skipped : end_of_word(at);
        if (skipped == 0)
            wording_printf(text, " ", "%.*s", (int)(end - at), at);
        at = *end ? end + 1 : end;
    }
    if (*at)
        wording_printf(text, " ", "%s", at);
    return arena_string(arena, text->str);
}

/* In lines that a shell joins again. */
static const char *folded_command(Arena *arena, const char *command)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gsize line = 0;
    for (const char *at = command; *at;) {
        const char *end = end_of_argument(at);
        if (text->len > 0 && text->len - line + 1 + (gsize)(end - at) > COMMAND_COLUMNS) {
            g_string_append(text, " \\\n");
            line = text->len;
            g_string_append_c(text, ' ');
        }
        wording_printf(text, " ", "%.*s", (int)(end - at), at);
        at = *end ? end + 1 : end;
    }
    return arena_string(arena, text->str);
}

void description_add(Document *document, const Findings *findings)
{
    const Description *description = findings->description;
    if (!description && !findings->command_line)
        return;
    ShownIn shown_in = description ? IN_BOTH : IN_PAGE;
    document_add_heading(document, shown_in, 2, "repeat", "To repeat it");
    if (findings->command_line) {
        const char *command = without_output_options(document->arena, findings->command_line);
        document_add_preformatted(document, shown_in, NULL,
                                  folded_command(document->arena, command))
            ->is_verbatim = true;
    }
    if (description) {
        add_rows(document, description->rows);
        add_files(document, description->files);
    }
}

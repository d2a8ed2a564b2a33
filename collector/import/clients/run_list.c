#include "collector/import/clients/run_list.h"

#include "collector/import/bounds.h"
#include "model/util/regex.h"

#include <string.h>

#define REPEAT_NUMBER                                                                              \
    "(?i)\\(?(?:(?<![a-z])" REPEAT_WORD "[ _#-]*+\\d++|#\\d++|"                                    \
    "\\b(?:\\d++(?:st|nd|rd|th)|first|second|third|fourth|fifth)(?: " REPEAT_WORD                  \
    "\\b|\\W*+$))\\)?"
#define PUNCTUATION " \t:|,=-_`#"

enum { LONGEST_LABEL = 200 };

RunList run_list_begin(Arena *arena, ImportInput *input)
{
    return (RunList){input, arena, .repeat_number = regex_new(arena, REPEAT_NUMBER),
                     .depths = arena_table(arena, g_str_hash, g_str_equal, NULL)};
}

static const char *trimmed(Arena *arena, const char *text)
{
    text += strspn(text, PUNCTUATION);
    size_t length = MIN(strlen(text), LONGEST_LABEL);
    while (length > 0 && strchr(PUNCTUATION, text[length - 1]))
        length--;
    return length > 0 ? arena_printf(arena, "%.*s", (int)length, text) : NULL;
}

void run_list_label(const RunList *list, ImportedRun *run, const char *text)
{
    Arena *arena = list->input->imported->arena;
    g_autofree char *name = g_regex_replace_literal(list->repeat_number, text, -1, 0, "", 0, NULL);
    const char *label = name ? trimmed(arena, name) : NULL;
    run->labelled = label;
    run->heading = label ? label : trimmed(arena, text);
}

/* A number in it may be a logger's time or a file's, and so tells no runs apart. */
void run_list_label_by_prefix(const RunList *list, ImportedRun *run, Chars prefix)
{
    g_autofree char *text = g_strndup(prefix.text, prefix.length);
    if (!strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z))
        return;
    run_list_label(list, run, text);
    run->labelled = run->labelled && !strpbrk(run->heading, G_CSET_DIGITS);
}

/* A reply quotes the runs that it answers, and they must not count as repeats. */
static bool is_quoted_again(RunList *list, const ImportedRun *run, int quote_depth)
{
    if (!(run->tps > 0))
        return false;
    const char *figures =
        arena_printf(list->arena, "%.17g %.0f %.0f", run->tps, run->transactions, run->clients);
    int first = GPOINTER_TO_INT(g_hash_table_lookup(list->depths, figures));
    if (!first)
        g_hash_table_insert(list->depths, (char *)figures, GINT_TO_POINTER(quote_depth + 1));
    return first && first != quote_depth + 1;
}

bool run_list_add(RunList *list, const ImportedRun *run, int quote_depth)
{
    Imported *imported = list->input->imported;
    if (imported->runs->len + list->quoted_again >= IMPORT_MAX_RUNS)
        return stream_fail(list->input->stream, "there are more runs than the limit of %d",
                           IMPORT_MAX_RUNS);
    if (is_quoted_again(list, run, quote_depth)) {
        list->quoted_again++;
        return false;
    }
    *imported_add_run(imported) = *run;
    return true;
}

void run_list_end(const RunList *list)
{
    if (list->quoted_again > 0)
        import_warn(list->input->imported,
                    "Runs that a reply quotes again were counted once: %" G_GINT64_FORMAT ".",
                    list->quoted_again);
}

/* Quotes a workload's files: the short ones whole, and the others by their gist. */
#include "analyzer/description/description.h"

#include "model/step.h"
#include "model/util/encoding.h"

#include <string.h>

enum { MOST_LINES = 40, MOST_BYTES = 2500 };

static const char *text_of(Arena *arena, const Blob *file)
{
    return file ? text_decode(arena, file->data, &(size_t){file->size}, NULL) : NULL;
}

static guint count_lines(const char *text)
{
    guint count = 0;
    for (; *text; text++)
        count += *text == '\n' || !text[1];
    return count;
}

static bool is_long(const char *text)
{
    return strlen(text) > MOST_BYTES || count_lines(text) > MOST_LINES;
}

static void add(Arena *arena, GPtrArray *files, QuotedFile file)
{
    foreach_ptr (const QuotedFile, known, files)
        if (g_str_equal(known->name, file.name) && g_strcmp0(known->text, file.text) == 0)
            return;
    QuotedFile *kept = arena_make(arena, QuotedFile);
    *kept = (QuotedFile){arena_string(arena, file.name), arena_string(arena, file.text),
                         file.is_cut, file.lines};
    g_ptr_array_add(files, kept);
}

static void quote(Arena *arena, GPtrArray *files, const char *name, const Blob *content)
{
    g_autoptr(Arena) scratch = arena_new();
    const char *text = text_of(scratch, content);
    bool is_cut = text && is_long(text);
    add(arena, files,
        (QuotedFile){name, is_cut ? sql_gist(scratch, text) : text, is_cut,
                     text ? count_lines(text) : 0});
}

static void quote_scripts(Arena *arena, GPtrArray *files, const GPtrArray *scripts)
{
    foreach_ptr (const ScriptSpec, script, scripts)
        if (script->file)
            quote(arena, files, script->file->name, script->file);
}

static void append_lines(GString *text, const char *lines)
{
    if (lines && *lines)
        g_string_append_printf(text, "%s%s", lines, g_str_has_suffix(lines, "\n") ? "" : "\n");
}

static void append_heading(GString *text, const Step *step)
{
    g_string_append_printf(text, "-- %s", step->timed ? step->name : "untimed");
    if (step->kind != STEP_SQL)
        g_string_append_printf(text, ": %s", step_kind_names[step->kind]);
    if (step->times != 1)
        g_string_append_printf(text, ", %" G_GINT64_FORMAT " times", step->times);
    if (step->seconds > 0)
        g_string_append_printf(text, ", scaled from %g s", step->seconds);
    if (step->clients != 1)
        g_string_append(text, ", by each client");
    if (step->clients > 1)
        g_string_append_printf(text, " of %d", step->clients);
    if (step->has_protocol)
        g_string_append_printf(text, ", %s", protocol_names[step->protocol]);
    g_string_append_printf(text, "%s%s\n", step->one_transaction ? ", in one transaction" : "",
                           step->stopped ? ", with the server stopped" : "");
}

static void append_step(GString *text, const Step *step)
{
    g_autoptr(Arena) scratch = arena_new();
    append_heading(text, step);
    if (step->setup) {
        append_lines(text, step->setup);
        g_string_append(text, "-- and after that set-up of each connection\n");
    }
    append_lines(text, step->command);
    foreach_ptr (const ScriptSpec, script, step->scripts) {
        if (script->builtin || step->scripts->len > 1)
            g_string_append_printf(text, "-- %s, with weight %d\n",
                                   script->builtin ? script->builtin : script->file->name,
                                   script->weight);
        append_lines(text, text_of(scratch, script->file));
    }
}

/* Their order matters, so long steps are cut after the last that fits. */
static void quote_steps(Arena *arena, GPtrArray *files, const GPtrArray *steps)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gsize length = 0;
    guint shown = 0;
    foreach_ptr (const Step, step, steps) {
        append_step(text, step);
        if (!is_long(text->str)) {
            length = text->len;
            shown++;
        }
    }
    guint lines = count_lines(text->str);
    g_string_truncate(text, length);
    if (shown < steps->len)
        g_string_append_printf(text, "-- not shown: %u of the %u steps\n", steps->len - shown,
                               steps->len);
    add(arena, files, (QuotedFile){"steps", text->str, shown < steps->len, lines});
}

void description_quote_files(Arena *arena, GPtrArray *files, const Workload *workload)
{
    foreach_ptr (const InitFile, file, workload->data.init) {
        g_autofree char *name = g_path_get_basename(file->path);
        quote(arena, files, name, file->content);
    }
    quote_scripts(arena, files, workload->scripts);
    quote_scripts(arena, files, workload->background);
    if (workload->steps->len > 0)
        quote_steps(arena, files, workload->steps);
}

/* A workload's scripts and --init files. */
#include "spec/options/workload.h"

#include "collector/workload/script/program.h"
#include "spec/user_file.h"

#include <string.h>

/* An --init file, and what its text shows. */
typedef struct {
    InitFile *file;
    GPtrArray *extensions;
    bool uses_tables; /* pgbench's */
    bool makes_tables;
    int scale; /* of the tables that it makes; 0 if unknown */
} ScannedInit;

ScriptSpec *workload_script_named(Arena *arena, const char *word, bool builtin, GError **error)
{
    const char *at = strrchr(word, '@');
    gint64 weight = 1;
    /* A file may have an @ in its name. */
    if (at && !builtin && g_file_test(word, G_FILE_TEST_EXISTS))
        at = NULL;
    if (at && !g_ascii_string_to_signed(at + 1, 10, 0, G_MAXINT, &weight, NULL)) {
        fail_usage(error, "the weight in \"%s\" is not a whole number from 0 up", word);
        return NULL;
    }
    g_autofree char *name = at ? g_strndup(word, at - word) : g_strdup(word);
    ScriptSpec *script = arena_make(arena, ScriptSpec);
    script->weight = (int)weight;
    if (builtin)
        script->builtin = program_builtin_name(name, error);
    else
        script->file = user_file_read(arena, name, error);
    return script->builtin || script->file ? script : NULL;
}

static ScriptSpec *script_of_option(Arena *arena, const GivenOption *given, GError **error)
{
    const char *name = given->option->name;
    if (g_str_equal(name, "script"))
        return script_of_text(arena, "script", given->value);
    if (g_str_equal(name, "select-only"))
        return workload_script_named(arena, "select-only", true, error);
    if (g_str_equal(name, "skip-some-updates"))
        return workload_script_named(arena, "simple-update", true, error);
    return workload_script_named(arena, given->value, g_str_equal(name, "builtin"), error);
}

/* The parser's messages begin with the script's name, so a copy's name can carry its origin. */
static ScriptSpec *named_with_origin(Arena *arena, ScriptSpec *script, const YamlNode *origin)
{
    if (!origin || !script->file)
        return script;
    g_autofree char *place = node_place(origin);
    Blob *file = arena_make(arena, Blob);
    *file = *script->file;
    file->name = arena_printf(arena, "%s: %s", place, file->name);
    ScriptSpec *copy = arena_make(arena, ScriptSpec);
    *copy = (ScriptSpec){.file = file, .weight = script->weight};
    return copy;
}

/* Adds the named options' scripts to `scripts`, and to `to_parse` with their origins named. */
static bool read_scripts(Arena *arena, const Arguments *arguments, const char *const names[],
                         GPtrArray *scripts, GPtrArray *to_parse, GError **error)
{
    const GivenOption *first = NULL;
    bool has_weight = false;
    foreach_ptr (const GivenOption, given, arguments->options) {
        if (!g_strv_contains(names, given->option->name))
            continue;
        ScriptSpec *script = script_of_option(arena, given, error);
        if (!script)
            return option_blame(given, error);
        g_ptr_array_add(scripts, script);
        g_ptr_array_add(to_parse, named_with_origin(arena, script, given->origin));
        has_weight |= script->weight > 0;
        first = first ? first : given;
    }
    return !first || has_weight || fail_usage(error, "no script has a weight above 0") ||
           option_blame(first, error);
}

/* The parser would refuse a bad name too, but knows no origin for it. */
static bool check_variables(const Arguments *arguments, GError **error)
{
    const GPtrArray *uses = option_uses(arguments, "define");
    foreach_ptr (const GivenOption, given, uses) {
        DictEntry variable;
        if (!option_pair(given, arguments->arena, &variable, error) ||
            !program_check_variable(variable.name, error))
            return option_blame(given, error);
    }
    return true;
}

static void add_extensions(Arena *arena, const char *sql, size_t size, GPtrArray *extensions)
{
    g_autoptr(GPtrArray) names = sql_extensions_named(sql, size);
    foreach_ptr (const char, name, names)
        g_ptr_array_add(extensions, (void *)arena_string(arena, name));
}

void workload_note_extensions(const WorkloadReader *reader, const char *sql, size_t size)
{
    add_extensions(reader->spec->arena, sql, size, reader->extensions);
}

static bool mentions(const Blob *text, const char *words)
{
    return text->size > 0 && memmem(text->data, text->size, words, strlen(words));
}

/* Counts the rows of pgbench_branches, as pgbench does. 0 if the dump has none. */
static int scale_of_dump(const Blob *text)
{
    static const char copy[] = "\nCOPY public.pgbench_branches ";
    static const char insert[] = "\nINSERT INTO public.pgbench_branches ";
    const char *end = text->data + text->size;
    const char *at = memmem(text->data, text->size, copy, strlen(copy));
    int rows = 0;
    while (at && (at = memchr(at + 1, '\n', end - at - 1)) && at + 1 < end && at[1] != '\\')
        rows++;
    for (at = text->data; (at = memmem(at, end - at, insert, strlen(insert))); at++)
        rows++;
    return rows;
}

static ScannedInit *scan_init(Arena *arena, const GivenOption *given, GError **error)
{
    Blob text;
    InitFile *file = g_str_equal(given->option->name, "init-sql")
                         ? user_text_as_init(arena, "init-sql", given->value, &text)
                         : user_file_read_init(arena, given->value, &text, error);
    if (!file || !user_text_decode(arena, given->value, &text, error))
        return NULL;
    ScannedInit *init = arena_make(arena, ScannedInit);
    *init =
        (ScannedInit){.file = file,
                      .extensions = arena_list(arena),
                      .uses_tables = mentions(&text, "pgbench_accounts"),
                      .makes_tables = mentions(&text, "CREATE TABLE public.pgbench_accounts (")};
    init->scale = init->makes_tables ? scale_of_dump(&text) : 0;
    add_extensions(arena, text.data, text.size, init->extensions);
    return init;
}

static bool read_init(WorkloadReader *reader, const Arguments *arguments, GError **error)
{
    Arena *arena = reader->spec->arena;
    Dataset *data = &reader->workload->data;
    foreach_ptr (GivenOption, given, arguments->options) {
        if (!g_str_equal(given->option->name, "init") &&
            !g_str_equal(given->option->name, "init-sql"))
            continue;
        ScannedInit *init = g_hash_table_lookup(reader->init_files, given);
        if (!init && !(init = scan_init(arena, given, error)))
            return option_blame(given, error);
        g_hash_table_insert(reader->init_files, given, init);
        g_ptr_array_add(data->init, init->file);
        g_ptr_array_extend(reader->extensions, init->extensions, NULL, NULL);
        data->pgbench_tables |= init->uses_tables;
        reader->init_makes_tables |= init->makes_tables;
        if (init->scale > 0 && !option_given(arguments, "scale"))
            data->scale = init->scale;
    }
    data->command = arena_string(arena, option_text(arguments, "init-command"));
    return true;
}

bool workload_parse_scripts(const WorkloadReader *reader, const Workload *part, GError **error)
{
    if (part->scripts->len == 0)
        return true;
    foreach_ptr (const ScriptSpec, script, part->scripts)
        if (script->file)
            workload_note_extensions(reader, script->file->data, script->file->size);
    g_autoptr(Program) program = program_new(part, error);
    reader->workload->data.pgbench_tables |= program && program_uses_pgbench_tables(program);
    return program != NULL;
}

bool workload_read_sql(WorkloadReader *reader, const Arguments *arguments, GError **error)
{
    static const char *const measured_options[] = {
        "builtin", "file", "script", "select-only", "skip-some-updates", NULL};
    static const char *const background_options[] = {"background", NULL};
    Arena *arena = reader->spec->arena;
    Workload *workload = reader->workload;
    if (!read_init(reader, arguments, error))
        return false;
    Workload measured = *workload;
    measured.scripts = arena_list(arena);
    Workload background = *workload;
    background.scripts = arena_list(arena);
    background.protocol = PROTOCOL_SIMPLE;
    return read_scripts(arena, arguments, measured_options, workload->scripts, measured.scripts,
                        error) &&
           read_scripts(arena, arguments, background_options, workload->background,
                        background.scripts, error) &&
           (workload->scripts->len + workload->background->len == 0 ||
            check_variables(arguments, error)) &&
           workload_parse_scripts(reader, &measured, error) &&
           workload_parse_scripts(reader, &background, error);
}

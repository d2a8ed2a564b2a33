#include "analyzer/studies/review/reproducer.h"

#include "analyzer/studies/review/copy.h"
#include "analyzer/studies/review/prerequisites.h"
#include "model/util/regex.h"

#define MOST_UNNAMED_TABLES 4
#define WRITING_FUNCTION                                                                           \
    "(?is)^create\\s+(or\\s+replace\\s+)?function\\b.*\\b(insert|update|delete|merge|create|"      \
    "execute)\\b"

GHashTable *reproducer_words(const Reproducer *reproducer)
{
    GHashTable *words = g_hash_table_new(NULL, NULL);
    words_add(words, reproducer->query->text);
    foreach_ptr (const SqlStatement, statement, reproducer->session)
        words_add(words, statement->text);
    return words;
}

const GArray *reproducer_choose_tables(Arena *arena, const Reproducer *reproducer,
                                       const GArray *all)
{
    g_autoptr(GHashTable) words = reproducer_words(reproducer);
    GArray *named = arena_array(arena, sizeof(TableShape));
    foreach_item (const TableShape, table, all) {
        g_autofree char *name = g_ascii_strdown(table->plain_name, -1);
        if (g_hash_table_contains(words, g_intern_string(name)))
            g_array_append_vals(named, table, 1);
    }
    return named->len == 0 && all->len <= MOST_UNNAMED_TABLES ? all : named;
}

/* Makes the transaction leave the database and the session as it found them, where it can. */
static void make_repeatable(Arena *arena, TrialScript *script)
{
    bool stands_alone = false;
    bool prepares = false;
    foreach_ptr (const SqlStatement, statement, script->init)
        script->writes |= text_matches(statement->text, WRITING_FUNCTION);
    foreach_ptr (const SqlStatement, statement, script->transaction) {
        g_autoptr(Arena) scratch = arena_new();
        const SqlToken *first = sql_tokens(scratch, statement->text);
        stands_alone |= sql_is(first, "vacuum") || sql_has(first, "concurrently");
        prepares |= sql_is(first, "prepare");
        script->writes |=
            !sql_is(first, "select|with|values|table|explain|set|prepare|execute|(") ||
            sql_has(first, "insert|update|delete|merge|into|create");
    }
    if (script->writes && !stands_alone) {
        g_ptr_array_insert(script->transaction, 0, statement_of_text(arena, "BEGIN"));
        g_ptr_array_add(script->transaction, statement_of_text(arena, "ROLLBACK"));
    }
    if (prepares)
        g_ptr_array_add(script->transaction, statement_of_text(arena, "DEALLOCATE ALL"));
}

bool reproducer_script(Arena *arena, const Reproducer *reproducer, TrialScript *script)
{
    Draft draft = {arena,
                   {.init = arena_list(arena), .transaction = arena_list(arena), .repetitions = 1},
                   reproducer->tables};
    g_ptr_array_extend(draft.script.init, (GPtrArray *)reproducer->setup, NULL, NULL);
    g_ptr_array_extend(draft.script.transaction, (GPtrArray *)reproducer->session, NULL, NULL);
    g_ptr_array_add(draft.script.transaction, (void *)reproducer->query);
    for (int i = 0; i < GROWTHS; i++)
        if (reproducer->sizes[i] > 0 && !growths[i].apply(&draft, reproducer->sizes[i]))
            return false;
    copy_make_portable(&draft);
    make_repeatable(arena, &draft.script);
    *script = draft.script;
    return true;
}

static const char *text_of(Arena *arena, const GPtrArray *statements, const char *ending)
{
    g_autoptr(GString) text = g_string_new(NULL);
    foreach_ptr (const SqlStatement, statement, statements) {
        g_string_append_printf(text, "%s;\n", statement->text);
        if (statement->copy_data)
            g_string_append_printf(text, "%s\\.\n", statement->copy_data);
    }
    return arena_printf(arena, "%s%s", text->str, ending);
}

const char *script_init_text(Arena *arena, const TrialScript *script)
{
    bool has_settings = false;
    foreach_ptr (const SqlStatement, statement, script->init) {
        SqlToken first = sql_first_code(statement->text);
        has_settings |= sql_is(&first, "set");
    }
    return arena_printf(arena, "%sVACUUM (FREEZE, ANALYZE);\n",
                        text_of(arena, script->init, has_settings ? "RESET ALL;\n" : ""));
}

const char *script_query_text(Arena *arena, const TrialScript *script)
{
    return text_of(arena, script->transaction, "");
}

const char *reproducer_growths(Arena *arena, const Reproducer *reproducer)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < GROWTHS; i++) {
        if (reproducer->sizes[i] == 0)
            continue;
        g_string_append(text, text->len > 0 ? ", " : "");
        g_string_append_printf(text, growths[i].format, reproducer->sizes[i]);
    }
    return arena_string(arena, text->str);
}

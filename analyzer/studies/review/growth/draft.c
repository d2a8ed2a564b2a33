#include "analyzer/studies/review/growth/draft.h"

void draft_add_to_init(Draft *draft, const char *text)
{
    g_ptr_array_add(draft->script.init, statement_of_text(draft->arena, text));
}

const SqlStatement *draft_query(const Draft *draft)
{
    return draft->script.transaction->pdata[draft->script.transaction->len - 1];
}

void edit_replace(Edit *edit, const char *start, const char *end, const char *text)
{
    g_string_append_len(edit->text, edit->copied, start - edit->copied);
    g_string_append(edit->text, text);
    edit->copied = end;
}

static bool edit_statements(Draft *draft, GPtrArray *statements, guint from, int size,
                            Editor *editor)
{
    bool any = false;
    for (guint i = from; i < statements->len; i++) {
        const SqlStatement *old = statements->pdata[i];
        g_autoptr(Arena) scratch = arena_new();
        g_autoptr(GString) text = g_string_new(NULL);
        Edit edit = {draft, size, text, old->text, NULL};
        editor(&edit, sql_tokens(scratch, old->text));
        if (edit.copied == old->text)
            continue;
        SqlStatement *edited = statements->pdata[i] = arena_make(draft->arena, SqlStatement);
        *edited = *old;
        edited->text = arena_printf(draft->arena, "%s%s", text->str, edit.copied);
        if (edit.sequel)
            g_ptr_array_insert(statements, (int)++i, statement_of_text(draft->arena, edit.sequel));
        any = true;
    }
    return any;
}

bool draft_edit_init(Draft *draft, int size, Editor *editor)
{
    return edit_statements(draft, draft->script.init, 0, size, editor);
}

bool draft_edit_query(Draft *draft, int size, Editor *editor)
{
    GPtrArray *transaction = draft->script.transaction;
    return edit_statements(draft, transaction, transaction->len - 1, size, editor);
}

/* The word that must differ each time, or NULL. */
static const SqlToken *new_name(const SqlToken *first)
{
    const SqlToken *name = sql_is(first, "create") ? sql_find(first, SQL_OBJECT_KINDS) : first;
    if (name->kind == SQL_END || !sql_is(first, "create|notify|listen"))
        return NULL;
    do
        name++;
    while (sql_is(name, "if|not|exists"));
    while (name->kind != SQL_END && sql_is(name + 1, "."))
        name += 2;
    return name->kind == SQL_WORD && !sql_is(name, "on") ? name : NULL;
}

const char *statement_in_loop(Arena *arena, const SqlToken *first, int times)
{
    const SqlToken *name = new_name(first);
    const char *end = sql_find(first, "")[-1].end;
    const char *split = name ? name->end : end;
    const char *rest =
        split < end ? arena_printf(arena, " || $sql$%.*s$sql$", (int)(end - split), split) : "";
    return arena_printf(
        arena,
        "DO $loop$ BEGIN FOR i IN 1..%d LOOP\n  EXECUTE $sql$%.*s%s%s;\nEND LOOP; END $loop$",
        times, (int)(split - first->start), first->start, name ? "_$sql$ || i" : "$sql$", rest);
}

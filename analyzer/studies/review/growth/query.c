/* Growths of the statement itself, and of how often it is run. */
#include "analyzer/studies/review/growth/kinds.h"

#include "model/util/regex.h"

#include <string.h>

#define MOST_IN_A_LIST 5000
#define AFTER_CONDITION                                                                            \
    "group|having|window|order|limit|offset|for|union|except|intersect|returning"

static void raise_bounds(Edit *edit, const SqlToken *first)
{
    for (const SqlToken *token = first; token->kind != SQL_END; token++) {
        if (!sql_is(token, "generate_series|repeat") || !sql_is(token + 1, "("))
            continue;
        const SqlToken *comma = sql_find(token + 2, ",|)");
        if (!sql_is(comma, ",") || comma[1].kind != SQL_NUMBER || comma[1].start < edit->copied)
            continue;
        edit_replace(edit, comma[1].start, comma[1].end,
                     arena_printf(edit->draft->arena, "%.0f",
                                  g_ascii_strtod(comma[1].start, NULL) * edit->size));
    }
}

bool grow_series(Draft *draft, int size)
{
    bool in_init = draft_edit_init(draft, size, raise_bounds);
    return draft_edit_query(draft, size, raise_bounds) || in_init;
}

/* Copies of the tokens up to `end` go before them, with other numbers, so that a match comes last.
 */
static void lengthen(Edit *edit, const SqlToken *first, const SqlToken *end, const char *separator)
{
    g_autoptr(GString) copies = g_string_new(NULL);
    for (int copy = 1; copy < MIN(edit->size, MOST_IN_A_LIST * 2 / (end - first + 1)); copy++) {
        for (const SqlToken *token = first; token < end; token++) {
            if (token > first && token->start > token[-1].end)
                g_string_append_c(copies, ' ');
            if (token->kind == SQL_NUMBER && !memchr(token->start, '.', token->end - token->start))
                g_string_append_printf(copies, "%.0f",
                                       g_ascii_strtod(token->start, NULL) + 100.0 * copy);
            else
                g_string_append_len(copies, token->start, token->end - token->start);
        }
        g_string_append_printf(copies, "%s%s", separator, copy % 4 == 0 ? "\n  " : " ");
    }
    edit_replace(edit, first->start, first->start, copies->str);
}

static void lengthen_array_constant(Edit *edit, const SqlToken *token)
{
    int length = (int)(token->end - token->start - strlen("'{}'"));
    if (length <= 0 || *token->start != '\'' || !strchr("{[", token->start[1]) ||
        !strchr("}]", token->end[-2]))
        return;
    const char *elements = token->start + strlen("'{");
    for (int copy = 1; copy < MIN(edit->size, MOST_IN_A_LIST); copy++)
        edit_replace(edit, elements, elements,
                     arena_printf(edit->draft->arena, "%.*s,", length, elements));
}

static void lengthen_all(Edit *edit, const SqlToken *first)
{
    for (const SqlToken *token = first; token->kind != SQL_END; token++) {
        if (token->kind == SQL_STRING)
            lengthen_array_constant(edit, token);
        if (!sql_is(token, "in|array|values") || !sql_is(token + 1, "(|[") ||
            sql_is(token + 2, "select|values|with|table|)|]"))
            continue;
        const SqlToken *close = sql_closing(token + 1);
        if (close->kind == SQL_END)
            return;
        bool is_row = sql_is(token, "values");
        lengthen(edit, is_row ? token + 1 : token + 2, is_row ? close + 1 : close, ",");
        token = close;
    }
}

bool grow_lists(Draft *draft, int size)
{
    return draft_edit_query(draft, size, lengthen_all);
}

static void add_alternatives(Edit *edit, const SqlToken *first)
{
    const SqlToken *where = sql_find(first, "where");
    if (where->kind != SQL_END && !sql_has(where, "select"))
        lengthen(edit, where + 1, sql_find(where, AFTER_CONDITION), " OR");
}

bool grow_conditions(Draft *draft, int size)
{
    return draft_edit_query(draft, size, add_alternatives);
}

/* The first string is mostly what a function works on. A number in quotes gets more digits. */
static void repeat_first_string(Edit *edit, const SqlToken *token)
{
    while (token->kind != SQL_END && (token->kind != SQL_STRING || *token->start != '\''))
        token++;
    if (token->kind == SQL_END || token->end - token->start <= (int)strlen("''"))
        return;
    const char *end = token->end - 1;
    const char *start = token->start + 1;
    if (start + strspn(start, "+-." G_CSET_DIGITS) == end)
        for (start = end; g_ascii_isdigit(start[-1]);)
            start--;
    g_autofree char *part = g_strndup(start, end - start);
    for (int copy = 1; copy < edit->size; copy++)
        edit_replace(edit, end, end, part);
}

bool grow_constant(Draft *draft, int size)
{
    return draft_edit_query(draft, size, repeat_first_string);
}

/* Whether the string is in the form TYPE 'text'. */
static bool follows_type(const SqlToken *token, const SqlToken *first)
{
    return token - first >= 2 && token[-1].kind == SQL_WORD &&
           sql_is(token - 2, "select|(|,|=|<|>|+|-|*|/|@|&|?|#|~");
}

static void depend_on_row(Edit *edit, const SqlToken *token, bool has_type, bool differs)
{
    Arena *arena = edit->draft->arena;
    const char *constant =
        arena_printf(arena, "%.*s", (int)(token->end - token->start), token->start);
    const char *value =
        differs ? arena_printf(arena, "(%s %s g)", constant, token->kind == SQL_NUMBER ? "+" : "||")
                : arena_printf(arena, "(CASE WHEN g > 0 THEN %s END)", constant);
    const SqlToken *type = token - has_type;
    edit_replace(edit, type->start, token->end,
                 has_type ? arena_printf(arena, "%s::%.*s", value, (int)(type->end - type->start),
                                         type->start)
                          : value);
}

/* The constants come to depend on the row, so that the planner cannot work the result out once. */
static void evaluate_for_rows(Edit *edit, const SqlToken *first, bool differs)
{
    const SqlToken *end = sql_find(first, "from|where|into|" AFTER_CONDITION);
    if (!sql_is(first, "select") || end->kind != SQL_END)
        return;
    const SqlToken *untyped = NULL; /* it would become text, which may not be what it was */
    for (const SqlToken *token = first + 1; token < end; token++) {
        bool has_type = token->kind == SQL_STRING && follows_type(token, first);
        if (sql_is(token, "::") && token + 1 < end && sql_is(token + 2, "("))
            token = MIN(sql_closing(token + 2), end - 1);
        else if (token->kind == SQL_NUMBER || has_type ||
                 (token->kind == SQL_STRING && sql_is(token + 1, "::")))
            depend_on_row(edit, token, has_type, differs);
        else if (token->kind == SQL_STRING && !untyped)
            untyped = token;
    }
    if (edit->text->len == 0 && untyped)
        depend_on_row(edit, untyped, false, differs);
    if (edit->text->len > 0 || !differs)
        edit_replace(edit, end[-1].end, end[-1].end,
                     arena_printf(edit->draft->arena,
                                  "\nFROM generate_series(1, %d) AS g OFFSET %d", edit->size,
                                  edit->size - 1));
}

static void evaluate_often(Edit *edit, const SqlToken *first)
{
    evaluate_for_rows(edit, first, false);
}

bool grow_evaluations(Draft *draft, int size)
{
    return draft_edit_query(draft, size, evaluate_often);
}

static void evaluate_on_many_values(Edit *edit, const SqlToken *first)
{
    evaluate_for_rows(edit, first, true);
}

bool grow_distinct_evaluations(Draft *draft, int size)
{
    return draft_edit_query(draft, size, evaluate_on_many_values);
}

static void run_in_loop(Edit *edit, const SqlToken *first)
{
    if (!sql_is(first, "select|with|values|table|explain|vacuum|copy|execute|fetch|move|("))
        edit_replace(edit, first->start, sql_find(first, "")->start,
                     statement_in_loop(edit->draft->arena, first, edit->size));
}

bool grow_statements(Draft *draft, int size)
{
    return draft_edit_query(draft, size, run_in_loop);
}

bool grow_repetitions(Draft *draft, int size)
{
    draft->script.repetitions = size;
    return true;
}

/* With the planner out of the way, the executor has a larger share. */
bool grow_to_prepared(Draft *draft, int size G_GNUC_UNUSED)
{
    /* pgbench would take a colon before a name for a variable, even within quotes. */
    foreach_ptr (const SqlStatement, statement, draft->script.transaction)
        if (text_matches(statement->text, "(?<!:):\\w"))
            return false;
    draft->script.prepared = draft_query(draft);
    SqlToken first = sql_first_code(draft->script.prepared->text);
    return sql_is(&first, "select|with|values|insert|update|delete|merge");
}

#include "analyzer/studies/review/prerequisites.h"

#include "model/sql/tokens.h"
#include "model/util/regex.h"

#include <string.h>

/* A table's partitions, and theirs, each take one more. */
#define PASSES 3

/* These reach beyond the database. */
#define SHARED_KINDS "database|tablespace|subscription|system|event"

typedef enum {
    HAS_NO_EFFECT,
    CREATES,
    CHANGES,
    EXTENDS, /* a type, with a cast, an operator or a class of them */
    DROPS,
    INSTALLS, /* an extension, whose objects' names are unknown */
    RUNS,     /* a DO block that may write to any object that it mentions */
    OPENS,    /* a cursor or a prepared statement */
    SETS,
    RESETS,
    BEGINS,
    COMMITS,
    ROLLS_BACK,
} Effect;

/* Names are interned. */
typedef struct {
    Effect effect;
    const char *name;
    const char *owner; /* the table that it belongs to or inherits from; or NULL */
    bool is_passing;   /* temporary, or local to its transaction */
    bool is_routine;   /* others may have its name */
} Facts;

struct SuiteIndex {
    const GPtrArray *statements;
    Facts *facts;
    GHashTable *created; /* the names of all objects */
};

void words_add(GHashTable *words, const char *text)
{
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
    for (const char *at = text; *(at += strcspn(at, letters)); at += strspn(at, letters)) {
        g_autofree char *word = g_ascii_strdown(at, (gssize)strspn(at, letters));
        if (!g_ascii_isdigit(*word))
            g_hash_table_add(words, (char *)g_intern_string(word));
    }
}

/* The name after this token, without its schema. */
static const char *name_after(const SqlToken *token)
{
    if (token->kind == SQL_END)
        return NULL;
    do
        token++;
    while (sql_is(token, "if|not|exists|only|concurrently|table|("));
    while (token->kind != SQL_END && sql_is(token + 1, "."))
        token += 2;
    g_autoptr(Arena) scratch = arena_new();
    const char *name = sql_token_name(scratch, token);
    g_autofree char *lower = name ? g_ascii_strdown(name, -1) : NULL;
    return g_intern_string(lower);
}

static const char *owner_of(const SqlToken *kind)
{
    if (sql_is(kind, "table"))
        return name_after(sql_find(kind, "of|inherits"));
    if (sql_is(kind, "index|trigger|policy"))
        return name_after(sql_find(kind, "on"));
    if (sql_is(kind, "rule|statistics"))
        return name_after(sql_find(kind, sql_is(kind, "rule") ? "to" : "from"));
    return NULL;
}

static Facts facts_of_cast_or_operator(const SqlToken *kind)
{
    if (sql_is(kind, "cast"))
        return (Facts){.effect = EXTENDS,
                       .name = name_after(kind),
                       .owner = name_after(sql_find(kind + 1 + sql_is(kind + 1, "("), "as"))};
    const SqlToken *word = kind;
    while (word->kind != SQL_END && !sql_is(word, "type|leftarg|rightarg"))
        word++;
    return (Facts){.effect = EXTENDS, .name = name_after(word + sql_is(word, "leftarg|rightarg"))};
}

static Facts facts_of_definition(const SqlToken *first)
{
    if (sql_is(first, "create") && sql_is(first + 1, "cast|operator") &&
        !sql_is(first + 2, "family"))
        return facts_of_cast_or_operator(first + 1);
    const SqlToken *kind = sql_find(first, SQL_OBJECT_KINDS "|" SHARED_KINDS "|cast");
    if (!sql_is(kind, SQL_OBJECT_KINDS))
        return (Facts){.effect = HAS_NO_EFFECT};
    if (sql_is(first, "alter")) {
        const SqlToken *rename = sql_find(kind, "rename");
        bool is_renamed = rename->kind != SQL_END && sql_is(rename + 1, "to");
        return (Facts){.effect = CHANGES, .name = name_after(is_renamed ? rename + 1 : kind)};
    }
    if (sql_is(first, "drop"))
        return (Facts){.effect = DROPS};
    return (Facts){sql_is(kind, "extension") ? INSTALLS : CREATES, name_after(kind), owner_of(kind),
                   sql_find(first, "temp|temporary") < kind, sql_is(kind, SQL_ROUTINE_KINDS)};
}

static Facts facts_of_setting(const SqlToken *first)
{
    const SqlToken *scope = first + sql_is(first + 1, "local|session");
    if (sql_is(scope + 1, "transaction|constraints|role|authorization|characteristics"))
        return (Facts){.effect = HAS_NO_EFFECT};
    return (Facts){sql_is(first, "set") ? SETS : RESETS, name_after(scope),
                   .is_passing = sql_is(scope, "local")};
}

static Facts facts_of(const SqlStatement *statement)
{
    g_autoptr(Arena) scratch = arena_new();
    const SqlToken *first = sql_tokens(scratch, statement->text);
    if (sql_is(first, "create|alter|drop"))
        return facts_of_definition(first);
    if (sql_is(first, "set|reset"))
        return facts_of_setting(first);
    if (sql_is(first, "insert|delete|merge"))
        return (Facts){.effect = CHANGES, .name = name_after(first + 1)};
    if (sql_is(first, "update|truncate") || statement->copy_data)
        return (Facts){.effect = CHANGES, .name = name_after(first)};
    if (sql_is(first, "refresh"))
        return (Facts){.effect = CHANGES, .name = name_after(sql_find(first, "view"))};
    if (sql_is(first, "select") && name_after(sql_find(first, "into")))
        return (Facts){.effect = CREATES, .name = name_after(sql_find(first, "into"))};
    if (sql_is(first, "declare|prepare") && !sql_is(first + 1, "transaction"))
        return (Facts){.effect = OPENS, .name = name_after(first)};
    if (sql_is(first, "do") && text_matches(statement->text, "(?i)\\b(create|insert|copy)\\b"))
        return (Facts){.effect = RUNS};
    if (sql_is(first, "begin|start"))
        return (Facts){.effect = BEGINS};
    if (sql_is(first, "commit|end"))
        return (Facts){.effect = COMMITS};
    return (Facts){.effect = sql_is(first, "rollback|abort") && !sql_has(first, "to|prepared")
                                 ? ROLLS_BACK
                                 : HAS_NO_EFFECT};
}

SuiteIndex *suite_index_new(Arena *arena, const GPtrArray *statements, const GArray *counts)
{
    SuiteIndex *index = arena_make(arena, SuiteIndex);
    *index = (SuiteIndex){statements, arena_make_n(arena, Facts, statements->len),
                          arena_table(arena, NULL, NULL, NULL)};
    foreach_ptr (const SqlStatement, statement, statements) {
        Facts *facts = &index->facts[foreach_index(statement)];
        if (g_array_index(counts, StatementCount, foreach_index(statement)).outcome ==
            STATEMENT_SUCCEEDED)
            *facts = facts_of(statement);
        if (facts->effect == CREATES)
            g_hash_table_add(index->created, (char *)facts->name);
    }
    return index;
}

/* One walk from a statement back to the start of its database. The sets hold interned names. */
typedef struct {
    const SuiteIndex *index;
    GHashTable *needed;
    GHashTable *dropped;  /* and not needed by anything before that */
    GHashTable *created;  /* so whatever comes before is of another object */
    GHashTable *settings; /* whose last SET or RESET has been passed */
    bool in_own_session;
    bool in_own_transaction;
    bool is_undone; /* the transaction that the walk is in */
} Walk;

static bool is_wanted(const Walk *walk, const char *name)
{
    return name && g_hash_table_contains(walk->needed, name) &&
           !g_hash_table_contains(walk->created, name) &&
           !g_hash_table_contains(walk->dropped, name);
}

static bool wants_object(Walk *walk, const Facts *facts)
{
    bool wanted = !g_hash_table_contains(walk->dropped, facts->name) &&
                  (is_wanted(walk, facts->name) || is_wanted(walk, facts->owner)) &&
                  (walk->in_own_session || !facts->is_passing);
    if ((facts->effect == CREATES || facts->effect == OPENS) && !facts->is_routine && facts->name)
        g_hash_table_add(walk->created, (char *)facts->name);
    return wanted;
}

static bool wants_setting(Walk *walk, const Facts *facts)
{
    return walk->in_own_session && (walk->in_own_transaction || !facts->is_passing) &&
           !g_hash_table_contains(walk->settings, g_intern_string("all")) &&
           g_hash_table_add(walk->settings, (char *)facts->name) && facts->effect == SETS;
}

static bool mentions_wanted_object(const Walk *walk, const char *text)
{
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    words_add(words, text);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, words);
    for (void *word; g_hash_table_iter_next(&iterator, &word, NULL);)
        if (g_hash_table_contains(walk->index->created, word) && is_wanted(walk, word))
            return true;
    return false;
}

static bool wants(Walk *walk, const SqlStatement *statement, const Facts *facts)
{
    if (facts->effect >= BEGINS) {
        walk->in_own_transaction = false;
        walk->is_undone = facts->effect == ROLLS_BACK;
    }
    if (walk->is_undone)
        return false;
    if (facts->effect == DROPS)
        words_add(walk->dropped, statement->text);
    if (facts->effect == SETS || facts->effect == RESETS)
        return wants_setting(walk, facts);
    if (facts->effect == RUNS)
        return walk->in_own_session && mentions_wanted_object(walk, statement->text);
    if (facts->effect == EXTENDS || facts->effect == OPENS)
        return walk->in_own_session && wants_object(walk, facts);
    return facts->effect == INSTALLS ||
           ((facts->effect == CREATES || facts->effect == CHANGES) && wants_object(walk, facts));
}

static void need_words(const Walk *walk, const char *text)
{
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    words_add(words, text);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, words);
    for (void *word; g_hash_table_iter_next(&iterator, &word, NULL);) {
        g_hash_table_add(walk->needed, word);
        g_hash_table_remove(walk->dropped, word);
    }
}

static const SqlStatement *made_lasting(Arena *arena, const SqlStatement *statement,
                                        const Facts *facts)
{
    if (!facts->is_passing)
        return statement;
    const SqlToken *word = sql_find(sql_tokens(arena, statement->text),
                                    facts->effect == SETS ? "local" : "temp|temporary");
    SqlStatement *copy = arena_make(arena, SqlStatement);
    *copy = *statement;
    copy->text = arena_printf(arena, "%.*s%s", (int)(word->start - statement->text),
                              statement->text, word[1].start);
    return copy;
}

static GPtrArray *walk_back(Arena *arena, const SuiteIndex *index, guint position,
                            GHashTable *needed)
{
    g_autoptr(Arena) scratch = arena_new();
    Walk walk = {.index = index,
                 .needed = needed,
                 .dropped = arena_table(scratch, NULL, NULL, NULL),
                 .created = arena_table(scratch, NULL, NULL, NULL),
                 .settings = arena_table(scratch, NULL, NULL, NULL),
                 .in_own_session = true,
                 .in_own_transaction = true};
    GPtrArray *setup = arena_list(arena);
    const SqlStatement *statement = index->statements->pdata[position];
    need_words(&walk, statement->text);
    while (position > 0 && statement->start != IN_NEW_DATABASE) {
        walk.in_own_session &= statement->start == IN_SAME_SESSION;
        walk.is_undone &= statement->start == IN_SAME_SESSION;
        statement = index->statements->pdata[--position];
        if (!wants(&walk, statement, &index->facts[position]))
            continue;
        need_words(&walk, statement->text);
        g_ptr_array_insert(setup, 0,
                           (void *)made_lasting(arena, statement, &index->facts[position]));
    }
    return setup;
}

Prerequisites prerequisites_find(Arena *arena, const SuiteIndex *index, guint position)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    const GPtrArray *all = NULL;
    for (int pass = 0; pass < PASSES; pass++)
        all = walk_back(arena, index, position, needed);
    Prerequisites found = {arena_list(arena), arena_list(arena)};
    foreach_ptr (SqlStatement, statement, all) {
        Effect effect = facts_of(statement).effect;
        if (effect != OPENS)
            g_ptr_array_add(found.setup, statement);
        if (effect == OPENS || effect == SETS)
            g_ptr_array_add(found.session, statement);
    }
    return found;
}

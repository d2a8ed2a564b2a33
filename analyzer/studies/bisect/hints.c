#include "analyzer/studies/bisect/hints.h"

#include "model/util/regex.h"

#include <math.h>

/* What is compiled into other programs than the server, or is only translated text. */
#define OUTSIDE_THE_SERVER "^(contrib|src/(bin|fe_utils|interfaces|test|tools|tutorial))/|\\.po$"
/* A blamed function's callers count this far up, and their files one level less. */
#define CALLER_LEVELS 2

/* The reasons to suspect a commit of one function's change, strongest first. It may have several.
 */
typedef enum {
    CHANGES_FUNCTION,
    CHANGES_NEIGHBOUR, /* a function that it calls, a caller, or the file of it or of a caller */
    CHANGES_CODE_THAT_RAN,
    CHANGES_SERVER,
    CHANGES_ANYTHING,
    REASONS
} Reason;

/* The part of the prior that the commits with each reason divide among them. */
static const double prior_of_reason[REASONS] = {0.55, 0.15, 0.15, 0.13, 0.02};

typedef struct {
    const char *name;
    double size;            /* of its change */
    GHashTable *neighbours; /* a set of functions' names and files' paths */
} BlamedFunction;

struct SearchHints {
    GPtrArray *blamed; /* BlamedFunction */
    GHashTable *by_name;
    GHashTable *files_that_ran;
    const GRegex *outside_the_server;
};

static void blame(Arena *arena, SearchHints *hints, const char *name, double size)
{
    if (!(size > 0) || g_hash_table_contains(hints->by_name, name))
        return;
    BlamedFunction *function = arena_make(arena, BlamedFunction);
    *function = (BlamedFunction){arena_string(arena, name), size,
                                 arena_table(arena, g_str_hash, g_str_equal, NULL)};
    g_ptr_array_add(hints->blamed, function);
    g_hash_table_insert(hints->by_name, (char *)function->name, function);
}

static void blame_findings(Arena *arena, SearchHints *hints, const GPtrArray *rows)
{
    foreach_ptr (const CostRow, row, rows)
        if (row->significant)
            blame(arena, hints, row->name, fabs(row->delta_us.value));
}

static const BlamedFunction *blamed_at(const SearchHints *hints, const Stack *stack)
{
    return stack ? g_hash_table_lookup(hints->by_name, stack->frame->function->name) : NULL;
}

/* The names belong to the observations' symbols, which outlast the search. */
static void note_stack(SearchHints *hints, const Stack *stack)
{
    const Function *function = stack->frame->function;
    if (function->file)
        g_hash_table_add(hints->files_that_ran, (char *)function->file);
    const BlamedFunction *caller = blamed_at(hints, stack->caller);
    if (caller)
        g_hash_table_add(caller->neighbours, (char *)function->name);
    const BlamedFunction *blamed = blamed_at(hints, stack);
    for (int level = 0; blamed && stack && level <= CALLER_LEVELS; level++) {
        function = stack->frame->function;
        g_hash_table_add(blamed->neighbours, (char *)function->name);
        if (function->file && level < CALLER_LEVELS)
            g_hash_table_add(blamed->neighbours, (char *)function->file);
        stack = stack->caller;
    }
}

const SearchHints *hints_find(const SearchSignal *signal, const Comparison *comparison,
                              const Pairing *ends)
{
    Arena *arena = signal->arena;
    SearchHints *hints = arena_make(arena, SearchHints);
    *hints = (SearchHints){arena_list(arena), arena_table(arena, g_str_hash, g_str_equal, NULL),
                           arena_table(arena, g_str_hash, g_str_equal, NULL),
                           regex_new(arena, OUTSIDE_THE_SERVER)};
    blame_findings(arena, hints, comparison->profile.callers);
    blame_findings(arena, hints, comparison->profile.blocked);
    foreach_ptr (const CostRow, row, comparison->profile.diffuse_changes)
        blame(arena, hints, row->name, fabs(row->total_delta_us.value));
    if (hints->blamed->len == 0) /* the weaker reasons still hold */
        blame(arena, hints, "", 1);

    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ends->count; i++)
        for (Side side = BASE; side < SIDES; side++)
            span_collect_stacks(ends->rounds[i].spans[side], stacks);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, stacks);
    for (void *stack; g_hash_table_iter_next(&iterator, &stack, NULL);)
        note_stack(hints, stack);
    return hints;
}

typedef struct {
    bool applies[REASONS];
} Reasons;

static Reasons general_reasons(const SearchHints *hints, const CommitChanges *changes)
{
    Reasons reasons = {.applies = {[CHANGES_SERVER] = !changes, [CHANGES_ANYTHING] = true}};
    for (guint i = 0; changes && i < changes->files->len; i++) {
        const char *path = changes->files->pdata[i];
        reasons.applies[CHANGES_CODE_THAT_RAN] |=
            g_hash_table_contains(hints->files_that_ran, path);
        reasons.applies[CHANGES_SERVER] |= !regex_matches(hints->outside_the_server, path);
    }
    return reasons;
}

static bool has_any(GHashTable *set, const GPtrArray *names)
{
    foreach_ptr (const char, name, names)
        if (g_hash_table_contains(set, name))
            return true;
    return false;
}

static void set_own_reasons(const BlamedFunction *function, const CommitChanges *changes,
                            Reasons *reasons)
{
    reasons->applies[CHANGES_FUNCTION] =
        changes &&
        g_ptr_array_find_with_equal_func(changes->functions, function->name, g_str_equal, NULL);
    reasons->applies[CHANGES_NEIGHBOUR] =
        changes && (has_any(function->neighbours, changes->functions) ||
                    has_any(function->neighbours, changes->files));
}

/* Adds `weight` to `factors` in all, as seen through the commits' present `chances`. */
static void spread(const Reasons *reasons, const double *chances, int count, double weight,
                   double *factors)
{
    double totals[REASONS] = {0};
    for (int i = 0; i < count; i++)
        for (Reason reason = 0; reason < REASONS; reason++)
            totals[reason] += chances[i] * reasons[i].applies[reason];
    double parts[REASONS];
    double in_use = 0;
    for (Reason reason = 0; reason < REASONS; reason++) {
        parts[reason] = prior_of_reason[reason];
        /* A function that nobody edited was most likely made slower from next door. */
        if (reason == CHANGES_NEIGHBOUR && totals[CHANGES_FUNCTION] == 0)
            parts[reason] += prior_of_reason[CHANGES_FUNCTION];
        in_use += totals[reason] > 0 ? parts[reason] : 0;
    }
    for (int i = 0; i < count; i++)
        for (Reason reason = 0; reason < REASONS; reason++)
            if (reasons[i].applies[reason] && totals[reason] > 0)
                factors[i] +=
                    weight * parts[reason] / in_use * totals[CHANGES_ANYTHING] / totals[reason];
}

void hints_weigh(const SearchHints *hints, const CommitChanges *const *changes, double *chances,
                 int count)
{
    g_autoptr(Arena) scratch = arena_new();
    Reasons *reasons = arena_make_n(scratch, Reasons, count);
    double *factors = arena_make_n(scratch, double, count);
    for (int i = 0; i < count; i++)
        reasons[i] = general_reasons(hints, changes[i]);
    double all = 0;
    foreach_ptr (const BlamedFunction, function, hints->blamed)
        all += function->size;
    foreach_ptr (const BlamedFunction, function, hints->blamed) {
        for (int i = 0; i < count; i++)
            set_own_reasons(function, changes[i], &reasons[i]);
        spread(reasons, chances, count, function->size / all, factors);
    }
    for (int i = 0; i < count; i++)
        chances[i] *= factors[i];
}

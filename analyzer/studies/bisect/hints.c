#include "analyzer/studies/bisect/hints.h"

#include "model/util/regex.h"

#include <math.h>

/* What is compiled into other programs than the server, or is only translated text. */
#define OUTSIDE_THE_SERVER "^(contrib|src/(bin|fe_utils|interfaces|test|tools|tutorial))/|\\.po$"
/* A blamed function's callers count this far up. */
#define CALLER_LEVELS 2

/* The reasons to suspect a commit, strongest first. It may have several. */
typedef enum {
    CHANGES_BLAMED_FUNCTION,
    CHANGES_NEIGHBOUR, /* a blamed function's file, one of its callers, or a function that it calls
                        */
    CHANGES_CODE_THAT_RAN,
    CHANGES_SERVER,
    CHANGES_ANYTHING,
    REASONS
} Reason;

/* The part of the prior that the commits with each reason divide among them. */
static const double prior_of_reason[REASONS] = {0.55, 0.15, 0.15, 0.13, 0.02};

struct SearchHints {
    GHashTable *blamed;     /* a function's name -> the size of its change, a double */
    GHashTable *neighbours; /* a set of functions' names and files' paths */
    GHashTable *files_that_ran;
    const GRegex *outside_the_server;
};

static void blame(Arena *arena, SearchHints *hints, const char *name, double size)
{
    if (!(size > 0) || g_hash_table_contains(hints->blamed, name))
        return;
    g_hash_table_insert(hints->blamed, (char *)arena_string(arena, name),
                        arena_keep(arena, g_memdup2(&size, sizeof size), g_free));
}

static void blame_findings(Arena *arena, SearchHints *hints, const GPtrArray *rows)
{
    foreach_ptr (const CostRow, row, rows)
        if (row->significant)
            blame(arena, hints, row->name, fabs(row->delta_us.value));
}

static bool is_blamed(const SearchHints *hints, const Stack *stack)
{
    return stack && g_hash_table_contains(hints->blamed, stack->frame->function->name);
}

/* The names belong to the observations' symbols, which outlast the search. */
static void note_stack(SearchHints *hints, const Stack *stack)
{
    const Function *function = stack->frame->function;
    if (function->file)
        g_hash_table_add(hints->files_that_ran, (char *)function->file);
    if (is_blamed(hints, stack->caller))
        g_hash_table_add(hints->neighbours, (char *)function->name);
    if (!is_blamed(hints, stack))
        return;
    if (function->file)
        g_hash_table_add(hints->neighbours, (char *)function->file);
    for (int level = 0; level < CALLER_LEVELS && (stack = stack->caller); level++)
        g_hash_table_add(hints->neighbours, (char *)stack->frame->function->name);
}

const SearchHints *hints_find(const SearchSignal *signal, const Comparison *comparison,
                              const Pairing *ends)
{
    Arena *arena = signal->arena;
    SearchHints *hints = arena_make(arena, SearchHints);
    *hints = (SearchHints){arena_table(arena, g_str_hash, g_str_equal, NULL),
                           arena_table(arena, g_str_hash, g_str_equal, NULL),
                           arena_table(arena, g_str_hash, g_str_equal, NULL),
                           regex_new(arena, OUTSIDE_THE_SERVER)};
    blame_findings(arena, hints, comparison->profile.callers);
    blame_findings(arena, hints, comparison->profile.blocked);
    foreach_ptr (const CostRow, row, comparison->profile.diffuse_changes)
        blame(arena, hints, row->name, fabs(row->total_delta_us.value));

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

/* Sets how strongly each reason applies to the commit; 0 if it does not. */
static void find_reasons(const SearchHints *hints, const CommitChanges *changes,
                         double reasons[REASONS])
{
    reasons[CHANGES_ANYTHING] = 1;
    reasons[CHANGES_SERVER] = !changes;
    if (!changes)
        return;
    foreach_ptr (const char, name, changes->functions) {
        const double *size = g_hash_table_lookup(hints->blamed, name);
        reasons[CHANGES_BLAMED_FUNCTION] += size ? *size : 0;
        if (g_hash_table_contains(hints->neighbours, name))
            reasons[CHANGES_NEIGHBOUR] = 1;
    }
    foreach_ptr (const char, path, changes->files) {
        if (g_hash_table_contains(hints->neighbours, path))
            reasons[CHANGES_NEIGHBOUR] = 1;
        if (g_hash_table_contains(hints->files_that_ran, path))
            reasons[CHANGES_CODE_THAT_RAN] = 1;
        if (!regex_matches(hints->outside_the_server, path))
            reasons[CHANGES_SERVER] = 1;
    }
}

void hints_weigh(const SearchHints *hints, const CommitChanges *const *changes, double *chances,
                 int count)
{
    g_autoptr(Arena) scratch = arena_new();
    double *reasons = arena_make_n(scratch, double, (size_t)count *REASONS);
    double totals[REASONS] = {0};
    for (int i = 0; i < count; i++) {
        find_reasons(hints, changes[i], &reasons[i * REASONS]);
        for (Reason reason = 0; reason < REASONS; reason++)
            totals[reason] += chances[i] * reasons[i * REASONS + reason];
    }
    double in_use = 0;
    for (Reason reason = 0; reason < REASONS; reason++)
        in_use += totals[reason] > 0 ? prior_of_reason[reason] : 0;
    for (int i = 0; i < count && in_use > 0; i++) {
        double factor = 0;
        for (Reason reason = 0; reason < REASONS; reason++)
            if (totals[reason] > 0)
                factor += prior_of_reason[reason] * reasons[i * REASONS + reason] / totals[reason];
        chances[i] *= factor * totals[CHANGES_ANYTHING] / in_use;
    }
}

#include "engine/local/sources.h"

#include "collector/build/build.h"

#define LEAST_SAMPLES 25
#define LEAST_SHARE 0.001
#define SAVED (-1)

struct SourceSaver {
    GHashTable *costs; /* Function -> SampledCost, whose weight is SAVED once its source is */
    gint64 samples;
};

SourceSaver *source_saver_new(Arena *arena)
{
    SourceSaver *saver = arena_make(arena, SourceSaver);
    saver->costs = arena_table(arena, NULL, NULL, g_free);
    return saver;
}

static void count_profile(SourceSaver *saver, const Profile *profile)
{
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, profile->stacks);
    for (void *top, *cost; g_hash_table_iter_next(&stacks, &top, &cost);) {
        const Stack *stack = top;
        while (stack && (stack->frame->inlined || function_is_system(stack->frame->function)))
            stack = stack->caller;
        saver->samples += ((const SampledCost *)cost)->samples;
        if (stack && stack->frame->function->file)
            costs_add(saver->costs, stack->frame->function,
                      (SampledCost){((const SampledCost *)cost)->samples, 0});
    }
}

static GPtrArray *newly_hot(SourceSaver *saver, const Round *round)
{
    foreach_ptr (const CellRun, run, round->runs)
        foreach_ptr (const Span, span, run->spans)
            foreach_ptr (const Profile, profile, span->profiles)
                count_profile(saver, profile);
    GPtrArray *functions = g_ptr_array_new();
    GHashTableIter costs;
    g_hash_table_iter_init(&costs, saver->costs);
    for (void *function, *value; g_hash_table_iter_next(&costs, &function, &value);) {
        SampledCost *cost = value;
        if (cost->weight != SAVED &&
            cost->samples >= MAX(LEAST_SAMPLES, LEAST_SHARE / 2 * saver->samples)) {
            cost->weight = SAVED;
            g_ptr_array_add(functions, function);
        }
    }
    return functions;
}

void source_saver_add_to(SourceSaver *saver, const Testbed *testbed, Round *round,
                         bool is_first_round)
{
    g_autoptr(GPtrArray) functions = newly_hot(saver, round);
    g_autoptr(GError) error = NULL;
    const Install *first = list_at(const PreparedCell, testbed->cells, 0)->install;
    g_autoptr(GPtrArray) installs = g_ptr_array_new();
    foreach_ptr (const PreparedCell, prepared, testbed->cells) {
        g_ptr_array_add(installs, (void *)prepared->install);
        if (prepared->replica)
            g_ptr_array_add(installs, (void *)prepared->replica->install);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < installs->len && !error; i++) {
        const Install *install = installs->pdata[i];
        if (!install->tree || !g_hash_table_add(seen, (void *)install->record.id))
            continue;
        if (is_first_round && i > 0 && first->tree)
            excerpts_diff(testbed->cache, round->arena, first, install, round->hunks, &error);
        if (functions->len > 0 && !error)
            excerpts_read(testbed->cache, round->arena, install, functions, round->excerpts,
                          &error);
    }
    if (error && !error_is(error, ERROR_INTERRUPTED))
        g_warning("could not save the source: %s", error->message);
}

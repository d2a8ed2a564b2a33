/* Chooses which block of one side is compared with which of the other. */
#include "analyzer/diff/blocks.h"
#include "analyzer/diff/traits.h"

static bool are_comparable(const DiffRun *a, const DiffRun *b)
{
    bool both_timed = diff_run_has_tps(a) && diff_run_has_tps(b);
    /* At a fixed rate, tps is the user's choice and latency is the measure. */
    if (both_timed && !dict_get(a->traits, LEVEL_RATE) != !dict_get(b->traits, LEVEL_RATE))
        return false;
    if (both_timed &&
        g_strcmp0(dict_get(a->traits, TRAIT_PROGRAM), dict_get(b->traits, TRAIT_PROGRAM)) != 0)
        return false;
    return (both_timed || (diff_run_has_profile(a) && diff_run_has_profile(b))) &&
           traits_compatible(a->traits, b->traits);
}

static bool are_same_kind(const DiffRun *a, const DiffRun *b)
{
    return are_comparable(a, b) && traits_equal(a->traits, b->traits);
}

typedef bool RunRelation(const DiffRun *a, const DiffRun *b);

static GPtrArray *unmatched_related(Arena *arena, const GPtrArray *blocks, const RunBlock *of,
                                    RunRelation *related)
{
    GPtrArray *found = arena_list(arena);
    foreach_ptr (RunBlock, block, blocks)
        if (!block->matched && related(block->first, of->first))
            g_ptr_array_add(found, block);
    return found;
}

/* Matches blocks in the order given. A side's only block is matched with each of the other's. */
static void match_in_order(const GPtrArray *bases, const GPtrArray *news, GArray *matches)
{
    guint fewer = MIN(bases->len, news->len);
    for (guint i = 0; i < (fewer == 1 ? MAX(bases->len, news->len) : fewer); i++) {
        RunBlock *base = bases->pdata[MIN(i, bases->len - 1)];
        RunBlock *new = news->pdata[MIN(i, news->len - 1)];
        if (!are_comparable(base->first, new->first))
            continue;
        base->matched = new->matched = true;
        g_array_append_vals(matches, &(BlockMatch){{base, new}}, 1);
    }
}

GArray *matches_find(Arena *arena, GPtrArray *const blocks[SIDES])
{
    GArray *matches = arena_array(arena, sizeof(BlockMatch));
    RunRelation *const closest_first[] = {are_same_kind, are_comparable};
    for (size_t pass = 0; pass < G_N_ELEMENTS(closest_first); pass++)
        foreach_ptr (const RunBlock, base, blocks[BASE]) {
            const GPtrArray *news =
                unmatched_related(arena, blocks[NEW], base, closest_first[pass]);
            if (!base->matched && news->len > 0)
                match_in_order(
                    unmatched_related(arena, blocks[BASE], news->pdata[0], closest_first[pass]),
                    news, matches);
        }
    return matches;
}

#include "analyzer/diff/blocks.h"

#include "analyzer/diff/traits.h"

#define MOST_BLOCKS 200

static const char *const side_names[] = {"base", "new"};

/* The events of one file watched the same run, and so do the parts of one round. */
static bool watched_same_run(const DiffRun *a, const DiffRun *b)
{
    if (!a->profile)
        return a->lone.round == b->lone.round;
    return a->file == b->file && !dict_get(a->traits, TRAIT_LISTING);
}

/* The first profile goes with the first run of pgbench, and so on, wherever they were named. */
static void join_profiles(Arena *arena, GPtrArray *runs, Side side, Findings *findings)
{
    g_autoptr(GPtrArray) pgbench_runs = g_ptr_array_new();
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    guint watched = 0;
    foreach_ptr (DiffRun, run, runs) {
        /* Nothing says how many of psql's statements a profile saw. */
        if (run->pgbench && run->pgbench->program == CLIENT_PSQL)
            continue;
        if (run->pgbench) {
            g_ptr_array_add(pgbench_runs, run);
        } else if (run->profile || (diff_run_has_profile(run) && !diff_run_has_tps(run))) {
            watched += watched == 0 || !watched_same_run(run, profiles->pdata[profiles->len - 1]);
            g_ptr_array_add(profiles, run);
        }
    }
    if (watched == 0 || pgbench_runs->len == 0)
        return;
    if (watched != pgbench_runs->len) {
        findings_warn(
            findings,
            "The %s side has %u %s for %u of pgbench's runs, so they are compared apart. For "
            "costs per transaction, give one run for each profile, in the same order.",
            side_names[side], watched, watched == 1 ? "profile" : "profiles", pgbench_runs->len);
        return;
    }
    for (guint i = 0, position = 0; i < profiles->len; i++) {
        DiffRun *profile = profiles->pdata[i];
        position += i > 0 && !watched_same_run(profile, profiles->pdata[i - 1]);
        if (profile->aborted)
            continue;
        diff_run_join(arena, profile, pgbench_runs->pdata[position]);
        g_ptr_array_remove(runs, pgbench_runs->pdata[position]);
    }
}

static void warn_of_aborted(const GPtrArray *runs, Findings *findings)
{
    for (guint i = 0; i < runs->len;) {
        const DiffFile *file = list_at(const DiffRun, runs, i)->file;
        const DiffRun *first = NULL;
        guint count = 0;
        for (; i < runs->len && list_at(const DiffRun, runs, i)->file == file; i++) {
            const DiffRun *run = runs->pdata[i];
            if (run->aborted && count++ == 0)
                first = run;
        }
        if (count == 1)
            findings_warn(findings, "%s: an aborted run is set aside: %s.", file->name,
                          first->aborted);
        else if (count > 1)
            findings_warn(findings, "%s: %u aborted runs are set aside. The first: %s.", file->name,
                          count, first->aborted);
    }
}

static bool are_alike(const DiffRun *a, const DiffRun *b)
{
    return traits_equal(a->traits, b->traits) && diff_run_has_tps(a) == diff_run_has_tps(b) &&
           diff_run_has_profile(a) == diff_run_has_profile(b) &&
           (a->cell ? a->cell->index : 0) == (b->cell ? b->cell->index : 0);
}

static bool same_origin(bool pool, const DiffRun *a, const DiffRun *b)
{
    return pool || (a->series == b->series && g_str_equal(a->machine, b->machine));
}

static RunBlock *block_for(Arena *arena, bool pool, GPtrArray *blocks, const DiffRun *run)
{
    foreach_ptr (RunBlock, block, blocks)
        if (are_alike(block->first, run) && same_origin(pool, block->first, run))
            return block;
    RunBlock *block = arena_make(arena, RunBlock);
    *block = (RunBlock){.first = run, .runs = arena_list(arena), .set_aside = arena_list(arena)};
    g_ptr_array_add(blocks, block);
    return block;
}

static const char *label_of(Arena *arena, const RunBlock *block)
{
    guint others = 0;
    for (guint i = 1; i < block->runs->len; i++)
        others += list_at(const DiffRun, block->runs, i)->file !=
                  list_at(const DiffRun, block->runs, i - 1)->file;
    const char *label = block->first->file->name;
    if (others > 0)
        label = arena_printf(arena, "%s and %u more", label, others);
    const char *cell = dict_get(block->first->traits, TRAIT_CELL);
    cell = cell ? cell : dict_get(block->first->traits, TRAIT_LABEL);
    return cell ? arena_printf(arena, "%s in %s", cell, label) : label;
}

static void finish_block(Arena *arena, bool pool, RunBlock *block, const GPtrArray *runs)
{
    block->label = label_of(arena, block);
    foreach_ptr (const DiffRun, run, runs)
        if (run->aborted && same_origin(pool, run, block->first) &&
            traits_compatible(run->traits, block->first->traits) &&
            (!run->cell || !block->first->cell || run->cell->index == block->first->cell->index))
            g_ptr_array_add(block->set_aside, (void *)run->aborted);
}

static void warn_of_blocks(const GPtrArray *blocks, Side side, Findings *findings)
{
    bool by_origin = false;
    bool by_kind = false;
    foreach_ptr (const RunBlock, block, blocks)
        for (guint j = 0; j < foreach_index(block); j++) {
            const DiffRun *a = block->first;
            const DiffRun *b = list_at(const RunBlock, blocks, j)->first;
            by_origin |= are_alike(a, b);
            by_kind |= !are_alike(a, b) && (a->file != b->file || !a->cell);
        }
    if (by_origin)
        findings_warn(
            findings,
            "The %s side's files may come from different machines, so they stay separate blocks. "
            "If they are of one machine, add --pool.",
            side_names[side]);
    if (by_kind)
        findings_warn(
            findings,
            "The %s side's runs differ in their workload, event or label, so they stay apart.",
            side_names[side]);
}

GPtrArray *blocks_of_side(Arena *arena, const GPtrArray *files, bool pool, Side side,
                          Findings *findings, GError **error)
{
    GPtrArray *runs = arena_list(arena);
    foreach_ptr (const DiffFile, file, files) {
        guint before = runs->len;
        (file->imported ? diff_runs_of_import : diff_runs_of_result)(arena, file, runs);
        if (runs->len == before)
            findings_warn(findings, "%s: it has no finished run.", file->name);
        if (file->imported)
            foreach_ptr (const char, warning, file->imported->warnings)
                findings_warn(findings, "%s: %s", file->name, warning);
    }
    join_profiles(arena, runs, side, findings);
    warn_of_aborted(runs, findings);

    GPtrArray *blocks = arena_list(arena);
    for (guint i = 0; i < runs->len && blocks->len <= MOST_BLOCKS; i++) {
        DiffRun *run = runs->pdata[i];
        if (!run->aborted)
            g_ptr_array_add(block_for(arena, pool, blocks, run)->runs, run);
    }
    if (blocks->len > MOST_BLOCKS) {
        fail(error, "the %s side has more than %d groups of runs", side_names[side], MOST_BLOCKS);
        return NULL;
    }
    foreach_ptr (RunBlock, block, blocks)
        finish_block(arena, pool, block, runs);
    warn_of_blocks(blocks, side, findings);
    return blocks;
}

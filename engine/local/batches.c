#include "engine/local/batches.h"

#include "collector/process/proc.h"
#include "collector/server/settings.h"
#include "model/experiment.h"

#include <math.h>

/* Under -C, a slice's last backends exit after it ends, so each slice has many connections. */
#define RECONNECTS_PER_SLICE 20

typedef bool CellRelation(const Spec *spec, const Cell *one, const Cell *other);

static bool share_level(const Factor *factor, const Cell *one, const Cell *other)
{
    return factor_level_of(factor, one) == factor_level_of(factor, other);
}

bool are_comparable(const Spec *spec, const Cell *one, const Cell *other)
{
    for (guint i = 0; spec->experiment && i < spec->experiment->factors->len; i++) {
        const Factor *factor = spec->experiment->factors->pdata[i];
        if (factor->role == FACTOR_SEPARATE && !share_level(factor, one, other))
            return false;
    }
    return true;
}

/* Whether one schedule can serve both cells, and their results would be compared. */
static bool can_take_turns(const Spec *spec, const Cell *one, const Cell *other)
{
    const Workload *a = &one->workload;
    const Workload *b = &other->workload;
    return are_comparable(spec, one, other) && !a->command == !b->command &&
           a->steps->len == b->steps->len &&
           a->transactions * a->clients == b->transactions * b->clients &&
           a->age_seconds == b->age_seconds;
}

/* Siblings differ in the first factor alone, which is the build if there are several. */
static bool are_siblings(const Spec *spec, const Cell *one, const Cell *other)
{
    for (guint i = 1; spec->experiment && i < spec->experiment->factors->len; i++)
        if (!share_level(spec->experiment->factors->pdata[i], one, other))
            return false;
    return can_take_turns(spec, one, other);
}

static bool do_the_same_work(const Spec *spec, const Cell *one, const Cell *other)
{
    const Workload *a = &one->workload;
    const Workload *b = &other->workload;
    for (guint i = 0; i < a->variables->count; i++) {
        DictEntry variable = a->variables->items[i];
        if (g_strcmp0(variable.value, dict_get(b->variables, variable.name)) != 0)
            return false;
    }
    return are_siblings(spec, one, other) && a->clients == b->clients &&
           a->data.scale == b->data.scale && g_strcmp0(a->label, b->label) == 0;
}

/* Returns lists of Cell; the cells within each list are `alike`. */
static GPtrArray *partition(CellRelation *alike, Arena *arena, const Spec *spec,
                            const GPtrArray *cells)
{
    GPtrArray *kinds = arena_list(arena);
    foreach_ptr (Cell, cell, cells) {
        guint kind = 0;
        while (kind < kinds->len && !alike(spec, list_at(GPtrArray, kinds, kind)->pdata[0], cell))
            kind++;
        if (kind == kinds->len)
            g_ptr_array_add(kinds, arena_list(arena));
        g_ptr_array_add(kinds->pdata[kind], cell);
    }
    return kinds;
}

/* The servers' shared buffers may fill half of memory. Slices need two servers, however large. */
static guint most_at_once(const GPtrArray *cells)
{
    double largest = 1;
    foreach_ptr (const Cell, cell, cells)
        largest = MAX(largest, settings_buffer_bytes(cell->settings) *
                                   (cell->replica.kind == REPLICA_NONE ? 1 : 2));
    return (guint)CLAMP(proc_machine_bytes() / 2 / largest, 2, MOST_SERVERS);
}

/*
 * A server in a larger batch rests longer and finds its caches colder, so more batches are better
 * than unequal ones. One that is left alone would never pause, and so have an advantage.
 */
static guint count_batches(guint cells, guint units, guint units_each)
{
    guint most = MAX(cells / 2, 1);
    guint least = MIN((guint)ceil((double)units / units_each), most);
    for (guint count = least; count <= most; count++)
        if (units % count == 0)
            return count;
    return least;
}

/* Siblings stay in one batch if they fit. */
static void cut_evenly(Arena *arena, const Spec *spec, const GPtrArray *cells, GPtrArray *batches)
{
    const GPtrArray *families = partition(are_siblings, arena, spec, cells);
    guint most = most_at_once(cells);
    guint largest = 1;
    foreach_ptr (const GPtrArray, family, families)
        largest = MAX(largest, family->len);
    bool whole = largest <= most;
    guint units = whole ? families->len : cells->len;
    guint count = count_batches(cells->len, units, whole ? most / largest : most);

    guint first = batches->len;
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(batches, arena_list(arena));
    for (guint i = 0, seen = 0; i < families->len; i++) {
        const GPtrArray *family = families->pdata[i];
        for (guint j = 0; j < family->len; j++, seen++)
            g_ptr_array_add(batches->pdata[first + (whole ? i : seen) * count / units],
                            family->pdata[j]);
    }
}

GPtrArray *batches_cut(Arena *arena, const Spec *spec, const GPtrArray *cells, Mode mode)
{
    if (mode == MODE_SERIAL)
        return partition(do_the_same_work, arena, spec, cells);
    GPtrArray *batches = arena_list(arena);
    const GPtrArray *kinds = partition(can_take_turns, arena, spec, cells);
    foreach_ptr (const GPtrArray, kind, kinds)
        cut_evenly(arena, spec, kind, batches);
    return batches;
}

static Batch *add_batch(Arena *arena, GPtrArray *batches, guint count, Pacer *pacer)
{
    Batch *batch = arena_make(arena, Batch);
    *batch = (Batch){count, arena_make_n(arena, guint, count), pacer};
    g_ptr_array_add(batches, batch);
    return batch;
}

static gint64 least_quota(const Workload *workload)
{
    return (gint64)workload->clients * (workload->reconnect ? RECONNECTS_PER_SLICE : 1);
}

GPtrArray *batches_new(Arena *arena, const Spec *spec, const GPtrArray *group, Mode mode)
{
    GPtrArray *batches = arena_list(arena);
    const GPtrArray *cut = batches_cut(arena, spec, group, mode);
    foreach_ptr (GPtrArray, cells, cut) {
        Pacer *pacer = NULL;
        if (mode == MODE_SLICED)
            pacer = arena_keep(
                arena, pacer_new(cells->len, 1, 1, spec->round_seconds, spec->slice_ms), g_free);
        Batch *batch = add_batch(arena, batches, cells->len, pacer);
        guint side = 0;
        foreach_ptr (const Cell, cell, group) {
            if (!g_ptr_array_find(cells, cell, NULL))
                continue;
            if (pacer)
                pacer_set_clients(pacer, side, cell->workload.clients,
                                  least_quota(&cell->workload));
            batch->order[side++] = foreach_index(cell);
        }
    }
    return batches;
}

GPtrArray *batches_shuffle(Arena *arena, const GPtrArray *batches, guint64 seed, int round)
{
    g_autofree guint *order = g_new0(guint, batches->len);
    schedule_order(batches->len, ~seed, round, order);
    GPtrArray *ordered = arena_list(arena);
    for (guint i = 0; i < batches->len; i++) {
        const Batch *batch = batches->pdata[order[i]];
        Batch *shuffled = add_batch(arena, ordered, batch->count, batch->pacer);
        schedule_order(batch->count, seed + order[i], round, shuffled->order);
        for (guint j = 0; j < batch->count; j++)
            shuffled->order[j] = batch->order[shuffled->order[j]];
    }
    return ordered;
}

bool batches_strand_a_cell(const Spec *spec, const GPtrArray *cells)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *kinds = partition(can_take_turns, arena, spec, cells);
    foreach_ptr (const GPtrArray, kind, kinds)
        for (guint j = 0; kind->len == 1 && j < cells->len; j++)
            if (cells->pdata[j] != kind->pdata[0] &&
                are_comparable(spec, cells->pdata[j], kind->pdata[0]))
                return true;
    return false;
}

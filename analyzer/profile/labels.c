/* What a function's row says besides its cost. */
#include "analyzer/profile/stages.h"
#include "model/observed/names.h"

#include <math.h>

#define SAMPLES_TO_BE_ABSENT 30

/* Paths are relative to src/backend or src/include. The first that matches counts. */
static const struct {
    const char *path;
    const char *subsystem;
} subsystems[] = {
    {"parser/", "parser"},
    {"rewrite/", "parser"},
    {"optimizer/", "planner"},
    {"partitioning/", "planner"},
    {"statistics/", "planner"},
    {"utils/adt/selfuncs", "planner"},
    {"executor/", "executor"},
    {"jit/", "JIT"},
    {"access/heap", "heap"},
    {"access/htup", "heap"},
    {"access/table", "heap"},
    {"storage/freespace", "heap"},
    {"storage/page", "heap"},
    {"access/nbtree", "B-tree"},
    {"access/transam/xlog", "WAL"},
    {"access/xlog", "WAL"},
    {"postmaster/walwriter", "WAL"},
    {"src/port/pg_crc32c", "WAL"},
    {"access/transam", "transactions"},
    {"storage/ipc/procarray", "transactions"},
    {"utils/time", "transactions"},
    {"utils/resowner", "transactions"},
    {"access/common", "tuples"},
    {"access/", "other access methods"},
    {"storage/buf", "buffers"},
    {"storage/lmgr", "locks"},
    {"storage/smgr", "files"},
    {"storage/file", "files"},
    {"storage/sync", "files"},
    {"storage/aio", "files"},
    {"storage/ipc", "processes"},
    {"postmaster/", "processes"},
    {"utils/init", "processes"},
    {"utils/mmgr", "memory"},
    {"libpq/", "protocol"},
    {"tcop/", "protocol"},
    {"utils/mb", "protocol"},
    {"utils/cache", "catalogs"},
    {"catalog/", "catalogs"},
    {"commands/", "commands"},
    {"nodes/", "nodes and lists"},
    {"utils/hash", "hash tables"},
    {"src/common/hashfn", "hash tables"},
    {"utils/sort", "sorting"},
    {"lib/sort_template", "sorting"},
    {"utils/adt", "data types"},
    {"utils/fmgr", "data types"},
    {"regex/", "data types"},
    {"utils/activity", "statistics"},
    {"replication/", "replication"},
    {"src/pl/", "procedural languages"},
    {"src/bin/", "client programs"},
    {"src/interfaces/", "client programs"},
    {"src/fe_utils/", "client programs"},
    {"contrib/", "extensions"},
};

static const char *subsystem_of_file(const char *file)
{
    static const char *const roots[] = {"src/backend/", "src/include/"};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        if (g_str_has_prefix(file, roots[i]))
            file += strlen(roots[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(subsystems); i++)
        if (g_str_has_prefix(file, subsystems[i].path))
            return subsystems[i].subsystem;
    return "other";
}

/* An interned string. */
static const char *subsystem_of(const Function *function)
{
    if (function_is_in_kernel(function))
        return g_intern_static_string("kernel");
    if (g_str_equal(function->name, "[jit]"))
        return g_intern_static_string("JIT");
    if (function_is_system(function))
        return g_intern_static_string("libraries");
    if (function->file)
        return g_intern_string(subsystem_of_file(function->file));
    return g_intern_string(*function->object ? function->object : "other");
}

/* The samples that have one function anywhere on their stack. */
typedef struct {
    gint64 samples;
    const char *role; /* that of their majority, if there is one (Boyer and Moore, 1991) */
    double lead;
} FunctionSamples;

static void count_samples(FunctionSamples *seen, const StackCost *cost, double votes)
{
    seen->samples += cost->samples;
    seen->lead += seen->role == cost->role ? votes : -votes;
    if (seen->lead < 0 || !seen->role) {
        seen->role = cost->role;
        seen->lead = -seen->lead;
    }
}

/* How much a side could show: its transactions, or its samples if only shares are compared. */
static double exposure_of(const CostProfile *profile, Side side)
{
    if (profile->pairing->basis != BASIS_SHARES)
        return pairing_sum(profile->pairing, side, TOTAL_TRANSACTIONS);
    double samples = 0;
    foreach_item (const StackCost, cost, profile->costs)
        samples += cost->side == side ? (double)cost->samples : 0;
    return samples;
}

/* A function is absent from a side that would have had many samples of it, had it run there. */
static void find_absent(const Breakdown *functions, const FunctionSamples *seen, Side absent)
{
    const CostProfile *profile = functions->profile;
    double exposure = fmin(exposure_of(profile, absent) / exposure_of(profile, !absent), 1);
    foreach_ptr (const Function, function, profile->tree->functions)
        if (!identity_was_seen(profile->identity, function, absent) &&
            (double)seen[foreach_index(function)].samples * exposure >= SAMPLES_TO_BE_ABSENT)
            breakdown_row(functions, function)->presence =
                absent == BASE ? PRESENT_IN_NEW : PRESENT_IN_BASE;
}

static void label(const Breakdown *functions, const Function *function, const char *role)
{
    CostRow *row = breakdown_row(functions, function);
    row->subsystem = subsystem_of(function);
    row->role = role;
}

void labels_find(const Breakdown *functions, const CostProfile *blocked)
{
    const CostProfile *on_cpu = functions->profile;
    FunctionSamples *seen =
        arena_make_n(on_cpu->arena, FunctionSamples, on_cpu->tree->functions->len);
    foreach_item (const StackCost, cost, on_cpu->costs) {
        /* A single run may come from a file that has weights and no counts. */
        double votes = on_cpu->pairing ? (double)cost->samples : cost->value;
        for (const CallContext *context = cost->context; context; context = context->caller)
            count_samples(&seen[context->function_index], cost, votes);
    }
    foreach_ptr (const Function, function, blocked->tree->functions)
        label(functions, function, ROLE_BACKEND);
    foreach_ptr (const Function, function, on_cpu->tree->functions)
        label(functions, function, seen[foreach_index(function)].role);
    for (Side side = BASE; side < SIDES && on_cpu->pairing; side++)
        find_absent(functions, seen, side);
}

void labels_copy(const Breakdown *functions, const Breakdown *other)
{
    foreach_ptr (const Function, function, other->profile->tree->functions) {
        const CostRow *own = breakdown_row(functions, function);
        CostRow *row = breakdown_row(other, function);
        if (!row)
            continue;
        row->subsystem = own->subsystem;
        row->role = own->role;
        row->presence = own->presence;
        row->patched = own->patched;
        row->base_source = own->base_source;
        row->new_source = own->new_source;
        row->base_total_us = own->base_total_us;
        row->new_total_us = own->new_total_us;
        row->total_delta_us = own->total_delta_us;
        row->total_significant = own->total_significant;
        row->base_total_rounds = own->base_total_rounds;
        row->new_total_rounds = own->new_total_rounds;
        row->changed_line = own->changed_line;
        row->base_calls = own->base_calls;
        row->new_calls = own->new_calls;
        row->delta_calls = own->delta_calls;
        row->calls_changed = own->calls_changed;
    }
}

/* Ties costs to source code: what the patch touches, and what each line costs. */
#include "analyzer/profile/stages.h"

#include "model/observed/names.h"

#include <math.h>

#define LEAST_OF_A_LINE 0.49 /* of its function's change */

/* A function that the patch changes. */
typedef struct {
    gint64 samples;
    const StackCost *last; /* that was counted, so that recursion counts once */
} PatchedSamples;

static const char *build_of(const Pairing *pairing, Side side)
{
    const CellRun *run = pairing->rounds[0].runs[side];
    const char *own =
        pairing->part == PART_PRIMARY ? NULL : dict_get(run->facts, FACT_REPLICA_BUILD);
    return own ? own : run->build->id;
}

/* Takes the hunks from the first round that has any between the two builds. */
static void list_hunks(Arena *arena, const Pairing *pairing, GArray *patch)
{
    foreach_ptr (const Round, round, pairing->observations->rounds) {
        foreach_ptr (const Hunk, hunk, round->hunks) {
            if (!g_str_equal(hunk->from_build, build_of(pairing, BASE)) ||
                !g_str_equal(hunk->to_build, build_of(pairing, NEW)))
                continue;
            PatchHunk listed = {.file = arena_string(arena, hunk->file),
                                .function = arena_string(arena, hunk->function),
                                .text = arena_string(arena, hunk->text)};
            g_array_append_val(patch, listed);
        }
        if (patch->len > 0)
            return;
    }
}

/* `patched` maps the results of `in_source` to PatchedSamples. */
static void count_samples(const Breakdown *functions, const CostProfile *profile,
                          Identity *in_source, GHashTable *patched)
{
    foreach_item (const StackCost, cost, profile->costs)
        for (const Stack *stack = cost->stack; stack; stack = stack->caller) {
            PatchedSamples *function =
                g_hash_table_lookup(patched, identity_of(in_source, stack->frame->function));
            if (!function || function->last == cost)
                continue;
            function->last = cost;
            function->samples += cost->samples;
            /* Patched code that was inlined makes its host a patched function. */
            const Function *host = stack_physical(stack)->frame->function;
            CostRow *row = breakdown_row(functions, identity_of(profile->identity, host));
            if (row)
                row->patched = true;
        }
}

static bool has_debug_information(const CostProfile *profile)
{
    foreach_ptr (const Function, function, profile->tree->functions)
        if (function->file && g_str_equal(function->object, OBJECT_SERVER))
            return true;
    return false;
}

void source_find_patch(const Breakdown *functions, const CostProfile *blocked, Evidence *evidence)
{
    const CostProfile *on_cpu = functions->profile;
    list_hunks(functions->arena, on_cpu->pairing, evidence->patch);
    g_autoptr(Arena) scratch = arena_new();
    Identity *in_source = identity_in_source(scratch);
    GHashTable *patched = arena_table(scratch, NULL, NULL, g_free);
    foreach_item (const PatchHunk, hunk, evidence->patch)
        if (hunk->function)
            g_hash_table_insert(patched,
                                (void *)identity_of_source(in_source, hunk->file, hunk->function),
                                g_new0(PatchedSamples, 1));
    if (g_hash_table_size(patched) == 0)
        return;
    count_samples(functions, on_cpu, in_source, patched);
    count_samples(functions, blocked, in_source, patched);

    /* Without debug information no sample has a file, and none could be matched. */
    evidence->patch_unsampled = has_debug_information(on_cpu);
    foreach_item (PatchHunk, hunk, evidence->patch) {
        if (!hunk->function)
            continue;
        const PatchedSamples *function =
            g_hash_table_lookup(patched, identity_of_source(in_source, hunk->file, hunk->function));
        hunk->samples = function->samples;
        evidence->patch_unsampled &= hunk->samples == 0;
    }
}

static const SourceListing *listing_new(Arena *arena, const Excerpt *excerpt)
{
    guint lines = !g_str_has_suffix(excerpt->text, "\n");
    for (const char *at = excerpt->text; *at; at++)
        lines += *at == '\n';
    SourceListing *listing = arena_make(arena, SourceListing);
    *listing = (SourceListing){excerpt->first_line, arena_string(arena, excerpt->text),
                               g_array_set_size(arena_array(arena, sizeof(double)), lines)};
    return listing;
}

static void add_listings(const Breakdown *functions, Side side)
{
    const Pairing *pairing = functions->profile->pairing;
    g_autoptr(Arena) scratch = arena_new();
    Identity *in_source = identity_in_source(scratch);
    GHashTable *excerpts = arena_table(scratch, NULL, NULL, NULL);
    foreach_ptr (const Round, round, pairing->observations->rounds)
        foreach_ptr (Excerpt, excerpt, round->excerpts)
            if (g_str_equal(excerpt->build, build_of(pairing, side)))
                g_hash_table_insert(
                    excerpts,
                    (void *)identity_of_source(in_source, excerpt->file, excerpt->function),
                    excerpt);
    foreach_ptr (const Function, function, functions->profile->tree->functions) {
        const Excerpt *excerpt = g_hash_table_lookup(excerpts, identity_of(in_source, function));
        CostRow *row = breakdown_row(functions, function);
        if (excerpt)
            *(side == BASE ? &row->base_source : &row->new_source) =
                listing_new(functions->arena, excerpt);
    }
}

/* A line is charged for the inlined and library code that it calls. */
static void charge_line(const Breakdown *functions, const StackCost *cost)
{
    const CallContext *charged = charge_to_postgres(cost->context);
    const CostRow *row = breakdown_row(functions, charged->function);
    const SourceListing *listing = cost->side == BASE ? row->base_source : row->new_source;
    const Stack *stack = listing ? stack_cost_frames_at(cost, charged) : NULL;
    gint64 line = stack ? (gint64)stack_physical(stack)->frame->line - listing->first_line : -1;
    if (line >= 0 && line < listing->line_us->len)
        g_array_index(listing->line_us, double, line) += stack_cost_mean(functions->profile, cost);
}

/* Lines move between builds, so they are matched by their text. Returns the lines. */
static GStrv add_line_costs(Arena *arena, const SourceListing *listing, double sign,
                            GHashTable *changes)
{
    GStrv lines = arena_keep(arena, g_strsplit(listing ? listing->text : "", "\n", -1),
                             (GDestroyNotify)g_strfreev);
    for (guint i = 0; listing && lines[i] && i < listing->line_us->len; i++)
        sums_add(changes, g_strstrip(lines[i]), sign * g_array_index(listing->line_us, double, i));
    return lines;
}

static const SourceLine *find_changed_line(Arena *arena, const CostRow *row)
{
    bool fell = row->delta_us.value < 0;
    const SourceListing *costlier = fell ? row->base_source : row->new_source;
    g_autoptr(Arena) scratch = arena_new();
    GHashTable *changes = arena_table(scratch, g_str_hash, g_str_equal, g_free);
    add_line_costs(scratch, fell ? row->new_source : row->base_source, -1, changes);
    GStrv lines = add_line_costs(scratch, costlier, 1, changes);
    SourceLine *found = NULL;
    double most = LEAST_OF_A_LINE * fabs(row->delta_us.value);
    for (guint i = 0; lines[i] && i < costlier->line_us->len; i++) {
        double change = fmin(*(const double *)g_hash_table_lookup(changes, lines[i]),
                             g_array_index(costlier->line_us, double, i));
        if (change <= most)
            continue;
        most = change;
        found = found ? found : arena_make(arena, SourceLine);
        *found = (SourceLine){costlier->first_line + (int)i, arena_string(arena, lines[i]), fell};
    }
    return found;
}

void source_find_changed_lines(const Breakdown *functions)
{
    foreach_ptr (CostRow, row, functions->rows)
        if (row->significant)
            row->changed_line = find_changed_line(functions->arena, row);
}

void source_find_listings(const Breakdown *functions)
{
    for (Side side = BASE; side < SIDES; side++)
        add_listings(functions, side);
    foreach_item (const StackCost, cost, functions->profile->costs)
        charge_line(functions, cost);
}

#include "analyzer/diff/diff.h"

#include "analyzer/comparison.h"
#include "analyzer/diff/blocks.h"
#include "analyzer/diff/traits.h"
#include "model/observed/names.h"
#include "model/study.h"

/* Each member is true if it holds for every run of a match. */
typedef struct {
    bool counted;  /* the transactions that its profile saw are known */
    bool timed;    /* its profile can be turned into time */
    bool events;   /* its weights count a known event */
    bool samples;  /* its weights are just numbers of samples */
    bool ours;     /* it comes from a result */
    bool imported; /* it comes from another tool */
    bool stacks;   /* its profile has stacks */
    bool flat;     /* its profile has none */
    bool whole;    /* its profile is not cut off */
    bool waits;    /* its waits were sampled */
} MatchProperties;

static void take_into_account(MatchProperties *all, const DiffRun *run)
{
    const ImportedProfile *profile = run->profile;
    all->counted &= span_value(run->span, TOTAL_SAMPLED_TRANSACTIONS) > 0;
    all->timed &= !profile || profile->unit == WEIGHT_NANOSECONDS;
    all->events &=
        dict_get(run->traits, TRAIT_EVENT) && (!profile || profile->unit == WEIGHT_EVENTS);
    all->samples &= profile && profile->unit == WEIGHT_SAMPLES;
    all->ours &= run->cell != NULL;
    all->imported &= !run->cell;
    all->stacks &= !profile || profile->has_stacks;
    all->flat &= profile && !profile->has_stacks;
    all->whole &= !profile || !profile->cut_off;
    all->waits &= run->cell && !dict_get(run->lone.round->facts, PREFIX_UNSEEN "waits");
}

/* Returns the unit of costs, or NULL for microseconds. */
static const char *choose_basis(const BlockMatch *match, Pairing *pairing)
{
    MatchProperties all = {true, true, true, true, true, true, true, true, true, true};
    for (Side side = BASE; side < SIDES; side++)
        foreach_ptr (const DiffRun, run, match->sides[side]->runs)
            take_into_account(&all, run);
    const DiffRun *base = match->sides[BASE]->first;
    bool profiled = diff_run_has_profile(base) && diff_run_has_profile(match->sides[NEW]->first);
    pairing->self_only = !all.whole || !(all.stacks || all.flat) || !(all.ours || all.imported);
    pairing->no_waits = !all.waits || !all.counted;
    if (!profiled || (all.counted && all.timed))
        return NULL;
    pairing->basis = all.counted && (all.events || all.samples) ? BASIS_EVENTS : BASIS_SHARES;
    if (pairing->basis == BASIS_SHARES) {
        pairing->no_waits = true;
        return "%";
    }
    return all.samples ? "samples" : dict_get(base->traits, TRAIT_EVENT);
}

static const char *name_workload(const DiffRun *run)
{
    const char *const traits[] = {LEVEL_SCRIPT, TRAIT_STEP, TRAIT_COMMAND};
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        if (dict_get(run->traits, traits[i]))
            return dict_get(run->traits, traits[i]);
    return run->file->imported ? run->file->imported->format : "recording";
}

static const Cell *cell_for(Spec *spec, const RunBlock *block)
{
    const DiffRun *first = block->first;
    Cell *cell = spec_add_cell(spec);
    if (first->cell && !first->file->spec->study->attached) {
        cell->workload = first->cell->workload;
        cell->build = first->cell->build;
    } else {
        /* Runs that we did not drive are judged by tps, however slow a transaction is. */
        cell->workload.clients = 0;
    }
    if (first->pgbench && first->pgbench->rate_limited)
        cell->workload.rate = first->pgbench->tps;
    cell->label = block->label;
    cell->workload.label = name_workload(first);
    for (guint i = 0; i < first->traits->count; i++)
        if (!g_str_equal(first->traits->items[i].name, TRAIT_CELL) &&
            !g_str_equal(first->traits->items[i].name, TRAIT_LABEL))
            dict_set(cell->levels, first->traits->items[i].name, first->traits->items[i].value);
    return cell;
}

static void compare(Spec *spec, const BlockMatch *match, guint family, Findings *findings,
                    Remarks *remarks)
{
    const RunBlock *base = match->sides[BASE];
    const RunBlock *new = match->sides[NEW];
    /* One statement has a time, and no rate. */
    bool by_psql = g_strcmp0(dict_get(base->first->traits, TRAIT_PROGRAM), PROGRAM_PSQL) == 0;
    spec->metric = by_psql ? QUANTITY_LATENCY->name : NULL;
    g_autoptr(Observations) no_source = observations_new();
    const Cell *cells[] = {cell_for(spec, base), cell_for(spec, new)};
    g_autoptr(Pairing) pairing =
        pairing_of_runs(spec, no_source, cells, (GPtrArray *[]){base->runs, new->runs});
    pairing->family = family;
    g_ptr_array_extend(pairing->discards, base->set_aside, NULL, NULL);
    g_ptr_array_extend(pairing->discards, new->set_aside, NULL, NULL);
    const char *unit = choose_basis(match, pairing);

    const char *label = arena_printf(spec->arena, "%s against %s (%s)", new->label, base->label,
                                     traits_describe(spec->arena, cells[BASE]->levels));
    Comparison *comparison = comparison_find(pairing, label, findings, remarks);
    comparison->method.unpaired = true;
    comparison->method.base_runs = (int)base->runs->len;
    comparison->method.new_runs = (int)new->runs->len;
    comparison->method.rounds = MIN(comparison->method.base_runs, comparison->method.new_runs);
    comparison->method.mode = comparison->method.mode_reason = NULL;
    comparison->labels.cost_unit = arena_string(findings->arena, unit);
    if (pairing->basis == BASIS_SHARES)
        comparison->labels.per = NULL;
    caveats_find(match, pairing, comparison, remarks);
}

static void warn_of_unmatched(const GPtrArray *blocks, Findings *findings)
{
    foreach_ptr (const RunBlock, block, blocks) {
        const char *what = diff_run_has_tps(block->first) ? "runs" : "profiles";
        if (!block->matched)
            findings_warn(findings, "%s: the other side has no %s to set against these: %s.",
                          block->label, what,
                          traits_describe(findings->arena, block->first->traits));
    }
}

static void refuse(const Findings *findings, bool side_is_empty, GError **error)
{
    g_autofree char *reasons = g_strjoinv("\n", (char **)list_terminate(findings->warnings));
    fail(error, side_is_empty ? "a side has no sound run to compare"
                              : "the two sides have no like runs to compare");
    with_detail(error, "%s", reasons);
    with_hint(error, "%stpsdiff report FILE shows what was read from a file.",
              side_is_empty ? ""
                            : "Different events, client counts, scales or scripts stay apart. ");
}

/* Profiles alone have no speed to judge. */
static guint count_verdicts(const GArray *matches)
{
    guint count = 0;
    foreach_item (BlockMatch, match, matches)
        count += diff_run_has_tps(match->sides[BASE]->first);
    return MAX(count, 1);
}

Findings *diff_analyze(const DiffRequest *diff, GError **error)
{
    g_autoptr(Findings) findings = findings_new();
    findings->command_line = arena_string(findings->arena, diff->command_line);
    g_autoptr(Spec) spec = spec_new();
    findings->study = spec->study = diff->study;
    spec->margin_pct = diff->margin_pct;
    spec->allow_different_work = diff->allow_different_work;
    GPtrArray *blocks[SIDES];
    for (Side side = BASE; side < SIDES; side++) {
        blocks[side] =
            blocks_of_side(spec->arena, diff->files[side], diff->pool, side, findings, error);
        if (!blocks[side])
            return NULL;
    }
    const GArray *matches = matches_find(spec->arena, blocks);
    bool side_is_empty = blocks[BASE]->len == 0 || blocks[NEW]->len == 0;
    for (Side side = BASE; side < SIDES && !side_is_empty; side++)
        warn_of_unmatched(blocks[side], findings);
    if (matches->len == 0) {
        refuse(findings, side_is_empty, error);
        return NULL;
    }

    g_autoptr(Remarks) remarks = remarks_new();
    foreach_item (BlockMatch, match, matches)
        compare(spec, match, count_verdicts(matches), findings, remarks);
    remarks_deliver(remarks, findings);
    return g_steal_pointer(&findings);
}

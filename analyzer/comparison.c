#include "analyzer/comparison.h"

#include "analyzer/evidence/counts.h"
#include "analyzer/evidence/drift.h"
#include "analyzer/evidence/evidence.h"
#include "analyzer/evidence/gate.h"
#include "analyzer/evidence/verdict.h"
#include "analyzer/profile/attribution.h"
#include "analyzer/stats/machines.h"
#include "model/observed/names.h"

static void split_levels(const Dict *own, const Dict *other, Dict *shared, Dict *distinct)
{
    for (guint i = 0; i < own->count; i++) {
        DictEntry level = own->items[i];
        bool same = g_strcmp0(level.value, dict_get(other, level.name)) == 0;
        dict_set(same ? shared : distinct, level.name, level.value);
    }
}

static void name_comparison(Arena *arena, const Pairing *pairing, Comparison *comparison)
{
    const Cell *base = pairing->cells[BASE];
    const Cell *new = pairing->cells[NEW];
    comparison->labels.base = arena_string(arena, base->label);
    comparison->labels.new = arena_string(arena, new->label);
    comparison->labels.workload = arena_string(arena, base->workload.label);
    const Cell *whole = pairing->part == PART_BACKLOG || pairing->part == PART_LIVE
                            ? pairing->spec->cells->pdata[base->index]
                            : base;
    comparison->labels.per =
        whole->workload.command && !pairing->has_client_figures ? "run" : "transaction";
    comparison->labels.server = cell_server_name(new, pairing->part);
    comparison->labels.part = part_name(pairing->part);
    if (cells_share_part(base, new, PART_BACKLOG))
        comparison->labels.part_label = cell_part_label(arena, new, pairing->part);
    split_levels(base->levels, new->levels, comparison->labels.cell, comparison->labels.base_cell);
    split_levels(new->levels, base->levels, comparison->labels.cell, comparison->labels.new_cell);
    comparison->method.rounds = (int)pairing->count;
    g_autoptr(Pairing) old = pairing_in_old_age(pairing);
    comparison->method.load_seconds =
        pairing_sum_both(pairing, TOTAL_LOAD_SECONDS) + pairing_sum_both(old, TOTAL_LOAD_SECONDS);
    if (pairing->count > 0) {
        const Dict *facts = pairing->rounds[0].round->facts;
        comparison->method.mode = arena_string(arena, dict_get(facts, FACT_MODE));
        comparison->method.mode_reason = arena_string(arena, dict_get(facts, FACT_MODE_REASON));
    }
}

Comparison *comparison_find(const Pairing *pairing, const char *label, Findings *findings,
                            Remarks *remarks)
{
    WorkFindings work = work_compare(findings->arena, pairing);
    return comparison_find_given_work(pairing, &work, label, findings, remarks);
}

/* Counts are the same on any machine, and a counted round has no times and no age. */
static void find_in_counts(Arena *arena, const Pairing *pairing, const WorkFindings *work,
                           Comparison *comparison, Remarks *remarks)
{
    comparison->counts = comparison;
    comparison->labels.cost_unit = "instructions";
    verdict_find(pairing, comparison);
    if (pairing->count > 0) {
        const TpsSensitivity *none = arena_make_n(arena, TpsSensitivity, pairing->count);
        attribution_find(arena, pairing, none, comparison, remarks);
        counts_find(arena, pairing, comparison);
        counters_find(arena, pairing, comparison);
        work_report(work, comparison);
        gate_examine(arena, pairing, comparison);
        plans_find(arena, pairing, comparison, remarks);
        setup_find(arena, pairing, comparison, remarks);
    }
    quality_find(pairing, comparison, remarks);
}

/* A comparison within another, which has said all there is to remark on the set-up and the work. */
static Comparison *find_nested(const Pairing *pairing, Findings *findings)
{
    g_autoptr(Remarks) unsaid = remarks_new();
    Comparison *nested = comparison_find(pairing, "", findings, unsaid);
    g_ptr_array_remove(findings->comparisons, nested);
    return nested;
}

static void add_live(const Pairing *backlog, Comparison *comparison, Findings *findings)
{
    g_autoptr(Pairing) live = pairing_in_part(backlog, PART_LIVE);
    if (live->count > 0)
        comparison->live = find_nested(live, findings);
}

static void add_counts(const Pairing *timed, Comparison *comparison, Findings *findings,
                       Remarks *remarks)
{
    g_autoptr(Pairing) counted = pairing_counted(timed);
    if (counted->count == 0) {
        counts_explain_absence(counted, remarks);
        return;
    }
    counts_attach(find_nested(counted, findings), comparison);
    comparison->counts_were_asked_for = timed->spec->counting == COUNT_TOO;
}

static void find_in_times(const Pairing *pairing, const WorkFindings *work, Comparison *comparison,
                          Findings *findings, Remarks *remarks)
{
    Arena *arena = findings->arena;
    g_autoptr(Arena) scratch = arena_new();
    MachineBlocks blocks = machine_blocks_of(scratch, pairing);
    comparison->drift = drift_find(arena, pairing);
    verdict_find(pairing, comparison);
    g_autofree TpsSensitivity *sensitivities = budget_find(blocks.scaled, comparison);
    if (pairing->count > 0) {
        attribution_find(arena, blocks.scaled, sensitivities, comparison, remarks);
        counters_find(arena, blocks.reference, comparison);
        memory_find(arena, pairing, comparison);
        life_find(blocks.reference, &comparison->life);
        work_report(work, comparison);
        gate_examine(arena, pairing, comparison);
        latency_find(arena, blocks.reference, comparison);
        plans_find(arena, pairing, comparison, remarks);
        setup_find(arena, pairing, comparison, remarks);
    }
    quality_find(pairing, comparison, remarks);
    machines_find(&blocks, comparison, findings, remarks);
    if (pairing->part == PART_BACKLOG)
        add_live(pairing, comparison, findings);
    if (pairing->spec->counting != COUNT_NEVER && !pairing->unpaired)
        add_counts(pairing, comparison, findings, remarks);
}

Comparison *comparison_find_given_work(const Pairing *pairing, const WorkFindings *work,
                                       const char *label, Findings *findings, Remarks *remarks)
{
    Comparison *comparison = findings_add_comparison(findings);
    name_comparison(findings->arena, pairing, comparison);
    remarks_begin(remarks, label);
    if (pairing->basis == BASIS_COUNTS)
        find_in_counts(findings->arena, pairing, work, comparison, remarks);
    else
        find_in_times(pairing, work, comparison, findings, remarks);
    if (pairing->count > 0)
        setup_alert_to_debug_builds(pairing, findings);
    return comparison;
}

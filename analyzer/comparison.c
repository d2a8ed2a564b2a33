#include "analyzer/comparison.h"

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
    comparison->labels.per = base->workload.command ? "run" : "transaction";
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

Comparison *comparison_find_given_work(const Pairing *pairing, const WorkFindings *work,
                                       const char *label, Findings *findings, Remarks *remarks)
{
    Arena *arena = findings->arena;
    Comparison *comparison = findings_add_comparison(findings);
    name_comparison(arena, pairing, comparison);
    remarks_begin(remarks, label);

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
        setup_alert_to_debug_builds(pairing, findings);
    }
    quality_find(pairing, comparison, remarks);
    machines_find(&blocks, comparison, findings, remarks);
    return comparison;
}

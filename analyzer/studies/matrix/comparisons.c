#include "analyzer/studies/matrix/matrix.h"

#include "analyzer/comparison.h"
#include "analyzer/studies/compare/groups.h"
#include "analyzer/studies/matrix/analysis.h"
#include "model/step.h"

/* Each comparison takes about a megabyte of JSON. */
enum { MOST_COMPARISONS = 64 };

static const char *step_name(Arena *arena, const Pairing *pairing, Side side)
{
    const Step *step =
        step_at(&pairing->cells[side]->workload, step_within_part(pairing->steps[side]));
    return step ? arena_string(arena, step->name) : NULL;
}

static const char *side_label(Arena *arena, const Dict *levels, const char *step,
                              const char *other_step)
{
    const char *label = levels_label(arena, levels, ", ");
    if (!step || g_strcmp0(step, other_step) == 0)
        return label;
    return *label ? arena_printf(arena, "%s, %s", label, step) : step;
}

/* Names the sides by the levels and steps that tell them apart. */
static void relabel(Arena *arena, const Pairing *pairing, ComparisonLabels *labels)
{
    labels->base_step = step_name(arena, pairing, BASE);
    labels->new_step = step_name(arena, pairing, NEW);
    labels->base = side_label(arena, labels->base_cell, labels->base_step, labels->new_step);
    labels->new = side_label(arena, labels->new_cell, labels->new_step, labels->base_step);
}

void pairs_compare(const MatrixAnalysis *analysis, Findings *findings)
{
    g_autoptr(Remarks) remarks = remarks_new_abridged();
    /* The gate judges comparisons, and must miss none. */
    guint most = analysis->spec->gate_pct > 0 ? G_MAXUINT : MOST_COMPARISONS;
    foreach_ptr (const PendingContrast, pair, analysis->pairs) {
        if (pair->contrast->rank >= most)
            continue;
        const char *label = pair_label(analysis->scratch, analysis->matrix, pair->contrast);
        Comparison *comparison =
            comparison_find_given_work(pair->pairing, &pair->work, label, findings, remarks);
        relabel(findings->arena, pair->pairing, &comparison->labels);
        pair->contrast->comparison = comparison;
    }
    remarks_deliver(remarks, findings);
    if (analysis->pairs->len > most)
        findings_note(findings,
                      "Profiles were compared for the %d pairs of %u that "
                      "matter most, and the warnings come from those.",
                      MOST_COMPARISONS, analysis->pairs->len);
}

Findings *matrix_compare_chosen(const struct Study *study, const Spec *spec,
                                const Observations *observations, const GArray *chosen)
{
    Findings *findings = findings_new();
    findings->study = study;
    findings->command_line = arena_string(findings->arena, spec->command_line);
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Remarks) remarks = remarks_new_abridged();
    RoundIndex *index = round_index_of(scratch, spec, observations);
    bool unfinished = groups_are_unfinished(index);
    foreach_item (const ChosenPair, pair, chosen) {
        CellStep sides[SIDES] = {{.cell = pair->cells[BASE]}, {.cell = pair->cells[NEW]}};
        for (Side side = BASE; side < SIDES; side++)
            if (pair->steps[side])
                sides[side].step = step_position(&sides[side].cell->workload, pair->steps[side]);
        foreach_part (part) {
            CellStep in_part[SIDES] = {{sides[BASE].cell, (int)part + sides[BASE].step},
                                       {sides[NEW].cell, (int)part + sides[NEW].step}};
            const Pairing *pairing = cell_steps_pairing(scratch, index, unfinished, in_part);
            const char *label = pair->steps[NEW] ? pair->steps[NEW] : "";
            if (!pairing_has_no_subject(pairing))
                relabel(findings->arena, pairing,
                        &comparison_find(pairing, label, findings, remarks)->labels);
        }
    }
    remarks_deliver(remarks, findings);
    findings_note(findings, "These intervals are not corrected for the other pairs of "
                            "the matrix.");
    return findings;
}

#include "analyzer/studies/matrix/matrix.h"

#include "analyzer/evidence/drift.h"
#include "analyzer/evidence/verdict.h"
#include "analyzer/stats/machines.h"
#include "analyzer/studies/compare/groups.h"
#include "analyzer/studies/matrix/analysis.h"
#include "model/observed/names.h"

static Matrix *matrix_new(Arena *arena, const Spec *spec)
{
    Matrix *matrix = arena_make(arena, Matrix);
    *matrix = (Matrix){.title = arena_string(arena, spec->title),
                       .description = arena_string(arena, spec->experiment->description),
                       .factors = arena_list(arena),
                       .positions = 1,
                       .panels = arena_list(arena),
                       .effects = arena_list(arena),
                       .pairs = arena_list(arena),
                       .margin_pct = spec->margin_pct,
                       .cells = spec->cells->len,
                       .patched = arena_array(arena, sizeof(PatchedFunction))};
    return matrix;
}

/* A lone factor's effects are its pairs over again, and need no allowance of their own. */
static guint family_size(const MatrixAnalysis *analysis)
{
    const GPtrArray *factors = analysis->matrix->factors;
    bool repeats =
        factors->len == 1 && list_at(const GridFactor, factors, 0)->role == FACTOR_COMPARED;
    return MAX(analysis->pairs->len + (repeats ? 0 : analysis->effects->len), 1);
}

/* An effect is an average over pairs, and one that did different work spoils it. */
static void withhold_effects(const MatrixAnalysis *analysis, const Contrast *pair)
{
    const char *factor = pair->factor->name;
    foreach_ptr (const PendingContrast, pending, analysis->effects) {
        Contrast *effect = pending->contrast;
        effect->verdict_withheld |=
            effect->panel == pair->panel &&
            g_strcmp0(dict_get(effect->new_cell, factor), dict_get(pair->new_cell, factor)) == 0;
    }
}

static Verdict verdict_of(const MatrixAnalysis *analysis, const PendingContrast *pending)
{
    QuantityResult *metric = &pending->contrast->metric;
    if (!pending->pairing)
        return verdict_on(*metric, analysis->matrix->margin_pct);
    if (verdict_metric_is_unseen(pending->pairing))
        *metric = quantity_result_unknown(metric->quantity);
    Pairing among_all = *pending->pairing;
    among_all.family = analysis->matrix->family;
    AgeDrift drift = drift_find(analysis->scratch, &among_all);
    drift.decides &= drift.late.quantity == metric->quantity;
    return verdict_with_drift(&drift, metric, analysis->matrix->margin_pct);
}

static void conclude(const MatrixAnalysis *analysis, const GPtrArray *all_pending,
                     GPtrArray *contrasts)
{
    foreach_ptr (const PendingContrast, pending, all_pending) {
        Contrast *contrast = pending->contrast;
        contrast_estimate(analysis, pending);
        contrast->verdict =
            contrast->verdict_withheld ? VERDICT_UNDECIDED : verdict_of(analysis, pending);
        g_ptr_array_add(contrasts, contrast);
    }
}

static void count_effort(const Observations *observations, Matrix *matrix)
{
    foreach_ptr (const Panel, panel, matrix->panels)
        for (guint j = 0; j < matrix->positions; j++)
            matrix->rounds = MAX(matrix->rounds, panel->summaries[j].rounds);
    foreach_ptr (const Round, round, observations->rounds) {
        if (round->discarded) {
            matrix->quality.discarded_rounds++;
            continue;
        }
        matrix->load_seconds += round_total(round, TOTAL_LOAD_SECONDS);
        matrix->quality.lost_samples += as_count(round_total(round, TOTAL_LOST_SAMPLES));
        matrix->quality.failed_transactions += as_count(round_total(round, TOTAL_FAILED));
    }
}

static void warn_of_failures(const MatrixAnalysis *analysis, Findings *findings)
{
    g_autoptr(GHashTable) warned = g_hash_table_new(NULL, NULL);
    foreach_ptr (const PanelGrid, grid, analysis->grids) {
        for (guint j = 0; j < analysis->matrix->positions; j++) {
            const CellSummary *summary = &grid->panel->summaries[j];
            if (!summary->failure || !g_hash_table_add(warned, (Cell *)grid->cells[j].cell))
                continue;
            analysis->matrix->failed_cells++;
            findings_warn(findings, "The cell %s failed in round %d: %s.",
                          grid->cells[j].cell->label, summary->rounds + 1, summary->failure);
        }
    }
}

void matrix_find(const Spec *spec, const Observations *observations, Findings *findings,
                 Remarks *remarks G_GNUC_UNUSED)
{
    g_autoptr(Arena) scratch = arena_new();
    Matrix *matrix = matrix_new(findings->arena, spec);
    RoundIndex *index = round_index_of(scratch, spec, observations);
    MatrixAnalysis analysis = {.spec = spec,
                               .observations = observations,
                               .index = index,
                               .arena = findings->arena,
                               .scratch = scratch,
                               .matrix = matrix,
                               .grids = arena_list(scratch),
                               .effects = arena_list(scratch),
                               .pairs = arena_list(scratch),
                               .main_rounds = machines_main_rounds(scratch, observations),
                               .unfinished = groups_are_unfinished(index)};
    panels_find(&analysis);
    foreach_ptr (const PanelGrid, grid, analysis.grids) {
        effects_add(&analysis, grid);
        pairs_add(&analysis, grid);
    }
    matrix->family = family_size(&analysis);
    foreach_ptr (const PendingContrast, pair, analysis.pairs)
        if (pair->contrast->verdict_withheld && pair->contrast->factor)
            withhold_effects(&analysis, pair->contrast);
    conclude(&analysis, analysis.effects, matrix->effects);
    conclude(&analysis, analysis.pairs, matrix->pairs);
    effects_find_leaders(&analysis);
    pairs_rank(&analysis);

    count_effort(observations, matrix);
    warn_of_failures(&analysis, findings);
    if (machines_are_several(observations))
        findings_note(findings, "The matrix's levels come from the machine with the most rounds.");
    pairs_compare(&analysis, findings);
    pairs_find_unlike(matrix);
    coverage_find(findings->arena, observations, matrix);
    findings->matrix = matrix;
    findings->failed_cells = matrix->failed_cells;
}

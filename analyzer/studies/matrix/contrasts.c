#include "analyzer/studies/matrix/analysis.h"

#include <math.h>

const Pairing *cell_steps_pairing(Arena *arena, RoundIndex *index, bool unfinished,
                                  const CellStep sides[SIDES])
{
    Pairing *pairing = round_index_pairing(index, sides[BASE].cell, sides[BASE].step,
                                           sides[NEW].cell, sides[NEW].step);
    if (unfinished)
        pairing_mark_unfinished(pairing);
    return arena_keep(arena, pairing, (GDestroyNotify)pairing_free);
}

static GArray *terms_of(const CellStep *cells, const double *weights, guint count)
{
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(WeightedCell));
    for (guint i = 0; i < count; i++) {
        WeightedCell term = {cells[i].cell, cells[i].step, weights[i]};
        if (term.weight != 0)
            g_array_append_val(terms, term);
    }
    return terms;
}

static Estimate base_level(const MatrixAnalysis *analysis, const Quantity *metric,
                           const GArray *terms)
{
    g_autofree RoundValues *figures = round_values_of_terms(analysis->main_rounds, metric, terms);
    figures->interval_kind = analysis->interval_kind;
    return round_values_level(figures, BASE);
}

Estimate cell_level(const MatrixAnalysis *analysis, const Quantity *metric, const CellStep *cell)
{
    g_autoptr(GArray) terms = terms_of(cell, (double[]){-1}, 1);
    return base_level(analysis, metric, terms);
}

PendingContrast *contrast_begin(const MatrixAnalysis *analysis, const Panel *panel,
                                const Quantity *metric, const CellStep *cells,
                                const double *weights, guint count)
{
    g_autoptr(GArray) terms = terms_of(cells, weights, count);
    PendingContrast *pending = arena_make(analysis->scratch, PendingContrast);
    pending->figures =
        arena_keep(analysis->scratch,
                   round_values_of_terms(analysis->observations->rounds, metric, terms), g_free);
    pending->base_level = base_level(analysis, metric, terms).value;
    pending->size = fmax(fabs(round_values_difference(pending->figures).value), 0);
    pending->contrast = arena_make(analysis->arena, Contrast);
    *pending->contrast = (Contrast){.panel = panel,
                                    .base_panel = panel,
                                    .cell = dict_new(analysis->arena),
                                    .base_cell = dict_new(analysis->arena),
                                    .new_cell = dict_new(analysis->arena),
                                    .where = "",
                                    .rounds = (int)pending->figures->count,
                                    .averaged = 1,
                                    .possible = 1};
    dict_set_all(pending->contrast->cell, panel->levels);
    return pending;
}

void contrast_estimate(const MatrixAnalysis *analysis, const PendingContrast *pending)
{
    pending->figures->interval_kind = analysis->interval_kind;
    pending->figures->family = analysis->matrix->family;
    pending->contrast->metric = round_values_result(pending->figures);
    /* Ratios are pooled over the machines, but levels are not. */
    Change *change = &pending->contrast->metric.change;
    change->base = pending->base_level;
    double offset = pending->figures->quantity->offset;
    change->new = (change->base + offset) * (1 + change->pct.value / 100) - offset;
}

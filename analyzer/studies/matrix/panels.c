#include "analyzer/studies/matrix/analysis.h"

#include "analyzer/evidence/verdict.h"
#include "model/observed/names.h"
#include "model/step.h"

#include <math.h>

/* A number, with any of the units that PostgreSQL's settings take. NAN if it is neither. */
static double number_in(const char *level)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {{"", 1},        {"B", 1},       {"kB", 0x1p10}, {"MB", 0x1p20},
                 {"GB", 0x1p30}, {"TB", 0x1p40}, {"us", 1e-3},   {"ms", 1},
                 {"s", 1e3},     {"min", 6e4},   {"h", 3.6e6},   {"d", 8.64e7}};
    char *unit;
    double number = g_ascii_strtod(level, &unit);
    for (size_t i = 0; unit != level && i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(unit, units[i].name))
            return number * units[i].size;
    return NAN;
}

static void add_factor(MatrixAnalysis *analysis, const Factor *given)
{
    Arena *arena = analysis->arena;
    GridFactor *factor = arena_make(arena, GridFactor);
    *factor = (GridFactor){arena_string(arena, given->name), given->role, arena_list(arena),
                           arena_array(arena, sizeof(double)), analysis->matrix->positions};
    foreach_ptr (const char, level, given->levels) {
        g_ptr_array_add(factor->levels, (char *)arena_string(arena, level));
        double number = number_in(level);
        if (factor->numbers && isfinite(number))
            g_array_append_val(factor->numbers, number);
        else
            factor->numbers = NULL;
    }
    analysis->matrix->positions *= factor->levels->len;
    g_ptr_array_add(analysis->matrix->factors, factor);
}

/* A factor with a single level tells no cells apart, and only labels them. */
static bool is_in_grid(const Factor *factor)
{
    return factor->role != FACTOR_SEPARATE && factor->levels->len > 1;
}

static Dict *separate_levels(Arena *arena, const Experiment *experiment, const Cell *cell)
{
    Dict *levels = dict_new(arena);
    foreach_ptr (const Factor, factor, experiment->factors)
        if (!is_in_grid(factor))
            dict_set(levels, factor->name, dict_get(cell->levels, factor->name));
    return levels;
}

static bool has_levels(const Cell *cell, const Dict *levels)
{
    for (guint i = 0; i < levels->count; i++)
        if (g_strcmp0(dict_get(cell->levels, levels->items[i].name), levels->items[i].value) != 0)
            return false;
    return true;
}

static guint position_of(const Experiment *experiment, const Cell *cell)
{
    guint position = 0;
    for (guint i = experiment->factors->len; i-- > 0;) {
        const Factor *factor = experiment->factors->pdata[i];
        if (is_in_grid(factor))
            position = position * factor->levels->len + (guint)factor_level_of(factor, cell);
    }
    return position;
}

/* Pairs a cell with itself, since sound rounds and the metric are read from a Pairing. */
static Pairing *pair_with_itself(const MatrixAnalysis *analysis, const CellStep *cell_step)
{
    return round_index_pairing(analysis->index, cell_step->cell, cell_step->step, cell_step->cell,
                               cell_step->step);
}

/* The cells' own metric, or tps if they disagree or if it is a time that more clients share. */
static const Quantity *common_metric(const MatrixAnalysis *analysis, const PanelGrid *grid)
{
    const Quantity *metric = NULL;
    int clients = 0;
    for (guint i = 0; i < analysis->matrix->positions; i++) {
        const CellStep *cell_step = &grid->cells[i];
        g_autoptr(Pairing) pairing = cell_step->cell ? pair_with_itself(analysis, cell_step) : NULL;
        if (!pairing || pairing->count == 0)
            continue;
        const Quantity *own = verdict_quantity(pairing);
        if (metric && !own->is_metric &&
            (own != metric ||
             (own == QUANTITY_SECONDS && pairing_clients(pairing, BASE) != clients)))
            return QUANTITY_TPS;
        clients = pairing_clients(pairing, BASE);
        metric = own;
    }
    return metric ? metric : QUANTITY_TPS;
}

static void read_failure(const MatrixAnalysis *analysis, const Cell *cell, CellSummary *summary)
{
    const Round *round = analysis->index->cells[cell->index].last_failure;
    if (!round)
        return;
    summary->failure = arena_string(analysis->arena, round->discarded);
    summary->failure_detail =
        arena_string(analysis->arena, dict_get(round->facts, FACT_FAILURE_DETAIL));
}

static void summarize_cells(MatrixAnalysis *analysis, const PanelGrid *grid)
{
    Panel *panel = grid->panel;
    panel->metric = common_metric(analysis, grid);
    for (guint i = 0; i < analysis->matrix->positions; i++) {
        CellStep *cell_step = &grid->cells[i];
        panel->summaries[i].level = estimate_unknown();
        if (!cell_step->cell)
            continue;
        g_autoptr(Pairing) pairing = pair_with_itself(analysis, cell_step);
        analysis->interval_kind =
            analysis->unfinished ? INTERVAL_SEQUENTIAL : pairing->interval_kind;
        panel->summaries[i] =
            (CellSummary){.exists = true,
                          .rounds = (int)pairing->count,
                          .level = cell_level(analysis, panel->metric, cell_step)};
        read_failure(analysis, cell_step->cell, &panel->summaries[i]);
    }
}

static const char *panel_label(const MatrixAnalysis *analysis, const Panel *panel, const char *part)
{
    Arena *arena = analysis->arena;
    const GPtrArray *factors = analysis->spec->experiment->factors;
    Dict *distinctive = dict_new(analysis->scratch);
    foreach_ptr (const Factor, factor, factors)
        if (factor->role == FACTOR_SEPARATE && factor->levels->len > 1)
            dict_set(distinctive, factor->name, dict_get(panel->levels, factor->name));
    const char *label = panel->step ? panel->step : panel->workload;
    if (distinctive->count > 0) {
        label = levels_label(arena, distinctive, ", ");
        label = panel->step ? arena_printf(arena, "%s, %s", label, panel->step) : label;
    }
    return part ? arena_printf(arena, "%s, %s", label, part) : label;
}

/* A replica that had nothing to apply in any cell gets no panel. */
static bool lacks_subject(const MatrixAnalysis *analysis, const PanelGrid *grid)
{
    bool lacks = false;
    for (guint i = 0; i < analysis->matrix->positions; i++) {
        g_autoptr(Pairing) pairing =
            grid->cells[i].cell ? pair_with_itself(analysis, &grid->cells[i]) : NULL;
        bool has_none = pairing && pairing_has_no_subject(pairing);
        if (pairing && pairing->count > 0 && !has_none)
            return false;
        lacks |= has_none;
    }
    return lacks;
}

static void add_panel(MatrixAnalysis *analysis, const Cell *first, Dict *levels, int measured)
{
    Arena *arena = analysis->arena;
    Part part = step_part(measured);
    const Step *step = step_at(&first->workload, step_within_part(measured));
    guint positions = analysis->matrix->positions;
    Panel *panel = arena_make(arena, Panel);
    *panel = (Panel){.workload = arena_string(arena, first->workload.label),
                     .step = step ? arena_string(arena, step->name) : NULL,
                     .server = cell_server_name(first, part),
                     .part = part_name(part),
                     .levels = levels,
                     .summaries = arena_make_n(arena, CellSummary, positions)};
    panel->label = panel_label(analysis, panel,
                               part == PART_PRIMARY ? NULL : cell_part_label(arena, first, part));
    PanelGrid *grid = arena_make(analysis->scratch, PanelGrid);
    *grid = (PanelGrid){panel, arena_make_n(analysis->scratch, CellStep, positions)};
    foreach_ptr (const Cell, cell, analysis->spec->cells) {
        int position = step ? step_position(&cell->workload, step->name) : 0;
        if (position >= 0 && has_levels(cell, levels) && cells_share_part(first, cell, part))
            grid->cells[position_of(analysis->spec->experiment, cell)] =
                (CellStep){.cell = cell, .step = (int)part + position};
    }
    if (lacks_subject(analysis, grid))
        return;
    summarize_cells(analysis, grid);
    g_ptr_array_add(analysis->grids, grid);
    g_ptr_array_add(analysis->matrix->panels, panel);
}

/* Cells may differ in their replicas, so one that has a panel may yet need more. */
static bool has_panel(const MatrixAnalysis *analysis, const Cell *cell, int step)
{
    guint position = position_of(analysis->spec->experiment, cell);
    foreach_ptr (const PanelGrid, grid, analysis->grids)
        if (grid->cells[position].cell == cell && grid->cells[position].step == step)
            return true;
    return false;
}

void panels_find(MatrixAnalysis *analysis)
{
    const Experiment *experiment = analysis->spec->experiment;
    foreach_ptr (Factor, factor, experiment->factors)
        if (is_in_grid(factor))
            add_factor(analysis, factor);

    foreach_ptr (const Cell, cell, analysis->spec->cells) {
        Dict *levels = separate_levels(analysis->arena, experiment, cell);
        const GArray *steps = cell_measured_steps(analysis->scratch, cell);
        foreach_item (const int, step, steps)
            if (!has_panel(analysis, cell, *step))
                add_panel(analysis, cell, levels, *step);
    }
}

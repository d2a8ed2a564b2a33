/* Where the change in tps comes from: the table under the verdict. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

static void add_budget_part(const CostTable *costs, BudgetPart part)
{
    static const char *const labels[] = {
        [BUDGET_FUNCTIONS] = "functions",     [BUDGET_WAITS] = "waits",
        [BUDGET_CLIENT] = "client",           [BUDGET_QUEUEING] = "queueing for a CPU",
        [BUDGET_PARALLELISM] = "parallelism", [BUDGET_SLICE_ENDS] = "idle between turns",
        [BUDGET_UNEXPLAINED] = "unexplained",
    };
    Arena *arena = costs->table->arena;
    Estimate points = costs->comparison->budget.parts[part];
    bool absent = points.value == 0 && !(points.half_width > 0) && part != BUDGET_UNEXPLAINED;
    TableRow *row = table_add_row(costs->table, absent ? IN_PAGE : IN_BOTH, labels[part]);
    row->fields[3] = figure_points(arena, points);
    row->plotted = points;
    row->emphasis = absent ? EMPHASIS_MUTED : EMPHASIS_NONE;

    /* Colour is for findings, and only the waits and the client can have any. */
    const CostRow *finding = NULL;
    if (part == BUDGET_WAITS && !absent)
        finding = first_finding(costs->comparison->profile.waits);
    else if (part == BUDGET_CLIENT)
        finding = first_finding_of_client(costs->comparison);
    if (finding) {
        row->emphasis = emphasis_of_cost(estimate_excludes_zero(points), -points.value);
        row->detail = arena_printf(arena, "of which %s %s", document_code(arena, finding->name),
                                   figure_points(arena, finding->tps_pct));
    }
}

static TableRow *add_tps(const CostTable *costs, const char *side, double tps, Estimate plotted)
{
    Arena *arena = costs->table->arena;
    const char *level = figure_ratio_level(arena, comparison_tps(costs->comparison), tps, 1);
    TableRow *row = table_add_row(
        costs->table, IN_PAGE, isnan(tps) ? side : arena_printf(arena, "%s, %s tps", side, level));
    row->is_total = true;
    row->plotted = plotted;
    return row;
}

static void add_times(Document *document, const Comparison *comparison)
{
    CostTable costs = cost_table_new(document, comparison, "Where the change comes from", "",
                                     wording_unit(comparison));
    if (!comparison->budget.known) {
        costs.block->text = wording_cost_by(document->arena, comparison, "function");
        cost_table_add_leading(&costs);
        return;
    }
    costs.block->caption =
        "Each bar is one cause's part of the change in tps, with its 95% interval. "
        "Unexplained is what the measured parts leave. Colour marks a finding.";
    costs.table->plot = PLOT_WATERFALL;
    costs.table->columns[2].kind = COLUMN_MINOR_FIGURE;
    costs.table->columns[3].kind = COLUMN_FIGURE;

    Change tps = comparison_tps(comparison);
    add_tps(&costs, "base", tps.base, (Estimate){0, NAN, NAN, NAN});
    cost_table_add_leading(&costs);
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        if (part != BUDGET_FUNCTIONS || comparison->profile.functions->len == 0)
            add_budget_part(&costs, part);
    TableRow *whole = add_tps(&costs, "new", tps.new, tps.pct);
    whole->fields[3] = figure_percent(document->arena, tps.pct);
    whole->detail = wording_clause(document->arena, isfinite(tps.pct.low) ? "95% interval " : "",
                                   figure_bounds(document->arena, tps.pct));
}

void budget_add(Document *document, const Comparison *comparison)
{
    if (comparison_is_counted(comparison))
        counts_add_table(document, comparison, IN_BOTH);
    else
        add_times(document, comparison);
    counts_add_beside_time(document, comparison);
}

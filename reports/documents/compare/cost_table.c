/* The table in which every list of costs is shown. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

enum { ROWS_WITH_DETAIL = 3 };

CostTable cost_table_new(Document *document, const Comparison *comparison, const char *title,
                         const char *subject, DisplayUnit unit)
{
    TableColumn columns[] = {
        {subject, COLUMN_TEXT},
        {wording_cost_unit(document->arena, comparison, unit), COLUMN_MINOR_FIGURE},
        {"change", COLUMN_FIGURE},
        {comparison->budget.known ? "of tps" : NULL, COLUMN_MINOR_FIGURE},
        {0},
    };
    Block *block = document_add_table(document, IN_BOTH, title, columns);
    block->table->plot = PLOT_INTERVALS;
    block->profile = comparison->profile.functions->len > 0 ? comparison : NULL;
    return (CostTable){comparison, block, block->table, unit};
}

TableRow *cost_table_add_row(const CostTable *costs, ShownIn shown_in, const char *label,
                             const CostRow *cost)
{
    Arena *arena = costs->table->arena;
    Estimate delta = unit_convert(costs->unit, cost->delta_us);
    TableRow *row = table_add_row(costs->table, shown_in, label);
    table_row_set_difference(costs->table, row, 1, cost->base_us / costs->unit.size,
                             cost->new_us / costs->unit.size, delta);
    row->fields[3] = figure_points(arena, cost->tps_pct);
    row->marks = wording_marks(arena, cost);
    row->emphasis = emphasis_of_cost(cost->significant, delta.value);
    row->plotted = costs->table->plot == PLOT_WATERFALL ? cost->tps_pct : delta;
    return row;
}

static const char *function_detail(const CostTable *costs, const CostRow *cost, bool in_full)
{
    Arena *arena = costs->table->arena;
    const CostRow *counted = comparison_is_counted(costs->comparison) ? cost : cost->counted;
    const char *inside = in_full ? wording_shares(arena, cost, cost->spent_in, false) : NULL;
    const char *callers = in_full ? wording_shares(arena, cost, cost->called_from, false) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    if (cost->significant)
        wording_append(text, "; ", counts_detail(arena, counted));
    if (inside)
        wording_printf(text, "; ", "in %s", inside);
    if (callers)
        wording_printf(text, "; ", "from %s", callers);
    if (in_full && counted == cost)
        wording_append(text, "; ", counts_line(arena, counted));
    return text->len > 0 ? arena_string(arena, text->str) : NULL;
}

void cost_table_add_function(const CostTable *costs, ShownIn shown_in, const CostRow *cost)
{
    Arena *arena = costs->table->arena;
    const char *name = document_code(arena, cost->name);
    if (cost->kind == COST_OF_KERNEL_ENTRY)
        name = arena_printf(arena, "kernel: %s", wording_kernel_entry(arena, cost));
    TableRow *row = cost_table_add_row(costs, shown_in, name, cost);
    row->function = cost->kind == COST_OF_NAME ? cost : NULL;
    if (cost->move && cost->kind == COST_OF_MOVE)
        row->detail = arena_printf(arena, "net of the move from %s to %s",
                                   wording_names(arena, cost->move->from),
                                   wording_names(arena, cost->move->to));
    else
        row->detail = function_detail(
            costs, cost,
            costs->table->rows->len <= ROWS_WITH_DETAIL + (costs->table->plot == PLOT_WATERFALL));
}

void cost_table_add_leading(const CostTable *costs)
{
    const ProfileFindings *profile = &costs->comparison->profile;
    foreach_ptr (const CostRow, function, profile->leading)
        cost_table_add_function(costs, IN_BOTH, function);
    if (profile->other_count > 0) {
        const char *noun = profile->leading->len > 0 ? "other function" : "function";
        cost_table_add_row(costs, IN_BOTH,
                           figure_count(costs->table->arena, profile->other_count, noun),
                           profile->other_functions);
    }
}

/* A sum of rows has no interval, so it gets their levels and no change. */
void cost_table_add_rest(const CostTable *costs, const GPtrArray *rows, guint from)
{
    if (from >= rows->len)
        return;
    Arena *arena = costs->table->arena;
    Change sum = {0, 0, estimate_unknown()};
    for (guint i = from; i < rows->len; i++) {
        sum.base += list_at(const CostRow, rows, i)->base_us;
        sum.new += list_at(const CostRow, rows, i)->new_us;
    }
    TableRow *row =
        table_add_row(costs->table, IN_PAGE, figure_count(arena, rows->len - from, "other"));
    row->fields[1] = figure_change_levels(arena, sum, costs->unit.size);
    row->emphasis = EMPHASIS_MUTED;
}

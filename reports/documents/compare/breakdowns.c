/* The same time, cut in each of the ways that the profile offers. */
#include "model/observed/names.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

enum { SHORT_ROWS = 3, PAGE_ROWS = 16, PAGE_FUNCTIONS = 40 };

#define LEAST_BACKGROUND 0.01 /* of the server's CPU time */
#define NEGLIGIBLE_SHARE 1e-4

void breakdowns_add_functions(Document *document, const Comparison *comparison)
{
    const GPtrArray *functions = comparison->profile.functions;
    CostTable costs =
        cost_table_new(document, comparison, NULL, "function", wording_unit(comparison));
    costs.block->kind = BLOCK_FUNCTIONS;
    costs.block->shown_in = IN_PAGE;
    for (guint i = 0; i < MIN(functions->len, PAGE_FUNCTIONS); i++)
        cost_table_add_function(&costs, IN_PAGE, functions->pdata[i]);
    cost_table_add_rest(&costs, functions, PAGE_FUNCTIONS);
}

/* After a changed plan these rows only list its consequences, so the short answer omits them. */
static ShownIn where_to_show(const Comparison *comparison, const CostRow *cost, guint position)
{
    bool is_short = cost->significant && position < SHORT_ROWS && !changed_plan(comparison) &&
                    worth_a_mention(comparison, cost->delta_us.value);
    return is_short ? IN_BOTH : IN_PAGE;
}

static void add_rows(const CostTable *costs, const GPtrArray *rows)
{
    for (guint i = 0; i < MIN(rows->len, PAGE_ROWS); i++) {
        const CostRow *cost = rows->pdata[i];
        cost_table_add_row(costs, where_to_show(costs->comparison, cost, i), cost->name, cost);
    }
    cost_table_add_rest(costs, rows, PAGE_ROWS);
}

static Change sum_of(const GPtrArray *rows)
{
    Change sum = {0, 0, estimate_unknown()};
    foreach_ptr (const CostRow, row, rows) {
        sum.base += row->base_us;
        sum.new += row->new_us;
    }
    return sum;
}

/* A round may have waits and no stack of a sleeper. With this row, both tables have one sum. */
static void add_waits_without_stacks(const CostTable *blocked)
{
    const ProfileFindings *profile = &blocked->comparison->profile;
    Change all = sum_of(profile->waits);
    Change seen = sum_of(profile->blocked);
    Change rest = {all.base - seen.base, all.new - seen.new, estimate_unknown()};
    rest.base = rest.base > NEGLIGIBLE_SHARE * all.base ? rest.base : 0;
    rest.new = rest.new > NEGLIGIBLE_SHARE *all.new ? rest.new : 0;
    if (profile->blocked->len == 0 || !(rest.base + rest.new > 0))
        return;
    TableRow *row = table_add_row(blocked->table, IN_PAGE, "no stack was caught");
    row->fields[1] = figure_change_levels(blocked->table->arena, rest, blocked->unit.size);
    row->emphasis = EMPHASIS_MUTED;
    blocked->block->caption = "This is the same time as in the table of waits. What has no stack "
                              "is missing from the flame graph.";
}

static void add_waits(Document *document, const Comparison *comparison)
{
    Arena *arena = document->arena;
    DisplayUnit unit =
        time_unit_for_rows(comparison->profile.waits->len > 0 ? comparison->profile.waits
                                                              : comparison->profile.blocked);
    CostTable waits = cost_table_new(document, comparison, "Waits", "wait event", unit);
    add_rows(&waits, comparison->profile.waits);

    CostTable blocked =
        cost_table_new(document, comparison, "Waits by function", "asleep in", unit);
    for (guint i = 0; i < MIN(comparison->profile.blocked->len, PAGE_ROWS); i++) {
        const CostRow *cost = comparison->profile.blocked->pdata[i];
        TableRow *row = cost_table_add_row(&blocked, where_to_show(comparison, cost, i),
                                           document_code(arena, cost->name), cost);
        const char *path = wording_path(arena, cost);
        row->detail = path ? arena_printf(arena, "from %s", path) : NULL;
    }
    cost_table_add_rest(&blocked, comparison->profile.blocked, PAGE_ROWS);
    add_waits_without_stacks(&blocked);
}

/* Whether charging library and kernel time to this caller tells anything that self time did not. */
static bool differs_from_self(const Comparison *comparison, const CostRow *caller)
{
    foreach_ptr (const CostRow, self, comparison->profile.functions)
        if (self->significant && g_strcmp0(self->name, caller->name) == 0 &&
            g_strcmp0(self->file, caller->file) == 0)
            return fabs(caller->delta_us.value - self->delta_us.value) >
                   fmax(caller->delta_us.half_width, 0.1 * fabs(caller->delta_us.value));
    return true;
}

static void add_callers(Document *document, const Comparison *comparison, DisplayUnit unit)
{
    CostTable callers =
        cost_table_new(document, comparison, "Library and kernel time, charged to callers",
                       "with libraries", unit);
    for (guint i = 0; i < comparison->profile.callers->len && callers.table->rows->len < PAGE_ROWS;
         i++) {
        const CostRow *cost = comparison->profile.callers->pdata[i];
        if (cost->significant && !cost->move && differs_from_self(comparison, cost))
            cost_table_add_function(
                &callers, where_to_show(comparison, cost, callers.table->rows->len), cost);
    }
    foreach_ptr (TableRow, row, callers.table->rows)
        row->measure = MEASURE_CHARGED;
}

static void add_diffuse_changes(Document *document, const Comparison *comparison, DisplayUnit unit)
{
    CostTable changes = cost_table_new(
        document, comparison, "Many small changes under one function", "with all it calls", unit);
    changes.table->column_count = 3;
    for (guint i = 0; i < MIN(comparison->profile.diffuse_changes->len, PAGE_ROWS); i++) {
        const CostRow *function = comparison->profile.diffuse_changes->pdata[i];
        CostRow total = cost_row_total(function);
        TableRow *row = cost_table_add_row(&changes, where_to_show(comparison, &total, i),
                                           document_code(document->arena, function->name), &total);
        row->function = function;
        row->measure = MEASURE_TOTAL;
    }
}

static void add_moves(Document *document, const Comparison *comparison, DisplayUnit unit)
{
    Arena *arena = document->arena;
    TableColumn columns[] = {
        {"moved to", COLUMN_TEXT},
        {arena_printf(arena, "net %s", wording_cost_unit(arena, comparison, unit)), COLUMN_FIGURE},
        {0},
    };
    Table *table = document_add_table(document, IN_BOTH, "Work that moved", columns)->table;
    table->plot = PLOT_INTERVALS;
    foreach_ptr (const Move, move, comparison->profile.moves) {
        TableRow *row = table_add_row(table, foreach_index(move) < SHORT_ROWS ? IN_BOTH : IN_PAGE,
                                      wording_names(arena, move->to));
        row->plotted = unit_convert(unit, move->net_us);
        row->fields[1] = figure_delta(arena, row->plotted);
        row->detail = arena_printf(arena, "from %s", wording_names(arena, move->from));
    }
}

void breakdowns_add_others(Document *document, const Comparison *comparison)
{
    Arena *arena = document->arena;
    DisplayUnit unit = wording_unit(comparison);
    add_waits(document, comparison);
    add_callers(document, comparison, unit);
    CostTable kernel = cost_table_new(document, comparison, "Kernel time, by what entered it",
                                      "system call", unit);
    kernel.block->shown_in = IN_PAGE;
    add_rows(&kernel, comparison->profile.kernel);
    add_diffuse_changes(document, comparison, unit);
    add_moves(document, comparison, unit);

    CostTable subsystems = cost_table_new(
        document, comparison, wording_cost_by(arena, comparison, "subsystem"), "subsystem", unit);
    add_rows(&subsystems, comparison->profile.subsystems);

    CostTable roles = cost_table_new(document, comparison,
                                     wording_cost_by(arena, comparison, "process"), "role", unit);
    const CostRow *role = first_finding(comparison->profile.roles);
    roles.block->shown_in = role && !g_str_equal(role->name, ROLE_BACKEND) ? IN_BOTH : IN_PAGE;
    add_rows(&roles, comparison->profile.roles);
    if (isfinite(comparison_cpu(comparison).base))
        roles.block->caption =
            "Costs are arithmetic means over the rounds, so that they add up. The server's CPU "
            "time and tps are geometric means, which are a little lower.";

    Estimate background = unit_convert(unit, comparison->budget.background_us);
    bool is_large =
        fabs(comparison->budget.background_us.value) >=
        LEAST_BACKGROUND * fmax(comparison_cpu(comparison).base, comparison_cpu(comparison).new);
    if (isfinite(background.value) && background.value != 0)
        document_printf(document, BLOCK_PARAGRAPH,
                        is_large && estimate_excludes_zero(background) ? IN_BOTH : IN_PAGE,
                        "CPU time that cost the clients nothing changed by %s %s per %s.",
                        figure_delta(arena, background), unit.name, comparison->labels.per);
}

/* One profile on its own: its functions, its flame graph, and whose time it was. */
#include "model/observed/symbols.h"
#include "reports/documents/record/record.h"
#include "reports/documents/wording.h"

#include <math.h>

enum { SHORT_FUNCTIONS = 15, PAGE_FUNCTIONS = 50, SHORT_SHARES = 6, PAGE_SHARES = 50 };
enum { LONGEST_NAME = 100 };

const char *profile_extent(Arena *arena, const SingleRunProfile *profile)
{
    const char *samples =
        isfinite(profile->samples)
            ? arena_printf(arena, "%s%s %s", profile->samples_estimated ? "about " : "",
                           figure_number(arena, profile->samples, 0),
                           profile->samples == 1 ? "sample" : "samples")
            : "an unknown number of samples";
    const char *of =
        profile->event ? arena_printf(arena, " of %s", document_code(arena, profile->event)) : "";
    const char *weight = "";
    if (profile->weight > 0 && profile->unit == WEIGHT_NANOSECONDS)
        weight = arena_printf(arena, ", worth %s s",
                              figure_number(arena, profile->weight / 1e9,
                                            MAX(decimals_for_digits(profile->weight / 1e9, 3), 0)));
    else if (profile->weight > 0 && profile->unit == WEIGHT_EVENTS)
        weight = arena_printf(arena, ", worth %s events", figure_number(arena, profile->weight, 0));
    return arena_printf(arena, "%s%s%s", samples, of, weight);
}

static const char *object_mark(const char *object)
{
    if (g_strcmp0(object, OBJECT_KERNEL) == 0)
        return "kernel";
    return g_strcmp0(object, OBJECT_SERVER) == 0 ? NULL : object;
}

static void add_functions(Document *document, const SingleRunProfile *profile)
{
    Arena *arena = document->arena;
    const GPtrArray *functions = profile->shares->profile.functions;
    DisplayUnit unit = time_unit_for_shares(profile->whole_us);
    TableColumn columns[MOST_COLUMNS] = {{"function", COLUMN_TEXT}, {"self", COLUMN_FIGURE}};
    guint count = 2;
    guint total = profile->has_stacks ? count++ : 0;
    guint cost = isfinite(profile->whole_us) ? count++ : 0;
    if (total)
        columns[total] = (TableColumn){"with callees", COLUMN_MINOR_FIGURE};
    if (cost)
        columns[cost] =
            (TableColumn){arena_printf(arena, "self, %s/tx", unit.name), COLUMN_MINOR_FIGURE};
    Block *block = document_add_table(document, IN_BOTH, NULL, columns);
    block->kind = BLOCK_FUNCTIONS;
    block->profile = profile->shares;
    block->whole_us = profile->whole_us;
    block->table->plot = PLOT_INTERVALS;

    gint64 others = 0;
    double others_pct = 0;
    foreach_ptr (const CostRow, function, functions) {
        guint i = foreach_index(function);
        if (i >= SHORT_FUNCTIONS && function->new_pct > 0) {
            others++;
            others_pct += function->new_pct;
        }
        if (i >= PAGE_FUNCTIONS || (i > 0 && !(function->new_pct > 0)))
            continue;
        TableRow *row = table_add_row(block->table, i < SHORT_FUNCTIONS ? IN_BOTH : IN_PAGE,
                                      wording_statement(arena, function->name, LONGEST_NAME));
        row->marks = object_mark(function->object);
        row->plotted = function->delta_us;
        row->fields[1] = figure_share(arena, function->delta_us);
        if (total)
            row->fields[total] = figure_share(arena, function->total_delta_us);
        if (cost)
            row->fields[cost] =
                figure_share_cost(arena, function->delta_us, profile->whole_us, unit);
    }
    if (others > 0)
        table_add_row(block->table, IN_SHORT, figure_count(arena, others, "other function"))
            ->fields[1] = arena_printf(arena, "%s%%", figure_number(arena, others_pct, 1));
}

static void add_shares(Document *document, const char *title, const char *kind,
                       const GPtrArray *shares, guint in_short)
{
    Arena *arena = document->arena;
    const TableColumn columns[] = {{kind, COLUMN_TEXT}, {"share", COLUMN_FIGURE}, {0}};
    Table *table = document_add_table(document, IN_BOTH, title, columns)->table;
    table->plot = PLOT_INTERVALS;
    for (guint i = 0; shares->len > 1 && i < MIN(shares->len, PAGE_SHARES); i++) {
        const CostRow *share = shares->pdata[i];
        TableRow *row = table_add_row(table, i < in_short ? IN_BOTH : IN_PAGE,
                                      *share->name ? share->name : "?");
        row->fields[1] = figure_share(arena, share->delta_us);
        row->plotted = share->delta_us;
    }
}

void profile_add_sections(Document *document, const SingleRunProfile *profile, int level,
                          const char *anchor)
{
    const Comparison *shares = profile->shares;
    if (shares->profile.functions->len == 0)
        return;
    document_begin_section(document, level, anchor, "functions", "Functions");
    add_functions(document, profile);
    if (profile->has_stacks && shares->profile.on_cpu.top_down) {
        document_begin_section(document, level, anchor, "flame", "Flame graph");
        document_add(document, BLOCK_FLAME, IN_PAGE, NULL)->profile = shares;
    }
    if (shares->profile.roles->len > 1 || shares->profile.subsystems->len > 1)
        document_begin_section(document, level, anchor, "breakdown", "Breakdown");
    add_shares(document, "By process", "process", shares->profile.roles, SHORT_SHARES);
    add_shares(document, "By subsystem", "subsystem", shares->profile.subsystems, 0);
}

/* What closes every document: the machines, the notes and how to repeat it. */
#include "model/findings/machines.h"
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"

static const char *title_of(Arena *arena, const MachineEntry *entry)
{
    const char *cpu = dict_get(entry->facts, "CPU");
    const char *count = dict_get(entry->facts, "CPUs");
    return cpu && count ? arena_printf(arena, "Machine %s: %s x %s", entry->name, count, cpu)
                        : arena_printf(arena, "Machine %s", entry->name);
}

static bool sides_vary(const MachineTable *machines)
{
    const Comparison *first = NULL;
    foreach_ptr (const MachineEntry, entry, machines->entries) {
        foreach_item (const MachineRow, row, entry->rows) {
            first = first ? first : row->comparison;
            if (!have_same_sides(first, row->comparison))
                return true;
        }
    }
    return false;
}

static void add_row(Table *table, const MachineRow *seen, bool with_sides)
{
    Arena *arena = table->arena;
    Change change = seen->metric.change;
    const Quantity *metric = seen->metric.quantity;
    TableRow *row = table_add_row(table, IN_BOTH, wording_workload(arena, seen->comparison));
    row->marks = seen->is_reference ? "reference" : NULL;
    row->detail = with_sides ? wording_sides(arena, seen->comparison) : NULL;
    row->fields[1] = figure_number(arena, seen->rounds, 0);
    row->fields[2] = arena_printf(arena, "%s %s", figure_change_levels(arena, change, 1),
                                  metric == QUANTITY_TPS ? metric->name : metric->unit);
    row->fields[3] = figure_ratio(arena, change.pct);
    row->plotted = change.pct;
}

static void add_machines(Document *document, const MachineTable *machines)
{
    static const TableColumn columns[] = {{"workload", COLUMN_TEXT},
                                          {"rounds", COLUMN_MINOR_FIGURE},
                                          {"levels", COLUMN_FIGURE},
                                          {"change", COLUMN_FIGURE},
                                          {0}};
    bool with_sides = sides_vary(machines);
    document_add_heading(document, IN_PAGE, 2, "machines", "Machines");
    foreach_ptr (const MachineEntry, entry, machines->entries) {
        if (entry->rows->len == 0)
            continue;
        const char *title = title_of(document->arena, entry);
        document_add(document, BLOCK_PARAGRAPH, IN_SHORT, title);
        Table *table = document_add_table(document, IN_BOTH, title, columns)->table;
        table->plot = PLOT_INTERVALS;
        foreach_item (MachineRow, row, entry->rows)
            add_row(table, row, with_sides);
    }
    document_add(document, BLOCK_NOTE, IN_BOTH,
                 "Changes pool the rounds of all machines, and levels never do. A comparison's "
                 "costs are scaled to the speed of its reference machine, and its counters and "
                 "latencies come from that machine alone.");
}

void ending_add(Document *document, const Findings *findings)
{
    if (findings->machines)
        add_machines(document, findings->machines);
    if (findings->notes->len > 0)
        document_add_heading(document, IN_PAGE, 2, "about", "About this report");
    document_add_each(document, BLOCK_NOTE, IN_BOTH, findings->notes);
    document_add_each(document, BLOCK_WARNING, IN_SHORT, findings->warnings);
    description_add(document, findings);
}

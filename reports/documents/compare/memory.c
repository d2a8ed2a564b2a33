/* What a comparison says of memory: its growth and its peak, and where they lie. */
#include "model/observed/names.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

enum { SHORT_ROWS = 3, PAGE_ROWS = 10 };

/* A function whose new memory is further than this from a leak's size is not its source. */
#define WIDEST_FACTOR 4

/* The family's largest finding that went the way of `whole`, and is of its order if that is known.
 */
static const char *leading_name(const Comparison *comparison, QuantityFamily family, bool rose,
                                double whole)
{
    foreach_item (const QuantityResult, result, comparison->results[family])
        if (result->significant && quantity_result_rose(result) == rose &&
            !(fabs(log(result->delta.value / whole)) > log(WIDEST_FACTOR)))
            return result->quantity->name;
    return NULL;
}

/* ", in the WAL writer, in TopMemoryContext, allocated by standard_ExecutorEnd" */
static const char *whereabouts(Arena *arena, const Comparison *comparison, QuantityFamily roles,
                               QuantityFamily contexts, bool rose)
{
    const char *role = leading_name(comparison, roles, rose, NAN);
    const char *context = leading_name(comparison, contexts, rose, NAN);
    const char *function = leading_name(comparison, FAMILY_ALLOCATION, rose,
                                        comparison->leak ? comparison->leak->delta.value : NAN);
    g_autoptr(GString) text = g_string_new(NULL);
    if (role && !g_str_equal(role, ROLE_BACKEND))
        g_string_append_printf(text, ", in the %s", role);
    if (context)
        g_string_append_printf(text, ", in %s", document_code(arena, context));
    if (function)
        g_string_append_printf(text, ", allocated by %s", document_code(arena, function));
    return arena_string(arena, text->str);
}

const char *leak_sentence(Arena *arena, const Comparison *comparison)
{
    const QuantityResult *leak = comparison->leak;
    if (!leak)
        return NULL;
    DisplayUnit unit = memory_unit_for(leak->delta.value);
    Estimate delta = unit_convert(unit, leak->delta);
    return arena_printf(
        arena, "The new side leaks memory: %s %s per %s%s.",
        figure_estimate(arena, delta, decimals_for_estimate(delta), ""), unit.name,
        comparison->labels.per,
        whereabouts(arena, comparison, FAMILY_ROLE_GROWTH, FAMILY_CONTEXT_GROWTH, true));
}

/* A leak raises the peak too, by an amount that says only how long the servers ran. */
const char *peak_sentence(Arena *arena, const Comparison *comparison)
{
    const QuantityResult *peak = comparison_result(comparison, QUANTITY_MEMORY);
    if (!peak || !peak->significant || comparison->leak)
        return NULL;
    bool rose = quantity_result_rose(peak);
    DisplayUnit unit = level_unit(peak->quantity, fmax(peak->change.base, peak->change.new));
    return arena_printf(
        arena, "The peak of a process's memory %s from %s to %s %s, %s%s.", rose ? "rose" : "fell",
        figure_ratio_level(arena, peak->change, peak->change.base, unit.size),
        figure_ratio_level(arena, peak->change, peak->change.new, unit.size), unit.name,
        figure_ratio(arena, peak->change.pct),
        whereabouts(arena, comparison, FAMILY_ROLE_PEAK, FAMILY_CONTEXT_PEAK, rose));
}

static void add_rows(Table *table, const GArray *results, const char *kind, bool is_code)
{
    Arena *arena = table->arena;
    for (guint i = 0; i < MIN(results->len, PAGE_ROWS); i++) {
        const QuantityResult *result = &g_array_index(results, QuantityResult, i);
        Change change = result->change;
        double largest = fmax(fabs(change.base), fabs(change.new));
        if (kind && largest < result->quantity->least_change)
            continue;
        DisplayUnit unit = memory_unit_for(largest);
        Estimate delta = unit_convert(unit, result->delta);
        const char *name = result->quantity->label;
        /* The sentences give the whole, which is usually the backends'. */
        bool is_detail = kind && !g_str_equal(name, ROLE_BACKEND);
        TableRow *row = table_add_row(
            table, result->significant && is_detail && i < SHORT_ROWS ? IN_BOTH : IN_PAGE,
            is_code ? document_code(arena, name) : name);
        row->marks = kind;
        DifferenceText text =
            figure_difference(arena, change.base / unit.size, change.new / unit.size, delta);
        row->fields[1] = arena_printf(arena, "%s %s", text.levels, unit.name);
        row->fields[2] = text.change;
        row->emphasis = emphasis_of_cost(result->significant, delta.value);
    }
}

static Table *add_table(Document *document, const char *title, const char *subject,
                        const char *levels, const char *caption)
{
    TableColumn columns[] = {
        {subject, COLUMN_TEXT}, {levels, COLUMN_FIGURE}, {"change", COLUMN_FIGURE}, {0}};
    Block *block = document_add_table(document, IN_BOTH, title, columns);
    block->caption = caption;
    return block->table;
}

void memory_add_tables(Document *document, const Comparison *comparison)
{
    GArray *const *results = comparison->results;
    const char *per = wording_clause(document->arena, "per ", comparison->labels.per);
    Table *growth = add_table(document, "Growth of memory", "memory that grows", per,
                              "Private memory under steady load, summed over the processes. The "
                              "kernel counts whole pages, and the contexts what is allocated.");
    add_rows(growth, results[FAMILY_GROWTH], NULL, false);
    add_rows(growth, results[FAMILY_ROLE_GROWTH], "process", false);
    add_rows(growth, results[FAMILY_CONTEXT_GROWTH], "context", true);
    Table *peaks = add_table(document, "Peak memory", "memory at its peak", "size",
                             "The most private memory that one process had, within a statement "
                             "too. The contexts are those of the largest process.");
    add_rows(peaks, results[FAMILY_ROLE_PEAK], "process", false);
    add_rows(peaks, results[FAMILY_CONTEXT_PEAK], "context", true);
    if (comparison->leak)
        foreach_ptr (TableRow, row, peaks->rows)
            row->shown_in = IN_PAGE;
    add_rows(add_table(document, "New memory by function", "new memory while settling", per,
                       "From the page faults of a server while it settles, each charged to the "
                       "function that called the allocator."),
             results[FAMILY_ALLOCATION], "function", true);
}

/* What a document says of instructions and calls, by themselves and beside the times. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

enum { LONGEST_LINE = 60 };

/* A change in the instructions of one call that is worth telling apart from one in the calls. */
#define LEAST_CHANGE_OF_A_CALL 0.02

static const char *amount(Arena *arena, double count)
{
    return figure_number(arena, count,
                         fabs(count - round(count)) < 0.005 && count >= 0.5
                             ? 0
                             : MAX(decimals_for_digits(count, 3), 0));
}

static const char *amounts(Arena *arena, double base, double new, bool differ, const char *between)
{
    return differ ? arena_printf(arena, "%s%s%s", amount(arena, base), between, amount(arena, new))
                  : amount(arena, new);
}

/* Whether a function's change is more than its calls account for. */
static bool call_got_another_cost(const CostRow *row)
{
    double base = row->base_us / row->base_calls;
    double new = row->new_us / row->new_calls;
    return row->calls_changed ? fabs(new / base - 1) > LEAST_CHANGE_OF_A_CALL : row->significant;
}

const char *counts_detail(Arena *arena, const CostRow *row)
{
    if (!row || !(row->base_calls + row->new_calls > 0))
        return NULL;
    const char *calls = amounts(arena, row->base_calls, row->new_calls, row->calls_changed, " -> ");
    double each = (row->base_us + row->new_us) / (row->base_calls + row->new_calls);
    const char *cost = row->base_calls > 0 && row->new_calls > 0 && call_got_another_cost(row)
                           ? amounts(arena, row->base_us / row->base_calls,
                                     row->new_us / row->new_calls, true, " -> ")
                           : amount(arena, each);
    return arena_printf(arena, "%s %s of %s instructions", calls,
                        g_str_equal(calls, "1") ? "call" : "calls", cost);
}

const char *counts_line(Arena *arena, const CostRow *row)
{
    const SourceLine *line = row ? row->changed_line : NULL;
    return line ? arena_printf(arena, "most at line %d%s, %s", line->number,
                               line->is_of_base ? " of base" : "",
                               wording_statement(arena, line->text, LONGEST_LINE))
                : NULL;
}

const char *calls_sentence(Arena *arena, const Comparison *comparison, const CostRow *function)
{
    const CostRow *row = comparison_is_counted(comparison) ? function : function->counted;
    if (!row || !(row->base_calls > 0 && row->new_calls > 0))
        return NULL;
    const char *calls = row->calls_changed
                            ? arena_printf(arena, "It is called %s often, %s times a %s against %s",
                                           row->delta_calls.value > 0 ? "more" : "less",
                                           amount(arena, row->new_calls), comparison->labels.per,
                                           amount(arena, row->base_calls))
                            : "It is called as often as before";
    if (call_got_another_cost(row))
        return arena_printf(arena, "%s, and a call takes %s instructions against %s.", calls,
                            amount(arena, row->new_us / row->new_calls),
                            amount(arena, row->base_us / row->base_calls));
    if (row->calls_changed)
        return arena_printf(arena, "%s, and a call takes as many instructions.", calls);
    return arena_printf(arena,
                        "%s and takes as many instructions, which points at caches, contention "
                        "or the kernel.",
                        calls);
}

const char *no_counted_function_sentence(Arena *arena, const Comparison *counts)
{
    if (first_finding(counts->profile.functions) || counts->method.rounds < 2)
        return NULL;
    return arena_printf(arena, "Among %s counted, no %schange is significant.",
                        figure_count(arena, counts->profile.functions->len, "function"),
                        counts->profile.moves->len > 0 ? "net " : "");
}

static const char *disagreement(const Comparison *timed)
{
    if (timed->disagreement == TIME_MOVED_MORE)
        return " Time and counts disagree: that does not explain the change in time, which points "
               "at caches, contention, waits or the kernel. The verdict follows the time.";
    if (timed->disagreement == COUNTS_MOVED_MORE)
        return " Time and counts disagree: the time did not follow, so those instructions are "
               "cheap, or caches or contention make up for them. The verdict follows the time.";
    return "";
}

static void add_set_aside(const CostTable *costs)
{
    foreach_item (const QuantityResult, result, costs->comparison->results[FAMILY_COUNTED]) {
        TableRow *row = table_add_row(costs->table, IN_BOTH, result->quantity->label);
        table_row_set_difference(costs->table, row, 1, result->change.base, result->change.new,
                                 result->delta);
        row->marks = "apart";
        row->emphasis = result->significant ? EMPHASIS_STRONG : EMPHASIS_MUTED;
        row->plotted = estimate_unknown();
    }
}

void counts_add_table(Document *document, const Comparison *counts, ShownIn shown_in)
{
    CostTable costs =
        cost_table_new(document, counts, "Instructions by function", "", wording_unit(counts));
    costs.block->shown_in = shown_in;
    costs.block->caption =
        arena_printf(document->arena,
                     "A function's instructions include those of the libraries that it calls.%s",
                     counts->results[FAMILY_COUNTED]->len > 0
                         ? " The rows marked apart do not repeat, and so are not in the total."
                         : "");
    cost_table_add_leading(&costs);
    add_set_aside(&costs);
}

void counts_add_beside_time(Document *document, const Comparison *timed)
{
    Arena *arena = document->arena;
    const Comparison *counts = timed->counts;
    if (!counts || counts == timed)
        return;
    const QuantityResult *hardware = comparison_result(timed, QUANTITY_INSTRUCTIONS);
    const char *by_pmu =
        hardware ? arena_printf(arena, " At full speed, with the kernel's, the PMU counted %s.",
                                figure_levels(arena, hardware->change.base, hardware->change.new,
                                              hardware->delta))
                 : "";
    const char *none = no_counted_function_sentence(arena, counts);
    document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "Instructions per %s: %s, %s, in %s.%s%s%s",
                    timed->labels.per, figure_result_levels(arena, &counts->metric),
                    figure_ratio(arena, counts->metric.change.pct),
                    figure_count(arena, counts->method.rounds, "counted round"), by_pmu,
                    wording_clause(arena, " ", none), disagreement(timed));
    counts_add_table(document, counts, timed->counts_were_asked_for ? IN_BOTH : IN_PAGE);
}

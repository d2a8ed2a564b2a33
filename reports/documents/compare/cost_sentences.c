/* A sentence for each kind of cost that can change. */
#include "model/observed/names.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>

/* "from 0.10 to 1.52 us per transaction", and " (+1.42 ±0.06)" unless a table has that. */
static const char *from_to(Arena *arena, const Comparison *comparison, DisplayUnit unit,
                           double base_us, double new_us, Estimate delta_us, bool is_in_a_table)
{
    Estimate delta = unit_convert(unit, delta_us);
    const char *measure = comparison_is_counted(comparison)
                              ? wording_clause(arena, "per ", comparison->labels.per)
                              : wording_measure(arena, comparison, unit);
    const char *space = comparison->labels.per ? " " : "";
    /* A level is unknown only where a listing left the function out. */
    if (isnan(base_us) || isnan(new_us))
        return arena_printf(arena, "by %s%s%s", figure_delta(arena, delta), space, measure);
    return arena_printf(
        arena, "from %s to %s%s%s%s", figure_level(arena, base_us / unit.size, delta),
        figure_level(arena, new_us / unit.size, delta), space, measure,
        is_in_a_table ? "" : arena_printf(arena, " (%s)", figure_delta(arena, delta)));
}

/* Whether the short answer's table of that list has the row. It may have others too. */
static bool heads_a_table(const Comparison *comparison, const GPtrArray *rows, const CostRow *row,
                          double delta_us)
{
    return row == first_finding(rows) && !changed_plan(comparison) &&
           worth_a_mention(comparison, delta_us);
}

static const char *marked_name(Arena *arena, const CostRow *row)
{
    const char *marks = wording_marks(arena, row);
    const char *name = document_code(arena, row->name);
    return marks ? arena_printf(arena, "%s (%s)", name, marks) : name;
}

const char *wait_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where)
{
    const GPtrArray *waits = comparison->profile.waits;
    const CostRow *wait = first_finding_with_verdict(comparison, waits);
    if (!wait)
        return NULL;
    /* Nothing ties a function to a wait event, so the two are stated side by side. */
    const CostRow *blocked = first_finding(comparison->profile.blocked);
    const char *asleep = "";
    if (blocked && blocked->delta_us.value * wait->delta_us.value > 0)
        asleep = arena_printf(arena, "; time asleep %s most in %s",
                              wording_rose_or_fell(blocked->delta_us.value),
                              marked_name(arena, blocked));
    const char *subject =
        g_str_equal(wait->name, WAIT_UNNAMED)
            ? "Sleeping without a wait event"
            : wording_clause(arena, "Waiting on ", document_code(arena, wait->name));
    bool is_in_a_table = where == INTERVALS_IN_TABLES &&
                         heads_a_table(comparison, waits, wait, wait->delta_us.value);
    return arena_printf(arena, "%s %s %s%s.", subject, wording_rose_or_fell(wait->delta_us.value),
                        from_to(arena, comparison, time_unit_for_rows(waits), wait->base_us,
                                wait->new_us, wait->delta_us, is_in_a_table),
                        asleep);
}

/* A function that went the other way explains nothing of a slowdown or a speed-up. */
const CostRow *first_finding_with_verdict(const Comparison *comparison, const GPtrArray *rows)
{
    double direction =
        (comparison->verdict == VERDICT_SLOWER) - (comparison->verdict == VERDICT_FASTER);
    foreach_ptr (const CostRow, row, rows)
        if (row->significant && row->delta_us.value * direction >= 0)
            return row;
    return NULL;
}

const CostRow *leading_function(const Comparison *comparison)
{
    const CostRow *caller = first_finding_with_verdict(comparison, comparison->profile.callers);
    const CostRow *function = first_finding_with_verdict(comparison, comparison->profile.functions);
    /* If the caller's row agrees with the function's own, quote the latter, as the table does. */
    bool same = caller && function && g_str_equal(caller->name, function->name) &&
                fabs(caller->delta_us.value / function->delta_us.value - 1) < 0.1;
    return caller && !same ? caller : function;
}

/* The figures of any one function would overstate a move, so only the net change is given. */
static const char *sentence_on_move(Arena *arena, const Comparison *comparison, const Move *move)
{
    DisplayUnit unit = wording_unit(comparison);
    const char *moved =
        arena_printf(arena, "Work moved from %s to %s", wording_names(arena, move->from),
                     wording_names(arena, move->to));
    if (move->significant)
        return arena_printf(
            arena, "%s, and their cost together %s %s.", moved,
            wording_rose_or_fell(move->net_us.value),
            from_to(arena, comparison, unit, move->base_us, move->new_us, move->net_us, false));
    return arena_printf(arena, "%s, with a net change of %s %s.", moved,
                        figure_delta(arena, unit_convert(unit, move->net_us)),
                        wording_measure(arena, comparison, unit));
}

/* The fewest callers or callees that hold most of the row's change, if two do; or NULL. */
static const char *most_of(Arena *arena, const CostRow *row, const GArray *shares)
{
    GPtrArray *names = arena_list(arena);
    double pct = 0;
    foreach_item (const Share, share, shares) {
        if (foreach_index(share) >= 2 || g_strcmp0(share->name, row->name) == 0)
            break;
        g_ptr_array_add(names, (char *)share->name);
        pct += share->pct;
        if (pct > 50)
            return wording_names(arena, names);
    }
    return NULL;
}

const char *function_sentence(Arena *arena, const Comparison *comparison, const CostRow *row,
                              IntervalsAre where)
{
    if (!row)
        return NULL;
    if (row->move)
        return sentence_on_move(arena, comparison, row->move);
    const char *inside = most_of(arena, row, row->spent_in);
    bool is_in_a_table = where == INTERVALS_IN_TABLES &&
                         (g_ptr_array_find(comparison->profile.leading, row, NULL) ||
                          (inside && heads_a_table(comparison, comparison->profile.callers, row,
                                                   row->delta_us.value)));
    return arena_printf(
        arena, "%s %s %s %s %s%s%s.", wording_cost(comparison),
        comparison->labels.cost_unit && !comparison_is_counted(comparison) ? "of" : "in",
        marked_name(arena, row), wording_rose_or_fell(row->delta_us.value),
        from_to(arena, comparison, wording_unit(comparison), row->base_us, row->new_us,
                row->delta_us, is_in_a_table),
        wording_clause(arena, ", mostly in ", inside),
        wording_clause(arena, inside ? " and on calls from " : ", mostly on calls from ",
                       most_of(arena, row, row->called_from)));
}

const char *diffuse_change_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where)
{
    if (comparison->profile.diffuse_changes->len == 0)
        return NULL;
    const CostRow *row = comparison->profile.diffuse_changes->pdata[0];
    bool is_in_a_table = where == INTERVALS_IN_TABLES && !changed_plan(comparison) &&
                         worth_a_mention(comparison, row->total_delta_us.value);
    return arena_printf(arena, "%s under %s %s %s, spread over the functions that it calls.",
                        wording_cost(comparison), marked_name(arena, row),
                        wording_rose_or_fell(row->total_delta_us.value),
                        from_to(arena, comparison, wording_unit(comparison), row->base_total_us,
                                row->new_total_us, row->total_delta_us, is_in_a_table));
}

/* A move is mentioned only if nothing else was found, when a reader might take it for a change. */
const char *move_sentence(Arena *arena, const Comparison *comparison)
{
    if (comparison->profile.moves->len == 0 || leading_function(comparison))
        return NULL;
    return sentence_on_move(arena, comparison, comparison->profile.moves->pdata[0]);
}

const char *kernel_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where)
{
    const CostRow *row = first_finding(comparison->profile.leading);
    if (!row || row->kind != COST_OF_KERNEL_ENTRY ||
        row != first_finding_with_verdict(comparison, comparison->profile.leading))
        return NULL;
    return arena_printf(arena, "The kernel's time in %s %s %s.", wording_kernel_entry(arena, row),
                        wording_rose_or_fell(row->delta_us.value),
                        from_to(arena, comparison, wording_unit(comparison), row->base_us,
                                row->new_us, row->delta_us, where == INTERVALS_IN_TABLES));
}

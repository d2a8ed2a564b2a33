#include "reports/content/sentences.h"

#include "model/metrics.h"
#include "reports/content/wording.h"

#include <math.h>
#include <string.h>

enum { FEWEST_SENTENCES = 2, MOST_SENTENCES = 3, MOST_COUNTERS = 3, LONGEST_QUOTE = 70 };

/* A Gather says little without the node that it gathers. */
static const char *plan_step(Arena *arena, char **lines)
{
    const char *step = lines[0] + strspn(lines[0], " ->");
    for (char **line = lines + 1; g_str_has_prefix(step, "Gather") && *line; line++)
        if (strstr(*line, "->"))
            step = *line + strspn(*line, " ->");
    return wording_statement(arena, step, LONGEST_QUOTE);
}

/* ", from X to Y" for the first line in which the plans differ, if that shows a difference. */
static const char *first_difference(Arena *arena, const PlanPair *plan)
{
    g_auto(GStrv) base = document_lines(plan->base);
    g_auto(GStrv) new = document_lines(plan->new);
    guint line = 0;
    while (base[line] && g_strcmp0(base[line], new[line]) == 0)
        line++;
    if (!base[line] || !new[line])
        return "";
    const char *from = plan_step(arena, base + line);
    const char *to = plan_step(arena, new + line);
    return g_str_equal(from, to) ? "" : arena_printf(arena, ", from %s to %s", from, to);
}

/* Each function that makes a sentence returns NULL if no finding supports it. */
static const char *plan_sentence(Arena *arena, const Comparison *comparison)
{
    const PlanPair *first = NULL;
    guint changed = 0;
    for (guint i = 0; i < comparison->plans->len; i++) {
        const PlanPair *plan = &g_array_index(comparison->plans, PlanPair, i);
        if (plan->changed && changed++ == 0)
            first = plan;
    }
    if (!first)
        return NULL;

    const char *others = "";
    if (changed > 1)
        others =
            arena_printf(arena, "; %s changed too", figure_count(arena, changed - 1, "other plan"));
    return arena_printf(arena, "The plan changed for %s%s%s.",
                        wording_statement(arena, first->statement, LONGEST_QUOTE),
                        first_difference(arena, first), others);
}

/* "from 0.10 to 1.52 us per transaction (+1.42 ±0.06)" */
static const char *from_to(Arena *arena, const Comparison *comparison, TimeUnit unit,
                           double base_us, double new_us, Estimate delta_us)
{
    Estimate delta = time_unit_convert(unit, delta_us);
    const char *measure = wording_measure(arena, comparison, unit);
    const char *space = comparison->per ? " " : "";
    /* A level is unknown only where a listing left the function out. */
    if (isnan(base_us) || isnan(new_us))
        return arena_printf(arena, "by %s%s%s", figure_delta(arena, delta), space, measure);
    return arena_printf(
        arena, "from %s to %s%s%s (%s)", figure_level(arena, base_us / unit.us, delta),
        figure_level(arena, new_us / unit.us, delta), space, measure, figure_delta(arena, delta));
}

static const char *rose_or_fell(double delta)
{
    return delta > 0 ? "rose" : "fell";
}

static const char *marked_name(Arena *arena, const CostRow *row)
{
    const char *marks = wording_marks(arena, row);
    const char *name = document_code(arena, row->name);
    return marks ? arena_printf(arena, "%s (%s)", name, marks) : name;
}

static const char *clause(Arena *arena, const char *opening, const char *rest)
{
    return rest ? arena_printf(arena, "%s%s", opening, rest) : "";
}

static const char *worth(Arena *arena, const Comparison *comparison, const CostRow *row)
{
    if (!comparison->has_budget || !isfinite(row->tps_pct.value))
        return "";
    return arena_printf(arena, ", worth %s of tps", figure_points(arena, row->tps_pct));
}

static const char *wait_sentence(Arena *arena, const Comparison *comparison)
{
    const CostRow *wait = first_finding(comparison->waits);
    if (!wait)
        return NULL;
    /* Nothing ties a function to a wait event, so the two are stated side by side. */
    const CostRow *blocked = first_finding(comparison->blocked);
    const char *where = "";
    if (blocked && blocked->delta_us.value * wait->delta_us.value > 0)
        where = arena_printf(arena, "; time asleep %s most in %s%s",
                             rose_or_fell(blocked->delta_us.value), marked_name(arena, blocked),
                             clause(arena, ", called from ", wording_path(arena, blocked)));
    const char *subject = g_str_equal(wait->name, WAIT_UNNAMED)
                              ? "Sleeping without a wait event"
                              : clause(arena, "Waiting on ", document_code(arena, wait->name));
    return arena_printf(arena, "%s %s %s%s%s.", subject, rose_or_fell(wait->delta_us.value),
                        from_to(arena, comparison, time_unit_for_rows(comparison->waits),
                                wait->base_us, wait->new_us, wait->delta_us),
                        worth(arena, comparison, wait), where);
}

static const CostRow *leading_function(const Comparison *comparison)
{
    const CostRow *caller = first_finding(comparison->callers);
    const CostRow *function = first_finding(comparison->functions);
    /* Where both say the same, the sentence quotes the figures of the table below it. */
    bool same = caller && function && g_str_equal(caller->name, function->name) &&
                fabs(caller->delta_us.value / function->delta_us.value - 1) < 0.1;
    return caller && !same ? caller : function;
}

/* One function's own figures would overstate it, so only the net change is told. */
static const char *sentence_on_move(Arena *arena, const Comparison *comparison, const Move *move)
{
    TimeUnit unit = wording_unit(comparison);
    const char *moved =
        arena_printf(arena, "Work moved from %s to %s", wording_names(arena, move->from),
                     wording_names(arena, move->to));
    if (move->significant)
        return arena_printf(
            arena, "%s, and their cost together %s %s.", moved, rose_or_fell(move->net_us.value),
            from_to(arena, comparison, unit, move->base_us, move->new_us, move->net_us));
    return arena_printf(arena, "%s, with a net change of %s %s.", moved,
                        figure_delta(arena, time_unit_convert(unit, move->net_us)),
                        wording_measure(arena, comparison, unit));
}

static const char *function_sentence(Arena *arena, const Comparison *comparison, const CostRow *row)
{
    if (!row)
        return NULL;
    if (row->move)
        return sentence_on_move(arena, comparison, row->move);
    const char *inside = wording_inside(arena, row);
    const char *callers = wording_shares(arena, row, row->called_from, true);
    const char *calls = inside ? ", on calls from " : "; the change is on calls from ";
    return arena_printf(arena, "%s %s %s %s %s%s%s%s.", wording_cost(comparison),
                        comparison->cost_unit ? "of" : "in", marked_name(arena, row),
                        rose_or_fell(row->delta_us.value),
                        from_to(arena, comparison, wording_unit(comparison), row->base_us,
                                row->new_us, row->delta_us),
                        worth(arena, comparison, row),
                        clause(arena, "; the change lies in ", inside),
                        clause(arena, calls, callers));
}

static const char *holder_sentence(Arena *arena, const Comparison *comparison)
{
    if (comparison->holders->len == 0)
        return NULL;
    const CostRow *row = comparison->holders->pdata[0];
    return arena_printf(arena, "%s under %s %s %s, spread over the functions that it calls.",
                        wording_cost(comparison), marked_name(arena, row),
                        rose_or_fell(row->total_delta_us.value),
                        from_to(arena, comparison, wording_unit(comparison), row->base_total_us,
                                row->new_total_us, row->total_delta_us));
}

static bool holder_dwarfs_function(const Comparison *comparison)
{
    if (comparison->holders->len == 0)
        return false;
    const CostRow *holder = comparison->holders->pdata[0];
    const CostRow *function = leading_function(comparison);
    return !function || fabs(holder->total_delta_us.value) > 4 * fabs(function->delta_us.value);
}

/* BUDGET_PARTS unless tps changed, and the largest part of that is more than noise. */
static BudgetPart largest_part(const Comparison *comparison)
{
    if (!comparison->has_budget || !estimate_excludes_zero(comparison->tps.pct))
        return BUDGET_PARTS;
    const Estimate *budget = comparison->budget;
    BudgetPart largest = BUDGET_FUNCTIONS;
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        if (fabs(budget[part].value) > fabs(budget[largest].value))
            largest = part;
    return estimate_excludes_zero(budget[largest]) ? largest : BUDGET_PARTS;
}

static const char *part_sentence(Arena *arena, const Comparison *comparison, BudgetPart part)
{
    static const char *const what[] = {
        [BUDGET_FUNCTIONS] = "the server's CPU time, though no one function stands out",
        [BUDGET_WAITS] = "waiting, though no one wait event stands out",
        [BUDGET_CLIENT] = "time in the client, not in the server",
        [BUDGET_QUEUEING] = "queueing for a CPU",
        [BUDGET_PARALLELISM] = "how much of the work ran on several CPUs at once",
        [BUDGET_SLICE_ENDS] = "clients idling at the ends of slices, an effect of the measuring",
        [BUDGET_UNEXPLAINED] = "not explained by anything that was measured",
    };
    if (part == BUDGET_PARTS || (part == BUDGET_FUNCTIONS && comparison->functions->len == 0))
        return NULL;
    return arena_printf(arena, "The largest part of the change, %s of tps, is %s.",
                        figure_points(arena, comparison->budget[part]), what[part]);
}

static const char *parallelism_sentence(Arena *arena, const Comparison *comparison)
{
    for (guint i = 0; i < comparison->roles->len; i++) {
        const CostRow *role = comparison->roles->pdata[i];
        if (role->significant && (g_str_equal(role->name, ROLE_PARALLEL_WORKER) ||
                                  g_str_equal(role->name, ROLE_IO_WORKER)))
            return arena_printf(
                arena,
                "The largest part of the change, %s of tps, is parallelism: %ss used "
                "%.0f%% of the CPU time on base and %.0f%% on new.",
                figure_points(arena, comparison->budget[BUDGET_PARALLELISM]), role->name,
                role->base_pct, role->new_pct);
    }
    return NULL;
}

static const char *cause_sentence(Arena *arena, const Comparison *comparison)
{
    BudgetPart part = largest_part(comparison);
    const CostRow *wait = first_finding(comparison->waits);
    const CostRow *function = leading_function(comparison);
    bool wait_is_larger =
        wait && (!function || fabs(wait->delta_us.value) > fabs(function->delta_us.value));

    const char *sentence = NULL;
    if (part == BUDGET_WAITS || (part == BUDGET_PARTS && wait_is_larger))
        sentence = wait_sentence(arena, comparison);
    else if (part == BUDGET_FUNCTIONS || part == BUDGET_PARTS)
        sentence = holder_dwarfs_function(comparison)
                       ? holder_sentence(arena, comparison)
                       : function_sentence(arena, comparison, function);
    else if (part == BUDGET_CLIENT)
        sentence = function_sentence(arena, comparison, first_finding_of_client(comparison));
    else if (part == BUDGET_PARALLELISM)
        sentence = parallelism_sentence(arena, comparison);
    return sentence ? sentence : part_sentence(arena, comparison, part);
}

/* Only where nothing else was found, as then it is what the reader would take for a change. */
static const char *move_sentence(Arena *arena, const Comparison *comparison)
{
    if (comparison->moves->len == 0 || leading_function(comparison))
        return NULL;
    return sentence_on_move(arena, comparison, comparison->moves->pdata[0]);
}

static const char *kernel_sentence(Arena *arena, const Comparison *comparison)
{
    const CostRow *row = first_finding(comparison->leading);
    if (!row || row->kind != COST_OF_KERNEL_ENTRY || largest_part(comparison) == BUDGET_PARALLELISM)
        return NULL;
    const CostRow *next = comparison->leading->len > 1 ? comparison->leading->pdata[1] : NULL;
    TimeUnit unit = wording_unit(comparison);
    const char *also = "";
    if (next && next->kind == COST_OF_KERNEL_ENTRY &&
        next->delta_us.value * row->delta_us.value > 0)
        also = arena_printf(arena, ", and in %s by %s", wording_kernel_entry(arena, next),
                            figure_delta(arena, time_unit_convert(unit, next->delta_us)));
    return arena_printf(arena, "The kernel's time in %s %s %s%s.", wording_kernel_entry(arena, row),
                        rose_or_fell(row->delta_us.value),
                        from_to(arena, comparison, unit, row->base_us, row->new_us, row->delta_us),
                        also);
}

static const char *counter_sentence(Arena *arena, const Comparison *comparison)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0, told = 0; i < comparison->counters->len && told < MOST_COUNTERS; i++) {
        const CounterRow *row = &g_array_index(comparison->counters, CounterRow, i);
        if (!counter_worth_a_mention(comparison, row))
            continue;
        g_string_append_printf(
            text, "%s%s%s %s from %s to %s (%s)", told++ > 0 ? "; " : "", row->label,
            clause(arena, " per ", row->is_level ? NULL : comparison->per),
            rose_or_fell(row->delta.value), figure_level(arena, row->base, row->delta),
            figure_level(arena, row->new, row->delta), figure_delta(arena, row->delta));
    }
    if (text->len == 0)
        return NULL;
    text->str[0] = g_ascii_toupper(text->str[0]);
    return arena_printf(arena, "%s.", text->str);
}

static const char *no_function_sentence(Arena *arena, const Comparison *comparison)
{
    if (comparison->functions->len == 0)
        return "There is no profile, so no function can be named.";
    if (comparison->rounds < 2 && comparison->unpaired)
        return "One run cannot tell a function's change from noise: each ± is sampling error "
               "alone.";
    if (comparison->rounds < 2)
        return "One round cannot tell a function's change from noise.";
    if (leading_function(comparison) || comparison->holders->len > 0)
        return NULL;
    return arena_printf(arena, "Among %s sampled, no %schange is significant.",
                        figure_count(arena, comparison->functions->len, "function"),
                        comparison->moves->len > 0 ? "net " : "");
}

static const char *cpu_sentence(Arena *arena, const Comparison *comparison)
{
    Change cpu = comparison->cpu_us;
    if (!isfinite(cpu.pct.value))
        return NULL;
    if (isnan(cpu.base))
        return arena_printf(arena, "The server's CPU time per %s changed by %s.", comparison->per,
                            figure_ratio(arena, cpu.pct));
    TimeUnit unit = time_unit_for(fmax(cpu.base, cpu.new));
    return arena_printf(arena, "The server's CPU time per %s was %s %s on base and %s on new, %s.",
                        comparison->per, figure_ratio_level(arena, cpu, cpu.base, unit.us),
                        unit.name, figure_ratio_level(arena, cpu, cpu.new, unit.us),
                        figure_ratio(arena, cpu.pct));
}

static bool is_major(const Comparison *comparison, const CostRow *row)
{
    return row && worth_a_mention(comparison, row->delta_us.value);
}

static void offer(GPtrArray *chosen, guint room, const char *sentence)
{
    if (sentence && chosen->len < room &&
        !g_ptr_array_find_with_equal_func(chosen, sentence, g_str_equal, NULL))
        g_ptr_array_add(chosen, (char *)sentence);
}

static const char *joined(Arena *arena, const GPtrArray *sentences)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < sentences->len; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? " " : "", (const char *)sentences->pdata[i]);
    return arena_string(arena, text->str);
}

const char *sentences_explain(Arena *arena, const Comparison *comparison)
{
    if (comparison->rounds == 0)
        return NULL;
    if (comparison->verdict_withheld)
        return arena_printf(arena, "%s For a verdict all the same, add %s.",
                            joined(arena, comparison->different_work),
                            document_code(arena, "--allow-different-work"));
    /* A patch that was never sampled undermines the verdict, so it always has a place. */
    guint room = MOST_SENTENCES - comparison->patch_unsampled;
    GPtrArray *chosen = arena_list(arena);
    if (comparison->same_code)
        offer(chosen, room, "The two sources build the same code.");
    if (comparison->different_work->len > 0)
        offer(chosen, room,
              clause(arena, "The sides did different work. ",
                     joined(arena, comparison->different_work)));
    offer(chosen, room, plan_sentence(arena, comparison));
    offer(chosen, room, cause_sentence(arena, comparison));
    offer(chosen, room, kernel_sentence(arena, comparison));
    offer(chosen, room, move_sentence(arena, comparison));
    offer(chosen, room, counter_sentence(arena, comparison));
    if (is_major(comparison, leading_function(comparison)))
        offer(chosen, room, function_sentence(arena, comparison, leading_function(comparison)));
    if (is_major(comparison, first_finding(comparison->waits)))
        offer(chosen, room, wait_sentence(arena, comparison));
    offer(chosen, FEWEST_SENTENCES, no_function_sentence(arena, comparison));
    if (comparison->patch_unsampled)
        offer(chosen, MOST_SENTENCES,
              "No sample fell in the functions that the patch changes, so this workload may say "
              "little about them.");
    offer(chosen, FEWEST_SENTENCES, cpu_sentence(arena, comparison));

    return chosen->len > 0 ? joined(arena, chosen) : NULL;
}

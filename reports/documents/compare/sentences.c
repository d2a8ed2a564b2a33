/* Chooses the sentences that explain a verdict. A sentence is NULL if no finding supports it. */
#include "model/observed/names.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>
#include <string.h>

enum { FEWEST_SENTENCES = 2, MOST_SENTENCES = 3, MOST_COUNTERS = 3, LONGEST_QUOTE = 70 };

#define LEAST_TAIL 0.95

/* A Gather says little without the node that it gathers. */
static const char *plan_node(Arena *arena, char **lines)
{
    const char *node = lines[0] + strspn(lines[0], " ->");
    for (char **line = lines + 1; g_str_has_prefix(node, "Gather") && *line; line++)
        if (strstr(*line, "->"))
            node = *line + strspn(*line, " ->");
    return wording_statement(arena, node, LONGEST_QUOTE);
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
    const char *from = plan_node(arena, base + line);
    const char *to = plan_node(arena, new + line);
    return g_str_equal(from, to) ? "" : arena_printf(arena, ", from %s to %s", from, to);
}

static const char *plan_sentence(Arena *arena, const Comparison *comparison)
{
    const PlanPair *first = NULL;
    guint changed = 0;
    foreach_item (const PlanPair, plan, comparison->evidence.plans)
        if (plan->changed && changed++ == 0)
            first = plan;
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

static bool diffuse_change_dominates(const Comparison *comparison)
{
    if (comparison->profile.diffuse_changes->len == 0)
        return false;
    const CostRow *diffuse = comparison->profile.diffuse_changes->pdata[0];
    const CostRow *function = leading_function(comparison);
    return !function || fabs(diffuse->total_delta_us.value) > 4 * fabs(function->delta_us.value);
}

/* The largest part of the change in tps, or BUDGET_PARTS if that is no more than noise. */
static BudgetPart largest_part(const Comparison *comparison)
{
    if (!comparison->budget.known)
        return BUDGET_PARTS;
    const Estimate *budget = comparison->budget.parts;
    BudgetPart largest = BUDGET_FUNCTIONS;
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        if (fabs(budget[part].value) > fabs(budget[largest].value))
            largest = part;
    /* Workers can trade CPU time for parallelism, and leave tps as it was. */
    bool matters =
        largest == BUDGET_PARALLELISM || estimate_excludes_zero(comparison_tps(comparison).pct);
    return matters && estimate_excludes_zero(budget[largest]) ? largest : BUDGET_PARTS;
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
    if (part == BUDGET_PARTS ||
        (part == BUDGET_FUNCTIONS && comparison->profile.functions->len == 0))
        return NULL;
    return arena_printf(arena, "The largest part of the change, %s of tps, is %s.",
                        figure_points(arena, comparison->budget.parts[part]), what[part]);
}

static const char *parallelism_sentence(Arena *arena, const Comparison *comparison)
{
    foreach_ptr (const CostRow, role, comparison->profile.roles)
        if (role->significant && (g_str_equal(role->name, ROLE_PARALLEL_WORKER) ||
                                  g_str_equal(role->name, ROLE_IO_WORKER)))
            return arena_printf(
                arena,
                "The largest part of the change, %s of tps, is parallelism: %ss used "
                "%.0f%% of the CPU time on base and %.0f%% on new.",
                figure_points(arena, comparison->budget.parts[BUDGET_PARALLELISM]), role->name,
                role->base_pct, role->new_pct);
    return NULL;
}

static const char *cause_sentence(Arena *arena, const Comparison *comparison)
{
    BudgetPart part = largest_part(comparison);
    const CostRow *wait = first_finding(comparison->profile.waits);
    const CostRow *function = leading_function(comparison);
    bool wait_is_larger =
        wait && (!function || fabs(wait->delta_us.value) > fabs(function->delta_us.value));

    const char *sentence = NULL;
    if (part == BUDGET_WAITS || (part == BUDGET_PARTS && wait_is_larger))
        sentence = wait_sentence(arena, comparison);
    else if (part == BUDGET_FUNCTIONS || part == BUDGET_PARTS)
        sentence = diffuse_change_dominates(comparison)
                       ? diffuse_change_sentence(arena, comparison)
                       : function_sentence(arena, comparison, function);
    else if (part == BUDGET_CLIENT)
        sentence = function_sentence(arena, comparison, first_finding_of_client(comparison));
    else if (part == BUDGET_PARALLELISM)
        sentence = parallelism_sentence(arena, comparison);
    return sentence ? sentence : part_sentence(arena, comparison, part);
}

static const char *counter_sentence(Arena *arena, const Comparison *comparison)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint told = 0;
    foreach_item (const QuantityResult, row, comparison->results[FAMILY_COUNTER]) {
        if (!counter_worth_a_mention(comparison, row) || told++ >= MOST_COUNTERS)
            continue;
        wording_printf(
            text, "; ", "%s%s %s from %s to %s (%s)", row->quantity->label,
            wording_clause(arena, " per ", row->quantity->is_level ? NULL : comparison->labels.per),
            wording_rose_or_fell(row->delta.value),
            figure_level(arena, row->change.base, row->delta),
            figure_level(arena, row->change.new, row->delta), figure_delta(arena, row->delta));
    }
    if (text->len == 0)
        return NULL;
    text->str[0] = g_ascii_toupper(text->str[0]);
    return arena_printf(arena, "%s.", text->str);
}

/* The highest percentile that moved well beyond the median. */
static const char *tail_sentence(Arena *arena, const Comparison *comparison)
{
    const QuantityResult *median = comparison_result(comparison, quantity_row("p50"));
    const QuantityResult *tail = NULL;
    foreach_item (const QuantityResult, result, comparison->results[FAMILY_PERCENTILE])
        if (median && quantity_result_rose(result) && result->quantity->fraction >= LEAST_TAIL &&
            result->change.pct.low > fmax(2 * median->change.pct.value, 0))
            tail = result;
    if (!tail)
        return NULL;
    return arena_printf(arena, "The slowest %ss got slower: %s latency %s, %s.",
                        comparison->labels.per, tail->quantity->name,
                        figure_result_levels(arena, tail), figure_ratio(arena, tail->change.pct));
}

static const char *no_function_sentence(Arena *arena, const Comparison *comparison)
{
    if (comparison->profile.functions->len == 0)
        return "There is no profile, so no function can be named.";
    if (comparison_is_counted(comparison) && comparison->method.rounds > 1)
        return no_counted_function_sentence(arena, comparison);
    if (comparison->method.rounds < 2 && comparison->method.unpaired)
        return "One run cannot tell a function's change from noise: each ± is sampling error "
               "alone.";
    if (comparison->method.rounds < 2)
        return "One round cannot tell a function's change from noise.";
    if (first_finding(comparison->profile.functions) ||
        first_finding(comparison->profile.callers) || comparison->profile.diffuse_changes->len > 0)
        return NULL;
    return arena_printf(arena, "Among %s sampled, no %schange is significant.",
                        figure_count(arena, comparison->profile.functions->len, "function"),
                        comparison->profile.moves->len > 0 ? "net " : "");
}

static const char *cpu_sentence(Arena *arena, const Comparison *comparison)
{
    Change cpu = comparison_cpu(comparison);
    if (!isfinite(cpu.pct.value))
        return NULL;
    if (isnan(cpu.base))
        return arena_printf(arena, "The server's CPU time per %s changed by %s.",
                            comparison->labels.per, figure_ratio(arena, cpu.pct));
    DisplayUnit unit = time_unit_for(fmax(cpu.base, cpu.new));
    return arena_printf(arena, "The server's CPU time per %s was %s %s on base and %s on new, %s.",
                        comparison->labels.per, figure_ratio_level(arena, cpu, cpu.base, unit.size),
                        unit.name, figure_ratio_level(arena, cpu, cpu.new, unit.size),
                        figure_ratio(arena, cpu.pct));
}

static bool is_major(const Comparison *comparison, const CostRow *row)
{
    return row && worth_a_mention(comparison, row->delta_us.value);
}

/* Takes a sentence that is new, while fewer than `room` are chosen. */
static void offer(GPtrArray *chosen, guint room, const char *sentence)
{
    if (sentence && chosen->len < room &&
        !g_ptr_array_find_with_equal_func(chosen, sentence, g_str_equal, NULL))
        g_ptr_array_add(chosen, (char *)sentence);
}

const char *sentences_explain(Arena *arena, const Comparison *comparison)
{
    if (comparison->method.rounds == 0)
        return NULL;
    if (comparison_is_withheld(comparison))
        return arena_printf(arena, "%s For a verdict all the same, add %s.",
                            wording_sentences(arena, comparison->different_work),
                            document_code(arena, "--allow-different-work"));
    /* A patch that was never sampled undermines the verdict, so it always has a place. */
    guint room = MOST_SENTENCES - comparison->evidence.patch_unsampled;
    GPtrArray *chosen = arena_list(arena);
    if (comparison->same_code)
        offer(chosen, room, "The two sources build the same code.");
    if (comparison->different_work->len > 0)
        offer(chosen, room,
              wording_clause(arena, "The sides did different work. ",
                             wording_sentences(arena, comparison->different_work)));
    offer(chosen, room, leak_sentence(arena, comparison));
    offer(chosen, room, drift_sentence(arena, comparison));
    offer(chosen, room, plan_sentence(arena, comparison));
    bool has_changed =
        comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
    if (!has_changed || quantity_is_memory(comparison->metric.quantity))
        offer(chosen, room, peak_sentence(arena, comparison));
    offer(chosen, room, cause_sentence(arena, comparison));
    offer(chosen, room, peak_sentence(arena, comparison));
    offer(chosen, room, tail_sentence(arena, comparison));
    offer(chosen, room, kernel_sentence(arena, comparison));
    offer(chosen, room, move_sentence(arena, comparison));
    offer(chosen, room, counter_sentence(arena, comparison));
    if (is_major(comparison, leading_function(comparison)))
        offer(chosen, room, function_sentence(arena, comparison, leading_function(comparison)));
    if (is_major(comparison, first_finding(comparison->profile.waits)))
        offer(chosen, room, wait_sentence(arena, comparison));
    if (comparison->counts_were_asked_for && !leading_function(comparison))
        offer(chosen, room,
              function_sentence(arena, comparison->counts,
                                first_finding(comparison->counts->profile.functions)));
    offer(chosen, FEWEST_SENTENCES, no_function_sentence(arena, comparison));
    if (comparison->evidence.patch_unsampled)
        offer(chosen, MOST_SENTENCES,
              comparison_is_counted(comparison) ? "The functions that the patch changes never ran, "
                                                  "so this workload says nothing about them."
                                                : "No sample fell in the functions that the patch "
                                                  "changes, so this workload may say "
                                                  "little about them.");
    offer(chosen, FEWEST_SENTENCES, cpu_sentence(arena, comparison));

    return chosen->len > 0 ? wording_sentences(arena, chosen) : NULL;
}

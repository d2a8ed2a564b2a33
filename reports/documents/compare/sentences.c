/* Chooses the sentences that explain a verdict. A sentence is NULL if no finding supports it. */
#include "model/observed/names.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>
#include <string.h>

enum { MOST_SENTENCES = 4, MOST_COUNTERS = 2, LONGEST_QUOTE = 70 };
enum { COUNTERS_IN_A_TABLE = 4 }; /* at the least */

#define LEAST_TAIL 0.95
#define LEAST_OF_THE_CAUSE 0.2 /* for another cost to get a sentence */

/* A Gather says little without the node that it gathers. */
static const char *plan_node(Arena *arena, char **lines)
{
    const char *node = lines[0] + strspn(lines[0], " ->");
    for (char **line = lines + 1; g_str_has_prefix(node, "Gather") && *line; line++)
        if (strstr(*line, "->"))
            node = *line + strspn(*line, " ->");
    return wording_statement(arena, node, LONGEST_QUOTE);
}

/* " from X to Y" for the first line in which the plans differ, if that shows a difference. */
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
    return g_str_equal(from, to) ? "" : arena_printf(arena, " from %s to %s", from, to);
}

const char *plan_sentence(Arena *arena, const Comparison *comparison)
{
    const PlanPair *first = changed_plan(comparison);
    if (!first)
        return NULL;
    guint others = 0;
    foreach_item (const PlanPair, plan, comparison->evidence.plans)
        others += plan->changed && plan != first;
    const char *statement = comparison->evidence.plans->len > 1
                                ? wording_statement(arena, first->statement, LONGEST_QUOTE)
                                : NULL;
    return arena_printf(arena, "The plan changed%s%s%s.", first_difference(arena, first),
                        wording_clause(arena, " for ", statement),
                        others > 0 ? arena_printf(arena, "; %s changed too",
                                                  figure_count(arena, others, "other plan"))
                                   : "");
}

/* A commit or a patch can change a default, and then no function is to blame. */
const char *unasked_settings_sentence(Arena *arena, const Comparison *comparison)
{
    GPtrArray *names = arena_list(arena);
    const SetupRow *last = NULL;
    foreach_item (const SetupRow, row, comparison->evidence.setup) {
        if (!row->unasked || !g_str_has_prefix(row->name, PREFIX_SETTING))
            continue;
        g_ptr_array_add(names, (char *)row->name + strlen(PREFIX_SETTING));
        last = row;
    }
    if (!last)
        return NULL;
    if (names->len > 1)
        return arena_printf(arena, "The settings %s changed too.", wording_names(arena, names));
    return arena_printf(arena, "The setting %s changed too, from %s to %s.",
                        wording_names(arena, names),
                        wording_statement(arena, last->base, LONGEST_QUOTE),
                        wording_statement(arena, last->new, LONGEST_QUOTE));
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

static const char *largest_part_is(Arena *arena, const Comparison *comparison, BudgetPart part,
                                   IntervalsAre where)
{
    if (where == INTERVALS_IN_TABLES)
        return "The largest part of the change is";
    return arena_printf(arena, "The largest part of the change, %s of tps, is",
                        figure_points(arena, comparison->budget.parts[part]));
}

static const char *part_sentence(Arena *arena, const Comparison *comparison, BudgetPart part,
                                 IntervalsAre where)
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
    return arena_printf(arena, "%s %s.", largest_part_is(arena, comparison, part, where),
                        what[part]);
}

static const char *parallelism_sentence(Arena *arena, const Comparison *comparison,
                                        IntervalsAre where)
{
    foreach_ptr (const CostRow, role, comparison->profile.roles)
        if (role->significant && (g_str_equal(role->name, ROLE_PARALLEL_WORKER) ||
                                  g_str_equal(role->name, ROLE_IO_WORKER)))
            return arena_printf(
                arena, "%s parallelism: %ss used %.0f%% of the CPU time on base and %.0f%% on new.",
                largest_part_is(arena, comparison, BUDGET_PARALLELISM, where), role->name,
                role->base_pct, role->new_pct);
    return NULL;
}

static const char *cost_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where)
{
    BudgetPart part = largest_part(comparison);
    const CostRow *wait = first_finding_with_verdict(comparison, comparison->profile.waits);
    const CostRow *function = leading_function(comparison);
    bool wait_is_larger =
        wait && (!function || fabs(wait->delta_us.value) > fabs(function->delta_us.value));

    const char *sentence = NULL;
    if (part == BUDGET_WAITS || (part == BUDGET_PARTS && wait_is_larger))
        sentence = wait_sentence(arena, comparison, where);
    else if (part == BUDGET_FUNCTIONS || part == BUDGET_PARTS)
        sentence = diffuse_change_dominates(comparison)
                       ? diffuse_change_sentence(arena, comparison, where)
                       : function_sentence(arena, comparison, function, where);
    else if (part == BUDGET_CLIENT)
        sentence = function_sentence(arena, comparison, first_finding_of_client(comparison), where);
    else if (part == BUDGET_PARALLELISM)
        sentence = parallelism_sentence(arena, comparison, where);
    return sentence ? sentence : part_sentence(arena, comparison, part, where);
}

static const char *counter_sentence(Arena *arena, const Comparison *comparison,
                                    const QuantityResult *row, IntervalsAre where)
{
    const char *label = row->quantity->label;
    return arena_printf(
        arena, "%c%s%s %s from %s to %s%s.", g_ascii_toupper(*label), label + 1,
        wording_clause(arena, " per ", row->quantity->is_level ? NULL : comparison->labels.per),
        wording_rose_or_fell(row->delta.value), figure_level(arena, row->change.base, row->delta),
        figure_level(arena, row->change.new, row->delta),
        where == INTERVALS_IN_TABLES
            ? ""
            : arena_printf(arena, " (%s)", figure_delta(arena, row->delta)));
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
    return arena_printf(arena, "The slowest %ss got slower: %s latency %s.", comparison->labels.per,
                        tail->quantity->name, figure_ratio(arena, tail->change.pct));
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
    if (!estimate_excludes_zero(cpu.pct))
        return NULL;
    return arena_printf(arena, "The server's CPU time per %s changed by %s.",
                        comparison->labels.per, figure_ratio(arena, cpu.pct));
}

static bool has_changed(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
}

/* Less memory is no part of the story of a slowdown. More of it is always news. */
static const char *relevant_peak_sentence(Arena *arena, const Comparison *comparison)
{
    bool rose = quantity_result_rose(comparison_result(comparison, QUANTITY_MEMORY));
    return rose || comparison->verdict != VERDICT_SLOWER ? peak_sentence(arena, comparison) : NULL;
}

/* Whether a cost is large beside the largest function and the largest wait. */
static bool is_major(const Comparison *comparison, const CostRow *row)
{
    const CostRow *largest[] = {leading_function(comparison),
                                first_finding(comparison->profile.waits)};
    for (size_t i = 0; row && i < G_N_ELEMENTS(largest); i++)
        if (largest[i] &&
            fabs(row->delta_us.value) < LEAST_OF_THE_CAUSE * fabs(largest[i]->delta_us.value))
            return false;
    return row && worth_a_mention(comparison, row->delta_us.value);
}

/* Takes a sentence that is new. Returns whether the list has it now. */
static bool offer(GPtrArray *chosen, const char *sentence)
{
    if (sentence && !g_ptr_array_find_with_equal_func(chosen, sentence, g_str_equal, NULL))
        g_ptr_array_add(chosen, (char *)sentence);
    return sentence != NULL;
}

/* The findings that can stand as the cause, the likeliest first. */
static void offer_causes(Arena *arena, const Comparison *comparison, IntervalsAre where,
                         GPtrArray *chosen)
{
    offer(chosen, leak_sentence(arena, comparison));
    offer(chosen, drift_sentence(arena, comparison));
    bool has_new_plan = offer(chosen, plan_sentence(arena, comparison));
    if (!has_changed(comparison) || quantity_is_memory(comparison->metric.quantity))
        offer(chosen, relevant_peak_sentence(arena, comparison));
    /* The functions of a new plan's nodes are its consequence, unless a patch is in them. */
    const CostRow *function = leading_function(comparison);
    if (!has_new_plan || !has_changed(comparison) || (function && function->patched) ||
        largest_part(comparison) != BUDGET_FUNCTIONS)
        offer(chosen, cost_sentence(arena, comparison, where));
}

/* A function, and then whether it is called more often or got dearer. */
static void offer_function(Arena *arena, const Comparison *comparison, const CostRow *row,
                           IntervalsAre where, GPtrArray *chosen)
{
    const char *sentence = function_sentence(arena, comparison, row, where);
    guint position = 0;
    if (!offer(chosen, sentence) || row->move)
        return;
    g_ptr_array_find_with_equal_func(chosen, sentence, g_str_equal, &position);
    const char *calls = calls_sentence(arena, comparison, row);
    if (calls)
        g_ptr_array_insert(chosen, (int)position + 1, (char *)calls);
}

/* No function's row shows this cost, unless the clients were profiled. */
static const char *client_sentence(Arena *arena, const Comparison *comparison)
{
    const Estimate *parts = comparison->budget.parts;
    if (largest_part(comparison) != BUDGET_FUNCTIONS || first_finding_of_client(comparison) ||
        !estimate_excludes_zero(parts[BUDGET_CLIENT]) ||
        parts[BUDGET_CLIENT].value / parts[BUDGET_FUNCTIONS].value < LEAST_OF_THE_CAUSE)
        return NULL;
    return arena_printf(arena, "Time in the client %s too.",
                        wording_rose_or_fell(-parts[BUDGET_CLIENT].value));
}

static void offer_counters(Arena *arena, const Comparison *comparison, IntervalsAre where,
                           GPtrArray *chosen)
{
    guint counters = 0;
    foreach_item (const QuantityResult, row, comparison->results[FAMILY_COUNTER]) {
        if (!counter_worth_a_mention(comparison, row) || counters++ >= MOST_COUNTERS)
            continue;
        /* The first sentence is read as the cause, and here nothing has one. */
        if (chosen->len == 0 && !has_changed(comparison))
            offer(chosen, no_function_sentence(arena, comparison));
        bool is_in_a_table = foreach_index(row) < COUNTERS_IN_A_TABLE;
        offer(chosen, counter_sentence(arena, comparison, row,
                                       is_in_a_table ? where : INTERVALS_IN_SENTENCES));
    }
}

static void offer_details(Arena *arena, const Comparison *comparison, IntervalsAre where,
                          GPtrArray *chosen)
{
    if (has_changed(comparison))
        offer(chosen, unasked_settings_sentence(arena, comparison));
    offer(chosen, relevant_peak_sentence(arena, comparison));
    offer(chosen, tail_sentence(arena, comparison));
    if (!changed_plan(comparison))
        offer(chosen, kernel_sentence(arena, comparison, where));
    offer(chosen, move_sentence(arena, comparison));
    offer(chosen, live_sentence(arena, comparison));
    offer(chosen, client_sentence(arena, comparison));
    offer_counters(arena, comparison, where, chosen);
    const CostRow *function = leading_function(comparison);
    if (is_major(comparison, function) && (!changed_plan(comparison) || function->patched))
        offer_function(arena, comparison, function, where, chosen);
    if (is_major(comparison, first_finding_with_verdict(comparison, comparison->profile.waits)))
        offer(chosen, wait_sentence(arena, comparison, where));
    if (comparison->counts_were_asked_for && !function)
        offer_function(arena, comparison->counts,
                       first_finding(comparison->counts->profile.functions), where, chosen);
}

static const char *unsampled_sentence(const Comparison *comparison)
{
    if (!comparison->evidence.patch_unsampled)
        return NULL;
    return comparison_is_counted(comparison)
               ? "The functions that the patch changes never ran, so this workload says nothing "
                 "about them."
               : "No sample fell in the functions that the patch changes, so this workload may say "
                 "little about them.";
}

const char *sentences_lead(Arena *arena, const Comparison *comparison, IntervalsAre where)
{
    if (comparison->method.rounds == 0)
        return NULL;
    if (comparison_is_withheld(comparison))
        return arena_printf(arena, "%s For a verdict all the same, add %s.",
                            wording_sentences(arena, comparison->different_work),
                            document_code(arena, "--allow-different-work"));
    GPtrArray *chosen = arena_list(arena);
    if (comparison->same_code)
        offer(chosen, "The two sources build the same code.");
    if (comparison->different_work->len > 0)
        offer(chosen, wording_clause(arena, "The sides did different work. ",
                                     wording_sentences(arena, comparison->different_work)));
    offer_causes(arena, comparison, where, chosen);
    offer_details(arena, comparison, where, chosen);
    bool is_unexplained = chosen->len == 0;
    if (chosen->len < 2)
        offer(chosen, no_function_sentence(arena, comparison));
    /* A patch that was never sampled undermines the verdict, so it always has a place. */
    guint room = MOST_SENTENCES - comparison->evidence.patch_unsampled;
    g_ptr_array_set_size(chosen, (int)MIN(chosen->len, room));
    if (!offer(chosen, unsampled_sentence(comparison)) && is_unexplained)
        offer(chosen, cpu_sentence(arena, comparison));
    return chosen->len > 0 ? wording_sentences(arena, chosen) : NULL;
}

const char *sentences_explain(Arena *arena, const Comparison *comparison)
{
    return sentences_lead(arena, comparison, INTERVALS_IN_TABLES);
}

const char *sentence_of_cause(Arena *arena, const Comparison *comparison, IntervalsAre where)
{
    GPtrArray *chosen = arena_list(arena);
    if (comparison->method.rounds > 0 && comparison->different_work->len == 0)
        offer_causes(arena, comparison, where, chosen);
    return chosen->len > 0 ? chosen->pdata[0] : NULL;
}

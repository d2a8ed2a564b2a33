#include "reports/documents/wording.h"

#include "model/observed/names.h"
#include "model/util/text.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMES = 3 };

#define LEAST_OF_LARGEST 0.05 /* of the largest finding's change */
#define LEAST_OF_METRIC 0.15  /* of the metric's relative change */

void wording_append(GString *list, const char *separator, const char *item)
{
    if (item)
        g_string_append_printf(list, "%s%s", list->len > 0 ? separator : "", item);
}

void wording_printf(GString *list, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(list, list->len > 0 ? separator : "");
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}

const char *wording_sentences(Arena *arena, const GPtrArray *sentences)
{
    g_autoptr(GString) text = g_string_new(NULL);
    foreach_ptr (const char, sentence, sentences)
        wording_append(text, " ", sentence);
    return arena_string(arena, text->str);
}

const char *wording_join_labels(Arena *arena, const char *first, const char *second)
{
    return arena_printf(arena, "%s%s%s", first, *first && *second ? ", " : "", second);
}

static const char *unless_empty(Arena *arena, const GString *text)
{
    return text->len > 0 ? arena_string(arena, text->str) : NULL;
}

const char *wording_rose_or_fell(double delta)
{
    return delta > 0 ? "rose" : "fell";
}

const char *wording_worsening(const Quantity *metric, bool worse)
{
    if (!metric->is_metric)
        return worse ? "slowdown" : "speedup";
    return worse != metric->higher_is_better ? "rise" : "fall";
}

const char *wording_age(Arena *arena, const Comparison *comparison, double transactions)
{
    const char *count = figure_roughly(arena, transactions);
    return arena_printf(arena, "%s %s%s", count, comparison->labels.per,
                        g_str_equal(count, "1") ? "" : "s");
}

const char *wording_clause(Arena *arena, const char *opening, const char *rest)
{
    return rest ? arena_printf(arena, "%s%s", opening, rest) : "";
}

const char *wording_sides(Arena *arena, const Comparison *comparison)
{
    return arena_printf(arena, "%s against %s",
                        comparison->labels.new ? comparison->labels.new : "new",
                        comparison->labels.base ? comparison->labels.base : "base");
}

bool have_same_sides(const Comparison *a, const Comparison *b)
{
    return g_strcmp0(a->labels.base, b->labels.base) == 0 &&
           g_strcmp0(a->labels.new, b->labels.new) == 0;
}

const char *wording_workload(Arena *arena, const Comparison *comparison)
{
    g_autoptr(GString) text = g_string_new(comparison->labels.workload);
    for (guint i = 0; i < comparison->labels.cell->count; i++) {
        const DictEntry *factor = &comparison->labels.cell->items[i];
        const char *level = arena_printf(arena, "%s=%s", factor->name, factor->value);
        if (!strstr(text->str, level) && g_strcmp0(factor->value, comparison->labels.workload) != 0)
            wording_append(text, ", ", level);
    }
    if (comparison->labels.base_step &&
        g_strcmp0(comparison->labels.base_step, comparison->labels.new_step) == 0)
        wording_append(text, ", ", comparison->labels.base_step);
    if (comparison->labels.part_label &&
        !g_str_has_suffix(text->str, comparison->labels.part_label))
        wording_append(text, ", ", comparison->labels.part_label);
    return text->len > 0 ? arena_string(arena, text->str) : "unnamed workload";
}

DisplayUnit wording_unit(const Comparison *comparison)
{
    return comparison->labels.cost_unit ? (DisplayUnit){comparison->labels.cost_unit, 1}
                                        : time_unit_for_rows(comparison->profile.functions);
}

const char *wording_cost(const Comparison *comparison)
{
    if (!comparison->labels.cost_unit)
        return "CPU time";
    if (comparison_is_counted(comparison))
        return "Instructions";
    return comparison->labels.per ? "Cost" : "Share";
}

const char *wording_cost_by(Arena *arena, const Comparison *comparison, const char *subject)
{
    return arena_printf(arena, "%s by %s", wording_cost(comparison), subject);
}

const char *wording_measure(Arena *arena, const Comparison *comparison, DisplayUnit unit)
{
    return comparison->labels.per
               ? arena_printf(arena, "%s per %s", unit.name, comparison->labels.per)
               : "% of the profile";
}

const char *wording_cost_unit(Arena *arena, const Comparison *comparison, DisplayUnit unit)
{
    if (!comparison->labels.per)
        return "% of profile";
    return arena_printf(
        arena, "%s/%s", unit.name,
        g_str_equal(comparison->labels.per, "transaction") ? "tx" : comparison->labels.per);
}

const char *wording_marks(Arena *arena, const CostRow *row)
{
    g_autoptr(GString) marks = g_string_new(NULL);
    if (g_str_has_prefix(row->name, "[unnamed") && row->object && *row->object)
        wording_append(marks, ", ", row->object);
    if (row->presence != PRESENT_IN_BOTH && !row->move)
        wording_append(marks, ", ", row->presence == PRESENT_IN_NEW ? "new" : "vanished");
    if (row->below_cutoff)
        wording_append(marks, ", ", "below the cut-off");
    if (row->patched)
        wording_append(marks, ", ", "patched");
    if (row->move)
        wording_append(marks, ", ", "moved");
    /* Workers run what their backend would, so only other roles are worth a mark. */
    static const char *const usual[] = {ROLE_BACKEND, ROLE_PARALLEL_WORKER, ROLE_IO_WORKER, "",
                                        NULL};
    if (row->role && row->significant && !g_strv_contains(usual, row->role))
        wording_append(marks, ", ", row->role);
    return unless_empty(arena, marks);
}

const char *wording_kernel_entry(Arena *arena, const CostRow *row)
{
    bool is_call = !strchr(row->name, ' ') && !g_str_equal(row->name, KERNEL_INTERRUPTS);
    return is_call ? document_code(arena, row->name) : row->name;
}

const char *wording_shares(Arena *arena, const CostRow *row, const GArray *shares, bool in_sentence)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(shares->len, MOST_NAMES); i++) {
        const Share *share = &g_array_index(shares, Share, i);
        if (shares->len == 1 && g_strcmp0(share->name, row->name) == 0)
            continue;
        bool is_last = i + 1 == MIN(shares->len, MOST_NAMES);
        wording_printf(text, in_sentence && is_last ? " and " : ", ",
                       in_sentence ? "%s (%s%%)" : "%s %s%%", document_code(arena, share->name),
                       figure_number(arena, share->pct, 0));
    }
    return unless_empty(arena, text);
}

const char *wording_inside(Arena *arena, const CostRow *row)
{
    double pct = 0;
    foreach_item (Share, share, row->spent_in)
        pct += share->pct;
    return pct >= 50 ? wording_shares(arena, row, row->spent_in, true) : NULL;
}

const char *wording_path(Arena *arena, const CostRow *row)
{
    if (row->paths->len == 0)
        return NULL;
    const CallPath *path = row->paths->pdata[0];
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(path->functions->len, MOST_NAMES); i++)
        wording_append(text, " <- ", document_code(arena, path->functions->pdata[i]));
    if (text->len > 0)
        g_string_append_printf(text, " (%s%%)", figure_number(arena, path->pct, 0));
    return unless_empty(arena, text);
}

const char *wording_names(Arena *arena, const GPtrArray *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_NAMES); i++)
        wording_append(text, i + 1 == names->len ? " and " : ", ",
                       document_code(arena, names->pdata[i]));
    if (names->len > MOST_NAMES)
        g_string_append_printf(text, " and %u more", names->len - MOST_NAMES);
    return arena_string(arena, text->str);
}

const char *wording_statement(Arena *arena, const char *statement, int most_characters)
{
    g_autofree char *line = text_printable(statement ? statement : "?");
    if (g_utf8_strlen(g_strstrip(line), -1) <= most_characters)
        return document_code(arena, line);
    *g_utf8_offset_to_pointer(line, most_characters - 3) = '\0';
    return document_code(arena, arena_printf(arena, "%s...", line));
}

Emphasis emphasis_of_cost(bool significant, double delta)
{
    if (!significant)
        return EMPHASIS_NONE;
    return delta > 0 ? EMPHASIS_WORSE : EMPHASIS_BETTER;
}

Emphasis emphasis_of_verdict(Verdict verdict)
{
    if (verdict == VERDICT_SLOWER)
        return EMPHASIS_WORSE;
    return verdict == VERDICT_FASTER ? EMPHASIS_BETTER : EMPHASIS_NONE;
}

const CostRow *first_finding(const GPtrArray *rows)
{
    const CostRow *first = rows->len > 0 ? rows->pdata[0] : NULL;
    return first && first->significant ? first : NULL;
}

const CostRow *first_finding_of_client(const Comparison *comparison)
{
    foreach_ptr (const CostRow, row, comparison->profile.functions)
        if (row->significant && g_strcmp0(row->role, ROLE_CLIENT) == 0)
            return row;
    return NULL;
}

const PlanPair *changed_plan(const Comparison *comparison)
{
    foreach_item (const PlanPair, plan, comparison->evidence.plans)
        if (plan->changed)
            return plan;
    return NULL;
}

bool worth_a_mention(const Comparison *comparison, double delta_us)
{
    const CostRow *largest[] = {first_finding(comparison->profile.leading),
                                first_finding(comparison->profile.waits)};
    for (size_t i = 0; i < G_N_ELEMENTS(largest); i++)
        if (largest[i] && fabs(delta_us) <= LEAST_OF_LARGEST * fabs(largest[i]->delta_us.value))
            return false;
    return true;
}

bool counter_is_news(const Comparison *comparison, const QuantityResult *row)
{
    const QuantityResult *peak = comparison_result(comparison, QUANTITY_MEMORY);
    bool is_told = comparison->leak || (peak && peak->significant);
    return row->significant &&
           !(is_told && g_strcmp0(row->quantity->total, TOTAL_PEAK_MEMORY) == 0);
}

bool counter_worth_a_mention(const Comparison *comparison, const QuantityResult *row)
{
    double metric_change = fmin(fabs(comparison->metric.change.pct.value) / 100, 1);
    return counter_is_news(comparison, row) &&
           fabs(row->delta.value) >= LEAST_OF_METRIC * metric_change * fabs(row->change.base);
}

void wording_add_omission(Document *document, ShownIn shown_in, guint count, const char *noun)
{
    Arena *arena = document->arena;
    if (count > 0)
        document_printf(document, BLOCK_PARAGRAPH, shown_in, "The JSON report has %s.",
                        figure_count(arena, count, noun));
}

const char *wording_losses(Arena *arena, const DataQuality *quality, const char *last_separator)
{
    return arena_printf(
        arena, "%s, %s%s%s", figure_count(arena, quality->lost_samples, "lost sample"),
        figure_count(arena, quality->failed_transactions, "failed transaction"), last_separator,
        figure_count(arena, quality->discarded_rounds, "discarded round"));
}

/* The counters, latencies, plans, patch, set-up and quality of a comparison. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"

#include <math.h>
#include <string.h>

enum { SHORT_COUNTERS = 8, SHORT_PLANS = 3, PAGE_PLANS = 40, PAGE_LATENCIES = 100 };
enum { PAGE_PATCH_BYTES = 60000, LONGEST_STATEMENT = 300, LONGEST_SHORT_VALUE = 130 };

void evidence_add_counters(Document *document, const Comparison *comparison)
{
    if (!comparison->labels.per)
        return;
    Arena *arena = document->arena;
    TableColumn columns[] = {
        {"counter", COLUMN_TEXT},
        {arena_printf(arena, "per %s", comparison->labels.per), COLUMN_FIGURE},
        {"change", COLUMN_FIGURE},
        {0},
    };
    Block *block = document_add_table(document, IN_BOTH, "Counters", columns);
    g_autoptr(GString) zeros = g_string_new(NULL);
    foreach_item (const QuantityResult, counter, comparison->results[FAMILY_COUNTER]) {
        if (counter->change.base == 0 && counter->change.new == 0) {
            wording_append(zeros, ", ", counter->quantity->label);
            continue;
        }
        ShownIn shown_in =
            counter_is_news(comparison, counter) && foreach_index(counter) < SHORT_COUNTERS
                ? IN_BOTH
                : IN_PAGE;
        TableRow *row = table_add_row(block->table, shown_in, counter->quantity->label);
        table_row_set_difference(block->table, row, 1, counter->change.base, counter->change.new,
                                 counter->delta);
        row->marks = counter->quantity->is_level ? "level" : NULL;
        row->emphasis = counter->significant ? EMPHASIS_STRONG : EMPHASIS_NONE;
    }
    block->caption = arena_printf(
        arena, "Significant changes come first, in bold. A level is not divided by anything.%s",
        zeros->len > 0 ? arena_printf(arena, " Zero on both sides: %s.", zeros->str) : "");
}

static void add_latency_table(Document *document, const char *subject, const GArray *latencies)
{
    Arena *arena = document->arena;
    TableColumn columns[] = {
        {subject, COLUMN_TEXT}, {"latency", COLUMN_MINOR_FIGURE}, {"change", COLUMN_FIGURE}, {0}};
    Block *block = document_add_table(document, IN_PAGE,
                                      arena_printf(arena, "Latency by %s", subject), columns);
    block->table->plot = PLOT_INTERVALS;
    for (guint i = 0; i < MIN(latencies->len, PAGE_LATENCIES); i++) {
        const QuantityResult *latency = &g_array_index(latencies, QuantityResult, i);
        TableRow *row =
            table_add_row(block->table, IN_PAGE,
                          wording_statement(arena, latency->quantity->name, LONGEST_STATEMENT));
        row->fields[1] = figure_result_levels(arena, latency);
        row->fields[2] = figure_ratio(arena, latency->change.pct);
        row->plotted = latency->change.pct;
        row->emphasis = emphasis_of_cost(latency->significant, latency->change.pct.value);
    }
    if (latencies->len > PAGE_LATENCIES)
        block->caption =
            arena_printf(arena, "The JSON report has %u more.", latencies->len - PAGE_LATENCIES);
}

void evidence_add_latencies(Document *document, const Comparison *comparison)
{
    Arena *arena = document->arena;
    g_autoptr(GString) line = g_string_new(NULL);
    foreach_item (const QuantityResult, row, comparison->results[FAMILY_PERCENTILE]) {
        bool is_usual =
            g_str_equal(row->quantity->name, "p50") || g_str_equal(row->quantity->name, "p99");
        if (is_usual && isfinite(row->change.pct.value))
            wording_printf(line, "; ", "%s %s, %s", row->quantity->name,
                           figure_result_levels(arena, row), figure_ratio(arena, row->change.pct));
    }
    if (line->len > 0)
        document_printf(document, BLOCK_PARAGRAPH, IN_SHORT, "Latency: %s.", line->str);

    add_latency_table(document, "percentile", comparison->results[FAMILY_PERCENTILE]);
    if (comparison->results[FAMILY_SCRIPT]->len > 1)
        add_latency_table(document, "script", comparison->results[FAMILY_SCRIPT]);
    add_latency_table(document, "statement", comparison->results[FAMILY_STATEMENT]);
}

static void add_plan(Document *document, const PlanPair *plan, ShownIn shown_in)
{
    Arena *arena = document->arena;
    Block *block =
        document_add(document, BLOCK_PREFORMATTED, shown_in,
                     arena_printf(arena, "%s for %s", plan->changed ? "Changed plan" : "Plan",
                                  wording_statement(arena, plan->statement, LONGEST_STATEMENT)));
    const char *base = plan->base ? plan->base : "(not captured)";
    const char *new = plan->new ? plan->new : "(not captured)";
    bool alike = g_str_equal(base, new);
    block->panes[0] = (Preformatted){.title = alike ? "both sides" : "base", .text = base};
    if (!alike)
        block->panes[1] = (Preformatted){.title = "new", .text = new};
}

void evidence_add_plans(Document *document, const Comparison *comparison)
{
    guint shown = 0;
    for (int changed = true; changed >= false; changed--) {
        for (guint i = 0; i < comparison->evidence.plans->len && shown < PAGE_PLANS; i++) {
            const PlanPair *plan = &g_array_index(comparison->evidence.plans, PlanPair, i);
            if (plan->changed != changed)
                continue;
            add_plan(document, plan, changed && shown < SHORT_PLANS ? IN_BOTH : IN_PAGE);
            shown++;
        }
    }
    wording_add_omission(document, IN_PAGE, comparison->evidence.plans->len - shown, "more plan");
}

void evidence_add_patch(Document *document, const Comparison *comparison)
{
    Arena *arena = document->arena;
    size_t bytes = 0;
    guint left_out = 0;
    foreach_item (const PatchHunk, hunk, comparison->evidence.patch) {
        if (bytes + strlen(hunk->text) > PAGE_PATCH_BYTES) {
            left_out++;
            continue;
        }
        bytes += strlen(hunk->text);
        const char *title = document_code(arena, hunk->file);
        if (hunk->function)
            title = arena_printf(arena, "%s in %s", document_code(arena, hunk->function), title);
        if (hunk->function && comparison->profile.functions->len > 0)
            title = arena_printf(arena, "%s, %s", title,
                                 !comparison_is_counted(comparison)
                                     ? figure_count(arena, hunk->samples, "sample")
                                 : hunk->samples > 0 ? "which ran"
                                                     : "which never ran");
        document_add(document, BLOCK_PREFORMATTED, IN_PAGE, title)->panes[0] =
            (Preformatted){.text = hunk->text, .is_diff = true};
    }
    wording_add_omission(document, IN_PAGE, left_out, "more hunk");
}

static const char *or_none(const char *value)
{
    return value && *value ? value : "(none)";
}

void evidence_add_setup(Document *document, const Comparison *comparison)
{
    static const TableColumn differing[] = {
        {"set-up", COLUMN_TEXT}, {"base", COLUMN_TEXT}, {"new", COLUMN_TEXT}, {0}};
    static const TableColumn shared[] = {{"set-up", COLUMN_TEXT}, {"both sides", COLUMN_TEXT}, {0}};
    Table *differences = document_add_table(document, IN_BOTH, "What differs", differing)->table;
    Table *rest = document_add_table(document, IN_PAGE, "What is the same", shared)->table;
    foreach_item (const SetupRow, setup, comparison->evidence.setup) {
        /* The labels say which sources were compared, and a long value needs the page's room. */
        const char *base = or_none(setup->base);
        const char *new = or_none(setup->new);
        bool for_page = g_str_equal(setup->name, "source") || g_str_equal(setup->name, "patches") ||
                        MAX(strlen(base), strlen(new)) > LONGEST_SHORT_VALUE;
        TableRow *row = table_add_row(setup->differs ? differences : rest,
                                      for_page ? IN_PAGE : IN_BOTH, setup->name);
        row->fields[1] = base;
        row->fields[2] = new;
        row->marks = setup->unasked ? "not asked for" : NULL;
        row->emphasis = setup->unasked ? EMPHASIS_STRONG : EMPHASIS_NONE;
    }
}

static void append_if_any(Arena *arena, GString *text, gint64 count, const char *noun)
{
    if (count > 0)
        g_string_append_printf(text, ", %s", figure_count(arena, count, noun));
}

void evidence_add_quality(Document *document, const Comparison *comparison)
{
    Arena *arena = document->arena;
    const DataQuality *quality = &comparison->quality;
    g_autoptr(GString) text = g_string_new(NULL);
    if (comparison_is_counted(comparison))
        g_string_printf(text, "Quality: %s counted on each side",
                        figure_count(arena, llround(comparison->method.counted_transactions),
                                     comparison->labels.per));
    else
        g_string_printf(text, "Quality: %s, %s", figure_count(arena, quality->samples, "sample"),
                        figure_count(arena, quality->lost_samples, "lost sample"));
    g_string_append_printf(
        text, ", %s, %s", figure_count(arena, quality->failed_transactions, "failed transaction"),
        figure_count(arena, quality->discarded_rounds,
                     comparison->method.unpaired ? "discarded run" : "discarded round"));
    append_if_any(arena, text, quality->retried_transactions, "retried transaction");
    append_if_any(arena, text, quality->skipped_transactions, "skipped transaction");
    append_if_any(arena, text, quality->late_transactions, "late transaction");
    if (isfinite(quality->sampling_overhead_pct.value))
        g_string_append_printf(text, "; sampling overhead %s",
                               figure_points(arena, quality->sampling_overhead_pct));
    document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "%s.", text->str);

    if (comparison_is_counted(comparison))
        document_add(document, BLOCK_PARAGRAPH, IN_BOTH, "Counted under callgrind, and not timed.");
    else if (comparison->method.mode)
        document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "Measured in %s mode%s.",
                        comparison->method.mode,
                        wording_clause(arena, ", because ", comparison->method.mode_reason));
}

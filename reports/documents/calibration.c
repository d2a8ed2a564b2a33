/* The document of a calibration: how often the intervals held, and what they can resolve. */
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"
#include "reports/figure.h"

#include <math.h>

static const char *plain_pct(Arena *arena, Estimate pct, int decimals)
{
    if (!isfinite(pct.value))
        return "?";
    return arena_printf(arena, "%s%% [%s, %s]", figure_number(arena, pct.value, decimals),
                        figure_number(arena, pct.low, decimals),
                        figure_number(arena, pct.high, decimals));
}

static void add_lead(Document *document, const Calibration *calibration)
{
    Arena *arena = document->arena;
    if (calibration->coverage.trials == 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "The 95%% interval held the true change in %d of %s.",
                    calibration->coverage.count,
                    figure_count(arena, calibration->coverage.trials, "trial"));
    foreach_item (const DetectableChange, resolution, calibration->resolutions)
        if (foreach_index(resolution) == 0 && isfinite(resolution->tps_pct.value))
            wording_printf(text, " ", "In %s, this machine can find a change of about %s%% in tps.",
                           figure_duration(arena, resolution->seconds),
                           figure_number(arena, resolution->tps_pct.value,
                                         decimals_for_digits(resolution->tps_pct.value, 2)));
    document_add(document, BLOCK_LEAD, IN_BOTH, arena_string(arena, text->str));
}

static void add_rate(Table *table, const char *name, TrialRate rate, const char *expected)
{
    TableRow *row = table_add_row(table, IN_BOTH, name);
    row->fields[1] = arena_printf(table->arena, "%d of %d", rate.count, rate.trials);
    row->fields[2] = plain_pct(table->arena, rate.pct, 0);
    row->fields[3] = expected;
}

static void add_rates(Document *document, const Calibration *calibration)
{
    static const TableColumn columns[] = {{"trials with", COLUMN_TEXT},
                                          {"count", COLUMN_FIGURE},
                                          {"rate", COLUMN_FIGURE},
                                          {"should be", COLUMN_FIGURE},
                                          {0}};
    Table *table = document_add_table(document, IN_BOTH, "How often it was right", columns)->table;
    add_rate(table, "the truth in the interval", calibration->coverage, "95%");
    add_rate(table, "a false slower or faster", calibration->false_verdicts, "5% or less");
    add_rate(table, "a false function", calibration->false_findings, "about 1%");
}

static void add_resolutions(Document *document, const Calibration *calibration)
{
    static const TableColumn columns[] = {{"finds 4 times in 5, after", COLUMN_TEXT},
                                          {"a change in tps", COLUMN_FIGURE},
                                          {"a new cost in a function", COLUMN_FIGURE},
                                          {0}};
    Arena *arena = document->arena;
    Block *block = document_add_table(document, IN_BOTH, "The smallest changes", columns);
    block->caption = "Worked out from the spread of the rounds and the number of samples.";
    foreach_item (const DetectableChange, resolution, calibration->resolutions) {
        TableRow *row =
            table_add_row(block->table, IN_BOTH, figure_duration(arena, resolution->seconds));
        row->fields[1] = plain_pct(arena, resolution->tps_pct, 2);
        row->fields[2] = plain_pct(arena, resolution->function_pct, 2);
    }
}

static void add_trials(Document *document, const Calibration *calibration)
{
    static const TableColumn columns[] = {{"added", COLUMN_TEXT},
                                          {"truth", COLUMN_FIGURE},
                                          {"measured", COLUMN_FIGURE},
                                          {"function", COLUMN_TEXT},
                                          {0}};
    Arena *arena = document->arena;
    Table *table = document_add_table(document, IN_BOTH, "Every trial", columns)->table;
    table->plot = PLOT_INTERVALS;
    foreach_item (const CalibrationTrial, trial, calibration->trials) {
        TableRow *row = table_add_row(
            table, IN_BOTH,
            trial->added_us > 0 ? arena_printf(arena, "%g us", trial->added_us) : "nothing");
        row->fields[1] = arena_printf(arena, "%s%%", figure_signed(arena, trial->true_pct, 1));
        row->fields[2] = figure_ratio(arena, trial->measured_pct);
        row->fields[3] = trial->has_false_finding
                             ? (trial->named ? "named, and a false one" : "a false one")
                         : trial->named ? "named"
                                        : "none";
        row->marks = trial->covered ? NULL : "missed";
        row->emphasis =
            trial->covered && !trial->has_false_finding ? EMPHASIS_NONE : EMPHASIS_STRONG;
        row->plotted = trial->measured_pct;
    }
}

static void add_quality(Document *document, const GPtrArray *comparisons)
{
    Arena *arena = document->arena;
    DataQuality sum = {0};
    foreach_ptr (const Comparison, comparison, comparisons) {
        sum.lost_samples += comparison->quality.lost_samples;
        sum.failed_transactions += comparison->quality.failed_transactions;
        sum.discarded_rounds += comparison->quality.discarded_rounds;
    }
    document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "Quality: %s.",
                    wording_losses(arena, &sum, ", "));
}

Document *calibration_document(const Findings *findings)
{
    const Calibration *calibration = findings->calibration;
    Document *document = document_new();
    document->title =
        arena_printf(document->arena, "Calibration with %s: %s",
                     document_code(document->arena, calibration->build),
                     figure_count(document->arena, calibration->trials->len, "trial"));
    document_add_heading(document, IN_BOTH, 1, "calibration", document->title);
    add_lead(document, calibration);
    add_rates(document, calibration);
    add_resolutions(document, calibration);
    document_add_each(document, BLOCK_PARAGRAPH, IN_BOTH, calibration->advice);
    add_trials(document, calibration);
    add_quality(document, findings->comparisons);
    document_add_each(document, BLOCK_WARNING, IN_BOTH, findings->warnings);
    description_add(document, findings);
    return document;
}

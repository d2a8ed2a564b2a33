/* The runs of a pgbench file, or the rounds of a recording. */
#include "model/observed/histogram.h"
#include "reports/chart.h"
#include "reports/documents/record/record.h"
#include "reports/documents/wording.h"

#include <math.h>

enum { SHORT_RUNS = 40, PAGE_RUNS = 2000, LONGEST_NAME = 60, MOST_POINTS = 200, DIGITS = 4 };

static void add_count(Arena *arena, GString *text, double count, const char *what)
{
    if (count > 0)
        wording_printf(text, ", ", "%s %s", figure_number(arena, count, 0), what);
}

static const char *run_details(Arena *arena, const ImportedRun *run)
{
    g_autoptr(GString) text = g_string_new(NULL);
    wording_append(text, ", ",
                   run->script ? wording_statement(arena, run->script, LONGEST_NAME) : NULL);
    wording_append(text, ", ", run->query_mode);
    wording_append(text, ", ", run->rate_limited ? "at a fixed rate" : NULL);
    wording_append(text, ", ", run->reconnects ? "reconnecting" : NULL);
    wording_append(text, ", ",
                   isfinite(run->seconds) ? figure_duration(arena, run->seconds) : NULL);
    add_count(arena, text, run->transactions, "transactions");
    add_count(arena, text, run->failed, "failed");
    add_count(arena, text, run->retried, "retried");
    add_count(arena, text, run->skipped, "skipped");
    add_count(arena, text, run->late, "late");
    if (run->log && isfinite(run->log->min_latency_ms))
        wording_printf(text, ", ", "from %s to %s ms",
                       figure_number(arena, run->log->min_latency_ms, 3),
                       figure_number(arena, run->log->max_latency_ms, 3));
    wording_append(text, ", ", run->aborted);
    return text->len > 0 ? arena_string(arena, text->str) : NULL;
}

static TableRow *add_run(Table *table, guint position, const ImportedRun *run)
{
    Arena *arena = table->arena;
    const char *name = arena_printf(arena, "%u", position + 1);
    if (run->line > 0 && !run->log)
        name = arena_printf(arena, "%s, line %" G_GINT64_FORMAT, name, run->line);
    if (run->heading)
        name = arena_printf(arena, "%s: %s", name,
                            wording_statement(arena, run->heading, LONGEST_NAME / 2));
    TableRow *row = table_add_row(table, position < SHORT_RUNS ? IN_BOTH : IN_PAGE, name);
    row->marks = run->aborted ? "aborted" : NULL;
    row->emphasis = run->aborted ? EMPHASIS_STRONG : EMPHASIS_NONE;
    return row;
}

static const char *tps_figure(Arena *arena, const ImportedRun *run)
{
    return figure_number(arena, run->tps, MAX(decimals_for_digits(run->tps, DIGITS), 0));
}

static void add_rate_over_time(Document *document, const ImportedLog *log)
{
    const GArray *ticks = log->tick_transactions;
    if (ticks->len < 2)
        return;
    Block *block = document_add_chart(document, "tps over time", "seconds", "tps");
    block->chart->shows_zero = block->chart->is_narrow = true;
    block->caption = "The first and last stretches may be partial.";
    Series *series = chart_add_series(block->chart, NULL, SERIES_STEPS);
    guint together = (ticks->len + MOST_POINTS - 1) / MOST_POINTS;
    for (guint from = 0; from < ticks->len; from += together) {
        guint count = MIN(together, ticks->len - from);
        double tps = 0;
        for (guint i = from; i < from + count; i++)
            tps += g_array_index(ticks, double, i) / (count * log->tick_seconds);
        series_add_value(series, from * log->tick_seconds, tps);
        if (from + count == ticks->len)
            series_add_value(series, ticks->len * log->tick_seconds, tps);
    }
}

static void add_distribution(Document *document, const ImportedRun *run)
{
    const GArray *counts = run->log->histogram;
    guint first = 0;
    guint end = MIN(counts->len, HISTOGRAM_BUCKETS);
    while (first < end && !(g_array_index(counts, double, first) > 0))
        first++;
    while (end > first && !(g_array_index(counts, double, end - 1) > 0))
        end--;
    if (first == end)
        return;
    Chart *chart =
        document_add_chart(document, "Latency distribution", "latency, ms", "% at most this slow")
            ->chart;
    chart->logarithmic_x = chart->shows_zero = chart->is_narrow = true;
    Series *series = chart_add_series(chart, NULL, SERIES_STEPS);
    double pct = 0;
    for (guint i = first; i <= end; i++) {
        series_add_value(series, 1e3 * histogram_lower_seconds(i), pct);
        pct += i < end ? 100 * g_array_index(counts, double, i) / run->transactions : 0;
    }
}

void runs_add_listed(Document *document, const SingleRunReport *single_run)
{
    static const TableColumn columns[] = {
        {"run", COLUMN_TEXT},       {"tps", COLUMN_FIGURE},   {"latency, ms", COLUMN_FIGURE},
        {"clients", COLUMN_FIGURE}, {"scale", COLUMN_FIGURE}, {0}};
    static const TableColumn time_alone[] = {
        {"run", COLUMN_TEXT}, {"time, ms", COLUMN_FIGURE}, {0}};
    Arena *arena = document->arena;
    const GPtrArray *runs = single_run->runs;
    bool is_psql = runs->len > 0 && list_at(const ImportedRun, runs, 0)->program == CLIENT_PSQL;
    Table *table =
        document_add_table(document, IN_BOTH, "Runs", is_psql ? time_alone : columns)->table;
    for (guint i = 0; i < MIN(runs->len, PAGE_RUNS); i++) {
        const ImportedRun *run = runs->pdata[i];
        TableRow *row = add_run(table, i, run);
        row->detail = run_details(arena, run);
        row->fields[is_psql ? 1 : 2] = figure_number(arena, run->latency_ms, 3);
        if (is_psql)
            continue;
        row->fields[1] = tps_figure(arena, run);
        row->fields[3] = figure_number(arena, run->clients, 0);
        row->fields[4] = figure_number(arena, run->scale, 0);
    }
    wording_add_omission(document, IN_SHORT, runs->len - MIN(runs->len, SHORT_RUNS), "more run");
    wording_add_omission(document, IN_PAGE, runs->len - MIN(runs->len, PAGE_RUNS), "more run");
    const ImportedRun *only = runs->len == 1 ? runs->pdata[0] : NULL;
    if (only && only->log) {
        add_rate_over_time(document, only->log);
        add_distribution(document, only);
    }
}

void runs_add_recorded(Document *document, const SingleRunReport *single_run)
{
    static const TableColumn columns[] = {{"round", COLUMN_TEXT},
                                          {"tps", COLUMN_FIGURE},
                                          {"transactions", COLUMN_FIGURE},
                                          {"seconds", COLUMN_FIGURE},
                                          {0}};
    Arena *arena = document->arena;
    Table *table = document_add_table(document, IN_PAGE, "Rounds", columns)->table;
    for (guint i = 0; single_run->runs->len > 1 && i < MIN(single_run->runs->len, PAGE_RUNS); i++) {
        const ImportedRun *run = single_run->runs->pdata[i];
        TableRow *row = add_run(table, i, run);
        row->shown_in = IN_PAGE;
        row->fields[1] = tps_figure(arena, run);
        row->fields[2] = figure_number(arena, run->transactions, 0);
        row->fields[3] = figure_number(arena, run->seconds, 1);
    }
}

#include "collector/workload/driver/latencies.h"

#include "collector/workload/clock.h"
#include "model/observed/histogram.h"
#include "model/observed/names.h"
#include "model/util/text.h"

#include <math.h>

#define LABEL_CHARACTERS 100

typedef struct {
    gint64 count;
    gint64 ns;
} LatencySum;

struct Latencies {
    const Program *program;
    gint64 tick_ns;
    gint64 origin_ns; /* when the timed load would have begun, had it never paused */
    gint64 latency_ns;
    gint64 longest_ns;
    gint64 think_ns;
    gint64 retried;
    gint64 skipped;
    gint64 late;
    gint64 rows;
    GArray *scripts; /* scripts, statements and ticks hold LatencySum */
    GArray *statements;
    GArray *ticks;
    bool sampled; /* the present slice is */
    gint64 histogram[HISTOGRAM_BUCKETS];
    gint64 unsampled_histogram[HISTOGRAM_BUCKETS];
};

Latencies *latencies_new(Arena *arena, const Program *program, double tick_seconds)
{
    Latencies *latencies = arena_make(arena, Latencies);
    latencies->program = program;
    latencies->tick_ns = llround(tick_seconds * NS_PER_SECOND);
    latencies->scripts = arena_array(arena, sizeof(LatencySum));
    latencies->statements = arena_array(arena, sizeof(LatencySum));
    latencies->ticks = arena_array(arena, sizeof(LatencySum));
    return latencies;
}

void latencies_continue(Latencies *latencies, gint64 start_ns, double timed_seconds, bool sampled)
{
    latencies->sampled = sampled;
    latencies->origin_ns = start_ns - llround(timed_seconds * NS_PER_SECOND);
}

static void count(GArray *totals, guint index, gint64 ns)
{
    if (index >= totals->len)
        g_array_set_size(totals, index + 1);
    LatencySum *total = &g_array_index(totals, LatencySum, index);
    total->count++;
    total->ns += ns;
}

void latencies_add_transaction(Latencies *latencies, const Transaction *transaction)
{
    latencies->think_ns += transaction->think_ns;
    latencies->retried += transaction->tries > 1;
    latencies->skipped += transaction->ending == ENDING_SKIPPED;
    if (transaction->ending != ENDING_SUCCEEDED)
        return;
    gint64 ns = transaction->ended_ns - transaction->began_ns;
    latencies->late += transaction->late;
    latencies->rows += transaction->rows;
    latencies->latency_ns += ns;
    latencies->longest_ns = MAX(latencies->longest_ns, ns);
    latencies->histogram[histogram_bucket(ns)]++;
    latencies->unsampled_histogram[histogram_bucket(ns)] += !latencies->sampled;
    count(latencies->scripts, transaction->script, ns);
    count(latencies->ticks, (transaction->ended_ns - latencies->origin_ns) / latencies->tick_ns,
          ns);
}

void latencies_add_statement(Latencies *latencies, const Statement *statement, gint64 ns)
{
    count(latencies->statements, statement->index, ns);
}

char *statement_label(const Program *program, const Statement *statement)
{
    g_autofree char *printable = text_printable(statement->text);
    GString *label = g_string_new(NULL);
    g_string_printf(label, "%s:%d", program_script_name(program, statement->script),
                    statement->line);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    char **word = words;
    for (; *word && label->len + strlen(*word) < LABEL_CHARACTERS; word++)
        if (**word)
            g_string_append_printf(label, " %s", *word);
    if (*word)
        g_string_append(label, " ...");
    return g_string_free(label, FALSE);
}

static void report_total(Span *span, const char *count_prefix, const char *seconds_prefix,
                         const char *name, LatencySum total)
{
    if (total.count == 0)
        return;
    g_autofree char *count_metric = g_strconcat(count_prefix, name, NULL);
    g_autofree char *seconds_metric = g_strconcat(seconds_prefix, name, NULL);
    span_add(span, count_metric, total.count);
    span_add(span, seconds_metric, total.ns / 1e9);
}

static void report_program(const Latencies *latencies, Span *span)
{
    for (guint i = 0; i < latencies->scripts->len; i++)
        report_total(span, PREFIX_SCRIPT_COUNT, PREFIX_SCRIPT_SECONDS,
                     program_script_name(latencies->program, i),
                     g_array_index(latencies->scripts, LatencySum, i));
    for (guint i = 0; i < latencies->statements->len; i++) {
        g_autofree char *label =
            statement_label(latencies->program, program_statements(latencies->program)->pdata[i]);
        report_total(span, PREFIX_STATEMENT_COUNT, PREFIX_STATEMENT_SECONDS, label,
                     g_array_index(latencies->statements, LatencySum, i));
    }
}

static double *series_of_length(Span *span, const char *name, guint length)
{
    return (double *)g_array_set_size(span_series(span, name), length)->data;
}

/* What is left over at the end joins the last tick, since a sliver's rate would be wild. */
static void report_ticks(const Latencies *latencies, double timed_seconds, Span *span)
{
    double tick_seconds = latencies->tick_ns / 1e9;
    guint last = MAX(1, (guint)(timed_seconds / tick_seconds)) - 1;
    double *seconds = series_of_length(span, SERIES_TICK_SECONDS, last + 1);
    double *transactions = series_of_length(span, SERIES_TICK_TRANSACTIONS, last + 1);
    double *latency = series_of_length(span, SERIES_TICK_LATENCY, last + 1);
    for (guint i = 0; i <= last; i++)
        seconds[i] = i < last ? tick_seconds : timed_seconds - last * tick_seconds;
    for (guint i = 0; i < latencies->ticks->len; i++) {
        LatencySum tick = g_array_index(latencies->ticks, LatencySum, i);
        transactions[MIN(i, last)] += tick.count;
        latency[MIN(i, last)] += tick.ns / 1e9;
    }
}

static void report_histogram(const gint64 *counts, const char *name, Span *span)
{
    double *histogram = series_of_length(span, name, HISTOGRAM_BUCKETS);
    for (guint i = 0; i < HISTOGRAM_BUCKETS; i++)
        histogram[i] += counts[i];
}

void latencies_report(Latencies *latencies, double timed_seconds, Span *span)
{
    span_add(span, TOTAL_LATENCY, latencies->latency_ns / 1e9);
    span_add(span, TOTAL_THINK, latencies->think_ns / 1e9);
    span_add(span, TOTAL_RETRIED, latencies->retried);
    span_add(span, TOTAL_SKIPPED, latencies->skipped);
    span_add(span, TOTAL_LATE, latencies->late);
    span_raise(span, TOTAL_LATENCY_MAX, latencies->longest_ns / 1e9);
    report_histogram(latencies->histogram, SERIES_LATENCY, span);
    report_histogram(latencies->unsampled_histogram, SERIES_UNSAMPLED_LATENCY, span);
    report_ticks(latencies, timed_seconds, span);
    if (latencies->program) {
        span_add(span, TOTAL_ROWS_DELIVERED, latencies->rows);
        report_program(latencies, span);
    }
    *latencies = (Latencies){.program = latencies->program,
                             .tick_ns = latencies->tick_ns,
                             .scripts = g_array_set_size(latencies->scripts, 0),
                             .statements = g_array_set_size(latencies->statements, 0),
                             .ticks = g_array_set_size(latencies->ticks, 0)};
}

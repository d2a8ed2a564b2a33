/*
 * A client such as sysbench runs for a fixed time, and says how much it did. While a round lasts,
 * each run of its command is one transaction. At the end the client's own take their place.
 */
#include "engine/round/side.h"

#include "model/observed/names.h"
#include "model/util/regex.h"

#include <math.h>

/* No result holds these. */
#define SAID "said/"
#define SAID_RUNS SAID "runs"

static const char *const said_totals[] = {TOTAL_TRANSACTIONS, TOTAL_SECONDS, TOTAL_LATENCY,
                                          TOTAL_LOAD_TRANSACTIONS};

void client_figures_add(Span *span, Turn turn, const SliceOutcome *outcome)
{
    if (outcome->client.transactions == 0)
        return;
    span_add(span, SAID TOTAL_LOAD_TRANSACTIONS, outcome->client.transactions);
    if (!turn.slice.timed)
        return;
    span_add(span, SAID_RUNS, (double)outcome->succeeded);
    span_add(span, SAID TOTAL_TRANSACTIONS, outcome->client.transactions);
    span_add(span, SAID TOTAL_SECONDS, outcome->client.seconds);
    span_add(span, SAID TOTAL_LATENCY, outcome->client.latency_seconds);
    span_raise(span, TOTAL_CLIENT_FIXED_RATE, outcome->client.has_fixed_rate);
}

double client_figures_load(const Span *span)
{
    double said = span_value(span, SAID TOTAL_LOAD_TRANSACTIONS);
    return isnan(said) ? span_value_or_zero(span, TOTAL_LOAD_TRANSACTIONS) : said;
}

static void replace(Span *span, const char *name, double value)
{
    span_remove(span, name);
    if (isfinite(value))
        span_add(span, name, value);
}

static void count_clients_transactions(Span *span, double runs)
{
    double each = span_value(span, SAID TOTAL_TRANSACTIONS) / runs;
    g_autoptr(GPtrArray) names = span_names(span, "");
    foreach_ptr (const char, name, names)
        if (text_matches(name, "^(\\w+_)?transactions(/|$)"))
            replace(span, name, each * span_value(span, name));
    for (size_t i = 0; i < G_N_ELEMENTS(said_totals); i++) {
        g_autofree char *said = g_strconcat(SAID, said_totals[i], NULL);
        replace(span, said_totals[i], span_value(span, said));
    }
    /* These describe the runs. */
    span_remove(span, TOTAL_LATENCY_MAX);
    span_remove(span, TOTAL_UNSAMPLED_TRANSACTIONS);
    span_remove(span, TOTAL_SAMPLING_COST);
    g_hash_table_remove_all(span->series);
    span_add(span, TOTAL_CLIENT_RUNS, runs);
}

void client_figures_apply(const RoundSide *side)
{
    foreach_ptr (Span, span, side->run->spans) {
        double runs = span_value(span, TOTAL_TRANSACTIONS);
        if (fabs(span_value(span, SAID_RUNS) - runs) < 1e-6 * runs)
            count_clients_transactions(span, runs);
        g_autoptr(GPtrArray) names = span_names(span, SAID);
        foreach_ptr (const char, name, names)
            span_remove(span, name);
    }
}

#include "analyzer/work.h"

#include "model/equality.h"
#include "model/metrics.h"
#include "model/step.h"

#include <math.h>

#define LEAST_RELATIVE_CHANGE 0.01
/* A command has a fixed time if its count of transactions varies this much more than its time. */
#define FIXED_TIME_RATIO 3
#define FIXED_TIME_LEAST_SPREAD 5 /* transactions; autovacuum adds a few to any run */

#define SERVER_TRANSACTIONS PREFIX_COUNTER "server_transactions"

typedef enum { OF_ANY, OF_SCRIPTS, OF_COMMANDS } Applies;

typedef struct {
    const char *name;
    const char *label;
    const char *metric;
    const char *divisor;
    double least_change;
    Applies applies;
    bool counts_every_try;
} WorkKind;

static const WorkKind kinds[] = {
    {"rows_delivered", "rows delivered", METRIC_ROWS_DELIVERED, METRIC_TRANSACTIONS, 0.001,
     OF_SCRIPTS, false},
    {"rows_changed", "rows changed", PREFIX_COUNTER "rows_changed", METRIC_LOAD_TRANSACTIONS, 0.001,
     OF_ANY, true},
    {"failures", "failures", METRIC_FAILED, METRIC_TRANSACTIONS, 0.01, OF_SCRIPTS, false},
    {"skips", "skipped transactions", METRIC_SKIPPED, METRIC_TRANSACTIONS, 0.01, OF_SCRIPTS, false},
    {"caught_errors", "errors caught within the server", METRIC_CAUGHT_ERRORS, METRIC_INSPECTED,
     0.01, OF_SCRIPTS, true},
    {"server_errors", "errors in the server's log", METRIC_LOGGED_ERRORS, METRIC_LOAD_TRANSACTIONS,
     0.01, OF_COMMANDS, true},
    {"server_transactions", "transactions", SERVER_TRANSACTIONS, METRIC_LOAD_TRANSACTIONS,
     2 * FIXED_TIME_LEAST_SPREAD, OF_COMMANDS, true},
};

static bool applies(const Pairing *pairing, const WorkKind *kind)
{
    return kind->applies == OF_ANY || (kind->applies == OF_COMMANDS) == work_is_a_command(pairing);
}

bool work_is_a_command(const Pairing *pairing)
{
    const Workload *workload = &pairing->cells[BASE]->workload;
    const Step *step = step_at(workload, pairing->steps[BASE]);
    return step ? step->command != NULL : workload->command != NULL;
}

static bool should_be_the_same(const Pairing *pairing)
{
    return pairing->steps[BASE] == pairing->steps[NEW] &&
           workloads_ask_for_the_same_work(&pairing->cells[BASE]->workload,
                                           &pairing->cells[NEW]->workload);
}

/* A background script runs by the clock, so its share of each transaction follows the speed. */
static bool is_blurred(const Pairing *pairing, const WorkKind *kind)
{
    return pairing->cells[BASE]->workload.background->len > 0 &&
           g_str_has_prefix(kind->metric, PREFIX_COUNTER);
}

/* A try that is rolled back is a cost, and its rows count all the same. */
static double retried_share(const Pairing *pairing)
{
    double most = 0;
    for (Side side = BASE; side < SIDES; side++)
        most = fmax(most, pairing_sum(pairing, side, METRIC_RETRIED) /
                              pairing_sum(pairing, side, METRIC_TRANSACTIONS));
    return most;
}

/* Its `delta` is unknown if the kind was not measured. */
static CounterRow measure(const Pairing *pairing, const WorkKind *kind)
{
    g_autofree Figures *figures = figures_of(pairing, 1, kind->metric, kind->divisor);
    CounterRow row = {.name = kind->name,
                      .label = kind->label,
                      .base = figures_mean(figures, BASE),
                      .new = figures_mean(figures, NEW),
                      .delta = mean_interval(figures_difference(figures), pairing->looks)};
    double slack =
        LEAST_RELATIVE_CHANGE + (kind->counts_every_try ? 2 * retried_share(pairing) : 0);
    row.significant =
        !is_blurred(pairing, kind) && estimate_excludes_zero(row.delta) &&
        fabs(row.delta.value) >= fmax(kind->least_change, slack * fmin(row.base, row.new));
    return row;
}

/* Over both sides' rounds together. */
static Mean pooled(const Pairing *pairing, const char *metric, const char *divisor)
{
    g_autofree Figures *figures = figures_of(pairing, 1, metric, divisor);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (Side side = BASE; side < SIDES; side++)
        for (guint i = 0; i < pairing_count(pairing, side); i++)
            g_array_append_vals(values, &figures->rounds[i][side], 1);
    return mean_of((double *)values->data, values->len);
}

/* Such as pgbench -T, whose time would be the same on any build. */
static const char *describe_fixed_time(Arena *arena, const Pairing *pairing)
{
    if (!work_is_a_command(pairing) || !should_be_the_same(pairing) ||
        pairing->cells[BASE]->workload.background->len > 0)
        return NULL;
    Mean work = pooled(pairing, SERVER_TRANSACTIONS, METRIC_LOAD_TRANSACTIONS);
    Mean time = pooled(pairing, METRIC_SECONDS, METRIC_TRANSACTIONS);
    double spread = work.standard_error * sqrt(work.count);
    if (!(spread > FIXED_TIME_LEAST_SPREAD &&
          work.standard_error / work.value > FIXED_TIME_RATIO * time.standard_error / time.value))
        return NULL;
    return arena_printf(arena,
                        "The command runs for a fixed time, about %.3g s, in which it makes %.0f "
                        "transactions, give or take %.0f. Give it a fixed amount of work instead.",
                        time.value, work.value, spread);
}

static const char *describe(Arena *arena, const Pairing *pairing, const CounterRow *row)
{
    return arena_printf(arena, "%c%s per %s: %.6g on base and %.6g on new (%+.3g ±%.2g).",
                        g_ascii_toupper(row->label[0]), row->label + 1,
                        work_is_a_command(pairing) ? "run" : "transaction",
                        round(1e3 * row->base) / 1e3, round(1e3 * row->new) / 1e3, row->delta.value,
                        row->delta.half_width);
}

/* `counters` may be NULL. */
static void compare_work(Arena *arena, const Pairing *pairing, GPtrArray *sentences,
                         GArray *counters)
{
    const char *fixed_time = describe_fixed_time(arena, pairing);
    if (fixed_time)
        g_ptr_array_add(sentences, (char *)fixed_time);
    guint differing = 0;
    for (const WorkKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        CounterRow row = measure(pairing, kind);
        if (!applies(pairing, kind) || !isfinite(row.delta.value))
            continue;
        if (row.significant && should_be_the_same(pairing) && !fixed_time)
            g_ptr_array_add(sentences, (char *)describe(arena, pairing, &row));
        if (counters)
            g_array_insert_vals(counters, row.significant ? differing++ : counters->len, &row, 1);
    }
}

bool work_differs(const Pairing *pairing)
{
    if (pairing->spec->allow_different_work)
        return false;
    g_autoptr(Arena) scratch = arena_new();
    GPtrArray *sentences = arena_list(scratch);
    compare_work(scratch, pairing, sentences, NULL);
    return sentences->len > 0;
}

void work_find(Arena *arena, const Pairing *pairing, Comparison *comparison)
{
    if (pairing->basis == BASIS_SHARES)
        return;
    compare_work(arena, pairing, comparison->different_work, comparison->counters);
    comparison->verdict_withheld =
        comparison->different_work->len > 0 && !pairing->spec->allow_different_work;
    if (comparison->verdict_withheld)
        comparison->verdict = VERDICT_UNDECIDED;
}

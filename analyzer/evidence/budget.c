#include "analyzer/evidence/budget.h"

#include "analyzer/stats/estimator.h"
#include "analyzer/stats/stalls.h"
#include "model/observed/names.h"
#include "model/observed/waits.h"
#include "model/step.h"
#include "model/util/cpu_list.h"

#include <math.h>

/* With less of the CPU time in workers, a change in the factor is not parallelism. */
#define LEAST_WORKERS_SHARE 0.02

/* One side's latency in one round, and its parts, in microseconds per transaction. */
typedef struct {
    double latency;
    double server_cpu; /* of backends and workers, and of helpers as far as they displace them */
    double driver_cpu; /* if it competes with the backends; else 0 */
    double queueing_factor; /* latency per microsecond of server and driver CPU: k in the README */
    double client;          /* `client` and `waits` leave out what queueing_factor covers */
    double waits;
    double slice_ends;

    double workers_share;    /* of `server_cpu` */
    double kept_for_workers; /* the share of the waits for workers that is left in `waits` */
    double kept_of_all;      /* the share of all waits that is left in `waits` */
} LatencyParts;

static bool shares_cpus(const Round *round)
{
    return g_strcmp0(dict_get(round->facts, FACT_SHARED_CPUS), "yes") == 0;
}

/* How often a helper that wakes finds no idle CPU, and so takes one from the clients. */
static double crowding(const PairedRound *round)
{
    const char *list = dict_get(round->round->facts, FACT_SERVER_CPUS);
    cpu_set_t set;
    int cpus = list && cpu_list_parse(list, &set, NULL) ? CPU_COUNT(&set) : 0;
    /* Only the applier runs on those while it applies a backlog. */
    if (step_part(round->spans[NEW]->step) == PART_BACKLOG)
        return 0;
    double mean = 0;
    for (Side side = BASE; side < SIDES && cpus > 0; side++) {
        const Span *span = round->spans[side];
        double runnable =
            span_value_or_zero(span, TOTAL_BACKEND_CPU) +
            span_value_or_zero(span, TOTAL_BACKEND_QUEUE) +
            span_value_or_zero(span, TOTAL_WORKER_CPU) +
            (shares_cpus(round->round) ? span_value_or_zero(span, TOTAL_DRIVER_CPU) : 0);
        mean += fmin(fmax(runnable / span_value(span, TOTAL_SECONDS) - (cpus - 1), 0), 1) / SIDES;
    }
    return mean;
}

static LatencyParts parts_of(const PairedRound *round, Side side, int clients)
{
    const Span *span = round->spans[side];
    double scale = 1e6 / span_value(span, TOTAL_TRANSACTIONS);
    double backends = scale * span_value(span, TOTAL_BACKEND_CPU);
    double workers = scale * span_value_or_zero(span, TOTAL_WORKER_CPU);
    double helpers = scale * span_value_or_zero(span, TOTAL_HELPER_CPU);
    /* A wait for workers that outlasts their CPU time is really for a disk. */
    double for_workers = scale * span_worker_wait_seconds(span);
    double on_workers_cpu = fmin(for_workers, workers);
    double all_waits = scale * span_wait_seconds(span);
    LatencyParts parts = {.latency = scale * clients * span_value(span, TOTAL_SECONDS),
                          .server_cpu = backends + workers + crowding(round) * helpers,
                          .waits = all_waits - on_workers_cpu,
                          .slice_ends = scale * span_value(span, TOTAL_IDLE),
                          .workers_share = workers / (backends + workers),
                          .kept_for_workers =
                              for_workers > 0 ? 1 - on_workers_cpu / for_workers : 1,
                          .kept_of_all = all_waits > 0 ? 1 - on_workers_cpu / all_waits : 1};
    double turn = scale * span_value(span, TOTAL_CLIENT_TURN) - parts.slice_ends;
    double queued = scale * span_value(span, TOTAL_BACKEND_QUEUE);
    parts.client = turn;
    if (shares_cpus(round->round)) {
        /* A backend that waits for its client then waits for the driver to get the same CPU. */
        parts.driver_cpu = scale * span_value(span, TOTAL_DRIVER_CPU);
        parts.client = scale * span_value_or_zero(span, TOTAL_THINK);
    }
    parts.queueing_factor = (backends + queued + on_workers_cpu + turn - parts.client) /
                            (parts.server_cpu + parts.driver_cpu);
    return parts;
}

/*
 * (a - b) / L(a, b) = log(a / b), so parts that add up to a difference, divided by this mean, add
 * up to the log ratio with no residual. It is the weight of the LMDI decomposition (Ang, 2005).
 */
static double logarithmic_mean(double a, double b)
{
    return fabs(a - b) < 1e-9 * a ? a : (a - b) / log(a / b);
}

/* `points` converts a logarithm to percent, in such a way that the mean's parts add up. */
static TpsSensitivity split_round(const PairedRound *round, int clients, double points,
                                  double split[BUDGET_PARTS])
{
    LatencyParts base = parts_of(round, BASE, clients);
    LatencyParts new = parts_of(round, NEW, clients);
    double points_per_us = -points / logarithmic_mean(base.latency, new.latency);
    double queueing_factor = (base.queueing_factor + new.queueing_factor) / 2;
    double cpu = (base.server_cpu + base.driver_cpu + new.server_cpu + new.driver_cpu) / 2;
    bool has_workers = fmax(base.workers_share, new.workers_share) >= LEAST_WORKERS_SHARE;
    split[BUDGET_FUNCTIONS] = points_per_us * queueing_factor * (new.server_cpu - base.server_cpu);
    split[BUDGET_WAITS] = points_per_us * (new.waits - base.waits);
    split[BUDGET_CLIENT] = points_per_us * (queueing_factor * (new.driver_cpu - base.driver_cpu) +
                                            new.client - base.client);
    split[has_workers ? BUDGET_PARALLELISM : BUDGET_QUEUEING] =
        points_per_us * cpu * (new.queueing_factor - base.queueing_factor);
    split[BUDGET_SLICE_ENDS] = points_per_us * (new.slice_ends - base.slice_ends);
    split[BUDGET_UNEXPLAINED] = points_per_us * (new.latency - base.latency);
    for (BudgetPart part = 0; part < BUDGET_UNEXPLAINED; part++)
        split[BUDGET_UNEXPLAINED] -= split[part];
    return (TpsSensitivity){
        .cpu = points_per_us * queueing_factor,
        .helper_cpu = points_per_us * queueing_factor * crowding(round),
        .client_cpu = shares_cpus(round->round) ? points_per_us * queueing_factor : points_per_us,
        .wait = points_per_us,
        .wait_for_workers = {points_per_us * base.kept_for_workers,
                             points_per_us * new.kept_for_workers},
        .any_wait = {points_per_us * base.kept_of_all, points_per_us * new.kept_of_all}};
}

static Estimate background_change(const Pairing *pairing)
{
    static const Quantity helper_us = {
        .total = TOTAL_HELPER_CPU, .divisor = TOTAL_TRANSACTIONS, .scale = 1e6};
    g_autofree RoundValues *helpers = round_values_of(pairing, &helper_us);
    for (guint i = 0; i < pairing->count * SIDES && !pairing->unpaired; i++)
        helpers->rounds[i / SIDES][i % SIDES] *= 1 - crowding(&pairing->rounds[i / SIDES]);
    return mean_interval(round_values_difference(helpers), pairing->interval_kind);
}

static bool tps_is_clients_over_latency(const Pairing *pairing)
{
    for (Side side = BASE; side < SIDES; side++) {
        const Workload *workload = &pairing->cells[side]->workload;
        const Step *step = step_at(workload, pairing->steps[side]);
        if (workload->rate > 0 || workload->reconnect || workload->command ||
            (step && step->kind != STEP_SQL))
            return false;
    }
    return pairing_clients(pairing, BASE) == pairing_clients(pairing, NEW);
}

TpsSensitivity *budget_find(const Pairing *pairing, Comparison *comparison)
{
    guint count = pairing->count;
    int clients = pairing_clients(pairing, BASE);
    double log_change = log1p(comparison_tps(comparison).pct.value / 100);
    double points = log_change == 0 ? 100 : comparison_tps(comparison).pct.value / log_change;

    TpsSensitivity *sensitivities = g_new0(TpsSensitivity, count + 1);
    g_autofree double *by_part = g_new0(double, BUDGET_PARTS *count + 1);
    comparison->budget.known =
        count > 0 && !pairing->unpaired && tps_is_clients_over_latency(pairing);
    g_autofree double *stalls = stalls_by_round(pairing);
    for (guint i = 0; i < count; i++) {
        double split[BUDGET_PARTS] = {0};
        sensitivities[i] = split_round(&pairing->rounds[i], clients, points, split);
        split[BUDGET_QUEUEING] += points * stalls[i]; /* which the change in tps leaves out */
        for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
            by_part[part * count + i] = split[part];
        comparison->budget.known &= isfinite(split[BUDGET_UNEXPLAINED]);
    }
    for (BudgetPart part = 0; part < BUDGET_PARTS; part++)
        comparison->budget.parts[part] =
            comparison->budget.known
                ? mean_interval(mean_of(&by_part[part * count], count), pairing->interval_kind)
                : estimate_unknown();
    for (guint i = 0; i < count && !comparison->budget.known; i++)
        sensitivities[i] = (TpsSensitivity){NAN, NAN, NAN, NAN, {NAN, NAN}, {NAN, NAN}};
    comparison->budget.background_us = background_change(pairing);
    return sensitivities;
}

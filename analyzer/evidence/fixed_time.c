#include "analyzer/evidence/work.h"

#include "model/observed/names.h"

#include <math.h>

/* A measure of how much one run of the command gets through. */
typedef struct {
    const char *counter;
    double least_deviation;     /* since autovacuum adds a little to any run */
    double least_ratio;         /* of its relative deviation to that of the time */
    bool differs_between_sides; /* even for the same work, so each side is looked at alone */
} WorkMeasure;

/* Transactions are not enough, since a loop within one statement makes none. */
static const WorkMeasure measures[] = {
    {"server_transactions", 5, 3, false},
    {"buffer_hits", 1000, 5, true},
};

typedef struct {
    double mean;
    double deviation;
} MeanAndDeviation;

/* Over the rounds of the sides from `first` to `last`. */
static MeanAndDeviation spread_of(const Pairing *pairing, const Quantity *quantity, Side first,
                                  Side last)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (Side side = first; side <= last; side++)
        for (guint i = 0; i < pairing_count(pairing, side); i++)
            g_array_append_vals(values, &(double){pairing_value(pairing, quantity, i, side)}, 1);
    Mean mean = mean_of((double *)values->data, values->len);
    return (MeanAndDeviation){mean.value, mean.standard_error * sqrt(mean.count)};
}

const char *fixed_time_describe(Arena *arena, const Pairing *pairing)
{
    static const Quantity run_seconds = {.total = TOTAL_SECONDS, .divisor = TOTAL_TRANSACTIONS};
    MeanAndDeviation time = spread_of(pairing, &run_seconds, BASE, NEW);
    double time_spread = time.deviation / time.mean;
    for (size_t i = 0; i < G_N_ELEMENTS(measures) * SIDES; i++) {
        const WorkMeasure *measure = &measures[i / SIDES];
        Side side = i % SIDES;
        bool apart = measure->differs_between_sides;
        const Quantity *counter = quantity_row(measure->counter);
        MeanAndDeviation work =
            spread_of(pairing, counter, apart ? side : BASE, apart ? side : NEW);
        if (work.deviation > measure->least_deviation &&
            work.deviation / work.mean > measure->least_ratio * time_spread)
            return arena_printf(
                arena,
                "The command runs for a fixed time, about %.3g s, in which it makes "
                "%.0f %s, give or take %.0f. Give it a fixed amount of work, or let pgbench or "
                "sysbench print its summary.",
                time.mean, work.mean, counter->label, work.deviation);
    }
    return NULL;
}

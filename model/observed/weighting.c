#include "model/observed/weighting.h"

#include "model/observed/histogram.h"
#include "model/observed/names.h"

#include <math.h>

/* With fewer unsampled transactions, all of a phase's stand for them. */
#define LEAST_UNSAMPLED 100

const char *const phase_names[] = {"steady", "after a checkpoint", "during a checkpoint",
                                   "under vacuum", NULL};

static void add_total(Span *sum, const char *name, double value, double factor)
{
    static const char *const as_measured[] = {TOTAL_LOAD_SECONDS, TOTAL_LOST_SAMPLES,
                                              TOTAL_THROTTLED, TOTAL_TRUNCATED_STACKS, NULL};
    if (g_str_equal(name, TOTAL_REPLICA_LAG) && !isnan(span_value(sum, name)))
        return; /* the steady phase's stands */
    if (g_str_has_prefix(name, PREFIX_GAUGE) || g_str_equal(name, TOTAL_LATENCY_MAX))
        span_raise(sum, name, value);
    else if (g_strv_contains(as_measured, name) || g_str_has_prefix(name, PREFIX_WAIT_SAMPLES))
        span_add(sum, name, value);
    else
        span_add(sum, name, factor * value);
}

static void add_totals(Span *sum, const Span *part, double factor)
{
    g_autoptr(GPtrArray) names = span_names(part, "");
    foreach_ptr (const char, name, names)
        add_total(sum, name, span_value(part, name), factor);
}

void span_add_totals(Span *sum, const Span *part)
{
    add_totals(sum, part, 1);
}

/* Adds the shape of `part`, as that of `count` transactions. */
static void add_histogram(GArray *sum, const GArray *part, double count)
{
    double factor = count / histogram_count(part);
    g_array_set_size(sum, MAX(sum->len, part->len));
    for (guint i = 0; i < part->len && isfinite(factor); i++)
        g_array_index(sum, double, i) += factor * g_array_index(part, double, i);
}

static void add_latencies(Span *sum, const Span *part, double count, double unsampled_share)
{
    const GArray *all = span_series_or_empty(part, SERIES_LATENCY);
    const GArray *unsampled = span_series_or_empty(part, SERIES_UNSAMPLED_LATENCY);
    add_histogram(span_series(sum, SERIES_LATENCY), all, count);
    add_histogram(span_series(sum, SERIES_UNSAMPLED_LATENCY),
                  histogram_count(unsampled) >= LEAST_UNSAMPLED ? unsampled : all,
                  unsampled_share * count);
}

static void add_profiles(Span *sum, const Span *part, double factor)
{
    foreach_ptr (const Profile, profile, part->profiles) {
        g_autoptr(GArray) entries = costs_in_order(profile->stacks);
        foreach_item (const CostEntry, entry, entries)
            profile_add(
                span_profile(sum, profile->role), entry->what,
                (SampledCost){entry->cost.samples, llround(factor * (double)entry->cost.weight)});
    }
}

static void note_phase(Span *sum, Phase phase, const Span *measured, double weight)
{
    g_autoptr(Arena) scratch = arena_new();
    const char *name = phase_names[phase];
    span_add(sum, arena_printf(scratch, PREFIX_PHASE_WEIGHT "%s", name), weight);
    span_add(sum, arena_printf(scratch, PREFIX_PHASE_SECONDS "%s", name),
             span_value(measured, TOTAL_SECONDS));
    span_add(sum, arena_printf(scratch, PREFIX_PHASE_TRANSACTIONS "%s", name),
             span_value(measured, TOTAL_TRANSACTIONS));
}

void phases_combine(Span *const spans[PHASES], const double weights[PHASES])
{
    Span *sum = spans[PHASE_STEADY];
    double steady = span_value(sum, TOTAL_TRANSACTIONS);
    double unsampled = histogram_count(span_series_or_empty(sum, SERIES_UNSAMPLED_LATENCY));
    if (!(steady > 0))
        return;
    /* Under a vacuum or a checkpoint every slice is sampled, and is slow for other reasons. */
    if (isfinite(span_sampling_cost(sum)))
        span_add(sum, TOTAL_SAMPLING_COST, span_sampling_cost(sum));
    note_phase(sum, PHASE_STEADY, sum, weights[PHASE_STEADY]);
    for (Phase phase = PHASE_STEADY + 1; phase < PHASES; phase++) {
        const Span *part = spans[phase];
        if (!part || !(span_value(part, TOTAL_TRANSACTIONS) > 0))
            continue;
        double count = steady * weights[phase] / weights[PHASE_STEADY];
        double factor = count / span_value(part, TOTAL_TRANSACTIONS);
        note_phase(sum, phase, part, weights[phase]);
        add_totals(sum, part, factor);
        add_latencies(sum, part, count, unsampled / steady);
        if (factor > 0)
            add_profiles(sum, part, factor);
    }
}

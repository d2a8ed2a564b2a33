#include "analyzer/studies/track/commit_profile.h"

#include "model/observed/names.h"
#include "model/tracking.h"

#include <math.h>

/* What one span's samples stand for. */
typedef struct {
    double transactions;
    double cpu_seconds;
    double ns_per_weight;
    bool with_kernel;
} SpanScale;

CommitProfile *commit_profile_new(Symbols *symbols)
{
    Arena *arena = arena_new();
    CommitProfile *profile = arena_make(arena, CommitProfile);
    profile->arena = arena;
    profile->self = cost_profile_new(arena, identity_in_history(arena, symbols));
    return profile;
}

void commit_profile_free(CommitProfile *profile)
{
    if (profile)
        arena_free(profile->arena);
}

void commit_profile_clear(CommitProfile *profile)
{
    g_array_set_size(profile->self->costs, 0);
    *profile = (CommitProfile){.arena = profile->arena, .self = profile->self};
}

static double server_weight(const Span *span)
{
    double weight = 0;
    foreach_ptr (const Profile, samples, span->profiles)
        if (profile_is_server_cpu(samples))
            weight += profile_weight(samples);
    return weight;
}

/* Stored profiles were scaled by this rule, so it must not change. */
static SpanScale scale_of(const Round *round, const Span *span)
{
    double stored = span_value(span, TOTAL_PROFILED_TRANSACTIONS);
    if (round_is_counted(round))
        return isnan(stored)
                   ? (SpanScale){span_value(span, TOTAL_TRANSACTIONS),
                                 span_value(span, TOTAL_INSTRUCTIONS) / 1e9, 1, false}
                   : (SpanScale){stored, span_value(span, TOTAL_PROFILED_INSTRUCTIONS) / 1e9, 1,
                                 false};
    if (!isnan(stored))
        return (SpanScale){stored, span_value(span, TOTAL_PROFILED_CPU), 1, true};
    double transactions = span_value(span, TOTAL_TRANSACTIONS);
    double cpu_seconds = span_value(span, TOTAL_SERVER_CPU);
    if (g_strcmp0(dict_get(round->facts, FACT_SAMPLING), SAMPLING_CPU_WIDE) == 0)
        return (SpanScale){transactions, cpu_seconds, 1e9 * cpu_seconds / server_weight(span),
                           true};
    /* Per-task events make the kernel's time longer, so only user time can be trusted. */
    return (SpanScale){transactions, cpu_seconds,
                       transactions / span_value(span, TOTAL_SAMPLED_TRANSACTIONS), false};
}

static bool is_usable(SpanScale scale, const Span *span)
{
    double product = scale.ns_per_weight * scale.transactions * scale.cpu_seconds;
    return span->profiles->len > 0 && product > 0 && isfinite(product);
}

void commit_profile_add(CommitProfile *profile, const PairedRound *round)
{
    const Span *const *spans = round->spans;
    SpanScale scales[] = {scale_of(round->round, spans[BASE]), scale_of(round->round, spans[NEW])};
    if (!is_usable(scales[BASE], spans[BASE]) || !is_usable(scales[NEW], spans[NEW]))
        return;
    for (Side side = BASE; side < SIDES; side++) {
        profile->transactions[side] += scales[side].transactions;
        profile->cpu_seconds[side] += scales[side].cpu_seconds;
        SampleScale scale = {.side = side, .user = scales[side].ns_per_weight};
        scale.kernel = scales[side].with_kernel ? scale.user : 0;
        foreach_ptr (const Profile, samples, spans[side]->profiles)
            if (profile_is_server_cpu(samples))
                cost_profile_add_self(profile->self, samples, scale);
    }
}

static gboolean is_needless(void *name, void *value, void *unused G_GNUC_UNUSED)
{
    static const char *const kept[] = {TOTAL_SECONDS,      TOTAL_TRANSACTIONS, TOTAL_LATENCY,
                                       TOTAL_SERVER_CPU,   TOTAL_LOAD_SECONDS, TOTAL_FAILED,
                                       TOTAL_LOST_SAMPLES, TOTAL_INSTRUCTIONS, NULL};
    return !g_str_equal(name, TOTAL_METRIC) &&
           (*(const double *)value == 0 || !g_strv_contains(kept, name));
}

static Span *span_of(const Round *round, Side side)
{
    const GPtrArray *spans = list_at(const CellRun, round->runs, side)->spans;
    return spans->len > 0 ? spans->pdata[0] : NULL;
}

void commit_profile_take_from(CommitProfile *profile, Round *round)
{
    PairedRound paired = {.round = round, .spans = {span_of(round, BASE), span_of(round, NEW)}};
    if (!paired.spans[BASE] || !paired.spans[NEW])
        return;
    if (!round->discarded)
        commit_profile_add(profile, &paired);
    for (Side side = BASE; side < SIDES; side++) {
        CellRun *run = round->runs->pdata[side];
        run->facts->count = run->plans->count = 0;
        Span *span = span_of(round, side);
        g_hash_table_foreach_remove(span->values, is_needless, NULL);
        g_hash_table_remove_all(span->series);
        g_ptr_array_set_size(span->profiles, 0);
    }
    g_ptr_array_set_size(round->excerpts, 0);
    g_ptr_array_set_size(round->hunks, 0);
}

/* A function is stored on both sides or on neither, so the cut favours none. */
void commit_profile_store_in(const CommitProfile *profile, Round *round)
{
    const GPtrArray *functions = profile->self->tree->functions;
    g_autoptr(Arena) scratch = arena_new();
    SampledCost(*sums)[SIDES] =
        arena_keep(scratch, g_malloc0_n(functions->len, sizeof *sums), g_free);
    bool is_counted = round_is_counted(round);
    double all_samples = 0;
    foreach_item (const StackCost, cost, profile->self->costs) {
        SampledCost *sum = &sums[cost->context->function_index][cost->side];
        sum->samples += cost->samples;
        sum->weight += llround(cost->value);
        all_samples += (double)cost->samples;
    }
    for (Side side = BASE; side < SIDES && all_samples > 0; side++) {
        Span *span = span_of(round, side);
        if (!span)
            continue;
        span_add(span, TOTAL_PROFILED_TRANSACTIONS, profile->transactions[side]);
        if (is_counted)
            span_add(span, TOTAL_PROFILED_INSTRUCTIONS, 1e9 * profile->cpu_seconds[side]);
        else
            span_add(span, TOTAL_PROFILED_CPU, profile->cpu_seconds[side]);
        Profile *stored = span_profile(span, ROLE_COMMIT_PROFILE);
        foreach_ptr (const Function, function, functions) {
            const SampledCost *sum = sums[foreach_index(function)];
            double samples = (double)(SIDES * MAX(sum[BASE].samples, sum[NEW].samples));
            if (sum[side].samples > 0 &&
                (is_counted || samples >= LEAST_STORED_SHARE * all_samples))
                costs_add(stored->self, function, sum[side]);
        }
    }
}

/* Finds what one sample of a comparison stands for, and so makes its CostProfiles. */
#include "analyzer/profile/cost_profile.h"

#include "model/observed/names.h"
#include "model/observed/waits.h"

#define LEAST_OWN_SCALE 0.05 /* of the backends' CPU time */

/* Processes whose CPU time the scheduler gives as one figure. */
typedef enum { OF_BACKENDS, OF_WORKERS, OF_CLIENT, OF_HELPERS } ProcessClass;

/* Microseconds per transaction. */
typedef struct {
    double user; /* for one unit of weight, as is `kernel` */
    double kernel;
    double unsampled_kernel; /* in all, where only user mode was sampled */
} CpuScale;

static bool is_blocked(const Profile *samples)
{
    return g_str_equal(samples->role, ROLE_BLOCKED);
}

static void add_weights(const Profile *samples, double *user, double *kernel)
{
    g_autoptr(GArray) entries = costs_in_order(samples->self);
    foreach_item (const CostEntry, entry, entries)
        *(function_is_in_kernel(entry->what) ? kernel : user) += (double)entry->cost.weight;
}

static ProcessClass class_of(const char *role, const Span *span)
{
    static const char *const workers[] = {ROLE_PARALLEL_WORKER, ROLE_IO_WORKER, ROLE_POSTMASTER,
                                          NULL};
    bool is_applier = g_str_equal(role, ROLE_RECOVERY) || g_str_equal(role, ROLE_APPLY_WORKER);
    if (g_str_equal(role, ROLE_BACKEND) || (is_applier && step_part(span->step) == PART_BACKLOG))
        return OF_BACKENDS;
    if (g_str_equal(role, ROLE_CLIENT))
        return OF_CLIENT;
    return g_strv_contains(workers, role) && span_value(span, TOTAL_WORKER_CPU) > 0 ? OF_WORKERS
                                                                                    : OF_HELPERS;
}

/* A class with few samples is scaled as the backends are. */
static ProcessClass class_to_scale_by(ProcessClass kind, const Span *span)
{
    double backends = span_value(span, TOTAL_BACKEND_CPU);
    bool has_workers =
        backends > 0 && span_value(span, TOTAL_WORKER_CPU) > LEAST_OWN_SCALE * backends;
    return kind == OF_CLIENT || (kind == OF_WORKERS && has_workers) ? kind : OF_BACKENDS;
}

static CpuScale scale_to_scheduler(const Span *span, const Dict *facts, ProcessClass kind)
{
    static const char *const totals[] = {TOTAL_BACKEND_CPU, TOTAL_WORKER_CPU, TOTAL_DRIVER_CPU};
    /* Backends that come and go have no CPU time of their own on record; the whole server has. */
    bool by_server = kind == OF_BACKENDS && !(span_value(span, TOTAL_BACKEND_CPU) > 0);
    double cpu_us = 1e6 * span_value(span, by_server ? TOTAL_SERVER_CPU : totals[kind]) /
                    span_value(span, TOTAL_TRANSACTIONS);
    double user = 0;
    double kernel = 0;
    foreach_ptr (const Profile, samples, span->profiles)
        if (by_server ? profile_is_server_cpu(samples) : class_of(samples->role, span) == kind)
            add_weights(samples, &user, &kernel);
    double from_ns = 1e-3 / span_value(span, TOTAL_SAMPLED_TRANSACTIONS);
    /* Cycles become time only through CPU time. Without it, they are left out. */
    bool in_cycles = g_strcmp0(dict_get(facts, FACT_EVENT), "cycles") == 0;
    if (user + kernel == 0 || !(cpu_us > 0))
        return in_cycles ? (CpuScale){0} : (CpuScale){from_ns, from_ns, 0};
    /* Per-task events make the kernel's time longer, so that is taken as what is left. */
    double left_us = cpu_us - user * from_ns;
    if (g_strcmp0(dict_get(facts, FACT_SAMPLING), SAMPLING_CPU_WIDE) == 0 || !(left_us > 0))
        return (CpuScale){cpu_us / (user + kernel), cpu_us / (user + kernel), 0};
    return kernel > 0 ? (CpuScale){from_ns, left_us / kernel, 0} : (CpuScale){from_ns, 0, left_us};
}

static CpuScale scale_of(const Pairing *pairing, guint round, Side side, ProcessClass kind)
{
    const Span *span = pairing->rounds[round].spans[side];
    const Dict *facts = pairing_round(pairing, round, side)->facts;
    /* An imported profile comes without the scheduler's figures. */
    bool imported = pairing->unpaired && !dict_get(facts, FACT_SAMPLING);
    if (pairing->basis == BASIS_TIME && !imported)
        return scale_to_scheduler(span, facts, kind);
    if (pairing->basis == BASIS_COUNTS)
        return (CpuScale){1 / span_value(span, TOTAL_TRANSACTIONS), 0, 0};
    if (pairing->basis != BASIS_SHARES) {
        double each = (pairing->basis == BASIS_TIME ? 1e-3 : 1) /
                      span_value(span, TOTAL_SAMPLED_TRANSACTIONS);
        return (CpuScale){each, each, 0};
    }
    double weight = 0;
    foreach_ptr (const Profile, samples, span->profiles)
        if (!is_blocked(samples))
            weight += profile_weight(samples);
    return (CpuScale){100 / weight, 100 / weight, 0};
}

/* Adds the samples of one run that take their scale from one class. */
static void add_class(CostProfile *profile, guint round, Side side, ProcessClass scaled_by,
                      const TpsSensitivity *sensitivity)
{
    static const char *const main_roles[] = {ROLE_BACKEND, ROLE_PARALLEL_WORKER, ROLE_CLIENT};
    static const Function whole_kernel = {.object = OBJECT_KERNEL, .name = OBJECT_KERNEL};
    const double tps_points[] = {sensitivity->cpu, sensitivity->cpu, sensitivity->client_cpu,
                                 sensitivity->helper_cpu};
    const Span *span = profile->pairing->rounds[round].spans[side];
    CpuScale scale = scale_of(profile->pairing, round, side, scaled_by);
    if (!(scale.user > 0 && scale.user < G_MAXDOUBLE))
        return;
    foreach_ptr (const Profile, samples, span->profiles) {
        ProcessClass kind = class_of(samples->role, span);
        if (!is_blocked(samples) && !g_str_equal(samples->role, ROLE_CALLS) &&
            class_to_scale_by(kind, span) == scaled_by)
            cost_profile_add_stacks(
                profile, samples,
                (SampleScale){round, side, scale.user, scale.kernel, tps_points[kind]});
    }
    if (scale.unsampled_kernel > 0 && class_to_scale_by(scaled_by, span) == scaled_by)
        cost_profile_add(profile, &whole_kernel,
                         (StackCost){.round = round,
                                     .side = side,
                                     .value = scale.unsampled_kernel,
                                     .tps_points = scale.unsampled_kernel * tps_points[scaled_by],
                                     .role = g_intern_static_string(main_roles[scaled_by])});
}

CostProfile *cost_profile_on_cpu(Arena *arena, const Pairing *pairing, Identity *identity,
                                 const TpsSensitivity *sensitivities)
{
    CostProfile *profile = cost_profile_new(arena, identity);
    profile->pairing = pairing;
    for (guint round = 0; round < pairing->count; round++)
        for (Side side = BASE; side < SIDES; side++)
            for (ProcessClass kind = OF_BACKENDS; kind < OF_HELPERS; kind++)
                add_class(profile, round, side, kind, &sensitivities[round]);
    if (pairing->basis == BASIS_TIME)
        foreach_item (const StackCost, cost, profile->costs)
            profile->known_total[cost->side] += cost->value;
    return profile;
}

static void add_blocked(CostProfile *profile, guint round, Side side, double tps_points)
{
    const Span *span = profile->pairing->rounds[round].spans[side];
    double wait_us = 1e6 * span_wait_seconds(span) / span_value(span, TOTAL_TRANSACTIONS);
    foreach_ptr (const Profile, samples, span->profiles) {
        double weight = is_blocked(samples) ? profile_weight(samples) : 0;
        if (weight > 0)
            cost_profile_add_stacks(
                profile, samples,
                (SampleScale){round, side, wait_us / weight, wait_us / weight, tps_points});
    }
}

CostProfile *cost_profile_blocked(Arena *arena, const Pairing *pairing, Identity *identity,
                                  const TpsSensitivity *sensitivities)
{
    CostProfile *profile = cost_profile_new(arena, identity);
    profile->pairing = pairing;
    for (guint round = 0; round < pairing->count && !pairing->no_waits; round++)
        for (Side side = BASE; side < SIDES; side++)
            add_blocked(profile, round, side, sensitivities[round].any_wait[side]);
    return profile;
}

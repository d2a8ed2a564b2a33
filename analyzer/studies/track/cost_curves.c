#include "analyzer/studies/track/cost_curves.h"

#include "analyzer/studies/track/commit_profile.h"

#include <math.h>

#define MOST_CURVES 500
/* A change must be this much of a transaction, and of the function. Layout alone does less. */
#define LEAST_OF_TRANSACTION 0.002
#define LEAST_OF_FUNCTION 0.1

/* What a function cost at one commit. There are millions of these, hence the floats. */
typedef struct {
    guint commit;
    float nanoseconds[SIDES];
} CommitCost;

typedef struct {
    const Function *function;
    GArray *costs; /* CommitCost, of the commits where it had samples */
    double peak;   /* its largest share */
} FunctionHistory;

/* Turns one commit's costs into shares of the CPU time of the reference's transaction. */
typedef struct {
    double share_per_ns[SIDES];
    double share_per_sample[SIDES];
} CommitScale;

struct CostCurves {
    Arena *arena;
    Symbols *symbols;
    CommitProfile *profile; /* of the latest commit */
    GArray *functions;      /* FunctionHistory, by the profile's indexes until they are fitted */
    GArray *commits;        /* CommitScale */
    bool is_counted;
    double cpu_us; /* or instructions, of the reference's transaction, summed over the commits */
};

CostCurves *cost_curves_new(Arena *arena, Symbols *symbols, bool is_counted)
{
    CostCurves *curves = arena_make(arena, CostCurves);
    *curves = (CostCurves){.arena = arena,
                           .symbols = symbols,
                           .is_counted = is_counted,
                           .profile = arena_keep(arena, commit_profile_new(symbols),
                                                 (GDestroyNotify)commit_profile_free),
                           .functions = arena_array(arena, sizeof(FunctionHistory)),
                           .commits = arena_array(arena, sizeof(CommitScale))};
    return curves;
}

static void add_cost(CostCurves *curves, const StackCost *cost)
{
    if (cost->context->function_index == curves->functions->len) {
        FunctionHistory first = {.function = cost->context->function,
                                 .costs = arena_array(curves->arena, sizeof(CommitCost))};
        g_array_append_val(curves->functions, first);
    }
    GArray *costs =
        g_array_index(curves->functions, FunctionHistory, cost->context->function_index).costs;
    guint commit = curves->commits->len;
    if (costs->len == 0 || g_array_index(costs, CommitCost, costs->len - 1).commit != commit)
        g_array_append_vals(costs, &(CommitCost){.commit = commit}, 1);
    g_array_index(costs, CommitCost, costs->len - 1).nanoseconds[cost->side] += (float)cost->value;
}

static double share_per_ns(const CommitProfile *profile, Side side)
{
    return 1e-9 * profile->transactions[BASE] / profile->transactions[side] /
           profile->cpu_seconds[BASE];
}

bool cost_curves_add(CostCurves *curves, const Pairing *pairing, gint64 *sample_count)
{
    CommitProfile *profile = curves->profile;
    commit_profile_clear(profile);
    for (guint i = 0; i < pairing->count; i++)
        commit_profile_add(profile, &pairing->rounds[i]);

    double samples[SIDES] = {0};
    double nanoseconds[SIDES] = {0};
    foreach_item (const StackCost, cost, profile->self->costs) {
        add_cost(curves, cost);
        samples[cost->side] += (double)cost->samples;
        nanoseconds[cost->side] += cost->value;
    }
    if (profile->transactions[BASE] == 0)
        return false;
    *sample_count += curves->is_counted ? 0 : as_count(samples[BASE] + samples[NEW]);
    CommitScale scale;
    for (Side side = BASE; side < SIDES; side++) {
        scale.share_per_ns[side] = share_per_ns(profile, side);
        /* A side without samples tells nothing: it is as if one stood for a whole transaction. */
        scale.share_per_sample[side] =
            samples[side] > 0 ? scale.share_per_ns[side] * nanoseconds[side] / samples[side] : 1;
    }
    g_array_append_val(curves->commits, scale);
    curves->cpu_us +=
        (curves->is_counted ? 1e9 : 1e6) * profile->cpu_seconds[BASE] / profile->transactions[BASE];
    return true;
}

static double share_of(const CostCurves *curves, const CommitCost *cost, Side side)
{
    const CommitScale *scale = &g_array_index(curves->commits, CommitScale, cost->commit);
    return cost->nanoseconds[side] * scale->share_per_ns[side];
}

/* Its counting error is what it would be if both sides had the mean of their costs. */
static CurveValue value_of(const CommitScale *scale, double base, double new)
{
    double coarseness = scale->share_per_sample[BASE] + scale->share_per_sample[NEW];
    double mean = fmax((base + new) / 2, LEAST_STORED_SHARE) + coarseness;
    CurveValue value = {.value = new - base, .variance = mean *coarseness};
    return isfinite(value.value) && isnormal(value.variance) ? value : (CurveValue){0, 1};
}

/* The function's share on one side at each commit. */
static double *shares_of(Arena *arena, const CostCurves *curves, const FunctionHistory *history,
                         Side side)
{
    double *shares = arena_make_n(arena, double, curves->commits->len);
    foreach_item (const CommitCost, cost, history->costs)
        shares[cost->commit] = share_of(curves, cost, side);
    return shares;
}

/* The reference runs the same transactions beside each commit, so its spread is that of a count. */
static double counted_variance(const CostCurves *curves, const double *base)
{
    Mean mean = mean_of(base, curves->commits->len);
    double least_share = LEAST_INSTRUCTIONS / (curves->cpu_us / curves->commits->len);
    return fmax(SIDES * pow(mean.standard_error, 2) * mean.count,
                pow(fmax(COUNT_RESOLUTION * mean.value, least_share / LEAST_RESOLUTIONS), 2));
}

static SignalCurve fit_function(const CostCurves *curves, const FunctionHistory *history,
                                CurveOptions options)
{
    guint count = curves->commits->len;
    g_autoptr(Arena) scratch = arena_new();
    const double *base = shares_of(scratch, curves, history, BASE);
    const double *new = shares_of(scratch, curves, history, NEW);
    CurveValue *values = arena_make_n(scratch, CurveValue, count);
    double counted = curves->is_counted ? counted_variance(curves, base) : NAN;
    double typical = 0;
    foreach_item (CommitScale, commit, curves->commits) {
        guint i = foreach_index(commit);
        values[i] = curves->is_counted ? (CurveValue){new[i] - base[i], counted}
                                       : value_of(commit, base[i], new[i]);
        typical += new[i] / count;
    }
    return (SignalCurve){.function = history->function,
                         .curve = curve_fit(values, count, options),
                         .unit = curves->cpu_us / count,
                         .least_change = curves->is_counted ? LEAST_COUNTED_STEP
                                                            : fmax(LEAST_OF_TRANSACTION,
                                                                   LEAST_OF_FUNCTION * typical)};
}

static int by_size(const void *first, const void *second)
{
    const CostCreep *a = first;
    const CostCreep *b = second;
    if (round(fabs(a->change.value)) != round(fabs(b->change.value)))
        return fabs(a->change.value) > fabs(b->change.value) ? -1 : 1;
    return g_strcmp0(a->function->name, b->function->name);
}

const GArray *cost_curves_find_creep(const CostCurves *curves, Arena *arena)
{
    GArray *found = arena_array(arena, sizeof(CostCreep));
    guint count = curves->commits->len;
    double unit = curves->cpu_us / count;
    foreach_item (const FunctionHistory, history, curves->functions) {
        g_autoptr(Arena) scratch = arena_new();
        const double *base = shares_of(scratch, curves, history, BASE);
        const double *new = shares_of(scratch, curves, history, NEW);
        Mean change = {count, unit * (new[count - 1] - base[count - 1]),
                       unit * sqrt(counted_variance(curves, base))};
        double noise =
            mean_interval_among(change, INTERVAL_FIXED, curves->functions->len).half_width;
        double least = MAX(LEAST_INSTRUCTIONS, noise);
        if (!(fabs(change.value) >= least))
            continue;
        CostCreep creep = {history->function, mean_interval(change, INTERVAL_FIXED), 0};
        for (guint i = 0; i < count; i++)
            creep.commits +=
                unit * fabs(new[i] - base[i] - (i > 0 ? new[i - 1] - base[i - 1] : 0)) >= least;
        g_array_append_val(found, creep);
    }
    g_array_sort(found, by_size);
    return found;
}

static int by_peak(const void *first, const void *second)
{
    const FunctionHistory *a = first;
    const FunctionHistory *b = second;
    if (a->peak != b->peak)
        return a->peak > b->peak ? -1 : 1;
    return (a->function->key > b->function->key) - (a->function->key < b->function->key);
}

static void sort_by_peak(CostCurves *curves)
{
    foreach_item (FunctionHistory, history, curves->functions)
        foreach_item (const CommitCost, cost, history->costs)
            for (Side side = BASE; side < SIDES; side++)
                history->peak = fmax(history->peak, share_of(curves, cost, side));
    g_array_sort(curves->functions, by_peak);
}

/* One function's self cost, as its curve has it. */
typedef struct {
    Symbols *symbols;
    const Function *function;
    double cpu_us; /* of a typical transaction of the reference */
} SelfCost;

/* It goes by shares of the base's CPU time, so a check on a slower day reads the same. */
static void read_self_cost(const void *context, const PairedRound *round, double us[SIDES])
{
    const SelfCost *wanted = context;
    g_autoptr(CommitProfile) profile = commit_profile_new(wanted->symbols);
    commit_profile_add(profile, round);
    double nanoseconds[SIDES] = {0};
    foreach_item (const StackCost, cost, profile->self->costs)
        if (cost->context->function == wanted->function)
            nanoseconds[cost->side] += cost->value;
    for (Side side = BASE; side < SIDES; side++)
        us[side] = nanoseconds[side] * share_per_ns(profile, side) * wanted->cpu_us;
}

static const SearchSignal *signal_of_curve(Arena *arena, Symbols *symbols, const SignalCurve *curve)
{
    SelfCost *cost = arena_make(arena, SelfCost);
    *cost = (SelfCost){.symbols = symbols, .function = curve->function, .cpu_us = curve->unit};
    SearchSignal *signal = signal_new(arena, FAMILY_FUNCTION);
    signal_add_name(signal, curve->function->name);
    signal->read_costs = read_self_cost;
    signal->context = cost;
    return signal;
}

const GArray *cost_curves_fit(CostCurves *curves, Arena *arena, CurveOptions options,
                              const GArray *points)
{
    GArray *fitted = arena_array(arena, sizeof(SignalCurve));
    sort_by_peak(curves);
    guint count = MIN(curves->functions->len, MOST_CURVES);
    options.false_alarms /= count;
    for (guint i = 0; i < count; i++) {
        SignalCurve cost =
            fit_function(curves, &g_array_index(curves->functions, FunctionHistory, i), options);
        const GArray *pieces = cost.curve->pieces;
        if (pieces->len == 1 && !g_array_index(pieces, CurvePiece, 0).slopes) {
            curve_free((Curve *)cost.curve);
            continue;
        }
        arena_keep(arena, (Curve *)cost.curve, (GDestroyNotify)curve_free);
        cost.signal = signal_of_curve(arena, curves->symbols, &cost);
        cost.points = points;
        g_array_append_val(fitted, cost);
    }
    return fitted;
}

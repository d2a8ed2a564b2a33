#include "engine/simulated/simulated.h"

#include "model/observed/names.h"

#include <math.h>

#define SAMPLES_PER_SECOND 3000
#define COUNTED_TRANSACTIONS 1000
#define COUNT_NOISE 0.05
#define TICKS 10

typedef struct {
    Executor executor; /* first, so that it can be cast to one */
    const Spec *spec;
    SimulatedTruth simulation;
    GRand *random;
    Symbols *symbols;
} SimulatedExecutor;

static const Dict no_facts = {0};
static const Machine machine = {.facts = (Dict *)&no_facts};
static const BuildRecord build = {.id = "simulated", .facts = (Dict *)&no_facts};

/* A standard normal variate, by the Box-Muller transform (Box and Muller, 1958). */
static double normal(GRand *random)
{
    return sqrt(-2 * log1p(-g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* A variate of this shape, with mean 0 and variance 1. */
static double draw(GRand *random, NoiseShape shape)
{
    if (shape == NOISE_LOGNORMAL)
        return (sqrt(G_E) - exp(normal(random))) / sqrt(G_E * (G_E - 1));
    if (shape == NOISE_T3)
        return normal(random) / hypot(normal(random), hypot(normal(random), normal(random)));
    return normal(random);
}

static const Stack *call(Symbols *symbols, const Stack *caller, const char *name, bool inlined)
{
    Function function = {.object = OBJECT_SERVER, .file = "src/backend/simulated.c", .name = name};
    Frame frame = {.function = symbols_function(symbols, function), .inlined = inlined};
    return symbols_stack(symbols, caller, symbols_frame(symbols, frame));
}

static void sample(SimulatedExecutor *simulated, Span *span, const Stack *stack, double share)
{
    double expected = share * SAMPLES_PER_SECOND * simulated->spec->round_seconds;
    gint64 samples = llround(expected + sqrt(expected) * normal(simulated->random));
    if (samples > 0)
        profile_add(span_profile(span, ROLE_BACKEND), stack,
                    (SampledCost){samples, llround((double)samples * 1e9 / SAMPLES_PER_SECOND)});
}

static void add_profile(SimulatedExecutor *simulated, Span *span, guint cell)
{
    const SimulatedTruth *simulation = &simulated->simulation;
    const Stack *root =
        call(simulated->symbols, call(simulated->symbols, NULL, "main", false), "loop", true);
    double rest = 1;
    for (const SimulatedFunction *function = simulation->functions; function->name; function++) {
        double share = 1e-6 * function->us[cell] * simulation->tps[cell] *
                       exp(simulation->function_noise * normal(simulated->random));
        sample(simulated, span, call(simulated->symbols, root, function->name, false), share);
        rest -= share;
    }
    sample(simulated, span, root, fmax(rest, 0));
    span_add(span, TOTAL_BACKEND_CPU, span_value(span, TOTAL_SECONDS));
    span_add(span, TOTAL_SERVER_CPU, span_value(span, TOTAL_SECONDS));
    span_add(span, TOTAL_SAMPLED_TRANSACTIONS, span_value(span, TOTAL_TRANSACTIONS));
}

/* A function has an instruction for each of its nanoseconds, give or take a fraction of one. */
static void add_counts(SimulatedExecutor *simulated, Span *span, guint cell)
{
    const Stack *root = call(simulated->symbols, NULL, "main", false);
    span_add(span, TOTAL_TRANSACTIONS, COUNTED_TRANSACTIONS);
    span_add(span, TOTAL_LOAD_SECONDS, 1);
    for (const SimulatedFunction *function = simulated->simulation.functions; function->name;
         function++) {
        gint64 count = llround(COUNTED_TRANSACTIONS * (1e3 * function->us[cell] +
                                                       COUNT_NOISE * normal(simulated->random)));
        if (function->us[cell] == 0)
            continue;
        profile_add(span_profile(span, ROLE_BACKEND),
                    call(simulated->symbols, root, function->name, false),
                    (SampledCost){count, count});
        span_add(span, TOTAL_INSTRUCTIONS, (double)count);
    }
}

/* Returns the sum of the ticks' transactions. */
static double add_ticks(SimulatedExecutor *simulated, Span *span, double tps)
{
    double seconds = simulated->spec->round_seconds / TICKS;
    double spread = simulated->simulation.scatter * sqrt(TICKS);
    double total = 0;
    for (int i = 0; i < TICKS; i++) {
        double transactions = seconds * tps * exp(spread * normal(simulated->random));
        g_array_append_val(span_series(span, SERIES_TICK_SECONDS), seconds);
        g_array_append_val(span_series(span, SERIES_TICK_LATENCY), seconds);
        g_array_append_val(span_series(span, SERIES_TICK_TRANSACTIONS), transactions);
        total += transactions;
    }
    return total;
}

static bool find_broken(const SimulatedTruth *simulation, const GPtrArray *cells, Round *round,
                        GError **error)
{
    foreach_ptr (const Cell, each, cells) {
        guint cell = each->index;
        bool crashes = simulation->crashes && simulation->crashes[cell]-- > 0;
        if (!crashes && !(simulation->broken && simulation->broken[cell]))
            continue;
        round->discarded = crashes ? "the server crashed" : "it does not build";
        if (crashes)
            dict_set(round->facts, FACT_TRANSIENT, "yes");
        dict_printf(round->facts, FACT_FAILED_CELL, "%u", cell);
        return !fail(error, "%s", round->discarded);
    }
    return false;
}

static Round *run_round(Executor *executor, const RoundRequest *request, GError **error)
{
    SimulatedExecutor *simulated = (SimulatedExecutor *)executor;
    const SimulatedTruth *simulation = &simulated->simulation;
    Round *round = round_new(request->number, &machine);
    if (find_broken(simulation, request->cells, round, error))
        return round;
    if (simulated->spec->counting == COUNT_ONLY) {
        dict_set(round->facts, FACT_MODE, MODE_COUNTED);
        foreach_ptr (const Cell, cell, request->cells)
            add_counts(simulated,
                       round_add_span(round, round_add_run(round, cell->index, &build), 0),
                       cell->index);
        return round;
    }
    if (simulation->functions)
        dict_set(round->facts, FACT_SAMPLING, SAMPLING_CPU_WIDE);
    double seconds = simulated->spec->round_seconds;
    double drift = simulation->drift * normal(simulated->random);
    foreach_ptr (const Cell, each, request->cells) {
        guint cell = each->index;
        double effect = simulation->noise * draw(simulated->random, simulation->shape);
        Span *span = round_add_span(round, round_add_run(round, cell, &build), 0);
        span_add(span, TOTAL_SECONDS, seconds);
        span_add(span, TOTAL_LOAD_SECONDS, seconds);
        double tps = simulation->tps[cell] * exp(drift + effect);
        span_add(span, TOTAL_TRANSACTIONS,
                 simulation->scatter > 0 ? add_ticks(simulated, span, tps) : seconds * tps);
        if (simulation->functions)
            add_profile(simulated, span, cell);
    }
    return round;
}

static void simulated_free(Executor *executor)
{
    g_rand_free(((SimulatedExecutor *)executor)->random);
    symbols_free(((SimulatedExecutor *)executor)->symbols);
    g_free(executor);
}

Executor *simulated_executor_new(const Spec *spec, const SimulatedTruth *simulation)
{
    SimulatedExecutor *simulated = g_new(SimulatedExecutor, 1);
    *simulated = (SimulatedExecutor){.executor = {.run_round = run_round, .free = simulated_free},
                                     .spec = spec,
                                     .simulation = *simulation,
                                     .random = g_rand_new_with_seed(simulation->seed),
                                     .symbols = symbols_new()};
    return &simulated->executor;
}

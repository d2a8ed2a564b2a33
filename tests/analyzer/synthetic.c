#include "tests/analyzer/synthetic.h"

#include "studies/table.h"

#include <math.h>

#define TRANSACTIONS 50000
#define COUNTED_TRANSACTIONS 1000
#define SAMPLE_NS 333333

Synthetic *synthetic_new(guint32 seed)
{
    Synthetic *synthetic = g_new(Synthetic, 1);
    *synthetic = (Synthetic){spec_new(),
                             observations_new(),
                             g_rand_new_with_seed(seed),
                             .bystanders = 100,
                             .random_effect = 0.02,
                             .client_us = {5, 5},
                             .transactions = {TRANSACTIONS, TRANSACTIONS}};
    Spec *spec = synthetic->spec;
    spec->margin_pct = 1;
    GPtrArray *group = arena_list(spec->arena);
    g_ptr_array_add(spec->groups, group);
    for (int side = 0; side < 2; side++) {
        Cell *cell = spec_add_cell(spec);
        cell->label = side ? "new" : "base";
        cell->workload.label = "workload";
        g_ptr_array_add(group, cell);
    }
    synthetic->spec->study = &study_compare;
    return synthetic;
}

void synthetic_free(Synthetic *synthetic)
{
    spec_free(synthetic->spec);
    observations_free(synthetic->observations);
    g_rand_free(synthetic->random);
    g_free(synthetic);
}

static double normal(GRand *random)
{
    return sqrt(-2 * log1p(-g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static gint64 poisson(GRand *random, double mean)
{
    gint64 count = -1;
    for (double time = 0; time <= mean; count++)
        time -= log1p(-g_rand_double(random));
    return count;
}

static const Stack *parse_stack(Symbols *symbols, const char *text)
{
    const Stack *stack = NULL;
    g_auto(GStrv) frames = g_strsplit(text, ";", -1);
    for (char **frame = frames; *frame; frame++) {
        bool inlined = **frame == '~';
        g_auto(GStrv) parts = g_strsplit(*frame + inlined, "@", 2);
        Function function = {.name = parts[0], .object = parts[1] ? parts[1] : OBJECT_SERVER};
        if (g_str_has_prefix(parts[0], "[unnamed"))
            function.image = "image";
        else if (!parts[1])
            function.file = "src/backend/executor/file.c";
        Frame here = {
            .function = symbols_function(symbols, function), .line = 11, .inlined = inlined};
        stack = symbols_stack(symbols, stack, symbols_frame(symbols, here));
    }
    return stack;
}

double synthetic_spend(Synthetic *synthetic, Span *span, const char *role, const char *stack,
                       double us)
{
    us *= exp(synthetic->random_effect * normal(synthetic->random));
    double expected = us * 1e3 * span_value(span, TOTAL_TRANSACTIONS) / SAMPLE_NS;
    gint64 samples = us > 0 ? poisson(synthetic->random, expected) : 0;
    if (samples > 0)
        profile_add(span_profile(span, role), parse_stack(synthetic->observations->symbols, stack),
                    (SampledCost){samples, samples * SAMPLE_NS});
    return us;
}

static void fill_span(Synthetic *synthetic, Span *span, const Truth *truths, guint side,
                      double drift)
{
    double transactions = synthetic->transactions[side];
    span_add(span, TOTAL_TRANSACTIONS, transactions);
    double cpu_us = 0;
    for (const Truth *truth = truths; truth && truth->stack; truth++)
        cpu_us +=
            synthetic_spend(synthetic, span, ROLE_BACKEND, truth->stack, drift * truth->us[side]);
    for (int i = 1; i <= synthetic->bystanders; i++) {
        g_autofree char *stack = g_strdup_printf("main;part%d;bystander%d", i % 7, i);
        cpu_us += synthetic_spend(synthetic, span, ROLE_BACKEND, stack, drift * 3 / (i + 2));
    }
    double seconds_per_us = transactions / 1e6;
    double wait_us = synthetic->wait_us[side];
    double latency_us = cpu_us + wait_us + synthetic->client_us[side] + synthetic->stolen_us[side];
    span_add(span, TOTAL_LOAD_TRANSACTIONS, transactions);
    if (synthetic->spec->start == START_SETTLED) {
        span_add(span, TOTAL_SETTLING_TRANSACTIONS, transactions);
        span_add(span, TOTAL_SETTLING_SECONDS, 1);
    }
    span_add(span, TOTAL_SAMPLED_TRANSACTIONS, transactions);
    span_add(span, TOTAL_SECONDS, latency_us * seconds_per_us);
    span_add(span, TOTAL_LATENCY, latency_us * seconds_per_us);
    span_add(span, TOTAL_SERVER_CPU, cpu_us * seconds_per_us);
    span_add(span, TOTAL_BACKEND_CPU, cpu_us * seconds_per_us);
    span_add(span, TOTAL_CLIENT_TURN, synthetic->client_us[side] * seconds_per_us);
    span_add(span, TOTAL_HELPER_CPU, 0);
    span_add(span, TOTAL_BACKEND_QUEUE, 0);
    span_add(span, TOTAL_IDLE, 0);
    /* Two releases' spellings of one event. */
    span_add(span, side ? PREFIX_WAIT "IO:WalSync" : PREFIX_WAIT "IO:WALSync",
             wait_us * seconds_per_us);
    span_add(span, side ? PREFIX_WAIT_SAMPLES "IO:WalSync" : PREFIX_WAIT_SAMPLES "IO:WALSync",
             300 * wait_us);
}

/* Its sides have empty spans. */
static guint add_round(const Synthetic *synthetic)
{
    Observations *observations = synthetic->observations;
    Machine *machine = arena_make(observations->arena, Machine);
    machine->facts = dict_new(observations->arena);
    Round *round = round_new((int)observations->rounds->len, machine);
    for (guint side = 0; side < 2; side++) {
        BuildRecord *build = arena_make(observations->arena, BuildRecord);
        *build = (BuildRecord){.id = side ? "new" : "base", .facts = machine->facts};
        round_add_span(round, round_add_run(round, side, build), 0);
    }
    g_ptr_array_add(observations->rounds, round);
    return (guint)round->number;
}

void synthetic_add_rounds(Synthetic *synthetic, int rounds, const Truth *truths)
{
    for (int i = 0; i < rounds; i++) {
        guint round = add_round(synthetic);
        dict_set(synthetic_round(synthetic, round)->facts, FACT_SAMPLING, SAMPLING_CPU_WIDE);
        double drift = exp(0.1 * normal(synthetic->random));
        for (guint side = 0; side < 2; side++)
            fill_span(synthetic, synthetic_span(synthetic, round, side), truths, side, drift);
    }
}

static void fill_counted_span(Symbols *symbols, Span *span, const CountedTruth *truths, guint side)
{
    span_add(span, TOTAL_TRANSACTIONS, COUNTED_TRANSACTIONS);
    for (const CountedTruth *truth = truths; truth->stack; truth++) {
        const Stack *stack = parse_stack(symbols, truth->stack);
        gint64 instructions = llround(COUNTED_TRANSACTIONS * truth->instructions[side]);
        gint64 calls = llround(COUNTED_TRANSACTIONS * truth->calls[side]);
        span_add(span, TOTAL_INSTRUCTIONS, (double)instructions);
        profile_add(span_profile(span, ROLE_BACKEND), stack,
                    (SampledCost){instructions, instructions});
        profile_add(span_profile(span, ROLE_CALLS), stack, (SampledCost){calls, calls});
    }
}

void synthetic_add_counted_rounds(Synthetic *synthetic, int rounds, const CountedTruth *truths)
{
    for (int i = 0; i < rounds; i++) {
        guint round = add_round(synthetic);
        dict_set(synthetic_round(synthetic, round)->facts, FACT_MODE, MODE_COUNTED);
        dict_set(synthetic_round(synthetic, round)->facts, FACT_PURPOSE, PURPOSE_COUNT);
        for (guint side = 0; side < 2; side++)
            fill_counted_span(synthetic->observations->symbols,
                              synthetic_span(synthetic, round, side), truths, side);
    }
}

void synthetic_add_old_age(Synthetic *synthetic, guint round, const Truth *truths, double rise,
                           double scatter)
{
    Round *long_round = synthetic_round(synthetic, round);
    dict_set(long_round->facts, FACT_OLD_AGE_SECONDS, "4");
    for (guint side = 0; side < 2; side++) {
        const Span *young = synthetic_span(synthetic, round, side);
        Span *old = round_add_span(long_round, synthetic_run(synthetic, round, side), STEP_OLD_AGE);
        double each = synthetic->transactions[side] / 4;
        double usual = synthetic->transactions[side];
        synthetic->transactions[side] = each * OLD_AGE_STRETCHES;
        fill_span(synthetic, old, truths, side, 1);
        synthetic->transactions[side] = usual;
        for (int i = 0; i < OLD_AGE_STRETCHES; i++) {
            double gain =
                side * (rise * i / (OLD_AGE_STRETCHES - 1) + scatter * normal(synthetic->random));
            double seconds = span_value(young, TOTAL_SECONDS) / 4 * exp(-gain);
            g_array_append_val(span_series(old, SERIES_STRETCH_SECONDS), seconds);
            g_array_append_val(span_series(old, SERIES_STRETCH_TRANSACTIONS), each);
        }
    }
}

Round *synthetic_round(const Synthetic *synthetic, guint round)
{
    return synthetic->observations->rounds->pdata[round];
}

CellRun *synthetic_run(const Synthetic *synthetic, guint round, guint side)
{
    return synthetic_round(synthetic, round)->runs->pdata[side];
}

Span *synthetic_span(const Synthetic *synthetic, guint round, guint side)
{
    return synthetic_run(synthetic, round, side)->spans->pdata[0];
}

const Findings *synthetic_findings(Synthetic *synthetic)
{
    return arena_keep(synthetic->spec->arena, analyze(synthetic->spec, synthetic->observations),
                      (GDestroyNotify)findings_free);
}

const Comparison *synthetic_compare(Synthetic *synthetic)
{
    return synthetic_findings(synthetic)->comparisons->pdata[0];
}

const CostRow *row_named(const GPtrArray *rows, const char *name)
{
    foreach_ptr (CostRow, row, rows)
        if (g_str_equal(row->name, name))
            return row;
    fail_msg("no row is named %s", name);
}

guint count_findings(const GPtrArray *rows)
{
    guint count = 0;
    foreach_ptr (const CostRow, row, rows)
        count += row->significant;
    return count;
}

#include "tests/matrix/invented.h"

#include "analyzer/analyzer.h"
#include "model/observed/names.h"
#include "model/step.h"
#include "studies/table.h"

#include <math.h>

#define SOURCE "src/backend/executor/file.c"
#define TRANSACTIONS 20000
#define SAMPLE_US 250
#define MAIN_US 10

static void add_cells(Spec *spec, guint count)
{
    GPtrArray *group = arena_list(spec->arena);
    g_ptr_array_add(spec->groups, group);
    for (guint i = 0; i < count; i++) {
        Cell *cell = spec_add_cell(spec);
        cell->build.source.label = "/opt/postgresql";
        for (guint j = 0, rest = i; j < spec->experiment->factors->len; j++) {
            const Factor *factor = spec->experiment->factors->pdata[j];
            dict_set(cell->levels, factor->name, factor->levels->pdata[rest % factor->levels->len]);
            rest /= factor->levels->len;
        }
        cell->label = levels_label(spec->arena, cell->levels, ", ");
        const char *workload = dict_get(cell->levels, "workload");
        cell->workload.label = workload ? workload : "tpcb-like";
        g_ptr_array_add(group, cell);
    }
}

Invented *invented_new(guint32 seed, const char *factors)
{
    Spec *spec = spec_new();
    Experiment *experiment = experiment_new(spec->arena);
    spec->study = &study_matrix;
    spec->experiment = experiment;
    spec->margin_pct = 1;
    guint count = 1;
    g_auto(GStrv) words = g_strsplit(factors, " ", -1);
    for (GStrv word = words; *word; word++) {
        FactorRole role = **word == '~'   ? FACTOR_CONTEXT
                          : **word == '/' ? FACTOR_SEPARATE
                                          : FACTOR_COMPARED;
        g_auto(GStrv) parts = g_strsplit_set(*word + (role != FACTOR_COMPARED), "=,", -1);
        Factor *factor = experiment_add_factor(spec->arena, experiment, parts[0], role);
        for (GStrv level = parts + 1; *level; level++)
            g_ptr_array_add(factor->levels, (char *)arena_string(spec->arena, *level));
        count *= factor->levels->len;
    }
    add_cells(spec, count);
    Invented invented = {spec, observations_new(), g_rand_new_with_seed(seed), 0.1, 0.02, false};
    return g_memdup2(&invented, sizeof invented);
}

void invented_free(Invented *invented)
{
    spec_free(invented->spec);
    observations_free(invented->observations);
    g_rand_free(invented->random);
    g_free(invented);
}

void invented_add_step(Invented *invented, const char *name, const char *against)
{
    Step *step = step_new(invented->spec->arena, STEP_SQL);
    step->name = name ? name : step->name;
    step->timed = name != NULL;
    step->against = against;
    step->times = TRANSACTIONS;
    foreach_ptr (Cell, cell, invented->spec->cells)
        g_ptr_array_add(cell->workload.steps, step);
}

static double scatter(Invented *invented, double spread)
{
    double radius = sqrt(-2 * log1p(-g_rand_double(invented->random)));
    return exp(spread * radius * cos(2 * G_PI * g_rand_double(invented->random)));
}

static const Stack *spend(Invented *invented, Span *span, const Stack *caller, const char *name,
                          double us)
{
    Symbols *symbols = invented->observations->symbols;
    Function function = {.object = OBJECT_SERVER, .file = SOURCE, .name = name};
    const Stack *stack = symbols_stack(
        symbols, caller,
        symbols_frame(symbols, (Frame){.function = symbols_function(symbols, function)}));
    gint64 samples = llround(us * TRANSACTIONS / SAMPLE_US);
    if (samples > 0)
        profile_add(span_profile(span, ROLE_BACKEND), stack,
                    (SampledCost){samples, samples * SAMPLE_US * 1000});
    return stack;
}

static void fill_span(Invented *invented, Span *span, double tps)
{
    const char *counts[] = {TOTAL_TRANSACTIONS, TOTAL_SAMPLED_TRANSACTIONS};
    const char *times[] = {TOTAL_SECONDS, TOTAL_LOAD_SECONDS, TOTAL_SERVER_CPU};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        span_add(span, counts[i], TRANSACTIONS);
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        span_add(span, times[i], TRANSACTIONS / tps);
    if (invented->profiled)
        spend(invented, span, spend(invented, span, NULL, "main", MAIN_US), "culprit",
              1e6 / tps - MAIN_US);
}

static Round *add_round(Invented *invented)
{
    Observations *observations = invented->observations;
    Machine *machine = arena_make(observations->arena, Machine);
    machine->facts = dict_new(observations->arena);
    Round *round = round_new((int)observations->rounds->len, machine);
    dict_set(round->facts, FACT_SAMPLING, SAMPLING_CPU_WIDE);
    g_ptr_array_add(observations->rounds, round);
    return round;
}

static bool has_failed(const Observations *observations, guint cell)
{
    foreach_ptr (const Round, round, observations->rounds)
        if (round_failed_cell(round) == (int)cell)
            return true;
    return false;
}

static void add_run(Invented *invented, Round *round, const Cell *cell, TrueTps *rate, double drift)
{
    BuildRecord *build = arena_make(round->arena, BuildRecord);
    *build = (BuildRecord){.id = "build", .facts = round->machine->facts};
    CellRun *run = round_add_run(round, cell->index, build);
    double random_effect = invented->random_effect * (1 + cell->index % 3);
    for (int i = 0; i < (int)MAX(cell->workload.steps->len, 1); i++) {
        const Step *step = step_at(&cell->workload, i);
        if (!step || step->timed)
            fill_span(invented, round_add_span(round, run, i),
                      rate(cell, i) * drift * scatter(invented, random_effect));
    }
}

void invented_add_rounds(Invented *invented, int rounds, TrueTps *rate)
{
    for (int i = 0; i < rounds; i++) {
        Round *round = add_round(invented);
        double drift = scatter(invented, invented->drift);
        for (guint j = 0; j < invented->spec->cells->len; j++)
            if (!has_failed(invented->observations, j))
                add_run(invented, round, invented->spec->cells->pdata[j], rate, drift);
    }
}

void invented_fail(Invented *invented, guint cell)
{
    Round *round = add_round(invented);
    round->discarded = "the server did not start";
    dict_printf(round->facts, FACT_FAILED_CELL, "%u", cell);
    dict_set(round->facts, FACT_FAILURE_DETAIL, "FATAL: out of shared memory");
}

void invented_patch(Invented *invented, const char *function)
{
    Round *round = invented->observations->rounds->pdata[0];
    Hunk *hunk = arena_make(round->arena, Hunk);
    *hunk = (Hunk){"old", "new", SOURCE, function, "@@ -1 +1 @@\n-a\n+b\n"};
    g_ptr_array_add(round->hunks, hunk);
}

const Findings *invented_findings(Invented *invented)
{
    return arena_keep(invented->spec->arena, analyze(invented->spec, invented->observations),
                      (GDestroyNotify)findings_free);
}

bool has_level(const Cell *cell, const char *factor, const char *level)
{
    return g_strcmp0(dict_get(cell->levels, factor), level) == 0;
}

const Contrast *contrast_named(const GPtrArray *contrasts, const char *panel, const char *new)
{
    foreach_ptr (const Contrast, contrast, contrasts)
        if (g_str_equal(contrast->new, new) &&
            (!panel || g_str_equal(contrast->panel->label, panel)))
            return contrast;
    return NULL;
}

double flush_after(const Cell *cell, int step G_GNUC_UNUSED)
{
    static const double tps[] = {10926, 9857, 18613, 18159};
    return tps[cell->index];
}

/*
 * Runs every kind of study on seeded simulated rounds, and writes its reports into a directory.
 * Given a seed, it runs that one alone.
 */
#include "analyzer/analyzer.h"
#include "engine/loop.h"
#include "engine/simulated/simulated.h"
#include "model/experiment.h"
#include "model/formats/markers.h"
#include "model/review.h"
#include "model/tracking.h"
#include "reports/report.h"
#include "studies/table.h"

#include <math.h>

enum { SEEDS = 12, COMMITS = 48, MOST_CELLS = COMMITS + 1, FUNCTIONS = 12 };
#define TRANSACTION_US 25.0

/* What each cell really costs. */
typedef struct {
    Spec *spec;
    guint seed;
    double tps[MOST_CELLS];
    double us[FUNCTIONS][MOST_CELLS];
    bool broken[MOST_CELLS];
} Truth;

static void slow_down(Truth *truth, guint cell, int function, double us)
{
    truth->tps[cell] = 1e6 / (1e6 / truth->tps[cell] + us);
    truth->us[function][cell] += us;
}

/* From nothing to 6% of a transaction, so that the seeds between them reach every verdict. */
static double planted_us(const Truth *truth)
{
    static const double sizes[] = {0, 0.05, 0.15, 0.4, 1.5, -0.25};
    return sizes[truth->seed % G_N_ELEMENTS(sizes)];
}

static GPtrArray *add_group(Spec *spec)
{
    GPtrArray *group = arena_list(spec->arena);
    g_ptr_array_add(spec->groups, group);
    return group;
}

static Cell *add_cell(Spec *spec, GPtrArray *list, const char *workload)
{
    Cell *cell = spec_add_cell(spec);
    cell->label = arena_printf(spec->arena, "c%u", cell->index);
    cell->build.source = (Source){SOURCE_REVISION, cell->label, "/repository", cell->label};
    cell->workload.label = workload;
    g_ptr_array_add(list, cell);
    return cell;
}

static void set_up_compare(Truth *truth)
{
    static const char *const workloads[] = {"select-only", "tpcb-like"};
    for (guint i = 0; i < G_N_ELEMENTS(workloads); i++) {
        GPtrArray *group = add_group(truth->spec);
        for (int side = 0; side < 3; side++)
            slow_down(truth, add_cell(truth->spec, group, workloads[i])->index, side,
                      side * planted_us(truth) / 2);
    }
    truth->spec->limits = (Limits){.precision_pct = 0.5, .max_seconds = 90};
}

static void set_up_gate(Truth *truth)
{
    set_up_compare(truth);
    truth->spec->gate_pct = 1.5;
    truth->spec->limits = (Limits){.max_seconds = 90};
}

static void set_up_counted(Truth *truth)
{
    set_up_compare(truth);
    truth->spec->counting = COUNT_ONLY;
    truth->spec->limits = (Limits){.rounds = 3};
}

static void add_reviewed_workload(Truth *truth, const char *origin, double added_us)
{
    Spec *spec = truth->spec;
    Arena *arena = spec->arena;
    GPtrArray *group = add_group(spec);
    Cell *base = add_cell(spec, group, origin);
    slow_down(truth, add_cell(spec, group, origin)->index, 1, added_us);
    static const char sql[] = "SELECT 1;\n";
    InitFile *init = arena_make(arena, InitFile);
    ScriptSpec *script = arena_make(arena, ScriptSpec);
    init->content = script->file = blob_new(arena, "query.sql", sql, sizeof sql - 1);
    g_ptr_array_add(base->workload.data.init, init);
    g_ptr_array_add(base->workload.scripts, script);
    ReviewWorkload *workload = arena_make(arena, ReviewWorkload);
    *workload =
        (ReviewWorkload){.origin = origin, .cell = base, .grown = "", .curve = arena_list(arena)};
    g_ptr_array_add(spec->review->workloads, workload);
}

static void set_up_review(Truth *truth)
{
    Spec *spec = truth->spec;
    GPtrArray *sides = arena_list(spec->arena);
    Cell *base = add_cell(spec, sides, "the tests");
    spec->study = &study_review;
    spec->review = review_new(spec->arena, base, add_cell(spec, sides, "the tests"));
    spec->review->is_replayed = spec->review->is_exhausted = true;
    spec->review->statements = 1200;
    static ChangedFunction changed[] = {{"f1", "execScan.c", 40}, {"f2", "execScan.c", 3}};
    for (guint i = 0; i < G_N_ELEMENTS(changed); i++)
        g_ptr_array_add(spec->review->changed, &changed[i]);
    add_reviewed_workload(truth, "select.sql:10", planted_us(truth) / 2);
    add_reviewed_workload(truth, "join.sql:20", planted_us(truth));
    spec->limits.rounds = 8;
}

static void set_up_calibrate(Truth *truth)
{
    Spec *spec = truth->spec;
    spec->study = &study_calibrate;
    for (int trial = 0; trial < 6; trial++) {
        GPtrArray *group = add_group(spec);
        for (int side = 0; side < 2; side++) {
            Cell *cell = add_cell(spec, group, arena_printf(spec->arena, "trial %d", trial + 1));
            int ns = side * (trial % 2) * 200 * trial;
            dict_printf(cell->environment, KNOWN_COST_VARIABLE, "%d", ns);
            slow_down(truth, cell->index, FUNCTIONS - 1, ns / 1e3);
        }
    }
    spec->limits = (Limits){.max_seconds = 12, .min_rounds = 2};
}

static void set_up_matrix(Truth *truth)
{
    static const char *const builds[] = {"unpatched", "patched"};
    static const char *const sizes[] = {"1", "4", "16"};
    Spec *spec = truth->spec;
    Experiment *experiment = experiment_new(spec->arena);
    spec->study = &study_matrix;
    spec->experiment = experiment;
    Factor *build = experiment_add_factor(spec->arena, experiment, "build", FACTOR_COMPARED);
    Factor *size = experiment_add_factor(spec->arena, experiment, "size", FACTOR_CONTEXT);
    for (int i = 0; i < 2; i++)
        g_ptr_array_add(build->levels, (char *)builds[i]);
    for (int i = 0; i < 3; i++)
        g_ptr_array_add(size->levels, (char *)sizes[i]);
    GPtrArray *group = add_group(spec);
    for (int i = 0; i < 6; i++) {
        Cell *cell = add_cell(spec, group, "select-only");
        int level = i / 2;
        dict_set(cell->levels, "build", builds[i % 2]);
        dict_set(cell->levels, "size", sizes[level]);
        slow_down(truth, cell->index, 0, level);
        slow_down(truth, cell->index, 1, (i % 2) * level * planted_us(truth));
    }
    truth->broken[5] = truth->seed % 4 == 0;
    spec->limits.rounds = 3 + (int)truth->seed;
}

static void set_up_record(Truth *truth)
{
    truth->spec->study = &study_record;
    add_cell(truth->spec, add_group(truth->spec), "its own load");
    truth->spec->limits.rounds = 1 + (int)truth->seed % 3;
}

/* A line of commits with one change, and for the later seeds a second. */
static GPtrArray *add_commits(Truth *truth)
{
    Spec *spec = truth->spec;
    History *history = arena_make(spec->arena, History);
    history->entries = arena_list(spec->arena);
    spec->history = history;
    GPtrArray *commits = arena_list(spec->arena);
    for (guint i = 0; i < MOST_CELLS; i++) {
        HistoryEntry *entry = arena_make(spec->arena, HistoryEntry);
        *entry =
            (HistoryEntry){"Subject", "2026-01-01T00:00:00Z", .parents = arena_list(spec->arena)};
        if (i > 0)
            g_ptr_array_add(entry->parents, commits->pdata[i - 1]);
        g_ptr_array_add(history->entries, entry);
        add_cell(spec, commits, "select-only");
        if (i >= 10 + truth->seed)
            slow_down(truth, i, 2, planted_us(truth));
        if (i >= 35 && truth->seed >= SEEDS / 2)
            slow_down(truth, i, 3, 0.8);
    }
    truth->broken[24] = true;
    return commits;
}

static void set_up_bisect(Truth *truth)
{
    const GPtrArray *commits = add_commits(truth);
    GPtrArray *ends = add_group(truth->spec);
    g_ptr_array_add(ends, commits->pdata[0]);
    g_ptr_array_add(ends, commits->pdata[COMMITS]);
    truth->spec->study = &study_bisect;
    truth->spec->limits.rounds = 32;
}

static void set_up_track(Truth *truth)
{
    Spec *spec = truth->spec;
    Arena *arena = spec->arena;
    GPtrArray *commits = add_commits(truth);
    HistorySegment *segment = arena_make(arena, HistorySegment);
    *segment = (HistorySegment){g_ptr_array_steal_index(commits, 0), dict_new(arena), commits,
                                arena_list(arena), arena_list(arena)};
    dict_set(segment->conditions, CONDITION_REFERENCE, segment->reference->label);
    g_ptr_array_set_size(history_entry(spec, commits->pdata[0])->parents, 0);
    for (guint i = 0; i < commits->len; i += 1 + truth->seed % 2)
        g_ptr_array_add(segment->chosen, commits->pdata[i]);
    TrackingSpec *tracking = arena_make(arena, TrackingSpec);
    *tracking = (TrackingSpec){.branch = "master", .segments = arena_list(arena), .bisect = true};
    g_ptr_array_add(tracking->segments, segment);
    g_ptr_array_add(add_group(spec), segment->reference);
    spec->study = &study_track;
    spec->tracking = tracking;
    spec->limits.rounds = 6;
}

/* Every commit adds an instruction to one of three functions. */
static void set_up_creep(Truth *truth)
{
    set_up_track(truth);
    for (guint i = 0; i < MOST_CELLS; i++)
        for (guint earlier = 1; earlier <= i; earlier++)
            slow_down(truth, i, 4 + (int)earlier % 3, 0.001);
    truth->spec->counting = COUNT_ONLY;
    truth->spec->limits.rounds = 3;
}

static void write_reports(const Findings *findings, const char *stem)
{
    static const Format formats[] = {FORMAT_JSON, FORMAT_TEXT, FORMAT_HTML};
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GString) report = report_render(findings, formats[i], false);
        g_autofree char *path = g_strconcat(stem, ".", format_names[formats[i]], NULL);
        g_autoptr(GError) error = NULL;
        if (!g_file_set_contents(path, report->str, (gssize)report->len, &error))
            g_error("%s", error->message);
    }
}

static void simulate(void (*set_up)(Truth *), guint seed, const char *stem)
{
    g_autoptr(Spec) spec = spec_new();
    spec->study = &study_compare;
    spec->command_line = "tpsdiff";
    spec->round_seconds = spec->margin_pct = 1;
    Truth truth = {.spec = spec, .seed = seed};
    SimulatedFunction functions[FUNCTIONS + 1] = {0};
    for (int i = 0; i < FUNCTIONS; i++) {
        functions[i] = (SimulatedFunction){arena_printf(spec->arena, "f%d", i), truth.us[i]};
        for (int cell = 0; cell < MOST_CELLS; cell++) {
            truth.us[i][cell] = pow(i + 1, -0.7);
            truth.tps[cell] = 1e6 / TRANSACTION_US;
        }
    }
    functions[FUNCTIONS - 1].name = KNOWN_COST_FUNCTION;
    set_up(&truth);

    SimulatedTruth simulation = {.tps = truth.tps,
                                 .drift = 0.1,
                                 .noise = 0.006,
                                 .scatter = 0.002,
                                 .seed = seed,
                                 .functions = functions,
                                 .function_noise = 0.05,
                                 .broken = truth.broken};
    Executor *executor = simulated_executor_new(spec, &simulation);
    Observations *observations = observations_new();
    g_autoptr(GError) error = NULL;
    if (!loop_run(spec, observations, executor, &(LoopHooks){0}, &error))
        g_error("%s: %s", stem, error->message);
    g_autoptr(Findings) findings = analyze(spec, observations);
    write_reports(findings, stem);
    observations_free(observations);
    executor_free(executor);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*set_up)(Truth *);
    } studies[] = {{"compare", set_up_compare},     {"gate", set_up_gate},
                   {"calibrate", set_up_calibrate}, {"matrix", set_up_matrix},
                   {"record", set_up_record},       {"bisect", set_up_bisect},
                   {"track", set_up_track},         {"counted", set_up_counted},
                   {"review", set_up_review},       {"creep", set_up_creep}};
    if (argc != 2 && argc != 3) {
        g_printerr("usage: %s DIRECTORY [SEED]\n", argv[0]);
        return 2;
    }
    guint first = argc == 3 ? g_ascii_strtoull(argv[2], NULL, 10) % SEEDS : 0;
    for (guint i = 0; i < G_N_ELEMENTS(studies); i++)
        for (guint seed = first; seed < (argc == 3 ? first + 1 : SEEDS); seed++) {
            g_autofree char *stem = g_strdup_printf("%s/%s-%u", argv[1], studies[i].name, seed);
            simulate(studies[i].set_up, seed, stem);
        }
    return 0;
}

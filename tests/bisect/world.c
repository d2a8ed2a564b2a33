#include "tests/bisect/world.h"

#include "analyzer/analyzer.h"
#include "engine/loop.h"
#include "model/history.h"
#include "studies/table.h"

#define OTHER_US 20.0

static const char *const names[] = {"Lock",        "Scan",      "Alloc",
                                    "AllocHelper", "LockAlias", "LockRenamed"};
static const double usual_us[] = {0.3, 1, 0.8, 0, 0, 0};

static double *new_figures(const Spec *spec, double value)
{
    double *figures = arena_make_n(spec->arena, double, spec->cells->len);
    for (guint i = 0; i < spec->cells->len; i++)
        figures[i] = value;
    return figures;
}

static Spec *line_of_commits(int commits)
{
    Spec *spec = spec_new();
    History *history = arena_make(spec->arena, History);
    history->entries = arena_list(spec->arena);
    for (int i = 0; i <= commits; i++) {
        Cell *cell = spec_add_cell(spec);
        cell->label = cell->build.source.commit = arena_printf(spec->arena, "c%d", i);
        cell->workload.label = "workload";
        HistoryEntry *entry = arena_make(spec->arena, HistoryEntry);
        *entry = (HistoryEntry){"Subject", "2026-01-01", .parents = arena_list(spec->arena)};
        if (i > 0)
            g_ptr_array_add(entry->parents, spec->cells->pdata[i - 1]);
        g_ptr_array_add(history->entries, entry);
    }
    GPtrArray *ends = arena_list(spec->arena);
    g_ptr_array_add(ends, spec->cells->pdata[0]);
    g_ptr_array_add(ends, spec->cells->pdata[commits]);
    g_ptr_array_add(spec->groups, ends);
    spec->history = history;
    spec->study = &study_bisect;
    spec->limits.rounds = 32;
    spec->round_seconds = 1;
    spec->margin_pct = 1;
    return spec;
}

BisectWorld *bisect_world_new(int commits, guint32 seed)
{
    Spec *spec = line_of_commits(commits);
    BisectWorld *world = arena_make(spec->arena, BisectWorld);
    world->spec = spec;
    SimulatedFunction *functions =
        arena_make_n(spec->arena, SimulatedFunction, WORLD_FUNCTIONS + 1);
    for (int i = 0; i < WORLD_FUNCTIONS; i++) {
        world->us[i] = new_figures(spec, usual_us[i]);
        functions[i] = (SimulatedFunction){names[i], world->us[i]};
    }
    world->unsampled_us = new_figures(spec, OTHER_US);
    world->broken = arena_make_n(spec->arena, bool, spec->cells->len);
    world->simulation = (SimulatedTruth){.drift = 0.1,
                                         .noise = 0.0055,
                                         .seed = seed,
                                         .functions = functions,
                                         .function_noise = 0.08,
                                         .broken = world->broken};
    world->observations = observations_new();
    return world;
}

void bisect_world_free(BisectWorld *world)
{
    observations_free(world->observations);
    executor_free(world->executor);
    spec_free(world->spec);
}

void world_plant(BisectWorld *world, int commit, double *costs, double us)
{
    const Spec *spec = world->spec;
    g_autoptr(GHashTable) affected = g_hash_table_new(NULL, NULL);
    for (guint i = (guint)commit; i < spec->cells->len; i++) {
        const GPtrArray *parents = history_entry(spec, spec->cells->pdata[i])->parents;
        bool descends = i == (guint)commit;
        for (guint j = 0; j < parents->len; j++)
            descends |= g_hash_table_contains(affected, parents->pdata[j]);
        if (descends && g_hash_table_add(affected, spec->cells->pdata[i]))
            costs[i] += us;
    }
}

void world_set_parents(BisectWorld *world, int commit, int first, int second)
{
    Cell **cells = (Cell **)world->spec->cells->pdata;
    GPtrArray *parents = history_entry(world->spec, cells[commit])->parents;
    parents->pdata[0] = cells[first];
    if (second >= 0)
        g_ptr_array_add(parents, cells[second]);
}

void world_set_changes(BisectWorld *world, int commit, const char *file, const char *function)
{
    Arena *arena = world->spec->arena;
    CommitChanges *changes = arena_make(arena, CommitChanges);
    *changes = (CommitChanges){arena_list(arena), arena_list(arena)};
    if (file)
        g_ptr_array_add(changes->files, (char *)file);
    if (function)
        g_ptr_array_add(changes->functions, (char *)function);
    list_at(HistoryEntry, world->spec->history->entries, commit)->changes = changes;
}

void world_set_unrelated_changes(BisectWorld *world)
{
    for (int commit = 1; commit < (int)world->spec->cells->len; commit++)
        world_set_changes(world, commit, "src/backend/unrelated.c", "Unrelated");
}

Executor *world_executor(BisectWorld *world)
{
    if (world->executor)
        return world->executor;
    double *tps = new_figures(world->spec, 0);
    for (guint i = 0; i < world->spec->cells->len; i++) {
        double us = world->unsampled_us[i];
        for (int function = 0; function < WORLD_FUNCTIONS; function++)
            us += world->us[function][i];
        tps[i] = 1e6 / us;
    }
    world->simulation.tps = tps;
    return world->executor = simulated_executor_new(world->spec, &world->simulation);
}

static void keep_quiet(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                       const char *message G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
}

Findings *world_bisect(BisectWorld *world)
{
    guint handler = g_log_set_handler(NULL, G_LOG_LEVEL_WARNING, keep_quiet, NULL);
    loop_run(world->spec, world->observations, world_executor(world), &(LoopHooks){0}, NULL);
    g_log_remove_handler(NULL, handler);
    return analyze(world->spec, world->observations);
}

int culprit_of(const Bisection *bisection, guint cause)
{
    const GArray *commits = cause < bisection->causes->len
                                ? g_array_index(bisection->causes, BisectCause, cause).commits
                                : NULL;
    return commits && commits->len == 1 ? g_array_index(commits, ReportedCommit, 0).position : -1;
}

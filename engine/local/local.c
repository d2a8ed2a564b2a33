#include "engine/local/local.h"

#include "collector/probes/setup.h"
#include "engine/local/batches.h"
#include "engine/local/datasets.h"
#include "engine/local/method.h"
#include "engine/local/sources.h"
#include "model/observed/names.h"
#include "model/step.h"
#include "model/study.h"
#include "model/tracking.h"

#define MOST_SUSPENDS_IN_A_ROW 10
/* With new statistics in each round, it takes several plans a side to tell a change from chance. */
#define ROUNDS_OF_PLANS 8
/* With fewer rounds, a change in caught errors could not be told from chance. */
#define LEAST_ROUNDS_INSPECTED 3

typedef struct {
    Executor executor; /* first, so that it can be cast to one */
    const Cache *cache;
    const Spec *spec;
    Symbols *symbols;
    const Machine *machine;
    Preparation *preparation;
    int suspends_in_a_row;

    /* These last while the requests are for the same cells. */
    Arena *group_arena;
    GPtrArray *group;
    bool has_data;
    SourceSaver *timed_sources;
    SourceSaver *counted_sources;

    /* These last while that group stays on the same CPUs. */
    Arena *testbed_arena;
    bool extra_cpus;
    Testbed *testbed;
    GPtrArray *sliced; /* Batch, for each of the two modes */
    GPtrArray *serial;
} LocalExecutor;

/* How a round is measured. A group's first round is a trial of it. */
typedef struct {
    ModeChoice mode;
    const char *more_cpus; /* why the servers get extra CPUs, or NULL */
} RoundMethod;

static void leave_group(LocalExecutor *local)
{
    g_clear_pointer(&local->testbed_arena, arena_free);
    g_clear_pointer(&local->group_arena, arena_free);
    local->has_data = false;
}

static bool enter_group(LocalExecutor *local, const GPtrArray *group, GError **error)
{
    if (local->group_arena && local->group->len == group->len &&
        memcmp(local->group->pdata, group->pdata, group->len * sizeof(void *)) == 0)
        return true;
    leave_group(local);
    if (!preparation_build(local->preparation, group, error))
        return false;
    local->group_arena = arena_new();
    local->group = arena_list(local->group_arena);
    g_ptr_array_extend(local->group, (GPtrArray *)group, NULL, NULL);
    local->timed_sources = source_saver_new(local->group_arena);
    local->counted_sources = source_saver_new(local->group_arena);
    return true;
}

static bool provide_data(LocalExecutor *local, const RoundRequest *request, GError **error)
{
    local->has_data = local->has_data || datasets_prepare(local->preparation, local->group, error);
    guint32 seed = (guint32)key_add_number(local->spec->id, request->number);
    return local->has_data && datasets_reload(local->preparation, local->group, seed, error);
}

static bool enter_testbed(LocalExecutor *local, bool extra_cpus, GError **error)
{
    if (local->testbed_arena && local->extra_cpus == extra_cpus)
        return true;
    g_clear_pointer(&local->testbed_arena, arena_free);
    g_autoptr(Arena) arena = arena_new();
    const Spec *spec = local->spec;
    PreparedCell *all = local->preparation->cells;
    /* A job on a cluster has its node to itself. */
    if (spec->slurm ? !cpus_choose(spec, local->group, extra_cpus, NULL, all, error)
                    : !cpus_claim(arena, spec, local->group, extra_cpus, all, error))
        return false;
    local->extra_cpus = extra_cpus;
    local->testbed = testbed_new(arena, local->cache, spec, local->group, all, local->symbols);
    local->sliced = batches_new(arena, spec, local->group, MODE_SLICED);
    local->serial = batches_new(arena, spec, local->group, MODE_SERIAL);
    local->testbed_arena = g_steal_pointer(&arena);
    return true;
}

static bool is_to_be_counted(const Spec *spec, const RoundRequest *request)
{
    return spec->counting == COUNT_ONLY || g_strcmp0(request->purpose, PURPOSE_COUNT) == 0;
}

static RoundLength length_of(const Spec *spec, const RoundRequest *request)
{
    RoundLength length = request->length;
    length.measured = length.measured > 0 ? length.measured : spec->round_seconds;
    return length;
}

static void describe_timing(const LocalExecutor *local, const RoundRequest *request,
                            RoundMethod method, Dict *facts)
{
    dict_set(facts, FACT_MODE, mode_names[method.mode.mode]);
    dict_set(facts, FACT_MODE_REASON, method.mode.reason);
    RoundLength length = length_of(local->spec, request);
    dict_printf(facts, FACT_ROUND_SECONDS, "%g", length.measured);
    if (length.old_age > 0)
        dict_printf(facts, FACT_OLD_AGE_SECONDS, "%g", length.old_age);
    if (method.more_cpus)
        dict_set(facts, FACT_PLACEMENT_REASON, method.more_cpus);
    testbed_describe(local->testbed, facts);
}

static Round *begin_round(const LocalExecutor *local, const RoundRequest *request,
                          RoundMethod method)
{
    Round *round = round_begun(request->number, local->machine);
    if (is_to_be_counted(local->spec, request))
        dict_set(round->facts, FACT_MODE, MODE_COUNTED);
    else
        describe_timing(local, request, method, round->facts);
    DataRefresh refresh = datasets_refresh(local->preparation, local->group);
    if (refresh != REFRESH_NOTHING)
        dict_set(round->facts, FACT_REDRAWN, refresh == REFRESH_DATA ? "data" : "statistics");
    foreach_ptr (const PreparedCell, prepared, local->testbed->cells) {
        CellRun *run = round_add_run(round, prepared->cell->index, &prepared->install->record);
        if (!step_at(&prepared->cell->workload, 0))
            round_add_span(round, run, 0);
    }
    return round;
}

static bool measure(LocalExecutor *local, const RoundRequest *request, ModeChoice choice,
                    Round *round, double *suspended_seconds, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Key study = local->spec->id;
    int rounds_inspected =
        dict_get(round->facts, FACT_REDRAWN) ? ROUNDS_OF_PLANS : LEAST_ROUNDS_INSPECTED;
    RoundPlan plan = {.round = round,
                      .batches = batches_shuffle(
                          arena, choice.mode == MODE_SLICED ? local->sliced : local->serial,
                          key_add_number(study, request->group), request->sound_so_far),
                      .length = length_of(local->spec, request),
                      .seed = key_add_number(~study, request->number),
                      .wants_plans = request->sound_so_far < rounds_inspected,
                      .on_trial = choice.on_trial};
    /* Every study counts the same transactions, so that its counts repeat. */
    if (round_is_counted(round)) {
        plan.seed = key_add_number(0, request->sound_so_far);
        /* A commit's level in a search or a history is no comparison, and needs only counts. */
        bool is_level = (request->previous && request->sound_so_far == 0) ||
                        g_strcmp0(request->purpose, PURPOSE_HISTORY) == 0;
        plan.wants_plans &= local->spec->counting == COUNT_ONLY && !is_level;
    }
    return runner_measure(local->testbed, &plan, suspended_seconds, error);
}

/* A trial that fails is no round, but its load counts against the time. */
static void charge_trial(Round *round, const Round *trial)
{
    for (guint i = 0; i < MIN(round->runs->len, trial->runs->len); i++) {
        const GPtrArray *spans = list_at(const CellRun, round->runs, i)->spans;
        const GPtrArray *tried = list_at(const CellRun, trial->runs, i)->spans;
        for (guint j = 0; j < MIN(spans->len, tried->len); j++)
            span_add(spans->pdata[j], TOTAL_LOAD_SECONDS,
                     span_value_or_zero(tried->pdata[j], TOTAL_LOAD_SECONDS));
    }
}

static Round *discard_suspended(LocalExecutor *local, Round *round, double seconds, GError **error)
{
    g_clear_error(error);
    round->discarded =
        arena_printf(round->arena, "tpsdiff or the machine was suspended for %.1f s", seconds);
    if (++local->suspends_in_a_row < MOST_SUSPENDS_IN_A_ROW)
        g_warning("%s; measuring that round again", round->discarded);
    else
        fail(error, "a suspend has spoiled %d rounds in a row", MOST_SUSPENDS_IN_A_ROW);
    return round;
}

static Round *try_method(LocalExecutor *local, const RoundRequest *request, RoundMethod method,
                         GError **error)
{
    if (!enter_testbed(local, method.more_cpus != NULL, error))
        return round_discard(round_begun(request->number, local->machine), NULL, *error);
    Round *round = begin_round(local, request, method);
    double suspended_seconds;
    gint64 began_us = g_get_monotonic_time();
    bool done = measure(local, request, method.mode, round, &suspended_seconds, error);
    dict_printf(round->facts, FACT_CLOCK_SECONDS, "%.2f",
                (g_get_monotonic_time() - began_us) / 1e6);
    /* The rates of a round that is discarded say nothing of the next one's. */
    if (!done || suspended_seconds > 0)
        foreach_ptr (Batch, batch, local->sliced)
            pacer_forget(batch->pacer);
    /* The pause is in one side's time, and may have looked like a hang. */
    if (suspended_seconds > 0 && (done || error_is(*error, ERROR_HUNG)))
        return discard_suspended(local, round, suspended_seconds, error);
    local->suspends_in_a_row = 0;
    if (!done)
        cache_explain(local->cache, error);
    return done ? round : round_discard(round, local->testbed->failed, *error);
}

/* Returns whether the trial calls for another method. On more CPUs, slices get a new trial. */
static bool revise(const LocalExecutor *local, const RoundRequest *request, const Round *trial,
                   RoundMethod *method)
{
    if (!method->more_cpus &&
        (method->more_cpus = cpus_reason_after_trial(local->spec, request, trial))) {
        g_message("Giving the servers more CPUs, because %s", method->more_cpus);
        method->mode = mode_choose(local->spec, local->preparation->cells, request);
        return true;
    }
    const char *objection =
        method->mode.on_trial ? mode_objection(local->testbed, local->sliced, trial) : NULL;
    if (objection) {
        g_message("Measuring one server at a time, because %s", objection);
        method->mode = (ModeChoice){MODE_SERIAL, objection, false};
    }
    return objection != NULL;
}

static Round *measure_round(LocalExecutor *local, const RoundRequest *request, GError **error)
{
    RoundMethod method = {mode_choose(local->spec, local->preparation->cells, request),
                          cpus_reason_for_more(local->spec, request)};
    Round *round = try_method(local, request, method, error);
    while (round && !round->discarded && !request->previous &&
           revise(local, request, round, &method)) {
        g_autoptr(Round) trial = round;
        if ((round = try_method(local, request, method, error)))
            charge_trial(round, trial);
    }
    if (round && !round->discarded)
        source_saver_add_to(local->timed_sources, local->testbed, round, !request->previous);
    return round;
}

/* Counting that nobody asked for must not cost them the answer that they have. */
static Round *count_round(LocalExecutor *local, const RoundRequest *request, GError **error)
{
    g_autoptr(GError) failure = NULL;
    RoundMethod method = {.mode.mode = MODE_SLICED};
    Round *round = try_method(local, request, method, &failure);
    if (round && !round->discarded)
        source_saver_add_to(local->counted_sources, local->testbed, round, !request->previous);
    if (failure && (!round || local->spec->counting != COUNT_TO_EXPLAIN))
        g_propagate_error(error, g_steal_pointer(&failure));
    return round;
}

static Round *run_round(Executor *executor, const RoundRequest *request, GError **error)
{
    LocalExecutor *local = (LocalExecutor *)executor;
    g_autoptr(Round) unmeasured = round_begun(request->number, local->machine);
    if (!enter_group(local, request->cells, error))
        return round_discard(g_steal_pointer(&unmeasured), local->preparation->failed, *error);
    if (preparation_is_known_install(local->preparation, request, unmeasured->facts))
        return g_steal_pointer(&unmeasured);
    if (!provide_data(local, request, error))
        return round_discard(g_steal_pointer(&unmeasured), local->preparation->failed, *error);
    Round *round = (is_to_be_counted(local->spec, request) ? count_round
                                                           : measure_round)(local, request, error);
    if (round)
        dict_set_all(round->facts, unmeasured->facts);
    return round;
}

static void local_free(Executor *executor)
{
    leave_group((LocalExecutor *)executor);
    g_free(executor);
}

Executor *local_executor_new(const Cache *cache, const Spec *spec, Observations *observations,
                             GError **error)
{
    Preparation *preparation = preparation_new(cache, spec, observations, error);
    if (!preparation)
        return NULL;
    /* Where one failure would end the study, let it come before any measuring. */
    for (guint i = 0; i < spec->groups->len && spec->study->on_failure != FAILURE_DROPS_CELL; i++)
        if (!preparation_build(preparation, spec->groups->pdata[i], error) ||
            !datasets_prepare(preparation, spec->groups->pdata[i], error))
            return NULL;
    LocalExecutor *local = g_new(LocalExecutor, 1);
    *local = (LocalExecutor){.executor = {.run_round = run_round, .free = local_free},
                             .cache = cache,
                             .spec = spec,
                             .symbols = observations->symbols,
                             .machine = machine_describe(observations->arena),
                             .preparation = preparation};
    return &local->executor;
}

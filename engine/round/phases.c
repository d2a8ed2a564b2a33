/*
 * Measures settled sides: under steady load, in a long round for some time more, and if they write,
 * in the phases that a long run would also have. docs/method.md has the reasons for the order.
 */
#include "engine/round/running.h"

#include "collector/server/timeout.h"
#include "model/observed/names.h"

#include <math.h>

#define AFTER_CHECKPOINT_SHARE 0.3 /* of the steady phase's length */
#define MAINTENANCE_SLICE_SECONDS 0.02
#define MAINTENANCE_SECONDS 7200
/* A side takes no more than so many times as long to do the work of another. */
#define PATIENCE 4
#define LEAST_OLD_AGE_TRANSACTIONS 100
#define SHORTEST_OLD_AGE_SECONDS 1
#define WAL_MARGIN 2
#define SAFE_SHARE_OF_CYCLE 0.8

/* One side's phases. */
typedef struct {
    RoundSide *side;
    Maintenance *maintenance;
    Span *spans[PHASES];
    const GPtrArray *statements; /* to run beside its load in the phase at hand */
    Cycle cycle;
    double tps;       /* in a writer's second warm-up, as is wal_bytes */
    double wal_bytes; /* of a transaction */
} SidePhases;

typedef struct {
    Runner *runner;
    const Schedule *steady;
    GArray *sides; /* SidePhases, in turn */
} Phases;

static void begin_phase(const Phases *phases, Phase phase)
{
    foreach_item (SidePhases, own, phases->sides) {
        side_begin_span(own->side, phase == PHASE_STEADY ? side_main_span(own->side) : NULL,
                        phase == PHASE_STEADY ? LOAD_STEADY : LOAD_DISTURBED);
        own->spans[phase] = own->side->span;
    }
}

static bool end_spans(const Phases *phases, GError **error)
{
    runner_collect_profiles(phases->runner);
    return runner_each_side(phases->runner, side_end_span, error);
}

static bool take_timed(const Phases *phases, RoundSide *side, Slice slice, GError **error)
{
    slice.timed = true;
    slice.sampled = side->recording != NULL;
    SliceOutcome outcome;
    return runner_take_turn(phases->runner, side, (Turn){.slice = slice}, &outcome, error);
}

static bool run_beside(const Phases *phases, const SidePhases *own, const char *sql, GError **error)
{
    const Workload *workload = own->side->target.workload;
    Slice slice = {.seconds = MAINTENANCE_SLICE_SECONDS,
                   .least = workload->rate > 0 ? 0 : workload->clients};
    double timeout = timeout_seconds(MAINTENANCE_SECONDS);
    double deadline = own->side->busy_seconds + timeout;
    bool sound = maintenance_send(own->maintenance, sql, error);
    for (bool done = false; sound && !done;) {
        if (!take_timed(phases, own->side, slice, error))
            return false;
        sound = maintenance_poll(own->maintenance, &done, error) &&
                (done || own->side->busy_seconds < deadline ||
                 fail_timed_out(error, "a vacuum or a checkpoint had not ended", timeout));
    }
    return sound || side_blame(own->side, error);
}

/*
 * The statements would run on in another side's slices, so here the sides go one after another.
 * Then each runs on to the same number of transactions, so that their data stays alike.
 */
static bool measure_maintenance(const Phases *phases, Phase phase, GError **error)
{
    begin_phase(phases, phase);
    double most = 0;
    double longest = 0;
    foreach_item (const SidePhases, own, phases->sides) {
        foreach_ptr (const char, sql, own->statements)
            if (!run_beside(phases, own, sql, error))
                return false;
        most = fmax(most, span_value_or_zero(own->side->span, TOTAL_TRANSACTIONS));
        longest = fmax(longest, span_value_or_zero(own->side->span, TOTAL_SECONDS));
    }
    foreach_item (const SidePhases, own, phases->sides) {
        Slice rest = {.quota =
                          llround(most - span_value_or_zero(own->side->span, TOTAL_TRANSACTIONS)),
                      .seconds = PATIENCE * longest};
        if (rest.quota > 0 && !take_timed(phases, own->side, rest, error))
            return false;
    }
    return end_spans(phases, error);
}

/* The steady schedule, for another part of the round that is `share` as long. */
static Schedule schedule_around(const Phases *phases, double share)
{
    Schedule schedule = *phases->steady;
    schedule.seconds *= share;
    schedule.transactions = (gint64)ceil(share * (double)schedule.transactions);
    schedule.age_seconds = 0;
    if (schedule.first_side)
        schedule.first_side = phases->runner->plan->first_side_around;
    return schedule;
}

/* A second warm-up, at the workload's own pace, also shows how fast each table comes due. */
static bool find_vacuums(const Phases *phases, GError **error)
{
    foreach_item (const SidePhases, own, phases->sides)
        if (!maintenance_mark(own->maintenance, error))
            return side_blame(own->side, error);
    Schedule schedule = schedule_around(phases, 1);
    g_autofree bool *unsteady = g_new0(bool, schedule.sides);
    if (!schedule_warm_up(&schedule, unsteady, error) ||
        !runner_each_side(phases->runner, side_end_span, error))
        return false;
    foreach_item (SidePhases, own, phases->sides) {
        double seconds = span_value(own->side->span, TOTAL_LOAD_SECONDS);
        double transactions = span_value(own->side->span, TOTAL_LOAD_TRANSACTIONS);
        own->tps = transactions / seconds;
        own->wal_bytes = span_value(own->side->span, PREFIX_COUNTER "wal_bytes") / transactions;
        own->statements =
            cycle_has_real_vacuums(&own->cycle)
                ? arena_list(own->side->arena)
                : maintenance_due(own->maintenance, seconds, &own->cycle.vacuums_per_second, error);
        if (!own->statements)
            return side_blame(own->side, error);
    }
    return true;
}

static bool measure_vacuum(const Phases *phases, GError **error)
{
    foreach_item (const SidePhases, own, phases->sides)
        if (own->statements->len > 0)
            return measure_maintenance(phases, PHASE_VACUUM, error);
    return true;
}

/* For the steady phase and the old age. Our checkpoint recycles enough for what follows it. */
static bool provide_wal(const Phases *phases, GError **error)
{
    const Schedule *steady = phases->steady;
    double seconds = steady->seconds + phases->runner->plan->length.old_age;
    foreach_item (const SidePhases, own, phases->sides) {
        double transactions =
            steady->transactions > 0 ? (double)steady->transactions : seconds * own->tps;
        if (!maintenance_provide_wal(own->maintenance, own->side->target.guardian,
                                     fmax(WAL_MARGIN * transactions * own->wal_bytes, 1), error))
            return side_blame(own->side, error);
    }
    return true;
}

static void note_settling(const SidePhases *own)
{
    Span *span = side_main_span(own->side);
    span_add(span, TOTAL_SETTLING_TRANSACTIONS, (double)own->side->age);
    span_add(span, TOTAL_SETTLING_SECONDS, own->side->busy_seconds);
    span_add(span, TOTAL_KEPT_DATA, own->side->has_aged_data);
    span_add(span, TOTAL_UNSETTLED, own->side->state->need.fell_short);
}

static bool measure_steady(const Phases *phases, GError **error)
{
    begin_phase(phases, PHASE_STEADY);
    if (!schedule_measure(phases->steady, error) || !end_spans(phases, error) ||
        !runner_each_side(phases->runner, settle_check_data_lasted, error))
        return false;
    foreach_item (SidePhases, own, phases->sides) {
        Span *so_far = span_new(own->side->arena, 0);
        span_add_totals(so_far, own->side->since_checkpoint);
        own->cycle.since_checkpoint = so_far;
    }
    return true;
}

/* For each side; 0 for none. It ends before any real checkpoint, which would pass for drift. */
static double old_age_seconds(const Phases *phases)
{
    double seconds = phases->runner->plan->length.old_age;
    double slowest_tps = INFINITY;
    foreach_item (const SidePhases, own, phases->sides) {
        const Span *steady = own->spans[PHASE_STEADY];
        const Span *life = own->cycle.since_checkpoint;
        double tps = span_value(steady, TOTAL_TRANSACTIONS) / span_value(steady, TOTAL_SECONDS);
        double left = cycle_transactions(&own->cycle.settings, life, steady) -
                      span_value(life, TOTAL_LOAD_TRANSACTIONS);
        slowest_tps = fmin(slowest_tps, tps);
        if (run_wrote(own->side->run))
            seconds = fmin(seconds, SAFE_SHARE_OF_CYCLE * left / tps);
    }
    return seconds >= SHORTEST_OLD_AGE_SECONDS &&
                   seconds * slowest_tps >= LEAST_OLD_AGE_TRANSACTIONS
               ? seconds
               : 0;
}

/* Appends how much a total has grown since the entries so far. */
static void add_stretch(Span *span, const char *name, const char *total)
{
    GArray *series = span_series(span, name);
    double growth = span_value_or_zero(span, total);
    foreach_item (const double, earlier, series)
        growth -= *earlier;
    g_array_append_val(series, growth);
}

static bool measure_old_age(const Phases *phases, GError **error)
{
    const BatchPlan *plan = phases->runner->plan;
    double share = old_age_seconds(phases) / OLD_AGE_STRETCHES / plan->length.measured;
    if (share == 0)
        return true;
    Schedule schedule = schedule_around(phases, share);
    /* In serial mode, each side's stretches have that share of the first side's steady load. */
    SliceOutcome steady = plan->first_side->timed;
    FirstSideWork stretch = {.timed = {.begun = (gint64)ceil(share * (double)steady.begun),
                                       .seconds = share * steady.seconds}};
    if (schedule.first_side)
        schedule.first_side = &stretch;
    foreach_item (const SidePhases, own, phases->sides)
        side_begin_span(own->side, round_add_span(own->side->round, own->side->run, STEP_OLD_AGE),
                        LOAD_STEADY);
    for (int i = 0; i < OLD_AGE_STRETCHES; i++, schedule.seed++) {
        if (!schedule_measure(&schedule, error))
            return false;
        foreach_item (const SidePhases, own, phases->sides) {
            add_stretch(own->side->span, SERIES_STRETCH_SECONDS, TOTAL_SECONDS);
            add_stretch(own->side->span, SERIES_STRETCH_TRANSACTIONS, TOTAL_TRANSACTIONS);
        }
    }
    return end_spans(phases, error);
}

static bool measure_checkpoint(const Phases *phases, GError **error)
{
    bool all_real = true;
    foreach_item (SidePhases, own, phases->sides) {
        all_real &= cycle_has_real_checkpoints(&own->cycle, own->spans[PHASE_STEADY]);
        GPtrArray *statements = arena_list(own->side->arena);
        g_ptr_array_add(statements, "CHECKPOINT");
        own->statements = statements;
    }
    if (all_real)
        return true;
    if (!measure_maintenance(phases, PHASE_CHECKPOINT, error))
        return false;
    begin_phase(phases, PHASE_AFTER_CHECKPOINT);
    Schedule schedule = schedule_around(phases, AFTER_CHECKPOINT_SHARE);
    return schedule_measure(&schedule, error) && end_spans(phases, error);
}

static void combine(const SidePhases *own)
{
    Span *steady = own->spans[PHASE_STEADY];
    double weights[PHASES];
    double cycle = cycle_transactions(&own->cycle.settings, own->cycle.since_checkpoint, steady);
    if (!(cycle > 0))
        return;
    cycle_weights(&own->cycle, own->spans, weights);
    span_add(steady, TOTAL_CYCLE_TRANSACTIONS, cycle);
    phases_combine(own->spans, weights);
}

bool phases_measure(Runner *runner, const Schedule *schedule, GError **error)
{
    g_autoptr(GArray) sides = g_array_new(FALSE, FALSE, sizeof(SidePhases));
    Phases phases = {runner, schedule, sides};
    bool writes = false;
    foreach_ptr (RoundSide, side, runner->in_turn) {
        Maintenance *maintenance = side_primary(side)->maintenance;
        SidePhases own = {.side = side,
                          .maintenance = maintenance,
                          .cycle = {.settings = *maintenance_settings(maintenance),
                                    .round_seconds = schedule->seconds}};
        g_array_append_val(sides, own);
        writes |= run_wrote(side->run);
    }
    if (writes && !find_vacuums(&phases, error))
        return false;
    foreach_item (const SidePhases, own, sides)
        note_settling(own);
    if ((writes && !(measure_vacuum(&phases, error) && provide_wal(&phases, error))) ||
        !measure_steady(&phases, error) || !measure_old_age(&phases, error) ||
        (writes && !measure_checkpoint(&phases, error)))
        return false;
    foreach_item (const SidePhases, own, sides)
        if (writes)
            combine(own);
    return true;
}

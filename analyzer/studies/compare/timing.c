#include "analyzer/studies/compare/timing.h"

#include "analyzer/evidence/drift.h"
#include "model/observed/names.h"
#include "model/study.h"

#include <math.h>

/* A cold round's whole load, with its warm-up, is usually this many times the timed part. */
#define WARM_UP_FACTOR 1.3

/* Rounds stretch so that the clock runs no more than so many times as long as the load. */
#define READER_CLOCK_FACTOR 2.8
#define WRITER_CLOCK_FACTOR 7
#define LEAST_STRETCHED_ROUNDS 6
/* For each cell of a round, with small data, to start its server and to let it settle. */
#define USUAL_START_SECONDS 0.25
#define USUAL_READER_SETTLING_SECONDS 0.45
#define USUAL_WRITER_SETTLING_SECONDS 6
#define USUAL_CONNECTION_SECONDS 0.007 /* to start a backend, and to end it */

#define OLD_AGE_SHARE 0.25 /* of all the load */
#define SHORTEST_PLANNED_OLD_AGE_SECONDS 1.5
#define LONGEST_OLD_AGE_SECONDS 20
/* Under a time limit that the user did not choose, a second long round is longer, and on top. */
#define CONFIRMING_FACTOR 5
#define MOST_LONG_ROUNDS 3

/* What a group's sound rounds have taken, in seconds. */
typedef struct {
    double load; /* without their old ages */
    double clock;
    int long_rounds;
    double first_old_age; /* with all cells, as is later_old_age */
    double later_old_age;

    /* Of the rounds after the first, which also finds the method and so says little of the next. */
    double typical_load;
    double typical_length;
    double overhead; /* of the last round */
} TimeSpent;

static double old_age_seconds(const Round *round)
{
    double seconds = 0;
    foreach_ptr (const CellRun, run, round->runs)
        foreach_ptr (const Span, span, run->spans)
            seconds += span_is_old_age(round, span) ? span_value(span, TOTAL_LOAD_SECONDS) : 0;
    return seconds;
}

static TimeSpent time_spent(const PairRounds *done)
{
    TimeSpent spent = {.overhead = NAN};
    int sound = 0;
    foreach_ptr (const Round, round, done->rounds) {
        if (round->discarded)
            continue;
        double old_age = old_age_seconds(round);
        double load = round_total(round, TOTAL_LOAD_SECONDS) - old_age;
        double length = round_number_fact(round, FACT_ROUND_SECONDS);
        double clock = round_number_fact(round, FACT_CLOCK_SECONDS);
        spent.load += load;
        spent.clock += clock;
        spent.overhead = clock - load - old_age;
        if (dict_get(round->facts, FACT_OLD_AGE_SECONDS))
            *(spent.long_rounds++ == 0 ? &spent.first_old_age : &spent.later_old_age) += old_age;
        if (sound++ > 0) {
            spent.typical_load += load;
            spent.typical_length += length > 0 ? length : done->index->spec->round_seconds;
        }
    }
    return spent;
}

static bool all_settle(const Spec *spec, const GPtrArray *cells)
{
    foreach_ptr (const Cell, cell, cells)
        if (!cell_settles(spec, cell))
            return false;
    return true;
}

static double expected_round_seconds(const Spec *spec, const GPtrArray *cells)
{
    double seconds = cells->len * spec->round_seconds;
    foreach_ptr (const Cell, cell, cells) {
        seconds += backlog_load_seconds(cell, spec->round_seconds);
        if (!cell_settles(spec, cell))
            seconds += MAX(spec->round_seconds * (WARM_UP_FACTOR - 1), cell->workload.age_seconds);
    }
    return seconds;
}

/* The load of a round of the Spec's own length. */
static double round_seconds(const PairRounds *done, const GPtrArray *cells, const TimeSpent *spent)
{
    const Spec *spec = done->index->spec;
    double expected = expected_round_seconds(spec, cells);
    if (spent->typical_load > 0)
        return spec->round_seconds > 0
                   ? spent->typical_load / spent->typical_length * spec->round_seconds
                   : spent->typical_load / (done->sound - 1);
    if (!(spent->load > 0))
        return expected;
    return MIN(spent->load,
               MAX(expected, WARM_UP_FACTOR * round_total(done->last_sound, TOTAL_SECONDS)));
}

/* For each cell; 0 if there is to be no long round. */
static double first_old_age(const Spec *spec, const GPtrArray *cells, const Limits *limits)
{
    const Workload *workload = &list_at(const Cell, cells, 0)->workload;
    if (!spec->study->has_long_round || !all_settle(spec, cells) || workload->transactions > 0 ||
        workload->rate > 0)
        return 0;
    double load = fmin(limits->max_seconds > 0 ? limits->max_seconds / cells->len : INFINITY,
                       limits->rounds > 0 ? limits->rounds * spec->round_seconds : INFINITY);
    double seconds = fmin(OLD_AGE_SHARE * load, LONGEST_OLD_AGE_SECONDS);
    return seconds >= SHORTEST_PLANNED_OLD_AGE_SECONDS ? seconds : 0;
}

static bool drift_is_suspected(const GPtrArray *pairs)
{
    foreach_ptr (const PairRounds, pair, pairs) {
        g_autoptr(Pairing) pairing = pair_rounds_pairing(pair);
        if (drift_status(pairing) == DRIFT_SUSPECTED)
            return true;
    }
    return false;
}

static bool round_wrote(const Round *round)
{
    foreach_ptr (const CellRun, run, round->runs)
        if (run_wrote(run))
            return true;
    return false;
}

static double clock_limit(const Limits *limits, bool writes)
{
    return limits->max_seconds * (writes ? WRITER_CLOCK_FACTOR : READER_CLOCK_FACTOR);
}

/* How many times as long as usual the rounds must be, to measure `load_left` in `clock_left`. */
static double stretch_factor(const TimePlan *plan, int sound, double load_left, double clock_left)
{
    double rounds = fmax(floor((clock_left - load_left) / plan->overhead_seconds),
                         MAX(LEAST_STRETCHED_ROUNDS - sound, 1));
    return plan->overhead_seconds > 0 ? fmax(load_left / rounds / plan->load_seconds, 1) : 1;
}

TimePlan time_plan(const PairRounds *done, const GPtrArray *cells, const GPtrArray *pairs,
                   const Limits *limits)
{
    const Spec *spec = done->index->spec;
    TimeSpent spent = time_spent(done);
    TimePlan plan = {.rounds_in_time = INFINITY,
                     .load_seconds = round_seconds(done, cells, &spent),
                     .overhead_seconds = spent.overhead,
                     .seconds_spent = spent.clock};
    bool is_default = limits->min_rounds > 0;
    double old_age = first_old_age(spec, cells, limits);
    bool confirms =
        old_age > 0 && spent.long_rounds < MOST_LONG_ROUNDS && drift_is_suspected(pairs);
    plan.is_owed = confirms && is_default;
    if (confirms || (spent.long_rounds == 0 && done->sound > 0))
        plan.length.old_age =
            plan.is_owed ? fmin(CONFIRMING_FACTOR * old_age, 2 * LONGEST_OLD_AGE_SECONDS) : old_age;
    if (limits->max_seconds == 0)
        return plan;

    double to_come = spent.long_rounds == 0 || (confirms && !is_default) ? old_age * cells->len : 0;
    double on_top = is_default ? spent.later_old_age : 0;
    double left = limits->max_seconds - spent.load - spent.first_old_age - spent.later_old_age +
                  on_top - to_come;
    if (spec->rounds_stretch && done->sound > 0 && all_settle(spec, cells)) {
        double clock_left =
            clock_limit(limits, round_wrote(done->last_sound)) - spent.clock + on_top - to_come;
        double factor = stretch_factor(&plan, done->sound, left, clock_left);
        plan.length.measured = factor * spec->round_seconds;
        plan.load_seconds *= factor;
    }
    plan.rounds_in_time = floor(left / plan.load_seconds + 1e-9);
    return plan;
}

double expected_load_seconds(const Spec *spec, const RoundRequest *first)
{
    return first->rounds_left * expected_round_seconds(spec, first->cells) +
           first->cells->len * first_old_age(spec, first->cells, &spec->limits);
}

double expected_timed_seconds(const Spec *spec, const RoundRequest *first, bool writes)
{
    double load = expected_load_seconds(spec, first);
    double overhead = 0;
    foreach_ptr (const Cell, cell, first->cells) {
        overhead +=
            USUAL_START_SECONDS +
            USUAL_CONNECTION_SECONDS * (cell->workload.clients + cell->workload.idle_connections);
        if (cell_settles(spec, cell))
            overhead += cell->workload.age_seconds +
                        (writes ? USUAL_WRITER_SETTLING_SECONDS : USUAL_READER_SETTLING_SECONDS);
    }
    double unstretched = load + first->rounds_left * overhead;
    if (!spec->rounds_stretch || !all_settle(spec, first->cells))
        return unstretched;
    return fmin(unstretched,
                fmax(clock_limit(&spec->limits, writes), load + LEAST_STRETCHED_ROUNDS * overhead));
}

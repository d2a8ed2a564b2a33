/*
 * Runs each side's own load until its server has settled, and then evens out the sides' ages.
 * Nothing is timed, so the sides run one after another, at full speed.
 */
#include "engine/round/running.h"

#include "collector/process/proc.h"
#include "collector/workload/settling.h"
#include "model/observed/names.h"

#include <math.h>

#define MOST_SECONDS 20
#define MOST_SECONDS_ONCE 120 /* where the data will be kept for the next round */
#define SECONDS_WORTH_KEEPING 10
#define SECONDS_WORTH_TELLING 2
/* A side takes no more than so many times as long to reach the age of the oldest. */
#define PATIENCE 4
/* Rounds differ in age by up to this share, or each would meet the same page split or new file. */
#define SPREAD_OF_AGES 0.15
/* A replica needs a long backlog, so it gets the last part of the load that settles its primary. */
#define SHARE_IN_BACKLOG 0.5
#define SHARE_OF_MEMORY_CACHED 0.5
/* With this share of a checkpoint's WAL written, a real one would disturb the measuring. */
#define CHECKPOINT_IS_NEAR 0.8
/* Data is used up if a load changes under this share of the rows that it did, and so many fewer. */
#define SHARE_WHEN_USED_UP 0.2
#define LEAST_ROWS_MISSED 20

/* One side, since it last began to settle. */
typedef struct {
    Runner *runner;
    RoundSide *side;
    Maintenance *maintenance;
    SettlingNeed *need;
    gint64 age_before;
    double seconds_before;
    double share; /* of its known need, which leaves the rest to a backlog */
} Settler;

static gint64 transactions_so_far(const Settler *settler)
{
    return settler->side->age - settler->age_before;
}

static double seconds_so_far(const Settler *settler)
{
    return settler->side->busy_seconds - settler->seconds_before;
}

/* Runs until the side has had that many transactions, or that many seconds. */
static bool run_until(const Settler *settler, gint64 transactions, double seconds, GError **error)
{
    Turn turn = {.slice = {.quota = transactions - transactions_so_far(settler),
                           .seconds = seconds - seconds_so_far(settler),
                           .unpaced = true},
                 .warming = true};
    SliceOutcome outcome;
    return turn.slice.quota <= 0 || turn.slice.seconds <= 0 ||
           runner_take_turn(settler->runner, settler->side, turn, &outcome, error);
}

static bool prewarm(const Settler *settler, GError **error)
{
    return maintenance_prewarm(settler->maintenance, error) || side_blame(settler->side, error);
}

/* Ends the side's span and begins another. Returns the one that ended, or NULL on failure. */
static const Span *next_window(RoundSide *side, GError **error)
{
    const Span *ended = side->span;
    if (!side_end_span(side, error)) {
        side_blame(side, error);
        return NULL;
    }
    side_begin_span(side, NULL, LOAD_SETTLING);
    return ended;
}

/* All cells' data stays on disk at once, which was checked only for those of one batch. */
static bool may_keep_data(const Settler *settler)
{
    const BatchPlan *plan = settler->runner->plan;
    const PreparedCell *prepared = settler->side->prepared;
    /* A replica that loads its own data could not start from what the primary has kept. */
    return run_wrote(settler->side->run) && prepared->refresh != REFRESH_DATA &&
           !(prepared->replica && prepared->replica->template) &&
           plan->batch->count == plan->testbed->cells->len;
}

static bool judge(const Settler *settler, SettlingLoad *load, Settling *state, GError **error)
{
    if (run_wrote(settler->side->run) && !load->is_aged &&
        !maintenance_updated_pages(settler->maintenance, &load->updated_pages, error))
        return side_blame(settler->side, error);
    *state = settling_judge(load);
    return true;
}

static bool find_need(const Settler *settler, const Span *first_window, GError **error)
{
    RoundSide *side = settler->side;
    SettlingNeed *need = settler->need;
    *need = (SettlingNeed){.on_aged_data = side->has_aged_data};
    SettlingLoad load = {.settings = *maintenance_settings(settler->maintenance),
                         .whole = side->since_checkpoint,
                         .latest = first_window,
                         .is_aged = side->has_aged_data};
    double most = may_keep_data(settler) && !load.is_aged ? MOST_SECONDS_ONCE : MOST_SECONDS;
    most += side->target.workload->age_seconds;
    Settling state = SETTLED;
    for (bool told = false; judge(settler, &load, &state, error);) {
        if (state == SETTLED || seconds_so_far(settler) >= most) {
            need->is_known = true;
            need->fell_short = state != SETTLED;
            need->transactions = transactions_so_far(settler);
            need->seconds = seconds_so_far(settler);
            return true;
        }
        if (!told && (told = seconds_so_far(settler) > SECONDS_WORTH_TELLING))
            g_message("Letting %s settle", side->prepared->cell->label);
        if (state == LOADING_BUFFERS && !need->prewarms &&
            (need->prewarms = settling_loads_slowly(load.latest)) && !prewarm(settler, error))
            return false;
        gint64 more = settling_next_window(load.whole, side->target.workload->clients);
        load.previous = load.latest;
        if (!run_until(settler, transactions_so_far(settler) + more, most, error) ||
            !(load.latest = next_window(side, error)))
            return false;
    }
    return false;
}

static double rows_changed_each(const Span *span)
{
    return span_value_or_zero(span, PREFIX_COUNTER "rows_changed") /
           span_value(span, TOTAL_LOAD_TRANSACTIONS);
}

bool settle_check_data_lasted(RoundSide *side, GError **error)
{
    double first = side->state->first_rows_changed;
    double now = rows_changed_each(side->span);
    /* With --age, the user has asked for whatever the data comes to. */
    if (!(now < SHARE_WHEN_USED_UP * first) || side->target.workload->age_seconds > 0 ||
        first * span_value(side->span, TOTAL_LOAD_TRANSACTIONS) < LEAST_ROWS_MISSED)
        return true;
    fail(error, "the workload used up its data while the server settled");
    with_detail(error, "A transaction changed %.3g rows at first, and then %.3g.", first, now);
    return with_hint(
        error,
        "--start cold measures it on fresh data. With --age 1, it is measured as it is now.");
}

static bool knows_need(const RoundSide *side)
{
    const SettlingNeed *need = &side->state->need;
    return need->is_known && need->on_aged_data == side->has_aged_data;
}

static bool settle_alone(const Settler *settler, GError **error)
{
    RoundSide *side = settler->side;
    const SettlingNeed *need = settler->need;
    const Span *first_window = next_window(side, error);
    if (!first_window)
        return false;
    if (!side->state->has_run)
        side->state->first_rows_changed = rows_changed_each(first_window);
    side->state->has_run = true;
    /* Waiting for the disk at each commit changes nothing that has to settle. */
    if (run_wrote(side->run) && !side_tell_clients(side, "SET synchronous_commit = off", error))
        return side_blame(side, error);
    if (!knows_need(side))
        return find_need(settler, first_window, error);
    return (!need->prewarms || prewarm(settler, error)) &&
           run_until(settler, llround(settler->share * (double)need->transactions),
                     fmax(MOST_SECONDS, PATIENCE * need->seconds), error);
}

static const SettlingNeed *largest_need(const BatchPlan *plan)
{
    const SettlingNeed *largest = NULL;
    for (guint i = 0; i < plan->batch->count; i++) {
        const SettlingNeed *need =
            &g_array_index(plan->testbed->states, CellState, plan->batch->order[i]).need;
        if (!largest || need->transactions > largest->transactions)
            largest = need;
    }
    return largest;
}

static bool settle_all(const Runner *runner, const GArray *settlers, GError **error)
{
    foreach_item (const Settler, settler, settlers)
        if (!settle_alone(settler, error))
            return false;
    const SettlingNeed *largest = largest_need(runner->plan);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)runner->first->seed);
    gint64 age =
        llround((double)largest->transactions * g_rand_double_range(random, 1, 1 + SPREAD_OF_AGES));
    foreach_item (const Settler, settler, settlers)
        if (!run_until(settler, llround(settler->share * (double)age), PATIENCE * largest->seconds,
                       error) ||
            !next_window(settler->side, error))
            return false;
    return true;
}

static bool has_outlasted_cycle(const Settler *settler)
{
    double wal = span_value(settler->side->since_checkpoint, PREFIX_COUNTER "wal_bytes");
    return settler->side->state->keeps_data && !settler->side->has_aged_data &&
           seconds_so_far(settler) > SECONDS_WORTH_KEEPING &&
           wal > CHECKPOINT_IS_NEAR *
                     maintenance_settings(settler->maintenance)->checkpoint_wal_bytes;
}

/* Puts a side whose tables took long to age where it will be in later rounds: after a checkpoint.
 */
static bool start_over(Settler *settler, GError **error)
{
    RoundSide *side = settler->side;
    if (!maintenance_run(settler->maintenance, "CHECKPOINT", error))
        return side_blame(side, error);
    if (!next_window(side, error))
        return false;
    side->since_checkpoint = span_new(side->arena, 0);
    side->has_aged_data = true;
    *settler->need = (SettlingNeed){0};
    settler->age_before = side->age;
    settler->seconds_before = side->busy_seconds;
    return run_until(settler, G_MAXINT64, 1, error);
}

/* In time the kernel caches all data that fits, though no counter of a short run may show that. */
static bool load_page_cache(const Settler *settler, GError **error)
{
    const RoundSide *side = settler->side;
    double bytes = 0;
    foreach_ptr (const RoundSide, each, settler->runner->plan->sides)
        bytes += (double)each->prepared->template->bytes;
    return bytes > SHARE_OF_MEMORY_CACHED * proc_machine_bytes() ||
           page_cache_load(data_path(side_primary(side)->data), error) || side_blame(side, error);
}

static bool restore_commits(RoundSide *side, GError **error)
{
    return !run_wrote(side->run) || side_tell_clients(side, "RESET synchronous_commit", error);
}

bool settle_sides(Runner *runner, GError **error)
{
    g_autoptr(GArray) settlers = g_array_new(FALSE, FALSE, sizeof(Settler));
    bool overlaps_backlog = runner->plan->has_backlog;
    foreach_ptr (const RoundSide, side, runner->in_turn)
        overlaps_backlog &= knows_need(side) && side->state->writes;
    foreach_ptr (RoundSide, side, runner->in_turn) {
        Settler settler = {runner, side, side_primary(side)->maintenance, &side->state->need,
                           .share = overlaps_backlog ? 1 - SHARE_IN_BACKLOG : 1};
        g_array_append_val(settlers, settler);
    }
    if (!settle_all(runner, settlers, error))
        return false;

    bool starts_over = false;
    foreach_item (const Settler, settler, settlers) {
        RoundSide *side = settler->side;
        double seconds = largest_need(runner->plan)->seconds - side->target.workload->age_seconds;
        side->state->may_keep_data = may_keep_data(settler);
        side->state->keeps_data |=
            side->state->may_keep_data &&
            (testbed_has_large_data(side->prepared) || seconds > SECONDS_WORTH_KEEPING);
        starts_over |= has_outlasted_cycle(settler);
    }
    foreach_item (Settler, settler, settlers)
        if (starts_over && !start_over(settler, error))
            return false;
    if (starts_over && !settle_all(runner, settlers, error))
        return false;
    foreach_item (const Settler, settler, settlers)
        if (!load_page_cache(settler, error))
            return false;
    return runner_each_side(runner, restore_commits, error);
}

bool settle_through_backlog(Runner *runner, GError **error)
{
    bool writes = false;
    foreach_ptr (const RoundSide, side, runner->in_turn) {
        side->state->writes = run_wrote(side->run);
        writes |= side->state->writes;
    }
    if (!writes || !runner->plan->has_backlog)
        return true;
    gint64 least = llround(SHARE_IN_BACKLOG * (double)largest_need(runner->plan)->transactions);
    if (!backlog_measure_plain(runner, least, error))
        return false;
    foreach_ptr (RoundSide, side, runner->in_turn)
        if (!next_window(side, error))
            return false;
    return true;
}

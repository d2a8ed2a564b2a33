#include "collector/workload/schedule.h"

#include "model/util/arena.h"
#include "model/util/key.h"

#include <math.h>

#define TOLERATED_RISE 1.02
#define STEEP_RISE 1.1
#define BLOCKS_PER_UNSAMPLED 8
#define BRIEF_ROUND_SECONDS 0.6 /* whose warm-up has the shortest windows */
#define LEAD_TO_WARM_APART 2
/* On each side, the warm-up waits no longer than this for the pacer to settle. */
#define PACER_PATIENCE_SECONDS 4
/* How many times as long as the first side another may take for the same work, in serial mode. */
#define FOLLOWER_PATIENCE 10
/*
 * With many clients, a short serial turn would be little but its edges. It then gives each client
 * this many transactions, if that takes no longer than so many seconds.
 */
#define MANY_CLIENTS 16
#define TRANSACTIONS_EACH 25
#define LONGEST_STRETCH_SECONDS 1.5
/* A part of a serial turn goes unsampled, for the tail latencies, if each client gets this many. */
#define TRANSACTIONS_EACH_TO_SPLIT 200

/* Tells when a fresh server's rate has stopped rising. */
typedef struct {
    SliceOutcome window; /* the part of the current window that has run */
    SliceOutcome total;
    double best_rate;
    int windows;
    bool steady;
    bool steep; /* the rate rose steeply in the last window */
} Warmup;

/*
 * A block gives each side a slice in random order and then in the reverse order, so that a steady
 * drift and the effect of going first both cancel within it. This is ABBA counterbalancing.
 */
typedef struct {
    const Schedule *schedule;
    GRand *random;
    guint *order;
    Warmup *warmups;
    double seconds;              /* the mean over sides */
    gint64 quota_left;           /* of a fixed number of transactions */
    double most_warming_seconds; /* for the rates to become steady */
} BlockSequence;

static double warmup_window_seconds(const Schedule *schedule)
{
    return CLAMP(schedule->seconds / 12, 0.05, 5);
}

static void add_outcome(SliceOutcome *sum, const SliceOutcome *outcome)
{
    sum->seconds += outcome->seconds;
    sum->begun += outcome->begun;
}

static void warmup_observe(Warmup *warmup, const SliceOutcome *outcome, double window_seconds)
{
    add_outcome(&warmup->total, outcome);
    add_outcome(&warmup->window, outcome);
    if (warmup->window.seconds < window_seconds)
        return;
    double rate = warmup->window.begun / warmup->window.seconds;
    warmup->steady |= rate <= TOLERATED_RISE * warmup->best_rate;
    warmup->steep = warmup->windows >= 2 && rate > STEEP_RISE * warmup->best_rate;
    warmup->best_rate = MAX(warmup->best_rate, rate);
    warmup->windows++;
    warmup->window = (SliceOutcome){0};
}

static void shuffle(GRand *random, guint *order, guint count)
{
    for (guint i = 0; i < count; i++) {
        guint other = g_rand_int_range(random, 0, (gint32)i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

static void reverse(guint *order, guint count)
{
    for (guint i = 0; i < count / 2; i++) {
        guint first = order[i];
        order[i] = order[count - 1 - i];
        order[count - 1 - i] = first;
    }
}

void schedule_order(guint sides, guint64 seed, int round, guint *order)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)key_add_number((Key)seed, round / 2));
    shuffle(random, order, sides);
    if (round % 2 == 1)
        reverse(order, sides);
}

static BlockSequence blocks_begin(Arena *arena, const Schedule *schedule)
{
    GRand *random = g_rand_new_with_seed(schedule->seed);
    guint *order = g_memdup2(schedule->order, schedule->sides * sizeof *order);
    return (BlockSequence){.schedule = schedule,
                           .random = arena_keep(arena, random, (GDestroyNotify)g_rand_free),
                           .order = arena_keep(arena, order, g_free),
                           .warmups = arena_make_n(arena, Warmup, schedule->sides),
                           .quota_left = schedule->transactions};
}

static bool take(BlockSequence *blocks, Turn turn, GError **error)
{
    const Schedule *schedule = blocks->schedule;
    SliceOutcome outcome;
    if (!schedule->take_turn(schedule->context, turn, &outcome, error))
        return false;
    if (schedule->pacer)
        pacer_observe(schedule->pacer, turn.side, &outcome);
    warmup_observe(&blocks->warmups[turn.side], &outcome, warmup_window_seconds(schedule));
    blocks->seconds += outcome.seconds / schedule->sides;
    return true;
}

/* As many transactions as a much slower side gets would leave this one cold. */
static bool needs_more_warming(const BlockSequence *blocks, Turn turn)
{
    const Schedule *schedule = blocks->schedule;
    return turn.warming && schedule->only_reads && schedule->transactions == 0 &&
           pacer_lead(schedule->pacer, turn.side) > LEAD_TO_WARM_APART;
}

static bool run_pass(BlockSequence *blocks, Turn turn, GError **error)
{
    const Schedule *schedule = blocks->schedule;
    gint64 equal_quota = G_MAXINT64;
    for (guint side = 0; side < schedule->sides; side++)
        equal_quota = MIN(equal_quota, pacer_quota(schedule->pacer, side));
    if (schedule->transactions > 0 && turn.slice.timed) {
        equal_quota = MIN(equal_quota, blocks->quota_left);
        blocks->quota_left -= equal_quota;
    }
    for (guint i = 0; i < schedule->sides && equal_quota > 0; i++) {
        turn.side = blocks->order[i];
        turn.slice.quota =
            schedule->transactions > 0 ? equal_quota : pacer_quota(schedule->pacer, turn.side);
        if (needs_more_warming(blocks, turn))
            turn.slice.quota =
                (gint64)((double)equal_quota * pacer_lead(schedule->pacer, turn.side));
        if (!take(blocks, turn, error))
            return false;
    }
    reverse(blocks->order, schedule->sides);
    return true;
}

/* When one pass fills most of a round, it is the whole block, and rounds balance the order. */
static bool run_block(BlockSequence *blocks, Turn turn, GError **error)
{
    const Schedule *schedule = blocks->schedule;
    if (!run_pass(blocks, turn, error))
        return false;
    if (pacer_expected_seconds(schedule->pacer) < schedule->seconds * 0.75 &&
        !run_pass(blocks, turn, error))
        return false;
    pacer_retune(schedule->pacer);
    /*
     * A slice that follows one of its own side finds warm caches, and is some percent faster. In
     * ABBA ABBA both sides get one such in every block, where a shuffle would deal them by chance.
     */
    if (schedule->sides > 2)
        shuffle(blocks->random, blocks->order, schedule->sides);
    return true;
}

static bool is_warm(const BlockSequence *blocks)
{
    const Schedule *schedule = blocks->schedule;
    double most_seconds = blocks->most_warming_seconds;
    /* The bound is on the sides' mean time: a fast side in step with a slow one uses little. */
    for (guint i = 0; i < schedule->sides && blocks->seconds < most_seconds; i++) {
        const Warmup *warmup = &blocks->warmups[i];
        if (!warmup->steady && warmup->total.seconds < most_seconds &&
            (schedule->transactions == 0 || warmup->total.begun < schedule->transactions))
            return false;
    }
    bool tuning = schedule->pacer && pacer_edges(schedule->pacer) == EDGES_UNKNOWN &&
                  blocks->seconds < PACER_PATIENCE_SECONDS;
    return !tuning && blocks->seconds >= schedule->age_seconds;
}

static Slice following(SliceOutcome first_side, bool timed)
{
    return (Slice){.quota = first_side.begun,
                   .seconds = FOLLOWER_PATIENCE * first_side.seconds,
                   .timed = timed};
}

static bool warm_up(const Schedule *schedule, double most_seconds, bool *unsteady, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    BlockSequence blocks = blocks_begin(scratch, schedule);
    blocks.most_warming_seconds = most_seconds;
    FirstSideWork *first_side = schedule->first_side;
    if (first_side && first_side->warm_up.begun > 0)
        return take(&blocks,
                    (Turn){.slice = following(first_side->warm_up, false), .warming = true}, error);

    Turn window = {.slice = {.quota = schedule->transactions,
                             .seconds = warmup_window_seconds(schedule),
                             .least = first_side ? schedule->clients : 0},
                   .warming = true};
    while (!is_warm(&blocks))
        if (!(schedule->pacer ? run_block(&blocks, (Turn){.warming = true}, error)
                              : take(&blocks, window, error)))
            return false;
    for (guint i = 0; i < schedule->sides; i++)
        unsteady[i] = !blocks.warmups[i].steady && blocks.warmups[i].steep;
    if (first_side)
        first_side->warm_up = blocks.warmups->total;
    return true;
}

bool schedule_warm_up(const Schedule *schedule, bool *unsteady, GError **error)
{
    return warm_up(schedule, MAX(schedule->seconds / 2, 0.3), unsteady, error);
}

bool schedule_find_slices(const Schedule *schedule, GError **error)
{
    Schedule brief = *schedule;
    brief.seconds = MIN(schedule->seconds, BRIEF_ROUND_SECONDS);
    g_autoptr(Arena) scratch = arena_new();
    bool *unsteady = arena_make_n(scratch, bool, schedule->sides);
    return warm_up(&brief, warmup_window_seconds(&brief), unsteady, error);
}

/* The first side's turn, or that of a side at a fixed rate. */
static Slice leading(const Schedule *schedule)
{
    Slice slice = {.quota = schedule->transactions, .timed = true};
    if (slice.quota > 0)
        return slice;
    slice.seconds = schedule->seconds / (schedule->sampling == SAMPLE_APART ? 2 : 1);
    if (schedule->first_side && schedule->clients >= MANY_CLIENTS)
        slice.least = (gint64)CLAMP(LONGEST_STRETCH_SECONDS * schedule->expected_tps,
                                    schedule->clients, TRANSACTIONS_EACH * schedule->clients);
    return slice;
}

static Slice part_of(Slice slice, double share)
{
    slice.quota = llround(share * (double)slice.quota);
    slice.least = llround(share * (double)slice.least);
    slice.seconds *= share;
    return slice;
}

/* Adds to `outcome`. The clients pause at most once, where the sampling stops. */
static bool take_timed_turn(const Schedule *schedule, Slice whole, SliceOutcome *outcome,
                            GError **error)
{
    double expected =
        whole.quota > 0 ? (double)whole.quota : whole.seconds * schedule->expected_tps;
    Slice parts[] = {whole, part_of(whole, 1.0 / BLOCKS_PER_UNSAMPLED)};
    bool splits = schedule->sampling == SAMPLE_MOSTLY && schedule->expected_tps > 0 &&
                  expected >= TRANSACTIONS_EACH_TO_SPLIT * schedule->clients;
    if (splits) {
        parts[0] = part_of(whole, 1 - 1.0 / BLOCKS_PER_UNSAMPLED);
        parts[0].quota = whole.quota - parts[1].quota;
    }
    parts[0].sampled = schedule->sampling == SAMPLE_MOSTLY;
    for (int i = 0; i <= splits; i++) {
        SliceOutcome part;
        if (!schedule->take_turn(schedule->context, (Turn){.slice = parts[i]}, &part, error))
            return false;
        add_outcome(outcome, &part);
    }
    return true;
}

static bool measure_serially(const Schedule *schedule, GError **error)
{
    FirstSideWork *first_side = schedule->first_side;
    bool follows = schedule->transactions == 0 && first_side && first_side->timed.begun > 0;
    Slice slice = follows ? following(first_side->timed, true) : leading(schedule);
    SliceOutcome outcome = {0};
    if (!take_timed_turn(schedule, slice, &outcome, error))
        return false;
    if (first_side && first_side->timed.begun == 0)
        first_side->timed = outcome;
    slice.timed = false;
    slice.sampled = true;
    return schedule->sampling != SAMPLE_APART ||
           schedule->take_turn(schedule->context, (Turn){.slice = slice}, &outcome, error);
}

static bool measure_in_slices(BlockSequence *blocks, GError **error)
{
    const Schedule *schedule = blocks->schedule;
    bool apart = schedule->sampling == SAMPLE_APART;
    for (int block = 1;; block++) {
        Turn turn = {.slice.timed = true};
        turn.slice.sampled = schedule->sampling == SAMPLE_MOSTLY &&
                             block % BLOCKS_PER_UNSAMPLED != BLOCKS_PER_UNSAMPLED / 2;
        if (!run_block(blocks, turn, error) ||
            (apart && !run_block(blocks, (Turn){.slice.sampled = true}, error)))
            return false;
        /* Ends at the block that comes nearest to the time. */
        double with_half_another = blocks->seconds * (block + 0.5) / block;
        if (schedule->transactions > 0 ? blocks->quota_left == 0
                                       : with_half_another >= schedule->seconds)
            return true;
    }
}

bool schedule_measure(const Schedule *schedule, GError **error)
{
    if (!schedule->pacer)
        return measure_serially(schedule, error);
    g_autoptr(Arena) scratch = arena_new();
    BlockSequence blocks = blocks_begin(scratch, schedule);
    return measure_in_slices(&blocks, error);
}

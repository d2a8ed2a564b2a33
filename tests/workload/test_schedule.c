#include "tests/support/support.h"

#include "collector/workload/schedule.h"

#include <math.h>

/* Two servers on a machine whose speed drifts. */
typedef struct {
    double tps[2];
    double drift;        /* of the speed, per second */
    double edge_seconds; /* for which the clients of a slice are idle, on average */
    int clients;
    double switch_seconds; /* that each slice loses to cold caches */
    int stalled_turn;      /* which takes 5 s more, counting from 1; or 0 */

    int turns;
    guint last_side;
    int warm_turns[2]; /* timed ones that follow a turn of the same side */
    double now;
    SliceOutcome timed[2];
    SliceOutcome sampled[2];
    gint64 all[2];
    guint offset; /* in serial mode, which server it is */
} Pretend;

static void add(SliceOutcome *sum, const SliceOutcome *outcome)
{
    sum->seconds += outcome->seconds;
    sum->idle_seconds += outcome->idle_seconds;
    sum->begun += outcome->begun;
}

static bool take_turn(void *context, Turn turn, SliceOutcome *outcome, GError **error G_GNUC_UNUSED)
{
    Pretend *pretend = context;
    guint side = turn.side + pretend->offset;
    double tps = pretend->tps[side] * exp(pretend->drift * pretend->now);
    gint64 count = turn.slice.quota > 0 ? turn.slice.quota : G_MAXINT64;
    if (turn.slice.seconds > 0)
        count = MIN(count, (gint64)ceil(tps * turn.slice.seconds));
    *outcome = (SliceOutcome){.seconds = (double)count / tps + pretend->edge_seconds,
                              .idle_seconds = pretend->clients * pretend->edge_seconds,
                              .begun = count};
    outcome->seconds += pretend->switch_seconds + (++pretend->turns == pretend->stalled_turn) * 5;
    pretend->now += outcome->seconds;
    pretend->all[side] += count;
    pretend->warm_turns[side] += turn.slice.timed && side == pretend->last_side;
    pretend->last_side = side;
    if (turn.slice.timed)
        add(&pretend->timed[side], outcome);
    if (turn.slice.sampled)
        add(&pretend->sampled[side], outcome);
    return true;
}

static void run(Pretend *pretend, Schedule schedule)
{
    schedule.order = (const guint[]){0, 1};
    schedule.seconds = 2;
    schedule.take_turn = take_turn;
    schedule.context = pretend;
    assert_true(schedule_warm_up(&schedule, (bool[2]){0}, NULL));
    assert_true(schedule_measure(&schedule, NULL));
}

static EdgeEffect run_sliced(Pretend *pretend, Schedule schedule)
{
    pretend->clients = MAX(pretend->clients, 1);
    g_autoptr(Pacer) pacer = pacer_new(2, pretend->clients, pretend->clients, 2, 0);
    schedule.sides = 2;
    schedule.pacer = pacer;
    run(pretend, schedule);
    return pacer_edges(pacer);
}

TEST(the_sides_do_the_same_work_and_drift_cancels)
{
    Pretend pretend = {.tps = {20000, 18000}, .drift = -0.2};
    run_sliced(&pretend, (Schedule){.sampling = SAMPLE_MOSTLY});
    assert_int_equal(pretend.all[0], pretend.all[1]);
    assert_near(pretend.timed[0].seconds / pretend.timed[1].seconds, 0.9, 3e-4);
    assert_near(pretend.timed[0].seconds + pretend.timed[1].seconds, 4, 0.05);
    assert_near(pretend.sampled[0].seconds / pretend.timed[0].seconds, 7.0 / 8, 0.02);
}

TEST(a_far_slower_side_gets_equal_time)
{
    Pretend pretend = {.tps = {20000, 20}};
    run_sliced(&pretend, (Schedule){0});
    assert_near(pretend.timed[0].seconds / pretend.timed[1].seconds, 1, 0.05);
}

TEST(unequal_sides_do_the_same_work_in_slices_that_are_not_tiny)
{
    Pretend pretend = {.tps = {20000, 1000}, .switch_seconds = 0.0001};
    run_sliced(&pretend, (Schedule){0});
    assert_int_equal(pretend.all[0], pretend.all[1]);
    assert_near(pretend.timed[0].begun / pretend.timed[0].seconds, 20000, 1500);
}

TEST(a_much_slower_side_does_not_draw_out_the_warm_up)
{
    for (int only_reads = 0; only_reads <= 1; only_reads++) {
        Pretend pretend = {.tps = {20000, 500}, .drift = 0.3};
        run_sliced(&pretend, (Schedule){.only_reads = only_reads});
        assert_between(pretend.now, 4, 7);
        assert_int_equal(pretend.timed[0].begun, pretend.timed[1].begun);
        assert_int_equal(pretend.all[0] > 3 * pretend.all[1], only_reads);
    }
}

TEST(a_stall_does_not_distort_the_next_round)
{
    const int turns[] = {1, 2, 3, 4, 9, 100, 401, 402};
    for (size_t i = 0; i < G_N_ELEMENTS(turns); i++) {
        Pretend pretend = {
            .tps = {20000, 20000}, .switch_seconds = 0.0002, .stalled_turn = turns[i]};
        g_autoptr(Pacer) pacer = pacer_new(2, 1, 1, 2, 0);
        run(&pretend, (Schedule){.sides = 2, .pacer = pacer});
        assert_true(pretend.turns >= turns[i]);

        pretend = (Pretend){.tps = {20000, 20000}, .switch_seconds = 0.0002};
        run(&pretend, (Schedule){.sides = 2, .pacer = pacer});
        assert_int_equal(pretend.all[0], pretend.all[1]);
        assert_near(pretend.timed[0].seconds / pretend.timed[1].seconds, 1, 1e-6);
    }
}

TEST(a_pacer_forgets_a_discarded_round)
{
    Pretend pretend = {.tps = {5000, 5000}, .clients = 32, .edge_seconds = 0.05};
    g_autoptr(Pacer) pacer = pacer_new(2, 32, 32, 2, 0);
    run(&pretend, (Schedule){.sides = 2, .pacer = pacer});
    assert_true(pacer_quota(pacer, 0) > 32);
    pacer_forget(pacer);
    assert_int_equal(pacer_quota(pacer, 0), 32);
    assert_int_equal(pacer_edges(pacer), EDGES_UNKNOWN);
}

TEST(a_slow_statement_runs_once_a_round_and_once_more_to_be_sampled)
{
    Pretend pretend = {.tps = {0.2, 0.2}};
    run_sliced(&pretend, (Schedule){.sampling = SAMPLE_APART});
    assert_int_equal(pretend.timed[1].begun, 1);
    assert_int_equal(pretend.sampled[1].begun, 1);
    assert_int_equal(pretend.all[1], 3);
}

TEST(a_fixed_number_of_transactions_is_exact)
{
    Pretend pretend = {.tps = {20000, 5000}};
    run_sliced(&pretend, (Schedule){.transactions = 1237, .sampling = SAMPLE_APART});
    assert_int_equal(pretend.timed[0].begun, 1237);
    assert_int_equal(pretend.timed[1].begun, 1237);
}

TEST(slices_grow_until_their_edges_are_harmless_or_give_up)
{
    Pretend pretend = {.tps = {5000, 5000}, .clients = 32, .edge_seconds = 0.003};
    assert_int_equal(run_sliced(&pretend, (Schedule){0}), EDGES_HARMLESS);
    assert_between(pretend.timed[0].idle_seconds / 32 / pretend.timed[0].seconds, 0.005, 0.02);

    pretend = (Pretend){.tps = {5000, 5000}, .clients = 32, .edge_seconds = 0.05};
    assert_int_equal(run_sliced(&pretend, (Schedule){0}), EDGES_MATTER);
}

TEST(a_slice_is_as_short_as_was_asked)
{
    g_autoptr(Pacer) pacer = pacer_new(2, 1, 1, 2, 40);
    for (guint side = 0; side < 2; side++)
        pacer_observe(pacer, side, &(SliceOutcome){.begun = 1, .seconds = 0.001});
    pacer_retune(pacer);
    assert_int_equal(pacer_quota(pacer, 0), 40);
}

TEST(serial_sides_do_the_same_work_within_ten_times_the_time)
{
    for (int far_slower = 0; far_slower <= 1; far_slower++) {
        Pretend pretend = {.tps = {1000, far_slower ? 20 : 200}};
        FirstSideWork first_side = {0};
        for (; pretend.offset < 2; pretend.offset++)
            run(&pretend, (Schedule){.sides = 1, .first_side = &first_side});
        if (far_slower)
            assert_near(pretend.timed[1].seconds, 20, 0.1);
        else
            assert_int_equal(pretend.all[0], pretend.all[1]);
    }
}

TEST(each_pair_of_rounds_is_balanced)
{
    int first_counts[3] = {0};
    for (int round = 0; round < 300; round += 2) {
        guint even[3];
        guint odd[3];
        schedule_order(3, 5, round, even);
        schedule_order(3, 5, round + 1, odd);
        for (int i = 0; i < 3; i++)
            assert_int_equal(even[i], odd[2 - i]);
        first_counts[even[0]]++;
    }
    for (int i = 0; i < 3; i++)
        assert_between(first_counts[i], 30, 70);
}

TEST(both_sides_get_as_many_slices_with_warm_caches)
{
    Pretend pretend = {.tps = {40000, 40000}};
    run_sliced(&pretend, (Schedule){0});
    assert_between(pretend.warm_turns[0], 100, 1000);
    assert_near(pretend.warm_turns[1], pretend.warm_turns[0], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sides_do_the_same_work_and_drift_cancels),
        cmocka_unit_test(a_far_slower_side_gets_equal_time),
        cmocka_unit_test(unequal_sides_do_the_same_work_in_slices_that_are_not_tiny),
        cmocka_unit_test(a_much_slower_side_does_not_draw_out_the_warm_up),
        cmocka_unit_test(a_stall_does_not_distort_the_next_round),
        cmocka_unit_test(a_pacer_forgets_a_discarded_round),
        cmocka_unit_test(a_slow_statement_runs_once_a_round_and_once_more_to_be_sampled),
        cmocka_unit_test(a_fixed_number_of_transactions_is_exact),
        cmocka_unit_test(slices_grow_until_their_edges_are_harmless_or_give_up),
        cmocka_unit_test(a_slice_is_as_short_as_was_asked),
        cmocka_unit_test(serial_sides_do_the_same_work_within_ten_times_the_time),
        cmocka_unit_test(each_pair_of_rounds_is_balanced),
        cmocka_unit_test(both_sides_get_as_many_slices_with_warm_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The lengths of rounds, on a machine where each takes a set time beyond its load. */
#include "tests/analyzer/synthetic.h"

#include "analyzer/strategy.h"

typedef struct {
    int rounds;
    int long_rounds;
    double load;
    double clock;
} StudyTime;

static StudyTime run_study(Limits limits, double overhead, double rise)
{
    g_autoptr(Synthetic) study = synthetic_new(1);
    study->bystanders = 5;
    Spec *spec = study->spec;
    spec->start = START_SETTLED;
    spec->limits = limits;
    spec->round_seconds = 0.5;
    spec->rounds_stretch = true;
    g_autoptr(Strategy) strategy = strategy_new(spec, study->observations);
    StudyTime time = {0};
    for (RoundRequest request; strategy_next(strategy, &request); time.rounds++) {
        RoundLength length = request.length;
        length.measured = length.measured > 0 ? length.measured : spec->round_seconds;
        synthetic_add_rounds(study, 1, NULL);
        if (length.old_age > 0)
            synthetic_add_old_age(study, time.rounds, NULL, rise, 0.01);
        for (guint side = 0; side < 2; side++)
            foreach_ptr (Span, span, synthetic_run(study, time.rounds, side)->spans)
                span_add(span, TOTAL_LOAD_SECONDS,
                         span->step == 0 ? length.measured : length.old_age);
        double load = 2 * (length.measured + length.old_age);
        Dict *facts = synthetic_round(study, time.rounds)->facts;
        dict_printf(facts, FACT_ROUND_SECONDS, "%g", length.measured);
        dict_printf(facts, FACT_CLOCK_SECONDS, "%g", load + overhead);
        time.long_rounds += length.old_age > 0;
        time.load += load;
        time.clock += load + overhead;
    }
    return time;
}

static const Limits chosen = {.max_seconds = 30};
static const Limits by_default = {.max_seconds = 30, .min_rounds = 6};

TEST(quick_starts_give_many_short_rounds_and_one_long)
{
    StudyTime time = run_study(chosen, 1, 0);
    assert_int_equal(time.rounds, 22);
    assert_int_equal(time.long_rounds, 1);
    assert_between(time.load, 29, 30);
}

TEST(slow_starts_give_fewer_rounds_with_the_same_load)
{
    StudyTime time = run_study(chosen, 6, 0);
    assert_between(time.rounds, 8, 10);
    assert_near(time.load, 30, 0.1);
    assert_between(time.clock, 75, 90);
    assert_int_equal(run_study(chosen, 60, 0).rounds, 6);
}

TEST(a_suspected_drift_gets_a_second_long_round_within_a_chosen_time)
{
    StudyTime time = run_study(chosen, 1, -0.1);
    assert_int_equal(time.long_rounds, 2);
    assert_between(time.load, 29, 30);

    time = run_study(by_default, 1, -0.1);
    assert_int_equal(time.long_rounds, 2);
    assert_int_equal(time.rounds, 22);
    assert_true(time.load > 60);
}

TEST(a_brief_study_has_no_long_round)
{
    assert_int_equal(run_study((Limits){.max_seconds = 5}, 1, 0).long_rounds, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_starts_give_many_short_rounds_and_one_long),
        cmocka_unit_test(slow_starts_give_fewer_rounds_with_the_same_load),
        cmocka_unit_test(a_suspected_drift_gets_a_second_long_round_within_a_chosen_time),
        cmocka_unit_test(a_brief_study_has_no_long_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

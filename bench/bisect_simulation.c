/* Searches made-up histories, beside plain bisection on a tps threshold with as many rounds. */
#include "model/observed/names.h"
#include "tests/bisect/world.h"

#include <math.h>
#include <stdio.h>

#define COMMITS 1024
#define COMMITS_WITH_HINTS 200

typedef struct {
    int right;
    int wrong;
} Score;

static void add_answer(Score *score, int answer, int truth)
{
    score->right += answer == truth;
    score->wrong += answer != truth && answer >= 0;
}

/* A second culprit is a wrong one too. */
static void add_search(Score *score, const Bisection *bisection, int truth)
{
    add_answer(score, culprit_of(bisection, 1) >= 0 ? 0 : culprit_of(bisection, 0), truth);
}

static double log_tps(const Round *round, guint position)
{
    const CellRun *run = round->runs->pdata[position];
    return log(span_value(run->spans->pdata[0], TOTAL_TRANSACTIONS));
}

/* Alone, as git bisect run would have it, or beside the good commit; in as much time either way. */
static double measure(BisectWorld *world, int commit, int rounds, bool paired)
{
    void *cells[] = {world->spec->cells->pdata[commit], world->spec->cells->pdata[0]};
    RoundRequest request = {.cells = &(GPtrArray){cells, paired ? 2 : 1}};
    Executor *executor = world_executor(world);
    int count = paired ? rounds : 2 * rounds;
    double sum = 0;
    for (int i = 0; i < count; i++) {
        g_autoptr(Round) round = executor->run_round(executor, &request, NULL);
        sum += log_tps(round, 0) - (paired ? log_tps(round, 1) : 0);
    }
    return sum / count;
}

static int bisect_by_threshold(BisectWorld *world, int all_rounds, bool paired)
{
    int rounds = (int)ceil(all_rounds / (log2(COMMITS) + 2));
    double threshold = ((paired ? 0 : measure(world, 0, rounds, false)) +
                        measure(world, COMMITS, rounds, paired)) /
                       2;
    int good = 0;
    int bad = COMMITS;
    while (bad - good > 1) {
        int middle = (good + bad) / 2;
        *(measure(world, middle, rounds, paired) < threshold ? &bad : &good) = middle;
    }
    return bad;
}

static void print_score(const char *name, Score score, int searches)
{
    double wrong = (double)score.wrong / searches;
    printf("  %-17s right %5d, no culprit %5d, wrong %5d (%.2f%% ±%.2f)\n", name, score.right,
           searches - score.right - score.wrong, score.wrong, 100 * wrong,
           196 * sqrt(fmax(wrong, 1.0 / searches) * (1 - wrong) / searches));
}

static void simulate(const char *name, double us, bool profiled, int searches)
{
    Score ours = {0};
    Score plain = {0};
    Score paired = {0};
    double rounds = 0;
    for (int seed = 0; seed < searches; seed++) {
        g_autoptr(BisectWorld) world = bisect_world_new(COMMITS, (guint32)seed);
        int truth = 1 + seed * 389 % COMMITS;
        world_plant(world, truth, world->us[LOCK], us);
        if (!profiled)
            world->simulation.functions = NULL;
        g_autoptr(Findings) findings = world_bisect(world);
        const Bisection *bisection = findings->bisection;
        add_search(&ours, bisection, truth);
        add_answer(&plain, bisect_by_threshold(world, bisection->rounds, false), truth);
        add_answer(&paired, bisect_by_threshold(world, bisection->rounds, true), truth);
        rounds += bisection->rounds;
    }
    printf("%s: %d searches of %.0f rounds\n", name, searches, rounds / searches);
    print_score("tpsdiff", ours, searches);
    print_score("threshold", plain, searches);
    print_score("threshold, paired", paired, searches);
}

/* One commit edits the function that got slower. Half the time it is not the culprit. */
static void simulate_hints(const char *name, double us, int searches)
{
    printf("%s, %d commits: %d searches\n", name, COMMITS_WITH_HINTS, searches);
    for (int with_hints = 0; with_hints < 2; with_hints++) {
        Score score = {0};
        double builds = 0;
        double squares = 0;
        for (int seed = 0; seed < searches; seed++) {
            g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
            g_autoptr(BisectWorld) world = bisect_world_new(COMMITS_WITH_HINTS, (guint32)seed);
            int truth = g_rand_int_range(random, 1, COMMITS_WITH_HINTS + 1);
            int other = 1 + (truth + g_rand_int_range(random, 0, COMMITS_WITH_HINTS - 1)) %
                                COMMITS_WITH_HINTS;
            world_plant(world, truth, world->us[LOCK], us);
            if (with_hints) {
                world_set_unrelated_changes(world);
                world_set_changes(world, seed % 2 ? truth : other, WORLD_FILE, "Lock");
            }
            g_autoptr(Findings) findings = world_bisect(world);
            add_search(&score, findings->bisection, truth);
            builds += findings->bisection->builds;
            squares += pow(findings->bisection->builds, 2);
        }
        double mean = builds / searches;
        print_score(with_hints ? "with hints" : "without", score, searches);
        printf("%20s%.2f ±%.2f builds\n", "", mean,
               1.96 * sqrt((squares / searches - mean * mean) / searches));
    }
}

int main(int argc, char **argv)
{
    int searches = argc > 1 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 10000;
    if (argc > 2 && g_str_equal(argv[2], "hints")) {
        simulate_hints("7% in one function", 1.6, searches);
        simulate_hints("1.5% in one function", 0.33, searches);
        return 0;
    }
    simulate("7% in one function", 1.6, true, searches);
    simulate("1.5% in one function", 0.33, true, searches);
    simulate("1.5%, with no profiles", 0.33, false, searches);
    return 0;
}

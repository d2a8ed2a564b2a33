#include "spec/options/method.h"

#include "collector/counting/callgrind.h"
#include "collector/sampler/cpu_counters.h"
#include "model/quantity.h"
#include "model/slurm_options.h"
#include "model/study.h"

#define DEFAULT_PRECISION_PCT 0.25
/* Few rounds reach it only by agreeing by chance, and have too few samples of a small function. */
#define DEFAULT_ROUNDS_BEFORE_PRECISION 30
#define DEFAULT_SECONDS 30
#define PRECISION_SECONDS 600
#define DEFAULT_LEAST_ROUNDS 6
#define DEFAULT_SECONDS_BESIDE_COUNTS 6
#define LEAST_ROUNDS_BESIDE_COUNTS 5

/* Each server start adds a random effect, so many short rounds tell more than a few long ones. */
#define WANTED_ROUNDS 46
/* The load that is not in the timed part of an ordinary round: a warm-up, or a long round's old
 * age. */
#define OTHER_LOAD_FACTOR 1.3
#define LONGEST_DEFAULT_ROUND_SECONDS 2
#define SHORTEST_DEFAULT_ROUND_SECONDS 0.25

const Option limit_options[] = {
    {.help = "When to stop:"},
    {"rounds", 0, "N", "After this many rounds in all", .choice = "limits"},
    {"precision", 0, "PCT", "When the interval is this narrow on either side", .choice = "limits"},
    {"max-time", 0, "S",
     "After this many seconds of load for each workload, or for a whole matrix (by default 30, or "
     "sooner at a precision of 0.25)",
     .choice = "limits"},
    {0},
};

// clang-format off
#define SLURM_ROWS \
    {.help = "On many machines:"}, \
    {"on", 0, "WHERE", "local (the default), or slurm to build and measure in exclusive jobs"}, \
    {"partition", 0, "NAME", "Slurm's partition for the jobs"}, \
    {"account", 0, "NAME", "The account that they are charged to"}, \
    {"time-limit", 0, "TIME", "For each job, as sbatch takes it: 30, or 1:30:00"}, \
    {"max-jobs", 0, "N", "Jobs that are queued or running at once (default: 8)"}
// clang-format on

const Option slurm_options[] = {SLURM_ROWS, {0}};

const Option method_options[] = {
    {.help = "How to measure:"},
    {"round-time", 'T', "S", "Seconds for each side in each round", .choice = "length"},
    {"start", 0, "NAME",
     "settled (the default) measures servers that have warmed up and aged; cold, their first "
     "seconds"},
    {"mode", 0, "NAME", "sliced or serial (default: sliced, unless that would mislead)"},
    {"slice", 0, "MS", "The shortest turn that a side takes in sliced mode (default: 3)"},
    {"layouts", 0, "NAME",
     "varied (the default) links each source build anew for each round; or fixed"},
    {"separate-data", 0, NULL, "Load and analyze data for each side, even of the same build"},
    {"server-cpus", 0, "LIST", "CPUs for the servers, such as 2-5,8"},
    {"client-cpus", 0, "LIST", "CPUs for the driver"},
    {"margin", 0, "PCT", "Changes within it count as the same (default: 1)"},
    SLURM_ROWS,
    {0},
};

const Option verdict_options[] = {
    {.help = "The verdict:"},
    {"allow-different-work", 0, NULL,
     "Give one even if the sides differ in the rows they return or change, or in their errors"},
    {0},
};

const Option count_options[] = {
    {.help = "Counting:"},
    {"count", 0, NULL,
     "Count each function's instructions and calls exactly, with valgrind. A comparison is timed "
     "too, unless its --metric is instructions; a bisect or a history is not"},
    {0},
};

const Option metric_options[] = {
    {.help = "What to judge by:"},
    {"metric", 0, "NAME", METRIC_NAMES " (default: the workload's speed)"},
    {0},
};

const Option follow_options[] = {
    {.help = "With a replica:"},
    {"follow", 0, "SERVER", "Whose speed to go by: replica (the default), or primary"},
    {0},
};

const Option gate_options[] = {
    {.help = "For CI:"},
    {"fail-if-slower", 0, "PCT",
     "Measure until a slowdown of more than this is ruled out (exit status 0) or shown (3), or "
     "until time is up (4)"},
    {0},
};

bool limit_options_given(const Arguments *arguments)
{
    return option_given(arguments, "rounds") || option_given(arguments, "precision") ||
           option_given(arguments, "max-time");
}

bool limit_options_read(const Arguments *arguments, Limits *limits, GError **error)
{
    *limits = (Limits){0};
    if (!option_integer(arguments, "rounds", 1, 100000, &limits->rounds, error) ||
        !option_number(arguments, "precision", 0.001, 100, &limits->precision_pct, error) ||
        !option_number(arguments, "max-time", 0.1, 1e7, &limits->max_seconds, error))
        return false;
    if (limits->rounds > 0 || limits->max_seconds > 0)
        return true;
    /* If rounds are slow, a time limit that the user did not choose must still allow an answer. */
    limits->min_rounds = DEFAULT_LEAST_ROUNDS;
    limits->max_seconds = limits->precision_pct > 0 ? PRECISION_SECONDS : DEFAULT_SECONDS;
    if (limits->precision_pct == 0) {
        limits->precision_pct = DEFAULT_PRECISION_PCT;
        limits->rounds_before_precision = DEFAULT_ROUNDS_BEFORE_PRECISION;
    }
    return true;
}

static const GivenOption *first_slurm_option(const Arguments *arguments)
{
    static const char *const names[] = {"partition", "account", "time-limit", "max-jobs", NULL};
    for (const char *const *name = names; *name; name++)
        if (option_given(arguments, *name))
            return option_last(arguments, *name);
    return NULL;
}

static void read_text(const Arguments *arguments, const char *name, Arena *arena, const char **text)
{
    if (option_given(arguments, name))
        *text = arena_string(arena, option_text(arguments, name));
}

bool slurm_options_read(const Arguments *arguments, Spec *spec, GError **error)
{
    enum { ON_LOCAL, ON_SLURM };
    static const char *const places[] = {"local", "slurm", NULL};
    int place = spec->slurm ? ON_SLURM : ON_LOCAL;
    if (!option_choice(arguments, "on", places, &place, error))
        return false;
    const GivenOption *given = first_slurm_option(arguments);
    if (place == ON_LOCAL) {
        spec->slurm = NULL;
        return !given || fail_usage(error, "--%s needs --on slurm", given->spelling) ||
               option_blame(given, error);
    }
    if (spec->study->one_machine) {
        fail_usage(error, "this is about one machine, so it cannot run --on slurm");
        return with_hint(error, "Run it on a node, with srun --exclusive.");
    }
    if (spec->slurm && !given)
        return true;
    SlurmOptions *slurm = arena_make(spec->arena, SlurmOptions);
    *slurm = spec->slurm ? *spec->slurm : (SlurmOptions){.max_jobs = SLURM_DEFAULT_JOBS};
    read_text(arguments, "partition", spec->arena, &slurm->partition);
    read_text(arguments, "account", spec->arena, &slurm->account);
    read_text(arguments, "time-limit", spec->arena, &slurm->time_limit);
    spec->slurm = slurm;
    return option_integer(arguments, "max-jobs", 1, SLURM_MOST_JOBS, &slurm->max_jobs, error);
}

void verdict_options_read(const Arguments *arguments, Spec *spec)
{
    spec->allow_different_work |= option_given(arguments, "allow-different-work");
}

static bool has_pmu(void)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    CpuCounters *counters = cpu_counters_new(&cpus);
    cpu_counters_free(counters);
    return counters != NULL;
}

static bool read_counting(const Arguments *arguments, Spec *spec, GError **error)
{
    const Study *study = spec->study;
    bool asked = option_given(arguments, "count");
    const char *metric = spec->metric;
    bool by_instructions = g_strcmp0(metric, QUANTITY_INSTRUCTIONS->name) == 0;
    /* The PMU's totals include the kernel's, so a history keeps the kind that it began with. */
    if (by_instructions && (spec->tracking ? spec->counting != COUNT_ONLY
                                           : !asked && !callgrind_check(NULL) && has_pmu())) {
        spec->counting = COUNT_NEVER;
    } else if (by_instructions || (asked && study->adaptive && !metric)) {
        spec->metric = QUANTITY_INSTRUCTIONS->name;
        spec->counting = COUNT_ONLY;
    } else if (asked && study->adaptive) {
        fail_usage(error, "%s --count follows instructions, and not %s", study->name, metric);
        return options_blame(arguments, "count", "metric", error);
    } else if (asked) {
        spec->counting = COUNT_TOO;
    } else {
        spec->counting = study->explains && callgrind_check(NULL) ? COUNT_TO_EXPLAIN : COUNT_NEVER;
    }
    return true;
}

/* Whoever counts wants an answer soon, and counts need few rounds. */
static void shorten_for_counting(Spec *spec)
{
    Limits *limits = &spec->limits;
    if (spec->counting == COUNT_TOO && spec->gate_pct == 0) {
        limits->max_seconds *= (double)DEFAULT_SECONDS_BESIDE_COUNTS / DEFAULT_SECONDS;
        limits->min_rounds = LEAST_ROUNDS_BESIDE_COUNTS;
    }
    if (spec->counting != COUNT_ONLY)
        return;
    if (limits->rounds > 0)
        limits->rounds = 1;
    if (limits->precision_pct > 0)
        *limits = (Limits){.min_rounds = LEAST_COUNTED_ROUNDS,
                           .precision_pct = COUNTED_PRECISION_PCT,
                           .rounds_before_precision = LEAST_COUNTED_ROUNDS,
                           .max_seconds = limits->max_seconds};
}

static bool read_limits_and_gate(const Arguments *arguments, Spec *spec, MethodDefaults defaults,
                                 GError **error)
{
    if (defaults.limits && !limit_options_given(arguments))
        spec->limits = *defaults.limits;
    else if (!limit_options_read(arguments, &spec->limits, error))
        return false;
    /* The default time is meant for a pair of cells. */
    if (!option_given(arguments, "max-time"))
        spec->limits.max_seconds *= MAX(defaults.group_size / 2.0, 1);
    if (!option_number(arguments, "fail-if-slower", 0.001, 99.9, &spec->gate_pct, error))
        return false;
    /* An interval of the default width may still straddle the gate's limit. */
    if (spec->gate_pct > 0 && !option_given(arguments, "precision"))
        spec->limits.precision_pct = 0;
    if (!limit_options_given(arguments))
        shorten_for_counting(spec);
    return true;
}

static double default_round_seconds(const Limits *limits, MethodDefaults defaults)
{
    double longest = defaults.longest_round_seconds > 0 ? defaults.longest_round_seconds
                                                        : LONGEST_DEFAULT_ROUND_SECONDS;
    if (limits->max_seconds == 0)
        return longest;
    int rounds = limits->rounds > 0 ? limits->rounds : WANTED_ROUNDS;
    return CLAMP(limits->max_seconds / (defaults.group_size * rounds * OTHER_LOAD_FACTOR),
                 SHORTEST_DEFAULT_ROUND_SECONDS, longest);
}

bool method_options_read(const Arguments *arguments, Spec *spec, MethodDefaults defaults,
                         GError **error)
{
    /* A history keeps the metric that it has. */
    if (option_given(arguments, "metric"))
        spec->metric = arena_string(spec->arena, option_text(arguments, "metric"));
    if (!read_counting(arguments, spec, error) ||
        !read_limits_and_gate(arguments, spec, defaults, error))
        return false;
    int mode = MODE_AUTO;
    int layouts = LAYOUTS_VARIED;
    int start = START_SETTLED;
    spec->round_seconds = default_round_seconds(&spec->limits, defaults);
    spec->slice_ms = 0; /* a history's Spec still has that of its last run */
    spec->margin_pct = spec->counting == COUNT_ONLY ? COUNTED_MARGIN_PCT : DEFAULT_MARGIN_PCT;
    if (!option_number(arguments, "round-time", 0.05, 1e6, &spec->round_seconds, error) ||
        !option_number(arguments, "slice", 0.5, 500, &spec->slice_ms, error) ||
        !option_choice(arguments, "start", start_names, &start, error) ||
        !option_choice(arguments, "mode", mode_names, &mode, error) ||
        !option_choice(arguments, "layouts", layouts_names, &layouts, error) ||
        !option_number(arguments, "margin", 0, 100, &spec->margin_pct, error))
        return false;
    if (mode == MODE_SLICED && option_given(arguments, "rate")) {
        fail_usage(error, "--rate cannot be measured in slices, since a fixed rate cannot pause");
        return options_blame(arguments, "mode", "rate", error);
    }
    spec->start = start;
    spec->rounds_stretch = spec->limits.rounds == 0 && !option_given(arguments, "round-time") &&
                           !option_given(arguments, "transactions");
    spec->mode = mode;
    spec->layouts = layouts;
    spec->separate_data = option_given(arguments, "separate-data");
    spec->server_cpus = arena_string(spec->arena, option_text(arguments, "server-cpus"));
    spec->client_cpus = arena_string(spec->arena, option_text(arguments, "client-cpus"));
    verdict_options_read(arguments, spec);
    return slurm_options_read(arguments, spec, error);
}

#include "collector/sampler/sample_rate.h"

#include "collector/process/proc.h"
#include "model/util/cpu_list.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LOWEST_FREQUENCY = 503,
    HIGHEST_FREQUENCY = 8000,
    SAMPLES_FROM_ALL_CPUS = 40000, /* a second: one thread unwinds several times as many */
    MEASURING_PERIOD = 500000,     /* a reasonable number of nanoseconds, and of cycles */
    MEASURING_NS = 30000000,
    SHORTEST_GAP_NS = 400,
    HIGHEST_USABLE_PARANOIA = 2,
};

typedef struct {
    SamplingConfig config;
    GError **error;
    double sample_cost_ns;
    double counts_per_second;
} CostMeasurement;

/* The value of /proc/sys/kernel/NAME. */
static int kernel_setting(const char *name, int if_missing)
{
    g_autofree char *text = proc_read("/proc/sys/kernel/%s", name);
    return text ? (int)strtol(text, NULL, 10) : if_missing;
}

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

int sample_rate_for_cost(double sample_cost_ns, int kernel_limit, int cpu_count)
{
    /* The kernel enforces its limit tick by tick, so keep well clear of it. */
    double wanted = MIN(SAMPLING_OVERHEAD * 1e9 / MAX(sample_cost_ns, 1), kernel_limit / 2.0);
    int frequency = (int)CLAMP(wanted, LOWEST_FREQUENCY, HIGHEST_FREQUENCY);
    frequency = MIN(frequency, SAMPLES_FROM_ALL_CPUS / cpu_count);
    while (!is_prime(frequency))
        frequency--;
    return frequency;
}

static int longest_first(const void *a, const void *b)
{
    guint64 first = *(const guint64 *)a;
    guint64 second = *(const guint64 *)b;
    return (first < second) - (first > second);
}

/* To a loop that only reads the clock, each interruption shows as a gap. */
static GArray *watch_for_gaps(void)
{
    GArray *gaps = g_array_sized_new(FALSE, FALSE, sizeof(guint64), 4096);
    guint64 last = record_time_now();
    for (guint64 watched = 0; watched < MEASURING_NS;) {
        guint64 gap = record_time_now() - last;
        last += gap;
        if (gap < SHORTEST_GAP_NS) {
            watched += gap;
        } else {
            g_array_append_val(gaps, gap);
            watched += SHORTEST_GAP_NS; /* time given to other processes does not count */
        }
    }
    g_array_sort(gaps, longest_first);
    return gaps;
}

static void *measure_cost(void *argument)
{
    CostMeasurement *measurement = argument;
    sched_setaffinity(0, sizeof measurement->config.cpus, &measurement->config.cpus);
    pid_t thread = gettid();
    g_autoptr(RingBuffers) rings = rings_new(&measurement->config, &thread, 1, measurement->error);
    if (!rings)
        return NULL;
    PerfEvent *event = rings->sampling;
    event_set_enabled(event, true);
    g_autoptr(GArray) gaps = watch_for_gaps();
    event_set_enabled(event, false);

    EventReading reading = {0};
    if (!event_read(event, 0, &reading) || reading.count < MEASURING_PERIOD ||
        !reading.running_ns) {
        fail(measurement->error, "the kernel accepts perf events, but does not count them");
        return NULL;
    }
    /* Samples cause most of the longest gaps, so their median ignores ticks and preemption. */
    guint64 middle = reading.count / MEASURING_PERIOD / 2;
    measurement->sample_cost_ns =
        middle < gaps->len ? (double)g_array_index(gaps, guint64, middle) : 0;
    measurement->counts_per_second = 1e9 * (double)reading.count / (double)reading.running_ns;
    return measurement;
}

static cpu_set_t first_of(const cpu_set_t *cpus)
{
    cpu_set_t first;
    CPU_ZERO(&first);
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&first) == 0; cpu++)
        if (CPU_ISSET(cpu, cpus))
            CPU_SET(cpu, &first);
    return first;
}

/* Sets the period and the frequency, from what one sample costs. */
static bool sample_rate_measure(SamplingConfig *config, GError **error)
{
    CostMeasurement measurement = {.config = *config, .error = error};
    measurement.config.cpus = first_of(&config->cpus);
    measurement.config.cpu_wide = false;
    measurement.config.period = MEASURING_PERIOD;
    if (!g_thread_join(g_thread_new("calibration", measure_cost, &measurement)))
        return false;
    config->frequency = sample_rate_for_cost(measurement.sample_cost_ns,
                                             kernel_setting("perf_event_max_sample_rate", G_MAXINT),
                                             CPU_COUNT(&config->cpus));
    config->period =
        (guint64)((config->cycles ? measurement.counts_per_second : 1e9) / config->frequency);
    return true;
}

static bool explain_refusal(int cause, GError **error)
{
    fail(error, "could not sample with perf events: %s", g_strerror(cause));
    int paranoia = kernel_setting("perf_event_paranoid", G_MININT);
    if (paranoia == G_MININT)
        return with_hint(error, "Use a kernel that was built with CONFIG_PERF_EVENTS.");
    with_detail(error, "kernel.perf_event_paranoid is %d.", paranoia);
    if (cause != EACCES && cause != EPERM && cause != ENOSYS)
        return false;
    if (paranoia > HIGHEST_USABLE_PARANOIA)
        return with_hint(error, "Run: sudo sysctl kernel.perf_event_paranoid=0");
    return with_hint(error, "A container or a security policy may forbid perf_event_open: give a "
                            "container --cap-add PERFMON. For the best sampling, also run: "
                            "sudo sysctl kernel.perf_event_paranoid=0");
}

bool cpus_share_a_pmu(const cpu_set_t *cpus, const char *devices)
{
    g_autofree char *pattern = g_build_filename(devices, "*", "cpus", NULL);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    bool share = true;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *list = proc_read("%s", found.gl_pathv[i]);
        cpu_set_t covered;
        if (!list || !cpu_list_parse(list, &covered, NULL))
            continue;
        CPU_AND(&covered, &covered, cpus);
        share &= CPU_COUNT(&covered) == 0 || CPU_EQUAL(&covered, cpus);
    }
    globfree(&found);
    return share;
}

bool sampling_choose(const cpu_set_t *cpus, bool per_task, SamplingConfig *config, GError **error)
{
    /* Best first. Per task, a hardware counter would be reloaded at every context switch. */
    static const SamplingConfig choices[] = {
        {.cpu_wide = true, .kernel = true, .cycles = true},
        {.cpu_wide = true, .kernel = true},
        {.kernel = true},
        {.kernel = false},
    };
    int cause = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        *config = choices[i];
        config->cpus = *cpus;
        config->frequency = 1000;
        config->period = 1000000;
        if ((config->cpu_wide && per_task) ||
            (config->cycles && !cpus_share_a_pmu(cpus, "/sys/bus/event_source/devices")))
            continue;
        if (!sampling_is_permitted(config))
            cause = errno;
        else if (!config->cycles)
            return sample_rate_measure(config, error);
        else if (sample_rate_measure(config, NULL)) /* a virtual PMU may never count */
            return true;
    }
    return explain_refusal(cause, error);
}

/* Chooses the event to sample and its rate, by what is permitted and what a sample costs here. */
#pragma once

#include "collector/sampler/events/rings.h"

/*
 * The share of CPU time that sampling may take. It slows both sides alike. With much less, a minute
 * has too few samples for small functions.
 */
#define SAMPLING_OVERHEAD 0.06

/*
 * Fills `config` with the best kind of sampling that the kernel permits on these CPUs. It takes
 * some 30 ms of one of them. Fails, with the command that would fix it, if none is permitted.
 */
bool sampling_choose(const cpu_set_t *cpus, bool per_task, SamplingConfig *config, GError **error);

/* Samples a second. It is a prime, so that samples keep step with nothing periodic. */
int sample_rate_for_cost(double sample_cost_ns, int kernel_limit, int cpu_count);

/*
 * A hybrid CPU has a PMU for each kind of core, and a cycle of one kind is not worth a cycle of
 * another. `devices` is where sysfs lists the PMUs.
 */
bool cpus_share_a_pmu(const cpu_set_t *cpus, const char *devices);

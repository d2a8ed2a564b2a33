/* Samples the stacks of process trees with perf events, and names their frames. */
#pragma once

#include "model/observed/observations.h"
#include "model/util/error.h"

#include <sched.h>
#include <sys/types.h>

typedef struct {
    cpu_set_t measured; /* the only CPUs on which the followed processes run */
    cpu_set_t spare;    /* where the sampler does its own work; `measured` if there is no other */
    bool per_task;      /* even where CPU-wide events are permitted */
    int most_frequency; /* a prime; 0 for no limit but the cost */
    bool faults;        /* recordings can sample page faults too */
    bool debuginfod;    /* may ask the servers in DEBUGINFOD_URLS for debug files */
} SamplerOptions;

/* What this machine and our privileges allow. */
typedef struct {
    bool cpu_wide;     /* else per task, which slows every context switch while it is on */
    bool kernel;       /* else samples that fall in the kernel are dropped */
    const char *event; /* "cycles", or "cpu-clock", whose weights are nanoseconds */
    int frequency;     /* samples a second on each CPU, chosen from what one costs */
} SamplerTraits;

/* Lives as long as a study, so that binaries are read once. */
typedef struct Sampler Sampler;

/* Fails, with the command that would fix it, if we may not sample at all. */
Sampler *sampler_new(const SamplerOptions *options, Symbols *symbols, GError **error);
void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

const SamplerTraits *sampler_traits(const Sampler *sampler);

/* Between recordings: lowers the rate if sampling was seen to take too large a `share` of tps. */
void sampler_limit_cost(Sampler *sampler, double share);

/* Adds the traits to a round's facts. */
void sampler_describe(const Sampler *sampler, Dict *facts);

/*
 * One round's samples. From recording_new until recording_stop, `symbols` is ours alone, and the
 * sampler can have no other recording.
 */
typedef struct Recording Recording;

/*
 * Follows each root and all its descendants. The roots must be held before their exec, and be
 * released only after this returns. Sampling starts switched off.
 */
Recording *recording_new(Sampler *sampler, const pid_t *roots, guint root_count, GError **error);

/* As recording_new, for a root that is running already and its descendants. None is disturbed. */
Recording *recording_attach(Sampler *sampler, pid_t root, GError **error);

void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* The path of a binary that was mapped when we attached, and that we could not read; or NULL. */
const char *recording_unreadable(const Recording *recording);

/* Cheap enough to call between slices. */
void recording_set_sampling(Recording *recording, bool on);

/*
 * Switches the sampling of page faults in private memory, whose weight is in bytes. That is costly
 * where they are many. The roots must be running. Returns false if they cannot be sampled.
 */
bool recording_set_faults(Recording *recording, bool on);

/*
 * If the process is blocked right now, notes where, with this weight. Costs the process nothing and
 * needs no perf event. One other thread may call it, whether or not sampling is on.
 */
void recording_sample_blocked(Recording *recording, pid_t pid, gint64 weight_ns);

/* Reads what is left. Call it while the binaries still exist. */
void recording_stop(Recording *recording);

/*
 * Switches sampling off and reads what there is, so that it can be visited. Resuming forgets those
 * samples and losses, and goes on following the same processes.
 */
void recording_pause(Recording *recording);
void recording_resume(Recording *recording);

/* Once for each distinct stack of each process; `root` is a position in `roots`. */
typedef void SampleVisitor(void *context, guint root, pid_t pid, const Stack *stack,
                           SampledCost cost);
void recording_visit(const Recording *recording, SampleVisitor *visit, void *context);
void recording_visit_blocked(const Recording *recording, SampleVisitor *visit, void *context);
void recording_visit_faults(const Recording *recording, SampleVisitor *visit, void *context);

typedef struct {
    gint64 lost;      /* records that did not fit the ring, whoever they were about */
    gint64 throttled; /* times that the kernel paused sampling */
    gint64 truncated; /* samples whose stack could not be followed to its root */
} RecordingLosses;

/* Like visiting the samples, this needs a recording that is stopped or paused. */
RecordingLosses recording_losses(const Recording *recording);

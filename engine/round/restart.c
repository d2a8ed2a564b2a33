/* The loads that stop the server. No connection outlives them, so most probes do not apply. */
#include "engine/round/side.h"

#include "collector/probes/connection.h"
#include "collector/probes/usage.h"
#include "collector/process/proc.h"
#include "collector/server/lifecycle.h"
#include "collector/server/sql.h"
#include "collector/workload/clock.h"
#include "model/observed/names.h"
#include "model/observed/waits.h"

#define LOOK_NS (NS_PER_SECOND / 1000)

/* A server that takes no connections tells no wait events, but the kernel tells who sleeps. */
typedef struct {
    RoundSide *side;
    const char *title; /* of the process that does the work */
    pid_t pid;
    gint64 looked_ns;
} SleepSampler;

static void sample_sleep(void *context)
{
    SleepSampler *sampler = context;
    const RoundSide *side = sampler->side;
    gint64 since_ns = clock_now() - sampler->looked_ns;
    if (since_ns < LOOK_NS)
        return;
    sampler->looked_ns += since_ns;
    if (sampler->pid == 0)
        sampler->pid = server_find_process(side->target.server, sampler->title);
    char state = proc_state(sampler->pid);
    bool on_disk = state == 'D';
    if (!on_disk && state != 'S')
        return;
    g_autofree char *event =
        g_strdup_printf("%s process %s", sampler->title, on_disk ? "on disk" : "asleep");
    span_add_wait(side->span, event, since_ns / 1e9, 1);
    if (side->step->timed && side->recording)
        recording_sample_blocked(side->recording, sampler->pid, 1);
}

static bool note_wal_to_replay(const RoundSide *side, GError **error)
{
    g_autoptr(PGconn) connection = probe_connect(side->target.server, DATABASE_NAME, error);
    if (!connection)
        return false;
    g_autofree char *bytes = sql_value(
        connection, "SELECT pg_current_wal_lsn() - redo_lsn FROM pg_control_checkpoint()", error);
    if (bytes)
        span_add(side->span, PREFIX_COUNTER "wal_bytes", g_ascii_strtod(bytes, NULL));
    return bytes != NULL;
}

/* Only a plain restart times the shutdown too. */
static bool stop_untimed(RoundSide *side, GError **error)
{
    Server *server = side->target.server;
    switch (side->step->kind) {
    case STEP_RESTART:
        return true;
    case STEP_CRASH:
        return note_wal_to_replay(side, error) && server_crash(server, error);
    case STEP_COLD:
        return server_shut_down(server, error) && page_cache_evict(server_data_path(server), error);
    default:
        return server_shut_down(server, error);
    }
}

/* It lasts until the server takes connections again. We poll for that from the spare CPUs. */
static bool run_restart(RoundSide *side, Slice slice G_GNUC_UNUSED, SliceOutcome *outcome,
                        GError **error)
{
    const Placement *placement = &side->testbed->placement;
    bool stops = side->step->kind == STEP_RESTART;
    sched_setaffinity(0, sizeof placement->spare, &placement->spare);
    gint64 start_ns = clock_now();
    SleepSampler sampler = {side, "checkpointer", 0, start_ns};
    PollCallback on_poll = {sample_sleep, &sampler};
    if (stops && !server_stop(side->target.server, &on_poll, error))
        return false;
    sampler = (SleepSampler){side, "startup", 0, clock_now()};
    if (!server_start_again(side->target.server, &on_poll, error))
        return false;
    *outcome =
        (SliceOutcome){.seconds = (clock_now() - start_ns) / 1e9, .begun = 1, .succeeded = 1};
    sched_setaffinity(0, sizeof placement->client, &placement->client);
    if (!stops)
        usage_add_growth(side->span, NULL,
                         usage_of_family(side->arena, server_pid(side->target.server)));
    return true;
}

/* The processes end before the scheduler can be asked, so their CPU time is that of the samples. */
static void count_cpu_from_samples(RoundSide *side)
{
    const SamplerTraits *traits = sampler_traits(side->testbed->sampler);
    foreach_ptr (const Profile, profile, side->span->profiles) {
        if (!traits->kernel || !profile_is_server_cpu(profile))
            continue;
        GHashTableIter costs;
        g_hash_table_iter_init(&costs, profile->self);
        for (void *cost; g_hash_table_iter_next(&costs, NULL, &cost);)
            span_add(side->span, TOTAL_SERVER_CPU,
                     (double)((const SampledCost *)cost)->samples / traits->frequency);
    }
}

const SideLoad restart_load = {
    .connect = stop_untimed,
    .run = run_restart,
    .after_profile = count_cpu_from_samples,
};

static bool run_offline(RoundSide *side, Slice slice, SliceOutcome *outcome, GError **error)
{
    return command_runner_run(side->command, slice, outcome, error);
}

static bool report_and_start(RoundSide *side, GError **error)
{
    command_runner_report(side->command, side->span);
    return server_start_again(side->target.server, NULL, error);
}

/* Cycles become time through the server's CPU time, and a stopped server has none. */
static void drop_profiles_in_cycles(RoundSide *side)
{
    if (g_str_equal(sampler_traits(side->testbed->sampler)->event, "cycles"))
        g_ptr_array_set_size(side->span->profiles, 0);
}

/* A shell command that runs while the server is stopped. */
const SideLoad offline_command_load = {
    .connect = stop_untimed,
    .run = run_offline,
    .report = report_and_start,
    .after_profile = drop_profiles_in_cycles,
};

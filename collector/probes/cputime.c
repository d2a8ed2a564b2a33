/* The CPU and queueing time of one server's processes, split at the edges of its slices. */
#include "collector/probes/probe.h"
#include "collector/probes/titles.h"
#include "collector/process/files.h"
#include "collector/process/proc.h"
#include "model/observed/names.h"

#define MAX_TRIES 5
/* Reading a thousand idle backends would take longer than a slice, so they take turns. */
#define IDLE_READ_AT_ONCE 8

typedef enum {
    KIND_UNTITLED, /* just forked, or the postmaster */
    KIND_BACKEND,
    KIND_OTHER_BACKEND, /* the backend of a connection that is not the driver's to keep */
    KIND_WORKER,        /* a parallel worker or an I/O worker */
    KIND_GONE,          /* the time of reaped processes that we did not see while they lived */
    KIND_HELPER,
    KIND_PROBE,
    KINDS
} ProcessKind;

typedef struct {
    pid_t pid;
    ProcessKind kind;
    bool is_idle;
    int schedstat;
    int io; /* helpers only */
    gint64 cpu_ns;
    gint64 queue_ns;
    double written;
} FollowedProcess;

/* What has been used since it was last added to a span or dropped. */
typedef struct {
    gint64 cpu_ns[KINDS];
    gint64 queue_ns[KINDS];
    double helpers_wrote;
} UnchargedUse;

typedef struct {
    pid_t postmaster;
    GHashTable *processes; /* pid -> FollowedProcess */
    double reaped_seconds;
    UnchargedUse used;
    guint readings;
    guint idle_interval; /* an idle backend is in one reading of so many */
} CpuTime;

static void process_free(void *object)
{
    FollowedProcess *process = object;
    descriptor_close(&process->schedstat);
    descriptor_close(&process->io);
    g_free(process);
}

static FollowedProcess *follow(CpuTime *time, pid_t pid, ProcessKind kind)
{
    FollowedProcess *process = g_hash_table_lookup(time->processes, GINT_TO_POINTER(pid));
    if (process)
        return process;
    process = g_new(FollowedProcess, 1);
    *process = (FollowedProcess){pid, kind, .schedstat = proc_open(pid, "schedstat"), .io = -1};
    g_hash_table_insert(time->processes, GINT_TO_POINTER(pid), process);
    return process;
}

static void classify(FollowedProcess *process)
{
    const char *role = title_role(process->pid);
    if (!role)
        return;
    if (g_str_equal(role, ROLE_BACKEND))
        process->kind = KIND_OTHER_BACKEND;
    else if (g_str_equal(role, ROLE_PARALLEL_WORKER) || g_str_equal(role, ROLE_IO_WORKER))
        process->kind = KIND_WORKER;
    else
        process->kind = KIND_HELPER;
    if (process->kind == KIND_HELPER)
        process->io = proc_open(process->pid, "io");
}

static void read_writes(FollowedProcess *process, UnchargedUse *used)
{
    char text[256];
    if (!proc_reread(process->io, text, sizeof text))
        return;
    double written = proc_number(text, "write_bytes");
    used->helpers_wrote += written - process->written;
    process->written = written;
}

/*
 * Returns whether the process is gone. All its time then reappears in the postmaster's reaped time,
 * so what we have already counted is subtracted from that.
 */
static gboolean read_process(void *pid G_GNUC_UNUSED, void *value, void *context)
{
    CpuTime *time = context;
    FollowedProcess *process = value;
    char text[64];
    if (process->is_idle && (time->readings + process->pid) % time->idle_interval != 0)
        return FALSE;
    if (!proc_reread(process->schedstat, text, sizeof text)) {
        time->used.cpu_ns[KIND_GONE] -= process->cpu_ns;
        return TRUE;
    }
    if (process->kind == KIND_UNTITLED && process->pid != time->postmaster)
        classify(process);
    char *rest = NULL;
    gint64 cpu_ns = g_ascii_strtoll(text, &rest, 10);
    gint64 queue_ns = g_ascii_strtoll(rest, NULL, 10);
    if (process->io >= 0 && cpu_ns != process->cpu_ns)
        read_writes(process, &time->used);
    time->used.cpu_ns[process->kind] += cpu_ns - process->cpu_ns;
    time->used.queue_ns[process->kind] += queue_ns - process->queue_ns;
    process->cpu_ns = cpu_ns;
    process->queue_ns = queue_ns;
    return FALSE;
}

static void read_all(CpuTime *time)
{
    time->readings++;
    g_autoptr(GArray) children = proc_children(time->postmaster);
    foreach_item (const pid_t, child, children)
        follow(time, *child, KIND_UNTITLED);
    /* A child that is reaped just after it was read would count twice, so then read again. */
    double reaped = time->reaped_seconds;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        double before = reaped;
        g_hash_table_foreach_remove(time->processes, read_process, time);
        reaped = proc_reaped_seconds(time->postmaster);
        if (reaped == before)
            break;
    }
    time->used.cpu_ns[KIND_GONE] += (gint64)((reaped - time->reaped_seconds) * 1e9);
    time->reaped_seconds = reaped;
}

/*
 * The CPU time that backends used meanwhile is the tail of their last slice, and goes to their
 * next. Their queueing does not: a backend that its last answer preempted queues through another
 * server's turn, and no client waits for it then.
 */
static void before_slice(const Probe *probe, Span *span)
{
    CpuTime *time = probe->state;
    read_all(time);
    if (span) {
        span_add(span, TOTAL_RESTING_CPU, time->used.cpu_ns[KIND_HELPER] / 1e9);
        span_add(span, TOTAL_RESTING_IO, time->used.helpers_wrote);
    }
    time->used.cpu_ns[KIND_HELPER] = 0;
    time->used.queue_ns[KIND_BACKEND] = 0;
}

static void after_slice(const Probe *probe, Span *span)
{
    CpuTime *time = probe->state;
    read_all(time);
    const gint64 *cpu_ns = time->used.cpu_ns;
    if (span) {
        gint64 all = 0;
        for (ProcessKind kind = 0; kind < KINDS; kind++)
            all += kind != KIND_PROBE ? cpu_ns[kind] : 0;
        /* If clients stay connected, the postmaster's short-lived children are their workers. */
        gint64 passing =
            probe->target->backends->len > 0 ? cpu_ns[KIND_UNTITLED] + cpu_ns[KIND_GONE] : 0;
        span_add(span, TOTAL_SERVER_CPU, all / 1e9);
        span_add(span, TOTAL_WORKER_CPU, (cpu_ns[KIND_WORKER] + passing) / 1e9);
        span_add(span, TOTAL_HELPER_CPU, cpu_ns[KIND_HELPER] / 1e9);
    }
    /* None of an attached server's backends is known to be a measured client's. */
    if (span && !probe->target->attached) {
        span_add(span, TOTAL_BACKEND_CPU, cpu_ns[KIND_BACKEND] / 1e9);
        span_add(span, TOTAL_BACKEND_QUEUE, time->used.queue_ns[KIND_BACKEND] / 1e9);
    }
    time->used = (UnchargedUse){0};
}

/* Drops all that was used so far. The interval is odd, so that it meets both edges of slices. */
static void begin_span(const Probe *probe)
{
    CpuTime *time = probe->state;
    time->idle_interval = 1;
    after_slice(probe, NULL);
    time->idle_interval = probe->target->idle_connections / IDLE_READ_AT_ONCE | 1;
}

/* Processes that the target does not name are told apart by their titles. */
static void start_counting(Probe *probe)
{
    const ProbeTarget *target = probe->target;
    CpuTime *time = probe->state = arena_make(probe->arena, CpuTime);
    time->postmaster = target->postmaster;
    time->processes = arena_table(probe->arena, NULL, NULL, process_free);
    follow(time, target->postmaster, KIND_UNTITLED);
    foreach_item (const pid_t, backend, target->probe_backends)
        follow(time, *backend, KIND_PROBE);
    foreach_item (const pid_t, backend, target->backends)
        follow(time, *backend, KIND_BACKEND);
    foreach_item (const pid_t, backend, target->background_backends)
        follow(time, *backend, KIND_HELPER)->is_idle =
            foreach_index(backend) < target->idle_connections;
    begin_span(probe);
}

static bool begin(Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (probe->target->postmaster && !probe->target->attached)
        start_counting(probe);
    return true;
}

/* The scheduler may not have counted a backend's last moments, which can be all of a step. */
static void after_last_slice(const Probe *probe)
{
    before_slice(probe, probe->target->span);
    after_slice(probe, probe->target->span);
}

const ProbeKind cpu_time_probe = {
    .begin = begin,
    .begin_span = begin_span,
    .before_slice = before_slice,
    .after_slice = after_slice,
    .after_last_slice = after_last_slice,
};

static bool begin_attached(Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (probe->target->attached)
        start_counting(probe);
    return true;
}

static bool end_attached(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (postmaster_is_running(probe->target->attached))
        after_slice(probe, probe->target->span);
    return true;
}

/* An attached server never rests, so its time is read only before and after all sampling. */
const ProbeKind attached_cpu_time_probe = {.begin = begin_attached,
                                           .before_disconnect = end_attached};

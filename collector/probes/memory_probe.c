/*
 * The private memory of a server's processes: its peak, and its growth under steady load, by kind
 * of process and by memory context. Peaks within a statement are watched for while the server
 * settles, when nothing is timed.
 */
#include "collector/probes/memory_contexts.h"
#include "collector/probes/probe.h"
#include "collector/probes/titles.h"
#include "collector/process/proc.h"
#include "collector/server/server_log.h"
#include "collector/server/sql.h"
#include "model/observed/names.h"

#include <math.h>

/* A process logs its contexts whenever it exceeds the last that did by this factor and so much. */
#define NEW_HIGH 1.05
#define NEW_HIGH_BYTES (512 * 1024)
#define LEAST_HIGH_BYTES (4 * 1024 * 1024)
#define LEAST_STORED_PEAK_BYTES (64 * 1024)
/* The contexts of so many clients' backends stand for those of all. */
#define MOST_BACKENDS_LISTED 8

/* One process at the start of a steady span. */
typedef struct {
    pid_t pid;
    const char *role;
    double bytes;
} ProcessMemory;

typedef struct {
    const ProbeTarget *target;
    GHashTable *roles;  /* pid -> role, for those that are known */
    bool logs_contexts; /* as far as we know, the server can and we see it */

    /* While the server settles, these are the watcher's. */
    GHashTable *peaks; /* role -> double */
    double high;       /* the bytes of the last process that logged its contexts */
    gint64 log_bytes;  /* at the beginning */

    const ContextListing *at_peak; /* the largest that was logged; or NULL */
    GArray *before;                /* ProcessMemory; empty unless the span is steady */
    GHashTable *contexts_before;   /* name -> double; NULL unless they could be read */
} MemoryWatch;

static void set_roles(MemoryWatch *watch, const GArray *pids, const char *role)
{
    foreach_item (const pid_t, pid, pids)
        g_hash_table_insert(watch->roles, GINT_TO_POINTER(*pid), (char *)role);
}

static bool begin(Probe *probe, GError **error)
{
    const ProbeTarget *target = probe->target;
    if (!target->server)
        return true;
    MemoryWatch *watch = probe->state = arena_make(probe->arena, MemoryWatch);
    *watch = (MemoryWatch){.target = target,
                           .roles = arena_table(probe->arena, NULL, NULL, NULL),
                           .logs_contexts = target->purpose != LOAD_WHOLE_STEP &&
                                            PQserverVersion(target->watch_connection) >= 140000,
                           .peaks = arena_table(probe->arena, g_str_hash, g_str_equal, g_free),
                           .high = LEAST_HIGH_BYTES,
                           .log_bytes = server_log_size(server_log_descriptor(target->server)),
                           .before = arena_array(probe->arena, sizeof(ProcessMemory))};
    if (!target->applies_backlog)
        set_roles(watch, target->backends, ROLE_BACKEND);
    set_roles(watch, target->background_backends, ROLE_BACKGROUND_CLIENT);
    set_roles(watch, target->probe_backends, NULL);
    if (target->maintenance_backend)
        g_hash_table_insert(watch->roles, GINT_TO_POINTER(*target->maintenance_backend),
                            ROLE_VACUUM);
    g_hash_table_insert(watch->roles, GINT_TO_POINTER(target->postmaster), ROLE_POSTMASTER);
    return !watch->logs_contexts ||
           sql_run(target->watch_connection,
                   "PREPARE log_contexts AS SELECT pg_log_backend_memory_contexts($1::int)", error);
}

/* A ProcessMemory for each process but the probes' own. The caller frees the array. */
static GArray *list_processes(const MemoryWatch *watch, double (*read)(pid_t))
{
    g_autoptr(GArray) pids = proc_children(watch->target->postmaster);
    g_array_append_val(pids, watch->target->postmaster);
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(ProcessMemory));
    foreach_item (const pid_t, pid, pids) {
        void *role = NULL;
        if (!g_hash_table_lookup_extended(watch->roles, GINT_TO_POINTER(*pid), NULL, &role))
            role = (void *)title_role(*pid);
        ProcessMemory process = {*pid, role, role ? read(*pid) : 0};
        if (process.bytes > 0)
            g_array_append_val(processes, process);
    }
    return processes;
}

/* What a vacuum takes would hide what the clients' own work does, so it is only listed by role. */
static bool vacuums(const char *role)
{
    return g_str_equal(role, ROLE_VACUUM) || g_str_equal(role, ROLE_AUTOVACUUM);
}

/* Returns the largest process, with a pid of 0 if there is none. */
static ProcessMemory note_peaks(MemoryWatch *watch, double (*read)(pid_t))
{
    ProcessMemory largest = {0};
    g_autoptr(GArray) processes = list_processes(watch, read);
    foreach_item (const ProcessMemory, process, processes) {
        const double *so_far = g_hash_table_lookup(watch->peaks, process->role);
        bytes_add(watch->peaks, process->role, fmax(0, process->bytes - (so_far ? *so_far : 0)));
        if (process->bytes > largest.bytes && !vacuums(process->role))
            largest = *process;
    }
    return largest;
}

static void look(const WatchedSlice *slice)
{
    MemoryWatch *watch = slice->sampler;
    ProcessMemory largest = note_peaks(watch, proc_private_bytes);
    if (!watch->logs_contexts || largest.bytes < NEW_HIGH * watch->high + NEW_HIGH_BYTES)
        return;
    watch->high = largest.bytes;
    g_autofree char *pid = g_strdup_printf("%d", largest.pid);
    PQclear(
        watcher_ask(watch->target->watcher, watch->target->watch_connection, "log_contexts", pid));
}

static void before_slice(const Probe *probe, Span *timed G_GNUC_UNUSED)
{
    if (probe->target->purpose == LOAD_SETTLING)
        watcher_set_slice(probe->target->watcher, probe->target->subject,
                          (WatchedSlice){.look = look, .sampler = probe->state});
}

static void keep_largest(MemoryWatch *watch, const GPtrArray *listings)
{
    foreach_ptr (const ContextListing, listing, listings)
        if (!watch->at_peak || listing->all_held > watch->at_peak->all_held)
            watch->at_peak = listing;
}

/* Adds what these processes use to `sum`. Returns false if they did not all answer. */
static bool add_contexts(const Probe *probe, const GArray *pids, double factor, GHashTable *sum)
{
    MemoryWatch *watch = probe->state;
    if (pids->len == 0)
        return true;
    const GPtrArray *listings =
        contexts_fetch(probe->arena, probe->target->server, probe->target->watch_connection, pids);
    keep_largest(watch, listings);
    foreach_ptr (const ContextListing, listing, listings) {
        GHashTableIter contexts;
        g_hash_table_iter_init(&contexts, listing->used);
        for (void *name, *bytes; g_hash_table_iter_next(&contexts, &name, &bytes);)
            bytes_add(sum, name, factor * *(const double *)bytes);
    }
    return listings->len > 0;
}

/* A WAL receiver never answers when it is asked for its contexts. */
static bool is_lasting_helper(const char *role)
{
    static const char *const others[] = {ROLE_WAL_RECEIVER,
                                         ROLE_BACKEND,
                                         ROLE_BACKGROUND_CLIENT,
                                         ROLE_POSTMASTER,
                                         ROLE_PARALLEL_WORKER,
                                         ROLE_OTHER,
                                         NULL};
    return !vacuums(role) && !g_strv_contains(others, role);
}

/* The bytes that are in use, by name, in the processes of `before`. NULL if they are unknown. */
static GHashTable *read_contexts(const Probe *probe)
{
    MemoryWatch *watch = probe->state;
    const GArray *clients = probe->target->backends;
    g_autoptr(GArray) backends = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GArray) helpers = g_array_new(FALSE, FALSE, sizeof(pid_t));
    if (!probe->target->applies_backlog)
        g_array_append_vals(backends, clients->data, MIN(clients->len, MOST_BACKENDS_LISTED));
    /* In 14 only backends can be asked. */
    foreach_item (const ProcessMemory, process, watch->before)
        if (is_lasting_helper(process->role) &&
            PQserverVersion(probe->target->watch_connection) >= 150000)
            g_array_append_val(helpers, process->pid);
    GHashTable *sum = arena_table(probe->arena, g_str_hash, g_str_equal, g_free);
    watch->logs_contexts =
        watch->logs_contexts &&
        add_contexts(probe, backends, (double)clients->len / MAX(backends->len, 1), sum) &&
        add_contexts(probe, helpers, 1, sum);
    return watch->logs_contexts ? sum : NULL;
}

static void begin_span(const Probe *probe)
{
    MemoryWatch *watch = probe->state;
    g_array_set_size(watch->before, 0);
    if (probe->target->purpose != LOAD_STEADY)
        return;
    if (!watch->at_peak && watch->high > LEAST_HIGH_BYTES) {
        g_autofree char *log =
            server_log_since(server_log_descriptor(probe->target->server), watch->log_bytes);
        keep_largest(watch, contexts_parse(probe->arena, log));
    }
    g_autoptr(GArray) processes = list_processes(watch, proc_private_bytes);
    g_array_append_vals(watch->before, processes->data, processes->len);
    watch->contexts_before = read_contexts(probe);
    /* A process's first listing itself takes some memory. */
    foreach_item (ProcessMemory, process, watch->before)
        process->bytes = proc_private_bytes(process->pid);
}

static void add_named(Span *span, const char *prefix, const char *name, double bytes)
{
    g_autofree char *total = g_strconcat(prefix, name, NULL);
    if (bytes != 0)
        span_add(span, total, bytes);
}

static void add_growth(const MemoryWatch *watch, Span *span)
{
    span_add(span, TOTAL_GROWTH_TRANSACTIONS, span_value(span, TOTAL_LOAD_TRANSACTIONS));
    foreach_item (const ProcessMemory, process, watch->before) {
        double now = proc_private_bytes(process->pid);
        if (now == 0 || vacuums(process->role))
            continue;
        span_add(span, TOTAL_MEMORY_GROWTH, now - process->bytes);
        add_named(span, PREFIX_ROLE_GROWTH, process->role, now - process->bytes);
    }
}

static void add_context_growth(const Probe *probe, Span *span)
{
    const MemoryWatch *watch = probe->state;
    GHashTable *growth = watch->contexts_before ? read_contexts(probe) : NULL;
    if (!growth)
        return;
    GHashTableIter contexts;
    g_hash_table_iter_init(&contexts, watch->contexts_before);
    for (void *name, *bytes; g_hash_table_iter_next(&contexts, &name, &bytes);)
        bytes_add(growth, name, -*(const double *)bytes);
    span_add(span, TOTAL_CONTEXT_TRANSACTIONS, span_value(span, TOTAL_LOAD_TRANSACTIONS));
    g_hash_table_iter_init(&contexts, growth);
    for (void *name, *bytes; g_hash_table_iter_next(&contexts, &name, &bytes);) {
        span_add(span, TOTAL_CONTEXTS_GROWTH, *(const double *)bytes);
        add_named(span, PREFIX_CONTEXT_GROWTH, name, *(const double *)bytes);
    }
}

static void add_peaks(MemoryWatch *watch, Span *span)
{
    note_peaks(watch, proc_peak_private_bytes);
    GHashTableIter peaks;
    g_hash_table_iter_init(&peaks, watch->peaks);
    for (void *role, *value; g_hash_table_iter_next(&peaks, &role, &value);) {
        double bytes = *(const double *)value;
        add_named(span, PREFIX_ROLE_PEAK, role, bytes);
        if (!vacuums(role))
            span_raise(span, TOTAL_LARGEST_PEAK, bytes);
        if (g_str_equal(role, ROLE_BACKEND))
            span_raise(span, TOTAL_PEAK_MEMORY, bytes);
    }
}

static void add_context_peaks(const ContextListing *at_peak, Span *span)
{
    span_raise(span, TOTAL_CONTEXTS_SEEN, 1);
    GHashTableIter contexts;
    g_hash_table_iter_init(&contexts, at_peak->held);
    for (void *name, *bytes; g_hash_table_iter_next(&contexts, &name, &bytes);)
        if (*(const double *)bytes >= LEAST_STORED_PEAK_BYTES)
            add_named(span, PREFIX_CONTEXT_PEAK, name, *(const double *)bytes);
}

/* Reads the processes now, since a backend's peak is lost when it exits. */
static bool before_disconnect(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    MemoryWatch *watch = probe->state;
    const ProbeTarget *target = probe->target;
    if (target->purpose == LOAD_STEADY) {
        add_growth(watch, target->span);
        add_context_growth(probe, target->span);
        if (watch->at_peak)
            add_context_peaks(watch->at_peak, target->span);
    }
    if (target->purpose == LOAD_STEADY || target->purpose == LOAD_WHOLE_STEP)
        add_peaks(watch, target->span);
    return true;
}

const ProbeKind memory_probe = {
    .begin = begin,
    .begin_span = begin_span,
    .before_slice = before_slice,
    .before_disconnect = before_disconnect,
};

#include "collector/probes/usage.h"

#include "collector/probes/probe.h"
#include "collector/process/proc.h"

#include <math.h>

#define MAX_TRIES 20

enum { STAT_REAPED_MINOR = 11 }; /* cminflt in proc(5) */

static double read_counter(pid_t pid, const ProcCounter *source)
{
    g_autofree char *text = proc_read("/proc/%d/%s", pid, source->file);
    double count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(source->keys) && source->keys[i]; i++)
        count += proc_number(text, source->keys[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(source->fields) && source->fields[i] > 0; i++)
        count += proc_stat_field(text, source->fields[i]);
    return count;
}

/* False if the process has ended. */
static bool usage_read(pid_t pid, Usage *usage)
{
    foreach_quantity (counter)
        if (counter->proc)
            usage->counts[counter - quantity_table] = read_counter(pid, counter->proc);
    return proc_private_bytes(pid) > 0; /* a zombie has no memory */
}

static double reaped_faults(pid_t pid)
{
    g_autofree char *stat = proc_read("/proc/%d/stat", pid);
    return proc_stat_field(stat, STAT_REAPED_MINOR);
}

/* False if a child ended meanwhile, since it may then be counted twice or not at all. */
static bool read_family(pid_t postmaster, GHashTable *family)
{
    double reaped = reaped_faults(postmaster);
    g_autoptr(GArray) pids = proc_children(postmaster);
    g_array_append_val(pids, postmaster);
    bool whole = true;
    foreach_item (const pid_t, pid, pids) {
        Usage usage = {0};
        if (usage_read(*pid, &usage))
            g_hash_table_insert(family, GINT_TO_POINTER(*pid), g_memdup2(&usage, sizeof usage));
        else
            whole = false;
    }
    return whole && reaped_faults(postmaster) == reaped;
}

GHashTable *usage_of_family(Arena *arena, pid_t postmaster)
{
    GHashTable *family = arena_table(arena, NULL, NULL, g_free);
    for (int tries = 1; !read_family(postmaster, family) && tries < MAX_TRIES; tries++) {
        g_hash_table_remove_all(family);
        g_usleep(tries * 500);
    }
    return family;
}

double usage_sum(GHashTable *family, const Quantity *counter, GHashTable *chosen)
{
    double sum = 0;
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, family);
    for (void *pid, *usage; g_hash_table_iter_next(&processes, &pid, &usage);)
        if (!chosen || g_hash_table_contains(chosen, pid))
            sum += ((const Usage *)usage)->counts[counter - quantity_table];
    return sum;
}

void usage_add_growth(Span *span, GHashTable *before, GHashTable *after)
{
    foreach_quantity (counter)
        if (counter->proc && !counter->proc->omits_children)
            counter_add_growth(counter, span,
                               usage_sum(after, counter, NULL) -
                                   (before ? usage_sum(before, counter, NULL) : 0));
}

static GHashTable *usage_without_ours(const Probe *probe)
{
    GHashTable *family = usage_of_family(probe->arena, probe->target->postmaster);
    g_hash_table_remove(family, GINT_TO_POINTER(probe->target->probe_backend));
    return family;
}

static bool begin(Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (probe->target->attached)
        probe->state = usage_without_ours(probe);
    return true;
}

static bool add_growth(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (postmaster_is_running(probe->target->attached))
        usage_add_growth(probe->target->span, probe->state, usage_without_ours(probe));
    return true;
}

/* On our own servers, counters_probe takes these figures. */
const ProbeKind attached_usage_probe = {
    .precedes_clients = true,
    .begin = begin,
    .before_disconnect = add_growth,
};

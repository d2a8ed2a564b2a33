/* Which CPUs a group runs on, and whether it needs more than one for each client. */
#include "engine/local/method.h"

#include "collector/probes/cpu_claim.h"
#include "collector/process/interrupt.h"
#include "collector/server/settings.h"
#include "model/observed/names.h"
#include "model/observed/waits.h"
#include "model/replica.h"
#include "model/step.h"

#define RETRY_MS 200
#define REPLICA_PROCESSES 2 /* one receives, and one applies */
#define WORKERS_SHARE_OF_CPU 0.05
#define WORKERS_SHARE_OF_WAITS 0.02
/* The kernel gives the time of a process that has ended in ticks of 10 ms. */
#define LEAST_WORKER_SECONDS 0.015

/* Whether a shell command is timed, in place of scripts or as a step. */
static bool workload_times_a_command(const Workload *workload)
{
    const Step *step;
    for (int i = 0; (step = step_at(workload, i)); i++)
        if (step->command && step->timed)
            return true;
    return workload->command != NULL;
}

/* All cells get the CPUs that the busiest needs, so a curve over clients varies only clients. */
static PlacementRequest request_for(const Spec *spec, const GPtrArray *group, bool extra)
{
    PlacementRequest request = {.server_cpus = spec->server_cpus, .client_cpus = spec->client_cpus};
    foreach_ptr (const Cell, cell, group) {
        const Workload *workload = &cell->workload;
        request.clients =
            MAX(request.clients, workload_most_clients(workload) + (int)workload->background->len);
        request.threads = MAX(request.threads, workload->threads);
        if (cell_has_part(cell, PART_BACKLOG))
            request.replica_processes = MAX(
                request.replica_processes,
                REPLICA_PROCESSES + (cell_has_part(cell, PART_READS) ? cell->replica.clients : 0));
        if (extra) {
            request.workers = MAX(request.workers, settings_most_workers(cell->settings));
            request.has_command |= workload_times_a_command(workload);
        }
    }
    return request;
}

bool cpus_choose(const Spec *spec, const GPtrArray *group, bool extra, const cpu_set_t *avoided,
                 PreparedCell *all, GError **error)
{
    PlacementRequest request = request_for(spec, group, extra);
    request.avoided = avoided;
    Placement placement;
    if (!placement_choose(&request, &placement, error))
        return false;
    foreach_ptr (const Cell, cell, group) {
        int threads = cell->workload.threads > 0 ? cell->workload.threads : placement.threads;
        all[cell->index].placement = placement;
        all[cell->index].placement.threads = MIN(threads, workload_most_clients(&cell->workload));
    }
    return true;
}

bool cpus_claim(Arena *arena, const Spec *spec, const GPtrArray *group, bool extra,
                PreparedCell *all, GError **error)
{
    for (bool told = false;; told = true) {
        cpu_set_t theirs = claimed_cpus();
        if (!cpus_choose(spec, group, extra, &theirs, all, error))
            return false;
        cpu_set_t ours = placement_cpus(&all[list_at(const Cell, group, 0)->index].placement);
        if (cpu_claim_try(arena, &ours))
            return true;
        g_autofree char *list = cpu_list_text(&ours);
        if (!told)
            g_message("Waiting for another tpsdiff, which is measuring among CPUs %s", list);
        if (interruptible_wait(-1, 0, RETRY_MS, error) == WAIT_INTERRUPTED)
            return false;
    }
}

static int count_server_cpus(const Spec *spec, const GPtrArray *group, bool extra)
{
    PlacementRequest request = request_for(spec, group, extra);
    Placement placement;
    return placement_choose(&request, &placement, NULL) ? CPU_COUNT(&placement.server) : 0;
}

/* The user's lists, or a machine with no more to give, leave the CPUs as they are. */
static const char *if_possible(const Spec *spec, const RoundRequest *request, const char *reason)
{
    int usual = count_server_cpus(spec, request->cells, false);
    return count_server_cpus(spec, request->cells, true) > usual ? reason : NULL;
}

const char *cpus_reason_for_more(const Spec *spec, const RoundRequest *request)
{
    if (request->previous)
        return dict_get(request->previous->facts, FACT_PLACEMENT_REASON);
    foreach_ptr (const Cell, cell, request->cells)
        if (workload_times_a_command(&cell->workload))
            return if_possible(spec, request, "a command may run any number of processes");
    return NULL;
}

/* An autovacuum worker that has ended counts as a worker too, and no client needed it. */
static bool workers_used_cpu(const Span *span)
{
    const GArray *autovacuums = g_hash_table_lookup(span->series, SERIES_AUTOVACUUMS);
    double seconds = span_value_or_zero(span, TOTAL_WORKER_CPU);
    return (!autovacuums || autovacuums->len == 0) && seconds > LEAST_WORKER_SECONDS &&
           seconds > WORKERS_SHARE_OF_CPU * span_value(span, TOTAL_SERVER_CPU);
}

static bool backends_waited_for_workers(const Span *span)
{
    return span_worker_wait_seconds(span) >
           WORKERS_SHARE_OF_WAITS * span_value(span, TOTAL_SECONDS);
}

static bool shows_workers(const CellRun *run, const Workload *workload)
{
    foreach_ptr (const Span, span, run->spans)
        if (workers_used_cpu(span) || backends_waited_for_workers(span))
            return true;
    /* Among backends that come and go, workers cannot be told by their time. */
    for (guint i = 0; i < run->plans->count && workload->reconnect; i++)
        if (strstr(run->plans->items[i].value, "Workers Planned"))
            return true;
    return false;
}

const char *cpus_reason_after_trial(const Spec *spec, const RoundRequest *request,
                                    const Round *trial)
{
    foreach_ptr (const CellRun, run, trial->runs)
        if (shows_workers(run, &list_at(const Cell, spec->cells, run->cell)->workload))
            return if_possible(spec, request, "parallel or I/O workers worked for the clients");
    return NULL;
}

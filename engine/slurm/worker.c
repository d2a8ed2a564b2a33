/* What a job does on its node: build some cells, or measure a block of their rounds. */
#include "collector/build/build.h"
#include "collector/probes/setup.h"
#include "collector/process/interrupt.h"
#include "engine/local/local.h"
#include "engine/slurm/job_request.h"
#include "engine/slurm/slurm.h"
#include "model/equality.h"
#include "model/observed/names.h"
#include "model/replica.h"
#include "model/secrets/concealment.h"
#include "store/store.h"

/* Slurm signals all of a job's processes, so a server may stop before we learn why. */
#define SIGNAL_DELAY_MS 2000

typedef struct {
    const Cache *cache;
    const char *directory;
    Spec *spec;
    Observations *observations;
    JobRequest request;
    GPtrArray *cells;
    const Machine *node;
    GPtrArray *cut_short; /* why the job was interrupted each time, until a round records it */
} SlurmWorker;

static const char *path_of(const SlurmWorker *worker, const char *name)
{
    return arena_printf(worker->spec->arena, "%s/%s", worker->directory, name);
}

static const char *round_path(const SlurmWorker *worker, int position)
{
    return path_of(worker, job_round_file(worker->spec->arena, position));
}

static const Machine *describe_node(Arena *arena)
{
    Machine *node = arena_make(arena, Machine);
    *node = *machine_describe(arena);
    const char *name = g_getenv("SLURMD_NODENAME");
    if (name) {
        dict_set(node->facts, FACT_NODE, name);
        node->key = key_add_text(node->key, name);
    }
    return node;
}

/* The rounds that came since the `first` go into one file. */
static bool publish(SlurmWorker *worker, guint first, int position, GError **error)
{
    g_autoptr(GPtrArray) rounds = g_ptr_array_new();
    for (guint i = first; i < worker->observations->rounds->len; i++) {
        Round *round = worker->observations->rounds->pdata[i];
        round->machine = worker->node;
        conceal_round(worker->spec, round);
        if (worker->request.purpose)
            dict_set(round->facts, FACT_PURPOSE, worker->request.purpose);
        foreach_ptr (const char, reason, worker->cut_short)
            round_note_job_cut_short(round, reason);
        g_ptr_array_set_size(worker->cut_short, 0);
        g_ptr_array_add(rounds, round);
    }
    return store_write(round_path(worker, position), worker->spec, rounds, false, error);
}

/* Publishes the broken rounds, unless they broke because the job is being ended. Returns false. */
static bool give_up(SlurmWorker *worker, guint first, int position, GError *cause, GError **error)
{
    if (interruptible_wait(-1, 0, SIGNAL_DELAY_MS, error) != WAIT_INTERRUPTED &&
        (first == worker->observations->rounds->len || publish(worker, first, position, error)))
        g_propagate_error(error, g_error_copy(cause));
    return false;
}

static void add_round(SlurmWorker *worker, Round *round)
{
    if (round)
        g_ptr_array_add(worker->observations->rounds, round);
}

/* A build that fails costs each of its cells a round, which says why. */
static bool build(SlurmWorker *worker, GError **error)
{
    Arena *arena = worker->spec->arena;
    const GPtrArray *builds = cells_by_build(arena, cells_and_replicas(arena, worker->cells));
    foreach_ptr (const GPtrArray, cells, builds) {
        const Cell *cell = cells->pdata[0];
        g_autoptr(GError) cause = NULL;
        if (build_install(worker->cache, arena, &cell->build, cell->label, &cause))
            continue;
        guint first = worker->observations->rounds->len;
        foreach_ptr (const Cell, failed, cells) {
            Round *round = round_begun((int)foreach_index(failed), worker->node);
            add_round(worker, round_discard(round, failed, cause));
        }
        return give_up(worker, first, 0, cause, error);
    }
    return g_file_set_contents(path_of(worker, JOB_BUILT_FILE), "", 0, error);
}

static const Round *last_round(const SlurmWorker *worker)
{
    const GPtrArray *rounds = worker->observations->rounds;
    return rounds->len > 0 ? rounds->pdata[rounds->len - 1] : NULL;
}

/* Reads back a round that the job published before it was requeued. */
static bool recall(SlurmWorker *worker, int position, GError **error)
{
    g_autoptr(Spec) same = NULL;
    const Study *const own[] = {worker->spec->study, NULL};
    GPtrArray *rounds =
        store_read_beside(round_path(worker, position), own, worker->observations, &same, error);
    if (!rounds)
        return false;
    g_ptr_array_extend_and_steal(worker->observations->rounds, rounds);
    return true;
}

/* A round that was discarded with no error would pass for a broken one, and end the study. */
static Round *run_undisturbed(SlurmWorker *worker, Executor *local, const RoundRequest *request,
                              GError **error)
{
    for (;;) {
        g_autoptr(Round) round = local->run_round(local, request, error);
        if (*error || !round->discarded)
            return g_steal_pointer(&round);
        g_message("Measuring the round again: %s", round->discarded);
        g_ptr_array_add(worker->cut_short, "SUSPENDED");
    }
}

static bool measure_round(SlurmWorker *worker, Executor *local, int position, GError **error)
{
    g_message("Round %d of %d", position + 1, worker->request.rounds);
    RoundRequest request = {.cells = worker->cells,
                            .group = worker->request.group,
                            .number = worker->request.first + position,
                            .sound_so_far = worker->request.first + position,
                            .length = {worker->request.length.measured,
                                       position == 0 ? worker->request.length.old_age : 0},
                            .known_installs = position == 0 ? worker->request.known_installs : NULL,
                            .previous = last_round(worker)};
    g_autoptr(GError) cause = NULL;
    guint first = worker->observations->rounds->len;
    add_round(worker, run_undisturbed(worker, local, &request, &cause));
    return cause ? give_up(worker, first, position, cause, error)
                 : publish(worker, first, position, error);
}

static bool measure(SlurmWorker *worker, GError **error)
{
    /* The cache is likely to be on the network, which is no place for a database. */
    foreach_ptr (Cell, cell, worker->cells)
        cell->data_dir = cell->data_dir ? cell->data_dir : g_get_tmp_dir();
    /* With no groups, nothing is prepared but what the rounds ask for. */
    Spec narrowed = *worker->spec;
    narrowed.groups = arena_list(narrowed.arena);
    g_autoptr(Executor) local =
        local_executor_new(worker->cache, &narrowed, worker->observations, error);
    if (!local)
        return false;
    for (int i = 0; i < worker->request.rounds; i++) {
        bool is_done = g_file_test(round_path(worker, i), G_FILE_TEST_EXISTS);
        if (!(is_done ? recall(worker, i, error) : measure_round(worker, local, i, error)))
            return false;
        if (last_round(worker) && job_ends_with(last_round(worker)))
            break;
    }
    return true;
}

bool slurm_run_job(const Cache *cache, const char *directory, const Study *const *studies,
                   GError **error)
{
    g_autofree char *study = g_build_filename(directory, JOB_SPEC_FILE, NULL);
    g_autoptr(Spec) spec = NULL;
    g_autoptr(Observations) observations = NULL;
    JobRequest request;
    if (!store_read(study, studies, &spec, &observations, error) ||
        !job_request_read(spec->arena, directory, &request, error) ||
        !conceal_read_secrets(spec, error))
        return false;
    conceal_undo(spec);
    SlurmWorker worker = {.cache = cache,
                          .directory = directory,
                          .spec = spec,
                          .observations = observations,
                          .request = request,
                          .cells = job_request_cells(spec->arena, &request, spec),
                          .node = describe_node(observations->arena),
                          .cut_short = arena_list(spec->arena)};
    if (g_getenv("SLURM_RESTART_COUNT"))
        g_ptr_array_add(worker.cut_short, "REQUEUED");
    if (!worker.cells)
        return fail(error, "the order in %s is of another study", directory);
    job_find_piped(spec->arena, worker.cells, directory);
    return request.rounds > 0 ? measure(&worker, error) : build(&worker, error);
}

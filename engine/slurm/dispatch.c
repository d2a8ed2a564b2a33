#include "engine/slurm/dispatch.h"

#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "model/equality.h"

#include <math.h>

#define MOST_ATTEMPTS 3
#define LOG_LINES 12
#define ROUNDS_IF_UNKNOWN 4
#define MOST_WANTED 10000
/* A short job finds a gap in the queue sooner. */
#define BLOCK_SECONDS 600.0
#define START_SECONDS 2

struct Dispatcher {
    JobPool *pool;
    GHashTable *built;     /* the set of cells that are known to be built */
    GHashTable *fruitless; /* task key -> how many of its jobs came to nothing, in a row */
    bool is_refused;       /* Slurm takes no more of our jobs until one has ended */
};

static bool has_build(const Dispatcher *dispatcher, const BuildSpec *build)
{
    GHashTableIter built;
    g_hash_table_iter_init(&built, dispatcher->built);
    for (void *cell; g_hash_table_iter_next(&built, &cell, NULL);)
        if (builds_are_equal(&((const Cell *)cell)->build, build))
            return true;
    return build->source.kind == SOURCE_INSTALLED;
}

static bool is_built(const Dispatcher *dispatcher, const GPtrArray *cells)
{
    foreach_ptr (Cell, cell, cells)
        if (!g_hash_table_contains(dispatcher->built, cell) && !has_build(dispatcher, &cell->build))
            return false;
    return true;
}

/* Jobs with one task measure the same cells for the same purpose. */
static Key task_of(const GPtrArray *cells, const char *purpose)
{
    Key key = key_add_text(0, purpose);
    foreach_ptr (const Cell, cell, cells)
        key = key_add_number(key, cell->index);
    return key;
}

static bool serves(const Job *job, const RoundRequest *request)
{
    return task_of(job->cells, job->request.purpose) == task_of(request->cells, request->purpose);
}

static int fruitless_count(const Dispatcher *dispatcher, const Job *job)
{
    Key task = task_of(job->cells, job->request.purpose);
    return GPOINTER_TO_INT(g_hash_table_lookup(dispatcher->fruitless, &task));
}

static bool fail_fruitless(const Job *job, GError **error)
{
    g_autofree char *path = g_build_filename(job->directory, JOB_LOG_FILE, NULL);
    g_autofree char *log = file_last_lines(path, LOG_LINES);
    fail(error, "%d jobs in a row came to nothing; the last, %s, ended as %s", MOST_ATTEMPTS,
         job->id, job->state ? job->state : "unknown");
    if (!*log)
        return with_hint(error, "It left no log. Every node must see tpsdiff itself and the "
                                "result's directory, under the same paths.");
    with_detail(error, "%s", log);
    return g_strcmp0(job->state, "TIMEOUT") == 0 &&
           with_hint(error, "Give the jobs a longer --time-limit.");
}

/* Jobs that were submitted together and fail together are one attempt. */
static bool review(Dispatcher *dispatcher, const Job *job, GError **error)
{
    dispatcher->is_refused = false;
    if (job->is_cancelled)
        return true;
    int count = job->is_fruitful ? 0 : MAX(fruitless_count(dispatcher, job), job->attempt + 1);
    Key *task = arena_make(dispatcher->pool->arena, Key);
    *task = task_of(job->cells, job->request.purpose);
    g_hash_table_insert(dispatcher->fruitless, task, GINT_TO_POINTER(count));
    if (count >= MOST_ATTEMPTS)
        return fail_fruitless(job, error);
    if (job->is_finished)
        return true;
    g_warning("job %s ended early (%s), and what it left undone goes to another", job->id,
              job->state ? job->state : "Slurm has forgotten why");
    if (job->request.rounds > 0)
        g_queue_push_tail(&dispatcher->pool->cut_short,
                          (char *)(job->state ? job->state : "UNKNOWN"));
    return true;
}

static bool is_wanted(const Job *job, const GArray *requests)
{
    foreach_item (RoundRequest, request, requests)
        if (serves(job, request))
            return true;
    return false;
}

/* Cancels unwanted jobs. A build is left to finish, or the next would start from nothing. */
static bool review_jobs(Dispatcher *dispatcher, const GArray *requests, GError **error)
{
    const GPtrArray *jobs = dispatcher->pool->jobs;
    foreach_ptr (Job, job, jobs) {
        bool has_built = job->request.rounds == 0 && job->is_finished && job->delivered == 0;
        for (guint j = 0; has_built && j < job->cells->len; j++)
            g_hash_table_add(dispatcher->built, job->cells->pdata[j]);
        if (job->has_ended && !review(dispatcher, job, error))
            return false;
        if (job_is_at_work(job) && job->request.rounds > 0 && !is_wanted(job, requests))
            job_pool_cancel(dispatcher->pool, job);
    }
    job_pool_sweep(dispatcher->pool);
    return true;
}

static int rounds_wanted(const RoundRequest *request)
{
    if (request->rounds_wanted > 0)
        return (int)ceil(MIN(request->rounds_wanted, MOST_WANTED));
    return request->rounds_left > 0 ? (int)ceil(MIN(request->rounds_left, ROUNDS_IF_UNKNOWN))
                                    : ROUNDS_IF_UNKNOWN;
}

/* An even number that shares all the work among the jobs that we may have. */
static int block_size(const Spec *spec, const GArray *requests, const RoundRequest *request)
{
    double all = 0;
    foreach_item (const RoundRequest, each, requests)
        all += rounds_wanted(each);
    double round_seconds = request->cells->len * (spec->round_seconds + START_SECONDS);
    double size = MIN(all / spec->slurm->max_jobs, BLOCK_SECONDS / round_seconds);
    return 2 * (int)ceil(MIN(size, JOB_MOST_ROUNDS) / 2);
}

typedef struct {
    int jobs;
    int builds;
    int rounds;      /* that are still to come for one request */
    int long_rounds; /* among those */
} WorkUnderWay;

static WorkUnderWay under_way(const JobPool *pool, const RoundRequest *request)
{
    WorkUnderWay sum = {0};
    foreach_ptr (const Job, job, pool->jobs) {
        if (!job_is_at_work(job))
            continue;
        sum.jobs++;
        sum.builds += job->request.rounds == 0;
        sum.rounds += serves(job, request) ? job->request.rounds - job->delivered : 0;
        sum.long_rounds += serves(job, request) && job->request.rounds > 0 &&
                           job->request.length.old_age > 0 && job->delivered == 0;
    }
    return sum;
}

/* The rounds of the request's next job: 0 for a build, and -1 if it gets none now. */
static int next_job(const Dispatcher *dispatcher, const GArray *requests,
                    const RoundRequest *request)
{
    const Spec *spec = dispatcher->pool->spec;
    WorkUnderWay now = under_way(dispatcher->pool, request);
    if (dispatcher->is_refused || now.jobs >= spec->slurm->max_jobs)
        return -1;
    /* Builds take turns in the cache, and one that waited there would hold a node idle. */
    if (now.rounds == 0 && !is_built(dispatcher, request->cells))
        return now.builds == 0 ? 0 : -1;
    /* The first round settles the mode and the binaries for all the others. */
    int missing = rounds_wanted(request) - now.rounds;
    if (missing <= 0 || (!request->previous && now.rounds > 0))
        return -1;
    return MIN(missing, block_size(spec, requests, request));
}

static void announce(const Job *job)
{
    const Cell *last = job->cells->pdata[job->cells->len - 1];
    int rounds = job->request.rounds;
    g_autofree char *what =
        job->cells->len > 2 ? g_strdup_printf("%u cells", job->cells->len) : g_strdup(last->label);
    if (rounds == 0)
        g_message("Job %s builds %s", job->id, what);
    else
        g_message("Job %s measures %s, for %d %s", job->id, what, rounds,
                  rounds == 1 ? "round" : "rounds");
}

static bool submit(Dispatcher *dispatcher, const RoundRequest *request, int rounds, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    /* One long round at a time is enough. */
    RoundRequest own = *request;
    if (under_way(dispatcher->pool, request).long_rounds > 0)
        own.length.old_age = 0;
    Job *job = job_pool_submit(dispatcher->pool, &own, rounds, &refusal);
    if (job) {
        job->attempt = fruitless_count(dispatcher, job);
        announce(job);
    } else if (dispatcher->pool->jobs->len > 0) {
        g_warning("%s\nIt will be tried again when a job has ended.",
                  error_detail(refusal) ? error_detail(refusal) : refusal->message);
        dispatcher->is_refused = true;
    } else {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return false;
    }
    return interrupt_check(error);
}

bool dispatch(Dispatcher *dispatcher, const RoundRequest *request, GError **error)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(RoundRequest));
    g_array_append_vals(requests, request, 1);
    if (request->others)
        g_array_append_vals(requests, request->others->data, request->others->len);
    if (!review_jobs(dispatcher, requests, error))
        return false;
    /* Each request gets a job before any gets a second. */
    for (bool more = true; more;) {
        more = false;
        foreach_item (const RoundRequest, own, requests) {
            int rounds = next_job(dispatcher, requests, own);
            if (rounds >= 0 && !submit(dispatcher, own, rounds, error))
                return false;
            more |= rounds >= 0;
        }
    }
    return true;
}

Dispatcher *dispatcher_new(JobPool *pool, const Observations *observations)
{
    Dispatcher *dispatcher = arena_make(pool->arena, Dispatcher);
    dispatcher->pool = pool;
    dispatcher->built = arena_table(pool->arena, NULL, NULL, NULL);
    dispatcher->fruitless = arena_table(pool->arena, g_int64_hash, g_int64_equal, NULL);
    foreach_ptr (const Round, round, observations->rounds)
        foreach_ptr (const CellRun, run, round->runs)
            g_hash_table_add(dispatcher->built, pool->spec->cells->pdata[run->cell]);
    return dispatcher;
}

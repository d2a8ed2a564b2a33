#include "collector/workload/driver/driver.h"

#include "collector/workload/clock.h"
#include "collector/workload/driver/client_loop.h"

#include <math.h>
#include <pthread.h>

/* Inspection tickets start far above the load's, of which servers may draw unequal numbers. */
#define INSPECTION_TICKET (G_GUINT64_CONSTANT(1) << 62)
#define INSPECTION_DRAWS 1000

typedef struct {
    Driver *driver;
    ClientLoop *loop;
    GThread *thread;
    ClientLoopOutcome outcome;
    GError *error;
} DriverThread;

struct Driver {
    Arena *arena;
    WorkloadTarget target;
    DriverThread *workers;
    int threads;
    pthread_barrier_t barrier; /* all threads meet before and after each slice */
    SharedSlice *shared;       /* NULL tells them to end */
    atomic_bool abandoned;
    guint64 next_ticket;
    double timed_seconds;
};

static void work(DriverThread *worker)
{
    client_loop_run(worker->loop, worker->driver->shared, &worker->outcome, &worker->error);
    pthread_barrier_wait(&worker->driver->barrier);
}

static void *worker_main(void *context)
{
    DriverThread *worker = context;
    for (;;) {
        pthread_barrier_wait(&worker->driver->barrier);
        if (!worker->driver->shared)
            return NULL;
        work(worker);
    }
}

Driver *driver_new(const WorkloadTarget *target, int threads, double tick_seconds, GError **error)
{
    int clients = target->workload->clients;
    Arena *arena = arena_new();
    g_autoptr(Driver) driver = arena_make(arena, Driver);
    driver->arena = arena;
    driver->target = *target;
    driver->threads = target->lockstep ? 1 : CLAMP(threads, 1, clients);
    driver->workers = arena_make_n(arena, DriverThread, driver->threads);
    pthread_barrier_init(&driver->barrier, NULL, driver->threads);
    for (int i = 0; i < driver->threads; i++) {
        int first = clients * i / driver->threads;
        int size = clients * (i + 1) / driver->threads - first;
        driver->workers[i].driver = driver;
        driver->workers[i].loop =
            client_loop_new(arena, &driver->target, first, size, tick_seconds, error);
        if (!driver->workers[i].loop)
            return NULL;
    }
    for (int i = 1; i < driver->threads; i++)
        driver->workers[i].thread = g_thread_new("driver", worker_main, &driver->workers[i]);
    return g_steal_pointer(&driver);
}

void driver_free(Driver *driver)
{
    if (!driver)
        return;
    if (driver->workers[driver->threads - 1].thread)
        pthread_barrier_wait(&driver->barrier);
    for (int i = 0; i < driver->threads; i++) {
        g_clear_pointer(&driver->workers[i].thread, g_thread_join);
        g_clear_error(&driver->workers[i].error);
    }
    pthread_barrier_destroy(&driver->barrier);
    arena_free(driver->arena);
}

static SliceOutcome sum_up(const Driver *driver, const SharedSlice *shared)
{
    SliceOutcome sum = {0};
    /* At a fixed rate, the quiet after the last arrival is part of the slice. */
    bool paced = shared->paced && shared->deadline_ns != NEVER;
    gint64 finished_ns = paced ? shared->deadline_ns : shared->start_ns;
    gint64 busy_ns = 0;
    for (int i = 0; i < driver->threads; i++) {
        const ClientLoopOutcome *part = &driver->workers[i].outcome;
        finished_ns = MAX(finished_ns, part->finished_ns);
        busy_ns += part->busy_ns;
        sum.driver_seconds += part->cpu_ns / 1e9;
        sum.begun += part->begun;
        sum.succeeded += part->succeeded;
        sum.failed += part->failed;
    }
    sum.seconds = (finished_ns - shared->start_ns) / 1e9;
    sum.idle_seconds = driver->target.workload->clients * sum.seconds - busy_ns / 1e9;
    return sum;
}

bool driver_run(Driver *driver, Slice slice, SliceOutcome *outcome, GError **error)
{
    gint64 now_ns = clock_now();
    SharedSlice shared = {
        .next_ticket = driver->next_ticket,
        .end_ticket = slice.quota > 0 ? driver->next_ticket + slice.quota : G_MAXUINT64,
        .first_optional_ticket = driver->next_ticket + slice.least,
        .start_ns = now_ns,
        .deadline_ns = slice.seconds > 0 ? now_ns + llround(slice.seconds * 1e9) : NEVER,
        .abandoned = &driver->abandoned,
        .is_over = driver->target.slice_is_over,
        .paced = driver->target.workload->rate > 0 && !slice.unpaced,
        .timed = slice.timed,
        .sampled = slice.sampled,
        .timed_seconds = driver->timed_seconds,
    };
    driver->shared = &shared;
    pthread_barrier_wait(&driver->barrier);
    work(&driver->workers[0]);
    driver->shared = NULL;

    for (int i = 0; i < driver->threads; i++)
        if (driver->workers[i].error) {
            g_propagate_error(error, g_steal_pointer(&driver->workers[i].error));
            return false;
        }
    *outcome = sum_up(driver, &shared);
    driver->next_ticket += outcome->begun;
    driver->timed_seconds += slice.timed ? outcome->seconds : 0;
    return true;
}

bool driver_execute(Driver *driver, const char *sql, SliceOutcome *outcome, GError **error)
{
    gint64 cpu_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    gint64 start_ns = clock_now();
    for (int i = 0; i < driver->threads; i++)
        if (!client_loop_execute(driver->workers[i].loop, sql, error))
            return false;
    *outcome = (SliceOutcome){.seconds = (clock_now() - start_ns) / 1e9};
    outcome->driver_seconds = (clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) / 1e9;
    return true;
}

void driver_abandon(Driver *driver)
{
    driver->abandoned = true;
}

void driver_report(Driver *driver, Span *span)
{
    for (int i = 0; i < driver->threads; i++)
        latencies_report(client_loop_latencies(driver->workers[i].loop), driver->timed_seconds,
                         span);
    driver->timed_seconds = 0;
}

/* The first ticket that draws each script. A rare one may not be found. */
static GArray *inspection_tickets(const WorkloadTarget *target)
{
    g_autoptr(Interpreter) interpreter = interpreter_new(target->program, 0, target->seed);
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    GArray *tickets = g_array_new(FALSE, FALSE, sizeof(guint64));
    for (guint64 ticket = INSPECTION_TICKET; ticket < INSPECTION_TICKET + INSPECTION_DRAWS;
         ticket++)
        if (g_hash_table_add(drawn, GUINT_TO_POINTER(interpreter_begin(interpreter, ticket))))
            g_array_append_val(tickets, ticket);
    return tickets;
}

/* One run of driver_inspect. */
typedef struct {
    Driver *driver;
    CaughtErrors caught;
    SliceOutcome *load;
} InspectionRun;

static bool inspect_ticket(InspectionRun *inspector, guint64 ticket, Inspection *inspection,
                           GError **error)
{
    SharedSlice shared = {.next_ticket = ticket,
                          .end_ticket = ticket + 1,
                          .start_ns = clock_now(),
                          .deadline_ns = NEVER,
                          .abandoned = &inspector->driver->abandoned,
                          .inspection = inspection,
                          .caught = &inspector->caught};
    ClientLoopOutcome done;
    if (!client_loop_run(inspector->driver->workers[0].loop, &shared, &done, error))
        return false;
    inspector->load->succeeded += done.succeeded;
    inspector->load->failed += done.failed;
    return true;
}

static bool inspect_scripts(InspectionRun *inspector, Inspection *inspection, GError **error)
{
    g_autoptr(GArray) tickets = inspection_tickets(&inspector->driver->target);
    foreach_item (const guint64, ticket, tickets)
        if (!inspect_ticket(inspector, *ticket, inspection, error))
            return false;
    return true;
}

bool driver_inspect(Driver *driver, Slice limit, Dict *plans, InspectionOutcome *outcome,
                    GError **error)
{
    const WorkloadTarget *target = &driver->target;
    *outcome = (InspectionOutcome){0};
    InspectionRun inspector = {.driver = driver, .load = &outcome->load};
    Inspection first = {.program = target->program, .plans = plans};
    Inspection second = first;
    if (!inspect_scripts(&inspector, &first, error))
        return false;
    if (!caught_errors_start_counting(&inspector.caught))
        return true;

    gint64 deadline_ns = clock_now() + llround(limit.seconds * 1e9);
    if (!inspect_scripts(&inspector, &second, error))
        return false;
    /* Rows that depend on now() or random() would differ between any two servers. */
    outcome->rows_repeat = program_only_reads(target->program) &&
                           target->workload->background->len == 0 && !first.read_earlier_value &&
                           first.rows == second.rows;
    outcome->rows_digest = first.rows;

    guint64 ticket = INSPECTION_TICKET + INSPECTION_DRAWS;
    while (inspector.caught.transactions < limit.quota && clock_now() < deadline_ns)
        if (!inspect_ticket(&inspector, ticket++, NULL, error))
            return false;
    outcome->transactions = inspector.caught.transactions;
    outcome->caught_errors = inspector.caught.errors;
    return true;
}

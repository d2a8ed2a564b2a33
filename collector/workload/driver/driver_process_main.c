/* The main loop of a driver process: each request on its standard input is a call of driver.h. */
#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "collector/workload/driver/driver_process.h"
#include "collector/workload/driver/libpq.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct {
    const char *libpq;
    Arena *arena; /* lasts as long as the present driver */
    Workload workload;
    Driver *driver;
} DriverHost;

static void host_clear(DriverHost *host)
{
    g_clear_pointer(&host->driver, driver_free);
    g_clear_pointer(&host->arena, arena_free);
}

/* The loader goes on without a library that it cannot preload. */
static bool check_libpq(const char *wanted, GError **error)
{
    g_autofree char *real = realpath(wanted, NULL);
    g_autofree char *loaded = realpath(libpq_loaded_path(), NULL);
    if (real && g_strcmp0(real, loaded) == 0)
        return true;
    fail(error, "the clients could not load %s", wanted);
    return with_hint(error, "It must be a library for this machine that %s can read.",
                     g_get_user_name());
}

static GVariant *serve_new(DriverHost *host, GVariant *arguments, GError **error)
{
    host_clear(host);
    host->arena = arena_new();
    GArray *pids = arena_array(host->arena, sizeof(pid_t));
    WorkloadTarget target = {
        .workload = &host->workload, .backends = pids, .main_socket = STDIN_FILENO};
    char *conninfo = NULL;
    g_autoptr(GVariant) workload = NULL;
    gboolean lockstep;
    int threads;
    double tick_seconds;
    g_variant_get(arguments, DRIVER_NEW_TYPE, &conninfo, &workload, &target.seed, &lockstep,
                  &threads, &tick_seconds);
    target.lockstep = lockstep;
    target.conninfo = arena_keep(host->arena, conninfo, g_free);
    host->workload = workload_unpack(host->arena, workload);
    Program *program = check_libpq(host->libpq, error) ? program_new(&host->workload, error) : NULL;
    if (!program)
        return NULL;
    target.program = arena_keep(host->arena, program, (GDestroyNotify)program_free);
    if (!(host->driver = driver_new(&target, threads, tick_seconds, error)))
        return NULL;
    return g_variant_new_fixed_array(G_VARIANT_TYPE_INT32, pids->data, pids->len, sizeof(pid_t));
}

static GVariant *serve_report(const DriverHost *host)
{
    g_autoptr(Arena) arena = arena_new();
    Span *span = span_new(arena, 0);
    driver_report(host->driver, span);
    return span_pack(span);
}

static GVariant *serve_inspect(DriverHost *host, GVariant *arguments, GError **error)
{
    Slice limit = {0};
    struct_unpack(arguments, &limit, sizeof limit);
    Dict *plans = dict_new(host->arena);
    InspectionOutcome outcome;
    if (!driver_inspect(host->driver, limit, plans, &outcome, error))
        return NULL;
    return g_variant_new("(vv)", dict_pack(plans), struct_pack(&outcome, sizeof outcome));
}

static GVariant *serve(DriverHost *host, const Message *request, GError **error)
{
    Slice slice = {0};
    SliceOutcome outcome;
    bool done = false;
    switch (request->request) {
    case DRIVER_NEW:
        return serve_new(host, request->arguments, error);
    case DRIVER_RUN:
        struct_unpack(request->arguments, &slice, sizeof slice);
        done = driver_run(host->driver, slice, &outcome, error);
        break;
    case DRIVER_EXECUTE:
        done = driver_execute(host->driver, g_variant_get_bytestring(request->arguments), &outcome,
                              error);
        break;
    case DRIVER_REPORT:
        return serve_report(host);
    case DRIVER_INSPECT:
        return serve_inspect(host, request->arguments, error);
    default:
        host_clear(host);
    }
    return done ? struct_pack(&outcome, sizeof outcome) : NULL;
}

int driver_process_main(const char *libpq)
{
    prctl(PR_SET_NAME, "tps-driver");
    interrupt_catch();
    descriptors_raise_limit();

    DriverHost host = {.libpq = libpq};
    for (Message request; driver_message_receive(STDIN_FILENO, &request);) {
        g_autoptr(GError) error = NULL;
        GVariant *result = serve(&host, &request, &error);
        driver_answer_send(STDIN_FILENO, result, error);
        message_clear(&request);
    }
    host_clear(&host);
    return EXIT_SUCCESS;
}

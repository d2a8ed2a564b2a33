#include "collector/workload/background.h"

#include "collector/process/interrupt.h"
#include "collector/workload/driver/driver_handle.h"

typedef struct {
    Workload workload;
    DriverHandle *driver;
    GThread *thread;
    GError *error;
} BackgroundScript;

struct BackgroundClients {
    Arena *arena;
    GPtrArray *scripts;
};

Workload background_workload(Arena *arena, const Workload *beside, const ScriptSpec *script)
{
    Workload workload = {.data = beside->data,
                         .scripts = arena_list(arena),
                         .directory = beside->directory,
                         .variables = beside->variables,
                         .clients = 1,
                         .max_tries = 1,
                         .background = arena_list(arena)};
    g_ptr_array_add(workload.scripts, (void *)script);
    return workload;
}

static void *script_main(void *context)
{
    BackgroundScript *script = context;
    SliceOutcome unmeasured;
    driver_handle_run(script->driver, (Slice){0}, &unmeasured, &script->error);
    return NULL;
}

/* The process is not measured, so no sampler need attach. Like a thread, it gets our CPUs. */
static DriverProcess *start_process(Arena *arena, Guardian *guardian, const Install *install,
                                    GError **error)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    DriverProcess *process = driver_process_new(guardian, install, &cpus, error);
    if (!process)
        return NULL;
    arena_keep(arena, process, (GDestroyNotify)driver_process_free);
    return driver_process_release(process, error) ? process : NULL;
}

static bool start_script(BackgroundClients *clients, const WorkloadTarget *beside,
                         const Install *libpq_of, guint index, GError **error)
{
    Arena *arena = clients->arena;
    BackgroundScript *script = arena_make(arena, BackgroundScript);
    script->workload =
        background_workload(arena, beside->workload, beside->workload->background->pdata[index]);
    Program *program = program_new(&script->workload, error);
    if (!program)
        return false;
    WorkloadTarget target = *beside;
    target.workload = &script->workload;
    target.lockstep = false;
    target.program = arena_keep(arena, program, (GDestroyNotify)program_free);
    target.seed = key_add_number((Key)beside->seed, index);
    DriverProcess *process = NULL;
    if (libpq_of && !(process = start_process(arena, target.guardian, libpq_of, error)))
        return false;
    script->driver = driver_handle_new(process, &target, 1, 1, error);
    if (!script->driver)
        return false;
    script->thread = g_thread_new("background", script_main, script);
    g_ptr_array_add(clients->scripts, script);
    return true;
}

BackgroundClients *background_start(const WorkloadTarget *target, const Install *libpq_of,
                                    GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(BackgroundClients) clients = arena_make(arena, BackgroundClients);
    clients->arena = arena;
    clients->scripts = arena_list(clients->arena);
    for (int i = 0; i < target->workload->idle_connections; i++) {
        PGconn *idle = interrupt_check(error) ? target_connect(target, error) : NULL;
        if (!idle)
            return NULL;
        pid_t pid = PQbackendPID(arena_keep(clients->arena, idle, (GDestroyNotify)PQfinish));
        g_array_append_val(target->backends, pid);
    }
    for (guint i = 0; i < target->workload->background->len; i++)
        if (!start_script(clients, target, libpq_of, i, error))
            return NULL;
    return g_steal_pointer(&clients);
}

bool background_stop(BackgroundClients *clients, GError **error)
{
    bool sound = true;
    foreach_ptr (BackgroundScript, script, clients->scripts) {
        driver_handle_abandon(script->driver);
        g_thread_join(script->thread);
        driver_handle_free(script->driver);
        if (script->error && sound) {
            g_propagate_error(error, g_steal_pointer(&script->error));
            sound = false;
        }
        g_clear_error(&script->error);
    }
    g_ptr_array_set_size(clients->scripts, 0);
    return sound;
}

void background_free(BackgroundClients *clients)
{
    if (!clients)
        return;
    background_stop(clients, NULL);
    arena_free(clients->arena);
}

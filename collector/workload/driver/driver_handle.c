#include "collector/workload/driver/driver_handle.h"

#include <stdatomic.h>

struct DriverHandle {
    Driver *driver; /* NULL if it is in a driver process, which the other members are for */
    DriverProcess *process;
    WorkloadTarget target;
    atomic_bool abandoned;
};

static GVariant *call(DriverHandle *handle, DriverMessage request, GVariant *arguments,
                      GError **error)
{
    return driver_process_call(handle->process, &handle->target, request, arguments, error);
}

static bool connect_in_process(DriverHandle *handle, int threads, double tick_seconds,
                               GError **error)
{
    const WorkloadTarget *target = &handle->target;
    g_autoptr(GVariant) answer =
        call(handle, DRIVER_NEW,
             g_variant_new(DRIVER_NEW_TYPE, server_client_conninfo(target->server),
                           workload_pack(target->workload), target->seed,
                           (gboolean)target->lockstep, threads, tick_seconds),
             error);
    if (answer && target->backends)
        g_array_append_vals(target->backends, g_variant_get_data(answer),
                            g_variant_n_children(answer));
    return answer != NULL;
}

DriverHandle *driver_handle_new(DriverProcess *process, const WorkloadTarget *target, int threads,
                                double tick_seconds, GError **error)
{
    DriverHandle *handle = g_new(DriverHandle, 1);
    *handle = (DriverHandle){.process = process, .target = *target};
    if (!process)
        handle->driver = driver_new(target, threads, tick_seconds, error);
    bool connected =
        process ? connect_in_process(handle, threads, tick_seconds, error) : handle->driver != NULL;
    if (!connected)
        g_clear_pointer(&handle, g_free);
    return handle;
}

void driver_handle_free(DriverHandle *handle)
{
    if (!handle)
        return;
    GVariant *answer = handle->process ? call(handle, DRIVER_FREE, NULL, NULL) : NULL;
    g_clear_pointer(&answer, g_variant_unref);
    driver_free(handle->driver);
    g_free(handle);
}

static bool call_for_outcome(DriverHandle *handle, DriverMessage request, GVariant *arguments,
                             SliceOutcome *outcome, GError **error)
{
    *outcome = (SliceOutcome){0};
    g_autoptr(GVariant) answer = call(handle, request, arguments, error);
    if (answer)
        struct_unpack(answer, outcome, sizeof *outcome);
    return answer != NULL;
}

bool driver_handle_run(DriverHandle *handle, Slice slice, SliceOutcome *outcome, GError **error)
{
    if (handle->driver)
        return driver_run(handle->driver, slice, outcome, error);
    g_autoptr(GError) failure = NULL;
    if (call_for_outcome(handle, DRIVER_RUN, struct_pack(&slice, sizeof slice), outcome,
                         &failure) ||
        (handle->abandoned && error_is(failure, ERROR_INTERRUPTED)))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool driver_handle_execute(DriverHandle *handle, const char *sql, SliceOutcome *outcome,
                           GError **error)
{
    if (handle->driver)
        return driver_execute(handle->driver, sql, outcome, error);
    return call_for_outcome(handle, DRIVER_EXECUTE, g_variant_new_bytestring(sql), outcome, error);
}

void driver_handle_abandon(DriverHandle *handle)
{
    handle->abandoned = true;
    if (handle->driver)
        driver_abandon(handle->driver);
    else
        driver_process_interrupt(handle->process);
}

bool driver_handle_report(DriverHandle *handle, Span *span, GError **error)
{
    if (handle->driver) {
        driver_report(handle->driver, span);
        return true;
    }
    g_autoptr(GVariant) answer = call(handle, DRIVER_REPORT, NULL, error);
    if (answer)
        span_unpack(answer, span);
    return answer != NULL;
}

bool driver_handle_inspect(DriverHandle *handle, Slice limit, Dict *plans,
                           InspectionOutcome *outcome, GError **error)
{
    if (handle->driver)
        return driver_inspect(handle->driver, limit, plans, outcome, error);
    g_autoptr(GVariant) answer =
        call(handle, DRIVER_INSPECT, struct_pack(&limit, sizeof limit), error);
    if (!answer)
        return false;
    g_autoptr(GVariant) packed_plans = NULL;
    g_autoptr(GVariant) packed_outcome = NULL;
    g_variant_get(answer, "(vv)", &packed_plans, &packed_outcome);
    dict_unpack(packed_plans, plans);
    struct_unpack(packed_outcome, outcome, sizeof *outcome);
    return true;
}

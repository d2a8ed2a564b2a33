#include "collector/probes/probe.h"

/*
 * The probes are called in this order, except before a slice, when the order is reversed. So an
 * earlier row is nearer to the slice at both its ends, and does not see the later rows' work.
 */
static const ProbeKind *const kinds[] = {
    /* For our own servers. */
    &waits_probe,
    &lag_probe,
    &hardware_probe,
    &cpu_time_probe,
    &counters_probe,
    &memory_probe,
    /* For a server that we did not start. */
    &activity_probe,
    &live_counters_probe,
    &attached_cpu_time_probe,
    &attached_usage_probe,
};
enum { KINDS = G_N_ELEMENTS(kinds) };

struct Probes {
    ProbeTarget target;
    Probe each[KINDS];
};

/* Whether the probe in this row applies, and has this function. */
#define HAS(probes, row, function) ((probes)->each[row].state && kinds[row]->function)

Probes *probes_new(const ProbeTarget *target)
{
    Probes *probes = g_new0(Probes, 1);
    probes->target = *target;
    probes->target.probe_backends = g_array_new(FALSE, FALSE, sizeof(pid_t));
    if (target->probe_backend)
        g_array_append_val(probes->target.probe_backends, target->probe_backend);
    if (target->bystanders)
        g_array_append_vals(probes->target.probe_backends, target->bystanders->data,
                            target->bystanders->len);
    for (int i = 0; i < KINDS; i++)
        probes->each[i] = (Probe){.target = &probes->target, .arena = arena_new()};
    return probes;
}

void probes_free(Probes *probes)
{
    if (!probes)
        return;
    for (int i = 0; i < KINDS; i++)
        arena_free(probes->each[i].arena);
    g_array_unref(probes->target.probe_backends);
    g_free(probes);
}

static bool is_wanted(const ProbeTarget *target, const ProbeKind *kind)
{
    switch (target->choice) {
    case PROBES_COUNTERS:
        return kind == &counters_probe;
    case PROBES_CPU_TIME:
        return kind == &cpu_time_probe;
    case PROBES_CPU_TIME_AND_WAITS:
        return kind == &cpu_time_probe || kind == &waits_probe;
    default:
        return target->choice == PROBES_ALL;
    }
}

bool probes_begin(Probes *probes, bool before_clients, GError **error)
{
    for (int i = 0; i < KINDS; i++)
        if (kinds[i]->precedes_clients == before_clients && is_wanted(&probes->target, kinds[i]) &&
            !kinds[i]->begin(&probes->each[i], error))
            return false;
    return true;
}

void probes_before_slice(const Probes *probes, bool timed)
{
    for (int i = KINDS - 1; i >= 0; i--)
        if (HAS(probes, i, before_slice))
            kinds[i]->before_slice(&probes->each[i], timed ? probes->target.span : NULL);
}

void probes_after_slice(const Probes *probes, bool timed)
{
    for (int i = 0; i < KINDS; i++)
        if (HAS(probes, i, after_slice))
            kinds[i]->after_slice(&probes->each[i], timed ? probes->target.span : NULL);
}

double probes_poll(const Probes *probes)
{
    double cost_ms = 0;
    for (int i = 0; i < KINDS; i++)
        if (HAS(probes, i, poll))
            cost_ms += kinds[i]->poll(&probes->each[i]);
    return cost_ms;
}

void probes_after_last_slice(const Probes *probes)
{
    for (int i = 0; i < KINDS; i++)
        if (HAS(probes, i, after_last_slice))
            kinds[i]->after_last_slice(&probes->each[i]);
}

bool probes_before_disconnect(const Probes *probes, GError **error)
{
    for (int i = 0; i < KINDS; i++)
        if (HAS(probes, i, before_disconnect) &&
            !kinds[i]->before_disconnect(&probes->each[i], error))
            return false;
    return true;
}

/* Frees each probe as it finishes, since the counters wait for all other connections to close. */
bool probes_finish(Probes *probes, GError **error)
{
    for (int i = 0; i < KINDS; i++) {
        if (HAS(probes, i, finish) && !kinds[i]->finish(&probes->each[i], error))
            return false;
        arena_free(probes->each[i].arena);
        probes->each[i] = (Probe){0};
    }
    return true;
}

void probes_begin_span(Probes *probes, Span *span, LoadPurpose purpose)
{
    probes->target.span = span;
    probes->target.purpose = purpose;
    for (int i = KINDS - 1; i >= 0; i--)
        if (HAS(probes, i, begin_span))
            kinds[i]->begin_span(&probes->each[i]);
}

bool probes_end_span(const Probes *probes, GError **error)
{
    if (!probes_before_disconnect(probes, error))
        return false;
    for (int i = 0; i < KINDS; i++)
        if (HAS(probes, i, finish) && !kinds[i]->finish(&probes->each[i], error))
            return false;
    return true;
}

const GArray *probes_backends(const Probes *probes)
{
    return probes->target.probe_backends;
}

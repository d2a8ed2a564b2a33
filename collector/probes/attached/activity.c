/* Samples the wait events of an attached server's clients, as pg_stat_activity shows them. */
#include "collector/probes/probe.h"
#include "model/observed/names.h"
#include "model/observed/recorded.h"
#include "model/observed/waits.h"

#include <stdlib.h>

/* Of another role's session we may see only that it is there. */
static const char query[] =
    "SELECT pid, backend_type IS NULL, wait_event_type || ':' || wait_event"
    " FROM pg_stat_get_activity(NULL) WHERE pid <> pg_backend_pid() AND datid IS NOT NULL"
    " AND usesysid IS NOT NULL AND state IS DISTINCT FROM 'idle'"
    " AND coalesce(backend_type IN ('client backend', 'parallel worker'), true)";
enum { COLUMN_PID, COLUMN_HIDDEN, COLUMN_EVENT };

typedef struct {
    gint64 looks;
    bool partial;       /* some sessions were hidden from our role */
    GHashTable *counts; /* event -> the times that a backend was seen in it */
    GArray *at_work;    /* pid_t of the backends in the last look, as the server numbers them */
} ActivitySamples;

static bool begin(Probe *probe, GError **error G_GNUC_UNUSED)
{
    if (!probe->target->session)
        return true;
    ActivitySamples *activity = probe->state = arena_make(probe->arena, ActivitySamples);
    activity->counts = arena_table(probe->arena, g_str_hash, g_str_equal, NULL);
    activity->at_work = arena_array(probe->arena, sizeof(pid_t));
    return true;
}

static void look(ActivitySamples *activity, Session *session)
{
    g_autoptr(PGresult) seen = session_ask(session, query);
    activity->looks += seen != NULL;
    g_array_set_size(activity->at_work, 0);
    for (int row = 0; row < PQntuples(seen); row++) {
        activity->partial |= g_str_equal(PQgetvalue(seen, row, COLUMN_HIDDEN), "t");
        g_array_append_vals(activity->at_work, &(pid_t){atoi(PQgetvalue(seen, row, COLUMN_PID))},
                            1);
        const char *event = PQgetvalue(seen, row, COLUMN_EVENT);
        if (!*event || g_str_equal(event, WAIT_CLIENT_READ))
            continue;
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(activity->counts, event));
        g_hash_table_insert(activity->counts, (char *)g_intern_string(event),
                            GSIZE_TO_POINTER(count + 1));
    }
}

/* One backend's stack, if it is asleep, stands for all that were at work. */
static void sample_one_stack(const GArray *at_work, const ProbeTarget *target)
{
    if (at_work->len == 0 || !target->recording || !postmaster_shares_pids(target->attached))
        return;
    pid_t backend = g_array_index(at_work, pid_t, g_random_int_range(0, (int)at_work->len));
    recording_sample_blocked(target->recording, backend, at_work->len);
}

/* Returns the time that the server took to list its sessions, which grows with their number. */
static double poll_activity(const Probe *probe)
{
    ActivitySamples *activity = probe->state;
    sample_one_stack(activity->at_work, probe->target);
    gint64 asked_us = g_get_monotonic_time();
    look(activity, probe->target->session);
    return (double)(g_get_monotonic_time() - asked_us) / 1e3;
}

/* Spreads the span's seconds over what was seen. */
static bool finish(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    const ActivitySamples *activity = probe->state;
    Span *span = probe->target->span;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, activity->counts);
    for (void *event, *value; g_hash_table_iter_next(&iterator, &event, &value);) {
        double count = (double)GPOINTER_TO_SIZE(value);
        span_add_wait(span, event,
                      count * span_value(span, TOTAL_SECONDS) / (double)activity->looks, count);
    }
    if (activity->partial)
        dict_set(probe->target->round->facts, PREFIX_UNSEEN "waits",
                 "The waits of other roles' sessions were not seen. Connect as a superuser, or as "
                 "a member of pg_read_all_stats.");
    return true;
}

const ProbeKind activity_probe = {
    .begin = begin,
    .poll = poll_activity,
    .finish = finish,
};

/*
 * Asks one server, over a connection of its own, what its clients' backends are asleep on. The
 * watcher's thread does the asking, during that server's timed slices.
 */
#include "collector/probes/connection.h"
#include "collector/probes/probe.h"
#include "collector/probes/titles.h"
#include "collector/process/child.h"
#include "collector/server/sql.h"
#include "model/observed/names.h"
#include "model/observed/waits.h"

#include <math.h>

#define LOOKS_AT_ONCE 8
#define HELPER_CHECK_SHARE 0.02
/* Sleepers' stacks are copied only if more than one in so many backends was seen waiting. */
#define RAREST_WAIT 200
/* Each stack of a sleeping backend weighs the same. The analyzer scales them to the waits. */
#define BLOCKED_WEIGHT 1

/*
 * A wait event stays set while its process runs or queues for a CPU, and that time is counted
 * elsewhere. So the scheduler's state decides whether a backend is asleep, and the wait events read
 * just before and after it only give the name. Unlike pg_stat_activity's, these reads are live.
 */
#define EVENT "pg_stat_get_backend_wait_event_type(id) || ':' || pg_stat_get_backend_wait_event(id)"
/* Until February 2026, those functions knew no auxiliary process. This one costs more. */
#define AUXILIARY_EVENT                                                                            \
    "(SELECT wait_event_type || ':' || wait_event FROM pg_stat_get_activity(backends.pid))"
#define LOOK(event)                                                                                \
    "SELECT pid, " event ", pg_read_file('/proc/' || pid || '/stat', 0, 40, true), " event         \
    " FROM (SELECT id, pg_stat_get_backend_pid(id) AS pid"                                         \
    "       FROM pg_stat_get_backend_idset() AS id OFFSET 0) AS backends "
#define CHOSEN "JOIN unnest($1::int[]) AS chosen (pid) USING (pid)"
static const char look_at_chosen[] = LOOK(EVENT) CHOSEN;
static const char look_at_auxiliary[] = LOOK(AUXILIARY_EVENT) CHOSEN;
/* Where backends come and go, we look at all but the background clients' and a replica's. */
static const char look_at_all[] =
    LOOK(EVENT) "WHERE pg_stat_get_backend_client_port(id) IS NOT NULL"
                " AND pid <> pg_backend_pid() AND pid <> ALL ($1::int[])";
enum { COLUMN_PID, COLUMN_BEFORE, COLUMN_STAT, COLUMN_AFTER };

static const char busy_helpers[] =
    "SELECT bool_or(backend_type = 'checkpointer' AND wait_event_type IS DISTINCT FROM 'Activity'),"
    " bool_or(backend_type = 'autovacuum worker') FROM pg_stat_activity";
static const char *const helper_series[] = {SERIES_CHECKPOINTS, SERIES_AUTOVACUUMS};
enum { HELPERS = G_N_ELEMENTS(helper_series) };

/* Whatever the user has set for the server, our looks should stay cheap and quiet. */
static const char session_settings[] =
    "SET default_transaction_isolation = 'read committed'; SET log_min_messages = fatal;"
    "SET plan_cache_mode = force_generic_plan";

typedef struct {
    const ProbeTarget *target;
    GRand *random;

    gint64 looks;
    gint64 seen;
    gint64 seen_waiting; /* on anything but a client */
    GHashTable *asleep;  /* "BEFORE\nAFTER" -> count */
    GArray *last_seen;   /* pid_t */

    bool helper_busy[HELPERS];
    GArray *helper_began[HELPERS];
} WaitSampler;

static const char *look_for(const GArray *backends)
{
    if (backends->len == 0)
        return look_at_all;
    const char *role = title_role(g_array_index(backends, pid_t, 0));
    return role && g_strv_contains(ARGV(ROLE_CHECKPOINTER, ROLE_RECOVERY), role) ? look_at_auxiliary
                                                                                 : look_at_chosen;
}

static bool begin(Probe *probe, GError **error)
{
    ProbeTarget *target = probe->target;
    if (!target->server)
        return true;
    Arena *arena = probe->arena;
    /* In another database, our snapshots do not hold back the pruning of the workload's tables. */
    PGconn *connection = probe_connect(target->server, "postgres", error);
    const char *setup = arena_printf(arena, "%s; PREPARE look AS %s; PREPARE helpers AS %s",
                                     session_settings, look_for(target->backends), busy_helpers);
    if (!arena_keep(arena, connection, (GDestroyNotify)PQfinish) ||
        !sql_run(connection, setup, error))
        return false;
    target->watch_connection = connection;
    target->probe_backend = PQbackendPID(connection);
    g_array_append_val(target->probe_backends, target->probe_backend);
    sched_setaffinity(target->probe_backend, sizeof *target->spare_cpus, target->spare_cpus);

    WaitSampler *sampler = probe->state = arena_make(arena, WaitSampler);
    sampler->target = target;
    sampler->random = arena_keep(arena, g_rand_new(), (GDestroyNotify)g_rand_free);
    sampler->asleep =
        arena_keep(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   (GDestroyNotify)g_hash_table_unref);
    sampler->last_seen = arena_array(arena, sizeof(pid_t));
    for (int i = 0; i < HELPERS; i++)
        sampler->helper_began[i] = arena_array(arena, sizeof(double));
    return true;
}

static PGresult *ask(const WaitSampler *sampler, const char *statement, const char *parameter)
{
    return watcher_ask(sampler->target->watcher, sampler->target->watch_connection, statement,
                       parameter);
}

static pid_t pick(WaitSampler *sampler, const GArray *pids)
{
    return g_array_index(pids, pid_t, g_rand_int_range(sampler->random, 0, (gint32)pids->len));
}

static PGresult *ask_about_backends(WaitSampler *sampler)
{
    const GArray *chosen = sampler->target->backends;
    const GArray *ignored = sampler->target->background_backends;
    g_autoptr(GString) pids = g_string_new("{");
    for (guint i = 0; i < (chosen->len > 0 ? LOOKS_AT_ONCE : ignored->len); i++)
        g_string_append_printf(pids, "%s%d", i > 0 ? "," : "",
                               chosen->len > 0 ? pick(sampler, chosen)
                                               : g_array_index(ignored, pid_t, i));
    const Replication *replication = sampler->target->replication;
    if (chosen->len == 0 && replication)
        g_string_append_printf(pids, "%s%d", ignored->len > 0 ? "," : "", replication->sender);
    return ask(sampler, "look", g_string_append(pids, "}")->str);
}

static void count_look(WaitSampler *sampler, const PGresult *look)
{
    sampler->looks++;
    g_array_set_size(sampler->last_seen, 0);
    for (int row = 0; row < PQntuples(look); row++) {
        pid_t pid = (pid_t)g_ascii_strtoll(PQgetvalue(look, row, COLUMN_PID), NULL, 10);
        g_array_append_val(sampler->last_seen, pid);
        sampler->seen++;
        const char *stat = PQgetvalue(look, row, COLUMN_STAT);
        if (!strstr(stat, ") S ") && !strstr(stat, ") D "))
            continue;
        const char *before = PQgetvalue(look, row, COLUMN_BEFORE);
        const char *after = PQgetvalue(look, row, COLUMN_AFTER);
        sampler->seen_waiting +=
            !g_str_equal(before, WAIT_CLIENT_READ) && g_str_equal(before, after);
        char *key = g_strconcat(before, "\n", after, NULL);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(sampler->asleep, key));
        g_hash_table_insert(sampler->asleep, key, GUINT_TO_POINTER(count + 1));
    }
}

/* Notes a checkpoint or an autovacuum that has begun since the last time. */
static void check_helpers(WaitSampler *sampler, double timed_seconds)
{
    g_autoptr(PGresult) answer = ask(sampler, "helpers", NULL);
    for (int i = 0; answer && i < HELPERS; i++) {
        bool busy = g_str_equal(PQgetvalue(answer, 0, i), "t");
        if (busy && !sampler->helper_busy[i])
            g_array_append_val(sampler->helper_began[i], timed_seconds);
        sampler->helper_busy[i] = busy;
    }
}

static void look(const WatchedSlice *slice)
{
    WaitSampler *sampler = slice->sampler;
    const ProbeTarget *target = sampler->target;
    /* The stack is taken first, since our query may change what the backends are doing. */
    if (target->recording && sampler->last_seen->len > 0 &&
        sampler->seen_waiting * RAREST_WAIT > sampler->seen)
        recording_sample_blocked(target->recording, pick(sampler, sampler->last_seen),
                                 BLOCKED_WEIGHT);

    /* A look that spans the end of the slice is dropped. */
    g_autoptr(PGresult) seen = ask_about_backends(sampler);
    if (seen && watcher_is_in(target->watcher, target->subject, slice))
        count_look(sampler, seen);

    if (g_rand_double(sampler->random) < HELPER_CHECK_SHARE)
        check_helpers(sampler,
                      slice->timed_seconds + (g_get_monotonic_time() - slice->since_us) / 1e6);
}

static void before_slice(const Probe *probe, Span *timed)
{
    if (timed)
        watcher_set_slice(probe->target->watcher, probe->target->subject,
                          (WatchedSlice){look, probe->state, g_get_monotonic_time(),
                                         span_value_or_zero(timed, TOTAL_SECONDS)});
}

static void after_slice(const Probe *probe, Span *timed G_GNUC_UNUSED)
{
    watcher_set_slice(probe->target->watcher, probe->target->subject, (WatchedSlice){0});
}

/* An event's type and name are read one after the other, so one seen only once may be a hybrid. */
static bool is_confirmed(const WaitSampler *sampler, const char *event)
{
    g_autofree char *twice = g_strconcat(event, "\n", event, NULL);
    return *event && g_hash_table_contains(sampler->asleep, twice);
}

static const char *name_sleep(const WaitSampler *sampler, const char *before, const char *after)
{
    if (is_confirmed(sampler, before))
        return before;
    if (is_confirmed(sampler, after))
        return after;
    return g_str_equal(before, WAIT_CLIENT_READ) || g_str_equal(after, WAIT_CLIENT_READ)
               ? WAIT_CLIENT_READ
               : WAIT_UNNAMED;
}

/* The time that the backends neither ran nor queued; infinite where they come and go. */
static double seconds_asleep(const WaitSampler *sampler, const Span *span)
{
    guint backends = sampler->target->backends->len;
    double seconds = backends * span_value(span, TOTAL_SECONDS) -
                     span_value(span, TOTAL_BACKEND_CPU) - span_value(span, TOTAL_BACKEND_QUEUE);
    return backends > 0 && !isnan(seconds) ? MAX(seconds, 0) : INFINITY;
}

/* The name of a key of `asleep`. The caller frees it. */
static char *name_of_key(const WaitSampler *sampler, const char *key)
{
    g_auto(GStrv) events = g_strsplit(key, "\n", 2);
    return g_strdup(name_sleep(sampler, events[0], events[1]));
}

/* How often a backend was seen asleep: waiting for its client, or else for anything but. */
static guint count_sleeps(const WaitSampler *sampler, bool for_client)
{
    guint count = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sampler->asleep);
    for (void *key, *value; g_hash_table_iter_next(&iterator, &key, &value);) {
        g_autofree char *name = name_of_key(sampler, key);
        if (g_str_equal(name, WAIT_CLIENT_READ) == for_client)
            count += GPOINTER_TO_UINT(value);
    }
    return count;
}

/* Spreads the span's seconds over what was seen. */
static void add_waits(const WaitSampler *sampler, Span *span)
{
    guint known = sampler->target->backends->len;
    double backends = known > 0 ? known : (double)sampler->seen / (double)sampler->looks;
    double seconds_each = backends * span_value(span, TOTAL_SECONDS) / (double)sampler->seen;
    span_add(span, TOTAL_CLIENT_TURN, count_sleeps(sampler, true) * seconds_each);

    /*
     * A look needs a CPU. If it takes that of an I/O worker, the backend behind the worker falls
     * asleep, and is seen so. The scheduler's own count of sleep bounds that error.
     */
    guint waits = count_sleeps(sampler, false);
    seconds_each = MIN(seconds_each, seconds_asleep(sampler, span) / MAX(waits, 1));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sampler->asleep);
    for (void *key, *value; g_hash_table_iter_next(&iterator, &key, &value);) {
        g_autofree char *name = name_of_key(sampler, key);
        guint count = GPOINTER_TO_UINT(value);
        if (!g_str_equal(name, WAIT_CLIENT_READ))
            span_add_wait(span, name, count * seconds_each, count);
    }
}

static bool finish(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    WaitSampler *sampler = probe->state;
    Span *span = probe->target->span;
    for (int i = 0; i < HELPERS; i++) {
        g_array_append_vals(span_series(span, helper_series[i]), sampler->helper_began[i]->data,
                            sampler->helper_began[i]->len);
        g_array_set_size(sampler->helper_began[i], 0);
    }
    if (sampler->seen > 0)
        add_waits(sampler, span);
    sampler->looks = sampler->seen = sampler->seen_waiting = 0;
    g_hash_table_remove_all(sampler->asleep);
    return true;
}

const ProbeKind waits_probe = {
    .begin = begin,
    .before_slice = before_slice,
    .after_slice = after_slice,
    .finish = finish,
};

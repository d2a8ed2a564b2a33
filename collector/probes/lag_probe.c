/*
 * A replica under its primary's load: how far it lags, and what the WAL sender and the WAL receiver
 * wait for. It is one of the primary's probes, and writes to the primary's span.
 */
#include "collector/probes/connection.h"
#include "collector/probes/probe.h"
#include "collector/process/proc.h"
#include "collector/server/sql.h"
#include "model/observed/names.h"

/* A position in the WAL, and the wait event of one process, unless that waits for more work. */
#define LOOK                                                                                       \
    "PREPARE lag AS SELECT %s - '0/0', (SELECT wait_event_type || ':' || wait_event"               \
    " FROM pg_stat_get_activity(%d) WHERE wait_event_type <> 'Activity'"                           \
    " AND lower(wait_event) <> 'walsenderwaitforwal')"
enum { COLUMN_POSITION, COLUMN_EVENT };

typedef struct {
    const ProbeTarget *target;
    PGconn *replica;

    double looks;
    double bytes_behind; /* summed over the looks */
    double first_flushed;
    double last_flushed;
    double first_seconds; /* into the span's timed load, as is last_seconds */
    double last_seconds;
    GHashTable *waits; /* "ROLE, EVENT" -> count */
} LagSampler;

static bool begin(Probe *probe, GError **error)
{
    const ProbeTarget *target = probe->target;
    const Replication *replication = target->replication;
    if (!replication || target->server != replication->primary)
        return true;
    Arena *arena = probe->arena;
    PGconn *replica = probe_connect(replication->replica, "postgres", error);
    g_autofree char *position = replication_position_sql(replication);
    if (!arena_keep(arena, replica, (GDestroyNotify)PQfinish) ||
        !sql_run(replica, arena_printf(arena, LOOK, position, replication->receiver), error))
        return replication_explain(replication, error);
    sched_setaffinity(PQbackendPID(replica), sizeof *target->spare_cpus, target->spare_cpus);
    LagSampler *sampler = probe->state = arena_make(arena, LagSampler);
    *sampler = (LagSampler){.target = target,
                            .replica = replica,
                            .waits = arena_table(arena, g_str_hash, g_str_equal, NULL)};
    return sql_run(target->watch_connection,
                   arena_printf(arena, LOOK, "pg_current_wal_flush_lsn()", replication->sender),
                   error);
}

static double position_in(const PGresult *answer)
{
    return g_ascii_strtod(PQgetvalue(answer, 0, COLUMN_POSITION), NULL);
}

static bool is_asleep(pid_t pid)
{
    char state = proc_state(pid);
    return state == 'S' || state == 'D';
}

static void count_wait(LagSampler *sampler, const char *role, const PGresult *answer)
{
    if (PQgetisnull(answer, 0, COLUMN_EVENT))
        return;
    g_autofree char *name =
        g_strdup_printf(PREFIX_ROLE_WAIT "%s, %s", role, PQgetvalue(answer, 0, COLUMN_EVENT));
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(sampler->waits, name));
    g_hash_table_insert(sampler->waits, (char *)g_intern_string(name), GUINT_TO_POINTER(count + 1));
}

/* The replica is read on both sides of the primary, so that both are known for the same moment. */
static void look(const WatchedSlice *slice)
{
    LagSampler *sampler = slice->sampler;
    const ProbeTarget *target = sampler->target;
    g_autoptr(PGresult) before = watcher_ask(target->watcher, sampler->replica, "lag", NULL);
    bool receiver_slept = is_asleep(target->replication->receiver);
    g_autoptr(PGresult) primary =
        watcher_ask(target->watcher, target->watch_connection, "lag", NULL);
    bool sender_slept = is_asleep(target->replication->sender);
    g_autoptr(PGresult) after = watcher_ask(target->watcher, sampler->replica, "lag", NULL);
    if (!before || !primary || !after || PQgetisnull(before, 0, COLUMN_POSITION) ||
        PQgetisnull(after, 0, COLUMN_POSITION) || !watcher_is_in(target->watcher, WATCH_LAG, slice))
        return;

    double flushed = position_in(primary);
    sampler->bytes_behind +=
        (MAX(flushed - position_in(before), 0) + MAX(flushed - position_in(after), 0)) / 2;
    sampler->last_flushed = flushed;
    sampler->last_seconds = slice->timed_seconds + (g_get_monotonic_time() - slice->since_us) / 1e6;
    if (sampler->looks++ == 0) {
        sampler->first_flushed = flushed;
        sampler->first_seconds = sampler->last_seconds;
    }
    if (sender_slept)
        count_wait(sampler, ROLE_WAL_SENDER, primary);
    if (receiver_slept)
        count_wait(sampler, ROLE_WAL_RECEIVER, before);
}

static void before_slice(const Probe *probe, Span *timed)
{
    if (timed)
        watcher_set_slice(probe->target->watcher, WATCH_LAG,
                          (WatchedSlice){look, probe->state, g_get_monotonic_time(),
                                         span_value_or_zero(timed, TOTAL_SECONDS)});
}

static void after_slice(const Probe *probe, Span *timed G_GNUC_UNUSED)
{
    watcher_set_slice(probe->target->watcher, WATCH_LAG, (WatchedSlice){0});
}

/* By Little's law, the mean time in a queue is its mean length over the rate of arrivals. */
static bool finish(const Probe *probe, GError **error G_GNUC_UNUSED)
{
    LagSampler *sampler = probe->state;
    Span *span = probe->target->span;
    double seconds = span_value_or_zero(span, TOTAL_SECONDS);
    /* Where tps is taken from unsampled slices, as much WAL again comes between the timed ones. */
    double all_seconds = span_value_or_zero(span, TOTAL_SAMPLED_SECONDS) +
                         span_value_or_zero(span, TOTAL_UNSAMPLED_SECONDS);
    double bytes_per_second = (sampler->last_flushed - sampler->first_flushed) /
                              (sampler->last_seconds - sampler->first_seconds) * seconds /
                              all_seconds;
    if (bytes_per_second > 0)
        span_add(span, TOTAL_REPLICA_LAG,
                 sampler->bytes_behind / sampler->looks / bytes_per_second);
    GHashTableIter waits;
    g_hash_table_iter_init(&waits, sampler->waits);
    for (void *name, *count; g_hash_table_iter_next(&waits, &name, &count);)
        span_add(span, name, seconds * GPOINTER_TO_UINT(count) / sampler->looks);
    g_hash_table_remove_all(sampler->waits);
    *sampler = (LagSampler){
        .target = sampler->target, .replica = sampler->replica, .waits = sampler->waits};
    return true;
}

const ProbeKind lag_probe = {
    .begin = begin,
    .before_slice = before_slice,
    .after_slice = after_slice,
    .finish = finish,
};

/* Ends one span of a side and begins the next, while its clients stay connected. */
#include "engine/round/side.h"

#include "collector/process/interrupt.h"

/* Before 15, a backend reports its statistics only after a statement, and at most this often. */
#define REPORT_INTERVAL_MS 510

Span *side_main_span(const RoundSide *side)
{
    return side->run->spans->pdata[0];
}

void side_begin_span(RoundSide *side, Span *span, LoadPurpose purpose)
{
    side->span = span ? span : span_new(side->arena, 0);
    live_replica_begin_span(side, span == side_main_span(side));
    foreach_ptr (SideServer, server, side->servers)
        probes_begin_span(server->probes, side_span_of(side, server), purpose);
}

static bool has_lasting_clients(const RoundSide *side)
{
    return side->driver && !side->target.workload->reconnect;
}

bool side_tell_clients(RoundSide *side, const char *sql, GError **error)
{
    SliceOutcome untimed;
    return !has_lasting_clients(side) || driver_handle_execute(side->driver, sql, &untimed, error);
}

bool side_have_backends_report(RoundSide *side, Maintenance *maintenance, GError **error)
{
    bool can_force = maintenance_major(maintenance) >= 15;
    gint64 left_ms = REPORT_INTERVAL_MS - (g_get_monotonic_time() - side->last_turn_us) / 1000;
    if (!can_force && has_lasting_clients(side) && left_ms > 0 &&
        interruptible_wait(-1, 0, (int)left_ms, error) == WAIT_INTERRUPTED)
        return false;
    const char *sql = can_force ? "SELECT pg_catalog.pg_stat_force_next_flush()" : "SELECT";
    return side_tell_clients(side, sql, error) && maintenance_run(maintenance, sql, error);
}

bool side_end_span(RoundSide *side, GError **error)
{
    watcher_stop(side->watcher);
    live_replica_report(side);
    /* Our vacuums count too, and must do so in their own phase. */
    if (!side->load->report(side, error) ||
        !side_have_backends_report(side, side_primary(side)->maintenance, error))
        return false;
    foreach_ptr (SideServer, server, side->servers)
        if ((server == side_replica(side) && !live_replica_catch_up(side, error)) ||
            !probes_end_span(server->probes, error))
            return false;
    watcher_resume(side->watcher);
    span_add_totals(side->since_checkpoint, side->span);
    /* A reading may reload the configuration, which a backend does before its next statement. */
    return side_tell_clients(side, "", error);
}

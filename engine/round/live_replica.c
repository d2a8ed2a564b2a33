/*
 * A replica while its primary is under load, on CPUs of its own. It has one span meanwhile, which
 * is split at the end into its clients' part and the rest.
 */
#include "engine/round/side.h"

#include "model/observed/names.h"
#include "model/observed/weighting.h"

#include <math.h>

void live_replica_begin_span(RoundSide *side, bool is_kept)
{
    SideServer *replica = side_replica(side);
    if (replica)
        replica->span = is_kept && !side->is_counted
                            ? round_add_span(side->round, side->run, PART_READS + side->span->step)
                            : span_new(side->arena, PART_READS);
}

bool live_replica_await(RoundSide *side, GError **error)
{
    if (!side->replication || side->span->step == 0)
        return true;
    const Step *before = step_at(&side->prepared->cell->workload, side->span->step - 1);
    return (!step_restarts(before) || replication_await_streaming(side->replication, error)) &&
           replication_catch_up(side->replication, NULL, error);
}

bool live_replica_connect(RoundSide *side, GError **error)
{
    if (!side->replication || !cell_has_part(side->prepared->cell, PART_READS) ||
        side->is_counted || side_is_only_for_backlog(side))
        return true;
    Cell *reading = arena_make(side->step_arena, Cell);
    *reading = cell_in_part(side->prepared->cell, PART_READS);
    WorkloadTarget target = {.workload = &reading->workload,
                             .server = side->replication->replica,
                             .guardian = side->target.guardian,
                             .seed = ~side->target.seed,
                             .backends = side_replica(side)->backends};
    side->readers =
        readers_connect(&target, &side->testbed->placement.replica, side_tick_seconds(side), error);
    return side->readers || replication_explain(side->replication, error);
}

void live_replica_begin_turn(RoundSide *side, Turn turn)
{
    if (side->readers && !side->backlog)
        readers_begin(side->readers, turn.slice);
}

bool live_replica_end_turn(RoundSide *side, Turn turn, GError **error)
{
    if (!side->readers || side->backlog)
        return true;
    SliceOutcome outcome;
    if (!readers_end(side->readers, &outcome, error))
        return replication_explain(side->replication, error);
    span_add_turn(side_replica(side)->span, turn, &outcome);
    return true;
}

void live_replica_report(RoundSide *side)
{
    if (side->readers)
        readers_report(side->readers, side_replica(side)->span);
}

/* One that has fallen behind would otherwise seem to need less CPU time for a transaction. */
bool live_replica_catch_up(RoundSide *side, GError **error)
{
    const SideServer *replica = side_replica(side);
    if (!replica || !g_ptr_array_find(side->kept_run->spans, replica->span, NULL) ||
        !run_wrote(side->run))
        return true;
    if (!replication_catch_up(side->replication, NULL, error))
        return false;
    probes_after_last_slice(replica->probes);
    return true;
}

/* A writer's main span is a sum of phases, and its replica's is of the steady phase alone. */
static double live_transactions(const Span *primary)
{
    g_autofree char *steady =
        g_strconcat(PREFIX_PHASE_TRANSACTIONS, phase_names[PHASE_STEADY], NULL);
    double transactions = span_value(primary, steady);
    return isnan(transactions) ? span_value(primary, TOTAL_TRANSACTIONS) : transactions;
}

/* Without a span to go to, the total is dropped. */
static void move_total(Span *from, Span *to, const char *name, double factor)
{
    if (to && !isnan(span_value(from, name)))
        span_add(to, name, factor * span_value(from, name));
    span_remove(from, name);
}

/* The primary's probes saw these. */
static void take_from_primary(Span *primary, Span *backlog)
{
    double transactions = backlog ? span_value(backlog, TOTAL_TRANSACTIONS) : 0;
    move_total(primary, backlog, TOTAL_REPLICA_LAG, 1);
    g_autoptr(GPtrArray) waits = span_names(primary, PREFIX_ROLE_WAIT ROLE_WAL_RECEIVER);
    foreach_ptr (const char, wait, waits)
        move_total(primary, backlog, wait, transactions / span_value(primary, TOTAL_TRANSACTIONS));
}

/* Leaves only the clients' part in `reads`. What the rest costs is per primary's transaction. */
static void split_off_live(Span *reads, const Span *primary, Span *live)
{
    static const char *const load[] = {TOTAL_SECONDS, TOTAL_TRANSACTIONS,
                                       TOTAL_SAMPLED_TRANSACTIONS};
    double share = live_transactions(primary) / span_value(primary, TOTAL_TRANSACTIONS);
    for (size_t i = 0; i < G_N_ELEMENTS(load); i++)
        span_add(live, load[i], share * span_value_or_zero(primary, load[i]));
    for (guint i = reads->profiles->len; i-- > 0;) {
        const char *role = list_at(const Profile, reads->profiles, i)->role;
        if (!g_str_equal(role, ROLE_BACKEND) && !g_str_equal(role, ROLE_BLOCKED))
            g_ptr_array_add(live->profiles, g_ptr_array_steal_index(reads->profiles, i));
    }
    span_add(live, TOTAL_SERVER_CPU,
             span_value_or_zero(reads, TOTAL_HELPER_CPU) +
                 span_value_or_zero(reads, TOTAL_RESTING_CPU));
    move_total(reads, live, TOTAL_RESTING_CPU, 1);

    static const char *const others[] = {TOTAL_SERVER_CPU, TOTAL_WORKER_CPU, TOTAL_HELPER_CPU,
                                         TOTAL_RESTING_IO, TOTAL_LOAD_SECONDS};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        span_remove(reads, others[i]);
    span_add(reads, TOTAL_SERVER_CPU, span_value_or_zero(reads, TOTAL_BACKEND_CPU));
}

void live_replica_split_spans(const Cell *cell, Round *round, CellRun *run)
{
    for (guint i = run->spans->len; i-- > 0;) {
        Span *reads = run->spans->pdata[i];
        if (step_part(reads->step) != PART_READS)
            continue;
        int position = step_within_part(reads->step);
        Span *primary = run_find_span(run, position);
        take_from_primary(primary, run_find_span(run, PART_BACKLOG + position));
        split_off_live(reads, primary, round_add_span(round, run, PART_LIVE + position));
        if (!cell_has_part(cell, PART_READS))
            g_ptr_array_remove_index(run->spans, i);
    }
}

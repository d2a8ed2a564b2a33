/* Counts the instructions of a plain workload or of a step. docs/counting.md has the method. */
#include "engine/round/running.h"

#include "model/observed/names.h"

/* A prepared statement gets its lasting plan at its sixth run. */
#define WARM_UP_TRANSACTIONS_EACH 20
#define LEAST_WARM_UP_TRANSACTIONS 100
#define WARM_UP_SECONDS 5
#define COUNTED_TRANSACTIONS 1000
#define COUNTED_SECONDS 8
/* A side takes no more than so many times as long to catch up. */
#define PATIENCE 2

static bool take_next_turn(RoundSide *side, GError **error)
{
    SliceOutcome outcome;
    return side->next_turn.slice.quota == 0 ||
           side_take_turn(side, side->next_turn, &outcome, error);
}

/* All sides take the turn. Those that ran out of time then catch up with the one that did most. */
static bool run_alike(Runner *runner, Turn turn, GError **error)
{
    gint64 *ages = arena_make_n(runner->first->step_arena, gint64, runner->in_turn->len);
    turn.slice.unpaced = true;
    foreach_ptr (RoundSide, side, runner->in_turn) {
        side->next_turn = turn;
        ages[foreach_index(side)] = side->age;
    }
    if (!runner_all_sides_at_once(runner, take_next_turn, error))
        return false;
    gint64 most = 0;
    foreach_ptr (const RoundSide, side, runner->in_turn)
        most = MAX(most, side->age - ages[foreach_index(side)]);
    foreach_ptr (RoundSide, side, runner->in_turn) {
        side->next_turn.slice.quota = most - (side->age - ages[foreach_index(side)]);
        side->next_turn.slice.seconds *= PATIENCE;
        side->next_turn.slice.least = 0;
    }
    return runner_all_sides_at_once(runner, take_next_turn, error);
}

static bool load_buffers(RoundSide *side, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Maintenance *maintenance = maintenance_connect(arena, side->target.server, error);
    return maintenance && side_have_backends_report(side, maintenance, error) &&
           maintenance_prewarm(maintenance, error);
}

static bool warm_up(Runner *runner, GError **error)
{
    const Workload *workload = runner->first->target.workload;
    Slice slice = {
        .quota = MAX(WARM_UP_TRANSACTIONS_EACH * workload->clients, LEAST_WARM_UP_TRANSACTIONS),
        .seconds = WARM_UP_SECONDS,
        .least = workload->clients};
    if (workload->command)
        slice.quota = 1;
    return run_alike(runner, (Turn){.slice = slice, .warming = true}, error) &&
           (runner->plan->testbed->spec->start == START_COLD ||
            runner_all_sides_at_once(runner, load_buffers, error));
}

/* A replica is counted on a backlog, where no wake-ups come between the changes. */
static bool begin_count(RoundSide *side, GError **error)
{
    if (!backlog_begin(side, error))
        return false;
    foreach_ptr (const SideServer, server, side->servers)
        if (!callgrind_begin(server->callgrind, server_pid(server->server), error))
            return false;
    return backlog_hold(side, error);
}

/* The others wake by the clock, unless a step is about their work. */
static bool works_for_clients(const RoundSide *side, const char *role)
{
    static const char *const always[] = {ROLE_BACKEND, ROLE_PARALLEL_WORKER, ROLE_IO_WORKER,
                                         ROLE_POSTMASTER, NULL};
    return g_strv_contains(always, role) ||
           (side->backlog &&
            (g_str_equal(role, ROLE_RECOVERY) || g_str_equal(role, ROLE_APPLY_WORKER))) ||
           (side->step && (side->step->kind == STEP_CHECKPOINT || step_restarts(side->step)));
}

static double add_to_profile(Span *span, const char *role, GHashTable *costs)
{
    double sum = 0;
    g_autoptr(GArray) entries = costs_in_order(costs);
    foreach_item (const CostEntry, entry, entries) {
        if (role)
            profile_add(span_profile(span, role), entry->what, entry->cost);
        sum += (double)entry->cost.weight;
    }
    return sum;
}

static void add_tally(const RoundSide *side, Span *span, const char *role, const Tally *tally)
{
    span_add(span, TOTAL_TIMER_INSTRUCTIONS, tally->timer_driven);
    if (!works_for_clients(side, role)) {
        span_add(span, TOTAL_TIMER_INSTRUCTIONS,
                 add_to_profile(span, NULL, tally->instructions) + tally->by_alignment);
        return;
    }
    span_add(span, TOTAL_INSTRUCTIONS, add_to_profile(span, role, tally->instructions));
    add_to_profile(span, ROLE_CALLS, tally->calls);
    span_add(span, TOTAL_ALIGNMENT_INSTRUCTIONS, tally->by_alignment);
}

static bool add_dump(const RoundSide *side, const SideServer *server, const char *path,
                     GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *text = NULL;
    const Dump *dump =
        g_file_get_contents(path, &text, NULL, error) ? dump_parse(arena, text, error) : NULL;
    /* One that is not whole is of a process that has had its order, or began after the last. */
    if (!dump || !dump->is_whole)
        return dump != NULL;
    Tally tally = tally_dump(side->testbed->tallier, arena, dump);
    const char *role = profiles_role(side, server, dump->pid, tally.instructions);
    if (role)
        add_tally(side, side_span_of(side, server), role, &tally);
    return true;
}

static bool end_count(RoundSide *side, GError **error)
{
    if (!backlog_close(side, error) || !backlog_apply_untimed(side, error))
        return false;
    foreach_ptr (SideServer, server, side->servers)
        if (!(server->dumps = callgrind_end(server->callgrind, server_pid(server->server), error)))
            return false;
    return true;
}

static bool add_dumps(RoundSide *side, GError **error)
{
    foreach_ptr (const SideServer, server, side->servers)
        foreach_ptr (const char, path, server->dumps)
            if (!add_dump(side, server, path, error))
                return false;
    return true;
}

static bool collect_counts(const Runner *runner, GError **error)
{
    return runner_all_sides_at_once(runner, end_count, error) &&
           runner_each_side(runner, add_dumps, error) &&
           runner_each_side(runner, backlog_finish, error);
}

static bool count_plain(Runner *runner, GError **error)
{
    const Workload *workload = runner->first->target.workload;
    Slice slice = {.quota = workload->command ? 1 : COUNTED_TRANSACTIONS,
                   .seconds = COUNTED_SECONDS,
                   .least = 1,
                   .timed = true};
    if (workload->transactions > 0)
        slice = (Slice){.quota = workload->transactions * workload->clients, .timed = true};
    return warm_up(runner, error) && runner_all_sides_at_once(runner, begin_count, error) &&
           run_alike(runner, (Turn){.slice = slice}, error) && collect_counts(runner, error);
}

static bool count_step(Runner *runner, GError **error)
{
    const Step *step = runner->first->step;
    bool counts = runner_step_is_timed(runner);
    return (!counts || runner_all_sides_at_once(runner, begin_count, error)) &&
           (step->seconds > 0
                ? run_alike(runner,
                            side_step_turn(runner->first,
                                           (Slice){.quota = G_MAXINT32, .seconds = step->seconds}),
                            error)
                : runner_each_side(runner, side_run_whole_step, error)) &&
           runner_each_side(runner, side_conclude_step, error) &&
           (!counts || collect_counts(runner, error));
}

bool counted_measure(Runner *runner, GError **error)
{
    return (runner->first->step ? count_step : count_plain)(runner, error);
}

static gboolean is_spoiled(void *name, void *value G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    static const char *const counts[] = {TOTAL_TRANSACTIONS,
                                         TOTAL_FAILED,
                                         TOTAL_RETRIED,
                                         TOTAL_ROWS_DELIVERED,
                                         TOTAL_LOAD_SECONDS,
                                         TOTAL_LOAD_TRANSACTIONS,
                                         TOTAL_LOAD_FAILED,
                                         TOTAL_INSPECTED,
                                         TOTAL_CLIENT_RUNS,
                                         TOTAL_CAUGHT_ERRORS,
                                         TOTAL_INSTRUCTIONS,
                                         TOTAL_TIMER_INSTRUCTIONS,
                                         TOTAL_ALIGNMENT_INSTRUCTIONS,
                                         NULL};
    if (!g_str_has_prefix(name, PREFIX_COUNTER))
        return !g_strv_contains(counts, name);
    const Quantity *counter = quantity_row((char *)name + strlen(PREFIX_COUNTER));
    return counter && counter->proc;
}

void counted_drop_times(const RoundSide *side)
{
    foreach_ptr (Span, span, side->run->spans) {
        g_hash_table_foreach_remove(span->values, is_spoiled, NULL);
        g_hash_table_remove_all(span->series);
    }
}

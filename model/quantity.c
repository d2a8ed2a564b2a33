#include "model/quantity.h"

#include "model/observed/histogram.h"
#include "model/observed/names.h"
#include "model/observed/observations.h"
#include "model/step.h"

#include <linux/perf_event.h>
#include <math.h>
#include <string.h>

const char *const quantity_family_names[] = {
    "auxiliary",      "speed",      "resource",  "counter",   "growth",      "percentile",
    "counted",        "script",     "statement", "role_peak", "role_growth", "context_peak",
    "context_growth", "allocation", "role_wait", "wait",      "function"};

#define KB 1024.0
#define DEFAULT_OFFSET 0.001
/* A percentile is taken from the unsampled slices if this many of their transactions exceed it. */
#define LEAST_BEYOND 5

/* The time that a step takes, or without steps the time that one client's transaction takes. */
static double read_seconds(const Quantity *quantity, const Span *span, const Workload *workload)
{
    const Step *step = step_at(workload, span->step);
    return span_value(span, quantity->total) / span_value(span, quantity->divisor) *
           (step ? step_transactions(workload, step) : workload->clients);
}

static double read_percentile(const Quantity *quantity, const Span *span,
                              const Workload *workload G_GNUC_UNUSED)
{
    const GArray *unsampled = span_series_or_empty(span, SERIES_UNSAMPLED_LATENCY);
    if (histogram_count(unsampled) * (1 - quantity->fraction) >= LEAST_BEYOND)
        return 1e3 * histogram_quantile(unsampled, histogram_count(unsampled), quantity->fraction);
    return 1e3 * histogram_quantile(span_series_or_empty(span, SERIES_LATENCY),
                                    span_value(span, TOTAL_TRANSACTIONS), quantity->fraction);
}

/* For members that are stored only where they are not zero. The divisor says if any was measured.
 */
static double read_or_zero(const Quantity *quantity, const Span *span,
                           const Workload *workload G_GNUC_UNUSED)
{
    return (quantity->scale != 0 ? quantity->scale : 1) *
           span_value_or_zero(span, quantity->total) / span_value(span, quantity->divisor);
}

static double read_role_peak(const Quantity *quantity, const Span *span,
                             const Workload *workload G_GNUC_UNUSED)
{
    return isnan(span_value(span, TOTAL_LARGEST_PEAK)) ? NAN
                                                       : span_value_or_zero(span, quantity->total);
}

/* As callgrind counted them, or in a timed round as the PMU did. */
static double read_instructions(const Quantity *quantity, const Span *span,
                                const Workload *workload G_GNUC_UNUSED)
{
    double counted = span_value(span, TOTAL_INSTRUCTIONS);
    return (isnan(counted) ? span_value(span, quantity->total) : counted) /
           span_value(span, quantity->divisor);
}

/* Its share of the server's samples, as that share of the server's CPU time. */
static double read_function(const Quantity *quantity, const Span *span,
                            const Workload *workload G_GNUC_UNUSED)
{
    double own = 0;
    double all = 0;
    foreach_ptr (const Profile, profile, span->profiles) {
        if (!profile_is_server_cpu(profile))
            continue;
        g_autoptr(GArray) entries = costs_in_order(profile->stacks);
        foreach_item (const CostEntry, entry, entries) {
            all += (double)entry->cost.weight;
            own += stack_has_function(entry->what, quantity->name) ? (double)entry->cost.weight : 0;
        }
    }
    return own / all * quantity_value(QUANTITY_CPU, span, NULL);
}

/* An event that was never seen took no time. Releases differ in case, as in WALSync and WalSync. */
static double read_wait(const Quantity *quantity, const Span *span,
                        const Workload *workload G_GNUC_UNUSED)
{
    double seconds = 0;
    g_autoptr(GPtrArray) waits = span_names(span, PREFIX_WAIT);
    foreach_ptr (const char, wait, waits)
        if (g_ascii_strcasecmp(wait, quantity->total) == 0)
            seconds += span_value(span, wait);
    return 1e6 * seconds / span_value(span, TOTAL_TRANSACTIONS);
}

/* clang-format off */

/* The beginnings of rows. The server's and the kernel's counters cover the warm-up too. */
#define COUNTER(name_, label_)                                                                     \
    .name = (name_), .label = (label_), .family = FAMILY_COUNTER, .total = PREFIX_COUNTER name_,   \
    .divisor = TOTAL_LOAD_TRANSACTIONS
#define HARDWARE(name_, label_, event)                                                             \
    .name = (name_), .label = (label_), .family = FAMILY_COUNTER, .total = PREFIX_HARDWARE name_,  \
    .divisor = TOTAL_TRANSACTIONS, .least_change = 0.1,                                           \
    .perf = &(const PerfCounter){PERF_TYPE_HARDWARE, (event)}
#define WORK(name_, label_, total_, divisor_)                                                      \
    .name = (name_), .label = (label_), .family = FAMILY_COUNTER, .total = (total_),               \
    .divisor = (divisor_)
#define COUNTED(name_, label_, total_)                                                             \
    .name = (name_), .label = (label_), .family = FAMILY_COUNTED, .total = (total_),               \
    .divisor = TOTAL_TRANSACTIONS
#define PERCENTILE(name_)                                                                          \
    .name = (name_), .label = (name_), .unit = "ms", .family = FAMILY_PERCENTILE, .by_ratio = true, .least_share = 0.1

#define GROWTH(least_total_)                                                                       \
    .unit = "bytes", .least_change = 16, .least_total = (least_total_), .read = read_or_zero
#define PEAK .unit = "bytes", .is_level = true, .least_change = 256 * KB, .least_share = 0.05

/* Pieces of queries. */
#define USERS_OWN "oid >= 16384"
#define OF_DATABASE(expression) "SELECT sum(" expression ") FROM our_database"
#define OVER_TABLES(expression)                                                                    \
    "SELECT sum(" expression ") FROM pg_class WHERE relkind IN ('r', 'm', 't')"
/* Unlike pg_relation_size, this opens and locks no relation, which matters with thousands. */
#define SIZE_OF(kinds)                                                                             \
    "SELECT sum(size) FROM files WHERE node IN"                                                    \
    " (SELECT relfilenode::text FROM pg_class WHERE relkind IN (" kinds ") AND " USERS_OWN ")"

/* Reports keep this order, so the counters that explain the most come first. */
const Quantity quantity_table[] = {
    [ROW_TPS] =
    {.name = "tps", .label = "tps", .unit = "1/s", .key = "tps", .family = FAMILY_SPEED,
     .by_ratio = true, .higher_is_better = true,
     .total = TOTAL_TRANSACTIONS, .divisor = TOTAL_SECONDS},
    [ROW_LATENCY] =
    {.name = "latency", .label = "latency", .unit = "ms", .family = FAMILY_SPEED, .by_ratio = true,
     .total = TOTAL_LATENCY, .divisor = TOTAL_TRANSACTIONS, .scale = 1e3},
    [ROW_SECONDS] =
    {.name = "seconds", .label = "time", .unit = "s", .family = FAMILY_SPEED, .by_ratio = true,
     .total = TOTAL_SECONDS, .divisor = TOTAL_TRANSACTIONS, .read = read_seconds},
    [ROW_CPU] =
    {.name = "cpu", .label = "CPU time", .unit = "us", .key = "cpu_us", .family = FAMILY_RESOURCE,
     .by_ratio = true, .total = TOTAL_SERVER_CPU, .divisor = TOTAL_TRANSACTIONS, .scale = 1e6},
    [ROW_MEMORY] =
    {.name = "memory", .label = "peak memory", .unit = "kB", .family = FAMILY_RESOURCE,
     .by_ratio = true, .is_level = true, .least_change = 256, .least_share = 0.05,
     .total = TOTAL_LARGEST_PEAK, .scale = 1 / KB},
    /* The kernel counts whole pages, and malloc keeps some, so it takes more of them to tell. */
    [ROW_GROWTH] =
    {.name = "memory_growth", .label = "growth of memory", .family = FAMILY_GROWTH,
     GROWTH(128 * KB), .total = TOTAL_MEMORY_GROWTH, .divisor = TOTAL_GROWTH_TRANSACTIONS},
    {.name = "context_growth", .label = "growth of memory contexts", .family = FAMILY_GROWTH,
     GROWTH(16 * KB), .total = TOTAL_CONTEXTS_GROWTH, .divisor = TOTAL_CONTEXT_TRANSACTIONS},

    {PERCENTILE("p50"), .fraction = 0.5, .read = read_percentile},
    {PERCENTILE("p95"), .fraction = 0.95, .read = read_percentile},
    {PERCENTILE("p99"), .fraction = 0.99, .read = read_percentile},
    {PERCENTILE("p99.9"), .fraction = 0.999, .read = read_percentile},
    {PERCENTILE("max"), .total = TOTAL_LATENCY_MAX, .scale = 1e3},

    {.name = "lag_us", .label = "microseconds of lag under live load", .family = FAMILY_COUNTER,
     .total = TOTAL_REPLICA_LAG, .scale = 1e6, .is_level = true, .least_change = 10, .least_share = 0.05},
    {.name = "hot_share", .label = "HOT share of updates", .family = FAMILY_COUNTER,
     .total = PREFIX_COUNTER "hot_updates", .divisor = PREFIX_COUNTER "updates",
     .is_level = true, .higher_is_better = true, .least_change = 0.01},
    {COUNTER("wal_bytes", "WAL bytes"), .least_change = 1,
     .queries = {{0, "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()"
                     " ELSE pg_current_wal_insert_lsn() END - '0/0'", .passive = true}}},
    {COUNTER("index_growth_bytes", "bytes of index growth"), .least_change = 1, .can_shrink = true,
     .queries = {{.text = SIZE_OF("'i'")}}},
    {COUNTER("table_growth_bytes", "bytes of table growth"), .least_change = 1, .can_shrink = true,
     .queries = {{.text = SIZE_OF("'r', 'm', 't'")}}},
    {COUNTER("temp_bytes", "bytes of temporary files"), .least_change = 1,
     .queries = {{0, OF_DATABASE("temp_bytes"), .passive = true}}},
    {COUNTER("temp_files", "temporary files"), .least_change = 0.001,
     .queries = {{0, OF_DATABASE("temp_files"), .passive = true}}},
    {COUNTER("buffer_hits", "buffer hits"), .least_change = 0.05, .partly_fixed = true,
     .queries = {{0, OF_DATABASE("blks_hit"), .passive = true}}},
    {COUNTER("buffer_reads", "buffer reads"), .least_change = 0.01, .partly_fixed = true,
     .queries = {{0, OF_DATABASE("blks_read"), .passive = true}}},
    /* buffers_backend includes the blocks that extend a relation, so the later versions do too. */
    {COUNTER("buffer_writes", "buffer writes"), .least_change = 0.01, .partly_fixed = true,
     .queries = {{.text = "SELECT buffers_checkpoint + buffers_clean + buffers_backend"
                           " FROM pg_stat_bgwriter"},
                 {16, "SELECT sum(writes) + sum(extends)"
                      " FROM pg_stat_io WHERE object = 'relation'", .passive = true},
                 {18, "SELECT sum(writes) + sum(extend_bytes) / current_setting('block_size')::int"
                      " FROM pg_stat_io WHERE object = 'relation'", .passive = true}}},
    {COUNTER("wal_records", "WAL records"), .least_change = 0.01,
     .queries = {{14, "SELECT wal_records FROM pg_stat_wal", .passive = true}}},
    {COUNTER("wal_fpi", "full-page images"), .least_change = 0.01, .partly_fixed = true,
     .queries = {{14, "SELECT wal_fpi FROM pg_stat_wal", .passive = true}}},
    /* pg_stat_io counts the calls that fsync=off skips. */
    {COUNTER("fsyncs", "fsyncs"), .least_change = 0.01,
     .queries = {{14, "SELECT wal_sync FROM pg_stat_wal", .passive = true},
                 {16, "SELECT (sum(fsyncs) + (SELECT wal_sync FROM pg_stat_wal))"
                      " * current_setting('fsync')::bool::int FROM pg_stat_io", .passive = true},
                 {18, "SELECT sum(fsyncs)"
                      " * current_setting('fsync')::bool::int FROM pg_stat_io", .passive = true}}},
    {COUNTER("updates", "updated rows"), .least_change = 0.01,
     .queries = {{.text = OVER_TABLES("pg_stat_get_tuples_updated(oid)") " AND " USERS_OWN}}},
    {COUNTER("hot_updates", "HOT updates"), .least_change = 0.01,
     .queries = {{.text = OVER_TABLES("pg_stat_get_tuples_hot_updated(oid)") " AND " USERS_OWN}}},
    {COUNTER("logged_warnings", "warnings in the server's log"), .least_change = 0.01,
     .partly_fixed = true},
    {COUNTER("checkpoints", "checkpoints"), .partly_fixed = true,
     .queries = {{0, "SELECT checkpoints_timed + checkpoints_req FROM pg_stat_bgwriter",
                  .passive = true},
                 {17, "SELECT num_timed + num_requested FROM pg_stat_checkpointer",
                  .passive = true}}},
    {COUNTER("autovacuums", "autovacuums"), .partly_fixed = true,
     .queries = {{.text = OVER_TABLES("pg_stat_get_autovacuum_count(oid)")}}},
    {COUNTER("autoanalyzes", "autoanalyzes"), .partly_fixed = true,
     .queries = {{.text = OVER_TABLES("pg_stat_get_autoanalyze_count(oid)")}}},

    {.name = "background_cpu_us", .label = "background CPU microseconds",
     .family = FAMILY_COUNTER, .total = TOTAL_HELPER_CPU, .divisor = TOTAL_TRANSACTIONS,
     .scale = 1e6, .least_change = 0.1, .least_total = 5000, .partly_fixed = true},
    {COUNTER("disk_read_bytes", "bytes read from disk"), .least_change = 64, .partly_fixed = true,
     .proc = &(const ProcCounter){"io", .keys = {"read_bytes"}}},
    {COUNTER("disk_write_bytes", "bytes written to disk"), .least_change = 64, .partly_fixed = true,
     .proc = &(const ProcCounter){"io", .keys = {"write_bytes"}}},
    /* minflt, cminflt, majflt and cmajflt */
    {COUNTER("page_faults", "page faults"), .least_change = 0.05, .partly_fixed = true,
     .proc = &(const ProcCounter){"stat", .fields = {10, 11, 12, 13}}},
    {COUNTER("context_switches", "context switches"), .least_change = 0.25,
     .proc = &(const ProcCounter){"status",
                                  .keys = {"voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"},
                                  .omits_children = true}},
    {.name = "peak_memory_bytes", .label = "peak bytes of a backend's memory",
     .family = FAMILY_COUNTER, .total = TOTAL_PEAK_MEMORY,
     .is_level = true, .least_change = 256 * 1024},

    {HARDWARE("instructions", "instructions", PERF_COUNT_HW_INSTRUCTIONS),
     .read = read_instructions},
    {HARDWARE("cycles", "cycles", PERF_COUNT_HW_CPU_CYCLES)},
    {HARDWARE("cache_misses", "cache misses", PERF_COUNT_HW_CACHE_MISSES)},
    {HARDWARE("branch_misses", "branch misses", PERF_COUNT_HW_BRANCH_MISSES)},

    {COUNTED("timer_instructions", "timer-driven work", TOTAL_TIMER_INSTRUCTIONS),
     .least_change = 100, .least_share = 1},
    {COUNTED("alignment_instructions", "libc's alignment",
             TOTAL_ALIGNMENT_INSTRUCTIONS), .least_change = 100, .least_share = 0.2},

    {WORK("rows_delivered", "rows delivered", TOTAL_ROWS_DELIVERED, TOTAL_TRANSACTIONS),
     .work = WORK_ROWS, .applies = FOR_SCRIPTS},
    {COUNTER("rows_changed", "rows changed"), .work = WORK_ROWS_OF_EVERY_TRY,
     .queries = {{.text = "SELECT sum(pg_stat_get_tuples_inserted(oid)"
                          " + pg_stat_get_tuples_updated(oid) + pg_stat_get_tuples_deleted(oid))"
                          " FROM pg_class WHERE relkind IN ('r', 'm')"
                          " AND " USERS_OWN " AND oid <= (SELECT oid FROM newest)"}}},
    {WORK("failures", "failures", TOTAL_FAILED, TOTAL_TRANSACTIONS),
     .work = WORK_ERRORS, .applies = FOR_SCRIPTS},
    {WORK("skips", "skipped transactions", TOTAL_SKIPPED, TOTAL_TRANSACTIONS),
     .work = WORK_SKIPS, .applies = FOR_SCRIPTS},
    {WORK("caught_errors", "errors caught within the server", TOTAL_CAUGHT_ERRORS,
          TOTAL_INSPECTED),
     .work = WORK_ERRORS, .applies = FOR_SCRIPTS},
    {WORK("server_errors", "errors in the server's log", TOTAL_LOGGED_ERRORS,
          TOTAL_LOAD_TRANSACTIONS),
     .work = WORK_ERRORS, .applies = FOR_COMMANDS},

    {.name = "server_transactions", .label = "transactions", .family = FAMILY_AUXILIARY,
     .total = PREFIX_COUNTER "server_transactions", .divisor = TOTAL_LOAD_TRANSACTIONS,
     .queries = {{.text = OF_DATABASE("xact_commit + xact_rollback")}}},
    {0},
};
G_STATIC_ASSERT(G_N_ELEMENTS(quantity_table) <= MOST_QUANTITIES);

/* Patterns for the quantities that are named at run time. The name completes each prefix. */
static const Quantity patterns[QUANTITY_FAMILIES] = {
    [FAMILY_COUNTER] = {.total = PREFIX_COUNTER, .divisor = TOTAL_LOAD_TRANSACTIONS},
    [FAMILY_SCRIPT] =
    {.unit = "ms", .by_ratio = true,
     .total = PREFIX_SCRIPT_SECONDS, .divisor = PREFIX_SCRIPT_COUNT, .scale = 1e3},
    [FAMILY_STATEMENT] =
    {.unit = "ms", .by_ratio = true,
     .total = PREFIX_STATEMENT_SECONDS, .divisor = PREFIX_STATEMENT_COUNT, .scale = 1e3},
    [FAMILY_ROLE_PEAK] = {PEAK, .total = PREFIX_ROLE_PEAK, .read = read_role_peak},
    [FAMILY_ROLE_GROWTH] =
    {GROWTH(128 * KB), .total = PREFIX_ROLE_GROWTH, .divisor = TOTAL_GROWTH_TRANSACTIONS},
    [FAMILY_CONTEXT_PEAK] =
    {PEAK, .total = PREFIX_CONTEXT_PEAK, .divisor = TOTAL_CONTEXTS_SEEN, .read = read_or_zero},
    [FAMILY_CONTEXT_GROWTH] =
    {GROWTH(16 * KB), .total = PREFIX_CONTEXT_GROWTH, .divisor = TOTAL_CONTEXT_TRANSACTIONS},
    [FAMILY_ALLOCATION] =
    {GROWTH(64 * KB), .total = PREFIX_ALLOCATED, .divisor = TOTAL_ALLOCATION_TRANSACTIONS},
    [FAMILY_ROLE_WAIT] =
    {.total = PREFIX_ROLE_WAIT, .divisor = TOTAL_TRANSACTIONS, .scale = 1e6, .least_change = 0.5,
     .read = read_or_zero},
    [FAMILY_WAIT] = {.unit = "us", .total = PREFIX_WAIT, .least_change = 0.05, .read = read_wait},
    [FAMILY_FUNCTION] =
    {.unit = "us", .total = "function/", .least_change = 0.05, .read = read_function},
};
/* clang-format on */

const Quantity *quantity_row(const char *name)
{
    foreach_quantity (quantity)
        if (g_str_equal(quantity->name, name))
            return quantity;
    return NULL;
}

const Quantity *quantity_named(Arena *arena, const char *name)
{
    static const QuantityFamily prefixed[] = {FAMILY_COUNTER, FAMILY_WAIT, FAMILY_FUNCTION};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixed); i++) {
        g_autofree char *prefix = g_strconcat(quantity_family_names[prefixed[i]], ":", NULL);
        if (g_str_has_prefix(name, prefix))
            return quantity_member(arena, prefixed[i], name + strlen(prefix));
    }
    const Quantity *row = quantity_row(name);
    if (row && row->family != FAMILY_AUXILIARY && row->family != FAMILY_COUNTED)
        return row;
    bool is_wait = g_regex_match_simple("^\\w+:\\w+$", name, G_REGEX_RAW, 0);
    return quantity_member(arena, is_wait ? FAMILY_WAIT : FAMILY_FUNCTION, name);
}

bool quantity_follows_speed(const Quantity *quantity)
{
    return quantity->family != FAMILY_COUNTER && !quantity_is_memory(quantity);
}

bool quantity_is_memory(const Quantity *quantity)
{
    return quantity->family == FAMILY_GROWTH || g_str_equal(quantity->name, QUANTITY_MEMORY->name);
}

const Quantity *quantity_as_metric(const char *name)
{
    static Arena *arena;
    static GHashTable *made;
    if (!arena) {
        arena = arena_new();
        made = arena_table(arena, g_str_hash, g_str_equal, NULL);
    }
    Quantity *metric = g_hash_table_lookup(made, name);
    if (metric)
        return metric;
    if (quantity_named(arena, name)->family == FAMILY_SPEED)
        return quantity_named(arena, name);
    metric = arena_make(arena, Quantity);
    *metric = *quantity_named(arena, name);
    if (!metric->by_ratio)
        metric->offset = metric->least_change > 0 ? metric->least_change : DEFAULT_OFFSET;
    metric->is_metric = metric->by_ratio = true;
    metric->unit = metric->unit ? metric->unit : "";
    g_hash_table_insert(made, (char *)arena_string(arena, name), metric);
    return metric;
}

const Quantity *quantity_member(Arena *arena, QuantityFamily family, const char *name)
{
    const Quantity *row = quantity_row(name);
    if (row && row->family == family)
        return row;
    Quantity *member = arena_make(arena, Quantity);
    *member = patterns[family];
    member->family = family;
    member->name = member->label = arena_string(arena, name);
    member->total = arena_printf(arena, "%s%s", member->total, name);
    if (member->divisor && g_str_has_suffix(member->divisor, "/"))
        member->divisor = arena_printf(arena, "%s%s", member->divisor, name);
    return member;
}

const char *quantity_member_prefix(QuantityFamily family)
{
    return patterns[family].total;
}

double quantity_value(const Quantity *quantity, const Span *span, const Workload *workload)
{
    if (quantity->is_metric && !isnan(span_value(span, TOTAL_METRIC)))
        return span_value(span, TOTAL_METRIC);
    if (quantity->read)
        return quantity->read(quantity, span, workload);
    return (quantity->scale != 0 ? quantity->scale : 1) * span_value(span, quantity->total) /
           (quantity->divisor ? span_value(span, quantity->divisor) : 1);
}

void counter_add_growth(const Quantity *counter, Span *span, double growth)
{
    if (!isnan(growth) && (growth >= 0 || counter->can_shrink))
        span_add(span, counter->total, growth);
}

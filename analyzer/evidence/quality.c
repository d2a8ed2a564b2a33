#include "analyzer/evidence/evidence.h"

#include "analyzer/evidence/verdict.h"
#include "analyzer/evidence/work.h"
#include "model/observed/names.h"
#include "model/step.h"
#include "model/study.h"

#include <math.h>

#define FEW_ROUNDS 5
#define BRIEF_STEP_MS 5
#define PAGE_BYTES 8192
#define TOLERATED_OTHER_LOAD 0.25
#define TOLERATED_STOLEN 0.1
/* The trial chooses serial mode at this much, so slices were forced or the work began later. */
#define TOLERATED_RESTING_CPU 0.05
#define TOLERATED_RESTING_MB 5

static gint64 count_samples(const Pairing *pairing)
{
    gint64 samples = 0;
    for (guint i = 0; i < pairing->count * SIDES; i++) {
        const GPtrArray *profiles = pairing->rounds[i / SIDES].spans[i % SIDES]->profiles;
        foreach_ptr (const Profile, profile, profiles) {
            GHashTableIter costs;
            g_hash_table_iter_init(&costs, profile->self);
            for (void *cost; g_hash_table_iter_next(&costs, NULL, &cost);)
                samples +=
                    g_str_equal(profile->role, ROLE_BLOCKED) ? 0 : ((SampledCost *)cost)->samples;
        }
    }
    return samples;
}

static gint64 count_of(const Pairing *pairing, const char *total)
{
    return as_count(pairing_sum_both(pairing, total));
}

/* The percentage of tps that sampling cost, from each round's sampled and unsampled slices. */
static Estimate sampling_overhead(const Pairing *pairing)
{
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < pairing->count; i++) {
        double ratio = 0;
        for (Side side = BASE; side < SIDES; side++)
            ratio += log1p(-span_sampling_cost(pairing->rounds[i].spans[side])) / SIDES;
        if (isfinite(ratio))
            g_array_append_val(ratios, ratio);
    }
    Estimate pct = estimate_as_pct(
        mean_interval(mean_of((double *)ratios->data, ratios->len), INTERVAL_FIXED));
    if (pct.half_width > 100)
        return (Estimate){-pct.value, NAN, NAN, NAN};
    return (Estimate){-pct.value, -pct.high, -pct.low, pct.half_width};
}

/* The larger of the two sides' total / divisor. */
static double larger_share(const Pairing *pairing, const char *total, const char *divisor)
{
    return fmax(pairing_sum(pairing, BASE, total) / pairing_sum(pairing, BASE, divisor),
                pairing_sum(pairing, NEW, total) / pairing_sum(pairing, NEW, divisor));
}

static void check_rounds(const Pairing *pairing, Remarks *remarks)
{
    guint discarded = pairing->discards->len;
    if (discarded > 0)
        remarks_warn(remarks, "%u %s discarded: %s.", discarded,
                     discarded == 1 ? "round was" : "rounds were",
                     (const char *)pairing->discards->pdata[discarded - 1]);
    guint few = pairing->basis == BASIS_COUNTS ? LEAST_COUNTED_ROUNDS : FEW_ROUNDS;
    if (pairing->count < few && (pairing->count > 0 || discarded == 0))
        remarks_warn(remarks, "With %u %s, little can be told. Add more with tpsdiff resume.",
                     pairing->count, pairing->count == 1 ? "round" : "rounds");
    if (pairing->family > 1)
        remarks_note(remarks,
                     "The intervals of the %u verdicts are widened, so that all hold together with "
                     "95%% confidence.",
                     pairing->family);
    if (pairing->unfinished && pairing->spec->gate_pct == 0)
        remarks_note(remarks, "The run stopped short of its limits, so the intervals are the wider "
                              "kind that holds wherever it stops. That needs five rounds or more.");
    else if (pairing->spec->gate_pct > 0 ||
             (pairing->spec->study->adaptive && pairing->interval_kind == INTERVAL_SEQUENTIAL))
        remarks_note(remarks,
                     "The %s looks at the answer after every round, so the intervals "
                     "are the wider kind that allows for that.",
                     pairing->spec->study->adaptive ? "search" : "gate");
    else if (pairing->interval_kind == INTERVAL_SEQUENTIAL)
        remarks_note(remarks, "Rounds were added after an answer had been seen, so the intervals "
                              "are the wider kind that allows for that.");
    if (pairing_sum_both(pairing, TOTAL_UNSTEADY) > 0.75 * pairing->count)
        remarks_warn(remarks, "The rate was usually still rising when the warm-up had to end. Give "
                              "the rounds more time with -T or --age.");
}

static void check_machine(const Pairing *pairing, Remarks *remarks)
{
    const Dict *facts = pairing->rounds[0].round->facts;
    if (dict_get(facts, FACT_PLACEMENT_REASON) && dict_get(facts, FACT_SERVER_CPUS))
        remarks_note(remarks, "The servers had CPUs %s, more than one for each client, because %s.",
                     dict_get(facts, FACT_SERVER_CPUS), dict_get(facts, FACT_PLACEMENT_REASON));
    double others = pairing_sum(pairing, BASE, TOTAL_OTHER_LOAD) / pairing->count;
    double stolen = pairing_sum(pairing, BASE, TOTAL_STOLEN) / pairing->count;
    if (others > TOLERATED_OTHER_LOAD)
        remarks_warn(remarks,
                     "The machine was busy: other programs used about %.0f%% of its CPU time. That "
                     "widens the intervals, and can change what a patch costs.",
                     100 * others);
    if (stolen > TOLERATED_STOLEN)
        remarks_warn(remarks,
                     "The hypervisor withheld about %.0f%% of the machine's CPU time, which widens "
                     "the intervals.",
                     100 * stolen);
}

static void check_transactions(const Pairing *pairing, Remarks *remarks)
{
    const Workload *workload = &pairing->cells[BASE]->workload;
    if (pairing_sum_both(pairing, TOTAL_FAILED) > 0)
        remarks_warn(remarks,
                     "%.0f transactions failed on the base side and %.0f on the new. Their time "
                     "counts, but they do not; --max-tries retries them.",
                     pairing_sum(pairing, BASE, TOTAL_FAILED),
                     pairing_sum(pairing, NEW, TOTAL_FAILED));
    if (pairing->has_client_figures)
        remarks_note(remarks, "The transactions and their speed are the command's own figures. "
                              "With >/dev/null after it, each run is timed instead.");
    double slowest = 1 / larger_share(pairing, TOTAL_SECONDS, TOTAL_TRANSACTIONS);
    double chance = 3 / sqrt(pairing_sum_both(pairing, TOTAL_TRANSACTIONS) / SIDES);
    if (slowest < workload->rate * (0.98 - chance))
        remarks_warn(remarks,
                     "One side managed only %.0f of the %g transactions a second, so its latency "
                     "says little. Lower -R.",
                     slowest, workload->rate);
    for (guint i = 0; i < pairing->count; i++) {
        const char *base = dict_get(pairing->rounds[i].runs[BASE]->facts, FACT_ROWS_DIGEST);
        const char *new = dict_get(pairing->rounds[i].runs[NEW]->facts, FACT_ROWS_DIGEST);
        if (base && new && !g_str_equal(base, new)) {
            remarks_warn(remarks, "The same read-only transactions returned different rows on the "
                                  "two sides. They may not be doing the same work.");
            break;
        }
    }
}

static void check_warnings(const Pairing *pairing, Remarks *remarks)
{
    for (Side side = BASE; side < SIDES; side++) {
        const char *first = NULL;
        for (guint i = 0; i < pairing->count && !first; i++)
            first = dict_get(pairing->rounds[i].runs[side]->facts, FACT_FIRST_WARNING);
        double count = pairing_sum(pairing, side, TOTAL_LOGGED_WARNINGS);
        if (first && count > 0)
            remarks_warn(remarks, "The %s server logged %.0f %s in %.0f %s. The first: %s",
                         side == BASE ? "base" : "new", count, count == 1 ? "warning" : "warnings",
                         pairing_sum(pairing, side, TOTAL_LOAD_TRANSACTIONS),
                         work_counts_runs(pairing) ? "runs" : "transactions", first);
    }
}

static void check_driver(const Pairing *pairing, Remarks *remarks)
{
    const Workload *workload = &pairing->cells[BASE]->workload;
    const char *threads = dict_get(pairing->rounds[0].round->facts, FACT_DRIVER_THREADS);
    if (workload->command || !threads)
        return;
    double busy = larger_share(pairing, TOTAL_DRIVER_CPU, TOTAL_SECONDS) / g_strtod(threads, NULL);
    bool shared = pairing_has_fact(pairing, FACT_SHARED_CPUS, "yes");
    if (busy > (shared ? 0.5 : 0.85))
        remarks_warn(remarks,
                     "The driver is the bottleneck: it was busy %.0f%% of the time, which hides "
                     "changes in the server. Give it more CPUs with -j and --client-cpus.",
                     100 * busy);
}

static void check_slices(const Pairing *pairing, Remarks *remarks)
{
    const Workload *workload = &pairing->cells[BASE]->workload;
    bool sliced = pairing_has_fact(pairing, FACT_MODE, mode_names[MODE_SLICED]);
    double idle = 0;
    for (Side side = BASE; side < SIDES; side++)
        idle = fmax(idle, pairing_sum(pairing, side, TOTAL_IDLE) /
                              pairing_sum(pairing, side, TOTAL_SECONDS) /
                              pairing_clients(pairing, side));
    if (workload->rate == 0 && idle > 0.03)
        remarks_warn(remarks,
                     "Clients were idle for %.0f%% of the time, as they finished one by one, and "
                     "that can hide contention. Use %s.",
                     100 * idle, sliced ? "--mode serial" : "longer rounds, with -T");
    double resting = larger_share(pairing, TOTAL_RESTING_CPU, TOTAL_SERVER_CPU);
    if (sliced && resting > TOLERATED_RESTING_CPU)
        remarks_warn(remarks,
                     "A server used %.0f%% more CPU while it rested, at the other's expense. "
                     "Confirm with --mode serial.",
                     100 * resting);
    double resting_mb = larger_share(pairing, TOTAL_RESTING_IO, TOTAL_SECONDS) / 1e6;
    const char *fsync = dict_get(pairing->rounds[0].runs[BASE]->facts, PREFIX_SETTING "fsync");
    if (sliced && resting_mb > TOLERATED_RESTING_MB && g_strcmp0(fsync, "off") != 0)
        remarks_warn(remarks,
                     "A server wrote %.0f MB/s while it rested, at the other's expense. Confirm "
                     "with --mode serial.",
                     resting_mb);
}

static void check_step(const Pairing *pairing, Remarks *remarks)
{
    double ms = 1e3 * pairing_sum_both(pairing, TOTAL_SECONDS) / (SIDES * pairing->count);
    if (ms < BRIEF_STEP_MS)
        remarks_warn(remarks,
                     "The step takes under %d ms a round, so its profile has few samples. If it "
                     "can be repeated, give it seconds: or times:.",
                     BRIEF_STEP_MS);
}

static void check_replica(const Pairing *pairing, Remarks *remarks)
{
    const Dict *facts = pairing->rounds[0].round->facts;
    if (g_strcmp0(dict_get(facts, FACT_REPLICA_CPUS), dict_get(facts, FACT_SERVER_CPUS)) == 0)
        remarks_warn(remarks, "No CPU was left for the replicas, so they took time from the "
                              "primaries. Leave one out of --server-cpus.");
    double ms = 1e3 * pairing_sum_both(pairing, TOTAL_SECONDS) / (SIDES * pairing->count);
    if (pairing->part == PART_BACKLOG && ms < BRIEF_STEP_MS)
        remarks_warn(remarks,
                     "A backlog is applied in under %d ms, so its profile has few samples. Longer "
                     "rounds or steps make it larger.",
                     BRIEF_STEP_MS);
}

static void check_cold_writes(const Pairing *pairing, Remarks *remarks)
{
    if (!run_wrote(pairing->rounds[0].runs[BASE]))
        return;
    double image_bytes = PAGE_BYTES * pairing_sum(pairing, BASE, PREFIX_COUNTER "wal_fpi");
    if (image_bytes > 0.5 * pairing_sum(pairing, BASE, PREFIX_COUNTER "wal_bytes"))
        remarks_note(remarks, "Each round starts just after a checkpoint, and most of its WAL was "
                              "full-page images.");
    double checkpoints = pairing_sum_both(pairing, PREFIX_COUNTER "checkpoints");
    double autovacuums = pairing_sum_both(pairing, PREFIX_COUNTER "autovacuums");
    if (checkpoints > 0 && autovacuums > 0)
        remarks_note(remarks,
                     "The two sides' rounds covered %.0f checkpoints and %.0f autovacuums.",
                     checkpoints, autovacuums);
    else
        remarks_warn(
            remarks,
            "The workload writes, but the rounds covered %.0f checkpoints and %.0f "
            "autovacuums, so costs that come later are missed. --start settled covers them.",
            checkpoints, autovacuums);
}

static void check_age(const Pairing *pairing, const Comparison *comparison, Remarks *remarks)
{
    if (pairing_sum_both(pairing, TOTAL_UNSETTLED) > 0)
        remarks_warn(remarks,
                     "The servers' reads, page faults or full-page images were still falling after "
                     "%.0f s of settling. Give them longer with --age.",
                     comparison->life.settling_seconds);
    if (pairing_sum_both(pairing, TOTAL_KEPT_DATA) > 0)
        remarks_note(remarks,
                     "Each side kept its tables from round to round, so they are older than "
                     "its server, and the intervals do not cover where they lie on disk.");
    if (comparison->drift.status == DRIFT_SUSPECTED)
        remarks_warn(remarks, "The change seemed to move with the servers' age, and no second long "
                              "round has checked that. A larger --max-time makes room for one.");
}

static void check_sampling(const Pairing *pairing, const DataQuality *quality, Remarks *remarks)
{
    const char *refusal = dict_get(pairing->rounds[0].round->facts, FACT_SAMPLING_REFUSED);
    if (refusal)
        remarks_warn(remarks, "There is no profile: %s", refusal);
    if (pairing_has_fact(pairing, FACT_SAMPLING, SAMPLING_USER_ONLY))
        remarks_note(remarks, "Only user mode could be sampled, so the kernel is one row. For its "
                              "functions: sudo sysctl kernel.perf_event_paranoid=0");
    if (quality->lost_samples * 100 > quality->samples)
        remarks_warn(remarks, "Over 1%% of the samples were lost, which can skew the profile.");
    if (pairing_sum_both(pairing, TOTAL_THROTTLED) > 0)
        remarks_warn(remarks, "The kernel throttled the sampling, which can skew the profile.");
    double truncated = pairing_sum_both(pairing, TOTAL_TRUNCATED_STACKS) / (double)quality->samples;
    if (truncated > 0.05)
        remarks_note(remarks,
                     "%.0f%% of the stacks could not be followed to their root, so totals near the "
                     "root are too low.",
                     100 * truncated);
}

static void check_answer(const Pairing *pairing, const Comparison *comparison, Remarks *remarks)
{
    if (verdict_metric_is_unseen(pairing))
        remarks_warn(
            remarks,
            "Neither side had any \"%s\". --metric takes tps, cpu, memory, a percentile, a "
            "counter, a wait event or a function that the workload runs.",
            pairing->spec->metric);
    Estimate unexplained = comparison->budget.parts[BUDGET_UNEXPLAINED];
    if (comparison->budget.known && estimate_excludes_zero(unexplained) &&
        fabs(unexplained.value) > MAX(1, 0.25 * fabs(comparison_tps(comparison).pct.value)))
        remarks_warn(remarks, "%.1f points of the change are not explained by any measured part.",
                     fabs(unexplained.value));
    const CellRun *const *runs = pairing->rounds[0].runs;
    bool varied = true;
    for (Side side = BASE; side < SIDES; side++)
        varied &=
            g_strcmp0(dict_get(runs[side]->facts, FACT_LAYOUT), layouts_names[LAYOUTS_VARIED]) == 0;
    if (!varied && !g_str_equal(runs[BASE]->build->id, runs[NEW]->build->id))
        remarks_note(remarks,
                     "The code layout was fixed, as it is in prebuilt binaries. Layout alone can "
                     "move tps by about 1%% and single functions by more, and the intervals do not "
                     "cover that.");
}

void quality_find(const Pairing *pairing, Comparison *comparison, Remarks *remarks)
{
    comparison->quality = (DataQuality){
        .samples = pairing->basis == BASIS_COUNTS ? 0 : count_samples(pairing),
        .lost_samples = count_of(pairing, TOTAL_LOST_SAMPLES),
        .failed_transactions = count_of(pairing, TOTAL_FAILED),
        .retried_transactions = count_of(pairing, TOTAL_RETRIED),
        .skipped_transactions = count_of(pairing, TOTAL_SKIPPED),
        .late_transactions = count_of(pairing, TOTAL_LATE),
        .discarded_rounds = (int)pairing->discards->len,
        .sampling_overhead_pct = sampling_overhead(pairing),
    };
    if (pairing->unpaired) {
        check_transactions(pairing, remarks);
        check_sampling(pairing, &comparison->quality, remarks);
        return;
    }
    check_rounds(pairing, remarks);
    if (pairing->count == 0)
        return;
    if (pairing->basis != BASIS_COUNTS)
        check_machine(pairing, remarks);
    check_transactions(pairing, remarks);
    check_warnings(pairing, remarks);
    if (pairing->basis == BASIS_COUNTS)
        return;
    if (pairing->part == PART_PRIMARY)
        check_driver(pairing, remarks);
    if (pairing->part != PART_PRIMARY) {
        check_replica(pairing, remarks);
    } else if (step_at(&pairing->cells[BASE]->workload, pairing->steps[BASE])) {
        check_step(pairing, remarks);
    } else {
        check_slices(pairing, remarks);
        if (comparison->life.settled)
            check_age(pairing, comparison, remarks);
        else
            check_cold_writes(pairing, remarks);
    }
    check_sampling(pairing, &comparison->quality, remarks);
    check_answer(pairing, comparison, remarks);
}

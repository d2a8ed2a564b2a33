/* The runs in other tools' files: the clients' output, and profiles. */
#include "analyzer/diff/runs.h"
#include "analyzer/diff/traits.h"
#include "model/observed/names.h"

#include <math.h>

#define IDLE_COMMAND "swapper"
/* Samples that span less than this say little of how long perf ran. */
#define LEAST_WINDOW_SECONDS 1

static DiffRun *add_diff_run(Arena *arena, const DiffFile *file, GPtrArray *runs)
{
    Machine *machine = arena_make(arena, Machine);
    machine->facts = file->imported->facts;
    BuildRecord *build = arena_make(arena, BuildRecord);
    *build = (BuildRecord){.id = "", .facts = dict_new(arena)};
    Round *round = arena_keep(arena, round_new(0, machine), (GDestroyNotify)round_free);
    CellRun *stored = round_add_run(round, 0, build);
    Span *span = round_add_span(round, stored, 0);
    const char *host = dict_get(machine->facts, "host");

    DiffRun *run = arena_make(arena, DiffRun);
    *run = (DiffRun){.lone = {round, stored, span},
                     .span = span,
                     .file = file,
                     .traits = dict_new(arena),
                     .machine = host ? host : ""};
    g_ptr_array_add(runs, run);
    return run;
}

static void add_if_known(Span *span, const char *total, double value)
{
    if (isfinite(value))
        span_add(span, total, value);
}

/* The duration that pgbench's own tps implies, since that tps is taken as exact. */
static double seconds_of(const ImportedRun *pgbench)
{
    return pgbench->transactions > 0 ? pgbench->transactions / pgbench->tps : pgbench->seconds;
}

/* `seconds` is how much of the run to count. Where that is unknown, only rates are of use. */
static void add_load(Span *span, const ImportedRun *pgbench, double seconds)
{
    double transactions = pgbench->tps * (seconds > 0 ? seconds : 1);
    span_add(span, TOTAL_TRANSACTIONS, transactions);
    span_add(span, TOTAL_SECONDS, transactions / pgbench->tps);
    if (seconds > 0) {
        span_add(span, TOTAL_SAMPLED_TRANSACTIONS, transactions);
        span_add(span, TOTAL_LOAD_TRANSACTIONS, transactions);
        span_add(span, TOTAL_LOAD_SECONDS, seconds);
    }
    add_if_known(span, TOTAL_LATENCY, transactions * pgbench->latency_ms / 1e3);
    add_if_known(span, TOTAL_FAILED, pgbench->failed);
    add_if_known(span, TOTAL_RETRIED, pgbench->retried);
    add_if_known(span, TOTAL_SKIPPED, pgbench->skipped);
    add_if_known(span, TOTAL_LATE, pgbench->late);
    if (!pgbench->log)
        return;
    add_if_known(span, TOTAL_LATENCY_MAX, pgbench->log->max_latency_ms / 1e3);
    for (guint i = 0; pgbench->log->histogram && i < pgbench->log->histogram->len; i++) {
        double count = g_array_index(pgbench->log->histogram, double, i) * transactions /
                       pgbench->transactions;
        g_array_append_val(span_series(span, SERIES_LATENCY), count);
    }
}

static void describe_run(Dict *traits, const ImportedRun *pgbench)
{
    if (pgbench->program != CLIENT_PGBENCH)
        dict_set(traits, TRAIT_PROGRAM,
                 pgbench->program == CLIENT_PSQL ? PROGRAM_PSQL : "sysbench");
    if (pgbench->labelled)
        dict_set(traits, TRAIT_LABEL, pgbench->heading);
    if (pgbench->script)
        dict_set(traits, LEVEL_SCRIPT, pgbench->script);
    if (pgbench->query_mode)
        dict_set(traits, LEVEL_QUERY_MODE, pgbench->query_mode);
    traits_set_number(traits, LEVEL_CLIENTS, pgbench->clients);
    traits_set_number(traits, TRAIT_THREADS, pgbench->threads);
    traits_set_number(traits, TRAIT_SCALE, pgbench->scale);
    traits_set_number(traits, TRAIT_LATENCY_LIMIT, pgbench->latency_limit_ms);
    if (pgbench->rate_limited)
        dict_set(traits, LEVEL_RATE, RATE_FIXED);
    if (pgbench->reconnects)
        dict_set(traits, LEVEL_RECONNECT, "yes");
}

static const char *reason_to_set_aside(const ImportedRun *pgbench)
{
    if (pgbench->aborted)
        return pgbench->aborted;
    return isnormal(pgbench->tps) && pgbench->tps > 0 ? NULL : "it gives no tps";
}

static void add_runs(Arena *arena, const DiffFile *file, GPtrArray *runs)
{
    const GPtrArray *pgbench_runs = file->imported->runs;
    guint sound = 0;
    foreach_ptr (const ImportedRun, pgbench, pgbench_runs)
        sound += !reason_to_set_aside(pgbench);
    foreach_ptr (const ImportedRun, pgbench, pgbench_runs) {
        DiffRun *run = add_diff_run(arena, file, runs);
        run->pgbench = pgbench;
        run->series = sound > 1 ? file : NULL;
        describe_run(run->traits, pgbench);
        if (reason_to_set_aside(pgbench))
            run->aborted = arena_printf(arena, "at line %" G_GINT64_FORMAT ", %s", pgbench->line,
                                        reason_to_set_aside(pgbench));
        else
            add_load(run->span, pgbench, seconds_of(pgbench));
    }
}

static const char *role_of(const char *command)
{
    if (g_str_equal(command, "pgbench"))
        return ROLE_COMMAND;
    return *command && !g_str_equal(command, ROLE_BLOCKED) ? command : "unknown";
}

static void add_unlisted(Arena *arena, Span *span, double weight)
{
    Symbols *symbols = arena_keep(arena, symbols_new(), (GDestroyNotify)symbols_free);
    Frame frame = {.function = symbols_function(
                       symbols, (Function){.object = OBJECT_KERNEL, .name = UNLISTED_FUNCTION})};
    profile_add(span_profile(span, "unknown"),
                symbols_stack(symbols, NULL, symbols_frame(symbols, frame)),
                (SampledCost){0, llround(fmin(weight, 0x1p62))});
}

static void add_profile(Arena *arena, DiffRun *run, const ImportedProfile *profile)
{
    double listed = 0;
    foreach_ptr (const Profile, command, profile->commands) {
        listed += profile_weight(command);
        /* An idle CPU works for no transaction. */
        if (g_str_equal(command->role, IDLE_COMMAND) || profile_weight(command) == 0)
            continue;
        Profile *copy = span_profile(run->span, role_of(command->role));
        GHashTableIter costs;
        g_hash_table_iter_init(&costs, command->stacks);
        for (void *stack, *cost; g_hash_table_iter_next(&costs, &stack, &cost);)
            profile_add(copy, stack, *(const SampledCost *)cost);
    }
    run->profile = profile;
    traits_set_event(run->traits, profile->event, false);
    span_add(run->span, TOTAL_LOST_SAMPLES, (double)profile->lost_samples);
    if (!diff_run_has_profile(run)) {
        run->aborted = "it has no samples of anything but idling";
    } else if (profile->cut_off) {
        span_add(run->span, TOTAL_CUTOFF, profile->cutoff_pct);
        add_unlisted(arena, run->span, fmax(profile->whole - listed, 0));
    }
}

/*
 * Listings pasted one below the other are seldom repeats, so each gets a number among those of its
 * event. The only one of its event gets 0.
 */
static guint listing_number(const GPtrArray *profiles, guint position)
{
    const char *event = list_at(const ImportedProfile, profiles, position)->event;
    guint number = 0;
    guint count = 0;
    foreach_ptr (const ImportedProfile, profile, profiles) {
        count += g_strcmp0(profile->event, event) == 0;
        number = foreach_index(profile) == position ? count : number;
    }
    return count > 1 ? number : 0;
}

void diff_runs_of_import(Arena *arena, const DiffFile *file, GPtrArray *runs)
{
    add_runs(arena, file, runs);
    const GPtrArray *profiles = file->imported->profiles;
    for (guint i = 0; i < profiles->len; i++) {
        DiffRun *run = add_diff_run(arena, file, runs);
        add_profile(arena, run, profiles->pdata[i]);
        traits_set_number(run->traits, TRAIT_LISTING, listing_number(profiles, i));
    }
}

typedef struct {
    double named;  /* PostgreSQL's processes, where they can be told by name */
    double others; /* all the rest but pgbench */
} ProgramWeights;

static ProgramWeights weights_of(const Span *span)
{
    ProgramWeights weights = {0};
    foreach_ptr (const Profile, profile, span->profiles) {
        if (g_str_has_prefix(profile->role, "postgres") || g_str_equal(profile->role, "postmaster"))
            weights.named += profile_weight(profile);
        else if (!g_str_equal(profile->role, ROLE_COMMAND))
            weights.others += profile_weight(profile);
    }
    return weights;
}

static double server_seconds(const Span *span)
{
    ProgramWeights weights = weights_of(span);
    return (weights.named > 0 ? weights.named : weights.others) / 1e9;
}

double diff_run_foreign_share(const DiffRun *run)
{
    if (!run->profile || run->profile->cut_off)
        return 0;
    ProgramWeights weights = weights_of(run->span);
    return weights.named > 0 ? weights.others / (weights.named + weights.others) : 0;
}

void diff_run_join(Arena *arena, DiffRun *profile, const DiffRun *pgbench)
{
    Dict *traits = dict_new(arena);
    dict_set_all(traits, pgbench->traits);
    for (guint i = 0; i < profile->traits->count; i++)
        if (!g_str_equal(profile->traits->items[i].name, TRAIT_COMMAND))
            dict_set(traits, profile->traits->items[i].name, profile->traits->items[i].value);
    profile->traits = traits;
    profile->series = profile->series ? profile->series : pgbench->series;
    profile->pgbench = pgbench->pgbench;
    if (pgbench->aborted) {
        profile->aborted = arena_printf(arena, "in %s %s", pgbench->file->name, pgbench->aborted);
        return;
    }

    Span *span = profile->span;
    double watched = profile->profile ? profile->profile->seconds : span_value(span, TOTAL_SECONDS);
    profile->window_assumed = profile->profile && !(watched >= LEAST_WINDOW_SECONDS);
    double window = fmin(seconds_of(pgbench->pgbench), profile->window_assumed ? NAN : watched);
    static const char *const replaced[] = {TOTAL_SECONDS, TOTAL_LOAD_SECONDS, TOTAL_FAILED};
    for (size_t i = 0; i < G_N_ELEMENTS(replaced); i++)
        g_hash_table_remove(span->values, replaced[i]);
    add_load(span, pgbench->pgbench, window);
    if (window > 0 && profile->profile && profile->profile->unit == WEIGHT_NANOSECONDS)
        span_add(span, TOTAL_SERVER_CPU, server_seconds(span));
}

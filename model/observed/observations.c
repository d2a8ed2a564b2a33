#include "model/observed/observations.h"

#include "model/observed/names.h"

#include <math.h>

Observations *observations_new(void)
{
    Arena *arena = arena_new();
    Observations *observations = arena_make(arena, Observations);
    observations->arena = arena;
    observations->symbols = arena_keep(arena, symbols_new(), (GDestroyNotify)symbols_free);
    observations->rounds = arena_list(arena);
    g_ptr_array_set_free_func(observations->rounds, (GDestroyNotify)round_free);
    return observations;
}

void observations_free(Observations *observations)
{
    if (observations)
        arena_free(observations->arena);
}

Round *round_new(int number, const Machine *machine)
{
    Arena *arena = arena_new();
    Round *round = arena_make(arena, Round);
    *round = (Round){.arena = arena, .number = number, .machine = machine};
    round->facts = dict_new(arena);
    round->runs = arena_list(arena);
    round->excerpts = arena_list(arena);
    round->hunks = arena_list(arena);
    return round;
}

void round_free(Round *round)
{
    if (round)
        arena_free(round->arena);
}

CellRun *round_add_run(Round *round, guint cell, const BuildRecord *build)
{
    CellRun *run = arena_make(round->arena, CellRun);
    *run = (CellRun){.cell = cell, .build = build, .spans = arena_list(round->arena)};
    run->facts = dict_new(round->arena);
    run->plans = dict_new(round->arena);
    g_ptr_array_add(round->runs, run);
    return run;
}

Span *run_find_span(const CellRun *run, int step)
{
    foreach_ptr (Span, span, run->spans)
        if (span->step == step)
            return span;
    return NULL;
}

bool run_wrote(const CellRun *run)
{
    return g_strcmp0(dict_get(run->facts, FACT_WRITES), "yes") == 0;
}

const CellRun *round_find_run(const Round *round, guint cell)
{
    foreach_ptr (const CellRun, run, round->runs)
        if (run->cell == cell)
            return run;
    return NULL;
}

static int cell_number(const char *text)
{
    gint64 cell;
    return text && g_ascii_string_to_signed(text, 10, 0, G_MAXINT, &cell, NULL) ? (int)cell : -1;
}

int round_failed_cell(const Round *round)
{
    return cell_number(dict_get(round->facts, FACT_FAILED_CELL));
}

bool round_failure_is_transient(const Round *round)
{
    return dict_get(round->facts, FACT_TRANSIENT) != NULL;
}

bool round_is_counted(const Round *round)
{
    return g_strcmp0(dict_get(round->facts, FACT_MODE), MODE_COUNTED) == 0;
}

double round_number_fact(const Round *round, const char *name)
{
    const char *text = dict_get(round->facts, name);
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

bool span_is_old_age(const Round *round, const Span *span)
{
    return span->step == STEP_OLD_AGE && dict_get(round->facts, FACT_OLD_AGE_SECONDS);
}

void round_note_job_cut_short(Round *round, const char *state)
{
    const char *earlier = dict_get(round->facts, FACT_JOBS_CUT_SHORT);
    dict_printf(round->facts, FACT_JOBS_CUT_SHORT, "%s%s%s", earlier ? earlier : "",
                earlier ? " " : "", state);
}

double round_total(const Round *round, const char *name)
{
    double total = 0;
    foreach_ptr (const CellRun, run, round->runs)
        foreach_ptr (const Span, span, run->spans)
            total += span_value_or_zero(span, name);
    return total;
}

int fact_installed_cell(DictEntry fact)
{
    return g_str_has_prefix(fact.name, PREFIX_INSTALL)
               ? cell_number(fact.name + strlen(PREFIX_INSTALL))
               : -1;
}

static void profile_free(void *object)
{
    Profile *profile = object;
    g_hash_table_unref(profile->self);
    g_hash_table_unref(profile->stacks);
    g_free(profile);
}

static void span_free(void *object)
{
    Span *span = object;
    g_hash_table_unref(span->values);
    g_hash_table_unref(span->series);
    g_ptr_array_unref(span->profiles);
    g_free(span);
}

Span *span_new(Arena *arena, int step)
{
    Span *span = arena_keep(arena, g_new0(Span, 1), span_free);
    span->step = step;
    span->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    span->series =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    span->profiles = g_ptr_array_new_with_free_func(profile_free);
    return span;
}

Span *round_add_span(Round *round, CellRun *run, int step)
{
    Span *span = span_new(round->arena, step);
    g_ptr_array_add(run->spans, span);
    return span;
}

void span_add(Span *span, const char *name, double amount)
{
    double *value = g_hash_table_lookup(span->values, name);
    if (!value) {
        value = g_new0(double, 1);
        g_hash_table_insert(span->values, (void *)g_intern_string(name), value);
    }
    *value += amount;
}

void span_raise(Span *span, const char *name, double level)
{
    span_add(span, name, fmax(0, level - span_value_or_zero(span, name)));
}

void span_remove(Span *span, const char *name)
{
    g_hash_table_remove(span->values, name);
}

double span_value(const Span *span, const char *name)
{
    const double *value = g_hash_table_lookup(span->values, name);
    return value ? *value : NAN;
}

double span_value_or_zero(const Span *span, const char *name)
{
    const double *value = g_hash_table_lookup(span->values, name);
    return value ? *value : 0;
}

GArray *span_series(Span *span, const char *name)
{
    GArray *series = g_hash_table_lookup(span->series, name);
    if (!series) {
        series = g_array_new(FALSE, TRUE, sizeof(double));
        g_hash_table_insert(span->series, (void *)g_intern_string(name), series);
    }
    return series;
}

double span_sampling_cost(const Span *span)
{
    double sampled =
        span_value(span, TOTAL_SAMPLED_TRANSACTIONS) / span_value(span, TOTAL_SAMPLED_SECONDS);
    double unsampled =
        span_value(span, TOTAL_UNSAMPLED_TRANSACTIONS) / span_value(span, TOTAL_UNSAMPLED_SECONDS);
    double stored = span_value(span, TOTAL_SAMPLING_COST);
    return isnan(stored) ? 1 - sampled / unsampled : stored;
}

const GArray *span_series_or_empty(const Span *span, const char *name)
{
    static const GArray empty = {0};
    const GArray *series = g_hash_table_lookup(span->series, name);
    return series ? series : &empty;
}

Profile *span_profile(Span *span, const char *role)
{
    foreach_ptr (Profile, profile, span->profiles)
        if (g_str_equal(profile->role, role))
            return profile;
    Profile *profile = g_new(Profile, 1);
    profile->role = g_intern_string(role);
    profile->self = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    profile->stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_ptr_array_add(span->profiles, profile);
    return profile;
}

void costs_add(GHashTable *costs, const void *what, SampledCost cost)
{
    SampledCost *total = g_hash_table_lookup(costs, what);
    if (!total) {
        total = g_new0(SampledCost, 1);
        g_hash_table_insert(costs, (void *)what, total);
    }
    total->samples += cost.samples;
    total->weight += cost.weight;
}

void profile_add(Profile *profile, const Stack *stack, SampledCost cost)
{
    costs_add(profile->stacks, stack, cost);
    costs_add(profile->self, stack_physical(stack)->frame->function, cost);
}

static int by_key(const void *first, const void *second)
{
    const CostEntry *a = first;
    const CostEntry *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

GArray *costs_in_order(GHashTable *costs)
{
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(CostEntry), g_hash_table_size(costs));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, costs);
    for (void *what, *cost; g_hash_table_iter_next(&iterator, &what, &cost);) {
        /* Functions and stacks both begin with their key. */
        CostEntry entry = {*(const Key *)what, what, *(const SampledCost *)cost};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, by_key);
    return entries;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *span_names(const Span *span, const char *prefix)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, span->values);
    for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);)
        if (g_str_has_prefix(name, prefix))
            g_ptr_array_add(names, name);
    g_ptr_array_sort(names, by_name);
    return names;
}

void span_collect_stacks(const Span *span, GHashTable *stacks)
{
    foreach_ptr (const Profile, profile, span->profiles) {
        GHashTableIter sampled;
        g_hash_table_iter_init(&sampled, profile->stacks);
        for (const Stack *stack; g_hash_table_iter_next(&sampled, (void **)&stack, NULL);)
            while (stack && g_hash_table_add(stacks, (void *)stack))
                stack = stack->caller;
    }
}

double profile_weight(const Profile *profile)
{
    g_autoptr(GArray) entries = costs_in_order(profile->self);
    double weight = 0;
    foreach_item (CostEntry, entry, entries)
        weight += (double)entry->cost.weight;
    return weight;
}

bool profile_is_server_cpu(const Profile *profile)
{
    return !g_str_equal(profile->role, ROLE_CLIENT) && !g_str_equal(profile->role, ROLE_BLOCKED) &&
           !g_str_equal(profile->role, ROLE_COMMAND) && !g_str_equal(profile->role, ROLE_CALLS);
}

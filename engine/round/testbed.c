#include "engine/round/testbed.h"

#include "analyzer/stats/statistics.h"
#include "collector/sampler/sample_rate.h"
#include "collector/server/data/load.h"
#include "collector/server/settings.h"
#include "collector/workload/driver/libpq.h"
#include "model/observed/names.h"
#include "model/replica.h"

#include <math.h>

#define LARGE_TEMPLATE_BYTES (G_GINT64_CONSTANT(256) << 20)

typedef struct {
    const PreparedCell *made_for;
    DataDirectory *data;
} CleanCopy;

/* If the cells' client libraries are the same, the libpq that this process loaded serves all. */
static bool client_libraries_differ(const GPtrArray *cells)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    foreach_ptr (const PreparedCell, cell, cells) {
        char *path = libpq_path(cell->install);
        if (g_hash_table_add(paths, path))
            g_hash_table_add(digests, libpq_digest(path));
    }
    return g_hash_table_size(digests) > 1;
}

static bool has_replica(const Testbed *testbed)
{
    foreach_ptr (const PreparedCell, prepared, testbed->cells)
        if (cell_has_part(prepared->cell, PART_LIVE))
            return true;
    return false;
}

static void start_sampler(Arena *arena, Testbed *testbed, bool has_command, Symbols *symbols)
{
    SamplerOptions options = {
        .measured = testbed->placement.server,
        .spare = testbed->placement.spare,
        .faults =
            cell_settles(testbed->spec, list_at(const PreparedCell, testbed->cells, 0)->cell)};
    if (has_command || testbed->own_libpq)
        CPU_OR(&options.measured, &testbed->placement.server, &testbed->placement.client);
    cpu_set_t counted = options.measured;
    if (has_replica(testbed))
        CPU_OR(&options.measured, &options.measured, &testbed->placement.replica);
    g_autoptr(GError) error = NULL;
    testbed->sampler = sampler_new(&options, symbols, &error);
    if (!testbed->sampler) {
        testbed->refusal =
            arena_keep(arena, g_strjoin(". ", error->message, error_hint(error), NULL), g_free);
        g_warning("no profiles: %s", testbed->refusal);
        return;
    }
    arena_keep(arena, testbed->sampler, (GDestroyNotify)sampler_free);
    testbed->sampling = sampler_traits(testbed->sampler)->cpu_wide ? SAMPLE_MOSTLY : SAMPLE_APART;
    testbed->hardware =
        arena_keep(arena, cpu_counters_new(&counted), (GDestroyNotify)cpu_counters_free);
}

static void clean_copy_clear(void *copy)
{
    data_free(((CleanCopy *)copy)->data);
}

static void cell_state_clear(void *state)
{
    data_free(((CellState *)state)->data);
    round_layout_free(((CellState *)state)->next_layout);
}

Testbed *testbed_new(Arena *arena, const Cache *cache, const Spec *spec, const GPtrArray *group,
                     const PreparedCell *all, Symbols *symbols)
{
    Testbed *testbed = arena_make(arena, Testbed);
    const PreparedCell *first = &all[list_at(const Cell, group, 0)->index];
    *testbed =
        (Testbed){.cache = cache,
                  .spec = spec,
                  .cells = arena_list(arena),
                  .states = g_array_set_size(arena_array(arena, sizeof(CellState)), group->len),
                  .placement = first->placement,
                  .sampling_costs = arena_array(arena, sizeof(double)),
                  .clean_copies = arena_array(arena, sizeof(CleanCopy))};
    g_array_set_clear_func(testbed->clean_copies, clean_copy_clear);
    g_array_set_clear_func(testbed->states, cell_state_clear);
    bool has_command = false;
    foreach_ptr (const Cell, cell, group) {
        const PreparedCell *prepared = &all[cell->index];
        g_ptr_array_add(testbed->cells, (void *)prepared);
        testbed->placement.threads = MAX(testbed->placement.threads, prepared->placement.threads);
        has_command |= prepared->cell->workload.command != NULL;
    }
    testbed->own_libpq = client_libraries_differ(testbed->cells);
    testbed->all_cpus = placement_cpus(&testbed->placement);
    testbed->tallier = arena_keep(arena, tallier_new(symbols), (GDestroyNotify)tallier_free);
    if (spec->counting != COUNT_ONLY)
        start_sampler(arena, testbed, has_command, symbols);
    return testbed;
}

void testbed_describe(const Testbed *testbed, Dict *facts)
{
    const Placement *placement = &testbed->placement;
    g_autofree char *server = cpu_list_text(&placement->server);
    g_autofree char *client = cpu_list_text(&placement->client);
    cpu_set_t both;
    CPU_AND(&both, &placement->server, &placement->client);
    dict_set(facts, FACT_SERVER_CPUS, server);
    dict_set(facts, FACT_CLIENT_CPUS, client);
    g_autofree char *replica = cpu_list_text(&placement->replica);
    if (has_replica(testbed))
        dict_set(facts, FACT_REPLICA_CPUS, replica);
    dict_set(facts, FACT_SHARED_CPUS, CPU_COUNT(&both) > 0 ? "yes" : "no");
    if (CPU_COUNT(&placement->server) == 1 && CPU_EQUAL(&placement->server, &placement->client))
        dict_set(facts, FACT_ONE_CPU, "yes");
    dict_printf(facts, FACT_DRIVER_THREADS, "%d", placement->threads);
    if (!testbed->sampler) {
        dict_set(facts, FACT_SAMPLING, SAMPLING_NONE);
        dict_set(facts, FACT_SAMPLING_REFUSED, testbed->refusal);
        return;
    }
    sampler_describe(testbed->sampler, facts);
}

static bool can_share_copy(const PreparedCell *a, const PreparedCell *b)
{
    return a->template == b->template && g_strcmp0(a->cell->data_dir, b->cell->data_dir) == 0 &&
           g_strcmp0(a->cell->wal_dir, b->cell->wal_dir) == 0;
}

CellState *testbed_state(const Testbed *testbed, const PreparedCell *prepared)
{
    guint position = 0;
    g_ptr_array_find(testbed->cells, prepared, &position);
    return &g_array_index(testbed->states, CellState, position);
}

/* Sides take and return copies in the balanced order, so two swap theirs in each pair of rounds. */
static DataDirectory *take_copy(Testbed *testbed, const PreparedCell *prepared, GError **error)
{
    foreach_item (CleanCopy, copy, testbed->clean_copies) {
        if (!can_share_copy(copy->made_for, prepared))
            continue;
        DataDirectory *data = g_steal_pointer(&copy->data);
        g_array_remove_index(testbed->clean_copies, foreach_index(copy));
        return data;
    }
    return data_copy(testbed->cache, prepared->template, prepared->cell, &testbed->placement.server,
                     error);
}

DataDirectory *testbed_take_data(Testbed *testbed, const PreparedCell *prepared, GError **error)
{
    CellState *state = testbed_state(testbed, prepared);
    g_autoptr(DataDirectory) data =
        state->data ? g_steal_pointer(&state->data) : take_copy(testbed, prepared, error);
    if (data && prepared->refresh == REFRESH_STATISTICS &&
        !load_statistics_anew(testbed->cache, prepared->install, prepared->cell, data,
                              &testbed->placement.server, error))
        return NULL;
    return g_steal_pointer(&data);
}

/* The first rate comes from what a sample costs a loop, which has no caches to lose. */
void testbed_review_sampling(Testbed *testbed, const Round *round)
{
    GArray *costs = testbed->sampling_costs;
    double cost = 0;
    foreach_ptr (const CellRun, run, round->runs)
        cost +=
            run->spans->len > 0 ? span_sampling_cost(run->spans->pdata[0]) / round->runs->len : NAN;
    if (testbed->sampling != SAMPLE_MOSTLY || !isfinite(cost))
        return;
    g_array_append_val(costs, cost);
    Estimate seen = mean_interval(mean_of((double *)costs->data, costs->len), INTERVAL_FIXED);
    if (!(seen.low > SAMPLING_OVERHEAD))
        return;
    sampler_limit_cost(testbed->sampler, seen.value);
    g_array_set_size(costs, 0);
}

void testbed_even_out_data(Testbed *testbed)
{
    bool any_keeps = false;
    bool all_have = true;
    foreach_item (const CellState, state, testbed->states) {
        any_keeps |= state->keeps_data;
        all_have &= state->data || !state->may_keep_data;
    }
    foreach_item (CellState, state, testbed->states) {
        state->keeps_data = any_keeps && state->may_keep_data;
        if (!all_have)
            g_clear_pointer(&state->data, data_free);
    }
}

bool testbed_has_large_data(const PreparedCell *prepared)
{
    return prepared->template->bytes >= LARGE_TEMPLATE_BYTES && prepared->refresh != REFRESH_DATA;
}

/*
 * A side that kept a copy would keep its physical pages too, so small data is copied anew unless a
 * settled server never reads it.
 */
bool testbed_reuses_data(const Testbed *testbed, const PreparedCell *prepared)
{
    bool fits_buffers =
        (double)prepared->template->bytes <= settings_buffer_bytes(prepared->cell->settings);
    return testbed_has_large_data(prepared) || (fits_buffers && prepared->refresh != REFRESH_DATA &&
                                                cell_settles(testbed->spec, prepared->cell));
}

void testbed_return_data(Testbed *testbed, const PreparedCell *prepared, DataDirectory *data)
{
    g_array_append_vals(testbed->clean_copies, &(CleanCopy){prepared, data}, 1);
}

#include "model/equality.h"

#include "model/step.h"

#include <string.h>

static bool texts_are_equal(const char *one, const char *other)
{
    return g_strcmp0(one, other) == 0;
}

static bool lists_are_equal(const GPtrArray *one, const GPtrArray *other, GEqualFunc equal)
{
    for (guint i = 0; i < MIN(one->len, other->len); i++)
        if (!equal(one->pdata[i], other->pdata[i]))
            return false;
    return one->len == other->len;
}

static bool dicts_are_equal(const Dict *one, const Dict *other)
{
    for (guint i = 0; i < one->count; i++)
        if (!texts_are_equal(one->items[i].value, dict_get(other, one->items[i].name)))
            return false;
    return one->count == other->count;
}

static bool contents_are_equal(const Blob *a, const Blob *b)
{
    return a && b ? a->size == b->size && memcmp(a->data, b->data, a->size) == 0 : a == b;
}

static gboolean patches_are_equal(const void *one, const void *other)
{
    const Blob *a = one;
    const Blob *b = other;
    return g_str_equal(a->name, b->name) && contents_are_equal(a, b);
}

static gboolean scripts_are_equal(const void *one, const void *other)
{
    const ScriptSpec *a = one;
    const ScriptSpec *b = other;
    return texts_are_equal(a->builtin, b->builtin) && contents_are_equal(a->file, b->file) &&
           a->weight == b->weight;
}

static gboolean init_files_are_equal(const void *one, const void *other)
{
    return texts_are_equal(((const InitFile *)one)->digest, ((const InitFile *)other)->digest);
}

static gboolean steps_ask_for_the_same_work(const void *one, const void *other)
{
    const Step *a = one;
    const Step *b = other;
    return a->kind == b->kind && a->times == b->times && a->seconds == b->seconds &&
           a->clients == b->clients && lists_are_equal(a->scripts, b->scripts, scripts_are_equal) &&
           texts_are_equal(a->setup, b->setup) && texts_are_equal(a->command, b->command);
}

static gboolean steps_are_run_alike(const void *one, const void *other)
{
    const Step *a = one;
    const Step *b = other;
    return a->one_transaction == b->one_transaction && a->has_protocol == b->has_protocol &&
           a->protocol == b->protocol && a->stopped == b->stopped;
}

static bool datasets_hold_the_same(const Dataset *a, const Dataset *b)
{
    return a->pgbench_tables == b->pgbench_tables && a->scale == b->scale &&
           texts_are_equal(a->command, b->command) &&
           lists_are_equal(a->init, b->init, init_files_are_equal);
}

static bool sources_are_equal(const Source *a, const Source *b)
{
    return a && b ? a->kind == b->kind && texts_are_equal(a->commit, b->commit) &&
                        texts_are_equal(a->path, b->path)
                  : a == b;
}

bool builds_are_equal(const BuildSpec *one, const BuildSpec *other)
{
    return sources_are_equal(&one->source, &other->source) &&
           lists_are_equal(one->patches, other->patches, patches_are_equal) &&
           lists_are_equal(one->cflags, other->cflags, g_str_equal) &&
           lists_are_equal(one->configure, other->configure, g_str_equal) &&
           lists_are_equal(one->extensions, other->extensions, g_str_equal) &&
           texts_are_equal(one->system, other->system) && one->server_only == other->server_only;
}

/* Clients, a rate and the limits on tries decide how many transactions fail or are skipped. */
bool workloads_ask_for_the_same_work(const Workload *one, const Workload *other)
{
    return datasets_hold_the_same(&one->data, &other->data) &&
           lists_are_equal(one->scripts, other->scripts, scripts_are_equal) &&
           lists_are_equal(one->background, other->background, scripts_are_equal) &&
           lists_are_equal(one->steps, other->steps, steps_ask_for_the_same_work) &&
           texts_are_equal(one->command, other->command) &&
           dicts_are_equal(one->variables, other->variables) && one->clients == other->clients &&
           one->rate == other->rate && one->latency_limit_ms == other->latency_limit_ms &&
           one->max_tries == other->max_tries && one->transactions == other->transactions &&
           one->age_seconds == other->age_seconds;
}

static bool workloads_are_equal(const Workload *a, const Workload *b)
{
    return workloads_ask_for_the_same_work(a, b) &&
           lists_are_equal(a->steps, b->steps, steps_are_run_alike) &&
           a->data.fillfactor == b->data.fillfactor && a->data.partitions == b->data.partitions &&
           a->data.partition_method == b->data.partition_method && a->protocol == b->protocol &&
           a->threads == b->threads && a->reconnect == b->reconnect &&
           a->idle_connections == b->idle_connections;
}

static bool replicas_are_equal(const Replica *a, const Replica *b)
{
    if (a->kind == REPLICA_NONE || a->kind != b->kind)
        return a->kind == b->kind;
    return dicts_are_equal(a->settings, b->settings) && sources_are_equal(a->source, b->source) &&
           lists_are_equal(a->patches, b->patches, patches_are_equal) &&
           dicts_are_equal(a->subscription, b->subscription) &&
           lists_are_equal(a->reads, b->reads, scripts_are_equal) && a->clients == b->clients;
}

bool cells_are_run_alike(const Cell *one, const Cell *other)
{
    return replicas_are_equal(&one->replica, &other->replica) &&
           one->transport == other->transport && one->authentication == other->authentication &&
           workloads_are_equal(&one->workload, &other->workload) &&
           lists_are_equal(one->initdb, other->initdb, g_str_equal) &&
           dicts_are_equal(one->settings, other->settings) &&
           dicts_are_equal(one->environment, other->environment) &&
           texts_are_equal(one->data_dir, other->data_dir) &&
           texts_are_equal(one->wal_dir, other->wal_dir);
}

/* The list in `builds` whose cells have this build, or NULL. */
static GPtrArray *cells_with_build(const GPtrArray *builds, const BuildSpec *build)
{
    foreach_ptr (GPtrArray, cells, builds)
        if (builds_are_equal(&list_at(const Cell, cells, 0)->build, build))
            return cells;
    return NULL;
}

GPtrArray *cells_by_build(Arena *arena, const GPtrArray *cells)
{
    GPtrArray *builds = arena_list(arena);
    foreach_ptr (Cell, cell, cells) {
        GPtrArray *alike = cells_with_build(builds, &cell->build);
        if (!alike) {
            alike = arena_list(arena);
            g_ptr_array_add(builds, alike);
        }
        g_ptr_array_add(alike, cell);
    }
    return builds;
}

#include "engine/local/datasets.h"

#include "collector/server/data/data.h"
#include "collector/server/data/template.h"
#include "engine/local/batches.h"
#include "model/study.h"

/* How the outcomes of two loads differ. */
typedef enum { DIFFER_IN_NOTHING, DIFFER_IN_SIZES, DIFFER_IN_ROWS } LoadDifference;

/* What the cells with one key share, for the whole study. */
typedef struct {
    const Template *template; /* NULL until it is needed, and once it is released */
    bool is_duplicate;        /* it repeats another load, for --separate-data */
    bool is_random;           /* it came out otherwise when it was repeated */
    LoadDifference explained; /* the largest difference from other loads known not to be chance */
} TemplateLoad;

static PreparedCell *prepared_at(const Preparation *preparation, const GPtrArray *group,
                                 guint position)
{
    return &preparation->cells[list_at(const Cell, group, position)->index];
}

/* Returns a TemplateLoad for each cell of the group. */
static GPtrArray *loads_of(Preparation *preparation, const GPtrArray *group)
{
    GPtrArray *loads = g_ptr_array_new();
    for (guint i = 0; i < group->len; i++) {
        const PreparedCell *prepared = prepared_at(preparation, group, i);
        g_autofree char *key = template_key(prepared->install, prepared->cell);
        TemplateLoad *load = NULL;
        for (guint copy = 0; !load; copy++) {
            g_autofree char *name = g_strdup_printf("%s %u", key, copy);
            if (!(load = g_hash_table_lookup(preparation->loads, name))) {
                load = arena_make(preparation->arena, TemplateLoad);
                load->is_duplicate = copy > 0;
                g_hash_table_insert(preparation->loads,
                                    (char *)arena_string(preparation->arena, name), load);
            }
            if (preparation->spec->separate_data && g_ptr_array_find(loads, load, NULL))
                load = NULL;
        }
        g_ptr_array_add(loads, load);
    }
    return loads;
}

static void release(const Preparation *preparation, TemplateLoad *load)
{
    template_release(preparation->cache, load->template);
    load->template = NULL;
}

/* A history has more templates than there is room for. Cached ones are looked up again later. */
static void release_earlier(const Preparation *preparation, GPtrArray *wanted)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, preparation->loads);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        TemplateLoad *load = value;
        if (load->template && (load->template->is_cached || !g_ptr_array_find(wanted, load, NULL)))
            release(preparation, load);
    }
}

static const Template *load_anew(Preparation *preparation, const PreparedCell *prepared,
                                 guint32 seed, GError **error)
{
    const Template *template = template_load_anew(preparation->cache, preparation->arena,
                                                  prepared->install, prepared->cell, seed, error);
    preparation->failed = template ? NULL : prepared->cell;
    return template;
}

static bool give_template(Preparation *preparation, PreparedCell *prepared, TemplateLoad *load,
                          GError **error)
{
    if (!load->template)
        load->template = load->is_duplicate
                             ? load_anew(preparation, prepared, 0, error)
                             : template_prepare(preparation->cache, preparation->arena,
                                                prepared->install, prepared->cell, error);
    prepared->template = load->template;
    preparation->failed = load->template ? NULL : prepared->cell;
    return load->template != NULL;
}

static LoadDifference difference_of(const Template *one, const Template *other)
{
    if (one->fingerprint.rows != other->fingerprint.rows)
        return DIFFER_IN_ROWS;
    return one->fingerprint.sizes != other->fingerprint.sizes ? DIFFER_IN_SIZES : DIFFER_IN_NOTHING;
}

/*
 * A difference comes from the build or the settings if the load repeats. Where the rows differ, one
 * seed has not made random() the same for both, so the load must repeat under another seed too.
 */
static bool test_repeatability(Preparation *preparation, const PreparedCell *prepared,
                               TemplateLoad *load, LoadDifference difference, GError **error)
{
    if (load->is_random || difference <= load->explained ||
        !dataset_is_users(&prepared->cell->workload.data))
        return true;
    g_message("The sides' data differs; loading that of %s again, to see whether by chance",
              prepared->cell->label);
    guint32 seed = difference == DIFFER_IN_ROWS ? g_random_int() : load->template->seed;
    const Template *again = load_anew(preparation, prepared, seed, error);
    if (!again)
        return false;
    load->is_random = difference_of(load->template, again) != DIFFER_IN_NOTHING;
    load->explained = difference;
    template_release(preparation->cache, again);
    if (load->is_random)
        g_message("No two loads give the same data, so each round will load its own");
    return true;
}

static bool choose_refreshes(Preparation *preparation, const GPtrArray *group,
                             const GPtrArray *loads, GError **error)
{
    for (guint i = 0; i < group->len; i++)
        prepared_at(preparation, group, i)->refresh = REFRESH_NOTHING;
    for (guint i = 0; i < group->len; i++) {
        for (guint j = 0; j < group->len; j++) {
            PreparedCell *own = prepared_at(preparation, group, i);
            PreparedCell *other = prepared_at(preparation, group, j);
            TemplateLoad *load = loads->pdata[i];
            const TemplateLoad *others = loads->pdata[j];
            if (load == others || !are_comparable(preparation->spec, own->cell, other->cell))
                continue;
            LoadDifference difference = difference_of(own->template, other->template);
            if (!others->is_random &&
                !test_repeatability(preparation, own, load, difference, error))
                return false;
            DataRefresh refresh =
                load->is_random || others->is_random ? REFRESH_DATA : REFRESH_STATISTICS;
            own->refresh = MAX(own->refresh, refresh);
            other->refresh = MAX(other->refresh, refresh);
        }
    }
    return true;
}

static bool check_space(const Preparation *preparation, const GPtrArray *group, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *batches =
        batches_cut(arena, preparation->spec, group, preparation->spec->mode);
    foreach_ptr (const GPtrArray, cells, batches) {
        GPtrArray *templates = arena_list(arena);
        for (guint j = 0; j < cells->len; j++)
            g_ptr_array_add(templates, (void *)prepared_at(preparation, cells, j)->template);
        if (!data_check_space(preparation->cache, cells, templates, error))
            return false;
    }
    return true;
}

/* Only another source may be unable to open the primary's data. */
static bool give_replica_template(Preparation *preparation, const PreparedCell *prepared,
                                  GError **error)
{
    PreparedCell *replica = prepared->replica;
    if (!replica || prepared->cell->replica.kind != REPLICA_SUBSCRIBER ||
        !prepared->cell->replica.source)
        return true;
    if (replica->template)
        template_release(preparation->cache, replica->template);
    replica->template = prepared->refresh == REFRESH_DATA
                            ? load_anew(preparation, replica, prepared->template->seed, error)
                            : template_prepare(preparation->cache, preparation->arena,
                                               replica->install, replica->cell, error);
    preparation->failed = replica->template ? NULL : prepared->cell;
    return replica->template != NULL;
}

static bool give_replica_templates(Preparation *preparation, const GPtrArray *group, GError **error)
{
    for (guint i = 0; i < group->len; i++)
        if (!give_replica_template(preparation, prepared_at(preparation, group, i), error))
            return false;
    return true;
}

bool datasets_prepare(Preparation *preparation, const GPtrArray *group, GError **error)
{
    g_autoptr(GPtrArray) loads = loads_of(preparation, group);
    if (preparation->spec->study->outgrows_cache)
        release_earlier(preparation, loads);
    for (guint i = 0; i < group->len; i++)
        if (!give_template(preparation, prepared_at(preparation, group, i), loads->pdata[i], error))
            return false;
    return choose_refreshes(preparation, group, loads, error) &&
           give_replica_templates(preparation, group, error) &&
           check_space(preparation, group, error);
}

bool datasets_reload(Preparation *preparation, const GPtrArray *group, guint32 seed, GError **error)
{
    if (datasets_refresh(preparation, group) != REFRESH_DATA)
        return true;
    g_autoptr(GPtrArray) loads = loads_of(preparation, group);
    for (guint i = 0; i < group->len; i++)
        if (prepared_at(preparation, group, i)->refresh == REFRESH_DATA)
            release(preparation, loads->pdata[i]);
    for (guint i = 0; i < group->len; i++) {
        PreparedCell *prepared = prepared_at(preparation, group, i);
        TemplateLoad *load = loads->pdata[i];
        if (!load->template && !(load->template = load_anew(preparation, prepared, seed, error)))
            return false;
        prepared->template = load->template;
    }
    return give_replica_templates(preparation, group, error);
}

DataRefresh datasets_refresh(const Preparation *preparation, const GPtrArray *group)
{
    DataRefresh most = REFRESH_NOTHING;
    for (guint i = 0; i < group->len; i++)
        most = MAX(most, prepared_at(preparation, group, i)->refresh);
    return most;
}

/*
 * Lists what a history's figures depend on. The names and values are stored and compared, so a
 * change in how one is spelled begins a new segment in every history.
 */
#include "spec/track/update.h"

#include "collector/build/compile/toolchain.h"
#include "collector/build/sources/snapshot.h"
#include "collector/probes/setup.h"
#include "model/observed/edition.h"
#include "model/observed/names.h"
#include "model/secrets/concealment.h"
#include "model/secrets/secrets.h"
#include "model/slurm_options.h"

#define CONDITION_METHOD "method"
#define EDITION_PREFIX "edition " METHOD_EDITION ", "

static Key add_words(Key key, const GPtrArray *words)
{
    foreach_ptr (const char, word, words)
        key = key_add_text(key, word);
    return key_add_number(key, words->len);
}

/* The key does not depend on their order. */
static Key add_dict(Key key, const Dict *pairs)
{
    Key all = 0;
    for (guint i = 0; i < pairs->count; i++)
        all ^= key_add_text(key_add_text(0, pairs->items[i].name), pairs->items[i].value);
    return key_add_number(key, all);
}

static Key add_scripts(Key key, const GPtrArray *scripts)
{
    foreach_ptr (const ScriptSpec, script, scripts) {
        const Blob *file = script->file;
        key =
            file ? key_add_bytes(key, file->data, file->size) : key_add_text(key, script->builtin);
        key = key_add_number(key, script->weight);
    }
    return key_add_number(key, scripts->len);
}

static Key workload_key(const Workload *load)
{
    const Dataset *data = &load->data;
    g_autofree char *numbers = g_strdup_printf(
        "%d %d %d %d %d %d %d %d %d %a %a %d %" G_GINT64_FORMAT " %d %a", data->pgbench_tables,
        data->scale, data->fillfactor, data->partitions, data->partition_method, load->protocol,
        load->clients, load->threads, load->reconnect, load->rate, load->latency_limit_ms,
        load->max_tries, load->transactions, load->idle_connections, load->age_seconds);
    Key key = key_add_text(key_add_text(key_add_text(0, numbers), load->command), data->command);
    foreach_ptr (const InitFile, file, data->init)
        key = key_add_text(key, file->digest);
    key = add_scripts(add_scripts(key, load->scripts), load->background);
    if (load->command || data->command)
        key = key_add_text(key, load->directory);
    return add_dict(key, load->variables);
}

static Key server_key(const Cell *model)
{
    Key key = add_words(add_dict(add_dict(0, model->settings), model->environment), model->initdb);
    return key_add_text(key_add_text(key, model->data_dir), model->wal_dir);
}

static Key replica_key(const Replica *replica)
{
    Key key = add_dict(add_dict(key_add_number(0, replica->is_followed), replica->settings),
                       replica->subscription);
    if (replica->source)
        key = key_add_text(key, replica->source->commit ? replica->source->commit
                                                        : replica->source->path);
    foreach_ptr (const Blob, patch, replica->patches)
        key = key_add_bytes(key, patch->data, patch->size);
    return key_add_number(add_scripts(key, replica->reads), replica->clients);
}

static Key build_key(const Spec *spec, const BuildSpec *build, const Toolchain *toolchain)
{
    Key key = key_add_text(0, toolchain->system->name);
    key = add_words(add_words(key, build->cflags), build->configure);
    foreach_ptr (const char, option, toolchain->options) {
        g_autofree char *hidden = secrets_hide(spec, NULL, option);
        key = key_add_text(key, hidden);
    }
    foreach_ptr (const Blob, patch, build->patches)
        key = key_add_bytes(key, patch->data, patch->size);
    return add_words(key, build->extensions);
}

/* The user's own extensions are part of every build, and are not in the branch's commits. */
static bool add_extension_sources(const Cache *cache, const GPtrArray *extensions, Key *key,
                                  GError **error)
{
    foreach_ptr (char, extension, extensions) {
        if (!g_path_is_absolute(extension))
            continue;
        g_autoptr(GitStore) trees = git_store_open(cache, error);
        const char *tree = trees ? snapshot_directory(trees, extension, NULL, error) : NULL;
        if (!tree)
            return false;
        *key = key_add_text(*key, tree);
    }
    return true;
}

static Key method_key(const Spec *spec)
{
    g_autofree char *choices =
        g_strdup_printf("%s %s %d %g", mode_names[spec->mode], layouts_names[spec->layouts],
                        spec->separate_data, spec->slice_ms);
    return key_add_text(key_add_text(key_add_text(0, choices), spec->server_cpus),
                        spec->client_cpus);
}

/* The summary is for people. The key changes with any detail that the summary leaves out. */
static void set_keyed(Dict *conditions, const char *name, const char *summary, Key key)
{
    dict_printf(conditions, name, "%s (%08x)", summary, (guint32)key);
}

static int by_text(const void *a, const void *b)
{
    return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

static const char *list_settings(Arena *arena, const Cell *model)
{
    Dict *settings = dict_new(arena);
    dict_set_all(settings, model->settings);
    dict_set_all(settings, model->environment);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (guint i = 0; i < settings->count; i++) {
        DictEntry pair = settings->items[i];
        g_ptr_array_add(words, (void *)arena_printf(arena, "%s=%s", pair.name, pair.value));
    }
    g_ptr_array_sort(words, by_text);
    g_ptr_array_add(words, NULL);
    return words->len > 1 ? arena_keep(arena, g_strjoinv(" ", (char **)words->pdata), g_free)
                          : "defaults";
}

/* By its kind and not its name, so that a fresh CI runner each night is still the same machine. */
#define MACHINE_FACTS                                                                              \
    ARGV("CPU", "CPUs", "kernel", "system", "governor", "turbo", "SMT", "transparent huge pages",  \
         "hypervisor")

static void add_machine(Dict *conditions, const char *const *facts)
{
    const Machine *machine = machine_describe(conditions->arena);
    for (; *facts; facts++)
        if (dict_get(machine->facts, *facts))
            dict_set(conditions, *facts, dict_get(machine->facts, *facts));
}

Dict *conditions_find(const Cache *cache, const Spec *spec, const Cell *whole, GError **error)
{
    Arena *arena = spec->arena;
    /*
     * A key made from a secret would let anyone test a guess at it. So keys are made from the marks
     * that hide secrets, which also differ when the secrets do.
     */
    Cell concealed = conceal_cell(spec, whole);
    const Cell *model = &concealed;
    const Toolchain *toolchain = toolchain_find(cache, arena, &whole->build, error);
    if (!toolchain)
        return NULL;
    Key build = build_key(spec, &model->build, toolchain);
    if (!add_extension_sources(cache, model->build.extensions, &build, error))
        return NULL;
    Dict *conditions = dict_new(arena);
    set_keyed(conditions, "workload", model->workload.label, workload_key(&model->workload));
    set_keyed(conditions, "server settings", list_settings(arena, model), server_key(model));
    if (model->replica.kind != REPLICA_NONE)
        set_keyed(conditions, FACT_REPLICA, replica_kind_names[model->replica.kind],
                  replica_key(&model->replica));
    if (model->authentication != AUTH_TRUST)
        dict_set(conditions, FACT_CONNECTION, transport_names[model->transport]);
    set_keyed(conditions, "build options",
              arena_keep(arena, secrets_hide(spec, NULL, toolchain->cflags), g_free), build);
    const char *start = spec->start == START_SETTLED ? "settled, " : "";
    set_keyed(conditions, CONDITION_METHOD,
              spec->counting == COUNT_ONLY ? arena_printf(arena, EDITION_PREFIX "%scounted", start)
                                           : arena_printf(arena, EDITION_PREFIX "%srounds of %g s",
                                                          start, spec->round_seconds),
              method_key(spec));
    dict_set(conditions, "compiler", toolchain->version);
    if (spec->counting == COUNT_ONLY)
        add_machine(conditions, ARGV("system")); /* counts follow its libraries alone */
    else if (spec->slurm)
        dict_printf(conditions, "cluster", "Slurm, partition %s",
                    spec->slurm->partition ? spec->slurm->partition : "not named");
    else
        add_machine(conditions, MACHINE_FACTS);
    return conditions;
}

bool conditions_have_current_edition(const Dict *conditions)
{
    const char *method = dict_get(conditions, CONDITION_METHOD);
    return method && g_str_has_prefix(method, EDITION_PREFIX);
}

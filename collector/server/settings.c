#include "collector/server/settings.h"

#include "model/replica.h"
#include "model/step.h"

#include <math.h>
#include <string.h>

#define PROBE_CONNECTIONS 8
#define INITDB_MAX_CONNECTIONS 100
#define INITDB_SHARED_BUFFERS "128MB"
#define BLOCK_BYTES 8192
#define DEFAULT_WORKER_PROCESSES 8
#define DEFAULT_IO_WORKERS 3

static const char *const reserved[] = {
    "listen_addresses",
    "port",
    "unix_socket_directories",
    "unix_socket_group",
    "unix_socket_permissions",
    "data_directory",
    "config_file",
    "hba_file",
    "ident_file",
    "external_pid_file",
    "restart_after_crash",
    NULL,
};

/* These decide whether the user's SQL can run, and not what it stores. */
static const char *const enabling[] = {
    "max_locks_per_transaction",
    "max_pred_locks_per_transaction",
    "max_prepared_transactions",
    "max_worker_processes",
    "max_replication_slots",
    "max_stack_depth",
    "wal_level",
    "allow_system_table_mods",
    "allow_in_place_tablespaces",
    NULL,
};

/* These can change what is stored. So can the settings of extensions, which have a dot. */
static const char *const shaping[] = {
    "default_statistics_target", "default_table_access_method",
    "default_toast_compression", "track_commit_timestamp",
    "shared_preload_libraries",  "session_preload_libraries",
    "local_preload_libraries",   "dynamic_library_path",
    "extension_control_path",    NULL,
};

static const DictEntry fast_loading[] = {
    {"fsync", "off"},
    {"full_page_writes", "off"},
    {"wal_level", "minimal"},
    {"max_wal_senders", "0"},
    {"wal_recycle", "off"}, /* so that the template keeps one segment */
    {"autovacuum", "off"},
    {"maintenance_work_mem", "256MB"},
    {"max_locks_per_transaction", "1024"}, /* all partitions are made in one transaction */
};

static Dict *respelled(Arena *arena, const Dict *settings)
{
    Dict *result = dict_new(arena);
    for (guint i = 0; i < settings->count; i++) {
        g_autofree char *name = setting_usual_name(settings->items[i].name);
        dict_set(result, name, settings->items[i].value);
    }
    return result;
}

bool setting_is_reserved(const char *name)
{
    g_autofree char *usual = setting_usual_name(name);
    return g_strv_contains(reserved, usual);
}

bool settings_check(const Dict *settings, GError **error)
{
    for (guint i = 0; i < settings->count; i++) {
        const char *name = settings->items[i].name;
        if (!*name || strchr(name, '='))
            return fail_usage(error, "\"%s\" is not the name of a setting", name);
        if (setting_is_reserved(name)) {
            fail_usage(error, "the setting %s cannot be changed", name);
            with_detail(error, "Each server has its own files and a private socket, and stops "
                               "if it crashes.");
            return with_hint(error, "Leave it out. --transport says how clients connect, and "
                                    "--data-dir and --wal-dir where files go.");
        }
    }
    return true;
}

bool settings_turn_off(const Dict *settings, const char *name)
{
    g_autoptr(Arena) arena = arena_new();
    const char *value = dict_get(respelled(arena, settings), name);
    return value &&
           g_regex_match_simple("^(off?|no?|0|f(a(l(se?)?)?)?)$", value, G_REGEX_CASELESS, 0);
}

double settings_buffer_bytes(const Dict *settings)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", NULL};
    g_autoptr(Arena) arena = arena_new();
    const char *value = dict_get(respelled(arena, settings), "shared_buffers");
    char *unit = NULL;
    double number = g_ascii_strtod(value ? value : INITDB_SHARED_BUFFERS, &unit);
    int power = name_index(units, unit + strspn(unit, " "));
    return number * (power < 0 ? BLOCK_BYTES : pow(1024, power));
}

static int count_of(const Dict *settings, const char *name, int by_default)
{
    const char *value = dict_get(settings, name);
    gint64 count = value ? g_ascii_strtoll(value, NULL, 0) : by_default;
    return (int)CLAMP(count, 0, G_MAXINT16);
}

/* A session can raise every other limit on parallel workers. */
int settings_most_workers(const Dict *settings)
{
    g_autoptr(Arena) arena = arena_new();
    const Dict *given = respelled(arena, settings);
    return count_of(given, "max_worker_processes", DEFAULT_WORKER_PROCESSES) +
           count_of(given, "io_workers", DEFAULT_IO_WORKERS);
}

int workload_connections(const Workload *workload)
{
    return workload_most_clients(workload) + workload->idle_connections +
           (int)workload->background->len + PROBE_CONNECTIONS;
}

Dict *settings_for_measuring(Arena *arena, const Cell *cell)
{
    const Workload *workload = &cell->workload;
    /* A client that reconnects is back before its last backend has gone. */
    bool may_reconnect = workload->reconnect || step_at(workload, 0);
    int needed =
        workload_connections(workload) + (may_reconnect ? 2 * workload_most_clients(workload) : 0);
    if (cell_has_part(cell, PART_READS))
        needed += cell->replica.clients;
    Dict *settings = respelled(arena, cell->settings);
    if (needed > INITDB_MAX_CONNECTIONS && !dict_get(settings, "max_connections"))
        dict_printf(settings, "max_connections", "%d", needed);
    return settings;
}

Dict *settings_shaping_data(Arena *arena, const Cell *cell)
{
    const Dict *given = respelled(arena, cell->settings);
    Dict *settings = dict_new(arena);
    for (guint i = 0; i < given->count; i++) {
        const DictEntry *setting = &given->items[i];
        if (strchr(setting->name, '.') || g_strv_contains(shaping, setting->name))
            dict_set(settings, setting->name, setting->value);
    }
    return settings;
}

Dict *settings_for_loading(Arena *arena, const Cell *cell)
{
    Dict *settings = settings_shaping_data(arena, cell);
    for (size_t i = 0; i < G_N_ELEMENTS(fast_loading); i++)
        dict_set(settings, fast_loading[i].name, fast_loading[i].value);
    const Dict *given = respelled(arena, cell->settings);
    for (guint i = 0; i < given->count; i++) {
        const DictEntry *setting = &given->items[i];
        if (g_strv_contains(enabling, setting->name))
            dict_set(settings, setting->name, setting->value);
    }
    return settings;
}

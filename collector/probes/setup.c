#include "collector/probes/setup.h"

#include "collector/process/files.h"
#include "collector/process/proc.h"
#include "collector/server/settings.h"
#include "collector/server/sql.h"
#include "collector/server/timeout.h"
#include "model/observed/names.h"
#include "model/util/regex.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define MAX_NODES 1024

/*
 * What initdb wrote is listed even where it is the built-in default: versions differ in that, and
 * one value would otherwise look like two.
 */
static const char settings_query[] =
    "SELECT name, current_setting(name) FROM pg_settings"
    " WHERE source NOT IN ('default', 'override', 'client', 'session') AND context <> 'internal'"
    " AND name <> 'lc_messages'"
    " AND (source = 'configuration file' OR setting IS DISTINCT FROM boot_val) ORDER BY name";

/* The column for a locale that is not the C library's came in 15, and was renamed in 17. */
static const char cluster_query[] =
    "SELECT current_setting('data_checksums') AS \"data checksums\","
    " current_setting('server_encoding') AS encoding,"
    " coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale', datcollate::text) ||"
    "  CASE to_jsonb(d) ->> 'datlocprovider' WHEN 'i' THEN ' (ICU)' WHEN 'b' THEN ' (built in)'"
    "  ELSE '' END AS locale,"
    " current_setting('wal_segment_size') AS \"WAL segment size\""
    " FROM pg_database d WHERE datname = current_database()";

static bool describe_settings(PGconn *connection, Dict *facts, GError **error)
{
    g_autoptr(PGresult) settings = sql_query(connection, settings_query, error);
    for (int row = 0; row < PQntuples(settings); row++) {
        const char *name = PQgetvalue(settings, row, 0);
        g_autofree char *fact = g_strconcat(PREFIX_SETTING, name, NULL);
        /* A certificate of ours is in a new place each time. */
        if (!setting_is_reserved(name) && !text_matches(name, "^ssl_(cert|key)_file$"))
            dict_set(facts, fact, PQgetvalue(settings, row, 1));
    }
    return settings != NULL;
}

static bool describe_cluster(PGconn *connection, Dict *facts, GError **error)
{
    g_autoptr(PGresult) cluster = sql_query(connection, cluster_query, error);
    for (int column = 0; column < PQnfields(cluster); column++)
        dict_set(facts, PQfname(cluster, column), PQgetvalue(cluster, 0, column));
    return cluster != NULL;
}

/* The node that holds most of the shared memory, or -1. */
static int numa_node(pid_t postmaster)
{
    g_autofree char *maps = proc_read("/proc/%d/numa_maps", postmaster);
    g_auto(GStrv) lines = g_strsplit(maps ? maps : "", "\n", -1);
    long pages[MAX_NODES] = {0};
    int best = -1;
    for (char **line = lines; *line; line++) {
        if (!g_regex_match_simple(" file=/(dev/zero|anon_hugepage|SYSV)", *line, G_REGEX_RAW, 0))
            continue;
        for (const char *at = *line; (at = strstr(at + 1, " N"));) {
            int node = 0;
            long count = 0;
            if (sscanf(at, " N%d=%ld", &node, &count) != 2 || node < 0 || node >= MAX_NODES)
                continue;
            pages[node] += count;
            if (best < 0 || pages[node] > pages[best])
                best = node;
        }
    }
    return best;
}

static void describe_memory(pid_t postmaster, Dict *facts)
{
    g_autofree char *status = proc_read("/proc/%d/status", postmaster);
    dict_set(facts, "huge pages", proc_number(status, "HugetlbPages") > 0 ? "on" : "off");
    int node = numa_node(postmaster);
    if (node >= 0)
        dict_printf(facts, "NUMA node", "%d", node);
    else
        dict_set(facts, "NUMA node", "unknown");
}

/* Read from the mount table, since statfs gives no name and cannot tell ext2 from ext4. */
static char *filesystem_type(const char *path)
{
    g_auto(Descriptor) fd = open(path, O_PATH | O_CLOEXEC);
    g_autofree char *about = proc_read("/proc/self/fdinfo/%d", fd);
    g_autofree char *mount = proc_field(about, "mnt_id");
    g_autofree char *mounts = proc_read("/proc/self/mountinfo");
    if (!mount || !mounts)
        return g_strdup("unknown");
    g_autoptr(Arena) scratch = arena_new();
    const char *pattern = arena_printf(scratch, "(?m)^%s .*? - (\\S+)", mount);
    g_auto(GStrv) groups = regex_groups(regex_new(scratch, pattern), mounts);
    return g_strdup(groups ? groups[1] : "unknown");
}

static void describe_filesystem(const char *data, const char *inside, const char *fact, Dict *facts)
{
    g_autofree char *path = g_build_filename(data, inside, NULL);
    g_autofree char *type = filesystem_type(path);
    dict_set(facts, fact, type);
}

static bool describe(PGconn *connection, pid_t postmaster, const char *data, Dict *facts,
                     GError **error)
{
    if (!describe_settings(connection, facts, error) || !describe_cluster(connection, facts, error))
        return false;
    describe_memory(postmaster, facts);
    describe_filesystem(data, "base", "data filesystem", facts);
    describe_filesystem(data, "pg_wal", "WAL filesystem", facts);
    return true;
}

bool setup_describe(Server *server, Dict *facts, GError **error)
{
    g_autoptr(PGconn) connection = server_connect(server, error);
    if (!connection)
        return false;
    sql_set_timeout(connection, timeout_seconds(TIMEOUT_FOR_ANSWER));
    /* The user's timeout is for the workload, and pg_settings no longer shows it once lifted. */
    g_autofree char *timeout = sql_lift_statement_timeout(connection, error);
    if (timeout && !g_str_equal(timeout, "0"))
        dict_set(facts, PREFIX_SETTING "statement_timeout", timeout);
    return (timeout &&
            describe(connection, server_pid(server), server_data_path(server), facts, error)) ||
           server_explain(server, error);
}

bool setup_describe_attached(PGconn *connection, pid_t postmaster, Dict *facts, GError **error)
{
    g_autofree char *data = g_strdup_printf("/proc/%d/cwd", postmaster);
    return describe(connection, postmaster, data, facts, error);
}

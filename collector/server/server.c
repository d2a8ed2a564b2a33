#include "collector/server/server.h"

#include "collector/process/files.h"
#include "collector/server/programs.h"
#include "collector/server/server_private.h"
#include "collector/server/settings.h"
#include "collector/server/timeout.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define CONNECT_SECONDS 60
#define SPARE_DESCRIPTORS 64

/* Not the cache or TMPDIR: a socket's path has at most 107 bytes, and must suit three syntaxes. */
static bool make_socket_directory(Server *server, GError **error)
{
    char *path = guardian_make_directory(server->guardian, "/tmp", NULL);
    if (!path)
        path = guardian_make_directory(server->guardian, "/dev/shm", NULL);
    if (!path) {
        fail(error, "could not create a directory for the server's socket");
        return with_hint(error, "Make /tmp or /dev/shm writable.");
    }
    server->socket_directory = arena_keep(server->arena, path, g_free);
    return true;
}

/* The log lies beside the data, where there is room for it. */
static bool open_log(Server *server, GError **error)
{
    const char *path = arena_printf(server->arena, "%s.log", server->data_path);
    unlink(path);
    server->log = open(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0644);
    return server->log >= 0 || fail_errno(error, "could not create %s", path);
}

/* Returns the server's settings, or NULL. */
static const Dict *configure(Server *server, const Install *install, const Cell *cell,
                             GError **error)
{
    Dict *settings = dict_new(server->arena);
    dict_set(settings, "lc_messages", "C"); /* we read the log */
    dict_set_all(settings, settings_for_measuring(server->arena, cell));
    dict_set(settings, "data_directory", server->data_path);
    dict_set(settings, "restart_after_crash", "off");
    server->environment = arena_list(server->arena);
    install_add_environment(server->arena, install, server->environment);
    g_ptr_array_add(server->environment,
                    (char *)arena_printf(server->arena, "PGDATA=%s", server->data_path));
    if (!access_prepare(server, cell, settings, error))
        return NULL;
    list_terminate(server->environment);
    return settings;
}

static const char *const *command_line(Server *server, const Install *install, const Dict *settings)
{
    GPtrArray *words = arena_list(server->arena);
    if (install->run_under)
        list_add_all(words, install->run_under);
    list_add_all(words, ARGV(install->server, "-D", server->data_path));
    for (guint i = 0; i < settings->count; i++)
        list_add_all(words, ARGV("-c", arena_printf(server->arena, "%s=%s", settings->items[i].name,
                                                    settings->items[i].value)));
    return list_terminate(words);
}

static const char *const *own_environment(const Server *server, const Dict *added)
{
    GPtrArray *entries = arena_list(server->arena);
    for (guint i = 0; i < added->count; i++)
        g_ptr_array_add(entries, (char *)arena_printf(server->arena, "%s=%s", added->items[i].name,
                                                      added->items[i].value));
    g_ptr_array_extend(entries, server->environment, NULL, NULL);
    return (const char *const *)entries->pdata;
}

/* We hold both sides' sockets at once. A postmaster needs few: it closes each after the fork. */
static bool allow_descriptors(int connections, GError **error)
{
    rlim_t needed = 2 * (rlim_t)connections + SPARE_DESCRIPTORS;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t wanted = MAX(limit.rlim_max, needed);
    if (limit.rlim_cur == wanted ||
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, wanted}) == 0 || limit.rlim_cur >= needed)
        return true;
    fail(error, "the connections need %ju open files, and the limit is %ju", (uintmax_t)needed,
         (uintmax_t)limit.rlim_max);
    return with_hint(error, "Use fewer connections, or raise the hard limit (ulimit -Hn; "
                            "nofile in /etc/security/limits.conf).");
}

Server *server_new(const Cache *cache, const Install *install, const char *data_path,
                   const Cell *cell, const cpu_set_t *cpus, GError **error)
{
    if (!settings_check(cell->settings, error) ||
        !allow_descriptors(workload_connections(&cell->workload), error))
        return NULL;
    Arena *arena = arena_new();
    g_autoptr(Server) server = arena_make(arena, Server);
    *server = (Server){.arena = arena,
                       .guardian = cache->guardian,
                       .data_path = arena_string(arena, data_path),
                       .pid_file = arena_printf(arena, "%s/postmaster.pid", data_path),
                       .log = -1,
                       .passing_backends = cell->workload.reconnect || cell->workload.command};
    if (!make_socket_directory(server, error) || !open_log(server, error))
        return NULL;
    const Dict *settings = configure(server, install, cell, error);
    if (!settings)
        return NULL;
    server->launch =
        (Launch){.argv = command_line(server, install, settings),
                 .environment = own_environment(server, cell->environment),
                 .output = server->log,
                 .errors = server->log,
                 .cpus = cpus ? arena_keep(arena, g_memdup2(cpus, sizeof *cpus), g_free) : NULL,
                 .address_seed = install->address_seed,
                 .dumps_core = true,
                 .stop_signal = SIGQUIT};
    server->postmaster = child_start_held(server->guardian, &server->launch, error);
    return server->postmaster ? g_steal_pointer(&server) : NULL;
}

void server_free(Server *server)
{
    if (!server)
        return;
    g_queue_clear_full(&server->successors, (GDestroyNotify)child_free);
    child_free(server->postmaster);
    if (server->socket_directory)
        guardian_remove_directory(server->guardian, server->socket_directory);
    descriptor_close(&server->log);
    arena_free(server->arena);
}

pid_t server_pid(const Server *server)
{
    return child_pid(server->postmaster);
}

bool server_has_ended(const Server *server, int timeout_ms)
{
    return child_has_ended(server->postmaster, timeout_ms);
}

const char *server_data_path(const Server *server)
{
    return server->data_path;
}

int server_log_descriptor(const Server *server)
{
    return server->log;
}

void server_set_passing_backends(Server *server, bool passing)
{
    server->passing_backends = passing;
}

bool server_has_passing_backends(const Server *server)
{
    return server->passing_backends;
}

void server_forget_environment(void)
{
    /* These have no connection option of their own, or none in an older libpq than a build's. */
    static const char *const others[] = {
        "PGDATESTYLE",  "PGTZ",          "PGGEQO",           "PGSERVICEFILE",     "PGSYSCONFDIR",
        "PGREQUIRESSL", "PGREQUIREAUTH", "PGSSLNEGOTIATION", "PGLOADBALANCEHOSTS"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_unsetenv(others[i]);
    PQconninfoOption *options = PQconninfoParse("", NULL);
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (option->envvar)
            g_unsetenv(option->envvar);
    PQconninfoFree(options);
}

const char *const *server_environment(const Server *server)
{
    return (const char *const *)server->environment->pdata;
}

GString *shell_run(Guardian *guardian, const Server *server, const char *directory,
                   const char *command, GError **error)
{
    Launch launch = {.argv = ARGV("sh", "-c", command),
                     .as_invoker = true,
                     .environment = server_environment(server),
                     .directory = directory};
    return child_capture(guardian, &launch, error);
}

static void drop_notice(void *unused G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

const char *server_conninfo(const Server *server)
{
    return server->conninfo;
}

const char *server_client_conninfo(const Server *server)
{
    return server->client_conninfo;
}

PGconn *conninfo_connect(const char *conninfo, const char *database, const char *options,
                         GError **error)
{
    int seconds = timeout_seconds(CONNECT_SECONDS);
    char timeout[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(timeout, sizeof timeout, "%d", seconds);
    g_autoptr(PGconn) connection =
        PQconnectdbParams(ARGV("dbname", "dbname", "options", "connect_timeout"),
                          ARGV(conninfo, database, options, timeout), true);
    if (PQstatus(connection) == CONNECTION_OK) {
        PQsetNoticeProcessor(connection, drop_notice, NULL);
        return g_steal_pointer(&connection);
    }
    if (strstr(PQerrorMessage(connection), "timeout expired"))
        fail_timed_out(error, "the server had not accepted a connection", seconds);
    else
        fail(error, "could not connect to the server");
    with_detail(error, "%s", PQerrorMessage(connection));
    return NULL;
}

static PGconn *explained(const Server *server, PGconn *connection, GError **error)
{
    if (!connection)
        server_explain(server, error);
    return connection;
}

PGconn *server_connect_with(Server *server, const char *database, const char *options,
                            GError **error)
{
    return explained(server, conninfo_connect(server->conninfo, database, options, error), error);
}

PGconn *server_connect_client(Server *server, GError **error)
{
    return explained(server, conninfo_connect(server->client_conninfo, DATABASE_NAME, "", error),
                     error);
}

PGconn *server_connect(Server *server, GError **error)
{
    return server_connect_with(server, DATABASE_NAME, "", error);
}

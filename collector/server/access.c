/*
 * How clients reach a server. Its Unix socket is in a directory that only the worker can enter.
 * Any local user can reach a TCP port, so only the superuser may log in there, by SCRAM, with a
 * password that is drawn for this server and kept in that directory.
 */
#include "collector/process/files.h"
#include "collector/server/programs.h"
#include "collector/server/server_private.h"
#include "collector/server/sql.h"
#include "collector/server/timeout.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"
/* Without TCP it only names the socket file. The usual one suits clients that ignore PGPORT. */
#define USUAL_PORT 5432
#define PASSWORD_BYTES 24
#define RELOAD_SECONDS 30
#define RELOAD_PAUSE_US 1000

#define TRUST_THE_SOCKET "local all all trust\nlocal replication all trust\n"
#define SCRAM_RULE(type, address) type " all,replication " SUPERUSER_NAME address " scram-sha-256\n"

static const char *const scram_rules[] = {
    [TRANSPORT_UNIX] = SCRAM_RULE("local", "") TRUST_THE_SOCKET,
    [TRANSPORT_TCP] = SCRAM_RULE("hostnossl", " " LOOPBACK "/32") TRUST_THE_SOCKET,
    [TRANSPORT_TLS] = SCRAM_RULE("hostssl", " " LOOPBACK "/32") TRUST_THE_SOCKET,
};

/* The statement has the password in it, so it must not be logged. */
#define UNLOGGED_SESSION                                                                           \
    "-c log_min_messages=panic -c password_encryption=scram-sha-256"                               \
    " -c default_transaction_read_only=off -c statement_timeout=0"

static const char *private_path(const Server *server, const char *name)
{
    return arena_printf(server->arena, "%s/%s", server->socket_directory, name);
}

/* Returns the file's descriptor, which closes with the server; or -1. */
static int write_private_file(const Server *server, const char *path, const char *text,
                              GError **error)
{
    const OsUser *worker = guardian_worker(server->guardian);
    int file =
        descriptor_keep(server->arena, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (file >= 0 && fchown(file, worker->uid, (gid_t)-1) == 0 &&
        descriptor_write(file, text, strlen(text)))
        return file;
    fail_errno(error, "could not write %s", path);
    return -1;
}

/*
 * Our socket stays bound, so that the kernel gives the port to nobody else, even during a restart.
 * It never listens, so the server can bind the port too. Returns 0 on failure.
 */
static int reserve_port(const Server *server, GError **error)
{
    int held = descriptor_keep(server->arena, socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(LOOPBACK)};
    if (held >= 0 && bind(held, (struct sockaddr *)&address, sizeof address) == 0 &&
        setsockopt(held, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        getsockname(held, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0)
        return ntohs(address.sin_port);
    fail_errno(error, "could not get a TCP port on " LOOPBACK);
    with_hint(error, "TCP and TLS need a working loopback interface.");
    return 0;
}

static bool prepare_password(Server *server, Dict *settings, GError **error)
{
    guchar random[PASSWORD_BYTES];
    if (getentropy(random, sizeof random) != 0)
        return fail_errno(error, "could not draw a password");
    server->password = arena_keep(server->arena, g_base64_encode(random, sizeof random), g_free);
    const char *entry =
        arena_printf(server->arena, "*:*:*:" SUPERUSER_NAME ":%s\n", server->password);
    const char *rules = private_path(server, "pg_hba.conf");
    dict_set(settings, "hba_file", rules);
    return write_private_file(server, private_path(server, "passwords"), entry, error) >= 0 &&
           (server->rules = write_private_file(server, rules, TRUST_THE_SOCKET, error)) >= 0;
}

static bool prepare_certificate(const Server *server, Dict *settings, GError **error)
{
    dict_set(settings, "ssl", "on");
    if (dict_get(settings, "ssl_cert_file"))
        return true;
    const char *certificate = private_path(server, "server.crt");
    const char *key = private_path(server, "server.key");
    dict_set(settings, "ssl_cert_file", certificate);
    dict_set(settings, "ssl_key_file", key);
    Launch openssl = {.argv = ARGV("openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
                                   "ec_paramgen_curve:prime256v1", "-subj", "/CN=localhost",
                                   "-keyout", key, "-out", certificate)};
    if (child_run(server->guardian, &openssl, error))
        return true;
    g_prefix_error(error, "could not make a certificate: ");
    return with_hint(error, "--transport tls needs the openssl program.");
}

/* A client takes no password, certificate or key from its user's home. */
static const char *conninfo_for(const Server *server, const char *host, int port, const char *tls)
{
    const char *none = private_path(server, "none");
    return arena_printf(server->arena,
                        "host=%s port=%d user=" SUPERUSER_NAME " dbname=" DATABASE_NAME
                        " passfile=%s sslmode=%s sslrootcert=%s sslcert=%s gssencmode=disable",
                        host, port, private_path(server, "passwords"), tls, none, none);
}

static void describe_to_clients(Server *server, int port)
{
    Arena *arena = server->arena;
    const char *host = server->transport == TRANSPORT_UNIX ? server->socket_directory : LOOPBACK;
    const char *tls = server->transport == TRANSPORT_TLS ? "require" : "disable";
    server->conninfo = conninfo_for(server, server->socket_directory, port, "disable");
    server->client_conninfo = conninfo_for(server, host, port, tls);
    list_add_all(server->environment, ARGV(arena_printf(arena, "PGHOST=%s", host),
                                           arena_printf(arena, "PGPORT=%d", port),
                                           "PGUSER=" SUPERUSER_NAME, "PGDATABASE=" DATABASE_NAME));
    if (server->password)
        list_add_all(server->environment,
                     ARGV(arena_printf(arena, "PGPASSFILE=%s", private_path(server, "passwords")),
                          arena_printf(arena, "PGSSLROOTCERT=%s", private_path(server, "none")),
                          arena_printf(arena, "PGSSLCERT=%s", private_path(server, "none")),
                          arena_printf(arena, "PGSSLMODE=%s", tls), "PGGSSENCMODE=disable"));
}

bool access_prepare(Server *server, const Cell *cell, Dict *settings, GError **error)
{
    server->transport = cell->transport;
    bool listens = cell->transport != TRANSPORT_UNIX;
    int port = listens ? reserve_port(server, error) : USUAL_PORT;
    if (port == 0 ||
        ((listens || cell->authentication == AUTH_SCRAM) &&
         !prepare_password(server, settings, error)) ||
        (cell->transport == TRANSPORT_TLS && !prepare_certificate(server, settings, error)))
        return false;
    dict_set(settings, "listen_addresses", listens ? LOOPBACK : "");
    dict_printf(settings, "port", "%d", port);
    dict_set(settings, "unix_socket_directories", server->socket_directory);
    describe_to_clients(server, port);
    return true;
}

/* The postmaster reads the new rules a moment after it is asked to. */
static bool await_rules(Server *server, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + timeout_seconds(RELOAD_SECONDS) * G_TIME_SPAN_SECOND;
    for (;; g_usleep(RELOAD_PAUSE_US)) {
        g_autoptr(GError) refusal = NULL;
        g_autoptr(PGconn) client =
            conninfo_connect(server->client_conninfo, DATABASE_NAME, "", &refusal);
        if (client && PQconnectionUsedPassword(client))
            return true;
        bool may_be_early = client || strstr(error_detail(refusal), "no pg_hba.conf entry");
        if (may_be_early && g_get_monotonic_time() < deadline)
            continue;
        if (refusal)
            g_propagate_error(error, g_steal_pointer(&refusal));
        else
            fail(error, "the server did not ask for a password");
        return server_explain(server, error);
    }
}

bool access_admit_clients(Server *server, GError **error)
{
    if (!server->password)
        return true;
    g_autoptr(PGconn) connection = server_connect_with(server, "postgres", UNLOGGED_SESSION, error);
    g_autofree char *statement = g_strdup_printf(
        "ALTER ROLE " SUPERUSER_NAME " PASSWORD '%s' VALID UNTIL 'infinity'", server->password);
    if (!connection || !sql_run(connection, statement, error))
        return false;
    const char *rules = scram_rules[server->transport];
    if (pwrite(server->rules, rules, strlen(rules), 0) != (ssize_t)strlen(rules))
        return fail_errno(error, "could not write the server's pg_hba.conf");
    return sql_run(connection, "SELECT pg_catalog.pg_reload_conf()", error) &&
           await_rules(server, error);
}

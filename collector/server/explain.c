/* Adds to an error what the server can tell of it. */
#include "collector/server/backtrace.h"
#include "collector/server/data/data.h"
#include "collector/server/data/space.h"
#include "collector/server/server.h"
#include "collector/server/server_log.h"
#include "collector/server/server_private.h"
#include "model/util/regex.h"

#define CRASH_REPORT_MS 250
#define LAST_LINES 6
#define FULL_DISK "file \"([^\"]*)\".*No space left on device"
#define LOG_HEADING "The server's log says:"

static char *relevant_lines(const Server *server, bool ended, bool hung)
{
    g_autofree char *trouble = server_log_trouble(server->log);
    g_autofree char *lines = *trouble || !(ended || hung)
                                 ? g_steal_pointer(&trouble)
                                 : server_log_last_lines(server->log, LAST_LINES);
    /* A postmaster that is killed logs nothing, and its children log only the consequences. */
    g_autoptr(GError) end = NULL;
    if (ended)
        child_wait(server->postmaster, &end);
    return g_strstrip(g_strjoin("\n", lines, end ? end->message : NULL, NULL));
}

/*
 * The server does not always say that the disk is full, and its log is on the same disk. When it
 * does, it may have made room again by removing the file that it could not write.
 */
static bool blame_full_disk(const Server *server, const char *said, GError **error)
{
    g_autofree char *wal = g_build_filename(server->data_path, "pg_wal", NULL);
    g_autoptr(Arena) scratch = arena_new();
    g_auto(GStrv) file = regex_groups(regex_new(scratch, FULL_DISK), said);
    bool is_wal = file ? g_str_has_prefix(file[1], "pg_wal") : space_has_run_out(wal);
    if (!file && !is_wal && !space_has_run_out(server->data_path))
        return false;
    g_autofree char *resolved =
        is_wal && g_file_test(wal, G_FILE_TEST_IS_SYMLINK) ? g_file_read_link(wal, NULL) : NULL;
    if (resolved)
        data_blame_wal_disk(resolved, error);
    else
        data_blame_disk(server->data_path, error);
    return true;
}

/* A client learns only that its connection is gone. */
static void blame_lost_process(const char *said, GError **error)
{
    if (!strstr((*error)->message, "dropped"))
        return;
    if (strstr(said, "terminated by signal 9") || strstr(said, "by a signal: Killed")) {
        with_cause(error, "one of its processes was killed");
        with_hint(error, "The kernel does that when memory runs out: see dmesg.");
    } else if (strstr(said, "terminated by signal") || strstr(said, "PANIC:  ")) {
        with_cause(error, "it crashed");
    } else if (text_matches(said, "terminating connection due to .*timeout")) {
        with_cause(error, "of a timeout that is set on it");
        with_hint(error, "Raise that timeout, or leave it out.");
    }
}

bool server_explain(const Server *server, GError **error)
{
    if (!error || !*error || error_is(*error, ERROR_INTERRUPTED))
        return false;
    g_autoptr(GString) detail = g_string_new(error_detail(*error));
    if (strstr(detail->str, LOG_HEADING))
        return false;
    /* A client hears of a crash before the postmaster has logged it. */
    bool ended = child_has_ended(server->postmaster, CRASH_REPORT_MS);
    bool hung = !ended && error_is(*error, ERROR_HUNG);
    g_autofree char *lines = relevant_lines(server, ended, hung);
    g_autofree char *frames =
        hung ? backtrace_of_living(server_pid(server)) : backtrace_of_core(server->data_path);
    g_autofree char *said = g_strjoin("\n", (*error)->message, detail->str, lines, NULL);
    if (!blame_full_disk(server, said, error))
        blame_lost_process(said, error);
    if (!*lines && !*frames)
        return false;
    g_string_append_printf(detail, "\n" LOG_HEADING "\n%s\n%s", *lines ? lines : "(nothing)",
                           frames);
    return with_detail(error, "%s", g_strstrip(detail->str));
}

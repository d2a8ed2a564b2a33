#include "collector/build/compile/build_log.h"

#include "collector/process/files.h"
#include "model/util/regex.h"
#include "model/util/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOG_HINT "The whole log is"
#define DETAIL_LINES 15

struct BuildLog {
    Guardian *guardian;
    char *path;
    Descriptor fd;
    off_t start; /* of the last command's output */
};

BuildLog *build_log_open(const Cache *cache, const char *name, GError **error)
{
    g_autofree char *directory = cache_directory(cache, "logs", error);
    if (!directory)
        return NULL;
    g_autofree char *path = g_strdup_printf("%s/%s.log", directory, name);
    Descriptor fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644);
    if (fd < 0) {
        fail_errno(error, "could not create %s", path);
        return NULL;
    }
    return g_memdup2(&(BuildLog){cache->guardian, g_steal_pointer(&path), fd, 0}, sizeof(BuildLog));
}

void build_log_close(BuildLog *log)
{
    if (!log)
        return;
    descriptor_close(&log->fd);
    g_free(log->path);
    g_free(log);
}

static bool is_complaint(const char *line)
{
    return strstr(line, "error:") || strstr(line, "ERROR:") ||
           strstr(line, "undefined reference") || strstr(line, "multiple definition");
}

/* The first complaint is the cause; what a parallel make says last only follows from it. */
static char *lines_that_matter(const char *said)
{
    g_auto(GStrv) lines = g_strsplit(said, "\n", -1);
    guint first = 0;
    while (lines[first] && !is_complaint(lines[first]))
        first++;
    if (!lines[first])
        return text_last_lines(said, DETAIL_LINES);
    if (first > 0 && g_str_has_suffix(lines[first - 1], ":")) /* such as "In function f:" */
        first--;
    GString *chosen = g_string_new(NULL);
    for (guint i = first;
         lines[i] && i < first + DETAIL_LINES && !text_matches(lines[i], NINJA_STATUS); i++)
        g_string_append_printf(chosen, "%s\n", lines[i]);
    return g_string_free(chosen, FALSE);
}

static void record_command(const BuildLog *log, const char *const *argv)
{
    dprintf(log->fd, "$");
    for (; *argv; argv++) {
        g_autofree char *word = text_shell_word(*argv);
        dprintf(log->fd, " %s", word);
    }
    dprintf(log->fd, "\n");
}

Child *build_log_start(BuildLog *log, Launch launch, GError **error)
{
    record_command(log, launch.argv);
    log->start = lseek(log->fd, 0, SEEK_END);
    launch.output = launch.errors = log->fd;
    return child_start(log->guardian, &launch, error);
}

char *build_log_output(const BuildLog *log)
{
    g_autoptr(GString) said = descriptor_contents(log->fd);
    return g_strdup(said->str + CLAMP(log->start, 0, (off_t)said->len));
}

bool build_log_wait(BuildLog *log, Child *child, GError **error)
{
    if (child_wait(child, error))
        return true;
    if (error && error_is(*error, ERROR_INTERRUPTED))
        return false;
    g_autofree char *said = build_log_output(log);
    g_autofree char *detail = lines_that_matter(said);
    with_detail(error, "%s", detail);
    return with_hint(error, LOG_HINT " %s.", log->path);
}

bool build_log_run(BuildLog *log, Launch launch, GError **error)
{
    g_autoptr(Child) child = build_log_start(log, launch, error);
    return child && build_log_wait(log, child, error);
}

bool build_log_blames_source(const GError *error)
{
    static const char machine_trouble[] =
        "ended by a signal|Killed|Terminated|No space left|Disk quota exceeded|Cannot allocate "
        "memory|out of memory|memory exhausted|Resource temporarily unavailable";
    if (!error_hint(error) || !strstr(error_hint(error), LOG_HINT))
        return false;
    g_autofree char *said = g_strjoin("\n", error->message, error_detail(error), NULL);
    return !text_matches(said, machine_trouble);
}

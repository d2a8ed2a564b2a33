#include "collector/server/server_log.h"

#include "model/util/text.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* Enough to reach back past the exit messages of thousands of backends. */
#define TAIL_BYTES (4 << 20)
#define MAX_ENTRIES 6
#define MAX_LINES 40
#define MAX_LINE_BYTES 500

#define CRASH                                                                                      \
    "PANIC:  |TRAP: |ERROR: [A-Za-z]+Sanitizer|: runtime error: |terminated by signal|"            \
    "\\) exited with exit code [2-9]"
#define FATAL "FATAL:  "
#define ERROR "ERROR:  "
#define WARNING "WARNING:  "
#define MEMORY_CONTEXTS "^.*LOG:  (logging memory contexts|level: \\d+;|Grand total: ).*\n"
#define CONSEQUENCE                                                                                \
    "terminating (connection(?! due to .*timeout)|autovacuum|background)|connection to client "    \
    "lost|"                                                                                        \
    "the database system is"
/* An entry's further lines, with the backtrace of an assertion or a sanitizer. */
#define CONTINUATION                                                                               \
    "(DETAIL|HINT|CONTEXT|STATEMENT|BACKTRACE):  |^\t|\\[0x[0-9a-f]+\\]$|^ +#[0-9]+ |"             \
    "^(READ|WRITE) of size|^==[0-9]+==(The signal|Hint)"

gint64 server_log_size(int log)
{
    return MAX(lseek(log, 0, SEEK_END), 0);
}

char *server_log_since(int log, gint64 from)
{
    gint64 wanted = MAX(server_log_size(log) - from, 0);
    g_autofree char *text = g_malloc(wanted + 1);
    ssize_t count = pread(log, text, wanted, from);
    return g_utf8_make_valid(text, MAX(count, 0));
}

static char *read_tail(int log)
{
    return server_log_since(log, MAX(server_log_size(log) - TAIL_BYTES, 0));
}

static void append_line(GString *text, const char *line)
{
    g_autofree char *start = g_strndup(line, MAX_LINE_BYTES);
    g_autofree char *printable = text_printable(start);
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", printable);
}

static char *entries_matching(char **lines, const char *pattern)
{
    g_autoptr(GRegex) wanted = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GRegex) consequence = g_regex_new(FATAL "(" CONSEQUENCE ")", 0, 0, NULL);
    g_autoptr(GRegex) continuation = g_regex_new(CONTINUATION, 0, 0, NULL);
    GString *found = g_string_new(NULL);
    bool inside = false;
    for (int count = 0, entries = 0; *lines && count < MAX_LINES; lines++) {
        if (g_regex_match(wanted, *lines, 0, NULL))
            inside = !g_regex_match(consequence, *lines, 0, NULL) && ++entries <= MAX_ENTRIES;
        else
            inside = inside && g_regex_match(continuation, *lines, 0, NULL);
        if (inside) {
            append_line(found, *lines);
            count++;
        }
    }
    return g_string_free(found, FALSE);
}

char *server_log_trouble(int log)
{
    g_autofree char *tail = read_tail(log);
    g_auto(GStrv) lines = g_strsplit_set(tail, "\n", -1);
    g_autofree char *crashes = entries_matching(lines, CRASH);
    return *crashes ? g_steal_pointer(&crashes) : entries_matching(lines, FATAL);
}

static gint64 count_marks(const char *text, const char *end, const char *mark)
{
    gint64 count = 0;
    for (; (text = memmem(text, end - text, mark, strlen(mark))); text += strlen(mark))
        count++;
    return count;
}

LogCounts server_log_count(int log, gint64 from)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(log, FALSE, NULL);
    if (!file || (gint64)g_mapped_file_get_length(file) <= from)
        return (LogCounts){0};
    const char *text = g_mapped_file_get_contents(file) + from;
    const char *end = g_mapped_file_get_contents(file) + g_mapped_file_get_length(file);
    LogCounts counts = {count_marks(text, end, ERROR), count_marks(text, end, WARNING), NULL};
    if (counts.warnings > 0) {
        const char *message =
            (char *)memmem(text, end - text, WARNING, strlen(WARNING)) + strlen(WARNING);
        g_autofree char *line = g_utf8_make_valid(message, MIN(end - message, MAX_LINE_BYTES));
        line[strcspn(line, "\n")] = '\0';
        counts.first_warning = text_printable(line);
    }
    return counts;
}

char *server_log_last_lines(int log, guint count)
{
    g_autofree char *tail = read_tail(log);
    g_autoptr(GRegex) contexts = g_regex_new(MEMORY_CONTEXTS, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(contexts, tail, -1, 0, "", 0, NULL);
    g_autofree char *last = text_last_lines(rest, count);
    g_auto(GStrv) lines = g_strsplit(last, "\n", -1);
    GString *text = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        append_line(text, *line);
    return g_string_free(text, FALSE);
}

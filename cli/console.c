#include "cli/console.h"

#include "collector/process/interrupt.h"
#include "model/secrets/secrets.h"
#include "model/util/progress.h"
#include "model/util/text.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LOGGED_PROGRESS_SECONDS 15

static atomic_bool status_showing;

/* A copy of what secrets_hide needs, since errors are shown after the Spec has been freed. */
static Spec *secrets_known;

void console_hide_secrets(const Spec *spec)
{
    Spec *known = spec_new();
    foreach_ptr (const Secret, original, spec->secrets) {
        Secret *secret = arena_make(known->arena, Secret);
        secret->value = arena_string(known->arena, original->value);
        g_ptr_array_add(known->secrets, secret);
    }
    spec_free(secrets_known);
    secrets_known = known;
}

char *console_concealed(const char *text)
{
    if (!secrets_known)
        return g_strdup(text);
    g_autofree char *partly = secrets_hide(secrets_known, NULL, text);
    return secrets_hide_inherited(partly);
}

void console_clear_status(void)
{
    if (atomic_exchange(&status_showing, false))
        fputs("\r\033[K", stderr);
}

static void print_lines(const char *first_prefix, const char *prefix, const char *text)
{
    console_clear_status();
    g_autofree char *shown = console_concealed(text);
    g_auto(GStrv) lines = g_strsplit(shown, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_printable(*line);
        fprintf(stderr, "%s%s\n", line == lines ? first_prefix : prefix, printable);
    }
}

/* 0 where a line cannot be replaced, as in a log. */
static int terminal_width(void)
{
    struct winsize window;
    bool is_dumb = g_strcmp0(g_getenv("TERM"), "dumb") == 0;
    return is_dumb || ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col < 2
               ? 0
               : window.ws_col;
}

static void show_progress(const char *message)
{
    static gint64 next_us;
    if (terminal_width() == 0 && g_get_monotonic_time() < next_us)
        return;
    next_us = g_get_monotonic_time() + (gint64)LOGGED_PROGRESS_SECONDS * G_USEC_PER_SEC;
    console_status("%s", message);
}

static void on_log(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                   void *unused G_GNUC_UNUSED)
{
    /* GLib would end us with a signal. The guardian cleans up either way. */
    if ((level & G_LOG_LEVEL_ERROR) && strstr(message, "failed to allocate")) {
        fputs("tpsdiff: out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    if (level & LOG_LEVEL_PROGRESS)
        show_progress(message);
    else if (level & G_LOG_LEVEL_MESSAGE)
        print_lines("", "", message);
    else if (!(level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO)))
        print_lines("tpsdiff: warning: ", "  ", message);
    else if (g_getenv("G_MESSAGES_DEBUG"))
        print_lines("debug: ", "  ", message);
}

/* If one is closed, the next file that we open would take its number and get our messages. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

void console_open(void)
{
    fill_standard_descriptors();
    g_log_set_default_handler(on_log, NULL);
}

void console_status(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    int width = terminal_width();
    if (width == 0) {
        print_lines("", "", text);
        return;
    }
    /* A line that wrapped could not be replaced. */
    g_autofree char *shown = console_concealed(text);
    g_autofree char *printable = text_printable(shown);
    g_autofree char *fitted =
        g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), width - 1));
    fprintf(stderr, "\r\033[K%s", fitted);
    status_showing = true;
}

void console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_lines("", "", text);
}

void console_error(const GError *error)
{
    /* What it cut short did not fail, and needs no advice. */
    if (error_is(error, ERROR_INTERRUPTED)) {
        print_lines("tpsdiff: ", "  ", "interrupted");
        return;
    }
    print_lines("tpsdiff: ", "  ", error->message);
    if (error_detail(error))
        print_lines("    ", "    ", error_detail(error));
    if (error_hint(error))
        print_lines("hint: ", "      ", error_hint(error));
}

bool console_confirm(const char *question)
{
    fprintf(stderr, "%s [y/N] ", question);
    char answer[16] = "";
    if (interruptible_wait(STDIN_FILENO, POLLIN, -1, NULL) != WAIT_READY ||
        !fgets(answer, sizeof answer, stdin) || !isatty(STDIN_FILENO))
        fputs("\n", stderr);
    g_strstrip(answer);
    return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

/* Finds in a server's log what went wrong. The caller frees the strings. */
#pragma once

#include <glib.h>

/* The lines on crashes and fatal errors, with their details; empty if there are none. */
char *server_log_trouble(int log);

/* The errors and warnings in a stretch of the log. */
typedef struct {
    gint64 errors;
    gint64 warnings;
    char *first_warning; /* NULL if there is none */
} LogCounts;

gint64 server_log_size(int log);

/* What has been logged from the offset `from` on. */
char *server_log_since(int log, gint64 from);

/* Counts from the offset `from` to the end. */
LogCounts server_log_count(int log, gint64 from);

/* They leave out the memory contexts, which we had it log. */
char *server_log_last_lines(int log, guint count);

/* Standard error: progress, warnings and errors. Text from elsewhere cannot drive the terminal. */
#pragma once

#include "model/spec.h"

#include <glib.h>
#include <stdbool.h>

/* Takes over g_message, g_warning and log_progress. */
void console_open(void);

/* A line that the next one replaces, on a terminal. */
void console_status(const char *format, ...) G_GNUC_PRINTF(1, 2);
void console_clear_status(void);

void console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void console_error(const GError *error);

/* Reads the answer from standard input. */
bool console_confirm(const char *question);

/* Hides the Spec's secrets in all later messages, since logs get shared. Confirm first. */
void console_hide_secrets(const Spec *spec);

/* The text with its secrets hidden, as a message would show it. The caller frees it. */
char *console_concealed(const char *text);

/* Makes text from users, binaries or other programs fit to show. The caller frees the results. */
#pragma once

#include <glib.h>

/* Valid UTF-8 with no control or direction-changing characters, so safe on a terminal. */
char *text_printable(const char *text);

/* The last `count` lines, without the final newline. */
char *text_last_lines(const char *text, guint count);

/* The word as one would type it to a shell, quoted only if it must be. */
char *text_shell_word(const char *word);

/* In seconds, minutes or hours, whichever is easiest to read. */
char *text_duration(double seconds);

/* Errors are GError values with two more parts: the particulars, and advice. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE,       /* the user asked for something that makes no sense */
    ERROR_INTERRUPTED, /* a signal told us to stop */
    ERROR_HUNG,        /* a server was silent for too long */
    ERROR_NO_TABLE,    /* a statement of ours named a table that is not there */
} ErrorCode;

/* Each sets *error, unless error is NULL, and returns false, for `return fail(...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_hung(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_interrupted(GError **error);

/* Each adds to the error that was just set, and returns false. A detail may have several lines. */
bool with_detail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool with_hint(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Ends the message with ", because CAUSE", unless it has a cause already, and returns false. The
 * message is all that some reports of a failure have room for.
 */
bool with_cause(GError **error, const char *cause);

bool error_is(const GError *error, ErrorCode code);

/* Each belongs to the error, and is NULL if it has no such part. */
const char *error_detail(const GError *error);
const char *error_hint(const GError *error);

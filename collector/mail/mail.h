/* Takes a saved mail or a mailbox apart, for both patches and imports. GMime does the decoding. */
#pragma once

#include "model/util/arena.h"
#include "model/util/error.h"

typedef struct {
    const char *file_name; /* NULL for a message's own text */
    guint message;         /* its position in a mailbox */
    const char *subject;   /* of its message; "" if that has none */
    const char *data;      /* the bytes that were sent, followed by a NUL */
    size_t size;
    const char *text; /* a message's own text, in UTF-8; NULL for an attachment */
} MailPart;

/*
 * Whether `head`, the start of a file, is of a mailbox, or of a mail that has parts or is encoded.
 * Any other mail, and so what git format-patch writes by default, reads as the text that it is.
 */
bool mail_needs_unpacking(const char *head, size_t size);

/* The MailParts of all its messages in order, in `arena`, without any HTML form of their text. */
const GPtrArray *mail_parts(Arena *arena, const char *data, size_t size, GError **error);

/* Whether text that has lost its mail's header is quoted-printable throughout. */
bool mail_is_quoted_printable(const char *text, size_t size);

/* Decodes such text, into `arena`. */
const MailPart *mail_part_of_quoted_printable(Arena *arena, const char *text, size_t size);

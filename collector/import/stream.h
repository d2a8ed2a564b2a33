/*
 * A file as lines or as blocks, in memory that does not grow with it. The first error, whether it
 * is the stream's own or its reader's, ends the stream and stays in it.
 */
#pragma once

#include "collector/import/byte_source.h"
#include "model/util/encoding.h"

/* Text that need not end in a NUL. */
typedef struct {
    const char *text;
    size_t length;
} Chars;

typedef struct {
    /* These describe the last line read. The rest is for stream.c alone. */
    gint64 line; /* its number, which errors give. To blame an earlier line, set it first */
    int quote_depth;
    bool line_was_cut; /* no newline followed it */

    const char *name;
    int fd;
    ByteSource *bytes;
    TextDecoder *decoder; /* reads `bytes` */
    GString *buffer;
    size_t start; /* the offset of the first unread byte */
    bool drained; /* the buffer holds all that is left */
    char newline;
    GError *error;
    int failures;
} Stream;

/* The descriptor and the name stay the caller's. */
Stream *stream_new(int fd, const char *name);
Stream *stream_of_text(Chars text, const char *name); /* which it copies */
void stream_free(Stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_free)

/* The first megabyte or so, as text or as a Stream that the caller frees. Call before reading. */
Chars stream_head(const Stream *stream);
Stream *stream_preview(const Stream *stream);
bool stream_head_is_all(const Stream *stream);

/* The descriptor of a plain file, which another program could read; otherwise -1. */
int stream_plain_file(const Stream *stream);

/*
 * The next line, without a mail's > marks before it or any white space after it. The caller may
 * change it, and it lasts until the next call. NULL at the end. `length` may be NULL.
 */
char *stream_line(Stream *stream, size_t *length);

Chars stream_block(Stream *stream); /* the next bytes; empty at the end */

/* All the rest, which stays the stream's; or NULL. `format` is named if there is too much. */
GString *stream_rest(Stream *stream, const char *format);

/* Returns false. The message follows the file's name and the line's number, unless that is 0. */
bool stream_fail(Stream *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says that the last line is not `expected`, and shows `line` as the detail. */
bool stream_reject(Stream *stream, const char *line, const char *expected);

/* Adds advice to the error that was just set, unless an earlier one stands. */
bool stream_hint(Stream *stream, const char *hint);

/* Fails with the error of `part`, a stream of some part of this one, if that has one. */
void stream_take_error(Stream *stream, Stream *part);

bool stream_has_failed(const Stream *stream);

/* Returns false, and hands over the error, if the stream has failed. */
bool stream_check(Stream *stream, GError **error);

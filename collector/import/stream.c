#include "collector/import/stream.h"

#include "collector/import/bounds.h"
#include "model/util/text.h"

#include <string.h>
#include <sys/stat.h>

/* A block is small enough to be parsed while it is still in the CPU's cache. */
enum { HEAD_SIZE = 1 << 20, BLOCK_SIZE = 128 << 10, SHOWN_OF_LINE = 160 };

bool stream_fail(Stream *stream, const char *format, ...)
{
    if (stream->failures++ > 0)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(message);
    if (stream->line == 0)
        return fail(&stream->error, "%s: %s", stream->name, printable);
    return fail(&stream->error, "%s:%" G_GINT64_FORMAT ": %s", stream->name, stream->line,
                printable);
}

bool stream_reject(Stream *stream, const char *line, const char *expected)
{
    stream_fail(stream, "expected %s%s", expected,
                stream->line_was_cut ? "; the file seems to be cut short" : "");
    g_autofree char *start = g_strndup(line + strspn(line, " \t"), SHOWN_OF_LINE);
    g_autofree char *shown = text_printable(start);
    return stream->failures == 1 && with_detail(&stream->error, "%s", shown);
}

bool stream_hint(Stream *stream, const char *hint)
{
    return stream->failures == 1 && with_hint(&stream->error, "%s", hint);
}

void stream_take_error(Stream *stream, Stream *part)
{
    if (part->error && stream->failures++ == 0)
        stream->error = g_steal_pointer(&part->error);
}

bool stream_has_failed(const Stream *stream)
{
    return stream->failures > 0;
}

bool stream_check(Stream *stream, GError **error)
{
    if (stream->error)
        g_propagate_error(error, g_steal_pointer(&stream->error));
    return !stream_has_failed(stream);
}

/* Reads another block into the buffer. False at the end, or after an error. */
static bool fill(Stream *stream)
{
    if (stream->drained || stream_has_failed(stream))
        return false;
    GString *buffer = g_string_erase(stream->buffer, 0, (gssize)stream->start);
    stream->start = 0;
    size_t kept = buffer->len;
    g_string_set_size(buffer, kept + BLOCK_SIZE);
    gssize count =
        text_decoder_read(stream->decoder, buffer->str + kept, BLOCK_SIZE, &stream->error);
    g_string_truncate(buffer, kept + MAX(count, 0));
    stream->drained = count <= 0;
    if (count >= 0)
        return count > 0;

    stream->failures++;
    gint64 line = stream->line + 1;
    for (size_t i = 0; i < kept; i++)
        line += buffer->str[i] == '\n';
    if (error_is(stream->error, ERROR_INTERRUPTED))
        return false;
    if (kept == 0 && line == 1)
        g_prefix_error(&stream->error, "%s: ", stream->name);
    else
        g_prefix_error(&stream->error, "%s:%" G_GINT64_FORMAT ": ", stream->name, line);
    return false;
}

GString *stream_rest(Stream *stream, const char *format)
{
    while (fill(stream))
        if (stream->buffer->len > IMPORT_MAX_WHOLE_BYTES)
            stream_fail(stream, "it is larger than the limit of %d MB for %s",
                        IMPORT_MAX_WHOLE_BYTES >> 20, format);
    return stream_has_failed(stream) ? NULL : stream->buffer;
}

static char newline_of(Chars head)
{
    return memchr(head.text, '\n', head.length) ? '\n' : '\r';
}

Stream *stream_new(int fd, const char *name)
{
    Stream *stream = g_new(Stream, 1);
    *stream =
        (Stream){.name = name, .fd = fd, .bytes = byte_source_new(fd), .buffer = g_string_new("")};
    stream->decoder = text_decoder_new(byte_source_read, stream->bytes);
    const GString *head = stream->buffer;
    while (head->len < HEAD_SIZE && fill(stream))
        continue;
    stream->newline = newline_of((Chars){head->str, head->len});
    return stream;
}

void stream_free(Stream *stream)
{
    if (!stream)
        return;
    text_decoder_free(stream->decoder);
    byte_source_free(stream->bytes);
    g_string_free(stream->buffer, TRUE);
    g_clear_error(&stream->error);
    g_free(stream);
}

Chars stream_head(const Stream *stream)
{
    size_t unread = stream->buffer->len - stream->start;
    return (Chars){stream->buffer->str + stream->start, MIN(unread, HEAD_SIZE)};
}

bool stream_head_is_all(const Stream *stream)
{
    return stream->drained && stream->buffer->len <= HEAD_SIZE;
}

Stream *stream_of_text(Chars text, const char *name)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){.name = name, .fd = -1, .drained = true, .newline = newline_of(text)};
    stream->buffer = g_string_new_len(text.text, (gssize)text.length);
    return stream;
}

Stream *stream_preview(const Stream *stream)
{
    return stream_of_text(stream_head(stream), stream->name);
}

int stream_plain_file(const Stream *stream)
{
    struct stat status;
    bool is_file = fstat(stream->fd, &status) == 0 && S_ISREG(status.st_mode);
    return is_file && !byte_source_is_gzipped(stream->bytes) ? stream->fd : -1;
}

Chars stream_block(Stream *stream)
{
    if (stream->start == stream->buffer->len && !fill(stream))
        return (Chars){0};
    Chars block = {stream->buffer->str + stream->start, stream->buffer->len - stream->start};
    stream->start = stream->buffer->len;
    return block;
}

/* Returns the length of the next line, having read to its end, or to beyond the limit. */
static size_t find_line(Stream *stream)
{
    for (size_t searched = 0;;) {
        const char *line = stream->buffer->str + stream->start;
        size_t unread = stream->buffer->len - stream->start;
        const char *end = memchr(line + searched, stream->newline, unread - searched);
        if (end)
            return end - line;
        if (unread > IMPORT_MAX_LINE || !fill(stream))
            return unread;
        searched = unread;
    }
}

static char *unquote(Stream *stream, char *line)
{
    stream->quote_depth = 0;
    for (char *at = line; *at == ' ' || *at == '>'; at++) {
        if (*at == '>') {
            stream->quote_depth++;
            line = at + 1 + (at[1] == ' ');
        }
    }
    return line;
}

static bool check_line(Stream *stream, const char *line, size_t length)
{
    if (length > IMPORT_MAX_LINE)
        return stream_fail(stream, "the line is longer than the limit of %d MB",
                           IMPORT_MAX_LINE >> 20);
    if (!memchr(line, '\0', length))
        return true;
    stream_fail(stream, "the line holds a NUL byte, so this is not text");
    return stream_hint(stream, NUL_BYTE_HINT);
}

char *stream_line(Stream *stream, size_t *length)
{
    size_t size = find_line(stream);
    if (stream->start == stream->buffer->len || stream_has_failed(stream))
        return NULL;
    char *line = stream->buffer->str + stream->start;
    stream->line++;
    stream->line_was_cut = stream->start + size == stream->buffer->len;
    stream->start += size + !stream->line_was_cut;
    if (!check_line(stream, line, size))
        return NULL;
    while (size > 0 && g_ascii_isspace(line[size - 1]))
        size--;
    line[size] = '\0';
    char *unquoted = unquote(stream, line);
    if (length)
        *length = size - (unquoted - line);
    return unquoted;
}

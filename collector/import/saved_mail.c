/* Finds the one part of a saved mail that has figures, and has its own format's reader read it. */
#include "collector/import/formats.h"
#include "collector/mail/mail.h"
#include "collector/process/files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define OWN_TEXT "its text"

typedef struct {
    const char *name;
    Chars bytes;
} MailContent;

/* A copy from a terminal pads its lines, and a header would then have no empty line to end it. */
static void trim_line_ends(GString *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->len; i++) {
        while (text->str[i] == '\n' && kept > 0 && text->str[kept - 1] != '\n' &&
               g_ascii_isspace(text->str[kept - 1]))
            kept--;
        text->str[kept++] = text->str[i];
    }
    g_string_truncate(text, kept);
}

static void end_lines_with_lf(const Stream *stream, GString *text)
{
    if (stream->newline == '\r')
        g_strdelimit(text->str, "\r", '\n');
}

static const GPtrArray *parts_of(Arena *arena, Stream *stream)
{
    GString *whole = stream_rest(stream, "a mail");
    if (!whole)
        return NULL;
    end_lines_with_lf(stream, whole);
    trim_line_ends(whole);
    if (!mail_needs_unpacking(whole->str, whole->len)) {
        GPtrArray *only = arena_list(arena);
        g_ptr_array_add(only, (void *)mail_part_of_quoted_printable(arena, whole->str, whole->len));
        return only;
    }
    g_autoptr(GError) error = NULL;
    const GPtrArray *parts = mail_parts(arena, whole->str, whole->len, &error);
    if (!parts) {
        stream_fail(stream, "%s", error->message);
        stream_hint(stream, error_hint(error));
    }
    return parts;
}

/* The text of a thread's messages is read as one, so that what a reply quotes counts once. */
static GArray *contents_of(Arena *arena, const GPtrArray *parts)
{
    GArray *contents = arena_array(arena, sizeof(MailContent));
    g_autoptr(GString) text = g_string_new(NULL);
    foreach_ptr (const MailPart, part, parts) {
        MailContent attachment = {part->file_name, {part->data, part->size}};
        if (part->text)
            g_string_append_printf(text, "%s\n", part->text);
        else if (part->file_name)
            g_array_append_val(contents, attachment);
    }
    MailContent own = {OWN_TEXT, {arena_string(arena, text->str), text->len}};
    return g_array_prepend_val(contents, own);
}

/* Returns whether it is in a format that we know. With `reads`, it is read into the input too. */
static bool open_content(ImportInput *input, const MailContent *content, bool reads)
{
    Stream *mail = input->stream;
    g_auto(Descriptor) fd = memfd_create("part", MFD_CLOEXEC);
    if (!descriptor_write(fd, content->bytes.text, content->bytes.length) ||
        lseek(fd, 0, SEEK_SET) != 0)
        return stream_fail(mail, "could not copy a part of it: %s", g_strerror(errno));
    g_autofree char *name = g_strdup_printf("%s: %s", mail->name, content->name);
    g_autoptr(Stream) stream = stream_new(fd, name);
    g_autoptr(Imported) scratch = imported_new(name);
    const ImportFormat *format = import_recognize(stream, reads ? input->imported : scratch);
    if (reads && format && !stream_has_failed(stream)) {
        input->imported->format = format->name;
        input->stream = stream;
        format->read(input);
        input->stream = mail;
    }
    if (reads)
        stream_take_error(mail, stream);
    return format;
}

static void read_saved_mail(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *parts = parts_of(arena, input->stream);
    if (!parts)
        return;
    const GArray *contents = contents_of(arena, parts);
    const MailContent *chosen = &g_array_index(contents, MailContent, 0);
    GPtrArray *names = arena_list(arena);
    foreach_item (const MailContent, content, contents) {
        if (open_content(input, content, false)) {
            chosen = content;
            g_ptr_array_add(names, (char *)content->name);
        }
    }
    if (names->len > 1) {
        g_autofree char *list = g_strjoinv(", ", (char **)list_terminate(names));
        stream_fail(input->stream, "the mail has figures in several parts, which may be unlike: %s",
                    list);
        stream_hint(input->stream, "Save each part that you want as a file of its own.");
    } else if (chosen->bytes.length == 0) {
        stream_fail(input->stream, "the mail has no plain text, and no attachment with figures");
        stream_hint(input->stream, "If it is in HTML, copy the figures into a file.");
    } else {
        open_content(input, chosen, true);
    }
}

/* Text without a header must be seen whole, since one plain = in it shows that it is not encoded.
 */
bool import_is_saved_mail(const Stream *stream)
{
    Chars unread = stream_head(stream);
    g_autoptr(GString) head = g_string_new_len(unread.text, (gssize)unread.length);
    end_lines_with_lf(stream, head);
    return mail_needs_unpacking(head->str, head->len) ||
           (stream_head_is_all(stream) && mail_is_quoted_printable(head->str, head->len));
}

const ImportFormat import_saved_mail = {
    .name = "a saved mail", .kind = FORMAT_BINARY, .read = read_saved_mail};

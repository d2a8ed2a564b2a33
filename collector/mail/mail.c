#include "collector/mail/mail.h"

#include "model/util/regex.h"

#include <gmime/gmime.h>
#include <string.h>

#define FIELD "[A-Za-z][\\w.-]*+:"
#define BY_GIT "From [0-9a-f]{40,64} "
#define SEPARATOR "From [^\\n]{1,200} \\d\\d?:\\d\\d[^\\n]*+\\n(?=" FIELD ")"
#define PACKED                                                                                     \
    "(?im)^Content-(?:Transfer-Encoding:\\s*+(?:quoted-printable|base64)|"                         \
    "Type:\\s*+(?:multipart|message)/)"

static bool has_match(const char *text, size_t size, const char *pattern)
{
    g_autoptr(Arena) arena = arena_new();
    return g_regex_match_full(regex_new(arena, pattern), text, (gssize)size, 0, 0, NULL, NULL);
}

static bool is_by_git(const char *text, size_t size)
{
    return has_match(text, size, "\\A\\s*+" BY_GIT);
}

static bool is_mailbox(const char *text, size_t size)
{
    return has_match(text, size, "\\A\\s*+" SEPARATOR);
}

bool mail_needs_unpacking(const char *head, size_t size)
{
    if (is_mailbox(head, size) && !is_by_git(head, size))
        return true;
    g_autoptr(Arena) arena = arena_new();
    const GRegex *field = regex_new(arena, "^(?:" FIELD "|[ \\t]|From )");
    const GRegex *telling = regex_new(arena, "^(?i:From|MIME-Version|Content-[\\w-]++):");
    const char *at = head, *end = head + size;
    while (at < end && g_ascii_isspace(*at))
        at++;
    for (const char *next; (next = memchr(at, '\n', end - at)); at = next + 1) {
        if (g_regex_match_full(telling, at, next - at, 0, 0, NULL, NULL))
            return has_match(head, size, PACKED);
        if (!g_regex_match_full(field, at, next - at, 0, 0, NULL, NULL))
            break;
    }
    return false;
}

static void start_gmime(void)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        g_mime_init();
        g_once_init_leave(&started, 1);
    }
}

static void *keep_object(Arena *arena, void *object)
{
    return object ? arena_keep(arena, object, g_object_unref) : NULL;
}

static MailPart *part_of_content(Arena *arena, GMimeDataWrapper *content)
{
    GMimeStream *decoded = keep_object(arena, g_mime_stream_mem_new());
    g_mime_data_wrapper_write_to_stream(content, decoded);
    const GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(decoded));
    char *data = arena_make_n(arena, char, bytes->len + 1);
    if (bytes->len > 0)
        memcpy(data, bytes->data, bytes->len);
    MailPart *part = arena_make(arena, MailPart);
    *part = (MailPart){.subject = "", .data = data, .size = bytes->len};
    return part;
}

static void add_part(Arena *arena, GMimeObject *object, const char *subject, GPtrArray *parts)
{
    GMimePart *leaf = GMIME_PART(object);
    GMimeContentType *type = g_mime_object_get_content_type(object);
    const char *name = g_mime_part_get_filename(leaf);
    if (!g_mime_part_get_content(leaf) ||
        (!name && g_mime_content_type_is_type(type, "text", "html")))
        return;
    MailPart *part = part_of_content(arena, g_mime_part_get_content(leaf));
    part->subject = arena_string(arena, subject ? subject : "");
    if (name || g_mime_part_is_attachment(leaf) || !GMIME_IS_TEXT_PART(leaf) ||
        !g_mime_content_type_is_type(type, "text", "plain"))
        part->file_name = arena_string(arena, name ? name : "an unnamed attachment");
    else
        part->text = arena_keep(arena, g_mime_text_part_get_text(GMIME_TEXT_PART(leaf)), g_free);
    g_ptr_array_add(parts, part);
}

static void note_truncation(gint64 offset G_GNUC_UNUSED, GMimeParserWarning warning,
                            const char *item G_GNUC_UNUSED, void *is_cut)
{
    *(bool *)is_cut |= warning == GMIME_WARN_TRUNCATED_MESSAGE;
}

/* NULL if it is damaged. One that is cut short may have lost whole attachments. */
static GMimeMessage *parse_message(Arena *arena, const char *data, size_t size)
{
    GMimeStream *stream = keep_object(arena, g_mime_stream_mem_new_with_buffer(data, size));
    GMimeParser *parser = keep_object(arena, g_mime_parser_new_with_stream(stream));
    GMimeParserOptions *options = g_mime_parser_options_new();
    bool *is_cut = arena_make(arena, bool);
    g_mime_parser_options_set_warning_callback(options, note_truncation, is_cut);
    GMimeMessage *message = keep_object(arena, g_mime_parser_construct_message(parser, options));
    g_mime_parser_options_free(options);
    return *is_cut ? NULL : message;
}

/* The iterator also enters the messages that this one forwards. */
static bool add_message(Arena *arena, const char *data, size_t size, GPtrArray *parts)
{
    GMimeMessage *message = parse_message(arena, data, size);
    if (!message)
        return false;
    GMimePartIter *iterator = g_mime_part_iter_new(GMIME_OBJECT(message));
    for (bool more = g_mime_part_iter_is_valid(iterator); more;
         more = g_mime_part_iter_next(iterator)) {
        GMimeObject *object = g_mime_part_iter_get_current(iterator);
        if (GMIME_IS_PART(object))
            add_part(arena, object, g_mime_message_get_subject(message), parts);
    }
    g_mime_part_iter_free(iterator);
    return true;
}

/*
 * GMime would begin a message at any line that begins with "From ". git leaves those in a commit's
 * message as they are, and a mailbox may hold a patch of git's with its own such line.
 */
static const char *separator_of(const char *data, size_t size)
{
    if (!is_mailbox(data, size))
        return "(?!)";
    return is_by_git(data, size) ? "(?m)^(?=" BY_GIT ")" SEPARATOR
                                 : "(?m)^(?!" BY_GIT ")" SEPARATOR;
}

const GPtrArray *mail_parts(Arena *arena, const char *data, size_t size, GError **error)
{
    start_gmime();
    for (; size > 0 && g_ascii_isspace(*data); size--)
        data++;
    GPtrArray *parts = arena_list(arena);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(regex_new(arena, separator_of(data, size)), data, (gssize)size, 0, 0, &match,
                       NULL);
    for (int start = 0, number = 1; start < (int)size;) {
        int end = (int)size, next = end;
        if (g_match_info_matches(match)) {
            g_match_info_fetch_pos(match, 0, &end, &next);
            g_match_info_next(match, NULL);
        }
        guint before = parts->len;
        if (end > start && !add_message(arena, data + start, end - start, parts)) {
            fail(error, "its message %d is damaged or cut short", number);
            with_hint(error, "Save the mail again, or give its text or attachment alone.");
            return NULL;
        }
        for (guint i = before; i < parts->len; i++)
            list_at(MailPart, parts, i)->message = number;
        number += end > start;
        start = next;
    }
    return parts;
}

/* An encoder leaves no other = than these, and breaks a long line near its 76th column. */
bool mail_is_quoted_printable(const char *text, size_t size)
{
    return memchr(text, '=', size) && !has_match(text, size, "=(?![0-9A-F]{2}|\\r?\\n)") &&
           has_match(text, size, "(?m)=3D|=(?:20|09)\\r?$|^[^\\n]{70,75}(?<!operator)=\\r?$");
}

const MailPart *mail_part_of_quoted_printable(Arena *arena, const char *text, size_t size)
{
    start_gmime();
    GMimeStream *stream = keep_object(arena, g_mime_stream_mem_new_with_buffer(text, size));
    GMimeDataWrapper *content = keep_object(
        arena, g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE));
    MailPart *part = part_of_content(arena, content);
    part->text = part->data;
    return part;
}

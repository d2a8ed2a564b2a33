/* Makes what `git apply` takes from a mailbox or a diff, and refuses what git would misread. */
#include "collector/build/patches/patches.h"

#include "collector/build/child_io.h"
#include "model/util/encoding.h"
#include "model/util/regex.h"

#include <string.h>

#define SHORTEST_HASH 40

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

/* A carriage return in the diff's own lines came from transport; one only in content is meant. */
static void undo_crlf(GPtrArray *lines)
{
    guint first = 0;
    while (first < lines->len && !g_str_has_prefix(lines->pdata[first], "diff ") &&
           !g_str_has_prefix(lines->pdata[first], "--- "))
        first++;
    if (first == lines->len || !g_str_has_suffix(lines->pdata[first], "\r"))
        return;
    foreach_ptr (char, line, lines)
        if (g_str_has_suffix(line, "\r"))
            line[strlen(line) - 1] = '\0';
}

static bool begins_message(const char *line)
{
    return g_str_has_prefix(line, "From ") &&
           strspn(line + strlen("From "), "0123456789abcdef") >= SHORTEST_HASH;
}

/* Scripts that make git write context diffs put headers before them that need not be true. */
static guint skip_headers_of_context_diff(const GPtrArray *lines, guint at)
{
    if (!g_str_has_prefix(lines->pdata[at], "diff "))
        return at;
    guint next = at + 1;
    while (next < lines->len && (g_str_has_prefix(lines->pdata[next], "index ") ||
                                 g_str_has_prefix(lines->pdata[next], "new file mode ") ||
                                 g_str_has_prefix(lines->pdata[next], "deleted file mode ")))
        next++;
    return context_diff_begins(lines, next) ? next : at;
}

/* Appends lines to `text` up to the next message. */
static bool read_message(const GPtrArray *lines, guint *at, GString *text, GError **error)
{
    do {
        *at = skip_headers_of_context_diff(lines, *at);
        if (!context_diff_begins(lines, *at))
            g_string_append_printf(text, "%s\n", (const char *)lines->pdata[(*at)++]);
        else if (!context_diff_convert(lines, at, text, error))
            return false;
    } while (*at < lines->len && !begins_message(lines->pdata[*at]));
    return true;
}

/* The first group of the first match, or the whole match, or NULL. */
static const char *find(Arena *arena, const GString *text, const char *pattern)
{
    g_auto(GStrv) groups =
        regex_groups(regex_new(arena, arena_printf(arena, "(?m)%s", pattern)), text->str);
    return groups ? arena_string(arena, groups[groups[1] ? 1 : 0]) : NULL;
}

/* git would silently accept these faults, and we would build something other than was meant. */
static bool check_complete(Arena *arena, const GString *text, GError **error)
{
    if (find(arena, text, "^\\e\\[[0-9;]*m(?:[-+ ]|@@ |diff )")) {
        fail(error, "it holds a terminal's color codes");
        return with_hint(error, "Make the patch again with --no-color.");
    }
    const char *line = find(arena, text, "^@@ -[1-9][0-9]*,0 .*");
    if (line) {
        fail(error, "the hunk \"%s\" has no context to place it by", line);
        return with_hint(error, "Make the patch again without -U0.");
    }
    line = find(arena, text, "^\\*{15}.*\\n(\\*{3} [0-9,]+ \\*{4})");
    if (line)
        return fail(error, "the hunk \"%s\" belongs to no file", line);
    line = find(arena, text, "^Only in .*: .*\\.[chyl]$|^Binary files .* differ$");
    if (line)
        g_warning("A patch mentions a change that it does not hold: %s", line);
    return true;
}

static const char *first_path(Arena *arena, const GString *text)
{
    const char *path = find(arena, text, "^--- .*\\n\\+{3} \"?([^\\t\\n]+)");
    bool deleted = g_strcmp0(path, "/dev/null") == 0;
    return deleted ? find(arena, text, "^--- \"?([^\\t\\n]+).*\\n\\+{3} ") : path;
}

const char *patch_subject(Arena *arena, const GString *message)
{
    return find(arena, message, "\\A(?:[^\\r\\n].*\\n){0,500}?Subject: (.*)");
}

bool patch_is_cover_letter(const char *subject)
{
    return subject && text_matches(subject, "^(\\[[^]]*\\] ?)*\\[([^]]*[^]\\d])?0+/\\d+\\]");
}

const GPtrArray *patch_text_read(Arena *arena, const char *text, size_t size,
                                 bool *has_cover_letter, GError **error)
{
    *has_cover_letter = false;
    if (memchr(text, '\0', size)) {
        fail(error, "it holds a NUL byte, so it is not text");
        with_hint(error, NUL_BYTE_HINT);
        return NULL;
    }
    g_autoptr(GString) whole = g_string_new_len(text, (gssize)size);
    if (!g_str_has_suffix(whole->str, "\n"))
        g_string_append_c(whole, '\n');
    g_autoptr(GPtrArray) lines = split_records(whole, '\n');
    undo_crlf(lines);

    GPtrArray *diffs = arena_list(arena);
    for (guint at = 0; at < lines->len;) {
        PatchPart *diff = arena_make(arena, PatchPart);
        diff->text = arena_keep(arena, g_string_new(NULL), free_text);
        if (!read_message(lines, &at, diff->text, error))
            return NULL;
        /* Any diff in it is from the series' last version to this one. */
        if (patch_is_cover_letter(patch_subject(arena, diff->text))) {
            *has_cover_letter = true;
            continue;
        }
        if (!check_complete(arena, diff->text, error))
            return NULL;
        diff->first_path = first_path(arena, diff->text);
        if (diff->first_path || find(arena, diff->text, "^diff --git |^@@ -[0-9]"))
            g_ptr_array_add(diffs, diff);
    }
    return diffs;
}

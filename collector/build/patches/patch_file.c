/* From a file as the user has it, compressed or in a mail, to the diffs that are to be applied. */
#include "collector/build/patches/patches.h"

#include "collector/build/child_io.h"
#include "model/util/encoding.h"
#include "model/util/regex.h"

#include <string.h>

#define GZIP_MAGIC "\x1f\x8b"
#define NAME_OF_PATCH "(?i)\\.(patch|diff)(\\.(gz|bz2|xz|zst|zip|txt))?$"
#define NAME_OF_ARCHIVE "(?i)\\.(tar|tgz|tar\\.\\w+|zip|7z)$"

/* A file is read again for each build that has it, but one note of it is enough. */
static void note_once(const char *note)
{
    if (g_quark_try_string(note))
        return;
    g_quark_from_string(note);
    g_message("%s", note);
}

static const Blob *text_of(GitStore *trees, const Blob *file, GError **error)
{
    Blob *text = arena_make(trees->arena, Blob);
    *text = *file;
    if (g_str_has_prefix(file->data, GZIP_MAGIC)) {
        Launch gunzip = {.argv = ARGV("gzip", "--decompress")};
        g_autoptr(GString) plain =
            child_filter(trees->git.guardian, gunzip, file->data, file->size, error);
        if (!plain)
            return NULL;
        *text = *blob_new(trees->arena, file->name, plain->str, plain->len);
    }
    text->data = text_decode(trees->arena, text->data, &text->size, error);
    return text->data ? text : NULL;
}

static void fail_for_no_diff(GError **error)
{
    fail(error, "it holds no diff");
    with_hint(error, "Give the output of git format-patch, git diff, diff -u or diff -c.");
}

/* Only a cover letter may have no diffs. */
static const GPtrArray *read_text(Arena *arena, const Blob *text, GError **error)
{
    bool has_cover_letter;
    const GPtrArray *diffs =
        patch_text_read(arena, text->data, text->size, &has_cover_letter, error);
    if (!diffs || diffs->len > 0 || has_cover_letter)
        return diffs;
    fail_for_no_diff(error);
    return NULL;
}

/* A part that is named as a patch must be one. Any other is looked at, and may be anything. */
static const GPtrArray *read_part(GitStore *trees, const MailPart *part, GError **error)
{
    Arena *arena = trees->arena;
    const char *name = part->file_name ? part->file_name : "";
    if (!part->file_name && patch_is_cover_letter(part->subject))
        return arena_list(arena);
    const Blob *text = text_of(trees, &(Blob){name, part->data, part->size}, error);
    if (!text)
        return NULL;
    bool is_named = text_matches(name, NAME_OF_PATCH);
    bool is_text = !memchr(text->data, '\0', text->size);
    if (is_text && is_named)
        return read_text(arena, text, error);
    if (is_text)
        return patch_text_read(arena, text->data, text->size, &(bool){false}, error);
    if (!is_named)
        return arena_list(arena);
    fail(error, "it is neither text nor gzipped");
    with_hint(error, "Save it, unpack it and give it with --patch.");
    return NULL;
}

static void fail_for_no_patch(const GPtrArray *parts, GError **error)
{
    foreach_ptr (const MailPart, part, parts) {
        if (part->file_name && text_matches(part->file_name, NAME_OF_ARCHIVE)) {
            fail(error, "it holds no diff, unless one is in the archive %s", part->file_name);
            with_hint(error, "Save and unpack that, and give its patches with --patch.");
            return;
        }
    }
    fail_for_no_diff(error);
}

static bool is_cover_letter(const GPtrArray *parts)
{
    return parts->len == 1 && patch_is_cover_letter(list_at(MailPart, parts, 0)->subject);
}

static const GPtrArray *read_mail(GitStore *trees, const Blob *mail, GError **error)
{
    Arena *arena = trees->arena;
    const GPtrArray *parts = mail_parts(arena, mail->data, mail->size, error);
    if (!parts)
        return NULL;
    GPtrArray *found = arena_list(arena), *diffs = arena_list(arena);
    foreach_ptr (const MailPart, part, parts) {
        MailPatch *patch = arena_make(arena, MailPatch);
        *patch = (MailPatch){part, read_part(trees, part, error)};
        if (!patch->diffs) {
            g_prefix_error(error, "%s: ", mail_patch_name(arena, patch));
            return NULL;
        }
        if (patch->diffs->len > 0)
            g_ptr_array_add(found, patch);
    }
    if (found->len == 0 && is_cover_letter(parts))
        return diffs;
    if (found->len == 0) {
        fail_for_no_patch(parts, error);
        return NULL;
    }
    const GPtrArray *series = mail_patches_in_order(arena, found, error);
    if (!series)
        return NULL;
    foreach_ptr (const MailPatch, patch, series) {
        foreach_ptr (PatchPart, diff, patch->diffs) {
            diff->origin = mail_patch_name(arena, patch);
            g_ptr_array_add(diffs, diff);
        }
    }
    note_once(
        arena_printf(arena, "Taking from %s: %s", mail->name, mail_patch_names(arena, series)));
    return diffs;
}

const GPtrArray *patch_file_read(GitStore *trees, const Blob *file, GError **error)
{
    const Blob *text = text_of(trees, file, error);
    if (!text)
        return NULL;
    const GPtrArray *diffs = mail_needs_unpacking(text->data, text->size)
                                 ? read_mail(trees, text, error)
                                 : read_text(trees->arena, text, error);
    if (diffs && diffs->len == 0)
        note_once(arena_printf(trees->arena, "Skipping %s, which is a cover letter", file->name));
    return diffs;
}

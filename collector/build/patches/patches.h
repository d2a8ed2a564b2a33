/* Applies patches to a tree. Hunks may move, but all context must match and no path may escape. */
#pragma once

#include "collector/build/sources/git_store.h"
#include "collector/mail/mail.h"
#include "model/spec.h"

/* `patches` is a list of Blob. Returns the id of the patched tree, in the arena of `trees`. */
const char *patches_apply(GitStore *trees, const char *tree, const GPtrArray *patches,
                          GError **error);

/* What one `git apply` takes: a whole diff, or one message of a mailbox. */
typedef struct {
    GString *text;
    const char *first_path; /* as written, to choose -p by; NULL if no file's text changes */
    const char *origin;     /* the attachment or message of a mail that it came from, or NULL */
} PatchPart;

/* The PatchParts of a file as people have it, in the arena of `trees`. A cover letter has none. */
const GPtrArray *patch_file_read(GitStore *trees, const Blob *file, GError **error);

/* The PatchParts of a diff or of git's mails, in `arena`. There may be none. */
const GPtrArray *patch_text_read(Arena *arena, const char *text, size_t size,
                                 bool *has_cover_letter, GError **error);

const char *patch_subject(Arena *arena, const GString *message); /* NULL if it has no header */
bool patch_is_cover_letter(const char *subject);

/* A part of a mail that holds diffs. */
typedef struct {
    const MailPart *part;
    const GPtrArray *diffs; /* PatchPart */
} MailPatch;

/* Those of the MailPatches that are to be applied, in order. Fails unless they are one series. */
const GPtrArray *mail_patches_in_order(Arena *arena, const GPtrArray *found, GError **error);

const char *mail_patch_name(Arena *arena, const MailPatch *patch);
const char *mail_patch_names(Arena *arena, const GPtrArray *patches);

/* Whether lines[at] and lines[at + 1] are the two file names that open a context diff. */
bool context_diff_begins(const GPtrArray *lines, guint at);

/* Appends the unified form of one file's hunks to `unified`, and moves `at` past them. */
bool context_diff_convert(const GPtrArray *lines, guint *at, GString *unified, GError **error);

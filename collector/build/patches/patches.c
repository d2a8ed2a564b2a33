#include "collector/build/patches/patches.h"

#include "collector/build/compile/build_log.h"
#include "collector/build/digest.h"
#include "model/util/regex.h"

#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct {
    GitStore *trees;
    const char *tree; /* before any patch */
    Git git;          /* its index holds the tree with the patches so far */
    guint diffs;      /* in those */
} PatchTarget;

/* The level is chosen by the path, and not by trying both: a new file would apply at either. */
static const char *strip_option(const PatchTarget *target, const PatchPart *diff)
{
    const char *slash = diff->first_path ? strchr(diff->first_path, '/') : NULL;
    if (!slash)
        return diff->first_path ? "-p0" : "-p1";
    g_autofree char *first = g_strndup(diff->first_path, slash - diff->first_path);
    return *first && git_store_has(target->trees, target->tree, first) ? "-p0" : "-p1";
}

/* What a web page or a mailer did to the white space of a diff that failed; or NULL. */
static const char *damage_to(const PatchTarget *target, const PatchPart *diff)
{
    if (text_matches(diff->text->str, "(?m)^\\+\\+\\+ .*[^\\s] +\\n@@ .* $"))
        return "its lines were padded with spaces";
    g_autoptr(GString) text = g_string_new(diff->text->str);
    bool had_no_breaks = g_string_replace(text, NO_BREAK_SPACE, " ", 0) > 0;
    const char *strip = strip_option(target, diff);
    if (!git_run(&target->git, ARGV("apply", "--cached", "--check", "--ignore-whitespace", strip),
                 text, NULL))
        return NULL;
    if (!text_matches(text->str, "(?m)^(?!--- |\\+\\+\\+ )[-+ ].*\\t") &&
        text_matches(text->str, "(?m)^[- ].*  "))
        return "its tabs became spaces";
    return had_no_breaks ? "its spaces became no-break spaces"
                         : "its white space differs from the source's";
}

static void explain_failure(const PatchTarget *target, const PatchPart *diff, GError **error)
{
    const char *strip = strip_option(target, diff), *damage;
    if (git_run(&target->git, ARGV("apply", "--cached", "--check", "--reverse", strip), diff->text,
                NULL)) {
        with_hint(error, "It is reversed, or the source has it already. %s", error_hint(*error));
    } else if ((damage = damage_to(target, diff))) {
        g_prefix_error(error, "%s: ", damage);
        with_hint(error, "Copying from a web page or a terminal does that. Download the file. %s",
                  error_hint(*error));
    } else if (text_matches(diff->text->str, "(?m)^[-+ ].*(=3D|=09)")) {
        with_hint(error,
                  "It seems to be quoted-printable. Give the whole mail, with its header. %s",
                  error_hint(*error));
    }
}

static bool apply_diff(const PatchTarget *target, const PatchPart *diff, BuildLog *log,
                       GError **error)
{
    g_auto(Descriptor) input = child_input(diff->text->str, diff->text->len, error);
    if (input < 0)
        return false;
    const char *strip = strip_option(target, diff);
    Launch apply = git_launch(&target->git, target->trees->arena,
                              ARGV("apply", "--cached", "--verbose", "--whitespace=nowarn", strip));
    apply.input = input;
    if (build_log_run(log, apply, error))
        return true;
    if (error && error_hint(*error))
        explain_failure(target, diff, error);
    return false;
}

static bool apply_patch(PatchTarget *target, const Blob *patch, GError **error)
{
    const GPtrArray *diffs = patch_file_read(target->trees, patch, error);
    if (!diffs) {
        g_prefix_error(error, "could not read the patch %s: ", patch->name);
        return false;
    }
    target->diffs += diffs->len;
    g_autofree char *digest = digest_of(patch->data, patch->size);
    g_autofree char *name = g_strconcat("patch-", digest, NULL);
    g_autoptr(BuildLog) log = build_log_open(target->trees->cache, name, error);
    if (!log)
        return false;
    foreach_ptr (const PatchPart, diff, diffs) {
        if (apply_diff(target, diff, log, error))
            continue;
        if (diff->origin)
            g_prefix_error(error, "%s in %s does not apply: ", diff->origin, patch->name);
        else if (diffs->len > 1)
            g_prefix_error(error, "part %u of %s does not apply: ", foreach_index(diff) + 1,
                           patch->name);
        else
            g_prefix_error(error, "%s does not apply: ", patch->name);
        return false;
    }
    return true;
}

const char *patches_apply(GitStore *trees, const char *tree, const GPtrArray *patches,
                          GError **error)
{
    if (patches->len == 0)
        return tree;
    PatchTarget target = {.trees = trees, .tree = tree};
    g_autoptr(LockedCacheEntry) lock = git_store_lock_index(trees, "patches", &target.git, error);
    if (!lock || !git_run(&target.git, ARGV("read-tree", tree), NULL, error))
        return NULL;
    foreach_ptr (const Blob, patch, patches)
        if (!apply_patch(&target, patch, error))
            return NULL;
    if (target.diffs > 0)
        return git_store_write(trees, &target.git, error);
    fail(error, "%s holds no diff: it is a cover letter", list_at(Blob, patches, 0)->name);
    with_hint(error, "Give the patches of its series.");
    return NULL;
}

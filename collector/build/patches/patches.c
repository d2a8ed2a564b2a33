#include "collector/build/patches/patches.h"

#include "collector/build/compile/build_log.h"
#include "collector/build/digest.h"
#include "model/spec.h"

#include <string.h>

#define GZIP_MAGIC "\x1f\x8b"

typedef struct {
    GitStore *trees;
    const char *tree; /* before any patch */
    Git git;          /* its index holds the tree with the patches so far */
} PatchTarget;

static const GPtrArray *read_patch(GitStore *trees, const Blob *patch, GError **error)
{
    if (!g_str_has_prefix(patch->data, GZIP_MAGIC))
        return patch_text_read(trees->arena, patch->data, patch->size, error);
    Launch gunzip = {.argv = ARGV("gzip", "--decompress")};
    g_autoptr(GString) text =
        child_filter(trees->git.guardian, gunzip, patch->data, patch->size, error);
    return text ? patch_text_read(trees->arena, text->str, text->len, error) : NULL;
}

/* The level is chosen by the path, and not by trying both: a new file would apply at either. */
static const char *strip_option(const PatchTarget *target, const PatchPart *diff)
{
    const char *slash = diff->first_path ? strchr(diff->first_path, '/') : NULL;
    if (!slash)
        return diff->first_path ? "-p0" : "-p1";
    g_autofree char *first = g_strndup(diff->first_path, slash - diff->first_path);
    return *first && git_store_has(target->trees, target->tree, first) ? "-p0" : "-p1";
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
    if (error && error_hint(*error) &&
        git_run(&target->git, ARGV("apply", "--cached", "--check", "--reverse", strip), diff->text,
                NULL))
        with_hint(error, "It is reversed, or the source has it already. %s", error_hint(*error));
    return false;
}

static bool apply_patch(const PatchTarget *target, const Blob *patch, GError **error)
{
    const GPtrArray *diffs = read_patch(target->trees, patch, error);
    if (!diffs) {
        g_prefix_error(error, "could not read the patch %s: ", patch->name);
        return false;
    }
    g_autofree char *digest = digest_of(patch->data, patch->size);
    g_autofree char *name = g_strconcat("patch-", digest, NULL);
    g_autoptr(BuildLog) log = build_log_open(target->trees->cache, name, error);
    if (!log)
        return false;
    foreach_ptr (const PatchPart, diff, diffs) {
        if (apply_diff(target, diff, log, error))
            continue;
        if (diffs->len > 1)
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
    return git_store_write(trees, &target.git, error);
}

#include "collector/build/sources/repository.h"

#include "collector/build/paths.h"

#include <string.h>

bool repository_at(Guardian *guardian, Arena *arena, const char *directory, Git *repository)
{
    *repository = (Git){.guardian = guardian};
    if (path_holds(directory, ".git/HEAD", G_FILE_TEST_EXISTS) ||
        path_holds(directory, ".git", G_FILE_TEST_IS_REGULAR)) {
        repository->directory = arena_printf(arena, "%s/.git", directory);
        repository->work_tree = arena_string(arena, directory);
    } else if (path_holds(directory, "HEAD", G_FILE_TEST_IS_REGULAR) &&
               path_holds(directory, "objects", G_FILE_TEST_IS_DIR)) {
        repository->directory = arena_string(arena, directory);
    }
    return repository->directory != NULL;
}

bool repository_find(Guardian *guardian, Arena *arena, const char *directory, Git *repository,
                     GError **error)
{
    const char *start = arena_keep(arena, g_canonicalize_filename(directory, NULL), g_free);
    if (!g_file_test(start, G_FILE_TEST_IS_DIR))
        return fail_usage(error, "there is no directory %s", start);
    for (const char *at = start; !repository_at(guardian, arena, at, repository);) {
        if (g_str_equal(at, "/"))
            return fail_usage(error, "%s is not in a git repository", start);
        at = arena_keep(arena, g_path_get_dirname(at), g_free);
    }
    return true;
}

const char *repository_path(const Git *repository)
{
    return repository->work_tree ? repository->work_tree : repository->directory;
}

static char *resolve_as_git_does(const Git *repository, const char *revision, GError **error)
{
    g_autofree char *peeled = g_strconcat(revision, "^{commit}", NULL);
    g_autoptr(GError) cause = NULL;
    char *hash = git_line(
        repository, ARGV("rev-parse", "--quiet", "--verify", "--end-of-options", peeled), &cause);
    if (hash && g_ascii_isxdigit(*hash))
        return hash;
    g_free(hash);
    if (error_is(cause, ERROR_INTERRUPTED) || error_hint(cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    fail_usage(error, "%s is not a revision of %s", revision, repository_path(repository));
    if (error_detail(cause))
        with_detail(error, "%s", error_detail(cause));
    return NULL;
}

/* A fresh clone has REL_18_STABLE only as origin/REL_18_STABLE, which git checkout understands. */
static char *resolve_in_remotes(const Git *repository, const char *revision, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *remotes = git_records(repository, arena, ARGV("remote"), '\n', NULL);
    g_autofree char *found = NULL;
    const char *found_as = NULL;
    for (guint i = 0; remotes && i < remotes->len; i++) {
        const char *name = arena_printf(arena, "%s/%s", list_at(char, remotes, i), revision);
        g_autofree char *hash = resolve_as_git_does(repository, name, NULL);
        if (hash && found && !g_str_equal(hash, found)) {
            g_clear_error(error);
            fail_usage(error, "%s could be %s or %s, which differ", revision, found_as, name);
            return NULL;
        }
        if (hash && !found) {
            found = g_steal_pointer(&hash);
            found_as = name;
        }
    }
    if (found)
        g_clear_error(error);
    return g_steal_pointer(&found);
}

/* Not so HEAD^2 or topic~500, which fail for what follows the name. */
static bool names_unknown_branch(const Git *repository, const char *revision)
{
    g_autofree char *name = g_strndup(revision, strcspn(revision, "~^@:"));
    g_autofree char *hash = resolve_as_git_does(repository, name, NULL);
    return !hash && *name && !g_str_equal(name, "HEAD");
}

char *repository_resolve(const Git *repository, const char *revision, GError **error)
{
    g_autoptr(GError) failure = NULL;
    char *hash = resolve_as_git_does(repository, revision, &failure);
    if (error_is(failure, ERROR_USAGE) && names_unknown_branch(repository, revision))
        hash = resolve_in_remotes(repository, revision, &failure);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return hash;
}

const Commit *repository_commit(const Git *repository, Arena *arena, const char *hash,
                                GError **error)
{
    const GPtrArray *lines = git_records(
        repository, arena,
        ARGV("rev-list", "-1", "--encoding=UTF-8", "--format=%cI%n%s", "--end-of-options", hash),
        '\n', error);
    if (!lines)
        return NULL;
    Commit *commit = arena_make(arena, Commit);
    *commit = (Commit){.hash = arena_string(arena, hash),
                       .date = lines->len > 1 ? lines->pdata[1] : "",
                       .subject = lines->len > 2 ? lines->pdata[2] : ""};
    return commit;
}

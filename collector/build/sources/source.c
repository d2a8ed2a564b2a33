#include "collector/build/sources/source.h"

#include "collector/build/install_info.h"
#include "collector/build/sources/repository.h"
#include "collector/build/sources/snapshot.h"
#include "collector/build/user_build.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#define DEBIAN_SERVERS "/usr/lib/postgresql/*/bin/postgres"
#define FORMS_HINT                                                                                 \
    "A build is an install prefix, its bin or pg_config, a source directory or tarball, a "        \
    "build directory, a git revision of --repo, or \"system\"."

/* The path of `name` in the directory, or NULL if it fails the test. */
static const char *inside(Arena *arena, const char *directory, const char *name, GFileTest test)
{
    char *path = arena_keep(arena, g_build_filename(directory, name, NULL), g_free);
    return g_file_test(path, test) ? path : NULL;
}

/* The last part of the path that says something: "pg18" of pg18/bin, "postgresql-15" on Debian. */
static const char *label_for(Arena *arena, const char *path)
{
    g_autoptr(GRegex) noise = g_regex_new(
        "(/bin(/pg_config|/postgres)?|\\.tar(\\.[a-z0-9]+)?|\\.t[gbx]z2?)$", G_REGEX_RAW, 0, NULL);
    g_autofree char *stem = g_regex_replace_literal(noise, path, -1, 0, "", 0, NULL);
    g_autofree char *name = g_path_get_basename(*stem ? stem : path);
    if (name[strspn(name, G_CSET_DIGITS)])
        return arena_string(arena, name);
    g_autofree char *parent = g_path_get_dirname(stem);
    g_autofree char *parent_name = g_path_get_basename(parent);
    return arena_printf(arena, "%s-%s", parent_name, name);
}

static bool resolve_program(Guardian *guardian, Arena *arena, const char *program, Source *source,
                            GError **error)
{
    g_autofree char *bindir = install_info_bindir(guardian, program, error);
    if (!bindir)
        return false;
    const char *pg_config = inside(arena, bindir, "pg_config", G_FILE_TEST_IS_REGULAR);
    source->kind = SOURCE_INSTALLED;
    source->path = pg_config ? pg_config : arena_printf(arena, "%s/postgres", bindir);
    return true;
}

static char *newest_debian_server(void)
{
    glob_t found = {0};
    const char *newest = NULL;
    glob(DEBIAN_SERVERS, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!newest || strverscmp(found.gl_pathv[i], newest) > 0)
            newest = found.gl_pathv[i];
    char *path = g_strdup(newest);
    globfree(&found);
    return path;
}

static bool resolve_system(Guardian *guardian, Arena *arena, Source *source, GError **error)
{
    *source = (Source){.label = "system"};
    g_autofree char *pg_config = g_find_program_in_path("pg_config");
    if (pg_config && resolve_program(guardian, arena, pg_config, source, NULL))
        return true;
    g_autofree char *server = newest_debian_server();
    if (server)
        return resolve_program(guardian, arena, server, source, error);
    fail(error, "this system has no PostgreSQL server");
    with_detail(error, "No pg_config on PATH leads to one, and there is no " DEBIAN_SERVERS ".");
    return with_hint(error, "Install the server's package, or name an install by its path.");
}

static bool resolve_directory(Guardian *guardian, Arena *arena, Source *source, GError **error)
{
    const char *path = source->path;
    if (inside(arena, path, "configure", G_FILE_TEST_IS_REGULAR) &&
        inside(arena, path, "src/backend", G_FILE_TEST_IS_DIR)) {
        source->kind = SOURCE_DIRECTORY;
        return true;
    }
    for (const char *const *name = ARGV("bin/pg_config", "bin/postgres", "pg_config", "postgres");
         *name; name++) {
        const char *program = inside(arena, path, *name, G_FILE_TEST_IS_REGULAR);
        if (program)
            return resolve_program(guardian, arena, program, source, error);
    }
    if (user_build_is_at(path)) {
        fail_usage(error, "%s is a build directory, which cannot stand here", path);
        return with_hint(error, "Name its source, and give the directory to options-from.");
    }
    fail_usage(error, "%s holds neither an installed PostgreSQL nor its source", path);
    with_detail(error, "An install has bin/postgres. A source has configure and src/backend.");
    return with_hint(error, FORMS_HINT);
}

static bool resolve_path(Guardian *guardian, Arena *arena, const char *word, Source *source,
                         GError **error)
{
    const char *path = arena_keep(arena, g_canonicalize_filename(word, NULL), g_free);
    *source = (Source){.label = label_for(arena, path), .path = path};
    if (g_str_has_suffix(path, "/pg_config") || g_str_has_suffix(path, "/postgres"))
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return resolve_program(guardian, arena, path, source, error);
    if (access(path, R_OK) != 0)
        return fail_errno(error, "could not read %s", path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return resolve_directory(guardian, arena, source, error);
    if (snapshot_is_tarball(path) && !strstr(source->label, ".patch") &&
        !strstr(source->label, ".diff")) {
        source->kind = SOURCE_TARBALL;
        return true;
    }
    fail_usage(error, "%s is neither a tarball nor a pg_config", word);
    return with_hint(error, FORMS_HINT " A patch goes after --patch.");
}

bool source_resolve(const Cache *cache, Arena *arena, const char *word, const char *repository,
                    Source *source, GError **error)
{
    if (g_str_equal(word, "system"))
        return resolve_system(cache->guardian, arena, source, error);

    Git git;
    g_autoptr(GError) why_not = NULL;
    g_autofree char *commit =
        repository_find(cache->guardian, arena, repository ? repository : ".", &git, &why_not)
            ? repository_resolve(&git, word, &why_not)
            : NULL;
    bool is_path = g_file_test(word, G_FILE_TEST_EXISTS);
    if (is_path && commit) {
        fail_usage(error, "%s is both a path and a revision", word);
        return with_hint(error, "Write ./%s for the path, or %s~0 for the revision.", word, word);
    }
    if (is_path)
        return resolve_path(cache->guardian, arena, word, source, error);
    if (commit) {
        *source = (Source){SOURCE_REVISION, arena_string(arena, word), repository_path(&git),
                           arena_string(arena, commit)};
        return true;
    }
    if (!error_is(why_not, ERROR_USAGE)) {
        g_propagate_error(error, g_steal_pointer(&why_not));
        return false;
    }
    fail_usage(error, "there is no build \"%s\"", word);
    with_detail(error, "No file has that name, and %s.\n%s", why_not->message,
                error_detail(why_not) ? error_detail(why_not) : "");
    return with_hint(error, FORMS_HINT);
}

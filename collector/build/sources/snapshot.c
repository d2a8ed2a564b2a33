#include "collector/build/sources/snapshot.h"

#include "collector/build/digest.h"
#include "collector/build/paths.h"
#include "collector/build/sources/repository.h"
#include "model/formats/markers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The patterns are for sources that have no .gitignore files. */
#define LIST_UNTRACKED                                                                             \
    ARGV("ls-files", "-z", "--others", "--exclude-standard", "-x*.o", "-x*.so", "-x*.a", "-x*.bc", \
         "-x.deps/", "-x*.tpsdiff", "-x*.tpsdiff-journal")

typedef struct {
    Arena *arena;
    const char *top;
    GHashTable *unwanted; /* absolute path of a file or directory -> whether to leave it out */
    GHashTable *files;    /* relative paths */
    UntrackedRule rule;   /* for a checkout of PostgreSQL */
} FileSelection;

static bool has_bytes_at(const char *path, off_t offset, const char *bytes)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size = strlen(bytes);
    g_autofree char *found = g_malloc(size);
    return pread(fd, found, size, offset) == (ssize_t)size && memcmp(found, bytes, size) == 0;
}

/* Developers keep build directories, installs and clusters inside their checkouts. */
static bool is_product_directory(const char *path)
{
    return path_holds(path, "config.status", G_FILE_TEST_EXISTS) ||
           path_holds(path, "meson-private", G_FILE_TEST_EXISTS) ||
           path_holds(path, "bin/postgres", G_FILE_TEST_EXISTS) ||
           path_holds(path, "global/pg_control", G_FILE_TEST_EXISTS);
}

static bool is_unwanted(FileSelection *selection, const char *path)
{
    void *known = NULL;
    if (strlen(path) <= strlen(selection->top))
        return false;
    if (g_hash_table_lookup_extended(selection->unwanted, path, NULL, &known))
        return known != NULL;
    g_autofree char *parent = g_path_get_dirname(path);
    bool unwanted = is_unwanted(selection, parent) ||
                    (g_file_test(path, G_FILE_TEST_IS_DIR) ? is_product_directory(path)
                                                           : has_bytes_at(path, 0, PAGE_SIGNATURE));
    g_hash_table_insert(selection->unwanted, g_strdup(path), GINT_TO_POINTER(unwanted));
    return unwanted;
}

/* The file need not exist yet, so only its directory is resolved. */
static void leave_out(FileSelection *selection, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real = realpath(parent, NULL);
    if (real)
        g_hash_table_insert(selection->unwanted, g_build_filename(real, name, NULL),
                            GINT_TO_POINTER(true));
}

static bool list_files(FileSelection *selection, const Git *git, bool tracked, GHashTable *files,
                       GError **error)
{
    const GPtrArray *names = git_records(
        git, selection->arena, tracked ? ARGV("ls-files", "-z") : LIST_UNTRACKED, '\0', error);
    if (!names)
        return false;
    foreach_ptr (char, name, names) {
        g_autofree char *path = g_build_filename(selection->top, name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) &&
            (tracked || !is_unwanted(selection, path)))
            g_hash_table_add(files, name);
    }
    return true;
}

static bool list_sources(FileSelection *selection, const GitStore *trees, GError **error)
{
    const char *top = selection->top;
    Git git;
    if (repository_at(trees->git.guardian, selection->arena, top, &git) && git.work_tree) {
        if (!list_files(selection, &git, true, selection->files, error))
            return false;
    } else if (path_holds(top, "config.status", G_FILE_TEST_EXISTS) &&
               !path_holds(top, ".gitignore", G_FILE_TEST_EXISTS)) {
        fail(error, "%s has been built in, and no .gitignore tells its sources from the products",
             top);
        return with_hint(error, "Run \"make distclean\" there, or name its install instead.");
    } else {
        git = trees->git; /* our store's index is empty, so every file counts as untracked */
        git.work_tree = top;
    }
    /* PostgreSQL's source that git does not track is taken whole. */
    bool is_postgres = path_holds(top, "src/backend", G_FILE_TEST_IS_DIR);
    if (is_postgres && !g_hash_table_contains(selection->files, "configure"))
        return list_files(selection, &git, false, selection->files, error);

    g_autoptr(GHashTable) untracked = g_hash_table_new(g_str_hash, g_str_equal);
    if (!list_files(selection, &git, false, untracked, error))
        return false;
    /* A log that grows beside an extension must not make another build of it each night. */
    untracked_take_sources(top, untracked, selection->files,
                           is_postgres ? selection->rule : UNTRACKED_MOST);
    return true;
}

static bool update_index(Arena *arena, const Git *git, GHashTable *files, GError **error)
{
    const GPtrArray *before = git_records(git, arena, ARGV("ls-files", "-z"), '\0', error);
    if (!before)
        return false;
    g_autoptr(GString) gone = g_string_new(NULL);
    foreach_ptr (const char, path, before)
        if (!g_hash_table_contains(files, path))
            g_string_append_c(g_string_append(gone, path), '\0');

    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    g_autoptr(GString) present = g_string_new(NULL);
    for (const GList *name = names; name; name = name->next)
        g_string_append_c(g_string_append(present, name->data), '\0');
    return git_run(git, ARGV("update-index", "--force-remove", "-z", "--stdin"), gone, error) &&
           git_run(git, ARGV("update-index", "--add", "-z", "--stdin"), present, error);
}

/* The index is kept, so that next time only the files that changed are read. */
static const char *snapshot(GitStore *trees, const char *top, const char *index,
                            const GPtrArray *ignored, UntrackedRule rule, GError **error)
{
    g_autoptr(GHashTable) unwanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Arena) arena = arena_new();
    GHashTable *files = arena_table(arena, g_str_hash, g_str_equal, NULL);
    FileSelection selection = {arena, top, unwanted, files, rule};
    leave_out(&selection, trees->cache->root);
    for (guint i = 0; ignored && i < ignored->len; i++)
        leave_out(&selection, ignored->pdata[i]);
    if (!list_sources(&selection, trees, error))
        return NULL;

    Git git;
    g_autoptr(LockedCacheEntry) lock = git_store_lock_index(trees, index, &git, error);
    git.work_tree = top;
    return lock && update_index(arena, &git, files, error) ? git_store_write(trees, &git, error)
                                                           : NULL;
}

static const char *snapshot_path(GitStore *trees, const char *directory, const GPtrArray *ignored,
                                 UntrackedRule rule, GError **error)
{
    g_autofree char *top = realpath(directory, NULL);
    if (!top || access(top, R_OK | X_OK) != 0) {
        fail_errno(error, "could not read %s", directory);
        return NULL;
    }
    g_autofree char *index = digest_of(top, strlen(top));
    return snapshot(trees, top, index, ignored, rule, error);
}

const char *snapshot_directory(GitStore *trees, const char *directory, const GPtrArray *ignored,
                               GError **error)
{
    return snapshot_path(trees, directory, ignored, UNTRACKED_LOCAL, error);
}

const char *snapshot_working_tree(GitStore *trees, const char *directory, const GPtrArray *ignored,
                                  GError **error)
{
    return snapshot_path(trees, directory, ignored, UNTRACKED_NAMED, error);
}

/* tar does not guess the compression of its standard input. */
static const char *tar_option_for(const char *path)
{
    static const struct {
        off_t offset;
        const char *magic;
        const char *option;
    } formats[] = {
        {257, "ustar", "--no-auto-compress"},
        {0, "\x1f\x8b", "--gzip"},
        {0, "BZh", "--bzip2"},
        {0, "\3757zXZ", "--xz"},
        {0, "\x28\xb5\x2f\xfd", "--zstd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (has_bytes_at(path, formats[i].offset, formats[i].magic))
            return formats[i].option;
    return NULL;
}

bool snapshot_is_tarball(const char *path)
{
    return tar_option_for(path) != NULL;
}

/* The one directory that wraps everything in `place`, or else `place` itself. */
static char *unpacked_top(const char *place)
{
    g_autoptr(GDir) directory = g_dir_open(place, 0, NULL);
    const char *first = directory ? g_dir_read_name(directory) : NULL;
    g_autofree char *inner = first ? g_build_filename(place, first, NULL) : NULL;
    bool wrapped = inner && !g_dir_read_name(directory) && g_file_test(inner, G_FILE_TEST_IS_DIR) &&
                   !g_file_test(inner, G_FILE_TEST_IS_SYMLINK);
    return wrapped ? g_steal_pointer(&inner) : g_strdup(place);
}

static const char *unpack(GitStore *trees, const char *path, Descriptor tarball, GError **error)
{
    g_autoptr(LockedCacheEntry) entry = cache_lock(trees->cache, "trees", "unpacked", error);
    if (!entry || !cache_entry_begin(entry, error))
        return NULL;
    g_message("Unpacking %s", path);
    /* All tarballs share an index, which must not take a file for the last one's by its time. */
    Launch tar = {.argv = ARGV("tar", "--extract", "--touch", "--file=-", "--exclude=.git",
                               tar_option_for(path)),
                  .directory = entry->draft,
                  .input = tarball};
    if (!child_run(trees->git.guardian, &tar, error)) {
        g_prefix_error(error, "could not unpack %s: ", path);
        return NULL;
    }
    g_autofree char *top = unpacked_top(entry->draft);
    return snapshot(trees, top, "tarball", NULL, UNTRACKED_LOCAL, error);
}

const char *snapshot_tarball(GitStore *trees, const char *path, GError **error)
{
    g_auto(Descriptor) tarball = open(path, O_RDONLY | O_CLOEXEC);
    if (tarball < 0) {
        fail_errno(error, "could not read %s", path);
        return NULL;
    }
    g_autoptr(GMappedFile) bytes = g_mapped_file_new_from_fd(tarball, FALSE, error);
    if (!bytes)
        return NULL;
    g_autofree char *digest =
        digest_of(g_mapped_file_get_contents(bytes), g_mapped_file_get_length(bytes));
    g_autofree char *reference = g_strconcat("refs/tarballs/", digest, NULL);
    g_autofree char *known = git_line(&trees->git, ARGV("rev-parse", "--verify", reference), NULL);
    if (known)
        return arena_string(trees->arena, known);
    const char *tree = unpack(trees, path, tarball, error);
    if (tree) /* A failure costs only another unpacking. */
        git_run(&trees->git, ARGV("update-ref", reference, tree), NULL, NULL);
    return tree;
}

/* Builds the tree of links through which the worker's psql reaches the user's files. */
#include "collector/server/data/init.h"

#include "collector/process/child.h"
#include "collector/process/files.h"
#include "collector/process/interrupt.h"
#include "model/util/regex.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_NAME ".tpsdiff-init.sql"
/* The groups are: a command that includes, its relative form, and the file's name. */
#define FILE_COMMAND                                                                               \
    "\\\\(?:((ir|include_relative)|i|include)|lo_import|(?i:copy\\b.*?\\bfrom))\\s+"               \
    "((?:'[^']*'|[^\\s\\\\;'])+)"
#define NAME_PART "'((?:[^']|'')*)'|:'?(\\w+)'?"

typedef struct {
    Arena *arena;
    const InitRun *run;
    const char *root; /* by way of a descriptor, since the worker could rename the directory */
    const char *directory;
    const GRegex *file_command;
    const GRegex *name_part;
    GHashTable *seen;
    bool has_copies;
} MirrorBuilder;

static const char *inside(const MirrorBuilder *builder, const char *path)
{
    return arena_printf(builder->arena, "%s%s", builder->root, path);
}

static bool link_entries(const MirrorBuilder *builder, const char *directory, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (symlink(path, inside(builder, path)) != 0)
            return fail_errno(error, "could not link to %s from the cache", path);
    }
    return true;
}

/* Turns the links leading to `directory` into directories, so nothing is written through them. */
static bool make_real_directory(const MirrorBuilder *builder, const char *directory, GError **error)
{
    if (g_str_equal(directory, "/"))
        return true;
    g_autofree char *parent = g_path_get_dirname(directory);
    if (!make_real_directory(builder, parent, error))
        return false;
    const char *place = inside(builder, directory);
    struct stat status;
    if (lstat(place, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    unlink(place);
    if (mkdir(place, 0755) != 0 || chmod(place, 0755) != 0)
        return fail_errno(error, "could not stand in for %s in the cache", directory);
    return link_entries(builder, directory, error);
}

static const char *clear_path(const MirrorBuilder *builder, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (!make_real_directory(builder, parent, error))
        return NULL;
    unlink(inside(builder, path));
    return inside(builder, path);
}

static bool copy_in(MirrorBuilder *builder, const char *path, FILE *source, GError **error)
{
    const char *place = clear_path(builder, path, error);
    if (!place)
        return false;
    builder->has_copies = true;
    g_auto(Descriptor) copy = open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    bool copied = copy >= 0 && fchmod(copy, 0444) == 0;
    char block[BUFSIZ];
    while (copied && !feof(source)) {
        if (!interrupt_check(error))
            return false;
        size_t size = fread(block, 1, sizeof block, source);
        copied = !ferror(source) && descriptor_write(copy, block, size);
    }
    return copied || fail_errno(error, "could not copy %s into the cache", path);
}

static gboolean expand_part(const GMatchInfo *match, GString *name, void *variables)
{
    g_autofree char *quoted = g_match_info_fetch(match, 1);
    g_autofree char *variable = g_match_info_fetch(match, 2);
    const char *value = variable && *variable ? dict_get(variables, variable) : quoted;
    g_autoptr(GString) part = g_string_new(value);
    if (value == quoted)
        g_string_replace(part, "''", "'", 0);
    g_string_append(name, part->str);
    return FALSE;
}

static bool copy_named_files(MirrorBuilder *builder, FILE *text, const char *directory,
                             GError **error);

static bool copy_if_unreadable(MirrorBuilder *builder, const char *path, bool is_script,
                               GError **error)
{
    Guardian *guardian = builder->run->cache->guardian;
    struct stat status;
    /* Code under test may have written what the worker owns, and must not choose what we copy. */
    if (!g_hash_table_add(builder->seen, g_strdup(path)) || lstat(path, &status) != 0 ||
        status.st_uid == guardian_worker(guardian)->uid ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(FILE) source = fopen(path, "re");
    if (!source)
        return true;
    if (!worker_can(guardian, "-r", path) && !copy_in(builder, path, source, error))
        return false;
    g_autofree char *directory = g_path_get_dirname(path);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Stream): it does not see that g_autoptr closes it. */
    return !is_script || copy_named_files(builder, source, directory, error);
}

/* A name that is missed here is left for psql to try with the worker's rights. */
static bool copy_named_files(MirrorBuilder *builder, FILE *text, const char *directory,
                             GError **error)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    for (fseek(text, 0, SEEK_SET); getline(&line, &capacity, text) > 0;) {
        if (!strchr(line, '\\') || g_str_has_prefix(line + strspn(line, " \t"), "--"))
            continue;
        g_autoptr(GPtrArray) commands = regex_all_groups(builder->file_command, line);
        foreach_ptr (char *, groups, commands) {
            g_autofree char *name =
                g_regex_replace_eval(builder->name_part, groups[3], -1, 0, 0, expand_part,
                                     builder->run->workload->variables, NULL);
            g_autofree char *path =
                g_canonicalize_filename(name, *groups[2] ? directory : builder->directory);
            if (!copy_if_unreadable(builder, path, *groups[1], error))
                return false;
        }
    }
    return true; /* NOLINT(clang-analyzer-unix.Malloc): g_autofree frees the line. */
}

/* SQL from a pipe or from an experiment file has no directory of its own. */
static char *directory_of(const InitFile *file, const char *otherwise)
{
    bool is_on_disk = g_path_is_absolute(file->path) && !g_str_has_prefix(file->path, "/dev/fd/") &&
                      g_file_test(file->path, G_FILE_TEST_IS_REGULAR);
    return is_on_disk ? g_canonicalize_filename("..", file->path) : g_strdup(otherwise);
}

bool init_mirror_make(InitMirror *mirror, Arena *arena, const InitRun *run, const InitFile *file,
                      FILE *text, GError **error)
{
    mirror->root = arena_printf(arena, "%s/mirror", run->scratch);
    if (mkdir(mirror->root, 0755) != 0)
        return fail_errno(error, "could not create %s", mirror->root);
    g_auto(Descriptor) root = open(mirror->root, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fstat(root, &status) != 0 || status.st_uid != geteuid() || fchmod(root, 0755) != 0)
        return fail(error, "could not take hold of %s", mirror->root);

    const char *current =
        arena_keep(arena, g_canonicalize_filename(".", run->workload->directory), g_free);
    MirrorBuilder builder = {.arena = arena,
                             .run = run,
                             .root = arena_printf(arena, "/proc/self/fd/%d", root),
                             .directory = current,
                             .file_command = regex_new(arena, FILE_COMMAND),
                             .name_part = regex_new(arena, NAME_PART),
                             .seen = arena_table(arena, g_str_hash, g_str_equal, g_free)};
    g_autofree char *beside = directory_of(file, current);
    g_autofree char *script = g_build_filename(beside, SCRIPT_NAME, NULL);
    const char *place =
        link_entries(&builder, "/", error) ? clear_path(&builder, script, error) : NULL;
    if (!place || !make_real_directory(&builder, current, error))
        return false;
    if (symlink("/proc/self/fd/0", place) != 0 || fchmod(fileno(text), 0444) != 0)
        return fail_errno(error, "could not stand in for %s in the cache", file->path);
    Guardian *guardian = run->cache->guardian;
    if (!os_user_is_ours(guardian_worker(guardian)) &&
        !copy_named_files(&builder, text, beside, error))
        return false;
    bool is_open = !builder.has_copies && worker_can(guardian, "-x", current);
    mirror->directory = arena_printf(arena, "%s%s", is_open ? "" : mirror->root, current);
    mirror->script = arena_printf(arena, "%s%s", mirror->root, script);
    return true;
}

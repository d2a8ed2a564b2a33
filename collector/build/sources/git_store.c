#include "collector/build/sources/git_store.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHA1_DIGITS 40

/* Files go in and come out byte for byte, whatever a source's own .gitattributes ask for. */
#define ATTRIBUTES                                                                                 \
    "* -text -ident -filter -working-tree-encoding -export-ignore -export-subst !diff\n"

static bool create_store(GitStore *trees, GError **error)
{
    g_autoptr(LockedCacheEntry) entry = cache_lock(trees->cache, "trees", "git", error);
    if (!entry || cache_entry_exists(entry))
        return entry != NULL;

    /* Unlike other entries, the store stays ours and private, since it copies the user's files. */
    Git draft = trees->git;
    draft.directory = arena_printf(trees->arena, "%s.draft", entry->path);
    const char *info = arena_printf(trees->arena, "%s/info", draft.directory);
    if (!remove_tree(draft.directory, error))
        return false;
    if (g_mkdir_with_parents(info, 0700) != 0)
        return fail_errno(error, "could not create %s", info);
    /* Our own file goes first, since git init may not say that the disk is full. */
    return g_file_set_contents(arena_printf(trees->arena, "%s/attributes", info), ATTRIBUTES, -1,
                               error) &&
           git_run(&draft, ARGV("init", "--bare", "--template=", "--object-format=sha1"), NULL,
                   error) &&
           (rename(draft.directory, entry->path) == 0 ||
            fail_errno(error, "could not create %s", entry->path));
}

GitStore *git_store_open(const Cache *cache, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(GitStore) trees = arena_make(arena, GitStore);
    *trees = (GitStore){cache, arena,
                        (Git){.guardian = cache->guardian,
                              .directory = arena_printf(arena, "%s/trees/git", cache->root),
                              .ours = true}};
    bool ready =
        g_file_test(trees->git.directory, G_FILE_TEST_IS_DIR) || create_store(trees, error);
    return ready ? g_steal_pointer(&trees) : NULL;
}

void git_store_free(GitStore *trees)
{
    if (trees)
        arena_free(trees->arena);
}

LockedCacheEntry *git_store_lock_index(GitStore *trees, const char *name, Git *git, GError **error)
{
    LockedCacheEntry *entry = cache_lock(trees->cache, "trees", name, error);
    if (!entry)
        return NULL;
    *git = trees->git;
    git->index = arena_printf(trees->arena, "%s/%s.index", git->directory, name);
    unlink(arena_printf(trees->arena, "%s.lock", git->index)); /* left by a git that was killed */
    return entry;
}

const char *git_store_write(GitStore *trees, const Git *git, GError **error)
{
    g_autofree char *tree = git_line(git, ARGV("write-tree"), error);
    return arena_string(trees->arena, tree);
}

static GString *missing_objects(GitStore *trees, const Git *repository, const char *tree,
                                GError **error)
{
    g_autoptr(GString) objects = git_capture(
        repository, ARGV("rev-list", "--objects", "--no-object-names", tree), NULL, error);
    g_autoptr(GString) answers =
        objects ? git_capture(&trees->git, ARGV("cat-file", "--batch-check", "--buffer"), objects,
                              error)
                : NULL;
    if (!answers)
        return NULL;
    GString *missing = g_string_new(NULL);
    g_autoptr(GPtrArray) lines = split_records(answers, '\n');
    foreach_ptr (const char, line, lines)
        if (g_str_has_suffix(line, " missing"))
            g_string_append_printf(missing, "%.*s\n", (int)strcspn(line, " "), line);
    return missing;
}

/* The objects go in as one pack, which appears atomically, so no tree is ever there in part. */
static bool copy_objects(GitStore *trees, const Git *repository, const char *tree, GError **error)
{
    g_autoptr(GString) missing = missing_objects(trees, repository, tree, error);
    g_auto(Descriptor) wanted = missing ? child_input(missing->str, missing->len, error) : -1;
    if (wanted < 0)
        return false;
    Launch pack =
        git_launch(repository, trees->arena, ARGV("pack-objects", "-q", "--window=0", "--stdout"));
    pack.input = wanted;
    return child_pipeline(repository->guardian, pack,
                          git_launch(&trees->git, trees->arena, ARGV("index-pack", "--stdin")),
                          error);
}

/* For each line "OBJECT MARK", cat-file then prints what makes git fast-import store that file. */
#define AS_FAST_IMPORT "--batch=blob\nmark :%(rest)\ndata %(objectsize)"

/* Returns the lines ":MARK OBJECT" with the files' ids in the store, in the order of `files`. */
static GString *copy_files(GitStore *trees, const Git *repository, const GString *files,
                           const char *marks, GError **error)
{
    Arena *arena = trees->arena;
    g_auto(Descriptor) wanted = child_input(files->str, files->len, error);
    Launch read = git_launch(repository, arena, ARGV("cat-file", "--buffer", AS_FAST_IMPORT));
    read.input = wanted;
    Launch write = git_launch(&trees->git, arena,
                              ARGV("fast-import", "--quiet", "--depth=0",
                                   arena_printf(arena, "--export-marks=%s", marks)));
    g_autofree char *text = NULL;
    return wanted >= 0 && child_pipeline(repository->guardian, read, write, error) &&
                   g_file_get_contents(marks, &text, NULL, error)
               ? g_string_new(text)
               : NULL;
}

/* The store names objects by SHA-1. Those of a SHA-256 repository get new ids on the way in. */
static const char *convert_tree(GitStore *trees, const Git *repository, const char *tree,
                                GError **error)
{
    Arena *arena = trees->arena;
    const GPtrArray *records =
        git_records(repository, arena, ARGV("ls-tree", "-r", "-z", tree), '\0', error);
    if (!records)
        return NULL;
    GPtrArray *changes = arena_list(arena);
    g_autoptr(GString) files = g_string_new(NULL);
    foreach_ptr (char, record, records) {
        TreeChange *change = arena_make(arena, TreeChange);
        *change = (TreeChange){.mode = strsep(&record, " "), .status = 'A'};
        if (!g_str_equal(strsep(&record, " "), "blob"))
            continue;
        g_string_append_printf(files, "%s %u\n", strsep(&record, "\t"), changes->len + 1);
        change->path = record;
        g_ptr_array_add(changes, change);
    }
    Git git;
    g_autoptr(LockedCacheEntry) lock = git_store_lock_index(trees, "marks", &git, error);
    g_autoptr(GString) marks = lock ? copy_files(trees, repository, files, git.index, error) : NULL;
    if (!marks)
        return NULL;
    g_autoptr(GPtrArray) lines = split_records(marks, '\n');
    foreach_ptr (const char, line, lines)
        list_at(TreeChange, changes, foreach_index(line))->object = strchr(line, ' ') + 1;
    return git_store_of_changes(trees, changes, error);
}

const char *git_store_import(GitStore *trees, const Git *repository, const char *commit,
                             GError **error)
{
    const char *name = arena_printf(trees->arena, "%s^{tree}", commit);
    g_autofree char *tree =
        git_line(repository, ARGV("rev-parse", "--verify", "--end-of-options", name), error);
    if (!tree)
        return NULL;
    const char *stored = NULL;
    if (strlen(tree) > SHA1_DIGITS)
        stored = convert_tree(trees, repository, tree, error);
    else if (git_store_has(trees, tree, "") || copy_objects(trees, repository, tree, error))
        stored = arena_string(trees->arena, tree);
    if (stored)
        return stored;
    g_prefix_error(error, "could not read commit %.12s: ", commit);
    with_hint(error, "Nothing is fetched, so a partial clone must have that commit's files.");
    return NULL;
}

bool git_store_has(GitStore *trees, const char *tree, const char *path)
{
    g_autofree char *name = g_strconcat(tree, ":", path, NULL);
    return git_run(&trees->git, ARGV("cat-file", "-e", name), NULL, NULL);
}

static void free_content(void *content)
{
    if (content)
        g_string_free(content, TRUE);
}

GPtrArray *git_store_read(GitStore *trees, const GPtrArray *names, GError **error)
{
    g_autoptr(GString) request = g_string_new(NULL);
    foreach_ptr (const char, name, names)
        g_string_append_printf(request, "%s\n", name);
    g_autoptr(GString) output = git_capture(
        &trees->git, ARGV("cat-file", "--buffer", "--batch=%(objectsize) %(objecttype)"), request,
        error);
    if (!output)
        return NULL;

    GPtrArray *contents = g_ptr_array_new_with_free_func(free_content);
    for (char *at = output->str; contents->len < names->len;) {
        const char *header = strsep(&at, "\n");
        if (!at || g_str_has_suffix(header, " missing")) {
            g_ptr_array_add(contents, NULL);
            continue;
        }
        gssize size = g_ascii_strtoll(header, NULL, 10);
        g_ptr_array_add(contents,
                        g_str_has_suffix(header, " blob") ? g_string_new_len(at, size) : NULL);
        at += size + 1;
    }
    return contents;
}

bool git_store_export(GitStore *trees, const char *tree, const char *directory, GError **error)
{
    Launch unpack = {.argv = ARGV("tar", "--extract", "--touch", "--ignore-zeros", "--file=-"),
                     .directory = directory};
    return child_pipeline(trees->git.guardian,
                          git_launch(&trees->git, trees->arena, ARGV("archive", tree)), unpack,
                          error);
}

const GPtrArray *git_store_compare(GitStore *trees, const char *from, const char *to,
                                   GError **error)
{
    const GPtrArray *records =
        git_records(&trees->git, trees->arena,
                    ARGV("diff-tree", "-r", "-z", "--no-renames", from, to), '\0', error);
    if (!records)
        return NULL;
    GPtrArray *changes = arena_list(trees->arena);
    for (guint i = 0; i + 1 < records->len; i += 2) {
        g_auto(GStrv) fields = g_strsplit(records->pdata[i], " ", 5);
        TreeChange *change = arena_make(trees->arena, TreeChange);
        *change = (TreeChange){.path = records->pdata[i + 1],
                               .mode = arena_string(trees->arena, fields[1]),
                               .object = arena_string(trees->arena, fields[3]),
                               .status = fields[4][0]};
        g_ptr_array_add(changes, change);
    }
    return changes;
}

const char *git_store_of_changes(GitStore *trees, const GPtrArray *changes, GError **error)
{
    g_autoptr(GString) entries = g_string_new(NULL);
    foreach_ptr (const TreeChange, change, changes) {
        if (change->status == 'D')
            continue;
        g_string_append_printf(entries, "%s %s\t%s", change->mode, change->object, change->path);
        g_string_append_c(entries, '\0');
    }
    Git git;
    g_autoptr(LockedCacheEntry) lock = git_store_lock_index(trees, "changes", &git, error);
    bool listed = lock && git_run(&git, ARGV("read-tree", "--empty"), NULL, error) &&
                  git_run(&git, ARGV("update-index", "-z", "--index-info"), entries, error);
    return listed ? git_store_write(trees, &git, error) : NULL;
}

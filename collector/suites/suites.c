#include "collector/suites/suites.h"

#include "collector/build/sources/git_store.h"
#include "collector/suites/psql_script.h"
#include "model/util/regex.h"

#include <string.h>

/* In parallel_schedule, and in a makefile. */
#define LIST_OF_TESTS "(?m)^(?:test:|REGRESS\\s*\\+?=)((?:.*\\\\\n)*.*)"

static bool has_text(const GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

/* For each path, its text in the arena of `trees`, or NULL if there is no such file. */
static const GPtrArray *read_files(GitStore *trees, const char *tree, const GPtrArray *paths,
                                   GError **error)
{
    GPtrArray *names = arena_list(trees->arena);
    foreach_ptr (const char, path, paths)
        g_ptr_array_add(names, (char *)arena_printf(trees->arena, "%s:%s", tree, path));
    g_autoptr(GPtrArray) contents = git_store_read(trees, names, error);
    GPtrArray *texts = contents ? arena_list(trees->arena) : NULL;
    for (guint i = 0; contents && i < contents->len; i++) {
        const GString *content = contents->pdata[i];
        g_ptr_array_add(texts, content ? (char *)arena_string(trees->arena, content->str) : NULL);
    }
    return texts;
}

/* "" if there is no such file. */
static const char *read_file(GitStore *trees, const char *tree, const char *path, GError **error)
{
    GPtrArray *paths = arena_list(trees->arena);
    g_ptr_array_add(paths, (char *)path);
    const GPtrArray *texts = read_files(trees, tree, paths, error);
    return texts ? (texts->pdata[0] ? texts->pdata[0] : "") : NULL;
}

const SourceChange *source_change_find(const Cache *cache, Arena *arena, const char *base_tree,
                                       const char *new_tree, GError **error)
{
    g_autoptr(GitStore) trees = git_store_open(cache, error);
    const GPtrArray *changes = trees ? git_store_compare(trees, base_tree, new_tree, error) : NULL;
    const char *list = changes ? read_file(trees, base_tree, "contrib/Makefile", error) : NULL;
    if (!list)
        return NULL;
    SourceChange *change = arena_make(arena, SourceChange);
    *change = (SourceChange){arena_list(arena), arena_list(arena)};
    const GRegex *in_module = regex_new(trees->arena, "^contrib/(\\w+)/");
    foreach_ptr (const TreeChange, file, changes) {
        if (file->status == 'D')
            continue;
        g_ptr_array_add(change->paths, (char *)arena_string(arena, file->path));
        g_auto(GStrv) module = regex_groups(in_module, file->path);
        if (module && !has_text(change->modules, module[1]) &&
            text_matches(list, arena_printf(trees->arena, "(?m)^\t\t%s\\b", module[1])))
            g_ptr_array_add(change->modules, (char *)arena_string(arena, module[1]));
    }
    return change;
}

typedef struct {
    Arena *arena;
    GitStore *trees;
    const char *tree;
    const SourceChange *change;
    GPtrArray *statements;
} SuiteReader;

static GPtrArray *list_tests(const SuiteReader *reader, const char *directory, const char *schedule)
{
    GPtrArray *paths = arena_list(reader->arena);
    g_autoptr(GPtrArray) lists =
        regex_all_groups(regex_new(reader->trees->arena, LIST_OF_TESTS), schedule);
    foreach_ptr (char *, list, lists) {
        g_auto(GStrv) names = g_strsplit_set(list[1], " \t\n\\", -1);
        for (char **name = names; *name; name++)
            if (**name)
                g_ptr_array_add(
                    paths, (char *)arena_printf(reader->arena, "%s/sql/%s.sql", directory, *name));
    }
    const char *prefix = arena_printf(reader->trees->arena, "%s/sql/", directory);
    foreach_ptr (char, path, reader->change->paths)
        if (g_str_has_prefix(path, prefix) && g_str_has_suffix(path, ".sql") &&
            !has_text(paths, path))
            g_ptr_array_add(paths, path);
    return paths;
}

static GHashTable *read_data(const SuiteReader *reader, const char *directory, GError **error)
{
    Arena *scratch = reader->trees->arena;
    const GPtrArray *paths = git_records(&reader->trees->git, scratch,
                                         ARGV("ls-tree", "-z", "--name-only", reader->tree,
                                              arena_printf(scratch, "%s/data/", directory)),
                                         '\0', error);
    const GPtrArray *texts = paths ? read_files(reader->trees, reader->tree, paths, error) : NULL;
    if (!texts)
        return NULL;
    GHashTable *data = arena_table(scratch, g_str_hash, g_str_equal, NULL);
    foreach_ptr (char, path, paths)
        g_hash_table_insert(data, path + strlen(directory) + 1,
                            (char *)arena_string(reader->arena, texts->pdata[foreach_index(path)]));
    return data;
}

static bool read_suite(const SuiteReader *reader, const char *directory, const char *schedule_name,
                       GError **error)
{
    const char *schedule =
        read_file(reader->trees, reader->tree,
                  arena_printf(reader->trees->arena, "%s/%s", directory, schedule_name), error);
    GHashTable *data = schedule ? read_data(reader, directory, error) : NULL;
    const GPtrArray *paths = data ? list_tests(reader, directory, schedule) : NULL;
    const GPtrArray *texts = paths ? read_files(reader->trees, reader->tree, paths, error) : NULL;
    if (!texts)
        return false;
    guint first = reader->statements->len;
    foreach_ptr (const char, text, texts)
        if (text)
            psql_script_read(reader->arena,
                             &(PsqlScript){paths->pdata[foreach_index(text)], text, data, NULL},
                             reader->statements);
    if (first < reader->statements->len)
        list_at(SqlStatement, reader->statements, first)->start = IN_NEW_DATABASE;
    return true;
}

GPtrArray *suites_read(const Cache *cache, Arena *arena, const char *tree,
                       const SourceChange *change, const GPtrArray *modules, GError **error)
{
    g_autoptr(GitStore) trees = git_store_open(cache, error);
    SuiteReader reader = {arena, trees, tree, change, arena_list(arena)};
    if (!trees || !read_suite(&reader, "src/test/regress", "parallel_schedule", error) ||
        !read_suite(&reader, "src/pl/plpgsql/src", "Makefile", error))
        return NULL;
    foreach_ptr (const char, module, modules)
        if (!g_path_is_absolute(module) &&
            !read_suite(&reader, arena_printf(trees->arena, "contrib/%s", module), "Makefile",
                        error))
            return NULL;
    return reader.statements;
}

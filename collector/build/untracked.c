#include "collector/build/untracked.h"

#include "model/arena.h"
#include "model/source_paths.h"

#include <string.h>

#define WORD "([\\w*+-][\\w*.+-]*)"
#define INCLUDED "^[ \\t]*#[ \\t]*include[ \\t]*[\"<](?:[^\">\\n]*/)?([^\">/\\n]+)"
#define COMPILED "\\.([cylsS]|cpp)$"

typedef struct {
    const char *top;
    GHashTable *named;    /* the words of all makefiles, and the last part of each #include */
    GHashTable *named_in; /* DIRECTORY/WORD for each word of the makefiles of that directory */
    GRegex *word;
    GRegex *included;
    GRegex *c_file;
} Mentions;

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static void read_mentions(Mentions *mentions, const char *path)
{
    bool is_c = g_regex_match(mentions->c_file, path, 0, NULL);
    g_autofree char *whole = g_build_filename(mentions->top, path, NULL);
    g_autofree char *text = NULL;
    if (!(is_c || source_path_is_makefile(path)) || !g_file_test(whole, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(whole, &text, NULL, NULL))
        return;
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(is_c ? mentions->included : mentions->word, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        if (!is_c)
            g_hash_table_add(mentions->named_in, g_strconcat(directory, "/", name, NULL));
        g_hash_table_add(mentions->named, name);
    }
}

static bool makefile_has(const Mentions *mentions, const char *directory, const char *word)
{
    g_autofree char *key = g_strconcat(directory, "/", word, NULL);
    return g_hash_table_contains(mentions->named_in, key);
}

static bool makefile_above_has(const Mentions *mentions, const char *directory, const char *word)
{
    g_autofree char *parent = g_path_get_dirname(directory);
    return makefile_has(mentions, directory, word) ||
           (!g_str_equal(directory, ".") && makefile_above_has(mentions, parent, word));
}

static bool is_read(const Mentions *mentions, const char *path, bool local_additions)
{
    g_autoptr(Arena) arena = arena_new();
    const char *directory = arena_keep(arena, g_path_get_dirname(path), g_free);
    const char *name = arena_keep(arena, g_path_get_basename(path), g_free);
    if (matches("^src/Makefile\\.custom$|^contrib/[^/]+/Makefile$", path) && local_additions)
        return true;
    if (matches("^((GNUm|M)akefile|meson\\.build)$", name))
        return makefile_above_has(mentions, directory,
                                  arena_keep(arena, g_path_get_basename(directory), g_free));
    const char *suffix = strrchr(name, '.');
    if (!suffix || g_str_equal(name, "Makefile.custom"))
        return false;
    const char *stem = arena_printf(arena, "%.*s", (int)(suffix - name), name);
    if (g_hash_table_contains(mentions->named, name))
        return true;
    /* A makefile names what is made of these, or makes their names of a module's. */
    if (matches(COMPILED, name) &&
        makefile_above_has(mentions, directory, arena_printf(arena, "%s.o", stem)))
        return true;
    if (matches(COMPILED "|\\.(control|in)$", name) && makefile_has(mentions, directory, stem))
        return true;
    if (matches("--.*\\.sql$", name) && makefile_has(mentions, directory, "EXTENSION"))
        return true;
    return makefile_has(mentions, directory, "wildcard") &&
           makefile_has(mentions, directory, arena_printf(arena, "*%s", suffix));
}

static gboolean is_never_built(void *path, void *value G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    return !source_path_may_be_built(path);
}

void untracked_take_sources(const char *top, GHashTable *untracked, GHashTable *sources,
                            bool local_additions)
{
    g_hash_table_foreach_remove(untracked, is_never_built, NULL);
    if (g_hash_table_size(untracked) == 0)
        return;
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) named_in = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) word = g_regex_new(WORD, flags, 0, NULL);
    g_autoptr(GRegex) included = g_regex_new(INCLUDED, flags, 0, NULL);
    g_autoptr(GRegex) c_file = g_regex_new(COMPILED "|\\.h$", flags, 0, NULL);
    Mentions mentions = {top, named, named_in, word, included, c_file};

    GHashTableIter files;
    void *path;
    for (g_hash_table_iter_init(&files, sources); g_hash_table_iter_next(&files, &path, NULL);)
        read_mentions(&mentions, path);
    for (guint before = 0; before != g_hash_table_size(sources);) {
        before = g_hash_table_size(sources);
        g_hash_table_iter_init(&files, untracked);
        while (g_hash_table_iter_next(&files, &path, NULL)) {
            if (!is_read(&mentions, path, local_additions))
                continue;
            g_hash_table_iter_steal(&files);
            g_hash_table_add(sources, path);
            read_mentions(&mentions, path);
        }
    }
}

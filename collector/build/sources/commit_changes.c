/* Which files and functions each commit of a range changes, for a search to know whom to suspect.
 */
#include "collector/build/sources/commits.h"

#include "model/util/regex.h"

#include <string.h>

/* Names of files are quick to list. Those of functions take a diff of each commit. */
#define MOST_COMMITS_TO_DIFF 3000
/* In PostgreSQL's style, a function begins with its name in column 0, and ends with a brace. */
#define FUNCTION_HEADERS "diff.default.xfuncname=^(}|[A-Za-z_][A-Za-z0-9_]*\\()"
/*
 * A commit of these alone is passed over, so whatever is not known to be a document or a test
 * counts as built. The modules among the tests can be measured as extensions.
 */
#define NEVER_BUILT                                                                                \
    "(^|/)(\\.|README)|\\.md$|^(doc/|COPYRIGHT$|HISTORY$)|/(expected|t)/|"                         \
    "^src/test/(?!modules/).*(\\.(sql|spec|data)|_schedule)$"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

typedef struct {
    const Git *repository;
    Arena *arena;
    GString *pairs;      /* a line for each commit: its hash, and its first parent's */
    GHashTable *by_hash; /* CommitChanges */
    GHashTable *paths;   /* each that was met -> its one copy, or NULL if no build reads it */
} ChangeQuery;

typedef void LineReader(const ChangeQuery *query, const char *line, CommitChanges *changes);

/* git diff-tree prints each commit's hash, and then what was asked for. */
static bool read_diffs(const ChangeQuery *query, const char *const *arguments, char terminator,
                       LineReader *read, GError **error)
{
    g_autoptr(GString) output = git_capture(query->repository, arguments, query->pairs, error);
    if (!output)
        return false;
    g_autoptr(GPtrArray) lines = split_records(output, terminator);
    CommitChanges *changes = NULL;
    foreach_ptr (const char, line, lines) {
        CommitChanges *next = g_hash_table_lookup(query->by_hash, line);
        if (next)
            changes = next;
        else if (changes)
            read(query, line, changes);
    }
    return true;
}

static void read_file(const ChangeQuery *query, const char *path, CommitChanges *changes)
{
    void *copy = NULL;
    if (!g_hash_table_lookup_extended(query->paths, path, NULL, &copy)) {
        if (!text_matches(path, NEVER_BUILT))
            copy = arena_keep(query->arena, g_utf8_make_valid(path, -1), g_free);
        g_hash_table_insert(query->paths, (char *)path, copy);
    }
    if (copy)
        g_ptr_array_add(changes->files, copy);
}

/* A hunk's header names the function that it lies in. A line may add or remove a whole one. */
static void read_function(const ChangeQuery *query, const char *line, CommitChanges *changes)
{
    const char *header_end = g_str_has_prefix(line, "@@ ") ? strstr(line, " @@ ") : NULL;
    if (!header_end && *line != '+' && *line != '-')
        return;
    const char *start = header_end ? header_end + strlen(" @@ ") : line + 1;
    size_t length = strspn(start, NAME_CHARACTERS);
    if (length == 0 || start[length] != '(')
        return;
    g_autofree char *name = g_strndup(start, length);
    bool is_macro = !strpbrk(name, G_CSET_a_2_z);
    if (!is_macro && !g_ptr_array_find_with_equal_func(changes->functions, name, g_str_equal, NULL))
        g_ptr_array_add(changes->functions, (char *)arena_string(query->arena, name));
}

bool commits_read_changes(const Git *repository, Arena *arena, const CommitList *list,
                          GError **error)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autoptr(GHashTable) by_hash = g_hash_table_new(g_str_hash, g_str_equal);
    foreach_ptr (ListedCommit, listed, list->commits) {
        if (listed->parents->len == 0)
            continue;
        CommitChanges *changes = arena_make(arena, CommitChanges);
        *changes = (CommitChanges){arena_list(arena), arena_list(arena)};
        g_hash_table_insert(by_hash, (char *)listed->commit.hash, changes);
        g_string_append_printf(pairs, "%s %s\n", listed->commit.hash,
                               list_at(ListedCommit, listed->parents, 0)->commit.hash);
    }
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    ChangeQuery query = {repository, arena, pairs, by_hash, paths};
    /* A partial clone may lack the trees or the files. The search then does without. */
    g_autoptr(GError) failure = NULL;
    if (read_diffs(&query, ARGV("diff-tree", "--stdin", "-r", "-z", "--no-renames", "--name-only"),
                   '\0', read_file, &failure))
        foreach_ptr (ListedCommit, listed, list->commits)
            listed->changes = g_hash_table_lookup(by_hash, listed->commit.hash);
    if (!failure && list->commits->len <= MOST_COMMITS_TO_DIFF)
        read_diffs(&query,
                   ARGV("-c", FUNCTION_HEADERS, "diff-tree", "--stdin", "--no-renames",
                        "--unified=0", "--", "*.c", "*.h"),
                   '\n', read_function, &failure);
    return !error_is(failure, ERROR_INTERRUPTED) || fail_interrupted(error);
}

/* A bisect has a cell for each commit of its range, and begins with the two ends as a group. */
#include "spec/studies/readers.h"

#include "spec/history.h"
#include "studies/table.h"

#define DEFAULT_SECONDS 90

static void add_commits(Spec *spec, const Cell *model, const CommitList *list)
{
    g_autoptr(GHashTable) cells = g_hash_table_new(NULL, NULL);
    foreach_ptr (ListedCommit, listed, list->commits) {
        Cell *cell = history_add(spec, model, listed);
        g_hash_table_insert(cells, listed, cell);
        foreach_ptr (const ListedCommit, parent, listed->parents)
            g_ptr_array_add(history_entry(spec, cell)->parents, g_hash_table_lookup(cells, parent));
    }
    GPtrArray *ends = arena_list(spec->arena);
    g_ptr_array_add(ends, g_hash_table_lookup(cells, list->from));
    g_ptr_array_add(ends, g_hash_table_lookup(cells, list->to));
    g_ptr_array_add(spec->groups, ends);
}

bool spec_read_bisect(Spec *spec, const Cache *cache, const Arguments *arguments, GError **error)
{
    spec->study = &study_bisect;
    const GPtrArray *words = arguments->words;
    GPtrArray *paths = arena_list(arguments->arena);
    for (guint i = 2; i < words->len; i++)
        g_ptr_array_add(paths, words->pdata[i]);
    CommitRange range = {words->pdata[0], words->pdata[1], option_given(arguments, "first-parent"),
                         paths};
    Git repository;
    CommitList list;
    Cell model;
    if (!history_find_repository(spec, cache, arguments, &repository, error) ||
        !commits_list(&repository, arguments->arena, &range, &list, error) ||
        !history_read_options(spec, cache, arguments, &repository,
                              ARGV(list.from->commit.hash, list.to->commit.hash),
                              (Limits){.max_seconds = DEFAULT_SECONDS}, &model, error) ||
        !commits_read_changes(&repository, spec->arena, &list, error))
        return false;
    add_commits(spec, &model, &list);
    /* It is what the search follows. The verdicts on commits stay about their speed. */
    ((History *)spec->history)->metric = g_steal_pointer(&spec->metric);
    return true;
}

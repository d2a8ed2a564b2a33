/* Lists a range of commits in the user's repository. */
#pragma once

#include "collector/build/sources/repository.h"
#include "model/history.h"

typedef struct {
    const char *from; /* revisions, as the user typed them */
    const char *to;
    bool first_parent;      /* leave out the branches that were merged */
    const GPtrArray *paths; /* git's pathspecs, from the top of the repository; may be NULL */
} CommitRange;

typedef struct {
    Commit commit;
    const char *short_hash;
    GPtrArray *parents;           /* ListedCommit: those that are in the list */
    bool touches_paths;           /* always true if the range has no paths */
    const CommitChanges *changes; /* NULL until commits_read_changes */
} ListedCommit;

typedef struct {
    /* ListedCommit, parents first: FROM..TO, and the parents that lie just outside it. */
    GPtrArray *commits;
    const ListedCommit *from;
    const ListedCommit *to;
} CommitList;

/* Fails unless `from` is an ancestor of `to`, and another commit. The list lives in `arena`. */
bool commits_list(const Git *repository, Arena *arena, const CommitRange *range, CommitList *list,
                  GError **error);

/* Sets the `changes`, in `arena`, of each commit that has a parent in the list, if git can tell. */
bool commits_read_changes(const Git *repository, Arena *arena, const CommitList *list,
                          GError **error);

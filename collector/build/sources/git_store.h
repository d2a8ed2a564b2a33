/* The cache's git object store. Every source becomes a tree in it, and is known by that id. */
#pragma once

#include "collector/build/sources/git.h"
#include "collector/process/cache.h"

typedef struct {
    const Cache *cache;
    Arena *arena; /* holds the ids that are returned */
    Git git;
} GitStore;

GitStore *git_store_open(const Cache *cache, GError **error);
void git_store_free(GitStore *trees);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GitStore, git_store_free)

/* Sets `git` to use the index of that name, which is ours until the entry is unlocked. */
LockedCacheEntry *git_store_lock_index(GitStore *trees, const char *name, Git *git, GError **error);

/* Makes a tree of what that index holds. */
const char *git_store_write(GitStore *trees, const Git *git, GError **error);

/* Copies a commit's tree from the user's repository. */
const char *git_store_import(GitStore *trees, const Git *repository, const char *commit,
                             GError **error);

bool git_store_has(GitStore *trees, const char *tree, const char *path);

/*
 * For each name, an object id or TREE:PATH, a GString of its content, or NULL if it is no file. The
 * caller frees the list, which owns them.
 */
GPtrArray *git_store_read(GitStore *trees, const GPtrArray *names, GError **error);

/* Has the worker write the tree's files into `directory`, with the present as their time. */
bool git_store_export(GitStore *trees, const char *tree, const char *directory, GError **error);

typedef struct {
    const char *path;
    const char *mode;
    const char *object;
    char status; /* git's letter: Added, Deleted, Modified, or of another Type */
} TreeChange;

/* How `to` differs from `from`, as a list of TreeChange in the arena of `trees`. */
const GPtrArray *git_store_compare(GitStore *trees, const char *from, const char *to,
                                   GError **error);

/* A tree of only those files that the changes add or modify. */
const char *git_store_of_changes(GitStore *trees, const GPtrArray *changes, GError **error);

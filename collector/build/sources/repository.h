/* The user's git repository, which is only ever read. */
#pragma once

#include "collector/build/sources/git.h"
#include "model/observed/observations.h"

/* Whether `directory` is the top of a checkout, or a bare repository. */
bool repository_at(Guardian *guardian, Arena *arena, const char *directory, Git *repository);

/* Finds the repository that holds `directory`. Its paths live in `arena`. */
bool repository_find(Guardian *guardian, Arena *arena, const char *directory, Git *repository,
                     GError **error);

/* Its work tree, or its own directory if it is bare. */
const char *repository_path(const Git *repository);

/* The full hash of the commit that `revision` names, here or in a remote. The caller frees it. */
char *repository_resolve(const Git *repository, const char *revision, GError **error);

/* The commit's subject and date, in `arena`. */
const Commit *repository_commit(const Git *repository, Arena *arena, const char *hash,
                                GError **error);

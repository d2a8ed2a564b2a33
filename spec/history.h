/* What the Specs of bisect and track share: their cells are commits, all copied from one model. */
#pragma once

#include "collector/build/sources/commits.h"
#include "collector/process/cache.h"
#include "model/history.h"
#include "spec/options/arguments.h"

/* Opens the repository that --repo names. Its strings live in the Spec's arena. */
bool history_find_repository(Spec *spec, const Cache *cache, const Arguments *arguments,
                             Git *repository, GError **error);

/*
 * Reads the method into the Spec, with `limits` unless others are given, and reads `model`, which
 * lacks only a label and a commit. Its defaults suit the commits whose hashes are in `ends`.
 */
bool history_read_options(Spec *spec, const Cache *cache, const Arguments *arguments,
                          const Git *repository, const char *const *ends, Limits limits,
                          Cell *model, GError **error);

/*
 * Appends a cell, and an entry with no parents yet. The first call gives the Spec its History.
 * The commit's changes, if it has any, must live in the Spec's arena.
 */
Cell *history_add(Spec *spec, const Cell *model, const ListedCommit *listed);

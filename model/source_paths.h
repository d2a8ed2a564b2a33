/* Which files of PostgreSQL's source tree matter to a build. Paths are from the top of the tree. */
#pragma once

#include <stdbool.h>

/* False for what no build reads: documents, tests, hidden files, and strays at the top. */
bool source_path_may_be_built(const char *path);

/* Whether it is also, by its name, code or a makefile rather than somebody's notes. */
bool source_path_is_code(const char *path);

bool source_path_is_makefile(const char *path);

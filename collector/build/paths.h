/* Tests on paths that GLib lacks. */
#pragma once

#include "model/util/error.h"

/* Whether `name` in the directory passes the test. */
bool path_holds(const char *directory, const char *name, GFileTest test);

/* Whether it is the directory, or lies below it. */
bool path_is_within(const char *path, const char *directory);

/* Whether make and the shell take it unquoted, as PGXS passes it to them. */
bool path_is_plain(const char *path);

bool program_is_on_path(const char *program);

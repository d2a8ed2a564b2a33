#include "model/source_paths.h"

#include <glib.h>
#include <string.h>

static bool matches(const char *pattern, const char *path)
{
    return g_regex_match_simple(pattern, path, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

bool source_path_is_makefile(const char *path)
{
    return matches("(^|/)((GNUm|M)akefile(\\.\\w+)?(\\.in)?|meson\\.build)$|\\.mk$", path);
}

bool source_path_may_be_built(const char *path)
{
    if (matches("(^|/)(\\.|README)|\\.md$|/(expected|t)/", path))
        return false;
    /* A plain make compiles the test drivers too. */
    if (g_str_has_prefix(path, "src/test/"))
        return matches(
            "^src/test/(regress|isolation|perl)/[^/]*(\\.([chly]|pm)|akefile)$|/PostgreSQL/", path);
    return matches("^(src|contrib|config)/|^(configure(\\.ac|\\.in)?|aclocal\\.m4|"
                   "meson_options\\.txt)$",
                   path) ||
           (!strchr(path, '/') && source_path_is_makefile(path));
}

bool source_path_is_code(const char *path)
{
    return source_path_may_be_built(path) &&
           (source_path_is_makefile(path) ||
            matches("\\.([chylsS]|cpp|p[lm]|dat|control|in|ac|m4|sample)$|^configure$|"
                    "^src/(template/|backend/catalog/\\w+\\.sql$)|--[^/]*\\.sql$|"
                    "/(errcodes|lwlocknames|wait_event_names)\\.txt$",
                    path));
}

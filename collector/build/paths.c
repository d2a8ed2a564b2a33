#include "collector/build/paths.h"

#include <string.h>

bool path_holds(const char *directory, const char *name, GFileTest test)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_test(path, test);
}

bool path_is_within(const char *path, const char *directory)
{
    return g_str_has_prefix(path, directory) && strchr("/", path[strlen(directory)]);
}

/* Children run in the C locale, where no byte beyond ASCII has a meaning. */
bool path_is_plain(const char *path)
{
    for (; *path; path++)
        if ((guchar)*path < 0x80 && !g_ascii_isalnum(*path) && !strchr("+-./@_", *path))
            return false;
    return true;
}

bool program_is_on_path(const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

#include "collector/build/json_file.h"

static void release(void *value)
{
    json_decref(value);
}

json_t *json_text_read(Arena *arena, const char *origin, const char *text, GError **error)
{
    json_error_t problem;
    json_t *value = json_loads(text, 0, &problem);
    if (!value)
        fail(error, "%s is not JSON: %s", origin, problem.text);
    return value ? arena_keep(arena, value, release) : NULL;
}

json_t *json_file_read(Arena *arena, const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? json_text_read(arena, path, text, error)
                                                         : NULL;
}

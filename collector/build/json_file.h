/* JSON that a build tool wrote. Each value lives in `arena`. */
#pragma once

#include "model/util/arena.h"
#include "model/util/error.h"

#include <jansson.h>

/* `origin` is for messages. */
json_t *json_text_read(Arena *arena, const char *origin, const char *text, GError **error);
json_t *json_file_read(Arena *arena, const char *directory, const char *name, GError **error);

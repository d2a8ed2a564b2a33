/* The experiment files of this directory, compiled in. */
#pragma once

#include <string.h>

typedef struct {
    const char *name;
    const char *text;
} Recipe;

/* In the order of their names, and ended by one that has none. */
extern const Recipe recipes[];

/* NULL if there is none of that name. */
static inline const Recipe *recipe_named(const char *name)
{
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        if (strcmp(recipe->name, name) == 0)
            return recipe;
    return NULL;
}

/* A locale under which collation code runs, as it does on most servers. */
#include "spec/builder/parts.h"

#include "collector/build/build.h"
#include "collector/build/child_io.h"
#include "model/util/regex.h"

#define USUAL_LOCALE "en_US.UTF-8"

/* initdb's long options may be abbreviated, and its short ones may follow flags in one word. */
#define WHOLE_LOCALE "^--(lo|no-l)"
#define PART_OF_LOCALE "^--lc-c"
#define ENCODING "^(-[dgknNsS]*E|--en)"

static bool initdb_is_given(const Cell *cell, const char *pattern)
{
    foreach_ptr (const char, argument, cell->initdb)
        if (text_matches(argument, pattern))
            return true;
    return false;
}

/* The user's own arguments come later, and so override these. */
static void prepend_to_all(const GPtrArray *cells, const char *const *arguments)
{
    foreach_ptr (Cell, cell, cells)
        for (int i = 0; arguments[i]; i++)
            g_ptr_array_insert(cell->initdb, i, (char *)arguments[i]);
}

static bool machine_has_usual_locale(Guardian *guardian)
{
    Launch ask = {.argv = ARGV("locale", "charmap"), .environment = ARGV("LC_ALL=" USUAL_LOCALE)};
    g_autofree char *encoding = child_first_line(guardian, &ask, NULL);
    return g_strcmp0(encoding, "UTF-8") == 0;
}

static void use_icu_if_all_can(const SpecBuilder *builder, const GPtrArray *cells)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *open = arena_list(arena);
    foreach_ptr (Cell, cell, cells) {
        if (initdb_is_given(cell, WHOLE_LOCALE))
            continue;
        if (initdb_is_given(cell, PART_OF_LOCALE)) /* ICU would take its place */
            return;
        g_ptr_array_add(open, cell);
    }
    const GPtrArray *previews = preview_builds(builder, arena, open);
    if (!previews)
        return;
    foreach_ptr (const BuildPreview, build, previews)
        if (!build->has_icu)
            return;
    prepend_to_all(open, ARGV("--locale-provider=icu", "--icu-locale=en-US"));
}

void default_locale_apply(const SpecBuilder *builder, const GPtrArray *cells)
{
    /* Only the C locale goes with every encoding, and the sides must not differ unasked. */
    foreach_ptr (const Cell, cell, cells)
        if (initdb_is_given(cell, ENCODING) && !initdb_is_given(cell, "^--(locale(=|$)|no-l)"))
            return;
    if (machine_has_usual_locale(builder->cache->guardian))
        prepend_to_all(cells, ARGV("--locale=" USUAL_LOCALE));
    else
        use_icu_if_all_can(builder, cells);
}

#include "collector/build/icu.h"

#include "model/util/regex.h"

#include <string.h>

#define INITDB_OPTION "icu-locale"

static bool program_holds(const char *bindir, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(bindir, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return size > 0 && memmem(g_mapped_file_get_contents(file), size, text, strlen(text));
}

bool icu_is_in_install(const char *bindir)
{
    return program_holds(bindir, "initdb", INITDB_OPTION) &&
           program_holds(bindir, "postgres", "ucol_open");
}

bool icu_will_be_built(GitStore *trees, const char *tree, const GPtrArray *arguments)
{
    GPtrArray *names = arena_list(trees->arena);
    list_add_all(names, ARGV(arena_printf(trees->arena, "%s:src/bin/initdb/initdb.c", tree),
                             arena_printf(trees->arena, "%s:configure", tree)));
    g_autoptr(GPtrArray) files = git_store_read(trees, names, NULL);
    const GString *initdb = files ? files->pdata[0] : NULL;
    const GString *configure = files ? files->pdata[1] : NULL;
    if (!initdb || !configure || !strstr(initdb->str, INITDB_OPTION))
        return false;
    /* configure's help names the option that departs from its default. */
    bool with_icu = strstr(configure->str, "\n  --without-icu ") != NULL;
    foreach_ptr (const char, argument, arguments)
        if (text_matches(argument, "^(--with(out)?-|-D)icu\\b"))
            with_icu = !text_matches(argument, "without|=(no|disabled)$");
    return with_icu;
}

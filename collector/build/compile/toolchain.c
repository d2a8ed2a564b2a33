#include "collector/build/compile/toolchain.h"

#include "collector/build/paths.h"

#include <string.h>

/* `compiler` may be several words, as CC may. */
static Launch compiler_launch(Arena *arena, const char *compiler, const char *const *arguments)
{
    GPtrArray *argv = arena_list(arena);
    GStrv words = arena_keep(arena, g_strsplit(compiler, " ", -1), (GDestroyNotify)g_strfreev);
    for (; *words; words++)
        if (**words)
            g_ptr_array_add(argv, *words);
    list_add_all(argv, arguments);
    return (Launch){.argv = list_terminate(argv)};
}

static bool has_header(Guardian *guardian, Arena *arena, const char *compiler, const char *header)
{
    Launch probe =
        compiler_launch(arena, compiler, ARGV("-E", "-include", header, "-xc", "/dev/null"));
    return child_run(guardian, &probe, NULL);
}

/*
 * PostgreSQL from before November 2024 does not compile as C23, which is the default from GCC 15
 * on. Every commit gets the same dialect, so that it is no difference between two.
 */
static void avoid_c23(Guardian *guardian, Arena *arena, const char *compiler, Toolchain *toolchain)
{
    Launch ask = compiler_launch(arena, compiler, ARGV("-E", "-dM", "-xc", "/dev/null"));
    g_autoptr(GString) macros = child_capture(guardian, &ask, NULL);
    if (macros && strstr(macros->str, "#define __STDC_VERSION__ 202") && !strstr(compiler, "-std="))
        toolchain->cflags = arena_printf(arena, "-std=gnu17 %s", toolchain->cflags);
}

/* Our option precedes the user's, so that the user can still insist on the library. */
static void leave_out(Arena *arena, Toolchain *toolchain, const char *library)
{
    g_ptr_array_insert(toolchain->options, 0,
                       (char *)toolchain->system->without_library(arena, library));
}

static void leave_out_absent_libraries(Guardian *guardian, Arena *arena, const char *compiler,
                                       Toolchain *toolchain)
{
    Launch icu = {.argv = ARGV("pkg-config", "--exists", "icu-uc", "icu-i18n")};
    if (!child_run(guardian, &icu, NULL))
        leave_out(arena, toolchain, "icu");
    if (!has_header(guardian, arena, compiler, "zlib.h"))
        leave_out(arena, toolchain, "zlib");
    if (!has_header(guardian, arena, compiler, "readline/readline.h"))
        leave_out(arena, toolchain, "readline");
}

/* CC and CFLAGS are taken out of the user's arguments, where they would replace ours. */
static bool read_spec(Arena *arena, const BuildSpec *spec, Toolchain *toolchain,
                      const char **compiler, GError **error)
{
    g_autoptr(GString) cflags = g_string_new("-O2 -g");
    foreach_ptr (const char, given, spec->configure) {
        const char *argument = arena_string(arena, given);
        if (!build_system_check_option(toolchain->system, argument, error))
            return false;
        if (g_str_has_prefix(argument, "CC="))
            *compiler = argument + strlen("CC=");
        else if (g_str_has_prefix(argument, "CFLAGS="))
            g_string_append_printf(cflags, " %s", argument + strlen("CFLAGS="));
        else
            g_ptr_array_add(toolchain->options, (char *)argument);
    }
    foreach_ptr (const char, flag, spec->cflags)
        g_string_append_printf(cflags, " %s", flag);
    toolchain->cflags = arena_string(arena, cflags->str);
    return true;
}

const Toolchain *toolchain_find(const Cache *cache, Arena *arena, const BuildSpec *spec,
                                GError **error)
{
    const BuildSystem *system = build_system_named(spec->system, error);
    if (!system)
        return NULL;
    Toolchain *toolchain = arena_make(arena, Toolchain);
    *toolchain = (Toolchain){.system = system,
                             .options = arena_list(arena),
                             .server_only = spec->server_only && system->builds_part};
    const char *compiler = program_is_on_path("gcc") ? "gcc" : "cc";
    if (!read_spec(arena, spec, toolchain, &compiler, error) ||
        !build_system_check_tools(system, error) || !build_check_cache(cache, false, error))
        return NULL;
    Launch ask = compiler_launch(arena, compiler, ARGV("--version"));
    g_autofree char *version = child_first_line(cache->guardian, &ask, error);
    if (!version) {
        g_prefix_error(error, "there is no working C compiler: ");
        return NULL;
    }
    toolchain->version = arena_string(arena, version);
    avoid_c23(cache->guardian, arena, compiler, toolchain);
    leave_out_absent_libraries(cache->guardian, arena, compiler, toolchain);
    if (program_is_on_path("ccache") && !strstr(compiler, "ccache"))
        compiler = arena_printf(arena, "ccache %s", compiler);
    toolchain->arguments =
        system->arguments(arena, toolchain->options, compiler, toolchain->cflags);
    return toolchain;
}

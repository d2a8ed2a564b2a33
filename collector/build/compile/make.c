/* Building with configure and make, in the source directory. */
#include "collector/build/compile/build_system.h"

#include "collector/build/child_io.h"
#include "collector/build/compile/progress.h"
#include "model/util/regex.h"

#include <string.h>

static bool can_build(GitStore *trees, const char *tree)
{
    return git_store_has(trees, tree, "configure");
}

static const char *without_library(Arena *arena, const char *library)
{
    return arena_printf(arena, "--without-%s", library);
}

static GPtrArray *all_arguments(Arena *arena, const GPtrArray *options, const char *compiler,
                                const char *cflags)
{
    GPtrArray *arguments = arena_list(arena);
    g_ptr_array_add(arguments, "--prefix=" INSTALL_PREFIX);
    g_ptr_array_extend(arguments, (GPtrArray *)options, NULL, NULL);
    list_add_all(arguments, ARGV("--enable-depend", arena_printf(arena, "CC=%s", compiler),
                                 arena_printf(arena, "CFLAGS=%s", cflags)));
    return arguments;
}

static bool can_follow(const TreeChange *change)
{
    const char *path = change->path;
    if (change->status == 'T')
        return false;
    if (!text_matches(path, "^(src/|config/|configure$|GNUmakefile|Makefile$)") ||
        text_matches(path, "/(README[^/]*|meson\\.build|\\.gitignore|typedefs\\.list)$") ||
        text_matches(path, "^src/test/.*(\\.(sql|out|spec|pl|pm|data)|_schedule)$"))
        return true;
    /* A new header can hide another, and no dependency file would tell. */
    if (change->status == 'D' ||
        (change->status == 'A' && !text_matches(path, "^src/include/.*/|\\.c$")))
        return false;
    return text_matches(path, "\\.(c|h|y|l|dat|sql|sample|po)$");
}

/* `argv` becomes the launch's. The environment is NULL after an error. */
static Launch launch_in(const BuildDirectory *build, GPtrArray *argv, GError **error)
{
    Arena *arena = build->arena;
    GPtrArray *environment = build_directory_environment(build, error);
    if (!environment)
        return (Launch){0};
    g_ptr_array_add(environment, (char *)arena_printf(arena, "COPT=%s", build->extra_cflags));
    /* Some makefiles run the first pg_config on PATH, whatever PG_CONFIG says. */
    if (build->pgxs_bindir)
        g_ptr_array_add(environment, (char *)arena_printf(arena, "PATH=%s:%s", build->pgxs_bindir,
                                                          g_getenv("PATH")));
    return (Launch){.argv = list_terminate(argv),
                    .environment = list_terminate(environment),
                    .directory = build->path};
}

static bool configure(const BuildDirectory *build, const GPtrArray *arguments, GError **error)
{
    GPtrArray *argv = arena_list(build->arena);
    list_add_all(argv, ARGV("sh", "./configure")); /* some ways to copy a source lose its modes */
    g_ptr_array_extend(argv, (GPtrArray *)arguments, NULL, NULL);
    Launch launch = launch_in(build, argv, error);
    return launch.environment && build_log_run(build->log, launch, error);
}

static GPtrArray *make_command(const BuildDirectory *build, const char *option, const char *target)
{
    Arena *arena = build->arena;
    GPtrArray *argv = arena_list(arena);
    list_add_all(argv, ARGV("make", "-s", option, target));
    if (build->pgxs_bindir)
        list_add_all(argv, ARGV("USE_PGXS=1", "with_llvm=no",
                                arena_printf(arena, "PG_CONFIG=%s/pg_config", build->pgxs_bindir)));
    if (build->pgxs_compiler)
        g_ptr_array_add(argv, (char *)arena_printf(arena, "CC=%s", build->pgxs_compiler));
    return argv;
}

/* Each counts once: a dry run repeats a library's commands for every program that needs it. */
static int count_lines_with(const BuildDirectory *build, Launch launch, const char *text)
{
    g_autoptr(GString) output = child_capture(build->cache->guardian, &launch, NULL);
    if (!output)
        return 0;
    g_autoptr(GPtrArray) lines = split_records(output, '\n');
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    foreach_ptr (char, line, lines)
        if (strstr(line, text))
            g_hash_table_add(seen, line);
    return (int)g_hash_table_size(seen);
}

/* make does not tell. So this counts the new objects, and once, what a dry run would compile. */
static void read_progress(const BuildDirectory *build, BuildProgress *progress)
{
    g_autofree char *since = g_strdup_printf("@%" G_GINT64_FORMAT, progress->began_at);
    Launch find = {.argv = ARGV("find", ".", "-name", "*.o", "-newermt", since),
                   .directory = build->path};
    progress->done = count_lines_with(build, find, ".o");
    if (progress->total > 0 || progress->done == 0)
        return;
    /* A dry run fails where it needs a file that is yet to be made. */
    GPtrArray *argv = arena_list(build->arena);
    list_add_all(argv, ARGV("sh", "-c", "\"$@\" || true", "sh"));
    g_ptr_array_extend(argv, make_command(build, "-nk", "all"), NULL, NULL);
    Launch dry = {.argv = list_terminate(argv), .directory = build->path};
    progress->total = progress->done + count_lines_with(build, dry, " -c ");
}

static bool make(const BuildDirectory *build, const char *target, const char *destdir,
                 GError **error)
{
    GPtrArray *argv = make_command(build, arena_printf(build->arena, "-j%d", build_jobs()), target);
    if (destdir)
        g_ptr_array_add(argv, (char *)arena_printf(build->arena, "DESTDIR=%s", destdir));
    Launch launch = launch_in(build, argv, error);
    return launch.environment && build_with_progress(build, launch, read_progress, error);
}

/*
 * PostgreSQL's makefiles do not link a client program again when only a static library such as
 * libpgcommon has changed. Making the objects look new does it, and compiles nothing.
 */
static bool relink_if_needed(const BuildDirectory *build, GError **error)
{
    if (!build->stamp || !g_file_test(build->stamp, G_FILE_TEST_EXISTS))
        return true;
    Launch find = {.argv = ARGV("find", "src", "-name", "*.a", "-newer", build->stamp),
                   .directory = build->path};
    g_autoptr(GString) libraries = child_capture(build->cache->guardian, &find, error);
    if (!libraries || libraries->len == 0)
        return libraries != NULL;
    Launch touch = {.argv = ARGV("find", "src", "-name", "*.o", "-exec", "touch", "{}", "+"),
                    .directory = build->path};
    return build_log_run(build->log, touch, error) && make(build, "all", NULL, error);
}

static bool install(const BuildDirectory *build, const char *destdir, GError **error)
{
    return make(build, "all", NULL, error) && relink_if_needed(build, error) &&
           make(build, "install", destdir, error);
}

/* The words of the command with which the makefile in `directory` would link `target`; or NULL. */
static GPtrArray *dry_run(const BuildDirectory *build, const char *directory, const char *target,
                          GError **error)
{
    Launch ask = launch_in(build, make_command(build, "--dry-run", target), error);
    ask.directory = directory;
    g_autoptr(GString) said =
        ask.environment ? child_capture(build->cache->guardian, &ask, error) : NULL;
    if (!said)
        return NULL;
    g_string_replace(said, "\\\n", " ", 0);
    g_auto(GStrv) lines = g_strsplit(said->str, "\n", -1);
    GPtrArray *words = NULL;
    for (char **line = lines; *line && !words; line++)
        words = link_command_words(build->arena, *line, target);
    return words;
}

/* The rule is in the nearest makefile above the file that has one. In the others, make fails. */
static bool find_link_command(const BuildDirectory *build, const char *file, LinkCommand *command,
                              GError **error)
{
    const char *path = arena_printf(build->arena, "%s/%s", build->path, file);
    /* make says nothing of a file that is up to date. */
    if (!child_run(build->cache->guardian, &(Launch){.argv = ARGV("rm", "-f", path)}, error))
        return false;
    *command = (LinkCommand){.directory = path};
    while (!command->words && !g_str_equal(command->directory, build->path)) {
        command->directory =
            arena_keep(build->arena, g_path_get_dirname(command->directory), g_free);
        g_autoptr(GError) failure = NULL;
        command->words =
            dry_run(build, command->directory, path + strlen(command->directory) + 1, &failure);
        if (error_is(failure, ERROR_INTERRUPTED))
            return fail_interrupted(error);
    }
    return true;
}

const BuildSystem build_system_make = {
    .name = "make",
    .tools = ARGV("make", "bison", "flex", "perl"),
    .own_options = "^-(?!D)|^(?!(CC|CXX|(C|CXX|CPP|LD)FLAGS|PKG_CONFIG\\w*)=)\\w+=",
    .example = "--enable-cassert",
    .fixed_options = "^--?(prefix|exec.prefix|[a-z]+dir)(=|$)",
    .own_files = "(^|/)(GNUm|M)akefile(\\.\\w+)*$|\\.mk$|^configure$|^src/template/",
    .can_build = can_build,
    .with_openssl = "--with-openssl",
    .without_library = without_library,
    .arguments = all_arguments,
    .configure = configure,
    .can_follow = can_follow,
    .install = install,
    .find_link_command = find_link_command,
};

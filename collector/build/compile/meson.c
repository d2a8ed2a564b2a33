/* Building with meson and ninja, and only as much as is needed. */
#include "collector/build/compile/build_system.h"

#include "collector/build/child_io.h"
#include "collector/build/compile/progress.h"
#include "collector/build/json_file.h"
#include "collector/build/paths.h"
#include "model/util/regex.h"

#include <string.h>

/* Paths in the source or the build directory. Extensions are built later, by PGXS. */
#define NEVER_NEEDED "^(contrib|doc|src/(test|tools|interfaces/ecpg))/|/libpq\\.a$"
#define OTHER_CLIENTS "^src/bin/(?!(initdb|pg_config)\\b)"

#define OLDEST_MESON "0.60" /* the first to write its plan for installing */
#define VARIABLE "^\\w+="

bool meson_has_option(GitStore *trees, const char *tree, const char *name)
{
    GPtrArray *paths = arena_list(trees->arena);
    list_add_all(paths, ARGV(arena_printf(trees->arena, "%s:meson_options.txt", tree),
                             arena_printf(trees->arena, "%s:meson.options", tree)));
    const char *declaration = arena_printf(trees->arena, "option('%s'", name);
    g_autoptr(GPtrArray) files = git_store_read(trees, paths, NULL);
    for (guint i = 0; files && i < files->len; i++)
        if (files->pdata[i] && strstr(list_at(GString, files, i)->str, declaration))
            return true;
    return false;
}

bool meson_is_usable(Guardian *guardian)
{
    g_autofree char *version =
        child_first_line(guardian, &(Launch){.argv = ARGV("meson", "--version")}, NULL);
    return version && strverscmp(version, OLDEST_MESON) >= 0 &&
           build_system_check_tools(&build_system_meson, NULL);
}

/* The build had all that we rely on from March 2023, when it got this option. */
static bool can_build(GitStore *trees, const char *tree)
{
    return meson_has_option(trees, tree, "rpath");
}

static const char *without_library(Arena *arena, const char *library)
{
    return arena_printf(arena, "-D%s=disabled", library);
}

/*
 * The features are those that configure has by default, and not whatever meson finds: a library
 * that was installed between two builds must be no difference between them. Without an rpath,
 * installing leaves a library as it was linked, which the link kit needs.
 */
static GPtrArray *all_arguments(Arena *arena, const GPtrArray *options, const char *compiler,
                                const char *cflags)
{
    GPtrArray *arguments = arena_list(arena);
    g_ptr_array_add(arguments, "-Dprefix=" INSTALL_PREFIX);
    list_add_all(arguments, ARGV("-Dlibdir=lib", "-Drpath=false", "-Dauto_features=disabled",
                                 "-Dicu=enabled", "-Dreadline=enabled", "-Dzlib=enabled"));
    foreach_ptr (char, option, options) {
        /* Otherwise the system's library of the same name would be loaded. */
        if (g_str_has_prefix(option, "-Dextra_lib_dirs="))
            g_ptr_array_add(arguments, "-Drpath=true");
        g_ptr_array_add(arguments, option);
    }
    list_add_all(arguments, ARGV(arena_printf(arena, "CC=%s", compiler),
                                 arena_printf(arena, "CFLAGS=%s", cflags)));
    return arguments;
}

/*
 * ninja follows all but a new header that hides another, a default that only a new build directory
 * gets, and the inputs of generators that no rule names.
 */
static bool can_follow(const TreeChange *change)
{
    if (change->status == 'T' ||
        (change->status == 'A' && text_matches(change->path, "^src/(?!include/.*/).*\\.h$")))
        return false;
    return !text_matches(change->path,
                         "^meson(\\.build|\\.options|_options\\.txt)$|^src/(?!test/).*\\.pm$|"
                         "^src/include/(access/transam|mb/pg_wchar)\\.h$");
}

/* `argv` becomes the launch's. The environment is NULL after an error. */
static Launch launch_in(const BuildDirectory *build, const char *const *argv,
                        const GPtrArray *variables, GError **error)
{
    GPtrArray *environment = build_directory_environment(build, error);
    if (!environment)
        return (Launch){0};
    /* meson has the compiler list every header, so ccache need not preprocess to find them. */
    g_ptr_array_add(environment, "CCACHE_DEPEND=1");
    if (variables)
        g_ptr_array_extend(environment, (GPtrArray *)variables, NULL, NULL);
    return (Launch){
        .argv = argv, .environment = list_terminate(environment), .directory = build->source};
}

static bool run(const BuildDirectory *build, const char *const *argv, const GPtrArray *variables,
                GError **error)
{
    Launch launch = launch_in(build, argv, variables, error);
    return launch.environment && build_log_run(build->log, launch, error);
}

/* What configure takes as NAME=VALUE, meson reads from its environment. */
static bool configure(const BuildDirectory *build, const GPtrArray *arguments, GError **error)
{
    Arena *arena = build->arena;
    GPtrArray *argv = arena_list(arena);
    GPtrArray *variables = arena_list(arena);
    list_add_all(argv, ARGV("meson", "setup", build->path));
    foreach_ptr (const char, argument, arguments) {
        if (g_str_has_prefix(argument, "CFLAGS="))
            argument = arena_printf(arena, "%s %s", argument, build->extra_cflags);
        g_ptr_array_add(text_matches(argument, VARIABLE) ? variables : argv, (char *)argument);
    }
    return run(build, list_terminate(argv), variables, error);
}

/* What "meson install" would install, by whether we need it. */
typedef struct {
    GPtrArray *targets;        /* that we need, relative to the build directory */
    GPtrArray *unbuilt;        /* paths of the other targets, where there is no such file */
    GPtrArray *needless_files; /* where all the files that we do not need would be installed */
} InstallPlan;

static const char *relative_path(const BuildDirectory *build, const char *path)
{
    const char *top = path_is_within(path, build->path) ? build->path : build->source;
    return path_is_within(path, top) ? path + strlen(top) + 1 : path;
}

static bool plan_install(const BuildDirectory *build, const char *destdir, const InstallPlan *plan,
                         GError **error)
{
    Arena *arena = build->arena;
    json_t *installed =
        json_file_read(arena, build->path, "meson-info/intro-installed.json", error);
    const json_t *kinds =
        installed ? json_file_read(arena, build->path, "meson-info/intro-install_plan.json", error)
                  : NULL;
    if (!kinds)
        return with_hint(error,
                         "It takes meson " OLDEST_MESON " or later. Or give --build-system make.");
    const json_t *targets = json_object_get(kinds, "targets");
    const GRegex *needless =
        regex_new(arena, build->server_only ? NEVER_NEEDED "|" OTHER_CLIENTS : NEVER_NEEDED);
    const char *path = NULL;
    const json_t *destination = NULL;
    json_object_foreach (installed, path, destination) {
        const char *file = relative_path(build, path);
        bool is_target = json_object_get(targets, path) != NULL;
        if (!regex_matches(needless, file)) {
            if (is_target)
                g_ptr_array_add(plan->targets, (char *)file);
        } else if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (is_target && !g_file_test(path, G_FILE_TEST_EXISTS))
                g_ptr_array_add(plan->unbuilt, (char *)path);
            g_ptr_array_add(
                plan->needless_files,
                (char *)arena_printf(arena, "%s%s", destdir, json_string_value(destination)));
        }
    }
    return true;
}

static const char *const *command_on(Arena *arena, const char *const *command,
                                     const GPtrArray *files)
{
    GPtrArray *argv = arena_list(arena);
    list_add_all(argv, command);
    g_ptr_array_extend(argv, (GPtrArray *)files, NULL, NULL);
    return list_terminate(argv);
}

static bool run_on(const BuildDirectory *build, const char *const *command, const GPtrArray *files,
                   GError **error)
{
    Launch launch = {.argv = command_on(build->arena, command, files)};
    return files->len == 0 || child_run(build->cache->guardian, &launch, error);
}

static void read_progress(const BuildDirectory *build, BuildProgress *progress)
{
    g_autofree char *said = build_log_output(build->log);
    g_autoptr(GPtrArray) lines = regex_all_groups(regex_new(build->arena, NINJA_STATUS), said);
    if (lines->len == 0)
        return;
    char **last = lines->pdata[lines->len - 1];
    progress->done = (int)g_ascii_strtoll(last[1], NULL, 10);
    progress->total = (int)g_ascii_strtoll(last[2], NULL, 10);
}

static bool compile(const BuildDirectory *build, const GPtrArray *targets, GError **error)
{
    const char *jobs = arena_printf(build->arena, "-j%d", build_jobs());
    Launch ninja =
        launch_in(build, command_on(build->arena, ARGV("ninja", "-C", build->path, jobs), targets),
                  NULL, error);
    return ninja.environment && build_with_progress(build, ninja, read_progress, error);
}

static bool make_empty_files(const BuildDirectory *build, const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    foreach_ptr (const char, path, paths)
        g_ptr_array_add(directories, g_path_get_dirname(path));
    return run_on(build, ARGV("mkdir", "-p"), directories, error) &&
           run_on(build, ARGV("touch"), paths, error);
}

/*
 * meson installs everything or nothing. So empty files stand in for the targets that we did not
 * build, and all that we do not need is removed from the install, whether empty, stale or sound.
 */
static bool install(const BuildDirectory *build, const char *destdir, GError **error)
{
    Arena *arena = build->arena;
    InstallPlan plan = {arena_list(arena), arena_list(arena), arena_list(arena)};
    return run(build, ARGV("ninja", "-C", build->path, "build.ninja"), NULL, error) &&
           plan_install(build, destdir, &plan, error) && compile(build, plan.targets, error) &&
           make_empty_files(build, plan.unbuilt, error) &&
           run(build,
               ARGV("meson", "install", "-C", build->path, "--no-rebuild", "--quiet", "--destdir",
                    destdir),
               NULL, error) &&
           run_on(build, ARGV("rm", "-f"), plan.unbuilt, error) &&
           run_on(build, ARGV("rm", "-f"), plan.needless_files, error);
}

/* A long command has its words in a response file, which only compdb's -x spells out. */
static bool find_link_command(const BuildDirectory *build, const char *file, LinkCommand *command,
                              GError **error)
{
    Launch ask = {.argv = ARGV("ninja", "-t", "compdb", "-x", "c_LINKER", "c_LINKER_RSP"),
                  .directory = build->path};
    g_autoptr(GString) said = child_capture(build->cache->guardian, &ask, error);
    const json_t *links =
        said ? json_text_read(build->arena, "ninja's answer", said->str, error) : NULL;
    *command = (LinkCommand){.directory = build->path};
    for (size_t i = 0; i < json_array_size(links) && !command->words; i++) {
        const json_t *link = json_array_get(links, i);
        if (g_strcmp0(json_string_value(json_object_get(link, "output")), file) == 0)
            command->words = link_command_words(
                build->arena, json_string_value(json_object_get(link, "command")), file);
    }
    return links != NULL;
}

const BuildSystem build_system_meson = {
    .name = "meson",
    .tools = ARGV("meson", "ninja", "bison", "flex", "perl"),
    .subdirectory = "meson-build",
    .builds_part = true,
    .own_options = "^-D",
    .example = "-Dcassert=true",
    .fixed_options = "^-D(prefix|[a-z]+dir|backend|layout|buildtype|optimization|debug|strip|"
                     "c_args|c_link_args)=",
    .own_files = "(^|/)meson(\\.build|\\.options|_options\\.txt)$",
    .can_build = can_build,
    .with_openssl = "-Dssl=openssl",
    .without_library = without_library,
    .arguments = all_arguments,
    .configure = configure,
    .can_follow = can_follow,
    .install = install,
    .find_link_command = find_link_command,
};

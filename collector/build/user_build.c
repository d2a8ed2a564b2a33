#include "collector/build/user_build.h"

#include "collector/build/compile/build_system.h"
#include "collector/build/json_file.h"
#include "collector/build/paths.h"
#include "model/util/regex.h"
#include "model/util/text.h"

#include <string.h>

/* Both build systems write it, meson for the sake of PGXS. */
#define MAKEFILE "src/Makefile.global"
#define HEADER "src/include/pg_config.h"
#define INSTALLED "meson-info/intro-installed.json"

/* Options that change no program, or that could stop the build of another commit. */
#define IRRELEVANT                                                                                 \
    "^(-D(auto_features|docs\\w*|tap_tests|PG_TEST_EXTRA|werror|rpath)=|-C$|--config-cache|"       \
    "--cache-file|--(en|dis)able-(tap-tests|depend)|CC=)"

/* The features that meson turns on where it finds a library, and how to tell that it did. */
static const struct {
    const char *option;
    const char *file;
    const char *sign;
} features[] = {
    {"-Dgssapi=enabled", HEADER, "#define ENABLE_GSS "},
    {"-Dldap=enabled", HEADER, "#define USE_LDAP "},
    {"-Dlibcurl=enabled", HEADER, "#define USE_LIBCURL "},
    {"-Dlibnuma=enabled", HEADER, "#define USE_LIBNUMA "},
    {"-Dliburing=enabled", HEADER, "#define USE_LIBURING "},
    {"-Dlibxml=enabled", HEADER, "#define USE_LIBXML "},
    {"-Dlibxslt=enabled", HEADER, "#define USE_LIBXSLT "},
    {"-Dllvm=enabled", HEADER, "#define USE_LLVM "},
    {"-Dlz4=enabled", HEADER, "#define USE_LZ4 "},
    {"-Dnls=enabled", HEADER, "#define ENABLE_NLS "},
    {"-Dpam=enabled", HEADER, "#define USE_PAM "},
    {"-Dplperl=enabled", INSTALLED, "/plperl.so"},
    {"-Dplpython=enabled", INSTALLED, "/plpython3.so"},
    {"-Dpltcl=enabled", INSTALLED, "/pltcl.so"},
    {"-Dselinux=enabled", HEADER, "#define HAVE_LIBSELINUX "},
    {"-Dssl=openssl", HEADER, "#define USE_OPENSSL "},
    {"-Dsystemd=enabled", HEADER, "#define USE_SYSTEMD "},
    {"-Dzstd=enabled", HEADER, "#define USE_ZSTD "},
    {"-Dcassert=true", HEADER, "#define USE_ASSERT_CHECKING "},
};

static const char *read_file(Arena *arena, const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? arena_keep(arena, text, g_free) : NULL;
}

static const char *make_variable(Arena *arena, const char *makefile, const char *name)
{
    const GRegex *line = regex_new(arena, arena_printf(arena, "(?m)^%s[ \\t]*=[ \\t]*(.*)", name));
    g_auto(GStrv) groups = regex_groups(line, makefile);
    return groups ? arena_string(arena, g_strstrip(groups[1])) : "";
}

static void add_option(GPtrArray *options, const BuildSystem *system, const char *option)
{
    if (!text_matches(option, system->fixed_options) && !text_matches(option, IRRELEVANT) &&
        !g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL))
        g_ptr_array_add(options, (char *)option);
}

static void read_configure(Arena *arena, const char *makefile, GPtrArray *options)
{
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(make_variable(arena, makefile, "configure_args"), NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        const char *option = arena_string(arena, *word);
        if (*option == '-' && !strchr(option, '=') && word[1] && !text_matches(word[1], "^-|="))
            option = arena_printf(arena, "%s=%s", option, *++word);
        /* The user's flags take the place of configure's -O2, but only follow ours. */
        if (text_matches(option, "^CFLAGS=(?!(.*\\s)?-O)"))
            option = arena_printf(arena, "%s -O0", option);
        add_option(options, &build_system_make, option);
    }
}

static const json_t *meson_value(const json_t *all, const char *name)
{
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *option = json_array_get(all, i);
        if (g_strcmp0(json_string_value(json_object_get(option, "name")), name) == 0)
            return json_object_get(option, "value");
    }
    return NULL;
}

static void add_flags(Arena *arena, GPtrArray *options, const char *variable, const char *first,
                      const json_t *flags)
{
    g_autoptr(GString) text = g_string_new(first);
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *flag = json_string_value(json_array_get(flags, i));
        g_autofree char *word = text_shell_word(flag ? flag : "");
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", word);
    }
    if (text->len > 0)
        g_ptr_array_add(options, (char *)arena_printf(arena, "%s=%s", variable, text->str));
}

static bool read_meson_flags(Arena *arena, const char *directory, const UserBuild *build,
                             GError **error)
{
    GPtrArray *options = build->options;
    const json_t *all =
        json_file_read(arena, directory, "meson-info/intro-buildoptions.json", error);
    if (!all)
        return false;
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *option = json_array_get(all, i);
        if (g_strcmp0(json_string_value(json_object_get(option, "section")), "user") == 0)
            g_ptr_array_add(build->declared,
                            (char *)json_string_value(json_object_get(option, "name")));
    }
    const char *level = json_string_value(meson_value(all, "optimization"));
    if (!level || g_str_equal(level, "plain"))
        level = "0";
    add_flags(arena, options, "CFLAGS",
              g_str_equal(level, "2") ? "" : arena_printf(arena, "-O%s", level),
              meson_value(all, "c_args"));
    add_flags(arena, options, "LDFLAGS", "", meson_value(all, "c_link_args"));
    return true;
}

/* Only the options that the user gave, and the features that meson found. */
static bool read_meson_options(Arena *arena, const char *directory, GPtrArray *options,
                               GError **error)
{
    g_autoptr(GKeyFile) given = g_key_file_new();
    g_autofree char *path = g_build_filename(directory, "meson-private/cmd_line.txt", NULL);
    if (!g_key_file_load_from_file(given, path, G_KEY_FILE_NONE, error))
        return false;
    g_auto(GStrv) names = g_key_file_get_keys(given, "options", NULL, NULL);
    for (char **name = names; name && *name; name++) {
        g_autofree char *value = g_key_file_get_value(given, "options", *name, NULL);
        if (!g_str_equal(value, "auto"))
            add_option(options, &build_system_meson, arena_printf(arena, "-D%s=%s", *name, value));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        const char *text = read_file(arena, directory, features[i].file, error);
        if (!text)
            return false;
        if (strstr(text, features[i].sign))
            add_option(options, &build_system_meson, features[i].option);
    }
    return true;
}

bool user_build_is_at(const char *directory)
{
    return path_holds(directory, MAKEFILE, G_FILE_TEST_EXISTS) &&
           !path_holds(directory, "configure", G_FILE_TEST_EXISTS);
}

const UserBuild *user_build_read(Arena *arena, const char *directory, GError **error)
{
    const char *makefile = read_file(arena, directory, MAKEFILE, NULL);
    if (!makefile) {
        fail_usage(error, "%s is not a build directory of PostgreSQL", directory);
        with_detail(error, "It has no " MAKEFILE " that can be read.");
        with_hint(error, "Name one in which configure or \"meson setup\" has finished.");
        return NULL;
    }
    bool is_meson = path_holds(directory, "meson-info", G_FILE_TEST_IS_DIR);
    UserBuild *build = arena_make(arena, UserBuild);
    *build = (UserBuild){.source = make_variable(arena, makefile, "abs_top_srcdir"),
                         .system = (is_meson ? &build_system_meson : &build_system_make)->name,
                         .options = arena_list(arena),
                         .declared = arena_list(arena)};
    g_ptr_array_add(build->options,
                    (char *)arena_printf(arena, "CC=%s", make_variable(arena, makefile, "CC")));
    if (!is_meson) {
        read_configure(arena, makefile, build->options);
    } else if (!read_meson_options(arena, directory, build->options, error) ||
               !read_meson_flags(arena, directory, build, error)) {
        g_prefix_error(error, "could not read the options of %s: ", directory);
        return NULL;
    }
    return build;
}

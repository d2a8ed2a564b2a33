#include "spec/options/cell.h"

#include "collector/build/compile/build_system.h"
#include "collector/build/user_build.h"
#include "collector/server/settings.h"
#include "spec/options/replica.h"
#include "spec/user_file.h"

#include <string.h>

static bool is_blank(const char *text)
{
    return !text[strspn(text, " ")];
}

static bool read_patch(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    const Blob *patch = user_file_read(arena, given->value, error);
    if (patch)
        g_ptr_array_add(cell->build.patches, (void *)patch);
    return patch != NULL;
}

/* Splits the value as a shell would, but expands nothing. */
static bool add_words(const GivenOption *given, Arena *arena, GPtrArray *words, GError **error)
{
    g_auto(GStrv) split = NULL;
    if (!is_blank(given->value) && !g_shell_parse_argv(given->value, NULL, &split, NULL))
        return fail_usage(error, "--%s has an unclosed quote: %s", given->spelling, given->value);
    for (char **word = split; word && *word; word++)
        g_ptr_array_add(words, (void *)arena_string(arena, *word));
    return true;
}

static bool read_cflags(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    return add_words(given, arena, cell->build.cflags, error);
}

static bool read_configure(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    return add_words(given, arena, cell->build.configure, error);
}

static bool read_initdb(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    return add_words(given, arena, cell->initdb, error);
}

static bool read_setting(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    DictEntry setting;
    if (!option_pair(given, arena, &setting, error))
        return false;
    /* One spelling of a name must override another. */
    g_autofree char *name = setting_usual_name(setting.name);
    dict_set(cell->settings, name, setting.value);
    return settings_check(cell->settings, error);
}

static bool read_environment(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    DictEntry variable;
    if (!option_pair(given, arena, &variable, error))
        return false;
    dict_set(cell->environment, variable.name, variable.value);
    return true;
}

static bool read_directory(const GivenOption *given, Arena *arena, const char **path,
                           GError **error)
{
    *path = user_file_absolute(arena, given->value);
    return g_file_test(given->value, G_FILE_TEST_IS_DIR) ||
           fail_usage(error, "--%s needs a directory, and %s is none", given->option->name,
                      given->value);
}

static bool read_data_dir(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    return read_directory(given, arena, &cell->data_dir, error);
}

static bool read_wal_dir(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    return read_directory(given, arena, &cell->wal_dir, error);
}

static bool read_compiler(const GivenOption *given, Arena *arena, Cell *cell,
                          GError **error G_GNUC_UNUSED)
{
    g_ptr_array_add(cell->build.configure, (void *)arena_printf(arena, "CC=%s", given->value));
    return true;
}

static bool read_build_system(const GivenOption *given, Arena *arena G_GNUC_UNUSED, Cell *cell,
                              GError **error)
{
    const BuildSystem *system = build_system_named(given->value, error);
    cell->build.system = system ? system->name : NULL;
    return system != NULL;
}

/* They go first, so that --configure and --compiler override them. */
static bool read_options_from(const GivenOption *given, Arena *arena, Cell *cell, GError **error)
{
    const UserBuild *theirs = user_build_read(arena, given->value, error);
    if (!theirs)
        return false;
    foreach_ptr (char, option, theirs->options)
        g_ptr_array_insert(cell->build.configure, (int)foreach_index(option), option);
    if (!cell->build.system)
        cell->build.system = theirs->system;
    return true;
}

static bool is_provided(const GPtrArray *extensions, const char *name)
{
    foreach_ptr (const char, other, extensions) {
        g_autofree char *control = g_strdup_printf("%s/%s.control", other, name);
        g_autofree char *source = g_strdup_printf("%s/%s.c", other, name);
        if (g_str_equal(other, name) ||
            (g_path_is_absolute(other) &&
             (g_file_test(control, G_FILE_TEST_EXISTS) || g_file_test(source, G_FILE_TEST_EXISTS))))
            return true;
    }
    return false;
}

static void need_extension(Arena *arena, Cell *cell, const char *name)
{
    if (*name && !strchr(name, '/') && !is_provided(cell->build.extensions, name))
        g_ptr_array_add(cell->build.extensions, (void *)arena_string(arena, name));
}

static bool read_extension(const GivenOption *given, Arena *arena, Cell *cell,
                           GError **error G_GNUC_UNUSED)
{
    if (strchr(given->value, '/') || g_file_test(given->value, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(cell->build.extensions, (void *)user_file_absolute(arena, given->value));
    else
        need_extension(arena, cell, given->value);
    return true;
}

static bool read_transport(const GivenOption *given, Arena *arena G_GNUC_UNUSED, Cell *cell,
                           GError **error)
{
    int transport = option_value_among(given, transport_names, error);
    cell->transport = MAX(transport, 0);
    cell->authentication = transport == TRANSPORT_UNIX ? AUTH_TRUST : AUTH_SCRAM;
    return transport >= 0;
}

static bool read_authentication(const GivenOption *given, Arena *arena G_GNUC_UNUSED, Cell *cell,
                                GError **error)
{
    int method = option_value_among(given, authentication_names, error);
    if (method == AUTH_TRUST && cell->transport != TRANSPORT_UNIX) {
        fail_usage(error, "--%s trust cannot go with %s", given->spelling,
                   transport_names[cell->transport]);
        with_detail(error, "Any user of this machine could then log in as the superuser.");
        return with_hint(error, "Leave it out. A password is made for the run.");
    }
    cell->authentication = MAX(method, 0);
    return method >= 0;
}

static void label_patches(const Arguments *own, const char *name, GString *label)
{
    const GPtrArray *paths = option_list(own, name);
    g_string_append_printf(label, " + %s", user_file_name(own->arena, paths->pdata[0]));
    if (paths->len > 1)
        g_string_append_printf(label, " and %u more", paths->len - 1);
}

static void label_settings(const Arguments *own, const char *name, GString *label)
{
    Dict *settings = dict_new(own->arena);
    option_dict(own, name, settings, NULL);
    for (guint i = 0; i < settings->count; i++) {
        g_autofree char *usual = setting_usual_name(settings->items[i].name);
        g_string_append_printf(label, ", %s=%s", usual, settings->items[i].value);
    }
}

static void label_replica_settings(const Arguments *own, const char *name, GString *label)
{
    label_settings(own, name, label);
    g_string_append(label, " on the replica");
}

static void label_replica_patches(const Arguments *own, const char *name, GString *label)
{
    label_patches(own, name, label);
    g_string_append(label, " on the replica");
}

static void label_value_alone(const Arguments *own, const char *name, GString *label)
{
    g_string_append_printf(label, ", %s", option_text(own, name));
}

/* The rows are read, and named in labels, in this order. Labels are stored, so new rows go last. */
const Option cell_options[] = {
    {.help = "For every build:"},
    {"repo", 0, "DIR", "The git repository of revisions (default: here)"},
    {"common-patch", 0, "FILE", "Apply to every build, before any other patch",
     OPTION_REPEATS | OPTION_COMPILES, .read = read_patch, .label = label_patches},
    {"cflags", 0, "FLAGS", "Compiler flags, after -O2 -g",
     OPTION_SIDED | OPTION_REPEATS | OPTION_COMPILES, .read = read_cflags},
    {"configure", 0, "ARGS", "Arguments for configure, or -D options for meson",
     OPTION_SIDED | OPTION_REPEATS | OPTION_COMPILES, .read = read_configure},
    {"initdb", 0, "ARGS", "Arguments for initdb", OPTION_SIDED | OPTION_REPEATS,
     .read = read_initdb},
    {"set", 0, "NAME=VALUE", "A server setting", OPTION_SIDED | OPTION_REPEATS,
     .read = read_setting, .label = label_settings},
    {"env", 0, "NAME=VALUE", "An environment variable of the server, such as LD_PRELOAD",
     OPTION_SIDED | OPTION_REPEATS, .read = read_environment},
    {"data-dir", 0, "DIR", "Where to put the data (default: the cache)", OPTION_SIDED,
     .read = read_data_dir},
    {"wal-dir", 0, "DIR", "Where to put the WAL (default: with the data)", OPTION_SIDED,
     .read = read_wal_dir},
    {"compiler", 0, "CC", "The C compiler (default: gcc)", OPTION_SIDED | OPTION_COMPILES,
     .read = read_compiler, .label = label_value_alone},
    {"extension", 0, "NAME|DIR",
     "Build a contrib module or a PGXS directory. Those that your SQL names are found",
     OPTION_SIDED | OPTION_REPEATS | OPTION_MAY_BE_PATH, .read = read_extension},
    {"build-system", 0, "NAME", "make or meson (default: meson, if every source has it)",
     OPTION_SIDED | OPTION_COMPILES, .read = read_build_system, .label = label_value_alone},
    {"options-from", 0, "DIR", "Build with the options of your meson or VPATH build directory",
     OPTION_SIDED | OPTION_COMPILES, .read = read_options_from},
    {.help = "How clients connect:"},
    {"transport", 0, "NAME", "unix (the default), or tcp or tls on loopback, both with SCRAM",
     OPTION_SIDED, .read = read_transport, .label = label_value_alone},
    {"auth", 0, "NAME", "trust (the default on a Unix socket) or scram", OPTION_SIDED,
     .read = read_authentication, .label = label_value_alone},
    {.help = "A replica for each side:"},
    {"with", 0, "KIND", "standby or subscriber: measure also how fast it applies the workload",
     OPTION_SIDED, .read = replica_read_kind},
    {"replica-set", 0, "NAME=VALUE", "A setting for it alone; --set is for both servers",
     OPTION_SIDED | OPTION_REPEATS, .read = replica_read_setting, .label = label_replica_settings},
    {"replica-build", 0, "BUILD", "Its build, in place of the primary's",
     OPTION_SIDED | OPTION_MAY_BE_PATH, .read = replica_read_build},
    {"replica-patch", 0, "FILE", "Apply to its build alone", OPTION_SIDED | OPTION_REPEATS,
     .read = replica_read_patch, .label = label_replica_patches},
    {"subscription", 0, "NAME=VALUE", "An option of CREATE SUBSCRIPTION, such as binary=true",
     OPTION_SIDED | OPTION_REPEATS, .read = replica_read_subscription},
    {"replica-reads", 0, "NAME|FILE",
     "select-only or a script, for clients that read on it meanwhile",
     OPTION_REPEATS | OPTION_MAY_BE_PATH, .read = replica_read_script},
    {"replica-clients", 0, "N", "How many of those", .read = replica_read_clients},
    {0},
};

const Option side_options[] = {
    {.help = "What tells the sides apart, as do the options below with --base-... or --new-...:"},
    {"patch", 0, "FILE", "Apply to NEW. Repeat it for a series", .same_as = "common-patch",
     .scope = FOR_NEW},
    {"base-patch", 0, "FILE", "Apply to BASE", .same_as = "common-patch", .scope = FOR_BASE},
    {0},
};

/* All the uses of an option that repeats, or else the last alone. */
static GPtrArray *uses_that_count(const Arguments *arguments, const Option *row)
{
    GPtrArray *uses = row->read ? option_uses(arguments, row->name) : arena_list(arguments->arena);
    if (uses->len > 1 && !(row->flags & OPTION_REPEATS))
        g_ptr_array_remove_range(uses, 0, uses->len - 1);
    return uses;
}

static void need_preloaded_libraries(Arena *arena, Cell *cell)
{
    for (guint i = 0; i < cell->settings->count; i++) {
        DictEntry setting = cell->settings->items[i];
        if (!g_str_has_suffix(setting.name, "_preload_libraries"))
            continue;
        g_auto(GStrv) libraries = g_strsplit_set(setting.value, ", '\"", -1);
        for (char **name = libraries; *name; name++)
            need_extension(arena, cell, *name);
    }
}

bool cell_options_read(const Arguments *arguments, const GPtrArray *extensions, Cell *cell,
                       GError **error)
{
    for (const Option *row = cell_options; row->help; row++) {
        const GPtrArray *uses = uses_that_count(arguments, row);
        foreach_ptr (const GivenOption, given, uses)
            if (!row->read(given, arguments->arena, cell, error))
                return option_blame(given, error);
    }
    foreach_ptr (const char, name, extensions)
        need_extension(arguments->arena, cell, name);
    need_preloaded_libraries(arguments->arena, cell);
    return replica_options_check(arguments, cell, error);
}

static void label_as_usual(const GPtrArray *uses, GString *label)
{
    foreach_ptr (const GivenOption, given, uses) {
        if (!given->value)
            g_string_append_printf(label, ", %s", given->option->name);
        else if (!(given->option->flags & OPTION_REPEATS))
            g_string_append_printf(label, ", %s %s", given->option->name, given->value);
        else if (!is_blank(given->value))
            g_string_append_printf(label, ", %s", given->value);
    }
}

const char *cell_options_label(const Arguments *own, const char *source_label)
{
    g_autoptr(GString) label = g_string_new(source_label);
    for (const Option *row = cell_options; row->help; row++) {
        const GPtrArray *uses = uses_that_count(own, row);
        if (uses->len > 0 && row->label)
            row->label(own, row->name, label);
        else
            label_as_usual(uses, label);
    }
    return arena_string(own->arena, label->str);
}

const char *repository_option(const Arguments *arguments, Arena *arena)
{
    const char *repository = option_text(arguments, "repo");
    return user_file_absolute(arena, repository ? repository : ".");
}

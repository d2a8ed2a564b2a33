/* Links an install anew with random padding, in a directory that mirrors its cache entry. */
#include "collector/build/build.h"

#include "collector/build/link/link_kit.h"
#include "collector/build/paths.h"
#include "model/util/key.h"

struct PaddedInstall {
    Guardian *guardian;
    Arena *arena;
    const Install *install;
    const char *entry;     /* in the cache, which holds the install and its kit */
    const char *directory; /* which mirrors the entry */
    guint32 seed;
    const cpu_set_t *cpus;
    GPtrArray *libraries; /* installed paths of the libraries in the kit */
    GPtrArray *linkers;   /* Child */
};

static const char *in_mirror(const PaddedInstall *layout, const char *original)
{
    return arena_printf(layout->arena, "%s%s", layout->directory, original + strlen(layout->entry));
}

static GPtrArray *names_in(Arena *arena, const char *path, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, error);
    GPtrArray *names = directory ? arena_list(arena) : NULL;
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        g_ptr_array_add(names, (char *)arena_string(arena, name));
    return names;
}

static bool run(const PaddedInstall *layout, const char *const *argv, GError **error)
{
    return child_run(layout->guardian, &(Launch){.argv = argv}, error);
}

/*
 * The server finds its libraries and shared files relative to the directory that it lies in. So the
 * directories that lead to it and to them are real, and all else in those is a symbolic link.
 */
static bool mirror(const PaddedInstall *layout, const char *original, GError **error)
{
    const Install *install = layout->install;
    const GPtrArray *names = names_in(layout->arena, original, error);
    if (!names)
        return false;
    GPtrArray *link = arena_list(layout->arena);
    list_add_all(link, ARGV("ln", "-st", in_mirror(layout, original)));
    guint without_files = link->len;
    foreach_ptr (char, name, names) {
        const char *path = arena_printf(layout->arena, "%s/%s", original, name);
        if (path_is_within(install->bindir, path) || path_is_within(install->pkglibdir, path)) {
            if (!mirror(layout, path, error))
                return false;
        } else if (!g_str_equal(path, install->server) &&
                   !g_ptr_array_find_with_equal_func(layout->libraries, path, g_str_equal, NULL)) {
            g_ptr_array_add(link, (char *)path);
        }
    }
    return link->len == without_files || run(layout, list_terminate(link), error);
}

/* The order stays: a shuffle would destroy locality, and measure a server that nobody runs. */
static bool padded_command(const PaddedInstall *layout, const char *original, LinkCommand *padded,
                           GError **error)
{
    Arena *arena = layout->arena;
    g_autofree char *name = g_path_get_basename(original);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(
            arena_printf(arena, "%s/" LINK_KIT_COMMANDS "/%s", layout->entry, name), &text, NULL,
            error))
        return false;
    LinkCommand plain = link_command_parse(arena, text, layout->entry);
    *padded = (LinkCommand){.directory = plain.directory, .words = arena_list(arena)};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)key_add_text(layout->seed, name));
    foreach_ptr (char, word, plain.words) {
        if (link_word_is_object(word) && *word != '-')
            g_ptr_array_add(padded->words,
                            (char *)arena_printf(arena, "%s/" PADDING_FORMAT, layout->entry,
                                                 g_rand_int_range(random, 0, PADDINGS)));
        g_ptr_array_add(padded->words, word);
    }
    return true;
}

/*
 * lld is several times faster, and more so if it does not merge the strings of debug information.
 * keep-text-section-prefix keeps cold code apart, as GNU ld does.
 */
static void prefer_lld(GPtrArray *words)
{
    foreach_ptr (const char, word, words)
        if (g_str_has_prefix(word, "-fuse-ld"))
            return;
    if (program_is_on_path("ld.lld"))
        list_add_all(
            words, ARGV("-fuse-ld=lld", "-Wl,-z,keep-text-section-prefix", "-Wl,-O0,--threads=1"));
}

static bool start_linker(const PaddedInstall *layout, const LinkCommand *command,
                         const char *original, GError **error)
{
    Launch link = link_command_launch(layout->arena, command, in_mirror(layout, original));
    link.cpus = layout->cpus;
    Child *linker = child_start(layout->guardian, &link, error);
    if (linker)
        g_ptr_array_add(layout->linkers,
                        arena_keep(layout->arena, linker, (GDestroyNotify)child_free));
    return linker != NULL;
}

static bool link_server(const PaddedInstall *layout, GError **error)
{
    const char *original = layout->install->server;
    const char *program = in_mirror(layout, original);
    /* A hard link: the server would follow a symbolic one back to the original's libraries. */
    if (!layout->install->links_server)
        return run(layout, ARGV("cp", "--link", "--dereference", original, program), error);
    LinkCommand command;
    if (!padded_command(layout, original, &command, error))
        return false;
    prefer_lld(command.words);
    return start_linker(layout, &command, original, error);
}

static bool link_libraries(const PaddedInstall *layout, GError **error)
{
    foreach_ptr (const char, original, layout->libraries) {
        LinkCommand command;
        if (!padded_command(layout, original, &command, error) ||
            !start_linker(layout, &command, original, error))
            return false;
    }
    return true;
}

static bool list_libraries(const PaddedInstall *layout, GError **error)
{
    Arena *arena = layout->arena;
    const GPtrArray *names =
        names_in(arena, arena_printf(arena, "%s/" LINK_KIT_COMMANDS, layout->entry), error);
    if (!names)
        return false;
    foreach_ptr (const char, name, names)
        if (!g_str_equal(name, LINK_KIT_SERVER))
            g_ptr_array_add(layout->libraries,
                            (char *)arena_printf(arena, "%s/%s", layout->install->pkglibdir, name));
    return true;
}

static bool explain(GError **error)
{
    g_prefix_error(error, "could not link the server anew: ");
    return with_hint(error, "--layouts fixed runs it as it was built.");
}

PaddedInstall *layout_begin(const Cache *cache, const Install *install, guint32 seed,
                            const char *directory, const cpu_set_t *cpus, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(PaddedInstall) layout = arena_make(arena, PaddedInstall);
    *layout =
        (PaddedInstall){.guardian = cache->guardian,
                        .arena = arena,
                        .install = install,
                        .entry = arena_keep(arena, g_path_get_dirname(install->link_kit), g_free),
                        .directory = directory,
                        .seed = seed,
                        .cpus = cpus,
                        .libraries = arena_list(arena),
                        .linkers = arena_list(arena)};
    bool begun = list_libraries(layout, error) &&
                 run(layout,
                     ARGV("mkdir", "-p", in_mirror(layout, install->bindir),
                          in_mirror(layout, install->pkglibdir)),
                     error) &&
                 mirror(layout, layout->entry, error) && link_server(layout, error) &&
                 link_libraries(layout, error);
    return begun || explain(error) ? g_steal_pointer(&layout) : NULL;
}

const char *layout_server(const PaddedInstall *layout)
{
    return in_mirror(layout, layout->install->server);
}

bool layout_await(const PaddedInstall *layout, GError **error)
{
    foreach_ptr (Child, linker, layout->linkers)
        if (!child_wait(linker, error))
            return explain(error);
    return true;
}

void layout_free(PaddedInstall *layout)
{
    if (layout)
        arena_free(layout->arena);
}

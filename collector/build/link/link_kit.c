#include "collector/build/link/link_kit.h"

#include "collector/build/child_io.h"
#include "collector/build/paths.h"
#include "model/util/regex.h"

#include <stdlib.h>
#include <string.h>

#define THIN_ARCHIVE "!<thin>\n"

static bool run(const LinkKit *kit, const char *const *argv, GError **error)
{
    return child_run(kit->build->cache->guardian,
                     &(Launch){.argv = argv, .directory = kit->build->path}, error);
}

static bool run_with_input(const LinkKit *kit, const char *const *argv, const char *text,
                           GError **error)
{
    g_auto(Descriptor) input = child_input(text, strlen(text), error);
    Launch launch = {.argv = argv, .directory = kit->build->path, .input = input};
    return input >= 0 && child_run(kit->build->cache->guardian, &launch, error);
}

/* All that could be a file that the linker reads: objects, scripts, and libraries named by -l. */
static GPtrArray *possible_inputs(Arena *arena, const GPtrArray *words)
{
    GPtrArray *inputs = arena_list(arena);
    foreach_ptr (const char, word, words) {
        g_auto(GStrv) pieces = g_strsplit_set(word, ",=", -1);
        for (char **piece = pieces; *piece; piece++)
            g_ptr_array_add(inputs, (char *)arena_string(arena, *piece));
        if (!g_str_has_prefix(word, "-l"))
            continue;
        foreach_ptr (const char, search, words) {
            if (!g_str_has_prefix(search, "-L"))
                continue;
            for (const char *const *suffix = ARGV("a", "so"); *suffix; suffix++)
                g_ptr_array_add(inputs, (char *)arena_printf(arena, "%s/lib%s.%s", search + 2,
                                                             word + 2, *suffix));
        }
    }
    return inputs;
}

/* meson makes thin archives, which hold only the paths of their members. */
static bool add_members(Arena *arena, const LinkKit *kit, const char *archive, GPtrArray *inputs,
                        GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(archive, FALSE, NULL);
    if (!file || g_mapped_file_get_length(file) < strlen(THIN_ARCHIVE) ||
        strncmp(g_mapped_file_get_contents(file), THIN_ARCHIVE, strlen(THIN_ARCHIVE)) != 0)
        return true;
    g_autoptr(GString) said = child_capture(kit->build->cache->guardian,
                                            &(Launch){.argv = ARGV("ar", "t", archive)}, error);
    g_autoptr(GPtrArray) members = said ? split_records(said, '\n') : NULL;
    for (guint i = 0; members && i < members->len; i++)
        g_ptr_array_add(inputs, (char *)arena_string(arena, members->pdata[i]));
    return said != NULL;
}

/*
 * Hard links cost nothing, and builds then share the objects that they have in common. Tools
 * replace an object rather than write to it; made read-only, it is safe from one that would. Other
 * inputs are copied.
 */
static bool keep_inputs(Arena *arena, const LinkKit *kit, const LinkCommand *command,
                        GError **error)
{
    const char *kept = arena_printf(arena, "%s/" LINK_KIT "/%s", kit->entry, kit->name);
    g_autoptr(GString) objects = g_string_new(NULL);
    g_autoptr(GString) others = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *inputs = possible_inputs(arena, command->words);
    foreach_ptr (const char, input, inputs) {
        char *path = arena_keep(arena, g_canonicalize_filename(input, command->directory), g_free);
        if (!path_is_within(path, kit->build->path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (g_str_has_suffix(path, ".a") && !add_members(arena, kit, path, inputs, error))
            return false;
        const char *file = path + strlen(kit->build->path) + 1;
        if (g_hash_table_add(seen, path) && !path_holds(kept, file, G_FILE_TEST_EXISTS))
            g_string_append_printf(link_word_is_object(file) ? objects : others, "./%s\n", file);
    }
    const char *directory =
        arena_printf(arena, "%s%s", kept, command->directory + strlen(kit->build->path));
    return run(kit, ARGV("mkdir", "-p", directory), error) &&
           run_with_input(kit, ARGV("xargs", "-rd\n", "chmod", "a-w"), objects->str, error) &&
           run_with_input(kit, ARGV("xargs", "-rd\n", "cp", "--link", "--parents", "-t", kept),
                          objects->str, error) &&
           run_with_input(kit, ARGV("xargs", "-rd\n", "cp", "--parents", "-t", kept), others->str,
                          error);
}

/* The command as text, without the draft's and the build directory's paths, which will not last. */
static const char *stored_text(Arena *arena, const LinkKit *kit, const LinkCommand *command)
{
    g_autofree char *plain = link_command_text(command);
    g_autofree char *real_entry = realpath(kit->entry, NULL);
    g_autoptr(GString) text = g_string_new(plain);
    g_string_replace(text, kit->build->path,
                     arena_printf(arena, LINK_ENTRY_MARK "/" LINK_KIT "/%s", kit->name), 0);
    if (real_entry)
        g_string_replace(text, real_entry, LINK_ENTRY_MARK, 0);
    g_string_replace(text, kit->entry, LINK_ENTRY_MARK, 0);
    return arena_string(arena, text->str);
}

static bool make_paddings(Arena *arena, const LinkKit *kit, GError **error)
{
    for (int i = 0; i < PADDINGS; i++) {
        const char *path = arena_printf(arena, "%s/" PADDING_FORMAT, kit->entry, i);
        const char *source = arena_printf(
            arena, ".text\n.fill %d\n.section .note.GNU-stack,\"\",%%progbits\n", i * PADDING_STEP);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !run_with_input(kit, ARGV("as", "-o", path), source, error))
            return false;
    }
    return true;
}

/* A makefile may edit a library after linking it, or link it from files that we did not keep. */
static bool links_the_same(Arena *arena, const LinkKit *kit, const char *text,
                           const char *installed, GError **error)
{
    g_autofree char *real_entry = realpath(kit->entry, NULL);
    const char *output = arena_printf(arena, "%s/trial-link", kit->build->path);
    LinkCommand command = link_command_parse(arena, text, real_entry ? real_entry : kit->entry);
    Launch link = link_command_launch(arena, &command, output);
    return child_run(kit->build->cache->guardian, &link, error) &&
           run(kit, ARGV("cmp", "-s", output, installed), error);
}

/* `installed` is what a new link must equal, or NULL if that need not be tried. */
static bool add(const LinkKit *kit, const char *file, const char *installed, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *name = g_path_get_basename(file);
    const char *commands = arena_printf(arena, "%s/" LINK_KIT_COMMANDS, kit->entry);
    const char *stored = arena_printf(arena, "%s/%s", commands, name);
    LinkCommand command;
    /* An extension's library may have taken the place of one that the kit holds. */
    if (!run(kit, ARGV("rm", "-f", "--", stored), error) ||
        !kit->build->system->find_link_command(kit->build, file, &command, error))
        return false;
    if (!command.words)
        return true;
    if (!keep_inputs(arena, kit, &command, error))
        return false;
    const char *text = stored_text(arena, kit, &command);
    g_autoptr(GError) failure = NULL;
    if (installed && !links_the_same(arena, kit, text, installed, &failure))
        return !error_is(failure, ERROR_INTERRUPTED) || fail_interrupted(error);
    return make_paddings(arena, kit, error) && run(kit, ARGV("mkdir", "-p", commands), error) &&
           run_with_input(kit, ARGV("tee", stored), text, error);
}

bool link_kit_add_server(const LinkKit *kit, GError **error)
{
    return add(kit, "src/backend/" LINK_KIT_SERVER, NULL, error);
}

bool link_kit_add_libraries(const LinkKit *kit, const char *pattern, GError **error)
{
    Launch find = {.argv = ARGV("find", ".", "-type", "f", "-name", "*.so", "-printf", "%P\\0"),
                   .directory = kit->build->path};
    g_autoptr(GString) found = child_capture(kit->build->cache->guardian, &find, error);
    if (!found)
        return false;
    g_autoptr(GPtrArray) files = split_records(found, '\0');
    foreach_ptr (const char, file, files) {
        g_autofree char *name = g_path_get_basename(file);
        g_autofree char *installed = g_build_filename(kit->pkglibdir, name, NULL);
        if (text_matches(file, pattern) && g_file_test(installed, G_FILE_TEST_IS_REGULAR) &&
            !add(kit, file, installed, error))
            return false;
    }
    return true;
}

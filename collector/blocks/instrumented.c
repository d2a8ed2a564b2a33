#include "collector/blocks/instrumented.h"

#include "collector/build/digest.h"

extern const char block_counter_bytes[], block_hook_text[];
extern const unsigned long block_counter_bytes_size, block_hook_text_size;

const Install *instrumented_install(const Cache *cache, Arena *arena, const Cell *cell,
                                    GError **error)
{
    /* The header's name is in the flags, and so its content is in the build's id. */
    g_autofree char *digest = digest_of(block_hook_text, block_hook_text_size);
    g_autofree char *hook = cache_provide_file(cache, arena_printf(arena, "hook-%s.h", digest),
                                               block_hook_text, block_hook_text_size, error);
    if (!hook)
        return NULL;
    BuildSpec build = cell->build;
    build.cflags = arena_list(arena);
    g_ptr_array_extend(build.cflags, cell->build.cflags, NULL, NULL);
    const char *const flags[] = {
        "-fsanitize-coverage=trace-pc", arena_printf(arena, "-include%s", hook),
        /* Else a function's last block would seem to be its caller's. */
        "-fno-optimize-sibling-calls",
        /* Each reference is then a relocation, whose bytes do not depend on where things lie. */
        "-ffunction-sections", "-fdata-sections", "-fno-lto",
        /* Else a new line would change every function below it that can raise an error. */
        "-D__LINE__=0", "-w",
        /* Nothing needs its debug information, which takes time to make. */
        "-g0", NULL};
    list_add_all(build.cflags, flags);
    return build_install(cache, arena, &build, arena_printf(arena, "%s, to count", cell->label),
                         error);
}

char *instrumented_counter(const Cache *cache, GError **error)
{
    /* Its name is in the keys of replays. */
    g_autofree char *digest = digest_of(block_counter_bytes, block_counter_bytes_size);
    g_autofree char *name = g_strdup_printf("counter-%s.so", digest);
    return cache_provide_file(cache, name, block_counter_bytes, block_counter_bytes_size, error);
}

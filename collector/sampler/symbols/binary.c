#include "collector/sampler/symbols/binary.h"

#include "collector/sampler/symbols/names.h"

static void location_free(void *data)
{
    CodeLocation *location = data;
    g_free(location->rule);
    g_free((void *)location->frames);
    g_free(location);
}

Binary *binary_new(const char *object, const char *only_function, Image *image)
{
    Arena *arena = arena_new();
    Binary *binary = arena_make(arena, Binary);
    *binary = (Binary){.arena = arena,
                       .object = arena_string(arena, object),
                       .image = arena_keep(arena, image, (GDestroyNotify)image_free),
                       .only_function = only_function,
                       .locations = arena_table(arena, g_int64_hash, g_int64_equal, location_free)};
    return binary;
}

void binary_free(Binary *binary)
{
    arena_free(binary->arena);
}

CodeLocation *binary_location(Binary *binary, guint64 offset)
{
    guint64 address = binary->is_kernel ? offset : 0;
    if (binary->image && !image_address_of(binary->image, offset, &address))
        return NULL;
    return binary_location_at(binary, address);
}

CodeLocation *binary_location_at(Binary *binary, guint64 address)
{
    CodeLocation *location = g_hash_table_lookup(binary->locations, &address);
    if (!location) {
        location = g_new(CodeLocation, 1);
        *location = (CodeLocation){.address = address, .binary = binary};
        g_hash_table_add(binary->locations, location);
    }
    return location;
}

const FrameRule *location_rule(CodeLocation *location)
{
    if (!location->rule)
        location->rule = frame_rule_new(location->binary->image, location->address);
    return location->rule;
}

static void load_names(Binary *binary, Symbols *symbols)
{
    Arena *arena = binary->arena;
    if (binary->is_kernel) {
        char *text = NULL;
        g_file_get_contents("/proc/kallsyms", &text, NULL, NULL);
        binary->symbol_table = symbol_table_from_kallsyms(arena, arena_keep(arena, text, g_free));
        return;
    }
    const Image *image = binary->image;
    const Image *debug = arena_keep(arena, debug_file_open(image), (GDestroyNotify)image_free);
    binary->symbol_table = symbol_table_from_elf(arena, image, debug);
    foreach_item (const AddressRange, symbol, binary->symbol_table)
        if (g_str_equal(symbol->owner, "PostmasterMain"))
            binary->object = OBJECT_SERVER;
    if (!name_is_of_system(image->path))
        binary->debug_info = debug_info_new(arena, debug ? debug : image, binary->object, symbols);
}

static const char *identity_of(Binary *binary)
{
    if (!binary->identity && !binary->image->build_id) {
        size_t size = 0;
        const void *bytes = elf_rawfile(binary->image->elf, &size);
        binary->identity = arena_keep(
            binary->arena, g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes, size), g_free);
    }
    return binary->identity ? binary->identity : binary->image->build_id;
}

/* Sets `image` if the name is made from an address. */
static char *plain_name(CodeLocation *location, const char **image)
{
    Binary *binary = location->binary;
    if (binary->only_function)
        return g_strdup(binary->only_function);
    const char *symbol = ranges_find(binary->symbol_table, location->address);
    if (symbol)
        return name_of_function(symbol);
    if (binary->is_kernel)
        return g_strdup(OBJECT_KERNEL);
    if (image_is_stub(binary->image, location->address))
        return g_strdup(NAME_PLT);

    guint64 start = location_rule(location)->function_start;
    if (!start)
        return g_strdup(NAME_UNKNOWN);
    symbol = ranges_find(binary->symbol_table, start); /* assembly often gives no size */
    if (symbol)
        return name_of_function(symbol);
    *image = identity_of(binary);
    return g_strdup_printf("[unnamed 0x%" G_GINT64_MODIFIER "x]", start);
}

const Frame *const *location_frames(CodeLocation *location, Symbols *symbols)
{
    if (location->frames)
        return location->frames;
    Binary *binary = location->binary;
    if (!binary->symbol_table && !binary->only_function)
        load_names(binary, symbols);

    GPtrArray *frames = g_ptr_array_new();
    if (binary->debug_info)
        debug_info_add_frames(binary->debug_info, location->address, frames);
    if (frames->len == 0) {
        Function function = {.object = binary->object};
        g_autofree char *name = plain_name(location, &function.image);
        function.name = name;
        Frame frame = {.function = symbols_function(symbols, function)};
        g_ptr_array_add(frames, (void *)symbols_frame(symbols, frame));
    }
    g_ptr_array_add(frames, NULL);
    location->frames = (const Frame **)g_ptr_array_free(frames, FALSE);
    return location->frames;
}

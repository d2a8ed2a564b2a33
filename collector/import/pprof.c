/* pprof's protocol buffer. Its messages refer to each other by number, so it is read whole. */
#include "collector/import/bounds.h"
#include "collector/import/formats.h"

#include "pprof.pb-c.h"

#include <string.h>

enum { MAX_QUANTITIES = 32, ALLOCATION_OVERHEAD = 16 };

typedef struct {
    ImportInput *input;
    const Pprof__Profile *message;
    GHashTable *mappings; /* this and `functions` map an id to its message */
    GHashTable *functions;
    GHashTable *locations; /* id -> GPtrArray of Frame, innermost first */
    int samples_at;        /* which of a sample's values counts samples, or -1 */
    const CommandProfile *targets[MAX_QUANTITIES];
    const Frame *frames[IMPORT_MAX_DEPTH];
} PprofReader;

/* Two bytes of a file can ask for a hundred of memory. */
static void *allocate(void *budget, size_t size)
{
    gint64 *left = budget;
    *left -= (gint64)size + ALLOCATION_OVERHEAD;
    return *left >= 0 ? g_malloc(MAX(size, 1)) : NULL;
}

static void release(void *budget G_GNUC_UNUSED, void *memory)
{
    g_free(memory);
}

static bool fail_damaged(const PprofReader *pprof, const char *what)
{
    return stream_fail(pprof->input->stream, "the pprof profile is damaged: %s", what);
}

static const char *text_at(const PprofReader *pprof, gint64 index)
{
    if (index >= 0 && (guint64)index < pprof->message->n_strings)
        return pprof->message->strings[index];
    fail_damaged(pprof, "it refers to a name that it does not hold");
    return "";
}

/* As in pprof itself, time belongs to the innermost function, inlined or not. */
static bool add_location(PprofReader *pprof, Pprof__Location *location)
{
    const Pprof__Mapping *mapping = g_hash_table_lookup(pprof->mappings, &location->mapping);
    const char *object = mapping ? text_at(pprof, mapping->file) : "";
    GPtrArray *frames = g_ptr_array_new();
    g_hash_table_insert(pprof->locations, &location->id, frames);
    for (size_t i = 0; i < MAX(location->n_lines, 1); i++) {
        const char *name = "";
        if (location->n_lines > 0) {
            const Pprof__Function *function =
                g_hash_table_lookup(pprof->functions, &location->lines[i]->function);
            if (!function)
                return fail_damaged(pprof, "it refers to a function that it does not hold");
            name = text_at(pprof, function->name);
        }
        const Frame *frame = sink_frame(pprof->input, CHARS(name), CHARS(object), false);
        if (!frame)
            return false;
        g_ptr_array_add(frames, (Frame *)frame);
    }
    return true;
}

static bool index_messages(PprofReader *pprof)
{
    const Pprof__Profile *message = pprof->message;
    for (size_t i = 0; i < message->n_strings; i++)
        if (strlen(message->strings[i]) > IMPORT_MAX_LINE)
            return stream_fail(pprof->input->stream, "a name is longer than the limit of %d MB",
                               IMPORT_MAX_LINE >> 20);
    for (size_t i = 0; i < message->n_mappings; i++)
        g_hash_table_insert(pprof->mappings, &message->mappings[i]->id, message->mappings[i]);
    for (size_t i = 0; i < message->n_functions; i++)
        g_hash_table_insert(pprof->functions, &message->functions[i]->id, message->functions[i]);
    for (size_t i = 0; i < message->n_locations; i++)
        if (!add_location(pprof, message->locations[i]))
            return false;
    return true;
}

static bool add_profile(PprofReader *pprof, int at)
{
    const Pprof__Quantity *quantity = pprof->message->quantities[at];
    ImportedProfile *profile = sink_add_profile(pprof->input, text_at(pprof, quantity->name));
    bool is_time = g_str_equal(text_at(pprof, quantity->unit), "nanoseconds");
    profile->unit = at == pprof->samples_at ? WEIGHT_SAMPLES
                    : is_time               ? WEIGHT_NANOSECONDS
                                            : WEIGHT_EVENTS;
    profile->seconds = (double)MAX(pprof->message->nanoseconds, 0) / 1e9;
    pprof->targets[at] = sink_command_profile(pprof->input, profile, CHARS(""));
    return pprof->targets[at];
}

/* A profile for each quantity. The first is the one that pprof would show. */
static bool add_profiles(PprofReader *pprof)
{
    const Pprof__Profile *message = pprof->message;
    if (message->n_quantities == 0 || message->n_quantities > MAX_QUANTITIES)
        return fail_damaged(pprof, "it does not say what its samples measure");
    int count = (int)message->n_quantities, first = count - 1;
    pprof->samples_at = -1;
    for (int i = 0; i < count; i++) {
        if (g_str_equal(text_at(pprof, message->quantities[i]->name), "samples"))
            pprof->samples_at = i;
        if (message->default_quantity == message->quantities[i]->name)
            first = i;
    }
    bool ok = add_profile(pprof, first);
    for (int i = 0; ok && i < count; i++)
        if (i != first && i != pprof->samples_at)
            ok = add_profile(pprof, i);
    return ok;
}

static bool add_sample(PprofReader *pprof, const Pprof__Sample *sample)
{
    guint depth = 0;
    for (size_t i = 0; i < sample->n_locations; i++) {
        const GPtrArray *frames = g_hash_table_lookup(pprof->locations, &sample->locations[i]);
        if (!frames)
            return fail_damaged(pprof, "it refers to a location that it does not hold");
        foreach_ptr (const Frame, frame, frames) {
            if (!sink_has_room(pprof->input, depth))
                return false;
            pprof->frames[depth++] = frame;
        }
    }
    if (sample->n_values != pprof->message->n_quantities)
        return fail_damaged(pprof, "a sample has too few or too many values");
    gint64 samples = pprof->samples_at >= 0 ? sample->values[pprof->samples_at] : 0;
    for (size_t i = 0; i < sample->n_values; i++) {
        SampledCost cost = {samples, sample->values[i]};
        if (cost.samples < 0 || cost.weight < 0)
            return stream_fail(pprof->input->stream,
                               "it has negative values, so it is a comparison");
        if (pprof->targets[i] && (cost.weight > 0 || cost.samples > 0) &&
            !sink_add_sample(pprof->input, pprof->targets[i], pprof->frames, depth, cost))
            return false;
    }
    return true;
}

static void read_message(ImportInput *input, const Pprof__Profile *message)
{
    g_autoptr(Arena) arena = arena_new();
    PprofReader *pprof = arena_make(arena, PprofReader);
    *pprof = (PprofReader){.input = input,
                           .message = message,
                           .mappings = arena_table(arena, g_int64_hash, g_int64_equal, NULL),
                           .functions = arena_table(arena, g_int64_hash, g_int64_equal, NULL),
                           .locations = arena_table(arena, g_int64_hash, g_int64_equal,
                                                    (GDestroyNotify)g_ptr_array_unref)};
    bool ok = add_profiles(pprof) && index_messages(pprof);
    for (size_t i = 0; ok && i < message->n_samples; i++)
        ok = add_sample(pprof, message->samples[i]);
}

static void read_pprof(ImportInput *input)
{
    const GString *all = stream_rest(input->stream, "pprof");
    if (!all)
        return;
    gint64 budget = IMPORT_MAX_UNPACKED_BYTES;
    ProtobufCAllocator allocator = {allocate, release, &budget};
    Pprof__Profile *message = pprof__profile__unpack(&allocator, all->len, (guint8 *)all->str);
    if (message) {
        read_message(input, message);
        pprof__profile__free_unpacked(message, &allocator);
    } else if (budget < 0) {
        stream_fail(input->stream, "unpacking it takes more memory than the limit of %d MB",
                    IMPORT_MAX_UNPACKED_BYTES >> 20);
    } else {
        stream_fail(input->stream, "it is not text, nor a whole pprof profile");
        stream_hint(input->stream, NUL_BYTE_HINT);
    }
}

const ImportFormat import_pprof = {.name = "pprof", .kind = FORMAT_BINARY, .read = read_pprof};

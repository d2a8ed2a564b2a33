#include "collector/import/sample_sink.h"

#include "collector/import/bounds.h"
#include "collector/process/proc.h"

#include <string.h>

#define MAX_TOTAL ((gint64)1 << 62)
/* What a report takes at its peak for each distinct stack or caller's stack: see bench/diff. */
#define BYTES_FOR_A_STACK 450

ImportInput import_input_new(Stream *stream, Imported *imported, Symbols *symbols)
{
    return (ImportInput){stream, imported, symbols, .nodes = g_hash_table_new(NULL, NULL),
                         .room_bytes = proc_room_bytes()};
}

void import_input_clear(ImportInput *input)
{
    hash_index_clear(&input->frames);
    hash_index_clear(&input->stacks);
    hash_index_clear(&input->targets);
    g_hash_table_unref(input->nodes);
}

static bool check_limit(ImportInput *input, gint64 count, int limit, const char *what)
{
    return count <= limit ||
           stream_fail(input->stream, "there are more %s than the limit of %d", what, limit);
}

static char *copy_name(ImportInput *input, Chars name)
{
    input->name_bytes += (gint64)name.length;
    check_limit(input, input->name_bytes, IMPORT_MAX_NAME_BYTES, "bytes of names");
    return g_strndup(name.length ? name.text : "", name.length);
}

const Frame *sink_frame(ImportInput *input, Chars symbol, Chars object, bool inlined)
{
    guint64 key = hash_add_text(hash_add_text(hash_add(0, inlined), symbol), object);
    const Frame *frame = hash_index_find(&input->frames, key);
    if (frame)
        return frame;
    check_limit(input, input->frames.count + 1, IMPORT_MAX_FUNCTIONS, "functions");
    g_autofree char *printed_name = copy_name(input, symbol);
    g_autofree char *path = copy_name(input, object);
    if (stream_has_failed(input->stream))
        return NULL;
    g_autofree char *name = spelling_of_function(printed_name);
    g_autofree char *binary = spelling_of_object(path);
    const Function *function =
        symbols_function(input->symbols, (Function){.object = binary, .name = name});
    frame = symbols_frame(input->symbols, (Frame){.function = function, .inlined = inlined});
    return hash_index_add(&input->frames, key, frame);
}

ImportedProfile *sink_add_profile(ImportInput *input, const char *event)
{
    if (!check_limit(input, input->imported->profiles->len + 1, IMPORT_MAX_EVENTS, "events"))
        return NULL;
    return imported_add_profile(input->imported, event);
}

const CommandProfile *sink_command_profile(ImportInput *input, ImportedProfile *profile,
                                           Chars command)
{
    guint64 key = hash_add_text(hash_add(0, (guintptr)profile), command);
    const CommandProfile *known = hash_index_find(&input->targets, key);
    if (known)
        return known;
    check_limit(input, input->targets.count + 1, IMPORT_MAX_COMMANDS, "commands");
    g_autofree char *name = copy_name(input, command);
    if (stream_has_failed(input->stream))
        return NULL;
    CommandProfile *target = arena_make(input->imported->arena, CommandProfile);
    *target = (CommandProfile){profile, imported_add_command(input->imported, profile, name)};
    return hash_index_add(&input->targets, key, target);
}

bool sink_has_room(ImportInput *input, guint depth)
{
    return check_limit(input, depth + 1, IMPORT_MAX_DEPTH, "frames in one stack");
}

static const Stack *find_stack(ImportInput *input, const Frame *const *frames, guint depth)
{
    guint64 key = 0;
    for (guint i = 0; i < depth; i++)
        key = hash_add(key, (guintptr)frames[i]);
    const Stack *stack = hash_index_find(&input->stacks, key);
    if (stack)
        return stack;
    for (guint i = depth; i-- > 0;) {
        stack = symbols_stack(input->symbols, stack, frames[i]);
        g_hash_table_add(input->nodes, (Stack *)stack);
    }
    return hash_index_add(&input->stacks, key, stack);
}

/* Running out of memory would end us by a signal, so a file that will not fit is refused. */
static bool check_room(ImportInput *input)
{
    guint stacks = symbols_stack_count(input->symbols);
    return !((double)stacks * BYTES_FOR_A_STACK > input->room_bytes) ||
           stream_fail(input->stream,
                       "there are more distinct stacks than the %u that fit in the %.0f MB of "
                       "memory that are free",
                       stacks, input->room_bytes / 1e6);
}

bool sink_add_sample(ImportInput *input, const CommandProfile *target, const Frame *const *frames,
                     guint depth, SampledCost cost)
{
    const Frame *unknown = NULL;
    if (depth == 0) {
        unknown = sink_frame(input, (Chars){0}, (Chars){0}, false);
        if (!unknown)
            return false;
        frames = &unknown;
        depth = 1;
    }
    SampledCost *total = &target->profile->total;
    if (cost.samples > MAX_TOTAL - total->samples || cost.weight > MAX_TOTAL - total->weight)
        return stream_fail(input->stream, "the counts are too large to add up");
    total->samples += cost.samples;
    total->weight += cost.weight;
    target->profile->has_stacks |= depth > 1;

    guint before = g_hash_table_size(target->command->stacks);
    profile_add(target->command, find_stack(input, frames, depth), cost);
    input->costs += g_hash_table_size(target->command->stacks) - before;
    return check_limit(input, MAX(input->costs, g_hash_table_size(input->nodes)), IMPORT_MAX_STACKS,
                       "distinct stacks") &&
           check_room(input);
}

WeightUnit weight_unit_of_perf_event(const char *event)
{
    bool is_clock = event && (strstr(event, "cpu-clock") || strstr(event, "task-clock"));
    return is_clock ? WEIGHT_NANOSECONDS : WEIGHT_EVENTS;
}

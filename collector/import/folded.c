/* Folded stacks, as flame graph tools take them: "outer;inner COUNT". */
#include "collector/import/bounds.h"
#include "collector/import/formats.h"
#include "collector/import/pasted.h"

#include <string.h>

/* Some tools sum periods, and the format does not say so. No count of samples is this large. */
enum { MOST_SAMPLES_PER_LINE = 100 * 1000, FEWEST_SUMMED_PERIODS = 100 * 1000 * 1000 };

typedef struct {
    ImportInput *input;
    const CommandProfile *target;
    gint64 lines;
    gint64 lines_with_two_counts;
    bool has_callers; /* a ; before a space is prose */
    const Frame *frames[IMPORT_MAX_DEPTH];
} FoldedStacks;

/* A suffix may mark the kernel, or code that is compiled at run time, inlined or a waker's. */
static const Frame *frame_named(ImportInput *input, Chars name)
{
    const char *object = "";
    const char *mark = name.length > 4 ? name.text + name.length - 4 : "";
    if (strncmp(mark, "_[", 2) == 0 && strchr("kjiw", mark[2]) && mark[3] == ']') {
        object = mark[2] == 'k' ? OBJECT_KERNEL : "";
        name.length -= 4;
    }
    return sink_frame(input, name, CHARS(object), false);
}

static const char *last_word(const char *start, const char *end)
{
    while (end > start && !g_ascii_isspace(end[-1]))
        end--;
    return end;
}

static bool add_stack(FoldedStacks *folded, const char *start, const char *end, gint64 count)
{
    ImportInput *input = folded->input;
    guint depth = 0;
    while (end > start) {
        const char *separator = memrchr(start, ';', end - start);
        const char *name = separator ? separator + 1 : start;
        if (!sink_has_room(input, depth) ||
            !(folded->frames[depth++] = frame_named(input, (Chars){name, end - name})))
            return false;
        end = separator ? separator : start;
    }
    return sink_add_sample(input, folded->target, folded->frames, depth,
                           (SampledCost){count, count});
}

static bool read_line(FoldedStacks *folded, const char *line, size_t length)
{
    const char *start = line + strspn(line, " \t"), *number = last_word(line, line + length);
    guint64 count;
    if (number == line || !g_ascii_string_to_unsigned(number, 10, 0, G_MAXINT64, &count, NULL))
        return stream_reject(folded->input->stream, line, "a stack, a space and a whole number");
    const char *end = number;
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    const char *before = last_word(start, end);
    const char *separator = folded->has_callers ? NULL : memchr(start, ';', end - start);
    folded->has_callers |= separator && !g_ascii_isspace(separator[1]);
    folded->lines++;
    folded->lines_with_two_counts += before > start && before + strspn(before, "0123456789") == end;
    return count == 0 || add_stack(folded, start, end, (gint64)count);
}

static void forget_samples(GHashTable *costs)
{
    GHashTableIter iterator;
    void *cost;
    g_hash_table_iter_init(&iterator, costs);
    while (g_hash_table_iter_next(&iterator, NULL, &cost))
        ((SampledCost *)cost)->samples = 0;
}

static void finish(const FoldedStacks *folded)
{
    ImportedProfile *profile = folded->target->profile;
    if (folded->lines == 0)
        return;
    if (!folded->has_callers)
        import_refuse_labelled_numbers(folded->input->stream);
    if (folded->lines_with_two_counts == folded->lines) {
        stream_fail(folded->input->stream, "every stack has two counts, so this is a comparison");
        stream_hint(folded->input->stream, "Give each side's stacks in a file of its own.");
    }
    if (profile->total.weight < FEWEST_SUMMED_PERIODS ||
        profile->total.weight / folded->lines < MOST_SAMPLES_PER_LINE)
        return;
    profile->unit = WEIGHT_EVENTS;
    profile->total.samples = 0;
    forget_samples(folded->target->command->self);
    forget_samples(folded->target->command->stacks);
    import_warn(folded->input->imported,
                "The counts are too large to be samples, and are taken for "
                "sums of periods. The number of samples is unknown.");
}

static void read_folded(ImportInput *input)
{
    g_autoptr(Arena) arena = arena_new();
    FoldedStacks *folded = arena_make(arena, FoldedStacks);
    folded->input = input;
    folded->target = sink_command_profile(input, sink_add_profile(input, NULL), CHARS(""));
    size_t length;
    for (const char *line; (line = stream_line(input->stream, &length));)
        if (!pasted_is_filler(line))
            read_line(folded, line, length);
    finish(folded);
}

const ImportFormat import_folded = {
    .name = "folded stacks",
    .kind = FORMAT_GENERIC,
    .signature = "^[^;]*+;.*\\s[\\d.]++$|^\\s*+[^\\s\\d#]\\S*+\\s\\d++$",
    .read = read_folded,
};

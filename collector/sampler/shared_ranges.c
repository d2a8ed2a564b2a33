#include "collector/sampler/shared_ranges.h"

#include "collector/process/proc.h"
#include "model/util/list.h"

#include <string.h>

typedef struct {
    guint64 start;
    guint64 end;
} AddressRange;

const GArray *shared_ranges_of(Arena *arena, pid_t pid)
{
    g_autofree char *maps = proc_read("/proc/%d/maps", pid);
    if (!maps)
        return NULL;
    GArray *ranges = arena_array(arena, sizeof(AddressRange));
    g_auto(GStrv) lines = g_strsplit(maps, "\n", -1);
    /* Anonymous shared memory has a path too, such as /dev/zero. */
    for (char **line = lines; *line; line++) {
        char *rest = NULL;
        AddressRange range = {.start = g_ascii_strtoull(*line, &rest, 16)};
        if (!strchr(rest, '/'))
            continue;
        range.end = g_ascii_strtoull(rest + 1, NULL, 16);
        g_array_append_val(ranges, range);
    }
    return ranges;
}

bool shared_ranges_contain(const GArray *ranges, guint64 address)
{
    foreach_item (const AddressRange, range, ranges)
        if (address >= range->start && address < range->end)
            return true;
    return false;
}

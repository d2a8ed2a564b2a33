#include "engine/round/layouts.h"

RoundLayout *round_layout_begin(const Cache *cache, const Install *install, guint32 seed,
                                const cpu_set_t *cpus, GError **error)
{
    RoundLayout *layout = g_new0(RoundLayout, 1);
    g_autofree char *parent = cache_directory(cache, "layouts", error);
    layout->guardian = cache->guardian;
    layout->directory = parent ? guardian_make_directory(cache->guardian, parent, error) : NULL;
    if (layout->directory)
        layout->install = layout_begin(cache, install, seed, layout->directory, cpus, error);
    if (!layout->install)
        g_clear_pointer(&layout, round_layout_free);
    return layout;
}

void round_layout_free(RoundLayout *layout)
{
    if (!layout)
        return;
    layout_free(layout->install);
    if (layout->directory)
        guardian_remove_directory(layout->guardian, layout->directory);
    g_free(layout->directory);
    g_free(layout);
}

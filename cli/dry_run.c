/* What a study would take, told without building or measuring anything. */
#include "cli/invocation.h"

#include "cli/console.h"
#include "cli/progress.h"
#include "collector/server/data/data.h"
#include "collector/server/data/template.h"
#include "engine/local/batches.h"
#include "engine/local/preparation.h"
#include "model/equality.h"
#include "model/replica.h"
#include "model/secrets/concealment.h"
#include "model/util/text.h"

#include <math.h>
#include <stdio.h>

G_GNUC_PRINTF(1, 2) static void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *shown = console_concealed(line);
    g_autofree char *printable = text_printable(shown);
    puts(printable);
}

static const char *counted(Arena *arena, guint count, const char *noun)
{
    return arena_printf(arena, "%u %s%s", count, noun, count == 1 ? "" : "s");
}

static void print_cells(Arena *arena, const Spec *spec)
{
    int width = 0;
    foreach_ptr (const Cell, cell, spec->cells)
        width = MAX(width, (int)strlen(cell->label));
    print_line("%s:", counted(arena, spec->cells->len, "cell"));
    foreach_ptr (const Cell, cell, spec->cells)
        print_line("  %-*s   %s", width, cell->label, cell->workload.label);
}

static char *describe_build(const BuildSpec *build)
{
    GString *text = g_string_new(build->source.label);
    foreach_ptr (const Blob, patch, build->patches) {
        /* A working tree's patch has the source's own label as its name. */
        if (!g_str_equal(patch->name, build->source.label))
            g_string_append_printf(text, " + %s", patch->name);
    }
    if (build->system)
        g_string_append_printf(text, ", with %s", build->system);
    foreach_ptr (const char, argument, build->configure)
        g_string_append_printf(text, " %s", argument);
    foreach_ptr (const char, flag, build->cflags)
        g_string_append_printf(text, " %s", flag);
    return g_string_free(text, FALSE);
}

static bool print_builds(const Cache *cache, Arena *arena, const Spec *spec, guint *to_compile,
                         GError **error)
{
    const GPtrArray *builds = cells_by_build(arena, cells_and_replicas(arena, spec->cells));
    print_line("%s:", counted(arena, builds->len, "build"));
    foreach_ptr (const GPtrArray, build, builds) {
        const Cell *cell = build->pdata[0];
        const BuildPreview *preview = build_preview(cache, arena, &cell->build, error);
        if (!preview)
            return false;
        g_autofree char *description = describe_build(&cell->build);
        print_line("  %s: %s", description,
                   preview->needs_compiling ? "to be compiled"
                   : preview->server        ? "installed"
                                            : "in the cache");
        *to_compile += preview->needs_compiling;
    }
    return true;
}

/* The size of the loaded data in the cache, where each build has its own. */
static gint64 template_bytes(Arena *arena, const Spec *spec)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *builds = cells_by_build(arena, spec->cells);
    gint64 bytes = 0;
    foreach_ptr (const GPtrArray, cells, builds) {
        Install stand_in = {.record.id = arena_printf(arena, "%u", foreach_index(cells))};
        foreach_ptr (const Cell, cell, cells)
            if (g_hash_table_add(seen, template_key(&stand_in, cell)) || spec->separate_data)
                bytes += template_expected_bytes(&cell->workload.data);
    }
    return bytes;
}

static void print_disk(Arena *arena, const Spec *spec)
{
    gint64 copies = 0;
    guint servers = 0;
    bool has_own_data = false;
    const GPtrArray *batches = batches_cut(arena, spec, spec->groups->pdata[0], spec->mode);
    foreach_ptr (const GPtrArray, batch, batches) {
        gint64 bytes = 0;
        foreach_ptr (const Cell, cell, batch) {
            const Workload *workload = &cell->workload;
            gint64 own = data_expected_bytes(template_expected_bytes(&workload->data));
            bytes = spec->mode == MODE_SERIAL ? MAX(bytes, own) : bytes + own;
            has_own_data |= dataset_is_users(&workload->data) || workload->steps->len > 0;
        }
        copies = MAX(copies, bytes);
        servers = MAX(servers, spec->mode == MODE_SERIAL ? 1 : batch->len);
    }
    g_autofree char *kept = g_format_size(template_bytes(arena, spec));
    g_autofree char *passing = g_format_size(copies);
    print_line("Disk: about %s of loaded data in the cache, and %s for %s at a time.", kept,
               passing, counted(arena, servers, "server"));
    if (has_own_data)
        print_line("      Rows that your SQL or commands generate come on top.");
}

static const char *duration(Arena *arena, double seconds)
{
    return arena_keep(arena, text_duration(ceil(seconds)), g_free);
}

static void print_time(Arena *arena, const Spec *spec, guint to_compile)
{
    const Limits *limits = &spec->limits;
    TimeForecast forecast = progress_forecast(spec);
    if (forecast.clock_seconds > 0)
        print_line("Time: about %s by the clock, with %s of measured load%s%s.",
                   duration(arena, forecast.clock_seconds), duration(arena, forecast.load_seconds),
                   limits->rounds > 0
                       ? arena_printf(arena, " in %s",
                                      counted(arena, limits->rounds * spec->groups->len, "round"))
                       : "",
                   limits->precision_pct > 0 ? ", unless it is precise sooner" : "");
    else if (limits->max_seconds > 0)
        print_line("Time: up to %s of load, unless %s longer.",
                   duration(arena, limits->max_seconds * spec->groups->len),
                   limits->min_rounds > 1 ? "the first few rounds take" : "one round takes");
    else
        print_line("Time: %s, each as long as its work takes.",
                   counted(arena, limits->rounds * spec->groups->len, "round"));
    print_line("      %s on top.",
               forecast.clock_seconds > 0
                   ? "Loading the data comes"
                   : "Loading the data and starting the servers of each round come");
    if (to_compile > 0)
        print_line("      So does compiling %s, which takes minutes for each new set of flags.",
                   counted(arena, to_compile, "build"));
}

bool dry_run_print(const Cache *cache, const Spec *spec, GError **error)
{
    g_autoptr(Observations) none = observations_new();
    const Spec *concealed = conceal_copy(none->arena, spec);
    console_hide_secrets(spec);
    if (!preparation_new(cache, spec, none, error))
        return false;
    if (spec->title)
        print_line("%s", spec->title);
    print_cells(none->arena, concealed);
    guint to_compile = 0;
    if (!print_builds(cache, none->arena, spec, &to_compile, error))
        return false;
    if (spec->review) {
        print_line("Each side is compiled once more, to count. The workloads come from a search.");
        return true;
    }
    print_disk(none->arena, spec);
    print_time(none->arena, spec, to_compile);
    return true;
}

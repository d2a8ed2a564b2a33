/* The stacks in pprof's format: a protocol buffer, compressed with gzip. */
#include "model/findings/single_run.h"
#include "model/study.h"
#include "model/util/text.h"
#include "reports/documents/wording.h"
#include "reports/writers/stacks.h"
#include "reports/writers/writers.h"

#include "pprof.pb-c.h"

#include <zlib.h>

typedef struct {
    Arena *arena;
    GPtrArray *samples;
    GPtrArray *locations;
    GPtrArray *functions;
    GPtrArray *strings;
    GHashTable *string_numbers;
    GHashTable *location_ids; /* by CostRow */
    bool one_sided;
} PprofBuilder;

static void *keep_copy(Arena *arena, const void *object, size_t size)
{
    return arena_keep(arena, g_memdup2(object, size), g_free);
}

static gint64 string_number(PprofBuilder *builder, const char *text)
{
    char *printable = arena_keep(builder->arena, text_printable(text ? text : ""), g_free);
    if (!g_hash_table_contains(builder->string_numbers, printable)) {
        g_hash_table_insert(builder->string_numbers, printable,
                            GUINT_TO_POINTER(builder->strings->len));
        g_ptr_array_add(builder->strings, printable);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(builder->string_numbers, printable));
}

/* Each function has one location, with the same id. */
static guint location_id(PprofBuilder *builder, const CostRow *row)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->location_ids, row));
    if (id)
        return id;
    id = builder->locations->len + 1;
    g_hash_table_insert(builder->location_ids, (CostRow *)row, GUINT_TO_POINTER(id));

    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = id;
    function.name = string_number(builder, row->name);
    function.file = string_number(builder, row->file ? row->file : row->object);
    g_ptr_array_add(builder->functions, keep_copy(builder->arena, &function, sizeof function));

    Pprof__Line line = PPROF__LINE__INIT;
    line.function = id;
    Pprof__Line *lines[] = {keep_copy(builder->arena, &line, sizeof line)};
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = id;
    location.n_lines = 1;
    location.lines = keep_copy(builder->arena, lines, sizeof lines);
    g_ptr_array_add(builder->locations, keep_copy(builder->arena, &location, sizeof location));
    return id;
}

static void add_sample(void *data, const GPtrArray *frames, gint64 base_ps, gint64 new_ps)
{
    PprofBuilder *builder = data;
    int64_t values[] = {base_ps, new_ps, new_ps - base_ps};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_values = builder->one_sided ? 1 : G_N_ELEMENTS(values);
    sample.values = keep_copy(builder->arena, builder->one_sided ? &new_ps : values,
                              sample.n_values * sizeof *values);
    sample.n_locations = frames->len;
    sample.locations = arena_make_n(builder->arena, uint64_t, frames->len);
    foreach_ptr (const CostRow, frame, frames)
        sample.locations[frames->len - 1 - foreach_index(frame)] = location_id(builder, frame);
    g_ptr_array_add(builder->samples, keep_copy(builder->arena, &sample, sizeof sample));
}

static Pprof__Quantity *quantity(PprofBuilder *builder, const char *name, const char *unit)
{
    Pprof__Quantity made = PPROF__QUANTITY__INIT;
    made.name = string_number(builder, name);
    made.unit = string_number(builder, unit);
    return keep_copy(builder->arena, &made, sizeof made);
}

/* If some cost is not a time, the unit is left general, and the profile's comments explain it. */
static const char *unit_of(const Findings *findings)
{
    foreach_ptr (const Comparison, comparison, findings->comparisons)
        if (comparison_of_stacks(comparison)->labels.cost_unit)
            return "millionths";
    return "ps";
}

static Pprof__Quantity *sole_quantity(PprofBuilder *builder, const SingleRunProfile *profile)
{
    if (!profile || profile->unit == WEIGHT_SAMPLES)
        return quantity(builder, "samples", "count");
    if (profile->unit == WEIGHT_SHARES)
        return quantity(builder, "share", "count");
    return quantity(builder, profile->event ? profile->event : "weight",
                    profile->unit == WEIGHT_NANOSECONDS ? "nanoseconds" : "count");
}

static GArray *comments(PprofBuilder *builder, const Findings *findings)
{
    GArray *numbers = arena_array(builder->arena, sizeof(int64_t));
    const SingleRunProfile *sole = stacks_sole_profile(findings);
    if (sole) {
        g_autofree char *text =
            g_strdup_printf("lost samples: %" G_GINT64_FORMAT, sole->lost_samples);
        g_array_append_vals(numbers, &(int64_t){string_number(builder, text)}, 1);
    }
    foreach_ptr (const Comparison, listed, findings->comparisons) {
        const Comparison *comparison = comparison_of_stacks(listed);
        const DataQuality *quality = &comparison->quality;
        const char *what =
            comparison->labels.cost_unit
                ? wording_measure(builder->arena, comparison, wording_unit(comparison))
                : arena_printf(builder->arena, "CPU time per %s", comparison->labels.per);
        g_autofree char *text = g_strdup_printf(
            "%s; lost samples: %" G_GINT64_FORMAT ", failed transactions: %" G_GINT64_FORMAT
            ", discarded rounds: %d",
            what, quality->lost_samples, quality->failed_transactions, quality->discarded_rounds);
        int64_t number = string_number(builder, text);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

static void append_gzipped(GString *out, const Pprof__Profile *profile)
{
    enum { WINDOW_WITH_GZIP_HEADER = 15 + 16, MEMORY_LEVEL = 8 };
    g_autofree uint8_t *packed = g_malloc(pprof__profile__get_packed_size(profile));
    z_stream stream = {.next_in = packed, .avail_in = pprof__profile__pack(profile, packed)};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("zlib is out of memory");
    size_t start = out->len;
    stream.avail_out = deflateBound(&stream, stream.avail_in);
    g_string_set_size(out, start + stream.avail_out);
    stream.next_out = (Bytef *)out->str + start;
    deflate(&stream, Z_FINISH);
    g_string_truncate(out, start + stream.total_out);
    deflateEnd(&stream);
}

void pprof_write(GString *out, const Findings *findings)
{
    g_autoptr(Arena) arena = arena_new();
    PprofBuilder builder = {.arena = arena,
                            .samples = arena_list(arena),
                            .locations = arena_list(arena),
                            .functions = arena_list(arena),
                            .strings = arena_list(arena),
                            .string_numbers = arena_table(arena, g_str_hash, g_str_equal, NULL),
                            .location_ids = arena_table(arena, NULL, NULL, NULL),
                            .one_sided = findings->study->sole_profile != NULL};
    string_number(&builder, "");
    static const char *const sides[] = {"base", "new", "change"};
    Pprof__Quantity *quantities[G_N_ELEMENTS(sides)];
    size_t count = builder.one_sided ? 1 : G_N_ELEMENTS(sides);
    for (size_t i = 0; i < count; i++)
        quantities[i] = builder.one_sided ? sole_quantity(&builder, stacks_sole_profile(findings))
                                          : quantity(&builder, sides[i], unit_of(findings));
    const GArray *remarks = comments(&builder, findings);
    stacks_visit(arena, findings, add_sample, &builder);

    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_quantities = count;
    profile.quantities = quantities;
    profile.default_quantity = quantities[count - 1]->name;
    profile.n_samples = builder.samples->len;
    profile.samples = (Pprof__Sample **)builder.samples->pdata;
    profile.n_locations = builder.locations->len;
    profile.locations = (Pprof__Location **)builder.locations->pdata;
    profile.n_functions = builder.functions->len;
    profile.functions = (Pprof__Function **)builder.functions->pdata;
    profile.n_strings = builder.strings->len;
    profile.strings = (char **)builder.strings->pdata;
    profile.n_comments = remarks->len;
    profile.comments = (int64_t *)remarks->data;
    append_gzipped(out, &profile);
}

#include "tests/store/fixtures.h"

#include <math.h>
#include <string.h>

static void text(GString *out, const char *string)
{
    assert_non_null(string);
    g_autofree char *escaped = g_strescape(string, NULL);
    g_string_append_printf(out, "\"%s\" ", escaped);
}

static void maybe_text(GString *out, const char *string)
{
    if (string)
        text(out, string);
    else
        g_string_append(out, "NULL ");
}

static void numbers(GString *out, size_t count, const double values[])
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(out, "%a ", isnan(values[i]) ? NAN : values[i]);
}

static void list(GString *out, const GPtrArray *items, void (*describe)(GString *, const void *))
{
    g_string_append(out, "[");
    for (guint i = 0; i < items->len; i++)
        describe(out, items->pdata[i]);
    g_string_append(out, "]\n");
}

static void text_item(GString *out, const void *item)
{
    text(out, item);
}

static void pairs(GString *out, const Dict *all)
{
    for (guint i = 0; i < all->count; i++) {
        text(out, all->items[i].name);
        text(out, all->items[i].value);
    }
    g_string_append(out, ";\n");
}

static void blob(GString *out, const void *item)
{
    const Blob *file = item;
    if (!file) {
        maybe_text(out, NULL);
        return;
    }
    text(out, file->name);
    for (size_t i = 0; i <= file->size; i++)
        g_string_append_printf(out, "%02x", (guchar)file->data[i]);
}

static void script(GString *out, const void *item)
{
    const ScriptSpec *spec = item;
    maybe_text(out, spec->builtin);
    blob(out, spec->file);
    g_string_append_printf(out, "@%d ", spec->weight);
}

static void init_file(GString *out, const void *item)
{
    const InitFile *init = item;
    text(out, init->path);
    text(out, init->digest);
    blob(out, init->content);
}

static void workload(GString *out, const Workload *load)
{
    const Dataset *data = &load->data;
    const double values[] = {data->pgbench_tables,
                             data->scale,
                             data->fillfactor,
                             data->partitions,
                             data->partition_method,
                             load->protocol,
                             load->clients,
                             load->threads,
                             load->reconnect,
                             load->rate,
                             load->latency_limit_ms,
                             load->max_tries,
                             (double)load->transactions,
                             load->idle_connections,
                             load->age_seconds};
    numbers(out, G_N_ELEMENTS(values), values);
    text(out, load->label);
    maybe_text(out, data->command);
    list(out, data->init, init_file);
    list(out, load->scripts, script);
    list(out, load->background, script);
    maybe_text(out, load->command);
    maybe_text(out, load->directory);
    pairs(out, load->variables);
}

static void source(GString *out, const Source *one)
{
    if (!one) {
        maybe_text(out, NULL);
        return;
    }
    text(out, source_kind_names[one->kind]);
    text(out, one->label);
    text(out, one->path);
    maybe_text(out, one->commit);
}

static void replica(GString *out, const Replica *one)
{
    g_string_append_printf(out, "%s %d %d ", replica_kind_names[one->kind], one->clients,
                           one->is_followed);
    pairs(out, one->settings);
    source(out, one->source);
    list(out, one->patches, blob);
    pairs(out, one->subscription);
    list(out, one->reads, script);
}

static void cell(GString *out, const void *item)
{
    const Cell *one = item;
    g_string_append_printf(out, "cell %u %s %s ", one->index, transport_names[one->transport],
                           authentication_names[one->authentication]);
    text(out, one->label);
    source(out, &one->build.source);
    replica(out, &one->replica);
    list(out, one->build.patches, blob);
    list(out, one->build.cflags, text_item);
    list(out, one->build.configure, text_item);
    list(out, one->build.extensions, text_item);
    maybe_text(out, one->build.system);
    g_string_append(out, one->build.server_only ? "server only " : "");
    list(out, one->initdb, text_item);
    pairs(out, one->settings);
    pairs(out, one->environment);
    workload(out, &one->workload);
    maybe_text(out, one->data_dir);
    maybe_text(out, one->wal_dir);
    pairs(out, one->levels);
}

static void group(GString *out, const void *item)
{
    assert_true(((const GPtrArray *)item)->len > 0);
    list(out, item, cell);
}

char *describe_spec(const Spec *spec)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%" G_GINT64_FORMAT " %s %s ", spec->id, spec->study->name,
                           mode_names[spec->mode]);
    const double values[] = {spec->limits.rounds,
                             spec->limits.min_rounds,
                             spec->limits.rounds_before_precision,
                             spec->counting,
                             spec->layouts,
                             spec->start,
                             spec->rounds_stretch,
                             spec->limits.precision_pct,
                             spec->limits.max_seconds,
                             spec->round_seconds,
                             spec->margin_pct,
                             spec->gate_pct,
                             spec->extended,
                             spec->separate_data,
                             spec->allow_different_work};
    numbers(out, G_N_ELEMENTS(values), values);
    text(out, spec->command_line);
    maybe_text(out, spec->title);
    maybe_text(out, spec->metric);
    list(out, spec->cells, cell);
    list(out, spec->groups, group);
    maybe_text(out, spec->server_cpus);
    maybe_text(out, spec->client_cpus);
    list(out, spec->notes, text_item);
    return g_string_free(out, FALSE);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void table(GString *out, GHashTable *entries,
                  void (*describe)(GString *, const void *, const void *))
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter iter;
    void *key, *value;
    g_hash_table_iter_init(&iter, entries);
    while (g_hash_table_iter_next(&iter, &key, &value)) {
        GString *line = g_string_new(NULL);
        describe(line, key, value);
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    g_ptr_array_sort(lines, by_text);
    list(out, lines, text_item);
}

static void value_entry(GString *out, const void *metric, const void *value)
{
    text(out, metric);
    numbers(out, 1, value);
}

static void series_entry(GString *out, const void *metric, const void *value)
{
    const GArray *series = value;
    text(out, metric);
    numbers(out, series->len, (const double *)series->data);
}

static void self_entry(GString *out, const void *key, const void *value)
{
    const Function *function = key;
    const SampledCost *cost = value;
    text(out, function->object);
    maybe_text(out, function->file);
    text(out, function->name);
    maybe_text(out, function->image);
    g_string_append_printf(out, "%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, cost->samples,
                           cost->weight);
}

static void stack_entry(GString *out, const void *key, const void *value)
{
    for (const Stack *stack = key; stack; stack = stack->caller) {
        self_entry(out, stack->frame->function, value);
        g_string_append_printf(out, ":%d:%d < ", stack->frame->line, stack->frame->inlined);
    }
}

static void profile(GString *out, const void *item)
{
    const Profile *one = item;
    text(out, one->role);
    table(out, one->self, self_entry);
    table(out, one->stacks, stack_entry);
}

static void span(GString *out, const void *item)
{
    const Span *one = item;
    g_string_append_printf(out, "step %d ", one->step);
    table(out, one->values, value_entry);
    table(out, one->series, series_entry);
    list(out, one->profiles, profile);
}

static void run(GString *out, const void *item)
{
    const CellRun *one = item;
    g_string_append_printf(out, "run %u ", one->cell);
    text(out, one->build->id);
    if (one->build->commit) {
        text(out, one->build->commit->hash);
        text(out, one->build->commit->subject);
        text(out, one->build->commit->date);
    }
    pairs(out, one->build->facts);
    pairs(out, one->facts);
    pairs(out, one->plans);
    list(out, one->spans, span);
}

static void excerpt(GString *out, const void *item)
{
    const Excerpt *one = item;
    text(out, one->build);
    text(out, one->file);
    text(out, one->function);
    g_string_append_printf(out, "%d ", one->first_line);
    text(out, one->text);
}

static void hunk(GString *out, const void *item)
{
    const Hunk *one = item;
    text(out, one->from_build);
    text(out, one->to_build);
    text(out, one->file);
    maybe_text(out, one->function);
    text(out, one->text);
}

char *describe_round(const Round *round)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%d %" G_GINT64_FORMAT " ", round->number, round->machine->key);
    pairs(out, round->machine->facts);
    text(out, round->started);
    maybe_text(out, round->discarded);
    pairs(out, round->facts);
    list(out, round->runs, run);
    list(out, round->excerpts, excerpt);
    list(out, round->hunks, hunk);
    return g_string_free(out, FALSE);
}

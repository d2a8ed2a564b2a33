#include "model/secrets/concealment.h"

#include "model/experiment.h"
#include "model/observed/names.h"
#include "model/secrets/rewriter.h"
#include "model/secrets/secrets.h"
#include "model/secrets/source_paths.h"
#include "model/tracking.h"

#include <string.h>

#define VARIABLE "TPSDIFF_SECRET_%u"

static char *number_secrets(const Rewriter *rewriter, const char *name, const char *text)
{
    return secrets_hide_numbered(rewriter->context, name, text);
}

static char *hide_secrets(const Rewriter *rewriter, const char *name, const char *text)
{
    return secrets_hide(rewriter->context, name, text);
}

static char *restore_secrets(const Rewriter *rewriter, const char *name G_GNUC_UNUSED,
                             const char *text)
{
    return secrets_restore(rewriter->context, text);
}

/* Levels are numbered too, since two that differ only in a secret must stay apart. */
static void conceal_in_cell(Rewriter *numbering, Rewriter *hiding, Cell *cell)
{
    rewrite_cell(numbering, cell);
    cell->levels = rewrite_dict(numbering, cell->levels);
    cell->label = rewrite_text(hiding, NULL, cell->label);
    cell->workload.label = rewrite_text(hiding, NULL, cell->workload.label);
    foreach_ptr (InitFile, file, cell->workload.data.init)
        file->content = file->piped ? NULL : file->content;
}

/* A secret may appear before the text that shows it to be one, so all are found first. */
void conceal_prepare(const Spec *spec)
{
    g_autoptr(Arena) scratch = arena_new();
    Rewriter numbering = rewriter_new(scratch, number_secrets, spec);
    foreach_ptr (const Cell, cell, spec->cells) {
        Cell copy = *cell;
        rewrite_cell(&numbering, &copy);
    }
}

Cell conceal_cell(const Spec *spec, const Cell *cell)
{
    Rewriter finding = rewriter_new(spec->arena, number_secrets, spec);
    Rewriter numbering = rewriter_new(spec->arena, number_secrets, spec);
    Rewriter hiding = rewriter_new(spec->arena, hide_secrets, spec);
    Cell copy = *cell;
    rewrite_cell(&finding, &copy);
    copy = *cell;
    conceal_in_cell(&numbering, &hiding, &copy);
    return copy;
}

static const Experiment *concealed_experiment(Rewriter *numbering, Rewriter *hiding,
                                              const Experiment *experiment)
{
    Experiment *copy = experiment_new(hiding->arena);
    copy->description = rewrite_text(hiding, NULL, experiment->description);
    foreach_ptr (const Factor, original, experiment->factors) {
        Factor *factor = arena_make(hiding->arena, Factor);
        *factor = *original;
        factor->levels = rewrite_texts(numbering, factor->name, factor->levels);
        g_ptr_array_add(copy->factors, factor);
    }
    return copy;
}

static const TrackingSpec *concealed_tracking(Rewriter *hiding, const TrackingSpec *tracking)
{
    TrackingSpec *copy = arena_make(hiding->arena, TrackingSpec);
    *copy = *tracking;
    copy->segments = arena_list(hiding->arena);
    foreach_ptr (const HistorySegment, original, tracking->segments) {
        HistorySegment *segment = arena_make(hiding->arena, HistorySegment);
        *segment = *original;
        segment->conditions = rewrite_dict(hiding, segment->conditions);
        g_ptr_array_add(copy->segments, segment);
    }
    return copy;
}

/* Works word by word, since quoting changes how a secret is spelled. */
static const char *concealed_command_line(Rewriter *hiding, const char *line)
{
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!line || !g_shell_parse_argv(line, &count, &words, NULL))
        return rewrite_text(hiding, NULL, line);
    char *concealed = secrets_hide_in_words(hiding->context, (const char *const *)words, count);
    arena_keep(hiding->arena, concealed, g_free);
    return strstr(concealed, "***") ? concealed : line;
}

/* `target` is `spec`, or a shallow copy with cells of its own. */
static void conceal_all(Arena *arena, const Spec *spec, Spec *target)
{
    conceal_prepare(spec);
    Rewriter numbering = rewriter_new(arena, number_secrets, spec);
    Rewriter hiding = rewriter_new(arena, hide_secrets, spec);
    if (target->experiment)
        target->experiment = concealed_experiment(&numbering, &hiding, target->experiment);
    foreach_ptr (Cell, cell, target->cells)
        conceal_in_cell(&numbering, &hiding, cell);
    if (target->tracking)
        target->tracking = concealed_tracking(&hiding, target->tracking);
    target->command_line = concealed_command_line(&hiding, target->command_line);
    target->title = rewrite_text(&hiding, NULL, target->title);
    target->notes = rewrite_texts(&hiding, NULL, target->notes);
}

/* Older releases stored every untracked file in the working tree's patch, even private ones. */
static void drop_stray_files(Arena *arena, GPtrArray *patches)
{
    const Blob *patch = patches->len > 0 ? patches->pdata[0] : NULL;
    if (!patch || !g_str_equal(patch->name, WORKING_TREE))
        return;
    g_autoptr(GString) kept = source_paths_filter_patch(patch->data, patch->size);
    patches->pdata[0] = blob_new(arena, patch->name, kept->str, kept->len);
}

void conceal_spec(Spec *spec)
{
    conceal_all(spec->arena, spec, spec);
    foreach_ptr (Cell, cell, spec->cells)
        drop_stray_files(spec->arena, cell->build.patches);
}

const Spec *conceal_copy(Arena *arena, const Spec *spec)
{
    Spec *copy = arena_make(arena, Spec);
    *copy = *spec;
    copy->arena = arena;
    copy->cells = arena_list(arena);
    foreach_ptr (const Cell, cell, spec->cells)
        spec_add_cell_like(copy, cell);
    conceal_all(arena, spec, copy);
    return copy;
}

static void conceal_facts(const Spec *spec, Dict *facts)
{
    for (guint i = 0; facts && i < facts->count; i++) {
        DictEntry *fact = &facts->items[i];
        g_autofree char *value = fact->value ? secrets_hide(spec, fact->name, fact->value) : NULL;
        if (g_strcmp0(value, fact->value) != 0)
            fact->value = arena_string(facts->arena, value);
    }
}

static Dict *concealed_plans(const Spec *spec, Arena *arena, const Dict *plans)
{
    Dict *concealed = dict_new(arena);
    for (guint i = 0; i < plans->count; i++) {
        DictEntry plan = plans->items[i];
        g_autofree char *statement = secrets_hide(spec, NULL, plan.name);
        g_autofree char *text = plan.value ? secrets_hide(spec, NULL, plan.value) : NULL;
        dict_set(concealed, statement, text);
    }
    return concealed;
}

/* A statement's totals have its text in their names. */
static void conceal_value_names(const Spec *spec, Span *span)
{
    g_autoptr(GList) names = g_hash_table_get_keys(span->values);
    for (const GList *item = names; item; item = item->next) {
        const char *name = item->data;
        g_autofree char *concealed = strchr(name, ' ') ? secrets_hide(spec, NULL, name) : NULL;
        if (!concealed || g_str_equal(concealed, name))
            continue;
        span_add(span, concealed, span_value(span, name));
        g_hash_table_remove(span->values, name);
    }
}

/* A program that fails may print anything that it was given. */
static const char *concealed_output(const Spec *spec, Arena *arena, const char *text)
{
    g_autofree char *partly = secrets_hide(spec, NULL, text);
    return arena_keep(arena, secrets_hide_inherited(partly), g_free);
}

void conceal_round(const Spec *spec, Round *round)
{
    const char *detail = dict_get(round->facts, FACT_FAILURE_DETAIL);
    if (detail)
        dict_set(round->facts, FACT_FAILURE_DETAIL, concealed_output(spec, round->arena, detail));
    if (round->discarded)
        round->discarded = concealed_output(spec, round->arena, round->discarded);
    conceal_facts(spec, round->facts);
    foreach_ptr (CellRun, run, round->runs) {
        conceal_facts(spec, run->facts);
        conceal_facts(spec, run->build ? run->build->facts : NULL);
        run->plans = concealed_plans(spec, round->arena, run->plans);
        foreach_ptr (Span, span, run->spans)
            conceal_value_names(spec, span);
    }
    foreach_ptr (Hunk, hunk, round->hunks)
        if (!source_path_is_code(hunk->file))
            hunk->text = "";
}

typedef struct {
    const char *mark;
    GString *line; /* the first line that has the mark */
} MarkSearch;

static char *look_for_mark(const Rewriter *rewriter, const char *name, const char *text)
{
    const MarkSearch *search = rewriter->context;
    const char *start = strstr(text, search->mark);
    if (start && search->line->len == 0) {
        while (start > text && start[-1] != '\n')
            start--;
        g_string_printf(search->line, "%s%s%.*s", name ? name : "", name ? "=" : "",
                        (int)strcspn(start, "\n"), start);
    }
    return g_strdup(text);
}

/*
 * The first line that would be run with the mark in it, or "". Of a tracked branch only the current
 * segment is still run, and its commits are all run like its reference.
 */
static char *first_use(const Spec *spec, const char *mark)
{
    g_autoptr(Arena) scratch = arena_new();
    MarkSearch search = {mark, g_string_new(NULL)};
    Rewriter searching = rewriter_new(scratch, look_for_mark, &search);
    for (guint i = 0; i < (spec->tracking ? 1 : spec->cells->len); i++) {
        Cell copy = spec->tracking ? *tracking_current_segment(spec->tracking)->reference
                                   : *list_at(const Cell, spec->cells, i);
        rewrite_cell(&searching, &copy);
    }
    return g_string_free(search.line, FALSE);
}

bool conceal_read_secrets(const Spec *spec, GError **error)
{
    g_autoptr(GString) wanted = g_string_new(NULL);
    foreach_ptr (Secret, secret, spec->secrets) {
        g_autofree char *variable = g_strdup_printf(VARIABLE, foreach_index(secret) + 1);
        g_autofree char *mark = secret_mark(foreach_index(secret));
        g_autofree char *use = first_use(spec, mark);
        const char *value = arena_string(spec->arena, g_getenv(variable));
        g_unsetenv(variable);
        if (value && secret_matches(spec, secret, value))
            secret->value = value;
        else if (*use)
            g_string_append_printf(
                wanted, "%s%s %s. It stands for %s in: %s", wanted->len > 0 ? "\n" : "", variable,
                value ? "is not what the run began with" : "is not set", mark, use);
    }
    if (wanted->len == 0)
        return true;
    fail_usage(error, "more rounds need secrets that the result does not hold");
    with_detail(error, "%s", wanted->str);
    return with_hint(error, "Set each in the environment, spelled as it was in that place.");
}

GStrv conceal_export_secrets(const Spec *spec)
{
    g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
    foreach_ptr (const Secret, secret, spec->secrets) {
        const char *value = secret->value;
        g_autofree char *entry =
            value ? g_strdup_printf(VARIABLE "=%s", foreach_index(secret) + 1, value) : NULL;
        if (entry)
            g_strv_builder_add(entries, entry);
    }
    return g_strv_builder_end(entries);
}

void conceal_undo(Spec *spec)
{
    Rewriter restoring = rewriter_new(spec->arena, restore_secrets, spec);
    foreach_ptr (Cell, cell, spec->cells)
        rewrite_cell(&restoring, cell);
}

/* The sentences of a matrix's report. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/matrix/matrix.h"
#include "reports/documents/wording.h"

#include <math.h>

enum { MOST_SENTENCES = 4 };
enum { MOST_CAUSES = 6, SUBJECT_CAUSES = 3, SHORT_UNSAMPLED = 20, PAGE_UNSAMPLED = 500 };

static const char *in_panel(Arena *arena, const Matrix *matrix, const Contrast *effect)
{
    return matrix->panels->len > 1 ? arena_printf(arena, " for %s", effect->panel->label) : "";
}

/* "B against A, in 15 comparisons: 2 slower, 13 undecided." */
static const char *verdicts_sentence(Arena *arena, const Matrix *matrix, const GridFactor *factor)
{
    guint verdicts[VERDICT_FASTER + 1] = {0};
    guint count = 0;
    const Contrast *last = NULL;
    foreach_ptr (const Contrast, pair, matrix->pairs) {
        if (pair->factor != factor)
            continue;
        verdicts[pair->verdict]++;
        count++;
        last = pair;
    }
    if (!last)
        return NULL;
    const char *subject = factor->levels->len == 2
                              ? arena_printf(arena, "%s against %s", last->new, last->base)
                              : arena_printf(arena, "By %s", factor->name);
    return arena_printf(arena, "%s, in %s: %s.", subject, figure_count(arena, count, "comparison"),
                        verdict_counts(arena, verdicts));
}

static const char *leader_sentence(Arena *arena, const Matrix *matrix)
{
    const Contrast *leader = matrix->leader;
    if (!leader)
        return matrix->effects->len > 0 ? "No factor is shown to matter on average." : NULL;
    const char *effect =
        arena_printf(arena, "%s gives %s%s", contrast_sides(arena, leader),
                     contrast_change(arena, leader), in_panel(arena, matrix, leader));
    if (matrix->leader_is_clear)
        return arena_printf(arena, "The factor that matters most is %s: %s.",
                            document_code(arena, leader->factor->name), effect);
    return arena_printf(
        arena, "No one factor is shown to matter most. The largest clear effect: %s.", effect);
}

/* Beside the verdicts on a subject, the table of effects can have the figures. */
static const char *brief_leader_sentence(Arena *arena, const Matrix *matrix)
{
    return matrix->leader && matrix->leader_is_clear
               ? arena_printf(arena, "The factor that matters most is %s.",
                              document_code(arena, matrix->leader->factor->name))
               : NULL;
}

static double size_of(const Contrast *contrast)
{
    return fabs(log1p(contrast->metric.change.pct.value / 100));
}

static const char *interaction_sentence(Arena *arena, const Matrix *matrix)
{
    const Contrast *largest = NULL;
    foreach_ptr (const Contrast, effect, matrix->effects)
        if (effect->kind == CONTRAST_INTERACTION && contrast_is_shown(effect) &&
            (!largest || size_of(effect) > size_of(largest)))
            largest = effect;
    if (!largest)
        return NULL;
    return arena_printf(arena, "Factors interact: %s%s.", largest->new,
                        in_panel(arena, matrix, largest));
}

/* The largest significant change by this factor, or between steps if it is NULL. */
static const Contrast *largest_pair(const Matrix *matrix, const GridFactor *factor)
{
    const Contrast *first = NULL;
    foreach_ptr (const Contrast, pair, matrix->pairs)
        if (pair->factor == factor && contrast_is_shown(pair) &&
            (!first || pair->rank < first->rank))
            first = pair;
    return first;
}

static const char *change_at(Arena *arena, const Contrast *pair, const GridFactor *factor)
{
    return arena_printf(arena, "%s with %s=%s", figure_ratio(arena, pair->metric.change.pct),
                        factor->name,
                        list_at(const char, factor->levels, grid_level(factor, pair->position)));
}

static void append_dependence(GString *text, Arena *arena, const Matrix *matrix,
                              const Contrast *pair)
{
    foreach_ptr (const GridFactor, factor, matrix->factors) {
        const Contrast *other = pair->unlike[foreach_index(factor)];
        if (!other)
            continue;
        bool is_first = pair->position < other->position;
        wording_printf(text, " ", "It depends on %s: %s, and %s.",
                       document_code(arena, factor->name),
                       change_at(arena, is_first ? pair : other, factor),
                       change_at(arena, is_first ? other : pair, factor));
    }
}

static const char *pair_sentence(Arena *arena, const Matrix *matrix, const Contrast *pair)
{
    return arena_printf(arena, "%s: %s, %s.", pair_label(arena, matrix, pair),
                        contrast_verdict(arena, pair), contrast_change(arena, pair));
}

static const char *dependence_sentence(Arena *arena, const Matrix *matrix, const Contrast *pair)
{
    GPtrArray *names = arena_list(arena);
    foreach_ptr (const GridFactor, factor, matrix->factors)
        if (pair->unlike[foreach_index(factor)])
            g_ptr_array_add(names, (char *)factor->name);
    return names->len > 0
               ? arena_printf(arena, "The change depends on %s.", wording_names(arena, names))
               : NULL;
}

static void add_if_any(GPtrArray *sentences, const char *sentence)
{
    if (sentence)
        g_ptr_array_add(sentences, (char *)sentence);
}

/* The build is the subject, since a setting such as fsync would dwarf any patch. */
static const GridFactor *subject_of_lead(const Matrix *matrix)
{
    const GridFactor *sole = sole_compared_factor(matrix);
    return sole ? sole : subject_factor(matrix);
}

/* NULL for a single pair, which follows in full with a lead of its own. */
static const Contrast *pair_of_lead(const Matrix *matrix)
{
    const GridFactor *factor = subject_of_lead(matrix);
    if (!factor && matrix->leader)
        factor = matrix->leader->factor;
    return factor && matrix->pairs->len > 1 ? largest_pair(matrix, factor) : NULL;
}

static void tell_of_largest(GPtrArray *sentences, Arena *arena, const Matrix *matrix)
{
    const Contrast *largest = pair_of_lead(matrix);
    if (!largest)
        return;
    add_if_any(sentences, wording_clause(arena, "The largest change is ",
                                         pair_sentence(arena, matrix, largest)));
    if (largest->comparison)
        add_if_any(sentences,
                   sentence_of_cause(arena, largest->comparison, INTERVALS_IN_SENTENCES));
    add_if_any(sentences, dependence_sentence(arena, matrix, largest));
}

static void end_paragraph(Document *document, GString *text)
{
    if (text->len > 0)
        document_add(document, BLOCK_LEAD, IN_BOTH, arena_string(document->arena, text->str));
    g_string_truncate(text, 0);
}

static const char *steps_sentence(Arena *arena, const Matrix *matrix)
{
    const Contrast *first = largest_pair(matrix, NULL);
    return first ? arena_printf(arena, "The steps that differ most are %s.",
                                pair_label(arena, matrix, first))
                 : NULL;
}

static const char *different_work_sentence(Arena *arena, const Matrix *matrix)
{
    guint count = 0;
    foreach_ptr (const Contrast, pair, matrix->pairs)
        count += pair->verdict_withheld;
    return count > 0
               ? arena_printf(arena, "In %s the sides did different work, so there is no verdict.",
                              figure_count(arena, count, "comparison"))
               : NULL;
}

static const char *leaks_sentence(Arena *arena, const Matrix *matrix)
{
    guint count = 0;
    foreach_ptr (const Contrast, pair, matrix->pairs)
        count += pair->comparison && pair->comparison->leak;
    return count > 0 ? arena_printf(arena, "In %s the new side leaks memory.",
                                    figure_count(arena, count, "comparison"))
                     : NULL;
}

void answer_add_lead(Document *document, const Matrix *matrix)
{
    Arena *arena = document->arena;
    g_autoptr(GString) text = g_string_new(NULL);
    if (matrix->failed_cells > 0)
        wording_printf(text, " ", "%u of %s failed.", matrix->failed_cells,
                       figure_count(arena, matrix->cells, "cell"));
    wording_append(text, " ", different_work_sentence(arena, matrix));
    wording_append(text, " ", leaks_sentence(arena, matrix));
    if (matrix->rounds < 2)
        wording_append(text, " ",
                       matrix->rounds == 0 ? "No round was completed."
                                           : "One round cannot tell a change from noise.");
    const GridFactor *subject = subject_of_lead(matrix);
    if (subject)
        wording_append(text, " ", verdicts_sentence(arena, matrix, subject));
    else if (matrix->rounds >= 2)
        wording_append(text, " ", leader_sentence(arena, matrix));
    end_paragraph(document, text);

    GPtrArray *sentences = arena_list(arena);
    tell_of_largest(sentences, arena, matrix);
    if (subject && !sole_compared_factor(matrix) && matrix->rounds >= 2)
        add_if_any(sentences, brief_leader_sentence(arena, matrix));
    add_if_any(sentences, interaction_sentence(arena, matrix));
    add_if_any(sentences, steps_sentence(arena, matrix));
    for (guint i = 0; i < MIN(sentences->len, MOST_SENTENCES); i++)
        wording_append(text, " ", sentences->pdata[i]);
    end_paragraph(document, text);
}

/*
 * Functions and counters are far sharper than the total. Among many pairs, only a patched function
 * counts, and only a counter that a patch moved.
 */
static bool has_cause(const Contrast *pair)
{
    if (!pair->comparison)
        return false;
    const CostRow *function = first_finding(pair->comparison->profile.functions);
    bool counted = comparison_finding(pair->comparison, FAMILY_COUNTER);
    return contrast_is_shown(pair) || pair->verdict_withheld || pair->comparison->leak ||
           pair->comparison->drift.status == DRIFT_SHOWN || (function && function->patched) ||
           (counted && pair->comparison->evidence.patch->len > 0);
}

static int leaks_then_by_rank(const void *first, const void *second)
{
    const Contrast *a = *(const Contrast *const *)first;
    const Contrast *b = *(const Contrast *const *)second;
    int by_leak = (b->comparison->leak != NULL) - (a->comparison->leak != NULL);
    return by_leak != 0 ? by_leak : (int)a->rank - (int)b->rank;
}

/* The same change in another cell, and in the same direction, most likely has the same cause. */
static bool repeats_earlier(const GPtrArray *pairs, guint position)
{
    const Contrast *pair = pairs->pdata[position];
    for (guint i = 0; i < position; i++) {
        const Contrast *earlier = pairs->pdata[i];
        if (earlier->panel == pair->panel && earlier->verdict == pair->verdict &&
            g_str_equal(earlier->new, pair->new))
            return true;
    }
    return false;
}

static void add_cause(Document *document, const Matrix *matrix, const Contrast *pair)
{
    Arena *arena = document->arena;
    const char *story = sentences_lead(arena, pair->comparison, INTERVALS_IN_SENTENCES);
    const char *cause = sentence_of_cause(arena, pair->comparison, INTERVALS_IN_SENTENCES);
    bool is_told = pair == pair_of_lead(matrix) && g_strcmp0(story, cause) == 0;
    g_autoptr(GString) text = g_string_new(is_told ? NULL : story);
    if (pair->factor && pair->factor == subject_factor(matrix))
        append_dependence(text, arena, matrix, pair);
    if (text->len > 0 || !is_told)
        document_printf(document, BLOCK_LEAD, IN_BOTH, "%s%s", pair_sentence(arena, matrix, pair),
                        wording_clause(arena, " ", text->len > 0 ? text->str : NULL));
}

void answer_add_causes(Document *document, const Matrix *matrix)
{
    Arena *arena = document->arena;
    GPtrArray *pairs = arena_list(arena);
    foreach_ptr (Contrast, pair, matrix->pairs)
        if (has_cause(pair))
            g_ptr_array_add(pairs, pair);
    g_ptr_array_sort(pairs, leaks_then_by_rank);

    GPtrArray *chosen = arena_list(arena);
    const GridFactor *subject = subject_factor(matrix);
    bool has_other_factors = subject && !sole_compared_factor(matrix);
    for (guint i = 0; has_other_factors && i < pairs->len && chosen->len < SUBJECT_CAUSES; i++)
        if (list_at(const Contrast, pairs, i)->factor == subject && !repeats_earlier(pairs, i))
            g_ptr_array_add(chosen, pairs->pdata[i]);
    for (guint i = 0, room = chosen->len + MOST_CAUSES; i < pairs->len && chosen->len < room; i++)
        if (!repeats_earlier(pairs, i) && !g_ptr_array_find(chosen, pairs->pdata[i], NULL))
            g_ptr_array_add(chosen, pairs->pdata[i]);
    foreach_ptr (const Contrast, pair, chosen)
        add_cause(document, matrix, pair);
}

void answer_add_unsampled(Document *document, const Matrix *matrix)
{
    static const TableColumn columns[] = {
        {"patched, with no sample", COLUMN_TEXT}, {"file", COLUMN_TEXT}, {0}};
    Arena *arena = document->arena;
    if (matrix->patched->len == 0)
        return;
    Block *summary = document_add(document, BLOCK_PARAGRAPH, IN_BOTH, NULL);
    Table *table = document_add_table(document, IN_BOTH, NULL, columns)->table;
    guint count = 0;
    foreach_item (const PatchedFunction, function, matrix->patched) {
        if (function->sampled || ++count > PAGE_UNSAMPLED)
            continue;
        table_add_row(table, count <= SHORT_UNSAMPLED ? IN_BOTH : IN_PAGE,
                      document_code(arena, function->name))
            ->fields[1] = function->file;
    }
    const char *all = figure_count(arena, matrix->patched->len, "patched function");
    summary->text =
        count == 0
            ? arena_printf(arena, "Of %s, none went without a sample.", all)
            : arena_printf(arena,
                           "Of %s, %u had no sample anywhere. Such code ran too little to "
                           "be measured here, or not at all.%s",
                           all, count,
                           count > SHORT_UNSAMPLED ? " The JSON report lists them all." : "");
}

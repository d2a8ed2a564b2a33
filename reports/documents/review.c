/* A review: its answer, the workloads from the worst to the best, and what was not covered. */
#include "model/findings/review.h"
#include "reports/chart.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"

#include <math.h>
#include <string.h>

/* What a mail has room for. */
#define SHORT_SQL_BYTES 2500
#define SHORT_FUNCTIONS 8
#define SHORT_INCIDENTS 3
/* Between the sides' exponents of growth: 0 for a constant, 1 from linear to quadratic. */
#define LEAST_CHANGE_OF_COMPLEXITY 0.4

static const char *place_of(Arena *arena, const Findings *findings, guint position)
{
    const ReviewWorkload *workload = findings->review->workloads->pdata[position];
    return arena_printf(
        arena, "on the statement at %s%s",
        document_code(arena,
                      list_at(const Comparison, findings->comparisons, position)->labels.workload),
        *workload->grown ? arena_printf(arena, ", with %s", workload->grown) : "");
}

/* The first workload that needs more memory, as a clause; or NULL. */
static const char *memory_clause(Arena *arena, const Findings *findings, bool follows_worst)
{
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        const QuantityResult *peak = comparison_result(comparison, QUANTITY_MEMORY);
        const char *place = follows_worst && foreach_index(comparison) == 0
                                ? "there"
                                : place_of(arena, findings, foreach_index(comparison));
        if (comparison->leak)
            return arena_printf(arena, "the new build leaks memory %s", place);
        if (quantity_result_rose(peak))
            return arena_printf(arena, "the peak of memory changes by %s %s",
                                figure_ratio(arena, peak->change.pct), place);
    }
    return NULL;
}

/* With one workload, its own lead follows at once. */
static const char *cause_in(Arena *arena, const Findings *findings, const Comparison *comparison)
{
    bool is_told = findings->comparisons->len == 1 && !comparison->leak;
    return wording_clause(
        arena, " ", is_told ? NULL : sentence_of_cause(arena, comparison, INTERVALS_IN_TABLES));
}

static const char *worst_case(Arena *arena, const Findings *findings)
{
    const Comparison *worst = findings->comparisons->pdata[0];
    const char *memory = memory_clause(arena, findings, worst->verdict == VERDICT_SLOWER);
    if (worst->verdict != VERDICT_SLOWER)
        return arena_printf(arena, "MORE MEMORY: %s.", memory);
    return arena_printf(arena, "SLOWER: tps changes by %s %s.%s%s",
                        figure_ratio(arena, worst->metric.change.pct), place_of(arena, findings, 0),
                        cause_in(arena, findings, worst),
                        memory && !worst->leak ? arena_printf(arena, " Also, %s.", memory) : "");
}

static const char *answer_sentence(Arena *arena, const Findings *findings)
{
    const ReviewAnswer *answer = findings->review;
    const char *workloads = findings->comparisons->len == 1
                                ? "workload"
                                : figure_count(arena, findings->comparisons->len, "workload");
    if (answer->verdict == VERDICT_SLOWER)
        return worst_case(arena, findings);
    if (findings->gate_obstacle)
        return arena_printf(arena, "UNDECIDED, because %s.", findings->gate_obstacle);
    if (answer->review->same_code)
        return "SAME: the two sources build the same code, line numbers aside.";
    if (answer->verdict == VERDICT_UNDECIDED)
        return arena_printf(arena,
                            "UNDECIDED: no slowdown is shown, but not all is ruled out on the %s "
                            "most likely to have one.",
                            workloads);
    if (answer->verdict == VERDICT_SAME)
        return arena_printf(arena, "SAME: no slowdown on the %s most likely to have one.",
                            workloads);
    guint best = findings->comparisons->len - 1;
    while (list_at(const Comparison, findings->comparisons, best)->verdict != VERDICT_FASTER)
        best--;
    return arena_printf(
        arena, "FASTER: tps changes by %s %s.%s The search found nothing that is slower.",
        figure_ratio(arena,
                     list_at(const Comparison, findings->comparisons, best)->metric.change.pct),
        place_of(arena, findings, best),
        cause_in(arena, findings, findings->comparisons->pdata[best]));
}

static const char *unreached_sentence(Arena *arena, const Review *review)
{
    guint reached = review_count_reached(review);
    return reached > 0 && reached < review->changed->len
               ? arena_printf(arena, " Nothing reached %u of the %u changed functions.",
                              review->changed->len - reached, review->changed->len)
               : "";
}

static const char *coverage_sentence(Arena *arena, const Review *review)
{
    return arena_printf(
        arena, "Of %s, %u %s reached, from the tests' %s. The search tried %s%s.",
        figure_count(arena, review->changed->len, "changed function"), review_count_reached(review),
        review_count_reached(review) == 1 ? "was" : "were",
        figure_count(arena, review->statements, "statement"),
        figure_number(arena, review->tried->len, 0),
        review->is_exhausted ? "" : ", and would try more with a larger --max-time");
}

static void add_sql(Document *document, const char *title, const char *sql)
{
    bool is_short = strlen(sql) <= SHORT_SQL_BYTES;
    document_add_preformatted(document, is_short ? IN_BOTH : IN_PAGE, title, sql)->is_verbatim =
        true;
    if (!is_short)
        document_printf(document, BLOCK_PARAGRAPH, IN_SHORT, "%s has %s, and is on the page.",
                        title, figure_count(document->arena, (gint64)strlen(sql), "byte"));
}

static void add_incidents(Document *document, const Review *review)
{
    foreach_ptr (const ReviewIncident, incident, review->incidents) {
        guint first = document->blocks->len;
        document_printf(document, BLOCK_WARNING, IN_BOTH,
                        "The new build %s on the statement at %s.",
                        incident->crashed ? "crashed" : "ran out of time",
                        document_code(document->arena, incident->origin));
        add_sql(document, "The SQL", incident->sql);
        if (incident->detail)
            document_add_preformatted(document, IN_BOTH, "The server", incident->detail);
        for (guint i = first;
             foreach_index(incident) >= SHORT_INCIDENTS && i < document->blocks->len; i++)
            list_at(Block, document->blocks, i)->shown_in &= IN_PAGE;
    }
}

static const char *growth_sentence(Arena *arena, const ReviewWorkload *workload)
{
    const GPtrArray *curve = workload->curve;
    const GrowthPoint *before = curve->pdata[curve->len - 2];
    const GrowthPoint *last = curve->pdata[curve->len - 1];
    double doublings = log2(last->size / before->size);
    double base = log2(fmax(last->base, 1) / fmax(before->base, 1)) / doublings;
    double new = log2(fmax(last->new, 1) / fmax(before->new, 1)) / doublings;
    return arena_printf(arena,
                        "With twice the %s, base takes %s times the %s and new %s times: %s.",
                        workload->curve_of, figure_number(arena, exp2(base), 1),
                        workload->aim == AIM_MORE_MEMORY ? "memory" : "basic blocks",
                        figure_number(arena, exp2(new), 1),
                        fabs(new - base) >= LEAST_CHANGE_OF_COMPLEXITY ? "a change in complexity"
                                                                       : "they grow alike");
}

static void add_curve(Document *document, const ReviewWorkload *workload)
{
    if (workload->curve->len < 2 || !workload->curve_of)
        return;
    document_add(document, BLOCK_PARAGRAPH, IN_BOTH, growth_sentence(document->arena, workload));
    bool is_memory = workload->aim == AIM_MORE_MEMORY;
    Block *block = document_add_chart(document, "Against size", workload->curve_of,
                                      is_memory ? "kB at the peak" : "thousands of basic blocks");
    block->caption = "Counted on instrumented builds, and not timed.";
    block->chart->shows_zero = true;
    Series *base = chart_add_series(block->chart, "base", SERIES_JOINED);
    Series *new = chart_add_series(block->chart, "new", SERIES_JOINED);
    foreach_ptr (const GrowthPoint, point, workload->curve) {
        series_add_value(base, point->size, point->base / 1000);
        series_add_value(new, point->size, point->new / 1000);
    }
}

static void add_reproducer(Document *document, const ReviewWorkload *workload)
{
    Arena *arena = document->arena;
    document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "This is the statement at %s, %s.",
                    document_code(arena, workload->origin),
                    *workload->grown ? arena_printf(arena, "with %s", workload->grown)
                                     : "at its own size");
    add_curve(document, workload);
    add_sql(document, "init.sql", review_workload_init(workload)->data);
    add_sql(document, "query.sql", review_workload_query(workload)->data);
    document_printf(
        document, BLOCK_PARAGRAPH, IN_BOTH, "To repeat it%s: %s",
        wording_clause(arena, ", in ",
                       workload->directory ? document_code(arena, workload->directory) : NULL),
        document_code(arena,
                      arena_printf(arena,
                                   "createdb reproducer && psql -X -v ON_ERROR_STOP=1 -f init.sql "
                                   "reproducer && pgbench -n -T 10%s -f query.sql reproducer",
                                   workload->cell->workload.protocol == PROTOCOL_PREPARED
                                       ? " -M prepared"
                                       : "")));
}

static void add_workloads(Document *document, const Findings *findings)
{
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        guint position = foreach_index(comparison);
        const ReviewWorkload *workload = findings->review->workloads->pdata[position];
        guint first = document->blocks->len;
        comparisons_add_one(document, comparison, IN_BOTH,
                            comparison_anchor(document->arena, position));
        /* The reproducer goes before the comparison's first section. */
        guint place = first + 1;
        while (place < document->blocks->len &&
               list_at(Block, document->blocks, place)->kind != BLOCK_HEADING)
            place++;
        guint end = document->blocks->len;
        add_reproducer(document, workload);
        for (guint i = end; i < document->blocks->len; i++)
            document_move_last(document, place);
        /* The mail has the worst in full, more memory and a speed-up. Others are in its summary. */
        bool is_mailed = position == 0 || comparison->verdict == VERDICT_FASTER ||
                         (workload->aim == AIM_MORE_MEMORY && comparison_got_worse(comparison));
        for (guint i = first; !is_mailed && i < document->blocks->len; i++)
            list_at(Block, document->blocks, i)->shown_in &= IN_PAGE;
    }
}

static int least_reached_first(const void *first, const void *second)
{
    const ChangedFunction *a = *(const ChangedFunction *const *)first;
    const ChangedFunction *b = *(const ChangedFunction *const *)second;
    return (a->statements > b->statements) - (a->statements < b->statements);
}

static void add_list(Document *document, const char *opening, const GPtrArray *texts)
{
    if (texts->len == 0)
        return;
    document_printf(document, BLOCK_PARAGRAPH, IN_SHORT, "%s: %s.", opening,
                    wording_names(document->arena, texts));
    g_autoptr(GString) lines = g_string_new(NULL);
    foreach_ptr (const char, text, texts)
        wording_append(lines, "\n", text);
    document_add_preformatted(document, IN_PAGE, opening,
                              arena_string(document->arena, lines->str));
}

static void add_coverage(Document *document, const Review *review)
{
    static const TableColumn columns[] = {{"changed function", COLUMN_TEXT},
                                          {"file", COLUMN_TEXT},
                                          {"statements", COLUMN_FIGURE},
                                          {0}};
    Arena *arena = document->arena;
    document_add_heading(document, IN_BOTH, 2, "coverage", "Coverage");
    document_add(document, BLOCK_PARAGRAPH, IN_BOTH, coverage_sentence(arena, review));
    GPtrArray *functions = arena_list(arena);
    g_ptr_array_extend(functions, review->changed, NULL, NULL);
    g_ptr_array_sort(functions, least_reached_first);
    Table *table = document_add_table(document, IN_BOTH, NULL, columns)->table;
    foreach_ptr (const ChangedFunction, function, functions) {
        TableRow *row =
            table_add_row(table, foreach_index(function) < SHORT_FUNCTIONS ? IN_BOTH : IN_PAGE,
                          document_code(arena, function->name));
        row->fields[1] = function->file;
        row->fields[2] = function->statements > 0
                             ? figure_number(arena, (double)function->statements, 0)
                             : "none";
        row->emphasis = function->statements > 0 ? EMPHASIS_NONE : EMPHASIS_STRONG;
    }
    wording_add_omission(document, IN_SHORT, functions->len - MIN(functions->len, SHORT_FUNCTIONS),
                         "more changed function");
    add_list(document, "Changed, but no part of the server or of its modules that were built",
             review->unbuilt);
    add_list(document, "Left out, since they fail on the new build", review->failing);
    add_list(document, "Left out, since their results differ between the runs", review->differing);
}

Document *review_document(const Findings *findings)
{
    Document *document = document_new();
    const Review *review = findings->review->review;
    document->title = arena_printf(document->arena, "Review of %s against %s", review->new->label,
                                   review->base->label);
    document_add_heading(document, IN_PAGE, 1, "summary", document->title);
    document_printf(document, BLOCK_LEAD, IN_BOTH, "%s%s",
                    answer_sentence(document->arena, findings),
                    unreached_sentence(document->arena, review));
    add_incidents(document, review);
    if (review->failing->len > 0)
        document_printf(document, BLOCK_WARNING, IN_BOTH,
                        "The new build alone raises an error in %s of the tests, the first at %s.",
                        figure_count(document->arena, review->failing->len, "statement"),
                        document_code(document->arena, review->failing->pdata[0]));
    if (findings->comparisons->len > 1)
        verdict_add_summary(document, findings->comparisons);
    document_add_each(document, BLOCK_WARNING, IN_PAGE, findings->warnings);
    add_workloads(document, findings);
    if (review->is_replayed && !review->same_code)
        add_coverage(document, review);
    ending_add(document, findings);
    return document;
}

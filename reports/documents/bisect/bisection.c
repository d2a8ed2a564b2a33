/* The document of a bisection: the answer, the measured commits, and each cause's comparison. */
#include "reports/chart.h"
#include "reports/documents/bisect/bisect.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"
#include "reports/figure.h"

#include <math.h>

#define SUBJECT_IN_A_TITLE 90
#define SUBJECT_IN_A_TABLE 34
#define MOST_LISTED 20
#define ENDS_ANCHOR "ends"

static const Estimate no_change = {0, NAN, NAN, NAN};

static const char *title_of(Arena *arena, const Bisection *bisection)
{
    static const char *const words[] = {
        [BISECT_UNDECIDED] = "Undecided", [BISECT_NO_CHANGE] = "No change",
        [BISECT_DRIFT] = "A drift",       [BISECT_RANGE] = "One of several commits",
        [BISECT_FOUND] = "Found",         [BISECT_FUNCTION_ONLY] = "Found, in the signal only"};
    const char *word = words[bisection->status];
    if (bisection->status != BISECT_FOUND && bisection->status != BISECT_FUNCTION_ONLY)
        return arena_printf(arena, "%s: %s..%s", word, document_code(arena, bisection->good.label),
                            document_code(arena, bisection->bad.label));
    if (bisection->status == BISECT_FUNCTION_ONLY &&
        g_str_equal(bisection->signal->kind, "functions"))
        word = "Found, by a function alone";
    const ReportedCommit *culprit = last_commit(&g_array_index(bisection->causes, BisectCause, 0));
    return arena_printf(arena, "%s: %s%s", word, commit_phrase(arena, culprit, SUBJECT_IN_A_TITLE),
                        bisection->causes->len > 1
                            ? arena_printf(arena, ", and %u more", bisection->causes->len - 1)
                            : "");
}

static int by_position(const void *a, const void *b)
{
    return ((const VisitedCommit *)a)->commit.position -
           ((const VisitedCommit *)b)->commit.position;
}

static const GArray *visited_by_position(Arena *arena, const Bisection *bisection)
{
    GArray *visited = arena_array(arena, sizeof(VisitedCommit));
    g_array_append_vals(visited, bisection->visited->data, bisection->visited->len);
    g_array_sort(visited, by_position);
    return visited;
}

/* Which cause ends at this commit, as a position in their list; or -1. */
static int cause_at(const Bisection *bisection, const ReportedCommit *commit)
{
    foreach_item (BisectCause, cause, bisection->causes)
        if (last_commit(cause)->position == commit->position)
            return (int)foreach_index(cause);
    return -1;
}

static const char *anchor_of_commit(Arena *arena, const Bisection *bisection,
                                    const VisitedCommit *visit)
{
    int cause = cause_at(bisection, &visit->commit);
    if (cause >= 0)
        return comparison_anchor(arena, (guint)cause);
    return visit->commit.position == bisection->bad.position ? ENDS_ANCHOR : NULL;
}

static bool is_on_a_branch(const Bisection *bisection, const VisitedCommit *visit)
{
    return visit->reference.position != bisection->good.position;
}

/* A commit that installs the same files as another was not measured, and takes its change. */
static Estimate change_at(const Bisection *bisection, const VisitedCommit *visit)
{
    if (!visit->same_as)
        return visit->change;
    if (g_str_equal(visit->same_as, bisection->good.label))
        return no_change;
    foreach_item (const VisitedCommit, other, bisection->visited)
        if (g_str_equal(visit->same_as, other->commit.label) && !is_on_a_branch(bisection, other))
            return other->change;
    return estimate_unknown();
}

static Emphasis emphasis_of_commit(const Bisection *bisection, const VisitedCommit *visit)
{
    if (cause_at(bisection, &visit->commit) >= 0)
        return EMPHASIS_STRONG;
    return visit->rounds == 0 ? EMPHASIS_MUTED : EMPHASIS_NONE;
}

static const char *why_unmeasured(Arena *arena, const VisitedCommit *visit)
{
    return visit->skipped ? arena_printf(arena, "skipped: %s", visit->skipped)
                          : arena_printf(arena, "installs the same files as %s", visit->same_as);
}

static void add_chart(Document *document, const Bisection *bisection, const GArray *visited)
{
    Arena *arena = document->arena;
    Block *block = document_add_chart(
        document, arena_printf(arena, "The change in %s", signal_phrase(arena, bisection)),
        "commit, oldest first", signal_unit(arena, bisection));
    block->caption = "Each commit is set against the first, with its 95% interval. One that "
                     "installs the same files as another is drawn at that one's level. A dashed "
                     "line marks where the change was found.";
    Chart *chart = block->chart;
    chart->shows_zero = true;
    Series *line = chart_add_series(chart, NULL, SERIES_POINTS);
    Series *branch = NULL;
    chart_add_tick(chart, bisection->good.position, bisection->good.label);
    series_add_point(
        line, (ChartPoint){.x = bisection->good.position,
                           .y = no_change,
                           .tooltip = commit_phrase(arena, &bisection->good, SUBJECT_IN_A_TITLE)});
    foreach_item (const VisitedCommit, visit, visited) {
        if (is_on_a_branch(bisection, visit) && !branch)
            branch = chart_add_series(chart, "a merged branch, against its start", SERIES_POINTS);
        chart_add_tick(chart, visit->commit.position, visit->commit.label);
        if (cause_at(bisection, &visit->commit) >= 0)
            chart_add_marker(
                chart, (ChartMarker){.x = visit->commit.position, .text = visit->commit.label});
        const char *outcome = visit->rounds == 0 ? why_unmeasured(arena, visit)
                                                 : signal_figure(arena, bisection, visit->change);
        series_add_point(
            is_on_a_branch(bisection, visit) ? branch : line,
            (ChartPoint){visit->commit.position, change_at(bisection, visit),
                         emphasis_of_commit(bisection, visit),
                         arena_printf(arena, "%s: %s",
                                      commit_phrase(arena, &visit->commit, SUBJECT_IN_A_TITLE),
                                      outcome),
                         anchor_of_commit(arena, bisection, visit)});
    }
}

static void add_visited(Document *document, const Bisection *bisection, const GArray *visited)
{
    Arena *arena = document->arena;
    const TableColumn columns[] = {
        {arena_printf(arena, "commit, against %s", bisection->good.label), COLUMN_TEXT},
        {"rounds", COLUMN_MINOR_FIGURE},
        {arena_printf(arena, "change %s", signal_unit(arena, bisection)), COLUMN_FIGURE},
        {0}};
    Table *table = document_add_table(document, IN_BOTH, "The steps, oldest first", columns)->table;
    table->plot = PLOT_INTERVALS;
    foreach_item (const VisitedCommit, visit, visited) {
        TableRow *row =
            table_add_row(table, IN_BOTH, commit_phrase(arena, &visit->commit, SUBJECT_IN_A_TABLE));
        row->plotted = change_at(bisection, visit);
        row->anchor = anchor_of_commit(arena, bisection, visit);
        row->emphasis = emphasis_of_commit(bisection, visit);
        if (visit->rounds == 0) {
            Estimate taken = change_at(bisection, visit);
            row->detail = why_unmeasured(arena, visit);
            if (isfinite(taken.half_width))
                row->detail = arena_printf(arena, "%s, so %s", row->detail,
                                           signal_figure(arena, bisection, taken));
            continue;
        }
        row->fields[1] = arena_printf(arena, "%d", visit->rounds);
        row->fields[2] = signal_figure(arena, bisection, visit->change);
        if (is_on_a_branch(bisection, visit))
            row->detail =
                arena_printf(arena, "on a merged branch, against %s", visit->reference.label);
    }
}

static void add_candidates(Document *document, const GArray *candidates)
{
    static const TableColumn columns[] = {{"candidates", COLUMN_TEXT}, {0}};
    Arena *arena = document->arena;
    Table *table = document_add_table(document, IN_BOTH, NULL, columns)->table;
    foreach_item (ReportedCommit, candidate, candidates)
        table_add_row(table, foreach_index(candidate) < MOST_LISTED ? IN_BOTH : IN_PAGE,
                      commit_phrase(arena, candidate, 2 * SUBJECT_IN_A_TABLE - 10));
    if (candidates->len > MOST_LISTED)
        table_add_row(table, IN_SHORT,
                      arena_printf(arena, "and %u more", candidates->len - MOST_LISTED));
}

static void add_search(Document *document, const Bisection *bisection)
{
    Arena *arena = document->arena;
    if (bisection->ends)
        document_add(document, BLOCK_PARAGRAPH, IN_BOTH, method_sentence(arena, bisection));
    if (bisection->ends_differ) {
        const GArray *visited = visited_by_position(arena, bisection);
        add_chart(document, bisection, visited);
        add_visited(document, bisection, visited);
        add_candidates(document, bisection->candidates);
    }
    document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "In all: %s, %s, %s.",
                    figure_count(arena, bisection->builds, "build"),
                    figure_count(arena, bisection->rounds, "round"),
                    wording_losses(arena, &bisection->quality, ", "));
}

/* Below a cause, the comparison of the ends would read as a second cause. */
static void add_ends(Document *document, const Bisection *bisection)
{
    bool has_causes = bisection->causes->len > 0;
    guint position = document->blocks->len;
    comparisons_add_one(document, bisection->ends, has_causes ? IN_PAGE : IN_BOTH, ENDS_ANCHOR);
    Block *heading = document->blocks->pdata[position];
    if (has_causes)
        heading->text = arena_printf(document->arena, "The whole range, on %s", heading->text);
}

/* The cause at the one commit that the title names, to open the lead; or "". */
static const char *why_it_changes(Arena *arena, const Bisection *bisection)
{
    if (bisection->status != BISECT_FOUND || bisection->causes->len != 1)
        return "";
    const Comparison *comparison = g_array_index(bisection->causes, BisectCause, 0).comparison;
    g_autoptr(GString) text = g_string_new(NULL);
    wording_append(text, " ", sentence_of_cause(arena, comparison, INTERVALS_IN_TABLES));
    wording_append(text, " ", unasked_settings_sentence(arena, comparison));
    return text->len > 0 ? arena_printf(arena, "%s ", text->str) : "";
}

Document *bisection_document(const Findings *findings)
{
    const Bisection *bisection = findings->bisection;
    Document *document = document_new();
    Arena *arena = document->arena;
    document->title = title_of(arena, bisection);
    document_add_heading(document, IN_BOTH, 1, "bisect", document->title);
    document_printf(document, BLOCK_LEAD, IN_BOTH, "%s%s", why_it_changes(arena, bisection),
                    bisection_sentence(arena, bisection));
    document_add_each(document, BLOCK_WARNING, IN_PAGE, findings->warnings);
    foreach_item (const BisectCause, cause, bisection->causes)
        if (cause->changes)
            document_add(document, BLOCK_PARAGRAPH, IN_BOTH, changes_sentence(arena, cause));
    add_search(document, bisection);
    foreach_item (BisectCause, cause, bisection->causes)
        comparisons_add_one(document, cause->comparison, IN_BOTH,
                            comparison_anchor(arena, foreach_index(cause)));
    if (bisection->ends)
        add_ends(document, bisection);
    ending_add(document, findings);
    return document;
}

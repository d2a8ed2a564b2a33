/* The document of a tracked branch. It calls a change point a "step". */
#include "reports/documents/bisect/bisect.h"
#include "reports/documents/compare/compare.h"
#include "reports/documents/documents.h"
#include "reports/documents/track/track.h"
#include "reports/documents/wording.h"

#include <math.h>

/* The short answer has the latest rows of each table. */
enum { SHORT_ROWS = 20, PAGE_COMMITS = 200, NAMED_FUNCTIONS = 3, SUBJECT_CHARACTERS = 60 };

static ShownIn where_to_show(guint row, guint rows)
{
    return rows - row <= SHORT_ROWS ? IN_BOTH : IN_PAGE;
}

static void note_earlier_rows(Document *document, guint rows, const char *noun)
{
    if (rows > SHORT_ROWS)
        document_printf(document, BLOCK_PARAGRAPH, IN_SHORT, "The page has %s from before these.",
                        figure_count(document->arena, rows - SHORT_ROWS, noun));
}

static const char *name_commit(Arena *arena, const ReportedCommit *commit)
{
    return arena_printf(arena, "%s %s", document_code(arena, commit->label),
                        wording_statement(arena, commit->subject, SUBJECT_CHARACTERS));
}

static const char *count_findings(Arena *arena, const Trend *trend)
{
    int counts[EMPHASIS_BETTER + 1] = {0};
    foreach_item (ChangePoint, change_point, trend->change_points)
        counts[emphasis_of_change_point(change_point)]++;
    const struct {
        int count;
        const char *noun, *rest;
    } kinds[] = {{counts[EMPHASIS_WORSE], "slowdown", ""},
                 {counts[EMPHASIS_BETTER], "speedup", ""},
                 {counts[EMPHASIS_STRONG], "step", " in functions alone"},
                 {(int)trend->drifts->len, "drift", ""},
                 {(int)trend->creep->len, "function", " with creep"}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].count > 0)
            wording_printf(text, ", ", "%s%s", figure_count(arena, kinds[i].count, kinds[i].noun),
                           kinds[i].rest);
    return text->len > 0 ? arena_string(arena, text->str) : "no step or drift";
}

static const char *summary(Arena *arena, const Trend *trend)
{
    if (trend->points->len == 0)
        return arena_printf(arena, "No commit of %s has been measured.", trend->branch);
    const TrendPoint *first = &g_array_index(trend->points, TrendPoint, 0);
    const TrendPoint *last = first + trend->points->len - 1;
    const char *caveat = isnan(last->level_pct)
                             ? " With so few rounds, a step is found only if a function shows it."
                             : "";
    return arena_printf(
        arena,
        "Found %s in %s of %s, from %.10s to %.10s. The latest, %s, is at %s %s against %s.%s",
        count_findings(arena, trend),
        figure_count(arena, last->commit.position - first->commit.position + 1, "commit"),
        trend->branch, first->commit.date, last->commit.date,
        document_code(arena, last->commit.label), figure_ratio(arena, last->change_pct),
        last->segment->metric->label, document_code(arena, last->segment->reference.label), caveat);
}

static const char *name_cost(Arena *arena, const Trend *trend, const FunctionChange *change)
{
    return arena_printf(arena, "%s %s %s", document_code(arena, change->name),
                        figure_delta(arena, change->delta_us), trend_cost_unit(trend));
}

/* A mail has no room for a step's whole comparison. */
static void append_fresh_rounds(Arena *arena, const Comparison *comparison, GString *text)
{
    const char *levels = figure_result_levels(arena, &comparison->metric);
    g_string_append_printf(text, ", at %s.", levels);
    wording_append(text, " ", plan_sentence(arena, comparison));
    wording_append(text, " ", unasked_settings_sentence(arena, comparison));
}

static const char *step_details(Arena *arena, const Trend *trend, const ChangePoint *point)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const GArray *functions = point->functions;
    for (guint i = 0; i < MIN(functions->len, NAMED_FUNCTIONS); i++)
        wording_append(text, ", ",
                       name_cost(arena, trend, &g_array_index(functions, FunctionChange, i)));
    if (functions->len > NAMED_FUNCTIONS)
        g_string_append_printf(text, " and %u more", functions->len - NAMED_FUNCTIONS);
    if (functions->len > 0)
        g_string_append(text, ". ");
    g_string_append(text, point->confirmed ? "Confirmed by fresh rounds"
                                           : "Not confirmed by fresh rounds");
    if (point->comparison)
        append_fresh_rounds(arena, point->comparison, text);
    else
        g_string_append_c(text, '.');
    if (!point->in_metric)
        g_string_append(text, " Found in functions alone.");
    if (point->candidates->len > 1 && !point->bisection)
        g_string_append(text, " --bisect narrows it.");
    return arena_string(arena, text->str);
}

static const char *name_step(Arena *arena, const ChangePoint *point)
{
    guint count = point->candidates->len;
    if (count <= 1)
        return name_commit(arena, &point->commit);
    const ReportedCommit *last = &g_array_index(point->candidates, ReportedCommit, count - 1);
    return arena_printf(
        arena, "one of %s in %s", figure_count(arena, count, "commit"),
        document_code(arena, arena_printf(arena, "%s..%s", point->before.label, last->label)));
}

static Table *add_changes_table(Document *document, ShownIn shown_in, const char *subject)
{
    const TableColumn columns[] = {
        {subject, COLUMN_TEXT}, {"change", COLUMN_FIGURE}, {"95% interval", COLUMN_FIGURE}, {0}};
    return document_add_table(document, shown_in, NULL, columns)->table;
}

static void set_change(Arena *arena, TableRow *row, const TrendSegment *segment,
                       Estimate change_pct)
{
    row->fields[1] =
        arena_printf(arena, "%s %s", figure_percent(arena, change_pct), segment->metric->label);
    row->fields[2] = figure_bounds(arena, change_pct);
    row->plotted = change_pct;
}

static void add_steps(Document *document, const Trend *trend)
{
    Arena *arena = document->arena;
    const GArray *steps = trend->change_points;
    Table *table = add_changes_table(document, IN_BOTH, "step");
    table->plot = PLOT_INTERVALS;
    table->margin = trend->margin_pct;
    foreach_item (const ChangePoint, point, steps) {
        TableRow *row = table_add_row(table, where_to_show(foreach_index(point), steps->len),
                                      name_step(arena, point));
        set_change(arena, row, point->segment, point->change_pct);
        row->detail = step_details(arena, trend, point);
        row->emphasis = emphasis_of_change_point(point);
        row->anchor = trend_anchor(arena, foreach_index(point));
    }
    note_earlier_rows(document, steps->len, "step");
}

static void add_drifts(Document *document, const Trend *trend)
{
    Arena *arena = document->arena;
    Table *table = add_changes_table(document, IN_BOTH, "drift");
    foreach_item (const Drift, drift, trend->drifts) {
        const char *range = arena_printf(arena, "%s..%s", drift->from.label, drift->to.label);
        TableRow *row =
            table_add_row(table, where_to_show(foreach_index(drift), trend->drifts->len),
                          document_code(arena, range));
        const char *length =
            arena_printf(arena, "over %s",
                         figure_count(arena, drift->to.position - drift->from.position, "commit"));
        if (drift->function.name) {
            row->detail =
                arena_printf(arena, "%s, %s", document_code(arena, drift->function.name), length);
            row->fields[1] =
                arena_printf(arena, "%s %s", figure_delta(arena, drift->function.delta_us),
                             trend_cost_unit(trend));
        } else {
            row->detail = length;
            set_change(arena, row, drift->segment, drift->change_pct);
            row->emphasis = emphasis_of_change(drift->segment, drift->change_pct);
        }
    }
    note_earlier_rows(document, trend->drifts->len, "drift");
}

static void add_creep(Document *document, const Trend *trend)
{
    Arena *arena = document->arena;
    static const TableColumn columns[] = {{"since the reference", COLUMN_TEXT},
                                          {"instructions", COLUMN_FIGURE},
                                          {"moved in", COLUMN_MINOR_FIGURE},
                                          {0}};
    Block *block = document_add_table(document, IN_BOTH, "Creep by function", columns);
    block->caption = "Each function's instructions in a transaction at the latest commit, less "
                     "those at the reference.";
    block->table->plot = PLOT_INTERVALS;
    foreach_item (const FunctionCreep, creep, trend->creep) {
        TableRow *row =
            table_add_row(block->table, foreach_index(creep) < SHORT_ROWS ? IN_BOTH : IN_PAGE,
                          document_code(arena, creep->function.name));
        row->plotted = creep->function.delta_us;
        row->fields[1] = figure_delta(arena, row->plotted);
        row->fields[2] = creep->commits > 0 ? figure_count(arena, creep->commits, "commit") : NULL;
        row->emphasis = emphasis_of_cost(true, row->plotted.value);
    }
    if (trend->creep->len > SHORT_ROWS)
        document_printf(document, BLOCK_PARAGRAPH, IN_SHORT, "The page has %s.",
                        figure_count(arena, trend->creep->len - SHORT_ROWS, "more function"));
}

static void add_segment(Document *document, const TrendSegment *segment,
                        const TrendSegment *earlier, ShownIn shown_in)
{
    Arena *arena = document->arena;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "At %s,", document_code(arena, segment->first.label));
    foreach_item (const ConditionChange, change, segment->changes)
        g_string_append_printf(text, "%s the %s changed from %s to %s",
                               foreach_index(change) > 0 ? ";" : "", change->name,
                               change->before ? change->before : "none",
                               change->after ? change->after : "none");
    g_string_append(text, earlier->rescaled
                              ? ". That commit was measured both ways, and earlier figures are "
                                "shifted to match, with wider intervals."
                              : ". Figures from before are not compared with later ones.");
    document_add(document, BLOCK_NOTE, shown_in, arena_string(arena, text->str));
}

static void note_count(Document *document, BlockKind kind, int count, const char *noun,
                       const char *what)
{
    if (count > 0)
        document_printf(document, kind, IN_BOTH, "%s: %s.", what,
                        figure_count(document->arena, count, noun));
}

static void add_gaps(Document *document, const Trend *trend)
{
    Arena *arena = document->arena;
    static const TableColumn columns[] = {{"skipped", COLUMN_TEXT}, {0}};
    Table *table = document_add_table(document, IN_BOTH, NULL, columns)->table;
    foreach_item (const SkippedCommit, skipped, trend->skipped) {
        ShownIn shown_in = where_to_show(foreach_index(skipped), trend->skipped->len);
        table_add_row(table, shown_in, name_commit(arena, &skipped->commit))->detail =
            skipped->reason;
    }
    note_earlier_rows(document, trend->skipped->len, "skipped commit");
    for (guint i = 1; i < trend->segments->len; i++)
        add_segment(document, trend->segments->pdata[i], trend->segments->pdata[i - 1],
                    where_to_show(i, trend->segments->len));
    note_count(document, BLOCK_NOTE, trend->rewritten, "measured commit",
               "No longer on the branch, and left out");
    note_count(document, BLOCK_NOTE, trend->refuted, "apparent step",
               "Ruled out by fresh rounds, and left out");
    note_count(document, BLOCK_WARNING, trend->waiting, "commit", "Still to be measured");
}

static void add_quality(Document *document, const Trend *trend)
{
    Arena *arena = document->arena;
    const TrendSegment *segment = trend->segments->pdata[trend->segments->len - 1];
    document_printf(document, BLOCK_PARAGRAPH, IN_BOTH, "Measured on %s: %s in %s, with %s.",
                    segment->workload, figure_count(arena, trend->points->len, "point"),
                    figure_count(arena, trend->rounds, "round"),
                    wording_losses(arena, &trend->quality, " and "));
}

static void add_step_section(Document *document, const ChangePoint *point, const char *anchor)
{
    Arena *arena = document->arena;
    guint heading = document->blocks->len;
    if (point->comparison) {
        comparisons_add_one(document, point->comparison, IN_PAGE, anchor);
    } else {
        document_add_heading(document, IN_PAGE, 2, anchor, NULL);
        document_add(
            document, BLOCK_PARAGRAPH, IN_PAGE,
            "It has no rounds of its own. tpsdiff compare on its two ends shows its profile.");
    }
    list_at(Block, document->blocks, heading)->text =
        arena_printf(arena, "Step: %s", name_step(arena, point));
    if (!point->bisection)
        return;
    document_add(document, BLOCK_PARAGRAPH, IN_PAGE, bisection_sentence(arena, point->bisection));
    document_move_last(document, heading + 1);
}

static void add_commits(Document *document, const Trend *trend)
{
    Arena *arena = document->arena;
    guint count = trend->points->len;
    if (count == 0)
        return;
    document_add_heading(document, IN_PAGE, 2, "commits", "Commits, latest first");
    Table *table = add_changes_table(document, IN_PAGE, "commit");
    table->plot = PLOT_INTERVALS;
    table->margin = trend->margin_pct;
    for (guint i = 0; i < MIN(count, PAGE_COMMITS); i++) {
        const TrendPoint *point = &g_array_index(trend->points, TrendPoint, count - 1 - i);
        TableRow *row = table_add_row(table, IN_PAGE, name_commit(arena, &point->commit));
        set_change(arena, row, point->segment, point->change_pct);
    }
    if (count > PAGE_COMMITS)
        document_add(document, BLOCK_PARAGRAPH, IN_PAGE, "JSON and CSV have the earlier ones too.");
}

Document *trend_document(const Findings *findings)
{
    const Trend *trend = findings->trend;
    Document *document = document_new();
    Arena *arena = document->arena;
    document->title = arena_printf(arena, "History of %s", trend->branch);
    document_add_heading(document, IN_PAGE, 1, "history", document->title);
    document_add(document, BLOCK_LEAD, IN_BOTH, summary(arena, trend));
    document_add_each(document, BLOCK_WARNING, IN_PAGE, findings->warnings);
    trend_add_charts(document, trend);
    add_steps(document, trend);
    add_drifts(document, trend);
    add_creep(document, trend);
    add_gaps(document, trend);
    add_quality(document, trend);
    foreach_item (ChangePoint, change_point, trend->change_points)
        add_step_section(document, change_point, trend_anchor(arena, foreach_index(change_point)));
    add_commits(document, trend);
    ending_add(document, findings);
    return document;
}

/* The order of a comparison's parts, and the document of a result that is a list of comparisons. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"

#include <math.h>

typedef void ComparisonSection(Document *document, const Comparison *comparison);

static void add_flame(Document *document, const Comparison *comparison)
{
    if (comparison->profile.functions->len > 0 &&
        (comparison->profile.on_cpu.top_down || comparison->profile.off_cpu.top_down))
        document_add(document, BLOCK_FLAME, IN_PAGE, NULL)->profile = comparison;
}

static void add_counts(Document *document, const Comparison *comparison)
{
    if (!comparison->counts || comparison_is_counted(comparison))
        return;
    breakdowns_add_functions(document, comparison->counts);
    add_flame(document, comparison->counts);
}

static void add_live(Document *document, const Comparison *comparison)
{
    if (!comparison->live)
        return;
    breakdowns_add_functions(document, comparison->live);
    add_flame(document, comparison->live);
}

static const struct {
    const char *anchor;
    const char *heading;
    ComparisonSection *parts[3];
} sections[] = {
    {"functions", "Functions", {breakdowns_add_functions}},
    {"flame", "Flame graph", {add_flame}},
    {"counts", "Instructions and calls", {add_counts}},
    {"live", "Under live load", {add_live}},
    {"breakdown", "Breakdown", {breakdowns_add_others, evidence_add_counters}},
    {"memory", "Memory", {memory_add_tables}},
    {"age", "Age and phases", {age_add_evidence}},
    {"evidence", "Evidence", {charts_add, evidence_add_latencies}},
    {"plans", "Plans", {evidence_add_plans}},
    {"patch", "Patch", {evidence_add_patch}},
    {"setup", "Set-up and quality", {evidence_add_setup, evidence_add_quality}},
};

static void add_sections(Document *document, const Comparison *comparison, int level,
                         const char *anchor)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        guint heading = document_begin_section(document, level, anchor, sections[i].anchor,
                                               sections[i].heading);
        for (ComparisonSection *const *part = sections[i].parts; *part; part++)
            (*part)(document, comparison);
        document_end_section(document, heading);
    }
}

static void add_answer(Document *document, const Comparison *comparison)
{
    document_add(document, BLOCK_BANNER, IN_BOTH, NULL)->banner =
        verdict_banner(document->arena, comparison);
    const char *sentences = sentences_explain(document->arena, comparison);
    if (sentences)
        document_add(document, BLOCK_LEAD, IN_BOTH, sentences);
    age_add_drift(document, comparison);
}

static const char *title_of(Arena *arena, const Comparison *comparison)
{
    return arena_printf(arena, "%s: %s", wording_workload(arena, comparison),
                        wording_sides(arena, comparison));
}

/* The short answer opens with the verdict, and says at its end what was compared. */
static void add_single(Document *document, const Findings *findings)
{
    const Comparison *comparison = findings->comparisons->pdata[0];
    document->title = title_of(document->arena, comparison);
    document_add_heading(document, IN_PAGE, 1, "c1", document->title);
    add_answer(document, comparison);
    document_add_each(document, BLOCK_WARNING, IN_PAGE, findings->warnings);
    budget_add(document, comparison);
    live_add_summary(document, comparison);
    add_sections(document, comparison, 2, "c1");
    document_printf(document, BLOCK_PARAGRAPH, IN_SHORT, "Compared on %s.", document->title);
}

typedef enum { NEWS_NONE, NEWS_FUNCTION, NEWS_SPEED_UP, NEWS_SLOWDOWN, NEWS_LEAK } News;

static News news_of(const Comparison *comparison)
{
    if (comparison->leak)
        return NEWS_LEAK;
    if (comparison->verdict == VERDICT_SLOWER)
        return NEWS_SLOWDOWN;
    if (comparison->verdict == VERDICT_FASTER)
        return NEWS_SPEED_UP;
    return leading_function(comparison) ? NEWS_FUNCTION : NEWS_NONE;
}

/* By the kind of news, and then by the size of the change. */
static bool matters_more(const Comparison *a, const Comparison *b)
{
    int by_kind = (int)news_of(a) - (int)(b ? news_of(b) : NEWS_NONE);
    if (!b || by_kind != 0)
        return by_kind > 0;
    return fabs(log1p(a->metric.change.pct.value / 100)) >
           fabs(log1p(b->metric.change.pct.value / 100));
}

static void add_lead_of_several(Document *document, const GPtrArray *comparisons)
{
    Arena *arena = document->arena;
    guint counts[VERDICT_FASTER + 1] = {0};
    const Comparison *chief = NULL;
    bool sides_vary = false;
    foreach_ptr (const Comparison, comparison, comparisons) {
        counts[comparison->verdict]++;
        chief = matters_more(comparison, chief) ? comparison : chief;
        sides_vary |= !have_same_sides(comparison, comparisons->pdata[0]);
    }
    document_printf(document, BLOCK_LEAD, IN_BOTH, "%s: %s.", document->title,
                    verdict_counts(arena, counts));
    const char *cause = chief ? sentence_of_cause(arena, chief, INTERVALS_IN_TABLES) : NULL;
    static const char *const openings[] = {[NEWS_FUNCTION] = "There is a finding",
                                           [NEWS_SPEED_UP] = "The best is",
                                           [NEWS_SLOWDOWN] = "The worst is",
                                           [NEWS_LEAK] = "The worst is"};
    if (cause)
        document_printf(document, BLOCK_LEAD, IN_BOTH, "%s on %s. %s", openings[news_of(chief)],
                        sides_vary ? title_of(arena, chief) : wording_workload(arena, chief),
                        cause);
}

static void add_several(Document *document, const Findings *findings)
{
    Arena *arena = document->arena;
    const GPtrArray *comparisons = findings->comparisons;
    document->title = figure_count(arena, comparisons->len, "comparison");
    document_add_heading(document, IN_PAGE, 1, "summary", document->title);
    if (comparisons->len > 0) {
        add_lead_of_several(document, comparisons);
        verdict_add_summary(document, comparisons);
    } else {
        document_add(document, BLOCK_PARAGRAPH, IN_BOTH, "Nothing was compared.");
    }
    document_add_each(document, BLOCK_WARNING, IN_PAGE, findings->warnings);

    foreach_ptr (const Comparison, comparison, comparisons)
        comparisons_add_one(document, comparison, IN_BOTH,
                            comparison_anchor(arena, foreach_index(comparison)));
}

const char *comparison_anchor(Arena *arena, guint position)
{
    return arena_printf(arena, "c%u", position + 1);
}

void comparisons_add_one(Document *document, const Comparison *comparison, ShownIn shown_in,
                         const char *anchor)
{
    guint first = document->blocks->len;
    document_add_heading(document, IN_BOTH, 2, anchor, title_of(document->arena, comparison));
    add_answer(document, comparison);
    budget_add(document, comparison);
    live_add_summary(document, comparison);
    add_sections(document, comparison, 3, anchor);
    for (guint i = first; i < document->blocks->len; i++)
        list_at(Block, document->blocks, i)->shown_in &= shown_in;
}

Document *comparisons_document(const Findings *findings)
{
    Document *document = document_new();
    if (findings->comparisons->len == 1)
        add_single(document, findings);
    else
        add_several(document, findings);
    ending_add(document, findings);
    return document;
}

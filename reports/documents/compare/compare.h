/*
 * What a document says about one Comparison. Other studies embed one with comparisons_add_one,
 * comparison_anchor and sentences_explain. Strings belong to the given arena, or the document's.
 */
#pragma once

#include "reports/document.h"
#include "reports/figure.h"

/* One comparison in full, under a heading of the second level. */
void comparisons_add_one(Document *document, const Comparison *comparison, ShownIn shown_in,
                         const char *anchor);

/* The anchor of a document's comparison, by its position from 0. */
const char *comparison_anchor(Arena *arena, guint position);

/* Where the intervals of a sentence's figures are. What no table shows always has its own. */
typedef enum { INTERVALS_IN_SENTENCES, INTERVALS_IN_TABLES } IntervalsAre;

/* The cause of the verdict and at most three more sentences, each from a finding; or NULL. */
const char *sentences_lead(Arena *arena, const Comparison *comparison, IntervalsAre where);
const char *sentences_explain(Arena *arena, const Comparison *comparison); /* above its tables */

/* The cause alone, for the lead of a study; NULL if no finding names one. */
const char *sentence_of_cause(Arena *arena, const Comparison *comparison, IntervalsAre where);

/* The plans that changed, and the settings that differ though nobody asked for that; or NULL. */
const char *plan_sentence(Arena *arena, const Comparison *comparison);
const char *unasked_settings_sentence(Arena *arena, const Comparison *comparison);

/* verdict.c */
VerdictBanner verdict_banner(Arena *arena, const Comparison *comparison);
void verdict_add_summary(Document *document, const GPtrArray *comparisons); /* a row for each */

/* "2 slower, 13 undecided", from a count for each Verdict. */
const char *verdict_counts(Arena *arena, const guint counts[]);

/* cost_sentences.c: a sentence for each kind of cost, or NULL if no finding supports one. */
const char *function_sentence(Arena *arena, const Comparison *comparison, const CostRow *row,
                              IntervalsAre where);
const char *diffuse_change_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where);
const char *kernel_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where);
const char *move_sentence(Arena *arena, const Comparison *comparison);
const char *wait_sentence(Arena *arena, const Comparison *comparison, IntervalsAre where);

/* The largest finding that went the way of the verdict; or NULL. */
const CostRow *first_finding_with_verdict(const Comparison *comparison, const GPtrArray *rows);

/* The finding to name, by preference a PostgreSQL function with its library time; or NULL. */
const CostRow *leading_function(const Comparison *comparison);

/* cost_table.c: a table with each CostRow's two levels, its change and its part of the tps. */
typedef struct {
    const Comparison *comparison;
    Block *block;
    Table *table;
    DisplayUnit unit;
} CostTable;

/* `subject` heads the first column. */
CostTable cost_table_new(Document *document, const Comparison *comparison, const char *title,
                         const char *subject, DisplayUnit unit);
TableRow *cost_table_add_row(const CostTable *costs, ShownIn shown_in, const char *label,
                             const CostRow *cost);
void cost_table_add_function(const CostTable *costs, ShownIn shown_in, const CostRow *cost);
void cost_table_add_leading(const CostTable *costs); /* and one row for all the others */
void cost_table_add_rest(const CostTable *costs, const GPtrArray *rows, guint from);

/* budget.c: the leading functions and the rest of the budget, drawn as a waterfall. */
void budget_add(Document *document, const Comparison *comparison);

/* counts.c. Its phrases take a counted row, and are NULL if it is, or does not tell. */
const char *counts_detail(Arena *arena, const CostRow *row); /* "8 calls of 76 instructions" */
const char *counts_line(Arena *arena, const CostRow *row);   /* "most at line 12, i++;" */
/* Whether a function of this comparison, timed or counted, is called more often or got dearer. */
const char *calls_sentence(Arena *arena, const Comparison *comparison, const CostRow *function);
const char *no_counted_function_sentence(Arena *arena, const Comparison *counts);
void counts_add_table(Document *document, const Comparison *counts, ShownIn shown_in);
void counts_add_beside_time(Document *document, const Comparison *timed);

/* breakdowns.c: the time by function, and then by wait, caller, subsystem, role and so on. */
void breakdowns_add_functions(Document *document, const Comparison *comparison);
void breakdowns_add_others(Document *document, const Comparison *comparison);

/* age.c: how the servers settled, a writer's phases, and how the change drifts. */
const char *drift_sentence(Arena *arena, const Comparison *comparison); /* or NULL */
void age_add_drift(Document *document, const Comparison *comparison);   /* if it is a finding */
void age_add_evidence(Document *document, const Comparison *comparison);

/* memory.c: its sentences are NULL if no finding supports them. */
const char *leak_sentence(Arena *arena, const Comparison *comparison);
const char *peak_sentence(Arena *arena, const Comparison *comparison);
void memory_add_tables(Document *document, const Comparison *comparison);

/* charts.c and evidence.c: what lets a reader check the answer. */
void charts_add(Document *document, const Comparison *comparison);
void evidence_add_counters(Document *document, const Comparison *comparison);
void evidence_add_latencies(Document *document, const Comparison *comparison);
void evidence_add_plans(Document *document, const Comparison *comparison);
void evidence_add_patch(Document *document, const Comparison *comparison);
void evidence_add_setup(Document *document, const Comparison *comparison);
void evidence_add_quality(Document *document, const Comparison *comparison);

/* live.c */
const char *live_sentence(Arena *arena, const Comparison *comparison);
void live_add_summary(Document *document, const Comparison *comparison);

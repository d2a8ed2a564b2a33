/* Phrases and choices that several reports share. Strings belong to the arena that is passed. */
#pragma once

#include "reports/document.h"
#include "reports/figure.h"

/* Appends the item, after the separator unless it is the first. A NULL item is left out. */
void wording_append(GString *list, const char *separator, const char *item);
void wording_printf(GString *list, const char *separator, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The sentences as one paragraph. */
const char *wording_sentences(Arena *arena, const GPtrArray *sentences);

/* "first, second", where either may be "". */
const char *wording_join_labels(Arena *arena, const char *first, const char *second);

const char *wording_rose_or_fell(double delta);

/* "slowdown" and "speedup"; for a metric that is no speed, "rise" and "fall". */
const char *wording_worsening(const Quantity *metric, bool worse);

/* "1,200,000 transactions" */
const char *wording_age(Arena *arena, const Comparison *comparison, double transactions);

/* `opening` followed by `rest`, or "" if `rest` is NULL. */
const char *wording_clause(Arena *arena, const char *opening, const char *rest);

/* "HEAD + a.patch against HEAD" */
const char *wording_sides(Arena *arena, const Comparison *comparison);
bool have_same_sides(const Comparison *a, const Comparison *b);

/* "select-only, clients=8" */
const char *wording_workload(Arena *arena, const Comparison *comparison);

/* The unit for the functions' costs: a unit of time, unless the comparison has a cost_unit. */
DisplayUnit wording_unit(const Comparison *comparison);

/* "CPU time", "Share" or "Cost"; and "CPU time by subsystem". */
const char *wording_cost(const Comparison *comparison);
const char *wording_cost_by(Arena *arena, const Comparison *comparison, const char *subject);

/* "us per transaction" or "% of the profile" */
const char *wording_measure(Arena *arena, const Comparison *comparison, DisplayUnit unit);

/* "us/tx" */
const char *wording_cost_unit(Arena *arena, const Comparison *comparison, DisplayUnit unit);

/* "new, patched, WAL writer", or NULL. */
const char *wording_marks(Arena *arena, const CostRow *row);

/* "brk" as code, or "page faults". */
const char *wording_kernel_entry(Arena *arena, const CostRow *row);

/* "LockBuffer 61%, GetSnapshotData 14%", or NULL if they name only the row itself. */
const char *wording_shares(Arena *arena, const CostRow *row, const GArray *shares,
                           bool in_sentence);

/* The nearest callers on the row's first path, "a <- b <- c", or NULL. */
const char *wording_path(Arena *arena, const CostRow *row);

/* "a, b and 3 more" */
const char *wording_names(Arena *arena, const GPtrArray *names);

/* A statement or other foreign text as one line of code, cut short if it is long. */
const char *wording_statement(Arena *arena, const char *statement, int most_characters);

Emphasis emphasis_of_cost(bool significant, double delta);
Emphasis emphasis_of_verdict(Verdict verdict);

/* Lists have their findings first, so this is the first row, or NULL if that is no finding. */
const CostRow *first_finding(const GPtrArray *rows);

/* The first finding among the client's functions, or NULL. */
const CostRow *first_finding_of_client(const Comparison *comparison);

/* The callees in which a row's change lies, for a sentence; NULL unless they hold most of it. */
const char *wording_inside(Arena *arena, const CostRow *row);

/* The first plan that changed, or NULL. */
const PlanPair *changed_plan(const Comparison *comparison);

/* Whether a change is large enough beside the largest finding to be in the short answer. */
bool worth_a_mention(const Comparison *comparison, double delta_us);

/* Whether it is a finding that no sentence on memory has told already. */
bool counter_is_news(const Comparison *comparison, const QuantityResult *row);

/* Whether a counter's change is large enough beside the metric's to be in the short answer. */
bool counter_worth_a_mention(const Comparison *comparison, const QuantityResult *row);

/* "The JSON report has 3 more plans.", unless the count is 0. */
void wording_add_omission(Document *document, ShownIn shown_in, guint count, const char *noun);

/* "0 lost samples, 0 failed transactions", then `last_separator`, then "0 discarded rounds". */
const char *wording_losses(Arena *arena, const DataQuality *quality, const char *last_separator);

#include "analyzer/studies/review/answer.h"

#include "analyzer/studies/compare/groups.h"
#include "model/findings/review.h"

#include <math.h>

static double slowdown_pct(const Comparison *comparison)
{
    double pct = comparison->metric.change.pct.value;
    if (isnan(pct))
        return 0;
    return comparison->metric.quantity->higher_is_better ? -pct : pct;
}

static int worst_first(const void *first, const void *second)
{
    const Comparison *a = *(const Comparison *const *)first;
    const Comparison *b = *(const Comparison *const *)second;
    if (comparison_got_worse(a) != comparison_got_worse(b))
        return comparison_got_worse(a) ? -1 : 1;
    return (slowdown_pct(a) < slowdown_pct(b)) - (slowdown_pct(a) > slowdown_pct(b));
}

/* Why it cannot be said that nothing got worse, to follow "because"; or NULL. */
static const char *obstacle_of(const Review *review)
{
    if (!review->is_replayed)
        return "the search was stopped";
    if (review->incidents->len > 0)
        return "the new build crashed or hung";
    if (review->failing->len > 0)
        return "tests fail on the new build";
    if (review->same_code)
        return NULL;
    if (review_count_reached(review) == 0)
        return "no statement reached the change";
    return review->workloads->len == 0 ? "no workload that reaches the change could be made" : NULL;
}

static Verdict verdict_of(const Findings *findings)
{
    bool is_open = findings->gate_obstacle != NULL;
    bool any_faster = false;
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        if (comparison_got_worse(comparison))
            return VERDICT_SLOWER;
        is_open |= comparison->verdict == VERDICT_UNDECIDED;
        any_faster |= comparison->verdict == VERDICT_FASTER;
    }
    if (is_open)
        return VERDICT_UNDECIDED;
    return any_faster ? VERDICT_FASTER : VERDICT_SAME;
}

static void note_failures(const RoundIndex *index, Findings *findings)
{
    foreach_ptr (const Cell, cell, index->spec->cells) {
        const Round *failure = index->cells[cell->index].last_failure;
        if (!failure)
            continue;
        findings_warn(findings, "%s could not be measured on %s: %s.", cell->workload.label,
                      cell->label, failure->discarded);
        findings->gate_obstacle = "a build failed on a workload";
    }
}

void review_find(const Spec *spec, const Observations *observations, Findings *findings,
                 Remarks *remarks)
{
    const Review *review = spec->review;
    g_autoptr(Arena) scratch = arena_new();
    RoundIndex *index = round_index_of(scratch, spec, observations);
    GHashTable *workloads = arena_table(scratch, NULL, NULL, NULL);
    foreach_ptr (const GPtrArray, group, spec->groups)
        foreach_ptr (ReviewWorkload, workload, review->workloads) {
            guint position = findings->comparisons->len;
            if (workload->cell == group->pdata[0])
                group_compare(index, group, group_is_unfinished(index, foreach_index(group)),
                              findings, remarks);
            for (; position < findings->comparisons->len; position++)
                g_hash_table_insert(workloads, findings->comparisons->pdata[position], workload);
        }
    g_ptr_array_sort(findings->comparisons, worst_first);

    ReviewAnswer *answer = arena_make(findings->arena, ReviewAnswer);
    *answer = (ReviewAnswer){.review = review, .workloads = arena_list(findings->arena)};
    findings->gate_obstacle = obstacle_of(review);
    note_failures(index, findings);
    foreach_ptr (Comparison, comparison, findings->comparisons) {
        g_ptr_array_add(answer->workloads, g_hash_table_lookup(workloads, comparison));
        if (comparison_got_worse(comparison) && comparison->verdict != VERDICT_SLOWER)
            comparison->gate_obstacle = "the new build needs more memory";
    }
    findings->same_code = review->same_code;
    answer->verdict = verdict_of(findings);
    findings->review = answer;
}

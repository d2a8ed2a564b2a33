/* What a comparison of groups found: each cell against the first of its group. */
#include "analyzer/comparison.h"
#include "analyzer/studies/compare/groups.h"

/* Only as much as tells this comparison from the Spec's others. The caller frees it. */
static char *short_label(const Spec *spec, const GPtrArray *group, const Cell *new)
{
    const Cell *base = group->pdata[0];
    GString *label = g_string_new(spec->groups->len > 1 ? base->workload.label : "");
    for (guint i = 0; i < base->levels->count; i++) {
        DictEntry level = base->levels->items[i];
        if (g_strcmp0(level.value, dict_get(new->levels, level.name)) == 0)
            g_string_append_printf(label, " %s=%s", level.name, level.value);
    }
    if (group->len > 2)
        g_string_append_printf(label, "%s%s", label->len > 0 ? " on " : "", new->label);
    return g_strchug(g_string_free(label, FALSE));
}

/* A patch that was sampled on either server is one that the workload says something about. */
static void share_coverage(const GPtrArray *comparisons, guint first)
{
    bool unsampled = true;
    for (guint i = first; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        unsampled &= comparison->evidence.patch_unsampled &&
                     (!comparison->live || comparison->live->evidence.patch_unsampled);
    }
    for (guint i = first; i < comparisons->len; i++)
        list_at(Comparison, comparisons, i)->evidence.patch_unsampled &= unsampled;
}

void group_compare(RoundIndex *index, const GPtrArray *group, bool unfinished, Findings *findings,
                   Remarks *remarks)
{
    const Cell *base = group->pdata[0];
    for (guint i = 1; i < group->len; i++) {
        const Cell *new = group->pdata[i];
        g_autofree char *label = short_label(index->spec, group, new);
        g_autoptr(GPtrArray) pairings =
            pair_rounds_pairings(round_index_pair(index, base, new, NULL));
        guint first = findings->comparisons->len;
        foreach_ptr (Pairing, pairing, pairings) {
            if (unfinished)
                pairing_mark_unfinished(pairing);
            const char *server =
                pairings->len > 1 ? cell_part_label(findings->arena, new, pairing->part) : "";
            g_autofree char *whole = g_strjoin(*label && *server ? ", " : "", label, server, NULL);
            comparison_find(pairing, whole, findings, remarks);
        }
        share_coverage(findings->comparisons, first);
        g_autoptr(Pairing) backlog =
            round_index_pairing(index, base, PART_BACKLOG, new, PART_BACKLOG);
        if (cells_share_part(base, new, PART_BACKLOG) && pairing_has_nothing_to_apply(backlog))
            findings_note(findings, "The %s had nothing to apply under %s, which writes nothing.",
                          cell_server_name(new, PART_BACKLOG), new->workload.label);
    }
}

void groups_find(const Spec *spec, const Observations *observations, Findings *findings,
                 Remarks *remarks)
{
    g_autoptr(Arena) scratch = arena_new();
    RoundIndex *index = round_index_of(scratch, spec, observations);
    foreach_ptr (const GPtrArray, group, spec->groups) {
        bool unfinished = group_is_unfinished(index, foreach_index(group));
        group_compare(index, group, unfinished, findings, remarks);
    }
}

/* The "bisect" key. */
#include "model/findings/bisection.h"
#include "reports/document.h"
#include "reports/documents/bisect/bisect.h"
#include "reports/writers/json/json.h"

static json_t *signal_json(const BisectSignal *signal)
{
    if (!signal)
        return json_null();
    return json_object_of(
        {"kind", json_string(signal->kind)}, {"names", json_texts(signal->names)},
        {"unit", json_string(signal->unit)}, {"self_only", json_boolean(signal->self_only)},
        {"change", json_figure(signal->change.value)}, {"ci", json_interval(signal->change)});
}

static json_t *ends_json(const Comparison *ends)
{
    if (!ends)
        return json_null();
    Estimate pct = ends->metric.change.pct;
    return json_object_of({"verdict", json_string(verdict_names[ends->verdict])},
                          {"metric", json_string(ends->metric.quantity->name)},
                          {"rounds", json_integer(ends->method.rounds)},
                          {"change_pct", json_figure(pct.value)}, {"ci_pct", json_interval(pct)});
}

static json_t *visited_json(const VisitedCommit *visit)
{
    return json_object_of(
        {"commit", json_text(visit->commit.hash)}, {"subject", json_text(visit->commit.subject)},
        {"reference", json_text(visit->reference.hash)}, {"rounds", json_integer(visit->rounds)},
        {"change", json_figure(visit->change.value)}, {"ci", json_interval(visit->change)},
        {"skipped", json_text(visit->skipped)}, {"same_as", json_text(visit->same_as)});
}

static json_t *cause_json(const BisectCause *cause)
{
    return json_object_of(
        {"commits", json_hashes(cause->commits)}, {"against", json_text(cause->before.hash)},
        {"change", json_figure(cause->change.value)}, {"ci", json_interval(cause->change)},
        {"share_pct", json_figure(cause->share_pct.value)},
        {"share_ci_pct", json_interval(cause->share_pct)},
        {"cost_moved", json_boolean(cause->cost_moved)},
        {"files", cause->changes ? json_texts(cause->changes->files) : json_null()},
        {"functions", cause->changes ? json_texts(cause->changes->functions) : json_null()});
}

static json_t *culprits_json(const GArray *causes)
{
    json_t *hashes = json_array();
    foreach_item (BisectCause, cause, causes) {
        const GArray *commits = cause->commits;
        if (commits->len == 1)
            json_array_append_new(hashes,
                                  json_text(g_array_index(commits, ReportedCommit, 0).hash));
    }
    return hashes;
}

json_t *json_bisection(const Bisection *bisection)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *summary = document_plain(bisection_sentence(arena, bisection));
    json_t *culprits = culprits_json(bisection->causes);
    json_t *largest = json_array_get(culprits, 0);
    return json_object_of(
        {"status", json_text(bisect_status_names[bisection->status])},
        {"finished", json_boolean(bisection->finished)}, {"summary", json_text(summary)},
        {"culprit", largest ? json_incref(largest) : json_null()}, {"culprits", culprits},
        {"candidates", json_hashes(bisection->candidates)},
        {"moves", json_hashes(bisection->moves)}, {"good", json_text(bisection->good.hash)},
        {"bad", json_text(bisection->bad.hash)}, {"ends", ends_json(bisection->ends)},
        {"signal", signal_json(bisection->signal)},
        {"causes", json_map_items(BisectCause, bisection->causes, cause_json)},
        {"steps", json_map_items(VisitedCommit, bisection->visited, visited_json)},
        {"builds", json_integer(bisection->builds)}, {"quality", json_losses(&bisection->quality)});
}

void json_add_bisection(json_t *report, const Findings *findings)
{
    json_object_set_new(report, "bisect", json_bisection(findings->bisection));
}

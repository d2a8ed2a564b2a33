/* The sentence that says whether the gate passed, and if not, why. */
#include "model/findings/gate.h"
#include "reports/documents/documents.h"
#include "reports/documents/wording.h"

/* Names the comparisons that gave the gate its status. */
static const char *deciding_workloads(Arena *arena, const Findings *findings)
{
    const Gate *gate = findings->gate;
    GPtrArray *names = arena_list(arena);
    bool one_build = true;
    for (guint i = 1; i < findings->comparisons->len; i++)
        one_build &=
            g_strcmp0(list_at(const Comparison, findings->comparisons, i)->labels.new,
                      list_at(const Comparison, findings->comparisons, 0)->labels.new) == 0;
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        const char *name = wording_workload(arena, comparison);
        if (!one_build)
            name = arena_printf(arena, "%s with %s", name, comparison->labels.new);
        if (g_array_index(gate->statuses, GateStatus, foreach_index(comparison)) == gate->status)
            g_ptr_array_add(names, (char *)name);
    }
    return names->len > 0 ? wording_names(arena, names) : "any workload";
}

static const char *advice(Arena *arena, const Findings *findings)
{
    int least = GATE_LEAST_ROUNDS + (findings->comparisons->len > 1);
    if (findings->gate_obstacle)
        return arena_printf(arena, "It cannot pass, because %s.", findings->gate_obstacle);
    foreach_ptr (const Comparison, comparison, findings->comparisons)
        if (comparison->gate_obstacle && !comparison->same_code)
            return arena_printf(arena, "It cannot pass, because %s.", comparison->gate_obstacle);
    foreach_ptr (const Comparison, comparison, findings->comparisons)
        if (comparison->method.rounds < least)
            return arena_printf(arena, "It takes at least %d rounds.", least);
    return "A larger --max-time may decide it.";
}

static bool all_run_the_same_code(const Findings *findings)
{
    foreach_ptr (const Comparison, comparison, findings->comparisons)
        if (!comparison->same_code)
            return false;
    return true;
}

/* "slowdown", or "rise in peak memory" */
static const char *worsening(Arena *arena, const Findings *findings)
{
    const Quantity *metric =
        findings->comparisons->len > 0
            ? list_at(const Comparison, findings->comparisons, 0)->metric.quantity
            : QUANTITY_TPS;
    return arena_printf(arena, "%s%s", wording_worsening(metric, true),
                        wording_clause(arena, " in ", metric->is_metric ? metric->label : NULL));
}

static const char *cause_of_failure(Arena *arena, const Findings *findings, const char *slowdown)
{
    bool any_leaks = false;
    bool all_leak = true;
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        if (g_array_index(findings->gate->statuses, GateStatus, foreach_index(comparison)) !=
            GATE_FAILED)
            continue;
        bool leaks = findings->gate->fails_on_leak && comparison->leak;
        any_leaks |= leaks;
        all_leak &= leaks;
    }
    if (!any_leaks)
        return slowdown;
    return all_leak ? "a memory leak" : arena_printf(arena, "a memory leak or %s", slowdown);
}

static const char *answer(Arena *arena, const Findings *findings)
{
    const Gate *gate = findings->gate;
    const char *slowdown =
        arena_printf(arena, "a %s of more than %g%%", worsening(arena, findings), gate->limit_pct);
    guint count = findings->comparisons->len;
    if (gate->status == GATE_FAILED)
        return arena_printf(arena, "GATE FAILED: there is %s on %s.",
                            cause_of_failure(arena, findings, slowdown),
                            deciding_workloads(arena, findings));
    if (gate->failed_cells > 0)
        return arena_printf(arena,
                            "GATE UNDECIDED: %s is not ruled out, since %s could not be measured.",
                            slowdown, figure_count(arena, gate->failed_cells, "cell"));
    if (gate->status == GATE_UNDECIDED)
        return arena_printf(arena, "GATE UNDECIDED: %s is neither shown nor ruled out on %s. %s",
                            slowdown, deciding_workloads(arena, findings), advice(arena, findings));
    if (all_run_the_same_code(findings))
        return "GATE PASSED: the two sources build the same code.";
    return arena_printf(arena, "GATE PASSED: %s is ruled out%s.", slowdown,
                        count > 1 ? arena_printf(arena, " in all %u comparisons", count) : "");
}

void gate_add_answer(Document *document, const Findings *findings)
{
    if (!findings->gate)
        return;
    document_add(document, BLOCK_LEAD, IN_BOTH, answer(document->arena, findings));
    document_raise_last(document);
}

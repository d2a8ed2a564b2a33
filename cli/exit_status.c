#include "cli/exit_status.h"

#include "collector/process/interrupt.h"
#include "model/findings/gate.h"
#include "model/study.h"
#include "spec/builder/builder.h"

/* The codes of its errors are exit statuses. */
static GQuark gate_domain(void)
{
    return g_quark_from_static_string("tpsdiff-gate");
}

static bool fails_by_leak(const Findings *findings)
{
    foreach_ptr (const Comparison, comparison, findings->comparisons)
        if (findings->gate->fails_on_leak && comparison->leak)
            return true;
    return false;
}

static bool check_gate(const Spec *spec, const Findings *findings, GError **error)
{
    const Gate *gate = findings->gate;
    const char *change = spec->metric ? "change for the worse" : "slowdown";
    if (!gate || gate->status == GATE_PASSED)
        return true;
    if (gate->status != GATE_FAILED)
        g_set_error(error, gate_domain(), STATUS_NOT_RULED_OUT,
                    "the gate could not rule out a %s of more than %g%%", change, gate->limit_pct);
    else if (fails_by_leak(findings))
        g_set_error(error, gate_domain(), STATUS_GATE_FAILED, "the gate found a memory leak");
    else
        g_set_error(error, gate_domain(), STATUS_GATE_FAILED,
                    "the gate found a %s of more than %g%%", change, gate->limit_pct);
    return false;
}

static bool has_failed(const Observations *observations, const Cell *cell)
{
    foreach_ptr (const Round, round, observations->rounds)
        if (round_failed_cell(round) == (int)cell->index)
            return true;
    return false;
}

static bool has_several_builds(const Spec *spec)
{
    const GPtrArray *factors = spec->experiment ? spec->experiment->factors : NULL;
    const Factor *first = factors && factors->len > 0 ? factors->pdata[0] : NULL;
    return first && g_str_equal(first->name, BUILD_FACTOR) && first->levels->len > 1;
}

static bool check_survivors(const Spec *spec, const Observations *observations, GError **error)
{
    g_autoptr(GHashTable) builds = g_hash_table_new(g_str_hash, g_str_equal);
    guint failed = 0;
    foreach_ptr (const Cell, cell, spec->cells) {
        const char *build = dict_get(cell->levels, BUILD_FACTOR);
        if (has_failed(observations, cell))
            failed++;
        else if (build)
            g_hash_table_add(builds, (void *)build);
    }
    /* A gate must not pass what was never measured. */
    guint needed = spec->gate_pct > 0 ? spec->cells->len : MIN(spec->cells->len, 2);
    if (spec->cells->len - failed < needed)
        return fail(error, "%u of %u cells failed", failed, spec->cells->len);
    return failed == 0 || g_hash_table_size(builds) != 1 || !has_several_builds(spec) ||
           fail(error, "%u of %u cells failed, which leaves only one build", failed,
                spec->cells->len);
}

bool exit_status_check_answer(const Spec *spec, const Observations *observations,
                              const Findings *findings, GError **error)
{
    return check_gate(spec, findings, error) && (spec->study->on_failure != FAILURE_DROPS_CELL ||
                                                 check_survivors(spec, observations, error));
}

int exit_status_of(const GError *error)
{
    if (interrupt_signal())
        return STATUS_SIGNAL + interrupt_signal();
    if (error->domain == gate_domain())
        return error->code;
    return error_is(error, ERROR_USAGE) ? STATUS_USAGE : STATUS_FAILED;
}

#include "analyzer/stats/verdict_count.h"

#include "model/experiment.h"
#include "model/replica.h"
#include "model/step.h"
#include "model/study.h"

static guint verdicts_per_pair(const Cell *cell)
{
    g_autoptr(Arena) scratch = arena_new();
    return cell_measured_steps(scratch, cell)->len;
}

/* A cell is set against the first level of each compared factor, in each of its timed steps. */
static guint pairs_of_cell(const Experiment *experiment, const Cell *cell)
{
    guint baselines = 0;
    foreach_ptr (const Factor, factor, experiment->factors)
        baselines += factor->role == FACTOR_COMPARED && factor_level_of(factor, cell) > 0;
    guint pairs = baselines * verdicts_per_pair(cell);
    const Step *step;
    for (int i = 0; (step = step_at(&cell->workload, i)); i++)
        pairs += step->against != NULL;
    return pairs;
}

guint family_of_comparisons(const Spec *spec)
{
    guint count = spec->study->family_size ? spec->study->family_size(spec) : 1;
    return MAX(count, 1);
}

guint family_of_groups(const Spec *spec)
{
    guint count = 0;
    foreach_ptr (const GPtrArray, group, spec->groups)
        count += (group->len - 1) * verdicts_per_pair(group->pdata[0]);
    return count;
}

guint family_of_gated_cells(const Spec *spec)
{
    guint count = 0;
    if (spec->gate_pct > 0)
        foreach_ptr (const Cell, cell, spec->cells)
            count += pairs_of_cell(spec->experiment, cell);
    return count;
}

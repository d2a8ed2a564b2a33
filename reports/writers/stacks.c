#include "reports/writers/stacks.h"

#include "model/findings/single_run.h"
#include "model/study.h"
#include "reports/documents/wording.h"

#include <math.h>

#define PICOSECONDS_PER_US 1e6
#define LARGEST_COST 4e18

typedef struct {
    double scale;
    GPtrArray *frames;
    StackVisitor *visit;
    void *data;
} StackWalk;

static gint64 whole_cost(const StackWalk *walk, double cost)
{
    return cost > 0 ? llround(fmin(cost * walk->scale, LARGEST_COST)) : 0;
}

static void visit_node(const StackWalk *walk, const CallNode *node)
{
    GPtrArray *frames = walk->frames;
    if (node->function)
        g_ptr_array_add(frames, (CostRow *)node->function);
    double base_us = node->base_us;
    double new_us = node->new_us;
    for (guint i = 0; node->children && i < node->children->len; i++) {
        const CallNode *child = node->children->pdata[i];
        base_us -= child->base_us;
        new_us -= child->new_us;
        visit_node(walk, child);
    }
    if (frames->len > 0 && whole_cost(walk, base_us) + whole_cost(walk, new_us) > 0)
        walk->visit(walk->data, frames, whole_cost(walk, base_us), whole_cost(walk, new_us));
    if (node->function)
        g_ptr_array_remove_index(frames, frames->len - 1);
}

const SingleRunProfile *stacks_of_single_run(const Findings *findings)
{
    const GPtrArray *profiles = findings->single_run->profiles;
    return profiles->len > 0 ? profiles->pdata[0] : NULL;
}

const SingleRunProfile *stacks_sole_profile(const Findings *findings)
{
    return findings->study->sole_profile ? findings->study->sole_profile(findings) : NULL;
}

void stacks_visit(Arena *arena, const Findings *findings, StackVisitor *visit, void *data)
{
    const SingleRunProfile *sole = stacks_sole_profile(findings);
    if (sole && sole->shares->profile.on_cpu.top_down)
        visit_node(&(StackWalk){sole->whole / 100, arena_list(arena), visit, data},
                   sole->shares->profile.on_cpu.top_down);
    foreach_ptr (const Comparison, comparison, findings->comparisons) {
        GPtrArray *frames = arena_list(arena);
        const char *name = arena_printf(arena, "[%u] %s", foreach_index(comparison) + 1,
                                        wording_workload(arena, comparison));
        if (findings->comparisons->len > 1)
            g_ptr_array_add(frames, cost_row_new(arena, name));
        const CallNode *root = comparison_of_stacks(comparison)->profile.on_cpu.top_down;
        if (root)
            visit_node(&(StackWalk){PICOSECONDS_PER_US, frames, visit, data}, root);
    }
}

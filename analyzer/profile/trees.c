/* The trees of calls behind the flame graphs. The nodes of each are tested as one family. */
#include "analyzer/profile/stages.h"

/*
 * Bottom up, each stack makes as many nodes as it is deep, and one imported file can have millions
 * of stacks. So nodes below this share, which are too narrow to draw, get no children: in a single
 * run always, and in a comparison once the tree is large.
 */
#define LEAST_INVERTED_PCT 0.005
#define LARGE_TREE_NODES 200000

/* A path that is being copied, from the function that ran outwards, into the bottom-up tree. */
typedef struct {
    guint start;             /* the index of the context where it began */
    const CallContext *next; /* the next to copy */
    double weight;
} InvertedPath;

/* The paths from each context that has a cost of its own. */
static GArray *list_paths(const CostProfile *profile)
{
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(InvertedPath));
    /* Each context's place among the paths, from 1. */
    guint *numbers = arena_make_n(profile->arena, guint, profile->tree->contexts->len);
    foreach_item (const StackCost, cost, profile->costs) {
        guint start = cost->context->index;
        if (numbers[start] == 0)
            numbers[start] =
                g_array_append_vals(paths, &(InvertedPath){start, cost->context, 0}, 1)->len;
        g_array_index(paths, InvertedPath, numbers[start] - 1).weight += cost->value;
    }
    return paths;
}

/*
 * Fills `inverted`, in which a context's `caller` is the function that it called, and sets where
 * each path ends there. It grows one level at a time, so that a node's weight is known before its
 * children are made.
 */
static void invert(const CostProfile *profile, ContextTree *inverted, const CallContext **ends)
{
    g_autoptr(GArray) paths = list_paths(profile);
    g_autoptr(GArray) weights = g_array_new(FALSE, TRUE, sizeof(double));
    double whole = 0;
    foreach_item (const InvertedPath, path, paths)
        whole += path->weight;
    while (paths->len > 0) {
        foreach_item (InvertedPath, path, paths) {
            const CallContext *end =
                context_tree_add(inverted, ends[path->start], path->next->function);
            g_array_set_size(weights, inverted->contexts->len);
            g_array_index(weights, double, end->index) += path->weight;
            ends[path->start] = end;
            path->next = path->next->caller;
        }
        bool keeps_all =
            profile->pairing && inverted->contexts->len + paths->len < LARGE_TREE_NODES;
        guint kept = 0;
        foreach_item (const InvertedPath, path, paths) {
            double weight = g_array_index(weights, double, ends[path->start]->index);
            if (path->next &&
                (keeps_all ||
                 100 * weight / (profile->pairing ? whole : profile->whole) >= LEAST_INVERTED_PCT))
                g_array_index(paths, InvertedPath, kept++) = *path;
        }
        g_array_set_size(paths, kept);
    }
}

/* Node 0 is the root, above all contexts. */
static guint node_of(const CallContext *context)
{
    return context ? context->index + 1 : 0;
}

static int nodes_by_name(const void *first, const void *second)
{
    return cost_row_compare_names((*(const CallNode *const *)first)->function,
                                  (*(const CallNode *const *)second)->function);
}

static CallNode node_for(const CostRow *function, CostEstimate estimate)
{
    return (CallNode){.function = function,
                      .base_us = estimate.base,
                      .new_us = estimate.new,
                      .delta_us = estimate.change,
                      .significant = estimate.significant};
}

/* `ends` has, for each of the profile's contexts, the context of `tree` that gets its costs. */
static CallNode *estimate_nodes(const CostProfile *profile, const Breakdown *functions,
                                const ContextTree *tree, const CallContext *const *ends)
{
    guint count = tree->contexts->len + 1;
    g_autoptr(Arena) scratch = arena_new();
    CostFamily *family = cost_family_new(scratch, profile, count);
    foreach_item (const StackCost, cost, profile->costs) {
        for (const CallContext *at = ends[cost->context->index]; at; at = at->caller)
            cost_family_add(family, node_of(at), cost);
        cost_family_add(family, node_of(NULL), cost);
    }
    cost_family_test(family);

    CallNode *nodes = arena_make_n(functions->arena, CallNode, count);
    nodes[0] = node_for(NULL, cost_family_estimate(family, 0));
    foreach_ptr (const CallContext, context, tree->contexts)
        nodes[node_of(context)] = node_for(breakdown_row(functions, context->function),
                                           cost_family_estimate(family, node_of(context)));
    return nodes;
}

/* The lists of children are as large as the family of sums, so they are made once that is gone. */
static const CallNode *describe(const CostProfile *profile, const Breakdown *functions,
                                const ContextTree *tree, const CallContext *const *ends)
{
    CallNode *nodes = estimate_nodes(profile, functions, tree, ends);
    foreach_ptr (const CallContext, context, tree->contexts) {
        CallNode *parent = &nodes[node_of(context->caller)];
        if (!parent->children)
            parent->children = arena_list(functions->arena);
        g_ptr_array_add(parent->children, &nodes[node_of(context)]);
    }
    for (guint i = 0; i <= tree->contexts->len; i++)
        if (nodes[i].children)
            g_ptr_array_sort(nodes[i].children, nodes_by_name);
    return nodes;
}

CallTrees trees_build(const CostProfile *profile, const Breakdown *functions)
{
    if (profile->costs->len == 0)
        return (CallTrees){0};
    const GPtrArray *contexts = profile->tree->contexts;
    CallTrees trees = {.top_down = describe(profile, functions, profile->tree,
                                            (const CallContext *const *)contexts->pdata)};

    g_autoptr(Arena) scratch = arena_new();
    ContextTree *inverted = context_tree_new(scratch);
    const CallContext **ends = arena_make_n(scratch, const CallContext *, contexts->len);
    invert(profile, inverted, ends);
    trees.bottom_up = describe(profile, functions, inverted, ends);
    return trees;
}

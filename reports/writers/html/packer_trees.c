/* Call trees for the flame graph. The nodes that do not fit are merged, and keep their cost. */
#include "reports/writers/html/packer.h"

#include "reports/documents/wording.h"

#include <math.h>

/* A significant node is kept before others that are up to this many times as costly. */
enum { FINDING_ADVANTAGE = 1000 };

typedef struct {
    ProfilePacker *packer;
    GArray *priorities; /* double, one for each node */
    GHashTable *kept;   /* a set of CallNode */
    double quantum_us;  /* costs are packed as whole multiples of it */
    json_t *nodes;
    guint pruned;
} TreePruner;

static guint child_count(const CallNode *node)
{
    return node->children ? node->children->len : 0;
}

/*
 * Lists the priorities, and adds the nodes above the cutoff to those that are kept. No node ranks
 * below a descendant, so each of those has its parent.
 */
static double rank(TreePruner *pruner, const CallNode *node, double cutoff)
{
    double priority = fmax(node->base_us, node->new_us);
    if (node->significant)
        priority = fmax(priority, FINDING_ADVANTAGE * fabs(node->delta_us.value));
    for (guint i = 0; i < child_count(node); i++)
        priority = fmax(priority, rank(pruner, node->children->pdata[i], cutoff));
    g_array_append_val(pruner->priorities, priority);
    if (priority > cutoff)
        g_hash_table_add(pruner->kept, (CallNode *)node);
    return priority;
}

static bool is_kept(const TreePruner *pruner, const CallNode *node)
{
    return g_hash_table_contains(pruner->kept, node);
}

static int descending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

static guint count_nodes(const CallNode *node)
{
    guint count = 1;
    for (guint i = 0; i < child_count(node); i++)
        count += count_nodes(node->children->pdata[i]);
    return count;
}

/* Only a true zero packs as zero, since the page takes that for a frame that one side lacks. */
static json_int_t quanta(const TreePruner *pruner, double us)
{
    if (!isfinite(us))
        return -1;
    return MAX(llround(us / pruner->quantum_us), us > 0);
}

static void put_fields(TreePruner *pruner, json_int_t function, const CallNode *node,
                       guint children)
{
    json_int_t fields[] = {function,
                           quanta(pruner, node->base_us),
                           quanta(pruner, node->new_us),
                           quanta(pruner, node->delta_us.half_width),
                           node->significant,
                           children};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_array_append_new(pruner->nodes, json_integer(fields[i]));
}

static void put_node(TreePruner *pruner, const CallNode *node)
{
    CallNode rest = {.delta_us = estimate_unknown()};
    guint kept = 0;
    guint merged = 0;
    for (guint i = 0; i < child_count(node); i++) {
        const CallNode *child = node->children->pdata[i];
        if (is_kept(pruner, child)) {
            kept++;
            continue;
        }
        merged += count_nodes(child);
        rest.base_us += child->base_us;
        rest.new_us += child->new_us;
    }
    ProfilePacker *packer = pruner->packer;
    int function = node->function
                       ? packer_number(packer, function_index_get(packer->index, node->function))
                       : 0;
    put_fields(pruner, function, node, kept + (merged > 0));
    for (guint i = 0; i < child_count(node); i++)
        if (is_kept(pruner, node->children->pdata[i]))
            put_node(pruner, node->children->pdata[i]);
    if (merged > 0)
        put_fields(pruner, -(json_int_t)merged, &rest, 0);
    pruner->pruned += merged;
}

static json_t *tree_json(ProfilePacker *packer, const CallNode *root, guint most_nodes)
{
    double largest = fmax(fmax(root->base_us, root->new_us), 1e-6);
    g_autoptr(GArray) priorities = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    TreePruner pruner = {packer,       priorities, kept, pow(10, floor(log10(largest)) - 6),
                         json_array(), 0};
    rank(&pruner, root, INFINITY);
    g_array_sort(priorities, descending);
    double cutoff =
        priorities->len > most_nodes ? g_array_index(priorities, double, most_nodes) : -1;
    g_array_set_size(priorities, 0);
    rank(&pruner, root, cutoff);
    put_node(&pruner, root);

    const Comparison *comparison = packer->comparison;
    DisplayUnit unit = comparison->labels.cost_unit ? packer->unit : time_unit_for(largest);
    return json_pack("{so sf si so}", "unit",
                     packer_text(wording_measure(packer->arena, comparison, unit)), "quantum",
                     pruner.quantum_us / unit.size, "pruned", pruner.pruned, "nodes", pruner.nodes);
}

json_t *packer_trees(ProfilePacker *packer, CallTrees trees, guint most_nodes)
{
    if (!trees.top_down || !trees.bottom_up)
        return json_null();
    json_t *pair = json_array();
    json_array_append_new(pair, tree_json(packer, trees.top_down, most_nodes));
    json_array_append_new(pair, tree_json(packer, trees.bottom_up, most_nodes));
    return pair;
}

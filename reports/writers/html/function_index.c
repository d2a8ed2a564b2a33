/* Gathers each function's rows, callers and callees from a comparison's lists and its call tree. */
#include "reports/writers/html/packer.h"

#include "model/util/key.h"

#include <math.h>

static guint identity_hash(const void *key)
{
    return g_str_hash(((const CostRow *)key)->name);
}

static gboolean identity_equal(const void *left, const void *right)
{
    return cost_row_compare_names(left, right) == 0;
}

IndexedFunction *function_index_get(FunctionIndex *index, const CostRow *function)
{
    IndexedFunction *entry = g_hash_table_lookup(index->entries, function);
    if (!entry) {
        entry = arena_make(index->arena, IndexedFunction);
        *entry = (IndexedFunction){.identity = function,
                                   .callers = arena_list(index->arena),
                                   .callees = arena_list(index->arena)};
        g_hash_table_insert(index->entries, (CostRow *)function, entry);
    }
    return entry;
}

static guint call_hash(const void *key)
{
    const CallEdge *call = key;
    return (guint)key_add_number((Key)(guintptr)call->caller, (gint64)(guintptr)call->callee);
}

static gboolean call_equal(const void *left, const void *right)
{
    const CallEdge *a = left;
    const CallEdge *b = right;
    return a->caller == b->caller && a->callee == b->callee;
}

/* Sums a tree's nodes by caller and callee. */
typedef struct {
    FunctionIndex *index;
    GHashTable *calls; /* a set of CallEdge, which it owns */
} CallSummer;

static CallEdge *find_call(const CallSummer *summer, IndexedFunction *caller,
                           IndexedFunction *callee)
{
    CallEdge wanted = {.caller = caller, .callee = callee};
    CallEdge *call = g_hash_table_lookup(summer->calls, &wanted);
    if (call)
        return call;
    call = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_add(summer->calls, call);
    g_ptr_array_add(caller->callees, call);
    g_ptr_array_add(callee->callers, call);
    return call;
}

/* A recursive call counts once, where it is outermost. `caller` is the node's function. */
static void sum_calls(const CallSummer *summer, const CallNode *node, IndexedFunction *caller)
{
    for (guint i = 0; node->children && i < node->children->len; i++) {
        const CallNode *child = node->children->pdata[i];
        IndexedFunction *callee = function_index_get(summer->index, child->function);
        CallEdge *call = caller ? find_call(summer, caller, callee) : NULL;
        bool is_outermost = call && !call->is_open;
        if (is_outermost) {
            call->base_us += child->base_us;
            call->new_us += child->new_us;
            call->is_open = true;
        }
        sum_calls(summer, child, callee);
        if (is_outermost)
            call->is_open = false;
    }
}

static int descending(double a, double b)
{
    return (a < b) - (a > b);
}

static int compare_calls(const void *left, const void *right)
{
    const CallEdge *a = *(CallEdge *const *)left;
    const CallEdge *b = *(CallEdge *const *)right;
    int order = descending(a->base_us + a->new_us, b->base_us + b->new_us);
    order = order ? order : cost_row_compare_names(a->caller->identity, b->caller->identity);
    return order ? order : cost_row_compare_names(a->callee->identity, b->callee->identity);
}

static bool is_finding(const IndexedFunction *entry)
{
    return (entry->self && entry->self->significant) ||
           (entry->charged && entry->charged->significant) || entry->identity->patched ||
           entry->identity->move;
}

static double largest_cost(const IndexedFunction *entry)
{
    const CostRow *row = entry->identity;
    return fmax(fmax(row->base_total_us, row->new_total_us), fmax(row->base_us, row->new_us));
}

static int compare_entries(const void *left, const void *right)
{
    const IndexedFunction *a = *(IndexedFunction *const *)left;
    const IndexedFunction *b = *(IndexedFunction *const *)right;
    int order = descending(is_finding(a), is_finding(b));
    order = order ? order : descending(largest_cost(a), largest_cost(b));
    return order ? order : cost_row_compare_names(a->identity, b->identity);
}

/* Rows that read alike, such as unnamed code at one address of two binaries, each keep an entry. */
static void add_rows(FunctionIndex *index, const GPtrArray *rows, bool are_charged)
{
    foreach_ptr (const CostRow, row, rows) {
        IndexedFunction *entry = function_index_get(index, row);
        if (are_charged ? entry->charged : entry->self) {
            IndexedFunction *twin = arena_make(index->arena, IndexedFunction);
            *twin = (IndexedFunction){
                .identity = row, .callers = entry->callers, .callees = entry->callees};
            entry = twin;
        }
        if (!entry->self && !entry->charged)
            g_ptr_array_add(index->ranked, entry);
        *(are_charged ? &entry->charged : &entry->self) = row;
        *(are_charged ? &entry->charged_position : &entry->self_position) = foreach_index(row);
    }
}

FunctionIndex *function_index_new(Arena *arena, const Comparison *comparison)
{
    FunctionIndex *index = arena_make(arena, FunctionIndex);
    *index = (FunctionIndex){arena, arena_table(arena, identity_hash, identity_equal, NULL),
                             arena_list(arena)};
    add_rows(index, comparison->profile.functions, false);
    add_rows(index, comparison->profile.callers, true);

    CallSummer summer = {index, arena_table(arena, call_hash, call_equal, g_free)};
    if (comparison->profile.on_cpu.top_down)
        sum_calls(&summer, comparison->profile.on_cpu.top_down, NULL);
    g_ptr_array_sort(index->ranked, compare_entries);
    foreach_ptr (IndexedFunction, entry, index->ranked) {
        g_ptr_array_sort(entry->callers, compare_calls);
        g_ptr_array_sort(entry->callees, compare_calls);
    }
    return index;
}

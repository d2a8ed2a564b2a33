#include "analyzer/profile/cost_profile.h"

#include <math.h>

/* Generic wait primitives. A wait is charged to their caller. */
static const char *const wait_primitives[] = {"BufferLockAcquire",
                                              "ConditionVariableSleep",
                                              "ConditionVariableTimedSleep",
                                              "LWLockAcquire",
                                              "LWLockAcquireOrWait",
                                              "LWLockWaitForVar",
                                              "LockAcquire",
                                              "LockAcquireExtended",
                                              "LockBuffer",
                                              "LockBufferInternal",
                                              "PGSemaphoreLock",
                                              "ProcSleep",
                                              "WaitEventSetWait",
                                              "WaitEventSetWaitBlock",
                                              "WaitLatch",
                                              "WaitLatchOrSocket",
                                              "WaitOnLock",
                                              "XactLockTableWait",
                                              "perform_spin_delay",
                                              "pg_fdatasync",
                                              "pg_fsync",
                                              "pg_fsync_no_writethrough",
                                              "pg_usleep",
                                              "pgaio_io_wait",
                                              "pgaio_io_wait_for_free",
                                              "pgaio_uring_wait_one",
                                              "pgaio_wref_wait",
                                              "s_lock",
                                              NULL};

static guint context_hash(const void *key)
{
    const CallContext *context = key;
    return (guint)key_add_number(context->function->key,
                                 context->caller ? context->caller->index + 1 : 0);
}

static gboolean context_equal(const void *first, const void *second)
{
    const CallContext *a = first;
    const CallContext *b = second;
    return a->caller == b->caller && a->function == b->function;
}

ContextTree *context_tree_new(Arena *arena)
{
    ContextTree *tree = arena_make(arena, ContextTree);
    *tree = (ContextTree){.contexts = arena_list(arena),
                          .functions = arena_list(arena),
                          .by_path = arena_table(arena, context_hash, context_equal, NULL),
                          .function_indexes = arena_table(arena, NULL, NULL, NULL)};
    g_ptr_array_set_free_func(tree->contexts, g_free);
    return tree;
}

static guint index_of_function(ContextTree *tree, const Function *function)
{
    void *index;
    if (g_hash_table_lookup_extended(tree->function_indexes, function, NULL, &index))
        return GPOINTER_TO_UINT(index);
    g_hash_table_insert(tree->function_indexes, (void *)function,
                        GUINT_TO_POINTER(tree->functions->len));
    g_ptr_array_add(tree->functions, (void *)function);
    return tree->functions->len - 1;
}

const CallContext *context_tree_add(ContextTree *tree, const CallContext *caller,
                                    const Function *function)
{
    CallContext wanted = {.caller = caller, .function = function, .index = tree->contexts->len};
    CallContext *context = g_hash_table_lookup(tree->by_path, &wanted);
    if (!context) {
        context = g_memdup2(&wanted, sizeof wanted);
        context->function_index = index_of_function(tree, function);
        g_hash_table_add(tree->by_path, context);
        g_ptr_array_add(tree->contexts, context);
    }
    return context;
}

CostProfile *cost_profile_new(Arena *arena, Identity *identity)
{
    CostProfile *profile = arena_make(arena, CostProfile);
    *profile = (CostProfile){.arena = arena,
                             .identity = identity,
                             .tree = context_tree_new(arena),
                             .costs = arena_array(arena, sizeof(StackCost)),
                             .by_stack = arena_table(arena, NULL, NULL, NULL)};
    return profile;
}

static const CallContext *add_context(CostProfile *profile, const CallContext *caller,
                                      const Function *observed)
{
    const Function *function =
        profile->identity ? identity_of(profile->identity, observed) : observed;
    return context_tree_add(profile->tree, caller, function);
}

static const CallContext *context_of(CostProfile *profile, const Stack *stack)
{
    if (!stack)
        return NULL;
    if (profile->pairing && profile->pairing->self_only)
        return add_context(profile, NULL, stack_physical(stack)->frame->function);
    const CallContext *context = g_hash_table_lookup(profile->by_stack, stack);
    if (context)
        return context;
    context = context_of(profile, stack->caller);
    if (!context || !stack->frame->inlined)
        context = add_context(profile, context, stack->frame->function);
    g_hash_table_insert(profile->by_stack, (void *)stack, (void *)context);
    return context;
}

static double scale_for(SampleScale scale, const Function *function)
{
    return function_is_in_kernel(function) ? scale.kernel : scale.user;
}

static StackCost scaled_cost(SampledCost sampled, SampleScale scale, const Function *function,
                             const char *role)
{
    double value = (double)sampled.weight * scale_for(scale, function);
    return (StackCost){.round = scale.round,
                       .side = scale.side,
                       .value = value,
                       .tps_points = value * scale.tps_points,
                       .samples = sampled.samples,
                       .role = role};
}

void cost_profile_add_stacks(CostProfile *profile, const Profile *samples, SampleScale scale)
{
    const char *role = g_intern_string(samples->role);
    g_autoptr(GArray) entries = costs_in_order(samples->stacks);
    foreach_item (const CostEntry, entry, entries) {
        const CallContext *context = context_of(profile, entry->what);
        StackCost cost = scaled_cost(entry->cost, scale, context->function, role);
        cost.context = context;
        cost.stack = entry->what;
        g_array_append_val(profile->costs, cost);
    }
}

void cost_profile_add_self(CostProfile *profile, const Profile *samples, SampleScale scale)
{
    const char *role = g_intern_string(samples->role);
    g_autoptr(GArray) entries = costs_in_order(samples->self);
    foreach_item (const CostEntry, entry, entries)
        if (scale_for(scale, entry->what) > 0)
            cost_profile_add(profile, entry->what,
                             scaled_cost(entry->cost, scale, entry->what, role));
}

void cost_profile_add(CostProfile *profile, const Function *function, StackCost cost)
{
    cost.context = add_context(profile, NULL, function);
    g_array_append_val(profile->costs, cost);
}

CostProfile *cost_profile_of_run(Arena *arena, const GPtrArray *samples)
{
    CostProfile *profile = cost_profile_new(arena, NULL);
    foreach_ptr (const Profile, part, samples)
        cost_profile_add_stacks(profile, part, (SampleScale){.side = NEW, .user = 1, .kernel = 1});

    /* The effective sample size (Kish, 1965): a few heavy samples tell less than many alike. */
    double squares = 0;
    foreach_item (const StackCost, cost, profile->costs) {
        profile->whole += cost->value;
        profile->samples += (double)cost->samples;
        squares += pow(cost->value, 2) / (double)MAX(cost->samples, 1);
    }
    profile->effective_samples = pow(profile->whole, 2) / squares;
    return profile;
}

double stack_cost_mean(const CostProfile *profile, const StackCost *cost)
{
    return cost->value / pairing_count(profile->pairing, cost->side);
}

double stack_cost_change(const CostProfile *profile, const StackCost *cost)
{
    return cost->side == NEW ? stack_cost_mean(profile, cost) : -stack_cost_mean(profile, cost);
}

const Stack *stack_cost_frames_at(const StackCost *cost, const CallContext *above)
{
    const Stack *stack = cost->stack;
    for (const CallContext *at = cost->context; stack && at != above; at = at->caller)
        stack = stack_physical(stack)->caller;
    return stack;
}

const CallContext *charge_to_self(const CallContext *context)
{
    return context;
}

const CallContext *charge_to_postgres(const CallContext *context)
{
    for (const CallContext *above = context; above; above = above->caller)
        if (!function_is_system(above->function))
            return above;
    return context;
}

const CallContext *charge_to_waiter(const CallContext *context)
{
    const CallContext *waiter = charge_to_postgres(context);
    while (waiter->caller && !function_is_system(waiter->caller->function) &&
           g_strv_contains(wait_primitives, waiter->function->name))
        waiter = waiter->caller;
    return waiter;
}

#include "model/observed/symbols.h"

#include "model/util/arena.h"

/* Each table is a set of objects whose first member is their key. */
struct Symbols {
    Arena *arena;
    GHashTable *functions;
    GHashTable *frames;
    GHashTable *stacks;
};

static GHashTable *keyed_set_new(Arena *arena)
{
    return arena_table(arena, g_int64_hash, g_int64_equal, g_free);
}

Symbols *symbols_new(void)
{
    Arena *arena = arena_new();
    Symbols *symbols = arena_make(arena, Symbols);
    *symbols = (Symbols){arena, keyed_set_new(arena), keyed_set_new(arena), keyed_set_new(arena)};
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (symbols)
        arena_free(symbols->arena);
}

static const void *intern(GHashTable *set, const void *object, size_t size)
{
    void *known = g_hash_table_lookup(set, object);
    if (!known) {
        known = g_memdup2(object, size);
        g_hash_table_add(set, known);
    }
    return known;
}

const Function *symbols_function(Symbols *symbols, Function function)
{
    const char **parts[] = {&function.object, &function.file, &function.name, &function.image};
    function.key = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        *parts[i] = arena_string(symbols->arena, *parts[i]);
        function.key = key_add_text(function.key, *parts[i]);
    }
    return intern(symbols->functions, &function, sizeof function);
}

const Frame *symbols_frame(Symbols *symbols, Frame frame)
{
    frame.key = key_add_number(key_add_number(frame.function->key, frame.line), frame.inlined);
    return intern(symbols->frames, &frame, sizeof frame);
}

const Stack *symbols_stack(Symbols *symbols, const Stack *caller, const Frame *frame)
{
    Stack stack = {key_add_number(caller ? caller->key : 0, frame->key), frame, caller};
    return intern(symbols->stacks, &stack, sizeof stack);
}

guint symbols_stack_count(const Symbols *symbols)
{
    return g_hash_table_size(symbols->stacks);
}

const Stack *stack_physical(const Stack *stack)
{
    while (stack->frame->inlined && stack->caller)
        stack = stack->caller;
    return stack;
}

bool stack_has_function(const Stack *stack, const char *name)
{
    while (stack && !g_str_equal(stack->frame->function->name, name))
        stack = stack->caller;
    return stack != NULL;
}

bool function_is_in_kernel(const Function *function)
{
    return g_str_equal(function->object, OBJECT_KERNEL);
}

bool function_is_system(const Function *function)
{
    const char *object = function->object;
    if (function->name[0] == '[' && !g_str_has_prefix(function->name, "[unnamed"))
        return !g_str_equal(function->name, "[jit]");
    return object[0] == '[' || g_str_has_prefix(object, "ld-") ||
           (g_str_has_prefix(object, "lib") && !g_str_has_prefix(object, "libpq"));
}

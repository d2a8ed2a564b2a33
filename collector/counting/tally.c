#include "collector/counting/tally.h"

#include "collector/sampler/symbols/binaries.h"
#include "model/util/regex.h"

#include <math.h>

/* What a backend does about once a second, however many transactions that is. */
#define TIMER_DRIVEN "^(pgstat_.*(flush|send).*|pgstat_update_dbstats|handle_sig_alarm)$"

/*
 * The C library's routines that take a path by the alignment of their arguments, which any change
 * to the binary moves. Without its symbols these, which are chosen for the CPU, are the unnamed.
 */
#define STRING_ROUTINES                                                                            \
    "^(_*(mem(p?cpy|move|set|cmp|r?chr)|rawmemchr|bcmp|stpn?cpy|"                                  \
    "str(n?(len|cpy|cmp|cat|casecmp)|r?chr|str|c?spn|pbrk))|\\[unnamed)"
/* A call of one takes at least the first number. Alignment explains no more than the second. */
#define FEWEST_OF_A_STRING_CALL 10
#define MOST_BY_ALIGNMENT 128

/* A repeated move or store counts once for this many bytes, as a loop of vector stores would. */
#define BYTES_AT_A_TIME 32.0

struct Tallier {
    Arena *arena;
    Symbols *symbols;
    Binaries *binaries;
    const GRegex *timer_driven;
    const GRegex *string_routines;
    GHashTable *on_timer; /* Stack -> whether it has such a function */
};

Tallier *tallier_new(Symbols *symbols)
{
    Arena *arena = arena_new();
    Tallier *tallier = arena_make(arena, Tallier);
    *tallier =
        (Tallier){.arena = arena,
                  .symbols = symbols,
                  .binaries = arena_keep(arena, binaries_new(), (GDestroyNotify)binaries_free),
                  .timer_driven = regex_new(arena, TIMER_DRIVEN),
                  .string_routines = regex_new(arena, STRING_ROUTINES),
                  .on_timer = arena_table(arena, NULL, NULL, NULL)};
    return tallier;
}

void tallier_free(Tallier *tallier)
{
    if (tallier)
        arena_free(tallier->arena);
}

/* What is known of one context of the dump. */
typedef struct {
    const DumpContext *context;
    Binary *binary;           /* NULL for stubs and generated code */
    const Function *function; /* likewise */
    bool is_library;          /* or such code: it is charged to its caller */

    const DumpCall *costliest_call; /* of those to it; NULL at a root */
    const DumpContext *caller;      /* that makes that call */
    double called;
    double instructions_when_called;

    bool has_site; /* once `site` is being found, which ends any circle of merged contexts */
    const Stack *site;
    bool has_cost; /* likewise for `cost` */
    double cost;   /* of a library: its instructions, and those of the libraries that it calls */
} Node;

typedef struct {
    Tallier *tallier;
    Node *nodes;
    Tally tally;
} TallyWork;

static Node *node_of(const TallyWork *work, const DumpContext *context)
{
    return &work->nodes[context->index];
}

static const Frame *const *frames_at(const TallyWork *work, const Node *node, guint64 address)
{
    return location_frames(binary_location_at(node->binary, address), work->tallier->symbols);
}

static void identify(const TallyWork *work, Node *node, GHashTable *binaries)
{
    const DumpContext *context = node->context;
    if (context->object && context->instructions->len > 0) {
        if (!g_hash_table_contains(binaries, context->object))
            g_hash_table_insert(
                binaries, (char *)context->object,
                binaries_open(work->tallier->binaries, context->object, context->object));
        node->binary = g_hash_table_lookup(binaries, context->object);
    }
    if (node->binary) {
        guint64 first = g_array_index(context->instructions, DumpInstruction, 0).address;
        node->function = frames_at(work, node, first)[0]->function;
    }
    node->is_library = !node->function || function_is_system(node->function);
}

static void link_callees(const TallyWork *work, const DumpContext *caller)
{
    foreach_item (const DumpCall, call, caller->calls) {
        Node *callee = node_of(work, call->callee);
        if (call->callee == caller)
            continue;
        callee->called += (double)call->count;
        callee->instructions_when_called += (double)call->instructions;
        if (!callee->costliest_call || call->instructions > callee->costliest_call->instructions) {
            callee->costliest_call = call;
            callee->caller = caller;
        }
    }
}

static const Stack *site_of(const TallyWork *work, Node *node);

static const Stack *stack_at(const TallyWork *work, Node *node, guint64 address)
{
    const Stack *stack = site_of(work, node);
    for (const Frame *const *frame = frames_at(work, node, address); *frame; frame++)
        stack = symbols_stack(work->tallier->symbols, stack, *frame);
    return stack;
}

/* The stack at the call that led to it, without any library that called it back. */
static const Stack *site_of(const TallyWork *work, Node *node)
{
    if (node->has_site || !node->caller)
        return node->site;
    node->has_site = true;
    Node *caller = node_of(work, node->caller);
    return node->site = caller->is_library ? site_of(work, caller)
                                           : stack_at(work, caller, node->costliest_call->address);
}

/* Callgrind counts each turn of x86's rep movs and rep stos, though many take one cycle. */
static double weight_of(const Node *node, guint64 address)
{
    enum { REP = 0xf3, WORD = 0x66, REX = 0x40, REX_W = 0x48, MOVS = 0xa4, STOS = 0xaa };
#ifdef __x86_64__
    const bool has_rep = true;
#else
    const bool has_rep = false;
#endif
    if (!has_rep || !node->binary)
        return 1;
    Cursor code = image_cursor(node->binary->image, address);
    bool repeats = false;
    double width = 4;
    guint8 byte;
    while ((byte = cursor_u8(&code)) == REP || byte == WORD || (byte & 0xf0) == REX) {
        repeats |= byte == REP;
        width = byte == WORD ? 2 : (byte & 0xf8) == REX_W ? 8 : width;
    }
    bool is_sized = byte & 1; /* the other form moves bytes */
    return repeats && (byte - is_sized == MOVS || byte - is_sized == STOS)
               ? (is_sized ? width : 1) / BYTES_AT_A_TIME
               : 1;
}

static bool is_on_timer(const Tallier *tallier, const Stack *stack)
{
    void *known;
    if (!stack)
        return false;
    if (g_hash_table_lookup_extended(tallier->on_timer, stack, NULL, &known))
        return known != NULL;
    bool on_timer = is_on_timer(tallier, stack->caller) ||
                    regex_matches(tallier->timer_driven, stack->frame->function->name);
    g_hash_table_insert(tallier->on_timer, (void *)stack, GINT_TO_POINTER(on_timer));
    return on_timer;
}

static void add_count(GHashTable *table, const Stack *stack, double count)
{
    gint64 whole = llround(count);
    if (whole > 0)
        costs_add(table, stack, (SampledCost){whole, whole});
}

static void charge(TallyWork *work, const Stack *stack, double instructions)
{
    if (is_on_timer(work->tallier, stack))
        work->tally.timer_driven += instructions;
    else
        add_count(work->tally.instructions, stack, instructions);
}

static double share_of_callee(const TallyWork *work, const DumpCall *call)
{
    return (double)call->instructions / node_of(work, call->callee)->instructions_when_called;
}

static double library_cost(TallyWork *work, Node *node)
{
    if (node->has_cost)
        return node->cost;
    node->has_cost = true;
    double cost = 0;
    foreach_item (const DumpInstruction, instruction, node->context->instructions)
        cost += (double)instruction->count * weight_of(node, instruction->address);
    if (node->function && node->context->calls->len == 0 &&
        regex_matches(work->tallier->string_routines, node->function->name)) {
        double aside =
            CLAMP(cost, FEWEST_OF_A_STRING_CALL * node->called, MOST_BY_ALIGNMENT * node->called) -
            FEWEST_OF_A_STRING_CALL * node->called;
        work->tally.by_alignment += aside;
        cost -= aside;
    }
    foreach_item (const DumpCall, call, node->context->calls) {
        Node *callee = node_of(work, call->callee);
        if (callee != node && callee->is_library && call->instructions > 0)
            cost += share_of_callee(work, call) * library_cost(work, callee);
    }
    return node->cost = cost;
}

/* The library's function that a call reaches, through any stub; or NULL. */
static const Function *entry_of(const TallyWork *work, const Node *node)
{
    const GArray *calls = node->context->calls;
    if (node->function || calls->len == 0)
        return node->function;
    const Node *target = node_of(work, g_array_index(calls, DumpCall, calls->len - 1).callee);
    return target->is_library ? target->function : NULL;
}

static void charge_library_call(TallyWork *work, Node *caller, const DumpCall *call)
{
    Symbols *symbols = work->tallier->symbols;
    Node *callee = node_of(work, call->callee);
    const Stack *stack = stack_at(work, caller, call->address);
    const Function *entry = entry_of(work, callee);
    if (entry)
        stack = symbols_stack(symbols, stack,
                              symbols_frame(symbols, (Frame){.function = entry, .inlined = true}));
    charge(work, stack, share_of_callee(work, call) * library_cost(work, callee));
}

/* The compiler splits a function into parts with names of their own, which call one another. */
static void count_call(TallyWork *work, const Node *caller, const DumpCall *call)
{
    Symbols *symbols = work->tallier->symbols;
    Node *callee = node_of(work, call->callee);
    bool enters_a_part = caller->function == callee->function &&
                         g_strcmp0(caller->context->symbol, callee->context->symbol) != 0;
    if (enters_a_part || is_on_timer(work->tallier, site_of(work, callee)) ||
        regex_matches(work->tallier->timer_driven, callee->function->name))
        return;
    const Frame *frame = symbols_frame(symbols, (Frame){.function = callee->function});
    add_count(work->tally.calls, symbols_stack(symbols, NULL, frame), (double)call->count);
}

static void tally_node(TallyWork *work, Node *node)
{
    foreach_item (const DumpInstruction, instruction, node->context->instructions)
        if (!node->is_library)
            charge(work, stack_at(work, node, instruction->address),
                   (double)instruction->count * weight_of(node, instruction->address));
    foreach_item (const DumpCall, call, node->context->calls)
        if (!node_of(work, call->callee)->is_library)
            count_call(work, node, call);
        else if (!node->is_library && call->instructions > 0)
            charge_library_call(work, node, call);
}

Tally tally_dump(Tallier *tallier, Arena *arena, const Dump *dump)
{
    TallyWork work = {.tallier = tallier,
                      .nodes = arena_make_n(arena, Node, dump->contexts->len),
                      .tally = {.instructions = arena_table(arena, NULL, NULL, g_free),
                                .calls = arena_table(arena, NULL, NULL, g_free)}};
    GHashTable *binaries = arena_table(arena, NULL, NULL, NULL);
    foreach_ptr (const DumpContext, context, dump->contexts) {
        node_of(&work, context)->context = context;
        identify(&work, node_of(&work, context), binaries);
        link_callees(&work, context);
    }
    foreach_ptr (const DumpContext, context, dump->contexts)
        tally_node(&work, node_of(&work, context));
    return work.tally;
}

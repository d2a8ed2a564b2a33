#include "collector/sampler/unwind/frame_rule.h"

#include <dwarf.h>
#include <string.h>

/* Terms of an Operand that stand for no register or load. */
enum { TERM_UNKNOWN = -1, TERM_CONSTANT = -2 };
enum { MOST_LOADS = 64 - REGISTER_COUNT }; /* so that one word has a bit for each term */
enum { DEEPEST_EXPRESSION = 8 };

static const Operand UNKNOWN = {TERM_UNKNOWN, 0};

/* A FrameRule under construction. */
typedef struct {
    guint64 address;
    Operand cfa; /* the canonical frame address: the stack pointer before the call */
    int load_count;
    Operand loads[MOST_LOADS];
} RuleBuilder;

static Operand plus(Operand operand, gint64 offset)
{
    gint32 sum = 0;
    bool overflows = __builtin_add_overflow(operand.offset, offset, &sum);
    return overflows ? UNKNOWN : (Operand){operand.term, sum};
}

static Operand constant(gint64 value)
{
    return plus((Operand){TERM_CONSTANT, 0}, value);
}

/* A stub's rule uses the low bits of its address, which are the same wherever it is loaded. */
static Operand in_register(const RuleBuilder *builder, Dwarf_Word number)
{
    if (number == REGISTER_IP)
        return constant((gint64)builder->address);
    return number < REGISTER_COUNT ? (Operand){(gint32)number, 0} : UNKNOWN;
}

static Operand load_from(RuleBuilder *builder, Operand address)
{
    if (address.term < 0 || builder->load_count == MOST_LOADS)
        return UNKNOWN;
    builder->loads[builder->load_count] = address;
    return (Operand){REGISTER_COUNT + builder->load_count++, 0};
}

/* Only sums with a constant can be replayed. The other operators occur in the linker's stubs. */
static Operand combine(int atom, Operand left, Operand right)
{
    if (right.term != TERM_CONSTANT)
        return UNKNOWN;
    if (atom == DW_OP_plus)
        return plus(left, right.offset);
    if (left.term != TERM_CONSTANT)
        return UNKNOWN;
    if (atom == DW_OP_and)
        return constant(left.offset & right.offset);
    if (atom == DW_OP_ge)
        return constant(left.offset >= right.offset);
    if (atom == DW_OP_shl && right.offset >= 0 && right.offset < 32)
        return constant(left.offset * ((gint64)1 << right.offset));
    return UNKNOWN;
}

/* Evaluates a DWARF expression symbolically: over the registers' names, and not their values. */
static Operand evaluate(RuleBuilder *builder, const Dwarf_Op *ops, size_t count)
{
    Operand stack[DEEPEST_EXPRESSION];
    int depth = 0;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        Operand value;
        if (op->atom == DW_OP_call_frame_cfa)
            value = builder->cfa;
        else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
            value = constant(op->atom - DW_OP_lit0);
        else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            value = plus(in_register(builder, op->atom - DW_OP_breg0), (gint64)op->number);
        else if (op->atom == DW_OP_bregx)
            value = plus(in_register(builder, op->number), (gint64)op->number2);
        else if (op->atom == DW_OP_plus_uconst && depth >= 1)
            value = plus(stack[--depth], (gint64)op->number);
        else if (op->atom == DW_OP_deref && depth >= 1)
            value = load_from(builder, stack[--depth]);
        else if (depth >= 2) {
            depth -= 2;
            value = combine(op->atom, stack[depth], stack[depth + 1]);
        } else
            return UNKNOWN;
        if (value.term == TERM_UNKNOWN || depth == DEEPEST_EXPRESSION)
            return UNKNOWN;
        stack[depth++] = value;
    }
    return depth > 0 ? stack[depth - 1] : UNKNOWN;
}

/*
 * Sets `value` to what the caller had in a register. Returns false, and leaves `value` alone, if
 * the table calls the register undefined.
 */
static bool recover(RuleBuilder *builder, Dwarf_Frame *frame, int number, Operand *value)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        *value = UNKNOWN;
    else if (count == 0)
        return ops == NULL; /* NULL means that the frame did not change it */
    else if (ops[0].atom == DW_OP_regx)
        *value = in_register(builder, ops[0].number);
    else if (ops[count - 1].atom == DW_OP_stack_value)
        *value = evaluate(builder, ops, count - 1);
    else
        *value = load_from(builder, evaluate(builder, ops, count));
    return true;
}

/*
 * Any register but the return address is taken to be unchanged unless the table says where it went.
 * libdw's defaults are not enough: on x86-64 they call %rbx undefined, though callees preserve it.
 */
static UnwindKind read_table(RuleBuilder *builder, Dwarf_Frame *frame, Operand *results)
{
    bool is_signal = false;
    int return_address = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (return_address < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0)
        return FRAME_OPAQUE;
    builder->cfa = evaluate(builder, ops, count);
    results[REGISTER_IP] = in_register(builder, return_address);
    if (!recover(builder, frame, return_address, &results[REGISTER_IP]))
        return FRAME_OUTERMOST;
    for (int number = 0; number < REGISTER_IP; number++) {
        results[number] = number == REGISTER_SP ? builder->cfa : in_register(builder, number);
        recover(builder, frame, number, &results[number]);
    }
    return is_signal ? FRAME_SIGNAL : FRAME_CALLED;
}

/* lld writes no unwind entries for its stubs, which leave the stack as the call left it. */
static UnwindKind assume_stub(RuleBuilder *builder, Operand *results)
{
    for (int number = 0; number < REGISTER_IP; number++)
        results[number] = in_register(builder, number);
    results[REGISTER_IP] = ARCH_CALL_PUSHES > 0 ? load_from(builder, results[REGISTER_SP])
                                                : in_register(builder, REGISTER_LINK);
    results[REGISTER_SP] = plus(results[REGISTER_SP], ARCH_CALL_PUSHES);
    return FRAME_CALLED;
}

FrameRule *frame_rule_new(const Image *image, guint64 address)
{
    RuleBuilder builder = {.address = address, .cfa = UNKNOWN};
    FrameRule head = {.kind = FRAME_OPAQUE};
    g_autofree Dwarf_Frame *frame = NULL;
    if (image && dwarf_cfi_addrframe(image->cfi, address, &frame) == 0) {
        head.kind = read_table(&builder, frame, head.results);
        head.function_start = image_unwind_entry_start(image, address);
    } else if (image && image_is_stub(image, address)) {
        head.kind = assume_stub(&builder, head.results);
    } else if (image && image_is_entry(image, address)) {
        head.kind = FRAME_OUTERMOST; /* the dynamic loader's entry point has no unwind entry */
    }
    head.load_count = builder.load_count;

    size_t load_bytes = builder.load_count * sizeof(Operand);
    FrameRule *rule = g_malloc(sizeof head + load_bytes);
    *rule = head;
    memcpy(rule->loads, builder.loads, load_bytes);
    return rule;
}

bool stack_copy_read(const StackCopy *stack, guint64 address, guint64 *value)
{
    Cursor cursor = cursor_over(stack->bytes.data, stack->bytes.size);
    cursor_take(&cursor, address - stack->start);
    *value = cursor_u64(&cursor);
    return !cursor.failed;
}

Registers frame_rule_apply(const FrameRule *rule, const Registers *callee, const StackCopy *stack)
{
    guint64 values[REGISTER_COUNT + MOST_LOADS] = {0};
    memcpy(values, callee->value, sizeof callee->value);
    guint64 known = callee->known;
    guint64 popped = 0;
    for (int i = 0; i < rule->load_count; i++) {
        Operand place = rule->loads[i];
        if (!(known >> place.term & 1))
            continue;
        guint64 address = values[place.term] + place.offset;
        if (stack_copy_read(stack, address, &values[REGISTER_COUNT + i]))
            known |= 1ULL << (REGISTER_COUNT + i);
        else if (address < stack->start)
            popped |= 1ULL << (REGISTER_COUNT + i);
    }

    Registers caller = {0};
    for (int number = 0; number < REGISTER_COUNT; number++) {
        Operand result = rule->results[number];
        if (result.term < 0)
            continue;
        /* In an epilogue, the tables still point at the slots of registers already restored. */
        if (popped >> result.term & 1 && number != REGISTER_IP)
            result = (Operand){number, 0};
        if (known >> result.term & 1)
            registers_set(&caller, number, values[result.term] + result.offset);
    }
    caller.value[REGISTER_IP] = arch_plain_address(caller.value[REGISTER_IP]);
    return caller;
}

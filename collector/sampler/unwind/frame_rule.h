/*
 * How to find the caller's registers from one instruction. libdw reads the call frame information
 * (DWARF 5, section 6.4) once for each address. It is reduced to a few loads and additions, which
 * are replayed on every stack that passes there.
 */
#pragma once

#include "collector/sampler/events/record.h"
#include "collector/sampler/symbols/image.h"

typedef enum {
    FRAME_OPAQUE,    /* there is no unwind information */
    FRAME_OUTERMOST, /* it has no caller */
    FRAME_CALLED,    /* by an ordinary call */
    FRAME_SIGNAL,    /* its "caller" was interrupted, so the address there is no return address */
} UnwindKind;

/*
 * A value as a term plus a constant. A term is a register or, from REGISTER_COUNT on, the outcome
 * of a load. A negative term is neither, and cannot be replayed.
 */
typedef struct {
    gint32 term;
    gint32 offset;
} Operand;

typedef struct {
    UnwindKind kind;
    guint64 function_start; /* by its unwind entry; 0 if it has none */
    Operand results[REGISTER_COUNT];
    int load_count;
    Operand loads[]; /* addresses on the stack */
} FrameRule;

/* Never NULL. `image` may be NULL. The caller frees the rule with g_free(). */
FrameRule *frame_rule_new(const Image *image, guint64 address);

typedef struct {
    guint64 start;
    ByteRange bytes;
} StackCopy;

bool stack_copy_read(const StackCopy *stack, guint64 address, guint64 *value);

/* The caller's registers, as far as they follow from those known and from the copy. */
Registers frame_rule_apply(const FrameRule *rule, const Registers *callee, const StackCopy *stack);

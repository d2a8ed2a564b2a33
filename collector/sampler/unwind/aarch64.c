#include "collector/sampler/unwind/arch.h"

#include <asm/perf_regs.h>
#include <string.h>

/* perf and DWARF both order the registers: x0 to x30, stack pointer, instruction pointer. */
G_STATIC_ASSERT((int)PERF_REG_ARM64_SP == REGISTER_SP && (int)PERF_REG_ARM64_PC == REGISTER_IP);

guint64 arch_sampled_registers(void)
{
    return (1ULL << REGISTER_COUNT) - 1;
}

Registers arch_read_registers(Cursor *cursor)
{
    Registers registers = {0};
    for (int number = 0; number < REGISTER_COUNT; number++)
        registers_set(&registers, number, cursor_u64(cursor));
    return registers;
}

/* This hint is XPACLRI, which strips the link register, and does nothing on an older CPU. */
guint64 arch_plain_address(guint64 address)
{
    register guint64 link __asm__("x30") = address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

CallKind arch_call_before(const guint8 code[ARCH_CALL_BYTES], gint64 *distance)
{
    guint32 instruction = 0;
    memcpy(&instruction, code, sizeof instruction);
    if ((instruction & 0xfffffc1f) == 0xd63f0000) /* blr */
        return CALL_INDIRECT;
    if (instruction >> 26 != 0x25) /* bl */
        return CALL_NONE;
    /* A signed count of instructions, in the low 26 bits, from the call itself. */
    *distance = ((gint64)((gint32)(instruction << 6) >> 6) - 1) * ARCH_CALL_BYTES;
    return CALL_DIRECT;
}

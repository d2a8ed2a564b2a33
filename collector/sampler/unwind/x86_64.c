#include "collector/sampler/unwind/arch.h"

#include <asm/perf_regs.h>
#include <string.h>

/* In the order in which a sample holds them. The DWARF numbers are those of the System V ABI. */
static const struct {
    int perf;
    int dwarf;
} sampled[] = {
    {PERF_REG_X86_AX, 0},           {PERF_REG_X86_BX, 3},           {PERF_REG_X86_CX, 2},
    {PERF_REG_X86_DX, 1},           {PERF_REG_X86_SI, 4},           {PERF_REG_X86_DI, 5},
    {PERF_REG_X86_BP, REGISTER_FP}, {PERF_REG_X86_SP, REGISTER_SP}, {PERF_REG_X86_IP, REGISTER_IP},
    {PERF_REG_X86_R8, 8},           {PERF_REG_X86_R9, 9},           {PERF_REG_X86_R10, 10},
    {PERF_REG_X86_R11, 11},         {PERF_REG_X86_R12, 12},         {PERF_REG_X86_R13, 13},
    {PERF_REG_X86_R14, 14},         {PERF_REG_X86_R15, 15},
};

guint64 arch_sampled_registers(void)
{
    guint64 mask = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sampled); i++)
        mask |= 1ULL << sampled[i].perf;
    return mask;
}

Registers arch_read_registers(Cursor *cursor)
{
    Registers registers = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(sampled); i++)
        registers_set(&registers, sampled[i].dwarf, cursor_u64(cursor));
    return registers;
}

guint64 arch_plain_address(guint64 address)
{
    return address;
}

CallKind arch_call_before(const guint8 code[ARCH_CALL_BYTES], gint64 *distance)
{
    const guint8 *end = code + ARCH_CALL_BYTES;
    if (end[-5] == 0xe8) {
        gint32 relative = 0;
        memcpy(&relative, end - sizeof relative, sizeof relative);
        *distance = relative;
        return CALL_DIRECT;
    }
    /* Opcode ff, with 2 in the middle field of the next byte, and up to five bytes of operand. */
    for (int length = 2; length <= ARCH_CALL_BYTES; length++)
        if (end[-length] == 0xff && (end[1 - length] >> 3 & 7) == 2)
            return CALL_INDIRECT;
    return CALL_NONE;
}

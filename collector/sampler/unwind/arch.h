/* All that depends on the instruction set. x86_64.c and aarch64.c implement it. */
#pragma once

#include "collector/sampler/events/cursor.h"

/*
 * Registers go by their DWARF numbers, in which the instruction pointer comes last. A call leaves
 * its return address in REGISTER_LINK, or else pushes it. The longest call has ARCH_CALL_BYTES.
 */
#if defined(__x86_64__)
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_IP = 16, REGISTER_LINK = -1 };
enum { ARCH_CALL_PUSHES = 8, ARCH_CALL_BYTES = 7 };
#elif defined(__aarch64__)
enum { REGISTER_FP = 29, REGISTER_LINK = 30, REGISTER_SP = 31, REGISTER_IP = 32 };
enum { ARCH_CALL_PUSHES = 0, ARCH_CALL_BYTES = 4 };
#else
#error "The sampler needs an implementation of arch.h for this instruction set."
#endif
enum { REGISTER_COUNT = REGISTER_IP + 1, ARCH_FRAME_ALIGNMENT = 16 };

typedef struct {
    guint64 value[REGISTER_COUNT];
    guint64 known; /* a bit for each */
} Registers;

static inline void registers_set(Registers *registers, int number, guint64 value)
{
    registers->value[number] = value;
    registers->known |= 1ULL << number;
}

static inline bool registers_know(const Registers *registers, int number)
{
    return registers->known >> number & 1;
}

/* The registers that samples carry, and the reader for them. */
guint64 arch_sampled_registers(void);
Registers arch_read_registers(Cursor *cursor);

/* A return address, without the signature that pointer authentication puts in its top bits. */
guint64 arch_plain_address(guint64 address);

typedef enum { CALL_NONE, CALL_DIRECT, CALL_INDIRECT } CallKind;

/* Whether a call ends where `code` does. A direct one's target is `distance` from that end. */
CallKind arch_call_before(const guint8 code[ARCH_CALL_BYTES], gint64 *distance);

/* What a record has of a thread's registers and stack, as it is unwound. */
#pragma once

#include "util/util.h"

/* DWARF's numbers. The PC takes the column of x86's return address, and the one after Arm's last register. */
#if defined(__aarch64__)
enum {
    REGISTER_FP = 29,
    REGISTER_LR = 30,
    REGISTER_SP = 31,
    REGISTER_PC = 32,
    REGISTERS,
};
/* x19 to x30. */
#define CALLEE_SAVED UINT64_C(0x7ff80000)
/* Above these bits a return address may have a signature. */
#define ADDRESS_BITS 48
#else
enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
    REGISTERS,
};
/* rbx, rbp and r12 to r15. */
#define CALLEE_SAVED UINT64_C(0xf048)
#define ADDRESS_BITS 63
#endif

struct frame {
    uint64_t registers[REGISTERS];
    bool is_exact; /* the PC is where it was interrupted, and not the return address of a call */
    /* The copy of the stack. */
    uint64_t stack_start;
    const unsigned char *stack;
    size_t stack_bytes;
};

enum step {
    STEP_DONE, /* the frame is now its caller's */
    STEP_OUTERMOST,
    STEP_NO_TABLE,
    STEP_FAILED, /* as when the copy ends too soon */
};

static inline bool frame_read(const struct frame *frame, uint64_t address, uint64_t *value)
{
    const uint64_t offset = address - frame->stack_start;

    if (offset > frame->stack_bytes || frame->stack_bytes - offset < sizeof(*value))
        return false;
    memcpy(value, frame->stack + offset, sizeof(*value));
    return true;
}

static inline uint64_t frame_plain_address(uint64_t address)
{
    return address & ((UINT64_C(1) << ADDRESS_BITS) - 1);
}

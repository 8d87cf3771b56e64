/* From a record to its functions. */
#pragma once

#include "cli/hot/process.h"

enum {
    STACK_DEPTH = 512
};

/* The parts of a record. It has no chain and no copy without -g. */
struct raw_stack {
    uint64_t address;
    unsigned int mode;     /* PERF_RECORD_MISC_KERNEL, or another of those */
    const uint64_t *chain; /* the kernel's, by frame pointers */
    size_t chain_count;
    const uint64_t *registers; /* of a thread of 64 bits, as SAMPLER_REGISTERS has them; or NULL */
    const unsigned char *copy;
    size_t copy_bytes;
};

struct stack {
    const struct place *places[STACK_DEPTH]; /* the innermost first, and at least that */
    size_t count;
    bool is_cut;
};

void stack_resolve(struct stack *stack, struct process *process, const struct raw_stack *raw);

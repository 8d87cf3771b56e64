/*
 * A function's tables lead to its caller whether or not it has a frame pointer, as far as the copy of the
 * stack reaches. Frame pointers serve for code with no tables, and beyond the copy.
 */
#include "cli/hot/stack.h"

#include <linux/perf_event.h>

/* A frame pointer leads to the caller's, and the return address follows that. */
enum {
    RECORD_BYTES = 16
};

struct chain {
    const uint64_t *addresses; /* the first is where it was interrupted */
    size_t count;
};

static struct chain part_of(const struct raw_stack *raw, uint64_t context)
{
    size_t start = 0;

    while (start < raw->chain_count && raw->chain[start++] != context)
        continue;

    size_t end = start;
    while (end < raw->chain_count && raw->chain[end] < PERF_CONTEXT_MAX)
        end++;
    return (struct chain){raw->chain ? raw->chain + start : NULL, end - start};
}

static bool add(struct stack *stack, const struct place *place)
{
    if (stack->count == STACK_DEPTH)
        return false;
    stack->places[stack->count++] = place;
    return true;
}

static struct frame first_frame(const struct raw_stack *raw)
{
    struct frame frame = {.is_exact = true, .stack = raw->copy, .stack_bytes = raw->copy_bytes};

#ifdef __x86_64__
    /* In perf's order: ax, bx, cx, dx, si, di, bp, sp, ip, and r8 to r15. */
    static const unsigned char numbers[REGISTERS] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                     8, 9, 10, 11, 12, 13, 14, 15};

    for (size_t i = 0; i < REGISTERS; i++)
        frame.registers[numbers[i]] = raw->registers[i];
#else
    memcpy(frame.registers, raw->registers, sizeof(frame.registers));
#endif
    frame.stack_start = frame.registers[REGISTER_SP];
    return frame;
}

/* Each function of Python has a stub that calls the interpreter. On x86 that may push no frame pointer. */
static enum step step_without_table(struct frame *frame, const struct place *place)
{
    uint64_t *registers = frame->registers;
    const bool is_stub = place->code == CODE_JIT && text_after(place->function, "py::") && !frame->is_exact;
    const uint64_t record = is_stub ? registers[REGISTER_SP] : registers[REGISTER_FP];
    uint64_t pointer;
    uint64_t address;

    if (record < registers[REGISTER_SP] || !frame_read(frame, record, &pointer) ||
        !frame_read(frame, record + sizeof(pointer), &address))
        return STEP_FAILED;
    if (record == registers[REGISTER_FP])
        registers[REGISTER_FP] = pointer;
    registers[REGISTER_SP] = record + RECORD_BYTES;
    registers[REGISTER_PC] = frame_plain_address(address);
    frame->is_exact = false;
    return STEP_DONE;
}

static bool has_frame_pointer(const struct mapping *mapping, uint64_t address)
{
    return !mapping->object || !mapping->object->tables ||
           elf_has_frame_pointer(mapping->object->tables, mapping_offset_of(mapping, address));
}

/* With `is_strict`, it ends at a function that has no frame pointer, as the chain would skip its caller. */
static void add_chain(struct stack *stack, struct process *process, struct chain chain, size_t first,
                      bool is_strict)
{
    for (size_t i = first; i < chain.count; i++) {
        /* A call may be a function's last instruction. */
        const uint64_t address = chain.addresses[i] - (i > 0);
        const struct mapping *mapping = process_find_mapping(process, address);

        if ((!mapping && i > 0) || !add(stack, process_find_place(process, mapping, address)) || !mapping ||
            (is_strict && !has_frame_pointer(mapping, address)))
            return;
    }
}

/* The kernel has followed the frame pointers beyond the copy. That helps if they lead through this frame. */
static void go_on_in_chain(struct stack *stack, struct process *process, struct chain chain, uint64_t pointer,
                           const struct frame *frame)
{
    for (size_t i = 1; i < chain.count; i++) {
        if (pointer == frame->registers[REGISTER_FP]) {
            add_chain(stack, process, chain, i, true);
            return;
        }
        if (!frame_read(frame, pointer, &pointer))
            return;
    }
}

/* Returns whether the tables have led to the thread's first function. */
static bool unwind(struct stack *stack, struct process *process, const struct raw_stack *raw,
                   struct chain chain)
{
    struct frame frame = first_frame(raw);
    const uint64_t first_pointer = frame.registers[REGISTER_FP];

    for (bool is_first = true;; is_first = false) {
        const uint64_t address = frame.registers[REGISTER_PC] - !frame.is_exact;
        const uint64_t top = frame.registers[REGISTER_SP];
        const struct mapping *mapping = process_find_mapping(process, address);

        if (!mapping && !is_first)
            return frame.registers[REGISTER_PC] == 0 && frame.registers[REGISTER_FP] == 0;

        const struct place *place = process_find_place(process, mapping, address);
        if (!add(stack, place) || !mapping)
            return false;

        struct elf_tables *tables = mapping->object ? mapping->object->tables : NULL;
        enum step step =
            tables ? elf_step(tables, mapping_offset_of(mapping, address), &frame) : STEP_NO_TABLE;
        if (step == STEP_NO_TABLE)
            step = step_without_table(&frame, place);
        if (step == STEP_FAILED && frame.registers[REGISTER_FP] >= top && has_frame_pointer(mapping, address))
            go_on_in_chain(stack, process, chain, first_pointer, &frame);
        if (step != STEP_DONE || (!is_first && !frame.is_exact && frame.registers[REGISTER_SP] <= top))
            return step == STEP_OUTERMOST;
    }
}

/* Frame pointers do not say where they end, but the C library calls these first. */
static bool reaches_start(const struct stack *stack)
{
    static const char *const starts[] = {"main",
                                         "_start",
                                         "start_thread",
                                         "__libc_start_main",
                                         "__libc_start_call_main",
                                         "runtime.goexit",
                                         "runtime.goexit.abi0"};

    for (size_t i = stack->count - MIN(stack->count, 3); i < stack->count; i++)
        for (size_t j = 0; j < COUNT_OF(starts); j++)
            if (strcmp(stack->places[i]->function, starts[j]) == 0)
                return true;
    return false;
}

void stack_resolve(struct stack *stack, struct process *process, const struct raw_stack *raw)
{
    struct objects *objects = process->objects;
    const struct chain of_kernel = part_of(raw, PERF_CONTEXT_KERNEL);
    const struct chain of_user = part_of(raw, PERF_CONTEXT_USER);

    stack->count = 0;
    stack->is_cut = false;
    if (raw->mode != PERF_RECORD_MISC_KERNEL && raw->mode != PERF_RECORD_MISC_USER) {
        add(stack, places_get(&objects->places, "[guest]", UNKNOWN, CODE_NATIVE));
        return;
    }
    if (raw->mode == PERF_RECORD_MISC_KERNEL)
        add(stack, objects_find(objects, objects->kernel, raw->address));
    for (size_t i = 1; i < of_kernel.count; i++)
        add(stack, objects_find(objects, objects->kernel, of_kernel.addresses[i] - 1));

    bool is_whole = raw->mode == PERF_RECORD_MISC_KERNEL && of_user.count == 0;
    if (raw->registers && of_user.count > 0)
        is_whole = unwind(stack, process, raw, of_user);
    else
        add_chain(stack, process, of_user, 0, false);
    if (stack->count == 0)
        add_chain(stack, process, (struct chain){&raw->address, 1}, 0, false);
    stack->is_cut = raw->chain && !is_whole && !reaches_start(stack);
}

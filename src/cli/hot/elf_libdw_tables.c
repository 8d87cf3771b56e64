/*
 * libdw works out the rules for an address from a file's .eh_frame. Each is kept for all processes that map
 * the file, which libdw's own walk, with a session for each process, cannot do.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "cli/hot/elf_file.h"

enum {
    /* Of one file, at up to 2 kB each. They are all dropped when there would be more. */
    RULES_LIMIT = 4096,
    DEPTH_LIMIT = 8,
};

struct rules {
    uint64_t offset;
    Dwarf_Frame *frame; /* or NULL */
};

struct elf_tables {
    Elf *elf;
    Dwarf_CFI *cfi;
    void *rules;
    size_t rule_count;
};

struct elf_tables *elf_read_tables(int fd)
{
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
    GElf_Phdr segment;

    /* Asking for one segment reads them all. */
    if (!cfi || !gelf_getphdr(elf, 0, &segment)) {
        dwarf_cfi_end(cfi);
        elf_end(elf);
        return NULL;
    }
    elf_cntl(elf, ELF_C_FDDONE);
    return ALLOC(struct elf_tables, .elf = elf, .cfi = cfi);
}

static void free_rules(void *rules)
{
    free(((struct rules *)rules)->frame);
    free(rules);
}

void elf_free_tables(struct elf_tables *tables)
{
    tdestroy(tables->rules, free_rules);
    dwarf_cfi_end(tables->cfi);
    elf_end(tables->elf);
    free(tables);
}

static int compare_rules(const void *a, const void *b)
{
    const uint64_t left = ((const struct rules *)a)->offset;
    const uint64_t right = ((const struct rules *)b)->offset;

    return COMPARE(left, right);
}

static bool address_of(Elf *elf, uint64_t offset, Dwarf_Addr *address)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

static Dwarf_Frame *find_rules(struct elf_tables *tables, uint64_t offset)
{
    const struct rules *known = tree_find(&tables->rules, &(struct rules){offset, NULL}, compare_rules);
    Dwarf_Addr address;
    Dwarf_Frame *frame;

    if (known)
        return known->frame;
    if (tables->rule_count++ == RULES_LIMIT) {
        tdestroy(tables->rules, free_rules);
        tables->rules = NULL;
        tables->rule_count = 1;
    }
    if (!address_of(tables->elf, offset, &address) || dwarf_cfi_addrframe(tables->cfi, address, &frame) != 0)
        frame = NULL;
    tree_add(&tables->rules, ALLOC(struct rules, offset, frame), compare_rules);
    return frame;
}

static bool push_of(const Dwarf_Op *op, const struct frame *frame, uint64_t cfa, uint64_t *value)
{
    const bool is_short = op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31;
    const uint64_t number = is_short ? (uint64_t)op->atom - DW_OP_breg0 : op->number;

    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = (uint64_t)op->atom - DW_OP_lit0;
    else if (op->atom == DW_OP_call_frame_cfa)
        *value = cfa;
    else if ((is_short || op->atom == DW_OP_bregx || op->atom == DW_OP_regx) && number < REGISTERS)
        *value = frame->registers[number] + (is_short ? op->number : op->number2);
    else
        return false;
    return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    if (atom == DW_OP_plus)
        *left += right;
    else if (atom == DW_OP_and)
        *left &= right;
    else if (atom == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else if (atom == DW_OP_shl && right < 64)
        *left <<= right;
    else
        return false;
    return true;
}

/* It knows the operations that compilers, the PLT and signal frames use. */
static bool evaluate(const Dwarf_Op *ops, size_t count, const struct frame *frame, uint64_t cfa,
                     uint64_t *value)
{
    uint64_t stack[DEPTH_LIMIT] = {0};
    size_t depth = 0;

    for (const Dwarf_Op *op = ops; op < ops + count && op->atom != DW_OP_stack_value; op++) {
        if (depth < DEPTH_LIMIT && push_of(op, frame, cfa, &stack[depth]))
            depth++;
        else if (depth >= 1 && op->atom == DW_OP_plus_uconst)
            stack[depth - 1] += op->number;
        else if (depth >= 2 && combine(op->atom, &stack[depth - 2], stack[depth - 1]))
            depth--;
        else if (depth == 0 || op->atom != DW_OP_deref ||
                 !frame_read(frame, stack[depth - 1], &stack[depth - 1]))
            return false;
    }
    *value = depth > 0 ? stack[depth - 1] : 0;
    return depth > 0;
}

/* Leaves *value alone where the rules do not change the register. It is the outermost if they say it is lost.
 */
static enum step recover(Dwarf_Frame *rules, int number, const struct frame *frame, uint64_t cfa,
                         uint64_t *value)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    uint64_t result;

    if (dwarf_frame_register(rules, number, room, &ops, &count) != 0)
        return STEP_FAILED;
    if (count == 0)
        return ops ? STEP_OUTERMOST : STEP_DONE;
    if (!evaluate(ops, count, frame, cfa, &result))
        return STEP_FAILED;
    if (ops[count - 1].atom == DW_OP_stack_value || ops[0].atom == DW_OP_regx)
        *value = result;
    /* An epilogue has taken it back from there, and the rules need not say so. */
    else if (result >= frame->stack_start && !frame_read(frame, result, value))
        return STEP_FAILED;
    return STEP_DONE;
}

enum step elf_step(struct elf_tables *tables, uint64_t offset, struct frame *frame)
{
    Dwarf_Frame *rules = find_rules(tables, offset);
    struct frame caller = *frame;
    Dwarf_Op *ops;
    size_t count;
    uint64_t cfa;

    if (!rules)
        return STEP_NO_TABLE;

    const int column = dwarf_frame_info(rules, NULL, NULL, &caller.is_exact);
    if (column < 0 || column >= REGISTERS || dwarf_frame_cfa(rules, &ops, &count) != 0 ||
        !evaluate(ops, count, frame, 0, &cfa))
        return STEP_FAILED;

    const enum step step = recover(rules, column, frame, cfa, &caller.registers[column]);
    if (step != STEP_DONE)
        return step;
    caller.registers[REGISTER_PC] = frame_plain_address(caller.registers[column]);
    caller.registers[REGISTER_SP] = cfa;
    /* A signal frame has them all. */
    for (int number = 0; number < REGISTER_PC; number++)
        if (number != column && (caller.is_exact || CALLEE_SAVED >> number & 1) &&
            recover(rules, number, frame, cfa, &caller.registers[number]) == STEP_FAILED)
            return STEP_FAILED;
    *frame = caller;
    return STEP_DONE;
}

/* On Arm it is set in every function that calls another, unless the build forbids that. */
bool elf_has_frame_pointer(struct elf_tables *tables, uint64_t offset)
{
    Dwarf_Frame *rules = find_rules(tables, offset);
    Dwarf_Op *ops;
    size_t count;

    if (!rules)
        return true;
#ifdef __aarch64__
    Dwarf_Op room[3];
    return dwarf_frame_register(rules, REGISTER_FP, room, &ops, &count) == 0 && count > 0;
#else
    return dwarf_frame_cfa(rules, &ops, &count) == 0 && count == 1 && ops->atom == DW_OP_bregx &&
           ops->number == REGISTER_FP;
#endif
}

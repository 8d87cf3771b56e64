#include "target/bpf/blocks.h"

#include "backend/perf_group.h"
#include "backend/sets.h"
#include "target/bpf/closing.h"

/* Counters of one group, for one block. */
struct part {
    struct perf_group *group;
    size_t count;
    struct counter *counters[BLOCK_COUNTERS];
    struct block *block;
};

static void cut_into_parts(const struct vec *groups, struct vec *parts)
{
    vec_for_each (struct perf_group, group, groups) {
        struct part *part = NULL;

        vec_for_each (struct counter, counter, &group->counters) {
            if (counter->members.count == 0)
                continue;
            if (!part || part->count == BLOCK_COUNTERS)
                vec_append(parts, part = ALLOC(struct part, .group = group));
            part->counters[part->count++] = counter;
        }
    }
}

static bool is_for_part(const struct block *block, const struct part *part)
{
    if (!block->is_taken || block->discards || block->group_id != part->group->id ||
        block->layout.counters != part->count ||
        !encoding_equal(&block->leader, &part->group->leader->encoding))
        return false;
    for (size_t i = 0; i < part->count; i++)
        if (!vec_equal(&part->counters[i]->members, &block->members[i]))
            return false;
    return true;
}

/* NULL at the limit. */
static struct block *block_for(struct bpf *bpf, const struct part *part)
{
    struct block *found = NULL;

    vec_for_each (struct block, block, &bpf->blocks) {
        if (is_for_part(block, part))
            return block;
        found = found || block->is_taken ? found : block;
    }
    if (!found && bpf->blocks.count == BLOCK_LIMIT)
        return NULL;
    if (!found)
        vec_append(&bpf->blocks, found = ALLOC(struct block, .layout.block = (uint32_t)bpf->blocks.count));

    found->is_taken = true;
    found->group_id = part->group->id;
    found->leader = part->group->leader->encoding;
    found->layout.counters = (uint8_t)part->count;
    found->layout.takes_turns = operand_takes_turns(member_operand(part->counters[0]->members.items[0]));
    found->led = 0;
    for (size_t i = 0; i < part->count; i++) {
        vec_append_all(&found->members[i], &part->counters[i]->members);
        if (operand_leader(member_operand(found->members[i].items[0])))
            found->led |= (uint8_t)(1U << i);
    }
    return found;
}

static int add_rows(struct bpf *bpf, struct block *block, enum row_kind kind)
{
    if (block->rows[kind])
        return 0;
    if (!backend_has_time(bpf->env))
        return -EINPROGRESS;
    return programs_add_rows(bpf->programs, kind, block->layout.block, &block->rows[kind]);
}

static int prepare_part(struct bpf *bpf, struct part *part)
{
    struct block *block = block_for(bpf, part);

    if (!block)
        return -ENOSPC;

    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++) {
        const int error = bpf->kinds >> kind & 1 ? add_rows(bpf, block, kind) : 0;

        if (error < 0)
            return error;
    }
    part->block = block;
    return 0;
}

static void empty_places(const struct bpf *bpf, int cpu, const struct block *block)
{
    for (size_t place = 0; place < BLOCK_DESCRIPTORS; place++)
        programs_set_counter(bpf->programs, cpu, block->layout.block, place, -1);
}

static int fill_place(const struct bpf *bpf, int cpu, const struct part *part, size_t place,
                      struct counter *counter)
{
    if (!counter)
        return -ENODATA;
    counter->had_reader = true;
    return programs_set_counter(bpf->programs, cpu, part->block->layout.block, place, counter->fd);
}

static int fill_places(const struct bpf *bpf, int cpu, const struct part *part)
{
    int error = 0;

    if (part->block->layout.takes_turns && bpf->programs->needs_clocks)
        error = fill_place(bpf, cpu, part, BLOCK_COUNTERS, perf_group_find(part->group, &perf_clock));
    for (size_t i = 0; i < part->count && error == 0; i++)
        error = fill_place(bpf, cpu, part, i, part->counters[i]);
    if (error < 0)
        empty_places(bpf, cpu, part->block);
    return error;
}

/* The programs read the blocks in this order. */
static void write_layouts(struct shared *shared, const struct vec *blocks)
{
    const struct block *before = NULL;
    bool has_read_slots = false;

    shared->next_count = (uint32_t)blocks->count;
    vec_for_each (const struct block, block, blocks) {
        struct block_layout *layout = &shared->next[block_index];

        *layout = block->layout;
        layout->continues =
            before && before->group_id == block->group_id && encoding_equal(&before->leader, &block->leader);
        has_read_slots = has_read_slots && layout->continues;
        /* Without the lowest bit, that one is read. */
        layout->followers = has_read_slots ? block->led : block->led & (uint8_t)(block->led - 1);
        has_read_slots = has_read_slots || block->led != 0;
        before = block;
    }
}

/* After an error the CPU has no blocks. */
static int switch_blocks(const struct bpf *bpf, int cpu, struct cpu_blocks *of_cpu, const struct vec *blocks)
{
    struct shared *shared = bpf->programs->shared;

    write_layouts(shared, blocks);

    const int error = programs_command(bpf->programs, COMMAND_TAKE_BLOCKS, cpu);
    /* A CPU that is offline must not go on with its old blocks when it returns. */
    if (error < 0) {
        shared->blocks_on[cpu] = 0;
        closing_empty_ways(bpf, cpu);
    }
    vec_for_each (struct block, block, &of_cpu->blocks) {
        block->cpus--;
        if (!vec_has(blocks, block))
            empty_places(bpf, cpu, block);
    }
    of_cpu->blocks.count = 0;
    vec_for_each (struct block, block, blocks) {
        if (error < 0)
            empty_places(bpf, cpu, block);
        else
            vec_append(&of_cpu->blocks, block);
        block->cpus += error == 0;
    }
    return blocks->count > 0 ? error : 0;
}

/* An event counts only with all its operands. */
static void note_evsels(struct cpu_blocks *of_cpu, const struct vec *parts, bool have_blocks)
{
    vec_for_each (const struct part, part, parts)
        for (size_t i = 0; i < part->count && (part->block != NULL) == have_blocks; i++)
            vec_for_each (const struct member, member, &part->counters[i]->members)
                table_put(&of_cpu->evsels, member->evsel->slot, have_blocks ? member->evsel : NULL);
}

static int explain(int error, int cpu, struct reason *why)
{
    if (error == -ENOSPC)
        return reason_set(
            why, error,
            "more events are on than BPF can count for processes and cgroups; disable some, or set "
            "attribution = perf");
    return reason_set(why, error, "the counters of cpu%d cannot be handed to BPF (%s)", cpu,
                      strerror(-error));
}

int bpf_blocks_take_groups(struct bpf *bpf, int cpu, const struct vec *groups, struct reason *why)
{
    struct cpu_blocks *of_cpu = table_get(&bpf->by_cpu, (size_t)cpu);
    AUTO_FREE_ITEMS struct vec parts = {0};
    AUTO_CLEAR struct vec blocks = {0};
    int result = 0;

    if (!of_cpu)
        of_cpu = table_put(&bpf->by_cpu, (size_t)cpu, alloc_array(1, sizeof(*of_cpu)));
    cut_into_parts(groups, &parts);
    vec_for_each (struct part, part, &parts) {
        const int error = prepare_part(bpf, part);

        if (error == -EINPROGRESS)
            return error;
        result = error < 0 ? error : result;
    }

    bool has_new = false;
    vec_for_each (struct part, part, &parts) {
        const bool is_new = part->block && !vec_has(&of_cpu->blocks, part->block);
        const int error = is_new ? fill_places(bpf, cpu, part) : 0;

        result = error < 0 ? error : result;
        part->block = error < 0 ? NULL : part->block;
        has_new = has_new || is_new;
        if (part->block)
            vec_append(&blocks, part->block);
    }

    const int error =
        has_new || blocks.count != of_cpu->blocks.count ? switch_blocks(bpf, cpu, of_cpu, &blocks) : 0;
    result = error < 0 ? error : result;
    bpf->env->generation++;
    table_clear(&of_cpu->evsels);
    if (error == 0) {
        note_evsels(of_cpu, &parts, true);
        note_evsels(of_cpu, &parts, false);
    }
    of_cpu->kinds = bpf->kinds;
    free(of_cpu->trouble);
    of_cpu->trouble = result < 0 && explain(result, cpu, why) ? alloc_text(why->text) : NULL;
    return result;
}

static int check_all_cpus(const struct bpf *bpf, enum row_kind kind, const struct evsel *evsel,
                          struct reason *why)
{
    const struct host *host = bpf->env->host;
    bool is_counted = false;

    cpu_list_for_each (cpu, host_online(host)) {
        const struct cpu_blocks *of_cpu = table_get(&bpf->by_cpu, (size_t)cpu);

        if (!event_covers(evsel->event, host, cpu))
            continue;
        is_counted = of_cpu && table_get(&of_cpu->evsels, evsel->slot) && of_cpu->kinds >> kind & 1;
        if (!is_counted)
            return sets_explain(cpu, of_cpu ? of_cpu->trouble : NULL, why);
    }
    return is_counted ? 0 : reason_set(why, -ENODATA, "no online CPU has this event");
}

/* Thousands of processes may ask in one generation. */
int bpf_blocks_check(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel, struct reason *why)
{
    uint64_t *generations = table_get(&bpf->counted_in, evsel->slot);

    if (!generations)
        generations = table_put(&bpf->counted_in, evsel->slot, alloc_array(ROW_KINDS, sizeof(*generations)));

    const int error = generations[kind] == bpf->env->generation ? 0 : check_all_cpus(bpf, kind, evsel, why);
    generations[kind] = error < 0 ? 0 : bpf->env->generation;
    return error;
}

bool bpf_blocks_serve_all(const struct bpf *bpf)
{
    table_for_each (const struct cpu_blocks, of_cpu, &bpf->by_cpu)
        if (of_cpu->blocks.count > 0 && bpf->kinds & ~of_cpu->kinds)
            return false;
    return bpf->by_cpu.slots.count > 0;
}

static bool has_event(const struct block *block, const struct evsel *evsel)
{
    for (size_t i = 0; i < block->layout.counters; i++)
        vec_for_each (const struct member, member, &block->members[i])
            if (member->evsel == evsel)
                return true;
    return false;
}

void bpf_blocks_list_unread(struct bpf *bpf, enum row_kind kind, const struct evsel *evsel,
                            struct vec *unread)
{
    closing_refresh(bpf);
    vec_for_each (struct block, block, &bpf->blocks) {
        if (!block->is_taken || !block->rows[kind] || block->read_in[kind] == bpf->env->generation ||
            (evsel && !has_event(block, evsel)))
            continue;
        block->read_in[kind] = bpf->env->generation;
        vec_append(unread, block);
    }
}

bool bpf_blocks_have_retired(const struct bpf *bpf)
{
    vec_for_each (const struct block, block, &bpf->blocks)
        if (block->is_taken && block->cpus == 0)
            return true;
    return false;
}

static void clear_members(struct block *block)
{
    for (size_t i = 0; i < BLOCK_COUNTERS; i++)
        vec_clear(&block->members[i]);
    block->is_taken = block->discards = false;
}

void bpf_blocks_reuse_retired(struct bpf *bpf)
{
    vec_for_each (struct block, block, &bpf->blocks)
        if (block->cpus == 0)
            clear_members(block);
}

void bpf_blocks_discard(struct bpf *bpf)
{
    vec_for_each (struct block, block, &bpf->blocks)
        block->discards = block->is_taken;
    table_for_each (struct cpu_blocks, of_cpu, &bpf->by_cpu)
        table_clear(&of_cpu->evsels);
}

void bpf_blocks_clear(struct bpf *bpf)
{
    vec_for_each (struct block, block, &bpf->blocks)
        clear_members(block);
    vec_free_items(&bpf->blocks);
    table_for_each (struct cpu_blocks, of_cpu, &bpf->by_cpu) {
        vec_clear(&of_cpu->blocks);
        table_clear(&of_cpu->evsels);
        free(of_cpu->trouble);
    }
    table_free_items(&bpf->by_cpu);
    table_free_items(&bpf->counted_in);
}

#include "events/probe.h"

#include "sys/perf_explain.h"

/* Intel's: event 0 with unit mask 4 is slots, and with 0x80 to 0x87 a share of them. */
enum {
    SLOTS = 0x400,
    TOPDOWN = 0x8000,
    TOPDOWN_MASK = 0xf8ff,
};

/* The kernel's error. A passing shortage says nothing of the event, and a refusal is for good. */
static int try_operand(const struct operand *operand, int cpu)
{
    AUTO_CLEAR struct vec group = {0};

    /* A tracepoint that exists counts, and closing a trial would take an RCU grace period. */
    if (operand->encoding.type == PERF_TYPE_TRACEPOINT)
        return 0;
    operand_include(operand, &group);

    const int error = perf_try_group(&group, cpu);
    return error == -EMFILE || error == -ENFILE || error == -ENOMEM ? 0 : error;
}

/* One reader tells for its socket, and a counted CPU is asked before an isolated one. */
static int probe_box(const struct event *event, struct operand *operand, const struct host *host,
                     struct reason *why)
{
    const struct cpu_list *lists[] = {host_counted(host), host_online(host)};
    uint64_t present = 0;
    uint64_t absent = 0;
    int result = -ENODEV;

    for (size_t i = 0; i < 2; i++) {
        cpu_list_for_each (cpu, lists[i]) {
            const uint64_t socket = host_place(host, cpu)->socket_bit;

            if ((i > 0 && cpu_list_has(lists[0], cpu)) || (present & socket) ||
                !operand_covers(event, operand, host, cpu))
                continue;

            const int error = try_operand(operand, cpu);
            if (error < 0)
                perf_explain_box(error, cpu, why);
            if (error < 0 && error != -EINVAL && error != -ENOENT && error != -ENODEV)
                return error;
            present |= error == 0 ? socket : 0;
            absent |= error < 0 ? socket : 0;
            result = error == 0 ? 0 : result;
        }
    }
    operand->absent |= absent & ~present;
    return result;
}

/* Sockets differ in their boxes: an empty memory channel or a core that is fused off has none. */
static void probe_uncore(struct event *event, const struct host *host)
{
    struct reason why = {"the kernel names no CPU to read its PMU"};
    int result = -ENODEV;

    for (size_t i = 0; i < event->operand_count && (result == 0 || result == -ENODEV); i++) {
        const int error = probe_box(event, &event->operands[i], host, &why);

        result = error == -ENODEV ? result : error;
    }
    if (result < 0)
        event->refusal = alloc_text(why.text);
}

/* Slots leads itself too. Only the leader's mode counts, as the PMU gives only shares of the slots. */
static void find_leader(struct operand *operand, const struct host *host)
{
    const struct encoding *encoding = &operand->encoding;
    const struct pmu *pmu = pmus_by_type(host_pmus(host), encoding->type);

    if (pmu && pmu->has_slots && ((encoding->config & TOPDOWN_MASK) == TOPDOWN || encoding->config == SLOTS))
        operand->leader = (struct encoding){.type = encoding->type, .mode = encoding->mode, .config = SLOTS};
}

/* The kernel would accept these codes, and count nothing or something else. */
static int check_code(const struct operand *operand, const struct pmu *pmu, struct reason *why)
{
    if (!pmu || !operand->model_specific ||
        (operand->encoding.type != PERF_TYPE_RAW && operand->encoding.type != pmu->type))
        return 0;
    if (operand->is_for_e_cores && strcmp(pmu->name, "cpu_atom") != 0 &&
        strcmp(pmu->name, "cpu_lowpower") != 0)
        return reason_set(why, -EOPNOTSUPP,
                          "it is an event of E cores, and the kernel has no PMU for them here");
    if (pmu_lacks_event(pmu, operand->encoding.config))
        return reason_set(why, -EOPNOTSUPP, "the PMU %s says that it lacks the event %s", pmu->name,
                          operand->native);
    return 0;
}

static bool counts_on(const struct event *event, const struct host *host, int cpu, struct reason *why)
{
    bool counts = false;

    operand_for_each (const struct operand, operand, event) {
        if (!operand_covers(event, operand, host, cpu))
            continue;
        if (check_code(operand, host_core_pmu(host, cpu), why) < 0)
            return false;

        const int error = try_operand(operand, cpu);
        if (error < 0) {
            operand_explain(event, operand, error, cpu, why);
            return false;
        }
        counts = true;
    }
    return counts;
}

/* A code that the kernel has a generic event for becomes that event, so that the two share a counter. */
static void prefer_generic(struct encoding *encoding, const struct pmu *core)
{
    if (!core || encoding_is_software(encoding) ||
        (encoding->type != PERF_TYPE_RAW && encoding->type != core->type) || encoding->config == 0 ||
        encoding->config1 != 0 || encoding->config2 != 0)
        return;
    for (uint64_t id = 0; id < PERF_COUNT_HW_MAX && encoding->type != PERF_TYPE_HARDWARE; id++)
        if (core->generic_codes[id] == encoding->config)
            *encoding = (struct encoding){.type = PERF_TYPE_HARDWARE, .mode = encoding->mode, .config = id};
}

static void probe_cpus(struct event *event, const struct host *host)
{
    struct reason why = {"no online CPU is of the kind that has it"};
    uint32_t of_parts = 0; /* operands that count only where their PMU or their kind of CPU is */
    struct cpu_list cpus;

    operand_for_each (struct operand, operand, event) {
        const uint32_t kinds = host_kinds_for(
            host, operand->pmu ? operand->pmu->type : operand->encoding.type, operand->model_specific);
        const bool is_part = operand->pmu || operand->kinds;

        of_parts |= is_part ? kinds : UINT32_MAX;
        event->kinds &= is_part ? UINT32_MAX : kinds;
        find_leader(operand, host);
    }
    event->kinds &= of_parts;

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus)
        if ((event->kinds & host_kind_of(host, cpu)) && !counts_on(event, host, cpu, &why))
            event->kinds &= ~host_kind_of(host, cpu);

    if (!(event->kinds & host_kinds_of(host, &cpus))) {
        event->kinds = 0;
        event->refusal = alloc_text(why.text);
    }
    cpu_list_for_each (cpu, &cpus)
        for (size_t i = 0; i < event->operand_count; i++)
            if (operand_covers(event, &event->operands[i], host, cpu))
                prefer_generic(&event->operands[i].encoding, host_core_pmu(host, cpu));
}

void probe_event(struct event *event, const struct host *host)
{
    if (event->refusal || event->origin == ORIGIN_TRACEPOINT || event->origin == ORIGIN_COMPONENT)
        return;
    if (event->origin == ORIGIN_UNCORE)
        probe_uncore(event, host);
    else
        probe_cpus(event, host);
}

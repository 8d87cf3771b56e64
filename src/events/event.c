#include "events/event.h"

#include "events/name.h"
#include "sys/perf_explain.h"

struct event *event_new(const char *spelling, const char *summary)
{
    struct event *event = ALLOC(struct event, .preset = -1, .index = EVENT_UNKEPT, .kinds = UINT32_MAX);

    event->name = name_from_spelling(spelling);
    event->spelling = alloc_text(spelling);
    event->summary = alloc_text(summary && *summary ? summary : spelling);
    for (char *line_end = event->summary; (line_end = strpbrk(line_end, "\r\n"));)
        *line_end = ' ';
    return event;
}

static char *copy_if_any(const char *text)
{
    return text ? alloc_text(text) : NULL;
}

struct event *event_copy(const struct event *event, const char *name)
{
    struct event *copy = alloc_array(1, sizeof(*copy));

    *copy = *event;
    copy->index = EVENT_UNKEPT;
    copy->preset = -1;
    copy->is_alias = copy->is_replacement = copy->is_portable = copy->listed = false;
    copy->same_as = copy->next_name = NULL;
    copy->is_synonym = false;
    copy->name = alloc_text(name);
    copy->spelling = alloc_text(event->spelling);
    copy->summary = alloc_text(event->summary);
    copy->notes = copy_if_any(event->notes);
    copy->refusal = copy_if_any(event->refusal);
    copy->unit_name = copy_if_any(event->unit_name);
    copy->operand_count = 0;
    copy->operands = NULL;
    for (size_t i = 0; i < event->operand_count; i++)
        event_add_operand(copy, &event->operands[i]);
    return copy;
}

void event_free(struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++)
        free(event->operands[i].native);
    free(event->operands);
    free(event->unit_name);
    free(event->refusal);
    free(event->notes);
    free(event->summary);
    free(event->spelling);
    free(event->name);
    free(event);
}

bool event_counts_alike(const struct event *a, const struct event *b)
{
    if (a->refusal || b->refusal)
        return a->refusal && b->refusal;
    if (a->origin != b->origin || a->operand_count != b->operand_count || a->unit != b->unit ||
        a->number != b->number || a->instant != b->instant)
        return false;
    for (size_t i = 0; i < a->operand_count; i++) {
        const struct operand *left = &a->operands[i];
        const struct operand *right = &b->operands[i];

        if (!encoding_equal(&left->encoding, &right->encoding) || left->weight != right->weight ||
            left->pmu != right->pmu)
            return false;
    }
    return a->origin != ORIGIN_COMPONENT || strcmp(a->spelling, b->spelling) == 0;
}

void event_add_operand(struct event *event, const struct operand *operand)
{
    event->operands = alloc_resize(event->operands, event->operand_count + 1, sizeof(*event->operands));
    event->operands[event->operand_count] = *operand;
    event->operands[event->operand_count].papi_code = 0;
    event->operands[event->operand_count++].native = alloc_text(operand->native);
}

bool operand_covers(const struct event *event, const struct operand *operand, const struct host *host,
                    int cpu)
{
    const struct pmu *pmu = operand->pmu;

    if (event->origin != ORIGIN_UNCORE)
        return event_covers(event, host, cpu) && (!pmu || !pmu->has_cpus || cpu_list_has(&pmu->cpus, cpu)) &&
               (!operand->kinds || (operand->kinds & host_kind_of(host, cpu)));
    return pmu && cpu_list_has(operand->per_package ? &pmu->package_readers : &pmu->readers, cpu) &&
           !(operand->absent & host_place(host, cpu)->socket_bit);
}

bool event_covers(const struct event *event, const struct host *host, int cpu)
{
    if (event->origin != ORIGIN_UNCORE)
        return event->origin != ORIGIN_COMPONENT && cpu_list_has(host_counted(host), cpu) &&
               (event->kinds & host_kind_of(host, cpu));
    for (size_t i = 0; i < event->operand_count; i++)
        if (operand_covers(event, &event->operands[i], host, cpu))
            return true;
    return false;
}

bool event_spans_nodes(const struct event *event)
{
    for (size_t i = 0; i < event->operand_count && event->origin == ORIGIN_UNCORE; i++) {
        const struct operand *operand = &event->operands[i];

        if (operand->pmu &&
            (operand->per_package ? operand->pmu->packages_span_nodes : operand->pmu->spans_nodes))
            return true;
    }
    return false;
}

bool event_leaves_out_guests(const struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++)
        if (perf_leaves_out_guests(&event->operands[i].encoding))
            return true;
    return false;
}

bool event_counts_both_threads(const struct event *event)
{
    operand_for_each (const struct operand, operand, event)
        if (operand->pmu && operand->pmu->class == PMU_CORE && (operand->encoding.config >> 21 & 1) &&
            pmu_format(operand->pmu, "any"))
            return true;
    return false;
}

bool event_subtracts(const struct event *event)
{
    operand_for_each (const struct operand, operand, event)
        if (operand->weight < 0)
            return true;
    return false;
}

/* PMUs like msr run whenever the CPU does. */
bool operand_takes_turns(const struct operand *operand)
{
    return !encoding_is_software(&operand->encoding) &&
           (!operand->pmu || operand->pmu->class != PMU_PER_CPU || operand->per_package);
}

const struct encoding *operand_leader(const struct operand *operand)
{
    return operand->leader.mode ? &operand->leader : NULL;
}

bool operand_needs_leader(const struct operand *operand)
{
    return operand_leader(operand) && !encoding_equal(&operand->leader, &operand->encoding);
}

bool event_needs_leader(const struct event *event)
{
    operand_for_each (const struct operand, operand, event)
        if (operand_needs_leader(operand))
            return true;
    return false;
}

bool event_suits_papi(const struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++)
        if (event->operands[i].is_corrected || operand_leader(&event->operands[i]))
            return false;
    return !event->from_kernel;
}

void operand_include(const struct operand *operand, struct vec *encodings)
{
    const struct encoding *leader = operand_leader(operand);

    if (leader) {
        encoding_include(encodings, leader);
        encodings->items[encoding_find(encodings, leader)] = encodings->items[0];
        encodings->items[0] = (void *)leader;
    }
    encoding_include(encodings, &operand->encoding);
}

int operand_explain(const struct event *event, const struct operand *operand, int error, int cpu,
                    struct reason *why)
{
    return event->origin == ORIGIN_CORE ? perf_explain(error, &operand->encoding, cpu, why)
                                        : perf_explain_box(error, cpu, why);
}

bool event_follows_tasks(const struct event *event)
{
    return event->origin != ORIGIN_UNCORE && event->origin != ORIGIN_COMPONENT && !event->instant &&
           !event->is_core_wide;
}

int event_check(const struct event *event, struct reason *why)
{
    if (event->refusal)
        return reason_set(why, -EOPNOTSUPP, "%s cannot be counted here: %s", event->name, event->refusal);
    return 0;
}

int event_check_kinds(const struct event *event, const struct host *host, struct reason *why)
{
    const uint32_t late = host_late_kinds(host);

    for (size_t i = 0; late && i < event->operand_count; i++) {
        const struct operand *operand = &event->operands[i];
        const uint32_t lacking = late & ~(operand->kinds ? operand->kinds & event->kinds : event->kinds);

        if (!operand->is_for_machine || !lacking)
            continue;

        AUTO_FREE char *names = host_name_kinds(host, lacking);
        return reason_set(why, -ENODATA,
                          "the %s cores were offline when the agent started, so it has no events for them; "
                          "restart pmcd",
                          names);
    }
    return 0;
}

int event_blame(const struct event *event, int error, struct reason *why)
{
    return reason_set(why, error, "%s cannot be counted: %s", event->name, why->text);
}

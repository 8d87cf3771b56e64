#include "events/event.h"

#include "events/name.h"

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
    copy->is_alias = copy->listed = false;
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

void event_add_operand(struct event *event, const struct operand *operand)
{
    event->operands = alloc_resize(event->operands, event->operand_count + 1, sizeof(*event->operands));
    event->operands[event->operand_count] = *operand;
    event->operands[event->operand_count].papi_code = 0;
    event->operands[event->operand_count++].native = alloc_text(operand->native);
}

/* Only a real open tells: PAPI_query_event approves presets on a machine with no PMU. */
static int try_operands(const struct event *event, int cpu, struct reason *why)
{
    for (size_t i = 0; i < event->operand_count; i++) {
        const int error = perf_try_group(&VEC_OF(&event->operands[i].encoding), cpu);

        /* A passing shortage says nothing of the event, and a refusal is for good. */
        if (error < 0 && error != -EMFILE && error != -ENFILE && error != -ENOMEM)
            return perf_explain(error, &event->operands[i].encoding, cpu, why);
    }
    return 0;
}

static void probe_uncore(struct event *event, const struct host *host)
{
    struct reason why = {"the kernel names no CPU to read its PMU"};

    cpu_list_for_each (cpu, host_online(host)) {
        if (!event_covers(event, host, cpu))
            continue;
        if (try_operands(event, cpu, &why) == 0)
            return;
        break;
    }
    event->refusal = alloc_text(why.text);
}

void event_probe(struct event *event, const struct host *host)
{
    struct reason why = {"no online CPU is of the kind that has it"};
    struct cpu_list cpus;

    /* A tracepoint that exists counts, and closing a trial would take an RCU grace period. */
    if (event->refusal || event->origin == ORIGIN_TRACEPOINT || event->origin == ORIGIN_COMPONENT)
        return;
    if (event->origin == ORIGIN_UNCORE) {
        probe_uncore(event, host);
        return;
    }
    event->kinds = UINT32_MAX;
    for (size_t i = 0; i < event->operand_count; i++)
        event->kinds &=
            host_kinds_for(host, event->operands[i].encoding.type, event->operands[i].model_specific);

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus)
        if ((event->kinds & host_kind_of(host, cpu)) && try_operands(event, cpu, &why) < 0)
            event->kinds &= ~host_kind_of(host, cpu);

    if (!(event->kinds & host_online_kinds(host))) {
        event->kinds = 0;
        event->refusal = alloc_text(why.text);
    }
}

bool event_covers(const struct event *event, const struct host *host, int cpu)
{
    if (event->origin == ORIGIN_UNCORE)
        return host_reads_uncore(host, event->operands[0].encoding.type, cpu);
    return event->origin != ORIGIN_COMPONENT && (event->kinds & host_kind_of(host, cpu));
}

bool event_follows_tasks(const struct event *event)
{
    return event->origin == ORIGIN_CORE || event->origin == ORIGIN_TRACEPOINT;
}

int event_check(const struct event *event, struct reason *why)
{
    if (event->refusal)
        return reason_set(why, -EOPNOTSUPP, "%s cannot be counted here: %s", event->name, event->refusal);
    return 0;
}

int event_blame(const struct event *event, int error, struct reason *why)
{
    return reason_set(why, error, "%s cannot be counted: %s", event->name, why->text);
}

#include "catalog/event.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "catalog/name.h"

struct event *event_new(const char *spelling, const char *summary)
{
    struct event *event = alloc_array(1, sizeof(*event));

    event->name = name_from_spelling(spelling);
    event->spelling = alloc_text(spelling);
    event->summary = alloc_text(summary && *summary ? summary : spelling);
    for (char *line_end = event->summary; (line_end = strpbrk(line_end, "\r\n"));)
        *line_end = ' ';
    event->preset = -1;
    return event;
}

void event_free(struct event *event)
{
    for (size_t i = 0; i < event->term_count; i++)
        free(event->terms[i].native);
    free(event->terms);
    free(event->refusal);
    free(event->notes);
    free(event->summary);
    free(event->spelling);
    free(event->name);
    free(event);
}

void event_add_term(struct event *event, const struct term *term)
{
    event->terms = alloc_resize(event->terms, event->term_count + 1, sizeof(*event->terms));
    event->terms[event->term_count] = *term;
    event->terms[event->term_count++].native = alloc_text(term->native);
}

/* Only a real open tells: PAPI_query_event approves presets on a machine with no PMU. */
static int try_terms(const struct event *event, int cpu, struct reason *why)
{
    for (size_t i = 0; i < event->term_count; i++) {
        struct list alone = {0};

        list_append(&alone, &event->terms[i].encoding);
        const int error = pmu_try_group(&alone, cpu);
        list_clear(&alone);

        /* A passing shortage says nothing of the event, and a refusal is for good. */
        if (error < 0 && error != -EMFILE && error != -ENFILE)
            return pmu_explain(error, &event->terms[i].encoding, cpu, why);
    }
    return 0;
}

void event_probe(struct event *event, const struct host *host)
{
    struct reason why = {"no online CPU is of the kind that has it"};
    struct cpu_list cpus;

    if (event->refusal)
        return;
    event->kinds = UINT32_MAX;
    for (size_t i = 0; i < event->term_count; i++)
        event->kinds &= host_kinds_for(host, event->terms[i].encoding.type, event->terms[i].model_specific);

    host_one_of_each_kind(host, &cpus);
    cpu_list_for_each (cpu, &cpus)
        if ((event->kinds & host_kind_of(host, cpu)) && try_terms(event, cpu, &why) < 0)
            event->kinds &= ~host_kind_of(host, cpu);

    if (!(event->kinds & host_online_kinds(host))) {
        event->kinds = 0;
        event->refusal = alloc_text(why.text);
    }
}

int event_check(const struct event *event, struct reason *why)
{
    if (event->refusal)
        return reason_set(why, -EOPNOTSUPP, "%s cannot be counted here: %s", event->name, event->refusal);
    return 0;
}

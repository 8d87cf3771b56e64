#include "pmda/indoms.h"

#include "base/alloc.h"
#include "base/text.h"
#include "catalog/components.h"
#include "pmda/agent.h"

pmInDom indoms_id(unsigned int domain, enum indom indom)
{
    return indom == INDOM_NONE ? PM_INDOM_NULL : pmInDom_build(domain, (unsigned int)indom);
}

static int component_instance(int index)
{
    return (int)(text_hash(components_name(index)) & INT32_MAX);
}

int indoms_component(unsigned int instance)
{
    for (int index = 0; index < components_count(); index++)
        if (component_instance(index) == (int)instance)
            return index;
    return -1;
}

/* Empties it, with room for `capacity` instances. */
static void restart(pmdaIndom *indom, size_t capacity)
{
    for (int i = 0; i < indom->it_numinst; i++)
        free(indom->it_set[i].i_name);
    indom->it_numinst = 0;
    indom->it_set = alloc_resize(indom->it_set, capacity, sizeof(*indom->it_set));
}

/* Takes over the name. */
static void add(pmdaIndom *indom, int instance, char *name)
{
    pmdaInstid *added = &indom->it_set[indom->it_numinst++];

    added->i_inst = instance;
    added->i_name = name;
}

void indoms_init(struct indoms *indoms)
{
    for (pmInDom serial = 0; serial < INDOM_COUNT; serial++)
        indoms->table[serial].it_indom = serial;

    restart(&indoms->table[INDOM_COMPONENT], (size_t)components_count());
    for (int index = 0; index < components_count(); index++)
        add(&indoms->table[INDOM_COMPONENT], component_instance(index), alloc_text(components_name(index)));
}

void indoms_refresh(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;
    struct list events = {0};

    if (!cpu_list_equal(&indoms->cpus, host_online(agent->host))) {
        indoms->cpus = *host_online(agent->host);
        restart(&indoms->table[INDOM_CPU], (size_t)indoms->cpus.end);
        cpu_list_for_each (cpu, &indoms->cpus)
            add(&indoms->table[INDOM_CPU], cpu, alloc_format("cpu%d", cpu));
    }

    counters_list(agent->counters, &events);
    restart(&indoms->table[INDOM_EVENT], events.count);
    list_for_each (const struct event, event, &events)
        add(&indoms->table[INDOM_EVENT], (int)metrics_event_id(agent->metrics, event),
            alloc_text(event->name));
    list_clear(&events);
}

void indoms_clear(struct indoms *indoms)
{
    for (size_t i = 0; i < INDOM_COUNT; i++) {
        restart(&indoms->table[i], 0);
        free(indoms->table[i].it_set);
    }
}

#include "pmda/indoms.h"

#include "events/components.h"
#include "pmda/agent.h"
#include "util/alloc.h"
#include "util/text.h"
#include "util/tree.h"

struct member {
    int instance;
    const void *object;
};

pmInDom indoms_id(unsigned int domain, enum indom indom)
{
    return indom == INDOM_NONE ? PM_INDOM_NULL : pmInDom_build(domain, (unsigned int)indom);
}

static int compare_members(const void *a, const void *b)
{
    return ((const struct member *)a)->instance - ((const struct member *)b)->instance;
}

void *indoms_find(const struct indoms *indoms, enum indom indom, unsigned int instance)
{
    const struct member key = {.instance = (int)(instance & INT32_MAX)};
    const struct member *member = tree_find(&indoms->members[indom], &key, compare_members);

    return member ? (void *)member->object : NULL;
}

/* Empties it, with room for `capacity` instances. */
static void restart(struct indoms *indoms, enum indom indom, size_t capacity)
{
    pmdaIndom *table = &indoms->table[indom];

    while (table->it_numinst > 0)
        free(table->it_set[--table->it_numinst].i_name);
    table->it_set = alloc_resize(table->it_set, capacity, sizeof(*table->it_set));
    tdestroy(indoms->members[indom], free);
    indoms->members[indom] = NULL;
}

/* Takes over the name. An id that is taken, as a hash may be, gives way to the next. */
static void add(struct indoms *indoms, enum indom indom, uint32_t id, char *name, const void *object)
{
    pmdaIndom *table = &indoms->table[indom];
    struct member *member = alloc_array(1, sizeof(*member));

    do
        *member = (struct member){(int)(id++ & INT32_MAX), object};
    while (tree_add(&indoms->members[indom], member, compare_members) != member);
    table->it_set[table->it_numinst].i_inst = member->instance;
    table->it_set[table->it_numinst++].i_name = name;
}

void indoms_init(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;

    for (pmInDom serial = 0; serial < INDOM_COUNT; serial++)
        indoms->table[serial].it_indom = serial;

    restart(indoms, INDOM_COMPONENT, (size_t)components_count());
    for (int index = 0; index < components_count(); index++) {
        const char *name = components_name(index);

        add(indoms, INDOM_COMPONENT, text_hash(name), alloc_text(name), name);
    }
    restart(indoms, INDOM_DEFINITION, agent->config.definitions.all.count);
    vec_for_each (const struct definition, definition, &agent->config.definitions.all)
        add(indoms, INDOM_DEFINITION, text_hash(definition->name), alloc_text(definition->name), definition);
    restart(indoms, INDOM_PROBLEM, agent->problems.count);
    vec_for_each (const char, problem, &agent->problems)
        add(indoms, INDOM_PROBLEM, (uint32_t)problem_index + 1, alloc_format("problem%zu", problem_index + 1),
            problem);
}

static void refresh_counted(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;
    const struct cpu_list *online = host_online(agent->host);
    const struct vec *thresholds = counters_thresholds(agent->counters);
    struct vec events = {0};

    restart(indoms, INDOM_CPU, (size_t)online->end);
    cpu_list_for_each (cpu, online)
        add(indoms, INDOM_CPU, (uint32_t)cpu, alloc_format("cpu%d", cpu), NULL);

    counters_list(agent->counters, &events);
    restart(indoms, INDOM_EVENT, events.count);
    vec_for_each (const struct event, event, &events)
        add(indoms, INDOM_EVENT, metrics_event_id(agent->metrics, event), alloc_text(event->name), event);
    vec_clear(&events);

    restart(indoms, INDOM_THRESHOLD, thresholds->count);
    vec_for_each (const struct threshold, threshold, thresholds)
        add(indoms, INDOM_THRESHOLD, metrics_event_id(agent->metrics, threshold->event),
            alloc_text(threshold->event->name), threshold);
}

static void add_targets(struct indoms *indoms, const struct vec *targets)
{
    vec_for_each (const struct target, target, targets) {
        if (target->detached)
            continue;
        if (target->kind == TARGET_PROCESS)
            add(indoms, INDOM_PROCESS, (uint32_t)target->id,
                alloc_format("%06d %s", target->id, target->name), target);
        else
            add(indoms, INDOM_CGROUP, (uint32_t)target->id, alloc_text(target->name), target);
    }
}

void indoms_refresh(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;
    const struct targets *targets = counters_targets(agent->counters);

    if (indoms->counters_version != counters_version(agent->counters))
        refresh_counted(agent);
    if (indoms->targets_version != targets->version) {
        restart(indoms, INDOM_PROCESS, targets->live.count + targets->ended.count);
        restart(indoms, INDOM_CGROUP, targets->live.count + targets->ended.count);
        add_targets(indoms, &targets->live);
        add_targets(indoms, &targets->ended);
    }
    indoms->counters_version = counters_version(agent->counters);
    indoms->targets_version = targets->version;
}

void indoms_clear(struct indoms *indoms)
{
    for (enum indom indom = 0; indom < INDOM_COUNT; indom++) {
        restart(indoms, indom, 0);
        free(indoms->table[indom].it_set);
    }
}

#include "pmda/indoms.h"

#include "events/components.h"
#include "pmda/agent.h"
#include "stat/problems.h"

struct instance {
    int instance;
    size_t place;
};

void *indoms_find(struct indoms *indoms, enum indom indom, unsigned int instance)
{
    const struct instance key = {.instance = (int)(instance & INT32_MAX)};

    if (indom == INDOM_NONE)
        return NULL;

    /* A fetch asks in the order of the table, which saves a search for each of thousands. */
    const struct vec *objects = &indoms->objects[indom];
    if (indoms->next >= objects->count || indoms->table[indom].it_set[indoms->next].i_inst != key.instance) {
        const struct instance *entry = tree_find(&indoms->entries[indom], &key, tree_by_number);

        if (!entry)
            return NULL;
        indoms->next = entry->place;
    }
    return objects->items[indoms->next++];
}

/* Empties it, with room for `capacity` instances. */
static void restart(struct indoms *indoms, enum indom indom, size_t capacity)
{
    pmdaIndom *table = &indoms->table[indom];

    while (table->it_numinst > 0)
        free(table->it_set[--table->it_numinst].i_name);
    table->it_set = alloc_resize(table->it_set, capacity, sizeof(*table->it_set));
    tdestroy(indoms->entries[indom], free);
    indoms->entries[indom] = NULL;
    vec_clear(&indoms->objects[indom]);
}

/* Takes over the name. An id that is taken, as a hash may be, gives way to the next. */
static void add(struct indoms *indoms, enum indom indom, uint32_t id, char *name, const void *object)
{
    pmdaIndom *table = &indoms->table[indom];
    struct instance *entry = alloc_array(1, sizeof(*entry));

    do
        *entry = (struct instance){(int)(id++ & INT32_MAX), (size_t)table->it_numinst};
    while (tree_add(&indoms->entries[indom], entry, tree_by_number) != entry);
    table->it_set[table->it_numinst].i_inst = entry->instance;
    table->it_set[table->it_numinst++].i_name = name;
    vec_append(&indoms->objects[indom], object);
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
    indoms_refresh_definitions(agent);
}

void indoms_refresh_definitions(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;

    restart(indoms, INDOM_DEFINITION, agent->config.definitions.all.count);
    vec_for_each (const struct definition, definition, &agent->config.definitions.all)
        add(indoms, INDOM_DEFINITION, text_hash(definition->name), alloc_text(definition->name), definition);
}

/* Those of the config come first, and so keep their numbers. */
static void refresh_problems(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;
    AUTO_CLEAR struct vec of_counters = {0};

    vec_free_items(&indoms->problems);
    text_append_copies(&indoms->problems, &agent->problems);
    if (agent->remember.trouble)
        vec_append(&indoms->problems, alloc_text(agent->remember.trouble));
    problems_list(agent->collector, &of_counters);
    vec_append_all(&indoms->problems, &of_counters);
    restart(indoms, INDOM_PROBLEM, indoms->problems.count);
    vec_for_each (const char, problem, &indoms->problems)
        add(indoms, INDOM_PROBLEM, (uint32_t)problem_index + 1, alloc_format("problem%zu", problem_index + 1),
            problem);
}

static void add_once(struct indoms *indoms, enum indom indom, const char *word, int number)
{
    if (number >= 0 &&
        !tree_find(&indoms->entries[indom], &(struct instance){.instance = number}, tree_by_number))
        add(indoms, indom, (uint32_t)number, alloc_format("%s%d", word, number), NULL);
}

static void refresh_counted(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;
    const struct cpu_list *online = host_online(agent->host);
    const struct vec *thresholds = &agent->collector->thresholds;
    AUTO_CLEAR struct vec evsels = {0};

    restart(indoms, INDOM_CPU, (size_t)online->end);
    restart(indoms, INDOM_SOCKET, (size_t)online->end);
    restart(indoms, INDOM_NODE, (size_t)online->end);
    cpu_list_for_each (cpu, online) {
        add_once(indoms, INDOM_CPU, "cpu", cpu);
        add_once(indoms, INDOM_SOCKET, "socket", host_place(agent->host, cpu)->socket);
        add_once(indoms, INDOM_NODE, "node", host_place(agent->host, cpu)->node);
    }

    evlist_list(&agent->collector->evlist, &evsels);
    restart(indoms, INDOM_EVENT, evsels.count);
    vec_for_each (const struct evsel, evsel, &evsels)
        add(indoms, INDOM_EVENT, metrics_event_id(agent->metrics, evsel->named),
            alloc_text(evsel->named->name), evsel->event);

    restart(indoms, INDOM_THRESHOLD, thresholds->count);
    vec_for_each (const struct threshold, threshold, thresholds)
        add(indoms, INDOM_THRESHOLD, metrics_event_id(agent->metrics, threshold->event),
            alloc_text(threshold->event->name), threshold);
}

static void add_targets(struct indoms *indoms, const struct vec *targets)
{
    vec_for_each (const struct target, target, targets) {
        if (target->is_hidden)
            continue;
        if (target->kind != TARGET_CGROUP)
            add(indoms, target->kind == TARGET_PROCESS ? INDOM_PROCESS : INDOM_PERPROC, (uint32_t)target->id,
                alloc_format("%06d %s", target->id, target->name), target);
        else
            add(indoms, INDOM_CGROUP, (uint32_t)target->id, alloc_text(target->name), target);
    }
}

void indoms_refresh(struct agent *agent)
{
    struct indoms *indoms = &agent->indoms;
    const struct targets *targets = &agent->collector->targets;

    if (indoms->collector_version != agent->collector->version)
        refresh_counted(agent);
    if (indoms->problems_version != agent->collector->problems_version)
        refresh_problems(agent);
    if (indoms->targets_version != targets->version) {
        restart(indoms, INDOM_PROCESS, targets->live.count + targets->ended.count);
        restart(indoms, INDOM_CGROUP, targets->live.count + targets->ended.count);
        add_targets(indoms, &targets->live);
        add_targets(indoms, &targets->ended);
    }
    indoms->collector_version = agent->collector->version;
    indoms->problems_version = agent->collector->problems_version;
    indoms->targets_version = targets->version;
}

void indoms_refresh_perproc(struct agent *agent)
{
    const struct perproc *perproc = &agent->collector->perproc;
    AUTO_CLEAR struct vec targets = {0};

    if (agent->indoms.perproc_version == perproc->version)
        return;
    perproc_list(perproc, &targets);
    restart(&agent->indoms, INDOM_PERPROC, targets.count);
    add_targets(&agent->indoms, &targets);
    agent->indoms.perproc_version = perproc->version;
}

void indoms_clear(struct indoms *indoms)
{
    vec_free_items(&indoms->problems);
    for (enum indom indom = 0; indom < INDOM_COUNT; indom++) {
        restart(indoms, indom, 0);
        free(indoms->table[indom].it_set);
    }
}

#include "pmda/indoms.h"

#include "events/components.h"
#include "pmda/agent.h"
#include "stat/problems.h"

static void make_room(struct instances *instances, size_t count)
{
    instances->all = alloc_resize(NULL, count + 1, sizeof(*instances->all));
}

static void add(struct instances *instances, uint32_t id, const void *object)
{
    instances->all[instances->count++] = (struct instance){(int)(id & INT32_MAX), (void *)object};
}

/* An id that is taken gives way to the next. */
static void add_hashed(struct instances *instances, void **taken, const char *name, const void *object)
{
    struct instance *added = &instances->all[instances->count];

    add(instances, text_hash(name), object);
    while (tree_add(taken, added, tree_by_number) != added)
        added->id = (int)(((uint32_t)added->id + 1) & INT32_MAX);
}

static void list_by_hash(const struct agent *agent, enum indom indom, struct instances *instances)
{
    const struct vec *definitions = &agent->config.definitions.all;
    void *taken = NULL;

    if (indom == INDOM_COMPONENT) {
        make_room(instances, (size_t)components_count());
        for (int index = 0; index < components_count(); index++)
            add_hashed(instances, &taken, components_name(index), components_name(index));
    } else {
        make_room(instances, definitions->count);
        vec_for_each (const struct definition, definition, definitions)
            add_hashed(instances, &taken, definition->name, definition);
    }
    tree_clear(&taken);
}

static void list_places(const struct host *host, enum indom indom, struct instances *instances)
{
    make_room(instances, (size_t)host_online(host)->end);
    cpu_list_for_each (cpu, host_online(host)) {
        const struct cpu_place *place = host_place(host, cpu);
        const int id = indom == INDOM_CPU ? cpu : indom == INDOM_SOCKET ? place->socket : place->node;
        bool is_new = id >= 0;

        for (size_t i = 0; i < instances->count && indom != INDOM_CPU; i++)
            is_new = is_new && instances->all[i].id != id;
        if (is_new)
            add(instances, (uint32_t)id, NULL);
    }
}

static void list_events(const struct agent *agent, struct instances *instances)
{
    AUTO_CLEAR struct vec evsels = {0};

    collector_list_shown(agent->collector, &evsels);
    make_room(instances, evsels.count);
    vec_for_each (const struct evsel, evsel, &evsels)
        add(instances, metrics_event_id(agent->metrics, evsel->named), evsel->named);
}

static void list_thresholds(const struct agent *agent, struct instances *instances)
{
    make_room(instances, agent->collector->thresholds.count);
    vec_for_each (const struct threshold, threshold, &agent->collector->thresholds)
        if (collector_shows_threshold(agent->collector, threshold))
            add(instances, metrics_event_id(agent->metrics, threshold->event), threshold);
}

/* Those of the config come first, and so keep their numbers. */
static void list_problems(struct agent *agent, struct instances *instances)
{
    const char *pending = grants_find_pending(&agent->config.grants);
    struct vec *problems = &agent->indoms.problems;
    AUTO_CLEAR struct vec of_counters = {0};

    text_append_copies(problems, &agent->problems);
    if (pending)
        vec_append(problems,
                   alloc_format("%s under [access] is still being looked up; is the directory server down?",
                                reason_quote(pending).text));
    if (agent->start.steps.count > 0)
        vec_append(problems,
                   alloc_text("the agent is still applying [start] or what was stored; fetch again"));
    if (agent->remember.trouble)
        vec_append(problems, alloc_text(agent->remember.trouble));
    problems_list(agent->collector, &of_counters);
    vec_append_all(problems, &of_counters);
    make_room(instances, problems->count);
    vec_for_each (const char, problem, problems)
        add(instances, (uint32_t)problem_index + 1, problem);
}

static enum target_kind kind_of(enum indom indom)
{
    if (indom == INDOM_THREAD)
        return TARGET_THREAD;
    return indom == INDOM_PROCESS ? TARGET_PROCESS : indom == INDOM_CGROUP ? TARGET_CGROUP : TARGET_PERPROC;
}

static void add_target(void *instances, const struct target *target)
{
    add(instances, (uint32_t)target->id, target);
}

static void list_targets(struct collector *collector, enum indom indom, struct instances *instances)
{
    make_room(instances, targets_count_at_most(&collector->targets, kind_of(indom)));
    viewer_visit(&collector->viewer, &collector->targets, kind_of(indom), add_target, instances);
}

static void list(struct agent *agent, enum indom indom, struct instances *instances)
{
    if (indom == INDOM_COMPONENT || indom == INDOM_DEFINITION)
        list_by_hash(agent, indom, instances);
    else if (indom == INDOM_EVENT)
        list_events(agent, instances);
    else if (indom == INDOM_THRESHOLD)
        list_thresholds(agent, instances);
    else if (indom == INDOM_PROBLEM)
        list_problems(agent, instances);
    else if (indoms_is_of_targets(indom))
        list_targets(agent->collector, indom, instances);
    else
        list_places(agent->host, indom, instances);
}

/* libpcp would go through the whole profile for each instance of each metric. */
static void apply_profile(struct instances *instances, pmInDom indom, const pmProfile *profile)
{
    const pmInDomProfile *own = NULL;
    size_t kept = 0;

    for (int i = 0; i < profile->profile_len && !own; i++)
        own = profile->profile[i].indom == indom ? &profile->profile[i] : NULL;

    /* The instances that it lists are the exceptions to its state. */
    const bool includes = (own ? own->state : profile->state) == PM_PROFILE_INCLUDE;
    const size_t count = own && own->instances_len > 0 ? (size_t)own->instances_len : 0;
    if (count == 0) {
        instances->count = includes ? instances->count : 0;
        return;
    }

    AUTO_FREE int *exceptions = memcpy(alloc_array(count, sizeof(int)), own->instances, count * sizeof(int));
    qsort(exceptions, count, sizeof(int), tree_by_number);
    for (size_t i = 0; i < instances->count; i++)
        if (includes == !bsearch(&instances->all[i].id, exceptions, count, sizeof(int), tree_by_number))
            instances->all[kept++] = instances->all[i];
    instances->count = kept;
}

const struct instances *indoms_select(struct agent *agent, enum indom indom, const pmProfile *profile)
{
    struct instances *instances = &agent->indoms.selected[indom];

    if (instances->is_listed)
        return instances;
    instances->is_listed = true;
    list(agent, indom, instances);
    if (profile)
        apply_profile(instances, indoms_id(agent->domain, indom), profile);
    return instances;
}

void indoms_release(struct indoms *indoms)
{
    for (enum indom indom = 0; indom < INDOM_COUNT; indom++) {
        free(indoms->selected[indom].all);
        indoms->selected[indom] = (struct instances){0};
    }
    vec_free_items(&indoms->problems);
}

static char *name_instance(enum indom indom, struct instance instance)
{
    switch (indom) {
    case INDOM_CPU:
        return alloc_format("cpu%d", instance.id);
    case INDOM_SOCKET:
        return alloc_format("socket%d", instance.id);
    case INDOM_NODE:
        return alloc_format("node%d", instance.id);
    case INDOM_PROBLEM:
        return alloc_format("problem%d", instance.id);
    case INDOM_COMPONENT:
        return alloc_text(instance.object);
    case INDOM_EVENT:
        return alloc_text(((const struct event *)instance.object)->name);
    case INDOM_DEFINITION:
        return alloc_text(((const struct definition *)instance.object)->name);
    case INDOM_THRESHOLD:
        return alloc_text(((const struct threshold *)instance.object)->event->name);
    case INDOM_CGROUP:
        return alloc_text(((const struct target *)instance.object)->name);
    default:
        return alloc_format("%06d %s", instance.id, ((const struct target *)instance.object)->name);
    }
}

/* Clients ask for thousands one by one, so this does not list them all. */
static void select_one_target(struct agent *agent, enum indom indom, int id, const char *name)
{
    struct targets *targets = &agent->collector->targets;
    struct instances *instances = &agent->indoms.selected[indom];
    const long number = name ? strtol(name, NULL, 10) : id;
    struct target *target = NULL;

    if (name && indom == INDOM_CGROUP)
        target = targets_find_by_path(targets, name);
    else if (number >= 0 && number <= INT32_MAX)
        target = targets_find(targets, kind_of(indom), (int)number);
    instances->is_listed = true;
    make_room(instances, 1);
    if (target && viewer_sees(&agent->collector->viewer, targets, target))
        add_target(instances, target);
}

int indoms_answer(struct agent *agent, enum indom indom, int instance, char *name, pmInResult **result,
                  pmdaExt *ext)
{
    pmdaIndom *table = &agent->indoms.table[indom];
    AUTO_FREE_ITEMS struct vec names = {0};
    char padded[16];
    uint32_t pid;

    if (indoms_is_of_targets(indom) && (name || instance != (int)PM_IN_NULL))
        select_one_target(agent, indom, instance, name);
    /* As for proc.*, a PID alone names its instance. */
    if (name && indoms_is_of_targets(indom) && indom != INDOM_CGROUP && text_to_u32(name, &pid)) {
        pmsprintf(padded, sizeof(padded), "%06u", pid);
        name = padded;
    }

    const struct instances *instances = indoms_select(agent, indom, NULL);
    AUTO_FREE pmdaInstid *set = alloc_array(instances->count + 1, sizeof(*set));
    for (size_t i = 0; i < instances->count; i++) {
        set[i] = (pmdaInstid){instances->all[i].id, name_instance(indom, instances->all[i])};
        vec_append(&names, set[i].i_name);
    }
    *table = (pmdaIndom){table->it_indom, (int)instances->count, set};

    const int error = pmdaInstance(table->it_indom, instance, name, result, ext);
    *table = (pmdaIndom){.it_indom = table->it_indom};
    indoms_release(&agent->indoms);
    return error;
}

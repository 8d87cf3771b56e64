#include "target/descriptors/attribution.h"

#include "backend/groups.h"
#include "backend/sets.h"
#include "sys/cgroup_inotify.h"
#include "sys/pidfd.h"
#include "target/descriptors/perf_thread.h"
#include "target/descriptors/process_groups.h"
#include "target/descriptors/process_tree.h"
#include "target/rules.h"

enum {
    /* Of starts, so that they go on when opening counters takes all the time. */
    CHECKS_AT_LEAST = 16
};

struct descriptors {
    struct attribution attribution; /* first, so that it leads here */
    struct cgroup_inotify *inotify; /* or NULL */
    struct process_tree tree;
    struct evlist of_processes; /* the events in their groups, while there are any */
    uint64_t version;           /* of the evlist that those were made from */
    size_t states;
    size_t live_processes;
};

/* The state of a target. */
struct own {
    struct sets sets;
    uint64_t setuid_execs; /* of the process, as its sets know them */
    bool is_counted;       /* between begin() and end() */
    bool has_exited;
};

static struct descriptors *descriptors_of(const struct target *target)
{
    return (struct descriptors *)target->attribution;
}

/* NULL for a target of another attribution. */
static struct own *own_of(const struct attribution *attribution, const struct target *target)
{
    return target->attribution == attribution ? target->state : NULL;
}

static void report(const struct counter_set *set, const struct evsel *evsel, size_t operand,
                   struct difference difference)
{
    struct target *target = set->owner;

    if (!set->discard)
        target->attribution->targets->keeper.report(target, evsel, operand, difference);
}

static void report_gap(const struct counter_set *set)
{
    target_note_gap(set->owner);
}

static struct own *add_state(struct target *target, const struct backend *backend)
{
    struct own *own = target->state = alloc_array(1, sizeof(*own));

    own->sets.model =
        (struct counter_set){.backend = backend,
                             .env = target->attribution->targets->env,
                             .origins = 1U << ORIGIN_CORE | 1U << ORIGIN_TRACEPOINT | 1U << ORIGIN_PER_CPU,
                             .cpu = -1,
                             .report = report,
                             .report_gap = report_gap,
                             .owner = target};
    descriptors_of(target)->states++;
    return own;
}

static void close_cgroups(struct descriptors *descriptors)
{
    cgroup_inotify_close(descriptors->inotify);
    descriptors->inotify = NULL;
    descriptors->attribution.wake_fd = -1;
    descriptors->attribution.targets->cgroups = NULL;
}

static int prepare(struct attribution *attribution, enum target_kind kind, struct reason *why)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;
    struct targets *targets = attribution->targets;

    if (kind != TARGET_CGROUP || descriptors->inotify)
        return 0;

    int error = cgroup_inotify_open(&descriptors->inotify, rules_listener(targets), why);
    if (error < 0)
        return error;
    attribution->wake_fd = descriptors->inotify->fd;
    targets->cgroups = descriptors->inotify->tree;
    targets->of_cgroups = attribution;
    error = cgroups_check_kernel(targets->cgroups->folder, host_first_cpu(targets->env->host), why);
    if (error < 0)
        close_cgroups(descriptors);
    return error;
}

static int survey(struct attribution *attribution, struct reason *why)
{
    const int error = process_tree_scan(&((struct descriptors *)attribution)->tree, why);

    return error == -EINPROGRESS ? 0 : error;
}

static int attach(struct attribution *attribution, const struct vec *processes, struct reason *why)
{
    bool has_new = false;

    vec_for_each (struct target, target, processes) {
        has_new = has_new || !target->is_live;
        if (!target->state)
            add_state(target, &perf_thread_backend)->sets.model.process =
                process_new(&descriptors_of(target)->tree, target->id, target->start_time);
    }
    return has_new ? survey(attribution, why) : 0;
}

static void begin(struct target *target)
{
    struct own *own = target->state;

    if (!own) {
        own = add_state(target, &perf_cpu_backend);
        own->sets.model.cgroup = cgroups_path(target->attribution->targets->cgroups->folder, target->name);
    }

    const struct counter_set *failed = sets_find_failed(&own->sets);
    if (failed && failed->error == -ECANCELED)
        sets_reopen(&own->sets, NULL);
    descriptors_of(target)->live_processes += target->kind == TARGET_PROCESS && !own->is_counted;
    own->is_counted = true;
}

/* Each target's counters start with it, and report to it alone. */
static void flush(UNUSED struct attribution *attribution)
{
}

static void finish(struct target *target)
{
    struct own *own = target->state;
    struct process *process = own ? own->sets.model.process : NULL;

    if (!process || !pidfd_has_exited(target->pidfd))
        return;
    /* Its last records tell whether it kept its counters, and under which name. */
    process_tree_drain(process->tree);
    if (*process->command)
        target_rename(target, process->command);
    own->has_exited = true;
}

static void end(struct target *target)
{
    struct own *own = target->state;

    sets_want(&own->sets, NULL);
    sets_reopen(&own->sets, NULL);
    if (own->has_exited)
        process_forget_members(own->sets.model.process);
    descriptors_of(target)->live_processes -= target->kind == TARGET_PROCESS;
    own->is_counted = false;
}

static bool release(struct target *target)
{
    struct own *own = target->state;

    if (!own)
        return true;
    if (own->sets.by_cpu.slots.count > 0)
        return false;
    if (own->sets.model.process)
        process_free(own->sets.model.process);
    free((char *)own->sets.model.cgroup);
    free(own);
    target->state = NULL;
    descriptors_of(target)->states--;
    return true;
}

static void trim(struct attribution *attribution)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;

    if (descriptors->inotify && attribution->targets->rules.all.count == 0)
        close_cgroups(descriptors);
    attribution->has_cgroups = descriptors->inotify != NULL;
    attribution->has_processes = descriptors->live_processes > 0;
}

static void destroy(struct attribution *attribution)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;

    process_tree_clear(&descriptors->tree);
    evlist_clear(&descriptors->of_processes);
    free(descriptors);
}

static int check(const struct target *target, const struct evsel *evsel, struct reason *why)
{
    const struct own *own = target->state;
    const int error = sets_check_all(&own->sets, evsel, why);

    if (error == 0 || !own->has_exited || own->sets.model.process->setuid_execs == 0)
        return error;

    AUTO_FREE char *cause = process_explain_setuid(own->sets.model.process);
    return reason_set(why, -ECANCELED, "%s", cause);
}

/* One that has ended may still have counters that are open. */
static int read_target(struct target *target, const struct evsel *evsel, struct reason *why)
{
    const struct own *own = target->state;
    int error = target->is_live ? check(target, evsel, why) : 0;

    table_for_each (struct counter_set, set, &own->sets.by_cpu)
        if (error == 0 && set->state)
            error = sets_read_one(set, evsel, why);
    return error;
}

/* Each counter can fail by itself. */
static bool reads_all(UNUSED struct target *target)
{
    return false;
}

static const char *trouble(const struct target *target)
{
    const struct counter_set *failed = sets_find_failed(&((const struct own *)target->state)->sets);

    return failed ? failed->error_text : NULL;
}

static const char *explain_waiting(const struct target *target)
{
    return target->kind == TARGET_PROCESS ? "the machine's counters leave none for it; enable fewer hardware "
                                            "events, or attach its cgroup"
                                          : NULL;
}

static owner_id owner(const struct target *target)
{
    const struct own *own = target->state;
    const struct process *process = own ? own->sets.model.process : NULL;

    return !process ? OWNER_UNSEEN : process->setuid_execs > 0 ? OWNER_MIXED : process->owner;
}

static void follow_processes(struct descriptors *descriptors)
{
    struct targets *targets = descriptors->attribution.targets;

    process_tree_drain(&descriptors->tree);
    if (descriptors->tree.scan)
        survey(&descriptors->attribution, &(struct reason){""});
    if (!descriptors->tree.has_changes)
        return;
    descriptors->tree.has_changes = false;
    targets->has_changed = true;
    targets_for_each (target, targets) {
        struct own *own = own_of(&descriptors->attribution, target);

        if (own && own->sets.model.process && own->setuid_execs != own->sets.model.process->setuid_execs) {
            own->setuid_execs = own->sets.model.process->setuid_execs;
            sets_mark(&own->sets);
        }
    }
}

static bool follow(struct attribution *attribution)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;
    bool has_more = descriptors->inotify != NULL;

    follow_processes(descriptors);
    for (bool is_first = true; has_more && (is_first || backend_has_time(attribution->targets->env));
         is_first = false)
        has_more = cgroup_inotify_step(descriptors->inotify);
    if (descriptors->inotify)
        cgroup_walk_rest(descriptors->inotify->tree);
    return has_more || descriptors->tree.scan || descriptors->tree.has_changes;
}

static void plan(struct attribution *attribution, uint64_t version)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;
    const struct targets *targets = attribution->targets;
    const struct evlist *of_processes = NULL;

    if (descriptors->live_processes > 0 && descriptors->version != version) {
        process_groups_make(&descriptors->of_processes, targets->evlist, targets->env);
        descriptors->version = version;
    }
    for (struct target *target = descriptors->states > 0 ? targets_next(targets, NULL) : NULL; target;
         target = targets_next(targets, target)) {
        struct own *own = own_of(attribution, target);
        const struct evlist *wanted =
            target->kind == TARGET_PROCESS ? &descriptors->of_processes : targets->evlist;

        if (!own)
            continue;
        sets_want(&own->sets,
                  target->no_room == 0 && sets_have_work(&own->sets, targets->evlist) ? wanted : NULL);
        of_processes = target->kind == TARGET_PROCESS && own->sets.wanted ? wanted : of_processes;
    }
    sets_want(&descriptors->tree.records.sets, of_processes);
}

static void list_sets(struct attribution *attribution, struct vec *all)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;
    struct pool *pools = attribution->targets->pools;
    struct target *target;

    vec_append(all, &descriptors->tree.records.sets);
    /* The newest first: they are the ones that are counting nothing yet. */
    for (struct pool *pool = pools; pool < pools + POOL_PERPROC && descriptors->states > 0; pool++) {
        TAILQ_FOREACH_REVERSE (target, &pool->live, target_list, link)
            if (own_of(attribution, target))
                vec_append(all, &own_of(attribution, target)->sets);
        TAILQ_FOREACH (target, &pool->ended, link)
            if (own_of(attribution, target) && own_of(attribution, target)->sets.pending)
                vec_append(all, &own_of(attribution, target)->sets);
    }
}

static void discard(struct attribution *attribution)
{
    AUTO_CLEAR struct vec all = {0};

    list_sets(attribution, &all);
    vec_for_each (struct sets, sets, &all)
        if (sets->model.report)
            sets_discard(sets);
}

static bool settle(struct attribution *attribution)
{
    const struct targets *targets = attribution->targets;
    size_t checked = 0;

    if (!attribution->has_cgroups)
        return false;
    targets_for_each (target, targets) {
        const struct own *own = own_of(attribution, target);

        if (!own || target->start != START_UNKNOWN || target->no_room < 0 || own->sets.pending)
            continue;
        if (checked++ >= CHECKS_AT_LEAST && !backend_has_time(targets->env))
            return true;
        target_check_start(target, targets->cgroups->folder);
    }
    return false;
}

/* Appends the groups that have waited too long. Returns whether another one is waiting. */
static bool find_stalled(struct descriptors *descriptors, struct counter_set *set, uint64_t patience,
                         struct vec *stalled)
{
    bool is_waiting = false;

    vec_for_each (const struct group, group, &descriptors->of_processes.groups) {
        bool has_grown = false;

        if (group->leader == &perf_dummy || group->spare)
            continue;
        if (perf_thread_stalled(set, group, &has_grown) >= patience)
            vec_include(stalled, group);
        else
            is_waiting = is_waiting || has_grown;
    }
    return is_waiting;
}

static bool split_stalled(struct attribution *attribution, uint64_t patience)
{
    struct descriptors *descriptors = (struct descriptors *)attribution;
    struct targets *targets = attribution->targets;
    /* A process's group runs only in those of its turns in which the machine's leave room. */
    const size_t turns =
        evlist_count_core_groups(targets->evlist) * evlist_count_core_groups(&descriptors->of_processes);
    AUTO_CLEAR struct vec processes = {0};
    AUTO_CLEAR struct vec stalled = {0};
    bool is_waiting = false;
    bool has_split = false;

    if (descriptors->live_processes == 0 || turns == 0)
        return false;
    patience = MAX(patience, MIN(turns * PATIENCE_PER_GROUP, SECOND));
    targets_for_each (target, targets) {
        struct own *own = target->kind == TARGET_PROCESS ? own_of(attribution, target) : NULL;
        struct counter_set *set = own ? table_get(&own->sets.by_cpu, 0) : NULL;

        if (set && set->state) {
            vec_append(&processes, &own->sets);
            is_waiting = find_stalled(descriptors, set, patience, &stalled) || is_waiting;
        }
    }
    vec_for_each (const struct group, group, &stalled)
        has_split = evlist_halve(&descriptors->of_processes, group) || has_split;
    for (size_t i = 0; i < processes.count && has_split; i++)
        sets_mark(processes.items[i]);
    targets->has_changed = targets->has_changed || has_split;
    return is_waiting;
}

/* What a process has open stays as it is, however many threads have inherited it since. */
static size_t cost_of(const struct target *target, const struct evlist *evlist, struct cost cost)
{
    if (!target || target->kind == TARGET_CGROUP)
        return cost.of_cgroup;

    const struct sets *sets = &((const struct own *)target->state)->sets;
    const struct counter_set *set = table_get(&sets->by_cpu, 0);
    size_t sum = 0;

    vec_for_each (const struct evsel, evsel, &evlist->evsels) {
        const size_t open = set && set->state && !set->reopen ? perf_thread_descriptors(set, evsel) : 0;

        if (event_follows_tasks(evsel->event))
            sum += open > 0 ? open : evsel->event->operand_count * sets->model.process->threads;
    }
    return sum;
}

/* The processes have a ring on each CPU. Beside the machine, one cgroup and one process may be running. */
static struct overhead overhead(const struct attribution *attribution)
{
    const size_t rings = (size_t)host_online(attribution->targets->env->host)->end;

    return (struct overhead){attribution->has_processes ? rings : 0,
                             (size_t)attribution->has_processes + attribution->has_cgroups};
}

struct attribution *descriptors_attribution_new(struct targets *targets)
{
    static const struct attribution_ops ops = {
        prepare, attach,    begin,       flush,         discard, finish,          end,   release, trim,
        destroy, check,     read_target, reads_all,     trouble, explain_waiting, owner, follow,  survey,
        plan,    list_sets, settle,      split_stalled, cost_of, overhead};
    struct descriptors *descriptors =
        ALLOC(struct descriptors, .attribution = {&ops, targets, -1, false, false});

    process_tree_init(&descriptors->tree, targets->env);
    return &descriptors->attribution;
}

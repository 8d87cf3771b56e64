#include "target/rules.h"

#include "sys/cgroup_walk.h"

enum {
    /* After each flush, so that slow flushes do not take all the time. */
    STARTS_AT_LEAST = 64
};

struct waiting {
    TAILQ_ENTRY(waiting) link;
    struct cgroup *cgroup;
    bool is_left_out; /* it has found no room */
};

static enum pool_name pool_of(const struct cgroup *cgroup)
{
    return cgroup->standing.is_delegated ? POOL_DELEGATED : POOL_HOST;
}

/* The one that shows its targets to the most readers, or NULL. */
static struct rule *best_of(const struct vec *rules)
{
    struct rule *best = NULL;

    vec_for_each (struct rule, rule, rules)
        if (!best || rule->asker > best->asker)
            best = rule;
    return best;
}

static bool counts_anything(const struct targets *targets)
{
    vec_for_each (const struct evsel, evsel, &targets->evlist->evsels)
        if (evsel->counting_since > 0 && event_follows_tasks(evsel->event))
            return true;
    return false;
}

/* One that `is_late` should have been counted from when it was made. */
static void start(struct targets *targets, struct cgroup *cgroup, struct rule *rule, bool is_late,
                  uint64_t now)
{
    const bool is_seen = cgroup->is_new && cgroup->made_at > 0;
    const bool may_miss = !is_seen && is_late && counts_anything(targets);

    /* One that came and went unseen is listed too, with no count, if it should have had one. */
    if (cgroup->id == 0 && !may_miss)
        return;

    struct target *target = targets_get_cgroup(targets, cgroup);
    target->rule = rule;
    if (may_miss && target->start != START_MISSED)
        target->start = START_UNKNOWN;
    else if (!may_miss && !is_seen && cgroups_has_run(targets->cgroups->folder, target->name))
        target->ran_before = true;
    targets_start(targets, target, is_seen ? MIN(cgroup->made_at, now) : now);
}

static void stop_waiting(struct targets *targets, struct cgroup *cgroup)
{
    struct waiting *waiting = cgroup->waiting;

    if (!waiting)
        return;
    TAILQ_REMOVE(&targets->rules.waiting[pool_of(cgroup)], waiting, link);
    free(waiting);
    cgroup->waiting = NULL;
}

static void leave_out(struct targets *targets, struct waiting *waiting)
{
    targets->missed += !waiting->cgroup->was_missed;
    waiting->cgroup->was_missed = waiting->is_left_out = true;
}

static void take_match(void *context, struct cgroup *cgroup, const struct vec *rules)
{
    struct targets *targets = context;
    struct rule *rule = best_of(rules);
    const bool is_due = cgroup->is_new && rule->asker != ASKER_NOBODY;

    if (cgroup->target && rule->asker != ASKER_NOBODY)
        ((struct target *)cgroup->target)->rule = rule;
    if (cgroup->target || cgroup->waiting)
        return;
    /* It may be gone at the next step. */
    if (is_due && targets_have_room(targets, pool_of(cgroup))) {
        start(targets, cgroup, rule, true, clock_now());
        return;
    }

    struct waiting *waiting = cgroup->waiting = ALLOC(struct waiting, .cgroup = cgroup);
    TAILQ_INSERT_TAIL(&targets->rules.waiting[pool_of(cgroup)], waiting, link);
    targets->rules.on_trial += rule->asker == ASKER_NOBODY && pool_of(cgroup) == POOL_HOST;
    if (is_due) {
        targets->missed++;
        cgroup->was_missed = true;
    }
}

static void take_removal(void *context, struct cgroup *cgroup)
{
    stop_waiting(context, cgroup);
    if (cgroup->target)
        targets_end(context, cgroup->target);
}

struct cgroup_listener rules_listener(struct targets *targets)
{
    return (struct cgroup_listener){&targets->rules.matcher, take_match, take_removal, targets};
}

struct rule *rules_find(const struct targets *targets, const char *pattern)
{
    return tree_find(&targets->rules.by_pattern, &(struct rule){.pattern = (char *)pattern}, tree_by_name);
}

struct rule *rules_add(struct targets *targets, const char *pattern)
{
    struct rule *rule = ALLOC(struct rule, .pattern = alloc_text(pattern));

    vec_append(&targets->rules.all, tree_add(&targets->rules.by_pattern, rule, tree_by_name));
    matcher_add(&targets->rules.matcher, pattern, rule);
    return rule;
}

static void walk(const struct targets *targets)
{
    do
        cgroup_walk_step(targets->cgroups);
    while (!cgroup_walk_is_done(targets->cgroups) && backend_has_time(targets->env));
    cgroup_walk_rest(targets->cgroups);
}

size_t rules_try(struct targets *targets)
{
    targets->rules.on_trial = 0;
    cgroup_walk_restart(targets->cgroups);
    walk(targets);
    return targets->rules.on_trial;
}

void rules_apply(struct targets *targets)
{
    cgroup_walk_restart(targets->cgroups);
    targets->has_changed = true;
}

/* Looks up a rule for each target that lacks one, as far as there is time. */
static void claim(struct targets *targets, struct target_list *list)
{
    for (struct target *target = TAILQ_FIRST(list), *next; target; target = next) {
        AUTO_CLEAR struct vec rules = {0};

        next = TAILQ_NEXT(target, link);
        if (target->kind != TARGET_CGROUP || target->rule || target->is_hidden)
            continue;
        if (targets->rules.all.count > 0 && !backend_has_time(targets->env)) {
            targets->rules.has_unclaimed = true;
            return;
        }
        matcher_owners_of_name(&targets->rules.matcher, target->name, target->standing.kind, &rules);
        target->rule = best_of(&rules);
        if (!target->rule)
            targets_detach(targets, target);
    }
}

static void claim_all(struct targets *targets)
{
    targets->of_cgroups->ops->flush(targets->of_cgroups);
    targets->rules.has_unclaimed = false;
    for (struct pool *pool = targets->pools; pool < targets->pools + POOL_PERPROC; pool++) {
        claim(targets, &pool->live);
        claim(targets, &pool->ended);
    }
}

static void unclaim(struct targets *targets, const struct target_list *list)
{
    struct target *target;

    TAILQ_FOREACH (target, list, link) {
        if (target->rule && target->rule->is_dropped) {
            target->rule = NULL;
            targets->rules.has_unclaimed = true;
        }
    }
}

static bool keep_unless_dropped(void *item, void *context)
{
    struct rule *rule = item;
    struct rules *rules = context;

    if (!rule->is_dropped)
        return true;
    matcher_remove(&rules->matcher, rule->pattern);
    tdelete(rule, &rules->by_pattern, tree_by_name);
    free(rule->pattern);
    free(rule);
    return false;
}

void rules_drop(struct targets *targets)
{
    struct rules *rules = &targets->rules;
    const size_t before = rules->all.count;

    for (enum pool_name pool = 0; pool < POOL_PERPROC; pool++) {
        unclaim(targets, &targets->pools[pool].live);
        unclaim(targets, &targets->pools[pool].ended);
    }
    vec_filter(&rules->all, keep_unless_dropped, rules);
    if (rules->all.count == before)
        return;
    if (rules->all.count == 0)
        vec_clear(&rules->all);

    /* The walk brings back those that still match. */
    for (enum pool_name pool = 0; pool < POOL_PERPROC; pool++)
        while (!TAILQ_EMPTY(&rules->waiting[pool]))
            stop_waiting(targets, TAILQ_FIRST(&rules->waiting[pool])->cgroup);
    rules_apply(targets);
    if (rules->has_unclaimed)
        claim_all(targets);
}

static bool can_start(const struct targets *targets, enum pool_name pool)
{
    return !TAILQ_EMPTY(&targets->rules.waiting[pool]) && targets_have_room(targets, pool);
}

bool rules_have_work(const struct targets *targets)
{
    return targets->cgroups && (!cgroup_walk_is_done(targets->cgroups) || targets->rules.has_unclaimed ||
                                can_start(targets, POOL_HOST) || can_start(targets, POOL_DELEGATED));
}

static void start_first(struct targets *targets, enum pool_name pool, uint64_t now)
{
    struct cgroup *cgroup = TAILQ_FIRST(&targets->rules.waiting[pool])->cgroup;
    AUTO_CLEAR struct vec rules = {0};

    stop_waiting(targets, cgroup);
    cgroup_tree_owners(targets->cgroups, cgroup, &rules);
    start(targets, cgroup, best_of(&rules), cgroup->was_missed, now);
    cgroup->was_missed = false;
}

static void start_waiting(struct targets *targets)
{
    if (can_start(targets, POOL_HOST) || can_start(targets, POOL_DELEGATED)) {
        /* What was counted before is not theirs. */
        targets->of_cgroups->ops->flush(targets->of_cgroups);

        const uint64_t now = clock_now();
        for (size_t count = 0; count < STARTS_AT_LEAST || backend_has_time(targets->env); count++) {
            const enum pool_name pool = can_start(targets, POOL_HOST) ? POOL_HOST : POOL_DELEGATED;

            if (!can_start(targets, pool))
                break;
            start_first(targets, pool, now);
        }
    }
    for (enum pool_name pool = 0; pool < POOL_PERPROC; pool++) {
        struct waiting *waiting = TAILQ_LAST(&targets->rules.waiting[pool], waiting_list);

        for (; waiting && !waiting->is_left_out && !targets_have_room(targets, pool);
             waiting = TAILQ_PREV(waiting, waiting_list, link))
            leave_out(targets, waiting);
    }
}

void rules_work(struct targets *targets)
{
    if (targets->rules.has_unclaimed)
        claim_all(targets);
    if (!cgroup_walk_is_done(targets->cgroups))
        walk(targets);
    start_waiting(targets);
}

void rules_list_problems(const struct targets *targets, struct vec *sentences)
{
    const struct cgroup_tree *tree = targets->cgroups;
    struct reason why;

    if (!tree || targets->rules.all.count == 0)
        return;
    if (cgroups_check_view(tree->folder, &why) < 0)
        vec_append(sentences, alloc_text(why.text));
    if (rules_have_work(targets))
        vec_append(sentences,
                   alloc_text("the agent is still looking for the cgroups that match; fetch again"));
    if (!TAILQ_EMPTY(&targets->rules.waiting[POOL_HOST]) && !targets_have_room(targets, POOL_HOST))
        vec_append(sentences,
                   alloc_format("some cgroups that match are not attached: there are %d targets; detach some",
                                TARGET_LIMIT));
    if (tree->error == -ENOSPC)
        vec_append(
            sentences,
            alloc_text("some cgroups that match may not be attached: the machine has more than BPF has "
                       "rows for, or than fs.inotify.max_user_watches allows"));
    else if (tree->error < 0)
        vec_append(
            sentences,
            alloc_format(
                "some cgroups that match may not be attached yet: the agent could not look at all (%s)",
                strerror(-tree->error)));
    if (tree->lacks_delegated || (!TAILQ_EMPTY(&targets->rules.waiting[POOL_DELEGATED]) &&
                                  !targets_have_room(targets, POOL_DELEGATED)))
        vec_append(sentences,
                   alloc_text("some cgroups that users have made are not attached, as there are too many; "
                              "they still count for the cgroups above them"));
    if (tree->nameless > 0)
        vec_append(sentences,
                   alloc_format("%zu cgroups cannot be attached, as their names are too long; they still "
                                "count for the cgroups above them",
                                tree->nameless));
}

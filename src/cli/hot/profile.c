#include "cli/hot/profile.h"

enum {
    /* About 50 MB. */
    SIZE_LIMIT = 500000,
    /* A thread with fewer records is short-lived. Up to so many of one name keep their own rows. */
    FEW_RECORDS = 100,
    KEPT_APART = 8,
};

struct short_lived {
    struct owner all; /* first, for compare_names() */
    struct vec apart;
};

static const struct place cut = {"", (char *)"[stack cut]", CODE_NONE, NULL};
static const struct place no_room = {"", (char *)"[too many stacks]", CODE_NONE, NULL};

/* For structs whose first member is a pointer. */
static int compare_firsts(const void *a, const void *b)
{
    return tree_by_address(*(const void *const *)a, *(const void *const *)b);
}

static int compare_names(const void *a, const void *b)
{
    const struct owner *left = a;
    const struct owner *right = b;
    const int order = strcmp(left->command, right->command);

    if (left->container != right->container)
        return tree_by_address(left->container, right->container);
    return order ? order : strcmp(left->thread, right->thread);
}

struct owner *profile_new_owner(struct profile *profile, pid_t pid, pid_t tid)
{
    return tree_add(&profile->owners, ALLOC(struct owner, .pid = pid, .tid = tid), tree_by_address);
}

/* NULL if it is new, and may not be added. */
static struct call *find_call(struct profile *profile, struct call *caller, const struct place *place,
                              bool may_add)
{
    void **callees = caller ? &caller->callees : &profile->roots;
    struct call *call = tree_find(callees, &place, compare_firsts);

    if (call || !may_add)
        return call;
    profile->size++;
    return tree_add(callees, ALLOC(struct call, place, caller, NULL), compare_firsts);
}

static void add_sum(struct profile *profile, struct owner *owner, struct stack_sum more)
{
    struct stack_sum *sum = tree_find(&owner->sums, &more, compare_firsts);

    if (!sum) {
        sum = tree_add(&owner->sums, ALLOC(struct stack_sum, .call = more.call), compare_firsts);
        profile->size++;
    }
    sum->records += more.records;
    sum->events += more.events;
    owner->records += more.records;
}

void profile_add(struct profile *profile, struct owner *owner, const struct stack *stack, double events)
{
    const bool has_room = profile->size < SIZE_LIMIT || !profile->has_calls;
    struct call *call = stack->is_cut ? find_call(profile, NULL, &cut, true) : NULL;

    for (size_t i = stack->count; i-- > 0;)
        if (!(call = find_call(profile, call, stack->places[i], has_room)))
            break;
    /* The function's own share stays true. */
    if (!has_room && !(call && tree_find(&owner->sums, &call, compare_firsts))) {
        call = find_call(profile, find_call(profile, NULL, &no_room, true), stack->places[0], true);
        profile->without_room++;
    }
    add_sum(profile, owner, (struct stack_sum){call, 1, events});
    profile->records++;
    profile->cut += stack->is_cut;
    profile->events += events;
}

static void merge(struct profile *profile, struct owner *all, struct owner *owner)
{
    AUTO_FREE_ITEMS struct vec sums = {0};

    all->pid = all->records == 0 || all->pid == owner->pid ? owner->pid : 0;
    tree_list(owner->sums, &sums);
    vec_for_each (const struct stack_sum, sum, &sums)
        add_sum(profile, all, *sum);
    profile->size -= sums.count;
    tree_clear(&owner->sums);
    tdelete(owner, &profile->owners, tree_by_address);
    free(owner);
}

/* A thousand rows of two records each would hide what a script or a pool of threads does. */
void profile_end_owner(struct profile *profile, struct owner *owner)
{
    if (owner->records >= FEW_RECORDS)
        return;

    struct short_lived *group = tree_find(&profile->short_lived, owner, compare_names);
    if (!group) {
        group = ALLOC(struct short_lived, .all = *owner);
        group->all.sums = NULL;
        group->all.records = 0;
        group->all.tid = 0;
        tree_add(&profile->short_lived, group, compare_names);
        tree_add(&profile->owners, &group->all, tree_by_address);
    }
    vec_append(&group->apart, owner);
    if (group->all.records == 0 && group->apart.count <= KEPT_APART)
        return;
    vec_for_each (struct owner, ended, &group->apart)
        merge(profile, &group->all, ended);
    vec_clear(&group->apart);
}

double profile_period(const struct profile *profile)
{
    return profile->records > 0 ? profile->events / (double)profile->records : (double)profile->period;
}

static void free_call(void *call)
{
    tdestroy(((struct call *)call)->callees, free_call);
    free(call);
}

static void free_owner(void *owner)
{
    tdestroy(((struct owner *)owner)->sums, free);
    free(owner);
}

static void clear_group(void *group)
{
    vec_clear(&((struct short_lived *)group)->apart);
}

void profile_clear(struct profile *profile)
{
    tdestroy(profile->short_lived, clear_group);
    tdestroy(profile->owners, free_owner);
    tdestroy(profile->roots, free_call);
    vec_free_items(&profile->notes);
    free(profile->event);
}

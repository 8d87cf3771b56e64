#include "stat/evlist.h"

static struct evsel *new_evsel(const struct event *event, size_t slot)
{
    struct evsel *evsel = alloc_array(1, sizeof(*evsel) + event->operand_count * sizeof(*evsel->members));

    evsel->event = evsel->named = event;
    evsel->slot = slot;
    for (size_t i = 0; i < event->operand_count; i++)
        evsel->members[i] = (struct member){evsel, i};
    return evsel;
}

struct evsel *evsels_find(const struct evsels *evsels, const struct event *event)
{
    return table_get(&evsels->by_index, (event->same_as ? event->same_as : event)->index);
}

void evsels_get(struct evsels *evsels, const struct vec *events, struct vec *found)
{
    vec_for_each (const struct event, event, events) {
        const struct event *counted = event->same_as ? event->same_as : event;

        if (!evsels_find(evsels, event))
            table_put(&evsels->by_index, counted->index, new_evsel(counted, evsels->count++));
        vec_include(found, evsels_find(evsels, event));
    }
}

struct evsel *evsels_find_on(const struct evsels *evsels, const struct event *event)
{
    struct evsel *evsel = evsels_find(evsels, event);

    return evsel && evsel->on ? evsel : NULL;
}

void evlist_copy(struct evlist *copy, const struct evlist *evlist)
{
    *copy = (struct evlist){0};
    vec_append_all(&copy->evsels, &evlist->evsels);
    vec_for_each (const struct group, group, &evlist->groups) {
        struct group *twin = evlist_add_group(copy, group->leader);

        twin->id = group->id;
        vec_append_all(&twin->members, &group->members);
    }
    vec_for_each (const struct vec, braces, &evlist->braces) {
        vec_append(&copy->braces, alloc_array(1, sizeof(*braces)));
        vec_append_all(copy->braces.items[braces_index], braces);
    }
    copy->last_group_id = evlist->last_group_id;
}

void evlist_clear(struct evlist *evlist)
{
    vec_for_each (struct group, group, &evlist->groups)
        vec_clear(&group->members);
    vec_free_items(&evlist->groups);
    vec_for_each (struct vec, braces, &evlist->braces)
        vec_clear(braces);
    vec_free_items(&evlist->braces);
    vec_clear(&evlist->evsels);
}

void evlist_list(const struct evlist *evlist, struct vec *listed)
{
    vec_for_each (const struct evsel, evsel, &evlist->evsels)
        if (!evsel->implied_by)
            vec_append(listed, evsel);
}

static void *tree_of(const struct vec *items)
{
    void *tree = NULL;

    vec_for_each (const void, item, items)
        tree_add(&tree, item, tree_by_address);
    return tree;
}

void evlist_append(struct evlist *evlist, const struct vec *evsels)
{
    void *added = tree_of(evsels);

    vec_filter(&evlist->evsels, tree_lacks, &added);
    vec_append_all(&evlist->evsels, evsels);
    tree_clear(&added);
}

static bool keep_with_leader(void *item, UNUSED void *context)
{
    struct group *group = item;

    vec_for_each (const struct member, member, &group->members)
        if (group->leader == &perf_dummy || encoding_equal(member_encoding(member), group->leader))
            return true;
    if (group->members.count > 0) {
        group->leader = member_encoding(group->members.items[0]);
        return true;
    }
    vec_clear(&group->members);
    free(group);
    return false;
}

static bool evsel_is_on(void *evsel, UNUSED void *context)
{
    return ((const struct evsel *)evsel)->on;
}

static bool member_is_on(void *member, void *context)
{
    return evsel_is_on(((struct member *)member)->evsel, context);
}

static bool keep_if_several(void *braces, UNUSED void *context)
{
    if (((const struct vec *)braces)->count > 1)
        return true;
    vec_clear(braces);
    free(braces);
    return false;
}

const struct vec *evlist_braces_of(const struct evlist *evlist, const struct evsel *evsel)
{
    vec_for_each (const struct vec, braces, &evlist->braces)
        if (vec_has(braces, evsel))
            return braces;
    return NULL;
}

const struct vec *evlist_add_braces(struct evlist *evlist, const struct vec *evsels)
{
    struct vec *all = alloc_array(1, sizeof(*all));

    vec_for_each (const struct evsel, evsel, evsels) {
        struct vec *earlier = (struct vec *)evlist_braces_of(evlist, evsel);

        if (earlier) {
            vec_append_all(all, earlier);
            earlier->count = 0;
        }
        vec_include(all, evsel);
    }
    vec_filter(&evlist->braces, keep_if_several, NULL);
    vec_append(&evlist->braces, all);
    return all;
}

void evlist_remove_off(struct evlist *evlist)
{
    vec_for_each (struct vec, braces, &evlist->braces)
        vec_filter(braces, evsel_is_on, NULL);
    vec_filter(&evlist->braces, keep_if_several, NULL);
    vec_filter(&evlist->evsels, evsel_is_on, NULL);
    vec_for_each (struct group, group, &evlist->groups)
        vec_filter(&group->members, member_is_on, NULL);
    vec_filter(&evlist->groups, keep_with_leader, NULL);
}

struct group *evlist_add_group(struct evlist *evlist, const struct encoding *leader)
{
    struct group *group = ALLOC(struct group, .id = ++evlist->last_group_id, .leader = leader);

    vec_append(&evlist->groups, group);
    return group;
}

void evlist_move(struct evlist *evlist, const struct vec *members, struct group *group)
{
    void *moved = tree_of(members);

    vec_for_each (struct group, other, &evlist->groups)
        vec_filter(&other->members, tree_lacks, &moved);
    vec_append_all(&group->members, members);
    vec_filter(&evlist->groups, keep_with_leader, NULL);
    tree_clear(&moved);
}

/* Members with the same one stay together: their braces, or the leader that they need, or else the event. */
static const void *bond_of(const struct evlist *evlist, const struct member *member)
{
    static const char led;
    const struct evsel *evsel = member->evsel->implied_by ? member->evsel->implied_by : member->evsel;
    const struct vec *braces = evlist_braces_of(evlist, evsel);

    if (braces)
        return braces;
    return operand_leader(member_operand(member)) ? (const void *)&led : evsel;
}

bool evlist_halve(struct evlist *evlist, const struct group *group)
{
    const size_t count = group->members.count;
    AUTO_CLEAR struct vec bonds = {0}; /* in the order of their first members */
    AUTO_CLEAR struct vec best = {0};

    vec_for_each (const struct member, member, &group->members)
        vec_include(&bonds, bond_of(evlist, member));
    for (size_t cut = 1; cut < bonds.count; cut++) {
        AUTO_CLEAR struct vec tail = {0};

        vec_for_each (const struct member, member, &group->members)
            if (!vec_has(&(struct vec){.items = bonds.items, .count = cut}, bond_of(evlist, member)))
                vec_append(&tail, member);
        if (MAX(tail.count, count - tail.count) < MAX(best.count, count - best.count)) {
            best.count = 0;
            vec_append_all(&best, &tail);
        }
    }

    /* One formula is halved between its operands. */
    if (bonds.count == 1 && count > 1 &&
        ((const struct member *)group->members.items[0])->evsel->event->operand_count > 1 &&
        bonds.items[0] == ((const struct member *)group->members.items[0])->evsel)
        vec_append_all(&best,
                       &(struct vec){.items = group->members.items + count / 2, .count = count - count / 2});
    if (best.count > 0)
        evlist_move(evlist, &best, evlist_add_group(evlist, member_encoding(best.items[0])));
    return best.count > 0;
}

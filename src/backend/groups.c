#include "backend/groups.h"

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
    void *moved = tree_of_addresses(members);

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

uint32_t member_pmu(const struct member *member)
{
    const struct encoding *encoding = member_encoding(member);

    if (encoding_is_software(encoding))
        return PERF_TYPE_SOFTWARE;
    return member_is_of_core_pmu(member) ? PERF_TYPE_HARDWARE : encoding->type;
}

void group_encodings_on(const struct host *host, const struct vec *members, int cpu, struct vec *encodings)
{
    vec_for_each (const struct member, member, members)
        if (member_pmu(member) != PERF_TYPE_SOFTWARE && member_covers(member, host, cpu))
            operand_include(member_operand(member), encodings);
}

int group_try_on_core(const struct vec *encodings, int cpu)
{
    AUTO_CLEAR struct vec all = {0};

    vec_append_all(&all, encodings);
    if (perf_sys_has_watchdog())
        vec_append(&all, &perf_cycles);

    return perf_try_group(&all, cpu);
}

#include "target/descriptors/thread_group.h"

struct thread_group *thread_group_new(const struct vec *members, bool is_grouped)
{
    struct thread_group *group = ALLOC(struct thread_group, .is_grouped = is_grouped);

    vec_append_all(&group->members, members);
    vec_for_each (const struct member, member, members)
        operand_include(member_operand(member), &group->encodings);
    return group;
}

void thread_group_free(struct thread_group *group)
{
    vec_clear(&group->members);
    vec_clear(&group->encodings);
    free(group);
}

static int list_threads(struct thread_group *group, const struct counter_set *set, struct reason *why)
{
    if (group->stage == THREADS_CLOSED) {
        const int error = backend_has_time(set->env)
                              ? process_list_members(set->process, &group->unlisted, &group->changes, why)
                              : -EINPROGRESS;

        if (error < 0)
            return error;
        group->setuid_execs = set->process->setuid_execs;
        group->stage = THREADS_LISTING;
    }
    while (group->unlisted.count > 0) {
        if (!backend_has_time(set->env))
            return -EINPROGRESS;

        const int error = threads_of_process(&group->threads, group->unlisted.ids[--group->unlisted.count]);
        if (error < 0)
            return reason_set(why, error, "its threads cannot be listed (%s)", strerror(-error));
    }
    group->stage = THREADS_OPENING;
    group->counters = alloc_array(group->threads.count * group->encodings.count, sizeof(*group->counters));
    return 0;
}

static int explain(const struct thread_group *group, const struct counter_set *set, size_t place, int error,
                   struct reason *why)
{
    const struct member *blamed = group->members.items[0];

    vec_for_each (const struct member, member, &group->members)
        if (encoding_equal(member_encoding(member), group->encodings.items[place]))
            blamed = member;
    error = operand_explain(blamed->evsel->event, member_operand(blamed), error,
                            host_first_cpu(set->env->host), why);
    return event_blame(blamed->evsel->event, error, why);
}

static int open_counters(struct thread_group *group, const struct counter_set *set, struct reason *why)
{
    const size_t size = group->encodings.count;
    int fd = 0;

    if (group->changes != process_changes(set->process))
        return -EAGAIN;
    while (group->count < group->threads.count * size && (fd >= 0 || fd == -ESRCH)) {
        const size_t place = group->count % size;
        const bool joins = group->is_grouped && place > 0;
        const int leader = joins ? group->counters[group->count - place].fd : -1;

        if (!backend_has_time(set->env))
            return -EINPROGRESS;
        fd = joins && leader < 0 ? -ESRCH
                                 : perf_open_thread(group->encodings.items[place],
                                                    group->threads.ids[group->count / size], leader);
        /* Afterwards: from then on the kernel closes them if the thread gains rights. */
        if (fd >= 0 && place == size - 1)
            set->process->owner =
                owner_join(set->process->owner, threads_owner(group->threads.ids[group->count / size]));
        group->counters[group->count++] = (struct thread_counter){.fd = MAX(fd, -1)};
    }
    /* A fork may also be why a member could not join: the kernel swaps the counters of parent and child. */
    if (group->changes != process_changes(set->process))
        return -EAGAIN;
    return fd >= 0 || fd == -ESRCH ? 0 : explain(group, set, (group->count - 1) % size, fd, why);
}

int thread_group_open(struct thread_group *group, const struct counter_set *set, struct reason *why)
{
    int error = group->stage != THREADS_OPENING ? list_threads(group, set, why) : 0;

    if (error == 0)
        error = open_counters(group, set, why);
    if (error != -EINPROGRESS)
        group->stage = error == 0 ? THREADS_COUNTING : THREADS_CLOSING;
    return error;
}

/* From the end, so that each leader goes after its members. */
int thread_group_close(struct thread_group *group, const struct counter_set *set)
{
    for (group->stage = THREADS_CLOSING; group->count > 0; group->count--) {
        if (!backend_has_time(set->env))
            return -EINPROGRESS;
        perf_sys_close(group->counters[group->count - 1].fd);
    }
    free(group->counters);
    free(group->threads.ids);
    free(group->unlisted.ids);
    group->counters = NULL;
    group->threads = group->unlisted = (struct thread_ids){0};
    group->stage = THREADS_CLOSED;
    return 0;
}

int thread_group_read(struct thread_group *group, const struct counter_set *set, const struct vec *members,
                      bool may_stop)
{
    const size_t size = group->encodings.count;
    struct difference of_leaders = {0};

    for (size_t i = 0; i < group->count; i++) {
        struct thread_counter *counter = &group->counters[i];
        struct reading now = counter->last;

        if (may_stop && i % size == 0 && !backend_has_time(set->env))
            return -EINPROGRESS;
        if (counter->fd >= 0 && !perf_read(counter->fd, &now))
            return -EIO;

        const struct difference difference = backend_advance(&counter->last, now);
        of_leaders.enabled += i % size == 0 ? difference.enabled : 0;
        of_leaders.running += i % size == 0 ? difference.running : 0;
        vec_for_each (const struct member, member, members)
            if (encoding_equal(member_encoding(member), group->encodings.items[i % size]))
                set->report(set, member->evsel, member->operand, difference);
    }
    group->stalled = of_leaders.running > 0 ? 0 : group->stalled + of_leaders.enabled;
    return 0;
}

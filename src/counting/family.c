#include "counting/family.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counting/total.h"
#include "util/alloc.h"

/* A thread that starts while counters are being opened may have inherited one or not, so we start over. */
enum {
    ATTEMPT_LIMIT = 5
};

struct counter {
    int fd;
    size_t term;
};

/* One event. Each term's sample is the sum over its counters. */
struct tally {
    struct gauge *gauge;
    struct total total;
    struct counter *counters; /* NULL while it is closed */
    size_t count;
    uint64_t round;
    bool unreadable;
    struct reading samples[];
};

struct family {
    struct common *common;
    pid_t pid;
    struct progress progress;
    struct vec tallies; /* by slot */
};

struct family *family_new(struct common *common, pid_t pid)
{
    struct family *family = alloc_array(1, sizeof(*family));

    *family = (struct family){.common = common, .pid = pid};
    return family;
}

static struct tally *tally_of(struct family *family, const struct order *order)
{
    struct tally *tally = vec_get(&family->tallies, order->slot);

    if (!tally) {
        tally = alloc_array(1, sizeof(*tally) + order->event->operand_count * sizeof(*tally->samples));
        tally->gauge = gauge_new(order->event);
        vec_put(&family->tallies, order->slot, tally);
    }
    return tally;
}

static void tally_read(struct tally *tally)
{
    struct reading sums[EVENT_OPERAND_LIMIT] = {0};
    struct reading sample;

    for (size_t i = 0; i < tally->count; i++) {
        struct reading *sum = &sums[tally->counters[i].term];

        if ((tally->unreadable = !pmu_read(tally->counters[i].fd, &sample)))
            return;
        *sum = (struct reading){sum->value + sample.value, sum->enabled + sample.enabled,
                                sum->running + sample.running};
    }
    memcpy(tally->samples, sums, tally->gauge->event->operand_count * sizeof(*sums));
    gauge_advance(tally->gauge);
}

static void tally_close(struct tally *tally)
{
    if (!tally || !tally->counters)
        return;
    tally_read(tally);
    gauge_unbind(tally->gauge);
    while (tally->count > 0)
        close(tally->counters[--tally->count].fd);
    free(tally->counters);
    tally->counters = NULL;
}

static int tally_open(struct tally *tally, const struct tasks *tasks, int cpu, struct reason *why)
{
    const struct event *event = tally->gauge->event;

    tally->counters = alloc_array(tasks->count * event->operand_count, sizeof(*tally->counters));
    for (size_t i = 0; i < tasks->count * event->operand_count; i++) {
        const size_t term = i % event->operand_count;
        int fd = perf_open_task(&event->operands[term].encoding, tasks->ids[i / event->operand_count]);

        if (fd >= 0) {
            tally->counters[tally->count++] = (struct counter){fd, term};
        } else if (fd != -ESRCH) {
            tally_close(tally);
            fd = perf_explain(fd, &event->operands[term].encoding, cpu, why);
            return reason_set(why, fd, "%s cannot be counted: %s", event->name, why->text);
        }
    }
    for (size_t term = 0; term < event->operand_count; term++) {
        tally->samples[term] = (struct reading){0};
        gauge_bind(tally->gauge, term, &tally->samples[term]);
    }
    tally->round = 0;
    return 0;
}

void family_free(struct family *family)
{
    vec_for_each (struct tally, tally, &family->tallies) {
        tally_close(tally);
        if (tally)
            free(tally->gauge);
    }
    vec_free_items(&family->tallies);
    free(family->progress.trouble);
    free(family);
}

/* A task's hardware counter belongs to one kind of core, and its time on the others would pass for waiting.
 */
static bool spans_kinds(const struct family *family, const struct event *event)
{
    for (size_t i = 0; i < event->operand_count; i++)
        if (!encoding_is_software(&event->operands[i].encoding))
            return __builtin_popcount(host_online_kinds(family->common->host)) > 1;
    return false;
}

static int list_tasks(struct family *family, struct tasks *tasks, struct reason *why)
{
    const int error = tasks_of_family(tasks, &family->common->pedigree, family->pid);

    return error < 0 ? reason_set(why, error, "its threads cannot be listed (%s)", strerror(-error)) : 0;
}

/* Cuts `tallies` short if time runs out. Returns -EAGAIN if it has to be done again. */
static int open_tallies(struct family *family, struct vec *tallies, bool is_last_attempt, struct reason *why)
{
    const int cpu = cpu_list_next(host_online(family->common->host), 0);
    struct tasks before;
    struct tasks after = {0};
    int error = list_tasks(family, &before, why);

    for (size_t i = 0; i < tallies->count && error == 0; i++) {
        error = tally_open(tallies->items[i], &before, cpu, why);
        if (!common_has_time(family->common))
            tallies->count = i + 1;
    }
    if (error == 0 && !is_last_attempt && (error = list_tasks(family, &after, why)) == 0 &&
        tasks_grew(&before, &after))
        error = -EAGAIN;
    if (error < 0)
        vec_for_each (struct tally, tally, tallies)
            tally_close(tally);
    free(after.ids);
    free(before.ids);
    return error;
}

int family_sync(struct family *family, struct reason *why)
{
    struct common *common = family->common;
    struct vec closed = {0};
    int error = 0;

    if (!progress_is_due(&family->progress, common))
        return 0;
    vec_for_each (struct tally, tally, &family->tallies)
        if (!roster_wants(&common->roster, common->roster.by_slot.items[tally_index]))
            tally_close(tally);
    vec_for_each (const struct order, order, &common->roster.on)
        if (!common->roster.paused && event_follows_tasks(order->event) &&
            !spans_kinds(family, order->event) && !tally_of(family, order)->counters)
            vec_append(&closed, tally_of(family, order));

    const size_t wanted = closed.count;
    for (int attempt = 1; wanted > 0 && (attempt == 1 || error == -EAGAIN); attempt++)
        error = open_tallies(family, &closed, attempt == ATTEMPT_LIMIT, why);
    if (error < 0)
        reason_set(why, error, "process %d: %s", family->pid, why->text);

    error = progress_note(&family->progress, common, error, why);
    if (closed.count < wanted)
        family->progress.version = 0;
    vec_clear(&closed);
    return error;
}

void family_zero(struct family *family)
{
    vec_for_each (struct tally, tally, &family->tallies) {
        if (tally) {
            gauge_zero(tally->gauge);
            tally->total = (struct total){0};
        }
    }
}

enum gauge_state family_read(struct family *family, const struct order *order, struct reason *words)
{
    struct tally *tally = tally_of(family, order);

    if (tally->counters && tally->round != family->common->round)
        tally_read(tally);
    tally->round = family->common->round;

    const enum gauge_state state = tally->unreadable ? GAUGE_CLOSED : gauge_state(tally->gauge);
    if (!words)
        return state;
    if (spans_kinds(family, order->event))
        reason_set(words, 0,
                   "a process moves between this machine's kinds of core; attach its cgroup instead");
    else if (state == GAUGE_CLOSED)
        reason_set(words, 0, "it has no counters: %s",
                   tally->unreadable ? "the kernel does not read them" : progress_trouble(&family->progress));
    else if (state != GAUGE_COUNTING)
        reason_set(
            words, 0,
            "the machine's counters leave none for it; enable fewer hardware events, or attach its cgroup");
    else
        reason_set(words, 0, "counting");
    return state;
}

uint64_t family_total(struct family *family, const struct order *order)
{
    struct tally *tally = vec_get(&family->tallies, order->slot);

    if (!tally)
        return 0;
    total_add(&tally->total, gauge_take(tally->gauge));
    return tally->total.value;
}

#include "counting/threshold.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include "util/alloc.h"

enum {
    /* Below this a hardware event or a clock would interrupt a CPU all the time. */
    LEAST_FAST_PERIOD = 10000,
    /* Overflows in one second; past either, the threshold rests until the second is over. */
    CPU_RATE_LIMIT = 5000,
    RATE_LIMIT = 100000,
};

/* The last look at a process is good for its records of the next moment, and for any after its exit. */
#define COMMAND_FRESH (5 * MILLISECOND)

struct post {
    struct ring *ring; /* or NULL */
    uint64_t period;
    uint64_t in_this_second;
    struct overflow_record last;
    uint64_t looked_at;
};

int threshold_check(const struct event *event, uint64_t period, struct reason *why)
{
    if (!event_follows_tasks(event))
        return reason_set(why, -EOPNOTSUPP, "%s does not happen in a process, so it can have no threshold",
                          event->name);
    if (event->operand_count != 1 || event->operands[0].weight != 1)
        return reason_set(why, -EOPNOTSUPP,
                          "%s is a formula; set the threshold on one of its terms (see pminfo -T)",
                          event->name);

    const struct encoding *encoding = &event->operands[0].encoding;
    if (period < LEAST_FAST_PERIOD && (!encoding_is_software(encoding) || encoding_is_clock(encoding)))
        return reason_set(why, -EINVAL,
                          "a threshold of %" PRIu64 " on %s would flood the machine; use at least %d", period,
                          event->name, LEAST_FAST_PERIOD);
    return 0;
}

struct threshold *threshold_new(struct common *common, int epoll_fd, const struct event *event,
                                uint64_t serial)
{
    struct threshold *threshold = alloc_array(1, sizeof(*threshold));

    *threshold = (struct threshold){.event = event, .serial = serial, .common = common, .epoll_fd = epoll_fd};
    threshold->records = alloc_array(THRESHOLD_BACKLOG, sizeof(*threshold->records));
    return threshold;
}

static void name_process(struct post *post, struct overflow_record *record)
{
    const struct overflow *overflow = &record->overflow;
    const bool is_same = post->looked_at > 0 && post->last.overflow.pid == overflow->pid;

    if (overflow->pid == 0) {
        strcpy(record->command, "swapper"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy): it fits */
        return;
    }
    if (is_same)
        memcpy(record->command, post->last.command, COMMAND_SIZE);
    if (!is_same || overflow->time > post->looked_at + COMMAND_FRESH) {
        tasks_command(overflow->pid, record->command);
        post->last = *record;
        post->looked_at = overflow->time;
    }
}

/* Returns how many overflows it learnt of. A ring that fills as fast as it is read must not hold it up. */
static uint64_t drain_post(struct threshold *threshold, struct post *post)
{
    const uint64_t before = threshold->taken + threshold->losses.records;
    struct overflow overflow;

    for (int i = 0; i < CPU_RATE_LIMIT && ring_take(post->ring, &overflow, &threshold->losses); i++) {
        struct overflow_record *record = &threshold->records[threshold->taken++ % THRESHOLD_BACKLOG];

        *record = (struct overflow_record){.overflow = overflow};
        name_process(post, record);
    }
    return threshold->taken + threshold->losses.records - before;
}

static void close_post(struct threshold *threshold, struct post *post)
{
    if (!post || !post->ring)
        return;
    drain_post(threshold, post);
    epoll_ctl(threshold->epoll_fd, EPOLL_CTL_DEL, ring_fd(post->ring), NULL);
    ring_close(post->ring);
    post->ring = NULL;
}

static int open_post(struct threshold *threshold, int cpu, struct reason *why)
{
    const struct encoding *encoding = &threshold->event->operands[0].encoding;
    struct post *post = vec_get(&threshold->posts, (size_t)cpu);

    if (!post)
        vec_put(&threshold->posts, (size_t)cpu, post = alloc_array(1, sizeof(*post)));
    if (post->ring)
        return 0;

    int error = ring_open(&post->ring, encoding, threshold->period, cpu);
    if (error == 0 && epoll_ctl(threshold->epoll_fd, EPOLL_CTL_ADD, ring_fd(post->ring),
                                &(struct epoll_event){.events = EPOLLIN}) < 0) {
        close_post(threshold, post);
        error = -ENOMEM;
    }
    if (error == 0 && (error = ring_set_running(post->ring, !threshold->throttled)) < 0)
        close_post(threshold, post);
    if (error < 0) {
        error = perf_explain(error, encoding, cpu, why);
        return reason_set(why, error, "%s can have no threshold: %s", threshold->event->name, why->text);
    }
    post->period = threshold->period;
    return 0;
}

void threshold_close(struct threshold *threshold)
{
    vec_for_each (struct post, post, &threshold->posts)
        close_post(threshold, post);
    threshold->progress.version = 0;
}

void threshold_free(struct threshold *threshold)
{
    threshold_close(threshold);
    vec_free_items(&threshold->posts);
    free(threshold->progress.trouble);
    free(threshold->records);
    free(threshold);
}

static bool wants(const struct threshold *threshold, int cpu)
{
    const struct common *common = threshold->common;

    return threshold->period > 0 && !common->roster.paused && cpu_list_has(host_online(common->host), cpu) &&
           event_covers(threshold->event, common->host, cpu);
}

static void set_throttled(struct threshold *threshold, bool throttled)
{
    if (threshold->throttled == throttled)
        return;
    threshold->throttled = throttled;
    vec_for_each (struct post, post, &threshold->posts) {
        if (post && post->ring && ring_set_running(post->ring, !throttled) < 0) {
            threshold_close(threshold);
            common_wake_in(threshold->common, 0);
        }
    }
}

static void keep_time(struct threshold *threshold)
{
    const uint64_t now = threshold->common->clock->now();

    if (now >= threshold->second_ends_at) {
        threshold->second_ends_at = now + SECOND;
        threshold->in_this_second = 0;
        vec_for_each (struct post, post, &threshold->posts)
            if (post)
                post->in_this_second = 0;
        set_throttled(threshold, false);
    }
    if (threshold->throttled)
        common_wake_in(threshold->common, threshold->second_ends_at - now);
}

int threshold_sync(struct threshold *threshold, struct reason *why)
{
    int error = 0;

    keep_time(threshold);
    if (!progress_is_due(&threshold->progress, threshold->common))
        return 0;
    vec_for_each (struct post, post, &threshold->posts)
        if (post && (!wants(threshold, (int)post_index) || post->period != threshold->period))
            close_post(threshold, post);
    cpu_list_for_each (cpu, host_online(threshold->common->host))
        if (error == 0 && wants(threshold, cpu))
            error = open_post(threshold, cpu, why);
    return progress_note(&threshold->progress, threshold->common, error, why);
}

bool threshold_drain(struct threshold *threshold)
{
    bool floods = false;
    bool took = false;

    keep_time(threshold);
    vec_for_each (struct post, post, &threshold->posts) {
        if (!post || !post->ring)
            continue;

        const uint64_t count = drain_post(threshold, post);
        post->in_this_second += count;
        threshold->in_this_second += count;
        floods = floods || post->in_this_second > CPU_RATE_LIMIT || threshold->in_this_second > RATE_LIMIT;
        took = took || count > 0;
    }
    if (floods && !threshold->throttled) {
        threshold->losses.throttles++;
        set_throttled(threshold, true);
        keep_time(threshold);
    }
    return took;
}

void threshold_describe(const struct threshold *threshold, struct reason *words)
{
    struct reading sum = {0};

    vec_for_each (const struct post, post, &threshold->posts) {
        const struct reading sample = post && post->ring ? ring_read(post->ring) : (struct reading){0};

        sum.enabled += sample.enabled;
        sum.running += sample.running;
    }
    if (threshold->common->roster.paused)
        reason_set(words, 0, "paused");
    else if (threshold->progress.trouble)
        reason_set(words, 0, "%s", threshold->progress.trouble);
    else if (threshold->throttled)
        reason_set(words, 0,
                   "throttled: more than %d overflows a second on a CPU, or %d in all; raise the threshold",
                   CPU_RATE_LIMIT, RATE_LIMIT);
    else if (sum.running < sum.enabled - sum.enabled / 100)
        reason_set(words, 0, "recording for %" PRIu64 "%% of the time, as it shares the PMU",
                   sum.running / (sum.enabled / 100 + 1));
    else
        reason_set(words, 0, "recording");
}

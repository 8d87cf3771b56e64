#include "counting/target.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "counting/family.h"
#include "counting/fleet.h"
#include "sys/cgroups.h"
#include "util/alloc.h"

struct final {
    uint64_t total;
    bool is_true; /* the event was counting when the target ended */
};

struct target *target_new(struct common *common, enum target_kind kind, int id, const char *name)
{
    struct target *target = alloc_array(1, sizeof(*target));

    *target = (struct target){.kind = kind, .id = id, .name = alloc_text(name), .fd = -1, .common = common};
    return target;
}

static void close_counters(struct target *target)
{
    if (target->family)
        family_free(target->family);
    if (target->fleet)
        fleet_free(target->fleet);
    if (target->fd >= 0)
        close(target->fd);
    target->family = NULL;
    target->fleet = NULL;
    target->fd = -1;
}

void target_free(struct target *target)
{
    close_counters(target);
    vec_free_items(&target->finals);
    free(target->name);
    free(target);
}

void target_start(struct target *target, int fd)
{
    target->fd = fd;
    target->detached = false;
    if (target->kind == TARGET_PROCESS)
        target->family = family_new(target->common, target->id);
    else
        target->fleet = fleet_new(target->common, &perf_engine, 1U << ORIGIN_CORE | 1U << ORIGIN_TRACEPOINT,
                                  (struct site){.in_cgroup = true, .cgroup_fd = fd});
}

bool target_is_live(const struct target *target)
{
    return target->fd >= 0;
}

bool target_is_gone(const struct target *target)
{
    if (target->kind == TARGET_CGROUP)
        return !cgroups_folder_lives(target->fd);
    return poll(&(struct pollfd){.fd = target->fd, .events = POLLIN}, 1, 0) > 0;
}

static bool is_counting(struct target *target, const struct order *order, struct reason *words)
{
    if (!event_follows_tasks(order->event) || !roster_wants(&target->common->roster, order))
        return false;
    return (target->family ? family_read(target->family, order, words)
                           : fleet_read(target->fleet, order, words)) == GAUGE_COUNTING;
}

static uint64_t live_total(struct target *target, const struct order *order)
{
    return target->family ? family_total(target->family, order) : fleet_total(target->fleet, order);
}

void target_end(struct target *target)
{
    target->common->round++;
    vec_for_each (const struct order, order, &target->common->roster.by_slot) {
        const bool is_true = is_counting(target, order, NULL);
        const uint64_t total = live_total(target, order);
        struct final *final = vec_get(&target->finals, order->slot);

        if (!final && !is_true && total == 0)
            continue;
        if (!final)
            vec_put(&target->finals, order->slot, final = alloc_array(1, sizeof(*final)));
        *final = (struct final){final->total + total, is_true};
    }
    close_counters(target);
    target->ended_at = target->common->clock->now();
}

int target_sync(struct target *target, struct reason *why)
{
    if (target->family)
        return family_sync(target->family, why);

    const int error = fleet_sync(target->fleet, why);
    return error < 0 ? reason_set(why, error, "cgroup %s: %s", reason_quote(target->name).text, why->text)
                     : 0;
}

void target_zero(struct target *target)
{
    vec_free_items(&target->finals);
    if (target->family)
        family_zero(target->family);
    if (target->fleet)
        fleet_zero(target->fleet);
}

static bool is_too_late(const struct target *target)
{
    return target->common->clock->now() > target->common->read_deadline;
}

bool target_value(struct target *target, const struct order *order, uint64_t *value)
{
    const struct final *final = vec_get(&target->finals, order->slot);

    *value = final ? final->total : 0;
    if (!target_is_live(target))
        return final && final->is_true && !target->common->roster.paused;
    if (is_too_late(target) || !is_counting(target, order, NULL))
        return false;
    *value += live_total(target, order);
    return true;
}

void target_describe(struct target *target, struct reason *words)
{
    const struct roster *roster = &target->common->roster;
    bool has_events = false;

    if (!target_is_live(target)) {
        reason_set(words, 0, "%s", target->kind == TARGET_PROCESS ? "exited" : "removed");
        return;
    }
    if (is_too_late(target)) {
        reason_set(
            words, 0,
            "reading all targets takes longer than pmcd waits; fetch fewer instances, or attach fewer");
        return;
    }
    vec_for_each (const struct order, order, &roster->on) {
        if (!event_follows_tasks(order->event) || roster->paused)
            continue;
        if (!is_counting(target, order, words)) {
            reason_set(words, 0, "%s: %s", order->event->name, words->text);
            return;
        }
        has_events = true;
    }
    if (!has_events)
        reason_set(words, 0, "%s", roster->paused ? "paused" : "no CPU event is on");
}

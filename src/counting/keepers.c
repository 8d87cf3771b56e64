#include "counting/keepers.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"

#define RELEASE_BUDGET (20 * MILLISECOND)

void keepers_hold(struct list *keepers, struct common *common)
{
    const struct site site = {.cpu = cpu_list_next(host_online(common->host), 0)};

    list_for_each (const struct order, order, &common->roster.on) {
        if (order->event->origin != ORIGIN_TRACEPOINT || common->roster.paused ||
            list_get(keepers, order->slot) || !common_has_time(common))
            continue;

        const int fd = pmu_open_leader(&order->event->terms[0].encoding, site);
        if (fd < 0)
            continue;

        int *keeper = alloc_array(1, sizeof(*keeper));
        *keeper = fd;
        list_put(keepers, order->slot, keeper);
    }
}

static void release(struct list *keepers, size_t slot)
{
    int *keeper = keepers->items[slot];

    if (keeper)
        close(*keeper);
    free(keeper);
    keepers->items[slot] = NULL;
}

void keepers_release(struct list *keepers, struct common *common)
{
    const uint64_t deadline = common->clock->now() + RELEASE_BUDGET;

    for (size_t slot = 0; slot < keepers->count; slot++) {
        if (!keepers->items[slot] || roster_wants(&common->roster, common->roster.by_slot.items[slot]))
            continue;
        if (!common_has_time(common) || common->clock->now() > deadline) {
            common_wake_in(common, RELEASE_BUDGET);
            return;
        }
        release(keepers, slot);
    }
}

void keepers_clear(struct list *keepers)
{
    for (size_t slot = 0; slot < keepers->count; slot++)
        release(keepers, slot);
    list_clear(keepers);
}

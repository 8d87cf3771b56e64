#include "counting/keepers.h"

#include <stdlib.h>
#include <unistd.h>

#include "util/alloc.h"

#define RELEASE_BUDGET (20 * MILLISECOND)

void keepers_hold(struct vec *keepers, struct common *common)
{
    const struct site site = {.cpu = cpu_list_next(host_online(common->host), 0)};

    vec_for_each (const struct order, order, &common->roster.on) {
        if (order->event->origin != ORIGIN_TRACEPOINT || common->roster.paused ||
            vec_get(keepers, order->slot) || !common_has_time(common))
            continue;

        const int fd = perf_open_leader(&order->event->operands[0].encoding, site);
        if (fd < 0)
            continue;

        int *keeper = alloc_array(1, sizeof(*keeper));
        *keeper = fd;
        vec_put(keepers, order->slot, keeper);
    }
}

static void release(struct vec *keepers, size_t slot)
{
    int *keeper = keepers->items[slot];

    if (keeper)
        close(*keeper);
    free(keeper);
    keepers->items[slot] = NULL;
}

void keepers_release(struct vec *keepers, struct common *common)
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

void keepers_clear(struct vec *keepers)
{
    for (size_t slot = 0; slot < keepers->count; slot++)
        release(keepers, slot);
    vec_clear(keepers);
}

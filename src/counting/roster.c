#include "counting/roster.h"

#include "util/alloc.h"

struct order *roster_find(const struct roster *roster, const struct event *event)
{
    struct order *order = vec_get(&roster->by_index, event->index);

    return order && order->on ? order : NULL;
}

bool roster_wants(const struct roster *roster, const struct order *order)
{
    return order->on && !roster->paused;
}

static struct order *order_of(struct roster *roster, const struct event *event)
{
    struct order *order = vec_get(&roster->by_index, event->index);

    if (!order) {
        order = alloc_array(1, sizeof(*order));
        *order = (struct order){.event = event, .slot = roster->by_slot.count};
        vec_append(&roster->by_slot, order);
        vec_put(&roster->by_index, event->index, order);
    }
    return order;
}

void roster_add(struct roster *roster, const struct vec *events, struct roster_past *past)
{
    *past = (struct roster_past){.on = alloc_array(roster->on.count, sizeof(*past->on))};
    vec_for_each (const struct order, order, &roster->on)
        past->on[past->count++] = *order;

    roster_remove(roster, events);
    roster->last_batch++;
    vec_for_each (const struct event, event, events) {
        struct order *order = order_of(roster, event);

        order->on = true;
        order->batch = roster->last_batch;
        vec_append(&roster->on, order);
    }
}

void roster_undo(struct roster *roster, const struct roster_past *past)
{
    vec_for_each (struct order, order, &roster->on)
        order->on = false;
    roster->on.count = 0;
    for (size_t i = 0; i < past->count; i++) {
        struct order *order = roster->by_slot.items[past->on[i].slot];

        *order = past->on[i];
        vec_append(&roster->on, order);
    }
}

static bool is_on(void *order, void *context)
{
    (void)context;
    return ((const struct order *)order)->on;
}

void roster_remove(struct roster *roster, const struct vec *events)
{
    vec_for_each (const struct event, event, events)
        if (roster_find(roster, event))
            roster_find(roster, event)->on = false;
    vec_filter(&roster->on, is_on, NULL);
}

void roster_clear(struct roster *roster)
{
    vec_clear(&roster->on);
    vec_clear(&roster->by_index);
    vec_free_items(&roster->by_slot);
}

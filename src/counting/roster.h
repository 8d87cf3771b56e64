/* The events that should be counted. Everything that holds counters brings itself into line with this. */
#pragma once

#include "events/event.h"
#include "util/vec.h"

/* The standing order to count one event. */
struct order {
    const struct event *event;
    size_t slot; /* small and lasting, for tables kept elsewhere */
    bool on;
    bool leased;         /* on because it was fetched */
    uint64_t last_fetch; /* by a controller */
    uint64_t batch;      /* orders with the same one were enabled together; a later one is higher */
};

/* Zeroed, it is empty. */
struct roster {
    struct vec on;      /* in the order of their batches */
    struct vec by_slot; /* every order that was ever on */
    struct vec by_index;
    uint64_t last_batch;
    bool paused;
};

/* What roster_undo() needs. */
struct roster_past {
    struct order *on;
    size_t count;
};

/* NULL unless the event is on. */
struct order *roster_find(const struct roster *roster, const struct event *event);
/* Whether the order should have counters now. */
bool roster_wants(const struct roster *roster, const struct order *order);

/* Turns kept events on, as one batch. The caller frees past->on. */
void roster_add(struct roster *roster, const struct vec *events, struct roster_past *past);
void roster_undo(struct roster *roster, const struct roster_past *past);
void roster_remove(struct roster *roster, const struct vec *events);
void roster_clear(struct roster *roster);

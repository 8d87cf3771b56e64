/* The one PAPI EventSet of a component other than the CPU's. */
#pragma once

#include "events/event.h"
#include "util/vec.h"

struct component_set;

/* A running set of these events, of which several may be aliases of one. No other set of theirs may run. */
int component_set_start(struct component_set **started, const struct vec *events, struct reason *why);
void component_set_destroy(struct component_set *set);

int component_set_read(struct component_set *set, struct reason *why);
/* The last reading of the event at that place in the list, or false if it failed. */
bool component_set_value(const struct component_set *set, size_t place, const struct event *event,
                         long double *value);

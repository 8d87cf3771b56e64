/* The counters with the same name, meaning and descriptor on every CPU, whether or not it has them. */
#pragma once

#include "events/event.h"

/* Appends each of them, with no operands yet. */
void portable_enumerate(struct vec *events);
/* Whether a definition in the config may take the event's place. */
bool portable_is_replaceable(const struct event *event);
/*
 * Gives a sum the descriptor of the counter or preset that it stands for. Returns -EINVAL if the sum has
 * other units. A plain count is taken to be in the counter's units, except that a time is in ticks of the
 * reference clock.
 */
int portable_adapt(struct event *sum, const struct event *counter, struct reason *why);
/* Whether it is a counter of the groups topdown2 and memory_stalls, and not of topdown. */
bool portable_is_deeper(const struct event *event);

/* The modifiers :u and :k. The agent applies them itself, because PAPI 7.2 crashes on a preset with one. */
#pragma once

#include "events/event.h"

/* Removes "__u", "__k", "__u_1", "__k_0" and so on from a name. Returns what they select, 0 for nothing. */
enum mode mode_take(char *name);

/* A new event that counts `base` in only user or only kernel mode. */
struct event *mode_restrict(const struct event *base, enum mode mode);

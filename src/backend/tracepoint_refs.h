/*
 * Closing the last counter of a tracepoint takes the kernel tens of milliseconds. So each tracepoint has one
 * more, stopped, which is closed when nothing waits for that.
 */
#pragma once

#include "backend/backend.h"

/* Zeroed, it is empty. */
struct tracepoint_refs {
    struct table by_slot;
    size_t count;
};

/* For each tracepoint of the list, as far as there is time. Returns the kernel's first refusal. */
int tracepoint_refs_hold(struct tracepoint_refs *refs, const struct evlist *wanted,
                         const struct backend_env *env, struct reason *why);
/* Closes one that is off, or any if nothing is `wanted`. Returns false if there is none. */
bool tracepoint_refs_release_one(struct tracepoint_refs *refs, const struct evlist *wanted);
/* At exit. A child process waits for the kernel in the agent's place. */
void tracepoint_refs_clear(struct tracepoint_refs *refs);

/*
 * The groups of attached processes. They are the machine's, so that ratios hold while groups take turns. But
 * the kernel serves the machine's counters first, so a group is halved until it can run beside those.
 */
#pragma once

#include "backend/backend.h"

/* Replaces `groups`. Each event that needs no counter of the core's PMU is alone, led by perf_dummy. */
void process_groups_make(struct evlist *groups, const struct evlist *of_machine,
                         const struct backend_env *env);

/*
 * Which operands share a group. It is decided once for all CPUs and cgroups, by asking the kernel whether a
 * group fits, and disturbs no counter.
 */
#pragma once

#include "backend/backend.h"

/*
 * Groups the evsels of one store: all together if they fit, or else those of each group that the store names,
 * or else the operands of each new event.
 */
void schedule_evsels(struct evlist *evlist, const struct vec *evsels, const struct vec *named_groups,
                     const struct backend_env *env);
/* Before that, for each pair of braces: keeps those evsels in one group from now on, or returns an error. */
int schedule_braces(struct evlist *evlist, const struct vec *evsels, const struct backend_env *env,
                    struct reason *why);

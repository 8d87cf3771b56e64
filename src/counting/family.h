/*
 * Counts the roster's events for a process, its threads and its descendants.
 *
 * Each thread that exists gets a counter, which those that it starts inherit. A counter cannot be moved
 * without losing its heirs, so there are no groups here. That also lets it use whatever the machine's own
 * counters, which the kernel serves first, leave free.
 */
#pragma once

#include "counting/common.h"
#include "engine/gauge.h"

struct family;

struct family *family_new(struct common *common, pid_t pid);
void family_free(struct family *family);

int family_sync(struct family *family, struct reason *why);
void family_zero(struct family *family);

/* `words`, unless NULL, gets "counting" or what is wrong. */
enum gauge_state family_read(struct family *family, const struct order *order, struct reason *words);
/* As of the last read. */
uint64_t family_total(struct family *family, const struct order *order);

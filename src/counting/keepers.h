/*
 * Closing the last counter of a tracepoint takes the kernel tens of milliseconds. So each tracepoint has one
 * more, stopped, which is closed last, and only a few of those at a time.
 */
#pragma once

#include "counting/common.h"

/* `keepers` starts as an empty list. */
void keepers_hold(struct vec *keepers, struct common *common);
void keepers_release(struct vec *keepers, struct common *common);
void keepers_clear(struct vec *keepers);

#pragma once

#include "base/list.h"
#include "base/reason.h"
#include "host/host.h"

/* Returns -ENOSPC unless an otherwise empty PMU can count all the events at once. Disturbs no counter. */
int fit_check(const struct host *host, const struct list *events, struct reason *why);

/* PAPI's presets: names that mean the same on every CPU. */
#pragma once

#include "base/list.h"
#include "host/host.h"

/* Appends every preset that PAPI has a name for, probed. Call it after natives_enumerate(). */
void presets_enumerate(const struct host *host, struct list *events);

/* PAPI's presets: names that mean the same on every CPU. */
#pragma once

#include "sys/host.h"
#include "util/vec.h"

/* Appends every preset that PAPI has a name for, probed. Call it after natives_enumerate(). */
void presets_enumerate(const struct host *host, struct vec *events);

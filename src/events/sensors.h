/* The events of PAPI's other components: energy, networks, temperatures, GPUs and the like. */
#pragma once

#include "util/vec.h"

enum {
    SENSORS_PER_COMPONENT = 4000
};

/* Appends the events of every active component, by name, and to `warnings` what had to be left out. */
void sensors_enumerate(struct vec *events, struct vec *warnings);

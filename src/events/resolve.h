/* Settles, once at start, what each definition stands for on this host. */
#pragma once

#include "events/definitions.h"

/* Adds the built-in groups that the config has not replaced, and puts the aliases into the catalog. */
void resolve_definitions(struct definitions *definitions, struct catalog *catalog);

/* The sentences that say what a profile lacks, and why. */
#pragma once

#include "cli/hot/samplers.h"
#include "cli/hot/tasks.h"

/* Once recording has ended, and while the samplers are still open. */
void notes_add(struct profile *profile, const struct target *target, const struct samplers *samplers,
               const struct tasks *tasks);

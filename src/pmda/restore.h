/* The steps that apply the state file, as the stores did. An entry that cannot apply adds a problem. */
#pragma once

#include "pmda/steps.h"

void restore_holds_and_settings(struct agent *agent, const struct step *step);
/* With the thresholds. */
void restore_events(struct agent *agent, const struct step *step);
void restore_targets(struct agent *agent, const struct step *step);

/* The sentence on what bounds a target, and the command that samples that cause. */
#pragma once

#include "cli/report.h"

/* After answers_work_out(). It adds a note if the target's waiting could not be split. */
void bound_work_out(struct report *report);

/* Which attribution counts which targets. Nothing else knows both. */
#pragma once

#include "target/targets.h"

/* After targets_init(). */
void choice_init(struct targets *targets, enum attribution_choice wanted);
/* Gives the one for that kind of target, and has it get ready. */
int choice_prepare(struct targets *targets, enum target_kind kind, struct attribution **chosen,
                   struct reason *why);

/* If it is not known yet, these try. The first returns an error if the config lets nothing be attached. */
int choice_check(struct targets *targets, struct reason *why);
bool choice_can_use_bpf(struct targets *targets);
/* Which is in use, and why. */
void choice_describe(struct targets *targets, struct reason *words);

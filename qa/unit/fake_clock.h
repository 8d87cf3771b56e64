/* Linked in place of src/util/clock.c. Time passes only when a test says so. */
#pragma once

#include "util/clock.h"

extern uint64_t fake_now;
extern uint64_t fake_suspended;

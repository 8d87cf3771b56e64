/* The kernel's generic events, which libpfm4 has under several names and with no description. */
#pragma once

#include "events/event.h"

/* Gives one of them its summary, and tells whether its name is a synonym. It leaves other events alone. */
void generic_describe(struct event *event);

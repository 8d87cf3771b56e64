/* The roster's events of one PAPI component. Totals carry over when a change replaces its EventSet. */
#pragma once

#include "counting/common.h"

struct panel;

struct panel *panel_new(struct common *common, int component);
void panel_free(struct panel *panel);

int panel_sync(struct panel *panel, struct reason *why);
void panel_zero(struct panel *panel);

/* False if there is no true value to give. `words`, unless NULL, gets "counting" or what is wrong. */
bool panel_value(struct panel *panel, const struct order *order, long double *value, struct reason *words);
/* How long the event has been in a running set. */
uint64_t panel_time(struct panel *panel, const struct order *order);
/* Why the component does not work now, or NULL. */
const char *panel_trouble(const struct panel *panel);

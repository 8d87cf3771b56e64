/* The event of a definition that is one event or one sum. */
#pragma once

#include "events/definitions.h"

/* The portable counter that the definition takes the place of, or NULL. */
const struct event *alias_find_replaced(const struct catalog *catalog, const struct definition *definition);

struct event *alias_of_event(const struct definition *definition, const struct event *target, bool instant);
/* Looks the addends up, and sets the definition's `formula`. Returns as gather_words(). */
int alias_of_sum(const struct definitions *definitions, struct definition *definition,
                 const struct vec *addends, struct event **alias, struct reason *why);
/* Gives the event to the catalog. With NULL, it makes one that has the definition's refusal. */
void alias_add(const struct definitions *definitions, const struct definition *definition,
               struct event *alias);

/* Appends the events, as NAME:u, that the catalog has made from the alias of that name. */
void alias_list_modes(const struct catalog *catalog, const char *name, struct vec *events);
void alias_retire_modes(struct catalog *catalog, const char *name, struct vec *retired);

/* From one name to its event. Modified, raw and uncore events and tracepoints come into being here. */
#pragma once

#include "events/catalog.h"

/* The event whose name is exactly this, or NULL. An alias takes any letter case. */
const struct event *lookup_metric(struct catalog *catalog, const char *name);

/* Returns -EINVAL for a word that no machine could take for a name. */
int lookup_check_syntax(const char *word, struct reason *why);
/*
 * A word as users type it, past lookup_check_syntax(). The event may have a refusal. Returns -ENOENT if it is
 * unknown, and -EOPNOTSUPP if its source is off.
 */
int lookup_word(struct catalog *catalog, const char *word, const struct event **found, struct reason *why);
/* Adds the nearest real name to the reason why a word is unknown. */
void lookup_suggest(const struct catalog *catalog, const char *word, struct reason *why);

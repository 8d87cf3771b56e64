/* From one word of a list, as PAPI, perf or a vendor spells it, to its event. */
#pragma once

#include "events/catalog.h"

/*
 * For a word that has passed list_check_word(). The event may have a refusal. Returns -ENOENT if it is
 * unknown, and -EOPNOTSUPP if its source is off.
 */
int word_lookup(struct catalog *catalog, const char *word, const struct event **found, struct reason *why);
/* Appends the tracepoints that a glob matches. Returns as word_lookup(), or -EINVAL for more than `limit`. */
int word_match(struct catalog *catalog, const char *glob, size_t limit, struct vec *events,
               struct reason *why);
/* Adds the nearest real name to the reason why a word is unknown. */
void word_suggest(const struct catalog *catalog, const char *word, struct reason *why);

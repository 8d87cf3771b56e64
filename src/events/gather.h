/* From a list as users type it to its events, through the definitions. */
#pragma once

#include "events/definitions.h"

/*
 * Appends the events that the words stand for, each once. Returns -EINVAL for bad syntax and -ENOENT for an
 * unknown name. With -EOPNOTSUPP, all that can count are there. The caller clears `selection` either way.
 */
int gather_words(const struct definitions *definitions, const struct vec *words, struct selection *selection,
                 struct reason *why);
/* For a word that names no group. The event may have a refusal. */
int gather_one(const struct definitions *definitions, const char *word, const struct event **event,
               struct reason *why);
/*
 * After -ENOENT: adds the nearest real name to the reason, and returns whether it came to the word to blame.
 * That takes a look at every event.
 */
bool gather_suggest(const struct definitions *definitions, const struct vec *words, struct reason *why);
/* Both, for the text of a store: an unknown name is -EINVAL too. */
int gather_text(const struct definitions *definitions, const char *text, struct selection *selection,
                struct reason *why);

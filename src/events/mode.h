/* The modifiers :u and :k. The agent applies them itself, because PAPI 7.2 crashes on a preset with one. */
#pragma once

#include "events/event.h"

/* Removes "__u", "__k", "__u_1", "__k_0" and so on from a name. Returns what they select, 0 for nothing. */
enum mode mode_take(char *name);

/* What perf's modifiers select, as "up" or ":u:k"; 0 if there is a letter other than u, k and p. */
enum mode mode_of_letters(const char *letters);
/* Cuts those off the end of a word, from a colon on. Returns 0 if there are none. */
enum mode mode_take_letters(char *word);
/* The word with :u and :k, as far as the modifiers have them. The caller frees it. */
char *mode_add_letters(const char *word, const char *letters);

/* A new event that counts `base` in only user or only kernel mode. */
struct event *mode_restrict(const struct event *base, enum mode mode);

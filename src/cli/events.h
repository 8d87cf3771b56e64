/* Events, by the agent's names for them: the E of papi.system.E. The caller frees the texts. */
#pragma once

#include "cli/state.h"

/* All names of the event, the formulas' first and NULL last; or NULL if it has only one. */
const char *const *events_names_of(const char *event);
/* Whether the other can stand for an event that a formula has. */
bool events_are_one(const char *event, const char *other);
/* That one of the names, or else another name of the same event, or NULL. */
const char *events_find(const struct vec *events, const char *event);
/* Appends a copy, unless the vec has that name. */
void events_include(struct vec *events, const char *event);
/* Whether it is there only for a share that is a product. Its count tells people nothing. */
bool events_is_of_fraction(const char *event);

/* As perf prints it, where it is one of perf's: page-faults for perf.PAGE.FAULTS. */
char *events_label(const char *name);
/* In lower case, with only letters and digits, so that spellings compare equal. */
char *events_simplify(const char *text);

/* Turns a list on until the program ends. */
int events_try_enable(const char *list, struct reason *why);
/* Appends the events that a group has here. It takes so many counters of a core, or NAN if it has none. */
void events_describe_group(const char *group, struct vec *members, double *counters);
/* Appends all that it has turned on that way, in order. */
void events_list_own(struct vec *names);
/* Appends those that are on, or that the archives describe below that scope. It starts none. */
void events_list_on(const char *scope, struct vec *names);
/* Why a target has no value: by the event's state, or else by its own. */
char *events_why_none(const char *event, const struct state *of_target, const char *otherwise);

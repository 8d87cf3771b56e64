/* The options of all verbs. Each goes by its letter, and those that have none by one of these. */
#pragma once

#include "cli/verbs.h"

#define OPTION_SYSTEM "1"
#define OPTION_THREADS "2"
#define OPTION_FOLDED "3"
#define OPTION_STACK "4"
#define OPTION_USER "5"
#define OPTION_SORT "6"
#define OPTION_REPEAT "7"

/* libpcp's. */
extern pmOptions options;

/* Takes the verb out of the arguments, as it decides how the rest is parsed. Options may come before it. */
const char *options_take_verb(int *argc, char **argv);
/* Fills the command, which has its verb. Exits for an option that is not among `letters`, unless that is
 * NULL. */
void options_parse(struct command *command, const char *letters, int argc, char **argv);
/* A time of stat -I in seconds, or 0 if the text is none. */
double options_parse_interval(const char *text);

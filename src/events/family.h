/* The file of a family of CPUs, which says how they count the portable counters and the presets. */
#pragma once

#include "events/alternatives.h"
#include "events/catalog.h"

struct family_line {
    char *name; /* a glob, except under [events] */
    char *text;
    int number;
    struct alternatives alternatives; /* under [events] */
};

struct family {
    char *path; /* only the file's name, if it is built in */
    bool is_built_in;
    struct vec models; /* globs */
    struct vec events; /* of struct family_line */
    struct vec missing;
    struct vec notes;
};

/* What a line under [events] comes to on one kind of core. */
struct outcome {
    const struct family_line *line;
    struct event *event; /* or NULL, and then an error */
    int error;           /* -ENOENT for an event that is unknown here */
    struct reason why;
    char *formula;
    struct vec uses; /* the outcomes of earlier lines that stand behind it */
};

/* Zeroed but for `family`, it is empty. */
struct evaluation {
    const struct family *family;
    struct vec outcomes;
};

bool family_matches(const struct family *family, const char *model);
/* The sentence that a family's `missing` or `notes` has for a counter, or NULL. */
const char *family_sentence(const struct vec *lines, const char *name);
/* Whether a later line refers to the line. */
bool family_uses(const struct family *family, const struct family_line *line);
void family_free(struct family *family);

/* Goes through the lines for the kind of core that the CPU is. */
void family_evaluate(struct evaluation *evaluation, struct catalog *catalog, int cpu);
/* By its line's name, or NULL. */
const struct outcome *family_outcome(const struct evaluation *evaluation, const char *name);
void family_clear_evaluation(struct evaluation *evaluation);

/* The file of a family of CPUs, which says how they count the portable counters and the presets. */
#pragma once

#include "events/alternatives.h"
#include "events/catalog.h"

struct cpu_file_line {
    char *name; /* a glob, except under [events] */
    char *text;
    int number;
    struct alternatives alternatives; /* under [events] */
    bool is_zero; /* it is 0 times those: an operand that this CPU's formula does without */
};

struct cpu_file {
    char *path; /* only the file's name, if it is built in */
    bool is_built_in;
    struct vec models; /* globs */
    struct vec marks;  /* events that perf's table for these has, and those of other generations lack */
    struct vec events; /* of struct cpu_file_line */
    struct vec missing;
    struct vec notes;
};

/* What a line under [events] comes to on one kind of core. */
struct outcome {
    const struct cpu_file_line *line;
    struct event *event; /* or NULL, and then an error */
    int error;           /* -ENOENT for an event that is unknown here */
    struct reason why;
    char *formula;
    struct vec uses; /* the outcomes of earlier lines that stand behind it */
};

/* Zeroed but for `cpu_file`, it is empty. */
struct evaluation {
    const struct cpu_file *cpu_file;
    struct vec outcomes;
};

bool cpu_file_matches(const struct cpu_file *cpu_file, const char *model);
/* The sentence that a file's `missing` or `notes` has for a counter, or NULL. */
const char *cpu_file_sentence(const struct vec *lines, const char *name);
/* Whether a later line refers to the line. */
bool cpu_file_uses(const struct cpu_file *cpu_file, const struct cpu_file_line *line);
void cpu_file_free(struct cpu_file *cpu_file);

/* Goes through the lines for the kind of core that the CPU is. */
void cpu_file_evaluate(struct evaluation *evaluation, struct catalog *catalog, int cpu);
/* By its line's name, or NULL. */
const struct outcome *cpu_file_outcome(const struct evaluation *evaluation, const char *name);
void cpu_file_clear_evaluation(struct evaluation *evaluation);

/* The columns of the table of jobs, and of the table of one job's nodes or containers. */
#pragma once

#include "cli/job/facts.h"

enum rows {
    ROWS_OF_JOBS = 1,
    ROWS_OF_NODES = 2,
    ROWS_OF_CONTAINERS = 4,
};

static inline enum rows fields_of_parts(const struct job_facts *job)
{
    return job->pod ? ROWS_OF_CONTAINERS : ROWS_OF_NODES;
}

struct field {
    const char *name; /* for --sort */
    const char *heading;
    unsigned int tables; /* of enum rows */
    int decimals;        /* at least; below 0 for a duration */
    /* It has one of these. */
    double (*number)(const struct report *row);
    const char *(*text)(const struct report *row);
};

/* It ends with a row of zeros. */
extern const struct field fields[];

/* A column of the table of jobs, in any letter case. It exits if there is none. */
const struct field *fields_find(const char *name);
/* Numbers from the largest, and texts from the first; rows with no value come last. */
int fields_compare(const struct field *field, const struct report *left, const struct report *right);
/* With the row's marks. The caller frees it. */
char *fields_cell(const struct field *field, const struct report *row);
/* Appends the sentences that explain the marks of those rows, for the caller to free. */
void fields_explain_marks(const struct vec *rows, struct vec *notes);

/* The formats that only jobs have. */
#pragma once

#include "cli/job/fields.h"

/* The result of jobs. */
struct job_list {
    const struct vec *rows;
    struct energy_account account; /* of all jobs, also those that --user leaves out */
    const struct vec *notes;
};

void print_jobs_text(const struct job_list *list);
/* The rows are reports of jobs, or of one job's parts. */
void print_job_table(const struct vec *rows, enum rows kind, FILE *out);
/* "job 7 on 3 nodes", or else its pod or the cgroup's path. The caller frees it. */
char *print_job_subject(const struct report *report);
/* What to say beside that answer of any report, or "". */
const char *print_job_remark(const struct report *report, enum answer answer);
/* The sentence on where the energy went while it ran, or NULL. The caller frees it. */
char *print_job_energy(const struct job_facts *facts);

void print_job_page(const struct report *report, FILE *out);

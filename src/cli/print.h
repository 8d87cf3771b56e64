/* The formats. Each prints any report, and works nothing out. */
#pragma once

#include "cli/report.h"

void print_report_text(const struct report *report, FILE *out);
void print_report_json(const struct report *report, FILE *out);
/* It has an object for each job. The notes go to stderr. */
struct job_list;
void print_jobs_json(const struct job_list *list);
/* For stat -I. The time is that of its end, in seconds since the start. */
void print_interval_text(const struct report *report, double time, bool is_first, FILE *out);
void print_interval_json(const struct report *report, double time, bool is_first, FILE *out);
/* The first rows of stat's threads. */
void print_threads_text(const struct ranking *ranking, FILE *out);
/* A width of 0 cuts no line. */
void print_ranking_text(const struct ranking *ranking, size_t width);
void print_ranking_json(const struct ranking *ranking);

/*
 * One host's archives, and what a look at their metadata tells. libpcp can join archives too, but then
 * refuses all of them if one is damaged or two overlap.
 */
#pragma once

#include "cli/metric.h"

/* A word that each archive with a pod has. Its names are not in the metadata. */
#define HISTORY_ANY_POD "kubepods"

struct archive {
    char *path;
    double start;
    double end;      /* NAN if it cannot be found */
    uint32_t *words; /* hashes of the folders' names and the jobs' ids of its cgroups, sorted */
    size_t word_count;
    bool has_sluids;
    bool is_damaged; /* as a read has found */
};

struct history {
    char *host;          /* as its archives have it, or else its folder's name */
    char *name;          /* that no other has */
    char *folder;        /* of its first archives */
    struct vec archives; /* the oldest first */
    struct vec metrics;  /* below papi, each as the first archive with it describes it */
    void *by_name;
    struct vec damages; /* sentences */
};

/* Adds the archive, which is the current context. */
void history_add(struct history *history, const char *path);
/* Moves all of `other` into it, and frees that. */
void history_merge(struct history *history, struct history *other);
bool history_is_of_cgroups(const char *metric);
/* Appends a sentence for each, for the caller to free. */
void history_note_damages(const struct history *history, struct vec *notes);
/* From its first record to its last. */
struct window history_span(const struct history *history);
/* The same for the archives that may have a cgroup with that folder's name or job's id. It is NAN for none.
 */
struct window history_span_of(const struct history *history, const struct vec *words);

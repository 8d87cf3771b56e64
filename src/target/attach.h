/* Lists of PIDs, cgroup paths and globs, and words such as `services`, added to the targets. */
#pragma once

#include "target/targets.h"

#define ALL_PROCESSES "processes"

/* What a list would add. Zeroed but for its first two members, it is empty. */
struct attach_plan {
    enum asker asker;
    /* Someone waits for the answer: a path that is no cgroup now is an error, and so are too many matches. */
    bool is_strict;

    struct vec words;     /* of the list, as attach_list() spells them */
    struct vec processes; /* targets, of which those that are not live are new to the list */
    size_t new_processes;
    struct vec rules; /* also those that are attached already */
    size_t new_cgroups;
    bool has_all_processes;
    struct vec watches; /* which are due until the plan is finished */
    size_t new_watches;

    struct attribution *of_processes;
    void *seen; /* the words */
};

/* Reads the list, and gets the attributions ready. That can take a while, and changes no target. */
int attach_prepare(struct attach_plan *plan, struct targets *targets, const char *list, struct reason *why);
/* Finds the descendants and the cgroups, as far as there is time. It changes no target either. */
int attach_find(struct attach_plan *plan, struct targets *targets, struct reason *why);
/* After a failure nothing has changed. */
int attach_commit(struct attach_plan *plan, struct targets *targets, struct reason *why);
/* Always last. It takes back what has not been committed. */
void attach_finish(struct attach_plan *plan, struct targets *targets);

/* Cuts a list in place, for attach.c and detach.c. */
int attach_split(char *list, struct vec *words, struct reason *why);
/* Returns the PID, or an error. */
int attach_parse_pid(const char *word, struct reason *why);

/* Appends a copy of each word that at least that asker has attached. */
void attach_list(const struct targets *targets, enum asker least, struct vec *words);
/* The PID of a word that is one, or is threads:PID; or else 0. */
pid_t attach_pid_in(const char *word);
/* For a word as that spells it. The first is 0 unless the word names a process. */
uint64_t attach_start_time_of(const struct targets *targets, const char *word);
enum asker attach_asker_of(const struct targets *targets, const char *word);

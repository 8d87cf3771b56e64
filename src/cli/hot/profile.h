/* Records, added up by thread and by stack. Its memory grows with the code that runs, and not with the time.
 */
#pragma once

#include "cli/hot/stack.h"

/* A function, called by way of its callers. */
struct call {
    const struct place *place;
    const struct call *caller; /* or NULL */
    void *callees;
};

/* What one thread has with one stack. */
struct stack_sum {
    const struct call *call;
    uint64_t records;
    double events; /* that those stand for */
};

/* A thread, or many short-lived ones of one name. */
struct owner {
    char command[PROC_NAME_SIZE];
    char thread[PROC_NAME_SIZE];
    pid_t pid;             /* or 0 if it has no single one */
    pid_t tid;             /* the same */
    const char *container; /* the cgroup of one of Kubernetes, or NULL */
    uint64_t records;
    void *sums;
};

/* Zeroed, it has no records. The caller sets the fields of the first part. */
struct profile {
    char *event;
    const char *cgroup; /* of -G, or NULL */
    uint64_t period;    /* or 0 if the kernel has chosen it */
    bool has_calls;
    double seconds;
    uint64_t lost;
    uint64_t throttles;
    uint64_t idle;    /* records that are left out */
    struct vec notes; /* sentences, which it owns */

    void *owners;      /* by address */
    void *short_lived; /* by name */
    void *roots;       /* of the calls */
    size_t size;       /* the calls and the sums */
    uint64_t records;
    uint64_t cut;
    uint64_t without_room;
    double events;
};

struct owner *profile_new_owner(struct profile *profile, pid_t pid, pid_t tid);
void profile_add(struct profile *profile, struct owner *owner, const struct stack *stack, double events);
/* It gets no more records, and may become a part of another. */
void profile_end_owner(struct profile *profile, struct owner *owner);
/* The mean number of events that a record stands for. */
double profile_period(const struct profile *profile);
void profile_clear(struct profile *profile);

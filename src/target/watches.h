/* The processes whose threads are counted one by one, by the word threads:PID. */
#pragma once

#include "target/target.h"

#define THREADS_OF "threads:"

enum {
    WATCH_LIMIT = 256
};

/* It stays as long as one of its threads does. */
struct watch {
    uint32_t number; /* no other has had it */
    pid_t pid;
    uint64_t start_time;
    enum asker asker;
    bool is_due;  /* while it is being attached: its threads are to be found */
    bool is_live; /* new threads become targets */
    size_t threads;
    size_t live_threads;
};

/* Zeroed, there are none. */
struct watches {
    struct vec all; /* the oldest first */
    uint32_t last_number;
    const char *trouble; /* why some threads are missing, or NULL */
};

/* The live watch of that process, or else a new one that nobody asks for yet. */
struct watch *watches_get(struct watches *watches, pid_t pid, uint64_t start_time);
/* NULL if it is gone. */
struct watch *watches_by_number(const struct watches *watches, uint32_t number);
/* Appends those that somebody asks for, the oldest first. A PID of 0 stands for all. */
void watches_list(const struct watches *watches, pid_t pid, struct vec *found);
size_t watches_count_live(const struct watches *watches);
/* Frees those that are over and have no thread left. */
void watches_trim(struct watches *watches);

/* One attached process or cgroup. When it ends its counters close, and its totals stay. */
#pragma once

#include "backend/process_tree.h"
#include "stat/counts.h"

enum target_kind {
    TARGET_PROCESS,
    TARGET_CGROUP,
};

struct target {
    char *name; /* the command or the path, escaped */
    enum target_kind kind;
    int id; /* the PID, or a hash of the cgroup's name */
    struct counts counts;
    struct counter_sets sets;

    bool is_live;
    bool is_hidden; /* it was detached, or another process has its PID */
    bool has_room;  /* for its counters, within the limits */
    int no_room;    /* the error, once it was found to have none */
    uint64_t ended_at;
    char *end_trouble; /* why an event had no counters when it ended, or NULL */

    struct process *process;
    uint64_t setuid_execs; /* of the process, as its sets know them */
    int pidfd;             /* while it is live, or -1 */

    char *folder; /* of a cgroup */
    uint64_t inode;
};

/* Neither is live yet. The process's pidfd joins the epoll set, with the PID as its data. */
int target_open_process(struct target **opened, pid_t pid, struct process_tree *tree, int epoll_fd,
                        struct reason *why);
struct target *target_new_cgroup(int id, const char *name, char *folder, struct backend_env *env);
void target_close_pidfd(struct target *target, int epoll_fd);
/* Once its sets and its pidfd are closed. */
void target_free(struct target *target);

bool target_has_exited(int pidfd);
/* Notes which counts are final, and has the counters closed. */
void target_end(struct target *target, const struct evlist *evlist);
/* Takes the process's latest command for its name. Returns whether that changed. */
bool target_rename(struct target *target);

/* One attached process or cgroup. When it ends its counters close, and its totals stay. */
#pragma once

#include "backend/bpf.h"
#include "backend/process_tree.h"
#include "stat/counts.h"

/* How long one stays after it has ended: long enough for a logger that samples once a minute. */
#define TARGET_LINGER (120 * SECOND)

enum target_kind {
    TARGET_PROCESS,
    TARGET_CGROUP,
    TARGET_PERPROC, /* a process without its descendants */
};

/* Of a cgroup that was made after it was attached. */
enum target_start {
    START_SEEN,
    START_UNKNOWN, /* until its counters are open */
    START_MISSED,
};

/* What is counted at the moment that a target ends. */
struct ending {
    const struct evlist *evlist;
    struct bpf *bpf;
    bool is_paused;
};

/* What a fetch needs of each of thousands comes first, in one cache line. */
struct target {
    char *name; /* the command or the path, escaped */
    enum target_kind kind;
    bool uses_bpf;
    bool is_live;
    bool is_hidden; /* it was detached, or another process has its PID */
    bool has_room;  /* for its counters, within the limits */
    char *trouble;  /* why BPF has no true count of it, or NULL */
    struct counts counts;

    int id;                   /* the PID, or a hash of the cgroup's name */
    struct counter_sets sets; /* they stay empty with BPF */
    int no_room;              /* the error, once it was found to have none */
    enum target_start start;
    uint64_t ended_at;
    char *end_trouble; /* why an event had no counters when it ended, or NULL */

    struct process *process;
    uint64_t setuid_execs; /* of the process, as its sets know them */
    int pidfd;             /* while it is live, or -1 */

    char *folder; /* of a cgroup */
    uint64_t inode;
    struct bpf_cgroup *row; /* while it is live with BPF */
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
void target_end(struct target *target, struct ending ending);
/* Whether each CPU or thread counts the event for it. */
bool target_counts(const struct target *target, struct bpf *bpf, const struct evsel *evsel,
                   struct reason *why);
/* Once the counters of a cgroup with START_UNKNOWN are open. */
void target_check_start(struct target *target);
/* Returns whether the name changed. */
bool target_rename(struct target *target, const char *command);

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
    const struct backend_env *env;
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

    int id;           /* the PID, or a hash of the cgroup's name */
    struct sets sets; /* they stay empty with BPF */
    int no_room;      /* the error, once it was found to have none */
    enum target_start start;
    bool ran_before;     /* a cgroup had run when it was attached */
    uint64_t began_at;   /* when it first started, */
    uint64_t began_on;   /* the same as a time of day, */
    uint64_t resumed_at; /* and when it last did */
    uint64_t elapsed;    /* while it was live before that */
    uint64_t ended_at;   /* as the agent saw it */
    char *end_trouble;   /* why an event had no counters when it ended, or NULL */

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
/* Returns a pidfd that has joined the epoll set in that way, or an error. */
int target_open_pidfd(pid_t pid, struct process_stat *stat, int epoll_fd);
/* It may be -1, and is afterwards. */
void target_close_pidfd(int *pidfd, int epoll_fd);
/* Once its sets and its pidfd are closed. */
void target_free(struct target *target);

bool target_has_exited(int pidfd);
void target_begin(struct target *target, uint64_t now);
/* The time for which it has been live. */
uint64_t target_elapsed(const struct target *target);
/* Whether the event has counted with no break since the target began. */
bool target_is_covered(const struct target *target, const struct evsel *evsel);
/* Notes which counts are final, and has the counters closed. */
void target_end(struct target *target, struct ending ending);
/* After that, if it really ended earlier. */
void target_backdate_end(struct target *target, uint64_t time);
/* Whether each CPU or thread counts the event for it. */
bool target_counts(const struct target *target, struct bpf *bpf, const struct evsel *evsel,
                   struct reason *why);
/* Once the counters of a cgroup with START_UNKNOWN are open. */
void target_check_start(struct target *target);
/* Returns whether the name changed. */
bool target_rename(struct target *target, const char *command);

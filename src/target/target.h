/* One process, thread or cgroup that has counts of its own. When it ends its counters close, and its totals
 * stay. */
#pragma once

#include <sys/queue.h>

#include "sys/cgroup_tree.h"
#include "sys/threads.h"
#include "util/pods.h"

/* How long one stays after it has ended: long enough for a logger that samples once a minute. */
#define TARGET_LINGER (120 * SECOND)

enum target_kind {
    TARGET_PROCESS,
    TARGET_CGROUP,
    TARGET_PERPROC, /* a process without its descendants */
    TARGET_THREAD,
    TARGET_KINDS,
};

/* Who asked for a PID, pattern or word. Each takes the place of those before it. */
enum asker {
    ASKER_NOBODY,
    ASKER_USER,   /* a client that may only measure; its targets give way to the others */
    ASKER_CLIENT, /* for itself, so only controllers see it */
    ASKER_CONFIG,
    ASKER_STORE, /* so it is remembered */
};

/* Of a cgroup that was made after it was attached. */
enum target_start {
    START_SEEN,
    START_UNKNOWN, /* until its counters are open */
    START_MISSED,
};

/* Of a container of Kubernetes. Only naming.c changes it. */
struct naming {
    struct pod_names names;
    bool is_final;
    uint64_t made_on;
    uint64_t due_at;
    uint64_t ends_at; /* when the names are final as they are */
};

/* What a fetch needs of each of thousands comes first, in one cache line. */
struct target {
    char *name; /* the command or the path, escaped */
    TAILQ_ENTRY(target) link;
    struct attribution *attribution;
    struct totals *totals; /* stat/totals.c keeps them; NULL until it has any */
    union {
        struct rule *rule;   /* that keeps a cgroup attached; NULL while another is being looked for */
        struct watch *watch; /* of a thread; NULL only for a hidden one */
    };
    int id; /* the PID or TID, or a hash of the cgroup's name */
    enum target_kind kind;
    int no_room; /* for its counters within the limits: the error, or 0 */
    bool is_live;
    bool is_hidden;  /* it was detached, or another process has its PID */
    bool has_gap;    /* it had no counters for a while, or was detached */
    bool ran_before; /* a cgroup had run when it was attached */

    bool had_room;
    bool was_missed;
    enum asker asker; /* of an attached process */
    owner_id owner;   /* see viewer_owner_of() */
    struct standing standing;
    enum target_start start;
    int pidfd;           /* while it is live, or -1 */
    uint64_t start_time; /* of a process */
    /* Its own while a cgroup is live, and the last that a process of papi.perproc was in; or NULL. */
    struct cgroup *cgroup;
    uint64_t cgroup_id;    /* of the last cgroup that had its path */
    uint32_t runs;         /* how many have had it */
    struct waits *waits;   /* of a cgroup; NULL until they are first read */
    struct naming *naming; /* or NULL */
    void *state;           /* the attribution's */

    uint64_t began_at;   /* when it first started, */
    uint64_t began_on;   /* the same as a time of day, */
    uint64_t resumed_at; /* and when it last did */
    uint64_t elapsed;    /* while it was live before that */
    uint64_t ended_at;   /* as the agent saw it */
    uint64_t whole_on;   /* the time of day of its last gap, or else of its start */
};

/* The kernel tells of these as they come and go by the thousand, and none comes back. */
static inline bool target_is_task(const struct target *target)
{
    return target->kind == TARGET_PERPROC || target->kind == TARGET_THREAD;
}

/* NULL unless it is a container of Kubernetes whose names are final. */
static inline const struct pod_names *target_pod_names(const struct target *target)
{
    return target->naming && target->naming->is_final && target->naming->names.pod ? &target->naming->names
                                                                                   : NULL;
}

/* It is not live yet. */
struct target *target_new(enum target_kind kind, int id, struct attribution *attribution);

/* Its totals start from 0 at that time. */
void target_begin(struct target *target, uint64_t time);
/* Its totals lack a time that ends now. */
void target_note_gap(struct target *target);
/* The time for which it has been live. */
uint64_t target_elapsed(const struct target *target);
/* After its end, if it really ended earlier. */
void target_backdate_end(struct target *target, uint64_t time);
/* Once the counters of a cgroup with START_UNKNOWN are open. */
void target_check_start(struct target *target, const char *root);
void target_rename(struct target *target, const char *command);

/* perf_event_open, in the forms that the agent needs. Descriptors or negative errnos. */
#pragma once

#include "sys/perf_syscall.h"

enum mode {
    MODE_USER = 1,
    MODE_KERNEL = 2,
    MODE_ALL = MODE_USER | MODE_KERNEL,
};

/* All that the kernel needs to know of what to count. */
struct encoding {
    uint32_t type;
    enum mode mode;
    uint64_t config;
    uint64_t config1;
    uint64_t config2;
};

/* A kernel counter's value, and the nanoseconds that it was wanted and that it ran. All only grow. */
struct reading {
    uint64_t value;
    uint64_t enabled;
    uint64_t running;
};

bool encoding_equal(const struct encoding *a, const struct encoding *b);
/* Software events and tracepoints take no counter of the PMU, so they never wait for a turn. */
bool encoding_is_software(const struct encoding *encoding);
bool encoding_is_clock(const struct encoding *encoding);
/* The place of an equal encoding in the vec, or its count. */
size_t encoding_find(const struct vec *encodings, const struct encoding *encoding);
/* Appends it unless the vec has an equal one. */
void encoding_include(struct vec *encodings, const struct encoding *encoding);

/* Counts nothing. */
extern const struct encoding perf_dummy;
extern const struct encoding perf_cycles;
extern const struct encoding perf_clock;
/* As a member, it has the kernel read its group into a record after each tenth of a second on the PMU. */
extern const struct encoding perf_timer;

enum {
    NO_CGROUP = -1
};

/* What reading a group's leader gives. Its own value is first, then its members' in the order they joined. */
struct group_reading {
    uint64_t count;
    uint64_t enabled;
    uint64_t running;
    uint64_t values[2048]; /* the kernel lets this grow to 16 kB */
};

/* A stopped group leader on one CPU, for every process or for those in the cgroup's folder. */
int perf_open_leader(const struct encoding *encoding, int cpu, int cgroup_fd);
/* The same for one that counts nothing and goes first, for perf_read(). */
int perf_open_pinned_dummy(int cpu, int cgroup_fd);
/* Reading a member gives its value alone. */
int perf_open_member(const struct encoding *encoding, int cpu, int cgroup_fd, int leader);

/* A running counter for a thread and for the threads and processes that it will start. -1 leads. */
int perf_open_thread(const struct encoding *encoding, pid_t thread, int leader);
/* A stopped counter whose records hold the address, the process and thread, and the monotonic time. */
int perf_open_sampler(const struct encoding *encoding, uint64_t period, int cpu);
/* For a thread's counter or a sampler. */
bool perf_read(int fd, struct reading *reading);
/* Records of each fork, exec and exit, which end with the monotonic time. It is readable at `wake_bytes`. */
int perf_open_task_records(int cpu, uint32_t wake_bytes);

/* Whether the kernel takes these encodings as one group, were the PMU empty. Counts nothing. */
int perf_try_group(const struct vec *encodings, int cpu);
/*
 * Like that, but returns -EBUSY unless the group gets on the PMU at once, beside all that is there. A pinned
 * trial would also tell, but it would throw a job's own pinned counters into an error state.
 */
int perf_try_running(const struct vec *encodings, int cpu);
/* Makes waiting groups take free counters now. The kernel would leave them until its next rotation. */
void perf_reschedule(int cpu);
/* The general counters, and the fixed ones for cycles and instructions. */
uint32_t perf_count_counters(int cpu);

/* Whether the kernel has refused to count guests with this PMU, so that its counters are opened without. */
bool perf_leaves_out_guests(const struct encoding *encoding);

/* Holds the PMU's driver loaded: x86 allocates buffers on every CPU at each first open. Close the result. */
int perf_hold_driver(int cpu);

#include "sys/perf_event.h"

#include <time.h>

enum {
    /* Above any PMU; it ends the count on a driver that does not check its groups. */
    PMU_COUNTER_LIMIT = 64,
    TRIAL_LIMIT = 8,
    /* The kernel numbers its PMUs from 0, and a machine has a few hundred. */
    TYPE_LIMIT = 4096,
};

const struct encoding perf_cycles = {
    .type = PERF_TYPE_HARDWARE, .mode = MODE_ALL, .config = PERF_COUNT_HW_CPU_CYCLES};
const struct encoding perf_clock = {
    .type = PERF_TYPE_SOFTWARE, .mode = MODE_ALL, .config = PERF_COUNT_SW_CPU_CLOCK};
/* The kernel ignores config1, which only tells it from the clock. */
const struct encoding perf_timer = {
    .type = PERF_TYPE_SOFTWARE, .mode = MODE_ALL, .config = PERF_COUNT_SW_CPU_CLOCK, .config1 = 1};
const struct encoding perf_dummy = {
    .type = PERF_TYPE_SOFTWARE, .mode = MODE_ALL, .config = PERF_COUNT_SW_DUMMY};

bool encoding_equal(const struct encoding *a, const struct encoding *b)
{
    return a->config == b->config && a->type == b->type && a->mode == b->mode && a->config1 == b->config1 &&
           a->config2 == b->config2;
}

bool encoding_is_software(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_SOFTWARE || encoding->type == PERF_TYPE_TRACEPOINT;
}

bool encoding_is_clock(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_SOFTWARE &&
           (encoding->config == PERF_COUNT_SW_CPU_CLOCK || encoding->config == PERF_COUNT_SW_TASK_CLOCK);
}

size_t encoding_find(const struct vec *encodings, const struct encoding *encoding)
{
    vec_for_each (const struct encoding, other, encodings)
        if (encoding_equal(other, encoding))
            return other_index;
    return encodings->count;
}

void encoding_include(struct vec *encodings, const struct encoding *encoding)
{
    if (encoding_find(encodings, encoding) == encodings->count)
        vec_append(encodings, encoding);
}

/* Guests and the hypervisor are part of the machine, though libpfm4 would leave them out. */
static struct perf_event_attr attr_of(const struct encoding *encoding)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = encoding->type,
        .config = encoding->config,
        .config1 = encoding->config1,
        .config2 = encoding->config2,
        .exclude_user = encoding->mode == MODE_KERNEL,
        .exclude_kernel = encoding->mode == MODE_USER,
        .exclude_hv = encoding->mode == MODE_USER,
    };
}

/* By type. Apple's PMU counts no guests, and neither does a host whose guests have KVM's mediated PMU. */
static bool leaves_out_guests[TYPE_LIMIT];

bool perf_leaves_out_guests(const struct encoding *encoding)
{
    return encoding->type < TYPE_LIMIT && leaves_out_guests[encoding->type];
}

static int open_event(struct perf_event_attr *attr, int pid, int cpu, int leader, unsigned long flags)
{
    if (attr->type >= TYPE_LIMIT)
        return -ENOENT;
    attr->exclude_guest = leaves_out_guests[attr->type];

    const int fd = perf_sys_open(attr, pid, cpu, leader, flags);
    if (fd != -EOPNOTSUPP || attr->exclude_guest)
        return fd;
    attr->exclude_guest = 1;

    const int without_guests = perf_sys_open(attr, pid, cpu, leader, flags);
    leaves_out_guests[attr->type] = without_guests >= 0;
    /* A PMU that has no such filter says EINVAL, which would hide the cause. */
    return without_guests == -EINVAL ? fd : without_guests;
}

int perf_open_leader(const struct encoding *encoding, int cpu, int cgroup_fd)
{
    struct perf_event_attr attr = attr_of(encoding);

    attr.disabled = 1;
    /* Without it, Arm's driver leaves a stopped leader out when it checks that a group fits. */
    attr.enable_on_exec = 1;
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return open_event(&attr, cgroup_fd, cpu, -1, cgroup_fd == NO_CGROUP ? 0 : PERF_FLAG_PID_CGROUP);
}

int perf_open_pinned_dummy(int cpu, int cgroup_fd)
{
    struct perf_event_attr attr = attr_of(&perf_dummy);

    attr.disabled = 1;
    attr.pinned = 1;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return open_event(&attr, cgroup_fd, cpu, -1, PERF_FLAG_PID_CGROUP);
}

int perf_open_member(const struct encoding *encoding, int cpu, int cgroup_fd, int leader)
{
    struct perf_event_attr attr = attr_of(encoding);

    if (encoding == &perf_timer) {
        attr.sample_period = SECOND / 10;
        attr.sample_type = PERF_SAMPLE_READ;
        attr.read_format = PERF_FORMAT_GROUP;
    }
    return open_event(&attr, cgroup_fd, cpu, leader, cgroup_fd == NO_CGROUP ? 0 : PERF_FLAG_PID_CGROUP);
}

int perf_open_thread(const struct encoding *encoding, pid_t thread, int leader)
{
    struct perf_event_attr attr = attr_of(encoding);

    attr.inherit = 1;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return open_event(&attr, thread, -1, leader, 0);
}

int perf_open_sampler(const struct encoding *encoding, uint64_t period, int cpu)
{
    struct perf_event_attr attr = attr_of(encoding);

    attr.disabled = 1;
    attr.sample_period = period;
    attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attr.wakeup_events = 1;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return open_event(&attr, -1, cpu, -1, 0);
}

bool perf_read(int fd, struct reading *reading)
{
    return perf_sys_read(fd, reading, sizeof(*reading)) == sizeof(*reading);
}

int perf_open_task_records(int cpu, uint32_t wake_bytes)
{
    struct perf_event_attr attr = attr_of(&perf_dummy);

    attr.task = 1;
    attr.comm = 1;
    attr.sample_id_all = 1;
    attr.sample_type = PERF_SAMPLE_TIME;
    attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.watermark = 1;
    attr.wakeup_watermark = wake_bytes;
    return open_event(&attr, -1, cpu, -1, 0);
}

/* The first descriptor leads, and the others join it. */
static int join(const struct encoding *encoding, int cpu, const int *fds, size_t count)
{
    return count == 0 ? perf_open_leader(encoding, cpu, NO_CGROUP)
                      : perf_open_member(encoding, cpu, NO_CGROUP, fds[0]);
}

/* The leader goes last: its members would start to count without it. */
static void close_group(const int *fds, size_t count)
{
    while (count > 0)
        perf_sys_close(fds[--count]);
}

/* Returns -EAGAIN if it ran for part of the time. */
static int run_briefly(int leader)
{
    struct group_reading reading;
    const int error = perf_sys_enable(leader, true);

    if (error < 0)
        return error;
    if (perf_sys_enable(leader, false) < 0 || perf_sys_read(leader, &reading, sizeof(reading)) <= 0)
        return -EIO;
    if (reading.running == reading.enabled)
        return 0;
    return reading.running == 0 ? -EBUSY : -EAGAIN;
}

static int try_group(const struct vec *encodings, int cpu, bool runs)
{
    AUTO_FREE int *fds = alloc_array(encodings->count, sizeof(*fds));
    size_t count = 0;

    while (count < encodings->count && (fds[count] = join(encodings->items[count], cpu, fds, count)) >= 0)
        count++;

    int error = count < encodings->count ? fds[count] : 0;
    if (error == 0 && runs && count > 0)
        error = run_briefly(fds[0]);
    close_group(fds, count);
    return error;
}

int perf_try_group(const struct vec *encodings, int cpu)
{
    return try_group(encodings, cpu, false);
}

int perf_try_running(const struct vec *encodings, int cpu)
{
    int full_runs = 0;

    /*
     * A rotation can give the trial another group's turn, even before it starts. That group waits until the
     * next trial starts, so only two full runs in a row show that there is room.
     */
    for (int trial = 0; trial < TRIAL_LIMIT && full_runs < 2; trial++) {
        const int error = try_group(encodings, cpu, true);

        if (error < 0 && error != -EAGAIN)
            return error;
        full_runs = error == 0 ? full_runs + 1 : 0;
    }
    return full_runs == 2 ? 0 : -EBUSY;
}

void perf_reschedule(int cpu)
{
    perf_try_running(&VEC_OF(&perf_cycles), cpu);
}

uint32_t perf_count_counters(int cpu)
{
    /* Each has a fixed counter of its own on some PMU. */
    static const uint64_t common[] = {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
                                      PERF_COUNT_HW_REF_CPU_CYCLES};
    struct encoding encoding = perf_cycles;
    int fds[PMU_COUNTER_LIMIT] = {0};
    uint32_t count = 0;

    for (size_t i = 0; i < COUNT_OF(common); i++) {
        encoding.config = common[i];
        while (count < PMU_COUNTER_LIMIT && (fds[count] = join(&encoding, cpu, fds, count)) >= 0)
            count++;
    }
    close_group(fds, count);
    return count;
}

int perf_hold_driver(int cpu)
{
    return perf_open_leader(&perf_cycles, cpu, NO_CGROUP);
}

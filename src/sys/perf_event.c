#include "sys/perf_event.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sys/host.h"
#include "util/alloc.h"

/* Above any PMU; it ends the count on a driver that does not check its groups. */
enum {
    COUNTER_LIMIT = 64
};

/* Each has a fixed counter of its own on some PMU. */
static const struct encoding common_events[] = {
    {.type = PERF_TYPE_HARDWARE, .mode = MODE_ALL, .config = PERF_COUNT_HW_CPU_CYCLES},
    {.type = PERF_TYPE_HARDWARE, .mode = MODE_ALL, .config = PERF_COUNT_HW_INSTRUCTIONS},
    {.type = PERF_TYPE_HARDWARE, .mode = MODE_ALL, .config = PERF_COUNT_HW_REF_CPU_CYCLES},
};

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

void encoding_include(struct vec *encodings, const struct encoding *encoding)
{
    vec_for_each (const struct encoding, other, encodings)
        if (encoding_equal(other, encoding))
            return;
    vec_append(encodings, encoding);
}

static int open_event(struct perf_event_attr *attr, int pid, int cpu, int leader, unsigned long flags)
{
    attr->size = sizeof(*attr);

    const long fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC);
    return fd < 0 ? -errno : (int)fd;
}

static int open_at(struct perf_event_attr *attr, struct site site, int leader)
{
    if (site.in_cgroup)
        return open_event(attr, site.cgroup_fd, site.cpu, leader, PERF_FLAG_PID_CGROUP);
    return open_event(attr, -1, site.cpu, leader, 0);
}

/* Guests and the hypervisor are part of the machine, though libpfm4 would leave them out. */
static struct perf_event_attr attr_of(const struct encoding *encoding)
{
    return (struct perf_event_attr){
        .type = encoding->type,
        .config = encoding->config,
        .config1 = encoding->config1,
        .config2 = encoding->config2,
        .exclude_user = encoding->mode == MODE_KERNEL,
        .exclude_kernel = encoding->mode == MODE_USER,
        .exclude_hv = encoding->mode == MODE_USER,
    };
}

int perf_open_leader(const struct encoding *encoding, struct site site)
{
    struct perf_event_attr attr = attr_of(encoding);

    attr.disabled = 1;
    /* Without it, Arm's driver leaves a stopped leader out when it checks that a group fits. */
    attr.enable_on_exec = 1;
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return open_at(&attr, site, -1);
}

int perf_open_member(const struct encoding *encoding, struct site site, int leader)
{
    struct perf_event_attr attr = attr_of(encoding);

    return open_at(&attr, site, leader);
}

int perf_open_task(const struct encoding *encoding, pid_t task)
{
    struct perf_event_attr attr = attr_of(encoding);

    attr.inherit = 1;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return open_event(&attr, task, -1, -1, 0);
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

bool pmu_read(int fd, struct reading *sample)
{
    return read(fd, sample, sizeof(*sample)) == sizeof(*sample);
}

/* The first descriptor leads, and the others join it. */
static int join(const struct encoding *encoding, int cpu, const int *fds, size_t count)
{
    const struct site site = {.cpu = cpu};

    return count == 0 ? perf_open_leader(encoding, site) : perf_open_member(encoding, site, fds[0]);
}

/* The leader goes last: its members would start to count without it. */
static void close_group(const int *fds, size_t count)
{
    while (count > 0)
        close(fds[--count]);
}

int perf_try_group(const struct vec *encodings, int cpu)
{
    int *fds = alloc_array(encodings->count, sizeof(*fds));
    size_t count = 0;

    while (count < encodings->count && (fds[count] = join(encodings->items[count], cpu, fds, count)) >= 0)
        count++;

    const int error = count < encodings->count ? fds[count] : 0;
    close_group(fds, count);
    free(fds);
    return error;
}

uint32_t perf_count_counters(int cpu)
{
    int fds[COUNTER_LIMIT] = {0};
    uint32_t count = 0;

    for (size_t i = 0; i < sizeof(common_events) / sizeof(*common_events); i++)
        while (count < COUNTER_LIMIT && (fds[count] = join(&common_events[i], cpu, fds, count)) >= 0)
            count++;
    close_group(fds, count);
    return count > 0 && host_sysctl("nmi_watchdog") > 0 ? count - 1 : count;
}

int perf_hold_driver(int cpu)
{
    return perf_open_leader(&common_events[0], (struct site){.cpu = cpu});
}

static bool has_pmu(int cpu)
{
    const int fd = perf_hold_driver(cpu);

    if (fd >= 0)
        close(fd);
    return fd >= 0 || fd == -EMFILE || fd == -ENFILE;
}

int perf_explain(int error, const struct encoding *encoding, int cpu, struct reason *why)
{
    struct rlimit files = {0};

    switch (error) {
    case -EMFILE:
    case -ENFILE:
        getrlimit(RLIMIT_NOFILE, &files);
        return reason_set(
            why, -EMFILE,
            "the agent is out of file descriptors (its limit is %llu, and each event takes one "
            "on each CPU and thread that it counts on); disable or detach something, or raise pmcd's limit",
            (unsigned long long)files.rlim_cur);
    case -EACCES:
    case -EPERM:
        return reason_set(
            why, -EOPNOTSUPP,
            "the kernel does not let uid %u count the whole machine (perf_event_paranoid is %d); "
            "run the agent as root, and in a container allow perf_event_open",
            geteuid(), host_sysctl("perf_event_paranoid"));
    case -ENOMEM:
        return reason_set(why, -ENOMEM, "the kernel is out of memory for counters");
    case -ENOSYS:
        return reason_set(why, -EOPNOTSUPP, "the kernel has no perf_event support");
    default:
        break;
    }
    if (!encoding_is_software(encoding) && !has_pmu(cpu))
        return reason_set(why, -EOPNOTSUPP,
                          "the kernel offers no hardware PMU (a virtual machine?); only software events such "
                          "as perf.PAGE.FAULTS count");
    return reason_set(why, -EOPNOTSUPP, "the kernel does not accept it on cpu%d (%s)", cpu, strerror(-error));
}

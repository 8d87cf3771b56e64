#include "backend/witness.h"

int witness_open(struct witness *witness, const struct encoding *of_pmu, int cpu, int cgroup_fd)
{
    const int fd = perf_open_pinned_dummy(cpu, cgroup_fd);

    if (fd < 0)
        return fd;

    /* The kernel moves a leader to the PMU of a member, and leaves it there when that is closed. */
    const int member = perf_open_member(of_pmu, cpu, cgroup_fd, fd);
    if (member >= 0)
        perf_sys_close(member);

    const int error = member < 0 ? member : perf_sys_enable(fd, true);
    if (error < 0)
        perf_sys_close(fd);
    else
        *witness = (struct witness){true, fd};
    return error;
}

void witness_close(struct witness *witness)
{
    if (witness->is_open)
        perf_sys_close(witness->fd);
    witness->is_open = false;
}

uint64_t witness_waited(const struct witness *witness, struct waiting *waiting, uint64_t lacked)
{
    struct reading witnessed;

    if (waiting->is_known && lacked == waiting->lacked)
        return waiting->time;
    if (!perf_read(witness->fd, &witnessed)) {
        /* Another tool's exclusive event has stopped it, and then the groups do wait. */
        waiting->time += lacked - MIN(lacked, waiting->lacked);
    } else if (!waiting->is_known) {
        waiting->offset = witnessed.enabled - witnessed.running - lacked;
    } else {
        /* The witness is read later than the group, so this may be a little too low, or negative. */
        const int64_t time = (int64_t)(lacked + waiting->offset - (witnessed.enabled - witnessed.running));

        waiting->time = (uint64_t)MAX(time, (int64_t)waiting->time);
    }
    waiting->is_known = true;
    waiting->lacked = lacked;
    return waiting->time;
}

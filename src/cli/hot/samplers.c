#include "cli/hot/samplers.h"

#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "cli/proc.h"
#include "cli/proc_cgroup.h"
#include "cli/source.h"
#include "cli/store.h"
#include "util/cgroup_files.h"
#include "util/pid_namespace.h"

enum {
    /* What any user may lock for each CPU. Copies of stacks get more, within a limit for all CPUs. */
    RING_BYTES = 512 << 10,
    LARGEST_RING_BYTES = 4 << 20,
    ALL_RINGS_BYTES = 128 << 20,
};

struct counter {
    struct sampler_counter counter;
    size_t first_ring;
    uint32_t cpu_count;
    uint32_t cpus[];
};

struct sampler {
    int fd;
    const struct sampler_counter *counter;
};

static void add_counter(struct samplers *samplers, const char *line)
{
    struct counter *counter = alloc_array(1, sizeof(*counter) + strlen(line) * sizeof(*counter->cpus));
    const char *rest = sampler_parse_counter(line, &counter->counter);

    for (char *end; rest && *rest == ' '; rest = end)
        counter->cpus[counter->cpu_count++] = (uint32_t)strtoul(rest, &end, 10);
    counter->first_ring = samplers->rings.count;
    for (uint32_t i = 0; i < counter->cpu_count; i++)
        vec_append(&samplers->rings, ALLOC(struct ring, .fd = -1, .weight = counter->counter.weight));
    vec_append(&samplers->counters, counter);
}

/* Whether no earlier counter is on that CPU. Only the first tells of forks and mappings. */
static bool is_first_on(const struct samplers *samplers, const struct counter *counter, uint32_t cpu)
{
    for (size_t i = 0; samplers->counters.items[i] != counter; i++) {
        const struct counter *earlier = samplers->counters.items[i];

        for (uint32_t j = 0; j < earlier->cpu_count; j++)
            if (earlier->cpus[j] == cpu)
                return false;
    }
    return true;
}

int samplers_choose(struct samplers *samplers, const char *event, struct reason *why)
{
    const int error = store_try("papi.client.sampler", event, why);

    if (error < 0)
        return error;
    samplers->description = source_fetch_text("papi.client.sampler");

    AUTO_FREE char *copy = alloc_text(samplers->description);
    char *lines = copy;
    char *first = strsep(&lines, "\n");
    samplers->event = alloc_text(strsep(&first, " "));
    samplers->least_period = first ? strtoull(first, NULL, 10) : 1;
    while (lines)
        add_counter(samplers, strsep(&lines, "\n"));
    vec_for_each (const struct counter, counter, &samplers->counters)
        for (uint32_t i = 0; i < counter->cpu_count; i++)
            samplers->cpu_count += is_first_on(samplers, counter, counter->cpus[i]);
    return 0;
}

/* Returns the error of the first that fails, and then has none open. */
static int open_here(const struct counter *counter, const struct sampler_loan *loan, int folder, int *fds)
{
    struct perf_event_attr attr = sampler_attr(&counter->counter, loan->plan, loan->thread > 0);

    for (uint32_t i = 0; i < loan->cpu_count; i++) {
        fds[i] = (int)syscall(SYS_perf_event_open, &attr, loan->cgroup ? folder : loan->thread, loan->cpus[i],
                              -1, PERF_FLAG_FD_CLOEXEC | (loan->cgroup ? PERF_FLAG_PID_CGROUP : 0));
        if (fds[i] >= 0)
            continue;

        const int error = -errno;
        while (i > 0)
            close(fds[--i]);
        return error;
    }
    return 0;
}

/* Returns whether it was the agent's message. It closes the descriptors of any other. */
static bool take_message(const struct msghdr *message, const struct sampler_loan *loan, int *fds)
{
    const struct cmsghdr *rights = CMSG_FIRSTHDR(message);
    const size_t count =
        rights && rights->cmsg_type == SCM_RIGHTS ? (rights->cmsg_len - CMSG_LEN(0)) / sizeof(*fds) : 0;
    const bool is_it =
        *(const uint64_t *)message->msg_iov->iov_base == loan->token && count == loan->cpu_count;

    if (count > 0)
        memcpy(fds, CMSG_DATA(rights), count * sizeof(*fds));
    for (size_t i = 0; i < count && !is_it; i++)
        close(fds[i]);
    return is_it;
}

static int receive(int socket, const struct sampler_loan *loan, int *fds, struct reason *why)
{
    const size_t size = CMSG_SPACE(SAMPLERS_AT_ONCE * sizeof(*fds));
    AUTO_FREE void *room = alloc_array(1, size);

    for (;;) {
        uint64_t token = 0;
        struct msghdr message = {.msg_iov = &(struct iovec){&token, sizeof(token)},
                                 .msg_iovlen = 1,
                                 .msg_control = room,
                                 .msg_controllen = size};

        if (recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
            return reason_set(why, -EMFILE,
                              "the agent's samplers have not arrived; is this program out of descriptors?");
        if (take_message(&message, loan, fds))
            return 0;
    }
}

/* The kernel chooses the socket's name. */
static int borrow(struct samplers *samplers, struct sampler_loan *loan, int *fds, struct reason *why)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof(address);

    if (samplers->socket == 0)
        samplers->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (samplers->socket < 0 ||
        bind(samplers->socket, (const struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
        getsockname(samplers->socket, (struct sockaddr *)&address, &size) < 0 ||
        getrandom(&loan->token, sizeof(loan->token), 0) < 0)
        return reason_set(why, -EIO, "a socket for the agent's samplers cannot be made (%s)",
                          strerror(errno));
    memcpy(loan->socket, address.sun_path + 1, sizeof(loan->socket) - 1);
    loan->pid_namespace = pid_namespace_id();

    AUTO_FREE char *request = sampler_print_loan(loan);
    const int error = store_try("papi.client.borrow", request, why);
    return error < 0 ? error : receive(samplers->socket, loan, fds, why);
}

static int explain(int error, const struct sampler_loan *loan, struct reason *why)
{
    if (error == -EMFILE)
        return reason_set(why, error,
                          "each thread takes a descriptor on each CPU, and that is more than ulimit -Hn "
                          "allows; give its cgroup with -G");
    if (loan->cgroup && (error == -ENOENT || error == -EBADF))
        return reason_set(
            why, error,
            "the kernel does not sample %s: it is gone, or the perf_event controller is bound to cgroup v1",
            loan->cgroup);
    return reason_set(why, error, "the kernel refuses the sampler (%s)", strerror(-error));
}

static size_t ring_bytes(const struct samplers *samplers)
{
    size_t bytes = samplers->plan.stack_bytes > 0 ? LARGEST_RING_BYTES : RING_BYTES;
    struct rlimit locked = {ALL_RINGS_BYTES, ALL_RINGS_BYTES};

    if (geteuid() != 0)
        getrlimit(RLIMIT_MEMLOCK, &locked);
    while (bytes > RING_BYTES && bytes * samplers->rings.count > MIN(locked.rlim_cur, ALL_RINGS_BYTES))
        bytes /= 2;
    return bytes;
}

/* `first` is the place of the loan's first CPU among the counter's. */
static int open_some(struct samplers *samplers, struct sampler_loan *loan, uint32_t first, int folder,
                     struct reason *why)
{
    const struct counter *counter = samplers->counters.items[loan->counter];
    int fds[SAMPLERS_AT_ONCE] = {0};
    int error = samplers->socket ? -EACCES : open_here(counter, loan, folder, fds);

    if (error == -EACCES || error == -EPERM)
        error = borrow(samplers, loan, fds, why);
    else if (error < 0)
        explain(error, loan, why);
    for (uint32_t i = 0; i < loan->cpu_count && error == 0; i++) {
        vec_append(&samplers->open, ALLOC(struct sampler, fds[i], &counter->counter));
        error =
            ring_join(samplers->rings.items[counter->first_ring + first + i], fds[i], ring_bytes(samplers));
        if (error < 0)
            reason_set(why, error, "the memory for the records cannot be locked (%s); raise ulimit -l",
                       strerror(-error));
    }
    return error;
}

/* A thread of -1 stands for the cgroup or the machine. */
static int open_on_all_cpus(struct samplers *samplers, const struct target *target, pid_t thread,
                            struct reason *why)
{
    vec_for_each (const struct counter, counter, &samplers->counters) {
        for (uint32_t first = 0; first < counter->cpu_count;) {
            struct sampler_loan loan = {.counter = (uint32_t)counter_index,
                                        .plan = samplers->plan,
                                        .thread = thread,
                                        .cgroup = thread > 0 ? NULL : target->cgroup};
            const bool tells = is_first_on(samplers, counter, counter->cpus[first]);

            loan.plan.flags |= tells ? SAMPLER_TELLS_OF_TASKS : 0;
            for (uint32_t i = first; i < counter->cpu_count && loan.cpu_count < SAMPLERS_AT_ONCE &&
                                     is_first_on(samplers, counter, counter->cpus[i]) == tells;
                 i++)
                loan.cpus[loan.cpu_count++] = counter->cpus[i];

            const int error = open_some(samplers, &loan, first, target->fd, why);
            if (error < 0)
                return error;
            first += loan.cpu_count;
        }
    }
    return 0;
}

/* All are listed before any is opened, as a thread that starts after its parent's sampler has one already. */
static void list_family(pid_t pid, struct vec *pids, struct vec *threads)
{
    vec_append(pids, ALLOC(int, pid));
    vec_for_each (const int, process, pids) {
        const size_t first = threads->count;

        /* The shell that has started this program may be the target. */
        if (*process != getpid())
            proc_list_threads(*process, threads);
        for (size_t i = first; i < threads->count; i++)
            proc_list_children(*process, *(const int *)threads->items[i], pids);
    }
}

/* A cgroup's samplers would also record the programs in it that have gained rights. */
static void list_cgroup(const struct target *target, struct vec *pids, struct vec *threads)
{
    AUTO_FREE char *folder = cgroups_path(target->root, target->cgroup);

    proc_list_cgroup(folder, pids);
    vec_for_each (const int, process, pids)
        if (*process != getpid())
            proc_list_threads(*process, threads);
}

/* The kernel lists such a process as 0. */
static bool sees_none_in(const struct target *target)
{
    AUTO_FREE char *folder = cgroups_path(target->root, target->cgroup);
    AUTO_FREE_ITEMS struct vec pids = {0};

    proc_list_cgroup(folder, &pids);
    vec_for_each (const int, pid, &pids)
        if (*pid > 0)
            return false;
    return pids.count > 0;
}

int samplers_open(struct samplers *samplers, const struct target *target, pid_t pid, struct vec *pids,
                  struct reason *why)
{
    AUTO_FREE_ITEMS struct vec threads = {0};
    struct rlimit files;

    const bool lists_threads = target->form == OF_PROCESS || (target->form == OF_CGROUP && source_is_user());

    if (lists_threads && !pid_namespace_has_proc())
        return reason_set(why, -ESRCH,
                          "/proc is that of another PID namespace, so the threads of %d cannot be listed",
                          pid);
    if (target->form == OF_CGROUP && sees_none_in(target))
        return reason_set(why, -ESRCH,
                          "the processes of %s are in a PID namespace that cannot be seen from here; in a "
                          "pod, this takes hostPID and CAP_SYS_PTRACE",
                          reason_quote(target->word).text);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    if (target->form == OF_PROCESS)
        list_family(pid, pids, &threads);
    else if (lists_threads)
        list_cgroup(target, pids, &threads);
    else
        vec_append(&threads, ALLOC(int, target->form == OF_COMMAND ? pid : -1));
    if (target->form == OF_COMMAND)
        vec_append(pids, ALLOC(int, pid));
    vec_for_each (const int, thread, &threads) {
        const int error = open_on_all_cpus(samplers, target, *thread, why);

        if (error < 0 && error != -ESRCH)
            return error;
    }
    if (samplers->open.count > 0)
        return 0;
    return reason_set(why, -ESRCH,
                      target_is_gone(target)     ? "the target has gone"
                      : samplers->cpu_count == 0 ? "no online CPU has this event"
                      : source_is_user() ? "the target has no process of yours; one that has gained rights, "
                                           "or that guards its memory, is not yours"
                                         : "this user cannot see the target's threads in /proc");
}

void samplers_enable(const struct samplers *samplers, bool is_on)
{
    vec_for_each (const struct sampler, sampler, &samplers->open)
        ioctl(sampler->fd, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

double samplers_count(const struct samplers *samplers)
{
    double sum = 0;

    vec_for_each (const struct sampler, sampler, &samplers->open) {
        const struct sampler_counter *counter = sampler->counter;
        uint64_t count;

        /* A clock counts in both modes, whichever it records. */
        if ((counter->type == PERF_TYPE_SOFTWARE && counter->left_out) ||
            read(sampler->fd, &count, sizeof(count)) != sizeof(count))
            return NAN;
        sum += counter->weight * (double)count;
    }
    return sum;
}

void samplers_close(struct samplers *samplers)
{
    vec_for_each (const struct ring, ring, &samplers->rings)
        ring_unmap(ring);
    vec_for_each (const struct sampler, sampler, &samplers->open)
        close(sampler->fd);
    if (samplers->socket > 0)
        close(samplers->socket);
    vec_free_items(&samplers->rings);
    vec_free_items(&samplers->open);
    vec_free_items(&samplers->counters);
    free(samplers->event);
    free(samplers->description);
    *samplers = (struct samplers){0};
}

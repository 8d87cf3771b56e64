#include "pmda/client_sampler.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "events/gather.h"
#include "pmda/users.h"
#include "sys/perf_explain.h"
#include "util/cgroup_files.h"
#include "util/pid_namespace.h"
#include "util/sampler.h"

static struct cpu_list cpus_of(const struct event *event, const struct operand *operand,
                               const struct host *host)
{
    struct cpu_list cpus = {0};

    cpu_list_for_each (cpu, host_online(host))
        if (operand_covers(event, operand, host, cpu))
            cpu_list_add(&cpus, cpu);
    return cpus;
}

static int check(const struct event *event, const struct host *host, struct reason *why)
{
    if (!event_follows_tasks(event))
        return reason_set(why, -EOPNOTSUPP, "%s does not happen in a process, so it cannot be sampled",
                          event->name);
    if (event_subtracts(event) || event_needs_leader(event))
        return reason_set(why, -EOPNOTSUPP,
                          "%s is worked out from other counts here, so it cannot be sampled; take one of its "
                          "events (see pminfo -T)",
                          event->name);
    /* Not every PMU can interrupt. */
    operand_for_each (const struct operand, operand, event) {
        const struct cpu_list cpus = cpus_of(event, operand, host);
        const int cpu = cpu_list_next(&cpus, 0);

        if (cpu < 0 || encoding_is_software(&operand->encoding))
            continue;

        const int fd = perf_open_sampler(&operand->encoding, threshold_least_period(event), cpu);
        perf_sys_close(fd);
        if (fd < 0) {
            const int error = perf_explain(fd, &operand->encoding, cpu, why);

            return reason_set(why, error, "%s cannot be sampled: %s", event->name, why->text);
        }
    }
    return event_check_kinds(event, host, why);
}

int client_sampler_choose(struct agent *agent, const char *text, struct reason *why)
{
    AUTO_CLEAR_SELECTION struct selection named = {0};
    int error = gather_text(&agent->config.definitions, text, &named, why);

    if (error < 0)
        return error;
    if (named.events.count != 1)
        return reason_set(why, -EINVAL, "%s is %zu events, and one is sampled at a time",
                          reason_quote(text).text, named.events.count);
    error = agent->client->is_user ? users_check_sampled(named.events.items[0], why) : 0;
    if (error < 0)
        return error;
    error = check(named.events.items[0], agent->host, why);
    if (error < 0)
        return error;
    error = agent_keep(agent, &named.events, agent->client->is_user, why);
    if (error == 0)
        agent->client->sampled = named.events.items[0];
    return error;
}

/* A user gets no address of the kernel. */
static struct sampler_counter counter_of(const struct client *client, const struct operand *operand)
{
    const struct encoding *encoding = &operand->encoding;

    return (struct sampler_counter){
        encoding->type,
        {encoding->config, encoding->config1, encoding->config2},
        (encoding->mode == MODE_KERNEL ? SAMPLER_USER : 0U) |
            (encoding->mode == MODE_USER || client->is_user ? SAMPLER_KERNEL : 0U) |
            (perf_leaves_out_guests(encoding) ? SAMPLER_GUEST : 0U),
        operand->weight};
}

char *client_sampler_describe(const struct agent *agent)
{
    const struct event *event = agent->client->sampled;

    if (!event)
        return alloc_text("");

    char *text = alloc_format("%s %" PRIu64, event->name, threshold_least_period(event));
    operand_for_each (const struct operand, operand, event) {
        const struct sampler_counter counter = counter_of(agent->client, operand);
        const struct cpu_list cpus = cpus_of(event, operand, agent->host);
        AUTO_FREE char *line = sampler_print_counter(&counter);

        cpu_list_for_each (cpu, &cpus)
            alloc_append(&line, " %d", cpu);
        alloc_append(&text, "\n%s", line);
    }
    return text;
}

enum state_code client_sampler_state(const struct agent *agent, struct reason *words)
{
    const struct collector *collector = agent->collector;

    if (collector->paused)
        return STATE_SAY(words, STATE_PAUSED, WORD_PAUSED);
    operand_for_each (const struct operand, operand, agent->client->sampled)
        if (collector->holds.all.count > 0 && operand_takes_turns(operand))
            return holds_describe(&collector->holds, collector->viewer.is_reader, words);
    return STATE_SAY(words, STATE_COUNTING, WORD_RECORDING);
}

/* A stack has whatever secrets its program has. That file is root's for a program that has changed its user.
 */
static bool may_copy_stacks(const struct identity *client, pid_t thread)
{
    AUTO_FREE char *path = alloc_format("/proc/%d/mem", thread);
    struct stat status;

    return client->has_uid &&
           (client->uid == 0 || (thread > 0 && pid_namespace_has_proc() && stat(path, &status) == 0 &&
                                 status.st_uid == client->uid));
}

static int check_loan(const struct agent *agent, const struct sampler_loan *loan, struct reason *why)
{
    const struct event *event = agent->client->sampled;

    if (!event || loan->counter >= event->operand_count)
        return reason_set(why, -EINVAL, "papi.client.sampler has no such counter");
    if (loan->pid_namespace != pid_namespace_id())
        return reason_set(why, -EOPNOTSUPP,
                          "the agent does not see this program's PIDs; run it in the agent's PID namespace");
    if (!(loan->plan.flags & SAMPLER_HAS_RATE) && loan->plan.period < threshold_least_period(event))
        return reason_set(why, -EINVAL, "a period of %" PRIu64 " would flood the machine", loan->plan.period);
    if (client_sampler_state(agent, why) != STATE_COUNTING)
        return reason_set(why, -EBUSY, "%s cannot be recorded now: it is %s", event->name, why->text);
    /* The kernel gives such names. Others are those of servers, which take what root sends for root's own. */
    if (strlen(loan->socket) != 5 || strspn(loan->socket, "0123456789abcdef") != 5)
        return reason_set(why, -EINVAL, "%s is not a socket of pcp papi hot",
                          reason_quote(loan->socket).text);
    return agent->client->is_user ? users_check_task(agent, loan->cgroup ? -1 : loan->thread, why) : 0;
}

/* Leaves *folder as it is for a loan of no cgroup. */
static int open_cgroup(const struct sampler_loan *loan, int *folder, struct reason *why)
{
    AUTO_FREE char *root = NULL;
    const int error = loan->cgroup ? cgroups_find_root(&root, why) : 0;

    if (error < 0 || !loan->cgroup)
        return error;

    AUTO_FREE char *path = cgroups_path(root, loan->cgroup);
    /* The agent must not wait for some other file system. */
    *folder = strstr(path, "/../") ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *folder < 0 ? reason_set(why, -ENOENT, "there is no cgroup %s", reason_quote(loan->cgroup).text)
                       : 0;
}

static int send_descriptors(const struct sampler_loan *loan, const int *fds, struct reason *why)
{
    const size_t size = loan->cpu_count * sizeof(*fds);
    AUTO_FREE struct cmsghdr *rights = alloc_array(1, CMSG_SPACE(size));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    uint64_t token = loan->token;
    const struct msghdr message = {
        .msg_name = &address,
        .msg_namelen = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(loan->socket)),
        .msg_iov = &(struct iovec){&token, sizeof(token)},
        .msg_iovlen = 1,
        .msg_control = rights,
        .msg_controllen = CMSG_SPACE(size)};
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    memcpy(address.sun_path + 1, loan->socket, sizeof(loan->socket));
    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, size);

    const int error = fd < 0 || sendmsg(fd, &message, MSG_NOSIGNAL) < 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    return error ? reason_set(why, -EIO,
                              "the agent cannot send the samplers to this program (%s); run it as root",
                              strerror(error))
                 : 0;
}

/* Returns how many it has opened. */
static uint32_t open_all(struct sampler_counter counter, const struct sampler_loan *loan, int folder,
                         int *fds)
{
    struct perf_event_attr attr = sampler_attr(&counter, loan->plan, loan->thread > 0);
    uint32_t count = 0;

    while (count < loan->cpu_count &&
           (fds[count] = perf_sys_open(&attr, folder >= 0 ? folder : loan->thread, (int)loan->cpus[count], -1,
                                       folder >= 0 ? PERF_FLAG_PID_CGROUP : 0)) >= 0)
        count++;
    return count;
}

static int open_and_send(const struct agent *agent, const struct sampler_loan *loan, int folder,
                         struct reason *why)
{
    const struct operand *operand = &agent->client->sampled->operands[loan->counter];
    int fds[SAMPLERS_AT_ONCE];
    uint32_t count = open_all(counter_of(agent->client, operand), loan, folder, fds);
    int error;

    /* The owner is looked at afterwards: the kernel ends a sampler when its thread gains rights. */
    if (count < loan->cpu_count && fds[count] == -ESRCH)
        error = reason_set(why, -ESRCH, "there is no thread %d", loan->thread);
    else if (count < loan->cpu_count)
        error = perf_explain(fds[count], &operand->encoding, (int)loan->cpus[count], why);
    else if (agent->client->is_user && users_check_task(agent, loan->thread, why) < 0)
        error = -ESRCH;
    else if ((loan->plan.stack_bytes > 0 || loan->plan.flags & SAMPLER_HAS_CALLS) &&
             !may_copy_stacks(&agent->client->identity, loan->thread))
        error = reason_set(why, -EACCES,
                           "call stacks show what a program holds, so only root may take those of other "
                           "users; leave out -g, or give a process or command of your own");
    else
        error = send_descriptors(loan, fds, why);
    while (count > 0)
        perf_sys_close(fds[--count]);
    return error;
}

int client_sampler_lend(const struct agent *agent, const char *text, struct reason *why)
{
    AUTO_FREE char *copy = alloc_text(text);
    struct sampler_loan loan;
    int folder = -1;

    if (!sampler_parse_loan(copy, &loan))
        return reason_set(why, -EINVAL, "%s is not a request of pcp papi hot", reason_quote(text).text);

    int error = check_loan(agent, &loan, why);
    if (error < 0)
        return error;
    error = open_cgroup(&loan, &folder, why);
    if (error < 0)
        return error;
    error = open_and_send(agent, &loan, folder, why);
    if (folder >= 0)
        close(folder);
    return error;
}

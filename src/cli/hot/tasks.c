#include "cli/hot/tasks.h"

#include "cli/pod_names.h"

#include <signal.h>
#include <sys/sysmacros.h>

#include "cli/proc_cgroup.h"
#include "util/pid_namespace.h"
#include "util/sampler.h"

#define SWEEP_GAP (SECOND / 2)

struct thread {
    int tid;      /* first, for tree_by_number(); minus the PID for those of a process that have none */
    bool is_gone; /* at the last sweep */
    pid_t pid;
    char name[PROC_NAME_SIZE];
    struct owner *owner; /* from its first sample on */
};

struct ids {
    int32_t pid;
    int32_t tid;
};

bool tasks_init(struct tasks *tasks)
{
    tasks->objects.unwinds = tasks->sample_type & PERF_SAMPLE_STACK_USER;
    tasks->jits.places = &tasks->objects.places;
    tasks->epoch = 1;
    return objects_read_kernel(&tasks->objects);
}

static struct process *get_process(struct tasks *tasks, pid_t pid)
{
    struct process *process = tree_find(&tasks->processes, &pid, tree_by_number);

    return process ? process
                   : tree_add(&tasks->processes,
                              ALLOC(struct process, .pid = pid, .command = UNKNOWN,
                                    .objects = &tasks->objects, .jits = &tasks->jits),
                              tree_by_number);
}

static struct process *get_known_process(struct tasks *tasks, struct ids ids)
{
    struct process *process = get_process(tasks, ids.pid);

    if (process->read_in != tasks->epoch && ids.pid > 0)
        process_read(process, ids.tid);
    process->read_in = tasks->epoch;
    return process;
}

static void end_owner(struct tasks *tasks, struct thread *thread)
{
    if (thread->owner)
        profile_end_owner(tasks->profile, thread->owner);
    thread->owner = NULL;
}

/* A new one has that name, or else the one that /proc or its process has. */
static struct thread *get_thread(struct tasks *tasks, struct ids ids, const char *name)
{
    struct thread *thread = tree_find(&tasks->threads, &ids.tid, tree_by_number);
    struct proc_stat stat;

    if (thread && thread->pid == ids.pid)
        return thread;
    if (thread)
        end_owner(tasks, thread);
    else
        thread = tree_add(&tasks->threads, ALLOC(struct thread, .tid = ids.tid), tree_by_number);
    if (!name)
        name = ids.pid != ids.tid && pid_namespace_has_proc() && proc_read_stat(ids.pid, ids.tid, &stat)
                   ? stat.name
                   : get_known_process(tasks, ids)->command;
    snprintf(thread->name, sizeof(thread->name), "%s", name);
    thread->pid = ids.pid;
    return thread;
}

void tasks_meet(struct tasks *tasks, pid_t pid)
{
    get_known_process(tasks, (struct ids){pid, pid});
}

static void take_fork(struct tasks *tasks, const int32_t numbers[4])
{
    const struct ids ids = {numbers[0], numbers[2]};
    const struct ids of_parent = {numbers[1], numbers[3]};
    char name[PROC_NAME_SIZE] = UNKNOWN;

    if (ids.pid <= 0 || ids.tid <= 0)
        return;
    if (of_parent.pid > 0 && of_parent.tid > 0)
        memcpy(name, get_thread(tasks, of_parent, NULL)->name, sizeof(name));

    struct thread *thread = get_thread(tasks, ids, name);
    end_owner(tasks, thread);
    memcpy(thread->name, name, sizeof(name));
    thread->is_gone = false;
    if (ids.pid == of_parent.pid)
        return;

    struct process *process = get_process(tasks, ids.pid);
    process_unmap_all(process);
    process->is_gone = false;
    process->parent = MAX(of_parent.pid, 0);
    process->read_in = of_parent.pid > 0 ? tasks->epoch : 0;
    memcpy(process->command, name, sizeof(name));
    if (of_parent.pid > 0)
        process_copy_mappings(process, get_known_process(tasks, of_parent));
}

static void take_name(struct tasks *tasks, struct ids ids, const char *name, bool is_exec)
{
    struct thread *thread = get_thread(tasks, ids, name);
    struct process *process = get_process(tasks, ids.pid);

    snprintf(thread->name, sizeof(thread->name), "%s", name);
    if (ids.pid == ids.tid)
        memcpy(process->command, thread->name, sizeof(thread->name));
    if (!is_exec)
        return;
    end_owner(tasks, thread);
    process_unmap_all(process);
    process->read_in = tasks->epoch;
}

static void take_mapping(struct tasks *tasks, const struct perf_event_header *record)
{
    const struct {
        struct perf_event_header header;
        struct ids ids;
        uint64_t start, length, offset;
        uint32_t major, minor;
        uint64_t inode, generation;
        uint32_t rights, flags;
        char path[];
    } *mapped = (const void *)record;

    if (mapped->ids.pid > 0)
        process_map(get_known_process(tasks, mapped->ids),
                    (struct mapping){.start = mapped->start,
                                     .end = mapped->start + mapped->length,
                                     .offset = mapped->offset},
                    makedev(mapped->major, mapped->minor), mapped->inode, mapped->path);
}

/* From the chain on. */
static void parse_stack(const struct tasks *tasks, const uint64_t *word, struct raw_stack *raw)
{
    if (tasks->sample_type & PERF_SAMPLE_CALLCHAIN) {
        raw->chain_count = *word++;
        raw->chain = word;
        word += raw->chain_count;
    }
    if (!(tasks->sample_type & PERF_SAMPLE_STACK_USER))
        return;

    const uint64_t abi = *word++;
    raw->registers = abi == PERF_SAMPLE_REGS_ABI_64 ? word : NULL;
    word += abi == PERF_SAMPLE_REGS_ABI_NONE ? 0 : __builtin_popcountll(SAMPLER_REGISTERS);

    const uint64_t room = *word++;
    raw->copy = (const unsigned char *)word;
    raw->copy_bytes = room > 0 ? MIN(word[room / sizeof(*word)], room) : 0;
}

/* It is not known for a process that has ended before its first record is taken. */
static const char *find_container(const struct tasks *tasks, pid_t pid)
{
    AUTO_FREE char *cgroup = pid > 0 && pid_namespace_has_proc() ? proc_cgroup(pid, false) : NULL;

    return pod_names_read_around(tasks->cgroup_root, cgroup);
}

static void take_sample(struct tasks *tasks, const struct perf_event_header *record, double weight)
{
    const struct {
        struct perf_event_header header;
        uint64_t address;
        struct ids ids;
        uint64_t time;
        uint64_t rest[];
    } *sample = (const void *)record;
    const bool has_period = tasks->sample_type & PERF_SAMPLE_PERIOD;
    const struct ids ids = sample->ids;
    struct raw_stack raw = {.address = sample->address, .mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK};
    struct profile *profile = tasks->profile;
    struct stack stack;

    /* In a namespace, the kernel gives 0 for those outside, and -1 once they are reaped. */
    if ((ids.pid == 0 && tasks->leaves_out_idle) || (ids.pid <= 0 && tasks->is_in_namespace)) {
        profile->idle++;
        return;
    }

    /* What is being reaped has no id any more. The last thread takes that of its process along. */
    const pid_t pid = ids.pid < 0 ? INT32_MAX : ids.pid;
    const bool is_reaped = ids.pid < 0 || ids.tid < 0;
    struct process *process = get_known_process(tasks, (struct ids){pid, is_reaped ? pid : ids.tid});
    struct thread *thread = is_reaped ? get_thread(tasks, (struct ids){pid, -pid}, UNKNOWN)
                                      : get_thread(tasks, ids, pid == 0 ? "swapper" : NULL);
    if (!thread->owner) {
        thread->owner = profile_new_owner(profile, MAX(ids.pid, 0), is_reaped ? 0 : ids.tid);
        thread->owner->container = find_container(tasks, ids.pid);
    }
    memcpy(thread->owner->command, ids.pid == 0 ? thread->name : process->command, PROC_NAME_SIZE);
    memcpy(thread->owner->thread, thread->name, PROC_NAME_SIZE);
    parse_stack(tasks, sample->rest + has_period, &raw);
    stack_resolve(&stack, process, &raw);
    profile_add(profile, thread->owner, &stack,
                weight * (double)(has_period ? sample->rest[0] : profile->period));
}

void tasks_take(void *context, const struct perf_event_header *record, double weight)
{
    struct tasks *tasks = context;
    const struct ids *ids = (const void *)(record + 1);

    if (record->type == PERF_RECORD_SAMPLE) {
        take_sample(tasks, record, weight);
    } else if (record->type == PERF_RECORD_MMAP2) {
        take_mapping(tasks, record);
    } else if (record->type == PERF_RECORD_FORK) {
        take_fork(tasks, (const void *)(record + 1));
    } else if (record->type == PERF_RECORD_COMM && ids->pid > 0 && ids->tid > 0) {
        take_name(tasks, *ids, (const char *)(ids + 1), record->misc & PERF_RECORD_MISC_COMM_EXEC);
    } else if (record->type == PERF_RECORD_THROTTLE) {
        tasks->profile->throttles++;
    } else if (record->type == PERF_RECORD_LOST) {
        tasks->profile->lost += ((const uint64_t *)(record + 1))[1];
        tasks->epoch++;
    }
}

/* Its last records have been taken by the second time. */
static bool has_long_gone(pid_t id, bool *was_gone)
{
    const bool is_gone = id > 0 && kill(id, 0) < 0 && errno == ESRCH;
    const bool is_second = is_gone && *was_gone;

    *was_gone = is_gone;
    return is_second;
}

static void free_process(void *process)
{
    process_unmap_all(process);
    free(process);
}

/* The kernel tells of an exit before the last samples, and not at all of one outside the cgroup. */
static void sweep(struct tasks *tasks, bool is_last)
{
    AUTO_CLEAR struct vec threads = {0};
    AUTO_CLEAR struct vec processes = {0};

    tree_list(tasks->threads, &threads);
    vec_for_each (struct thread, thread, &threads) {
        thread->is_gone = thread->is_gone || is_last;
        if (!has_long_gone(abs(thread->tid), &thread->is_gone))
            continue;
        end_owner(tasks, thread);
        tdelete(thread, &tasks->threads, tree_by_number);
        free(thread);
    }
    tree_list(tasks->processes, &processes);
    vec_for_each (struct process, process, &processes) {
        if (!is_last && !has_long_gone(process->pid, &process->is_gone))
            continue;
        tdelete(process, &tasks->processes, tree_by_number);
        free_process(process);
    }
}

void tasks_end_round(struct tasks *tasks)
{
    tasks->jits.round++;
    if (clock_now() < tasks->swept_at + SWEEP_GAP)
        return;
    sweep(tasks, false);
    tasks->swept_at = clock_now();
}

void tasks_finish(struct tasks *tasks)
{
    sweep(tasks, true);
    places_demangle(&tasks->objects.places);
}

void tasks_clear(struct tasks *tasks)
{
    tdestroy(tasks->threads, free);
    objects_clear(&tasks->objects);
    free(tasks->jits.refusal);
}

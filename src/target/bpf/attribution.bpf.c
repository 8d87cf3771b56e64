/* The programs that run in the kernel. They follow switches, cgroups and processes. */
#include "target/bpf/intervals.h"

/* The kernel lends its counters only to programs with a licence that the GPL accepts. */
char licence[] SEC("license") = "Dual MIT/GPL";

enum {
    /* New processes wake the agent only this often, so that it frees the rows of those that have ended. */
    PROCESSES_PER_WAKE = 1024
};

static __u64 agent_namespace;
static __u32 agent_level;
static __u64 last_serial;

static __always_inline struct task_struct *current_task(void)
{
    return bpf_get_current_task_btf();
}

static __always_inline const struct upid *upid_at(const struct pid *pid, __u32 level)
{
    return (const void *)((const char *)pid + bpf_core_field_offset(struct pid, numbers) +
                          (__u64)level * bpf_core_type_size(struct upid));
}

/* Of the task's process, as the agent sees it. 0 for the idle task, and outside the agent's namespace. */
static __always_inline __u32 visible_pid(const struct task_struct *task)
{
    const struct pid *pid = BPF_CORE_READ(task, group_leader, thread_pid);
    const struct upid *upid = upid_at(pid, agent_level);

    if (!pid || BPF_CORE_READ(pid, level) < agent_level || (__u64)BPF_CORE_READ(upid, ns) != agent_namespace)
        return 0;
    return (__u32)BPF_CORE_READ(upid, nr);
}

SEC("raw_tp")
int BPF_PROG(command, enum command what)
{
    const struct task_struct *task = current_task();

    if (what == COMMAND_START) {
        const struct pid *pid = BPF_CORE_READ(task, thread_pid);
        const __u32 level = BPF_CORE_READ(pid, level);
        const struct upid *upid = upid_at(pid, level);

        counters_address = address_of_map(&counters);
        agent_level = level;
        agent_namespace = (__u64)BPF_CORE_READ(upid, ns);
        return 0;
    }
    begin_interval(task, task, 1);
    empty_ways(this_cpu());
    if (what == COMMAND_TAKE_BLOCKS)
        take_blocks();
    return 0;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, int preempts, const struct task_struct *previous, const struct task_struct *next)
{
    begin_interval(previous, next, 0);
    return 0;
}

static __always_inline int is_followed(const struct cgroup *cgroup)
{
    return shared.follows_cgroups && cgroup->root->hierarchy_id == 0;
}

/* It is too large for the stack. The kernel makes one cgroup at a time. */
static struct {
    struct record record;
    char name[PART_BYTES];
} made;

/* A cgroup gets its row here, before any task can enter it. */
SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(on_mkdir, const struct cgroup *cgroup)
{
    if (!is_followed(cgroup))
        return 0;

    struct record *record = &made.record;
    const int is_delegated = BPF_CORE_READ(current_task(), cred, fsuid.val) != 0;
    const __u64 length = (__u64)bpf_probe_read_kernel_str(made.name, sizeof(made.name), cgroup->kn->name);

    *record = (struct record){RECORD_CGROUP_MADE, NO_ROW, cgroup->kn->id, cgroup->self.parent->cgroup->kn->id,
                              bpf_ktime_get_ns()};
    /* The agent could not name it without its parent. It is then outside the agent's view, or missed. */
    if (row_of_key(record->parent) != NO_ROW)
        record->row = is_delegated ? take_row(&free_delegated_rows, STOCK_DELEGATED, TARGET_ROWS)
                                   : take_row(&free_host_rows, STOCK_HOST, HOST_ROWS);
    else if (nearest_row(cgroup) == NO_ROW)
        return 0;

    if (record->row != NO_ROW &&
        bpf_map_update_elem(&target_rows, &record->id, &record->row, BPF_NOEXIST) == 0) {
        if (send_record(record, length, 0) == 0)
            return 0;
        bpf_map_delete_elem(&target_rows, &record->id);
    }
    if (record->row != NO_ROW && is_delegated)
        bpf_map_push_elem(&free_delegated_rows, &record->row, 0);
    else if (record->row != NO_ROW)
        bpf_map_push_elem(&free_host_rows, &record->row, 0);
    /* The agent may have found it in the meantime. */
    if (row_of_key(record->id) == NO_ROW)
        __sync_fetch_and_add(&shared.cgroups_missed[is_delegated ? STOCK_DELEGATED : STOCK_HOST], 1);
    return 0;
}

SEC("tp_btf/cgroup_rmdir")
int BPF_PROG(on_rmdir, const struct cgroup *cgroup)
{
    if (!is_followed(cgroup))
        return 0;

    struct record record = {RECORD_CGROUP_REMOVED, row_of_key(cgroup->kn->id), cgroup->kn->id, 0,
                            bpf_ktime_get_ns()};
    if (bpf_map_delete_elem(&target_rows, &record.id) == 0)
        send_record(&record, 0, 0);
    return 0;
}

static __always_inline struct process_info *info_of(const struct followed *process)
{
    const __u32 row = process ? row_of_process(process) : NO_ROW;

    return row == NO_ROW ? NULL : bpf_map_lookup_elem(&processes, &row);
}

static __always_inline void note_change(struct process_info *info)
{
    publish(&info->version);
    __sync_fetch_and_add(&shared.process_changes, 1);
}

struct move {
    __u64 process;
    __u32 cpu; /* of the mover */
    __u32 is_running;
};

static long mark_if_running(__u32 cpu, struct move *move)
{
    struct cpu_state *state = state_of(cpu);

    if (state && state->process == move->process && cpu != move->cpu)
        state->has_moved = move->is_running = 1;
    return !state;
}

SEC("tp_btf/cgroup_attach_task")
int BPF_PROG(on_move, const struct cgroup *cgroup, const char *path, const struct task_struct *task)
{
    if (!is_followed(cgroup))
        return 0;

    struct process_info *info = task->pid == task->tgid ? info_of(find_followed(task)) : NULL;
    if (info) {
        info->cgroup = cgroup->kn->id;
        note_change(info);
    }

    const struct task_struct *mover = current_task();
    begin_interval(mover, mover, 0);
    if (!shared.charges_cgroups || (task->signal->nr_threads == 1 && task->pid == mover->pid))
        return 0;

    /* A counter can be read only on its own CPU, so the agent has to end the intervals of the others. */
    struct move move = {(__u64)task->signal, this_cpu(), 0};
    bpf_loop(SHARED_CPU_LIMIT, mark_if_running, &move, 0);
    if (move.is_running) {
        __sync_fetch_and_add(&shared.moves, 1);
        send_record(&(struct record){.type = RECORD_WAKE}, 0, 1);
    }
    return 0;
}

static __always_inline void forget(const struct task_struct *task, const struct followed *process)
{
    const __u64 key = (__u64)task->signal;
    struct process_info *info = info_of(process);

    bpf_map_delete_elem(&followed, &key);
    if (info) {
        info->has_ended = info->version + 1;
        note_change(info);
    }
}

/* NULL if there is no room. */
static __always_inline struct followed *follow(const struct task_struct *task)
{
    const __u64 key = (__u64)task->signal;

    bpf_map_update_elem(&followed, &key, &(struct followed){.start_time = task->start_time}, BPF_NOEXIST);
    return bpf_map_lookup_elem(&followed, &key);
}

/* Returns whether the process has a row now, or needs none. */
static __always_inline int give_row(const struct task_struct *task, __u32 pid)
{
    const __u32 epoch = shared.epoch;

    if (epoch == 0 || pid == 0)
        return 1;

    struct followed *process = follow(task);
    if (!process)
        return 0;

    const __u64 before = process->row;
    if (before >> 32 == epoch)
        return 1;

    const __u32 row = take_row(&free_process_rows, STOCK_PROCESS, PROCESS_ROWS);
    struct process_info *info = bpf_map_lookup_elem(&processes, &row);
    if (row == NO_ROW || !info)
        return 0;
    /* A process that is being forked may be found by list_processes() at the same moment. */
    if (__sync_val_compare_and_swap(&process->row, before, (__u64)epoch << 32 | row) != before) {
        bpf_map_push_elem(&free_process_rows, &row, 0);
        return 1;
    }

    const __u64 serial = __sync_fetch_and_add(&last_serial, 1) + 1;
    info->pid = pid;
    info->serial = serial;
    info->cgroup = task->cgroups->dfl_cgrp->kn->id;
    bpf_core_read_str(info->command, sizeof(info->command), &task->comm);
    note_change(info);
    if (serial % PROCESSES_PER_WAKE == 0)
        send_record(&(struct record){.type = RECORD_WAKE}, 0, 1);
    return 1;
}

/* A lineage that lacks a member would have a false count, so it loses its row. */
static __always_inline void join(const struct task_struct *task, struct membership membership)
{
    const __u64 key = LINEAGE_KEY(membership.lineage);
    struct followed *process = follow(task);

    if (process)
        process->membership = membership;
    else if (bpf_map_delete_elem(&target_rows, &key) == 0)
        __sync_fetch_and_add(&shared.lineages_lost, 1);
}

SEC("tp_btf/task_newtask")
int BPF_PROG(on_fork, const struct task_struct *task)
{
    if (task->pid != task->tgid)
        return 0;

    /* If the end of the last process at this address went unseen, this one must not take its place. */
    const struct followed *earlier = find_followed(task);
    if (earlier && earlier->start_time != task->start_time)
        forget(task, earlier);

    const struct followed *parent = shared.has_lineages ? find_followed(current_task()) : NULL;
    const __u32 lineage = parent ? parent->membership.lineage : 0;
    if (lineage && row_of_key(LINEAGE_KEY(lineage)) != NO_ROW)
        join(task, (struct membership){lineage, 0});
    if (shared.epoch && !give_row(task, visible_pid(task)))
        __sync_fetch_and_add(&shared.processes_missed, 1);
    return 0;
}

SEC("tp_btf/task_rename")
int BPF_PROG(on_rename, const struct task_struct *task, const char *name)
{
    const struct followed *process = task->pid == task->tgid ? find_followed(task) : NULL;
    struct process_info *info = info_of(process);

    if (info) {
        bpf_probe_read_kernel_str(info->command, sizeof(info->command), name);
        note_change(info);
    }
    if (process && process->membership.is_attached) {
        struct {
            struct record record;
            char command[COMMAND_BYTES];
        } renamed = {{.type = RECORD_PROCESS_RENAMED, .id = visible_pid(task)}, ""};

        bpf_probe_read_kernel_str(renamed.command, COMMAND_BYTES, name);
        send_record(&renamed.record, COMMAND_BYTES, 0);
    }
    return 0;
}

/* Not at the exit: a process frees its memory after that, and its other threads may still run. */
SEC("tp_btf/sched_process_free")
int BPF_PROG(on_free, const struct task_struct *task)
{
    const struct followed *process = task->pid == task->tgid ? find_followed(task) : NULL;

    if (process)
        forget(task, process);
    return 0;
}

/* Also gives rows to the processes that lack one, and applies `new_memberships`. */
SEC("iter/task")
int list_processes(const struct bpf_iter__task *context)
{
    const struct task_struct *task = context->task;

    /* One that still has its PID here cannot be freed before this returns. */
    if (!task || task->pid != task->tgid)
        return 0;

    struct listed_process listed = {visible_pid(task), visible_pid(task->real_parent), 0, {0}};
    const struct membership *membership = bpf_map_lookup_elem(&new_memberships, &listed.pid);
    if (listed.pid == 0)
        return 0;
    if (membership)
        join(task, *membership);
    listed.lacks_row = !give_row(task, listed.pid);

    const struct followed *process = find_followed(task);
    if (process)
        listed.membership = process->membership;
    bpf_seq_write(context->meta->seq, &listed, sizeof(listed));
    return 0;
}

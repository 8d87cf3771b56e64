/* The programs that run in the kernel. They follow switches, cgroups, processes and threads. */
#include "target/bpf/intervals.h"
#include "target/bpf/tasks.h"

/* The kernel lends its counters only to programs with a licence that the GPL accepts. */
char licence[] SEC("license") = "Dual MIT/GPL";

enum {
    /* The agent has to read a cgroup's times while it exists, so this many new ones in a second wake it. */
    WAKES_FOR_CGROUPS = 10
};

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
    if (shared.has_watches && previous->__state == TASK_DEAD)
        end_thread(previous);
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

static __always_inline int should_wake(const struct record *record)
{
    static __u64 second, wakes;

    if (!shared.charges_cgroups || record->row >= HOST_ROWS)
        return 0;
    if (second != record->time >> 30)
        wakes = 0;
    second = record->time >> 30;
    return wakes++ < WAKES_FOR_CGROUPS;
}

/* A cgroup gets its row here, before any task can enter it. */
SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(on_mkdir, const struct cgroup *cgroup)
{
    if (!is_followed(cgroup))
        return 0;

    struct record *record = &made.record;
    /* Before the rows are looked up. */
    const int is_all_listed = *(volatile __u32 *)&shared.has_listed_cgroups != 0;
    const int is_delegated = BPF_CORE_READ(current_task(), cred, fsuid.val) != 0;
    const __u64 length = (__u64)bpf_probe_read_kernel_str(made.name, sizeof(made.name), cgroup->kn->name);

    *record = (struct record){RECORD_CGROUP_MADE, NO_ROW, cgroup->kn->id, cgroup->self.parent->cgroup->kn->id,
                              bpf_ktime_get_ns()};
    /* The agent could not name it without its parent. It is yet to be listed, out of view, or missed. */
    if (row_of_key(record->parent) != NO_ROW)
        record->row = is_delegated ? take_row(&free_delegated_rows, STOCK_DELEGATED, TARGET_ROWS)
                                   : take_row(&free_host_rows, STOCK_HOST, HOST_ROWS);
    else if (!is_all_listed || nearest_row(cgroup) == NO_ROW)
        return 0;

    if (record->row != NO_ROW &&
        bpf_map_update_elem(&target_rows, &record->id, &record->row, BPF_NOEXIST) == 0) {
        if (send_record(record, length, should_wake(record)) == 0)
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

    struct task_info *info = task->pid == task->tgid ? info_of(find_followed(task)) : NULL;
    if (info) {
        info->cgroup = cgroup->kn->id;
        note_change(ROW_OF_PROCESS, info);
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
    if (shared.has_watches)
        follow_new_thread(task);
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
        __sync_fetch_and_add(&shared.tasks_missed[ROW_OF_PROCESS], 1);
    return 0;
}

SEC("tp_btf/task_rename")
int BPF_PROG(on_rename, const struct task_struct *task, const char *name)
{
    const struct followed *process = task->pid == task->tgid ? find_followed(task) : NULL;

    rename_task(ROW_OF_PROCESS, info_of(process), name);
    if (shared.has_watches)
        rename_task(ROW_OF_THREAD, info_of_thread(task), name);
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

/* Only so can a user's process become another's. It has not run the new program yet. */
SEC("tp_btf/sched_process_exec")
int BPF_PROG(on_exec, const struct task_struct *task, int old_pid, const struct linux_binprm *program)
{
    const struct followed *process = find_followed(task);

    if (!process)
        return 0;

    const owner_id owner = BPF_CORE_READ_BITFIELD_PROBED(program, secureexec) ? OWNER_MIXED : owner_of(task);
    hand_over(info_of(process), owner);
    if (shared.has_watches)
        hand_over(info_of_thread(task), owner);
    note_lineage_owner(process->membership.lineage, owner);
    return 0;
}

/* Not at the exit: a process frees its memory after that, and its other threads may still run. */
SEC("tp_btf/sched_process_free")
int BPF_PROG(on_free, const struct task_struct *task)
{
    const struct followed *process = task->pid == task->tgid ? find_followed(task) : NULL;
    const int was_watched = shared.has_watches && row_of_thread(task) != NO_ROW;

    /* Its last switch has not ended it, as when it was a zombie before its watch began. */
    if (was_watched)
        forget_thread(task);
    if (process)
        forget(task, process);
    if (was_watched && !find_followed(task))
        send_record(&(struct record){.type = RECORD_WAKE}, 0, 1);
    return 0;
}

/* Also gives rows to the processes that lack one, and applies `new_memberships` and `watch_changes`. */
SEC("iter/task")
int list_processes(const struct bpf_iter__task *context)
{
    const struct task_struct *task = context->task;

    /* One that still has its PID here cannot be freed before this returns. */
    if (task && shared.has_watches)
        change_watch(task);
    if (!task || task->pid != task->tgid)
        return 0;

    struct listed_process listed = {visible_pid(task), visible_pid(task->real_parent), 0, {0}};
    const struct membership *membership = bpf_map_lookup_elem(&new_memberships, &listed.pid);
    if (listed.pid == 0)
        return 0;
    if (membership) {
        join(task, *membership);
        note_lineage_owner(membership->lineage, owner_of(task));
    }
    listed.lacks_row = !give_row(task, listed.pid);

    const struct followed *process = find_followed(task);
    if (process)
        listed.membership = process->membership;
    bpf_seq_write(context->meta->seq, &listed, sizeof(listed));
    return 0;
}

/* How the programs give rows to processes and threads, and tell the agent of them. */
#pragma once

#include "target/bpf/maps.h"

enum {
    /* New ones wake the agent only this often, so that it frees the rows of those that have ended. */
    TASKS_PER_WAKE = 1024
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

/* As the agent sees it. 0 for the idle task, and outside the agent's namespace. */
static __always_inline __u32 visible_id(const struct pid *pid)
{
    const struct upid *upid = upid_at(pid, agent_level);

    if (!pid || BPF_CORE_READ(pid, level) < agent_level || (__u64)BPF_CORE_READ(upid, ns) != agent_namespace)
        return 0;
    return (__u32)BPF_CORE_READ(upid, nr);
}

/* Of the task's process. */
static __always_inline __u32 visible_pid(const struct task_struct *task)
{
    return visible_id(BPF_CORE_READ(task, group_leader, thread_pid));
}

static __always_inline owner_id owner_of(const struct task_struct *task)
{
    const struct cred *cred = BPF_CORE_READ(task, cred);
    const __u32 uid = BPF_CORE_READ(cred, uid.val);
    const __u32 gid = BPF_CORE_READ(cred, gid.val);
    /* With no branches, which the verifier would have to follow. */
    const __u32 differences = (BPF_CORE_READ(cred, euid.val) ^ uid) | (BPF_CORE_READ(cred, suid.val) ^ uid) |
                              (BPF_CORE_READ(cred, fsuid.val) ^ uid) | (BPF_CORE_READ(cred, egid.val) ^ gid) |
                              (BPF_CORE_READ(cred, sgid.val) ^ gid);

    return differences == 0 ? OWNER_OF_UID(uid) : OWNER_MIXED;
}

/* A login or a job starts as a fork of root's, which becomes the user and then runs the user's program. */
static __always_inline void hand_over(struct task_info *info, owner_id owner)
{
    if (info)
        info->owner = info->owner == OWNER_OF_UID(0) ? owner : owner_join(info->owner, owner);
}

static __always_inline void note_lineage_owner(__u32 lineage, owner_id owner)
{
    __u64 row = lineage ? row_of_key(LINEAGE_KEY(lineage)) : NO_ROW;

    asm volatile("" : "+r"(row));
    if (row == NO_ROW || row >= HOST_ROWS)
        return;

    const owner_id before = __sync_val_compare_and_swap(&shared.lineage_owners[row], OWNER_UNSEEN, owner);
    if (before != OWNER_UNSEEN && before != owner)
        shared.lineage_owners[row] = OWNER_MIXED;
}

static __always_inline struct task_info *info_of(const struct followed *process)
{
    const __u32 row = process ? row_of_process(process) : NO_ROW;

    return row == NO_ROW ? NULL : bpf_map_lookup_elem(&processes, &row);
}

static __always_inline struct task_info *info_of_thread(const struct task_struct *task)
{
    const __u32 row = row_of_thread(task);

    return row == NO_ROW ? NULL : bpf_map_lookup_elem(&threads, &row);
}

static __always_inline void note_change(enum row_kind kind, struct task_info *info)
{
    publish(&info->version);
    __sync_fetch_and_add(&shared.task_changes[kind], 1);
}

static __always_inline void note_start(enum row_kind kind, struct task_info *info,
                                       const struct task_struct *task, __u32 id)
{
    const __u64 serial = __sync_fetch_and_add(&last_serial, 1) + 1;

    info->pid = id;
    info->serial = serial;
    info->owner = owner_of(task);
    bpf_core_read_str(info->command, sizeof(info->command), &task->comm);
    note_change(kind, info);
    if (serial % TASKS_PER_WAKE == 0)
        send_record(&(struct record){.type = RECORD_WAKE}, 0, 1);
}

static __always_inline void note_end(enum row_kind kind, struct task_info *info)
{
    if (!info)
        return;
    info->has_ended = info->version + 1;
    note_change(kind, info);
}

static __always_inline void rename_task(enum row_kind kind, struct task_info *info, const char *name)
{
    if (!info)
        return;
    bpf_probe_read_kernel_str(info->command, sizeof(info->command), name);
    note_change(kind, info);
}

static __always_inline void forget(const struct task_struct *task, const struct followed *process)
{
    const __u64 key = (__u64)task->signal;
    struct task_info *info = info_of(process);

    bpf_map_delete_elem(&followed, &key);
    note_end(ROW_OF_PROCESS, info);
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
    struct task_info *info = bpf_map_lookup_elem(&processes, &row);
    if (row == NO_ROW || !info)
        return 0;
    /* A process that is being forked may be found by list_processes() at the same moment. */
    if (__sync_val_compare_and_swap(&process->row, before, (__u64)epoch << 32 | row) != before) {
        bpf_map_push_elem(&free_process_rows, &row, 0);
        return 1;
    }
    info->cgroup = task->cgroups->dfl_cgrp->kn->id;
    note_start(ROW_OF_PROCESS, info, task, pid);
    return 1;
}

static __always_inline void forget_thread(const struct task_struct *task)
{
    const __u64 key = (__u64)task;
    struct task_info *info = info_of_thread(task);

    if (info && bpf_map_delete_elem(&thread_rows, &key) == 0)
        note_end(ROW_OF_THREAD, info);
}

/*
 * At a thread's last switch, since some kernels leave a few frees untraced. The main thread's row stays until
 * all exit, so that a watch has one while the others come and go.
 */
static __always_inline void end_thread(const struct task_struct *task)
{
    const struct task_struct *leader = task->group_leader;

    if (row_of_thread(task) == NO_ROW)
        return;
    if (task->pid != task->tgid)
        forget_thread(task);
    if (task->signal->live.counter > 0)
        return;
    if (leader->__state == TASK_DEAD)
        forget_thread(leader);
    /* Its watch may be over, and the programs no longer needed. */
    send_record(&(struct record){.type = RECORD_WAKE}, 0, 1);
}

static __always_inline void give_thread_row(const struct task_struct *task, __u32 watch)
{
    const __u64 key = (__u64)task;
    const __u32 row = take_row(&free_thread_rows, STOCK_THREAD, THREAD_ROWS);
    struct task_info *info = bpf_map_lookup_elem(&threads, &row);

    if (row == NO_ROW || !info) {
        __sync_fetch_and_add(&shared.tasks_missed[ROW_OF_THREAD], 1);
    } else if (bpf_map_update_elem(&thread_rows, &key, &row, BPF_NOEXIST) != 0) {
        bpf_map_push_elem(&free_thread_rows, &row, 0);
    } else {
        info->watch = watch;
        note_start(ROW_OF_THREAD, info, task, visible_id(BPF_CORE_READ(task, thread_pid)));
    }
}

/* A row of another watch is stale, as that one has ended. */
static __always_inline void watch_thread(const struct task_struct *task, __u32 watch)
{
    const struct task_info *info = info_of_thread(task);

    if (info && info->watch == watch)
        return;
    forget_thread(task);
    if (watch)
        give_thread_row(task, watch);
}

static __always_inline void follow_new_thread(const struct task_struct *task)
{
    const struct followed *process = task->pid == task->tgid ? NULL : find_followed(task);

    /* If the end of the last task at this address went unseen, this one must not take its row. */
    forget_thread(task);
    if (process && process->watch)
        give_thread_row(task, process->watch);
}

/* The process comes first, so that a thread that starts meanwhile is not missed. */
static __always_inline void change_watch(const struct task_struct *task)
{
    const __u32 pid = visible_pid(task);
    const struct watch_change *change = bpf_map_lookup_elem(&watch_changes, &pid);
    struct followed *process = change ? follow(task) : NULL;

    if (!change || !process)
        return;
    if (change->begins)
        process->watch = change->watch;
    else if (process->watch == change->watch)
        process->watch = 0;
    watch_thread(task, process->watch);
}
